"""Permute the bits of several words, by a network of swap-moves.

A swap-move exchanges two bits of the number that says where a bit lies. Each one that helps halves
the number of different distances that bits have still to travel, so taking the best one again and
again finds transpositions and interleavings. `wiring.gather` does what is left, which for a
permutation with no structure is everything.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from maskc.ir.words import Geometry
from maskc.passes.words.wiring import Stored, Wanted, gather
from maskc.passes.words.word_builder import WordBuilder

_SAMPLED_BITS = 256
"""Swap-moves are ranked on about so many bits. The best one is then judged on all."""

Positions = Sequence[int]
"""Where each bit lies, as `word * word_bits + bit`."""


class Swap(NamedTuple):
    """Exchanges two bits of a position, of which `low` counts within the word."""

    low: int
    high: int
    inverts: bool
    """Whether both bits are inverted too, as a reflected layout needs."""

    def apply(self, positions: Positions) -> list[int]:
        both = 1 << self.low | 1 << self.high
        moving = (0, both) if self.inverts else (1 << self.low, 1 << self.high)
        return [each ^ both if each & both in moving else each for each in positions]


class Move(NamedTuple):
    """One layer of a network: a swap-move, or else whatever `gather` makes of it."""

    before: Positions
    after: Positions
    swap: Swap | None = None

    def reversed(self) -> Move:
        return Move(self.after, self.before, self.swap)


class Route(NamedTuple):
    moves: list[Move]
    cost: int
    """An estimate, in operations."""


def plan_route(start: Positions, end: Positions, geometry: Geometry) -> Route:
    """The layers that take each bit from `start` to `end`. The geometry has one lane."""
    bits = geometry.word_bits
    sample = sorted(range(len(end)), key=end.__getitem__)[:_SAMPLED_BITS]
    goals = [end[bit] for bit in sample]
    moves: list[Move] = []
    spent, left = 0, gather_cost(start, end, geometry)
    while True:
        words = len({position // bits for position in start})
        now = [start[bit] for bit in sample]
        sampled_words = max(1, words * len(sample) // len(end))
        swap = min(
            _swaps(start, bits),
            key=lambda swap: (
                gather_cost(swap.apply(now), goals, geometry)
                + sampled_words * _cost_a_word(swap, geometry)
            ),
        )
        after = swap.apply(start)
        cost, rest = words * _cost_a_word(swap, geometry), gather_cost(after, end, geometry)
        if cost + rest >= left:
            return Route([*moves, Move(start, end)], spent + left)
        moves.append(Move(start, after, swap))
        start, spent, left = after, spent + cost, rest


def _swaps(positions: Positions, bits: int) -> Iterator[Swap]:
    inner = bits.bit_length() - 1
    pairs = combinations(range(max(inner, max(positions).bit_length())), 2)
    for (low, high), inverts in product(pairs, (False, True)):
        if low < inner:
            yield Swap(low, high, inverts)


def _cost_a_word(swap: Swap, geometry: Geometry) -> int:
    between_words = 2 if 1 << swap.high >= geometry.word_bits else 4
    return between_words + 1 if geometry.register.vector else between_words


def gather_cost(start: Positions, end: Positions, geometry: Geometry) -> int:
    bits = geometry.word_bits
    terms = Counter(
        [(a // bits, b // bits, (a - b) % bits) for a, b in zip(start, end, strict=True)]
    )
    uses = Counter(source for source, _, _ in terms)
    masks = sum(count for count in uses.values() if count > 1)
    cost = masks + len(terms) - len({target for _, target, _ in terms})
    if not geometry.register.vector:
        return cost
    if all(distance % 8 == 0 and count % 8 == 0 for (_, _, distance), count in terms.items()):
        return min(cost, 3 * len({(source, target) for source, target, _ in terms}))  # shuffles
    return cost + sum(distance != 0 for _, _, distance in terms)


def follow_moves(
    builder: WordBuilder, geometry: Geometry, words: dict[int, Stored], moves: Sequence[Move]
) -> dict[int, Stored]:
    """Build a network on numbered words. Bits that it does not move are dropped."""
    for move in moves:
        used = occupied_by(move.before, geometry.word_bits)
        is_clean = all(words[number].occupied == bits for number, bits in used.items())
        # A vector unit has no barrel shifter, but has blends, which selection finds in a gather.
        if move.swap and is_clean and not geometry.register.vector:
            words = _swap_move(builder, geometry.word_bits, words, move, move.swap)
        else:
            words = _gathered(builder, geometry, words, move)
    return words


def occupied_by(positions: Positions, bits: int) -> dict[int, int]:
    used: dict[int, int] = defaultdict(int)
    for position in positions:
        used[position // bits] |= 1 << position % bits
    return dict(sorted(used.items()))


def _gathered(
    builder: WordBuilder, geometry: Geometry, words: dict[int, Stored], move: Move
) -> dict[int, Stored]:
    bits, wires = geometry.word_bits, defaultdict(list)
    for source, target in zip(move.before, move.after, strict=True):
        wires[target // bits].append((words[source // bits], source % bits, target % bits))
    return {
        number: Stored(gather(builder, geometry, Wanted(wires[number], 0)), used)
        for number, used in occupied_by(move.after, bits).items()
    }


def _swap_move(
    builder: WordBuilder, bits: int, words: dict[int, Stored], move: Move, swap: Swap
) -> dict[int, Stored]:
    """The XOR of the bits that change places is added to both sides."""
    made = {number: stored.word for number, stored in words.items()}
    other_word = (1 << swap.high) // bits
    for number in sorted({each & ~other_word for each in words}):
        first = bits * number
        moved = swap.apply(range(first, first + bits))
        rising = [before for before, after in enumerate(moved, first) if after > before]
        partner, place = divmod(moved[rising[0] - first], bits)
        distance = (place - rising[0]) % bits
        mask = sum(1 << position - first for position in rising)
        ours, theirs = (made.get(each) for each in (number, partner))
        parts = [] if ours is None else [ours]
        if theirs is not None:
            parts.append(builder.rotate(theirs, distance))
        both = builder.mask(parts[0] if len(parts) == 1 else builder.xor(*parts), mask)
        made[number] = both if ours is None else builder.xor(ours, both)
        back = builder.rotate(both, -distance)
        made[partner] = builder.xor(made[partner], back) if partner in made else back
    used = occupied_by(move.after, bits)
    return {number: Stored(made[number], occupied) for number, occupied in used.items()}
