"""Turn gates and their wiring into operations on machine words.

Ensures that every slot that a layout leaves free holds zero, so that an AND's operands hold
nothing but the bits that the source gave them.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from maskc.ir.circuit import ONE, Bits, Gate, index_of, node_of, whole_node
from maskc.ir.words import Layout, WordFunction, WordProgram
from maskc.passes.layout.place_bits import Placement
from maskc.passes.regions import Outline
from maskc.passes.words.wiring import Stored, Wanted, gather, gather_together
from maskc.passes.words.word_builder import WordBuilder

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


class _Packer:
    def __init__(self, placement: Placement, outline: Outline) -> None:
        self._placement = placement
        self._outline = outline
        self._export = outline.export
        self._geometry = placement.plan.geometry
        self._layouts = placement.nodes[self._export.name]
        self._builder = WordBuilder(self._geometry, self._export.span)
        self._stored: dict[int, list[Stored]] = {}

    def function(self) -> WordFunction:
        export, builder, regions = self._export, self._builder, self._outline.regions
        inputs = {}
        for node, name in enumerate(export.inputs):
            count = self._geometry.words_in(self._layouts[node])
            inputs[name] = tuple(builder.input(export.nodes[node].secret) for _ in range(count))
            self._store(node, inputs[name])
        outputs: dict[str, dict[int, int]] = {name: {} for name in export.outputs}
        due = self._outputs_by_region()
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

    def _outputs_by_region(self) -> dict[int, list[tuple[str, int, _BitSum]]]:
        """An output word is built as soon as its bits exist, so that its loop can write it."""
        starts = [region.nodes.start for region in self._outline.regions]
        due = defaultdict(list)
        for name, bits in self._export.outputs.items():
            for index, bit_sum in enumerate(self._bit_sums([bits], self._placement.ports[name])):
                last = node_of(max((bit for bit, _ in bit_sum), default=0))
                due[max(bisect_right(starts, last) - 1, 0)].append((name, index, bit_sum))
        return due

    def _gate(self, index: int) -> None:
        node, layout, builder = self._export.nodes[index], self._layouts[index], self._builder
        builder.span = node.span
        if node.gate is Gate.LINEAR:
            wanted = list(map(self._wanted, self._bit_sums(node.operands, layout)))
            words = gather_together(builder, self._geometry, wanted)
        elif node.gate is Gate.REVEAL:
            words = list(map(builder.reveal, self._operand(node.operands[0], layout)))
        elif node.gate is Gate.ADD:
            (a,), (b,) = (self._operand(operand, layout) for operand in node.operands)
            words = [builder.add(a, b, node.width)]
        elif node.product:
            given = (word for operand in node.operands for word in self._operand(operand, layout))
            words = [builder.multiply(node.product, *given)]
        else:
            combine = builder.xor if node.gate is Gate.XOR else builder.and_
            left, right = (self._operand(operand, layout) for operand in node.operands)
            words = [combine(a, b) for a, b in zip(left, right, strict=True)]
        self._store(index, words)

    def _operand(self, bits: Bits, layout: Layout) -> Iterator[int]:
        whole = whole_node(bits, self._export.nodes)
        if whole is not None and self._layouts[whole] == layout:
            return (stored.word for stored in self._stored[whole])
        return map(self._gather, self._bit_sums([bits], layout))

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
