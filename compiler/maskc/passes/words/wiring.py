"""The one synthesiser of linear maps: from where bits are to where they are wanted.

Bits that travel the same distance from the same word travel together: one mask, left out if it
would keep everything, and one rotation. In a vector register, whole bytes that travel different
distances are one shuffle. Slots that no wire reaches are zero.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import groupby
from math import gcd
from typing import NamedTuple

from maskc.ir.words import Geometry
from maskc.logic.bits import NOWHERE, rotate_right
from maskc.logic.xor_network import share_sums
from maskc.passes.words.byte_wiring import gather_bytes
from maskc.passes.words.word_builder import WordBuilder

_FEW_TERMS = 8
"""In a sum of more terms, a common rotation saves too little to be worth the search."""


class Stored(NamedTuple):
    """A word that has been built, and its set of occupied slots."""

    word: int
    occupied: int


class Wanted(NamedTuple):
    """A word to build: the XOR of `wires`, each (source, its slot, target slot), and of `ones`."""

    wires: Iterable[tuple[Stored, int, int]]
    ones: int


class _Term(NamedTuple):
    """The slots `kept` of a source word, rotated right by `turn` slots."""

    source: Stored
    kept: int
    turn: int
    table: bytes = b""
    """If set, the term is this shuffle of bytes, in place of the mask and the rotation."""


def gather(builder: WordBuilder, geometry: Geometry, wanted: Wanted) -> int:
    if geometry.bytewise:
        return _finish(builder, geometry, gather_bytes(builder, wanted.wires), 0, wanted.ones)
    terms = _terms(geometry, wanted)
    if geometry.cyclic and len(terms) > _FEW_TERMS and len({term[:2] for term in terms}) == 1:
        return _finish(builder, geometry, [_repeated(builder, geometry, terms)], 0, wanted.ones)
    return _summed(builder, geometry, terms, wanted.ones)


def _summed(builder: WordBuilder, geometry: Geometry, terms: list[_Term], ones: int) -> int:
    if doubled := _doubled(geometry, terms):
        half = _summed(builder, geometry, doubled[0], 0)
        both = half, builder.rotate(half, doubled[1] * geometry.lanes)
        return _finish(builder, geometry, both, 0, ones)
    base = _common_turn(geometry, terms)
    parts = (_build(builder, geometry, term, base) for term in terms)
    return _finish(builder, geometry, parts, base, ones)


def _doubled(geometry: Geometry, terms: list[_Term]) -> tuple[list[_Term], int] | None:
    """If a word is another plus a rotation of that, as copies of a value are: the two parts."""
    if not geometry.cyclic or len(terms) < 4 or any(term.table for term in terms):
        return None
    for twin in (term for term in terms[1:] if term[:2] == terms[0][:2]):
        turn, left, half = (twin.turn - terms[0].turn) % geometry.slots, set(terms), []
        for term in terms:
            two = {term, term._replace(turn=(term.turn + turn) % geometry.slots)}
            if two <= left:
                left -= two
                half.append(term)
        if not left:
            return half, turn
    return None


def gather_together(
    builder: WordBuilder, geometry: Geometry, wanted: Sequence[Wanted]
) -> list[int]:
    """Build several words of one map, sharing the partial sums that they have in common."""
    if geometry.bytewise:
        return [gather(builder, geometry, word) for word in wanted]
    rows = [_terms(geometry, word) for word in wanted]
    numbers = {term: n for n, term in enumerate(sorted({term for row in rows for term in row}))}
    pairs, sums = share_sums(tuple(tuple(numbers[t] for t in row) for row in rows), len(numbers))
    terms = list(numbers)

    def value(number: int) -> int:
        """A term or a partial sum. The builder computes it only once."""
        if number < len(terms):
            return _build(builder, geometry, terms[number], 0)
        return builder.xor(*map(value, pairs[number - len(terms)]))

    return [
        _finish(builder, geometry, map(value, row), 0, word.ones)
        for row, word in zip(sums, wanted, strict=True)
    ]


def _repeated(builder: WordBuilder, geometry: Geometry, terms: list[_Term]) -> int:
    """Copies of the same bits, as for a choice by one bit. Each step doubles them."""
    source, kept, _, _ = terms[0]
    turns = {term.turn for term in terms}
    if kept.bit_count() > 1 or any(term.table for term in terms):
        return reduce(builder.xor, (_build(builder, geometry, term, 0) for term in terms))
    word = _build(builder, geometry, _Term(source, kept, 0), 0)
    step = gcd(geometry.slots, *turns)
    is_all = len(turns) * step == geometry.slots
    while step < geometry.slots:
        word, step = builder.xor(word, builder.rotate(word, step * geometry.lanes)), 2 * step
    wanted = sum(rotate_right(kept, turn, geometry.slots) for turn in turns)
    return word if is_all else builder.mask(word, geometry.spread(wanted))


def _terms(geometry: Geometry, wanted: Wanted) -> list[_Term]:
    kept: dict[tuple[Stored, int], int] = {}
    for source, slot, target in wanted.wires:
        key = (source, geometry.distance(slot, target))
        kept[key] = kept.get(key, 0) ^ (1 << slot)
    terms = sorted(_Term(source, slots, turn) for (source, turn), slots in kept.items() if slots)
    if not geometry.shuffles:
        return terms
    by_source = groupby(terms, lambda term: term.source)
    return [term for _, group in by_source for term in _with_shuffles(geometry, group)]


def _with_shuffles(geometry: Geometry, terms: Iterable[_Term]) -> list[_Term]:
    """Merge terms of one source that move whole bytes to different places."""
    alone: list[_Term] = []
    merged: list[tuple[dict[int, int], list[_Term]]] = []
    for term in terms:
        if (moves := _byte_moves(geometry, term.kept, term.source.occupied, term.turn)) is None:
            alone.append(term)
        elif room := next((entry for entry in merged if entry[0].keys().isdisjoint(moves)), None):
            room[0].update(moves)
            room[1].append(term)
        else:
            merged.append((dict(moves), [term]))
    for moves, (first, *others) in merged:
        table = bytes(moves.get(place, NOWHERE) for place in range(geometry.word_bits // 8))
        alone.append(_Term(first.source, 0, 0, table) if others else first)
    return alone


@lru_cache(maxsize=4096)
def _byte_moves(geometry: Geometry, kept: int, occupied: int, turn: int) -> dict[int, int] | None:
    """The source of each byte that a term fills, if it moves all that some bytes hold."""
    size = geometry.word_bits // 8
    mask, held = (geometry.spread(each).to_bytes(size, "little") for each in (kept, occupied))
    distance, rest = divmod(turn * geometry.lanes, 8)
    if rest or any(moved not in (0, whole) for moved, whole in zip(mask, held, strict=True)):
        return None
    return {(byte - distance) % len(mask): byte for byte, ones in enumerate(mask) if ones}


def _common_turn(geometry: Geometry, terms: list[_Term]) -> int:
    """A rotation that is left out of every term, and applied to their sum."""
    if not terms or not geometry.cyclic or any(term.table for term in terms):
        return 0
    if not geometry.register.vector:  # so that rotations of one rewired value share their work
        return terms[0].turn
    if len(terms) > _FEW_TERMS:
        return 0
    return _cheapest_turn(geometry, tuple((term.kept, term.turn) for term in terms))


@lru_cache(maxsize=4096)
def _cheapest_turn(geometry: Geometry, terms: tuple[tuple[int, int], ...]) -> int:
    slots = geometry.slots

    def cost(base: int) -> int:
        moved = reduce(int.__or__, (rotate_right(kept, turn - base, slots) for kept, turn in terms))
        own = (_vector_cost(geometry, kept, (turn - base) % slots) for kept, turn in terms)
        return sum(own) + _vector_cost(geometry, moved, base)

    return min(range(slots), key=cost)


def _vector_cost(geometry: Geometry, kept: int, turn: int) -> int:
    """The cost of a rotation on NEON: 2 for each shift, and 1 for a move of whole bytes."""
    if not turn:
        return 0
    whole_register = not geometry.register.packed
    if 2 * turn == geometry.slots or (whole_register and turn * geometry.lanes % 8 == 0):
        return 1
    wraps = kept & (1 << turn) - 1
    return 2 if wraps in (0, kept) and not whole_register else 4


def _build(builder: WordBuilder, geometry: Geometry, term: _Term, base: int) -> int:
    word = term.source.word
    if term.table:
        return builder.shuffle(word, int.from_bytes(term.table, "little"))
    # In a lane even empty slots are masked before they move: they hold shares of zero.
    if term.kept != term.source.occupied or (term.turn and not geometry.cyclic):
        word = builder.mask(word, geometry.spread(term.kept))
    return builder.rotate(word, (term.turn - base) * geometry.lanes)


def _finish(
    builder: WordBuilder, geometry: Geometry, parts: Iterable[int], base: int, ones: int
) -> int:
    rest = iter(parts)
    if (first := next(rest, None)) is None:
        return builder.constant(geometry.spread(ones))
    total = builder.rotate(reduce(builder.xor, rest, first), base * geometry.lanes)
    return builder.flip(total, geometry.spread(ones)) if ones else total
