"""Fill words that narrow ANDs leave partly empty, so that one gadget serves several.

Lanes that no cipher block uses become slots first. Operands are packed once, and sums of packed
operands are computed packed. Where rotations are free, results are summed where they lie, and only
the sums are unpacked. Empty slots still hold zero in every word that a gadget or a region reads.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from maskc.ir.words import WordOp, WordProgram
from maskc.logic.bits import shift_left
from maskc.passes.products.grouping import Group, Packed, Seat, added, group_products
from maskc.passes.products.prices import Prices
from maskc.passes.products.rewriting import Plan, Region, Rewriter, rewrite
from maskc.passes.words.word_builder import WordBuilder

_MOST_TERMS_TRIED = 64
"""A packed operand is sought as a sum among so many of the latest ones."""


def fill_words(
    program: WordProgram, blocks: int, prices: Prices, keeps_sides_apart: bool
) -> WordProgram:
    roomy = program if program.geometry.natural else _without_idle_lanes(program, blocks)

    def plan_for(region: Region) -> Plan | None:
        if region.geometry.natural:
            return None
        groups = group_products(region, prices, keeps_sides_apart)
        return partial(_Filler, groups) if groups else None

    filled = rewrite(roomy, plan_for)
    return program if filled is roomy else filled


def _without_idle_lanes(program: WordProgram, blocks: int) -> WordProgram:
    """Count the idle lanes of each slot as empty slots. No bit moves."""
    old = program.geometry
    lanes = min(old.lanes, 1 << (blocks - 1).bit_length())
    if (factor := old.lanes // lanes) == 1:
        return program
    new = old._replace(lanes=lanes)
    used = new.spread(sum(1 << slot for slot in range(0, new.slots, factor)))
    constants = (WordOp.CONSTANT, WordOp.FLIP)
    functions = {
        name: replace(
            function,
            words=tuple(
                word._replace(value=word.value & used) if word.op in constants else word
                for word in function.words
            ),
        )
        for name, function in program.functions.items()
    }
    layouts = {
        name: tuple(factor * position for position in layout)
        for name, layout in program.port_layouts.items()
    }
    return replace(
        program,
        geometry=new,
        port_layouts=layouts,
        functions=functions,
        lanes_given_up=old.lanes - lanes,
    )


class _Filler(Rewriter):
    def __init__(
        self,
        groups: list[Group],
        region: Region,
        builder: WordBuilder,
        inputs: Sequence[int],
    ) -> None:
        super().__init__(region, builder, inputs)
        self._rotates_freely = region.geometry.cyclic and not region.geometry.register.vector
        self._seats = {seat.product: (group, seat) for group in groups for seat in group}
        self._products: dict[Group, int] = {}
        self._packed: dict[Packed, int] = {}
        self._in_place: dict[int, int] = {}
        """For sums of packed results: a word with them in their slots, and other bits elsewhere."""

    def make(self, index: int) -> int:
        word, builder, occupied = self.region.words[index], self.builder, self.region.occupied
        if index in self._seats:
            group, seat = self._seats[index]
            product = self._product(group)
            builder.span = word.span
            if not self._rotates_freely:
                mask = shift_left(occupied[index], seat.shift)
                return builder.rotate(builder.mask(product, mask), seat.shift)
            self._in_place[index] = builder.rotate(product, seat.shift)
        else:
            made = super().make(index)
            terms = [self._in_place.get(operand) for operand in word.operands]
            is_alike = all(occupied[operand] == occupied[index] for operand in word.operands)
            if word.op is not WordOp.XOR or None in terms or not is_alike:
                return made
            self._in_place[index] = builder.xor(*(self._in_place[o] for o in word.operands))
        return builder.mask(self._in_place[index], occupied[index])

    def _product(self, group: Group) -> int:
        if group not in self._products:
            left = self._operand(group, [seat.left for seat in group])
            right = self._operand(group, [seat.right for seat in group])
            self.builder.span = self.region.words[group[0].product].span
            self._products[group] = self.builder.and_(left, right)
        return self._products[group]

    def _operand(self, group: Sequence[Seat], operands: list[int]) -> int:
        seated = list(zip(group, operands, strict=True))
        packed = frozenset((seat.shift, self.region.exact_sums[o]) for seat, o in seated)
        if packed not in self._packed:
            latest = list(self._packed)[-_MOST_TERMS_TRIED:]
            if term := next((each for each in latest if added(packed, each) in self._packed), None):
                terms = [self._packed[term], self._packed[added(packed, term)]]
            else:
                terms = [self._moved(operand, seat.shift) for seat, operand in seated]
            self.builder.span = self.region.words[group[0].product].span
            self._packed[packed] = reduce(self.builder.xor, terms)
        return self._packed[packed]

    def _moved(self, operand: int, shift: int) -> int:
        value = self.value(operand)
        if shift and not self._rotates_freely:  # the mask lets a shift do, and keeps lanes apart
            value = self.builder.mask(value, self.region.occupied[operand])
        return self.builder.rotate(value, -shift)
