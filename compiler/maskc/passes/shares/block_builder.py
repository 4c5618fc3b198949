"""Builds one block of a share program, and lets gadgets run on its values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import chain

from maskc.hardware.multipliers import LOW_NIBBLES, ByteMap, Multiplier, Product, nibble_table
from maskc.hardware.registers import Register
from maskc.ir.shares import Block, GadgetUse, Origin, Place, ShareOp, Step
from maskc.ir.words import Word, WordOp
from maskc.logic.bits import NOWHERE
from maskc.security.gadgets.catalogue import Gadget
from maskc.security.gadgets.netlist import ONES, XOR, Edge, Netlist, netlist
from maskc.security.gadgets.separate import PartialSupply, Supply
from maskc.security.schemes import SUMMED_SHARES

_POINTERS_AND_TEMPORARIES = 8
"""The registers that a gadget needs besides those for the shares that it keeps at hand."""


class BlockBuilder:
    def __init__(self, shares: int, register: Register) -> None:
        self.origin = Origin(None, "")
        self.shares = shares
        self.register = register
        self._steps: list[Step] = []
        self._gadgets: list[GadgetUse] = []
        self._known: dict[Place | int, int] = {}
        self._unused_lanes = range(0)
        self._partly_used = 0
        self.product = Product()
        """The multiplication of the gadget that is being expanded."""
        self.unshared: set[int] = set()

    def add(self, op: ShareOp, *operands: int, value: int = 0, place: Place | None = None) -> int:
        self._steps.append(Step(op, operands, value, place, self.origin))
        return len(self._steps) - 1

    @property
    def position(self) -> int:
        """The index that the next step gets."""
        return len(self._steps)

    def note(self, use: GadgetUse) -> None:
        self._gadgets.append(use)

    def operation(self, word: Word, operands: Sequence[int]) -> int:
        """A word's operation on single registers, with no regard to masking."""
        match word.op:
            case WordOp.MASK:
                return self.add(ShareOp.AND, *operands, self.constant(word.value))
            case WordOp.ROTATE:
                return self.rotate(operands[0], word.value)
            case WordOp.SHUFFLE:
                return self.shuffle_shares(operands[0], word.value)
        return self.add({WordOp.XOR: ShareOp.XOR, WordOp.PRODUCT: ShareOp.AND}[word.op], *operands)

    def load(self, place: Place) -> int:
        if place not in self._known:
            self._known[place] = self.add(ShareOp.LOAD, place=place)
        return self._known[place]

    def copy(self, moves: Iterable[tuple[Place | None, Place]], mask: int = 0) -> None:
        """Copy each first place to the second, under `mask` if it is set. None stands for zero."""
        for source, target in moves:
            value = self.load(source) if source else self.constant(0)
            if mask:
                value = self.add(ShareOp.AND, value, self.constant(mask))
            self.add(ShareOp.STORE, value, place=target)

    def was_loaded(self, step: int, place: Place) -> bool:
        return self._known.get(place) == step

    def constant(self, value: int) -> int:
        if value not in self._known:
            self._known[value] = self.add(ShareOp.CONSTANT, value=value)
        return self._known[value]

    def rotate(self, step: int, bits: int) -> int:
        return self.add(ShareOp.ROTATE, step, value=bits % self.register.bits)

    def rotate_shares(self, step: int, bits: int) -> int:
        """Rotate each share. If lanes cannot rotate, the bits that would leave are masked out."""
        if self.register.packed and self.register.rotates_shares:
            return self.add(ShareOp.TURN, step, value=bits)
        return self.rotate(step, bits)

    def shuffle_shares(self, step: int, table: int) -> int:
        size = self.register.lane_bits // 8
        sources = bytes(
            NOWHERE if source == NOWHERE else start + source
            for start in range(0, self.register.bytes, size)
            for source in table.to_bytes(size, "little")
        )
        return self.add(ShareOp.SHUFFLE, step, value=int.from_bytes(sources, "little"))

    def multiply(self, multiplier: Multiplier, a: int, b: int) -> int:
        return self.add(ShareOp.MULTIPLY if multiplier else ShareOp.AND, a, b, value=multiplier)

    def map_bytes(self, step: int, images: ByteMap) -> int:
        parts = []
        for first in (first for first in (0, 4) if any(images[first : first + 4])):
            index = self.add(ShareOp.AND, step, self.constant(LOW_NIBBLES << first))
            index = self.rotate(index, first) if first else index
            table = nibble_table(images[first : first + 4])
            parts.append(self.add(ShareOp.LOOKUP, index, value=table))
        return self.add(ShareOp.XOR, *parts) if parts[1:] else parts[0]

    def reveal(self, registers: Sequence[int]) -> int:
        """The sum of all shares, in every lane."""
        xor = partial(self.add, ShareOp.XOR)
        if len(registers) == SUMMED_SHARES:
            return self._declassify(reduce(xor, registers))
        total, bits = reduce(xor, [*map(self._declassify, registers)]), self.register.lane_bits
        while bits < self.register.bits:
            total, bits = self.add(ShareOp.XOR, total, self.rotate(total, bits)), 2 * bits
        return total

    def _declassify(self, step: int) -> int:
        return self.add(ShareOp.DECLASSIFY, self.add(ShareOp.DECLASSIFY, step))

    def random(self) -> int:
        return self.add(ShareOp.RANDOM, value=self.register.bytes)

    def random_lanes(self, period: int) -> int:
        """A word whose lanes repeat. What is left of a random word serves the next such call."""
        lane_bits = self.register.lane_bits
        bits = period * lane_bits
        if self.register.vector:  # it can load a few bytes into every element
            return self.add(ShareOp.RANDOM, value=bits // 8)
        if len(self._unused_lanes) < period:
            self._partly_used, self._unused_lanes = self.random(), range(self.shares)
        first, self._unused_lanes = self._unused_lanes[0], self._unused_lanes[period:]
        mask = self.constant(((1 << bits) - 1) << first * lane_bits)
        step = self.add(ShareOp.AND, self._partly_used, mask)
        while bits < self.register.bits:
            step, bits = self.add(ShareOp.XOR, step, self.rotate(step, bits)), 2 * bits
        return step

    def gadget(
        self,
        gadget: Gadget,
        operands: Sequence[Sequence[int]],
        registers: int,
        paired: bool = False,
        product: int = 0,
        order: Sequence[Edge] = (),
    ) -> list[int]:
        """Expand a gadget. Each operand, and the result, is a list of registers: one if packed.

        Its operations come in the `order` given, or else in that of its definition.
        """
        start, self.product = len(self._steps), Product.from_code(product)
        wires = [[_Wire(self, step) for step in operand] for operand in operands]
        if order:
            outputs = _in_order(netlist(gadget, self.shares), wires, order)
        elif gadget.packed:
            outputs = [gadget.define(*(operand[0] for operand in wires))]
        else:
            supply = Supply(wires[0][0].fresh, registers - _POINTERS_AND_TEMPORARIES)
            outputs = gadget.define(*wires, supply)
        results = tuple(wire.step() for wire in outputs)
        steps = range(start, len(self._steps))
        given = tuple(map(tuple, operands))
        self._gadgets.append(GadgetUse(gadget.name, steps, given, results, paired))
        return list(results)

    def part_of_gadget(
        self,
        gadget: Gadget,
        operands: Sequence[Sequence[int]],
        sums: Sequence[int],
        pairs: Sequence[tuple[int, int]],
        product: int,
    ) -> list[int]:
        """Expand one tile of a gadget, on shares that it numbers from 0. Gives their new sums."""
        self.product = Product.from_code(product)
        earlier, *wires = ([_Wire(self, step) for step in each] for each in (sums, *operands))
        supply = PartialSupply(wires[0][0].fresh, pairs, earlier)
        return [wire.step() for wire in gadget.define(*wires, supply)]

    def finish(self, advances: tuple[tuple[str, int], ...] = ()) -> Block:
        steps, gadgets = tuple(self._steps), tuple(self._gadgets)
        return Block(steps, advances, gadgets, self.register, frozenset(self.unshared))


def _in_order(net: Netlist, operands: list[list[_Wire]], order: Sequence[Edge]) -> list[_Wire]:
    given = zip(chain(*net.operands), chain(*operands), strict=True)
    made = {(wire, 0): value for wire, value in given}

    def read(edge: Edge) -> _Wire:
        if edge[0] == ONES:
            return operands[0][0].ones()
        if edge not in made:
            made[edge] = operands[0][0].fresh(net.periods[edge[0]])
        return made[edge]

    for wire, turn in order:
        if turn:
            made[wire, turn] = read((wire, 0)).rot(turn)
        else:
            a, b = map(read, net.edges[wire])
            made[wire, 0] = a ^ b if net.ops[wire] == XOR else a & b
            made[wire, 0].step()
    return [made[wire, 0] for wire in net.outputs]


class _Wire:
    """A value in a gadget. A product is emitted at its first use, to save a register until then."""

    def __init__(self, builder: BlockBuilder, source: int | tuple[_Wire, _Wire]) -> None:
        self._builder = builder
        self._source = source
        self.shares = builder.shares

    def step(self) -> int:
        if isinstance(self._source, tuple):
            a, b = (wire.step() for wire in self._source)
            self._source = self._builder.multiply(self._builder.product.multiplier, a, b)
        return self._source

    def __and__(self, other: _Wire) -> _Wire:
        return _Wire(self._builder, (self, other))

    def __xor__(self, other: _Wire) -> _Wire:
        return _Wire(self._builder, self._builder.add(ShareOp.XOR, self.step(), other.step()))

    def __invert__(self) -> _Wire:
        return self ^ self.ones()

    def ones(self) -> _Wire:
        return _Wire(self._builder, self._builder.constant(self._builder.register.ones))

    def mapped(self) -> _Wire:
        builder = self._builder
        return _Wire(builder, builder.map_bytes(self.step(), builder.product.images))

    def rot(self, amount: int) -> _Wire:
        builder = self._builder
        return _Wire(builder, builder.rotate(self.step(), amount * builder.register.lane_bits))

    def fresh(self, period: int = 0) -> _Wire:
        builder = self._builder
        return _Wire(builder, builder.random_lanes(period) if period else builder.random())
