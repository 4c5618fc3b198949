"""Wires as pairs of integers, so that summing probes is two XORs."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from maskc.logic.gf2 import set_bits
from maskc.security.gadgets.checker.polynomials import Polynomial, bias_support
from maskc.security.gadgets.checker.wires import Wires

_CACHE_SIZE = 200_000


class OutOfTimeError(Exception):
    """The `deadline` has passed."""


def deadline(seconds: float | None) -> Callable[[], None]:
    """Make a `tick`: a function that searches call regularly, and that raises when time is up."""
    end = time.monotonic() + (float("inf") if seconds is None else seconds)

    def tick() -> None:
        if time.monotonic() > end:
            raise OutOfTimeError

    return tick


class Probe(NamedTuple):
    mask: int
    """The wire's randoms, among those that the gadget only adds and never multiplies."""
    rest: int
    """The wire's other monomials, one bit each. The lowest d bits are left free for tags."""
    output: int
    """1 << i if this is output share i, and else 0."""
    wire: Polynomial


class Encoding:
    """A gadget's wires as `Probe`s. It is `additive` if no random enters a product."""

    def __init__(self, wires: Wires, tick: Callable[[], None]) -> None:
        self._tick = tick
        self.wires = wires
        self.shares = wires.shares
        self.additive = wires.is_additive
        added = wires.added_randoms
        self._monomials = sorted({m for wire in wires.all for m in wire if not m & added})
        self._bit = {m: 1 << self.shares + n for n, m in enumerate(self._monomials)}
        self.rest_bits = self.shares + len(self._monomials)
        self._monomials_with = [0] * (wires.shares * wires.operands)
        for monomial, bit in self._bit.items():
            tick()
            for variable in set_bits(monomial & ~wires.random_variables):
                self._monomials_with[variable] |= bit
        self._supports: dict[int, int | None] = {}
        self.probes = [self._probe(wire) for wire in wires.all]
        self.outputs = [self._probe(wire) for wire in wires.outputs]

    def _probe(self, wire: Polynomial) -> Probe:
        self._tick()
        mask = reduce(or_, (m for m in wire if m not in self._bit), 0)
        rest = sum(self._bit.get(monomial, 0) for monomial in wire)
        outputs = self.wires.outputs
        return Probe(mask, rest, 1 << outputs.index(wire) if wire in outputs else 0, wire)

    def polynomial(self, rest: int) -> Polynomial:
        return frozenset(self._monomials[n] for n in set_bits(rest >> self.shares))

    def mentions(self, rest: int) -> tuple[int, int]:
        """The share indices of each operand that occur in `rest`."""
        found, bit = 0, 1
        for monomials in self._monomials_with:
            if rest & monomials:
                found |= bit
            bit <<= 1
        return self._by_operand(found)

    def needs(self, rest: int) -> tuple[int, int] | None:
        """The shares needed to simulate a sum with no added random; None if it is uniform."""
        if self.additive:
            return self.mentions(rest)
        if rest not in self._supports:
            if len(self._supports) > _CACHE_SIZE:
                self._supports.clear()
            self._supports[rest] = bias_support(self.polynomial(rest), self.wires.random_variables)
        support = self._supports[rest]
        return None if support is None else self._by_operand(support)

    def _by_operand(self, shares: int) -> tuple[int, int]:
        return shares & (1 << self.shares) - 1, shares >> self.shares

    def is_random_free(self, probe: Probe) -> bool:
        return not any(monomial & self.wires.random_variables for monomial in probe.wire)


def subset_sums(probes: Sequence[Probe], tick: Callable[[], None]) -> Iterator[tuple[int, int]]:
    """The (mask, rest) of every subset but the empty one, in the order of a Gray code."""
    mask = rest = 0
    for number in range(1, 1 << len(probes)):
        if number % 64 == 1:
            tick()
        probe = probes[(number & -number).bit_length() - 1]
        mask, rest = mask ^ probe.mask, rest ^ probe.rest
        yield mask, rest
