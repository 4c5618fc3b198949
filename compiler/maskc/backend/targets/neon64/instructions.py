"""NEON as AArch64 spells it. A D value takes the lower half of one of its 32 Q registers."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from string import Template

from maskc.backend.code import Op, Opcode, Unit
from maskc.backend.halves import NUMBER
from maskc.backend.targets.common.unwinding import restores, with_cfi
from maskc.backend.targets.neon64.convention import OFFSETS
from maskc.backend.targets.vector.instructions import (
    DATA,
    ELEMENTS,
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
    width,
)
from maskc.backend.targets.vector.moves import Mover
from maskc.hardware.multipliers import REVERSAL, Multiplier, map_bytes
from maskc.logic.bits import shuffle

_SYNTAX = {
    "xor": "eor v{d}.$all, v{0}.$all, v{1}.$all",
    "and": "and v{d}.$all, v{0}.$all, v{1}.$all",
    "and not": "bic v{d}.$all, v{0}.$all, v{1}.$all",
    "invert": "mvn v{d}.$all, v{0}.$all",
    "fill": "movi v{d}.$all, #{k:#x}",
    "shift left": "shl v{d}.$all, v{0}.$all, #{k}",
    "shift right": "ushr v{d}.$all, v{0}.$all, #{k}",
    "multiply": "pmul v{d}.$all, v{0}.$all, v{1}.$all",
    "rotate bytes": "ext v{d}.$all, v{0}.$all, v{0}.$all, #{k}",
    "swap halves": "rev$element v{d}.$halves, v{0}.$halves",
    "blend": "bit v{d}.$all, v{1}.$all, v{2}.$all",
    "insert left": "sli v{d}.$all, v{1}.$all, #{k}",
    "insert right": "sri v{d}.$all, v{1}.$all, #{k}",
    "add right": "usra v{d}.$all, v{1}.$all, #{k}",
}
_PRODUCTS = {
    Multiplier.LOW: "pmull v{d}.8h, v{0}.8b, v{1}.8b",
    Multiplier.HIGH: "pmull2 v{d}.8h, v{0}.16b, v{1}.16b",
    Multiplier.WIDE_LOW: "pmull v{d}.1q, v{0}.1d, v{1}.1d",
    Multiplier.WIDE_HIGH: "pmull2 v{d}.1q, v{0}.2d, v{1}.2d",
}


def _arrangement(bits: int, element: int) -> str:
    return f"{bits // element}{'bhsd'[ELEMENTS.index(element)]}"


def _spell(name: str, bits: int, element: int) -> str:
    """A register with a single element of 64 bits is written as a scalar."""
    whole, halves = _arrangement(bits, element), _arrangement(bits, max(element // 2, 8))
    syntax = Template(_SYNTAX[name]).substitute(element=element, all=whole, halves=halves)
    return re.sub(r"v(\{\w\})\.1d", r"d\1", syntax)


def _transfer(unit: Unit, bits: int) -> VectorOpcode:
    kind, moved = "q" if bits == Q else "d", bits // 8
    start = f"ldr {kind}{{d}}, [{{0}}" if unit is Unit.LOAD else f"str {kind}{{0}}, [{{1}}"
    return transfer(f"{start}, #{{k}}]", f"{start}], #{moved}", unit, bits, moved, moved * OFFSETS)


def _load_repeated(bits: int, moved: int) -> VectorOpcode:
    syntax = f"ld1r {{{{v{{d}}.{_arrangement(bits, 8 * moved)}}}}}, [{{0}}]"
    return transfer(syntax, f"{syntax}, #{moved}", Unit.LOAD, bits, moved)


def _unaligned(unit: Unit, bits: int, moved: int) -> VectorOpcode:
    form = _arrangement(bits, 8)
    if unit is Unit.LOAD:
        syntax = f"{'ld1r' if moved == 1 else 'ld1'} {{{{v{{d}}.{form}}}}}, [{{0}}]"
    else:
        syntax = "st1 {{v{0}.b}}[0], [{1}]" if moved == 1 else f"st1 {{{{v{{0}}.{form}}}}}, [{{1}}]"
    return unaligned_transfer(syntax, f"{syntax}, #{moved}", unit, bits, moved)


def _table(bits: int) -> VectorOpcode:
    form = _arrangement(bits, 8)
    syntax = f"tbl v{{d}}.{form}, {{{{v{{0}}.16b}}}}, v{{1}}.{form}"
    return replace(table_lookup(syntax, bits), reads_whole_register=True)


def _pick(picks: bytes, n: int, m: int, _: int) -> int:
    return shuffle(n | m << Q, int.from_bytes(picks, "little"), 2 * Q) & (1 << Q) - 1


def _of_two(
    name: str, element: int, starts: tuple[int, int], step: int, suffix: str = ""
) -> tuple[bytes, VectorOpcode]:
    """A row that fills each half from one source, with every `step`th element from a start byte."""
    size, form = element // 8, _arrangement(Q, element)
    picks = bytes(
        start + place // size * size * step + place % size for start in starts for place in range(8)
    )
    syntax = f"{name} v{{d}}.{form}, v{{0}}.{form}, v{{1}}.{form}{suffix}"
    return picks, permute(syntax, partial(_pick, picks), Q, 1, (1, 1))


TBL = {bits: _table(bits) for bits in (D, Q)}
HALF_OF_EACH = dict(
    [
        _of_two("ext", 8, (8, 16), 1, ", #8"),
        *(_of_two("uzp1", element, (0, 16), 2) for element in ELEMENTS),
        *(_of_two("uzp2", e, (e // 8, 16 + e // 8), 2) for e in ELEMENTS),
    ]
)
"""Shuffles of two sources, by the bytes that they pick. The second source's count from 16."""
_JOIN = permute("zip1 v{d}.2d, v{0}.2d, v{1}.2d", lambda n, m, _: n | m << D, Q, 1, (1, 1))
_SAVED = range(72, 80)
"""The numbers of d8 to d15 in DWARF."""


def _pairs(name: str) -> list[Op]:
    lines = (f"{name} d{n}, d{n + 1}, [sp, #{8 * n - 64}]" for n in (10, 12, 14))
    return [Op(Opcode(line, Unit.MULTIPLE)) for line in lines]


_PUSH = with_cfi(Op(Opcode("stp d8, d9, [sp, #-64]!", Unit.MULTIPLE)), ".cfi_adjust_cfa_offset 64")
_PLACES = (f".cfi_rel_offset {register}, {8 * n}" for n, register in enumerate(_SAVED))
_SAVE = _PUSH, *_pairs("stp")[:-1], with_cfi(_pairs("stp")[-1], *_PLACES)
_RESTORE = *_pairs("ldp"), restores(Op(Opcode("ldp d8, d9, [sp], #64", Unit.MULTIPLE)), _SAVED, 8)

VECTORS = VectorSet(
    count=32,
    register_name=lambda operand: str(operand & NUMBER),  # the syntax adds v, d or q
    writes_halves=False,
    rows=Arithmetic(_spell),
    load={bits: _transfer(Unit.LOAD, bits) for bits in (D, Q)},
    store={bits: _transfer(Unit.STORE, bits) for bits in (D, Q)},
    load_unaligned={(b, n): _unaligned(Unit.LOAD, b, n) for b in (D, Q) for n in (1, b // 8)},
    store_unaligned={(b, n): _unaligned(Unit.STORE, b, n) for b in (D, Q) for n in (1, b // 8)},
    load_repeated={
        (bits, moved): _load_repeated(bits, moved)
        for bits in (D, Q)
        for moved in (2, 4, 8)
        if 8 * moved < bits
    },
    copy=replace(permute("mov d{d}, v{0}.d[0]", lambda n, _: n, D), copies=True),
    copy_upper=replace(permute("mov d{d}, v{0}.d[1]", lambda n, _: n, D), copies=True),
    join=replace(_JOIN, copies=True, reads_whole_register=True),
    products={
        multiplier: replace(product(syntax, multiplier), reads_whole_register=bool(multiplier.half))
        for multiplier, syntax in _PRODUCTS.items()
    },
    reverse_bits=VectorOpcode(
        "rbit v{d}.16b, v{0}.16b",
        meaning=lambda n, _: map_bytes(REVERSAL, n),
        usage=Usage(DATA, 1, (2,), 3),
        bits=Q,
    ),
    restored=range(8, 16),
    save=_SAVE,
    restore=_RESTORE,
    saved_bytes=64,
)


class A64Mover(Mover):
    """Shuffles on AArch64, whose table lookup writes a whole register."""

    def look_up(self, value: int, table: int, unshared: bool) -> int:
        return self._values.compute(TBL, self._values.constant(table), value)

    def from_halves(self, origins: tuple[int, int], table: int, unshared: bool) -> int | None:
        sources = table.to_bytes(Q // 8, "little")
        picks = sources[:8] + bytes(source | 16 for source in sources[8:])
        row = HALF_OF_EACH.get(picks)
        return self._values.write(self._values.new(), row, *origins) if row else None

    def _by_table(self, value: int, table: int, unshared: bool) -> int:
        return self._values.compute(TBL, value, self._values.constant(table, width(value)))

    def _rotate_each_half(self, pair: int, count: int) -> int:
        sources = bytes(place & 8 | place + count & 7 for place in range(Q // 8))
        return self._by_table(pair, int.from_bytes(sources, "little"), unshared=False)
