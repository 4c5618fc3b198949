"""The hardware random number generators that a kernel can read.

The facts are from ST's RM0090 (chapter 24) and CMSIS headers, and from Atmel's ASF headers for the
SAM4C16C. None was measured on a board.
"""

from __future__ import annotations

from dataclasses import dataclass

READY = 1
"""The bit of the status register that says that there is a word."""
MAX_POLLS = 1 << 14
"""Reads of the status for one word. The slowest clocks that ST allows give a word in 640 cycles."""
MAX_REJECTS = 3
"""Zero or repeated words in a row that are passed over. One more is a failure."""


@dataclass(frozen=True)
class Generator:
    name: str
    base: int
    status: int
    data: int
    """Both are offsets from the base."""
    errors: int
    """The bits of the status that make a word unfit."""
    status_clears: bool
    """Whether reading the status takes the ready bit down. Otherwise reading the word does."""


GENERATORS = {
    generator.name: generator
    for generator in (
        Generator("stm32f4", 0x5006_0800, status=0x04, data=0x08, errors=0x66, status_clears=False),
        Generator("sam4c", 0x4004_8000, status=0x1C, data=0x50, errors=0, status_clears=True),
    )
}
