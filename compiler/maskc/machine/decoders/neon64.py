"""Parse NEON instructions in AArch64's syntax. Each reads as much of a register as it names."""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

from maskc.hardware.multipliers import Multiplier
from maskc.machine.decoders import a64, vectors
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.scalars import check_alignment
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.core import Core, Step

_OPERATIONS = {
    **{name: name for name in ("eor", "and", "orr", "bic", "orn", "mvn", "mov", "bit", "bif")},
    **{name: name for name in ("bsl", "add", "sub", "mul", "rev16", "rev32", "rev64", "rbit")},
    **{name: name for name in ("ext", "shl", "sli", "sri", "tbl", "uzp1", "uzp2", "zip1", "zip2")},
    "movi": "mov",
    "mvni": "mvn",
    "ushr": "shr",
    "usra": "sra",
    "fmov": "mov",
}
"""For each mnemonic, the name by which `vectors.operation` knows it."""
_PRODUCTS = {
    ("pmul", 8): (Multiplier.BYTES,),
    ("pmull", 8): (Multiplier.LOW, Multiplier.HIGH),
    ("pmull2", 8): (Multiplier.HIGH,),
    ("pmull", 64): (Multiplier.WIDE_LOW, Multiplier.WIDE_HIGH),
    ("pmull2", 64): (Multiplier.WIDE_HIGH,),
}
_BITS = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128}
_VECTOR = re.compile(r"\{? ?[vbhsdq]\d")


class _Operand(NamedTuple):
    cells: vectors.Cells
    element: int


def is_vector(operands: list[str]) -> bool:
    return any(map(_VECTOR.match, operands))


def decode(name: str, operands: list[str], bits: int) -> Step:
    if name in ("ldr", "ldur", "ldp", "ld1", "ld1r", "st1", "str", "stur", "stp"):
        return a64.transfer(operands, partial(_mover, name))
    if not _VECTOR.match(operands[0]):
        return _to_core(name, operands)
    target, *sources = (_operand(text) for text in operands if text[0] != "#")
    cells = [source.cells for source in sources]
    if "[" in operands[0] or ("[" in operands[-1] and name != "mov"):
        raise NotModelled
    if sources and (multipliers := _PRODUCTS.get((name, sources[0].element))):
        return vectors.product(multipliers, target.cells, cells)
    if name not in _OPERATIONS or (name == "fmov" and not sources):
        raise NotModelled
    amount = parse.immediate(operands[-1]) if operands[-1][0] == "#" else None
    return vectors.operation(_OPERATIONS[name], target.element, amount, target.cells, cells, bits)


def _operand(text: str) -> _Operand:
    text = text.strip("{ }")
    if found := re.fullmatch(r"v(\d+)\.d\[([01])\]", text):
        return _Operand((2 * int(found[1]) + int(found[2]),), 64)
    if found := re.fullmatch(r"([dq])(\d+)", text):
        number, count, element = int(found[2]), 1, _BITS[found[1]]
    elif found := re.fullmatch(r"v(\d+)\.(\d+)([bhsdq])", text):
        number, count, element = int(found[1]), int(found[2]), _BITS[found[3]]
    else:
        raise NotModelled
    return _Operand((2 * number, 2 * number + 1)[: count * element // 64], element)


def _to_core(name: str, operands: list[str]) -> Step:
    found = re.fullmatch(r"[vsd](\d+)(?:\.([bhsd])\[(\d+)\])?", operands[-1])
    if name not in ("mov", "umov", "fmov") or not found:
        raise NotModelled
    half = int(found[3]) * _BITS[found[2]] // 64 if found[2] else 0
    return vectors.to_core([a64.target(f"x{operands[0][1:]}")], 2 * int(found[1]) + half)


def _mover(name: str, text: str) -> tuple[int, a64.Move]:
    """Every access must be aligned, since others fault until the MMU is on."""
    if lane := re.fullmatch(r"\{ ?v(\d+)\.b ?\}\[0\]", text if name == "st1" else ""):
        cells, element = _Operand((2 * int(lane[1]),), 8)
    else:
        cells, element = _operand(text)
    size = element // 8 if lane or name == "ld1r" else 8 * len(cells)
    alignment = element // 8 if name in ("ld1", "st1") else size

    def move(core: Core, address: int) -> None:
        check_alignment(address, alignment)
        if name[0] == "l":
            vectors.load(core, cells, address, size)
        else:
            vectors.store(core, cells, address, size)

    return size, move
