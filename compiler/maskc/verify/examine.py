"""Examine one C function alone: its safety, its masking and what it computes."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from maskc.ir.words import WordFunction, WordOp
from maskc.machine.calls.execution import Tick, Trace
from maskc.machine.calls.peripheral import DrawRoutine
from maskc.machine.calls.program import Program
from maskc.machine.objections import (
    FUNCTION,
    MASKING,
    PASSED,
    SAFETY,
    Objection,
    Undecided,
    Unrecognised,
    Where,
)
from maskc.machine.recognition.account import recognise
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.patterns import PatternLibrary
from maskc.machine.symbolic.transitions import Change, StorageUse
from maskc.security.gadgets import transition_probes
from maskc.verify.function.counterexample import find_counterexample
from maskc.verify.function.equivalence import Difference, check_function
from maskc.verify.masking.agreement import check_shares_agree
from maskc.verify.masking.halves import check_halves
from maskc.verify.masking.residues import check_residues
from maskc.verify.masking.word_program import word_functions
from maskc.verify.pooled import prove_pooled, without_masks
from maskc.verify.proof.subject import LEAKS, Proof
from maskc.verify.results import Checks
from maskc.verify.safety.aliases import check_aliases
from maskc.verify.safety.polls import trace_with_generator
from maskc.verify.safety.refills import trace_with_stream
from maskc.verify.safety.summaries import Summaries
from maskc.verify.second_proof import prove_trace
from maskc.verify.transitions.classify import RuleCheck
from maskc.verify.transitions.exhaustive import MOST_BITS, input_bits
from maskc.verify.transitions.first_order import with_all_shares
from maskc.verify.unmasking import Unmasked, unmask

_FIRST_ORDER_SHARES = 3


@dataclass(kw_only=True)
class Examination(Checks):
    function: CFunction
    is_pooled: bool = False
    words: list[WordFunction] = field(default_factory=list)
    """The function as a word program, for each pass. Empty if its masking was not understood."""
    rule_check: RuleCheck | None = None
    storage_use: StorageUse = field(default_factory=StorageUse)
    proof: Proof | None = None
    trace: Trace | None = None
    """This and `unmasked` are kept only if more than the rule may judge the transitions."""
    unmasked: Unmasked | None = None
    transitions: dict[Change, Where] = field(default_factory=dict)
    """Those that `FirstOrder` has to judge."""


def needs_first_order(build: StoredBuild) -> bool:
    """Whether to analyse first-order transitions. From order 2 on, half the order covers them."""
    has_few_shares = build.design.order < 2 and 1 < build.options.shares <= _FIRST_ORDER_SHARES
    return has_few_shares and not build.design.residues


class Examiner:
    def __init__(self, program: Program, library: PatternLibrary) -> None:
        self._build = build = program.build
        self._program = program
        if build.options.generator is None:
            self._trace = partial(trace_with_stream, program)
        else:
            self._trace = partial(trace_with_generator, DrawRoutine(program))
        self._library = library
        hardened = build.options.harden != "none" and build.options.shares > 1
        self._watch = build.claims_hardening or hardened or needs_first_order(build)
        self._summaries = Summaries(program, library, self._watch)

    def examine(self, function: CFunction, tick: Tick) -> Examination:
        """Try with summaries. On a fault, run every instruction, to name the one to blame."""
        build, summaries = self._build, self._summaries
        if build.circuit.has_residues:
            return self._examine(function, tick, False, None)
        small = build.options.shares > 1 and input_bits(build, function) <= MOST_BITS
        # With fewer shares, the transitions of all calls of a gadget may be judged together.
        if build.options.shares > transition_probes.MOST_SHARES and not small:
            summaries.were_used = False
            result = self._examine(function, tick, small, summaries)
            if not (result.objections and summaries.were_used):
                return result
        return self._examine(function, tick, small, None)

    def _examine(
        self, function: CFunction, tick: Tick, small: bool, summaries: Summaries | None
    ) -> Examination:
        build = self._build
        export = None if function.is_refresh else build.circuit.exports[function.name]
        result = Examination(
            function=function, is_pooled=bool(export and build.design.pools(export))
        )
        watch = self._watch or small
        with result.checking(SAFETY):
            result.trace = self._trace(function, watch, tick, summaries)
            check_aliases(self._program, function)
        self._program.trim()
        if (trace := result.trace) is None:
            return result
        result.storage_use = trace.storage_use
        if result.is_pooled:
            _examine_pooled(build, trace, result)
            return result
        with result.checking(MASKING):
            recognition = recognise(trace, self._library, watch or bool(trace.half_pairs))
            unmasked = unmask(build, trace, recognition)
            has_masks = build.options.shares > 1
            pairs = check_halves(unmasked) if has_masks else {}
            check_shares_agree(build, unmasked)
            if build.design.residues:
                check_residues(build, unmasked)
            result.unmasked = unmasked
            result.words = word_functions(build, function, unmasked, pairs)
            if has_masks and function.is_refresh and build.circuit.ports[function.inputs[0]].secret:
                for each in result.words:
                    _check_refresh(each, trace)
        unrecognised = [each for each in result.objections if isinstance(each, Unrecognised)]
        is_understood = MASKING in result.passed
        _compare_with_source(build, trace, result)  # first, since it takes the most memory
        if watch and is_understood:
            with result.checking(MASKING):
                result.rule_check = RuleCheck(build.design, unmasked, build.geometry.lanes)
        is_wanted = build.options.shares == 2 or (
            unrecognised and build.design.order and not summaries
        )
        if is_wanted and not build.design.residues:
            result.proof = prove_trace(build, trace, is_thorough=bool(unrecognised))
        if result.proof and result.proof.verdict(values_only=True) != LEAKS:
            result.objections = [
                Undecided(each.check, each.message, *each.places, shares=each.shares)
                if each in unrecognised
                else each
                for each in result.objections
            ]
        _keep_for_later(build, trace, result, small)
        return result


def _keep_for_later(build: StoredBuild, trace: Trace, result: Examination, small: bool) -> None:
    """Free all but what it takes to judge the transitions, once all functions are examined."""
    if result.unmasked and needs_first_order(build):
        result.transitions = with_all_shares(result.unmasked, build.options.shares)
    if small:
        return
    trace.transitions.clear()
    trace.earlier.clear()
    if not needs_first_order(build):
        trace.discard()
        result.trace = result.unmasked = None


def _examine_pooled(build: StoredBuild, trace: Trace, result: Examination) -> None:
    result.proof, objections = prove_pooled(build, trace)
    result.objections += objections
    with result.checking(MASKING):
        trace.check_nothing_escaped()
        if trace.half_pairs:
            message = "two secrets lie in the halves of a register, which the proof does not judge"
            raise Undecided(MASKING, message, min(trace.half_pairs.values()))
        # Leaks do not keep the function from being checked, but masks that may not cancel do.
        if result.proof.uniform:
            result.unmasked = without_masks(trace)
    _compare_with_source(build, trace, result)
    trace.discard()
    result.trace = result.unmasked = None


def _check_refresh(function: WordFunction, trace: Trace) -> None:
    """The function check sees to it that an operation on residues is a refresh."""
    [(port, outputs)] = function.outputs.items()
    for number, index in enumerate(outputs):
        word = function.words[index]
        if trace.operations and word.op is WordOp.MASK:
            word = function.words[word.operands[0]]
        if word.op not in (WordOp.REFRESH, WordOp.MODULAR):
            raise Objection(MASKING, f"word {number} of '{port}' does not come from a refresh")


def _compare_with_source(build: StoredBuild, trace: Trace, result: Examination) -> None:
    """Run the function check. Unless it passes, look for an input that shows a difference."""
    before = len(result.objections)
    if result.unmasked:
        with result.checking(FUNCTION):
            check_function(build, result.function, result.unmasked)
    if FUNCTION in result.passed or trace.gadgets:
        return
    objection = result.objections[before] if result.objections[before:] else None
    # To the solver, an operation on residues is any function, so its inputs may show nothing.
    is_shown = not build.circuit.has_residues
    inputs = objection.inputs if isinstance(objection, Difference) and is_shown else None
    if example := find_counterexample(build, result.function, trace, inputs):
        del result.objections[before:]
        places = (objection or result.objections[0]).places
        result.objections.append(Objection(FUNCTION, example, *places))
    if result.unmasked and result.unmasked.revealed and result.status(MASKING) == PASSED:
        message = "what it reveals is judged only together with its function"
        result.objections.append(Undecided(MASKING, message))
