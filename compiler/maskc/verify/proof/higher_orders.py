"""Judge every set of some number of probes, which only a small function allows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import combinations
from math import comb
from operator import or_

from maskc.logic.gf2 import Space
from maskc.machine.symbolic.graph import AND, LEAF, XOR, Graph
from maskc.security.proof.judge import Judge
from maskc.security.proof.words import ONE, Algebra, Word
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.verify.proof.evaluation import Evaluation
from maskc.verify.proof.first_order import WORK, witness
from maskc.verify.proof.subject import Leak, Probe, Proof, Subject

_WORK_A_SET, _WORK_TO_JUDGE = 8, 150
_MOST_LEAKS = 10


class _Seen:
    """What one probe sees."""

    def __init__(self, probe: Probe, word: Word) -> None:
        self.probe = probe
        self.word = word
        inner = reduce(or_, (masks for masks, _ in word.inner_forms()), 0)
        self.masks = word.support
        self.is_secret = any(rest > ONE for _, rest in word.forms())
        self._lanes = [m for lane, m in enumerate(word.masks) if word.lanes >> lane & 1]
        self.added = self.masks & ~inner
        """The masks that are in none of its products."""

    def is_uniform_without(self, masks: int) -> bool:
        own = self.added & ~masks
        return bool(own) and not Space().extend(each & own for each in self._lanes)


def prove_order(subject: Subject, order: int, work: int = WORK) -> Proof:
    """Judge the sets of exactly `order` probes. It takes for granted that fewer tell nothing."""
    proof, budget = Proof(), Budget(work)
    try:
        for leak in _leaks(subject, order, budget):
            if leak.witness or len(proof.leaks) < _MOST_LEAKS:
                proof.leaks.append(leak)
            if leak.witness:
                break
    except BudgetExhaustedError:
        proof.is_finished = False
    return proof


def _leaks(subject: Subject, order: int, budget: Budget) -> Iterator[Leak]:
    graph = subject.graph
    nodes = sorted(graph.cone(node for probe in subject.probes for node in probe.nodes))
    algebra = Algebra(1 if _is_lane_wise(subject, nodes) else graph.bits, budget)
    evaluation, judge = Evaluation(subject, algebra), Judge(algebra)
    budget.spend(_WORK_A_SET * comb(len(nodes), 2))  # before a large trace fills the memory
    for node in nodes:
        evaluation.compute(node)
    distinct: dict[Word, tuple[Probe, Word]] = {}
    for probe in subject.probes:
        word = algebra.sum(map(evaluation.word, probe.terms))
        distinct.setdefault(algebra.plus(word, algebra.number(word.constant)), (probe, word))
    seen = [_Seen(*each) for variable, each in distinct.items() if variable.lanes]
    for chosen in combinations(seen, min(order, len(seen))):
        budget.spend(_WORK_A_SET)
        if _may_tell_more(chosen):
            budget.spend(_WORK_TO_JUDGE)
            if found := judge.suspect([each.word for each in chosen]):
                shown = None if found is True else witness(found, evaluation, len(chosen))
                yield Leak([each.probe for each in chosen], shown)


def _may_tell_more(chosen: tuple[_Seen, ...]) -> bool:
    """A probe that is uniform, whatever the others see, adds nothing to them."""
    once = twice = 0
    for each in chosen:
        twice |= once & each.masks
        once |= each.masks
    if any(each.added & ~twice and each.is_uniform_without(twice) for each in chosen):
        return False
    return any(each.is_secret for each in chosen)


def _is_lane_wise(subject: Subject, nodes: list[int]) -> bool:
    """Whether all lanes are alike and apart, so that one can stand for all."""
    graph = subject.graph
    terms = (term for probe in subject.probes for term in probe.terms)
    operands = (operand for node in nodes for operand in graph.operands[node])
    is_logic = all(graph.ops[node] in (LEAF, XOR, AND) for node in nodes)
    return is_logic and all(_is_whole(graph, value) for value in (*terms, *operands))


def _is_whole(graph: Graph, value: object) -> bool:
    return value[1] is graph.identity if isinstance(value, tuple) else value in (0, graph.ones)
