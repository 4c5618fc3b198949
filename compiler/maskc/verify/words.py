"""Unmasked words as a graph, and the lanes of values that are shares of them."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from maskc.logic.routing import Routing, rotation
from maskc.machine.objections import MASKING, Objection
from maskc.machine.symbolic.graph import AND, LEAF, XOR, Graph, Symbol, Value, nodes_in
from maskc.machine.symbolic.patterns import Pattern


class WordGraph(Graph):
    """A graph of unmasked words. Operations that differ only by a rotation share one node."""

    def __init__(self, bits: int) -> None:
        super().__init__(bits, bits)
        self.gadgets: dict[int, tuple[Value, ...]] = {}
        """For each leaf that is a gadget's result, the gadget's operands. A refresh has one."""
        self.patterns: dict[int, Pattern] = {}
        self.bilinear: dict[int, BilinearWords] = {}
        """For each result of a bilinear gadget. Its operand in `gadgets` is what it computes."""
        self.secret_bits: dict[int, int] = {}
        """The bits of each node that may depend on a secret. Those of ports are given."""

    def combine(self, op: int, a: Value, b: Value) -> Symbol:
        if isinstance(a, int) or isinstance(b, int):
            return super().combine(op, a, b)
        a, b = sorted((a, b), key=lambda value: value[0])
        turn = self.identity
        if op in (XOR, AND):
            first, second, turn = _least_rotation(a[1], b[1], a[0] == b[0])
            a, b = (a[0], first), (b[0], second)
        key = op, a, b
        if key not in self._known:
            self._known[key] = super().combine(*key)
        return self._known[key][0], turn

    def secret_in(self, value: Value) -> int:
        """The bits that may depend on a secret. In the others, shares add up to a public value."""
        known = self.secret_bits

        def routed(value: Value) -> int:
            return 0 if isinstance(value, int) else value[1].apply(known[value[0]])

        for node in self.in_order(nodes_in([value]), done=known):
            op = self.patterns[node].product if node in self.patterns else self.ops[node]
            either = reduce(or_, map(routed, self.operands_of(node)), 0)
            known[node] = either if op in (LEAF, XOR, AND) else self.ones
        return routed(value)

    def operands_of(self, node: int) -> tuple[Value, ...]:
        """The operands of a node, or those of the gadget whose result it is."""
        return self.gadgets.get(node) or self.operands[node]

    def inputs_of(self, node: int) -> Iterator[int]:
        return (operand[0] for operand in self.operands_of(node) if not isinstance(operand, int))

    def in_order(
        self,
        roots: Iterable[int],
        follow: Callable[[int], Iterable[int]] | None = None,
        done: Container[int] = (),
    ) -> Iterator[int]:
        """The roots and all that they need, if not `done`, each after the nodes that it needs."""
        pending = [root for root in roots if root not in done][::-1]
        follow = follow or self.inputs_of
        opened, finished = set(), set()
        while pending:
            if (node := pending[-1]) in finished or node in done:
                finished.add(pending.pop())
            elif node in opened:
                finished.add(pending.pop())
                yield node
            else:
                opened.add(node)
                needed = [other for other in follow(node) if other not in finished]
                if not opened.isdisjoint(needed):
                    raise Objection(MASKING, "a gadget takes its own result", self.made_at[node])
                pending += needed[::-1]


@cache
def _least_rotation(a: Routing, b: Routing, swappable: bool) -> tuple[Routing, Routing, Routing]:
    """Rotate two routings alike to a canonical form. Also gives the rotation that undoes that."""
    bits = len(a.sources)
    orders = [(a, b), (b, a)] if swappable else [(a, b)]
    _, turn, number = min(
        ((x.sources[n:] + x.sources[:n], y.sources[n:] + y.sources[:n]), n, number)
        for number, (x, y) in enumerate(orders)
        for n in range(bits)
    )
    first, second = (each.then(rotation(bits, turn)) for each in orders[number])
    return first, second, rotation(bits, -turn % bits)


class Lane(NamedTuple):
    """What one lane of a linear value holds. `share` is None if that is public."""

    share: int | None
    linear: Value
    """The word that the lane is a share of, without the public terms added to this share alone."""
    whole: Value
    """The same with those public terms."""


class BilinearWords(NamedTuple):
    """A bilinear gadget, on words."""

    lefts: tuple[Value, ...]
    rights: tuple[Value, ...]
    results: tuple[int, ...]
