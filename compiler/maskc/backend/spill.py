"""Add loads, spills and reloads, so that no more values are live than there are registers.

The value needed furthest ahead is evicted (Belady's rule). A value that is still in memory, or is
a constant, leaves without a store. Each reload is a new value, so that every live range is one
interval and assignment cannot fail.
"""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush
from itertools import count

from maskc.backend.code import Op, Selected, Spilled, Unit
from maskc.backend.target import Target
from maskc.ir.shares import SPILL, WORD_BYTES, Place

_CLEAN_BONUS = 2
"""A value that needs no store counts as this many times further away."""


def spill(block: Selected, target: Target, registers: int) -> Spilled:
    spiller = _Spiller(block, target, registers)
    ops = spiller.run()
    return Spilled(ops, tuple(range(len(block.arguments))), registers, _share_slots(ops))


class _Spiller:
    def __init__(self, block: Selected, target: Target, registers: int) -> None:
        self._block = block
        self._target = target
        self._registers = registers
        self._names = count()
        self._position = 0
        self._live = {value: next(self._names) for value in block.arguments}
        self._homes = dict(block.homes)
        self._tenants = {place.cell: value for value, place in block.homes.items()}
        self._ops: list[list[Op]] = [[]]
        """Each instruction, followed by the spills that are later found to belong after it."""
        self._last_touch = dict.fromkeys(block.arguments, 0)
        self._uses: dict[int, list[int]] = defaultdict(list)
        for position in reversed(range(len(block.ops))):
            for value in self._needs(block.ops[position]):
                self._uses[value].append(position)

    def _needs(self, op: Op) -> set[int]:
        """The sources, and the pointers through which they might have to be loaded."""
        places = (self._block.homes.get(value) for value in op.sources)
        cursors = (place.cursor for place in places if place and place.cursor)
        return {*op.sources, *(self._block.pointers[cursor] for cursor in cursors)}

    def run(self) -> list[Op]:
        for position, op in enumerate(self._block.ops):
            self._position = position
            held = set(op.sources)
            if op.opcode.unit is Unit.STORE:
                self._vacate(op, held)
            for value in op.sources:
                self._fetch(value, held, op)
            sources = tuple(self._live[value] for value in op.sources)
            for value in self._needs(op):
                self._uses[value].pop()
                if not self._uses[value]:
                    self._live.pop(value, None)
            self._last_touch.update(dict.fromkeys(op.sources, len(self._ops)))
            self._emit(op, op.result, sources, set())
            if op.opcode.unit is Unit.STORE:
                self._note_store(op)
        return [op for group in self._ops for op in group]

    def _vacate(self, store: Op, held: set[int]) -> None:
        """A value that is still needed must be out of a place before that is overwritten."""
        assert store.place is not None
        tenant = self._tenants.pop(store.place.cell, None)
        if tenant is not None and self._uses[tenant]:
            self._fetch(tenant, held, store)
            del self._homes[tenant]

    def _note_store(self, store: Op) -> None:
        value, place = store.sources[0], store.place
        if place and place.cursor is None and value not in self._homes:
            self._homes[value], self._tenants[place.cell] = place, value

    def _fetch(self, value: int, held: set[int], user: Op) -> None:
        if value in self._live:
            return
        if constant := self._block.constants.get(value):
            self._emit(constant, value, (), held)
            return
        place, base = self._homes[value], []
        if place.cursor:
            pointer = self._block.pointers[place.cursor]
            self._fetch(pointer, held, user)
            base.append(self._live[pointer])
            self._last_touch[pointer] = len(self._ops)
        self._emit(Op(self._target.load, place=place, origin=user.origin), value, (*base,), held)

    def _emit(self, op: Op, value: int | None, sources: tuple[int, ...], held: set[int]) -> None:
        """Sources are read before the result is written, so the result may evict one of them."""
        result = None
        if value is not None:
            if len(self._live) == self._registers:
                self._evict(held)
            result = self._live[value] = next(self._names)
            self._last_touch[value] = len(self._ops)
        self._ops.append([Op(op.opcode, result, sources, op.immediate, op.place, op.origin)])

    def _evict(self, held: set[int]) -> None:
        now = self._position

        def distance(value: int) -> int:
            clean = value in self._homes or value in self._block.constants
            return (self._uses[value][-1] - now) * (_CLEAN_BONUS if clean else 1)

        victim = max((value for value in self._live if value not in held), key=distance)
        name = self._live.pop(victim)
        if victim not in self._homes and victim not in self._block.constants:
            self._homes[victim] = place = Place(SPILL, name)
            # Stored right after its last use, which frees the register for loads that move up.
            after = min(self._last_touch[victim], len(self._ops) - 1)
            self._ops[after].append(Op(self._target.store, None, (name,), place=place))


def _share_slots(ops: list[Op]) -> int:
    """Let spills that are not live together use one slot. Gives the bytes needed."""
    spills = [op for op in ops if op.place and op.place.area == SPILL]
    last = {op.place: op for op in spills}
    slots: dict[Place | None, int] = {}
    free: list[int] = []
    used = 0
    for op in spills:
        if op.opcode.unit is Unit.STORE:
            slots[op.place] = heappop(free) if free else used
            used = max(used, slots[op.place] + 1)
        if last[op.place] is op:
            heappush(free, slots[op.place])
        op.place = Place(SPILL, WORD_BYTES * slots[op.place])
    return WORD_BYTES * used
