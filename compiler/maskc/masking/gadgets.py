"""The gadgets, each written once over any word type with `^` and `&`.

On integers they evaluate, and on wires they generate code. Sums run from left to right, and that
order is part of the gadget.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Protocol, Self, TypeVar


class BitVector(Protocol):
    def __xor__(self, other: Self, /) -> Self: ...
    def __and__(self, other: Self, /) -> Self: ...


W = TypeVar("W", bound=BitVector)


def pairs(shares: int, rows: int) -> Iterator[tuple[int, int]]:
    """All i < j, a band of `rows` values of i at a time, so that the band can stay in registers.

    Each share meets its partners in rising order for any `rows`, so the gadget's wires are those
    of the plain double loop.
    """
    for first in range(0, shares, rows):
        band = range(first, min(first + rows, shares))
        yield from combinations(band, 2)
        yield from ((i, j) for j, i in product(range(band.stop, shares), band))


def isw_and(a: Sequence[W], b: Sequence[W], fresh: Callable[[], W], rows: int = 1) -> list[W]:
    """Ishai, Sahai and Wagner's product (2003): SNI and free SNI, for d(d-1)/2 random words."""
    c = [x & y for x, y in zip(a, b, strict=True)]
    for i, j in pairs(len(c), rows):
        r = fresh()
        c[i] ^= r
        c[j] ^= (r ^ (a[i] & b[j])) ^ (a[j] & b[i])  # r first: the bare cross sum leaks
    return c


def isw_refresh(a: Sequence[W], fresh: Callable[[], W], rows: int = 1) -> list[W]:
    """The same with 1 for b: SNI and free SNI, for d(d-1)/2 random words."""
    c = list(a)
    for i, j in pairs(len(c), rows):
        r = fresh()
        c[i] ^= r
        c[j] ^= r
    return c
