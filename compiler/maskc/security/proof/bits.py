"""Words taken lane by lane, where comparing whole factors is not enough."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from maskc.logic.gf2 import in_basis, set_bits
from maskc.security.gadgets.checker.polynomials import Polynomial, multiply
from maskc.security.proof.words import Algebra, Form, Word

_MOST_MONOMIALS = 1 << 10


@dataclass(slots=True)
class Bit:
    """One lane of a `Word`."""

    masks: int
    rest: int
    products: tuple[tuple[Bit, Bit], ...] = ()
    unknown: frozenset[Form] | None = None

    @property
    def is_linear(self) -> bool:
        return not self.products and self.unknown is None

    @property
    def is_known(self) -> bool:
        return self.unknown is None and all(a.is_known and b.is_known for a, b in self.products)

    def inner_forms(self) -> list[Form]:
        forms = list(self.unknown or ())
        for a, b in self.products:
            forms += a.forms() + b.forms()
        return forms

    def forms(self) -> list[Form]:
        own = [(self.masks, self.rest)]
        return self.inner_forms() + own if self.products or self.unknown else own


def bits_of(word: Word) -> list[Bit]:
    factors = [(a.lanes & b.lanes, bits_of(a), bits_of(b)) for a, b in word.products]
    lanes, forms = word.unknown or (0, None)
    return [
        Bit(
            masks,
            rest,
            tuple((a[lane], b[lane]) for both, a, b in factors if both >> lane & 1),
            forms if lanes >> lane & 1 else None,
        )
        for lane, (masks, rest) in enumerate(zip(word.masks, word.rests, strict=True))
    ]


def unnamed(algebra: Algebra, bit: Bit) -> Bit:
    """Write out the named products in a bit that have a factor in common with its products."""
    rest, products = bit.rest, list(bit.products)
    for _, factor in bit.inner_forms():
        for other, name in algebra.names.get(factor, {}).items():
            if rest >> name.bit_length() - 1 & 1:
                rest ^= name
                products.append((Bit(0, factor), Bit(0, other)))
    return Bit(bit.masks, rest, tuple(products), bit.unknown)


def multiplied_out(algebra: Algebra, word: Word) -> Word:
    """Make linear all lanes in which no product of a mask is left, once all are multiplied out."""
    if word.factors <= 2 or word.unknown:
        return word
    masks, rests, left = list(word.masks), list(word.rests), word.nonlinear_lanes
    bits = bits_of(word)
    for lane in set_bits(left):
        if form := _as_form(algebra, bits[lane]):
            masks[lane], rests[lane] = form
            left ^= 1 << lane
    if left == word.nonlinear_lanes:
        return word
    products = Word(algebra.zeros, algebra.zeros, word.products)
    return algebra.plus(Word(tuple(masks), tuple(rests)), algebra.masked(products, left))


def _as_form(algebra: Algebra, bit: Bit) -> Form | None:
    if not bit.is_known:
        return None
    forms = bit.inner_forms()
    algebra.spend(16 * len(forms))
    (mask_bases, by_masks), (rest_bases, by_rests) = map(in_basis, zip(*forms, strict=True))
    count = len(mask_bases)
    sums = (masks | rests << count for masks, rests in zip(by_masks, by_rests, strict=True))
    linear = dict(zip(forms, sums, strict=True))
    monomials = _polynomial(algebra, linear, bit.products, frozenset())
    if monomials is None or any(m % (1 << count) and m.bit_count() > 1 for m in monomials):
        return None
    masks, rest = bit.masks, bit.rest
    for monomial in sorted(monomials):
        if monomial >> count:
            rest ^= reduce(
                algebra.named, (forms[rest_bases[n]][1] for n in set_bits(monomial >> count))
            )
        else:
            masks ^= forms[mask_bases[monomial.bit_length() - 1]][0]
    return masks, rest


def _polynomial(
    algebra: Algebra,
    linear: dict[Form, int],
    products: tuple[tuple[Bit, Bit], ...],
    total: Polynomial,
) -> Polynomial | None:
    """`total` plus the products, in the variables that `linear` gives for each form."""
    for product in products:
        factors = []
        for each in product:
            own = frozenset(1 << n for n in set_bits(linear[each.masks, each.rest]))
            factors.append(_polynomial(algebra, linear, each.products, own))
        a, b = factors
        if a is None or b is None or len(a) * len(b) > _MOST_MONOMIALS:
            return None
        algebra.spend(len(a) * len(b))
        total ^= multiply(a, b)
    return total
