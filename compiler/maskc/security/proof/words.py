"""Words as the proof sees them: a linear part, plus bitwise products of further words.

A bit's linear part is a *form*: a sum of masks, which are uniform and independent, and a rest that
depends only on secrets and public inputs. Both are integers with a bit for each variable. Products
that share a factor are merged, so those of a masked AND add up to a product with no mask. That is
named as a new secret.

The lowest bits of a rest are its values in some sample cases. Sums and products keep those right
at no cost, and a leak is confirmed on them.
"""

from __future__ import annotations

import random
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, reduce
from operator import itemgetter, or_, xor
from typing import NamedTuple

from maskc.logic.gf2 import Space
from maskc.logic.routing import Routing, mask
from maskc.support.budget import Budget, BudgetExhaustedError

GROUPS, GROUP_SIZE = 4, 16
"""The samples of a group have the same public inputs."""
SAMPLES = GROUPS * GROUP_SIZE
CONSTANT = 1 << SAMPLES
ONE = 2 * CONSTANT - 1
"""The rest of a bit that is always set."""
_PLAIN = 5
_MOST_FACTORS = 192
"""A word with more keeps only the list of what it depends on."""
_NAMES_KEPT = 1 << 13
_BITS_A_UNIT = 1 << 12
"""Work on a form counts double at this length."""

Form = tuple[int, int]
"""A sum of masks, and a rest."""


class Unknown(NamedTuple):
    """Any function of some forms. It is zero outside `lanes`."""

    lanes: int
    forms: frozenset[Form]


class Word:
    def __init__(
        self,
        masks: tuple[int, ...],
        rests: tuple[int, ...],
        products: tuple[tuple[Word, Word], ...] = (),
        unknown: Unknown | None = None,
    ) -> None:
        self.masks = masks
        self.rests = rests
        self.products = products
        """No factor has a constant term, and no two have a factor in common."""
        self.unknown = unknown
        self.is_linear = not (products or unknown)
        self.factors: int = sum(2 + a.factors + b.factors for a, b in products) if products else 0

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Word) or self.unknown or other.unknown:
            return False
        return (self.masks, self.rests, self.products) == (other.masks, other.rests, other.products)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # The lengths and samples nearly always differ, and are much quicker to hash than forms.
        lengths = tuple(map(int.bit_length, self.masks))
        return hash((lengths, tuple(rest & ONE for rest in self.rests), self.products))

    @property
    def linear(self) -> Word:
        return self if self.is_linear else Word(self.masks, self.rests)

    @cached_property
    def constant(self) -> int:
        if not any(map(CONSTANT.__and__, self.rests)):
            return 0
        return sum(1 << lane for lane, rest in enumerate(self.rests) if rest & CONSTANT)

    @cached_property
    def nonlinear_lanes(self) -> int:
        lanes = (a.lanes & b.lanes for a, b in self.products)
        return reduce(or_, lanes, self.unknown.lanes if self.unknown else 0)

    @cached_property
    def lanes(self) -> int:
        """The bits that may be set."""
        if all(self.masks):
            return (1 << len(self.masks)) - 1
        forms = enumerate(zip(self.masks, self.rests, strict=True))
        return self.nonlinear_lanes | sum(1 << lane for lane, (m, r) in forms if m or r)

    @cached_property
    def newest(self) -> int:
        """It depends on no mask from this number on."""
        return max(max(self.masks).bit_length(), self.newest_inside)

    @property
    def newest_inside(self) -> int:
        """The same for its products and its unknown part."""
        inner = (factor.newest for product in self.products for factor in product)
        forms = self.unknown.forms if self.unknown else ()
        return max((0, *inner, *(masks.bit_length() for masks, _ in forms)))

    def depends_on(self, variables: int) -> bool:
        """Whether one of its rests, or of those inside it, has any of these."""
        return (
            any(map(variables.__and__, self.rests))
            or any(factor.depends_on(variables) for pair in self.products for factor in pair)
            or bool(self.unknown and any(rest & variables for _, rest in self.unknown.forms))
        )

    @cached_property
    def support(self) -> int:
        """The masks that it depends on."""
        return reduce(or_, (masks for masks, _ in self.inner_forms()), reduce(or_, self.masks))

    def inner_forms(self) -> list[Form]:
        """All that its products and its unknown part depend on."""
        forms = list(self.unknown.forms if self.unknown else ())
        for a, b in self.products:
            forms += a.forms() + b.forms()
        return forms

    def linear_forms(self) -> list[Form]:
        """Those of its linear part that are not constant."""
        forms = list(zip(self.masks, self.rests, strict=True))
        return forms if all(self.masks) else [form for form in forms if form[0] or form[1] > ONE]

    def forms(self) -> list[Form]:
        return self.linear_forms() if self.is_linear else self.inner_forms() + self.linear_forms()


class Algebra:
    def __init__(self, lanes: int, budget: Budget, is_exact: bool = False) -> None:
        """If it `is_exact`, it gives up where it would make an `Unknown`."""
        self._is_exact = is_exact
        self.lanes = lanes
        self.mask_count = 0
        self.rest_bits = SAMPLES + 1
        self.secrets = 0
        """The variables of a rest that are secret."""
        self.padding = 0
        """Those that depend on what both shares of an input hold in its unused bits."""
        self.zeros = no_forms(lanes)
        self.zero = Word(self.zeros, self.zeros)
        self._budget = budget
        self._random = random.Random(0)
        self.names: OrderedDict[int, dict[int, int]] = OrderedDict()
        """The latest products of rests, by each factor and then the other."""

    def spend(self, forms: int) -> None:
        self._budget.spend(forms * (_BITS_A_UNIT + self.mask_count) // _BITS_A_UNIT)

    def new_mask(self) -> int:
        self.mask_count += 1
        return 1 << self.mask_count - 1

    def new_secret(self, port: int) -> int:
        """A group of samples begins with plain cases: all zeros, one port of ones, and all ones."""
        plain = 1 << _PLAIN - 1 | (2 << port if port < _PLAIN - 2 else 0)
        groups = (
            self._random.getrandbits(GROUP_SIZE) >> _PLAIN << _PLAIN | plain for _ in range(GROUPS)
        )
        return self._variable(True, sum(each << GROUP_SIZE * n for n, each in enumerate(groups)))

    def new_public(self) -> int:
        values = 0, 1, *(self._random.getrandbits(1) for _ in range(GROUPS - 2))
        whole = (1 << GROUP_SIZE) - 1
        return self._variable(False, sum(v * whole << GROUP_SIZE * n for n, v in enumerate(values)))

    def new_padding(self) -> int:
        self.padding |= 1 << self.rest_bits
        return self.new_public()

    def _variable(self, is_secret: bool, samples: int) -> int:
        variable = 1 << self.rest_bits
        self.rest_bits += 1
        if is_secret:
            self.secrets |= variable
        return variable | samples

    def is_unmasked(self, word: Word) -> bool:
        """Whether it is a function of the unmasked inputs alone."""
        return word.is_linear and not word.newest and not reduce(or_, word.rests) & self.padding

    def number(self, value: int) -> Word:
        return Word(self.zeros, tuple(ONE * (value >> lane & 1) for lane in range(self.lanes)))

    def unknown(self, lanes: int, forms: Iterable[Form]) -> Word:
        if self._is_exact:
            raise BudgetExhaustedError
        kept = {(masks, rest) for masks, rest in forms if masks or rest & self.secrets}
        self.spend(8 * len(kept))
        if len(kept) > self.mask_count + self.rest_bits:  # a basis says as much
            self.spend(len(kept) * self.lanes)
            rows = Space(masks << self.rest_bits | rest for masks, rest in kept).rows.values()
            kept = {divmod(row, 1 << self.rest_bits) for row in rows}
        return Word(self.zeros, self.zeros, (), Unknown(lanes, frozenset(kept)) if lanes else None)

    def routed(self, word: Word, how: Routing) -> Word:
        self.spend(self.lanes // 2)
        pick = itemgetter(*how.sources, -1)  # a bit with no source is -1 too: the added zero
        masks, rests = (
            each if each is self.zeros else pick((*each, 0))[:-1]
            for each in (word.masks, word.rests)
        )
        total = Word(masks, rests)
        if word.unknown and (lanes := how.apply(word.unknown.lanes)):
            total = Word(masks, rests, (), Unknown(lanes, word.unknown.forms))
        if not word.products:
            return total
        moved = (self.times(self.routed(a, how), self.routed(b, how)) for a, b in word.products)
        return self.sum((total, *moved))

    def masked(self, word: Word, kept: int) -> Word:
        if not word.lanes & ~kept:
            return word
        return self.routed(word, mask(self.lanes, kept)) if kept else self.zero

    def plus(self, a: Word, b: Word) -> Word:
        if a.is_linear and b.is_linear:
            return Word(self._xor(a.masks, b.masks), self._xor(a.rests, b.rests))
        return self.zero if a is b else self.sum((a, b))

    def _xor(self, a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
        if a is self.zeros or b is self.zeros:
            return b if a is self.zeros else a
        self.spend(self.lanes // 2)
        return self.zeros if a == b else tuple(map(xor, a, b))

    def sum(self, words: Iterable[Word]) -> Word:
        masks = rests = self.zeros
        partners: dict[Word, Word] = {}
        unknowns: list[Unknown] = []
        pending = list(words)[::-1]
        while pending:
            word = pending.pop()
            masks, rests = self._xor(masks, word.masks), self._xor(rests, word.rests)
            if word.unknown:
                unknowns.append(word.unknown)
            self.spend(16 * len(word.products))
            for a, b in word.products:
                if a in partners or b in partners:
                    common, own = (a, b) if a in partners else (b, a)
                    other = partners.pop(common)
                    del partners[other]
                    pending.append(self.times(common, self.plus(own, other)))
                else:
                    partners[a], partners[b] = b, a
        total = Word(masks, rests, tuple(_pairs(partners)), self._joined(unknowns))
        if total.factors > _MOST_FACTORS:
            return Word(
                masks, rests, (), self.unknown(total.nonlinear_lanes, total.inner_forms()).unknown
            )
        return total

    def _joined(self, unknowns: list[Unknown]) -> Unknown | None:
        if len(unknowns) < 2:
            return unknowns[0] if unknowns else None
        lanes = reduce(or_, (each.lanes for each in unknowns))
        return self.unknown(lanes, (form for each in unknowns for form in each.forms)).unknown

    def times(self, a: Word, b: Word) -> Word:
        self.spend(self.lanes)
        if a == b:
            return a
        if not a.lanes & b.lanes:
            return self.zero
        if b.constant and not a.constant:
            a, b = b, a
        if a.constant:
            variable = self.plus(a, self.number(a.constant))
            return self.plus(self.masked(b, a.constant), self.times(variable, b))
        if a.is_linear and b.is_linear and not (any(a.masks) or any(b.masks)):
            return Word(self.zeros, tuple(map(self.named, a.rests, b.rests)))
        if a.factors + b.factors > _MOST_FACTORS:
            return self.unknown(a.lanes & b.lanes, a.forms() + b.forms())
        return Word(self.zeros, self.zeros, ((a, b),))

    def named(self, a: int, b: int) -> int:
        """The variable for the product of two rests. An old name may be forgotten."""
        if a == b or not (a and b):
            return a & b
        if (name := self.names.get(a, {}).get(b)) is None:
            name = self._variable(bool((a | b) & self.secrets), a & b & CONSTANT - 1)
            if (a | b) & self.padding:
                self.padding |= 1 << name.bit_length() - 1
            for x, y in ((a, b), (b, a)):
                self.names.setdefault(x, {})[y] = name
                self.names.move_to_end(x)
            while len(self.names) > _NAMES_KEPT:
                self.names.popitem(last=False)
        return name


@cache
def no_forms(lanes: int) -> tuple[int, ...]:
    """One object, so that a word's lack of masks or rests shows at a glance."""
    return (0,) * lanes


def _pairs(partners: dict[Word, Word]) -> Iterator[tuple[Word, Word]]:
    """The two entries of a product are made together, and so lie side by side."""
    factors = iter(partners)
    return zip(factors, factors, strict=True)
