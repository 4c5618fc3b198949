"""Follow the latches and buses while a block is put in order, and choose the operands' places.

Which way round an instruction takes its operands matters to the next one too. So both ways are
kept open, each with the choices that led to it, until one of them spares a clearing instruction.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Op, Unit
from maskc.backend.hardening.contents import Known
from maskc.backend.hardening.guard import (
    DIRTY,
    PUBLIC,
    Guard,
    Inputs,
    Latches,
    Memory,
    after,
    results,
)

_Swaps = tuple[int, "_Swaps"] | None
"""The instructions whose operands change places, latest first."""


class Effects:
    """What each instruction puts into its unit's latches, which no reordering changes."""

    def __init__(self, ops: list[Op], guard: Guard) -> None:
        self.ops = ops
        self.guard = guard
        self.ways: list[list[Inputs]] = []
        self.cleared: set[int] = set()
        """Stores that need a clearing one anyway, for the memory that they overwrite."""
        held: dict[int, Known] = {}
        memory: Memory = {}
        for index, op in enumerate(ops):
            ways = (op, _swapped(op))[: 1 + op.opcode.commutes]
            self.ways.append([guard.inputs(way, held) for way in ways])
            held.update(results(op))
            if op.opcode.unit is Unit.STORE:
                if not guard.may_store(stored := guard.stored(op, held), memory):
                    self.cleared.add(index)
                memory.update(stored)


class Sequence:
    def __init__(self, effects: Effects) -> None:
        self._effects = effects
        self._admits = effects.guard.admits
        self._states: dict[Unit, dict[Latches, _Swaps]] = {unit: {DIRTY: None} for unit in Unit}

    def is_avoidable(self, index: int) -> bool:
        """Whether it would need a clearing instruction if it came next, but perhaps not later."""
        return index not in self._effects.cleared and self._is_blocked(index)

    def _is_blocked(self, index: int) -> bool:
        states = self._states[self._effects.ops[index].opcode.unit]
        ways = self._effects.ways[index]
        return not any(self._admits(latches, inputs) for latches in states for inputs in ways)

    def issue(self, index: int) -> bool:
        """Gives whether it needs a clearing instruction."""
        unit = self._effects.ops[index].opcode.unit
        states = self._states[unit]
        if cleared := index in self._effects.cleared or self._is_blocked(index):
            states = {PUBLIC: next(iter(states.values()))}
        following: dict[Latches, _Swaps] = {}
        self._states[unit] = following
        for latches, swaps in states.items():
            for swapped, inputs in enumerate(self._effects.ways[index]):
                if latches is PUBLIC or self._admits(latches, inputs):
                    following.setdefault(
                        after(latches, inputs), (index, swaps) if swapped else swaps
                    )
        return cleared

    def ops(self) -> list[Op]:
        """In their first order."""
        ops, swaps = list(self._effects.ops), next(iter(self._states[Unit.ALU].values()))
        while swaps:
            index, swaps = swaps
            ops[index] = _swapped(ops[index])
        return ops


def _swapped(op: Op) -> Op:
    return replace(op, sources=op.sources[::-1])
