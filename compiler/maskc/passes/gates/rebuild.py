"""Make an export anew, region by region, with other gates in place of some."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from maskc.ir.circuit import (
    ONE,
    ZERO,
    Bits,
    GateList,
    bits_of,
    index_of,
    node_of,
    nodes_of,
    whole_node,
)
from maskc.passes.regions import Carried, Outline, Region


class Rebuilder(GateList):
    def __init__(self, outline: Outline) -> None:
        super().__init__(outline.export.nodes[: len(outline.export.inputs)])
        self._outline = outline
        self.new_bits = {n: bits_of(n, node.width) for n, node in enumerate(self.nodes)}
        """For each gate of the old export, its bits in the new one."""
        self._starts: list[tuple[str, int]] = []

    def run(self, rebuild: Callable[[list[int]], None]) -> Outline:
        """`rebuild` is given the live gates of each region, and fills in `new_bits`."""
        old = self._outline
        for name, nodes in old.regions:
            self.begin_region(name)
            rebuild([node for node in nodes if node in old.export.live_gates])
        outputs = {port: self.translate(bits) for port, bits in old.export.outputs.items()}
        bounds = pairwise([*self._starts, ("", len(self.nodes))])
        regions = [Region(name, range(start, stop)) for (name, start), (_, stop) in bounds]
        export = replace(old.export, nodes=tuple(self.nodes), outputs=outputs, scopes=())
        # The versions name regions by their numbers, so they are lost if those change.
        loops = old.loops if len(regions) == len(old.regions) else ()
        return Outline(export, regions, tuple(tuple(self._carried(loop)) for loop in loops))

    def _carried(self, loop: tuple[Carried, ...]) -> Iterator[Carried]:
        """The versions whose gates are still there. Bits that nothing needs become zero."""
        needed = self._outline.export.last_readers
        for version in loop:
            bits = tuple(b if b <= ONE or node_of(b) in needed else ZERO for b in version.bits)
            if nodes_of(bits) <= self.new_bits.keys():
                yield version._replace(bits=self.translate(bits))

    def begin_region(self, name: str) -> None:
        self._starts.append((name, len(self.nodes)))

    def translate(self, bits: Bits) -> Bits:
        new = self.new_bits
        if bits and (whole := whole_node(bits, self._outline.export.nodes)) is not None:
            return new[whole]
        return tuple([bit if bit <= ONE else new[node_of(bit)][index_of(bit)] for bit in bits])

    def copy(self, index: int) -> None:
        node = self._outline.export.nodes[index]
        operands = tuple(map(self.translate, node.operands))
        if node.operation:
            self.new_bits[index] = self.append(node._replace(operands=operands))
            return
        self.new_bits[index] = self.add(
            node.gate, operands, node.span, node.field, node.product, node.origin
        )
