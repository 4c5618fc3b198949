"""Choose how the ANDs of a word program become gadgets, and place the refreshes that this needs."""

from __future__ import annotations

from dataclasses import replace

from maskc.ir.words import Geometry, WordProgram
from maskc.options import Options
from maskc.passes.products.bilinear import merge_products
from maskc.passes.products.fill import fill_words
from maskc.passes.products.prices import Prices
from maskc.passes.refresh.insert import insert_refreshes
from maskc.security.schemes import preferred_design

_WIRING_AN_AND = 7
"""The linear operations in such a product, for each of its ANDs."""


def variants(program: WordProgram, options: Options, registers: int) -> list[WordProgram]:
    """Programs that compute the same, from the most promising to the one that was given."""
    if options.shares == 1 or program.circuit.has_residues:
        return [program]
    prices = Prices(program.geometry, options, registers)
    design = preferred_design(options)
    found = [program]
    filled = fill_words(program, options.blocks, prices, design.policy in ("tight", "typed"))
    if filled is not program:
        found.insert(0, filled)
    if options.is_pooled:
        return [_with_bilinear_fields(filled, options, registers)]
    if _may_be_bilinear(options):
        # Under the typed rule all results of a gadget are related, which would take refreshes.
        in_part = design.policy == "tight"
        if (merged := merge_products(filled, prices, in_part)) is not filled:
            found.insert(0, merged)
    return found


def _with_bilinear_fields(program: WordProgram, options: Options, registers: int) -> WordProgram:
    """Beside a pool, exports in large fields have the gadgets of isw."""
    exports = program.circuit.exports
    apart = {name: f for name, f in program.functions.items() if exports[name].has_large_fields}
    if not (apart and _may_be_bilinear(options)):
        return program
    prices = Prices(program.geometry, replace(options, scheme="isw"), registers)
    merged = merge_products(replace(program, functions=apart), prices, in_part=False)
    return replace(program, functions=program.functions | merged.functions)


def _may_be_bilinear(options: Options) -> bool:
    """Not under `precharge` or `none`, whose claims rest on published proofs alone."""
    design = preferred_design(options)
    is_wanted = options.optimize == "speed" and options.hardens_by_rule
    return is_wanted and design.with_bilinear() is not None


def favours_whole_products(geometry: Geometry, options: Options, registers: int) -> bool:
    """Whether a product in a large field is cheaper as one bilinear gadget than as its ANDs."""
    if not _may_be_bilinear(options):
        return False
    prices = Prices(geometry, replace(options, scheme="isw"), registers)
    return (
        options.shares**2 * (1 + _WIRING_AN_AND) < prices.product + _WIRING_AN_AND * prices.linear
    )


def cheapest_with_refreshes(
    programs: list[WordProgram], options: Options, registers: int
) -> WordProgram:
    prices = Prices(programs[-1].geometry, options, registers)
    best = insert_refreshes(programs[0], options)
    for program in programs[1:]:
        if prices.of(program) < prices.of(best):  # refreshes can only add to that
            best = min(best, insert_refreshes(program, options), key=prices.of)
    return best
