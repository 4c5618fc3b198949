"""Judge a few bits exactly, by their truth tables.

Bits are independent of the secrets exactly if every XOR of them is equally biased for all secrets.
Bits with no mask in common are judged apart, which makes code that works lane by lane small. The
secrets are first taken to be free of each other. If that shows a leak, the sample cases confirm it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations
from operator import or_, xor
from typing import NamedTuple

from maskc.logic.gf2 import all_sums, in_basis
from maskc.logic.network import add_up, all_ones, input_columns
from maskc.security.proof.bits import Bit
from maskc.security.proof.words import CONSTANT, GROUP_SIZE, ONE, SAMPLES, Algebra

_MOST_VARIABLES, _MOST_RESTS, _MOST_BITS = 20, 10, 8
_MOST_PAIRED = 64
"""In a larger group, a witness is sought only in single bits."""


class Parity(NamedTuple):
    """An XOR of the bits that the probes see. `places` marks those."""

    bit: Bit
    places: int

    def plus(self, other: Parity) -> Parity:
        a, b = self.bit, other.bit
        unknown = b.unknown if a.unknown is None else a.unknown.union(b.unknown or ())
        total = Bit(a.masks ^ b.masks, a.rest ^ b.rest, a.products + b.products, unknown)
        return Parity(total, self.places ^ other.places)


class Difference(NamedTuple):
    """The chance that an XOR of bits is 1, in two of the sample cases."""

    places: int
    chances: dict[int, Fraction]


@dataclass(frozen=True)
class _Term:
    """A `Bit` on a few variables. Its sum has a bit for the constant, and one for each of them."""

    sum: int
    products: tuple[tuple[_Term, _Term], ...]


class _Local:
    """Some bits, on variables of their own: first the uniform ones, and then the rests."""

    def __init__(self, algebra: Algebra, bits: Sequence[Bit]) -> None:
        forms = list(dict.fromkeys(form for bit in bits for form in bit.forms()))
        algebra.spend(12 * len(forms))
        bases, coordinates = in_basis([masks for masks, _ in forms])
        self.uniform = len(bases)
        # A uniform variable is a whole form. What the other forms have beyond those is secret.
        absorbed = [forms[number][1] for number in bases]
        left = [
            rest ^ add_up(each, absorbed)
            for (_, rest), each in zip(forms, coordinates, strict=True)
        ]
        variable = [rest ^ ONE if rest & CONSTANT else rest for rest in left]
        # Public rests come first, so that they are variables of their own.
        order = sorted(set(variable), key=lambda rest: (bool(rest & algebra.secrets), rest))
        chosen, sums = in_basis(order)
        self.rests = [order[number] for number in chosen]
        self.public = sum(not rest & algebra.secrets for rest in self.rests)
        by_rest = dict(zip(order, sums, strict=True))
        self.sums = {
            form: bool(rest & CONSTANT) | own << 1 | by_rest[other] << 1 + self.uniform
            for form, own, rest, other in zip(forms, coordinates, left, variable, strict=True)
        }

    def term(self, bit: Bit) -> _Term:
        products = tuple((self.term(a), self.term(b)) for a, b in bit.products)
        return _Term(self.sums[bit.masks, bit.rest], products)

    def masks_in(self, bit: Bit) -> int:
        return reduce(or_, map(self.sums.__getitem__, bit.forms())) >> 1 & (1 << self.uniform) - 1


class Tables:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._counts: dict[tuple[tuple[_Term, ...], int, int], list[list[int]]] = {}

    def suspect(self, parities: Sequence[Parity]) -> Difference | bool:
        """As `Judge.suspect`."""
        is_open = False
        for group in self._groups(parities):
            local = _Local(self._algebra, [parity.bit for parity in group])
            if local.public == len(local.rests):
                continue
            if (counts := self._all_counts(group, local)) is not None:
                period = 1 << local.public
                if all(len(set(each[n::period])) == 1 for each in counts for n in range(period)):
                    continue
            if found := next(filter(None, map(self._difference, _sums(group))), None):
                return found
            is_open = True
        return is_open

    def are_uniform(self, parities: Sequence[Parity]) -> bool | None:
        for group in self._groups(parities):
            local = _Local(self._algebra, [parity.bit for parity in group])
            counts = self._all_counts(group, local)
            if counts is None or any(2 * n != 1 << local.uniform for each in counts for n in each):
                chances = (self._chances(parity).values() for parity in _sums(group))
                return False if any(2 * p != 1 for each in chances for p in each) else None
        return True

    def _groups(self, parities: Sequence[Parity]) -> list[list[Parity]]:
        local = _Local(self._algebra, [parity.bit for parity in parities])
        groups: list[tuple[int, list[Parity]]] = []
        for parity in parities:
            masks = local.masks_in(parity.bit)
            joined = [group for group in groups if group[0] & masks]
            groups = [group for group in groups if not group[0] & masks]
            members = [member for _, each in joined for member in each]
            groups.append((reduce(or_, (each for each, _ in joined), masks), [*members, parity]))
        return [members for _, members in groups]

    def _all_counts(self, group: list[Parity], local: _Local) -> list[list[int]] | None:
        """For each XOR of the bits and each value of the rests: how often it is 1."""
        rests = len(local.rests)
        is_small = rests <= _MOST_RESTS and local.uniform + rests <= _MOST_VARIABLES
        if not is_small or len(group) > _MOST_BITS or not all(v.bit.is_known for v in group):
            return None
        key = tuple(local.term(parity.bit) for parity in group), local.uniform, rests
        if key not in self._counts:
            self._counts[key] = self._count(*key)
        return self._counts[key]

    def _count(self, terms: tuple[_Term, ...], uniform: int, rests: int) -> list[list[int]]:
        ones = all_ones(uniform)
        self._algebra.spend((4 + (1 << uniform >> 12)) << rests + len(terms))
        rows = []
        for case in range(1 << rests):
            columns = [
                ones,
                *input_columns(uniform),
                *(ones * (case >> n & 1) for n in range(rests)),
            ]
            tables = all_sums(_table(term, columns) for term in terms)
            rows.append([table.bit_count() for table in tables[1:]])
        return [list(column) for column in zip(*rows, strict=True)]

    def _difference(self, parity: Parity) -> Difference | None:
        chances = self._chances(parity)
        for sample, chance in chances.items():
            if chance != chances[first := sample - sample % GROUP_SIZE]:
                return Difference(parity.places, {first: chances[first], sample: chance})
        return None

    def _chances(self, parity: Parity) -> dict[int, Fraction]:
        """The exact chance of a 1 in each sample case, if it can be counted."""
        local = _Local(self._algebra, [parity.bit])
        if local.uniform > _MOST_VARIABLES or not parity.bit.is_known:
            return {}
        term, ones = local.term(parity.bit), all_ones(local.uniform)

        @cache
        def chance(values: tuple[int, ...]) -> Fraction:
            self._algebra.spend(len(local.sums) * (1 + (1 << local.uniform >> 12)))
            columns = [ones, *input_columns(local.uniform), *(ones * each for each in values)]
            return Fraction(_table(term, columns).bit_count(), 1 << local.uniform)

        return {n: chance(tuple(rest >> n & 1 for rest in local.rests)) for n in range(SAMPLES)}


def _sums(group: list[Parity]) -> Iterator[Parity]:
    """The XORs that are tried for a witness, the shortest first."""
    longest = len(group) if len(group) <= _MOST_BITS else 2 if len(group) <= _MOST_PAIRED else 1
    for size in range(1, longest + 1):
        yield from (reduce(Parity.plus, chosen) for chosen in combinations(group, size))


def _table(term: _Term, columns: Sequence[int]) -> int:
    products = (_table(a, columns) & _table(b, columns) for a, b in term.products)
    return reduce(xor, products, add_up(term.sum, columns))
