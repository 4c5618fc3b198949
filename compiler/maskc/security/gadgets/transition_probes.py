"""Transition probes: probes on the XOR of two wires of a gadget, which is what an overwrite leaks.

Some are harmless in any gadget. The others have to be given to the checker all together, since
probes that are harmless alone may not be so in a set. For few shares, a table holds one set with
which the gadget keeps its properties, and to which nothing can be added. `make verdicts` writes it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import combinations_with_replacement, count, product
from pathlib import Path

from maskc.security.gadgets.catalogue import Gadget
from maskc.security.gadgets.cells import Cell, cells_of, has_cells
from maskc.security.gadgets.checker.polynomials import (
    Polynomial,
    multiplied_variables,
    multiply,
    variables,
)
from maskc.security.gadgets.checker.properties import find_breach
from maskc.security.gadgets.checker.wires import Wires
from maskc.security.gadgets.evidence import read_table
from maskc.security.gadgets.netlist import ONES, XOR, Edge, netlist
from maskc.support.errors import CheckError

TABLE = Path(__file__).with_name("transition_probes.json")
MOST_SHARES, _MOST_IF_MULTIPLIED = 4, 3
"""The most shares in the table. It is fewer if randoms enter products, where checks are slow."""

Pair = tuple[int, int, int]
"""Two wires, and by how many lanes the second is rotated."""


class TransitionProbes:
    def __init__(self, gadget: Gadget, shares: int, properties: tuple[str, ...]) -> None:
        self.netlist = netlist(gadget, shares)
        self.key = f"{gadget.name} {shares} {'+'.join(properties)}"
        self._properties = properties
        self._supports = self._find_supports()
        self._existing = {
            self.pair(*two)
            for wire, edges in enumerate(self.netlist.edges)
            if self.netlist.ops[wire] == XOR
            for two in (edges, ((wire, 0), edges[0]), ((wire, 0), edges[1]))
        }

    @cached_property
    def checkable(self) -> bool:
        if (shares := self.netlist.shares) > MOST_SHARES:
            return False
        return self._wires.is_additive or shares <= _MOST_IF_MULTIPLIED

    @cached_property
    def cells(self) -> dict[int, frozenset[Cell]]:
        """For each wire, the cells that have it. Where there is a table, only that is relied on."""
        if self.checkable or not has_cells(self.netlist):
            return {}
        members = cells_of(self.netlist)
        by_wire = defaultdict(set)
        for cell, wires in members.items():
            for wire in wires:
                by_wire[wire].add(cell)
        return {wire: frozenset(cells) for wire, cells in by_wire.items()}

    def in_one_cell(self, first: int, second: int) -> bool:
        return not self.cells.get(first, frozenset()).isdisjoint(self.cells.get(second, ()))

    def pair(self, first: Edge, second: Edge) -> Pair:
        """The canonical form of two edges. Lanes are alike, so only relative rotation counts."""
        (u, s), (v, t), lanes = first, second, self.netlist.lanes
        return min((u, v, (t - s) % lanes), (v, u, (s - t) % lanes))

    def support(self, edge: Edge) -> tuple[int, ...] | None:
        """The shares of each operand that lane 0 depends on. None if a random word is in it."""
        (wire, turn), shares = edge, self.netlist.shares
        if (found := self._supports[wire]) is None or not turn:
            return found
        return tuple((s << turn | s >> shares - turn) & (1 << shares) - 1 for s in found)

    def costs_one_probe(self, first: Edge, second: Edge) -> bool:
        """Whether both wires together depend on no more input shares than one probe is allowed."""
        lanes = self.netlist.lanes
        if first[0] == second[0] and not (first[1] - second[1]) % lanes:
            return True
        ours, theirs = self.support(first), self.support(second)
        if ours is None or theirs is None:
            return False
        a, *others = (x | y for x, y in zip(ours, theirs, strict=True))
        if "pini" in self._properties or "paired_pini" in self._properties:
            most_indices = 1 if "pini" in self._properties else 2
            return (a | sum(others)).bit_count() <= most_indices
        return all(each.bit_count() <= 1 for each in (a, *others))

    def is_blinded(self, wire: int) -> bool:
        """Whether a random word is added to the wire, and occurs in none of its products."""
        polynomial = self._polynomials[wire][0]
        multiplied = multiplied_variables(polynomial)
        return bool(variables(polynomial) & self._wires.random_variables & ~multiplied)

    def exists(self, pair: Pair) -> bool:
        """Whether the sum is itself a wire of the gadget."""
        return pair in self._existing

    @property
    def fingerprint(self) -> str:
        return self._wires.fingerprint

    @cached_property
    def recorded(self) -> frozenset[Pair]:
        """The pairs that the table allows."""
        if (row := read_table(TABLE).get(self.key)) is None:
            return frozenset()
        if row["wires"] != self.fingerprint:
            raise CheckError(f"'{self.key}' has changed since `make verdicts` was run")
        bits = int(row["pairs"], 16)
        return frozenset(pair for n, pair in enumerate(self.candidates()) if bits >> n & 1)

    def breach(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Some pairs that together break a property, or none if the checker passes them all."""
        if self.netlist.mapped_from:  # the checker would take a wire and its map for independent
            return list(pairs)
        plain = dict.fromkeys(self._wires.all)
        sums = {total: pair for pair in pairs for total in self._sums(pair) if total not in plain}
        extended = replace(self._wires, all=(*plain, *sums))
        if (probes := find_breach(extended, self._properties) if sums else None) is None:
            return []
        return [sums[probe] for probe in probes if probe in sums] or list(sums.values())

    @cached_property
    def order(self) -> tuple[Edge, ...]:
        """The order of operations that the table's pairs suit best, if it has one."""
        row = read_table(TABLE).get(self.key, {}) if self.recorded else {}
        return tuple((wire, turn) for wire, turn in row.get("order", ()))

    def candidates(self) -> Iterator[Pair]:
        """The pairs that only the checker can allow, in the order of the table's bits."""
        wires = combinations_with_replacement(range(ONES + 1, len(self.netlist.ops)), 2)
        for (u, v), turn in product(wires, range(self.netlist.lanes)):
            pair = self.pair((u, 0), (v, turn))
            if pair[2] == turn and not (
                self.exists(pair) or self.costs_one_probe((u, 0), (v, turn))
            ):
                yield pair

    def _find_supports(self) -> list[tuple[int, ...] | None]:
        operands = self.netlist.operands
        self._supports = [None] * len(self.netlist.ops)
        self._supports[ONES] = (0,) * len(operands)
        for number, wires in enumerate(operands):
            for share, wire in enumerate(wires):
                self._supports[wire] = tuple((n == number) << share for n in range(len(operands)))
        for wire, source in self.netlist.mapped_from.items():
            self._supports[wire] = self._supports[source]
        for wire, edges in enumerate(self.netlist.edges):
            if edges and (a := self.support(edges[0])) and (b := self.support(edges[1])):
                self._supports[wire] = tuple(x | y for x, y in zip(a, b, strict=True))
        return self._supports

    def _sums(self, pair: Pair) -> Iterator[Polynomial]:
        first, second = (self._polynomials[wire] for wire in pair[:2])
        return map(frozenset.__xor__, first, _turned(second, pair[2]))

    @cached_property
    def _polynomials(self) -> list[list[Polynomial]]:
        """The polynomial of each lane of each wire. Operands' shares are the first variables."""
        net, numbers = self.netlist, count()
        lanes: list[list[Polynomial]] = [[frozenset({0})] * net.lanes]
        for wire, edges in enumerate(net.edges[1:], 1):
            if edges:
                a, b = (_turned(lanes[other], turn) for other, turn in edges)
                lanes.append(
                    list(map(frozenset.__xor__ if net.ops[wire] == XOR else multiply, a, b))
                )
            else:
                period = net.periods.get(wire) or net.lanes
                drawn = [frozenset({1 << next(numbers)}) for _ in range(period)]
                lanes.append(drawn * (net.lanes // period))
        return lanes

    @cached_property
    def _wires(self) -> Wires:
        net, lanes = self.netlist, self._polynomials
        randoms = sum(period or net.lanes for period in net.periods.values())
        every = tuple(dict.fromkeys(lane for wire in lanes[1:] for lane in wire))
        outputs = tuple(lane for wire in net.outputs for lane in lanes[wire])
        return Wires(net.shares, len(net.operands), randoms, every, outputs, ands=0, xors=0)


probes_of = cache(TransitionProbes)


def _turned(lanes: list[Polynomial], turn: int) -> list[Polynomial]:
    return lanes[turn:] + lanes[:turn]
