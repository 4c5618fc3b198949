"""Fill the slots that blocks leave free with one-bit gates that do not depend on each other.

Runs before refreshes are placed, so the composition rule sees the words as a probe does.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import groupby

from maskc.ir.circuit import Bits, Gate, Node, node_of
from maskc.passes.gates.cells import Cell, Cells, Flip
from maskc.passes.gates.grouping import Group, group_cells
from maskc.passes.gates.rebuild import Rebuilder
from maskc.passes.regions import Outline, Plan
from maskc.support.source import Span


def widen(plan: Plan, slots: int) -> Plan:
    outlines = {
        name: outline if plan.geometry_of(name).natural else _Widener(outline, slots).run()
        for name, outline in plan.outlines.items()
    }
    return replace(plan, outlines=outlines)


def _is_narrow(node: Node) -> bool:
    return node.width == 1 and node.gate in (Gate.XOR, Gate.AND)


class _Widener:
    def __init__(self, outline: Outline, slots: int) -> None:
        self._outline = outline
        self._nodes = outline.export.nodes
        self._slots = slots
        self._rebuilder = Rebuilder(outline)

    def run(self) -> Outline:
        if self._slots == 1 or not any(_is_narrow(n) and n.gate is Gate.AND for n in self._nodes):
            return self._outline
        return self._rebuilder.run(self._region)

    def _region(self, gates: list[int]) -> None:
        for narrow, found in groupby(gates, lambda gate: _is_narrow(self._nodes[gate])):
            run = list(found)
            if not (narrow and self._side_by_side(run)):
                for gate in run:
                    self._rebuilder.copy(gate)

    def _side_by_side(self, gates: list[int]) -> bool:
        """Rebuild a run of one-bit gates as wide ones. Returns False if no two can share a word."""
        run, rebuilder = Cells(self._nodes, gates), self._rebuilder
        groups, swapped = group_cells(run.cells, self._slots)
        if all(len(group) == 1 for group in groups):
            return False
        sources = [n for n, cell in enumerate(run.cells) if not cell.operands]
        source_bits = rebuilder.translate(tuple(run.origins[n] for n in sources))
        bits = dict(zip(sources, source_bits, strict=True))
        for group in _in_order(run.cells, groups):
            node = self._nodes[run.origins[group[0]]]
            operands = []
            for side in (0, 1):
                chosen = [(cell, 1 - side if swapped[cell] else side) for cell in group]
                flips = [run.flips.get(cell, (None, None))[n] for cell, n in chosen]
                read = tuple(bits[run.cells[cell].operands[n]] for cell, n in chosen)
                operands.append(self._flipped(read, flips, node.span))
            bits.update(zip(group, rebuilder.add(node.gate, operands, node.span), strict=True))
        leaving = defaultdict(list)
        for gate in gates:
            if self._outline.export.last_readers[gate] > gates[-1]:
                cell, flip = run.values[gate]
                leaving[node_of(bits[cell])].append((bits[cell], gate, flip))
        for word in leaving.values():
            read, leavers, constants = zip(*sorted(word, key=lambda each: each[:2]), strict=True)
            flipped = self._flipped(read, constants, self._nodes[leavers[0]].span)
            rebuilder.new_bits.update(zip(leavers, zip(flipped), strict=True))
        return True

    def _flipped(self, bits: Bits, flips: Sequence[Flip], span: Span) -> Bits:
        if all(flip is None for flip in flips):
            return bits
        return self._rebuilder.add(Gate.XOR, (bits, tuple(flip or 0 for flip in flips)), span)


def _in_order(cells: Sequence[Cell], groups: list[Group]) -> Iterator[Group]:
    """Each group after those that it reads. Groups that wait for each other are split."""
    group_of = {cell: number for number, group in enumerate(groups) for cell in group}
    readers = defaultdict(list)
    for cell in group_of:
        for operand in cells[cell].operands:
            readers[operand].append(cell)
    missing = {cell: sum(o in group_of for o in cells[cell].operands) for cell in group_of}
    left = list(map(len, groups))
    ready: list[set[int]] = [set() for _ in groups]
    # Whole groups come first. Failing that, XORs, which are cheaper to split than ANDs.
    queue: list[tuple[bool, bool, int, int]] = []

    def arrive(cell: int) -> None:
        ready[number := group_of[cell]].add(cell)
        heappush(queue, (len(ready[number]) < left[number], cells[cell].is_and, cell, number))

    for cell in [cell for cell, count in missing.items() if not count]:
        arrive(cell)
    while queue:
        *_, cell, number = heappop(queue)
        if cell in ready[number]:
            part = [member for member in groups[number] if member in ready[number]]
            left[number] -= len(part)
            ready[number].clear()
            yield part
            for reader in (reader for member in part for reader in readers[member]):
                missing[reader] -= 1
                if not missing[reader]:
                    arrive(reader)
