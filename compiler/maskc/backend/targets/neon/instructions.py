"""The NEON instructions that maskc uses: one row each, in a D form of 64 bits and a Q form of 128.

Stages are those of the Cortex-A8 Technical Reference Manual (ARM DDI 0344, chapter 16), as GCC's
description of that core gives them too.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from maskc.backend.code import Op, Opcode, Unit
from maskc.backend.halves import HIGH, LOW, PAIR, is_pair
from maskc.backend.targets.thumb import instructions as thumb
from maskc.ir.multipliers import Multiplier, multiply
from maskc.ir.registers import repeated, rotate_lanes, rotate_right, shuffle

D, Q = 64, 128
ELEMENTS = (8, 16, 32, 64)
QUADS = tuple(number | PAIR for number in range(16))
DOUBLES = tuple(number | half for number in range(16) for half in (LOW, HIGH))
REGISTER_NAMES = {
    **thumb.REGISTER_NAMES,
    **{register: f"q{number}" for number, register in enumerate(QUADS)},
    **{register: f"d{number}" for number, register in enumerate(DOUBLES)},
}
DATA, PERMUTE = "data", "permute"
"""The two pipes. Loads and stores go through the second."""


class Usage(NamedTuple):
    pipe: str
    cycles: int
    reads: tuple[int, ...]
    """The stage in which each source is needed, counted from the first cycle."""
    result: int
    staggered: bool = False
    """Upper halves are read and written one cycle later."""


@dataclass(frozen=True, eq=False, kw_only=True)
class VectorOpcode(Opcode):
    usage: Usage
    bits: int


def width(operand: int) -> int:
    return Q if is_pair(operand) else D


def _data(
    syntax: str,
    meaning: Callable[..., int],
    reads: tuple[int, ...],
    result: int = 3,
    by_halves: bool = False,
    commutes: bool = False,
) -> dict[int, VectorOpcode]:
    """`meaning` takes the width first."""
    rows = {}
    for bits in (D, Q):
        slow = by_halves and bits == Q
        usage = Usage(DATA, 1 + slow, reads, result, slow)
        rows[bits] = VectorOpcode(
            syntax, meaning=partial(meaning, bits), commutes=commutes, usage=usage, bits=bits
        )
    return rows


def _permute(
    syntax: str, meaning: Callable[..., int], bits: int, cycles: int, reads: tuple[int, ...] = (1,)
) -> VectorOpcode:
    usage = Usage(PERMUTE, cycles, reads, cycles + 1)
    latches = ((0, 0), (1, 0)) if syntax.startswith("vext") else ()
    return VectorOpcode(syntax, meaning=meaning, latches=latches, usage=usage, bits=bits)


def _transfer(syntax: str, unit: Unit, bits: int, moved: int) -> VectorOpcode:
    """The promise of alignment saves a cycle."""
    repeats = partial(repeated, period=8 * moved, bits=bits) if 8 * moved < bits else None
    usage = Usage(PERMUTE, 1, (1,) * (unit is Unit.STORE), 2 if repeats else 1)
    syntax = f"{syntax}, [{{{int(unit is Unit.STORE)}}}:{8 * moved}]{{update}}"
    return VectorOpcode(syntax, unit, repeats, moved=moved, usage=usage, bits=bits)


def _left(element: int, bits: int, value: int, amount: int) -> int:
    return value << amount & repeated((1 << element) - (1 << amount), element, bits)


def _right(element: int, bits: int, value: int, amount: int) -> int:
    return value >> amount & repeated((1 << element - amount) - 1, element, bits)


def _insert_left(element: int, bits: int, old: int, value: int, amount: int) -> int:
    return old & repeated((1 << amount) - 1, element, bits) | _left(element, bits, value, amount)


def _insert_right(element: int, bits: int, old: int, value: int, amount: int) -> int:
    kept = old & ~_right(element, bits, (1 << bits) - 1, amount)
    return kept | _right(element, bits, value, amount)


def _add_right(element: int, bits: int, old: int, value: int, amount: int) -> int:
    shifted, tops = _right(element, bits, value, amount), repeated(1 << element - 1, element, bits)
    return (old & ~tops) + (shifted & ~tops) ^ (old ^ shifted) & tops


def _swap_halves(element: int, bits: int, value: int, _: int) -> int:
    return rotate_lanes(value, element // 2, element, bits)


def _extract(bits: int, value: int, amount: int) -> int:
    return rotate_right(value, 8 * amount, bits)


def _narrow(upper: bool, value: int, _: int) -> int:
    return int.from_bytes(value.to_bytes(Q // 8, "little")[upper::2], "little")


def _look_up(table: int, indices: int, _: int) -> int:
    return shuffle(table, indices, Q) & (1 << D) - 1


VEOR = _data("veor {d}, {0}, {1}", lambda _, n, m, __: n ^ m, (2, 2), commutes=True)
VAND = _data("vand {d}, {0}, {1}", lambda _, n, m, __: n & m, (2, 2), commutes=True)
VBIC = _data("vbic {d}, {0}, {1}", lambda _, n, m, __: n & ~m, (2, 2))
VMVN = _data("vmvn {d}, {0}", lambda bits, n, _: n ^ (1 << bits) - 1, (2,))
VMOV_BYTE = _data("vmov.i8 {d}, #{k:#x}", lambda bits, k: repeated(k, 8, bits), ())
VMOV_BYTE_MASK = _data("vmov.i64 {d}, #{k:#x}", lambda bits, k: repeated(k, 64, bits), ())
VSHL = {e: _data(f"vshl.i{e} {{d}}, {{0}}, #{{k}}", partial(_left, e), (1,)) for e in ELEMENTS}
VSHR = {e: _data(f"vshr.u{e} {{d}}, {{0}}, #{{k}}", partial(_right, e), (1,)) for e in ELEMENTS}

VMUL = _data(
    "vmul.p8 {d}, {0}, {1}",
    lambda _, n, m, __: multiply(Multiplier.BYTES, n, m),
    (2, 2),
    result=6,
    by_halves=True,
    commutes=True,
)
VMULL = replace(
    VMUL[D],
    syntax="vmull.p8 {d}, {0}, {1}",
    meaning=lambda n, m, _: multiply(Multiplier.LOW, n, m),
    whole_sources=(0, 1),
    bits=Q,
)
"""Its sources are D registers."""

# These change their first source, which is therefore also the result.
VBIT = _data(
    "vbit {d}, {1}, {2}", lambda _, old, n, m, __: old & ~m | n & m, (2, 2, 2), by_halves=True
)
VSLI, VSRI = (
    {
        e: _data(f"{name}.{e} {{d}}, {{1}}, #{{k}}", partial(insert, e), (1, 1), by_halves=True)
        for e in ELEMENTS
    }
    for name, insert in (("vsli", _insert_left), ("vsri", _insert_right))
)
VSRA = {
    e: _data(f"vsra.u{e} {{d}}, {{1}}, #{{k}}", partial(_add_right, e), (3, 1), result=6)
    for e in ELEMENTS
}

VEXT = {b: _permute("vext.8 {d}, {0}, {0}, #{k}", partial(_extract, b), b, b // D) for b in (D, Q)}
VREV = {
    e: {
        bits: _permute(f"vrev{e}.{e // 2} {{d}}, {{0}}", partial(_swap_halves, e, bits), bits, 1)
        for bits in (D, Q)
    }
    for e in ELEMENTS[1:]
}
VTBL = replace(
    _permute("vtbl.8 {d}, {{{0}}}, {1}", _look_up, D, 2, reads=(2, 1)), whole_sources=(1,)
)
"""Its table is a D or a Q register."""
EVEN_BYTES = _permute("vmovn.i16 {d}, {0}", partial(_narrow, False), D, 1)
ODD_BYTES = _data("vshrn.i16 {d}, {0}, #8", lambda _, n, k: _narrow(True, n, k), (1,))[D]
COPY = replace(VEXT[D], syntax="vext.8 {d}, {0}, {0}, #0", meaning=lambda n, _: n, copies=True)
"""Unlike vmov, it leaves the data pipe free."""

VLD1 = {bits: _transfer("vld1.64 {{{d}}}", Unit.LOAD, bits, bits // 8) for bits in (D, Q)}
VST1 = {bits: _transfer("vst1.64 {{{0}}}", Unit.STORE, bits, bits // 8) for bits in (D, Q)}
VLD1_REPEATED = {
    (bits, moved): _transfer(f"vld1.{8 * moved} {{{{{names}}}}}", Unit.LOAD, bits, moved)
    for bits, names in ((D, "{d}[]"), (Q, "{d_low}[], {d_high}[]"))
    for moved in (2, 4)
}

CALLEE_SAVED = DOUBLES[8:16]
VPUSH = Opcode("vpush {{d8-d15}}", Unit.MULTIPLE)
VPOP = Opcode("vpop {{d8-d15}}", Unit.MULTIPLE)


def load_constant(result: int, value: int) -> Op | None:
    """If one instruction can make it."""
    bits, byte, double = width(result), value & 0xFF, value & (1 << D) - 1
    if value == repeated(byte, 8, bits):
        return Op(VMOV_BYTE[bits], result, immediate=byte)
    if value == repeated(double, D, bits) and set(double.to_bytes(8, "little")) <= {0, 0xFF}:
        return Op(VMOV_BYTE_MASK[bits], result, immediate=double)
    return None
