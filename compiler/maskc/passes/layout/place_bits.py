"""Decide in which word and slot each bit of each gate and port lies.

Several strategies are tried on the whole circuit, and ranked by cost. A strategy may let a
gate take over the arrangement that its operand already has. A permutation then costs nothing where
it is written and stays pending, and rounds repeat with its period: fixslicing, for any cipher.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush
from itertools import product
from typing import NamedTuple

import networkx as nx

from maskc.ir.circuit import (
    MAX_WIDTH,
    ONE,
    Bits,
    Circuit,
    Export,
    Gate,
    Node,
    index_of,
    multiplies_secrets,
    node_of,
    whole_node,
)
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


def placements(plan: Plan) -> Iterator[Placement]:
    """One for each strategy, from the fastest by estimate to the slowest."""
    geometry = plan.geometry
    natural = [name for name in plan.outlines if plan.geometry_of(name).natural]
    others = {name: outline for name, outline in plan.outlines.items() if name not in natural}
    gates = [node for o in others.values() for node in o.export.nodes if node.operands]
    differ = any(
        _plain_layout(width, geometry, True) != _plain_layout(width, geometry, False)
        for width in {node.width for node in gates}
    )
    to_follow = {name: choose_pending(outline) for name, outline in others.items()}
    widest = {name: _widest_uses(outline) for name, outline in others.items()}
    kinds = [(False, False)]
    if geometry.slots > 1:
        kinds += [(True, False), (True, True)] if any(to_follow.values()) else [(True, False)]
    solvers = [
        _Solver(plan, Strategy(cyclic, pending, one_pending))
        for pending, one_pending in kinds
        for cyclic in ((True, False) if differ else (True,))
    ]
    for name, solver in product(natural, solvers):
        solver.lay_out_naturally(plan.outlines[name].export)
    exports = [each for each in _by_importance(plan.circuit) if each[0] in others]
    # Costs only grow, so a strategy goes on to its next export only while it is the cheapest.
    waiting = [(solver.cost, number, 0) for number, solver in enumerate(solvers)]
    while waiting:
        _, number, done = heappop(waiting)
        solver = solvers[number]
        if done == len(exports):
            yield solver.placement()
            continue
        name, weight, is_light = exports[done]
        solver.lay_out(others[name], to_follow[name], widest[name], weight, is_light)
        heappush(waiting, (solver.cost, number, done + 1))


@lru_cache(maxsize=256)
def _in_bytes(width: int, element: int, reflected: bool) -> Layout:
    stride, places = element + -element % 8, range(element)[:: -1 if reflected else 1]
    return tuple(bit // element * stride + places[bit % element] for bit in range(width))


def _by_importance(circuit: Circuit) -> list[tuple[str, int, bool]]:
    """The exports, their weights, and whether they are light. Later ones adapt to the ports that
    earlier ones have laid out: key schedules, which run rarely, and last those with little work."""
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
    ordered = sorted(exports, key=lambda name: (name in light, name in setup - light))
    return [(name, _SETUP_COST if name in setup else _RUN_COST, name in light) for name in ordered]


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
        if geometry.shuffles and _moves_bytes(pattern, layout, geometry):
            routes = {(source, target) for source, target, _ in terms}
            moves = min(moves, (_SHUFFLE_COST + 1) * len(routes) - len({t for _, t in routes}))
        cost += moves
    return cost


def _moves_bytes(pattern: _Pattern, layout: Layout, geometry: Geometry) -> bool:
    """Whether all bits of each byte go to one byte, and keep their places in it."""
    targets: dict[int, int] = {}
    for source, target in zip(pattern, layout, strict=True):
        source, target = source * geometry.lanes, target * geometry.lanes
        if source >= 0 and (
            (source - target) % 8 or targets.setdefault(target // 8, source // 8) != source // 8
        ):
            return False
    return True


def _light_cost(patterns: tuple[_Pattern, ...], layout: Layout, geometry: Geometry) -> int:
    return _wiring_cost(patterns, layout, geometry) + geometry.words_in(layout)


class _Solver:
    """Lays out one export after another, greedily, under one strategy."""

    def __init__(self, plan: Plan, strategy: Strategy) -> None:
        self._plan = plan
        self._strategy = strategy
        self._slots = plan.geometry.slots
        self._ports = {
            name: PortLayout(port.bits, plan.geometry) for name, port in plan.circuit.ports.items()
        }
        for name, port in plan.circuit.ports.items():
            if port.modulus:
                self._ports[name].positions[:] = plan.geometry.in_planes(port)
        self._nodes: dict[str, list[Layout]] = {}
        self._code: set[object] = set()
        self.cost = 0
        # Of the export in hand:
        self._gates: Sequence[Node] = ()
        self._inputs: list[PortLayout] = []
        self._positions: list[Sequence[int]] = []
        self._widest_use: dict[int, Bits] = {}
        self._in_place: set[int] = set()
        """Gates with no rounds to keep alike, which may work on bits just where they lie."""

    def placement(self) -> Placement:
        ports = {name: port.finished() for name, port in self._ports.items()}
        nodes = {
            name: (*(ports[port] for port in outline.export.inputs), *self._nodes[name])
            for name, outline in self._plan.outlines.items()
        }
        return Placement(self._plan, self._strategy, ports, nodes)

    def lay_out_naturally(self, export: Export) -> None:
        """Keep all bits in the order of their bytes, as multipliers and messages need them."""
        reflects = self._plan.geometry.reflected

        def laid_out(width: int, element: int, field: Field | None) -> Layout:
            return _in_bytes(
                width, element, bool(reflects and field and reduces_by_multiplier(field))
            )

        for name in (*export.inputs, *export.outputs):
            port = self._plan.circuit.ports[name]
            if not port.modulus:
                self._ports[name].positions[:] = laid_out(port.bits, port.width, port.field)
        self._nodes[export.name] = [
            laid_out(node.width, node.field.degree if node.field else 8, node.field)
            if index in export.live_gates
            else ()
            for index, node in enumerate(export.nodes)
            if index >= len(export.inputs)
        ]

    def lay_out(
        self,
        outline: Outline,
        to_follow: dict[int, Bits],
        widest_use: dict[int, Bits],
        weight: int,
        is_light: bool,
    ) -> None:
        export = outline.export
        self._in_place = set(export.live_gates) if is_light else _wide_at_the_ends(outline)
        self._gates = export.nodes
        self._inputs = [self._ports[name] for name in export.inputs]
        self._positions = [port.positions for port in self._inputs]
        self._widest_use = widest_use
        latest: dict[int, Layout] = {}
        layouts = self._nodes[export.name] = []
        for index in range(len(export.inputs), len(export.nodes)):
            node = export.nodes[index]
            layout: Layout = ()
            if index in export.live_gates:
                patterns = self._patterns(node)
                layout = self._choose(index, patterns, latest.get(node.width), to_follow.get(index))
                latest[node.width] = layout
                self._adopt(node, patterns, layout, weight)
            layouts.append(layout)
            self._positions.append(layout)
        for name, bits in export.outputs.items():
            self._output(self._ports[name], bits, weight)
        for port in self._inputs:
            port.place_rest()

    def _choose(
        self,
        index: int,
        patterns: tuple[_Pattern, ...],
        latest: Layout | None,
        followed: Bits | None,
    ) -> Layout:
        geometry, node = self._plan.geometry, self._gates[index]
        if node.gate is Gate.ADD or node.operation:
            return tuple(range(node.width))
        plain = _plain_layout(node.width, geometry, self._strategy.cyclic)
        if index in self._in_place and not node.pinned:
            whole = (p for p in patterns if _ABSENT not in p and len(set(p)) == len(p))
            return min((*whole, plain), key=lambda each: _light_cost(patterns, each, geometry))
        if node.pinned or not self._strategy.pending:
            return plain
        if followed and self._strategy.one_pending:
            return _inherited_layout(self._pattern(followed), geometry) or plain
        # On a tie the latest layout wins, which keeps the words of one state alike.
        inherited = (_inherited_layout(pattern, geometry) for pattern in patterns)
        candidates = list(dict.fromkeys(filter(None, (latest, plain, *inherited))))
        if len(candidates) == 1:
            return candidates[0]
        return min(candidates, key=lambda layout: _wiring_cost(patterns, layout, geometry))

    def _adopt(
        self, node: Node, patterns: tuple[_Pattern, ...], layout: Layout, weight: int
    ) -> None:
        """Place the input bits that the gate is the first to read, and count its cost."""
        geometry = self._plan.geometry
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


def _wide_at_the_ends(outline: Outline) -> set[int]:
    """Gates on whole texts before and after the rounds: they are wider than any AND of secrets."""
    export = outline.export
    ands = {n: g.width for n, g in export.live_gates.items() if multiplies_secrets(g, export.nodes)}
    ends = (
        r.nodes
        for r in (outline.regions[0], outline.regions[-1])
        if ands.keys().isdisjoint(r.nodes)
    )
    widest = max(ands.values(), default=MAX_WIDTH)
    return {n for nodes in ends for n in nodes if export.nodes[n].width > widest}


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
