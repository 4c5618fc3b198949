"""Reorder a block's instructions so that fewer values pass through memory.

Assumes that each value is written once. Only the order changes, and no value. Wherever a value has
to be loaded again, the two instructions that touch it are drawn together, each with what hangs on
it; a move is kept if a trial of the spiller's rule on that stretch of code then moves fewer values.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from maskc.backend.code import Selected
from maskc.backend.spill import CLEAN_BONUS

_MOST_MOVED, _MOST_WITH_FOLLOWERS = 24, 40
_LONGEST_MOVE, _MARGIN = 400, 60
"""In instructions. A trial starts and ends with such a margin, to fill the registers."""
_NEVER = 1 << 30


class _Trial(NamedTuple):
    transfers: int
    occupancy: int
    """Registers in use, summed over the instructions. Less of it makes room for the next move."""


def reorder(block: Selected, registers: int, effort: int) -> Selected:
    """`effort` is how many instructions all trials together may run."""
    if not effort or any(op.opcode.polls for op in block.ops):  # those are spread out on purpose
        return block
    return replace(block, ops=[block.ops[i] for i in _Search(block, registers, effort).run()])


class _Search:
    def __init__(self, block: Selected, registers: int, effort: int) -> None:
        self._registers = registers
        self._effort = effort
        self._ops = ops = block.ops
        bases = {
            v: block.pointers[place.cursor] for v, place in block.homes.items() if place.cursor
        }
        self._needs = [
            tuple(dict.fromkeys((*(bases[v] for v in op.sources if v in bases), *op.sources)))
            for op in ops
        ]
        self._before: list[list[int]] = [[] for _ in ops]
        self._after: list[list[int]] = [[] for _ in ops]
        self._users: dict[int, list[int]] = {}
        writers: dict[object, int] = {}
        for index, op in enumerate(ops):
            written = op.place.cell if op.result is None and op.place else op.result
            for earlier in (writers[x] for x in (*self._needs[index], written) if x in writers):
                self._before[index].append(earlier)
                self._after[earlier].append(index)
            writers[written] = index
            for value in self._needs[index]:
                self._users.setdefault(value, []).append(index)
        self._order = list(range(len(ops)))
        self._position = list(self._order)

    def run(self) -> list[int]:
        best: tuple[int, list[int]] | None = None
        while True:
            reloads: list[tuple[int, int]] = []
            transfers = self._try(self._order, len(self._order), reloads).transfers
            if best and transfers >= best[0]:
                return best[1]
            best = transfers, list(self._order)
            for first, second in reloads:
                if self._effort > 0:
                    self._draw_together(self._position[first], self._position[second])

    def _draw_together(self, first: int, second: int) -> None:
        order = self._order
        if not 1 < second - first <= _LONGEST_MOVE:
            return
        start, stop = max(first - _MARGIN, 0), min(second + _MARGIN, len(order))
        head, tail, now = order[start : first + 1], order[second:stop], None
        upwards = self._moves(order[first + 1 : stop], order[second], self._before, self._after)
        downwards = self._moves(order[start:second][::-1], order[first], self._after, self._before)
        for candidates in (
            (head + moved for moved in upwards),
            (moved[::-1] + tail for moved in downwards),
        ):
            for stretch in candidates:
                now = now or self._try(order[start:stop], stop)
                if self._try(stretch, stop) < now:
                    order[start:stop] = stretch
                    for position, index in enumerate(stretch, start):
                        self._position[index] = position
                    return

    def _moves(
        self, stretch: list[int], op: int, needed: list[list[int]], needing: list[list[int]]
    ) -> Iterator[list[int]]:
        """With `op` at the front, behind what it needs: alone, and with what then may follow."""
        inside, moved, pending = set(stretch), {op}, [op]
        while pending:
            found = inside.intersection(needed[pending.pop()]) - moved
            moved.update(found)
            pending += found
            if len(moved) > _MOST_MOVED:
                return

        def may_follow(index: int) -> bool:
            return index in inside and moved.issuperset(inside.intersection(needed[index]))

        def with_moved_first() -> list[int]:
            return sorted(stretch, key=lambda index: index not in moved)

        stores = [i for index in moved for i in needing[index] if self._ops[i].result is None]
        moved.update(filter(may_follow, sorted(stores)))
        yield with_moved_first()
        alone = len(moved)
        for index in stretch:
            is_near = len(moved) < _MOST_WITH_FOLLOWERS and not moved.isdisjoint(needed[index])
            if is_near and may_follow(index):
                moved.add(index)
        if len(moved) > alone:
            yield with_moved_first()

    def _next_uses(self, stretch: Sequence[int], stop: int) -> list[tuple[list[int], int]]:
        """Of each instruction's sources and result, last instruction first."""
        upcoming: dict[int | None, int] = {}
        uses, position, now = [], self._position, stop

        def beyond(value: int | None) -> int:
            users = self._users.get(value, ()) if value is not None else ()
            return min((position[i] for i in users if position[i] >= stop), default=_NEVER)

        for index in reversed(stretch):
            needs, result, now = self._needs[index], self._ops[index].result, now - 1
            sources = [upcoming.get(value) or beyond(value) for value in needs]
            uses.append((sources, upcoming.get(result) or beyond(result)))
            upcoming.update(dict.fromkeys(needs, now))
        return uses

    def _try(
        self, stretch: Sequence[int], stop: int, reloads: list[tuple[int, int]] | None = None
    ) -> _Trial:
        """It starts with empty registers. `reloads` gathers the instructions around each reload."""
        self._effort -= len(stretch)
        uses, registers = self._next_uses(stretch, stop), self._registers
        live: dict[int, int] = {}
        unsaved: set[int] = set()
        latest: dict[int, int] = {}
        transfers = occupancy = 0

        def evict(now: int, held: Sequence[int]) -> bool:
            victim, furthest = 0, -1
            for value, use in live.items():
                distance = use - now if value in unsaved else (use - now) * CLEAN_BONUS
                if distance > furthest and value not in held:
                    victim, furthest = value, distance
            del live[victim]
            is_stored = victim in unsaved
            unsaved.discard(victim)
            return is_stored

        for now, index in enumerate(stretch, stop - len(stretch)):
            needs, op, (next_uses, first_use) = self._needs[index], self._ops[index], uses.pop()
            for value in needs:
                if value not in live:
                    transfers += 1 + (len(live) >= registers and evict(now, needs))
                    live[value] = now
                    if reloads is not None and value in latest:
                        reloads.append((latest[value], index))
            for value, use in zip(needs, next_uses, strict=True):
                latest[value], live[value] = index, use
                if use == _NEVER:
                    del live[value]
            if op.result is not None and first_use != _NEVER:
                transfers += len(live) >= registers and evict(now, ())
                latest[op.result], live[op.result] = index, first_use
                unsaved.add(op.result)
            elif op.place and op.place.cursor is None:
                unsaved.discard(op.sources[0])
            occupancy += len(live)
        return _Trial(transfers, occupancy)
