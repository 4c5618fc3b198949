"""Keep the state of a loop in whole words, where the source moves it cell by cell.

XORs of single cells are dropped. Each version of the state becomes one linear map of the one
before, on all its bits at once, and lies in the same way in every turn. So a permutation of cells
is carried out, and the turns are alike. Whether that pays is for `passes.by_packing` to say.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import zip_longest
from typing import NamedTuple

from maskc.ir.circuit import ONE, ZERO, Bits, Gate, Node, index_of, is_constant, node_of, nodes_of
from maskc.passes.gates.rebuild import Rebuilder
from maskc.passes.regions import Carried, Outline
from maskc.support.source import Span

_NARROW = 8
"""A linear gate of up to so many bits counts as a cell, unless the loop has ANDs as narrow."""
_MANY_CELLS = 8


def loops_to_keep(outline: Outline) -> list[tuple[Carried, ...]]:
    """The loops with many gates on cells in each turn, or with state that is only ever rewired."""
    found = []
    for loop in (loop for loop in outline.loops if loop and loop[0].region + 2 < loop[-1].region):
        turns = len({version.region for version in loop if version.is_last})
        first = outline.regions[loop[0].region + 1].nodes.start
        late = (v for v in loop[len(loop) // 2 :] if v.is_last and not is_constant(v.bits))
        is_rewired = any(min(nodes_of(version.bits)) < first for version in late)
        if is_rewired or len(_cells(outline, loop)) >= _MANY_CELLS * turns:
            found.append(loop)
    return found


def _cells(outline: Outline, loop: tuple[Carried, ...]) -> set[int]:
    regions = outline.regions[loop[0].region + 1 : loop[-1].region + 1]
    # Those that nothing needs count too, so that the last turns are like the others.
    gates = {n: outline.export.nodes[n] for region in regions for n in region.nodes}
    widest = min((_NARROW, *(node.width - 1 for node in gates.values() if node.gate.multiplies)))
    linear = (n for n, node in gates.items() if node.gate in (Gate.XOR, Gate.LINEAR))
    return {gate for gate in linear if gates[gate].width <= widest}


def with_state_in_words(outline: Outline, loops: list[tuple[Carried, ...]]) -> Outline:
    return _Keeper(outline, loops).rebuilt()


class _Sum(NamedTuple):
    wires: frozenset[int]
    constant: int | None
    """A 0 is kept apart from None, so that a round constant's zeros leave all rounds alike."""


class _Keeper(Rebuilder):
    def __init__(self, outline: Outline, loops: list[tuple[Carried, ...]]) -> None:
        super().__init__(Outline(outline.export, outline.regions))
        self._export = outline.export
        self._dropped: set[int] = set()
        self._due: dict[int, list[Bits]] = defaultdict(list)
        for loop in loops:
            self._dropped |= (cells := _cells(outline, loop))
            for version in (version for version in loop if version.is_last or cells):
                self._due[version.region].append(version.bits)
        self._kept: dict[int, int] = {}
        """For a bit of the old export: where the latest version has it."""
        self._number = -1
        self._own: set[int] = set()

    def rebuilt(self) -> Outline:
        if self._due[-1]:
            self.begin_region(self._export.name)
            self._keep_versions(len(self._export.nodes))
        return self.run(self._region)

    def _region(self, gates: list[int]) -> None:
        self._number, self._own = self._number + 1, set(gates) - self._dropped
        for gate in (gate for gate in gates if gate in self._own):
            self._keep_versions(gate)
            self.copy(gate)
        self._keep_versions(len(self._export.nodes))
        self._own = set()

    def _keep_versions(self, before: int) -> None:
        due, nodes = self._due[self._number], self._export.nodes
        while due and node_of(max(due[0])) < before:
            if is_constant(bits := due.pop(0)):
                continue
            made = self._gate(list(map(self._sum, bits)), nodes[node_of(max(bits))].span, True)
            self._kept.update((old, new) for old, new in zip(bits, made, strict=True) if old > ONE)

    def translate(self, bits: Bits) -> Bits:
        if nodes_of(bits) <= self._own:
            return super().translate(bits)
        sums = list(map(self._sum, bits))
        if all(len(each.wires) + (each.constant is not None) == 1 for each in sums):
            return tuple(min(each.wires, default=each.constant or ZERO) for each in sums)
        return self._gate(sums, self._export.nodes[node_of(max(bits))].span, False)

    def _sum(self, bit: int) -> _Sum:
        wires: set[int] = set()
        constant, pending = None, {bit}
        while pending:  # latest first, so that terms cancel before they are followed
            pending.remove(bit := max(pending))
            if bit <= ONE:
                constant = bit ^ (constant or 0)
            elif bit in self._kept:
                wires ^= {self._kept[bit]}
            elif node_of(bit) in self._dropped:
                node = self._export.nodes[node_of(bit)]
                for term in (operand[index_of(bit)] for operand in node.operands):
                    pending ^= {term} if term or node.gate is Gate.XOR else set()
            elif node_of(bit) in self._export.last_readers:
                wires ^= {self.new_bits[node_of(bit)][index_of(bit)]}
        return _Sum(frozenset(wires), constant)

    def _gate(self, sums: list[_Sum], span: Span, pinned: bool) -> Bits:
        terms = tuple(zip_longest(*(sorted(s.wires) or [ZERO] for s in sums), fillvalue=ZERO))
        node = Node(Gate.LINEAR, len(sums), terms, any(map(self.is_secret, terms)), span)
        bits = self.append(node := node._replace(pinned=pinned))
        if all(each.constant is None for each in sums):
            return bits
        constants = tuple(each.constant or ZERO for each in sums)
        return self.append(node._replace(gate=Gate.XOR, operands=(bits, constants)))
