"""Judge each probe of a trace alone."""

from __future__ import annotations

from collections import defaultdict
from functools import reduce

from maskc.logic.gf2 import set_bits
from maskc.machine.objections import VALUE
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.verify.proof.bits import multiplied_out
from maskc.verify.proof.evaluation import Evaluation
from maskc.verify.proof.judge import Judge
from maskc.verify.proof.masks import Masks
from maskc.verify.proof.schedule import Schedule
from maskc.verify.proof.subject import MAY_LEAK, Case, Leak, Probe, Proof, Subject, Witness
from maskc.verify.proof.tables import Difference
from maskc.verify.proof.words import Algebra, Word

WORK = 250_000_000
"""In operations on one short form. That is about a minute."""
MOST_LEAKS = 100
"""Of each verdict, among values and among transitions."""


def prove_first_order(subject: Subject, work: int = WORK, is_brief: bool = False) -> Proof:
    """A brief proof stops once it can no longer end in `secure` for want of precision."""
    proof = Proof()
    try:
        _Walk(subject, Budget(work), proof, is_brief).run()
    except BudgetExhaustedError:
        proof.is_finished = False
    return proof


def witness(difference: Difference, evaluation: Evaluation, probes: int) -> Witness:
    lanes, places = evaluation.algebra.lanes, sorted(set_bits(difference.places))
    bits = [[place % lanes for place in places if place // lanes == n] for n in range(probes)]
    first, second = (Case(evaluation.inputs(n), chance) for n, chance in difference.chances.items())
    return Witness(bits, (first, second))


class _Walk:
    def __init__(self, subject: Subject, budget: Budget, proof: Proof, is_brief: bool) -> None:
        self._is_brief = is_brief
        self._subject = subject
        self._proof = proof
        self._algebra = Algebra(subject.graph.bits, budget, is_exact=is_brief)
        self._evaluation = Evaluation(subject, self._algebra)
        self._judge = Judge(self._algebra)
        self._found: dict[tuple[bool, bool], set[tuple[int, ...]]] = defaultdict(set)
        """The places of leaks: by whether they are of values, and whether they are certain."""

    def run(self) -> None:
        schedule, words = Schedule(self._subject), self._evaluation.words
        masks = Masks(self._evaluation, schedule.last_read)
        for probe in schedule.unknown:
            self._note(Leak([probe], None))
        for level in schedule.levels:
            for node in level:
                self._evaluation.compute(node)
                for probe in schedule.due.pop(node, ()):
                    self._examine(probe)
                for done in schedule.dying.pop(node, ()):
                    del words[done]
            if self._is_brief and self._proof.verdict() == MAY_LEAK:
                raise BudgetExhaustedError
            for node in level:
                if node in schedule.complete and node in words and not words[node].is_linear:
                    words[node] = multiplied_out(self._algebra, words[node])
                    masks.make_linear(node, schedule.position[level[-1]])
        self._proof.uniform = self._are_uniform()

    def _examine(self, probe: Probe) -> None:
        certain = self._found[probe.storage == VALUE, True]
        if len(certain) >= MOST_LEAKS or probe.places in certain:
            return
        algebra, evaluation = self._algebra, self._evaluation
        word = reduce(algebra.plus, map(evaluation.word, probe.terms))
        if found := self._judge.suspect([word]):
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
