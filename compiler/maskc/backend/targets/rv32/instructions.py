"""The RV32I instructions that maskc uses, one row each, and those of Zbb.

Registers are numbered in the order of `NAMES`, so that arguments arrive in the first ones. t6 never
holds a secret: it takes far addresses.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Form, Op, Opcode, Unit
from maskc.backend.targets.scalar.instructions import (
    LOGIC,
    ONES,
    SHIFTS,
    ScalarSet,
    Step,
    on_registers,
)

NAMES = (
    *(f"a{number}" for number in range(8)),
    *(f"t{number}" for number in range(7)),
    *(f"s{number}" for number in range(12)),
    *("ra", "sp", "zero"),
)
SCRATCH, S0, RA, SP, ZERO = map(NAMES.index, ("t6", "s0", "ra", "sp", "zero"))
REACH = 2048
"""An immediate is below this, and not below its negative."""
_PAGE, _LONGEST_STEP = 2 * REACH, REACH - 16


def _with_immediate(name: str, meaning: str) -> Opcode:
    known = SHIFTS | LOGIC
    return Opcode(
        f"{name} {{d}}, {{0}}, {{k}}",
        meaning=lambda n, k: known[meaning](n, k & ONES),
        form=Form.IMMEDIATE,
    )


WITH_IMMEDIATE = {"eor": _with_immediate("xori", "eor"), "and": _with_immediate("andi", "and")}
SLLI = _with_immediate("slli", "lsl")
MV = Opcode("mv {d}, {0}", meaning=lambda n, _: n, form=Form.IMMEDIATE, copies=True)
ADDI, SUBI = (
    Opcode(
        f"addi {{d}}, {{0}}, {minus}{{k}}",
        meaning=lambda n, k, sign=sign: n + sign * k & ONES,
        adds=sign,
        form=Form.IMMEDIATE,
    )
    for sign, minus in ((1, ""), (-1, "-"))
)
_ADD_PAGES, _SUB_PAGES = (
    replace(
        small,
        syntax=f"lui t6, {{k}} >> 12\n{name} {{d}}, {{0}}, t6",
        size=8,
        instructions=2,
        scratches=True,
    )
    for small, name in ((ADDI, "add"), (SUBI, "sub"))
)
SUB = Opcode("sub {d}, {0}, {1}", meaning=lambda n, m, _: n - m & ONES)
LI = Opcode("li {d}, {k}", meaning=lambda k: k & ONES, form=Form.CONSTANT)
_LUI = replace(LI, syntax="lui {d}, {k:#x} >> 12")
_LUI_ADDI = replace(
    LI, syntax="lui {d}, %hi({k:#x})\naddi {d}, {d}, %lo({k:#x})", size=8, instructions=2
)
NOP = Opcode("nop", form=Form.ZEROING)
LOW_BITS = Opcode("andi t6, {0}, {k}", form=Form.IMMEDIATE, scratches=True)
ADDRESS = Opcode("lla {d}, {label}", size=8, instructions=2)
LW = Opcode("lw {d}, {k}({0})", Unit.LOAD, reach=REACH)
SW = Opcode("sw {0}, {k}({1})", Unit.STORE, reach=REACH)
BEQ, BNE, BGE, BLT = CONDITIONAL = tuple(
    Opcode(f"{name} {{0}}, {{1}}, {{label}}", Unit.BRANCH) for name in ("beq", "bne", "bge", "blt")
)
J, JALR, RET = (Opcode(syntax, Unit.BRANCH) for syntax in ("j {label}", "jalr {0}", "ret"))
CALL, TAIL = (
    Opcode(syntax, Unit.BRANCH, size=8, instructions=2)
    for syntax in ("call {label}", "jump {label}, t6")
)
"""These reach any address. RISC-V linkers make no veneers."""
RETURN_FROM_FRAME = Opcode("lw ra, {k}({0})\nret", Unit.RETURN, size=8, instructions=2)


def _signed(value: int) -> int:
    return value - (value >> 31 << 32)


def _immediate_form(name: str, constant: int) -> Step | None:
    fits = -REACH <= _signed(constant) < REACH
    return (WITH_IMMEDIATE[name], _signed(constant)) if fits else None


def load_constant(result: int, value: int) -> Op:
    if -REACH <= _signed(value) < REACH:
        return Op(LI, result, immediate=_signed(value))
    return Op(_LUI_ADDI if value % _PAGE else _LUI, result, immediate=value)


def offset_steps(offset: int) -> list[Step]:
    """No step overshoots or misaligns the stack pointer, since an interrupt may follow it."""
    large, small = (_ADD_PAGES, ADDI) if offset >= 0 else (_SUB_PAGES, SUBI)
    rest = abs(offset) % _PAGE
    steps = [(large, abs(offset) - rest)] if abs(offset) >= _PAGE else []
    while rest >= REACH:
        steps.append((small, _LONGEST_STEP))
        rest -= _LONGEST_STEP
    return [*steps, (small, rest)] if rest or not steps else steps


RV32I = ScalarSet(
    logic={
        "eor": on_registers("eor", "xor {d}, {0}, {1}"),
        "and": on_registers("and", "and {d}, {0}, {1}"),
    },
    shift={"lsl": SLLI, "lsr": _with_immediate("srli", "lsr")},
    with_immediate=_immediate_form,
    invert=Opcode("not {d}, {0}", meaning=lambda n, _: n ^ ONES, form=Form.IMMEDIATE),
    add=Opcode("add {d}, {0}, {1}", meaning=lambda n, m, _: n + m & ONES, commutes=True),
    above_sp=Opcode("add {d}, sp, {0}", meaning=lambda n, _: n, form=Form.ZEROING, indexes=True),
    load_constant=load_constant,
    offset_steps=offset_steps,
    load=LW,
    load_byte=Opcode("lbu {d}, {k}({0})", Unit.LOAD, moved=1, reach=REACH),
    store=SW,
    store_byte=Opcode("sb {0}, {k}({1})", Unit.STORE, moved=1, reach=REACH),
)
FLUSH_ROTATION = Opcode("rori zero, {0}, 1", form=Form.ROTATION)
RORI = replace(_with_immediate("rori", "ror"), form=Form.ROTATION)
WITH_ZBB = replace(
    RV32I,
    logic={**RV32I.logic, "bic": on_registers("bic", "andn {d}, {0}, {1}")},
    shift={**RV32I.shift, "ror": RORI},
)
