"""Cut the net of an operation on residues into blocks and calls.

Operands and results have fixed slots in the frame, so that one subroutine serves all uses.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count, groupby
from typing import NamedTuple

from maskc.hardware.registers import WORD_BYTES, Register
from maskc.ir.modular import Operation
from maskc.ir.shares import (
    OPERATION,
    PART,
    PUBLIC_OPERATION,
    PUBLIC_PART,
    REJECTED,
    Block,
    BlockKind,
    Body,
    Call,
    Origin,
    Place,
    Routine,
    Seen,
    ShareOp,
    Statement,
    routines_of,
    walk,
)
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.frame_slots import Location
from maskc.passes.shares.randomness import request_words
from maskc.security.modular.net import ONE, Literal, Net, Op
from maskc.security.modular.operations import net_of
from maskc.security.schemes import Design

_LONGEST_BLOCK = 1200
"""In wires. The back end's work on a block grows faster than its length."""
_AREAS = REJECTED, PUBLIC_PART, PART, PUBLIC_OPERATION, OPERATION
_STEPS = {Op.XOR: ShareOp.XOR, Op.AND: ShareOp.AND}


class _Style(NamedTuple):
    shares: int
    register: Register
    kind: BlockKind
    most_words: int
    """The random words that one block may draw."""


def operand_slots(operation: Operation) -> list[Location]:
    secret = (Location(OPERATION, n, True) for n in range(operation.secret_planes))
    public = (Location(PUBLIC_OPERATION, n, False) for n in range(operation.public_planes))
    return [*secret, *public]


def result_slots(operation: Operation) -> list[Location]:
    first = operation.secret_planes
    return [Location(OPERATION, first + n, True) for n in range(operation.result_planes)]


def operation_routine(
    operation: Operation, design: Design, kind: BlockKind = BlockKind.MODULAR, most_words: int = 0
) -> Routine:
    register = design.register
    style = _Style(design.shares, register, kind, most_words or request_words(register))
    return _operation_routine(operation, style)


def work_areas(body: Body, design: Design) -> dict[str, int]:
    """The bytes of the frame that the operations in some code need."""
    if not any(routine.operation for routine in routines_of(body)):
        return {}
    areas = dict.fromkeys(_AREAS, 0)
    steps = (step for each in walk(body) if isinstance(each, Block) for step in each.steps)
    for place in (step.place for step in steps if step.place and step.place.area in areas):
        areas[place.area] = max(areas[place.area], place.offset + design.register.bytes)
    return areas


@cache
def _operation_routine(operation: Operation, style: _Style) -> Routine:
    net = net_of(operation, style.shares, style.register.bits)
    body = _Writer(net, style, _Slots(net, style, OPERATION, PUBLIC_OPERATION)).body()
    return Routine(net.name, f"{net.name}, on {style.shares} share(s)", body, operation=operation)


@cache
def _part_routine(net: Net, style: _Style) -> Routine:
    body = _Writer(net, style, _Slots(net, style, PART, PUBLIC_PART)).body()
    return Routine(net.name, net.name.replace("_", " "), body, retries=bool(net.flags))


class _Slots:
    """The places of a net's inputs and outputs, and free ones. Each holds shares of one index."""

    def __init__(self, net: Net, style: _Style, secret: str, public: str) -> None:
        self._style, self._secret, self._public = style, secret, public
        self._taken = Counter[int | None]()
        self._free: dict[int | None, list[Place]] = defaultdict(list)
        self.inputs = [self.take(net.wire(literal).index) for literal in net.inputs]
        self.outputs = [self.take(index) for _, index in net.outputs]

    def take(self, index: int | None) -> Place:
        if self._free[index]:
            return self._free[index].pop()
        number, size = self._taken[index], self._style.register.bytes
        self._taken[index] += 1
        if index is None:
            return Place(self._public, size * number)
        return Place(self._secret, size * (number * self._style.shares + index))

    def release(self, index: int | None, place: Place) -> None:
        self._free[index].append(place)


class _Piece(NamedTuple):
    """The wires of one block, and the call that follows it, if any."""

    wires: list[int]
    call: int = 0


def _in_order(net: Net) -> Iterator[list[int]]:
    """Wires that stay together. Between cells, all work on one index comes in one run."""
    latest = 0
    live = (number for number in net.live() if net.wires[number].op is not Op.INPUT)

    def group_of(number: int) -> int:
        wire = net.wires[number]
        return number if wire.op in (Op.CALL, Op.RESULT) else wire.group

    def turn(number: int) -> tuple[bool, bool, int]:
        index = net.wires[number].index
        return index is not None, index != latest, index or 0

    for group, found in groupby(live, group_of):
        numbers = sorted(found, key=int if group else turn)
        yield from [numbers] if group else ([number] for number in numbers)
        latest = net.wires[numbers[-1]].index or 0


def _pieces(net: Net, style: _Style) -> list[_Piece]:
    pieces, drawn = [_Piece([])], 0
    for numbers in _in_order(net):
        ops = [net.wires[number].op for number in numbers]
        words = ops.count(Op.RANDOM) * style.register.bytes // WORD_BYTES
        if ops == [Op.CALL]:
            pieces[-1] = pieces[-1]._replace(call=numbers[0])
        is_full = len(pieces[-1].wires) >= _LONGEST_BLOCK or drawn + words > style.most_words
        if is_full or pieces[-1].call:
            pieces.append(_Piece([]))
            drawn = 0
        if ops != [Op.CALL]:
            pieces[-1].wires.extend(numbers)
            drawn += words
    return pieces


class _Writer:
    def __init__(self, net: Net, style: _Style, slots: _Slots) -> None:
        self._net, self._style, self._slots = net, style, slots
        self._pieces = _pieces(net, style)
        self._homes = dict(zip((each >> 1 for each in net.inputs), slots.inputs, strict=True))
        """Where a wire waits between blocks."""
        self._outputs: dict[int, list[tuple[Literal, Place]]] = defaultdict(list)
        for (literal, _), place in zip(net.outputs, slots.outputs, strict=True):
            self._outputs[literal >> 1].append((literal, place))
        self._last_read = {
            literal >> 1: position
            for position, piece in enumerate(self._pieces)
            for number in (*piece.wires, piece.call)
            for literal in net.wires[number].operands
        }
        self._returned: dict[int, Place] = {}
        """Where the latest call has left each of its results."""

    def body(self) -> Body:
        statements: list[Statement] = []
        temporary: dict[int, list[int]] = defaultdict(list)
        for position, piece in enumerate(self._pieces):
            if (block := self._block(position, piece, temporary)).steps:
                statements.append(block)
            for number in temporary.pop(position, ()):
                self._slots.release(self._net.wires[number].index, self._homes.pop(number))
            if part := self._net.wires[piece.call].part:
                statements.append(Call(_part_routine(part, self._style)))
                self._returned = dict(zip(count(piece.call + 1), self._interface(part).outputs))
        return tuple(statements)

    def _interface(self, part: Net) -> _Slots:
        return _Slots(part, self._style, PART, PUBLIC_PART)

    def _block(self, position: int, piece: _Piece, temporary: dict[int, list[int]]) -> Block:
        """`temporary` has the wires with a slot of their own, by the last block that reads each."""
        net, code = self._net, _Code(self._net, self._style, self._homes)
        due: dict[int, list[tuple[Literal, Place]]] = defaultdict(list)
        if part := net.wires[piece.call].part:
            given = zip(net.wires[piece.call].operands, self._interface(part).inputs, strict=True)
            for literal, place in given:
                due[literal >> 1].append((literal, place))
        for number in piece.wires:
            code.make(number, self._returned.get(number))
            stores = self._outputs.pop(number, []) + due.pop(number, [])
            if (last := self._last_read.get(number, position)) > position:
                kept = (place for literal, place in stores if literal == 2 * number)
                if not (home := next((p for p in kept if p in self._slots.outputs), None)):
                    stores.append((2 * number, home := self._slots.take(net.wires[number].index)))
                    temporary[last].append(number)
                self._homes[number] = home
            code.store(stores)
        is_last = position == len(self._pieces) - 1
        for stores in (*due.values(), *(self._outputs.values() if is_last else ())):
            code.store(stores)
        for flag in net.flags if is_last else ():
            shown = code.add(ShareOp.DECLASSIFY, code.add(ShareOp.DECLASSIFY, code.value(flag)))
            code.add(ShareOp.STORE, shown, place=Place(REJECTED, 0))
        return replace(code.finish(), kind=self._style.kind, wires=code.wires)


class _Code(BlockBuilder):
    def __init__(self, net: Net, style: _Style, homes: dict[int, Place]) -> None:
        super().__init__(style.shares, style.register)
        self.wires: dict[int, Seen] = {}
        self._net, self._homes = net, homes
        self._literals: dict[Literal, int] = {}

    def make(self, number: int, returned: Place | None) -> None:
        wire = self._net.wires[number]
        role = "cell" if wire.group else "public" if wire.index is None else f"share {wire.index}"
        self.origin = Origin(None, role)
        if returned:
            step = self.load(returned)
        elif wire.op is Op.RANDOM:
            step = self.random()
        else:
            step = self.add(_STEPS[wire.op], *map(self.value, wire.operands))
        self._note(2 * number, step)

    def value(self, literal: Literal) -> int:
        if literal <= ONE:
            return self.constant(literal * self.register.ones)
        if literal not in self._literals and literal & 1:
            self._note(literal, self.add(ShareOp.XOR, self.value(literal ^ 1), self.value(ONE)))
        elif literal not in self._literals:
            self._note(literal, self.load(self._homes[literal >> 1]))
        return self._literals[literal]

    def store(self, stores: list[tuple[Literal, Place]]) -> None:
        for literal, place in stores:
            self.add(ShareOp.STORE, self.value(literal), place=place)

    def _note(self, literal: Literal, step: int) -> None:
        self._literals[literal] = step
        if (wire := self._net.wire(literal)).views:
            self.wires[step] = Seen(wire.index, frozenset(wire.views))
