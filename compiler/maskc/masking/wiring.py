"""The one synthesiser of linear maps: from where bits are to where they are wanted."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from maskc.ir.words import Geometry
from maskc.masking.word_builder import WordBuilder


class Stored(NamedTuple):
    """A word that has been built, and its set of occupied slots."""

    word: int
    occupied: int


def gather(
    builder: WordBuilder, geometry: Geometry, wires: Iterable[tuple[Stored, int, int]], ones: int
) -> int:
    """A word that is the XOR of the wires (source, its slot, target slot) and of the slots `ones`.

    Bits that travel the same distance from the same word travel together: one mask, left out if it
    would keep everything, and one rotation. Slots that no wire reaches are zero.
    """
    terms: dict[tuple[Stored, int], int] = {}
    for source, slot, target in wires:
        key = (source, (slot - target) % geometry.slots)
        terms[key] = terms.get(key, 0) ^ (1 << slot)
    ordered = sorted((source, kept, turn) for (source, turn), kept in terms.items() if kept)
    if not ordered:
        return builder.constant(geometry.spread(ones))
    # Turns count from the first term's, so that rotations of one rewired value share their work.
    base = ordered[0][2]
    total = None
    for source, kept, turn in ordered:
        term = source.word
        if kept != source.occupied:
            term = builder.mask(term, geometry.spread(kept))
        term = builder.rotate(term, (turn - base) * geometry.lanes)
        total = term if total is None else builder.xor(total, term)
    assert total is not None
    total = builder.rotate(total, base * geometry.lanes)
    return builder.flip(total, geometry.spread(ones)) if ones else total
