"""A masked operation as wires, each with the *views* in which a probe may see it.

A view is a set of wires that together cost a simulator one share index. All that is computed from
shares of index i is in the view i, and each cell has a few views of its own. So two wires may meet
in a transition if some view has both.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from maskc.logic.modular import Logic
from maskc.support.errors import CheckError

Literal = int
"""Twice the number of a wire, plus 1 for its inverse. Wire 0 is the constant 0."""
ZERO, ONE = 0, 1


class Op(Enum):
    CONSTANT = auto()
    INPUT = auto()
    RANDOM = auto()
    XOR = auto()
    AND = auto()
    CALL = auto()
    """Runs a part. Its results are the wires that follow."""
    RESULT = auto()


@dataclass
class Wire:
    op: Op
    operands: tuple[Literal, ...] = ()
    index: int | None = None
    """The share that it belongs to. None for a public wire, and within a cell."""
    views: set[Hashable] = field(default_factory=set)
    """Empty for a public wire."""
    group: int = 0
    """Wires that involve two indices keep their order, and those with one number stay together."""
    part: Net | None = None


class Side(NamedTuple):
    """What a cell takes at one of its two indices. Any of the three may be `ZERO`."""

    share: int
    a: Literal
    b: Literal
    total: Literal


class Net:
    def __init__(self, name: str) -> None:
        self.name = name
        self.wires = [Wire(Op.CONSTANT)]
        self.inputs: list[Literal] = []
        self.outputs: list[tuple[Literal, int]] = []
        """Each with the index of the share that it is."""
        self.flags: list[Literal] = []
        """Set in the lanes whose random words were rejected. They are then all drawn again."""
        self.logic = Logic(ZERO, ONE, self.xor, self.and_)

    def add(
        self, op: Op, operands: Sequence[Literal] = (), index: int | None = None, group: int = 0
    ) -> Literal:
        """A wire, unchecked. The inversions of an XOR's operands move to its result."""
        inverted = 0
        if op is Op.XOR:
            inverted, operands = sum(operands) & 1, [each & ~1 for each in operands]
        views: set[Hashable] = set() if index is None else {index}
        self.wires.append(Wire(op, tuple(operands), index, views, group))
        return 2 * (len(self.wires) - 1) + inverted

    def wire(self, literal: Literal) -> Wire:
        return self.wires[literal >> 1]

    def input(self, index: int | None) -> Literal:
        self.inputs.append(self.add(Op.INPUT, (), index))
        return self.inputs[-1]

    def random(self, index: int) -> Literal:
        return self.add(Op.RANDOM, (), index)

    def xor(self, a: Literal, b: Literal) -> Literal:
        return a ^ b if min(a, b, a ^ b) <= ONE else self._local(Op.XOR, a, b)

    def and_(self, a: Literal, b: Literal) -> Literal:
        return ZERO if a ^ b == ONE else self._local(Op.AND, a, b)

    def _local(self, op: Op, a: Literal, b: Literal) -> Literal:
        """The result has the index of the first operand that is not public."""
        secret = [wire for wire in map(self.wire, (a, b)) if wire.views]
        index = secret[0].index if secret else None
        if any(index not in wire.views for wire in secret):
            raise CheckError(f"two share indices meet in {self.name}, outside a cell")
        crosses = any(wire.index != index for wire in secret)
        return self.add(op, (a, b), index, len(self.wires) if crosses else 0)

    def handed(self, literal: Literal, index: int) -> Literal:
        """A copy of a wire for another index. The caller must know that this gives nothing away."""
        if literal <= ONE or self.wire(literal).index == index:
            return literal
        self.wire(literal).views.add(index)
        return self.add(Op.AND, (literal & ~1,) * 2, index, len(self.wires)) ^ literal & 1

    def cell(self, first: Side, second: Side) -> list[Literal]:
        """Add the two cross products to the two totals, as PINI1 does (Cassiers and Standaert).

        Where a factor is zero, operations are only left out, and none is merged.
        """
        group = len(self.wires)
        r, totals = self.add(Op.RANDOM, group=group), []

        def seen(side: Side, view: str, *literals: Literal) -> None:
            for literal in (side.a, side.b, side.total, *literals):
                if literal > ONE:
                    self.wire(literal).views.add((group, side.share, view))

        for own, other in ((first, second), (second, first)):
            seen(own, "mask", term := r)
            if own.a and other.b:
                hidden = self.add(Op.XOR, (other.b, r), group=group)
                if_one = self.add(Op.AND, (own.a, hidden), group=group)
                if_zero = self.add(Op.AND, (r, own.a ^ ONE), group=group)
                term = self.add(Op.XOR, (if_one, if_zero), own.share, group)
                seen(other, "mask", hidden)
                seen(own, "mask", if_zero)
                seen(own, "factor", hidden, if_one)
                seen(own, "sum", if_one, if_zero, term)
            total = term
            if own.total:
                total = self.add(Op.XOR, (term, own.total), own.share, group)
            elif term == r:
                total = self.add(Op.AND, (r, r), own.share, group)
            seen(own, "mask" if term == r else "sum", total)
            totals.append(total)
        return totals

    def call(self, part: Net, inputs: Sequence[Literal]) -> list[Literal]:
        """A part is a subroutine. It calls no other, and takes no constant."""
        for given, own in zip(inputs, part.inputs, strict=True):
            if given <= ONE or self.wire(given).index != part.wire(own).index:
                raise CheckError(f"{part.name} is given a share of another index")
        self.wire(call := self.add(Op.CALL, inputs)).part = part
        results = [self.add(Op.RESULT, (call,), index) for _, index in part.outputs]
        made = (literal for literal, _ in part.outputs)
        return [own if own <= ONE else result for own, result in zip(made, results, strict=True)]

    def live(self) -> list[int]:
        """The numbers of the wires that the outputs and the flags need."""
        needed = {literal >> 1 for literal in (*(each for each, _ in self.outputs), *self.flags)}
        for number in reversed(range(len(self.wires))):
            if number in needed:
                needed.update(literal >> 1 for literal in self.wires[number].operands)
        return sorted(needed - {0})

    def flattened(self) -> Net:
        """The wires that run, with a copy of its part for each call."""
        flat = Net(self.name)
        flat.inputs = [flat.add(Op.INPUT, (), self.wire(each).index) for each in self.inputs]
        made = self._copy_into(flat, flat.inputs)
        flat.outputs = [(each, index) for each, (_, index) in zip(made, self.outputs, strict=True)]
        return flat

    def _copy_into(self, flat: Net, inputs: Sequence[Literal]) -> list[Literal]:
        new = {0: ZERO} | {own >> 1: given for own, given in zip(self.inputs, inputs, strict=True)}
        start = len(flat.wires)

        def read(literal: Literal) -> Literal:
            return new[literal >> 1] ^ literal & 1

        for number in self.live():
            wire = self.wires[number]
            if wire.part:
                results = wire.part._copy_into(flat, list(map(read, wire.operands)))
                new.update(enumerate(results, number + 1))
                continue
            if number not in new:
                new[number] = flat.add(wire.op, list(map(read, wire.operands)), wire.index)
            views = (view if isinstance(view, int) else (start, view) for view in wire.views)
            flat.wire(new[number]).views.update(views)
        flat.flags += map(read, self.flags)
        return [read(literal) for literal, _ in self.outputs]
