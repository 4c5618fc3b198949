"""NEON as AArch32 spells it. Each of its 16 Q registers is two D registers."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from string import Template

from maskc.backend.code import Op, Opcode, Unit
from maskc.backend.halves import HIGH, NUMBER, cells, is_pair
from maskc.backend.targets.common.unwinding import restores, saves
from maskc.backend.targets.vector.instructions import (
    DATA,
    Arithmetic,
    D,
    Q,
    Usage,
    VectorOpcode,
    VectorSet,
    permute,
    product,
    table_lookup,
    transfer,
    unaligned_transfer,
)
from maskc.backend.targets.vector.moves import Mover
from maskc.hardware.multipliers import Multiplier
from maskc.logic.bits import NOWHERE

_SYNTAX = {
    "xor": "veor {d}, {0}, {1}",
    "and": "vand {d}, {0}, {1}",
    "and not": "vbic {d}, {0}, {1}",
    "invert": "vmvn {d}, {0}",
    "fill": "vmov.i$element {d}, #{k:#x}",
    "shift left": "vshl.i$element {d}, {0}, #{k}",
    "shift right": "vshr.u$element {d}, {0}, #{k}",
    "multiply": "vmul.p8 {d}, {0}, {1}",
    "rotate bytes": "vext.8 {d}, {0}, {0}, #{k}",
    "swap halves": "vrev$element.$half {d}, {0}",
    "blend": "vbit {d}, {1}, {2}",
    "insert left": "vsli.$element {d}, {1}, #{k}",
    "insert right": "vsri.$element {d}, {1}, #{k}",
    "add right": "vsra.u$element {d}, {1}, #{k}",
}


def _spell(name: str, _bits: int, element: int) -> str:
    return Template(_SYNTAX[name]).substitute(element=element, half=element // 2)


def _register_name(operand: int) -> str:
    number = operand & NUMBER
    if is_pair(operand):
        return f"q{number}"
    return f"d{2 * number + 1}" if operand & HIGH else f"d{2 * number}"


def _transfer(syntax: str, unit: Unit, bits: int, moved: int) -> VectorOpcode:
    """The address carries an alignment qualifier, which saves a cycle."""
    base = "{1}" if unit is Unit.STORE else "{0}"
    syntax = f"{syntax}, [{base}:{8 * moved}]"
    return transfer(syntax, f"{syntax}!", unit, bits, moved)


def _unaligned(
    unit: Unit, lists: dict[tuple[int, int], str]
) -> dict[tuple[int, int], VectorOpcode]:
    start = "vld1.8 {{%s}}, [{0}]" if unit is Unit.LOAD else "vst1.8 {{%s}}, [{1}]"
    return {
        key: unaligned_transfer(start % names, start % names + "!", unit, *key)
        for key, names in lists.items()
    }


def _narrow(first: int, value: int, _: int) -> int:
    return int.from_bytes(value.to_bytes(Q // 8, "little")[first::2], "little")


VTBL = replace(table_lookup("vtbl.8 {d}, {{{0}}}, {1}", D), whole_sources=(1,))
"""The table, its first source, is a D or a Q register."""
EVEN_BYTES = permute("vmovn.i16 {d}, {0}", partial(_narrow, 0), D)
ODD_BYTES = VectorOpcode(
    "vshrn.i16 {d}, {0}, #8", meaning=partial(_narrow, 1), usage=Usage(DATA, 1, (1,), 3), bits=D
)
_SAVED = range(264, 272)
"""The numbers of d8 to d15 in DWARF."""
VPUSH = Opcode("vpush {{d8-d15}}", Unit.MULTIPLE)
VPOP = Opcode("vpop {{d8-d15}}", Unit.MULTIPLE)
_COPY = replace(permute("vext.8 {d}, {0}, {0}, #0", lambda n, _: n, D), copies=True)
"""A copy by `vext`, which unlike `vmov` leaves the data pipe free."""
_VMULL, _WIDE_VMULL = (
    replace(product(f"vmull.{kind} {{d}}, {{0}}, {{1}}", multiplier), whole_sources=(0, 1))
    for kind, multiplier in (("p8", Multiplier.LOW), ("p64", Multiplier.WIDE_LOW))
)

VECTORS = VectorSet(
    count=16,
    register_name=_register_name,
    writes_halves=True,
    rows=Arithmetic(_spell),
    load={bits: _transfer("vld1.64 {{{d}}}", Unit.LOAD, bits, bits // 8) for bits in (D, Q)},
    store={bits: _transfer("vst1.64 {{{0}}}", Unit.STORE, bits, bits // 8) for bits in (D, Q)},
    load_unaligned=_unaligned(
        Unit.LOAD, {(D, 1): "{d}[]", (Q, 1): "{d_low}[], {d_high}[]", (D, 8): "{d}", (Q, 16): "{d}"}
    ),
    store_unaligned=_unaligned(
        Unit.STORE, {(D, 1): "{0}[0]", (Q, 1): "{first_low}[0]", (D, 8): "{0}", (Q, 16): "{0}"}
    ),
    load_repeated={
        (bits, moved): _transfer(f"vld1.{8 * moved} {{{{{names}}}}}", Unit.LOAD, bits, moved)
        for bits, names in ((D, "{d}[]"), (Q, "{d_low}[], {d_high}[]"))
        for moved in (2, 4)
    },
    copy=_COPY,
    copy_upper=_COPY,
    products={
        Multiplier.LOW: _VMULL,
        Multiplier.HIGH: _VMULL,
        Multiplier.WIDE_LOW: _WIDE_VMULL,
        Multiplier.WIDE_HIGH: _WIDE_VMULL,
    },
    restored=range(4, 8),
    save=(saves(Op(VPUSH), _SAVED, 8),),
    restore=(restores(Op(VPOP), _SAVED, 8),),
    saved_bytes=64,
)


class A32Mover(Mover):
    """Shuffles on AArch32, whose table lookup writes one D register."""

    def look_up(self, value: int, table: int, unshared: bool) -> int:
        result = self._for_halves(unshared)
        for half, index in zip(cells(result), cells(value), strict=True):
            self._values.write(half, VTBL, self._values.constant(table), index)
        return result

    def from_halves(self, origins: tuple[int, int], table: int, unshared: bool) -> int:
        values, rows, result = self._values, self._rows, self._for_halves(unshared)
        for upper, (half, value) in enumerate(zip(cells(result), origins, strict=True)):
            sources = list(table.to_bytes(Q // 8, "little")[8 * upper :][:8])
            first = sources[0]
            if set(sources) == {NOWHERE}:
                if unshared:
                    values.write(half, rows.fill[D])
            elif sources == list(range(first, 16, 2)):
                values.write(half, ODD_BYTES if first else EVEN_BYTES, value)
            elif sources == [first & 8 | first + place & 7 for place in range(8)]:
                source = cells(value)[first // 8]
                values.write(half, rows.rotate_bytes[D], source, immediate=first % 8)
            else:
                values.write(half, VTBL, value, cells(values.constant(table))[upper])
        return result

    def _by_table(self, value: int, table: int, unshared: bool) -> int:
        values, register = self._values, self._register
        if not (register.packed or register.half):
            return self.from_halves((value, value), table, unshared)
        result = values.new()  # bytes stay in their half
        sources = table.to_bytes(register.bytes, "little")
        sources = bytes(source if source == NOWHERE else source % 8 for source in sources)
        indices = cells(values.constant(int.from_bytes(sources, "little")))
        for half, source, index in zip(cells(result), cells(value), indices, strict=True):
            values.write(half, VTBL, source, index)
        return result

    def _rotate_each_half(self, pair: int, count: int) -> int:
        result = self._values.new(Q)
        for half, source in zip(cells(result), cells(pair), strict=True):
            self._values.write(half, self._rows.rotate_bytes[D], source, immediate=count)
        return result

    def _for_halves(self, unshared: bool) -> int:
        """A value to write by halves. It is zeroed, lest its first half lie beside an old share."""
        result = self._values.new()
        return result if unshared else self._values.write(result, self._rows.fill[Q])
