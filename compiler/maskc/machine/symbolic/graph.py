"""Symbolic values: a graph of XORs and products on whole registers, with routings on its edges."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, NamedTuple, Self

from maskc.hardware.multipliers import bit_products, multiply
from maskc.logic.routing import Routing, by_lanes, mask, merged, rotation, summands
from maskc.machine.objections import Where
from maskc.security.gadgets.netlist import AND as AND
from maskc.security.gadgets.netlist import LEAF as LEAF
from maskc.security.gadgets.netlist import MULTIPLIERS as MULTIPLIERS
from maskc.security.gadgets.netlist import XOR as XOR

Symbol = tuple[int, Routing]
"""A node of the graph, with its bits moved by a routing."""
Value = int | Symbol

ADD, MULTIPLY, MULTIPLY_HIGH, DIVIDE = range(-1, -5, -1)
"""Unsigned arithmetic. A kernel has only `ADD`, of public words."""
ARITHMETIC: dict[int, Callable[[Any, Any], Any]] = {
    ADD: operator.add,
    MULTIPLY: operator.mul,
    MULTIPLY_HIGH: lambda a, b: a * b >> 32,
    DIVIDE: lambda a, b: a // (b + (b == 0)) * (b != 0),
}
"""On integers or arrays of them. The result is yet to be cut to a register's width."""
SHARE, RANDOM = 1, 2
"""The bits of a taint, which says what a node depends on. A node with neither is public."""


class PortWord(NamedTuple):
    """The leaf for one register of a word of a port."""

    port: str
    word: int
    """The index of the word, counted through all passes."""
    share: int = 0
    """The index of the register. It is 0 for a packed word, which has only one."""


class Draw(NamedTuple):
    """The leaf for bytes of the random stream. Positions count from the start of the call."""

    position: int
    size: int


class SkippedResult(NamedTuple):
    """The leaf for one share of the result of a gadget in a subroutine that was skipped."""

    share: int


@dataclass(frozen=True)
class Plane:
    """The leaf for one share of one plane of the results of an operation on residues."""

    use: int
    """Counts the operations of a call."""
    number: int
    share: int = 0


class Declassified(NamedTuple):
    """The public leaf for a share that the code gives out as one of a revealed word."""

    share: Symbol


class Leftover(str):
    """An unknown secret that other code has left. Like any `str`, it cannot be computed with."""

    def __new__(cls) -> Self:
        return super().__new__(cls, "a value that a gadget has left behind")


LEFTOVER = Leftover()


class Graph:
    """The values that a call computes, as nodes in the order of execution.

    Nothing secret is folded away, since that would hide values that the machine does hold.
    """

    def __init__(self, bits: int, lane_bits: int, bytewise: bool = False) -> None:
        self.bits = bits
        self.bytewise = bytewise
        """Whether bytes may be multiplied and looked up."""
        self.may_reveal = self.adds = False
        """Whether shares may be declassified, and whether public words may be added."""
        self.tables: set[tuple[Value, ...]] = set()
        """The entries of each table that was read at a public index."""
        self.remembered: dict[object, Value] = {}
        """The results of lookups and of joining halves, so that a repeat gives the same node."""
        self.lane_bits = lane_bits
        self.ones = (1 << bits) - 1
        self.identity = rotation(bits, 0)
        self.now: Where = 0
        self.ops: list[int] = []
        self.operands: list[tuple[Value, ...]] = []
        self.taints: list[int] = []
        self.made_at: list[Where] = []
        self.leaves: dict[int, object] = {}
        self.crossing: tuple[Where, Routing] | None = None
        """The first routing that brings bits of two lanes into one, and its instruction."""
        self.escaped_at: Where | None = None
        """The first instruction that took a secret into the flags, or out of a vector register."""
        self._possible: list[int] = []
        self._known: dict[tuple[int, Value, Value], Symbol] = {}

    def note_escape(self) -> None:
        self.escaped_at = self.escaped_at or self.now

    def leaf(self, name: object, taint: int, possible: int | None = None) -> Symbol:
        self.leaves[len(self.ops)] = name
        return self._add(LEAF, (), taint, self.ones if possible is None else possible)

    def route(self, value: Value, how: Routing) -> Value:
        if isinstance(value, int):
            return how.apply(value)
        return self.routed(value[0], value[1].then(how))

    def xor(self, a: Value, b: Value) -> Value:
        if isinstance(a, int):
            return a ^ b if isinstance(b, int) else self.xor(b, a)
        if isinstance(b, int):
            return self.combine(XOR, a, b) if b else a
        if a[0] == b[0] and not a[1].support & b[1].support:
            return self.routed(a[0], merged(a[1], b[1]))
        return self.combine(XOR, a, b)

    def sum(self, values: Iterable[Value]) -> Value:
        return reduce(self.xor, [0, *values])

    def and_(self, a: Value, b: Value) -> Value:
        if isinstance(a, int):
            a, b = b, a
        if isinstance(b, int):
            return a & b if isinstance(a, int) else self.route(a, mask(self.bits, b))
        if self.may_reveal and a == b:
            self._declassify(b[0])
            if isinstance(self.leaves.get(b[0]), Declassified):
                return b
        return self.combine(AND, a, b)

    def _declassify(self, node: int) -> None:
        """A second AND of a value with itself marks it. `verify` checks that it may be public."""
        match self.operands[node]:
            case (int(), Routing()) as share, other if self.ops[node] == AND and share == other:
                self.leaves[node] = Declassified(share)
                self.ops[node], self.operands[node], self.taints[node] = LEAF, (), 0

    def arithmetic(self, op: int, a: Value, b: Value) -> Value:
        if isinstance(a, int) and isinstance(b, int):
            return int(ARITHMETIC[op](a, b)) & self.ones
        operands = (b, a) if isinstance(a, int) and op != DIVIDE else (a, b)
        return self._add(op, operands, self.taint(a) | self.taint(b), self.ones)

    def multiply(self, op: int, a: Value, b: Value) -> Value:
        if op == AND:
            return self.and_(a, b)
        if isinstance(a, int):
            a, b = b, a
        if isinstance(b, int):
            if isinstance(a, int):
                return multiply(MULTIPLIERS[op], a, b)
            return self.sum(self.route(a, how) for how in _times_constant(op, b))
        return self.combine(op, a, b)

    def or_(self, a: Value, b: Value) -> Value:
        either = self.xor(a, b)
        return self.xor(either, self.and_(a, b)) if self.overlap(a, b) else either

    def overlap(self, a: Value, b: Value) -> bool:
        return bool(self.possible(a) & self.possible(b))

    def possible(self, value: Value) -> int:
        """The bits that may be set."""
        if isinstance(value, int):
            return value
        bits = self._possible[value[0]]
        return value[1].support if bits == self.ones else value[1].apply(bits)

    def taint(self, value: object) -> int:
        if isinstance(value, tuple):
            return self.taints[value[0]] if value[1].support else 0
        return SHARE if type(value) is Leftover else 0

    def combine(self, op: int, a: Value, b: Value) -> Symbol:
        """The node for `a op b`. With a constant `b`, a repeat gives the same node, for `bic`."""
        assert not isinstance(a, int)
        if not isinstance(b, int):
            return self._fresh(op, a, b)
        node, how = a
        if how.bijective:
            a, b = (node, self.identity), how.inverse.apply(b)
        if (op, a, b) not in self._known:
            self._known[op, a, b] = self._fresh(op, a, b)
        return (self._known[op, a, b][0], how) if how.bijective else self._known[op, a, b]

    def declassified(self) -> dict[int, Symbol]:
        return {n: leaf.share for n, leaf in self.leaves.items() if isinstance(leaf, Declassified)}

    def adopt(self, other: Graph, node: int, operands: tuple[Value, ...]) -> int:
        """Add a node of another graph, as it is but for its operands."""
        self.now = other.made_at[node]
        return self._add(other.ops[node], operands, other.taints[node], other._possible[node])[0]

    def discard(self) -> None:
        """Free the nodes at once: they may be many, and reference cycles would keep them alive."""
        for column in (self.ops, self.operands, self.taints, self.made_at, self._possible):
            column.clear()
        self.leaves.clear()
        self.remembered.clear()
        self._known.clear()

    def symbols(self, node: int) -> Iterator[Symbol]:
        return (operand for operand in self.operands[node] if not isinstance(operand, int))

    def reads(self, node: int) -> list[int]:
        """The nodes among a node's operands."""
        return nodes_in(self.operands[node])

    def cone(self, nodes: Iterable[int], stop: Callable[[int], bool] = lambda _: False) -> set[int]:
        """These nodes and all that they are computed from, but nothing behind a `stop`."""
        seen, pending = set(), list(nodes)
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                if not stop(node):
                    pending += self.reads(node)
        return seen

    def _fresh(self, op: int, a: Symbol, b: Value) -> Symbol:
        taint = self.taints[a[0]] | (0 if isinstance(b, int) else self.taints[b[0]])
        left, right = self.possible(a), self.possible(b)
        possible = left | right if op == XOR else left & right if op == AND else self.ones
        return self._add(op, (a, b), taint, self.ones if possible == self.ones else possible)

    def _add(self, op: int, operands: tuple[Value, ...], taint: int, possible: int) -> Symbol:
        self.ops.append(op)
        self.operands.append(operands)
        self.taints.append(taint)
        self.made_at.append(self.now)
        self._possible.append(possible)
        return len(self.ops) - 1, self.identity

    def routed(self, node: int, how: Routing) -> Symbol:
        if self.lane_bits < self.bits and by_lanes(how, self.lane_bits) is None:
            self.crossing = self.crossing or (self.now, how)
        return node, how


def nodes_in(values: Iterable[Value]) -> list[int]:
    return [value[0] for value in values if not isinstance(value, int)]


@cache
def _times_constant(op: int, constant: int) -> list[Routing]:
    pairs = bit_products(MULTIPLIERS[op])
    return summands([i for i, j in each if constant >> j & 1] for each in pairs)
