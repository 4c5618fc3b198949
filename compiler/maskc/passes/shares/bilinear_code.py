"""The gadget for a bilinear map as code: in a block if it is small, or else as calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations

from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import (
    BILINEAR_AREA,
    BlockKind,
    Call,
    GadgetUse,
    Origin,
    Place,
    Routine,
    ShareOp,
    parameter,
)
from maskc.ir.words import BilinearMap, WordOp
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.frame_slots import Location
from maskc.passes.shares.word_order import order_unmasked
from maskc.security.gadgets import cells
from maskc.security.gadgets.catalogue import BILINEAR
from maskc.security.gadgets.netlist import XOR, netlist
from maskc.security.schemes import Design

ROLE = "bilinear gadget"
_MOST_INLINED = 1000
"""The operations of all cells together."""
_SPARE_REGISTERS = 6
"""A map is ordered to need about so many, since sums and pointers take the others."""


def is_inlined(found: BilinearMap, design: Design) -> bool:
    operations = design.shares**2 * len(found.words)
    return operations <= _MOST_INLINED


def random_words(found: BilinearMap, design: Design) -> int:
    words = len(netlist(BILINEAR, design.shares).periods) * len(found.results)
    return words * design.register.bytes // WORD_BYTES


def expand_inline(
    builder: BlockBuilder, found: BilinearMap, operands: Sequence[Sequence[int]]
) -> list[list[int]]:
    """Run the gadget's wires, each on a step for every result. Gives the shares of each result."""
    net, start = netlist(BILINEAR, builder.shares), builder.position
    terms, sides = cells.terms_of(net), (operands[: found.lefts], operands[found.lefts :])
    wires = {
        wire: [operand[share] for operand in side]
        for side, shares in zip(sides, net.operands, strict=True)
        for share, wire in enumerate(shares)
    }
    steps_of = dict[int, Sequence[int]](wires)
    for wire, edges in enumerate(net.edges):
        first, given = builder.position, [wires[each] for each, _ in edges]
        if wire in terms:
            wires[wire] = _apply(builder, found, given[0] + given[1], _SPARE_REGISTERS)
        elif net.ops[wire] == XOR:
            wires[wire] = [builder.add(ShareOp.XOR, *two) for two in zip(*given, strict=True)]
        elif wire in net.periods:
            wires[wire] = [builder.random() for _ in found.results]
        steps_of.setdefault(wire, range(first, builder.position))
    seen = {
        cell: frozenset(step for wire in members for step in steps_of[wire])
        for cell, members in cells.cells_of(net).items()
    }
    results = [list(shares) for shares in zip(*(wires[wire] for wire in net.outputs), strict=True)]
    steps, flat = range(start, builder.position), tuple(step for each in results for step in each)
    builder.note(GadgetUse(BILINEAR.name, steps, tuple(map(tuple, operands)), flat, cells=seen))
    return results


def _apply(
    builder: BlockBuilder, found: BilinearMap, operands: Sequence[int], registers: int
) -> list[int]:
    steps = dict(enumerate(operands))
    for index in _order(found, registers):
        word = found.words[index]
        steps[index] = builder.operation(word, [steps[operand] for operand in word.operands])
    return [steps[result] for result in found.results]


@lru_cache(maxsize=64)
def _order(found: BilinearMap, registers: int) -> list[int]:
    return order_unmasked(found.words, registers)


class CalledGadget:
    """The gadget as a routine, on operands and results in an area of the frame."""

    def __init__(self, found: BilinearMap, design: Design, registers: int) -> None:
        self._map = found
        self._design = design
        self._registers = registers
        operands = sum(word.op is WordOp.INPUT for word in found.words)
        results = len(found.results)
        places = [Location(BILINEAR_AREA, n, True) for n in range(operands + 2 * results)]
        self.operands, self.results = places[:operands], places[operands : operands + results]
        self._terms = places[operands + results :]
        """Shares 0 and 1 of these hold the two terms that wait for one random word."""
        self.last = places[-1]
        self.routine = Routine("bilinear", f"{ROLE} of {operands} words", tuple(self._calls()))

    def _calls(self) -> Iterator[Call]:
        design, term, add = self._design, self._term(), self._add()
        left, right, result = self.operands[0], self.operands[self._map.lefts], self.results[0]

        def cell(target: Place, i: int, j: int) -> Call:
            return Call(term, (target, left.place(design, i), right.place(design, j)))

        waiting = [self._terms[0].place(design, share) for share in (0, 1)]
        for i in range(design.shares):
            yield cell(result.place(design, i), i, i)
        for i, j in combinations(range(design.shares), 2):
            yield from (cell(waiting[0], i, j), cell(waiting[1], j, i))
            yield Call(add, (result.place(design, i), result.place(design, j), waiting[0]))

    def _places(self, pointer: int, count: int, share: int = 0) -> list[Place]:
        """One share of some words, counted from a pointer argument."""
        first = Location(parameter(pointer), 0, True, parameter(pointer))
        return [first._replace(number=n).place(self._design, share) for n in range(count)]

    def _builder(self) -> BlockBuilder:
        builder = BlockBuilder(self._design.shares, self._design.register)
        builder.origin = Origin(None, ROLE)
        return builder

    def _term(self) -> Routine:
        builder, lefts = self._builder(), self._map.lefts
        given = self._places(1, lefts) + self._places(2, len(self.operands) - lefts)
        made = _apply(builder, self._map, list(map(builder.load, given)), self._registers)
        for step, place in zip(made, self._places(0, len(made)), strict=True):
            builder.add(ShareOp.STORE, step, place=place)
        body = (replace(builder.finish(), kind=BlockKind.ONE_SHARE),)
        return Routine("bilinear_term", "the map of one share of each operand", body, 3)

    def _add(self) -> Routine:
        builder, count = self._builder(), len(self.results)
        sums = zip(self._places(0, count), self._places(1, count), strict=True)
        terms = zip(self._places(2, count), self._places(2, count, 1), strict=True)
        for two_sums, two_terms in zip(sums, terms, strict=True):
            random = builder.random()
            for total, term in zip(two_sums, two_terms, strict=True):
                masked = builder.add(ShareOp.XOR, builder.load(term), random)
                builder.add(
                    ShareOp.STORE,
                    builder.add(ShareOp.XOR, builder.load(total), masked),
                    place=total,
                )
        body = (replace(builder.finish(), kind=BlockKind.OPAQUE),)
        return Routine("bilinear_sum", "masks two terms, and adds them to their shares", body, 3)


called_gadget = cache(CalledGadget)
