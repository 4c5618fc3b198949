"""Clearing instructions. None reads a share, as `eor r0, r0, r0` would."""

from __future__ import annotations

from maskc.backend.code import Op
from maskc.backend.frame import ZEROS
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import SP
from maskc.ir.shares import cursor_place


class WithStackPointer:
    """Any public value clears as well as zero does, and this one takes no register."""

    zero = SP

    def opening(self) -> list[Op]:
        return []

    def latches(self, op: Op, register: int | None) -> Op:
        return Op(
            thumb.CMP_IMMEDIATE if register is None else thumb.ADDW, register, (SP,), clears=True
        )

    def load(self, register: int) -> Op:
        return Op(thumb.LDR, register, place=cursor_place(ZEROS), clears=True)

    def store(self, op: Op) -> Op:
        return Op(thumb.STR, None, (self.zero, *op.sources[1:]), place=op.place, clears=True)


class WithZero(WithStackPointer):
    zero = 12

    def opening(self) -> list[Op]:
        return [Op(thumb.MOV_IMMEDIATE, self.zero, clears=True)]

    def latches(self, op: Op, register: int | None) -> Op:
        return Op(thumb.MOV_IMMEDIATE, register, clears=True)


def clears_for(guard: Guard) -> WithStackPointer:
    return WithZero() if guard.precharges else WithStackPointer()
