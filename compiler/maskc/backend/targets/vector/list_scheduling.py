"""List scheduling, for any ranking of the instructions that could come next.

Assumes spilled code, whose order fits the registers. The best instruction is taken from a window on
that order. One may overtake others only if the rest of the order then still fits, so this never
adds a spill and never gets stuck.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Protocol

from maskc.backend.steps.dependences import Dependences


class Ranking(Protocol):
    def release(self, index: int) -> None:
        """Is called once all that this instruction waits for has been issued."""

    def rank(self, index: int) -> int:
        """The lower the better, down to 0."""

    def issue(self, index: int) -> None: ...


def in_order(graph: Dependences, ranking: Ranking, window: int) -> list[int]:
    return _Run(graph, ranking).order(window)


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
                rank = self._ranking.rank(index)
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
