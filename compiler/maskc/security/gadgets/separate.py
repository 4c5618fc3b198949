"""Gadgets with one share in each register."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, product
from operator import xor
from typing import Generic, Protocol, Self, TypeVar


class BitVector(Protocol):
    def __xor__(self, other: Self, /) -> Self: ...
    def __and__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...


class Mappable(BitVector, Protocol):
    def mapped(self) -> Self: ...


W = TypeVar("W", bound=BitVector)
M = TypeVar("M", bound=Mappable)


class Supply(Generic[W]):
    """Gives a gadget its random words, and the order in which it visits pairs of shares.

    `spare` registers may hold shares while the other shares stream past them.
    """

    def __init__(self, fresh: Callable[[], W], spare: int = 1) -> None:
        self.fresh = fresh
        self.sums: Sequence[W] = ()
        """If the gadget runs in tiles: each output share as the earlier tiles have left it."""
        self._spare = spare

    def bands(self, shares: int, arrays: int) -> Iterator[range]:
        """Runs of indices whose entries in `arrays` arrays fit the spare registers."""
        rows = max(1, self._spare // arrays)
        return (range(first, min(first + rows, shares)) for first in range(0, shares, rows))

    def pairs(self, shares: int, arrays: int) -> Iterator[tuple[int, int]]:
        """All i < j, in bands of i.

        Each share meets its partners in rising order whatever the band, so the gadget's wires are
        those of the plain double loop.
        """
        for band in self.bands(shares, arrays):
            yield from combinations(band, 2)
            yield from ((i, j) for j, i in product(range(band.stop, shares), band))


class PartialSupply(Supply[W]):
    """The supply of one tile, which visits only the given pairs."""

    def __init__(
        self, fresh: Callable[[], W], pairs: Sequence[tuple[int, int]], sums: Sequence[W]
    ) -> None:
        super().__init__(fresh)
        self.sums = sums
        self._pairs = pairs

    def pairs(self, shares: int, arrays: int) -> Iterator[tuple[int, int]]:
        return iter(self._pairs)


def isw_refresh(a: Sequence[W], supply: Supply[W]) -> list[W]:
    c = list(supply.sums or a)
    for i, j in supply.pairs(len(c), arrays=1):
        r = supply.fresh()
        c[i] ^= r
        c[j] ^= r
    return c


def isw_and(a: Sequence[W], b: Sequence[W], supply: Supply[W]) -> list[W]:
    """Ishai, Sahai and Wagner (2003)."""
    return _isw_sum(lambda i, j: a[i] & b[j], len(a), supply)


def _isw_sum(term: Callable[[int, int], W], shares: int, supply: Supply[W]) -> list[W]:
    c = dict(enumerate(supply.sums))
    for i, j in supply.pairs(shares, arrays=3):
        r = supply.fresh()
        c[i] = (c[i] if i in c else term(i, i)) ^ r
        cross = (r ^ term(i, j)) ^ term(j, i)  # r first: the bare cross sum leaks
        c[j] = (c[j] if j in c else term(j, j)) ^ cross
    return [c[i] if i in c else term(i, i) for i in range(shares)]


def bilinear(a: Sequence[W], b: Sequence[W], supply: Supply[W]) -> list[W]:
    """The domain-oriented AND of Gross, Mangard and Korak (2016), with any bilinear map for `&`."""
    r: dict[frozenset[int], W] = defaultdict(supply.fresh)
    c = []
    for i in range(len(a)):
        total = a[i] & b[i]
        for j in (j for j in range(len(a)) if j != i):
            total ^= (a[i] & b[j]) ^ r[frozenset((i, j))]
        c.append(total)
    return c


def sech(a: Sequence[M], supply: Supply[M]) -> list[M]:
    """x * g(x) for a linear g, by Coron, Prouff, Rivain and Roche (2013). `&` is the product."""
    b = [share.mapped() for share in a]
    c = [x & y for x, y in zip(a, b, strict=True)]
    for i, j in supply.pairs(len(c), arrays=3):
        r, u = supply.fresh(), supply.fresh()
        image = u.mapped()
        c[i] ^= r
        cross = (r ^ (a[i] & image)) ^ (u & b[i])
        c[j] ^= (cross ^ (a[i] & (b[j] ^ image))) ^ ((a[j] ^ u) & b[i])
    return c


def bcpz_and(a: Sequence[W], b: Sequence[W], supply: Supply[W]) -> list[W]:
    """Battistello, Coron, Prouff and Zeitoun (2016): ISW on operands that are refreshed by halves,
    so that no share is handled often."""
    return _isw_sum(_Matrix(a, b, supply).entry, len(a), supply)


class _Matrix(Generic[W]):
    """The refreshed products of `bcpz_and`. A quarter is made at its first use."""

    def __init__(self, x: Sequence[W], y: Sequence[W], supply: Supply[W]) -> None:
        self._x, self._y, self._supply = x, y, supply
        self._quarters: dict[tuple[int, int], _Matrix[W]] = {}

    def entry(self, i: int, j: int) -> W:
        if not (half := len(self._x) // 2):
            return self._x[0] & self._y[0]
        row, column = i // half, j // half
        if (row, column) not in self._quarters:
            x, y = self._x[row * half :][:half], self._y[column * half :][:half]
            # A half is used as it is the first time, and refreshed for its second quarter.
            x = isw_refresh(x, self._supply) if column else x
            y = isw_refresh(y, self._supply) if row else y
            self._quarters[row, column] = _Matrix(x, y, self._supply)
        return self._quarters[row, column].entry(i % half, j % half)


def pini_and(a: Sequence[W], b: Sequence[W], supply: Supply[W]) -> list[W]:
    """PINI1 of Cassiers and Standaert (2020)."""
    c = list(supply.sums) or [x & y for x, y in zip(a, b, strict=True)]
    for i, j in supply.pairs(len(c), arrays=3):
        r = supply.fresh()
        c[i] ^= (~a[i] & r) ^ (a[i] & (b[j] ^ r))
        c[j] ^= (~a[j] & r) ^ (a[j] & (b[i] ^ r))
    return c


def add_cross(start: W, a: Sequence[W], b: Sequence[W], i: int, j: int) -> W:
    return (start ^ (a[i] & b[j])) ^ (a[j] & b[i])


def bbp_and(a: Sequence[W], b: Sequence[W], supply: Supply[W]) -> list[W]:
    """Belaïd, Benhamouda, Passelègue, Prouff, Thillard and Vergnaud (2016)."""
    t = len(a) - 1
    r: dict[tuple[int, int], W] = defaultdict(supply.fresh)
    s: dict[int, W] = defaultdict(supply.fresh)
    c = [x & y for x, y in zip(a, b, strict=True)]
    for band in supply.bands(t + 1, arrays=3):
        for j in range(t, band.start + 1, -2):
            halves = {i: add_cross(r[i, j], a, b, i, j) for i in band if j > i + 1}
            for i, half in halves.items():
                c[i] ^= add_cross(half ^ s[j - 1], a, b, i, j - 1)
        for i in band:
            if (t - i) % 2:
                c[i] ^= add_cross(r[i, i + 1], a, b, i, i + 1)
                if i % 2:
                    c[i] ^= s[i]
            else:
                for j in reversed(range(i)):
                    c[i] ^= r[j, i]
    return c


def ti_and(a: Sequence[W], b: Sequence[W], supply: Supply[W]) -> list[W]:
    """Threshold ANDs on 3 and 5 shares (after Nikova et al. 2006 and Reparaz et al. 2015).

    No sum sees more than two share indices, and a ring of random words makes the result uniform.
    """
    d = len(a)

    def with_next(i: int) -> W:
        return add_cross(a[i] & b[i], a, b, i, (i + 1) % d)

    if d == 3:
        return list(ring((with_next((i + 1) % d) for i in range(d)), d, supply))

    def sums() -> Iterator[W]:
        for i in range(d):
            yield with_next(i)
            yield (a[i] & b[(i + 2) % d]) ^ (a[(i + 2) % d] & b[i])

    return list(compress(ring(sums(), 2 * d, supply), d, 2))


def ring(values: Iterator[W], count: int, supply: Supply[W]) -> Iterator[W]:
    """Value k gets random words k and k + 1, counted round the ring."""
    r: dict[int, W] = defaultdict(supply.fresh)
    return ((value ^ r[k]) ^ r[(k + 1) % count] for k, value in enumerate(values))


def compress(values: Iterator[W], shares: int, each: int) -> Iterator[W]:
    return (reduce(xor, (next(values) for _ in range(each))) for _ in range(shares))
