"""The one synthesiser of linear maps: from where bits are to where they are wanted.

Bits that travel the same distance from the same word travel together: one mask, left out if it
would keep everything, and one rotation. Slots that no wire reaches are zero.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from maskc.ir.words import Geometry
from maskc.masking.word_builder import WordBuilder
from maskc.masking.xor_network import share_sums


class Stored(NamedTuple):
    """A word that has been built, and its set of occupied slots."""

    word: int
    occupied: int


class Wanted(NamedTuple):
    """A word: the XOR of the wires (source, its slot, target slot) and of the slots `ones`."""

    wires: Iterable[tuple[Stored, int, int]]
    ones: int


class _Term(NamedTuple):
    source: Stored
    kept: int
    turn: int


def gather(builder: WordBuilder, geometry: Geometry, wanted: Wanted) -> int:
    terms = _terms(geometry, wanted)
    # Turns count from the first term's, so that rotations of one rewired value share their work.
    base = terms[0].turn if terms and geometry.cyclic else 0
    parts = (_build(builder, geometry, term, base) for term in terms)
    return _finish(builder, geometry, parts, base, wanted.ones)


def gather_together(
    builder: WordBuilder, geometry: Geometry, wanted: Sequence[Wanted]
) -> list[int]:
    """Several words of one map, which share the partial sums that they have in common."""
    rows = [_terms(geometry, word) for word in wanted]
    numbers = {term: n for n, term in enumerate(sorted({term for row in rows for term in row}))}
    pairs, sums = share_sums(tuple(tuple(numbers[t] for t in row) for row in rows), len(numbers))
    terms = list(numbers)

    def value(number: int) -> int:
        """Built at its first use; the builder knows it after that."""
        if number < len(terms):
            return _build(builder, geometry, terms[number], 0)
        return builder.xor(*map(value, pairs[number - len(terms)]))

    return [
        _finish(builder, geometry, map(value, row), 0, word.ones)
        for row, word in zip(sums, wanted, strict=True)
    ]


def _terms(geometry: Geometry, wanted: Wanted) -> list[_Term]:
    kept: dict[tuple[Stored, int], int] = {}
    for source, slot, target in wanted.wires:
        key = (source, geometry.distance(slot, target))
        kept[key] = kept.get(key, 0) ^ (1 << slot)
    return sorted(_Term(source, slots, turn) for (source, turn), slots in kept.items() if slots)


def _build(builder: WordBuilder, geometry: Geometry, term: _Term, base: int) -> int:
    word = term.source.word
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
