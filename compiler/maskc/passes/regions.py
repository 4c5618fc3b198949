"""Cut each export into regions: the pieces of code that loops and calls will share.

Ensures that the regions cover all gates in order.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from maskc.ir.circuit import Bits, Circuit, Export, Gate, Node, Scope, ScopeKind, multiplies_secrets
from maskc.ir.words import Geometry, Simplified, SumShape

# Weights count word operations, with an AND as several.
AND_WEIGHT = 6
_GATE_WEIGHTS = {Gate.AND: AND_WEIGHT, Gate.FIELD: 4 * AND_WEIGHT, Gate.REVEAL: AND_WEIGHT}
_ADDER_WEIGHT = 10 * AND_WEIGHT
_OWN_ROUTINE = 100
"""A call or an iteration this heavy repays passing its values through memory."""
_OUTER_LOOP, _INNER_LOOP = 64, 1000
"""A loop that weighs less stays unrolled. The second is for a loop within another."""
_LOOP_BODY = 16
"""Iterations that weigh less are taken several at a time."""
_BODY_OF_SUMS = 270
"""An adder keeps few values at a time, so several turns pay: their state stays in registers."""
_PACKED_SCALE = 4
"""Packed code is this many times shorter, so loops must be as much heavier to pay. That holds only
on a scalar core: beside a vector unit, the control of a loop costs next to nothing."""


class Region(NamedTuple):
    name: str
    nodes: range


class Carried(NamedTuple):
    """A `Version` of a loop's state, with the number of the region that makes it."""

    bits: Bits
    region: int
    is_last: bool


class Outline(NamedTuple):
    """An export as the gate passes have left it, and its regions."""

    export: Export
    regions: list[Region]
    loops: tuple[tuple[Carried, ...], ...] = ()
    """The state of each loop, in order. A value that no gate has made yet is of region -1."""

    def secret_ands(self) -> int:
        """The number of one-bit ANDs of two secrets."""
        ands = (node for node in self.export.live_gates.values() if node.gate is Gate.AND)
        return sum(node.width for node in ands if multiplies_secrets(node, self.export.nodes))


@dataclass(frozen=True)
class Plan:
    """What passes hand on before `layout`: the source circuit, and an outline of each export."""

    circuit: Circuit
    geometry: Geometry
    outlines: dict[str, Outline]
    simplified: dict[str, Simplified] = field(default_factory=dict)
    """How the outlines' exports differ from the circuit's."""
    sums: dict[str, dict[int, SumShape]] = field(default_factory=dict)
    small: bool = False
    """Whether size counts for more than speed."""

    def geometry_of(self, export: str) -> Geometry:
        return self.geometry.for_export(self.circuit.exports[export])


def plan_regions(circuit: Circuit, geometry: Geometry, small: bool = False) -> Plan:
    outlines = {}
    for name, export in circuit.exports.items():
        regions = _Cutter(export, geometry, small).regions()
        starts = [region.nodes.start for region in regions]
        outlines[name] = Outline(export, regions, tuple(_loops(export.scopes, starts)))
    return Plan(circuit, geometry, outlines, small=small)


def _loops(scopes: Iterable[Scope], starts: list[int]) -> Iterator[tuple[Carried, ...]]:
    for scope in scopes:
        yield from _loops(scope.children, starts)
        if scope.versions:
            yield tuple(
                Carried(version.bits, bisect_left(starts, version.nodes) - 1, version.is_last)
                for version in scope.versions
            )


def _gate_weight(node: Node) -> int:
    if node.gate.is_sum and node.secret:
        return _ADDER_WEIGHT
    if node.gate is Gate.MODULAR:
        return _OWN_ROUTINE
    return _GATE_WEIGHTS.get(node.gate, max(len(node.operands) - 1, 0))


class _Cutter:
    def __init__(self, export: Export, geometry: Geometry, small: bool) -> None:
        self._export = export
        self._small = small
        self._scale = (
            _PACKED_SCALE if geometry.register.packed and not geometry.register.vector else 1
        )
        weights = (
            geometry.words_for(node.width) * _gate_weight(node) if index in export.live_gates else 0
            for index, node in enumerate(export.nodes)
        )
        self._weight_before = [0, *accumulate(weights)]

    def regions(self) -> list[Region]:
        export = self._export
        cuts = {
            region.nodes.start: region
            for scope in export.scopes
            for region in self._cuts(scope, export.name, in_loop=False)
        }
        ends = {len(export.inputs), len(export.nodes), *(r.nodes.stop for r in cuts.values())}
        return [
            cuts.get(start, Region(export.name, range(start, stop)))
            for start, stop in pairwise(sorted(ends | set(cuts)))
        ] or [Region(export.name, range(0))]

    def _weight(self, nodes: range) -> int:
        return self._weight_before[nodes.stop] - self._weight_before[nodes.start]

    def _cuts(self, scope: Scope, function: str, in_loop: bool) -> list[Region]:
        """The innermost scopes that are heavy enough to be regions of their own."""
        weight = self._weight(scope.nodes)
        if scope.kind is ScopeKind.LOOP and len(scope.children) > 1:
            heavy = weight >= min(_OWN_ROUTINE * len(scope.children), _INNER_LOOP)
            if heavy or (weight >= self._scale * _OUTER_LOOP and not in_loop):
                return list(self._iterations(scope, function))
        function = scope.name if scope.kind is ScopeKind.CALL else function
        inner = [cut for child in scope.children for cut in self._cuts(child, function, in_loop)]
        # Work on residues is better cut across, into words: see `words.strips`.
        may_be_own = scope.kind is ScopeKind.CALL and not self._export.has_operations
        if not inner and may_be_own and weight >= _OWN_ROUTINE:
            return [Region(function, scope.nodes)]
        return inner

    def _iterations(self, loop: Scope, function: str) -> Iterator[Region]:
        group = 1
        while group * self._weight(loop.nodes) < self._scale * _LOOP_BODY * len(loop.children):
            group *= 2
        count, nodes = len(loop.children), self._export.nodes
        if not self._small and any(nodes[n].gate.is_sum for n in loop.children[0].nodes):
            weight = self._weight(loop.nodes) / count
            fits = (
                n for n in range(group, count) if n * weight <= _BODY_OF_SUMS and count % n == 0
            )
            group = max(fits, default=group)
        for first in range(0, len(loop.children), group):
            turns = loop.children[first : first + group]
            inner = [cut for turn in turns for cut in self._cuts(turn, function, in_loop=True)]
            yield from inner or [
                Region(function, range(turns[0].nodes.start, turns[-1].nodes.stop))
            ]
