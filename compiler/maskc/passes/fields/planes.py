"""Small fields on Boolean gates. Plane i holds bit i of every element, as in bitslicing."""

from __future__ import annotations

from functools import reduce
from operator import xor

from maskc.ir.circuit import Bits, Gate, interleaved
from maskc.logic.binary_fields import Field, karatsuba
from maskc.passes.fields.gates import Factors, Gates


def product_in_planes(gates: Gates, field: Field, factors: Factors) -> Bits:
    """By Karatsuba's rule down to single bits: 9 ANDs in GF(2^4), and 27 in GF(2^8)."""
    degree, parts = field.degree, karatsuba(field.degree)
    count = len(factors[0][0]) // degree
    partial: list[list[Bits]] = [[] for _ in parts]
    for first, second, span in factors:
        left, right = (
            gates.sums(([bits[n::degree] for n in sorted(part.limbs)] for part in parts), count)
            for bits in (first, second)
        )
        for index, (a, b) in enumerate(zip(left, right, strict=True)):
            partial[index].append(gates.rebuilder.and_(a, b, span._replace(part=1 + index)))
    totals = [gates.sum(each, count) for each in partial]
    images = [reduce(xor, (field.powers[offset] for offset in part.offsets)) for part in parts]
    terms = list(zip(totals, images, strict=True))
    rows = ([total for total, image in terms if image >> n & 1] for n in range(degree))
    return interleaved(gates.sums(rows, count))


def linear_in_planes(gates: Gates, gate: Gate, operands: list[Bits], degree: int) -> Bits:
    rows = [[bits[n::degree] for bits in operands] for n in range(degree)]
    if gate is Gate.LINEAR:
        return interleaved(gates.sums(rows, len(operands[0]) // degree))
    # Keep even an XOR with zeros, or round constants would make the rounds of a loop differ.
    return interleaved([gates.rebuilder.add(Gate.XOR, row, gates.span) for row in rows])
