"""Decide, for a circuit of any size, whether one transition can depend on a secret.

Take every gadget's result for a fresh sharing, and its random words for functions of that sharing.
A transition is then a linear part, plus some function of a few other linear values: its support.
`masked_sums` judges those. It never passes a leak, but with a support it may suspect a harmless
sum.

It tries every way in which exports relate a function's inputs. With too many ways, or endless
feedback, the inputs' masks are taken to hide nothing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from operator import xor

from maskc.logic.gf2 import Space, all_sums, set_bits
from maskc.logic.routing import NONE, Routing, by_lanes
from maskc.machine.objections import VALUE, Undecided, Where
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import XOR, Symbol
from maskc.machine.symbolic.patterns import Instance, PatternLibrary
from maskc.machine.symbolic.transitions import Change, Probe, SuspectedLeak, Terms
from maskc.security.gadgets.checker.polynomials import Polynomial, multiply, variables
from maskc.support.budget import BudgetExhaustedError
from maskc.verify.masking.exports import Origin
from maskc.verify.transitions.masked_sums import MaskAnalysis, MaskedSum, WordShare
from maskc.verify.unmasking import Unmasked
from maskc.verify.words import Lane


def with_all_shares(unmasked: Unmasked, shares: int) -> dict[Change, Where]:
    """All transitions but those of linear values that lack some share in every lane."""
    every = (1 << shares) - 1
    shares_in = {
        node: sum({1 << lane.share for lane in lanes if lane.share is not None})
        for node, lanes in unmasked.lanes.items()
    }
    kept = {}
    for change, where in unmasked.trace.transitions.items():
        met = 0
        for term in change[1]:
            met |= shares_in.get(term[0], every) if isinstance(term, tuple) else every
        if met == every:
            kept[change] = where
    return kept


class FirstOrder:
    def __init__(
        self,
        build: StoredBuild,
        library: PatternLibrary,
        unmasked: Unmasked,
        transitions: Mapping[Change, Where],
        origins: Sequence[Origin],
    ) -> None:
        """Of `transitions`, it needs only those `with_all_shares`."""
        self._shares = build.options.shares
        self._library = library
        self._graph = unmasked.trace.graph
        self._transitions = transitions
        self._unmasked = unmasked
        self._owners = {
            n: each for each in unmasked.instances if not each.terms for n in each.wires
        }
        self._in_bilinear = {
            node
            for use in unmasked.bilinear
            for node in (*use.cells, *(wire for result in use.results for wire in result.wires))
        } - unmasked.lanes.keys()
        """Only the rule judges these."""
        self._all_cases = MaskAnalysis(build, unmasked.words, origins, exact=False)
        self._exact_cases = MaskAnalysis(build, unmasked.words, origins, exact=True)
        self._verdicts: dict[tuple[Terms, bool], SuspectedLeak | None] = {}
        self.is_exhausted = False
        self._count = self._graph.bits // self._graph.lane_bits
        self._polynomials: dict[tuple[int, int], Polynomial] = {}
        self._variables: dict[tuple[int, int], int] = {}
        """The number of the variable for each lane of each leaf wire."""
        self._random_variables = 0

    def suspects(
        self, kinds: Collection[str], unruled: Collection[Change] | None = None
    ) -> tuple[dict[Probe, SuspectedLeak], bool]:
        """The first suspect at each instruction and kind of storage, and whether the work sufficed.

        `unruled` has the transitions that the rule does not allow. The others are examined too, but
        only in the exact cases of `MaskAnalysis`, as a test of the rule.
        """
        changes = [change for change in self._transitions if change[0] in kinds]
        if unruled is not None:  # they have no other judge, so they get the work first
            changes.sort(key=lambda change: change not in unruled)
            self._all_cases.allow_for(len({terms for _, terms in unruled}))
        found: dict[Probe, SuspectedLeak] = {}
        for change in changes:
            where = self._transitions[change]
            is_ruled = unruled is not None and change not in unruled
            if found and Probe(change[0], where) in found:
                continue
            try:
                if suspect := self._judge(change[1], is_ruled):
                    found[Probe(change[0], where)] = suspect
            except (BudgetExhaustedError, Undecided):
                self.is_exhausted = True
                return found, is_ruled
        return found, True

    def suspect_values(self) -> Iterator[tuple[Probe, SuspectedLeak]]:
        """Test the composition rule on the wires of gadgets. Any other value is a single share."""
        try:
            for node in self._owners:
                if suspect := self._judge(((node, self._graph.identity),), is_ruled=True):
                    yield Probe(VALUE, self._graph.made_at[node]), suspect
        except (BudgetExhaustedError, Undecided):
            self.is_exhausted = True

    def _judge(self, terms: Terms, is_ruled: bool) -> SuspectedLeak | None:
        if any(isinstance(term, tuple) and term[0] in self._in_bilinear for term in terms):
            return None if is_ruled else SuspectedLeak()
        if (terms, is_ruled) not in self._verdicts:
            analysis = self._exact_cases if is_ruled else self._all_cases
            suspects = (self._suspect(terms, lane, analysis) for lane in range(self._count))
            self._verdicts[terms, is_ruled] = next(filter(None, suspects), None)
        return self._verdicts[terms, is_ruled]

    def _suspect(self, terms: Terms, lane: int, analysis: MaskAnalysis) -> SuspectedLeak | None:
        """A gadget's result is both a linear value and a wire. Harmless as either is enough."""
        if not all(isinstance(term, tuple) for term in terms):
            return SuspectedLeak()
        symbols = [term for term in terms if isinstance(term, tuple)]
        suspect = self._suspect_as(symbols, lane, analysis, results_are_wires=False)
        is_one_gadget = len({self._owners.get(node) for node, _ in symbols}) == 1
        if suspect and is_one_gadget and symbols[0][0] in self._owners:
            as_wires = self._suspect_as(symbols, lane, analysis, results_are_wires=True)
            return suspect if as_wires else None
        return suspect

    def _suspect_as(
        self, terms: list[Symbol], lane: int, analysis: MaskAnalysis, results_are_wires: bool
    ) -> SuspectedLeak | None:
        linear: list[Lane] = []
        wires: list[tuple[Instance, Routing, Polynomial]] = []
        for term in terms:
            if term[0] in self._unmasked.lanes and not results_are_wires:
                linear.append(self._unmasked.lanes_of(term)[lane])
            elif instance := self._owners.get(term[0]):  # any other is an unused random word
                wire, frame = instance.wires[term[0]]
                if not frame.bijective:
                    return SuspectedLeak()
                moves = by_lanes(frame.inverse.then(term[1]), self._graph.lane_bits) or ()
                source, how = moves[lane]
                if source != NONE:
                    wires.append((instance, how, self._polynomial(wire, source)))
        if not linear and len({(instance, polynomial) for instance, _, polynomial in wires}) == 1:
            # However its bits are moved, that tells no more than the wire itself.
            wires = [(wires[0][0], self._unmasked.words.identity, wires[0][2])]
        inner: dict[tuple[Instance, Routing], Polynomial] = defaultdict(frozenset)
        for instance, how, polynomial in wires:
            inner[instance, how] ^= polynomial
        plain = MaskedSum(_items(linear), ())
        if not inner and len({share for share, _ in plain.linear}) < self._shares:
            return None
        choices = []
        for (instance, how), polynomial in inner.items():
            others = (self._as_sum(*key, inner[key], ()) for key in inner if key != (instance, how))
            alone = (
                sum(key[0] is instance and bool(self._randoms(inner[key])) for key in inner) == 1
            )
            is_masked = alone and bool(self._randoms(polynomial))
            unseen = is_masked and not self._involves(instance, [plain, *others])
            if is_masked and how.bijective and self._is_blinded(instance, polynomial, unseen):
                return None
            ways = self._without_randoms(instance, how, polynomial)
            if unseen and not ways:
                ways = [self._as_sum(instance, how, self._revealed_by(polynomial), ())]
            choices.append(ways)
        totals = [_joined((plain, *choice)) for choice in product(*choices)]
        if analysis.is_harmless(totals):
            return None
        met = {share for total in totals for share, _ in (*total.linear, *total.support)}
        certain = not inner and self._all_cases.surely_leaks(plain)
        return SuspectedLeak(certain, tuple(sorted(met or range(self._shares))))

    def _revealed_by(self, polynomial: Polynomial) -> Polynomial:
        """The sum of the shares that a wire's distribution depends on, if its random words are new.

        For `a & (b ^ r)`, that is only a.
        """
        randoms = self._randoms(polynomial)
        shares = variables(polynomial) & ~randoms
        ones = {
            given: sum(_evaluate(polynomial, given | drawn) for drawn in _subsets(randoms))
            for given in _subsets(shares)
        }
        bits = (1 << number for number in set_bits(shares))
        return frozenset(bit for bit in bits if any(ones[g] != ones[g ^ bit] for g in ones))

    def _polynomial(self, wire: int, lane: int) -> Polynomial:
        library = self._library
        key = wire, lane % (library.periods.get(wire) or self._count)
        if key not in self._polynomials:
            if edges := library.edges[wire]:
                a, b = (self._polynomial(each, (lane + turn) % self._count) for each, turn in edges)
                self._polynomials[key] = a ^ b if library.ops[wire] == XOR else multiply(a, b)
            else:
                variable = 1 << self._variables.setdefault(key, len(self._variables))
                if wire in library.periods:
                    self._random_variables |= variable
                self._polynomials[key] = frozenset({0 if wire == library.ones else variable})
        return self._polynomials[key]

    def _randoms(self, polynomial: Polynomial) -> int:
        return variables(polynomial) & self._random_variables

    def _results(self, instance: Instance) -> list[tuple[Polynomial, Lane]]:
        return [
            (self._polynomial(wire, number), lane)
            for wire, result in zip(instance.pattern.outputs, instance.results, strict=True)
            for number, lane in enumerate(self._unmasked.lanes_of(result))
        ]

    def _is_blinded(self, instance: Instance, polynomial: Polynomial, unseen: bool) -> bool:
        """Whether a wire is masked by random words that the rest of the transition lacks."""
        randoms = self._randoms(polynomial)
        multiplied = variables(frozenset(m for m in polynomial if m.bit_count() > 1))
        if unseen:
            return bool(randoms & ~multiplied)
        results = [each for each, _ in self._results(instance)]
        products = frozenset(m for p in (polynomial, *results) for m in p if m.bit_count() > 1)
        added = not self._randoms(products)
        return added and bool(Space(map(self._randoms, results)).reduce(randoms))

    def _without_randoms(
        self, instance: Instance, how: Routing, polynomial: Polynomial
    ) -> list[MaskedSum]:
        """The ways to cancel a wire's random words by adding results of its gadget."""
        if not self._randoms(polynomial):
            return [self._as_sum(instance, how, polynomial, ())]
        results = self._results(instance)
        ways = []
        for size in range(1, len(results) + 1):
            for chosen in combinations(results, size):
                rest = reduce(xor, (each for each, _ in chosen), polynomial)
                if not self._randoms(rest):
                    ways.append(self._as_sum(instance, how, rest, [lane for _, lane in chosen]))
        return ways

    def _as_sum(
        self, instance: Instance, how: Routing, rest: Polynomial, results: Sequence[Lane]
    ) -> MaskedSum:
        unmasked = self._unmasked
        present = set(set_bits(variables(rest)))
        support = (
            lane
            for wires, values in zip(instance.pattern.operands, instance.operands, strict=True)
            for wire, value in zip(wires, values, strict=True)
            for number, lane in enumerate(unmasked.lanes_of(value))
            if self._variables.get((wire, number)) in present
        )
        linear = [unmasked.routed(lane, how) for lane in results]
        return MaskedSum(_items(linear), _items([unmasked.routed(lane, how) for lane in support]))

    def _involves(self, instance: Instance, totals: list[MaskedSum]) -> bool:
        values = (value for total in totals for _, value in (*total.linear, *total.support))
        return self._all_cases.depends_on(values, self._unmasked.result_words[instance])


def _subsets(bits: int) -> list[int]:
    return all_sums(1 << number for number in set_bits(bits))


def _evaluate(polynomial: Polynomial, ones: int) -> int:
    return sum(monomial & ones == monomial for monomial in polynomial) % 2


def _items(lanes: Sequence[Lane]) -> tuple[WordShare, ...]:
    return tuple((lane.share, lane.linear) for lane in lanes if lane.share is not None)


def _joined(totals: Sequence[MaskedSum]) -> MaskedSum:
    """The sum of several sums. A share that is added twice cancels."""
    linear: dict[WordShare, None] = {}
    for item in (item for total in totals for item in total.linear):
        if linear.pop(item, 1):
            linear[item] = None
    support = dict.fromkeys(item for total in totals for item in total.support)
    return MaskedSum(tuple(linear), tuple(support))
