"""Make one gadget of ANDs that are only summed, so that random words are drawn for the sums alone.

Of one set of independent ANDs, the rest of a region may need only a space of sums. Where that has
a lower rank than the ANDs that it takes, a basis becomes the gadget's results, and the sums that
were needed are made from those. A region that is one bilinear map, such as a product in a large
field, becomes a gadget as it stands.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

from networkx.utils import UnionFind

from maskc.hardware.multipliers import WORD_LIMB
from maskc.ir.words import BilinearMap, Word, WordOp, WordProgram
from maskc.logic.gf2 import Space, all_sums, set_bits
from maskc.logic.network import Network
from maskc.logic.straight_line import FIRST_INPUT, StraightLine, straight_line
from maskc.passes.products.grouping import Seat, sides_meet
from maskc.passes.products.prices import Prices
from maskc.passes.products.rewriting import Plan, Region, Rewriter, rewrite
from maskc.passes.words.word_builder import WordBuilder
from maskc.support.source import NOWHERE

_MOST_PRODUCTS, _MOST_RANK = 64, 10
"""Sums are sought among so many ANDs, and the lightest basis is sought up to this rank."""
_WIRING = (WordOp.XOR, WordOp.ROTATE, WordOp.MASK)


class _Gadget(NamedTuple):
    map: BilinearMap
    operands: tuple[int, ...]
    first: int
    """The product whose place in the source it takes."""


class _Result(NamedTuple):
    gadget: _Gadget
    number: int


_Sum = _Result | list[int]
"""A result of a gadget, or the sum of some products that stay as they are."""


class _Level(NamedTuple):
    """How the sums of some independent ANDs are made."""

    sums: list[_Sum]
    """A basis of the sums that are needed."""
    terms: list[tuple[int, int]]
    """The inputs of `wiring`: the number of a sum, and its rotation."""
    wiring: StraightLine
    exits: list[int]
    """The words that the outputs of `wiring` replace."""


def merge_products(program: WordProgram, prices: Prices, in_part: bool) -> WordProgram:
    """Without `in_part`, only whole regions become gadgets."""

    def plan_for(region: Region) -> Plan | None:
        if region.geometry.bytewise:
            return None
        if whole := _whole_region(region, prices):
            return partial(_Merger, [whole])
        if not in_part or region.geometry.natural:
            return None
        found = (_level(region, level, prices) for level in region.levels)
        levels = list(filter(None, found))
        return partial(_Merger, levels) if levels else None

    return rewrite(program, plan_for)


def _crossed(region: Region, products: Iterable[int], through: Sequence[WordOp]) -> list[int]:
    """The products, and the words that only wire and sum them."""
    crossed = set(products)
    for index, word in enumerate(region.words):
        if word.op in through and crossed.issuperset(word.operands):
            crossed.add(index)
    return sorted(crossed)


def _exits(region: Region, crossed: list[int]) -> list[int]:
    inside = set(crossed)
    return [n for n in crossed if n in region.leaving or not inside.issuperset(region.readers[n])]


def _whole_region(region: Region, prices: Prices) -> _Level | None:
    words = region.words
    allowed = (WordOp.INPUT, WordOp.PRODUCT, *_WIRING)
    if len(region.levels) != 1 or not all(w.secret and w.op in allowed for w in words):
        return None
    crossed = _crossed(region, products := region.levels[0], _WIRING)
    is_large = len(products) > _MOST_PRODUCTS
    is_of_limbs = region.geometry.natural and len(products) >= WORD_LIMB
    exits = _exits(region, crossed)
    if exits != sorted(region.leaving) or not (is_large or is_of_limbs):
        return None
    given = {n for n, word in enumerate(words) if word.op is WordOp.INPUT}
    made: dict[int, _Result] = {}
    for part in _linked_parts(region, crossed):
        seats = [Seat(n, 0, *words[n].operands) for n in products if n in part]
        body, own = _Body(region, seats, given), [index for index in exits if index in part]
        gadget = body.gadget([body.copy(index) for index in own])
        made.update((index, _Result(gadget, number)) for number, index in enumerate(own))
    price = sum(prices.bilinear(each.gadget.map) for each in made.values() if not each.number)
    wiring = sum(word.op in (WordOp.XOR, WordOp.MASK) for word in words)
    as_ands = len(products) * prices.product + wiring * prices.linear
    # For a whole product the choice was made as it was lowered, which gave up sharing its code.
    if not (is_large and is_of_limbs) and price >= as_ands:
        return None
    results = range(len(exits))
    as_they_are = straight_line(Network(len(exits), (), tuple(2 << n for n in results)))
    return _Level([made[index] for index in exits], [(n, 0) for n in results], as_they_are, exits)


def _linked_parts(region: Region, crossed: list[int]) -> list[set[int]]:
    """Results with no product in common are different gadgets, as the verifier finds them."""
    linked: UnionFind[int] = UnionFind()
    for index in crossed:
        word = region.words[index]
        linked.union(index, *(() if word.op is WordOp.PRODUCT else word.operands))
    return sorted(linked.to_sets(), key=min)


def _level(region: Region, products: list[int], prices: Prices) -> _Level | None:
    if not 1 < len(products) <= _MOST_PRODUCTS:
        return None
    crossed = _crossed(region, products, (WordOp.XOR, WordOp.ROTATE))
    forms = _forms(region, products, crossed)
    exits = _exits(region, crossed)
    needed = Space(vector for index in exits for vector in forms[index].values())
    basis: list[int] = []
    sums: list[_Sum] = []
    saved = prices.linear * sum(region.words[index].op is WordOp.XOR for index in crossed)
    for part in _independent_parts(needed.canonical()):
        members = [products[n] for n in sorted({n for vector in part for n in set_bits(vector)})]
        basis += (part := _lightest(part))
        plain = [[products[n] for n in set_bits(vector)] for vector in part]
        plain_price = prices.linear * sum(len(each) - 1 for each in plain)
        gadget = _summed(region, members, plain) if len(part) < len(members) else None
        if (
            gadget
            and (gain := len(members) * prices.product - prices.bilinear(gadget.map)) > -plain_price
        ):
            sums += (_Result(gadget, number) for number in range(len(part)))
            saved += gain
        else:
            sums += plain
            saved -= plain_price
    terms, wiring = _from_basis(basis, [forms[index] for index in exits])
    has_gadget = any(isinstance(each, _Result) for each in sums)
    is_cheaper = saved > prices.linear * len(wiring.steps)
    return _Level(sums, terms, wiring, exits) if has_gadget and is_cheaper else None


def _forms(region: Region, products: list[int], crossed: list[int]) -> dict[int, dict[int, int]]:
    """For each word and each rotation: the products that it sums, with a bit for each."""
    forms = {product: {0: 1 << number} for number, product in enumerate(products)}
    for index in (index for index in crossed if index not in products):
        word, total = region.words[index], defaultdict[int, int](int)
        for turn, vector in (each for o in word.operands for each in forms[o].items()):
            total[(turn + word.value) % region.geometry.word_bits] ^= vector
        forms[index] = dict(total)
    return forms


def _independent_parts(basis: Sequence[int]) -> list[list[int]]:
    """Split a reduced basis into the smallest sets that have no product in common."""
    linked: UnionFind[int] = UnionFind()
    for vector in basis:
        linked.union(*set_bits(vector))
    parts = defaultdict(list)
    for vector in basis:
        parts[linked[vector.bit_length() - 1]].append(vector)
    return list(parts.values())


def _lightest(basis: list[int]) -> list[int]:
    if len(basis) > _MOST_RANK:
        return basis
    space, chosen = Space(), []
    for vector in sorted(all_sums(basis), key=lambda vector: (vector.bit_count(), vector)):
        if not space.extend([vector]):
            chosen.append(vector)
    return chosen


def _from_basis(
    basis: list[int], wanted: list[dict[int, int]]
) -> tuple[list[tuple[int, int]], StraightLine]:
    space, size = Space(), len(basis)
    space.extend((vector << size | 1 << n for n, vector in enumerate(basis)), size)
    rows = [
        [(n, turn) for turn, vector in form.items() for n in set_bits(space.reduce(vector << size))]
        for form in wanted
    ]
    terms = sorted({term for row in rows for term in row})
    outputs = tuple(sum(2 << terms.index(term) for term in row) for row in rows)
    return terms, straight_line(Network(len(terms), (), outputs))


def _summed(region: Region, products: list[int], sums: list[list[int]]) -> _Gadget | None:
    """The gadget for some sums of products. None if no choice of sides keeps their shares apart."""
    seats: list[Seat] = []
    for product in products:
        a, b = region.words[product].operands
        ways = (Seat(product, 0, a, b), Seat(product, 0, b, a))
        if not (seat := next((w for w in ways if not sides_meet(region, [*seats, w])), None)):
            return None
        seats.append(seat)
    # The verifier tells products apart by their operands, less what is public.
    if len({(region.sums[seat.left], region.sums[seat.right]) for seat in seats}) < len(seats):
        return None
    body = _Body(region, seats, _not_derived(region, seats))
    outputs = tuple(sum(2 << products.index(product) for product in each) for each in sums)
    program = straight_line(Network(len(products), (), outputs))
    signals = [*[-1] * FIRST_INPUT, *map(body.copy, products)]
    for _, a, b in program.steps:
        signals.append(body.builder.xor(signals[a], signals[b]))
    return body.gadget([signals[output] for output in program.outputs])


def _not_derived(region: Region, seats: list[Seat]) -> set[int]:
    """The operands, but for sums of two others that nothing else reads: the gadget makes those."""
    products = {seat.product for seat in seats}
    given = set()
    for side in ({seat.left for seat in seats}, {seat.right for seat in seats}):
        for index in side:
            word, readers = region.words[index], set(region.readers[index])
            is_sum = word.op is WordOp.XOR and side.issuperset(word.operands)
            if not (is_sum and readers <= products | side and index not in region.leaving):
                given.add(index)
    return given


class _Body:
    """Copies words of a region into a bilinear map, as far back as the words that it is given."""

    def __init__(self, region: Region, seats: list[Seat], given: set[int]) -> None:
        self._region = region
        self._seats = {seat.product: seat for seat in seats}
        self.builder = WordBuilder(region.geometry, NOWHERE)
        self._copies: dict[tuple[int, int | None], int] = {}
        self._sides = [
            self._reached([seat.left for seat in seats], given),
            self._reached([seat.right for seat in seats], given),
        ]
        for side, operands in enumerate(self._sides):
            self._copies.update(((index, side), self.builder.input(True)) for index in operands)

    def _reached(self, pending: list[int], given: set[int]) -> list[int]:
        seen = set()
        while pending:
            if (index := pending.pop()) not in seen:
                seen.add(index)
                pending += () if index in given else self._region.words[index].operands
        return sorted(seen & given)

    def copy(self, index: int, side: int | None = None) -> int:
        if (index, side) not in self._copies:
            word = self._region.words[index]._replace(span=NOWHERE)
            operands: tuple[int, ...]
            if seat := self._seats.get(index):
                operands = self.copy(seat.left, 0), self.copy(seat.right, 1)
            else:
                operands = tuple(self.copy(operand, side) for operand in word.operands)
            self._copies[index, side] = self.builder.copy(word, operands)
        return self._copies[index, side]

    def gadget(self, results: list[int]) -> _Gadget:
        words, (lefts, rights) = tuple(self.builder.words), self._sides
        occupied = [self._region.occupied[index] for index in lefts + rights]
        for word in words[len(occupied) :]:
            occupied.append(
                word.occupied([occupied[o] for o in word.operands], self._region.geometry.word_bits)
            )
        found = _map(len(lefts), tuple(occupied[n] for n in results), words, tuple(results))
        return _Gadget(found, (*lefts, *rights), min(self._seats))


_map = cache(BilinearMap)
"""Equal maps are one object, and so share their code."""


class _Merger(Rewriter):
    def __init__(
        self, levels: list[_Level], region: Region, builder: WordBuilder, inputs: Sequence[int]
    ) -> None:
        super().__init__(region, builder, inputs)
        self._levels = {index: level for level in levels for index in level.exits}
        self._results: dict[_Gadget, list[int]] = {}
        self._signals: dict[tuple[int, int], int] = {}
        self._products: dict[int, int] = {}

    def make(self, index: int) -> int:
        if not (level := self._levels.get(index)):
            return self._product(index)
        return self._signal(level, level.wiring.outputs[level.exits.index(index)], index)

    def _product(self, index: int) -> int:
        """A word as it was. A product may be an exit too, and so must not go through `value`."""
        if index not in self._products:
            self._products[index] = super().make(index)
        return self._products[index]

    def _signal(self, level: _Level, signal: int, reader: int) -> int:
        if (key := (level.exits[0], signal)) not in self._signals:
            builder, first_step = self.builder, FIRST_INPUT + len(level.terms)
            if signal < FIRST_INPUT:
                made = builder.constant(0)
            elif signal < first_step:
                number, turn = level.terms[signal - FIRST_INPUT]
                made = builder.rotate(self._sum(level.sums[number]), turn)
            else:
                _, *operands = level.wiring.steps[signal - first_step]
                a, b = (self._signal(level, operand, reader) for operand in operands)
                builder.span = self.region.words[reader].span
                made = builder.xor(a, b)
            self._signals[key] = made
        return self._signals[key]

    def _sum(self, recipe: _Sum) -> int:
        builder = self.builder
        if isinstance(recipe, list):
            return reduce(builder.xor, [self._product(each) for each in recipe])
        gadget = recipe.gadget
        if gadget not in self._results:
            operands, span = (
                tuple(map(self.value, gadget.operands)),
                self.region.words[gadget.first].span,
            )
            whole = builder.copy(Word(WordOp.BILINEAR, (), 0, True, span, map=gadget.map), operands)
            results = (
                Word(WordOp.RESULT, (), n, True, span) for n in range(len(gadget.map.results))
            )
            self._results[gadget] = [builder.copy(result, (whole,)) for result in results]
        return self._results[gadget][recipe.number]
