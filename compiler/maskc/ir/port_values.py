"""The byte strings that users give for ports."""

from __future__ import annotations

import re

from maskc.ir.circuit import Port
from maskc.support.errors import MaskcError, plural

_TWO_DIGITS = "write two hex digits for each byte, byte 0 first"
_PREFIX = re.compile(r"^0[xX]")
_SHORT_BYTE = re.compile(r"(?<!\S)0[xX](?=[0-9a-fA-F](?!\S))")
_STRAY = re.compile(r"[^0-9a-fA-F]")


def _digits(text: str) -> str:
    return "".join(_PREFIX.sub("", group) for group in text.split())


def is_hex(text: str) -> bool:
    return not _STRAY.search(_digits(text))


def parse_hex(port: str, text: str, declared: Port | None = None) -> bytes:
    text = _SHORT_BYTE.sub("0x0", text)  # as C and Python print bytes
    digits = _digits(text)
    if stray := _STRAY.search(digits):
        raise MaskcError(
            f"the value of '{port}' holds '{stray[0]}', which is no hex digit",
            _TWO_DIGITS,
        )
    if len(digits) % 2:
        raise MaskcError(
            f"the value of '{port}' has an odd number of hex digits ({len(digits)})",
            _length_hint(declared) if declared else _TWO_DIGITS,
        )
    for group in text.split():
        # Joined to its neighbours, such a group would shift every byte after it.
        if len(group) == 1 or (len(group) % 2 and _PREFIX.match(group)):
            message = (
                f"the value of '{port}' holds '{group[:40]}', which is no whole number of bytes"
            )
            raise MaskcError(message, _TWO_DIGITS)
    return bytes.fromhex(digits)


def _length_hint(port: Port) -> str:
    return f"it is a {port.type_name}: {2 * port.bytes} hex digits for a block"


def check_bytes(port: str, value: object) -> None:
    if not isinstance(value, bytes | bytearray):
        message = f"the value of '{port}' is a {type(value).__name__}, not bytes"
        raise MaskcError(message, "convert it with bytes.fromhex() or int.to_bytes()")


def split_blocks(port: Port, value: bytes, blocks: int) -> list[bytes]:
    """One value for each block, from one block's bytes or from all blocks' bytes."""
    check_bytes(port.name, value)
    if len(value) not in (port.bytes, port.bytes * blocks):
        needed = plural(port.bytes, "byte")
        if blocks > 1:
            needed += f", or {port.bytes * blocks:,} for all {blocks} blocks"
        raise MaskcError(
            f"'{port.name}' needs {needed}, but has {len(value):,}",
            _length_hint(port),
        )
    for start in range(0, len(value), port.element_bytes):
        number = int.from_bytes(value[start : start + port.element_bytes], "little")
        if port.modulus and number >= port.modulus:
            message = f"the element at byte {start} of '{port.name}' is {number}"
            raise MaskcError(message, f"elements are little-endian, and below {port.modulus}")
        if number >> port.width:
            raise MaskcError(
                f"the word at byte {start} of '{port.name}' does not fit a u{port.width}",
                "words are little-endian, and the unused bits of their last byte are zero",
            )
    values = [value[start : start + port.bytes] for start in range(0, len(value), port.bytes)]
    return values * (blocks // len(values))
