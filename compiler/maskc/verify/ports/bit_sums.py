"""Each bit of a symbolic value as a sum of bits of the function's input and of random bits."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable

from maskc.logic.gf2 import set_bits
from maskc.machine.objections import PORTS, Undecided
from maskc.machine.symbolic.byte_memory import Piece
from maskc.machine.symbolic.graph import LEAF, XOR, Draw, Graph, Plane, Value

RANDOM, CONSTANT, RESULT = -1, -2, -3
"""The sources besides the input, whose bits have their share's index as their source. The
results of operations on residues have their positions by their nodes."""

Sum = dict[tuple[int, int], int]
"""For each source and distance: the bits i of the value that have the source's bit i + distance."""
Bit = frozenset[tuple[int, int]]
"""The sources and positions of the bits that one bit is the sum of."""


class BitSums:
    def __init__(self, graph: Graph, share_at: Callable[[int], int], kept: Container[int]) -> None:
        """`share_at` gives the share that a bit of the input belongs to.

        Only the `kept` nodes may be asked about. The sum of any other goes with its last reader.
        """
        self._graph = graph
        self._share_at = share_at
        self._nodes: dict[int, Sum] = {}
        self._next = 0
        self._last_reader = {
            read: node
            for node in range(len(graph.ops))
            for read in graph.reads(node)
            if read not in kept
        }

    def of(self, value: Value) -> Sum:
        if isinstance(value, int):
            return {(CONSTANT, 0): value} if value else {}
        node, how = value
        while self._next <= node:
            self._add_next()
        if how is self._graph.identity:
            return self._nodes[node]
        return _added(
            {
                (source, distance + shift): kept >> shift if shift >= 0 else kept << -shift
                for (source, distance), bits in self._nodes[node].items()
                if (kept := bits & moving)
            }
            for shift, moving in how.shifts.items()
        )

    def total(self, values: Iterable[Value]) -> Sum:
        return _added(map(self.of, values))

    def byte(self, value: Value) -> list[Bit]:
        terms: list[list[tuple[int, int]]] = [[] for _ in range(8)]
        for (source, distance), bits in self.of(value).items():
            for bit in set_bits(bits):
                terms[bit].append((source, bit + distance))
        return list(map(frozenset, terms))

    def bit(self, value: Value, number: int) -> Bit:
        terms = self.of(value).items()
        return frozenset(
            (source, number + at) for (source, at), bits in terms if bits >> number & 1
        )

    def _add_next(self) -> None:
        node = self._next
        self._nodes[node] = self._of_node(node)
        self._next += 1
        for read in self._graph.reads(node):
            if self._last_reader.get(read) == node:
                self._nodes.pop(read, None)

    def _of_node(self, node: int) -> Sum:
        graph = self._graph
        if graph.ops[node] == XOR:
            return self.total(graph.operands[node])
        if graph.ops[node] != LEAF:
            message = "it combines bits by more than XOR, which has no model here"
            raise Undecided(PORTS, message, graph.made_at[node])
        leaf = graph.leaves[node]
        if isinstance(leaf, Draw):
            return {(RANDOM, 8 * leaf.position): 256**leaf.size - 1}
        if isinstance(leaf, Plane):
            return {(RESULT, node * graph.bits): graph.ones}
        assert isinstance(leaf, Piece)
        first = 8 * leaf.offset
        return _added({(self._share_at(first + n), first): 1 << n} for n in range(8 * leaf.size))


def _added(sums: Iterable[Sum]) -> Sum:
    total: Sum = {}
    for each in sums:
        if not total:
            total = each.copy()
            continue
        for key, bits in each.items():
            if rest := total.pop(key, 0) ^ bits:
                total[key] = rest
    return total
