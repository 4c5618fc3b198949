"""Settle what the options leave open, by compiling the alternatives and keeping the best."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from maskc.backend.emit.files import emit
from maskc.backend.link import link
from maskc.backend.targets import target_for
from maskc.ir.circuit import Circuit, Gate
from maskc.ir.words import WordOp, WordProgram
from maskc.options import Options, usual_scheme
from maskc.output.build import Build
from maskc.passes.fields.lower import NothingQuadraticError
from maskc.passes.products.prices import Prices
from maskc.pipeline import Compilation, Progress
from maskc.security.schemes import preferred_design
from maskc.support.deep_stack import deep_stack

_CLEARLY_DEARER = 1.3
"""A scheme whose estimate is so many times the other's is not compiled to the end."""
_SURELY_PAID = 0.25
"""The part of the estimated extra work of pini's ANDs that it cannot avoid."""


def compile_circuit(circuit: Circuit, options: Options, progress: Progress | None = None) -> Build:
    best = best_compilation(circuit, options, progress)
    if best.options.optimize == options.optimize:
        return _build(best)
    with deep_stack():  # the report says what was asked for
        kernel = link(best.after("allocate"), _build(best).name)
        return emit(kernel, replace(best.options, optimize=options.optimize))


def show_stage(
    circuit: Circuit, options: Options, stage: str, progress: Progress | None = None
) -> str:
    usual = Compilation(circuit, _usual(circuit, options), progress)
    if usual.number(stage) <= usual.number("regions"):
        return usual.show(stage)
    chosen = best_compilation(circuit, options, progress).options
    return Compilation(circuit, chosen, progress).show(stage)


def best_compilation(circuit: Circuit, options: Options, progress: Progress | None) -> Compilation:
    found = _alternatives(circuit, options, progress)
    if options.optimize == "speed":
        return found[0] if len(found) == 1 else min(found, key=_cost)
    # Sizes are only estimated as code is rolled up, and now and then the fast code is smaller.
    found += _alternatives(circuit, replace(options, optimize="speed"), progress)
    return min(found, key=lambda each: (_build(each).report["flash_bytes"], _cost(each)))


def _usual(circuit: Circuit, options: Options) -> Options:
    needs_pini = options.scheme == "auto" and circuit.has_residues
    scheme = "pini" if needs_pini else usual_scheme(options.scheme)
    quadratic = "refresh" if options.quadratic == "auto" else options.quadratic
    usual = replace(options, scheme=scheme, quadratic=quadratic)
    preferred_design(usual).for_circuit(circuit)  # which may refuse
    return usual


def _alternatives(
    circuit: Circuit, options: Options, progress: Progress | None
) -> list[Compilation]:
    usual = _usual(circuit, options)
    found = [Compilation(circuit, usual, progress)]
    if options.shares == 1 or circuit.has_residues:
        return found
    nodes = (node for export in circuit.exports.values() for node in export.nodes)
    if options.quadratic == "auto" and any(node.gate is Gate.FIELD for node in nodes):
        sech = Compilation(circuit, replace(usual, quadratic="sech"), progress)
        with suppress(NothingQuadraticError):
            sech.after("fields")
            found.append(sech)
    # A policy that is asked for is meant for isw, as pini needs none.
    if (options.scheme, options.refresh) == ("auto", "auto") and _may_gain_by_pini(found[0]):
        found.append(Compilation(circuit, replace(usual, scheme="pini"), progress))
        if options.optimize == "speed":
            least = min(map(_estimate, found))
            return [each for each in found if _estimate(each) < _CLEARLY_DEARER * least]
    return found


def _may_gain_by_pini(isw: Compilation) -> bool:
    """Its ANDs take more work, and it has no products in fields on NEON's multiplier."""
    words: WordProgram = isw.after("refresh")
    if words.geometry.bytewise or not words.refreshing.reasons:
        return False
    usual, pini = (_prices(words, replace(isw.options, scheme=name)) for name in ("isw", "pini"))
    ops = Counter(word.op for function in words.functions.values() for word in function.words)
    more_work = ops[WordOp.PRODUCT] * (pini.product - usual.product)
    return ops[WordOp.REFRESH] * usual.refresh > _SURELY_PAID * more_work


def _prices(words: WordProgram, options: Options) -> Prices:
    return Prices(words.geometry, options, target_for(options).file.size)


def _estimate(compilation: Compilation) -> float:
    words = compilation.after("refresh")
    return _prices(words, compilation.options).of(words)


def _build(compilation: Compilation) -> Build:
    build: Build = compilation.after("assembly")
    return build


def _cost(compilation: Compilation) -> int:
    return sum(export["cost"] for export in _build(compilation).report["exports"].values())
