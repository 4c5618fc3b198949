"""Integer operations on 32-bit values. They give a number where they can, and else graph nodes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from maskc.logic.routing import NONE, Routing, rotation, routing, shift
from maskc.machine.symbolic.core import ONES
from maskc.machine.symbolic.graph import ADD, MULTIPLY, MULTIPLY_HIGH, Declassified, Graph, Value


@cache
def _field(start: int, width: int, signed: bool) -> Routing:
    top = start + width - 1 if signed else NONE
    return routing(start + bit if bit < width else top for bit in range(32))


class Number:
    __slots__ = ("graph", "value")

    def __init__(self, graph: Graph, value: Value) -> None:
        self.graph = graph
        self.value: Value = (
            value & ONES if isinstance(value, int) else value if graph.possible(value) else 0
        )

    def like(self, value: Number | Value) -> Number:
        return value if isinstance(value, Number) else Number(self.graph, value)

    def __xor__(self, other: Number | int) -> Number:
        a, b = self.value, self.like(other).value
        return self.like(0 if a == b else self.graph.xor(a, b))

    def __and__(self, other: Number | int) -> Number:
        graph, a, b = self.graph, self.value, self.like(other).value
        if a == b and not graph.may_reveal:
            return self
        both = graph.and_(a, b)
        # What a kernel reveals is meant to be seen, and counts as zero.
        is_revealed = isinstance(both, tuple) and isinstance(
            graph.leaves.get(both[0]), Declassified
        )
        return self.like(0 if is_revealed else both)

    def __or__(self, other: Number | int) -> Number:
        a, b = self.value, self.like(other).value
        return self if a == b else self.like(self.graph.or_(a, b))

    def __invert__(self) -> Number:
        return self ^ ONES

    def __add__(self, other: Number | int) -> Number:
        a, b = self.value, self.like(other).value
        if not self.graph.overlap(a, b):
            return self ^ other
        return self << 1 if a == b else self.apply(ADD, other)

    def __sub__(self, other: Number | int) -> Number:
        other = self.like(other)
        if self.value == other.value:
            return self.like(0)
        if self.value == 0 and (bit := self.graph.possible(other.value)).bit_count() == 1:
            return other.field(0, bit.bit_length(), signed=True)  # the usual way to make a mask
        return self + -other.value if isinstance(other.value, int) else ~(~self + other)

    def __mul__(self, other: Number | int) -> Number:
        other = self.like(other)
        for factor, symbol in ((self.value, other), (other.value, self)):
            if isinstance(factor, int) and self.graph.possible(symbol.value) * factor == _spread(
                symbol, factor
            ):
                return joined(self, (symbol << n for n in range(32) if factor >> n & 1))
        return self.apply(MULTIPLY, other)

    def __lshift__(self, distance: int) -> Number:
        return self.routed(shift(32, -distance))

    def __rshift__(self, distance: int) -> Number:
        return self.routed(shift(32, distance))

    def apply(self, op: int, other: Number | int) -> Number:
        return self.like(self.graph.arithmetic(op, self.value, self.like(other).value))

    def routed(self, how: Routing) -> Number:
        return self.like(self.graph.route(self.value, how))

    def field(self, start: int, width: int, signed: bool = False) -> Number:
        return self.routed(_field(start, width, signed))

    def asr(self, distance: int) -> Number:
        distance = min(distance, 31)
        return self.field(distance, 32 - distance, signed=True)

    def ror(self, distance: int) -> Number:
        return self.routed(rotation(32, distance))

    @property
    def sign(self) -> Number:
        return self >> 31

    def is_nonzero(self) -> Number:
        return (self | self.like(0) - self).sign

    def select(self, if_one: Number | int, if_zero: Number | int) -> Number:
        """By the lowest bit."""
        if isinstance(self.value, int):
            return self.like(if_one if self.value & 1 else if_zero)
        return (self.like(if_one) ^ if_zero) & self.field(0, 1, signed=True) ^ if_zero

    def high_product(self, other: Number, signed: bool) -> Number:
        high = self.apply(MULTIPLY_HIGH, other)
        return high - (self.asr(31) & other) - (other.asr(31) & self) if signed else high


def _spread(symbol: Number, factor: int) -> int:
    """The bits that the terms of a product may set. They are the product if no two meet."""
    bits, total = symbol.graph.possible(symbol.value), 0
    for distance in (n for n in range(32) if factor >> n & 1):
        total |= bits << distance
    return total


def joined(like: Number, parts: Iterable[Number]) -> Number:
    """Parts that have no bit in common, in one word."""
    total = like.like(0)
    for part in parts:
        total ^= part
    return total


def carry(a: Number, b: Number, total: Number) -> Number:
    """Out of an addition, whatever the carry into it was."""
    return (a & b | (a | b) & ~total).sign


def overflow(a: Number, b: Number, total: Number) -> Number:
    return ((a ^ total) & (b ^ total)).sign
