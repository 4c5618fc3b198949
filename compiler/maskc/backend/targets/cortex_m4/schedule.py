"""Move loads and stores to where the core's timing model makes them cheapest.

Assumes spilled code, and ensures that it still fits the registers. Arithmetic keeps its order.
This gathers loads into runs, and puts a store at the end of a run, where it is free. Under
precharge no load passes a load, and no store a store. Code that is hardened by the rule is left to
a search, which weighs these cycles against clearing instructions.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from maskc.backend.code import Op, Spilled, Unit
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.cortex_m4 import bursts
from maskc.backend.targets.cortex_m4.timing import overlap
from maskc.backend.targets.scalar.schedule import with_few_clears

_WINDOW = 20


def schedule(block: Spilled, guard: Guard | None, width: int) -> Spilled:
    if guard and not guard.precharges:
        return with_few_clears(block, guard, width, overlap)
    scheduler = _Scheduler(block, keeps_order=guard is not None)
    for unit in (Unit.LOAD, Unit.STORE, Unit.LOAD):
        scheduler.improve(unit)
    return replace(block, ops=scheduler.ops if guard else bursts.mark(scheduler.ops))


class _Scheduler:
    def __init__(self, block: Spilled, keeps_order: bool) -> None:
        self._keeps_order = keeps_order
        self.ops = list(block.ops)
        self._registers = block.registers
        self._last_user = {source: op for op in self.ops for source in op.sources}
        self._on_entry = sum(argument in self._last_user for argument in block.arguments)
        self._live = [0] * len(self.ops)
        """How many values are live after each instruction."""
        self._count_live(0, len(self.ops))

    def improve(self, unit: Unit) -> None:
        for index in range(len(self.ops)):
            if self.ops[index].opcode.unit is unit:
                self._move(index, self._best_position(index))

    def _conflict(self, first: Op, second: Op) -> bool:
        if first.result in second.sources or (first.opcode.polls and second.writes_through_pointer):
            return True
        if first.place is None or second.place is None:
            return False
        same_bus = self._keeps_order and first.opcode.unit is second.opcode.unit
        return same_bus or first.place.cell == second.place.cell

    def _best_position(self, index: int) -> int:
        ops, op = self.ops, self.ops[index]
        best, lowest = index, self._cost_between(op, index - 1, index + 1)
        for position in self._earlier(index):
            cost = self._cost_between(op, position - 1, position)
            # At equal cost a load follows the one before it, so that a whole run can move up.
            follows = position > 0 and ops[position - 1].opcode.unit is op.opcode.unit is Unit.LOAD
            leads = best == index == position + 1 and ops[position].opcode.unit is Unit.STORE
            if cost < lowest or (cost == lowest and best == index and (follows or leads)):
                best, lowest = position, cost
        for position in self._later(index):
            if (cost := self._cost_between(op, position, position + 1)) < lowest:
                best, lowest = position, cost
        return best

    def _cost_between(self, op: Op, before: int, after: int) -> int:
        """What it costs to have `op` between two instructions, beyond its own cycles."""
        ops = self.ops
        if before < 0:
            return overlap(op, ops[after]) if after < len(ops) else 0
        if after >= len(ops):
            return overlap(ops[before], op)
        first, second = ops[before], ops[after]
        return overlap(first, op) + overlap(op, second) - overlap(first, second)

    def _earlier(self, index: int) -> Iterator[int]:
        op = self.ops[index]
        growth = 0 if op.result is None else 1
        for position in range(index - 1, max(index - _WINDOW, 0) - 1, -1):
            if self._conflict(self.ops[position], op):
                return
            if max(self._live[position], self._live_before(position)) + growth > self._registers:
                return
            yield position

    def _later(self, index: int) -> Iterator[int]:
        """The positions that a store can sink to, although its sources then stay live longer."""
        op = self.ops[index]
        if op.result is not None:
            return
        ended = {op}
        for position in range(index + 1, min(index + 1 + _WINDOW, len(self.ops))):
            ended.add(self.ops[position])
            growth = sum(self._last_user[source] in ended for source in op.sources)
            full = self._live[position] + growth > self._registers
            if full or self._conflict(op, self.ops[position]):
                return
            yield position

    def _live_before(self, index: int) -> int:
        return self._live[index - 1] if index else self._on_entry

    def _move(self, index: int, position: int) -> None:
        if position == index:
            return
        start, stop = min(index, position), max(index, position) + 1
        window = self.ops[start:stop]
        op = window.pop(index - start)
        window.insert(position - start, op)
        self.ops[start:stop] = window
        for source in op.sources:
            if self._last_user[source] in window:
                self._last_user[source] = next(o for o in reversed(window) if source in o.sources)
        self._count_live(start, stop)

    def _count_live(self, start: int, stop: int) -> None:
        live = self._live_before(start)
        for index in range(start, stop):
            op = self.ops[index]
            if op.result is not None:
                live += 1
            live -= sum(self._last_user[source] is op for source in set(op.sources))
            self._live[index] = live
