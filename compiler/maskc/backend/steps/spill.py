"""Add loads, spills and reloads, so that no more values are live than there are registers.

The value needed furthest ahead is evicted (Belady's rule). A value that is still in memory, or is
a constant, leaves without a store. Each reload is a new value, so that every live range is one
interval and assignment cannot fail.

`scalar/reorder.py` simulates the same rule, to rank the orders that it tries.
"""

from __future__ import annotations

from bisect import insort
from collections import Counter, defaultdict
from itertools import count
from math import inf

from maskc.backend.code import Op, Selected, Spilled, Unit
from maskc.backend.halves import NUMBER, PAIR, cells, room
from maskc.backend.hardening.contents import Known
from maskc.backend.hardening.guard import Guard, Memory, results
from maskc.backend.target import Target
from maskc.ir.shares import SHARE_SPILL, SPILL, Place

CLEAN_BONUS = 2
"""A value that needs no store counts as this many times further away, so it leaves sooner."""


def spill(
    block: Selected, target: Target, registers: int, headroom: int, guard: Guard | None = None
) -> Spilled:
    ops = _Spiller(block, target, registers - headroom).run()
    spill_bytes = _assign_slots(ops, target.file.bits // 8, guard)
    return Spilled(ops, tuple(range(len(block.arguments))), registers, spill_bytes)


class _Spiller:
    """Its tables go by the number of a value, whichever half an operand means."""

    def __init__(self, block: Selected, target: Target, registers: int) -> None:
        self._block = block
        self._target = target
        self._free = registers - len(block.arguments)
        self._names = count()
        self._position = 0
        self._live = {value: next(self._names) for value in block.arguments}
        self._places = {value & NUMBER: place for value, place in block.in_memory.items()}
        self._constants = {value & NUMBER: op for value, op in block.constants.items()}
        self._stored_in = {place.cell: value for value, place in self._places.items()}
        self._halves = {v & NUMBER: v & PAIR for v in (*block.arguments, *block.in_memory)}
        """The halves of each value that have been written. A value not yet made has no entry."""
        self._halves.update((value & NUMBER, value & PAIR) for value in block.constants)
        self._contents = dict(block.contents)
        self._ops: list[list[Op]] = [[]]
        """Each instruction, followed by the spills that are later found to belong after it."""
        self._last_touch = dict.fromkeys(block.arguments, 0)
        self._needs = self._find_needs()
        self._uses: dict[int, list[int]] = defaultdict(list)
        for position in reversed(range(len(block.ops))):
            for value in self._needs[position]:
                self._uses[value].append(position)

    def _find_needs(self) -> list[set[int]]:
        """What each instruction needs: its sources, their pointers, and a half-written result."""
        needs: list[set[int]] = []
        written: set[int] = set()
        for op in self._block.ops:
            values = {source & NUMBER for source in op.sources}
            places = (self._places.get(value) for value in values)
            pointers = (self._block.pointers.get(p.cursor) for p in places if p and p.cursor)
            needs.append(values | {pointer for pointer in pointers if pointer is not None})
            if op.result is not None:
                needs[-1] |= written & {op.result & NUMBER}
                written.add(op.result & NUMBER)
        return needs

    def run(self) -> list[Op]:
        for position, op in enumerate(self._block.ops):
            self._position = position
            held = [source & NUMBER for source in op.sources]
            if op.result is not None and op.result & NUMBER in self._halves:
                held.append(op.result & NUMBER)
            if op.opcode.unit is Unit.STORE:
                self._vacate(op, held)
            for value in held:
                self._fetch(value, held, op)
            if op.opcode.two_address:
                sources = self._tie(op)
            else:
                sources = tuple(self._live[s & NUMBER] | s & PAIR for s in op.sources)
            for value in self._needs[position]:
                self._uses[value].pop()
                if not self._uses[value] and value in self._live:
                    self._release(value)
            self._last_touch.update(dict.fromkeys(held, len(self._ops)))
            self._emit(op, op.result, sources, [])
            self._note_effect(op)
        return [op for group in self._ops for op in group]

    def _tie(self, op: Op) -> tuple[int, ...]:
        """The sources of a two-address instruction. Nothing later reads the first."""
        first, *others = op.sources
        if op.opcode.commutes:
            first, *others = sorted(op.sources, key=self._distance_after, reverse=True)
        names = tuple(self._live[value] for value in (first, *others))
        if len(self._uses[first]) == 1:
            return names
        if not self._free:
            kept = [value for value in others if value != first]
            victim = max((v for v in self._live if v not in kept), key=self._distance_after)
            self._remove(victim)
            if victim == first:
                return names
        assert self._target.copy
        copy = Op(self._target.copy, next(self._names), names[:1], origin=op.origin)
        copy.contents = (self._contents.get(first),) if op.contents else ()
        assert copy.result is not None
        self._ops.append([copy])
        return copy.result, *names[1:]

    def _vacate(self, store: Op, held: list[int]) -> None:
        """Load a value that is still needed, before `store` overwrites its place."""
        assert store.place is not None
        occupant = self._stored_in.pop(store.place.cell, None)
        if occupant is not None and self._uses[occupant] and occupant in self._places:
            self._fetch(occupant, held, store)
            del self._places[occupant]

    def _note_effect(self, op: Op) -> None:
        if op.result is not None:
            self._places.pop(op.result & NUMBER, None)  # a spill of what it was before
            return
        value = op.sources[0] & NUMBER
        whole = op.sources[0] & PAIR == self._halves[value]
        if op.place and op.place.cursor is None and whole and value not in self._places:
            self._places[value], self._stored_in[op.place.cell] = op.place, value

    def _fetch(self, value: int, held: list[int], user: Op) -> None:
        if value in self._live:
            return
        operand = value | self._halves[value]
        if constant := self._constants.get(value):
            self._emit(constant, operand, (), held)
            return
        place, base = self._places[value], []
        if (pointer := self._block.pointers.get(place.cursor or "")) is not None:
            self._fetch(pointer, held, user)
            base.append(self._live[pointer])
            self._last_touch[pointer] = len(self._ops)
        load = Op(self._target.load(operand, place.unaligned), place=place, origin=user.origin)
        load.contents = tuple(map(self._contents.get, cells(operand)))
        self._emit(load, operand, (*base,), held)

    def _emit(self, op: Op, operand: int | None, sources: tuple[int, ...], held: list[int]) -> None:
        """Sources are read before the result is written, so the result may evict one of them."""
        result = None
        if operand is not None:
            value = operand & NUMBER
            if value not in self._live:
                while self._free < room(operand):
                    self._evict(held)
                self._free -= room(operand)
                self._live[value] = next(self._names)
            self._halves[value] = self._halves.get(value, 0) | operand & PAIR
            self._last_touch[value] = len(self._ops)
            result = self._live[value] | operand & PAIR
            self._contents.update(zip(cells(operand), op.contents, strict=False))
        made = Op(op.opcode, result, sources, op.immediate, op.place, op.origin)
        made.contents = op.contents
        self._ops.append([made])

    def _release(self, value: int) -> int:
        self._free += room(self._halves[value])
        return self._live.pop(value)

    def _distance(self, value: int, use: int) -> int:
        clean = value in self._places or value in self._constants
        return (use - self._position) * (CLEAN_BONUS if clean else 1)

    def _distance_after(self, value: int) -> float:
        """To the first use that is not by the instruction in hand."""
        uses = [use for use in self._uses[value][-2:] if use > self._position]
        return self._distance(value, uses[-1]) if uses else inf

    def _evict(self, held: list[int]) -> None:
        others = (value for value in self._live if value not in held)
        self._remove(max(others, key=lambda value: self._distance(value, self._uses[value][-1])))

    def _remove(self, victim: int) -> None:
        name = self._release(victim)
        if victim not in self._places and victim not in self._constants:
            self._places[victim] = place = Place(SPILL, name)
            # Stored right after its last use, which frees the register for loads that move up.
            after = min(self._last_touch[victim], len(self._ops) - 1)
            operand = name | self._halves[victim]
            self._ops[after].append(Op(self._target.store(operand), None, (operand,), place=place))


def _assign_slots(ops: list[Op], slot_bytes: int, guard: Guard | None) -> dict[str, int]:
    """Give each spill the lowest free slot, or one that needs no clear. Returns the bytes taken."""
    last = {op.place: op for op in ops if op.place and op.place.area == SPILL}
    slots: dict[Place, tuple[Place, int | None]] = {}
    free: dict[int | None, list[Place]] = defaultdict(list)
    """By the share index that a slot is kept for."""
    taken = Counter[int | None]()
    held: dict[int, Known] = {}
    memory: Memory = {}
    sizes = {SPILL: 0, SHARE_SPILL: 0}
    for op in ops:
        if guard:
            held.update(results(op))
        if (name := op.place) is None or name.area != SPILL:
            continue
        if op.opcode.unit is Unit.STORE:
            index = guard.slot_index(guard.stored(op, held).values()) if guard else None
            if not free[index]:
                new = Place(SPILL, slot_bytes * taken[index])
                if guard and index is not None:
                    new = Place(SHARE_SPILL, slot_bytes * (guard.indices * taken[index] + index))
                free[index].append(new)
                taken[index] += 1
                sizes[new.area] = max(sizes[new.area], new.offset + slot_bytes)
            chosen = _fitting(op, free[index], guard, held, memory) if guard else free[index][0]
            free[index].remove(chosen)
            slots[name] = chosen, index
        op.place, index = slots[name]
        if last[name] is op:
            insort(free[index], op.place)
    return sizes


def _fitting(
    op: Op, free: list[Place], guard: Guard, held: dict[int, Known], memory: Memory
) -> Place:
    halves = list(guard.stored(op, held).values())

    def stored(slot: Place) -> Memory:
        return {(slot, half): content for half, content in enumerate(halves)}

    chosen = next((slot for slot in free if guard.may_store(stored(slot), memory)), free[0])
    memory.update(stored(chosen))
    return chosen
