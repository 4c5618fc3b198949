"""The type-directed composition rule (after Barthe et al. 2016), for NI or SNI products.

A head is a port's word or a gadget's output. A word carries the heads that reach it through linear
operations, with no cancellation. The ancestors of a head are itself and, if it is the output of a
product that is only NI, the ancestors of that product's operands. Then:

1. the operands of a product have no ancestor in common;
2. distinct heads that meet in an XOR have no ancestor in common.

A word of a port also carries the heads of every output that can be passed there. One head stands
for its copies in all earlier calls. That can only add violations as long as it has no other
ancestors, so an NI product that reaches such a port must be refreshed first.

A pair of gadgets is one gadget on words twice as wide: its operands meet as in an XOR, and its two
results are one head. So are all results of a bilinear gadget, and each of its sides is one operand.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial, reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from maskc.ir.words import Side, Site, WordFunction, WordOp, WordProgram
from maskc.logic.gf2 import set_bits
from maskc.support.budget import Budget
from maskc.support.source import Span


class Violation(NamedTuple):
    """A breach of a rule. A refresh at any one of the `remedies` removes it."""

    remedies: tuple[Site, ...]
    reason: str


class _Value(NamedTuple):
    heads: int
    ancestors: int


_PUBLIC = _Value(0, 0)


class _Product(NamedTuple):
    """A product whose gadget is NI and not SNI."""

    span: Span
    ancestors: int
    operands: tuple[tuple[Side, int], ...]
    """The heads of each operand that is not refreshed."""


class TypedRule:
    def __init__(self, program: WordProgram, product_is_sni: bool, budget: Budget) -> None:
        self._functions = list(program.functions.values())
        self._uses = [function.uses() for function in self._functions]
        self._units = [function.units() for function in self._functions]
        self._is_sni = product_is_sni
        self._budget = budget
        self._ports: dict[str, list[int]] = {}
        """The heads of each word of each secret port that is read."""
        self._port_heads = 0
        for function in self._functions:
            for port, words in function.inputs.items():
                if program.circuit.ports[port].secret and port not in self._ports:
                    self._ports[port] = [1 << self._port_heads + n for n in range(len(words))]
                    self._port_heads += len(words)
        # Heads are numbered: those of ports; those of earlier calls; those of the call in hand.
        gadgets = (sum(word.op.is_gadget for word in f.words) for f in self._functions)
        *self._earlier_heads, self._own_heads = accumulate(gadgets, initial=self._port_heads)
        self._close_ports()

    def violations(self, refreshed: Collection[Site] = ()) -> list[Violation]:
        """Violations that remain with these refreshes: at least one, if there are any."""
        self._budget.spend(sum(len(function.words) for function in self._functions))
        scans = self._scans(refreshed, self._is_sni)
        return list(dict.fromkeys(v for scan in scans for v in scan.violations.values()))

    def _close_ports(self) -> None:
        """Find the heads that can reach each port. Refreshes do not change them."""
        changed = any(port in self._ports for f in self._functions for port in f.outputs)
        while changed:
            changed = False
            for scan, earlier in zip(self._scans((), True), self._earlier_heads, strict=True):
                for port, number, made in scan.made:
                    heads = made & (1 << self._own_heads) - 1 | made >> self._own_heads << earlier
                    changed |= bool(heads & ~self._ports[port][number])
                    self._ports[port][number] |= heads

    def _scans(self, refreshed: Collection[Site], is_sni: bool) -> Iterator[_Scan]:
        for function, uses, units in zip(self._functions, self._uses, self._units, strict=True):
            scan = _Scan(refreshed, is_sni, self._own_heads)
            scan.run(function, uses, units, self._ports)
            yield scan


class _Scan:
    """One walk over a function. Sets of heads are bit masks."""

    def __init__(self, refreshed: Collection[Site], is_sni: bool, first_head: int) -> None:
        self._refreshed = refreshed
        self._is_sni = is_sni
        self._products: dict[int, _Product] = {}
        self._product_heads = 0
        self._pairs: dict[int, Site] = {}
        """The site of each pair's result, by its head. A pair may be all that two operands share.
        """
        self._next_head = first_head
        self.violations: dict[tuple[Span, Side | None], Violation] = {}
        """At most one violation for each place in the source."""
        self.made: list[tuple[str, int, int]] = []
        """The heads of each word that goes to a port that is read."""

    def run(
        self,
        function: WordFunction,
        uses: Counter[int],
        units: list[tuple[int, ...]],
        ports: dict[str, list[int]],
    ) -> None:
        values = [_PUBLIC] * len(function.words)
        for port, words in function.inputs.items():
            for index, heads in zip(words, ports.get(port, ()), strict=False):
                values[index] = _Value(heads, heads)
        unread = dict(uses)
        for unit in units:
            word = function.words[unit[0]]
            read, operands = word.operands, [values[operand] for operand in word.operands]
            if len(unit) > 1:
                others = function.words[unit[1]].operands
                sides = zip(operands, others, strict=True)
                read, operands = (
                    read + others,
                    [self._sum(word.span, a, values[o]) for a, o in sides],
                )
            if word.op is WordOp.BILINEAR:
                add = partial(self._sum, word.span)
                operands = [reduce(add, (values[o] for o in side)) for side in word.sides()]
            if word.op in (WordOp.PRODUCT, WordOp.BILINEAR):
                value = self._product(word.span, *operands)
            elif word.op.is_gadget:  # with one operand, and SNI
                value = self._new_head()
            elif not word.secret:
                value = _PUBLIC
            else:
                value = reduce(partial(self._sum, word.span), operands or [values[unit[0]]])
            values[unit[0]] = values[unit[-1]] = value
            if len(unit) > 1:
                self._pairs[value.heads.bit_length() - 1] = Site(word.span, Side.RESULT)
            for operand in read:
                unread[operand] -= 1
                if not unread[operand]:
                    values[operand] = _PUBLIC  # to free its masks
        reaching = 0
        for port, words in function.outputs.items():
            for number, index in enumerate(words if port in ports else ()):
                self.made.append((port, number, values[index].heads))
                reaching |= values[index].heads
        for product in self._products_among(reaching):
            reason = "the AND is only NI, and its result goes to a port that an export reads"
            site = Site(product.span, Side.RESULT)
            self.violations[site[:2]] = Violation((site,), reason)

    def _new_head(self) -> _Value:
        head, self._next_head = 1 << self._next_head, self._next_head + 1
        return _Value(head, head)

    def _products_among(self, heads: int) -> Iterator[_Product]:
        return (self._products[head] for head in set_bits(heads & self._product_heads))

    def _product(self, span: Span, a: _Value, b: _Value) -> _Value:
        operands = ((Side.LEFT, a), (Side.RIGHT, b))
        bare = {side: value for side, value in operands if Site(span, side) not in self._refreshed}
        common = a.ancestors & b.ancestors
        if common and len(bare) == 2 and (span, None) not in self.violations:
            remedies = (
                *(Site(span, side) for side in bare),
                *self._paths(a.heads, b.heads, common),
                *(self._pairs[head] for head in set_bits(common) if head in self._pairs),
            )
            self.violations[span, None] = Violation(
                remedies, "its operands descend from one sharing"
            )
        head = self._new_head().heads
        if self._is_sni or Site(span, Side.RESULT) in self._refreshed:
            return _Value(head, head)
        ancestors = reduce(or_, (value.ancestors for value in bare.values()), head)
        sides = tuple((side, value.heads) for side, value in bare.items())
        self._products[head.bit_length() - 1] = _Product(span, ancestors, sides)
        self._product_heads |= head
        return _Value(head, ancestors)

    def _sum(self, span: Span, a: _Value, b: _Value) -> _Value:
        heads = a.heads | b.heads
        if not heads & self._product_heads:
            return _Value(heads, heads)
        if (span, None) not in self.violations:
            # A head that is on both sides may share its ancestors with itself.
            both = a.heads & b.heads
            own = reduce(or_, (product.ancestors for product in self._products_among(both)), both)
            if common := a.ancestors & b.ancestors & ~own:
                where = f" at {span.label}" if span.column else ""  # machine code has no lines
                reason = f"the AND is only NI, and the sum{where} has related terms"
                remedies = self._paths(a.heads & ~both, b.heads & ~both, common)
                self.violations[span, None] = Violation(remedies, reason)
        return _Value(heads, a.ancestors | b.ancestors)

    def _paths(self, left: int, right: int, common: int) -> tuple[Site, ...]:
        """The refreshes that would cut one side off from the latest common ancestor."""
        ancestor = 1 << common.bit_length() - 1
        sites: list[Site] = []
        for heads in (left, right):
            while product := self._leading_to(heads, ancestor):
                side, heads = next(
                    (side, heads)
                    for side, heads in product.operands
                    if heads & ancestor or self._leading_to(heads, ancestor)
                )
                sites += [Site(product.span, Side.RESULT), Site(product.span, side)]
        return tuple(dict.fromkeys(sites))

    def _leading_to(self, heads: int, ancestor: int) -> _Product | None:
        """An NI product among the heads that descends from the ancestor, unless that is a head."""
        if heads & ancestor:
            return None
        return next((p for p in self._products_among(heads) if p.ancestors & ancestor), None)
