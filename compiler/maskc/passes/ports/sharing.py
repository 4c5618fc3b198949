"""Routines on a run of a port's words, which make, add up, pack and refresh their shares.

The first pointer of each is to the run. A second is to rows in the frame: see `chunks`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, reduce
from typing import NamedTuple

from maskc.ir.shares import Block, BlockKind, Origin, Place, Routine, ShareOp, parameter
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.gadget_code import gadget_role
from maskc.security.schemes import Design

PORT = "port"
"""The area and the cursor of a port function's port."""
_WORDS, _ROWS = parameter(0), parameter(1)


class Run(NamedTuple):
    """Consecutive words of a port. If shares are packed, they are those of one row."""

    design: Design
    secret: bool
    words: int
    stride: int = 1
    """The registers from one row in the frame to the next."""


class _Code(BlockBuilder):
    def __init__(self, run: Run, role: str, cursor: str = _WORDS) -> None:
        super().__init__(run.design.shares, run.design.register)
        self.origin = Origin(None, role)
        self._run = run
        self._cursor = cursor
        self._fields = run.design.registers if run.secret else 1

    def places(self, word: int) -> list[Place]:
        offsets = (self.register.bytes * (word * self._fields + n) for n in range(self._fields))
        return [Place(self._cursor, offset, self._cursor) for offset in offsets]

    def row(self, word: int) -> Place:
        row = 0 if self.register.packed else word * self._run.stride
        return Place(_ROWS, self.register.bytes * row, _ROWS)

    def store(self, step: int, place: Place) -> None:
        self.add(ShareOp.STORE, step, place=place)

    def stored_mask(self, place: Place) -> int:
        self.store(mask := self.random(), place)
        return mask

    def total(self, steps: Iterable[int]) -> int:
        return reduce(lambda a, b: self.add(ShareOp.XOR, a, b), steps)

    def lane(self, step: int, lane: int) -> int:
        bits = self.register.lane_bits
        return self.add(ShareOp.AND, step, self.constant((1 << bits) - 1 << lane * bits))

    def turned(self, step: int, lanes: int) -> int:
        bits = lanes * self.register.lane_bits % self.register.bits
        return self.rotate(step, bits) if bits else step

    def folded(self, step: int) -> int:
        """The sum of all lanes, in every lane."""
        lanes = self.register.bits // self.register.lane_bits
        while lanes := lanes // 2:
            step = self.total((step, self.turned(step, lanes)))
        return step

    def moving_on(self, kind: BlockKind) -> Block:
        size = self._run.words * self._fields * self.register.bytes
        return replace(self.finish(((self._cursor, size),)), kind=kind)


def _on_rows(kind: BlockKind) -> Callable[[Callable[[_Code, Run], None]], Callable[[Run], Routine]]:
    """Make a function that fills in a block into one that gives its routine."""

    def decorate(fill: Callable[[_Code, Run], None]) -> Callable[[Run], Routine]:
        @cache
        def routine(run: Run) -> Routine:
            role = fill.__name__.replace("_", " ")
            fill(code := _Code(run, role), run)
            body = (replace(code.finish(), kind=kind),)
            return Routine(fill.__name__, f"{role}, of {run.words} word(s)", body, 2)

        return routine

    return decorate


@_on_rows(BlockKind.UNMASKED)
def sum_of_shares(code: _Code, run: Run) -> None:
    """Each row becomes the value of its words."""
    sums = (code.total(map(code.load, code.places(word))) for word in range(run.words))
    if code.register.packed:
        values = map(code.folded, sums) if run.secret else sums
        code.store(code.total(code.lane(v, word) for word, v in enumerate(values)), code.row(0))
    else:
        for word, value in enumerate(sums):
            code.store(value, code.row(word))


@_on_rows(BlockKind.UNMASKED)
def sum_with_row(code: _Code, run: Run) -> None:
    """The rows are added to share 0 of the words, or to every copy of public ones."""
    for word in range(run.words):
        place, value = code.places(word)[0], code.load(code.row(word))
        if code.register.packed:
            value = code.lane(value, word)
            value = code.turned(value, word) if run.secret else code.folded(value)
        code.store(code.total((code.load(place), value)), place)


@_on_rows(BlockKind.OPAQUE)
def next_share_in(code: _Code, run: Run) -> None:
    """The lanes of packed words move down by one, and the row fills the top one, which is zero."""
    for word in range(run.words):
        [place] = code.places(word)
        share = code.turned(code.lane(code.load(code.row(word)), word), word + 1)
        code.store(code.total((code.turned(code.load(place), 1), share)), place)


@_on_rows(BlockKind.OPAQUE)
def next_share_out(code: _Code, run: Run) -> None:
    """The lowest lanes of packed words go to the row, and the other lanes move down by one."""

    def share(word: int) -> int:
        [place] = code.places(word)
        code.store(code.turned(code.load(place), 1), place)
        return code.turned(code.lane(code.load(place), 0), -word)

    code.store(code.total(map(share, range(run.words))), code.row(0))


@_on_rows(BlockKind.OPAQUE)
def working_copy(code: _Code, run: Run) -> None:
    """Packed words are copied to the second pointer, where `next_share_out` may change them."""
    for word in range(run.words):
        [place] = code.places(word)
        code.store(code.load(place), Place(_ROWS, place.offset, _ROWS))


@cache
def masking(run: Run) -> Routine:
    """Makes the words at the port's cursor fresh sharings of zero, and moves it on."""
    code = _Code(run, "mask", PORT)
    for word in range(run.words):
        first, *others = code.places(word)
        if code.register.packed:
            mask = code.random()
            code.store(code.total((mask, code.turned(mask, 1))), first)
        else:
            code.store(code.total(map(code.stored_mask, others)), first)
    return Routine("mask", f"masks {run.words} word(s)", (code.moving_on(BlockKind.UNMASKED),))


@cache
def refreshing(run: Run, registers: int) -> Routine:
    """Refreshes the words at the port's cursor, and moves it on."""
    code = _Code(run, gadget_role(run.design.refresh), PORT)
    for word in range(run.words):
        places = code.places(word)
        results = code.gadget(run.design.refresh, [list(map(code.load, places))], registers)
        for value, place in zip(results, places, strict=True):
            code.store(value, place)
    body = (code.moving_on(BlockKind.SHARES),)
    return Routine("refresh", f"refresh of {run.words} word(s) of a port, in place", body)


@cache
def zeroing(design: Design, first: Place, count: int) -> Block:
    """Zeroes so many places like the first, and moves their cursor past them."""
    builder = BlockBuilder(design.shares, design.register)
    builder.origin = Origin(None, "zero")
    size = first.unaligned or design.register.bytes
    for number in range(count):
        builder.add(ShareOp.STORE, builder.constant(0), place=first._replace(offset=size * number))
    return replace(builder.finish(((first.area, size * count),)), kind=BlockKind.UNMASKED)
