"""A vector unit's products with no carry and lookups of bytes, and the limbs of large fields."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import cache, reduce
from operator import xor
from typing import NamedTuple

from maskc.hardware.registers import VECTOR_BYTES
from maskc.logic.binary_fields import carryless_product
from maskc.logic.bits import repeated
from maskc.logic.gf2 import all_sums

VECTOR_BITS = 8 * VECTOR_BYTES
LOW_NIBBLES = repeated(0x0F, 8, VECTOR_BITS)
ByteMap = tuple[int, ...]
"""A linear map on a byte, given by what each of its bits becomes."""
REVERSAL: ByteMap = tuple(0x80 >> bit for bit in range(8))
WORD_LIMB, VECTOR_LIMB = 32, 64
"""The bits of a limb where ANDs do the multiplying, and where a vector's multiplier does."""
COMB_TEETH = 4
"""The products that a comb sums. Its table has an entry for each subset of their secret factors."""


class Multiplier(IntEnum):
    """A bilinear operation on two registers."""

    BITS = 0
    """A plain AND."""
    BYTES = 1
    """The low byte of the product of each two bytes."""
    LOW = 2
    """All 16 bits of each such product, for the low halves of the registers."""
    HIGH = 3
    WIDE_LOW = 4
    """All 128 bits of the product of the low halves."""
    WIDE_HIGH = 5

    @property
    def is_wide(self) -> bool:
        return self in (Multiplier.WIDE_LOW, Multiplier.WIDE_HIGH)

    @property
    def half(self) -> int:
        """The half of each operand that a widening product takes: 0 for the low one."""
        return int(self in (Multiplier.HIGH, Multiplier.WIDE_HIGH))


class Product(NamedTuple):
    """The multiplication that a gadget uses. `Word.value` holds its `code`."""

    multiplier: Multiplier = Multiplier.BITS
    images: ByteMap = ()
    """For x * g(x), which has one operand: the map g."""

    @property
    def code(self) -> int:
        return int.from_bytes(bytes((self.multiplier, *self.images)), "little")

    def __str__(self) -> str:
        name = self.multiplier.name.lower()
        return f"{name} by {bytes(self.images).hex()}" if self.images else name

    @staticmethod
    def from_code(code: int) -> Product:
        multiplier, *images = code.to_bytes(9, "little")
        return Product(Multiplier(multiplier), tuple(images) if any(images) else ())


def multiply(multiplier: Multiplier, a: int, b: int) -> int:
    if multiplier is Multiplier.BITS:
        return a & b
    if multiplier.is_wide:
        shift, ones = VECTOR_LIMB * multiplier.half, (1 << VECTOR_LIMB) - 1
        return carryless_product(a >> shift & ones, b >> shift & ones)
    pairs = zip(a.to_bytes(VECTOR_BYTES, "little"), b.to_bytes(VECTOR_BYTES, "little"), strict=True)
    products = [carryless_product(x, y) for x, y in pairs]
    if multiplier is Multiplier.BYTES:
        return sum((each & 0xFF) << 8 * n for n, each in enumerate(products))
    half = products[8 * multiplier.half :][:8]
    return sum(each << 16 * n for n, each in enumerate(half))


@cache
def bit_products(multiplier: Multiplier) -> tuple[tuple[tuple[int, int], ...], ...]:
    """For each bit of a product: the bits of the two operands whose ANDs it sums."""
    digit = VECTOR_LIMB if multiplier.is_wide else 8
    size = digit if multiplier is Multiplier.BYTES else 2 * digit
    first = VECTOR_LIMB * multiplier.half
    places = ((first + digit * (bit // size), bit % size) for bit in range(VECTOR_BITS))
    return tuple(
        tuple((start + i, start + term - i) for i in range(digit) if 0 <= term - i < digit)
        for start, term in places
    )


def comb_product(words: Sequence[int]) -> int:
    """The sum of four carry-less products, from the words of a comb's operands.

    First come the limbs of each secret factor. Then come nibbles, one for each bit of a public
    factor, from the lowest on. Bit j of a nibble is that bit of public factor j.
    """
    bits = WORD_LIMB * len(words) // (2 * COMB_TEETH)
    whole = sum(word << WORD_LIMB * n for n, word in enumerate(words))
    table = all_sums([whole >> bits * n & (1 << bits) - 1 for n in range(COMB_TEETH)])
    nibbles = (whole >> COMB_TEETH * (bits + n) & len(table) - 1 for n in range(bits))
    return reduce(xor, (table[nibble] << n for n, nibble in enumerate(nibbles)))


def nibble_table(images: ByteMap) -> int:
    """The 16 values of a linear map on four bits, a byte each."""
    return int.from_bytes(bytes(all_sums(images)), "little")


def map_bytes(images: ByteMap, value: int) -> int:
    ones = repeated(1, 8, VECTOR_BITS)
    return reduce(xor, ((value >> bit & ones) * image for bit, image in enumerate(images)))


def is_sliced(degree: int) -> bool:
    """Whether Boolean gates take a field's elements bit by bit, and not in limbs."""
    return degree <= 16


def limb_bits(degree: int, bytewise: bool, small: bool) -> int:
    """The size in bits at which Karatsuba's rule stops splitting a product."""
    if bytewise:
        return degree if degree <= 8 else VECTOR_LIMB
    return 1 if is_sliced(degree) else degree if small else WORD_LIMB
