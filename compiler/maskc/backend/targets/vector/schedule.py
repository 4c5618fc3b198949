"""Interleave a block's instructions, so that both NEON pipes have work in every cycle.

The instruction that can issue first comes next. In hardened code, one that needs a clearing
instruction counts as later by that.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Op, Spilled
from maskc.backend.hardening.effects import Effects
from maskc.backend.hardening.guard import Guard
from maskc.backend.steps.dependences import Dependences
from maskc.backend.targets.vector.latches import LatchHistory
from maskc.backend.targets.vector.list_scheduling import in_order
from maskc.backend.targets.vector.pipes import Demand, IssueStage, demand_of

_WINDOWS, _HARDENED_WINDOWS = (16, 32), (8, 16)
"""How far to look ahead. Both are tried: a wide window finds more work, but fills registers, and
breaks up the order in which a gadget needs few clears."""


def schedule(block: Spilled, guard: Guard | None, _: int) -> Spilled:
    graph = Dependences(block)
    effects = Effects(block.ops, guard) if guard else None
    demands = list(map(demand_of, block.ops))

    def attempt(window: int) -> tuple[int, list[int], list[Op]]:
        pipes = _Pipes(demands, LatchHistory(effects) if effects else None)
        order = in_order(graph, pipes, window)
        return pipes.stage.last, order, pipes.latches.ops() if pipes.latches else block.ops

    _, order, ops = min(
        map(attempt, _HARDENED_WINDOWS if guard else _WINDOWS), key=lambda each: each[:2]
    )
    return replace(block, ops=[ops[index] for index in order])


class _Pipes:
    def __init__(self, demands: list[Demand], latches: LatchHistory | None) -> None:
        self.stage = IssueStage()
        self.latches = latches
        self._demands = demands
        self._ready_at = [0] * len(demands)

    def release(self, index: int) -> None:
        self._ready_at[index] = self.stage.operands_ready(self._demands[index])

    def rank(self, index: int) -> int:
        """How long the instruction would wait if it came next, in half cycles."""
        last, unpaired, demand = self.stage.last, self.stage.unpaired, self._demands[index]
        can_pair = unpaired and unpaired.pipe != demand.pipe
        start = max(self._ready_at[index], last if can_pair else last + 1)
        rank = 2 * (start - (last if unpaired else last + 1))
        if demand.cycles > 1 and start > last:
            rank += 1  # a long instruction that opens a cycle keeps the other pipe out of it
        if self.latches and self.latches.is_avoidable(index):
            rank += 3
        return rank

    def issue(self, index: int) -> None:
        demand = self._demands[index]
        if self.latches and self.latches.issue(index):
            self.stage.issue(Demand(demand.pipe), 0)
        self.stage.issue(demand, self._ready_at[index])
