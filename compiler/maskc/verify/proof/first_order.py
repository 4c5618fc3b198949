"""Judge each probe of a trace alone."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce

from maskc.logic.gf2 import set_bits
from maskc.machine.objections import VALUE
from maskc.security.proof.bits import multiplied_out
from maskc.security.proof.judge import Judge
from maskc.security.proof.tables import Difference
from maskc.security.proof.words import Algebra, Word
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.verify.proof.evaluation import Evaluation
from maskc.verify.proof.groups import Groups
from maskc.verify.proof.masks import Masks
from maskc.verify.proof.schedule import Schedule
from maskc.verify.proof.subject import MAY_LEAK, Case, Leak, Probe, Proof, Subject, Witness

WORK = 250_000_000
"""In operations on one short form. That is about a minute."""
_FEW_VARIABLES = 1 << 14
"""With no more masks and rests than these, forms are short enough."""
MOST_LEAKS = 100
"""Of each verdict, among values and among transitions."""


def prove_first_order(subject: Subject, work: int = WORK, is_brief: bool = False) -> Proof:
    """A brief proof stops once it can no longer end in `secure` for want of precision."""
    return Walk(subject, work, is_brief).run()


def witness(difference: Difference, evaluation: Evaluation, probes: int) -> Witness:
    lanes, places = evaluation.algebra.lanes, sorted(set_bits(difference.places))
    bits = [[place % lanes for place in places if place // lanes == n] for n in range(probes)]
    first, second = (Case(evaluation.inputs(n), chance) for n, chance in difference.chances.items())
    return Witness(bits, (first, second))


class Walk:
    def __init__(self, subject: Subject, work: int, is_brief: bool) -> None:
        self._is_brief = is_brief
        self._subject = subject
        self._proof = Proof()
        self._algebra = Algebra(subject.graph.bits, Budget(work), is_exact=is_brief)
        self._evaluation = Evaluation(subject, self._algebra)
        self._judge = Judge(self._algebra)
        self._schedule = Schedule(subject)
        self._masks = Masks(self._evaluation, self._schedule.last_read)
        self._most_variables = _FEW_VARIABLES
        self._found: dict[tuple[bool, bool], set[tuple[int, ...]]] = defaultdict(set)
        """The places of leaks: by whether they are of values, and whether they are certain."""

    def run(self) -> Proof:
        try:
            for probe in self._schedule.unknown:
                self._note(Leak([probe], None))
            for level in self._schedule.levels:
                self._take(level)
                self._shorten()
            self._proof.uniform = self._are_uniform()
        except BudgetExhaustedError:
            self._proof.is_finished = False
        return self._proof

    def _take(self, level: list[int]) -> None:
        schedule, words = self._schedule, self._evaluation.words
        groups = Groups(self._subject.graph, self._algebra, words)
        for node in level:
            self._compute(node)
            for probe in schedule.due.pop(node, ()):
                if not groups.admit(set(probe.nodes)):
                    self._examine(probe)
            for done in schedule.dying.pop(node, ()):
                del words[done]
        if self._is_brief and self._proof.verdict() == MAY_LEAK:
            raise BudgetExhaustedError
        for node in level:
            if node in schedule.complete and node in words and not words[node].is_linear:
                words[node] = multiplied_out(self._algebra, words[node])
                self._make_linear(node, schedule.position[level[-1]])

    def _shorten(self) -> None:
        algebra = self._algebra
        if algebra.mask_count + algebra.rest_bits > self._most_variables:
            self._masks.shorten()
            left = algebra.mask_count + algebra.rest_bits
            self._most_variables = left + max(left, _FEW_VARIABLES)

    def _compute(self, node: int) -> None:
        self._evaluation.compute(node)

    def _make_linear(self, node: int, now: int) -> None:
        self._masks.make_linear(node, now)

    def _examine(self, probe: Probe) -> None:
        certain = self._found[probe.storage == VALUE, True]
        if len(certain) >= MOST_LEAKS or probe.places in certain:
            return
        algebra, evaluation = self._algebra, self._evaluation
        word = reduce(algebra.plus, map(evaluation.word, probe.terms))
        found = self._judge.suspect([word])
        if found is True and len(nodes := set(probe.nodes)) == 1:
            # A value and its rotation tell no more than the value does.
            found = bool(self._judge.suspect([evaluation.words[nodes.pop()]]))
        if found:
            self._note(Leak([probe], None if found is True else witness(found, evaluation, 1)))

    def _note(self, leak: Leak) -> None:
        found, places = self._found[leak.is_of_values, bool(leak.witness)], leak.probes[0].places
        if len(found) < MOST_LEAKS and places not in found:
            found.add(places)
            self._proof.leaks.append(leak)

    def _are_uniform(self) -> bool | None:
        """The shares must add up to what has no mask, and all but one must be uniform together."""
        algebra, others = self._algebra, list[Word]()
        for shares, bits in self._subject.outputs:
            words = list(map(self._evaluation.word, shares))
            total = multiplied_out(algebra, algebra.sum(words))
            if total.newest:
                return False if total.is_linear else None
            for word in words[1:]:
                masked = sum(1 << lane for lane, masks in enumerate(word.masks) if masks)
                if bits & ~(masked | word.nonlinear_lanes):
                    return False
                others.append(word)
        return self._judge.are_uniform(others)
