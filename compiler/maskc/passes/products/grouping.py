"""Choose which narrow ANDs share a word.

Independent ANDs that are alike tend to come in runs of equal length, as the products of a tower
field do. If the runs lie side by side, then sums of their operands and of their results do too, and
the linear work around them is done once for all. So every length of run is tried.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maskc.ir.words import Geometry
from maskc.logic.bits import shift_left
from maskc.logic.gf2 import Space
from maskc.passes.products.prices import Prices
from maskc.passes.products.rewriting import Region

_LONGEST_RUN = 32


class Seat(NamedTuple):
    """One AND in a shared word."""

    product: int
    shift: int
    """By how many bits it lies to the left of its usual place."""
    left: int
    right: int


Group = tuple[Seat, ...]


def group_products(region: Region, prices: Prices, keeps_sides_apart: bool) -> list[Group]:
    """With `keeps_sides_apart`, no sum of a word's left operands is one of its right operands."""
    groups: list[Group] = []
    known = _Operands(region)
    for level in region.levels:
        by_width = defaultdict(list)
        for product in level:
            by_width[region.occupied[product]].append(product)
        for occupied, products in by_width.items():
            shifts = _shifts(occupied, region.geometry)
            if len(products) < 2 or len(shifts) < 2:
                continue
            ways = (
                [g for word in words for g in _seated(region, word, shifts, keeps_sides_apart)]
                for words in _arrangements(products, len(shifts))
            )

            def cost(way: list[Group]) -> float:
                packing = known.copy().take(way) * prices.packing
                unpacking = sum(len(group) for group in way if len(group) > 1) * prices.unpacking
                return len(way) * prices.product + packing + unpacking

            if cost(best := min(ways, key=cost)) < len(products) * prices.product:
                known.take(best)
                groups += (group for group in best if len(group) > 1)
    return groups


def _shifts(occupied: int, geometry: Geometry) -> list[int]:
    """The distances by which copies of these bits fit beside each other, with none going round."""
    shifts, taken = [], 0
    lowest = (occupied & -occupied).bit_length() - 1
    room = geometry.word_bits - occupied.bit_length()
    for shift in (*range(0, room + 1, geometry.lanes), *range(0, -lowest - 1, -geometry.lanes)):
        moved = shift_left(occupied, shift)
        if not moved & taken and occupied:
            shifts.append(shift)
            taken |= moved
    return shifts


def _arrangements(products: list[int], seats: int) -> Iterator[list[list[int]]]:
    """Ways to deal products to words: runs of one length side by side, and the rest densely."""
    for length in range(min(len(products) // 2, _LONGEST_RUN), 0, -1):
        words: list[list[int]] = []
        rest = products
        while (runs := min(seats, len(rest) // length)) > 1:
            words += (rest[n : runs * length : length] for n in range(length))
            rest = rest[runs * length :]
        yield words + [rest[n : n + seats] for n in range(0, len(rest), seats)]


def _seated(
    region: Region, products: Sequence[int], shifts: Sequence[int], keeps_sides_apart: bool
) -> Iterator[Group]:
    """The word of these products. One that fits neither way round stays alone."""
    seats: list[Seat] = []
    for product in products:
        a, b = region.words[product].operands
        for left, right in ((a, b), (b, a)):
            seat = Seat(product, shifts[len(seats)], left, right)
            if not (keeps_sides_apart and seats and sides_meet(region, [*seats, seat])):
                seats.append(seat)
                break
        else:
            yield (Seat(product, 0, a, b),)
    yield tuple(seats)


def sides_meet(region: Region, seats: Sequence[Seat]) -> bool:
    """Whether one probe would see two shares of some sum."""
    lefts = Space(region.sums[seat.left] for seat in seats)
    return bool(lefts.meet(tuple(region.sums[seat.right] for seat in seats)))


Packed = frozenset[tuple[int, int]]
"""A word of several operands: the sum that it holds at each shift."""


def added(first: Packed, second: Packed) -> Packed:
    sums = dict(first)
    for shift, vector in second:
        sums[shift] = sums.get(shift, 0) ^ vector
    return frozenset(each for each in sums.items() if each[1])


class _Operands:
    """Counts the XORs that pack operands. One that is a sum of two earlier ones takes just one."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._known: set[Packed] = set()

    def copy(self) -> _Operands:
        other = _Operands(self._region)
        other._known = set(self._known)
        return other

    def take(self, groups: list[Group]) -> int:
        count, sums = 0, self._region.sums
        for group in (group for group in groups if len(group) > 1):
            for side in ([seat.left for seat in group], [seat.right for seat in group]):
                packed = frozenset(
                    (seat.shift, sums[o]) for seat, o in zip(group, side, strict=True)
                )
                if packed not in self._known:
                    is_sum = any(added(packed, other) in self._known for other in self._known)
                    count += 0 if is_sum else len(group) - 1  # its own terms are then not needed
                    self._known.add(packed)
        return count
