"""Put hardened code in an order that needs few clears and stalls, by a beam search.

Assumes spilled code, whose order fits the registers. Each step extends the best orders so far by
one instruction, from a window on the old order. One may overtake others only if the rest of that
order then still fits, so this never adds a spill and never gets stuck. The search knows the latches
and buses; what a result overwrites in its register is left to assignment.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from maskc.backend.code import Op, Spilled, Unit
from maskc.backend.hardening.effects import Effects, swapped_operands
from maskc.backend.hardening.guard import Guard, Latches, after
from maskc.backend.steps.dependences import Dependences

Stall = Callable[[Op, Op], int]
"""The cycles that the second instruction loses, or saves if negative, by following the first."""

_NARROW, _WIDE, _WIDE_FROM = 14, 32, 32
"""The window for a narrow beam and for a wide one, and the width from which a beam is wide."""
_CYCLE = 100
_LATENESS = 3
"""What it costs to overtake one instruction, so that equally good orders stay near the old one."""
_USUAL_COST = {Unit.LOAD: -40, Unit.STORE: 100}
_USUAL_IN_A_GADGET = 25
"""What instructions tend to cost in a good order. Orders are compared by their cost beyond that,
or the best would seem to be those that have put off the dear instructions."""

_Path = tuple[int, int, "_Path"] | None
"""The latest instruction, whether its operands change places, and all before it."""
_State = tuple[int, int, int]
"""The instructions that are done, as bits; the number of the latches' contents; the latest unit."""
_Best = tuple[int, int, _Path]
"""The best way to a state: its cost, the registers that it leaves free, and its order."""


def with_few_clears(
    block: Spilled, guard: Guard | None, width: int, stall: Stall = lambda first, second: 0
) -> Spilled:
    if not guard or guard.precharges:
        return block
    return replace(block, ops=_Beam(block, guard, stall).best_order(width))


class _Beam:
    def __init__(self, block: Spilled, guard: Guard, stall: Stall) -> None:
        self._ops = block.ops
        self._stall = cache(stall)
        self._costs = [_LATENESS * index - _usual_cost(op) for index, op in enumerate(block.ops)]
        self._effects = Effects(block.ops, guard)
        self._pressure = _Pressure(block)
        self._latches = [guard.dirty]
        self._numbers = {guard.dirty: 0}
        self._ways: dict[tuple[int, int], list[tuple[int, int, int]]] = {}

    def best_order(self, width: int) -> list[Op]:
        ops, window = self._ops, _WIDE if width >= _WIDE_FROM else _NARROW
        units = [op.opcode.unit.value for op in ops]
        is_transfer = [op.opcode.unit is not Unit.ALU for op in ops]
        beam: list[tuple[_State, _Best]] = [((0, 0, 0), (0, self._pressure.free, None))]
        for _ in ops:
            following: dict[_State, _Best] = {}
            ready: dict[int, list[tuple[int, int]]] = {}
            for (done, latches, _), (cost, free, path) in beam:
                if done not in ready:
                    ready[done] = self._pressure.ready(done, free, window)
                for index, growth in ready[done]:
                    start, now_done = cost, done | 1 << index
                    if path and is_transfer[index]:
                        start += _CYCLE * self._stall(ops[path[0]], ops[index])
                    ways = self._ways.get((latches, index)) or self._find_ways(latches, index)
                    for swaps, more, left in ways:
                        state = now_done, left, units[index]
                        if (best := following.get(state)) is None or start + more < best[0]:
                            following[state] = start + more, free - growth, (index, swaps, path)
            beam = sorted(following.items(), key=lambda each: each[1][0])[:width]
        order, path = [], beam[0][1][2]
        while path:
            index, swaps, path = path
            order.append(swapped_operands(ops[index]) if swaps else ops[index])
        return order[::-1]

    def _find_ways(self, latches: int, index: int) -> list[tuple[int, int, int]]:
        """For each order of the operands: whether it is the other, its cost, and the latches."""
        effects, op, before = self._effects, self._ops[index], self._latches[latches]
        found = self._ways[latches, index] = []
        for swaps, way in enumerate(effects.ways[index]):
            cost, writes = self._costs[index], way.writes
            if index in effects.cleared or not effects.guard.admits(before, way):
                cost, writes = cost + _CYCLE, effects.clears[op.opcode.unit] + writes
            found.append((swaps, cost, self._number(after(before, writes))))
        return found

    def _number(self, latches: Latches) -> int:
        number = self._numbers.setdefault(latches, len(self._latches))
        if number == len(self._latches):
            self._latches.append(latches)
        return number


def _usual_cost(op: Op) -> int:
    is_in_a_gadget = any(content and content.heads is None for content in op.contents)
    return _USUAL_COST.get(op.opcode.unit, _USUAL_IN_A_GADGET if is_in_a_gadget else 0)


class _Pressure:
    """Which instructions may come next. Sets of instructions are bits."""

    def __init__(self, block: Spilled) -> None:
        graph = Dependences(block)
        self._needs = [0] * len(block.ops)
        users: dict[int, int] = defaultdict(int)
        for index, values in enumerate(graph.values):
            for follower in graph.followers[index]:
                self._needs[follower] |= 1 << index
            for value in values:
                users[value] |= 1 << index
        self.free = block.registers - len(users.keys() & block.arguments)
        self._made = [
            sum(not users[v] & (1 << index) - 1 and v not in block.arguments for v in values)
            for index, values in enumerate(graph.values)
        ]
        self._other_users = [
            [users[value] ^ 1 << index for value in values]
            for index, values in enumerate(graph.values)
        ]

    def ready(self, done: int, free: int, window: int) -> list[tuple[int, int]]:
        """Each with the number of registers that it takes, or frees if negative."""
        first = (~done & done + 1).bit_length() - 1
        found, taken, most_taken = [], 0, 0
        waiting = later = ~done
        for index in range(first, min(first + window, len(self._needs))):
            if done >> index & 1:
                continue
            others = self._other_users[index]
            if not self._needs[index] & waiting:
                growth = self._made[index]
                for users in others:
                    growth -= not users & waiting
                if index == first or most_taken + growth <= free:
                    found.append((index, growth))
            later ^= 1 << index
            taken += self._made[index]
            for users in others:
                taken -= not users & later
            if taken > most_taken:
                most_taken = taken
        return found
