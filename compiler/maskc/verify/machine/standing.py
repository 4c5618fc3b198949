"""Apply the rule on transitions to machine code: say what each value is, and list what is left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, reduce
from itertools import combinations
from operator import or_

from maskc.ir.registers import Register, rotate_right
from maskc.masking.gadgets.further import FurtherProbes, Pair
from maskc.masking.schemes import Design
from maskc.masking.transitions import MEMORY, Content, Role, Rule
from maskc.verify.gf2 import set_bits
from maskc.verify.machine.algebra import in_order
from maskc.verify.machine.core import Change, Doubt, Probe, Terms
from maskc.verify.machine.execution import Trace
from maskc.verify.machine.graph import LEAF, Symbol
from maskc.verify.machine.memory import Held
from maskc.verify.machine.recognition import Recognition
from maskc.verify.machine.routing import NONE, Routing, by_lanes, rotation
from maskc.verify.machine.templates import Instance
from maskc.verify.machine.unmasking import Unmasked

_Further = tuple[FurtherProbes, Pair]


class Standing:
    """Keeps only the transitions that do not always stand."""

    def __init__(
        self, design: Design, trace: Trace, recognition: Recognition, unmasked: Unmasked
    ) -> None:
        describe = _Describer(design, trace, recognition, unmasked)
        self.open: dict[Change, tuple[Probe, tuple[int, ...], list[_Further] | None]] = {}
        """Each with the shares that meet, and as further probes of gadgets if it can be that."""
        for probe, doubt in trace.doubts.items():
            self.open[probe.storage, (probe.where,)] = probe, doubt.shares, None
        for (storage, terms), where in trace.transitions.items():
            if found := describe.question(terms):
                self.open[storage, terms] = Probe(storage, where), *found
        self.over_earlier = {
            Probe(MEMORY, where): Doubt(False, ())
            for (share, terms), where in trace.over_earlier.items()
            if not describe.may_overwrite(share, terms)
        }
        """Nothing is known of an earlier value but its share, so only the rule can judge these."""

    def doubts(self, storage: Collection[str], alone: bool) -> dict[Change, tuple[Probe, Doubt]]:
        """With `alone`, for one probe. Otherwise the checker takes a gadget's probes together."""
        chosen = {change: found for change, found in self.open.items() if change[0] in storage}
        wanted: dict[FurtherProbes, set[Pair]] = defaultdict(set)
        for probes, pair in (each for _, _, further in chosen.values() for each in further or ()):
            wanted[probes].add(pair)
        refused = {
            (probes, pair)
            for probes, pairs in wanted.items()
            for pair in _refused(probes, frozenset(pairs), alone)
        }
        return {
            change: (probe, Doubt(False, shares))
            for change, (probe, shares, further) in chosen.items()
            if further is None or not refused.isdisjoint(further)
        }


@cache
def _refused(probes: FurtherProbes, pairs: frozenset[Pair], alone: bool) -> frozenset[Pair]:
    """What is left passes the checker. The table only tells which to blame."""
    if alone:
        return frozenset(pair for pair in pairs if probes.breach([pair]))
    if not probes.breach(sorted(pairs)):
        return frozenset()
    return pairs if probes.breach(sorted(pairs & probes.recorded)) else pairs - probes.recorded


class _Describer:
    def __init__(
        self, design: Design, trace: Trace, recognition: Recognition, unmasked: Unmasked
    ) -> None:
        self._graph = trace.graph
        self._register = Register(trace.graph.bits, trace.graph.lane_bits)
        self._rule = Rule(design, self._register)
        self._shares = design.shares
        self._unmasked = unmasked
        self._contents: dict[Symbol, Content] = {}
        self._heads: dict[int, int] = {}
        self._wires: dict[int, list[tuple[Instance, int, Routing]]] = defaultdict(list)
        for instance in recognition.instances:
            template = instance.template
            for node, (wire, how) in instance.wires.items():
                self._wires[node].append((instance, wire - template.offset, how))
            for wire, (node, how) in instance.images:
                self._wires[node].append((instance, wire - template.offset, how))
            for wires, values in zip(template.operands, instance.operands, strict=True):
                for wire, (node, how) in zip(wires, values, strict=True):
                    self._wires[node].append((instance, wire - template.offset, how))

    def question(self, terms: Terms) -> tuple[tuple[int, ...], list[_Further] | None] | None:
        """None if it always stands."""
        meetings = [
            two for two in combinations(terms, 2) if self._lanes(two[0]) & self._lanes(two[1])
        ]
        crowded = any(
            self._lanes(a) & self._lanes(b) & self._lanes(c) for a, b, c in combinations(terms, 3)
        )
        further: list[_Further] = []
        for old, new in (map(self._content, two) for two in meetings):
            if crowded or not self._rule.always_stands(old, new):
                ways = [way for way in self._rule.as_further_probes(old, new) if way[0].checkable]
                if crowded or not ways:
                    return tuple(set_bits((old.indices or 0) | (new.indices or 0))), None
                further.append(max(ways, key=lambda way: way[1] in way[0].recorded))
        return ((), further) if further else None

    def may_overwrite(self, share: int, terms: Terms) -> bool:
        """A linear value of an earlier call."""
        old = Content(1 << share)
        secret = filter(self._lanes, terms)
        return all(self._rule.always_stands(old, self._content(term)) for term in secret)

    def _lanes(self, term: Held) -> int:
        """Those in which it has bits; none if it is public, as a share less itself may be."""
        if not isinstance(term, tuple):
            return -1
        lanes = self._unmasked.lanes.get(term[0])
        if lanes and all(lane.share is None for lane in lanes):
            return 0
        return _occupied(term[1], self._graph.lane_bits)

    def _content(self, term: Held) -> Content:
        if not isinstance(term, tuple):
            return Content()
        if term not in self._contents:
            roles: dict[Instance, list[Role]] = defaultdict(list)
            for instance, wire, how in self._wires.get(term[0], ()):
                probes = self._rule.probes(instance.template.gadget)
                turns = _rotations(how, term[1], self._graph.lane_bits)
                roles[instance] += (Role(probes, wire, amount) for amount in turns)
            if term[0] in self._unmasked.lanes:
                content = Content(self._linear_index(term), self._linear_heads(term))
            else:
                content = Content(next(self._inner_indices(roles), None))
            content.roles = {instance: tuple(each) for instance, each in roles.items()}
            self._contents[term] = content
        return self._contents[term]

    def _linear_index(self, term: Symbol) -> int | None:
        """Of lane 0, if the other lanes follow on from that."""
        lanes, moves = self._unmasked.lanes[term[0]], by_lanes(term[1], self._graph.lane_bits) or ()
        shares = ((n, lanes[source].share) for n, (source, _) in enumerate(moves) if source != NONE)
        turns = {(share - n) % self._shares for n, share in shares if share is not None}
        return 1 << turns.pop() if len(turns) == 1 else None

    def _linear_heads(self, term: Symbol) -> int | None:
        if self._rule.sums_are_safe:
            return None
        values = (lane.linear for lane in self._unmasked.lanes[term[0]])
        nodes = {value[0] for value in values if not isinstance(value, int)}
        words, heads = self._unmasked.words, self._heads

        def operands(node: int) -> Iterator[int]:
            return (operand for operand, _ in words.symbols(node))

        for node in in_order(words, nodes, operands, heads.__contains__):
            own = (words.ops[node] == LEAF and bool(words.taints[node])) << node
            heads[node] = reduce(or_, map(heads.__getitem__, operands(node)), own)
        versions = {heads[node] for node in nodes}
        return versions.pop() if len(versions) == 1 else None

    def _inner_indices(self, roles: dict[Instance, list[Role]]) -> Iterator[int]:
        for instance, each in roles.items():
            # Packed operands may all lie turned.
            first = self._linear_index(instance.operands[0][0])
            for probes, wire, amount in each:
                support = probes.support((wire, amount // self._graph.lane_bits))
                if support and first:
                    yield rotate_right(reduce(or_, support), 1 - first.bit_length(), self._shares)


@cache
def _occupied(how: Routing, lane_bits: int) -> int:
    starts = range(0, len(how.sources), lane_bits)
    return sum(bool(how.support >> n & (1 << lane_bits) - 1) << n // lane_bits for n in starts)


@cache
def _rotations(wire: Routing, held: Routing, lane_bits: int) -> tuple[int, ...]:
    """By which the first gives the second, but for whole lanes that the second leaves empty."""
    bits = len(wire.sources)
    lanes = [
        slice(n * lane_bits, (n + 1) * lane_bits) for n in set_bits(_occupied(held, lane_bits))
    ]
    return tuple(
        amount
        for amount in range(0, bits, lane_bits if lane_bits < bits else 1)
        for turned in [wire.then(rotation(bits, amount)).sources]
        if all(turned[lane] == held.sources[lane] for lane in lanes)
    )
