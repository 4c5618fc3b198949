"""The normal forms of the source's sums, in the shape that the hints say the code has.

Any shape gives the sum: three terms become two by the full adder's identity, and an adder is used
only once it is proved to add. The right one gives the code's normal forms.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from operator import xor

from maskc.ir.circuit import Export, Gate, Node, nodes_of, whole_node
from maskc.ir.words import SumShape
from maskc.logic.adders import Adder, Rows, ripple
from maskc.logic.bdd import FALSE, Diagrams
from maskc.support.deep_stack import deep_stack
from maskc.verify.function.algebra import Algebra, Forms


@cache
@deep_stack()
def adds(adder: Adder, width: int) -> bool:
    """Whether a design gives a + b, for all a and b of this width."""
    if adder.group > width:
        return False
    bdd = Diagrams()
    a, b = ([bdd.variable(2 * bit + side) for bit in range(width)] for side in (0, 1))
    expected, carry = [], FALSE
    for x, y in zip(a, b, strict=True):
        expected.append(bdd.xor(bdd.xor(x, y), carry))
        carry = bdd.xor(bdd.and_(x, y), bdd.and_(carry, bdd.xor(x, y)))
    return adder.add(Rows(FALSE, bdd.xor, bdd.and_), a, b) == expected


def usable_shapes(export: Export, hinted: Mapping[int, SumShape]) -> dict[int, SumShape]:
    """A shape for every sum. One is left as several terms only if nothing but sums read it."""
    resolved = {node for bits in export.outputs.values() for node in nodes_of(bits)}
    for node in export.live_gates.values():
        for bits in node.operands:
            if not node.gate.is_sum or whole_node(bits, export.nodes) is None:
                resolved |= nodes_of(bits)
    shapes = {
        n: hinted.get(n, SumShape()) for n, node in enumerate(export.nodes) if node.gate.is_sum
    }
    return shapes | {n: shapes[n]._replace(terms=1) for n in resolved & shapes.keys()}


class Sum:
    """The value of `terms` plus `ones`, modulo 2^width. There are fewer ones than terms."""

    def __init__(self, terms: Sequence[tuple[Forms, bool]], ones: int = 0) -> None:
        self.terms = list(terms)
        """Each with whether it is secret."""
        self.ones = ones

    @staticmethod
    def of(node: Node, left: Sum, right: Sum) -> Sum:
        if node.gate is Gate.SUBTRACT:  # -x is ~x + 1
            inverted = [(_not(term), secret) for term, secret in right.terms]
            right = Sum(inverted, len(inverted) - right.ones)
        return Sum(left.terms + right.terms, left.ones + right.ones)

    def shorten(self, shape: SumShape, algebra: Algebra) -> None:
        """Bring the terms down to as many as the shape says."""
        if shape.terms is None:
            return
        rows = Rows(0, xor, algebra.and_)
        secrets = [term for term, secret in self.terms if secret]
        publics = [term for term, secret in self.terms if not secret]
        while len(publics) > 1:
            publics[:2] = [self._add(rows, shape.public, publics[0], publics[1])]
        queue = [*((term, True) for term in secrets), *((term, False) for term in publics)]
        while len(queue) > 2:
            (x, _), (y, _), (z, _), *queue = queue
            majority = rows.xor(x, rows.and_(rows.xor(x, y), rows.xor(x, z)))
            carries = [self._take_one(), *majority[:-1]]
            queue += [(rows.xor(rows.xor(x, y), z), True), (carries, True)]
        if len(queue) > shape.terms:
            queue = [(self._add(rows, shape.adder, queue[0][0], queue[1][0]), True)]
        self.terms = queue

    def _take_one(self) -> int:
        self.ones -= (taken := min(self.ones, 1))
        return taken

    def _add(self, rows: Rows[int], adder: Adder | None, a: Forms, b: Forms) -> Forms:
        if adder is None or not adds(adder, len(a)):
            adder = ripple(len(a))
        if self._take_one():  # a + b + 1 is ~(~a + ~b)
            return _not(adder.add(rows, _not(a), _not(b)))
        return adder.add(rows, a, b)


def _not(forms: Forms) -> Forms:
    return [form ^ 1 for form in forms]
