"""The ARMv6-M instructions that maskc uses, one row each.

Nearly all take only r0 to r7 and set the flags, and logic overwrites its first operand. r7 never
holds a secret: it takes distances, far addresses and return addresses, and clears read it.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from maskc.backend.code import Form, Op, Opcode, Unit
from maskc.backend.targets.scalar.instructions import (
    LOGIC,
    ONES,
    SHIFTS,
    ScalarSet,
    Step,
    on_registers,
)

SCRATCH = 7


def row(*lines: str, **facts: object) -> Opcode:
    opcode = Opcode("\n".join(lines), size=2 * len(lines), instructions=len(lines))
    return replace(opcode, **facts)  # type: ignore[arg-type]


_LOGIC = {
    name: replace(on_registers(name, f"{name}s {{d}}, {{1}}"), size=2, two_address=True)
    for name in LOGIC
}
SHIFT = {
    name: row(
        f"{name}s {{d}}, {{0}}, #{{k}}", meaning=SHIFTS[name], form=Form.SHIFT, reuses_source=True
    )
    for name in ("lsl", "lsr")
}
SHIFT["ror"] = row(
    "movs r7, #{k}",
    "rors {d}, r7",
    meaning=SHIFTS["ror"],
    form=Form.COUNTED_SHIFT,
    two_address=True,
    scratches=True,
)
MOV = row("mov {d}, {0}", meaning=lambda n, _: n, form=Form.COPY, copies=True)
"""The only move that reaches r8 to r12 and lr."""
SUBS = row("subs {d}, {0}, {1}", meaning=lambda n, m, _: n - m & ONES, form=Form.ZEROING)
CMP = row("cmp {0}, {1}", form=Form.ZEROING)
CMP_IMMEDIATE = row("cmp {0}, #{k}", form=Form.IMMEDIATE)
LOW_BITS = row("lsls r7, {0}, #30", form=Form.SHIFT, scratches=True)
LDR = row("ldr {d}, [{0}, #{k}]", unit=Unit.LOAD, reach=128)
STR = row("str {0}, [{1}, #{k}]", unit=Unit.STORE, reach=128)
FROM_SP = {each: replace(each, reach=1024) for each in (LDR, STR)}
STM_R0, PUSH, POP = (
    row(f"{name} {{{{{{list}}}}}}", unit=Unit.MULTIPLE) for name in ("stmia r0!,", "push", "pop")
)
B, BEQ, BNE, BGE, BLT = (
    row(f"{name}.n {{label}}", unit=Unit.BRANCH) for name in ("b", "beq", "bne", "bge", "blt")
)
BL = row("bl {label}", unit=Unit.BRANCH, size=4)
BLX, BX_LR = row("blx {0}", unit=Unit.BRANCH), row("bx lr", unit=Unit.BRANCH)
RETURN_FROM_FRAME = row("ldr r7, [{0}, #{k}]", "bx r7", unit=Unit.RETURN)
NOP = row("mov r7, r7", form=Form.COPY)
ADDRESS = Opcode(
    "ldr {d}, [pc, #4]\nadd {d}, pc\nb.n 1f\nmov r7, r7\n.word {label} - (. - 2)\n1:",
    size=12,
    instructions=3,
)
"""A label's address, position-independent. It must begin on a word boundary."""


def _making(register: str, value: int) -> list[str]:
    """Make a constant from its bytes, or from those of its inverse."""

    def from_bytes(rest: int) -> list[str]:
        if rest < 256:
            return [f"movs {register}, #{rest}"]
        if low := rest & 0xFF:
            return [*from_bytes(rest - low), f"adds {register}, #{low}"]
        zeros = (rest & -rest).bit_length() - 1
        return [*from_bytes(rest >> zeros), f"lsls {register}, {register}, #{zeros}"]

    zeros = (value & -value).bit_length() - 1
    ways = [from_bytes(value), [*from_bytes(value ^ ONES), f"mvns {register}, {register}"]]
    if zeros > 0:
        ways.append([*from_bytes(value >> zeros), f"lsls {register}, {register}, #{zeros}"])
    return min(ways, key=len)


@cache
def _constant(value: int) -> Opcode:
    lines = _making("{d}", value)
    return row(*lines, meaning=lambda k: k, form=Form.TWO_HALVES if lines[1:] else Form.CONSTANT)


def load_constant(result: int, value: int) -> Op:
    return Op(_constant(value), result, immediate=value)


@cache
def adding(sign: int, *lines: str, two_address: bool = False) -> Opcode:
    """An addition to an address. Any line before the last makes the distance in r7."""
    return row(
        *lines,
        meaning=lambda n, k: n + sign * k & ONES,
        adds=sign,
        form=Form.IMMEDIATE,
        two_address=two_address,
        scratches=len(lines) > 1,
    )


def through_scratch(offset: int, last: str) -> Step:
    """`last` adds r7 to the address."""
    return adding(-1 if offset < 0 else 1, *_making("r7", offset & ONES), last), abs(offset)


def offset_steps(offset: int) -> list[Step]:
    """Move a pointer that lies in one of r0 to r6."""
    sign, name = (-1, "subs") if offset < 0 else (1, "adds")
    if abs(offset) < 256:
        return [(adding(sign, f"{name} {{d}}, #{{k}}", two_address=True), abs(offset))]
    return [(adding(sign, *_making("r7", abs(offset)), f"{name} {{d}}, {{0}}, r7"), abs(offset))]


THUMB_1 = ScalarSet(
    logic=_LOGIC,
    shift=SHIFT,
    invert=row("mvns {d}, {0}", meaning=lambda n, _: n ^ ONES, form=Form.MOVE, reuses_source=True),
    add=row(
        "adds {d}, {0}, {1}", meaning=lambda n, m, _: n + m & ONES, commutes=True, form=Form.ZEROING
    ),
    above_sp=row(
        "add {d}, sp, {d}", meaning=lambda n, _: n, form=Form.COPY, indexes=True, two_address=True
    ),
    load_constant=load_constant,
    offset_steps=offset_steps,
    load=LDR,
    load_byte=row("ldrb {d}, [{0}, #{k}]", unit=Unit.LOAD, moved=1, reach=32),
    store=STR,
    store_byte=row("strb {0}, [{1}, #{k}]", unit=Unit.STORE, moved=1, reach=32),
)
