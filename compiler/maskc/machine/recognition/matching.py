"""Match values against a gadget's wires, from its results back to its operands and random words.

A match is exact: every value in between is the XOR or AND that the gadget has there, of the same
two wires. Only the two sides of one operation may be swapped, and a value may be kept rotated.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import xor

from maskc.logic.network import add_up
from maskc.logic.routing import NONE, Routing, rotation
from maskc.machine.symbolic.graph import AND, XOR, Graph, Symbol, Value
from maskc.machine.symbolic.patterns import PatternLibrary

Goal = tuple[int, Value]
"""A wire, and the value that must match it."""
_MOST_GUESSES = 200


class Mismatch(Exception):
    def __init__(self, node: int) -> None:
        super().__init__(node)
        self.node = node


@dataclass
class Match:
    leaves: dict[int, Value] = field(default_factory=dict)
    inner: dict[Goal, None] = field(default_factory=dict)
    open: list[tuple[int, list[list[Goal]]]] = field(default_factory=list)
    """Nodes whose two operands fit either way round by their roles, with both ways."""


class Matcher:
    def __init__(self, graph: Graph, library: PatternLibrary, roles: list[int]) -> None:
        self._graph = graph
        self._library = library
        self._roles = roles
        self._guesses = 0

    def sketch(self, goal: Goal, node: int) -> Match:
        """Match as far as no choice between two orders of operands has to be made."""
        match = Match()
        self._follow(match, [goal], node)
        return match

    def complete(self, goals: list[Goal], node: int) -> Match:
        match = Match()
        self._guesses = 0
        self._follow(match, goals, node)
        return self._settle(match)

    def _settle(self, match: Match) -> Match:
        while match.open:
            node, ways = match.open.pop()
            ways = [way for way in ways if all(match.leaves.get(w, v) == v for w, v in way)]
            if len(ways) == 2 and self._guesses < _MOST_GUESSES:
                self._guesses += 1
                guess = Match({**match.leaves}, {**match.inner}, [*match.open])
                try:
                    self._follow(guess, list(ways.pop(0)), node)
                    return self._settle(guess)
                except Mismatch as first:
                    try:
                        self._follow(match, list(ways[0]), node)
                        return self._settle(match)
                    except Mismatch as second:  # the one that got further is the better clue
                        raise (first if len(guess.inner) > len(match.inner) else second) from None
            if not ways:
                raise Mismatch(node)
            self._follow(match, list(ways[0]), node)
        return match

    def _follow(self, match: Match, goals: list[Goal], start: int) -> None:
        edges, leaves, inner = self._library.edges, match.leaves, match.inner
        pending = [(start, goals)]
        while pending:
            parent, goals = pending.pop()
            for goal in goals:
                wire, value = goal
                if not edges[wire]:
                    if leaves.setdefault(wire, value) != value:
                        raise Mismatch(parent)
                elif goal not in inner:
                    if isinstance(value, int) or not value[1].bijective:
                        raise Mismatch(parent)
                    inner[goal] = None
                    ways = self._ways(wire, value)
                    if not ways:
                        raise Mismatch(value[0])
                    if len(ways) == 1:
                        pending.append((value[0], ways[0]))
                    else:
                        match.open.append((value[0], ways))

    def _ways(self, wire: int, value: Symbol) -> list[list[Goal]]:
        (node, how), graph, library = value, self._graph, self._library
        if graph.ops[node] != library.ops[wire]:
            return []
        if graph.ops[node] not in (XOR, AND) and how is not graph.identity:
            return []  # only bitwise operations commute with routings
        (left, left_turn), (right, right_turn) = library.edges[wire]
        a, b = graph.operands[node]
        return [
            [(left, self._seen(x, how, left_turn)), (right, self._seen(y, how, right_turn))]
            for x, y in ((a, b), (b, a))
            if self._may_be(x, left) and self._may_be(y, right)
        ]

    def _may_be(self, value: Value, wire: int) -> bool:
        if isinstance(value, int):
            return wire == self._library.ones and value == self._graph.ones
        return wire in self._library.roles[self._roles[value[0]]].wires

    def _seen(self, value: Value, how: Routing, turn: int) -> Value:
        """The value of the wire behind an operand: routed by `how`, turned back `turn` lanes."""
        if isinstance(value, int):
            return value
        how = value[1].then(how)
        if turn:
            how = how.then(rotation(self._graph.bits, -turn * self._graph.lane_bits))
        return value[0], how


class _LinearMap:
    """The linear map from the bits of one node to those of nodes that are XORs of it alone."""

    def __init__(self, graph: Graph, origin: int) -> None:
        self._graph = graph
        self._origin = origin
        self.forms = {origin: [1 << bit for bit in range(graph.bits)]}
        """For each node on the way: for each of its bits, the origin's bits that it sums."""

    def of(self, value: Value, user: int) -> list[int]:
        if isinstance(value, int):
            raise Mismatch(user)
        graph, forms = self._graph, self.forms
        cone = graph.cone([value[0]], stop=lambda node: node in forms or node < self._origin)
        for node in sorted(cone - forms.keys()):
            if graph.ops[node] != XOR or node < self._origin:
                raise Mismatch(user)
            a, b = (self.of(operand, user) for operand in graph.operands[node])
            forms[node] = list(map(xor, a, b))
        return [0 if bit == NONE else forms[value[0]][bit] for bit in value[1].sources]


def check_one_map(graph: Graph, pairs: list[tuple[Symbol, Symbol]], user: int) -> list[set[int]]:
    """Check that in all pairs one map takes the first value to the second.

    SecH is secure only if it applies one linear map to every share and to its random words. The
    last pair, which is of a random word, defines the map. Gives the nodes within each pair's map.
    """
    random, mapped = pairs[-1]
    if random[1] is not graph.identity:
        raise Mismatch(user)
    rows = _LinearMap(graph, random[0]).of(mapped, user)
    between = []
    for value, mapped in pairs:
        found = _LinearMap(graph, value[0])
        bits = found.of(value, user)
        if found.of(mapped, user) != [add_up(row, bits) for row in rows]:
            raise Mismatch(user)
        between.append(found.forms.keys() - {value[0]})
    return between
