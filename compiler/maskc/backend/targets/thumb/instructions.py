"""The Thumb-2 instructions that maskc uses, one row each.

Instructions on shares are the 32-bit forms, which leave the flags alone.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from maskc.backend.code import Form, Op, Opcode, Unit
from maskc.backend.targets.scalar.instructions import (
    LOGIC,
    ONES,
    SHIFTS,
    ScalarSet,
    Step,
    on_registers,
)

IP, SP, LR, PC = 12, 13, 14, 15
"""A linker's veneer may change `ip` at any call into another section."""
REACH = 4096
"""The offset of a load or store, and the immediate of `addw`, are below this."""


def _shifted(name: str, shift: str) -> Opcode:
    syntax = f"{name}.w {{d}}, {{0}}, {{1}}, {shift} #{{k}}"
    return Opcode(syntax, meaning=lambda n, m, k: LOGIC[name](n, SHIFTS[shift](m, k)))


_with_immediate = partial(Opcode, form=Form.IMMEDIATE)
_move = partial(Opcode, form=Form.MOVE)
_constant = partial(Opcode, form=Form.CONSTANT)

WITH_REGISTER = {name: on_registers(name, f"{name}.w {{d}}, {{0}}, {{1}}") for name in LOGIC}
WITH_SHIFT = {(name, shift): _shifted(name, shift) for name in LOGIC for shift in SHIFTS}
# These have no 16-bit form, and LLVM takes no suffix on them.
WITH_IMMEDIATE = {
    n: _with_immediate(f"{n} {{d}}, {{0}}, #{{k:#x}}", meaning=f) for n, f in LOGIC.items()
}
SHIFT = {
    n: Opcode(f"{n}.w {{d}}, {{0}}, #{{k}}", meaning=f, form=Form.SHIFT) for n, f in SHIFTS.items()
}

MVN = _move("mvn.w {d}, {0}", meaning=lambda n, _: n ^ ONES)
MOV_IMMEDIATE = _constant("mov.w {d}, #{k:#x}", meaning=lambda k: k)
MVN_IMMEDIATE = _constant("mvn {d}, #{k:#x}", meaning=lambda k: k ^ ONES)
MOVW = Opcode("movw {d}, #{k:#x}", meaning=lambda k: k, form=Form.HALF_CONSTANT)
MOV32 = Opcode(
    "movw {d}, #{low:#x}\nmovt {d}, #{high:#x}",
    meaning=lambda k: k,
    size=8,
    instructions=2,
    form=Form.TWO_HALVES,
)
ADDW = _with_immediate(
    "addw {d}, {0}, #{k}", meaning=lambda n, k: n + k & ONES, adds=1, short="add.n {d}, {0}, #{k}"
)
SUBW = _with_immediate(
    "subw {d}, {0}, #{k}", meaning=lambda n, k: n - k & ONES, adds=-1, short="sub.n {d}, {0}, #{k}"
)
ADD_IMMEDIATE = _with_immediate("add.w {d}, {0}, #{k}", meaning=ADDW.meaning, adds=1)
SUB_IMMEDIATE = _with_immediate("sub.w {d}, {0}, #{k}", meaning=SUBW.meaning, adds=-1)
LDR = Opcode("ldr{w} {d}, [{0}, #{k}]", Unit.LOAD, reach=REACH)
STR = Opcode("str{w} {0}, [{1}, #{k}]", Unit.STORE, reach=REACH)
LDRB = Opcode("ldrb.w {d}, [{0}, #{k}]", Unit.LOAD, moved=1, reach=REACH)
STRB = Opcode("strb.w {0}, [{1}, #{k}]", Unit.STORE, moved=1, reach=REACH)
LDM = Opcode("ldmia.w {d}!, {{{list}}}", Unit.MULTIPLE)
"""Loads the registers in `Op.sources`. Its `Op.result` is the base, which moves on."""

# For public values, and the code between blocks: these never see a share.
MOV = _move("mov.w {d}, {0}", meaning=lambda n, _: n)
ADD = Opcode("add.w {d}, {0}, {1}", meaning=lambda n, m, _: n + m & ONES, commutes=True)
ABOVE_SP = Opcode("add.w {d}, sp, {0}", meaning=lambda n, _: n, form=Form.MOVE, indexes=True)
ABOVE_SP_ROTATED = replace(
    ABOVE_SP, syntax="add.w {d}, sp, {0}, ror #{k}", meaning=SHIFTS["ror"], form=Form.SHIFT
)
SUB = Opcode(
    "sub.w {d}, {0}, {1}", meaning=lambda n, m, _: n - m & ONES, short="subs.n {d}, {0}, {1}"
)
SUBS = _with_immediate("subs.w {d}, {0}, #{k}", meaning=SUBW.meaning, short="subs.n {d}, #{k}")
"""Only with two operands do all assemblers choose the same 16-bit encoding."""
CMP = Opcode("cmp{w} {0}, {1}")
CMP_IMMEDIATE = Opcode("cmp{w} {0}, #{k}", form=Form.COMPARISON)
TEQ = Opcode("teq {0}, {1}")
SBCS_SHIFTED = Opcode("sbcs.w {d}, {0}, {1}, lsl #{k}")
TST_IMMEDIATE = Opcode("tst {0}, #{k}")
RELATIVE_ADDRESS = Opcode(
    "movw {d}, #:lower16:({label} - (. + 12))\nmovt {d}, #:upper16:({label} - (. + 8))\n"
    "add {d}, pc\nnop.n",
    size=12,
    instructions=4,
)
"""A label's address, position-independent. The `nop` keeps what follows on a word boundary."""
PUSH = Opcode("push.w {{{list}}}", Unit.MULTIPLE)
POP = Opcode("pop.w {{{list}}}", Unit.MULTIPLE)
STM_R0 = Opcode("stmia.w r0!, {{{list}}}", Unit.MULTIPLE)
LDR_PC = Opcode("ldr.w pc, [{0}, #{k}]", Unit.RETURN)
B, BL, BEQ, BNE, BGE, BLT, BGT, BLE = (
    Opcode(f"{name} {{label}}", Unit.BRANCH)
    for name in ("b.w", "bl", "beq{w}", "bne{w}", "bge{w}", "blt{w}", "bgt{w}", "ble{w}")
)
CONDITIONAL = (BEQ, BNE, BGE, BLT, BGT, BLE)
BX_LR = Opcode("bx lr", Unit.BRANCH, size=2)
BLX = Opcode("blx {0}\nnop.n", Unit.BRANCH, instructions=2)  # padded to a word too

# A hardware generator is read by a subroutine, which changes these three registers.
DRAW_REGISTERS = WORD_REGISTER, _, _ = 10, IP, LR
DRAW = _constant("draw {d}", polls=True)
"""A pseudo-instruction, which register assignment turns into `CALL_DRAW` and `TAKE_WORD`."""
CALL_DRAW = Opcode("bl {label}", Unit.BRANCH, polls=True)
TAKE_WORD = _move("mov.w {d}, {0}", copies=True, takes_word=True)


def is_immediate(value: int) -> bool:
    """Whether a data-processing instruction can encode it (ARMv7-M manual, A5.3.2)."""
    low, second = value & 0xFF, value & 0xFF00
    if value in (low * 0x0001_0001, second * 0x0001_0001, low * 0x0101_0101):
        return True
    return value.bit_length() - (value & -value).bit_length() < 8


def load_constant(result: int | None, value: int) -> Op:
    if is_immediate(value):
        return Op(MOV_IMMEDIATE, result, immediate=value)
    if is_immediate(value ^ ONES):
        return Op(MVN_IMMEDIATE, result, immediate=value ^ ONES)
    return Op(MOV32 if value >> 16 else MOVW, result, immediate=value)


def offset_steps(offset: int) -> list[Step]:
    """Split an offset into one or more additions or subtractions of immediates."""
    large, small = (ADD_IMMEDIATE, ADDW) if offset >= 0 else (SUB_IMMEDIATE, SUBW)
    steps, rest = [], abs(offset)
    while rest >= REACH:
        below = rest.bit_length() - 8
        steps.append((large, rest >> below << below))
        rest &= (1 << below) - 1
    return [*steps, (small, rest)] if rest or not steps else steps


def _immediate_form(name: str, constant: int) -> Step | None:
    if is_immediate(constant):
        return WITH_IMMEDIATE[name], constant
    if name == "and" and is_immediate(constant ^ ONES):
        return WITH_IMMEDIATE["bic"], constant ^ ONES
    return None


THUMB_2 = ScalarSet(
    logic=WITH_REGISTER,
    shift=SHIFT,
    shifted=WITH_SHIFT,
    with_immediate=_immediate_form,
    invert=MVN,
    add=ADD,
    above_sp=ABOVE_SP,
    above_sp_rotated=ABOVE_SP_ROTATED,
    load_constant=load_constant,
    offset_steps=offset_steps,
    load=LDR,
    load_byte=LDRB,
    store=STR,
    store_byte=STRB,
)
