"""Gadgets as patterns to look for, traced from the very definitions that have been checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from maskc.hardware.multipliers import Multiplier
from maskc.logic.routing import Routing
from maskc.machine.objections import Where
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import Symbol
from maskc.security.gadgets.catalogue import BILINEAR, SECH, Gadget
from maskc.security.gadgets.cells import Cell, terms_of
from maskc.security.gadgets.evidence import require_proof
from maskc.security.gadgets.netlist import AND, LEAF, ONES, PRODUCTS, XOR, Edge, netlist
from maskc.security.schemes import Design


@dataclass(eq=False)
class Pattern:
    """One gadget, with its wires in the library's numbering."""

    gadget: Gadget
    offset: int
    """What is added to a wire's number in the gadget's own netlist to give its number here."""
    operands: list[list[int]]
    """The wire of each register of each operand."""
    outputs: list[int]
    product: int
    """The graph's operation with which the gadget multiplies."""
    mapped: dict[int, int]
    """Only in SecH: each wire that is a linear map of another wire, with that other wire."""
    terms: dict[int, Cell]
    """Only in the bilinear gadget: the wires that may be any sum of products of two shares."""


@dataclass(eq=False)
class Instance:
    """One use of a gadget."""

    pattern: Pattern
    operands: list[list[Symbol]]
    results: list[Symbol]
    where: Where
    wires: dict[int, tuple[int, Routing]]
    """For each node inside the gadget: its wire, and the routing that makes the node that wire."""
    mapped: tuple[tuple[int, Symbol], ...] = ()
    """SecH's maps of its random words. They are not in `wires`, as one may be a mere routing."""
    terms: Mapping[Cell, Symbol] = field(default_factory=dict)
    """Of one result of a bilinear gadget, which has these in place of operands."""


class Roles(NamedTuple):
    """The wires of gadgets that a value could be, going only by how it is built."""

    wires: frozenset[int]
    share: int | None = None
    """Its share index, if it may be linear in shares of ports and of gadgets' results."""
    public: bool = False
    results: tuple[tuple[Pattern, int], ...] = ()
    """The gadgets whose result it may be, each with the index of the share."""


class PatternLibrary:
    """The patterns of a build's gadgets. Wires and sets of roles are known by their numbers."""

    def __init__(self, design: Design, bytewise: bool, sech: bool, wide: bool) -> None:
        self.shares = design.shares
        self._sums_reveals = design.sums_reveals
        self.ops: list[int] = [LEAF]
        self.edges: list[tuple[Edge, ...]] = [()]
        self.periods: dict[int, int] = {}
        """For each random wire, how many of its lanes differ, or 0 if all do."""
        self._users: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        self.ones = ONES
        gadgets = [(design.product, AND)]
        if design.shares > 1:
            gadgets.append((design.refresh, AND))
        if design.bilinear:
            gadgets.append((BILINEAR, AND))
        kinds = [kind for kind in Multiplier if bytewise and kind is not Multiplier.BITS]
        gadgets += [(design.product, PRODUCTS[kind]) for kind in kinds if wide or not kind.is_wide]
        if sech:
            gadgets += [(SECH, PRODUCTS[kind]) for kind in kinds if not kind.is_wide]
        self.patterns = [self._include(*each) for each in gadgets]
        self._of_randoms = frozenset(
            wire for t in self.patterns for wire, of in t.mapped.items() if of in self.periods
        )
        self._terms = frozenset(wire for pattern in self.patterns for wire in pattern.terms)
        self.roles: list[Roles] = []
        self._numbers: dict[Roles, int] = {}
        self._combined: dict[tuple[int, int, int], int] = {}
        self.public = self._number(frozenset(), None, public=True)
        self.all_ones = self._number(frozenset({self.ones}), None, public=True)
        self.random = self._number(self._of_randoms.union(self.periods), None)

    def share(self, index: int) -> int:
        return self._number(frozenset(), index)

    def combine(self, op: int, first: int, second: int) -> int:
        if (op, first, second) not in self._combined:
            a, b = sorted((self.roles[first], self.roles[second]), key=lambda r: len(r.wires))
            users = (self._users[op, wire] for wire in a.wires)
            wires = frozenset(user for each in users for other, user in each if other in b.wires)
            if op == XOR:  # it is checked later that the sum is a map of one random word, or a term
                wires |= (self._of_randoms | self._terms) & a.wires & b.wires
            indices = {roles.share for roles in (a, b) if not roles.public}
            if self._sums_reveals and op == XOR and len(indices) == 2 and None not in indices:
                # Two shares are the third and their word, which `verify` must find to be revealed.
                indices ^= set(range(self.shares))
            linear = len(indices) == 1 and (op == XOR or a.public or b.public)
            number = self._number(wires, indices.pop() if linear else None, a.public and b.public)
            self._combined[op, first, second] = number
        return self._combined[op, first, second]

    def _number(self, wires: frozenset[int], share: int | None, public: bool = False) -> int:
        outputs = ((t, n, wire) for t in self.patterns for n, wire in enumerate(t.outputs))
        results = tuple((pattern, n) for pattern, n, wire in outputs if wire in wires)
        share = results[0][1] if results else share
        if share is not None:
            wires |= {operand[share] for t in self.patterns for operand in t.operands}
        roles = Roles(wires, share, public, results)
        if roles not in self._numbers:
            self._numbers[roles] = len(self.roles)
            self.roles.append(roles)
        return self._numbers[roles]

    def _include(self, gadget: Gadget, product: int) -> Pattern:
        net = netlist(gadget, self.shares)
        offset = len(self.ops) - 1

        def moved(wire: int) -> int:
            return wire if wire == ONES else wire + offset

        for traced, own in zip(net.ops[1:], net.edges[1:], strict=True):
            op = product if traced == AND else traced
            edges = tuple((moved(wire), turn) for wire, turn in own)
            for (one, _), (other, _) in zip(edges, edges[::-1], strict=True):
                self._users[op, one].append((other, len(self.ops)))
            self.ops.append(op)
            self.edges.append(edges)
        self.periods.update((moved(wire), period) for wire, period in net.periods.items())
        operands = [list(map(moved, operand)) for operand in net.operands]
        mapped = {moved(wire): moved(source) for wire, source in net.mapped_from.items()}
        if mapped:  # the maps of the operand's shares count as a second operand
            operands.append([wire for wire, of in mapped.items() if of in operands[0]])
        terms = {moved(w): cell for w, cell in terms_of(net).items()} if gadget is BILINEAR else {}
        for wire in terms:  # matching stops there
            self.edges[wire] = ()
        outputs = list(map(moved, net.outputs))
        return Pattern(gadget, offset, operands, outputs, product, mapped, terms)


def library_for(build: StoredBuild) -> PatternLibrary:
    sech = build.options.quadratic == "sech" and build.options.shares > 1
    if sech:
        require_proof(SECH, build.options.shares)
    wide = build.options.extension == "crypto"
    return PatternLibrary(build.design, build.geometry.bytewise, sech, wide)
