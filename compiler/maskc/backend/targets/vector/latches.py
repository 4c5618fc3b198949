"""Follow the latches and buses while a block is put in order, and choose the operands' places.

Which way round an instruction takes its operands matters to the next one too. So both ways are
kept open, each with the choices that led to it, until one of them spares a clearing instruction.
"""

from __future__ import annotations

from maskc.backend.code import Op
from maskc.backend.hardening.effects import Effects, swapped_operands
from maskc.backend.hardening.guard import Latches, after

_Swaps = tuple[int, "_Swaps"] | None
"""The instructions whose operands change places, latest first."""


class LatchHistory:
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
