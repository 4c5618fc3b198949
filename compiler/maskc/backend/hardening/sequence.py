"""Follow the latches and buses while a block is put in order, and choose the operands' places.

Which way round an instruction takes its operands matters to the next one too. So both ways are
kept open, each with the choices that led to it, until one of them spares a clearing instruction.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Op, Unit
from maskc.backend.hardening.contents import Known
from maskc.backend.hardening.guard import Effect, Guard, Inputs, Latches, Memory, after, results

_Swaps = tuple[int, "_Swaps"] | None
"""The instructions whose operands change places, latest first."""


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


class Sequence:
    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self._admits = effects.guard.admits
        self._states: dict[Latches, _Swaps] = {effects.guard.dirty: None}

    def is_avoidable(self, index: int) -> bool:
        """Whether it would need a clearing instruction if it came next, but perhaps not later."""
        return index not in self._effects.cleared and self._is_blocked(index)

    def _is_blocked(self, index: int) -> bool:
        ways = self._effects.ways[index]
        return not any(self._admits(latches, way) for latches in self._states for way in ways)

    def issue(self, index: int) -> bool:
        """Take an instruction as the next, and tell whether it needs a clear before it."""
        effects, states = self._effects, self._states
        cleared = index in effects.cleared or self._is_blocked(index)
        self._states = {}
        for latches, swaps in states.items():
            if cleared:
                latches = after(latches, effects.clears[effects.ops[index].opcode.unit])
            for swapped, way in enumerate(effects.ways[index]):
                if cleared or self._admits(latches, way):
                    choices = (index, swaps) if swapped else swaps
                    self._states.setdefault(after(latches, way.writes), choices)
        return cleared

    def ops(self) -> list[Op]:
        """The instructions in their original order, with the operands swapped as was best."""
        ops, swaps = list(self._effects.ops), next(iter(self._states.values()))
        while swaps:
            index, swaps = swaps
            ops[index] = swapped_operands(ops[index])
        return ops


def swapped_operands(op: Op) -> Op:
    return replace(op, sources=op.sources[::-1])
