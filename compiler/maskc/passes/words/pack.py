"""Turn gates and their wiring into operations on machine words.

Ensures that every slot that a layout leaves free holds zero, so that an AND's operands hold
nothing but the bits that the source gave them.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from maskc.ir.circuit import ONE, ZERO, Bits, Gate, index_of, node_of, whole_node
from maskc.ir.words import Geometry, Layout, WordFunction, WordProgram
from maskc.passes.layout.place_bits import Placement
from maskc.passes.regions import Outline, Region
from maskc.passes.words.swap_moves import Move, follow_moves, gather_cost, plan_route
from maskc.passes.words.wiring import Stored, Wanted, gather, gather_together
from maskc.passes.words.word_builder import WordBuilder

_OUTPUTS = "rewire_outputs"
_WORTH_A_ROUTE = 12
"""The operations for each word from which a network of swap-moves is sought."""
_BitSum = list[tuple[int, int]]
"""A word that is to be built: the XOR of these (bit of the circuit, slot) pairs."""


def pack(placement: Placement) -> WordProgram:
    plan = placement.plan
    functions = {name: _Packer(placement, o).function() for name, o in plan.outlines.items()}
    return WordProgram(
        plan.circuit,
        plan.geometry,
        placement.ports,
        functions,
        simplified=plan.simplified,
        sums=plan.sums,
    )


@lru_cache(maxsize=64)
def _route(start: Layout, end: Layout, geometry: Geometry) -> list[Move]:
    if gather_cost(start, end, geometry) < _WORTH_A_ROUTE * geometry.words_in(end):
        return []
    moves = plan_route(start, end, geometry).moves
    return moves if moves[1:] else []


class _Packer:
    def __init__(self, placement: Placement, outline: Outline) -> None:
        self._placement = placement
        self._outline = outline
        self._export = outline.export
        self._geometry = placement.plan.geometry_of(self._export.name)
        self._layouts = placement.nodes[self._export.name]
        self._builder = WordBuilder(self._geometry, self._export.span)
        self._stored: dict[int, list[Stored]] = {}
        self._planes: dict[int, list[tuple[int, ...]]] = {}
        """For each operation on residues, the words of each plane of its results."""

    def function(self) -> WordFunction:
        export, builder, regions = self._export, self._builder, self._outline.regions
        if regions[1:]:  # outputs that only rewire inputs must not make the first turn differ
            regions = [Region(export.name, range(0)), *regions]
        plan = self._placement.plan
        if regions[1:] and (plan.small or export.name in plan.circuit.compact):
            # Turns that differ only in how their outputs lie then share their code.
            ends = (Region(_OUTPUTS, range(r.nodes.stop, r.nodes.stop)) for r in regions)
            regions = [each for pair in zip(regions, ends, strict=True) for each in pair]
        inputs = {}
        for node, name in enumerate(export.inputs):
            count = self._geometry.words_in(self._layouts[node])
            inputs[name] = tuple(builder.input(export.nodes[node].secret) for _ in range(count))
            self._store(node, inputs[name])
        outputs: dict[str, dict[int, int]] = {name: {} for name in export.outputs}
        due = self._outputs_by_region(regions)
        for number, region in enumerate(regions):
            builder.start_region(number)
            for node in region.nodes:
                if node in export.live_gates:
                    self._gate(node)
            for name, index, bit_sum in due[number]:
                builder.span = self._placement.plan.circuit.ports[name].span
                outputs[name][index] = self._gather(bit_sum)
        results = {name: tuple(words[i] for i in sorted(words)) for name, words in outputs.items()}
        names = tuple(region.name for region in regions)
        function = WordFunction(export.name, tuple(builder.words), inputs, results, names)
        return function.without_dead_words()

    def _outputs_by_region(
        self, regions: list[Region]
    ) -> dict[int, list[tuple[str, int, _BitSum]]]:
        """An output word is built as soon as its bits exist, so that its loop can write it."""
        starts, due = [region.nodes.start for region in regions], defaultdict(list)
        for name, bits in self._export.outputs.items():
            for index, bit_sum in enumerate(self._bit_sums([bits], self._placement.ports[name])):
                last = node_of(max((bit for bit, _ in bit_sum), default=0))
                number = max(bisect_right(starts, last) - 1, 0)
                if number + 1 < len(regions) and regions[number + 1].name == _OUTPUTS:
                    number += 1
                due[number].append((name, index, bit_sum))
        return due

    def _gate(self, index: int) -> None:
        node, layout, builder = self._export.nodes[index], self._layouts[index], self._builder
        builder.span = node.span
        if node.gate is Gate.PLANE:
            words = list(self._planes[node_of(node.operands[0][0])][node.plane])
        elif node.operation:
            batches = zip(*(self._operand(bits, layout) for bits in node.operands), strict=True)
            used = map(self._geometry.spread, self._geometry.occupancy(layout))
            made = map(partial(builder.modular, node.operation), batches, used)
            self._planes[index] = list(zip(*made, strict=True))
            return
        elif node.gate is Gate.LINEAR and (routed := self._routed(node.operands, layout)):
            words = routed
        elif node.gate is Gate.LINEAR:
            wanted = list(map(self._wanted, self._bit_sums(node.operands, layout)))
            words = gather_together(builder, self._geometry, wanted)
        elif node.gate is Gate.REVEAL:
            words = list(map(builder.reveal, self._operand(node.operands[0], layout)))
        elif node.gate is Gate.ADD:
            (a,), (b,) = (self._operand(operand, layout) for operand in node.operands)
            words = [builder.add(a, b, node.width)]
        elif node.gate is Gate.COMB:
            words = builder.comb([w for bits in node.operands for w in self._operand(bits, layout)])
        elif node.product:
            given = (word for operand in node.operands for word in self._operand(operand, layout))
            words = [builder.multiply(node.product, *given)]
        else:
            combine = builder.xor if node.gate is Gate.XOR else builder.and_
            left, right = (self._operand(operand, layout) for operand in node.operands)
            words = [combine(a, b) for a, b in zip(left, right, strict=True)]
        self._store(index, words)

    def _operand(self, bits: Bits, layout: Layout) -> Iterable[int]:
        whole = whole_node(bits, self._export.nodes)
        if whole is not None and self._layouts[whole] == layout:
            return (stored.word for stored in self._stored[whole])
        return self._routed([bits], layout) or map(self._gather, self._bit_sums([bits], layout))

    def _routed(self, operands: Sequence[Bits], layout: Layout) -> list[int]:
        """A permutation by swap-moves, or nothing if they do not help. Only in a build with large
        fields are bits often far from where they are wanted, since there no layout adapts."""
        geometry, slots = self._placement.plan.geometry, self._geometry.slots
        is_plain = geometry.natural and slots == geometry.register_bits and not geometry.bytewise
        wires = [wire for wire in zip(operands[0], layout, strict=True) if wire[0] != ZERO]
        bits = {bit for bit, _ in wires}
        if not (is_plain and wires) or operands[1:] or ONE in bits or len(bits) < len(wires):
            return []
        places = {
            b: (node_of(b), *divmod(self._layouts[node_of(b)][index_of(b)], slots)) for b in bits
        }
        sources = sorted({place[:2] for place in places.values()})
        start = tuple(slots * sources.index(places[b][:2]) + places[b][2] for b, _ in wires)
        moves = _route(start, tuple(position for _, position in wires), geometry)
        if not moves:
            return []
        given = {n: self._stored[node][word] for n, (node, word) in enumerate(sources)}
        made = follow_moves(self._builder, geometry, given, moves)
        words = range(geometry.words_in(layout))
        return [made[n].word if n in made else self._builder.constant(0) for n in words]

    def _store(self, node: int, words: Sequence[int]) -> None:
        occupancy = self._geometry.occupancy(self._layouts[node])
        self._stored[node] = list(map(Stored, words, occupancy))

    def _bit_sums(self, operands: Sequence[Bits], layout: Layout) -> list[_BitSum]:
        slots = self._geometry.slots
        sums: list[_BitSum] = [[] for _ in range(self._geometry.words_in(layout))]
        for bits in operands:
            for bit, position in zip(bits, layout, strict=True):
                sums[position // slots].append((bit, position % slots))
        return sums

    def _gather(self, bit_sum: _BitSum) -> int:
        return gather(self._builder, self._geometry, self._wanted(bit_sum))

    def _wanted(self, bit_sum: _BitSum) -> Wanted:
        slots, wires, ones = self._geometry.slots, [], 0
        for bit, target in bit_sum:
            if bit <= ONE:
                ones ^= bit << target
            else:
                node = node_of(bit)
                word, slot = divmod(self._layouts[node][index_of(bit)], slots)
                wires.append((self._stored[node][word], slot, target))
        return Wanted(wires, ones)
