"""Count the cycles of a call, in the target's timing model, when no refill is needed.

The code is constant-time, so its path is known: nothing has to be executed.
"""

from __future__ import annotations

from maskc.backend.code import Op
from maskc.backend.listing import Item, Jump, Procedure, Repeat, Skip
from maskc.backend.target import Target

_NOT_TAKEN = 1


class Stopwatch:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._known: dict[Procedure, int] = {}

    def procedure(self, procedure: Procedure) -> int:
        if procedure not in self._known:
            self._known[procedure] = self._time(procedure.items, None)
        return self._known[procedure]

    def _time(self, items: list[Item], previous: Op | None) -> int:
        """`previous` is the instruction before, or None after a branch: then nothing overlaps."""
        cycles, total = self._target.cycles, 0
        for item in items:
            if isinstance(item, Op):
                total += cycles(item) + (self._target.overlap(previous, item) if previous else 0)
                previous = item
            elif isinstance(item, Repeat):
                total += self._repeat(item, previous)
                previous = None
            elif isinstance(item, Jump):
                total += cycles(item.op) + self.procedure(item.callee)
                previous = None
            elif isinstance(item, Skip):
                total += cycles(item.branch)
                previous = None
        return total

    def _repeat(self, loop: Repeat, previous: Op | None) -> int:
        taken = self._target.cycles(loop.control[-1])
        again, leave = (_NOT_TAKEN + taken, taken) if loop.leaves_early else (taken, _NOT_TAKEN)
        later_turns = (loop.turns - 1) * (again + self._time(loop.body, None))
        return self._time(loop.body, previous) + later_turns + leave
