"""The gates that arithmetic in a field is lowered to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from maskc.ir.circuit import ZERO, Bits, Gate, is_constant
from maskc.ir.fields import Field
from maskc.ir.multipliers import VECTOR_BITS, Product
from maskc.ir.source import Span
from maskc.logic.xor_network import share_sums
from maskc.masking.gates.rebuild import Rebuilder
from maskc.verify.gf2 import set_bits

Factors = Sequence[tuple[Bits, Bits, Span]]
"""Of each product of a sum, with its place in the source, which a refresh belongs to."""


class Gates:
    def __init__(self, rebuilder: Rebuilder, span: Span) -> None:
        self.rebuilder = rebuilder
        self.span = span

    def sum(self, terms: Iterable[Bits], width: int) -> Bits:
        present = (term for term in terms if set(term) != {ZERO})
        total = next(present, (ZERO,) * width)
        for term in present:
            total = self.rebuilder.add(Gate.XOR, (total, term), self.span)
        return total

    def sums(self, rows: Iterable[Iterable[Bits]], width: int) -> list[Bits]:
        """Which share the work that they have in common."""
        numbers: dict[Bits, int] = {}
        wanted = []
        for row in rows:
            odd: set[int] = set()
            for term in row:
                odd ^= {numbers.setdefault(term, len(numbers))}
            wanted.append(tuple(sorted(odd)))
        pairs, left = share_sums(tuple(wanted), len(numbers))
        terms = list(numbers)
        for pair in pairs:
            terms.append(self.sum((terms[n] for n in pair), width))
        return [self.sum((terms[n] for n in row), width) for row in left]

    def and_(self, a: Bits, b: Bits, span: Span) -> Bits:
        a, b = (b, a) if is_constant(a) else (a, b)
        if is_constant(b):
            return tuple(bit if keep else ZERO for bit, keep in zip(a, b, strict=True))
        return self.rebuilder.add(Gate.AND, (a, b), span)

    def multiply(self, product: Product, span: Span, *operands: Bits) -> Bits:
        return self.rebuilder.add(Gate.MULTIPLY, operands, span, product=product)

    def linear(self, rows: Sequence[Sequence[int]], field: Field | None = None) -> Bits:
        """Each bit is the sum of a row of wires."""
        terms = zip_longest(*(row or (ZERO,) for row in rows), fillvalue=ZERO)
        return self.rebuilder.add(Gate.LINEAR, terms, self.span, field)

    def copy(self, bits: Bits, field: Field | None = None) -> Bits:
        """So that wiring is done once, and in a step of its own."""
        return self.linear([(bit,) for bit in bits], field)


def padded(bits: Bits, width: int = VECTOR_BITS) -> Bits:
    return bits + (ZERO,) * (width - len(bits))


def pieces(bits: Bits, size: int) -> list[Bits]:
    return [bits[start : start + size] for start in range(0, len(bits), size)]


def mapped(images: Sequence[int], bits: Sequence[int], width: int) -> list[list[int]]:
    """The rows of a linear map."""
    rows: list[list[int]] = [[] for _ in range(width)]
    for image, bit in zip(images, bits, strict=False):
        for row in set_bits(image % (1 << width)):
            rows[row].append(bit)
    return rows
