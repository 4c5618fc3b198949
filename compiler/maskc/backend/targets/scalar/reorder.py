"""Reorder a block's instructions so that fewer values pass through memory.

Assumes that each value is written once. Wherever a value has to be loaded again, the search moves
the two instructions that touch it closer together, each with those that it depends on. It keeps a
move if that saves loads and stores in a simulation of the eviction rule of `steps/spill.py`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from maskc.backend.code import Selected
from maskc.backend.steps.spill import CLEAN_BONUS

_MOST_MOVED, _MOST_WITH_FOLLOWERS = 24, 40
_LONGEST_MOVE, _MARGIN = 400, 60
"""In instructions. A trial includes a margin on each side of the move, to fill the registers."""
_NEVER = 1 << 30
_Uses = dict[int | None, int]


class _Trial(NamedTuple):
    transfers: int
    occupancy: int
    """Registers in use, summed over the instructions. Less of it makes room for the next move."""


class _Node(NamedTuple):
    needs: tuple[int, ...]
    """The instruction's sources, and the pointers through which they might be loaded."""
    result: int | None
    cell: tuple[str, int] | None
    """The memory that a store writes."""
    saved: int | None
    """The stored value, if it can be loaded again from that memory."""


def reorder(block: Selected, registers: int, effort: int, is_hardened: bool) -> Selected:
    """`effort` is how many instructions all trials together may run."""
    if not effort or any(op.opcode.polls for op in block.ops):  # polls are kept evenly spread
        return block
    bases = {
        v: block.pointers[place.cursor] for v, place in block.in_memory.items() if place.cursor
    }
    nodes = []
    for op in block.ops:
        needs = dict.fromkeys((*(bases[v] for v in op.sources if v in bases), *op.sources))
        place = op.place if op.result is None else None
        saved = op.sources[0] if place and place.cursor is None else None
        nodes.append(_Node(tuple(needs), op.result, place.cell if place else None, saved))
    store = 2 if is_hardened else 1  # there a spill tends to need a clearing store first
    order = _best_order(tuple(nodes), registers, effort, store)
    return replace(block, ops=[block.ops[index] for index in order])


@lru_cache(maxsize=128)
def _best_order(nodes: tuple[_Node, ...], registers: int, effort: int, store: int) -> list[int]:
    """Cached, since builds that are compared with each other have many blocks in common."""
    return _Search(nodes, registers, effort, store).run()


class _Search:
    def __init__(self, nodes: Sequence[_Node], registers: int, effort: int, store: int) -> None:
        """`store` is for how many transfers the store of a spill counts."""
        self._nodes = nodes
        self._plain = [(n.needs, n.needs[::-1], n.result, n.saved) for n in nodes]
        """As plain tuples, which unpack faster."""
        self._touched = [(*node.needs, node.result) for node in nodes]
        self._store = store
        self._registers = registers
        self._effort = effort
        self._before: list[list[int]] = [[] for _ in nodes]
        self._after: list[list[int]] = [[] for _ in nodes]
        self._users: dict[int | None, list[int]] = defaultdict(list)
        writers: dict[object, int] = {}
        for index, node in enumerate(nodes):
            written = node.cell or node.result
            for earlier in (writers[x] for x in (*node.needs, written) if x in writers):
                self._before[index].append(earlier)
                self._after[earlier].append(index)
            writers[written] = index
            for value in node.needs:
                self._users[value].append(index)
        self._order = list(range(len(nodes)))
        self._position = list(self._order)

    def run(self) -> list[int]:
        best: tuple[int, list[int]] | None = None
        while True:
            reloads: list[tuple[int, int]] = []
            end = len(self._order)
            transfers, _ = self._simulate(self._order, end, self._uses_after(0, end), reloads)
            if best and transfers >= best[0]:
                return best[1]
            best = transfers, list(self._order)
            for first, second in reloads:
                if self._effort > 0:
                    self._bring_together(self._position[first], self._position[second])

    def _bring_together(self, first: int, second: int) -> None:
        order = self._order
        if not 1 < second - first <= _LONGEST_MOVE:
            return
        start, stop = max(first - _MARGIN, 0), min(second + _MARGIN, len(order))
        head, tail = order[start : first + 1], order[second:stop]
        current = None
        uses: _Uses = {}
        upwards = self._moves(order[first + 1 : stop], order[second], self._before, self._after)
        downwards = self._moves(order[start:second][::-1], order[first], self._after, self._before)
        for candidates in (
            (head + moved for moved in upwards),
            (moved[::-1] + tail for moved in downwards),
        ):
            for stretch in candidates:
                uses = uses or self._uses_after(start, stop)
                current = current or self._simulate(order[start:stop], stop, uses)
                if self._simulate(stretch, stop, uses, most=current.transfers) < current:
                    order[start:stop] = stretch
                    for position, index in enumerate(stretch, start):
                        self._position[index] = position
                    return

    def _moves(
        self, stretch: list[int], op: int, needed: list[list[int]], needing: list[list[int]]
    ) -> Iterator[list[int]]:
        """Orders with `op` and all it needs at the front: alone, and with what can then follow."""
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
            return sorted(stretch, key=moved.__contains__, reverse=True)

        stores = [i for index in moved for i in needing[index] if self._nodes[i].cell]
        moved.update(filter(may_follow, sorted(stores)))
        yield with_moved_first()
        alone = len(moved)
        for index in stretch:
            is_near = len(moved) < _MOST_WITH_FOLLOWERS and not moved.isdisjoint(needed[index])
            if is_near and may_follow(index):
                moved.add(index)
        if len(moved) > alone:
            yield with_moved_first()

    def _uses_after(self, start: int, stop: int) -> _Uses:
        """For each value that a stretch of the order touches, its first use beyond the stretch."""
        position = self._position
        nodes = map(self._touched.__getitem__, self._order[start:stop])
        uses: _Uses = dict.fromkeys(chain.from_iterable(nodes), _NEVER)
        for value in uses:
            for user in self._users[value]:
                if stop <= position[user] < uses[value]:
                    uses[value] = position[user]
        return uses

    def _simulate(
        self,
        stretch: Sequence[int],
        stop: int,
        uses_after: _Uses,
        reloads: list[tuple[int, int]] | None = None,
        most: int = _NEVER,
    ) -> _Trial:
        """Run a stretch from empty registers, but stop beyond `most` transfers. `reloads` gathers
        the users around each reload."""
        self._effort -= len(stretch)
        nodes, registers = self._plain, self._registers
        upcoming = dict(uses_after)
        uses = []  # a stack with the next use of each operand and result, the first on top
        for now, index in zip(count(stop - 1, -1), reversed(stretch)):
            _, backwards, result, _ = nodes[index]
            uses.append(upcoming[result])
            for value in backwards:
                uses.append(upcoming[value])
                upcoming[value] = now
        live: dict[int, int] = {}
        unsaved: set[int] = set()
        latest: _Uses = {}
        transfers = occupancy = 0

        def evict(now: int, held: Sequence[int]) -> int:
            """Free a register, and return how many stores that takes."""
            victim, furthest = 0, -1
            for value, use in live.items():
                distance = use - now if value in unsaved else (use - now) * CLEAN_BONUS
                if distance > furthest and value not in held:
                    victim, furthest = value, distance
            del live[victim]
            stores = self._store if victim in unsaved else 0
            unsaved.discard(victim)
            return stores

        for now, index in enumerate(stretch, stop - len(stretch)):
            needs, _, result, saved = nodes[index]
            for value in needs:
                if value not in live:
                    if len(live) >= registers:
                        transfers += evict(now, needs)
                    if (transfers := transfers + 1) > most:
                        return _Trial(transfers, occupancy)
                    live[value] = now
                    if reloads is not None and value in latest:
                        reloads.append((latest[value], index))
            if reloads is not None:
                latest.update(dict.fromkeys(self._touched[index], index))
            for value in needs:
                if (use := uses.pop()) == _NEVER:
                    del live[value]
                else:
                    live[value] = use
            if (use := uses.pop()) != _NEVER and result is not None:
                if len(live) >= registers:
                    transfers += evict(now, ())
                live[result] = use
                unsaved.add(result)
            elif saved is not None:
                unsaved.discard(saved)
            occupancy += len(live)
        return _Trial(transfers, occupancy)
