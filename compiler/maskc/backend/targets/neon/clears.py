"""Clearing instructions. None reads a share, as `veor q0, q0, q0` would."""

from __future__ import annotations

from maskc.backend import frame
from maskc.backend.code import Op
from maskc.backend.halves import cells, is_pair
from maskc.backend.targets.neon import instructions as neon
from maskc.ir.shares import cursor_place

ZEROS = neon.QUADS[-1]
"""Hardened code keeps it for them."""


class NeonClears:
    def opening(self) -> list[Op]:
        return [Op(neon.VMOV_BYTE[neon.Q], ZEROS, clears=True)]

    def latches(self, op: Op, register: int | None) -> Op:
        assert op.result is not None
        zeros = _zeros_like(op.result)
        result = zeros if register is None else register
        return Op(neon.VAND[neon.width(zeros)], result, (zeros, zeros), clears=True)

    def load(self, register: int) -> Op:
        place = cursor_place(frame.ZEROS)
        return Op(neon.VLD1[neon.width(register)], register, place=place, clears=True)

    def store(self, op: Op) -> Op:
        return Op(op.opcode, None, (_zeros_like(op.sources[0]),), place=op.place, clears=True)


def _zeros_like(operand: int) -> int:
    return ZEROS if is_pair(operand) else cells(ZEROS)[0]
