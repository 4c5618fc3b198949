"""Parse operands from the text that the disassembler prints."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

import capstone

from maskc.machine.architectures import SP
from maskc.machine.objections import NotModelled

_NAMES = {"sb": 9, "sl": 10, "fp": 11, "ip": 12, "sp": 13, "lr": 14, "pc": 15}
_NAMES |= {f"r{number}": number for number in range(16)}
COMPARES = {"cmp": "sub", "cmn": "add", "tst": "and", "teq": "eor"}
"""For each comparison of Thumb, the operation whose flags it sets."""
IF_THEN = re.compile("it[te]{0,3}")


class Fields(NamedTuple):
    """Of a RISC-V instruction. Registers go by their x numbers, and an absent one is x0."""

    rd: int = 0
    rs1: int = 0
    rs2: int = 0
    immediate: int | None = None
    """With its sign. That of a branch or a jump is the target."""


class Disassembled(NamedTuple):
    address: int
    size: int
    mnemonic: str
    operands: list[str]
    fields: Fields = Fields()

    @property
    def name(self) -> str:
        return self.mnemonic.partition(".")[0]

    @property
    def datatype(self) -> str:
        return self.mnemonic.partition(".")[2]


Disassembler = Callable[[bytes, int], Disassembled | None]
"""Takes up to four bytes, and their address."""


def by_capstone(architecture: int, mode: int) -> Disassembler:
    decoder = capstone.Cs(architecture, mode)

    def disassemble(code: bytes, address: int) -> Disassembled | None:
        found = decoder.disasm_lite(code, address, 1)
        return next((Disassembled(at, n, name, split(text)) for at, n, name, text in found), None)

    return disassemble


class Address(NamedTuple):
    base: int
    offset: str | None
    """An immediate or a register."""
    alignment: int = 1
    """In bytes."""
    writeback: bool = False
    scale: int = 0
    """How far the offset is shifted left."""


def split(text: str) -> list[str]:
    return re.findall(r"\{[^}]*\}(?:\[\d+\])?|\[[^]]*\]!?|[^,\s][^,]*", text)


def is_register(text: str) -> bool:
    return text in _NAMES


def register(text: str) -> int:
    if text not in _NAMES:
        raise NotModelled
    return _NAMES[text]


def immediate(text: str) -> int:
    if not re.fullmatch(r"#-?(0x[0-9a-f]+|\d+)", text):
        raise NotModelled
    return int(text[1:], 0)


def listed(text: str) -> list[str]:
    return text.strip("{}").split(", ")


def multiple(operands: list[str]) -> tuple[int, tuple[int, ...], bool]:
    """The base of `ldm`, `push` and their like, the registers, and whether the base moves."""
    numbers = tuple(map(register, listed(operands[-1])))
    if not operands[1:]:
        return SP, numbers, True
    return register(operands[0].rstrip("!")), numbers, operands[0].endswith("!")


def address(text: str) -> Address:
    found = re.fullmatch(r"\[(\w+)(?::(\w+))?(?:, ([#\w-]+))?(?:, lsl #(\d))?\](!?)", text)
    if not found:
        raise NotModelled
    alignment = int(found[2] or "8", 0) // 8
    return Address(register(found[1]), found[3], alignment, bool(found[5]), int(found[4] or 0))
