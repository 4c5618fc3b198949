"""Choose Thumb-2 instructions for a block.

Shifts and rotations are not executed but remembered, until the barrel shifter of a later
instruction can do them for free. Every value computed is a step of the block, or a rotation of one.
"""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from maskc.backend.code import Op, Opcode, Selected
from maskc.backend.steps.tidy import tidied
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import ONES
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import (
    RANDOM,
    Block,
    BlockKind,
    Origin,
    Place,
    ShareOp,
    Step,
    cursor_place,
    parameter,
)
from maskc.logic.bits import rotate_right


class _Operand(NamedTuple):
    """A value, and a shift that is still to be applied to it."""

    value: int
    amount: int = 0
    shift: str = "ror"


def select(block: Block, arguments: int, harden: str = "none", polls: bool = False) -> Selected:
    """With `polls`, the random words of gadgets come from a hardware generator."""
    polls &= block.kind is not BlockKind.UNMASKED
    # Under `strict` the operands meet before the shift, in a value that the gadget does not have.
    return _Selector(block, arguments, polls, folds_shifts=harden != "strict").run()


class _Selector:
    def __init__(self, block: Block, arguments: int, polls: bool, folds_shifts: bool) -> None:
        self._folds_shifts = folds_shifts
        self._block = block
        self._polls = polls
        self._names = count()
        given = {parameter(number): next(self._names) for number in range(arguments)}
        self._code = Selected(pointers=given, arguments=tuple(given.values()), parameters=arguments)
        self._operands: dict[int, _Operand] = {}
        self._steps: dict[_Operand, int] = {}
        self._applied: dict[_Operand, int] = {}
        self._constants: dict[int, int] = {}
        self._inverse_of: dict[int, int] = {}
        self._origin: Origin | None = None

    def run(self) -> Selected:
        for index, step in enumerate(self._block.steps):
            self._origin = step.origin
            if (operand := self._step(index, step)) is not None:
                self._operands[index] = operand
                self._steps.setdefault(operand, index)
                last = self._code.ops[-1] if self._code.ops else None
                if last and last.result == operand.value and operand.shift == "ror":
                    last.holds = last.holds or ((index, -operand.amount),)
        self._origin = Origin(None, "move on")
        advances = list(self._block.advances)
        if self._code.draws and not self._polls:
            advances.insert(0, (RANDOM, WORD_BYTES * self._block.random_words))
        for cursor, distance in advances:
            pointer = self._pointer(cursor)
            for opcode, amount in thumb.offset_steps(distance):
                pointer = self._emit(opcode, pointer, immediate=amount)
            self._store(pointer, cursor_place(cursor))
        self._code.ops = tidied(self._code.ops)
        return self._code

    def _step(self, index: int, step: Step) -> _Operand | None:
        match step.op:
            case ShareOp.LOAD:
                assert step.place is not None
                if step.operands and (cursor := step.place.cursor):
                    self._point(cursor, self._operand(step.operands[0]))
                return _Operand(self._in_memory(step.place))
            case ShareOp.STORE:
                assert step.place is not None
                self._store(self._apply_shift(self._operand(step.operands[0])), step.place)
            case ShareOp.RANDOM:
                place = Place(RANDOM, WORD_BYTES * len(self._code.draws), RANDOM)
                self._code.draws[place.offset] = (index,)
                if self._polls:
                    return _Operand(self._emit(thumb.DRAW, place=place._replace(cursor=None)))
                return _Operand(self._emit(thumb.LDR, self._pointer(RANDOM), place=place))
            case ShareOp.ROTATE:
                return self._rotate(step)
            case ShareOp.ADD | ShareOp.DECLASSIFY:
                a, b = (self._apply_shift(self._operand(step.operands[end])) for end in (0, -1))
                opcode = thumb.ADD if step.op is ShareOp.ADD else thumb.WITH_REGISTER["and"]
                return _Operand(self._emit(opcode, a, b))
            case ShareOp.XOR | ShareOp.AND:
                name = "eor" if step.op is ShareOp.XOR else "and"
                left, right = step.operands
                if (constant := self._block.constant_at(right)) is not None:
                    return self._with_constant(name, self._operand(left), constant)
                return self._logic(name, self._operand(left), self._operand(right))
        return None

    def _operand(self, index: int) -> _Operand:
        known = self._block.constant_at(index)
        return self._operands[index] if known is None else self._constant(known)

    def _constant(self, constant: int) -> _Operand:
        if constant not in self._constants:
            value = self._constants[constant] = next(self._names)
            self._code.constants[value] = thumb.load_constant(value, constant)
        return _Operand(self._constants[constant])

    def _in_memory(self, place: Place) -> int:
        if place.cursor:
            self._pointer(place.cursor)
        value = next(self._names)
        self._code.in_memory[value] = place
        return value

    def _pointer(self, cursor: str) -> int:
        if cursor not in self._code.pointers:
            self._code.pointers[cursor] = self._in_memory(cursor_place(cursor))
        return self._code.pointers[cursor]

    def _point(self, cursor: str, offset: _Operand) -> None:
        if cursor not in self._code.pointers:
            if not (self._folds_shifts and offset.shift == "ror"):
                offset = _Operand(self._apply_shift(offset))
            opcode = thumb.ABOVE_SP_ROTATED if offset.amount else thumb.ABOVE_SP
            self._code.pointers[cursor] = self._emit(opcode, offset.value, immediate=offset.amount)

    def _emit(
        self, opcode: Opcode, *sources: int, immediate: int = 0, place: Place | None = None
    ) -> int:
        value = next(self._names)
        self._code.ops.append(Op(opcode, value, sources, immediate, place, self._origin))
        return value

    def _store(self, value: int, place: Place) -> None:
        base = (self._pointer(place.cursor),) if place.cursor else ()
        opcode = thumb.STRB if place.unaligned else thumb.STR
        self._code.ops.append(Op(opcode, None, (value, *base), 0, place, self._origin))

    def _apply_shift(self, operand: _Operand) -> int:
        if not operand.amount:
            return operand.value
        if operand not in self._applied:
            opcode = thumb.SHIFT[operand.shift]
            self._applied[operand] = self._emit(opcode, operand.value, immediate=operand.amount)
            self._code.ops[-1].holds = ((self._steps[operand], 0),)
        return self._applied[operand]

    def _only_rotated(self, operand: _Operand) -> _Operand:
        """Apply what is pending, unless it is a rotation, which commutes with XOR and AND.

        With packed shares it must be by whole lanes, or other operands would straddle the lanes.
        """
        lane_bits = self._block.register.lane_bits
        aligned = lane_bits == 32 or operand.amount % lane_bits == 0
        if operand.shift == "ror" and aligned and operand not in self._applied:
            return operand
        return _Operand(self._apply_shift(operand))

    def _rotate(self, step: Step) -> _Operand:
        source, amount = self._block.steps[step.operands[0]], step.value
        if source.op is ShareOp.AND:  # a mask that drops just the bits that would wrap round
            shifts = {
                ONES >> amount << amount: (amount, "lsr"),
                (1 << amount) - 1: (32 - amount, "lsl"),
            }
            if shift := shifts.get(self._block.constant_at(source.operands[1]) or 0):
                return _Operand(self._apply_shift(self._operand(source.operands[0])), *shift)
        operand = self._only_rotated(self._operand(step.operands[0]))
        return _Operand(operand.value, (operand.amount + amount) % 32)

    def _with_constant(self, name: str, operand: _Operand, constant: int) -> _Operand:
        value, pending, _ = self._only_rotated(operand)
        turned = rotate_right(constant, -pending, 32)
        if name == "eor" and constant == ONES:
            result = self._emit(thumb.MVN, value)
            self._inverse_of[result] = value
        elif thumb.is_immediate(turned):
            result = self._emit(thumb.WITH_IMMEDIATE[name], value, immediate=turned)
        elif name == "and" and thumb.is_immediate(turned ^ ONES):
            result = self._emit(thumb.WITH_IMMEDIATE["bic"], value, immediate=turned ^ ONES)
        else:
            return self._logic(name, self._constant(constant), _Operand(value, pending))
        return _Operand(result, pending)

    def _logic(self, name: str, a: _Operand, b: _Operand) -> _Operand:
        if not self._folds_shifts:
            a, b = _Operand(self._apply_shift(a)), _Operand(self._apply_shift(b))
        elif a.amount and b.amount:  # only the second operand goes through the shifter
            if a.shift != "ror" or b in self._applied:
                a, b = b, a
            a = self._only_rotated(a)
        elif a.amount:
            a, b = b, a
        if a.amount and b.shift != "ror":
            a, b = _Operand(self._apply_shift(b)), a
        if name == "and":
            if a.value in self._inverse_of and b.shift == "ror" and not b.amount:
                a, b = b, a
            if b.value in self._inverse_of and b.shift == "ror":
                name, b = "bic", b._replace(value=self._inverse_of[b.value])
        # A rotation pending on the first operand stays pending on the result.
        amount = (b.amount - a.amount) % 32
        opcode = thumb.WITH_SHIFT[name, b.shift] if amount else thumb.WITH_REGISTER[name]
        return _Operand(self._emit(opcode, a.value, b.value, immediate=amount), a.amount)
