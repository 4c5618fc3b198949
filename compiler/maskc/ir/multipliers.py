"""What a vector unit can do with the bytes of a register: products with no carry, and lookups."""

from __future__ import annotations

from enum import IntEnum
from functools import cache, reduce
from operator import xor
from typing import NamedTuple

from maskc.ir.fields import carryless_product
from maskc.ir.registers import VECTOR_BYTES, repeated

VECTOR_BITS = 8 * VECTOR_BYTES
LOW_NIBBLES = repeated(0x0F, 8, VECTOR_BITS)
Images = tuple[int, ...]
"""A linear map: what each bit becomes."""


class Multiplier(IntEnum):
    """A bilinear operation on two registers."""

    BITS = 0
    """A plain AND."""
    BYTES = 1
    """The low byte of the product of each two bytes."""
    LOW = 2
    """All 16 bits of each, for the low halves of the registers."""
    HIGH = 3


class Product(NamedTuple):
    """What a gadget multiplies with. A word keeps it as its value."""

    multiplier: Multiplier = Multiplier.BITS
    images: Images = ()
    """If there is one operand: the map that makes each byte of the other from it."""

    @property
    def code(self) -> int:
        return int.from_bytes(bytes((self.multiplier, *self.images)), "little")

    def __str__(self) -> str:
        return self.multiplier.name.lower() + f" by {bytes(self.images).hex()}" * bool(self.images)

    @staticmethod
    def from_code(code: int) -> Product:
        multiplier, *images = code.to_bytes(9, "little")
        return Product(Multiplier(multiplier), tuple(images) if any(images) else ())


def multiply(multiplier: Multiplier, a: int, b: int) -> int:
    if multiplier is Multiplier.BITS:
        return a & b
    pairs = zip(a.to_bytes(VECTOR_BYTES, "little"), b.to_bytes(VECTOR_BYTES, "little"), strict=True)
    products = [carryless_product(x, y) for x, y in pairs]
    if multiplier is Multiplier.BYTES:
        return sum((each & 0xFF) << 8 * n for n, each in enumerate(products))
    half = products[8:] if multiplier is Multiplier.HIGH else products[:8]
    return sum(each << 16 * n for n, each in enumerate(half))


@cache
def bit_products(multiplier: Multiplier) -> tuple[tuple[tuple[int, int], ...], ...]:
    """For each bit of a product of bytes: the bits of the two operands whose ANDs it sums."""
    size = 8 if multiplier is Multiplier.BYTES else 16
    first = 64 if multiplier is Multiplier.HIGH else 0
    places = ((first + 8 * (bit // size), bit % size) for bit in range(VECTOR_BITS))
    return tuple(
        tuple((start + i, start + term - i) for i in range(8) if 0 <= term - i < 8)
        for start, term in places
    )


def nibble_table(images: Images) -> int:
    """The 16 values of a linear map on four bits, a byte each."""
    values = [0]
    for image in images:
        values += [value ^ image for value in values]
    return int.from_bytes(bytes(values), "little")


def map_bytes(images: Images, value: int) -> int:
    ones = repeated(1, 8, VECTOR_BITS)
    return reduce(xor, ((value >> bit & ones) * image for bit, image in enumerate(images)))
