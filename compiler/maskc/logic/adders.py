"""Adders, as ANDs and XORs on rows of bits. Each row is meant to be one word, or several.

A design is written once, on any kind of signal: the compiler makes gates and counts their cost,
and the verifier proves it right and takes its normal forms. Hints name the designs, so those that
have been released must keep their gates.

Bit i generates a carry if g = a & b, and passes one on if p = a ^ b. A span of bits joins the one
below it by g ^= p & g_low and p &= p_low. XOR serves for OR, since g and p never hold together.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

S = TypeVar("S")


class Rows(Generic[S]):
    """The operations on rows. By default they go bit by bit."""

    def __init__(self, zero: S, xor: Callable[[S, S], S], and_: Callable[[S, S], S]) -> None:
        self.zero = zero
        self._xor = xor
        self._and = and_

    def xor(self, a: Sequence[S], b: Sequence[S]) -> list[S]:
        return list(map(self._xor, a, b))

    def and_(self, a: Sequence[S], b: Sequence[S]) -> list[S]:
        return list(map(self._and, a, b))

    def up(self, row: Sequence[S], distance: int) -> list[S]:
        return [*[self.zero] * distance, *row][: len(row)]

    def where(self, row: Sequence[S], keeps: Callable[[int], object]) -> list[S]:
        return [bit if keeps(place) else self.zero for place, bit in enumerate(row)]


class Adder(NamedTuple):
    design: str
    group: int = 1
    """Of the design `grouped`: the bits of a group, each of which has a row of its own."""

    def add(self, rows: Rows[S], a: Sequence[S], b: Sequence[S]) -> list[S]:
        if self.design == GROUPED:
            return _grouped(rows, a, b, self.group)
        return _han_carlson(rows, a, b) if self.design == HAN_CARLSON else _sklansky(rows, a, b)


DESIGNS = GROUPED, HAN_CARLSON, SKLANSKY = "grouped", "han-carlson", "sklansky"


def ripple(width: int) -> Adder:
    return Adder(GROUPED, width)


def _grouped(rows: Rows[S], a: Sequence[S], b: Sequence[S], size: int) -> list[S]:
    """Ripple within groups of bits, and join the groups as Kogge and Stone (1973) do.

    With groups of one bit this is their adder, and with one group it is a ripple-carry adder.
    """
    padding = [rows.zero] * (-len(a) % size)
    xs, ys = ([[*word, *padding][place::size] for place in range(size)] for word in (a, b))
    passes, groups = list(map(rows.xor, xs, ys)), len(xs[0])

    def carry_out(place: int, carry: list[S] | None) -> list[S]:
        if carry is None:
            return rows.and_(xs[place], ys[place])
        return rows.xor(xs[place], rows.and_(passes[place], rows.xor(xs[place], carry)))

    carry = None
    if groups > 1:
        g = carry_out(0, None)
        for place in range(1, size):
            g = carry_out(place, g)
        p = reduce(rows.and_, passes) if groups > 2 else g
        distance = 1
        while distance < groups - 1:
            g = rows.xor(g, rows.and_(p, rows.up(g, distance)))
            if 2 * distance < groups - 1:
                p = rows.and_(p, rows.up(p, distance))
            distance *= 2
        carry = rows.up(g, 1)
    sums = []
    for place in range(size):
        sums.append(passes[place] if carry is None else rows.xor(passes[place], carry))
        if place < size - 1:
            carry = carry_out(place, carry)
    return [bit for group in zip(*sums, strict=True) for bit in group][: len(a)]


def _han_carlson(rows: Rows[S], a: Sequence[S], b: Sequence[S]) -> list[S]:
    """After Han and Carlson (1987). Pairs of bits leave room for p and g in one row: p in the even
    places, and g in the odd ones. So one AND serves both."""

    def evens(row: Sequence[S]) -> list[S]:
        return rows.where(row, lambda place: place % 2 == 0)

    def odds(row: Sequence[S]) -> list[S]:
        return rows.where(row, lambda place: place % 2)

    padding = [rows.zero] * (len(a) % 2)
    x, y = [*a, *padding], [*b, *padding]
    p, g, places = rows.xor(x, y), rows.and_(x, y), range(len(x))
    lows = [g[place - 1] if place % 2 else p[place] for place in places]
    early = rows.xor(p, odds(lows))
    both = rows.xor(odds(g), rows.and_([p[place | 1] for place in places], lows))
    distance = 2
    while 2 * distance < len(x) - 2:
        factors = [both[place & ~1] for place in places]
        both = rows.xor(odds(both), rows.and_(factors, rows.up(both, distance)))
        distance *= 2
    if distance < len(x) - 2:  # the last step needs no p, and leaves anything in its place
        both = rows.xor(both, rows.up(rows.and_(both, rows.up(both, distance - 1)), 1))
    carries = rows.xor(odds(both), rows.and_(evens(p), rows.up(both, 1)))
    return rows.xor(early, rows.up(carries, 1))[: len(a)]


def _sklansky(rows: Rows[S], a: Sequence[S], b: Sequence[S]) -> list[S]:
    """Sklansky (1960). A step changes only the upper half of each span, so its products for p go
    where the lower half lies. It has the fewest ANDs, and much wiring."""
    padding = [rows.zero] * ((1 << (len(a) - 1).bit_length()) - len(a))
    x, y = [*a, *padding], [*b, *padding]
    total, g, places = rows.xor(x, y), rows.and_(x, y), range(len(x))
    p, half = total, 1
    while half < len(a) - 1:
        is_last = 2 * half >= len(a) - 1
        # Each half takes a bit from the top of the lower one, and doubling spreads it.
        lows = [rows.zero] * len(x)
        for start in range(0, len(x), 2 * half):
            lows[start] = rows.zero if is_last else p[start + half - 1]
            lows[start + half] = g[start + half - 1]
        for step in range(half.bit_length() - 1):
            lows = rows.xor(lows, rows.up(lows, 1 << step))
        products = rows.and_(p if is_last else [p[place | half] for place in places], lows)
        g = rows.xor(g, products if is_last else rows.where(products, half.__and__))
        p = [products[place - half] if place & half else p[place] for place in places]
        half *= 2
    return rows.xor(total, rows.up(g, 1))[: len(a)]
