"""Decide in which word and slot each bit of each gate and port lies.

Several strategies are tried on the whole circuit, and the cheapest is kept. A strategy may let a
gate take over the arrangement that its operand already has. A permutation then costs nothing where
it is written and stays pending, and rounds repeat with its period: fixslicing, for any cipher.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import networkx as nx

from maskc.ir.circuit import ONE, Bits, Circuit, Gate, Node, index_of, node_of, whole_node
from maskc.ir.words import Geometry, Layout
from maskc.logic.binary_fields import Field
from maskc.passes.fields.wide import reduces_by_multiplier
from maskc.passes.layout.pending_permutation import choose_pending
from maskc.passes.layout.port_layout import UNPLACED, PortLayout
from maskc.passes.regions import Outline, Plan

_ABSENT = -1
_Pattern = tuple[int, ...]
"""Where an operand's bits lie, as in a `Layout`. Constant and unplaced bits are `_ABSENT`."""

# What an operation costs when it runs, when it runs in a key schedule, and as code.
_RUN_COST, _SETUP_COST, _CODE_COST = 8, 1, 2
_LITTLE_WORK = 0.05
"""A part of the work of the heaviest export."""
_SHUFFLE_COST = 2
"""What a shuffle of bytes costs, in operations."""


class Strategy(NamedTuple):
    cyclic: bool
    """Spread a narrow word over all slots and interleave a wide one, to make rotation free."""
    pending: bool
    one_pending: bool = False
    """Of several permutations side by side, leave only one pending: see `pending_permutation`."""


@dataclass(frozen=True)
class Placement:
    plan: Plan
    strategy: Strategy
    ports: dict[str, Layout]
    nodes: dict[str, tuple[Layout, ...]]
    """The layout of each node, by export. That of a dead node is empty."""


def choose_layouts(plan: Plan) -> Placement:
    geometry = plan.geometry
    if geometry.natural:
        return _natural_layouts(plan)
    gates = [node for o in plan.outlines.values() for node in o.export.nodes if node.operands]
    differ = any(
        _plain_layout(width, geometry, True) != _plain_layout(width, geometry, False)
        for width in {node.width for node in gates}
    )
    to_follow = {name: choose_pending(outline) for name, outline in plan.outlines.items()}
    kinds = [(False, False)]
    if geometry.slots > 1:
        kinds += [(True, False), (True, True)] if any(to_follow.values()) else [(True, False)]
    solvers = [
        _Solver(plan, Strategy(cyclic, pending, one_pending))
        for pending, one_pending in kinds
        for cyclic in ((True, False) if differ else (True,))
    ]
    for name, weight in _by_importance(plan.circuit):
        for solver in solvers:
            solver.lay_out(plan.outlines[name], to_follow[name], weight)
    return min(solvers, key=lambda solver: solver.cost).placement()


def _natural_layouts(plan: Plan) -> Placement:
    """Keep all bits in the order of their bytes, as multipliers and messages need them."""

    def laid_out(width: int, element: int, field: Field | None) -> Layout:
        return _in_bytes(
            width, element, bool(plan.geometry.reflected and field and reduces_by_multiplier(field))
        )

    ports = {name: laid_out(p.bits, p.width, p.field) for name, p in plan.circuit.ports.items()}
    nodes = {}
    for name, (export, *_) in plan.outlines.items():
        layouts = {index: ports[port] for index, port in enumerate(export.inputs)}
        for index, node in export.live_gates.items():
            element = node.field.degree if node.field else 8
            layouts[index] = laid_out(node.width, element, node.field)
        nodes[name] = tuple(layouts.get(index, ()) for index in range(len(export.nodes)))
    return Placement(plan, Strategy(cyclic=False, pending=False), ports, nodes)


@lru_cache(maxsize=256)
def _in_bytes(width: int, element: int, reflected: bool) -> Layout:
    stride, places = element + -element % 8, range(element)[:: -1 if reflected else 1]
    return tuple(bit // element * stride + places[bit % element] for bit in range(width))


def _by_importance(circuit: Circuit) -> list[tuple[str, int]]:
    """The exports with their weights. Later ones adapt to the ports that earlier ones have laid
    out: key schedules, which run rarely, and last the exports with little work."""
    exports = circuit.exports
    feeds: nx.DiGraph[str] = nx.DiGraph()
    feeds.add_nodes_from(exports)
    for name, maker in exports.items():
        readers = [
            r.name for r in exports.values() if not maker.outputs.keys().isdisjoint(r.inputs)
        ]
        feeds.add_edges_from((name, reader) for reader in readers)
    setup = {name for name in exports if nx.descendants(feeds, name) - nx.ancestors(feeds, name)}
    work = {name: sum(n.width for n in each.live_gates.values()) for name, each in exports.items()}
    light = {name for name in exports if work[name] < _LITTLE_WORK * max(work.values())}
    ordered = sorted(exports, key=lambda name: (name in light, name in setup))
    return [(name, _SETUP_COST if name in setup else _RUN_COST) for name in ordered]


@lru_cache(maxsize=256)
def _plain_layout(width: int, geometry: Geometry, cyclic: bool) -> Layout:
    slots = geometry.slots
    if cyclic and slots % width == 0:
        return tuple(range(0, slots, slots // width))
    if cyclic and width % slots == 0:
        words = width // slots
        return tuple(bit % words * slots + bit // words for bit in range(width))
    return tuple(range(width))


@lru_cache(maxsize=4096)
def _inherited_layout(pattern: _Pattern, geometry: Geometry) -> Layout | None:
    """The layout in which an operand needs least rewiring, in no more words than it must fill."""
    slots = geometry.slots
    if _ABSENT in pattern or len(set(pattern)) < len(pattern):
        return None
    if geometry.words_in(pattern) > geometry.words_for(len(pattern)):
        merged = _merged(pattern, geometry)
        return merged and _inherited_layout(merged, geometry)
    if not geometry.cyclic:
        return pattern
    # Each word is turned so that its first bit is in slot 0; else rotations would never repeat.
    origins: dict[int, int] = {}
    return tuple(
        word * slots + (slot - origins.setdefault(word, slot)) % slots
        for word, slot in (divmod(position, slots) for position in pattern)
    )


def _merged(pattern: _Pattern, geometry: Geometry) -> Layout | None:
    """Gather bits of several words in one, if each word's bits fit into free slots by one shift."""
    slots = geometry.slots
    groups: dict[int, list[int]] = {}
    for position in pattern:
        groups.setdefault(position // slots, []).append(position)
    free = set(range(slots))
    moved: dict[int, int] = {}
    for group in groups.values():
        turns = (slot - min(group) for slot in sorted(free))
        turn = next((t for t in turns if all(position + t in free for position in group)), None)
        if turn is None:
            return None
        moved.update((position, position + turn) for position in group)
        free.difference_update(position + turn for position in group)
    return tuple(moved[position] for position in pattern)


@lru_cache(maxsize=4096)
def _wiring_cost(patterns: tuple[_Pattern, ...], layout: Layout, geometry: Geometry) -> int:
    """The operations that it takes to bring operands into a layout: see `words.wiring.gather`."""
    cost, slots = 0, geometry.slots
    for pattern in patterns:
        terms = {
            (source // slots, target // slots, geometry.distance(source % slots, target % slots))
            for source, target in zip(pattern, layout, strict=True)
            if source != _ABSENT
        }
        uses = Counter(source for source, _, _ in terms)
        masks = sum(
            uses[source] > 1 or (turn != 0 and not geometry.cyclic) for source, _, turn in terms
        )
        moves = masks + len(terms) - len({target for _, target, _ in terms})
        if geometry.register.vector:  # it has no barrel shifter
            moves += sum(turn != 0 for _, _, turn in terms)
        if geometry.shuffles and geometry.lanes % 8 == 0:
            routes = {(source, target) for source, target, _ in terms}
            moves = min(moves, (_SHUFFLE_COST + 1) * len(routes) - len({t for _, t in routes}))
        cost += moves
    return cost


class _Solver:
    """Lays out one export after another, greedily, under one strategy."""

    def __init__(self, plan: Plan, strategy: Strategy) -> None:
        self._plan = plan
        self._strategy = strategy
        self._slots = plan.geometry.slots
        self._ports = {
            name: PortLayout(port.bits, plan.geometry) for name, port in plan.circuit.ports.items()
        }
        self._nodes: dict[str, list[Layout]] = {}
        self._code: set[object] = set()
        self.cost = 0
        # Of the export in hand:
        self._gates: Sequence[Node] = ()
        self._inputs: list[PortLayout] = []
        self._positions: list[Sequence[int]] = []
        self._widest_use: dict[int, Bits] = {}

    def placement(self) -> Placement:
        ports = {name: port.finished() for name, port in self._ports.items()}
        nodes = {
            name: (*(ports[port] for port in outline.export.inputs), *self._nodes[name])
            for name, outline in self._plan.outlines.items()
        }
        return Placement(self._plan, self._strategy, ports, nodes)

    def lay_out(self, outline: Outline, to_follow: dict[int, Bits], weight: int) -> None:
        export = outline.export
        self._gates = export.nodes
        self._inputs = [self._ports[name] for name in export.inputs]
        self._positions = [port.positions for port in self._inputs]
        self._widest_use = _widest_uses(outline)
        latest: dict[int, Layout] = {}
        layouts = self._nodes[export.name] = []
        for index in range(len(export.inputs), len(export.nodes)):
            node = export.nodes[index]
            layout: Layout = ()
            if index in export.live_gates:
                layout = self._choose(node, latest.get(node.width), to_follow.get(index))
                latest[node.width] = layout
                self._adopt(node, layout, weight)
            layouts.append(layout)
            self._positions.append(layout)
        for name, bits in export.outputs.items():
            self._output(self._ports[name], bits, weight)
        for port in self._inputs:
            port.place_rest()

    def _choose(self, node: Node, latest: Layout | None, followed: Bits | None) -> Layout:
        geometry = self._plan.geometry
        if node.gate is Gate.ADD:
            return tuple(range(node.width))
        plain = _plain_layout(node.width, geometry, self._strategy.cyclic)
        if node.pinned or not self._strategy.pending:
            return plain
        if followed and self._strategy.one_pending:
            return _inherited_layout(self._pattern(followed), geometry) or plain
        patterns = self._patterns(node)
        # On a tie the latest layout wins, which keeps the words of one state alike.
        inherited = (_inherited_layout(pattern, geometry) for pattern in patterns)
        candidates = filter(None, (latest, plain, *inherited))
        return min(candidates, key=lambda layout: _wiring_cost(patterns, layout, geometry))

    def _adopt(self, node: Node, layout: Layout, weight: int) -> None:
        """Place the input bits that the gate is the first to read, and count its cost."""
        geometry = self._plan.geometry
        patterns = self._patterns(node)
        if any(_ABSENT in pattern for pattern in patterns):
            for operand in node.operands:
                self._place_inputs(operand, layout, own_order=not _is_map(node))
            patterns = self._patterns(node)
        cost = _wiring_cost(patterns, layout, geometry)
        self.cost += weight * cost
        if cost and (code := (node.span, patterns, layout)) not in self._code:
            self._code.add(code)
            self.cost += _CODE_COST * cost

    def _patterns(self, node: Node) -> tuple[_Pattern, ...]:
        return tuple(map(self._pattern, node.operands))

    def _pattern(self, bits: Bits) -> _Pattern:
        slots, positions = self._slots, self._positions
        if (whole := whole_node(bits, self._gates)) is not None:
            return tuple(positions[whole])
        words: dict[tuple[int, int], int] = {}
        pattern = []
        for bit in bits:
            if bit <= ONE or (position := positions[node := node_of(bit)][index_of(bit)]) < 0:
                pattern.append(_ABSENT)
            else:
                word = words.setdefault((node, position // slots), len(words))
                pattern.append(word * slots + position % slots)
        return tuple(pattern)

    def _is_unplaced(self, bit: int) -> bool:
        return bit > ONE and self._positions[node_of(bit)][index_of(bit)] == UNPLACED

    def _place_inputs(self, bits: Bits, layout: Sequence[int], own_order: bool) -> None:
        """Put unplaced input bits where this use wants them, unless a wider use wants them too."""
        for bit in filter(self._is_unplaced, bits):
            use = self._widest_use.get(bit, bits)
            wanted = layout
            if not own_order or use != bits:
                wanted = _plain_layout(len(use), self._plan.geometry, self._strategy.cyclic)
            port = node_of(bit)
            self._inputs[port].place(
                (index_of(other), *divmod(position, self._slots))
                for other, position in zip(use, wanted, strict=True)
                if node_of(other) == port and position != UNPLACED
            )

    def _output(self, port: PortLayout, bits: Bits, weight: int) -> None:
        if UNPLACED not in port.positions:
            self._place_inputs(bits, port.positions, own_order=True)
        for bit in filter(self._is_unplaced, bits):
            self._inputs[node_of(bit)].place_rest()
        pattern = self._pattern(bits)
        port.place(
            (index, *divmod(position, self._slots))
            for index, position in enumerate(pattern)
            if position != _ABSENT
        )
        port.place_rest()
        self.cost += weight * _wiring_cost((pattern,), tuple(port.positions), self._plan.geometry)


def _is_map(node: Node) -> bool:
    """Whether a gate's operands are only the terms of its sums, in no order that matters."""
    return node.gate is Gate.LINEAR and len(node.operands) > 1


def _widest_uses(outline: Outline) -> dict[int, Bits]:
    """For each input bit, the first operand that takes the most bits of its port along with it."""
    inputs = len(outline.export.inputs)
    best: dict[int, tuple[int, Bits]] = {}
    for node in outline.export.live_gates.values():
        uses = node.operands
        if _is_map(node):
            uses = (tuple(sorted({bit for term in uses for bit in term if bit > ONE})),)
        for use in uses:
            if node_of(min((bit for bit in use if bit > ONE), default=0)) >= inputs:
                continue
            own = {bit for bit in use if 0 <= node_of(bit) < inputs}
            counts = Counter(map(node_of, own))
            for bit in own:
                if counts[node_of(bit)] > best.get(bit, (0,))[0]:
                    best[bit] = counts[node_of(bit)], use
    return {bit: use for bit, (_, use) in best.items()}
