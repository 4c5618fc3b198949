"""An issue stage that takes instructions in order, and up to two in a cycle."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from maskc.backend.code import Op
from maskc.backend.halves import HIGH, cells
from maskc.backend.targets.vector.instructions import VectorOpcode

FLAGS = -1
EITHER = ""
"""As a pipe: there are two of it."""

Stages = tuple[tuple[int, int], ...]


class Demand(NamedTuple):
    """What one instruction needs of an issue stage."""

    pipe: str
    cycles: int = 1
    reads: Stages = ()
    writes: Stages = ()
    """Cells, each with its stage."""


class IssueStage:
    """Instructions for two pipes can share a cycle. A long one shares its first and its last."""

    def __init__(self, last: int = -1, lone: Demand | None = None, ready: Stages = ()) -> None:
        self.last = last
        """The latest cycle in which something issues."""
        self.lone = lone
        """What issues then, if there is room beside it."""
        self.ready = dict(ready)

    def operands_ready(self, demand: Demand) -> int:
        ready = self.ready
        return max(
            [ready[cell] - stage for cell, stage in demand.reads if cell in ready],
            default=self.last,
        )

    def has_room_for(self, demand: Demand) -> bool:
        lone = self.lone
        if lone is None or lone.pipe == demand.pipe != EITHER:
            return False
        return not any(a == b != FLAGS for a, _ in lone.writes for b, _ in demand.writes)

    def issue(self, demand: Demand, earliest: int) -> int:
        start = max(earliest, self.last + (not self.has_room_for(demand)))
        self.lone = None if start == self.last and demand.cycles == 1 else demand
        self.last = start + demand.cycles - 1
        for cell, stage in demand.writes:
            self.ready[cell] = start + stage + 1
        return start

    def seen_from(self, now: int) -> tuple[int, Demand | None, Stages]:
        """The arguments for a stage that behaves alike, with `now` as cycle 0."""
        pending = sorted((cell, at - now) for cell, at in self.ready.items() if at > self.last)
        return self.last - now, self.lone, tuple(pending)


def demand_of(op: Op) -> Demand:
    """Of an instruction of the vector unit."""
    assert isinstance(op.opcode, VectorOpcode)
    pipe, cycles, reads, result, staggered = op.opcode.usage

    def staged(operand: int, stage: int) -> Iterator[tuple[int, int]]:
        return ((cell, stage + (staggered and bool(cell & HIGH))) for cell in cells(operand))

    sources = zip(op.sources, reads, strict=False)  # a base register is the core's business
    written = () if op.result is None else staged(op.result, result)
    return Demand(pipe, cycles, tuple(s for pair in sources for s in staged(*pair)), (*written,))
