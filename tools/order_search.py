"""Search for an order of a gadget's operations, and transition probes, that need few clears.

The model is what all targets have: two operand latches, a result latch and a load bus. An order
asks for some transition probes. The checker refuses a few of them, and the search goes on without
those. No claim rests on it, since the checker passes the final set. `make verdicts` runs it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import exp
from typing import NamedTuple

import networkx as nx

from maskc.logic.stable_random import StableRandom
from maskc.security.gadgets.netlist import ONES, Edge, Netlist
from maskc.security.gadgets.transition_probes import Pair, TransitionProbes

_ROUNDS, _MOVES_AN_OPERATION = 16, 400
_HOTTEST = 0.5
_REGISTERS, _OVER_REGISTERS = 11, 0.15
"""What each value beyond so many costs, in clears for each operation that it is live in."""
_DRAW = 1 << 20

_Allows = Callable[[Edge, Edge], bool]


class Found(NamedTuple):
    clears: float
    order: list[Edge]
    """The wires that are computed, and their rotations, each after those that it reads."""
    pairs: list[Pair]
    """The transition probes that it relies on, which the checker passes together."""


def search_order(probes: TransitionProbes) -> Found:
    search, refused = _Search(probes), set[Pair]()
    order, found = list(search.inputs), []
    for _ in range(_ROUNDS):
        allows = search.allowing(lambda pair: pair not in refused and search.is_harmless(pair))
        order = search.annealed(order, allows)
        admitted: list[Pair] = []
        for pair in search.relied_on(order, allows):
            if probes.breach([*admitted, pair]):
                refused.add(pair)
            else:
                admitted.append(pair)
        found.append(
            Found(search.cost(order, search.allowing(admitted.__contains__)), order, admitted)
        )
    return min(found, key=lambda each: each.clears)


def search_pairs(probes: TransitionProbes, first: Sequence[Pair] = ()) -> dict[str, object]:
    """A gadget's row in the table. After `first` come close wires, as they meet often."""
    candidates, distances = list(probes.candidates()), _distances(probes.netlist)
    waiting = sorted(candidates, key=lambda p: (p not in first, distances[p[0]][p[1]]))
    admitted: list[Pair] = []
    for pair in waiting:
        if not probes.breach([pair]) and not probes.breach([*admitted, pair]):
            admitted.append(pair)
    bits = sum(1 << candidates.index(pair) for pair in admitted)
    return {"wires": probes.fingerprint, "pairs": f"{bits:x}"}


def _distances(net: Netlist) -> list[dict[int, float]]:
    graph: nx.Graph[int] = nx.Graph()
    graph.add_edges_from((wire, other) for wire, each in enumerate(net.edges) for other, _ in each)
    graph.add_node(ONES)
    return [nx.shortest_path_length(graph, wire) for wire in range(len(net.edges))]


class _Search:
    def __init__(self, probes: TransitionProbes) -> None:
        self._probes = probes
        self._random = StableRandom()
        self.is_harmless = cache(lambda pair: not probes.breach([pair]))
        self.inputs: dict[Edge, tuple[Edge, Edge]] = {}
        """The two operands of each operation. A rotation reads its wire twice."""
        for wire, edges in enumerate(probes.netlist.edges):
            self.inputs.update((edge, ((edge[0], 0),) * 2) for edge in edges if edge[1])
            if edges:
                self.inputs[wire, 0] = edges[0], edges[1]

    def _is_free(self, old: Edge, new: Edge) -> bool:
        probes = self._probes
        is_known = probes.costs_one_probe(old, new) or probes.exists(probes.pair(old, new))
        return ONES in (old[0], new[0]) or is_known

    def allowing(self, has: Callable[[Pair], bool]) -> _Allows:
        return cache(lambda old, new: self._is_free(old, new) or has(self._probes.pair(old, new)))

    def annealed(self, order: list[Edge], allows: _Allows) -> list[Edge]:
        cost = self.cost(order, allows)
        best, moves = (cost, order), _MOVES_AN_OPERATION * len(order)
        for move in range(moves):
            other = self._moved(order)
            loss = self.cost(other, allows) - cost
            if self._random.below(_DRAW) < _DRAW * exp(
                min(0, -loss / (_HOTTEST * (1 - move / moves)))
            ):
                order, cost = other, cost + loss
                best = min(best, (cost, order), key=lambda each: each[0])
        return best[1]

    def _moved(self, order: list[Edge]) -> list[Edge]:
        """Move a few neighbouring operations to a place that their operands and users allow."""
        start = self._random.below(len(order))
        run = order[start : start + 1 + self._random.below(3)]
        rest = order[:start] + order[start + len(run) :]
        read = {operand for each in run for operand in self.inputs[each]}
        first = max((n + 1 for n, each in enumerate(rest) if each in read), default=0)
        users = (n for n, each in enumerate(rest) if not set(run).isdisjoint(self.inputs[each]))
        place = first + self._random.below(next(users, len(rest)) - first + 1)
        return rest[:place] + run + rest[place:]

    def cost(self, order: Sequence[Edge], allows: _Allows) -> float:
        loads = sum(not allows(*two) for two in pairwise(self._loads(order)))
        return self._sides(order, allows)[0] + loads + _OVER_REGISTERS * self._pressure(order)

    def _sides(self, order: Sequence[Edge], allows: _Allows) -> tuple[int, tuple[bool, ...]]:
        """The fewest clears of the latches, and for each operation whether its operands swap."""
        straight: tuple[int, tuple[bool, ...]] = 0, (False,)
        swapped: tuple[int, tuple[bool, ...]] = 0, (True,)
        for old, new in pairwise(order):
            (a, b), (x, y) = self.inputs[old], self.inputs[new]
            follows = allows(old, new)
            same = 0 if follows and allows(a, x) and allows(b, y) else 1
            crossed = 0 if follows and allows(a, y) and allows(b, x) else 1
            first = min((straight[0] + same, straight[1]), (swapped[0] + crossed, swapped[1]))
            second = min((straight[0] + crossed, straight[1]), (swapped[0] + same, swapped[1]))
            straight, swapped = (first[0], (*first[1], False)), (second[0], (*second[1], True))
        return min(straight, swapped)

    def _loads(self, order: Sequence[Edge]) -> Iterator[Edge]:
        read = (operand for each in order for operand in self.inputs[each])
        return iter(dict.fromkeys(operand for operand in read if operand not in self.inputs))

    def _pressure(self, order: Sequence[Edge]) -> int:
        live: set[Edge] = set()
        last = {operand: each for each in order for operand in self.inputs[each]}
        total = 0
        for each in order:
            live.update(self.inputs[each])
            total += max(0, len(live) - _REGISTERS)
            live.difference_update(o for o in self.inputs[each] if last[o] == each)
            if each in last:
                live.add(each)
        return total

    def relied_on(self, order: Sequence[Edge], allows: _Allows) -> Iterator[Pair]:
        sides = zip(order, self._sides(order, allows)[1], strict=True)
        latches = [(each, *self.inputs[each][:: -1 if swaps else 1]) for each, swaps in sides]
        steps = [list(zip(*two, strict=True)) for two in pairwise(latches)]
        steps += ([two] for two in pairwise(self._loads(order)))
        spared = (two for step in steps if all(allows(*two) for two in step) for two in step)
        return iter(
            dict.fromkeys(self._probes.pair(*two) for two in spared if not self._is_free(*two))
        )
