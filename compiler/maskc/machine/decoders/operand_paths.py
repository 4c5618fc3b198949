"""Which registers a Thumb instruction reads into A and B, the operand registers of a Cortex-M3.

This is the verifier's table, by encoding; the back end has one of its own. GOP is the model of Gao,
Oswald and Page (2022), and MAPS that of Le Corre, Großschädl and Dinu (2018). Where a source does
not show that a public value enters, none does here, so that it counts as no clear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from maskc.machine.architectures import PC
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.scalars import CONDITIONS
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.transitions import Latch
from maskc.security.storage import OPERAND_A, OPERAND_B, READ_PORTS

GOP, MAPS = "GOP", "MAPS"
EVERY_READ, LAST_READ = "every read", "last read"
"""Two guesses at which reads of a multi-cycle instruction use the ports; nothing is published."""
OPERAND_LATCHES: tuple[Latch, ...] = (
    *product((OPERAND_A, OPERAND_B), (GOP, MAPS)),
    *((READ_PORTS, port) for port in product((0, 1), (EVERY_READ, LAST_READ))),
)

# For each model, what enters A and B in each cycle: n and m are the first and the second source,
# t is the target or the data, p is a public value, and - leaves the register as it is. T is data
# that may enter: a secret is taken to, and a public value is not.
# fmt: off
_TABLE = {
    #                            GOP        MAPS
    "op t, n, m":               ("nm",      "nm"),
    "op t, n, #":               ("n-",      "n-"),
    "mov.w t, m":               ("-m",      "pm"),     # also mvn, and a shift by an immediate
    "mov.w t, #":               ("--",      "p-"),
    "movw t, #":                ("--",      "-t"),     # also movt
    "shift.w t, n, m":          ("mn",      "mn"),
    "mov.n t, m":               ("-m",      "-m"),     # also mvns
    "movs.n t, m":              ("m-",      "-m"),     # also a shift by an immediate
    "movs.n t, #":              ("t-",      "--"),
    "ubfx t, m":                ("-m",      "tm"),     # also sbfx
    "mla t, n, m, t":           ("nm T-",   "nm T-"),  # no source has a third operand: a guess
    "ldr.w t, [n, #]":          ("n-",      "nt"),
    "ldr.n t, [n, #]":          ("n-",      "n-"),
    "ldr t, [n, m]":            ("nm",      "nm"),
    "ldr t, [pc, #]":           ("--",      "--"),
    "str t, [n, #]":            ("n- -t",   "n- -t"),
    "str.w t, [n, m]":          ("nm t-",   "nm t-"),
    "str.n t, [n, m]":          ("nm t-",   "n- t-"),
    "strd t, [n, #]":           ("n- -t",   "n- t-"),
    "ldm n, {t}":               ("--",      "n-"),     # also pop and ldrd
    "stm n, {t}":               ("T-",      "n- t-"),  # also push
}
# fmt: on
_SHIFTS = ("lsl", "lsr", "asr", "ror")
JUMPS = ("b", "bl", "bx", "blx")
CONDITIONAL_BRANCHES = ("cbz", "cbnz", *(f"b{condition}" for condition in CONDITIONS))
_COMPUTES = re.compile(
    r"(movt|eor|and|bic|orr|orn|mov|mvn|add|adc|sub|sbc|rsb|mul|lsl|lsr|asr|ror|cmp|cmn|tst|teq)([sw]?)"
)
_UNARY = re.compile(r"[su]xt(b|h|b16)|rev(16|sh)?|rbit|clz|rrxs?|[su]sat(16)?")
_BINARY = re.compile(
    r"(s|q|sh|u|uq|uh)((add|sub)(8|16)|asx|sax)|qd?(add|sub)|[su]xta(b|h|b16)|pkh(bt|tb)|sel|usad8"
    r"|[su]div|smul[btw][bt]|smu[as]dx?|smmulr?|[su]mull"
)
_ACCUMULATES = re.compile(r"ml[as]|usada8|smla[btw][bt]|sml[as]dx?|smml[as]r?")
_ACCUMULATES_LONG = re.compile(r"[su]mlal|umaal|smlal[bt][bt]|sml[as]ldx?")
IDLE = re.compile(r"nop|yield|wf[ie]|sev|csdb|hint|dbg|[di]sb|dmb|p?ssbb|clrex|pl[di]w?|cpsi[de]")
TRANSFERS = re.compile(r"(ldr|str)(ex)?(d|s?[bh])?t?")


class Encoding(NamedTuple):
    """An instruction's row in `_TABLE`, and the registers that are its n, m and t."""

    form: str
    first: int | None = None
    second: int | None = None
    targets: tuple[int, ...] = ()

    @property
    def computes(self) -> bool:
        return self.form.startswith(("op", "mov", "shift", "ubfx", "mla"))


class Read(NamedTuple):
    latch: Latch
    register: int
    """`PC` here means any public value."""
    clears: bool = True
    """Whether a public value is sure to enter the latch, and so to clear it."""


def encoding(name: str, operands: list[str], size: int) -> Encoding | None:
    """None for a branch or a `nop`, which reads nothing. Any other must have a row."""
    width = "w" if size == 4 else "n"
    if found := _COMPUTES.fullmatch(name):
        return _computing(found[1], found[2], operands, width)
    if name in ("push", "pop", "ldm", "stm", "ldmdb", "stmdb"):
        base, numbers, _ = parse.multiple(operands)
        form = "ldm n, {t}" if name.startswith(("pop", "ldm")) else "stm n, {t}"
        return Encoding(form, base, None, numbers)
    if TRANSFERS.fullmatch(name):
        return _transferring(name, operands[name.startswith("strex") :], width)
    if name in ("tbb", "tbh"):
        return _transferring("ldr", ["pc", *operands], width)
    if name in (*JUMPS, *CONDITIONAL_BRANCHES, "adr", "mrs", "msr") or IDLE.fullmatch(name):
        return None
    if parse.IF_THEN.fullmatch(name):
        return None
    return _other(
        name, [parse.register(each) for each in operands if parse.is_register(each)], width
    )


def _other(name: str, registers: list[int], width: str) -> Encoding:
    """What no kernel has."""
    target = tuple(registers[:1])
    if _UNARY.fullmatch(name):
        is_move = width == "w" and re.fullmatch("[su]xt[bh]", name)
        return Encoding("mov.w t, m" if is_move else "mov.n t, m", None, registers[1], target)
    if name in ("ubfx", "sbfx"):
        return Encoding("ubfx t, m", None, registers[1], target)
    if name == "bfc":
        return Encoding("op t, n, #", registers[0], None, target)
    if name == "bfi" or _BINARY.fullmatch(name):
        return Encoding("op t, n, m", registers[-2], registers[-1], target)
    if _ACCUMULATES.fullmatch(name):
        return Encoding("mla t, n, m, t", registers[1], registers[2], (registers[3],))
    if _ACCUMULATES_LONG.fullmatch(name):
        return Encoding("mla t, n, m, t", registers[2], registers[3], tuple(registers[:2]))
    raise NotModelled


@cache
def reads(found: Encoding) -> list[Read]:
    """An instruction's reads, in order. The register file's ports are taken to follow MAPS."""
    columns = _TABLE[found.form]
    gop, maps = (list(_cycles(found, column)) for column in columns)
    result = [
        Read((kind, model), register, clears="T" not in column)
        for model, cycles, column in zip((GOP, MAPS), (gop, maps), columns, strict=True)
        for cycle in cycles
        for kind, register in zip((OPERAND_A, OPERAND_B), cycle, strict=True)
        if register is not None
    ]
    return result + [
        Read((READ_PORTS, (port, variant)), register)
        for variant, cycles in ((EVERY_READ, maps), (LAST_READ, maps[-1:]))
        for cycle in cycles
        for port, register in enumerate(cycle)
        if register is not None
    ]


def first_reads(found: Encoding) -> list[Read]:
    """The reads of an instruction behind a taken branch, up to when it is dropped."""
    cycle = next(_cycles(found, _TABLE[found.form][0]))
    pairs = zip((OPERAND_A, OPERAND_B), cycle, strict=True)
    return [Read((kind, GOP), register) for kind, register in pairs if register is not None]


def _cycles(found: Encoding, column: str) -> Iterator[tuple[int | None, ...]]:
    for cycle in column.lower().split():
        for target in found.targets if "t" in cycle else (None,):
            registers = {"n": found.first, "m": found.second, "t": target, "p": PC, "-": None}
            yield tuple(registers[letter] for letter in cycle)


def _computing(name: str, suffix: str, operands: list[str], width: str) -> Encoding:
    registers = [parse.register(text) for text in operands if parse.is_register(text)]
    has_immediate = any(text.startswith("#") for text in operands)
    target = (registers[0],)
    if name == "movt" or (name, suffix) == ("mov", "w"):
        return Encoding("movw t, #", targets=target)
    if name in ("mov", "mvn") or (name in _SHIFTS and has_immediate):
        source = registers[-1] if registers[1:] or name in _SHIFTS else None
        mnemonic = "mov.w" if width == "w" else "movs.n" if suffix and name != "mvn" else "mov.n"
        return Encoding(f"{mnemonic} t, {'#' if source is None else 'm'}", None, source, target)
    # With two operands, the target is the first source too.
    if has_immediate:
        return Encoding("op t, n, #", registers[-1], None, target)
    form = "shift.w t, n, m" if name in _SHIFTS and width == "w" else "op t, n, m"
    return Encoding(form, registers[-2], registers[-1], target)


def _transferring(name: str, operands: list[str], width: str) -> Encoding:
    count = 2 if name.endswith("d") else 1
    data = tuple(map(parse.register, operands[:count]))
    inside = operands[count].strip("[]!").split(", ")
    base, *index = (parse.register(text) for text in inside if parse.is_register(text))
    if count == 2:
        form = "ldm n, {t}" if name == "ldrd" else "strd t, [n, #]"
    elif name.startswith("str"):
        form = f"str.{width} t, [n, m]" if index else "str t, [n, #]"
    elif base == PC:
        form = "ldr t, [pc, #]"
    elif index:
        form = "ldr t, [n, m]"
    else:
        form = "ldr.n t, [n, #]" if data == (PC,) else f"ldr.{width} t, [n, #]"
    return Encoding(form, base, index[0] if index else None, data)
