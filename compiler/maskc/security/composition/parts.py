"""Split the operands of ANDs into independent parts, so that each can be searched alone.

The operands' span is a direct sum of parts that no operand vector straddles. Parts that look alike
get the same numbers: the 160 S-boxes of AES are one small problem.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from networkx.utils import UnionFind

from maskc.logic.gf2 import Space, set_bits
from maskc.logic.network import add_up
from maskc.support.budget import Budget
from maskc.support.source import Span

Vector = tuple[int, ...]
"""A sum, by the numbers of its terms."""
Basis = tuple[int, ...]
"""Vectors with a bit for each term."""
Gates = tuple[tuple[Basis, Basis], ...]
LATER_TURNS = 2
BITS_PER_UNIT = 8192
"""An operation on a vector is one unit of work, and one more for every so many bits."""


class And(NamedTuple):
    """The gadgets that one AND of the source gives in one export."""

    export: str
    span: Span
    turn: int
    """Counts the regions that have this AND, up to `LATER_TURNS`, which stands for the rest."""


class Product(NamedTuple):
    """An AND gadget, with the vectors that span each of its operands."""

    site: And
    left: Sequence[Vector]
    right: Sequence[Vector]


class Part(NamedTuple):
    sites: tuple[And, ...]
    gates: Gates


def vectors_of(products: Iterable[Product]) -> Iterator[Vector]:
    return (vector for product in products for vector in (*product.left, *product.right))


def independent_parts(products: Sequence[Product], budget: Budget) -> list[Part]:
    axes = Axes(vectors_of(products), budget)
    return axes.parts(products)


class Axes:
    """A basis chosen among some vectors, the earliest first, and the parts of their span."""

    def __init__(self, vectors: Iterable[Vector], budget: Budget) -> None:
        distinct = list(dict.fromkeys(vectors))
        budget.spend(sum(8 + 2 * len(vector) for vector in distinct))
        self.of: dict[Vector, Vector] = {vector: (n,) for n, vector in enumerate(distinct)}
        """Each vector as a sum of axes."""
        roots: dict[int, int] = {}
        known: dict[tuple[Vector, ...], tuple[list[Vector], list[set[int]]]] = {}
        for members in _linked(distinct):
            group = [distinct[member] for member in members]
            local = {term: n for n, term in enumerate(sorted(set().union(*group)))}
            shape = tuple(tuple(map(local.__getitem__, vector)) for vector in group)
            if shape not in known:
                sums = _coordinates(tuple(sum(1 << n for n in each) for each in shape), budget)
                known[shape] = sums, _related(sums)
            sums, parts = known[shape]
            for vector, found in zip(group, sums, strict=True):
                if len(found) > 1:
                    budget.spend(2 * len(found))
                    self.of[vector] = tuple(map(members.__getitem__, found))
            for part in parts:
                roots.update(dict.fromkeys(map(members.__getitem__, part), members[min(part)]))
        self._parts = {vector: roots.get(axes[0], axes[0]) for vector, axes in self.of.items()}

    def part_of(self, vector: Vector) -> int:
        return self._parts[vector]

    def parts(self, products: Iterable[Product]) -> list[Part]:
        """The distinct parts, each with the ANDs that have both operands in it."""
        found = defaultdict(list)
        for product in products:
            sides: dict[int, tuple[list[Vector], ...]] = defaultdict(lambda: ([], []))
            for side, vectors in enumerate((product.left, product.right)):
                for vector in vectors:
                    sides[self.part_of(vector)][side].append(self.of[vector])
            for part, (left, right) in sides.items():
                if left and right:
                    found[part].append(Product(product.site, left, right))
        return list(dict.fromkeys(map(_in_own_numbers, found.values())))


def _related(sums: list[Vector]) -> list[set[int]]:
    """The sets of axes that these sums tie together."""
    related: UnionFind[int] = UnionFind()
    for axes in sums:
        related.union(*axes)
    return list(related.to_sets())


def _linked(vectors: list[Vector]) -> list[list[int]]:
    """Group the vectors by their common terms, less those that are surely in no relation."""
    users: dict[int, array[int]] = defaultdict(lambda: array("I"))  # of millions of entries
    for number, vector in enumerate(vectors):
        for term in vector:
            users[term].append(number)
    left = set(range(len(vectors)))
    counts = {term: len(found) for term, found in users.items()}
    lone = [term for term, count in counts.items() if count == 1]
    while lone:
        for number in left.intersection(users[lone.pop()]):
            left.remove(number)
            for term in vectors[number]:
                counts[term] -= 1
                if counts[term] == 1:
                    lone.append(term)
    groups = []
    while users:  # a search by whole sets, which is several times as fast as union-find here
        group = left.intersection(users.popitem()[1])
        pending = set(group)
        while pending:
            for term in users.keys() & vectors[pending.pop()]:
                found = left.intersection(users.pop(term))
                pending |= found - group
                group |= found
        groups.append(sorted(group))
    return sorted(filter(None, groups))


def _coordinates(vectors: Basis, budget: Budget) -> list[Vector]:
    """Write each vector as a sum of the earliest independent ones, by their positions."""
    tag_bits = min(len(vectors), max(vectors).bit_length())  # no rank is higher
    space, tags = Space(), (1 << tag_bits) - 1
    coordinates: list[Vector] = []
    positions: list[int] = []
    combinations: list[int] = []  # each row, as a sum of basis vectors
    for position, vector in enumerate(vectors):
        # A row is tagged with its own number, so the tag of a sum lists the steps that it took.
        reduced = space.reduce(vector << tag_bits)
        steps = reduced & tags
        budget.spend((1 + steps.bit_count()) * (2 + 2 * tag_bits // BITS_PER_UNIT))
        combination = add_up(steps, combinations)
        if reduced == steps:
            coordinates.append(tuple(positions[n] for n in set_bits(combination)))
        else:
            coordinates.append((position,))
            own = 1 << len(combinations)
            space.extend([reduced ^ (steps | own)])
            combinations.append(combination | own)
            positions.append(position)
    return coordinates


def _in_own_numbers(products: list[Product]) -> Part:
    local: dict[int, int] = {}

    def renumbered(vectors: Sequence[Vector]) -> Basis:
        return tuple(sum(1 << local.setdefault(axis, len(local)) for axis in v) for v in vectors)

    gates = tuple((renumbered(each.left), renumbered(each.right)) for each in products)
    return Part(tuple(product.site for product in products), gates)
