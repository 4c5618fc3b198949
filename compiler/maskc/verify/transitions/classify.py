"""Apply the rule on transitions to a trace: classify each value, and list what is not allowed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable
from functools import cache, lru_cache, reduce
from itertools import combinations, count
from operator import or_
from typing import NamedTuple

from maskc.logic.gf2 import set_bits
from maskc.logic.routing import NONE, Routing, by_lanes, mask, rotation
from maskc.machine.symbolic.graph import LEAF, XOR, Symbol, nodes_in
from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.patterns import Instance
from maskc.machine.symbolic.transitions import Change, Probe, SuspectedLeak, Terms
from maskc.security.gadgets.transition_probes import Pair, TransitionProbes
from maskc.security.schemes import Design
from maskc.security.storage import MEMORY
from maskc.verify.transitions.cells import CellProbes
from maskc.verify.transitions.rule import GadgetProbe, Rule, ValueFacts, Wire, structure
from maskc.verify.unmasking import Unmasked

GadgetProbes = tuple[GadgetProbe, ...]
_RECENT_PAIRS = 4096


class Unresolved(NamedTuple):
    probe: Probe
    shares: tuple[int, ...]
    """Those that meet."""
    as_probes: GadgetProbes | None
    """The transition as transition probes of gadgets, if it can be such."""


class RuleCheck:
    """The transitions of a trace that the rule does not allow outright."""

    def __init__(self, design: Design, unmasked: Unmasked, lanes: int) -> None:
        trace = unmasked.trace
        classifier = _Classifier(design, unmasked, lanes)
        self.unresolved: dict[Change, Unresolved] = {}
        for probe, suspect in trace.suspects.items():
            self.unresolved[probe.storage, (probe.where,)] = Unresolved(probe, suspect.shares, None)
        # One pair of values meets in many kinds of storage, within a few instructions.
        classify = lru_cache(_RECENT_PAIRS)(classifier.classify)
        unresolved = cache(Unresolved)  # the turns of a loop share one record
        for change, where in trace.transitions.items():
            storage, terms = change
            if found := classify(terms):
                self.unresolved[change] = unresolved(Probe(storage, where), *found)
        self.output_overwrites = {
            Probe(MEMORY, where): SuspectedLeak()
            for (share, terms), where in trace.output_overwrites.items()
            if not classifier.may_overwrite(share, terms)
        }
        """Only the rule can judge these: of an output's earlier value, only the index is known."""

    def suspects(
        self, storage: Collection[str], alone: bool
    ) -> dict[Change, tuple[Probe, SuspectedLeak]]:
        """The transitions that the gadget checker does not confirm either.

        With `alone`, each is tried by itself, as at order 1. Otherwise a gadget's are tried
        together.
        """
        chosen = {key: found for key, found in self.unresolved.items() if key[0] in storage}
        wanted: dict[TransitionProbes, set[Pair]] = defaultdict(set)
        for _, _, as_probes in chosen.values():
            for probes, pair in as_probes or ():
                wanted[probes].add(pair)
        refused = {
            (probes, pair)
            for probes, pairs in wanted.items()
            for pair in _refused(probes, frozenset(pairs), alone)
        }
        return {
            change: (probe, SuspectedLeak(shares=shares))
            for change, (probe, shares, as_probes) in chosen.items()
            if as_probes is None or not refused.isdisjoint(as_probes)
        }


@cache
def _refused(probes: TransitionProbes, pairs: frozenset[Pair], alone: bool) -> frozenset[Pair]:
    """The pairs to refuse so that the rest pass the checker. The table only picks the blame."""
    if alone:
        return frozenset(pair for pair in pairs if probes.breach([pair]))
    if not probes.breach(sorted(pairs)):
        return frozenset()
    return pairs if probes.breach(sorted(pairs & probes.recorded)) else pairs - probes.recorded


class _Classifier:
    def __init__(self, design: Design, unmasked: Unmasked, lanes: int) -> None:
        self._cells = CellProbes(unmasked, design.shares, lanes)
        self._graph = graph = unmasked.trace.graph
        self._design = design
        self._rule = Rule(design, graph.lane_bits)
        self._shares = design.shares
        self._unmasked = unmasked
        self._contents: dict[Symbol, ValueFacts] = {}
        self._public = {
            node
            for node, lanes in unmasked.lanes.items()
            if all(lane.share is None for lane in lanes)
        }
        self._leaves: dict[int, int] = {}
        self._leaf_numbers = count()
        self._wires: dict[int, list[tuple[Instance, int, Routing]]] = defaultdict(list)
        for instance in (each for each in unmasked.instances if not each.terms):
            pattern = instance.pattern
            roles = [(wire, (node, how)) for node, (wire, how) in instance.wires.items()]
            roles += instance.mapped
            for wires, values in zip(pattern.operands, instance.operands, strict=True):
                roles += zip(wires, values, strict=True)
            for wire, (node, how) in roles:
                self._wires[node].append((instance, wire - pattern.offset, how))
        self._summed = {
            frozenset(two)
            for node in unmasked.partial_reveals
            for two in combinations(((node, graph.identity), *graph.operands[node]), 2)
        }
        """Of two shares that are being revealed and their sum, any two add up to the third."""
        # `bic` inverts an operand on its way in, and a probe on a value is one on its inverse.
        for node in list(self._wires):
            match graph.operands[node]:
                case (int(source), Routing() as first), int() if graph.ops[node] == XOR:
                    self._wires[source] += [(i, w, first.then(h)) for i, w, h in self._wires[node]]

    def classify(self, terms: Terms) -> tuple[tuple[int, ...], GadgetProbes | None] | None:
        """None if the rule allows a transition outright, else the last two of `Unresolved`."""
        lanes = self._lanes
        crowded = len(terms) > 2 and any(
            a & b & c for a, b, c in combinations(map(lanes, terms), 3)
        )
        as_probes: list[GadgetProbe] = []
        for first, second in combinations(terms, 2):
            if not lanes(first) & lanes(second):
                continue
            # A value may follow itself. Two leftovers look equal, but can be different secrets.
            if first == second and isinstance(first, tuple) and not crowded:
                continue
            if self._summed and frozenset((first, second)) in self._summed and not crowded:
                continue
            old, new = self._describe(first), self._describe(second)
            if crowded or not (self._rule.allows(old, new) or self._in_one_cell(first, second)):
                if crowded or not (ways := self._rule.transition_probes(old, new)):
                    return tuple(sorted({*(old.indices or ()), *(new.indices or ())})), None
                as_probes.append(max(ways, key=lambda way: way[1] in way[0].recorded))
        return ((), tuple(as_probes)) if as_probes else None

    def _in_one_cell(self, first: Held, second: Held) -> bool:
        if not (isinstance(first, tuple) and isinstance(second, tuple)):
            return False
        return self._cells.see_both(first, second)

    def may_overwrite(self, share: int, terms: Terms) -> bool:
        """Whether these terms may overwrite a share that an earlier call has left in an output."""
        old = ValueFacts(frozenset({share}))
        secret = filter(self._lanes, terms)
        return all(self._rule.allows(old, self._describe(term)) for term in secret)

    def _lanes(self, term: Held) -> int:
        """The mask of the lanes in which a term has secret bits. An unknown secret has them all."""
        if not isinstance(term, tuple):
            return -1
        return 0 if term[0] in self._public else _occupied(term[1], self._graph.lane_bits)

    def _describe(self, term: Held) -> ValueFacts:
        if not isinstance(term, tuple):
            return ValueFacts()
        if (facts := self._contents.get(term)) is None:
            wires: dict[Hashable, list[Wire]] = defaultdict(list)
            indices, leaves = None, None
            graph = self._graph
            # A shift that drops only zeros is a rotation. With packed shares, whole lanes count.
            possible = graph.possible((term[0], graph.identity))
            known = mask(graph.bits, possible if graph.lane_bits == graph.bits else graph.ones)
            for instance, number, how in self._wires.get(term[0], ()):
                probes = self._design.transition_probes(instance.pattern.gadget)
                for amount in _rotations(known.then(how), known.then(term[1]), graph.lane_bits):
                    wires[instance].append(wire := Wire(probes, number, amount))
                    indices = indices or self._inner_indices(instance, wire)
            if term[0] in self._unmasked.lanes:
                index = self._linear_index(term)
                leaves = self._linear_leaves(term)
                indices = None if index is None else frozenset({index})
            facts = self._contents[term] = ValueFacts(indices, leaves, dict(wires))
        return facts

    def _linear_index(self, term: Symbol) -> int | None:
        """The share index in lane 0, if the indices in the other lanes count on from it."""
        lanes = self._unmasked.lanes[term[0]]
        moves = by_lanes(term[1], self._graph.lane_bits) or ()
        shares = ((n, lanes[source].share) for n, (source, _) in enumerate(moves) if source != NONE)
        turns = {(share - n) % self._shares for n, share in shares if share is not None}
        return turns.pop() if len(turns) == 1 else None

    def _linear_leaves(self, term: Symbol) -> int | None:
        if not self._rule.needs_leaves:
            return None
        nodes = set(nodes_in(lane.linear for lane in self._unmasked.lanes[term[0]]))
        words, leaves = self._unmasked.words, self._leaves
        for node in words.in_order(nodes, words.reads, leaves):
            is_secret_leaf = words.ops[node] == LEAF and words.taints[node]
            own = 1 << next(self._leaf_numbers) if is_secret_leaf else 0
            leaves[node] = reduce(or_, map(leaves.__getitem__, words.reads(node)), own)
        versions = {leaves[node] for node in nodes}
        return versions.pop() if len(versions) == 1 else None

    def _inner_indices(self, instance: Instance, wire: Wire) -> frozenset[int] | None:
        needs = structure(wire.probes.netlist).needs(self._rule.edge(wire))
        # The shares of packed operands may all be rotated by some lanes.
        if not needs or (first := self._linear_index(instance.operands[0][0])) is None:
            return None
        return frozenset((index + first) % self._shares for _, index in needs)


@cache
def _occupied(how: Routing, lane_bits: int) -> int:
    return sum(1 << lane for lane in {bit // lane_bits for bit in set_bits(how.support)})


@cache
def _rotations(wire: Routing, held: Routing, lane_bits: int) -> tuple[int, ...]:
    """The rotations that turn `wire` into `held`, ignoring lanes that `held` leaves empty."""
    bits = len(wire.sources)
    starts = (lane * lane_bits for lane in set_bits(_occupied(held, lane_bits)))
    lanes = [slice(start, start + lane_bits) for start in starts]
    return tuple(
        amount
        for amount in range(0, bits, lane_bits if lane_bits < bits else 1)
        for turned in [wire.then(rotation(bits, amount)).sources]
        if all(turned[lane] == held.sources[lane] for lane in lanes)
    )
