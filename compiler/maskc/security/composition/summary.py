"""What the tight rule needs to know of one export, whatever it is called with.

The operands of its ANDs are GF(2) vectors over its inputs and its gadgets' results. A part of their
span that is independent of all inputs and outputs is the same problem in every call, and is judged
once. Only the rest, which in a cipher is about one round, is followed from call to call.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from maskc.ir.words import Geometry, Word, WordFunction, WordOp, WordProgram
from maskc.logic.gf2 import set_bits
from maskc.security.composition.linear_forms import Form, apply_linear, side_by_side
from maskc.security.composition.parts import (
    BITS_PER_UNIT,
    LATER_TURNS,
    And,
    Axes,
    Part,
    Product,
    Vector,
    vectors_of,
)
from maskc.support.budget import Budget
from maskc.support.errors import CheckError
from maskc.support.source import Span

_MOVES = (WordOp.ROTATE, WordOp.MASK, WordOp.FLIP)
_RECENT_VECTORS = 1024
"""The terms of so many are remembered, since neighbouring ANDs share operands."""


class NoTightRuleError(CheckError):
    pass


class Slot(NamedTuple):
    """One slot of a `Form`."""

    vector: Vector
    optional: tuple[Vector, ...]


class Summary(NamedTuple):
    """Vectors are sums of axes: the bits of the inputs, and what the call makes itself."""

    inner: list[Part]
    products: list[Product]
    """The ANDs with no refreshed operand, as others take part in no attack, less the inner parts.
    A pair is one AND."""
    inputs: dict[str, list[dict[int, int]]]
    """For each word of each secret input: the axis of each occupied slot."""
    outputs: dict[str, list[list[Slot] | None]]
    """None for a public word."""
    largest_part: int
    """The most ANDs that any part has."""


def ands_of(function: WordFunction) -> dict[int, And]:
    """The site of each product and bilinear gadget."""
    regions: dict[Span, list[int]] = defaultdict(list)
    found = {}
    for index, word in enumerate(function.words):
        if word.op in (WordOp.PRODUCT, WordOp.BILINEAR):
            if word.region not in (seen := regions[word.span])[-1:]:
                seen.append(word.region)
            found[index] = And(function.name, word.span, min(len(seen) - 1, LATER_TURNS))
    return found


def summary_of(
    program: WordProgram, function: WordFunction, budget: Budget, ands: bool = True
) -> Summary:
    """Without `ands`, it tells only how outputs are related to inputs."""
    if any(map(_uses_multiplier, function.words)):
        raise NoTightRuleError("products on a multiplier are not ANDs, so they have no tight rule")
    read = {port for function in program.functions.values() for port in function.inputs}
    geometry, ports = program.geometry, program.circuit.ports
    run = _Run(function, geometry, budget)
    given = {
        port: [
            run.give(word, (used >> slot & 1 for slot in range(geometry.slots)))
            for word, used in zip(
                words, geometry.occupancy(program.port_layouts[port]), strict=True
            )
        ]
        for port, words in function.inputs.items()
        if ports[port].secret
    }
    products = list(run.products(ands)) if ands or read & function.outputs.keys() else []
    made = {
        port: list(map(run.slots, words))
        for port, words in function.outputs.items()
        if ports[port].secret and port in read
    }
    entering = [(v,) for words in given.values() for word in words for v in word.values()]
    slots = (slot for words in made.values() for word in words for slot in word or ())
    leaving = [vector for slot in slots for vector in (slot.vector, *slot.optional) if vector]
    axes = Axes((*entering, *vectors_of(products), *leaving), budget)
    outer = set(map(axes.part_of, (*entering, *leaving)))

    def kept(product: Product, are_outer: bool) -> Product:
        sides = product.left, product.right
        left, right = ([v for v in s if (axes.part_of(v) in outer) == are_outer] for s in sides)
        return Product(product.site, left, right)

    def in_axes(vectors: Iterable[Vector]) -> tuple[Vector, ...]:
        return tuple(axes.of[vector] for vector in vectors)

    def slot_in_axes(slot: Slot) -> Slot:
        return Slot(slot.vector and axes.of[slot.vector], in_axes(slot.optional))

    at_ports = (kept(product, are_outer=True) for product in products)
    sizes = Counter(
        part
        for product in products
        for part in set(map(axes.part_of, product.left)) & set(map(axes.part_of, product.right))
    )
    return Summary(
        axes.parts(kept(product, are_outer=False) for product in products),
        [
            Product(p.site, in_axes(p.left), in_axes(p.right))
            for p in at_ports
            if p.left and p.right
        ],
        {
            port: [{slot: axes.of[v,][0] for slot, v in word.items()} for word in words]
            for port, words in given.items()
        },
        {port: [w and list(map(slot_in_axes, w)) for w in words] for port, words in made.items()},
        max(sizes.values(), default=0),
    )


def _uses_multiplier(word: Word) -> bool:
    is_product = word.op is WordOp.PRODUCT and word.value
    others = (WordOp.MULTIPLY, WordOp.COMB, WordOp.LOOKUP, WordOp.QUADRATIC)
    return bool(is_product) or (word.secret and word.op in others)


class _Run:
    """Computes the form of every word of a function."""

    def __init__(self, function: WordFunction, geometry: Geometry, budget: Budget) -> None:
        self._function = function
        self._geometry = geometry
        self._budget = budget
        self._uses = function.uses()
        self._variables = 0
        self._forms: dict[int, Form] = {}
        self._zero = Form((0,) * geometry.slots)
        self._numbers: list[int] = []
        """One object for each variable's number, since vectors may have millions of terms."""
        self._recent_terms = lru_cache(_RECENT_VECTORS)(partial(_terms, self._numbers))
        self._private: set[int] = set()
        """Words with one reader, each slot of which is a variable that nothing else has."""

    def give(self, word: int, occupied: Iterable[object]) -> dict[int, int]:
        """Make a word an independent sharing. Gives the variable of each occupied slot."""
        slots = [slot for slot, used in enumerate(occupied) if used]
        own = {slot: self._variables + number for number, slot in enumerate(slots)}
        self._variables += len(own)
        self._numbers += own.values()
        vectors = (1 << own[slot] if slot in own else 0 for slot in range(self._geometry.slots))
        self._forms[word] = Form(tuple(vectors))
        return own

    def slots(self, word: int) -> list[Slot] | None:
        if (form := self._forms.get(word)) is None:
            return None
        return [
            Slot(self._sparse(vector), tuple(map(self._sparse, sorted(optional))))
            for vector, optional in zip(form.vectors, form.options(), strict=True)
        ]

    def products(self, are_wanted: bool) -> Iterator[Product]:
        """Run the function, and yield its ANDs if they are wanted."""
        function, sites, unread = self._function, ands_of(self._function), Counter(self._uses)
        for unit in function.units():
            first = function.words[unit[0]]
            if not (first.secret and first.operands):
                continue
            sides = [self._compute(index, function.words[index]) for index in unit]
            is_bare = first.op is WordOp.PRODUCT and not function.is_refreshed(unit, self._uses)
            if are_wanted and (is_bare or first.op is WordOp.BILINEAR):
                both = (side_by_side(side).generators() for side in zip(*sides, strict=True))
                left, right = (list(map(self._sparse, side)) for side in both)
                yield Product(sites[unit[-1]], left, right)
            for operand in (o for index in unit for o in function.words[index].operands):
                unread[operand] -= 1
                if not unread[operand]:
                    self._forms.pop(operand, None)

    def _compute(self, index: int, word: Word) -> tuple[Form, Form]:
        """Set the form of a word, and give those of its two sides."""
        forms, slots, lanes = self._forms, self._geometry.slots, self._geometry.lanes
        self._budget.spend(8 + slots * (1 + self._variables // BITS_PER_UNIT) // 2)
        if word.op is WordOp.BILINEAR:
            a, b = (side_by_side([forms[o] for o in side]) for side in word.sides())
            return a, b
        a, b = (forms.get(word.operands[end], self._zero) for end in (0, -1))
        is_private = True
        if word.op is WordOp.RESULT:
            gadget = self._function.words[word.operands[0]].map
            assert gadget
            self.give(index, (gadget.occupied[word.value] >> lanes * n & 1 for n in range(slots)))
        elif word.op.is_gadget:
            self.give(
                index, map(any, zip(a.vectors, b.vectors, a.options(), b.options(), strict=True))
            )
        elif word.op is WordOp.XOR and not self._private.isdisjoint(word.operands):
            own, other = (a, b) if word.operands[0] in self._private else (b, a)
            forms[index] = _absorbed(own, other)
            is_private = forms[index] == own or self._private.issuperset(word.operands)
        else:
            forms[index] = apply_linear(word, a, b, lanes)
            self._budget.spend(sum(map(len, forms[index].optional)))
            is_private = word.op in _MOVES and word.operands[0] in self._private
        if is_private and self._uses[index] == 1:
            self._private.add(index)
        return a, b

    def _sparse(self, vector: int) -> Vector:
        self._budget.spend(vector.bit_count() * (1 + self._variables // BITS_PER_UNIT))
        if self._variables > BITS_PER_UNIT:  # the cache would take much memory
            return _terms(self._numbers, vector)
        return self._recent_terms(vector)


def _terms(numbers: list[int], vector: int) -> Vector:
    return tuple(map(numbers.__getitem__, set_bits(vector)))


def _absorbed(private: Form, other: Form) -> Form:
    """The sum of two forms, after a change of basis that keeps vectors short.

    A variable that nothing else has may as well stand for its sum with the other side.
    """
    vectors = tuple(
        own or theirs for own, theirs in zip(private.vectors, other.vectors, strict=True)
    )
    slots = zip(private.vectors, other.optional, strict=False)
    optional = tuple(frozenset() if own else theirs for own, theirs in slots)
    return Form(vectors, optional if any(optional) else ())
