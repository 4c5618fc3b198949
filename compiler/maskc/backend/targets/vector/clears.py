"""Clearing instructions. None reads a share, as `veor q0, q0, q0` would."""

from __future__ import annotations

from maskc.backend import frame
from maskc.backend.code import Op
from maskc.backend.halves import cells, is_pair
from maskc.backend.targets.vector.instructions import Q, VectorSet, width
from maskc.ir.shares import cursor_place


class VectorClears:
    def __init__(self, vectors: VectorSet) -> None:
        self._vectors = vectors
        self._zeros = vectors.quads[-1]
        """Hardened code keeps it for them."""

    def opening(self) -> list[Op]:
        return [Op(self._vectors.rows.fill[Q], self._zeros, clears=True)]

    def latches(self, op: Op, register: int | None) -> Op:
        assert op.result is not None
        zeros = self._zeros_like(op.result)
        result = zeros if register is None else register
        return Op(self._vectors.rows.and_[width(zeros)], result, (zeros, zeros), clears=True)

    def load(self, register: int) -> Op:
        place = cursor_place(frame.ZEROS)
        return Op(self._vectors.load[width(register)], register, place=place, clears=True)

    def store(self, op: Op) -> Op:
        return Op(op.opcode, None, (self._zeros_like(op.sources[0]),), place=op.place, clears=True)

    def _zeros_like(self, operand: int) -> int:
        return self._zeros if is_pair(operand) else cells(self._zeros)[0]
