"""The routine that moves one share of a chunk, between a byte string and rows.

Its first pointer is into the string, and its second to the first row. Strings may lie at any
address, and a core may be set to trap what is not aligned. So a core register is filled a byte at
a time, which also lets each byte go where it helps most. A routine may have a second form with
word accesses, for strings that are aligned. A vector unit moves whole registers of single bytes.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import lru_cache, reduce
from typing import NamedTuple

from maskc.hardware.registers import Register
from maskc.ir.shares import Block, BlockKind, Origin, Place, Routine, ShareOp, parameter
from maskc.ir.words import Geometry, Word, WordOp
from maskc.passes.ports.chunks import Shape
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.word_order import order_unmasked
from maskc.passes.words.swap_moves import Move, Route, follow_moves, gather_cost, plan_route
from maskc.passes.words.wiring import Stored
from maskc.passes.words.word_builder import WordBuilder
from maskc.support.source import NOWHERE

_STRING, _ROWS = parameter(0), parameter(1)

_Seats = dict[int, int]
"""For each offset in the string: the byte of the numbered registers that holds it."""


class Transfer(NamedTuple):
    shape: Shape
    inward: bool
    row_offsets: tuple[int, ...]
    """Where the shape's rows lie, in bytes from the second pointer."""
    bits: int
    registers: int

    def routine(self, with_words: bool) -> Routine:
        return _routine(self, with_words and not Register(self.bits).vector)


@lru_cache(maxsize=256)
def _routine(transfer: Transfer, with_words: bool) -> Routine:
    name, what = ("inward", "from") if transfer.inward else ("outward", "to")
    purpose = f"moves one share of {len(transfer.shape.rows)} register(s) {what} a byte string"
    if with_words and len(transfer.shape.offsets) >= transfer.bits // 8:
        body, bytewise = (_Writer(transfer, whole=True).block(),), _routine(transfer, False)
        return Routine(f"{name}_aligned", purpose, body, 2, if_misaligned=bytewise)
    return Routine(name, purpose, (_Writer(transfer, Register(transfer.bits).vector).block(),), 2)


@lru_cache(maxsize=64)
def _plan(shape: Shape, bits: int, whole: bool) -> tuple[_Seats, Route]:
    """Where to load the bytes, and the way from there to the rows."""
    geometry, size = Geometry(bits, 1, True, bits), bits // 8
    row_number = {row: number for number, row in enumerate(shape.rows)}
    end = [row_number[target // bits] * bits + target % bits for _, target in shape.wires]

    def positions(seats: _Seats) -> list[int]:
        return [8 * seats[source // 8] + source % 8 for source, _ in shape.wires]

    in_order = {offset: number for number, offset in enumerate(shape.offsets)}
    ways = [(in_order, plan_route(positions(in_order), end, geometry))]
    sorted_seats = _by_destination(shape, end, size)
    # A byte with no bit of the port has no destination, and must still be zeroed.
    if sorted_seats != in_order and len(sorted_seats) == len(in_order):
        start = positions(sorted_seats)
        moves, cost = plan_route(start, end, geometry)
        if whole:
            sorting = Move(positions(in_order), start)
            cost += gather_cost(sorting.before, start, geometry)
            ways.append((in_order, Route([sorting, *moves], cost)))
        else:
            ways.append((sorted_seats, Route(moves, cost)))
    return min(ways, key=lambda way: way[1].cost)


def _by_destination(shape: Shape, end: list[int], size: int) -> _Seats:
    """Seat each byte in the byte that its first bit ends in, beside those that go alike."""
    first: dict[int, int] = {}
    for (source, _), target in zip(shape.wires, end, strict=True):
        first.setdefault(source // 8, target)
    registers = sorted({(target // (8 * size), target % 8) for target in first.values()})
    number = {register: n for n, register in enumerate(registers)}
    return {
        offset: size * number[target // (8 * size), target % 8] + target // 8 % size
        for offset, target in first.items()
    }


class _Writer:
    def __init__(self, transfer: Transfer, whole: bool) -> None:
        """With `whole`, a register that is full of consecutive bytes moves in one access."""
        self._transfer = transfer
        self._geometry = Geometry(transfer.bits, 1, True, transfer.bits)
        self._register = self._geometry.register
        self._words = WordBuilder(self._geometry, NOWHERE)
        self._loads: dict[int, Place] = {}
        seats, (self._moves, _) = _plan(transfer.shape, transfer.bits, whole)
        size = self._register.bytes
        filled = Counter(seat // size for seat in seats.values())
        self._pieces: dict[int, dict[int, Place]] = {number: {} for number in sorted(filled)}
        """For each register on the string's side: its accesses, by the byte at which they begin."""
        for offset, seat in seats.items():
            number, byte = divmod(seat, size)
            if not (whole and filled[number] == size):
                self._pieces[number][byte] = Place(_STRING, offset, _STRING, 1)
            elif byte == 0:
                unaligned = size if self._register.vector else 0
                self._pieces[number][0] = Place(_STRING, offset, _STRING, unaligned)
        self._rows = [Place(_ROWS, offset, _ROWS) for offset in transfer.row_offsets]

    def block(self) -> Block:
        stores = self._inward() if self._transfer.inward else self._outward()
        builder = BlockBuilder(1, self._register)
        builder.origin = Origin(None, "one share")
        words = _needed(self._words.words, [word for word, _ in stores])
        steps: dict[int, int] = {}

        def step(word: int) -> int:
            return builder.load(self._loads[word]) if word in self._loads else steps[word]

        for index in order_unmasked(words, self._transfer.registers):
            steps[index] = builder.operation(words[index], [*map(step, words[index].operands)])
        for word, place in stores:
            builder.add(ShareOp.STORE, step(word), place=place)
        return replace(builder.finish(), kind=BlockKind.ONE_SHARE)

    def _load(self, place: Place) -> int:
        self._loads[word := self._words.input(secret=True)] = place
        return word

    def _inward(self) -> list[tuple[int, Place]]:
        loaded = {number: self._assembled(parts) for number, parts in self._pieces.items()}
        rows = follow_moves(self._words, self._geometry, loaded, self._moves)
        return [(rows[number].word, place) for number, place in enumerate(self._rows)]

    def _assembled(self, parts: dict[int, Place]) -> Stored:
        words, terms, occupied = self._words, [], 0
        for byte, place in sorted(parts.items()):
            if place.unaligned != 1:
                return Stored(self._load(place), self._register.ones)
            mask = 0xFF << 8 * byte
            if self._register.vector:
                terms.append(words.mask(self._load(place), mask))
            else:
                terms.append(words.rotate(self._load(place), -8 * byte))
            occupied |= mask
        return Stored(reduce(words.xor, terms), occupied)

    def _outward(self) -> list[tuple[int, Place]]:
        # The empty slots of a share hold shares of zero, which must not reach the string.
        ones = self._register.ones
        rows = {n: Stored(self._load(place), ones) for n, place in enumerate(self._rows)}
        moves = [move.reversed() for move in reversed(self._moves)]
        made = follow_moves(self._words, self._geometry, rows, moves)
        return [
            (self._words.rotate(made[number].word, 8 * byte), place)
            for number, parts in self._pieces.items()
            for byte, place in sorted(parts.items())
        ]


def _needed(words: list[Word], results: list[int]) -> list[Word]:
    """The words, with those that no result needs made inputs, so that no order has them."""
    live = set(results)
    for index in reversed(range(len(words))):
        if index in live:
            live.update(words[index].operands)
    unused = Word(WordOp.INPUT, (), 0, False, NOWHERE)
    return [word if index in live else unused for index, word in enumerate(words)]
