"""Routings: the one normal form of all that moves or clears bits without combining any.

A routing says, for each bit of its result, which bit of its source that is, or that it is zero.
Shifts, rotations, ANDs with a constant, byte shuffles and any chain of those are routings. So they
add no node to the graph: a symbol is a node and a routing. Equal routings are one object.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import zip_longest

NONE = -1


class Routing:
    """`support` marks the bits of the result that have a source, and `used` those sources."""

    def __init__(self, sources: tuple[int, ...]) -> None:
        self.sources = sources
        self.support = sum(1 << bit for bit, source in enumerate(sources) if source != NONE)
        self.used = sum(1 << source for source in set(sources) - {NONE})
        self.bijective = self.used == (1 << len(sources)) - 1
        self._followed_by: dict[Routing, Routing] = {}

    def then(self, later: Routing) -> Routing:
        if (both := self._followed_by.get(later)) is None:
            sources = (NONE if bit == NONE else self.sources[bit] for bit in later.sources)
            both = self._followed_by[later] = routing(sources)
        return both

    @cached_property
    def inverse(self) -> Routing:
        """The routing that undoes this one, which must be bijective."""
        return routing(sorted(range(len(self.sources)), key=self.sources.__getitem__))

    @cached_property
    def shifts(self) -> dict[int, int]:
        """For each distance to the right (negative: left), the source bits that move by it."""
        masks: dict[int, int] = {}
        for bit, source in enumerate(self.sources):
            if source != NONE:
                masks[source - bit] = masks.get(source - bit, 0) | 1 << source
        return masks

    def apply(self, value: int) -> int:
        result = 0
        for distance, mask in self.shifts.items():
            result |= (value & mask) >> distance if distance >= 0 else (value & mask) << -distance
        return result


_interned = cache(Routing)


def routing(sources: Iterable[int]) -> Routing:
    return _interned(tuple(sources))


def summands(rows: Iterable[Iterable[int]]) -> list[Routing]:
    """Routings whose XOR is the linear map in which result bit i sums the bits in row i."""
    return list(map(routing, zip_longest(*rows, fillvalue=NONE)))


@cache
def rotation(bits: int, amount: int) -> Routing:
    """A rotation to the right. By 0, it is the identity."""
    return routing((bit + amount) % bits for bit in range(bits))


@cache
def shift(bits: int, amount: int) -> Routing:
    """A shift to the right, or to the left if `amount` is negative."""
    return routing(bit + amount if 0 <= bit + amount < bits else NONE for bit in range(bits))


@cache
def mask(bits: int, kept: int) -> Routing:
    return routing(bit if kept >> bit & 1 else NONE for bit in range(bits))


@cache
def byte_shuffle(bits: int, table: int) -> Routing:
    """The routing of `logic.bits.shuffle`."""
    size = bits // 8
    sources = table.to_bytes(size, "little")
    return routing(8 * byte + bit if byte < size else NONE for byte in sources for bit in range(8))


@cache
def merged(first: Routing, second: Routing) -> Routing:
    """The union of two routings that fill different bits."""
    return routing(map(max, first.sources, second.sources))


@cache
def by_lanes(whole: Routing, lane_bits: int) -> tuple[tuple[int, Routing], ...] | None:
    """For each lane, its source lane and the routing within it. None if a lane has two sources."""
    lanes = []
    for start in range(0, len(whole.sources), lane_bits):
        sources = whole.sources[start : start + lane_bits]
        origins = {source // lane_bits for source in sources if source != NONE}
        if len(origins) > 1:
            return None
        within = routing(NONE if source == NONE else source % lane_bits for source in sources)
        lanes.append((origins.pop() if origins else NONE, within))
    return tuple(lanes)


@cache
def by_slots(word: Routing, blocks: int) -> tuple[int, ...] | None:
    """The source slot of each slot. None unless all blocks of a word are routed alike."""
    slots = tuple(NONE if source == NONE else source // blocks for source in word.sources[::blocks])
    expected = (NONE if s == NONE else s * blocks + block for s in slots for block in range(blocks))
    return slots if tuple(expected) == word.sources else None
