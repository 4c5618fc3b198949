"""Flatten sums of sums. A carry-save step makes two terms of three for one AND, so a sum of any
number of terms needs one adder. `ir.words.SumShape` says in which order."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from maskc.ir.circuit import ONE, ZERO, Bits, Export, Gate, Node, nodes_of, whole_node
from maskc.passes.gates.rebuild import Rebuilder
from maskc.passes.regions import Outline
from maskc.support.source import Span

_STEPS = 1 << 16
"""The parts of a span from here on are its carry-save steps, and not the ANDs of its adder."""


def terms_left(export: Export, outline: Outline) -> dict[int, int | None]:
    """For each sum of the source, `SumShape.terms`. Between regions, all are added up: the turns of
    a loop then stay alike, whichever of their values the last one hands on.

    The verifier knows only the source, so its readers count, and not those in the outline.
    """
    nodes = outline.export.nodes
    region_of = {nodes[n].origin: region for region in outline.regions for n in region.nodes}
    resolved = {node for bits in export.outputs.values() for node in nodes_of(bits)}
    readers: Counter[int | None] = Counter()
    for index, node in export.live_gates.items():
        for bits in node.operands:
            read = whole_node(bits, export.nodes)
            if node.gate.is_sum and read and region_of.get(read) == region_of.get(index):
                readers[read] += 1
            else:
                resolved |= nodes_of(bits)
    return {
        index: 1 if index in resolved or not node.secret else 2 if readers[index] > 1 else None
        for index, node in export.live_gates.items()
        if node.gate.is_sum
    }


class _Term(NamedTuple):
    bits: Bits
    inverted: bool = False

    def __invert__(self) -> _Term:
        return _Term(self.bits, not self.inverted)


class _Sum(NamedTuple):
    """The sum of the terms and of `ones`, which are fewer. A negation brings them: -x = ~x + 1."""

    terms: tuple[_Term, ...]
    ones: int = 0

    def __neg__(self) -> _Sum:
        return _Sum(tuple(~term for term in self.terms), len(self.terms) - self.ones)


def flatten_sums(outline: Outline, left: dict[int, int | None]) -> Outline:
    """Afterwards all sums are `ADD` gates, each of which takes an adder."""
    rebuilder, nodes = Rebuilder(outline), outline.export.nodes
    unfinished: dict[int | None, _Sum] = {}

    def read(bits: Bits) -> _Sum:
        return unfinished.get(whole_node(bits, nodes)) or _Sum((_Term(rebuilder.translate(bits)),))

    def region(gates: list[int]) -> None:
        for index in gates:
            if not (node := nodes[index]).gate.is_sum:
                rebuilder.copy(index)
                continue
            a, b = map(read, node.operands)
            b = -b if node.gate is Gate.SUBTRACT else b
            total = _Sum(a.terms + b.terms, a.ones + b.ones)
            if count := left[node.origin]:
                total = (steps := _Steps(rebuilder, node, total)).down_to(count)
            if count == 1:
                rebuilder.new_bits[index] = steps.plain(total.terms[0])
            else:
                unfinished[index] = total

    return rebuilder.run(region)


class _Steps:
    def __init__(self, rebuilder: Rebuilder, node: Node, total: _Sum) -> None:
        self._gates = rebuilder
        self._origin = node.origin
        self._span: Span = node.span._replace(part=_STEPS)
        self._terms, self._ones = total

    def down_to(self, count: int) -> _Sum:
        queue = [term for term in self._terms if self._gates.is_secret(term.bits)]
        publics = [term for term in self._terms if not self._gates.is_secret(term.bits)]
        while len(publics) > 1:
            publics[:2] = [self._add(publics[0], publics[1])]
        queue += publics
        while len(queue) > 2:
            queue = queue[3:] + self._save_carries(*map(self.plain, queue[:3]))
        if len(queue) > count:
            queue = [self._add(queue[0], queue[1])]
        return _Sum(tuple(queue), self._ones)

    def plain(self, term: _Term) -> Bits:
        return self._xor(term.bits, (ONE,) * len(term.bits)) if term.inverted else term.bits

    def _xor(self, a: Bits, b: Bits) -> Bits:
        return self._gates.add(Gate.XOR, (a, b), self._span)

    def _save_carries(self, x: Bits, y: Bits, z: Bits) -> list[_Term]:
        self._span = self._span._replace(part=self._span.part + 1)
        differ = self._xor(x, y)
        majority = self._xor(x, self._gates.and_(differ, self._xor(x, z), self._span))
        lowest = ONE if self._ones else ZERO
        self._ones -= lowest
        return [_Term(self._xor(differ, z)), _Term((lowest, *majority[:-1]))]

    def _add(self, a: _Term, b: _Term) -> _Term:
        if self._ones:  # a + b + 1 is ~(~a + ~b)
            self._ones -= 1
            return ~self._gate(~a, ~b)
        return self._gate(a, b)

    def _gate(self, a: _Term, b: _Term) -> _Term:
        operands, span = (self.plain(a), self.plain(b)), self._span._replace(part=0)
        return _Term(self._gates.add(Gate.ADD, operands, span, origin=self._origin))
