"""Decide, for a circuit of any size, whether one transition can depend on a secret.

Take every gadget's result for a fresh sharing, and its random words for functions of that sharing.
A transition is then a linear part, plus some function of a few other linear values: its support.
`hiding` judges those. It never passes a leak, but with a support it may doubt what is harmless.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import combinations, product
from operator import xor

from maskc.verify.budget import BudgetExhaustedError
from maskc.verify.gadget.polynomials import Polynomial, multiply, variables
from maskc.verify.gf2 import Space, set_bits
from maskc.verify.machine.core import Change, Doubt, Probe, Terms
from maskc.verify.machine.execution import Trace
from maskc.verify.machine.findings import Undecided
from maskc.verify.machine.graph import XOR
from maskc.verify.machine.hiding import Hiding, Item, Sharings, Split
from maskc.verify.machine.recognition import Recognition
from maskc.verify.machine.routing import NONE, Routing, by_lanes
from maskc.verify.machine.subject import Subject
from maskc.verify.machine.templates import Instance, Library
from maskc.verify.machine.unmasking import Lane, Unmasked


class FirstOrder:
    def __init__(
        self,
        subject: Subject,
        library: Library,
        trace: Trace,
        recognition: Recognition,
        unmasked: Unmasked,
        origins: Sequence[Sharings | None],
    ) -> None:
        self._shares = subject.options.shares
        self._library = library
        self._graph = trace.graph
        self._transitions = trace.transitions
        self._unmasked = unmasked
        self._owners = {node: each for each in recognition.instances for node in each.wires}
        self._hiding = Hiding(subject, unmasked.words, origins)
        self._count = trace.graph.bits // trace.graph.lane_bits
        self._polynomials: dict[tuple[int, int], Polynomial] = {}
        self._variables: dict[tuple[int, int], int] = {}
        """The number of each lane of each leaf wire."""

    def doubts(
        self, kinds: Collection[str], among: Collection[Change] | None = None
    ) -> tuple[dict[Probe, Doubt], bool]:
        """The first for each instruction and kind of storage; and whether the work sufficed."""
        found: dict[Probe, Doubt] = {}
        try:
            for (storage, terms), where in self._transitions.items():
                wanted = storage in kinds and (among is None or (storage, terms) in among)
                for lane in range(self._count * wanted):
                    if Probe(storage, where) not in found and (doubt := self._doubt(terms, lane)):
                        found[Probe(storage, where)] = doubt
        except (BudgetExhaustedError, Undecided):
            return found, False
        return found, True

    def _doubt(self, terms: Terms, lane: int) -> Doubt | None:
        linear: list[Lane] = []
        inner: dict[tuple[Instance, Routing], Polynomial] = {}
        for term in terms:
            assert isinstance(term, tuple)
            if term[0] in self._unmasked.lanes:
                linear.append(self._unmasked.lanes_of(term, self._graph)[lane])
            elif instance := self._owners.get(
                term[0]
            ):  # any other is a random word that is not used
                wire, frame = instance.wires[term[0]]
                if not frame.bijective:
                    return Doubt(False, ())
                moves = by_lanes(frame.inverse.then(term[1]), self._graph.lane_bits) or ()
                source, how = moves[lane]
                if source != NONE:
                    before = inner.get((instance, how), frozenset())
                    inner[instance, how] = before ^ self._polynomial(wire, source)
        plain = Split(_items(linear), ())
        choices = []
        for (instance, how), polynomial in inner.items():
            others = [self._split(*key, inner[key], ()) for key in inner if key != (instance, how)]
            alone = sum(each is instance for each, _ in inner) == 1
            unseen = alone and not self._involves(instance, [plain, *others])
            if alone and how.bijective and self._is_blinded(instance, polynomial, unseen):
                return None
            ways = list(self._without_randoms(instance, how, polynomial))
            choices.append(ways or [self._split(instance, how, polynomial, ())] * unseen)
        splits = [_joined((plain, *choice)) for choice in product(*choices)]
        if any(map(self._hiding.is_harmless, splits)):
            return None
        met = {share for split in splits for share, _ in (*split.linear, *split.support)}
        certain = not inner and self._hiding.surely_leaks(plain)
        return Doubt(certain, tuple(sorted(met or range(self._shares))))

    def _polynomial(self, wire: int, lane: int) -> Polynomial:
        library, key = (
            self._library,
            (wire, lane % (self._library.periods.get(wire) or self._count)),
        )
        if key not in self._polynomials:
            if edges := library.edges[wire]:
                a, b = (self._polynomial(each, (lane + turn) % self._count) for each, turn in edges)
                self._polynomials[key] = a ^ b if library.ops[wire] == XOR else multiply(a, b)
            else:
                variable = 1 << self._variables.setdefault(key, len(self._variables))
                self._polynomials[key] = frozenset({0 if wire == library.ones else variable})
        return self._polynomials[key]

    def _randoms(self, polynomial: Polynomial) -> int:
        periods = self._library.periods
        return variables(polynomial) & sum(
            1 << n for (w, _), n in self._variables.items() if w in periods
        )

    def _results(self, instance: Instance) -> list[tuple[Polynomial, Lane]]:
        return [
            (self._polynomial(wire, number), lane)
            for wire, result in zip(instance.template.outputs, instance.results, strict=True)
            for number, lane in enumerate(self._unmasked.lanes_of(result, self._graph))
        ]

    def _is_blinded(self, instance: Instance, polynomial: Polynomial, unseen: bool) -> bool:
        """By a sum of random words that nothing else in the transition depends on."""
        randoms = self._randoms(polynomial)
        multiplied = variables(frozenset(m for m in polynomial if m.bit_count() > 1))
        if unseen:
            return bool(randoms & ~multiplied)
        results = [each for each, _ in self._results(instance)]
        added = not any(
            self._randoms(frozenset({m}))
            for p in (polynomial, *results)
            for m in p
            if m.bit_count() > 1
        )
        return added and bool(Space(map(self._randoms, results)).reduce(randoms))

    def _without_randoms(
        self, instance: Instance, how: Routing, polynomial: Polynomial
    ) -> Iterator[Split]:
        results = self._results(instance)
        for size in range(len(results) + 1):
            for chosen in combinations(results, size):
                rest = reduce(xor, (each for each, _ in chosen), polynomial)
                if not self._randoms(rest):
                    yield self._split(instance, how, rest, [lane for _, lane in chosen])

    def _split(
        self, instance: Instance, how: Routing, rest: Polynomial, results: Sequence[Lane]
    ) -> Split:
        present, unmasked = set(set_bits(variables(rest))), self._unmasked
        support = (
            lane
            for wires, values in zip(instance.template.operands, instance.operands, strict=True)
            for wire, value in zip(wires, values, strict=True)
            for number, lane in enumerate(unmasked.lanes_of(value, self._graph))
            if self._variables.get((wire, number)) in present
        )
        linear, others = (
            [unmasked.routed(lane, how) for lane in each] for each in (results, support)
        )
        return Split(_items(linear), _items(others))

    def _involves(self, instance: Instance, splits: list[Split]) -> bool:
        values = (value for split in splits for _, value in (*split.linear, *split.support))
        return self._hiding.depends_on(values, self._unmasked.heads[instance])


def _items(lanes: Sequence[Lane]) -> tuple[Item, ...]:
    return tuple((lane.share, lane.linear) for lane in lanes if lane.share is not None)


def _joined(splits: Sequence[Split]) -> Split:
    linear: dict[Item, None] = {}
    for item in (item for split in splits for item in split.linear):
        if linear.pop(item, 1):
            linear[item] = None
    return Split(tuple(linear), tuple(dict.fromkeys(i for split in splits for i in split.support)))
