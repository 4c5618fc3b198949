"""Arithmetic modulo Q as XORs and ANDs, on any kind of bit. A number is its bits, lowest first.

Each function may make gates that nothing reads. Whoever keeps the gates drops those.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import count
from math import ceil
from typing import Generic, NamedTuple, TypeVar

B = TypeVar("B")


def width_of(modulus: int) -> int:
    return (modulus - 1).bit_length()


def is_power_of_two(modulus: int) -> bool:
    return modulus.bit_count() == 1


class Logic(Generic[B]):
    """Gates that fold constants, and the circuits that are made of them."""

    def __init__(self, zero: B, one: B, xor: Callable[[B, B], B], and_: Callable[[B, B], B]):
        self.zero, self.one, self._xor, self._and = zero, one, xor, and_

    def xor(self, a: B, b: B) -> B:
        if self.zero in (a, b):
            return a if b == self.zero else b
        return self.zero if a == b else self._xor(a, b)

    def and_(self, a: B, b: B) -> B:
        if self.zero in (a, b):
            return self.zero
        if a in (self.one, b):
            return b
        return a if b == self.one else self._and(a, b)

    def not_(self, a: B) -> B:
        return self.xor(a, self.one)

    def constant(self, value: int, width: int) -> list[B]:
        return [self.one if value >> bit & 1 else self.zero for bit in range(width)]

    def resized(self, a: Sequence[B], width: int) -> list[B]:
        return [*a, *[self.zero] * width][:width]

    def full_adder(self, *bits: B) -> tuple[B, B]:
        """The sum and the carry of three bits, with one AND."""
        a, b, c = sorted(bits, key=lambda bit: bit in (self.zero, self.one))
        half = self.xor(a, b)
        if c == self.zero:
            return half, self.and_(a, b)
        if c == self.one:
            return self.not_(half), self.not_(self.and_(self.not_(a), self.not_(b)))
        return self.xor(half, c), self.xor(a, self.and_(half, self.xor(a, c)))

    def add(self, a: Sequence[B], b: Sequence[B], width: int, plus_one: bool = False) -> list[B]:
        total, carry = [], self.one if plus_one else self.zero
        for x, y in zip(self.resized(a, width), self.resized(b, width), strict=True):
            bit, carry = self.full_adder(x, y, carry)
            total.append(bit)
        return total

    def less_modulus(self, a: Sequence[B], modulus: int) -> list[B]:
        """a - Q for an a below 2Q. The top bit is the sign."""
        width = width_of(modulus) + 1
        return self.add(a, self.constant(-modulus, width), width)

    def made_positive(self, a: Sequence[B], modulus: int) -> list[B]:
        """Add Q to a number from -Q on, if its sign bit is set."""
        *bits, sign = a
        addend = [self.and_(sign, bit) for bit in self.constant(modulus, len(bits))]
        return self.add(bits, addend, len(bits))

    def reduced(self, a: Sequence[B], modulus: int) -> list[B]:
        """The remainder of a number below 2Q."""
        return self.made_positive(self.less_modulus(a, modulus), modulus)

    def remainder(self, a: Sequence[B], modulus: int) -> list[B]:
        """By long division. The result has fewer bits than Q if `a` has."""
        width = width_of(modulus)
        if is_power_of_two(modulus) or len(a) < width:
            return list(a[:width])
        rest = list(a[len(a) - width + 1 :])
        for bit in reversed(a[: len(a) - width + 1]):
            rest = self.reduced([bit, *rest], modulus)
        return rest

    def add_mod(self, a: Sequence[B], b: Sequence[B], modulus: int) -> list[B]:
        return self.reduced(self.add(a, b, width_of(modulus) + 1), modulus)

    def subtract_mod(self, a: Sequence[B], b: Sequence[B], modulus: int) -> list[B]:
        width = width_of(modulus) + 1
        inverted = list(map(self.not_, self.resized(b, width)))
        return self.made_positive(self.add(a, inverted, width, plus_one=True), modulus)

    def double_and_add(self, total: Sequence[B], a: Sequence[B], bit: B, modulus: int) -> list[B]:
        """One step of Horner's rule: 2 * total + bit * a."""
        doubled = self.reduced([self.zero, *total], modulus)
        return self.add_mod(doubled, [self.and_(each, bit) for each in a], modulus)

    def scaled(self, a: Sequence[B], scale: Scale, is_first: bool) -> list[B]:
        """One share's part of a `Scale`."""
        columns = [deque[B]() for _ in range(scale.width + 1)]
        constant = scale.offset if is_first else 0
        for bit, weight in zip(a, scale.weights, strict=True):
            for place, sign in signed_digits(weight):
                if place < scale.width:  # -x is ~x - 1, and the offset has the -1
                    columns[place].append(bit if sign > 0 else self.not_(bit))
        total = []
        for place, column in enumerate(columns[:-1]):
            column.append(self.one if constant >> place & 1 else self.zero)
            while len(column) > 1:
                terms = [column.pop() if column else self.zero for _ in range(3)]
                if self.zero in terms and column:
                    terms[terms.index(self.zero)] = column.pop()
                bit, carry = self.full_adder(*terms)
                column.append(bit)
                columns[place + 1].append(carry)
            total.append(column[0])
        return total[scale.guard_bits :]


class Scale(NamedTuple):
    """Takes each share from modulo Q to modulo 2^n, so closely that the top bits of the sum are
    the rounded value for every sharing (after Coron, Gérard, Montoya and Zeitoun 2021)."""

    weights: tuple[int, ...]
    """What each bit of a share adds."""
    offset: int
    """What the first share adds besides."""
    width: int
    guard_bits: int
    """So many of the lowest bits are dropped from each share."""


@cache
def scale_for(modulus: int, bits: int, shares: int) -> Scale:
    """The narrowest scale whose top `bits` are x * 2^bits / Q, with halves rounded up."""
    width = width_of(modulus)
    # x * 2^bits / Q + 1/2 lies this far above an integer, or a multiple of 1/Q further.
    margin = Fraction(modulus % 2, 2 * modulus)
    for fraction in count():
        for guard_bits in range(width.bit_length() + 1):
            unit = 1 << fraction + guard_bits
            exact = [Fraction(unit << bits + bit, modulus) for bit in range(width)]
            errors = [round(weight) - weight for weight in exact]
            least = shares * (sum(min(error, Fraction()) for error in errors) + 1 - 2**guard_bits)
            most = shares * sum(max(error, Fraction()) for error in errors)
            start = (Fraction(1, 2) - margin) * unit
            offset = ceil(start - least)
            if offset + most < start + Fraction(unit, modulus):
                weights = tuple(map(round, exact))
                digits = (digit for weight in weights for digit in signed_digits(weight))
                offset -= shares * sum(1 << place for place, sign in digits if sign < 0)
                return Scale(weights, offset, bits + fraction + guard_bits, guard_bits)
    raise AssertionError


def signed_digits(value: int) -> list[tuple[int, int]]:
    """The places and signs of the non-adjacent form, which has the fewest digits."""
    digits = []
    for place in range(value.bit_length() + 1):
        if value >> place & 1:
            digits.append((place, sign := 2 - (value >> place & 3)))
            value -= sign << place
    return digits
