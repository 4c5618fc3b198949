"""Make an export anew, region by region, with other gates in place of some."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from maskc.ir.circuit import ONE, Bits, GateList, bits_of, index_of, node_of
from maskc.passes.regions import Outline, Region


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
        bounds = pairwise([*self._starts, ("", len(self.nodes))])
        regions = [Region(name, range(start, stop)) for (name, start), (_, stop) in bounds]
        outputs = {port: self.translate(bits) for port, bits in old.export.outputs.items()}
        export = replace(old.export, nodes=tuple(self.nodes), outputs=outputs, scopes=())
        return Outline(export, regions)

    def begin_region(self, name: str) -> None:
        self._starts.append((name, len(self.nodes)))

    def translate(self, bits: Bits) -> Bits:
        new = self.new_bits
        return tuple([bit if bit <= ONE else new[node_of(bit)][index_of(bit)] for bit in bits])

    def copy(self, index: int) -> None:
        node = self._outline.export.nodes[index]
        operands = map(self.translate, node.operands)
        self.new_bits[index] = self.add(
            node.gate, operands, node.span, node.field, node.product, node.origin
        )
