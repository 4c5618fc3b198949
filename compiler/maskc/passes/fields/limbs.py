"""Products in large fields: Karatsuba's rule on limbs, and one reduction for a whole sum.

A product of two limbs pairs each digit of one with each of the other, by rotating the second: 32
digits of a bit under AND, or 8 of a byte under `vmull.p8`. The results for one rotation lie alike
in all products, so they are added before anything is moved.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, product

from maskc.hardware.multipliers import VECTOR_BITS, VECTOR_LIMB, WORD_LIMB, Multiplier, Product
from maskc.ir.circuit import Bits, constant_bits, interleaved
from maskc.logic.binary_fields import Field, PartialProduct, karatsuba
from maskc.passes.fields.gates import Factors, Gates, map_rows, padded, pieces
from maskc.support.source import Span

_Rows = list[list[int]]


def product_in_limbs(gates: Gates, field: Field, factors: Factors, bytewise: bool = False) -> Bits:
    multiply = _by_bytes if bytewise else _by_bits
    # A public factor comes second, since it is rotated once for all shares.
    is_secret = gates.rebuilder.is_secret
    ordered = [(a, b, span) if is_secret(a) else (b, a, span) for a, b, span in factors]
    result: Bits = ()
    for start in range(0, len(factors[0][0]), field.degree):
        element = slice(start, start + field.degree)
        own = [(gates.copy(a[element]), gates.copy(b[element]), span) for a, b, span in ordered]
        terms = multiply(gates, field.degree, own)
        result += gates.linear(map_rows(field.powers, terms, field.degree))
    return result


def product_by_regions(gates: Gates, field: Field, factors: Factors) -> Bits:
    """Each product of two secrets is a region with its own reduction, and so one bilinear map."""
    rebuilder, width = gates.rebuilder, len(factors[0][0])
    terms = []
    for a, b, span in factors:
        elements: list[int] = []
        for x, y in zip(pieces(a, field.degree), pieces(b, field.degree), strict=True):
            given = [(gates.copy(x), gates.copy(y), span)]
            rebuilder.begin_region("field_product")
            whole = _by_bits(gates, field.degree, given, in_regions=False)
            elements += gates.linear(map_rows(field.powers, whole, field.degree))
            rebuilder.begin_region("field_sum")
        terms.append(tuple(elements))
    return gates.copy(gates.sum(terms, width))


def product_by_horner(gates: Gates, field: Field, factors: Factors) -> Bits:
    """The smallest code: a region for each bit of one factor, which all run the same routine."""
    terms = []
    for a, b, span in factors:
        pairs = zip(pieces(a, field.degree), pieces(b, field.degree), strict=True)
        terms.append(tuple(bit for x, y in pairs for bit in _horner(gates, field, x, y, span)))
    return gates.copy(gates.sum(terms, len(factors[0][0])))


def _horner(gates: Gates, field: Field, a: Bits, b: Bits, span: Span) -> Bits:
    """A sum from zero would make the first turn special, and an `a` that dies the last ones.

    So the sum starts as a * x, and `a` is added at the end. A constant in `b` cancels both.
    """
    rebuilder, degree, doubling = gates.rebuilder, field.degree, field.scaling(0b10)
    excess = field.times(0b10, field.modulus ^ 1 << degree) ^ 1
    a, b = gates.copy(a), gates.sum((b, constant_bits(excess, degree)), degree)
    total = gates.linear(map_rows(doubling, a, degree))
    for _ in range(degree):
        rebuilder.begin_region("field_bit")
        doubled = gates.linear(map_rows(doubling, total, degree))
        total = gates.sum((doubled, rebuilder.and_(a[-1:] * degree, b, span)), degree)
        a = gates.copy(a[-1:] + a[:-1])
    rebuilder.begin_region("field_sum")
    return gates.sum((total, a), degree)


def _by_bits(gates: Gates, degree: int, factors: Factors, in_regions: bool = True) -> Bits:
    """`in_regions` makes each product of limbs a region, so that all can run the same code."""
    begin_region = gates.rebuilder.begin_region if in_regions else lambda _: None
    size, limbs = WORD_LIMB, -(-degree // WORD_LIMB)
    whole: _Rows = [[] for _ in range(2 * size * limbs)]
    for part in karatsuba(limbs):
        begin_region("limb_sums")
        given = _limb_sums(gates, factors, part, size)
        begin_region("limb_product")
        rows: _Rows = [[] for _ in range(2 * size)]
        for turn in range(size):
            terms = (gates.rebuilder.and_(a, b[turn:] + b[:turn], span) for a, b, span in given)
            _add_digit_products(rows, gates.sum(terms, size), turn, 1)
        _add_partial_product(whole, _by_parity(gates, rows), part, size)
    begin_region("reduction")
    return gates.copy(_by_parity(gates, whole))


def _by_parity(gates: Gates, rows: _Rows) -> Bits:
    """Sum even and odd terms in separate gates: an AND's neighbouring bits are two terms apart."""
    return interleaved([gates.linear(rows[::2]), gates.linear(rows[1::2])])


def _by_bytes(gates: Gates, degree: int, factors: Factors) -> Bits:
    size, limbs = VECTOR_LIMB, -(-degree // VECTOR_LIMB)
    whole: _Rows = [[] for _ in range(2 * size * limbs)]
    # Single limbs are multiplied where they lie, so one rotated register serves two of them.
    for _, found in groupby(karatsuba(limbs), lambda part: len(part.limbs)):
        parts = list(found)
        given = _limb_sums(gates, factors, parts[0], size) if len(parts[0].limbs) > 1 else factors
        multipliers = (Multiplier.LOW, Multiplier.HIGH)[: len(parts)]
        for part, terms in zip(parts, _halves(gates, given, multipliers), strict=True):
            _add_partial_product(whole, terms, part, size)
    return gates.linear(whole)


def _halves(gates: Gates, factors: Factors, multipliers: Sequence[Multiplier]) -> list[Bits]:
    """The products of the limbs, one for each multiplier, in an order with few values live."""
    rows: list[_Rows] = [[[] for _ in range(VECTOR_BITS)] for _ in multipliers]
    for turn in range(VECTOR_LIMB // 8):
        totals = [padded(())] * len(multipliers)
        for (a, b, span), (half, multiplier) in product(factors, enumerate(multipliers)):
            rotated = _rotated_limbs(padded(b), turn)
            term = gates.multiply(Product(multiplier), span, padded(a), rotated)
            totals[half] = gates.sum((totals[half], term), VECTOR_BITS)
        for own, total in zip(rows, totals, strict=True):
            _add_digit_products(own, total, turn, 8)
    return list(map(gates.linear, rows))


def _rotated_limbs(bits: Bits, turn: int) -> Bits:
    halves = pieces(bits, VECTOR_LIMB)
    return tuple(bit for half in halves for bit in half[8 * turn :] + half[: 8 * turn])


def _limb_sums(gates: Gates, factors: Factors, part: PartialProduct, size: int) -> Factors:
    def summed(bits: Bits) -> Bits:
        limbs = pieces(bits, size)
        return gates.sum((padded(limbs[number], size) for number in sorted(part.limbs)), size)

    return [(summed(a), summed(b), span) for a, b, span in factors]


def _add_digit_products(rows: _Rows, products: Bits, turn: int, digit_bits: int) -> None:
    """Add the product of digit i and digit i + `turn` to the terms where it belongs, for all i."""
    digits = len(rows) // (2 * digit_bits)
    for digit, bits in enumerate(pieces(products, len(products) // digits)):
        for term, bit in enumerate(bits, digit_bits * (digit + (digit + turn) % digits)):
            rows[term].append(bit)


def _add_partial_product(whole: _Rows, terms: Bits, part: PartialProduct, size: int) -> None:
    for offset in sorted(part.offsets):
        for row, bit in zip(whole[offset * size :], terms, strict=False):
            row.append(bit)
