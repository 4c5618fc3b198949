"""Operations on residues: integers modulo Q, whose shares add up to the value.

Circuits and word programs hold a row of residues as bit planes, like any other words, and may only
move those bits about. All else is one of these operations, on as many residues as a plane has bits.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from maskc.logic.gf2 import set_bits
from maskc.logic.modular import width_of

MAX_MODULUS_BITS = 32


class Kind(Enum):
    ADD = "add"
    SUBTRACT = "subtract"
    ADD_PUBLIC = "add_public"
    MULTIPLY = "multiply"
    """By a public word."""
    TO_WORD = "to_word"
    COMPRESS = "compress"
    TO_MOD = "to_mod"
    """Of a word that is below Q."""
    # Only the functions of ports have the rest.
    REFRESH = "refresh"
    MASK = "mask"
    """Gives a new sharing of zero."""
    UNMASK = "unmask"
    """Gives the value as share 0."""


_RESIDUES = {Kind.ADD: 2, Kind.SUBTRACT: 2, Kind.TO_MOD: 0, Kind.MASK: 0}


class Operation(NamedTuple):
    """Its operands are the planes of residues, and then those of a word, if it takes one."""

    kind: Kind
    modulus: int
    bits: int = 0
    """Of the word that it takes, or that `COMPRESS` gives."""

    @property
    def name(self) -> str:
        return f"{self.kind.value}_{self.modulus}" + (f"_{self.bits}" if self.bits else "")

    @property
    def width(self) -> int:
        return width_of(self.modulus)

    @property
    def residue_planes(self) -> int:
        return self.width * _RESIDUES.get(self.kind, 1)

    @property
    def secret_planes(self) -> int:
        return self.bits if self.kind is Kind.TO_MOD else self.residue_planes

    @property
    def public_planes(self) -> int:
        return self.bits if self.kind in (Kind.ADD_PUBLIC, Kind.MULTIPLY) else 0

    @property
    def result_planes(self) -> int:
        return self.bits if self.kind is Kind.COMPRESS else self.width

    @property
    def is_pini(self) -> bool:
        """The others serve only encode and decode, which handle clear values."""
        return self.kind not in (Kind.MASK, Kind.UNMASK)

    @property
    def gives_residues(self) -> bool:
        return self.kind not in (Kind.TO_WORD, Kind.COMPRESS)

    def of_numbers(self, a: int, b: int) -> int:
        match self.kind:
            case Kind.SUBTRACT:
                return (a - b) % self.modulus
            case Kind.MULTIPLY:
                return a * b % self.modulus
            case Kind.COMPRESS:
                rounded = ((a << self.bits + 1) + self.modulus) // (2 * self.modulus)
                return rounded % (1 << self.bits)
        return (a + b) % self.modulus

    def of_planes(self, planes: Sequence[int], ones: int) -> list[int]:
        """The unmasked results, in the lanes that `ones` has."""
        results = [0] * self.result_planes
        for lane in set_bits(ones):
            joined = sum((plane >> lane & 1) << bit for bit, plane in enumerate(planes))
            second, first = divmod(joined, 1 << self.width)
            for bit in set_bits(self.of_numbers(first, second)):
                results[bit] |= 1 << lane
        return results


class WorkArea(NamedTuple):
    """Where the subroutine of an operation finds its operands, in bytes above the stack pointer.

    Secret ones lie plane by plane and share by share, and the results follow them in the same way.
    """

    operation: Operation
    secret: int
    public: int
