"""Choose a scalar core's instructions for a block.

Shifts and rotations are not executed but remembered. A barrel shifter then does them for free, and
on other cores they merge or cancel. Every value computed is a step of the block, a rotation of one,
or one of the two shifts that make a rotation.
"""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from maskc.backend.code import Op, Opcode, Selected
from maskc.backend.steps.tidy import tidied
from maskc.backend.targets.scalar.instructions import ONES, ScalarSet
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

_MOST_REMADE = 2
"""A constant of more instructions is made once, and spilled like any value."""


class _Operand(NamedTuple):
    """A value, and a shift that is still to be applied to it."""

    value: int
    amount: int = 0
    shift: str = "ror"


def select(core: ScalarSet, block: Block, arguments: int, harden: str = "none") -> Selected:
    # Under `strict` the operands meet before the shift, in a value that the gadget does not have.
    return _Selector(core, block, arguments, bool(core.shifted) and harden != "strict").run()


class _Selector:
    def __init__(self, core: ScalarSet, block: Block, arguments: int, folds_shifts: bool) -> None:
        self._core = core
        self._folds_shifts = folds_shifts
        self._block = block
        self._draw = None if block.kind is BlockKind.UNMASKED else core.draw
        self._in_gadgets = {index for use in block.gadgets for index in use.steps}
        self._names = count()
        given = {parameter(number): next(self._names) for number in range(arguments)}
        self._code = Selected(pointers=given, arguments=tuple(given.values()), parameters=arguments)
        self._operands: dict[int, _Operand] = {}
        self._steps: dict[_Operand, int] = {}
        self._held: dict[int, tuple[int, int]] = {}
        """For a value: the step that it holds, and its right rotation."""
        self._possible = block.possible_bits()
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
                if operand.shift == "ror":
                    self._held.setdefault(operand.value, (index, -operand.amount))
                last = self._code.ops[-1] if self._code.ops else None
                if last and last.result == operand.value and operand.shift == "ror":
                    last.holds = last.holds or ((index, -operand.amount),)
        self._origin = Origin(None, "move on")
        advances = list(self._block.advances)
        if self._code.draws and not self._draw:
            advances.insert(0, (RANDOM, WORD_BYTES * self._block.random_words))
        for cursor, distance in advances:
            pointer = self._pointer(cursor)
            for opcode, amount in self._core.offset_steps(distance):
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
                if self._draw:
                    return _Operand(self._emit(self._draw, place=place._replace(cursor=None)))
                return _Operand(self._emit(self._core.load, self._pointer(RANDOM), place=place))
            case ShareOp.ROTATE:
                return self._rotate(step)
            case ShareOp.ADD | ShareOp.DECLASSIFY:
                a, b = (self._apply_shift(self._operand(step.operands[end])) for end in (0, -1))
                opcode = self._core.add if step.op is ShareOp.ADD else self._core.logic["and"]
                return _Operand(self._emit(opcode, a, b))
            case ShareOp.XOR | ShareOp.AND:
                name = "eor" if step.op is ShareOp.XOR else "and"
                left, right = step.operands
                if (constant := self._block.constant_at(right)) is not None:
                    return self._with_constant(name, self._operand(left), constant)
                both = self._operand(left), self._operand(right)
                if name == "eor" and not (self._core.shifted or index in self._in_gadgets):
                    return self._sum_in_step(*both)
                return self._logic(name, *both)
        return None

    def _operand(self, index: int) -> _Operand:
        known = self._block.constant_at(index)
        return self._operands[index] if known is None else self._constant(known)

    def _constant(self, constant: int) -> _Operand:
        if constant not in self._constants:
            value = self._constants[constant] = next(self._names)
            op = self._core.load_constant(value, constant)
            if op.opcode.instructions > _MOST_REMADE:
                self._code.ops.append(op)
            else:
                self._code.constants[value] = op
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
            opcode = self._core.above_sp_rotated if offset.amount else self._core.above_sp
            assert opcode
            self._code.pointers[cursor] = self._emit(opcode, offset.value, immediate=offset.amount)

    def _emit(
        self, opcode: Opcode, *sources: int, immediate: int = 0, place: Place | None = None
    ) -> int:
        value = next(self._names)
        self._code.ops.append(Op(opcode, value, sources, immediate, place, self._origin))
        return value

    def _store(self, value: int, place: Place) -> None:
        base = (self._pointer(place.cursor),) if place.cursor else ()
        opcode = self._core.store_byte if place.unaligned else self._core.store
        self._code.ops.append(Op(opcode, None, (value, *base), 0, place, self._origin))

    def _apply_shift(self, operand: _Operand) -> int:
        if not operand.amount:
            return operand.value
        if operand not in self._applied:
            shifts = self._shifts(operand)
            parts = [self._emit(opcode, operand.value, immediate=n) for opcode, n in shifts]
            value = self._emit(self._core.logic["eor"], *parts) if parts[1:] else parts[0]
            if operand in self._steps:
                held = self._steps[operand], 0
            else:
                step, rotation = self._held[operand.value]
                held = step, rotation + operand.amount
            self._applied[operand], self._held[value] = value, held
            self._code.ops[-1].holds = (held,)
        return self._applied[operand]

    def _shifts(self, operand: _Operand) -> list[tuple[Opcode, int]]:
        """The instructions whose sum is the operand. A rotation may have no bit to take round."""
        shift, amount = self._core.shift, operand.amount
        if self._core.shifted or operand.shift != "ror":
            return [(shift[operand.shift], amount)]
        step, rotation = self._held[operand.value]
        bits = rotate_right(self._possible[step], rotation, 32)
        down, up = (shift["lsr"], amount), (shift["lsl"], 32 - amount)
        if not bits & (1 << amount) - 1:
            return [down]
        if not bits >> amount:
            return [up]
        return [(shift["ror"], amount)] if "ror" in shift else [down, up]

    def _price(self, operand: _Operand) -> int:
        """The instructions that are still needed to apply what is pending."""
        if not operand.amount or operand in self._applied:
            return 0
        shifts = self._shifts(operand)
        return sum(opcode.instructions for opcode, _ in shifts) + len(shifts) - 1

    def _sum_in_step(self, a: _Operand, b: _Operand) -> _Operand:
        """With no barrel shifter: rotate one term to suit the other, if that is no dearer."""
        a, b = self._only_rotated(a), self._only_rotated(b)
        if not (a.amount and b.amount):
            return self._logic("eor", a, b)
        ways = [(x, _Operand(y.value, (y.amount - x.amount) % 32)) for x, y in ((a, b), (b, a))]
        kept, turned = min(ways, key=lambda way: self._price(way[1]))
        if self._price(turned) >= self._price(a) + self._price(b):
            return self._logic("eor", a, b)
        total = self._emit(self._core.logic["eor"], kept.value, self._apply_shift(turned))
        return _Operand(total, kept.amount)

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
            result = self._emit(self._core.invert, value)
            self._inverse_of[result] = value
        elif found := self._core.with_immediate(name, turned):
            result = self._emit(found[0], value, immediate=found[1])
        elif not self._core.shifted:
            result = self._logic(name, _Operand(value), self._constant(turned)).value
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
        if name == "and" and "bic" in self._core.logic:
            if a.value in self._inverse_of and b.shift == "ror" and not b.amount:
                a, b = b, a
            if b.value in self._inverse_of and b.shift == "ror":
                name, b = "bic", b._replace(value=self._inverse_of[b.value])
        # A rotation pending on the first operand stays pending on the result.
        amount = (b.amount - a.amount) % 32
        opcode = self._core.shifted[name, b.shift] if amount else self._core.logic[name]
        return _Operand(self._emit(opcode, a.value, b.value, immediate=amount), a.amount)
