"""Put hardened code in an order that needs few clearing instructions."""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Op, Spilled
from maskc.backend.hardening.guard import Guard
from maskc.backend.hardening.sequence import Effects, Sequence
from maskc.backend.steps.list_scheduling import Dependences

_WINDOW = 20


def with_few_clears(block: Spilled, guard: Guard | None) -> Spilled:
    if not guard or guard.precharges:
        return block
    ranking = _FewClears(block.ops, Sequence(Effects(block.ops, guard)))
    order, ops = Dependences(block).order(ranking, _WINDOW), ranking.sequence.ops()
    return replace(block, ops=[ops[index] for index in order])


class _FewClears:
    def __init__(self, ops: list[Op], sequence: Sequence) -> None:
        self.sequence = sequence
        self._units = [op.opcode.unit for op in ops]

    def release(self, index: int) -> None:
        pass

    def rank(self, index: int, first: int) -> int:
        """Prefer the oldest instruction's unit, and put off what needs an avoidable clear."""
        if self.sequence.is_avoidable(index):
            return 2
        return 0 if self._units[index] is self._units[first] else 1

    def issue(self, index: int) -> None:
        self.sequence.issue(index)
