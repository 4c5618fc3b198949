"""A comb as code. One routine serves each share in turn, so no two shares meet in it.

The routine sums one share of the four secret factors in all 16 ways. Each nibble of the public
operands then picks an entry of that table, which is added at the nibble's place.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from maskc.hardware.multipliers import COMB_TEETH, WORD_LIMB
from maskc.hardware.registers import WORD_BYTES, Register
from maskc.ir.shares import (
    COMB_AREA,
    COMB_INDICES,
    FRAME,
    Block,
    BlockKind,
    Call,
    Loop,
    Origin,
    Place,
    Routine,
    ShareOp,
    Statement,
)
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.frame_slots import Location
from maskc.security.schemes import Design
from maskc.support.source import Span

_ENTRIES = 1 << COMB_TEETH
_NIBBLES = WORD_LIMB // COMB_TEETH


def area_sizes(operands: int) -> dict[str, int]:
    limbs = operands // (2 * COMB_TEETH)
    return {COMB_AREA: _result(limbs, 2 * limbs).offset, COMB_INDICES: _index(operands // 2).offset}


def call_comb(
    operands: Sequence[Location],
    results: Mapping[int, Sequence[Location]],
    design: Design,
    span: Span,
) -> Iterator[Statement]:
    """`results` has the places for the words of the result, by their numbers."""
    secrets, publics = operands[: len(operands) // 2], operands[len(operands) // 2 :]
    limbs = len(secrets) // COMB_TEETH
    # The words for one limb lie a stride apart, so that a cursor walks through the limbs.
    order = (limbs * part + limb for limb in range(limbs) for part in range(COMB_TEETH))
    indices = zip(publics, map(_index, order), strict=True)
    yield _copying([(at.place(design), to) for at, to in indices], Origin(span, "public"))
    for share in range(design.shares):
        origin = Origin(span, f"copy share {share}")
        given = (at.place(design, share) if at.shared or not share else None for at in secrets)
        entries = (_entry(1 << n, limb) for n in range(COMB_TEETH) for limb in range(limbs))
        yield _copying(list(zip(given, entries, strict=True)), origin)
        yield Call(_routine(limbs), origin=Origin(span, "comb"))
        made = ((_result(limbs, n), to) for n, places in results.items() for to in places)
        yield _copying([(at, to.place(design, share)) for at, to in made], origin)


def _entry(number: int, limb: int, cursor: str | None = None) -> Place:
    return Place(COMB_AREA, WORD_BYTES * (_ENTRIES * limb + number), cursor)


def _result(limbs: int, number: int, cursor: str | None = None) -> Place:
    return _entry(number, limbs, cursor)


def _index(number: int, cursor: str | None = None) -> Place:
    return Place(COMB_INDICES, WORD_BYTES * number, cursor)


def _builder(origin: Origin) -> BlockBuilder:
    builder = BlockBuilder(1, Register())
    builder.origin = origin
    return builder


def _finished(builder: BlockBuilder, *advances: tuple[str, int]) -> Block:
    return replace(builder.finish(advances), kind=BlockKind.ONE_SHARE)


def _copying(moves: list[tuple[Place | None, Place]], origin: Origin) -> Block:
    builder = _builder(origin)
    builder.copy(moves)
    return _finished(builder)


@cache
def _routine(limbs: int) -> Routine:
    loop = Loop(limbs, (_one_limb(limbs),), "limbs of the public factors")
    body = _table(limbs), loop, Block((), ((FRAME, -WORD_BYTES * limbs),))
    return Routine(f"comb.{limbs}", "one share of four products with public values", body)


def _table(limbs: int) -> Block:
    builder = _builder(Origin(None, "table of a comb"))
    zero = builder.constant(0)
    for limb in range(limbs):
        for place in (_entry(0, limb), _result(limbs, limb)):
            builder.add(ShareOp.STORE, zero, place=place)
        sums: dict[int, int] = {}
        for number in range(1, _ENTRIES):
            if rest := number & number - 1:
                sums[number] = builder.add(ShareOp.XOR, sums[rest], sums[number - rest])
                builder.add(ShareOp.STORE, sums[number], place=_entry(number, limb))
            else:
                sums[number] = builder.load(_entry(number, limb))
    return _finished(builder)


def _one_limb(limbs: int) -> Block:
    builder = _builder(Origin(None, "comb"))

    def picked(bit: int) -> list[int]:
        part, shift = bit // _NIBBLES, COMB_TEETH * (bit % _NIBBLES)
        nibbles = builder.load(_index(limbs * part, FRAME))
        nibble = builder.add(ShareOp.AND, nibbles, builder.constant(_ENTRIES - 1 << shift))
        offset = builder.rotate(nibble, shift - 2)
        places = (_entry(0, limb, f"entry for bit {bit}") for limb in range(limbs))
        return [builder.add(ShareOp.LOAD, offset, place=place) for place in places]

    def add(number: int, word: int, kept: int, bit: int) -> None:
        if bit:
            word = builder.rotate(builder.add(ShareOp.AND, word, builder.constant(kept)), -bit)
        sums[number] = builder.add(ShareOp.XOR, sums[number], word) if number in sums else word

    sums = {number: builder.load(_result(limbs, number, FRAME)) for number in range(limbs)}
    following = picked(0)
    for bit in range(WORD_LIMB):
        # An address is made a step ahead, since a load waits for one that was only just made.
        entry, following = following, picked(bit + 1) if bit + 1 < WORD_LIMB else []
        staying = builder.register.ones >> bit
        for limb, word in enumerate(entry):
            add(limb, word, staying, bit)
            if bit:
                add(limb + 1, word, builder.register.ones ^ staying, bit)
    for number, total in sums.items():
        builder.add(ShareOp.STORE, total, place=_result(limbs, number, FRAME))
    return _finished(builder, (FRAME, WORD_BYTES))
