"""Operations on masked words. Each tries masks until the judge passes all values on its way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from maskc.ir.shares import ShareOp
from maskc.logic.stable_random import StableRandom
from maskc.passes.shares.pool.builder import Mask, PoolBuilder
from maskc.security.proof.words import Word
from maskc.support.errors import CheckError

_TRIES = 24
_MOST_FACTORS = 8
"""Of a word that was ANDed with public ones. Beyond that it gets a mask from the pool."""


class Wire(NamedTuple):
    """A value is `step` plus `mask`, or plus `share`. With neither, it is public."""

    step: int
    mask: Mask | None = None
    share: int | None = None
    """The step of a mask that the block must carry along, as the second share of a port's word."""

    @property
    def is_public(self) -> bool:
        return self.mask is None and self.share is None


class Choice(NamedTuple):
    """One way to choose the masks of a block."""

    seed: int = 0
    recycles: bool = False
    """Whether a mask that no live word has is used again. A few then stay in registers."""


class Wires:
    def __init__(self, builder: PoolBuilder, size: int, grown: int, choice: Choice) -> None:
        """Masks are sums of the first `size` words. The pool has `grown` words so far."""
        self.live: Counter[Wire] = Counter()
        """For each wire, the uses that are still to come."""
        self.grown = grown
        self.corrections = 0
        """How often a word was given another mask, which takes a load and an XOR."""
        self._builder = builder
        self._masks = builder.masks
        self._size = size
        self._choice = choice
        self._choices = 0
        self._in_use: set[Word] = set()
        self._copies: dict[Wire, list[Wire]] = {}

    def note(self, wire: Wire, uses: int) -> Wire:
        self.live[wire] += uses
        if wire.mask:
            self._in_use.add(wire.mask.word)
        return wire

    def _chosen(self, wire: Wire) -> Wire:
        """The mask that was chosen last is recycled last, so that its words lie far apart."""
        if wire.mask and self._choice.recycles:
            self._builder.at_hand.pop(wire.mask.word, None)
            self._builder.at_hand[wire.mask.word] = wire.mask
        return self.note(wire, 0)

    def candidates(self, preferred: Iterable[Mask] = ()) -> Iterator[Mask]:
        """Masks to try. Those in use come late, since words under one mask must not meet."""
        self._choices += 1
        random = StableRandom(self._choice.seed << 32 | self._choices)
        yield from preferred
        if self._choice.recycles:
            live = (each for wire in +self.live for each in (wire, *self._copies.get(wire, ())))
            taken = {wire.mask.unshifted.word for wire in live if wire.mask}
            yield from [mask for word, mask in self._builder.at_hand.items() if word not in taken]
        for attempt in range(_TRIES):
            numbers = {random.below(self._size) for _ in range(1 + random.below(3))}
            mask = self._masks.of_pool(*numbers)
            if mask.word not in self._in_use or 2 * attempt >= _TRIES:
                yield mask
        yield from map(self._masks.of_pool, range(self.grown))
        self.grown += 1
        yield self._masks.of_pool(self.grown - 1)
        raise CheckError("even a new word of the pool does not hide a value")

    def pooled(self, wire: Wire) -> Wire:
        """The same value, under some mask of the pool."""
        return wire if wire.mask else next(self._remasked(wire))

    def under(self, wire: Wire, mask: Mask) -> Wire:
        """The same value under this mask, whose bits must be independent."""
        if wire.mask and wire.mask.word == mask.word:
            return wire
        self.corrections += 1
        moved = self._moved(wire, mask) or self._moved(self.pooled(wire), mask)
        assert moved
        return moved

    def _moved(self, wire: Wire, mask: Mask) -> Wire | None:
        builder = self._builder
        if wire.mask:
            difference = builder.fetch(self._masks.sum(wire.mask, mask))
            return self._checked(Wire(builder.add(ShareOp.XOR, wire.step, difference), mask))
        return self._sum(Wire(builder.fetch(mask), mask), wire)

    def _remasked(self, wire: Wire) -> Iterator[Wire]:
        """Copies of a value under other masks: first those that exist."""
        copies = self._copies.setdefault(wire, [])
        yield from copies
        self.corrections += 1
        copies.append(wire)
        for mask in self.candidates():
            if moved := self._moved(wire, mask):
                copies[-1] = moved
                yield self._chosen(moved)

    def _checked(self, wire: Wire, *steps: int) -> Wire | None:
        is_whole = wire.mask is None or self._builder.words[wire.step].is_linear
        return wire if is_whole and self._builder.are_harmless(*steps, wire.step) else None

    def linear(self, op: ShareOp, wire: Wire, value: int) -> Wire:
        """A rotation, a shuffle, or an AND with the constant `value`."""
        builder, masks = self._builder, self._masks

        def applied(step: int) -> int:
            if op is ShareOp.AND:
                return builder.add(op, step, builder.add(ShareOp.CONSTANT, value=value))
            return builder.add(op, step, value=value)

        mask = wire.mask
        if mask and op is ShareOp.AND:
            mask = masks.derive(op, mask, masks.derive(ShareOp.CONSTANT, value=value))
        elif mask:
            mask = masks.derive(op, mask, value=value)
        return Wire(applied(wire.step), mask, None if wire.share is None else applied(wire.share))

    def and_public(self, wire: Wire, public: int) -> Wire:
        builder = self._builder
        if wire.is_public:
            return Wire(builder.add(ShareOp.AND, wire.step, public))
        if builder.words[wire.step].factors:  # the proof cannot cancel products of products
            wire = self.pooled(wire)
        shares = (builder.add(ShareOp.AND, step, public) for step in (wire.step, self.second(wire)))
        return self._bounded(Wire(next(shares), None, next(shares)))

    def _bounded(self, wire: Wire) -> Wire:
        return self.pooled(wire) if self._builder.words[wire.step].factors > _MOST_FACTORS else wire

    def second(self, wire: Wire) -> int:
        """The step that holds a wire's mask."""
        if wire.mask:
            return self._builder.fetch(wire.mask)
        return self._builder.add(ShareOp.CONSTANT) if wire.share is None else wire.share

    def xor(self, a: Wire, b: Wire) -> Wire:
        if a.is_public or (b.mask and not a.mask):
            a, b = b, a
        if total := self._sum(a, b):
            return self._bounded(total)
        if not a.mask:
            return self.xor(self.pooled(a), b)
        return next(filter(None, (self._sum(a, other) for other in self._remasked(b))))

    def _sum(self, a: Wire, b: Wire) -> Wire | None:
        builder = self._builder
        step = builder.add(ShareOp.XOR, a.step, b.step)
        if b.is_public:
            return a._replace(step=step)
        if a.mask and b.mask:
            return self._checked(Wire(step, self._masks.sum(a.mask, b.mask)))
        if a.mask:  # the two shares are added one at a time, and leave the mask as it was
            return self._checked(Wire(builder.add(ShareOp.XOR, step, self.second(b)), a.mask), step)
        # A port's shares are random only in the bits that it uses, so they hide nothing else.
        if any(builder.symbols.masks_of(builder.words[each.step])[0] for each in (a, b)):
            return None
        return Wire(step, None, builder.add(ShareOp.XOR, self.second(a), self.second(b)))

    def toffoli(
        self, products: Sequence[tuple[Wire, Wire]], addend: Wire | None, preferred: Sequence[Mask]
    ) -> Wire:
        """Add products to a word. One tabled word takes off the masks' products and its old mask,
        and puts on a new one."""
        if addend and addend.share is not None:
            return self.xor(self.toffoli(products, None, preferred), addend)
        builder, masks = self._builder, self._masks
        factors = [self._factors(*each) for each in products]
        stale = [addend.mask] if addend and addend.mask else []
        stale += (
            masks.derive(ShareOp.AND, a.mask, b.mask) for a, b in factors if a.mask and b.mask
        )
        terms = [*chain(*(self._terms(a, b) for a, b in factors))]
        for mask in self.candidates(preferred):
            sums = [builder.fetch(masks.sum(*stale, mask))]
            for term in (addend.step, *terms) if addend else terms:
                sums.append(builder.add(ShareOp.XOR, term, sums[-1]))
            if not builder.words[sums[-1]].is_linear and products[1:]:
                first = self.toffoli(products[:1], addend, ())
                return self.toffoli(products[1:], first, preferred)
            if total := self._checked(Wire(sums[-1], mask), *sums):
                return self._chosen(total)
        raise AssertionError

    def _factors(self, a: Wire, b: Wire) -> tuple[Wire, Wire]:
        a, b = self.pooled(a), self.pooled(b)
        others = chain([b], self._remasked(b))
        return a, next(each for each in others if self._may_multiply(a, each))

    def _may_multiply(self, a: Wire, b: Wire) -> bool:
        """The operands of an AND must tell nothing together: a core may show their XOR, or write
        the result over one of them."""
        builder, terms = self._builder, self._terms(a, b)
        operands = ([builder.words[step] for step in pair] for pair in self._pairs(a, b))
        if not all(builder.symbols.is_harmless(*words) for words in operands):
            return False
        # If the masks lie in different bits, a term is zero, and the proof cannot cancel it.
        return all(builder.words[term].lanes for term in terms) or self._cancel(a, b, terms)

    def _cancel(self, a: Wire, b: Wire, terms: list[int]) -> bool:
        assert a.mask and b.mask
        stale = self._masks.derive(ShareOp.AND, a.mask, b.mask).word
        words = (self._builder.words[term] for term in terms)
        return self._builder.symbols.algebra.sum((stale, *words)).is_linear

    def _terms(self, a: Wire, b: Wire) -> list[int]:
        return [self._builder.add(ShareOp.AND, *pair) for pair in self._pairs(a, b)]

    def _pairs(self, a: Wire, b: Wire) -> list[tuple[int, int]]:
        """In this order, neighbours in a latch have a factor in common and tell nothing."""
        return [(a.step, self.second(b)), (a.step, b.step), (b.step, self.second(a))]
