"""List scheduling, for any ranking of the instructions that could come next.

Assumes spilled code, whose order fits the registers. The best instruction is taken from a window on
that order. One may overtake others only if the rest of the order then still fits, so this never
adds a spill and never gets stuck.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Protocol

from maskc.backend.code import Spilled, Unit
from maskc.backend.halves import NUMBER, PAIR, cells, room
from maskc.ir.shares import RANDOM


class Ranking(Protocol):
    def release(self, index: int) -> None:
        """Is called once all that this instruction waits for has been issued."""

    def rank(self, index: int, first: int) -> int:
        """The lower the better, down to 0. `first` is the one that has waited longest."""

    def issue(self, index: int) -> None: ...


class Dependences:
    """What must come before what, and which values each instruction touches."""

    def __init__(self, block: Spilled) -> None:
        self.block = block
        self.followers: list[list[int]] = [[] for _ in block.ops]
        self.waits_for = [0] * len(block.ops)
        self.values: list[dict[int, int]] = []
        """For each instruction: its values, and the number of cells that each takes."""
        writer: dict[Hashable, int] = {}
        readers: dict[Hashable, list[int]] = defaultdict(list)
        for index, op in enumerate(block.ops):
            results = () if op.result is None else (op.result,)
            self.values.append({v & NUMBER: room(v) for v in (*op.sources, *results)})
            read: list[Hashable] = [cell for source in op.sources for cell in cells(source)]
            read += [op.sources[n] ^ PAIR for n in op.opcode.whole_sources if op.sources[n] & PAIR]
            written: list[Hashable] = [cell for result in results for cell in cells(result)]
            if op.opcode.two_address:
                written.append(op.sources[0])
            if op.place and op.place.area != RANDOM:
                (written if op.opcode.unit is Unit.STORE else read).append(op.place.cell)
            if op.opcode.polls:  # it may fail, so it keeps its place among the writes of ports
                written.append(RANDOM)
            elif op.writes_through_pointer:
                read.append(RANDOM)
            before = {writer[thing] for thing in (*read, *written) if thing in writer}
            before.update(reader for thing in written for reader in readers.pop(thing, ()))
            for thing in read:
                readers[thing].append(index)
            writer.update(dict.fromkeys(written, index))
            self.waits_for[index] = len(before)
            for earlier in before:
                self.followers[earlier].append(index)

    def order(self, ranking: Ranking, window: int) -> list[int]:
        return _Run(self, ranking).order(window)


class _Run:
    def __init__(self, graph: Dependences, ranking: Ranking) -> None:
        self._graph = graph
        self._ranking = ranking
        self._waits_for = list(graph.waits_for)
        self._touches: dict[int, list[int]] = defaultdict(list)
        """For each value, the instructions that touch it and are not yet issued."""
        for index, values in enumerate(graph.values):
            for value in values:
                self._touches[value].append(index)
        self._live = self._touches.keys() & graph.block.arguments
        self._free = graph.block.registers - len(self._live)
        self._growth = [0] * len(graph.values)
        """The cells that each instruction takes or frees, if those left run in their order."""
        for value, touches in self._touches.items():
            size = graph.values[touches[0]][value]
            if value not in self._live:
                self._growth[touches[0]] += size
            self._growth[touches[-1]] -= size

    def order(self, window: int) -> list[int]:
        total = len(self._growth)
        near, order = list(range(min(window, total))), []
        while near:
            order.append(near.pop(self._choose(near)))
            self._issue(order[-1])
            if len(order) + len(near) < total:
                near.append(len(order) + len(near))
        return order

    def _choose(self, near: list[int]) -> int:
        best, lowest = 0, None
        taken = most_taken = 0
        for position, index in enumerate(near):
            if not self._waits_for[index]:
                rank = self._ranking.rank(index, near[0])
                if (lowest is None or rank < lowest) and (
                    not position or most_taken + self._growth_now(index) <= self._free
                ):
                    best, lowest = position, rank
                    if not rank:
                        break
            taken += self._growth[index]
            most_taken = max(most_taken, taken)
        return best

    def _growth_now(self, index: int) -> int:
        growth = 0
        for value, size in self._graph.values[index].items():
            if value not in self._live:
                growth += size
            if len(self._touches[value]) == 1:
                growth -= size
        return growth

    def _issue(self, index: int) -> None:
        graph = self._graph
        self._ranking.issue(index)
        self._free -= self._growth_now(index)
        for value, size in graph.values[index].items():
            touches = self._touches[value]
            if value not in self._live:
                self._live.add(value)
                self._growth[touches[0]] -= size
            self._growth[touches[-1]] += size
            touches.remove(index)
            if touches:
                self._growth[touches[-1]] -= size
        for follower in graph.followers[index]:
            self._waits_for[follower] -= 1
            if not self._waits_for[follower]:
                self._ranking.release(follower)
