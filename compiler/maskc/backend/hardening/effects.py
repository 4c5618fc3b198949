"""What the instructions of a block do to the latches and buses, for a scheduler to follow."""

from __future__ import annotations

from maskc.backend.code import Op, Unit
from maskc.backend.hardening.contents import Known
from maskc.backend.hardening.guard import Effect, Guard, Inputs, Memory, results


class Effects:
    """What each instruction puts into the latches, which no reordering changes."""

    def __init__(self, ops: list[Op], guard: Guard) -> None:
        self.ops = ops
        self.guard = guard
        self.ways: list[list[Effect]] = []
        self.cleared: set[int] = set()
        """Stores that need a clearing one anyway, for the memory that they overwrite."""
        held: dict[int, Known] = {}
        memory: Memory = {}
        reached: dict[Unit, set[int]] = {unit: set() for unit in Unit}
        for index, op in enumerate(ops):
            may_swap = op.opcode.commutes and not op.opcode.two_address
            ways = (op, swapped_operands(op)) if may_swap else (op,)
            self.ways.append([guard.effect(way, held) for way in ways])
            reached[op.opcode.unit].update(part // 2 for part, _ in self.ways[-1][0].writes)
            held.update(results(op))
            if op.opcode.unit is Unit.STORE:
                if not guard.may_store(stored := guard.stored(op, held), memory):
                    self.cleared.add(index)
                memory.update(stored)
        self.clears: dict[Unit, Inputs] = {
            unit: tuple((2 * latch + half, None) for latch in latches for half in (0, 1))
            for unit, latches in reached.items()
        }
        """What a clear of each unit does. It is taken to reach every latch that its unit does."""


def swapped_operands(op: Op) -> Op:
    return op.on(op.result, op.sources[::-1])
