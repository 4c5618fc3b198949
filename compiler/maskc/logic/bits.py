"""Rotations and shuffles of registers, held as integers."""

from __future__ import annotations

NOWHERE = 0xFF
"""In the table of a shuffle: a byte that becomes zero."""


def repeated(value: int, period: int, bits: int) -> int:
    """A register with a copy of `value` every `period` bits."""
    return value * (((1 << bits) - 1) // ((1 << period) - 1))


def shift_left(value: int, amount: int) -> int:
    """A negative amount shifts to the right."""
    return value << amount if amount >= 0 else value >> -amount


def rotate_right(value: int, amount: int, bits: int) -> int:
    amount %= bits
    return (value >> amount | value << bits - amount) & ((1 << bits) - 1)


def rotate_lanes(value: int, amount: int, lane_bits: int, bits: int) -> int:
    """Rotate each lane to the right. `amount` must be less than `lane_bits`."""
    wraps = repeated((1 << amount) - 1, lane_bits, bits)
    return (value & ~wraps) >> amount | (value & wraps) << lane_bits - amount


def shuffle(value: int, table: int, bits: int) -> int:
    """Byte i of the table is the number of the byte that goes to place i."""
    source = value.to_bytes(bits // 8, "little").ljust(256, b"\0")
    return int.from_bytes(table.to_bytes(bits // 8, "little").translate(source), "little")
