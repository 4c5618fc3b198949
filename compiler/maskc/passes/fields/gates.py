"""The gates that arithmetic in a field is lowered to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from maskc.hardware.multipliers import VECTOR_BITS, Product
from maskc.ir.circuit import ONE, ZERO, Bits, Gate, Node, index_of, nodes_of
from maskc.logic.binary_fields import Field
from maskc.logic.gf2 import set_bits
from maskc.logic.xor_network import share_sums
from maskc.passes.gates.rebuild import Rebuilder
from maskc.support.source import Span

Factors = Sequence[tuple[Bits, Bits, Span]]
"""The products of one sum: the two factors of each, and its place in the source."""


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
        """Several sums, with their common terms added only once."""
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

    def multiply(self, product: Product, span: Span, *operands: Bits) -> Bits:
        return self.rebuilder.add(Gate.MULTIPLY, operands, span, product=product)

    def linear(self, rows: Sequence[Sequence[int]], field: Field | None = None) -> Bits:
        """A linear gate, in which each bit is the sum of one row of wires."""
        terms = zip_longest(*(row or (ZERO,) for row in rows), fillvalue=ZERO)
        return self.rebuilder.add(Gate.LINEAR, terms, self.span, field)

    def copy(self, bits: Bits, field: Field | None = None) -> Bits:
        """Give wiring a gate of its own, so that it is done once and not at every use."""
        return self.linear([(bit,) for bit in bits], field)


def composed(terms: list[Bits], nodes: Sequence[Node]) -> list[Bits]:
    """Merge a linear map's terms with those of the map that it reads, if that reads one gate."""
    inner, *others = (nodes[number] for number in nodes_of(tuple(chain(*terms))) or (0,))
    if others or inner.gate is not Gate.LINEAR or len(nodes_of(tuple(chain(*inner.operands)))) > 1:
        return terms
    rows = (
        [wire for bit in row for wire in _sum_of(bit, inner) if wire != ZERO] or [ZERO]
        for row in zip(*terms, strict=True)
    )
    return list(zip_longest(*rows, fillvalue=ZERO))


def _sum_of(bit: int, linear: Node) -> list[int]:
    return [bit] if bit <= ONE else [term[index_of(bit)] for term in linear.operands]


def padded(bits: Bits, width: int = VECTOR_BITS) -> Bits:
    return bits + (ZERO,) * (width - len(bits))


def pieces(bits: Bits, size: int) -> list[Bits]:
    return [bits[start : start + size] for start in range(0, len(bits), size)]


def map_rows(images: Sequence[int], bits: Sequence[int], width: int) -> list[list[int]]:
    """For each bit of a linear map's result, the wires that it sums. Bit i adds `images[i]`."""
    rows: list[list[int]] = [[] for _ in range(width)]
    for image, bit in zip(images, bits, strict=False):
        for row in set_bits(image % (1 << width)):
            rows[row].append(bit)
    return rows
