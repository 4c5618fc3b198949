"""Parse NEON instructions in AArch32's syntax. Their meaning is in `vectors`."""

from __future__ import annotations

import re

from maskc.hardware.multipliers import Multiplier
from maskc.machine.architectures import SP
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders import vectors
from maskc.machine.decoders.scalars import check_alignment
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.core import ONES, Core, Step

_PRODUCTS = {
    ("vmul", "p8"): (Multiplier.BYTES,),
    ("vmull", "p8"): (Multiplier.LOW, Multiplier.HIGH),
    ("vmull", "p64"): (Multiplier.WIDE_LOW, Multiplier.WIDE_HIGH),
}


def decode(name: str, datatype: str, operands: list[str], bits: int) -> Step:
    if name in ("vld1", "vst1", "vpush", "vpop"):
        return _transfer(name, datatype, operands)
    if name == "vmov" and parse.is_register(operands[0]):
        return _to_core(operands)
    multipliers = _PRODUCTS.get((name, datatype))
    if not (multipliers or re.fullmatch(r"[iu]?\d*", datatype)):
        raise NotModelled
    target, *sources = (_cells(text) for text in operands if text[0] != "#")
    if multipliers:
        return vectors.product(multipliers, target, sources)
    amount = parse.immediate(operands[-1]) if operands[-1][0] == "#" else None
    element = int(datatype.lstrip("iu") or 0)
    return vectors.operation(name[1:], element, amount, target, sources, bits)


def _to_core(operands: list[str]) -> Step:
    targets = [parse.register(text) for text in operands if parse.is_register(text)]
    if not (found := re.fullmatch(r"([sd])(\d+)(\[\d\])?", operands[-1])):
        raise NotModelled
    return vectors.to_core(targets, int(found[2]) // (2 if found[1] == "s" else 1))


def _cells(text: str) -> vectors.Cells:
    cells: list[int] = []
    for name in parse.listed(text):
        if not (found := re.fullmatch(r"([dq])(\d+)(\[\])?", name)):
            raise NotModelled
        cells += [int(found[2])] if found[1] == "d" else [2 * int(found[2]), 2 * int(found[2]) + 1]
    return tuple(cells)


def _transfer(name: str, datatype: str, operands: list[str]) -> Step:
    is_lane = name == "vst1" and "[0]" in operands[0]
    cells = _cells(operands[0].replace("[0]", "") if is_lane else operands[0])
    element = int(datatype or 8) // 8
    place = parse.address(operands[1]) if operands[1:] else parse.Address(SP, None, 4, True)
    stride = parse.register(operands[2]) if operands[2:] else None
    size = element if is_lane or "[]" in operands[0] else 8 * len(cells)
    groups = [cells] if size < 8 else [cells[n : n + 2] for n in range(0, len(cells), 2)]
    if len(groups[0]) > 2:
        raise NotModelled
    move = vectors.load if name in ("vld1", "vpop") else vectors.store
    moves = [(group, 16 * number) for number, group in enumerate(groups)]
    alignment = max(place.alignment, element)

    def step(core: Core) -> None:
        start = core.number(core.r[place.base], "an address")
        if name == "vpush":
            core.set(SP, start := start - size)
        check_alignment(start, alignment)
        for group, offset in moves:
            move(core, group, start + offset, size)
        if stride is not None:
            core.set(place.base, start + core.number(core.r[stride], "an address") & ONES)
        elif place.writeback and name != "vpush":
            core.set(place.base, start + size)

    return step
