"""The verifier's own statement of the rule on transitions. docs/security.md argues why it holds.

It has no code in common with the compiler's, so that a slip in either shows as a disagreement.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

from maskc.security.gadgets.netlist import AND, ONES, XOR, Edge, Netlist
from maskc.security.gadgets.transition_probes import Pair, TransitionProbes
from maskc.security.schemes import Design

GadgetProbe = tuple[TransitionProbes, Pair]
"""A transition probe: a gadget, and the two of its wires whose sum is seen."""
Needs = frozenset[tuple[int, int]]
"""Shares that a simulator has to be given: the operand, and the index."""


class Wire(NamedTuple):
    """A value as a wire of a gadget: the wire `number`, rotated right by `rotation` bits."""

    probes: TransitionProbes
    number: int
    rotation: int


class ValueFacts(NamedTuple):
    """What the rule needs to know of a secret value. The defaults mean that nothing is known."""

    indices: frozenset[int] | None = None
    """If it is a function of linear values alone: their share indices, in lane 0."""
    leaves: int | None = None
    """If it is linear: the port words and gadget results that reach it, a bit for each."""
    wires: Mapping[Hashable, list[Wire]] = {}
    """The wires that it is, in each use of a gadget."""


class Rule:
    def __init__(self, design: Design, lane_bits: int) -> None:
        self._lane_bits = lane_bits
        # All probes together must leave one share index unseen.
        self._indices_a_probe = (design.shares - 1) // max(design.order, 1)
        self._counts_indices = any(name.endswith("pini") for name in design.of_product)
        self.needs_leaves = design.shares > 2 and set(design.of_product) <= {"ni"}
        """The result of an AND that is only NI may cost a share of an operand as well."""

    def allows(self, old: ValueFacts, new: ValueFacts) -> bool:
        """Whether `new` may follow `old` at any share count, whatever the other transitions."""
        if self._is_linear_probe(old, new):
            return True
        return any(starmap(self._is_paid_for, _in_one_gadget(old, new)))

    def transition_probes(self, old: ValueFacts, new: ValueFacts) -> list[GadgetProbe]:
        """The ways to put a transition to the gadget checker, as a probe on two wires' sum."""
        return [
            (first.probes, first.probes.pair(self.edge(first), self.edge(second)))
            for first, second in _in_one_gadget(old, new)
            if first.probes.checkable and self._lines_up(first, second)
        ]

    def edge(self, wire: Wire) -> Edge:
        return wire.number, wire.rotation // self._lane_bits

    def _is_linear_probe(self, old: ValueFacts, new: ValueFacts) -> bool:
        """Whether both values are functions of linear values at few enough share indices."""
        if not (old.indices and new.indices):
            return False
        if len(old.indices | new.indices) > self._indices_a_probe:
            return False
        if not self.needs_leaves:
            return True
        if old.leaves is None or new.leaves is None:
            return False
        return old.leaves | new.leaves in (old.leaves, new.leaves)

    def _is_paid_for(self, first: Wire, second: Wire) -> bool:
        """Whether two wires of one gadget together cost a simulator no more than one probe."""
        gadget = structure(first.probes.netlist)
        edges = self.edge(first), self.edge(second)
        meeting = gadget.meeting(*edges)
        if meeting == (first.number, first.number, 0):
            return True
        if first.probes.in_one_cell(first.number, second.number):
            return True
        if meeting in gadget.sums and self._lines_up(first, second):
            return True
        # Where the checker can be asked, it must confirm these with the other transition probes.
        if meeting in gadget.factors and not first.probes.checkable:
            return True
        ours, theirs = map(gadget.needs, edges)
        if ours is None or theirs is None:
            return False
        if self._counts_indices:
            return len({index for _, index in ours | theirs}) <= self._indices_a_probe
        return len(ours | theirs) == len({operand for operand, _ in ours | theirs})

    def _lines_up(self, first: Wire, second: Wire) -> bool:
        return (first.rotation - second.rotation) % self._lane_bits == 0


def _in_one_gadget(old: ValueFacts, new: ValueFacts) -> Iterator[tuple[Wire, Wire]]:
    for use, wires in old.wires.items():
        yield from product(wires, new.wires.get(use, ()))


class _Structure:
    def __init__(self, net: Netlist) -> None:
        self._net = net
        self._needs: dict[int, Needs | None] = dict.fromkeys(net.periods) | {ONES: frozenset()}
        for operand, wires in enumerate(net.operands):
            self._needs |= {wire: frozenset({(operand, n)}) for n, wire in enumerate(wires)}
        self.sums: set[Pair] = set()
        """The pairs of wires whose XOR is a third wire."""
        self.factors: set[Pair] = set()
        """The pairs of wires that are operands of an AND, or an operand and the product."""
        for wire, (op, edges) in enumerate(zip(net.ops, net.edges, strict=True)):
            if wire in net.mapped_from:
                self._needs[wire] = self._needs[net.mapped_from[wire]]
            elif edges:
                ours, theirs = map(self.needs, edges)
                self._needs[wire] = None if ours is None or theirs is None else ours | theirs
            if op == XOR:
                self.sums.add(self.meeting(*edges))
                self.sums.update(self.meeting((wire, 0), edge) for edge in edges)
            elif op == AND:
                self.factors.add(self.meeting(*edges))
                self.factors.update(self.meeting((wire, 0), edge) for edge in edges)

    def meeting(self, first: Edge, second: Edge) -> Pair:
        (low, turn), (high, other) = sorted((first, second))
        return low, high, (other - turn) % self._net.lanes

    def needs(self, edge: Edge) -> Needs | None:
        """The operands' shares that lane 0 of a wire depends on. None if it has a random word."""
        (wire, turn), shares = edge, self._net.shares
        if (found := self._needs[wire]) is None:
            return None
        return frozenset((operand, (index + turn) % shares) for operand, index in found)


structure = cache(_Structure)
