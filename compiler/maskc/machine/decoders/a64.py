"""What the core's A64 instructions do, after the Armv8-A Architecture Reference Manual.

A 64-bit register may only be computed with as a number. The addresses here would all fit in 32
bits, so to cut one short would not show. Hence an address may only be added to, be compared whole,
or have its lowest bits tested. A 32-bit register may also hold a symbol, if values are that wide.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Self

from maskc.logic.routing import rotation, shift
from maskc.machine.architectures import AARCH64, LR, SP
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.scalars import CONDITIONS, call, holds, load, set_flags, store
from maskc.machine.objections import SAFETY, NotModelled, Objection
from maskc.machine.symbolic.core import ONES, Core, Step
from maskc.machine.symbolic.graph import Value
from maskc.machine.symbolic.memory import Held, part_of
from maskc.security.storage import OPERANDS, RESULT

_Read = Callable[[Core], Held]
_NUMBERS = {name: number for number, name in enumerate(AARCH64.names)} | {"lr": LR}
_NUMBERS["fp"] = _NUMBERS["x29"]
_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "orr": operator.or_,
    "eor": operator.xor,
    "lsl": lambda a, b: a << b % 64,
    "lsr": lambda a, b: a >> b % 64,
}
_ON_WORDS = ("add", "adds", "sub", "subs", "and", "orr", "eor", "lsl", "lsr", "ror")
_COMPARES = {"cmp": "sub", "cmn": "add", "tst": "and"}
_ADDRESSES = range(0x0700_0000, 0xF100_0000)
"""All addresses that `caller`, `stream` and `sandbox` hand out. No count is as large."""
_ALIGNMENTS = 64
_DATA = re.compile(rf"({'|'.join((*_OPERATIONS, *_COMPARES))})(s?)")


def decode(name: str, operands: list[str], at: int) -> Step:
    if name in ("nop", "bti"):
        return lambda _: None
    if name in ("paciasp", "autiasp"):
        return _sign if name == "paciasp" else _authenticate
    if name in ("mov", "movk", "adr", "adrp"):
        return _move(name, operands)
    if name in _ON_WORDS and operands[0][0] == "w":
        return _word_data(name, operands)
    if found := _DATA.fullmatch(name):
        return _data(found[1], bool(found[2]), operands)
    if re.fullmatch("(ld|st)(u?r[bh]?|p)", name):
        return transfer(operands, partial(_mover, name))
    return _jump(name, operands, at)


class _Narrow(int):
    """A number that was made in a 32-bit register, and so is no address whatever its value."""


class _Signed(str):
    """A return address with a signature, which no jump can take."""

    address: Held
    sp: int

    def __new__(cls, address: Held, sp: int) -> Self:
        made = super().__new__(cls, "a return address that is still signed")
        made.address, made.sp = address, sp
        return made


def _sign(core: Core) -> None:
    if core.graph.taint(core.r[LR]):
        raise Objection(SAFETY, "it signs a secret as if it were a return address")
    core.r[LR] = _Signed(core.r[LR], core.sp)


def _authenticate(core: Core) -> None:
    signed = core.r[LR]
    if not (isinstance(signed, _Signed) and signed.sp == core.sp):
        raise Objection(SAFETY, "it authenticates an address that was not signed with this sp")
    core.r[LR] = signed.address


def _register(text: str) -> int:
    if text not in _NUMBERS:
        raise NotModelled
    return _NUMBERS[text]


def target(text: str) -> int:
    if (number := _register(text)) == AARCH64.platform_register:
        raise Objection(SAFETY, "it writes x18, which is the platform's")
    return number


def _set(core: Core, number: int, value: Held) -> None:
    core.set(number, value)
    if number == SP and core.sp % AARCH64.stack_alignment:
        raise Objection(SAFETY, "it leaves sp at no multiple of 16")


def _reader(text: str) -> _Read:
    if text[0] == "#" or text in ("xzr", "wzr"):
        value = parse.immediate(text) & AARCH64.ones if text[0] == "#" else 0
        return lambda _: value
    if text[0] == "w":
        whole = _reader(f"x{text[1:]}")
        return lambda core: _low_word(whole(core))
    number = _register(text)
    return lambda core: core.r[number]


def _low_word(held: Held) -> Held:
    if isinstance(held, str):
        return part_of(held)
    return _Narrow(_no_address(held) & ONES) if isinstance(held, int) else held


def _no_address(number: int) -> int:
    if not isinstance(number, _Narrow) and _ADDRESSES.start <= number < _ADDRESSES.stop:
        raise NotModelled
    return number


def _upper_reader(text: str) -> _Read:
    """Read a 32-bit operand, shifted up so that a 64-bit comparison gives the same flags."""
    read = _reader(re.sub("^w", "x", text))
    return lambda core: (_no_address(core.number(read(core), "a comparison")) & ONES) << 32


def _shift(operands: list[str]) -> tuple[list[str], int]:
    if not (found := re.fullmatch(r"(?:lsl|uxtw) ?(#\w+)?", operands[-1])):
        return operands, 0
    return operands[:-1], parse.immediate(found[1] or "#0")


def _latch(core: Core, a: Held | None, b: Held, result: Held) -> None:
    if core.transitions:
        for storage, which, value in ((OPERANDS, 0, a), (OPERANDS, 1, b), (RESULT, 0, result)):
            if value is not None:
                core.transitions.latch(storage, which, (value,))


def _move(name: str, operands: list[str]) -> Step:
    (first, second), amount = _shift(operands)
    if first[0] == "w" and name == "mov":
        first = f"x{first[1:]}"
        second = f"#{parse.immediate(second) & ONES}" if second[0] == "#" else second
    number = target(first)
    read = _reader(second)

    def step(core: Core) -> None:
        value = read(core)
        if name == "movk":
            kept = _no_address(core.number(core.r[number], "a constant")) & ~(0xFFFF << amount)
            value = kept | core.number(value, "a constant") << amount
        _latch(core, None, value, value)
        _set(core, number, value)

    return step


def _data(name: str, sets_flags: bool, operands: list[str]) -> Step:
    operands, amount = _shift(operands)
    compares = name in _COMPARES
    if len(operands) != (2 if compares else 3):
        raise NotModelled
    number = None if compares else target(operands[0])
    reader = _upper_reader if compares and operands[0][0] == "w" else _reader
    reads = list(map(reader, operands[-2:]))
    tests_zero = name == "cmp" and operands[0][0] == "x" and operands[1] == "#0"
    name = _COMPARES.get(name, name)

    def step(core: Core) -> None:
        if tests_zero and core.decide and isinstance(tested := reads[0](core), tuple):
            set_flags(core, tested, None)
            _latch(core, tested, 0, tested)
            return
        a, b = (core.number(read(core), "an address or a count") for read in reads)
        if name not in ("add", "sub") and not (name == "and" and b < _ALIGNMENTS):
            a, b = map(_no_address, (a, b))
        b = _no_address(b) << amount & AARCH64.ones if amount else b
        result = _OPERATIONS[name](a, b) & AARCH64.ones
        if sets_flags or compares:
            set_flags(core, result, (a, b, name == "sub") if name in ("add", "sub") else None)
        _latch(core, a, b, result)
        if number is not None:
            _set(core, number, result)

    return step


def _word_data(name: str, operands: list[str]) -> Step:
    number = target(f"x{operands[0][1:]}")
    first, second = map(_reader, operands[1:3])
    kind, _, distance = (operands[3:] or ["lsl #0"])[0].partition(" ")

    def shifted(core: Core, kind: str, value: Value, amount: int) -> Value:
        if kind not in ("lsl", "lsr", "ror"):
            raise NotModelled
        how = (
            rotation(32, amount)
            if kind == "ror"
            else shift(32, -amount if kind == "lsl" else amount)
        )
        return core.graph.route(value, how)

    def step(core: Core) -> None:
        a, unshifted = core.value(first(core)), core.value(second(core))
        b = shifted(core, kind, unshifted, parse.immediate(distance))
        if name in ("and", "orr", "eor"):
            graph = core.graph
            result = {"and": graph.and_, "orr": graph.or_, "eor": graph.xor}[name](a, b)
        elif name in ("lsl", "lsr", "ror"):
            result = shifted(core, name, a, core.number(b, "the distance of a shift") % 32)
        else:
            x, y = (core.number(each, "a count") << 32 for each in (a, b))
            total = _OPERATIONS[name[:3]](x, y) & AARCH64.ones
            if name.endswith("s"):
                set_flags(core, total, (x, y, name == "subs"))
            result = total >> 32
        _latch(core, a, unshifted, result)
        _set(core, number, _Narrow(result) if isinstance(result, int) else result)

    return step


Move = Callable[[Core, int], None]
"""Loads or stores one register, at an address."""


def _mover(name: str, text: str) -> tuple[int, Move]:
    size = 8 if text[0] != "w" else {"b": 1, "h": 2}.get(name[-1], 4)
    if name.startswith("st"):
        read = _reader(text)
        return size, lambda core, address: store(core, read(core), address, size)
    number = target(f"x{text[1:]}" if size < 8 else text)

    def move(core: Core, address: int) -> None:
        value = load(core, address, size)
        _set(core, number, value if size == 8 else _low_word(value))

    return size, move


def transfer(operands: list[str], mover: Callable[[str], tuple[int, Move]]) -> Step:
    """A load or a store. `mover` gives, for a register's name, its bytes and how to move it."""
    count = next((n for n, text in enumerate(operands) if text[0] == "["), 0)
    found = re.fullmatch(r"\[(\w+)(?:, ([#\w-]+))?(?:, uxtw(?: #(\d))?)?\](!?)", operands[count])
    if not (count and found):
        raise NotModelled
    moves = list(map(mover, operands[:count]))
    scale, before = int(found[3] or 0), bool(found[4])
    after = _reader(operands[-1]) if operands[count + 1 :] else None
    base = (target if before or after else _register)(found[1])
    offset = _reader(found[2] or "#0")

    def step(core: Core) -> None:
        start = core.number(core.r[base], "an address")
        address = start + (core.number(offset(core), "an address") << scale) & AARCH64.ones
        if before:
            _set(core, base, address)
        for position, (size, move) in enumerate(moves):
            move(core, address + size * position)
        if after:
            _set(core, base, start + core.number(after(core), "an address") & AARCH64.ones)

    return step


def _jump(name: str, operands: list[str], at: int) -> Step:
    name, _, condition = name.partition(".")
    if name not in ("b", "bl", "br", "blr", "ret", "cbz", "cbnz"):
        raise NotModelled
    if condition and condition not in CONDITIONS:
        raise NotModelled
    read = _reader(operands[-1] if operands else "lr")
    tested = None
    if name[0] == "c":
        tested = (_upper_reader if operands[0][0] == "w" else _reader)(operands[0])

    def step(core: Core) -> int | None:
        destination = core.jump_target(read(core))
        if destination % 4:
            raise Objection(SAFETY, "it jumps to an address that is no multiple of 4")
        if name in ("bl", "blr"):
            return call(core, destination, at, 4, direct=name == "bl")
        if tested and (core.number(tested(core), "a branch") == 0) != (name == "cbz"):
            return None
        return destination if not condition or holds(core, condition) else None

    return step
