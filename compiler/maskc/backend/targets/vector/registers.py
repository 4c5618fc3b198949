"""Give values their D and Q registers, which are the same storage under two names.

A gap is a free D register whose other half is taken. Assumes that the values fit, with a D register
to spare if there are D values. Then a Q register can always be had, at worst by moving a D value
into a gap. On AArch64 a D value takes a whole Q register, so there are no gaps.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from maskc.backend import frame
from maskc.backend.code import Op, Unit
from maskc.backend.halves import NUMBER, PAIR, cells, is_pair
from maskc.backend.hardening.clearing import Clearer, clearing
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.vector.instructions import Q, VectorSet, width
from maskc.ir.shares import cursor_place


def assign_registers(vectors: VectorSet, ops: list[Op], guard: Guard | None = None) -> list[Op]:
    if not guard:
        return _Assigner(vectors, ops, None).run()
    clearer = Clearer(guard, _Clears(vectors), vectors.doubles, vectors.writes_halves)
    assigned = _Assigner(vectors, ops, clearer).run() + clearer.closing()
    return clearer.opening() + assigned


class _Assigner:
    def __init__(self, vectors: VectorSet, ops: list[Op], clearer: Clearer | None) -> None:
        self._copy = vectors.copy
        self._ops = ops
        self._clearer = clearer
        self._quads = vectors.quads[:-1] if clearer else vectors.quads
        self._doubles = [cell for quad in self._quads for cell in cells(quad)]
        self._last_user = {source & NUMBER: op for op in ops for source in op.sources}
        self._registers: dict[int, int] = {}
        self._occupants: dict[int, int] = {}
        """The value in each D register that is taken."""

    def run(self) -> list[Op]:
        assigned = []
        for op in self._ops:
            dying = {s & NUMBER for s in op.sources if self._last_user[s & NUMBER] is op}
            new = op.result is not None and op.result & NUMBER not in self._registers
            # Hardened code must be able to leave its sources as they are.
            reusable = set() if self._clearer else dying
            if new and op.result and op.result & PAIR and not self._free_quads(reusable):
                assigned += self._close_gap(reusable)
            placed = replace(op, sources=tuple(map(self._register, op.sources)))
            for value in dying:
                self._release(value)
            assigned += self._place(placed, self._choices(placed))
            if new and op.result is not None and (chosen := assigned[-1].result) is not None:
                self._take(op.result & NUMBER, chosen | PAIR if op.result & PAIR else chosen)
        return assigned

    def _choices(self, op: Op) -> list[int]:
        """The registers that the result of `op` may take, best first."""
        if op.result is None:
            return []
        if op.result & NUMBER in self._registers:
            return [self._register(op.result)]
        if op.result & PAIR:
            return [quad & NUMBER | op.result & PAIR for quad in self._free_quads(set())]
        return self._free_doubles()

    def _place(self, op: Op, choices: list[int]) -> list[Op]:
        if self._clearer:
            return self._clearer.place(op, choices)
        op.result = choices[0] if choices else None
        return [op]

    def _register(self, operand: int) -> int:
        register = self._registers[operand & NUMBER]
        return register & NUMBER | operand & PAIR if operand & PAIR else register

    def _take(self, value: int, register: int) -> None:
        self._registers[value] = register
        self._occupants.update(dict.fromkeys(cells(register), value))

    def _release(self, value: int) -> None:
        for cell in cells(self._registers.pop(value)):
            del self._occupants[cell]

    def _stays(self, cell: int, dying: set[int]) -> bool:
        return cell in self._occupants and self._occupants[cell] not in dying

    def _free_quads(self, dying: set[int]) -> list[int]:
        taken = {cell & NUMBER for cell, value in self._occupants.items() if value not in dying}
        return [quad for quad in self._quads if quad & NUMBER not in taken]

    def _free_doubles(self) -> list[int]:
        """Gaps first, so that whole Q registers stay free."""
        free = (cell for cell in self._doubles if cell not in self._occupants)
        return sorted(free, key=lambda cell: cell ^ PAIR not in self._occupants)

    def _close_gap(self, dying: set[int]) -> list[Op]:
        gap = self._free_doubles()[0]
        lone = next(
            cell
            for cell in self._doubles
            if cell != gap ^ PAIR
            and self._stays(cell, dying)
            and not self._stays(cell ^ PAIR, dying)
        )
        value = self._occupants[lone]
        self._release(value)
        self._take(value, gap)
        return self._place(Op(self._copy, gap, (lone,)), [gap])


class _Clears:
    """Clearing instructions. None reads a share, as `veor q0, q0, q0` would."""

    def __init__(self, vectors: VectorSet) -> None:
        self._vectors = vectors
        self.zeros = vectors.quads[-1]
        """The Q register that hardened code keeps at zero."""

    def opening(self) -> list[Op]:
        return [clearing(Op(self._vectors.rows.fill[Q], self.zeros))]

    def ways(self, op: Op, spare: int | None, public: int | None) -> Iterator[list[Op]]:
        """The units share no latch, so one instruction of the same unit as `op` is enough."""
        if op.result is None:
            yield [clearing(Op(op.opcode, None, (self._like(op.sources[0]),), place=op.place))]
        elif op.opcode.unit is Unit.ALU:
            zeros = self._like(op.result)
            result = zeros if spare is None else spare
            yield [clearing(Op(self._vectors.rows.and_[width(zeros)], result, (zeros, zeros)))]
        elif spare is not None:
            place = cursor_place(frame.ZEROS)
            yield [clearing(Op(self._vectors.load[width(spare)], spare, place=place))]

    def zeroing(self, cell: int) -> Op:
        return Op(self._vectors.rows.fill[Q], cell | PAIR)

    def cost(self, previous: Op | None, ops: list[Op]) -> int:
        return len(ops)

    def _like(self, operand: int) -> int:
        return self.zeros if is_pair(operand) else cells(self.zeros)[0]
