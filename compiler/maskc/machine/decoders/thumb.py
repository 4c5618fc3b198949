"""What Thumb-2 instructions do to symbols, after the ARMv7 Architecture Reference Manual.

It shares nothing with the compiler's own table of instructions, so an error there shows here.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from maskc.logic.routing import Routing, rotation, shift
from maskc.machine.architectures import PC, SP
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.scalars import CONDITIONS, call, holds, load, set_flags, store
from maskc.machine.objections import SAFETY, NotModelled, Objection
from maskc.machine.symbolic.core import ONES, Core, Step
from maskc.machine.symbolic.graph import LEFTOVER, Value
from maskc.machine.symbolic.indexed import Indexed
from maskc.machine.symbolic.memory import Held
from maskc.security.storage import ALU_OUT, DATA_BUS, OPERANDS, RESULT, SHIFTER

_Read = Callable[[Core], Held]
_LOGIC: dict[str, Callable[[Core, Value, Value], Value]] = {
    "eor": lambda core, a, b: core.graph.xor(a, b),
    "and": lambda core, a, b: core.graph.and_(a, b),
    "bic": lambda core, a, b: core.graph.and_(a, core.graph.xor(b, ONES)),
    "orr": lambda core, a, b: core.graph.or_(a, b),
    "orn": lambda core, a, b: core.graph.or_(a, core.graph.xor(b, ONES)),
    "mov": lambda core, _, b: b,
    "mvn": lambda core, _, b: core.graph.xor(b, ONES),
    "movt": lambda core, a, b: core.graph.xor(
        core.graph.and_(a, 0xFFFF), core.number(b, "an immediate") << 16
    ),
}
_DATA = re.compile(r"(movt|eor|and|bic|orr|orn|mov|mvn|add|sub|lsl|lsr|ror|cmp|cmn|tst|teq)([sw]?)")
_ARITHMETIC = re.compile(r"(adc|sbc|rsb|mul|mla|mls|[su]mull|[su]mlal|[su]div)s?")


def decode(name: str, operands: list[str], at: int, size: int) -> Step:
    if name == "nop":
        return lambda _: None
    if re.fullmatch("(lsl|lsr|ror)s?", name) and parse.is_register(operands[-1]):
        return _shift_by_register(name[:3], name.endswith("s"), operands)
    if found := _DATA.fullmatch(name):
        return _data(found[1], found[2] == "s", operands, at)
    if name == "sbcs" and len(operands) == 4:
        return _with_borrow(operands)
    if _ARITHMETIC.fullmatch(name):
        return _arithmetic(operands)
    if re.fullmatch(r"(ldr|str)(d|s?[bh])?", name):
        return _transfer(name, operands, at)
    if name in ("push", "pop", "ldm", "stm"):
        return _multiple(name, operands)
    return _jump(name, operands, at, size)


def _reader(text: str, pc: int) -> _Read:
    if not parse.is_register(text):
        value = parse.immediate(text) & ONES
        return lambda _: value
    number = parse.register(text)
    return (lambda _: pc) if number == PC else (lambda core: core.r[number])


def _shifter(text: str) -> Routing:
    kind, _, amount = text.partition(" ")
    if kind not in ("ror", "lsl", "lsr"):
        raise NotModelled
    distance = parse.immediate(amount)
    if kind == "ror":
        return rotation(32, distance)
    return shift(32, distance if kind == "lsr" else -distance)


def _data(name: str, sets_flags: bool, operands: list[str], at: int) -> Step:
    target = None if name in parse.COMPARES else parse.register(operands[0])
    if name in ("lsl", "lsr", "ror"):
        name, operands = "mov", [operands[0], operands[-2], f"{name} {operands[-1]}"]
    how = _shifter(operands[-1]) if " " in operands[-1] else None
    *_, first, second = operands[: -1 if how else None]
    unary = name in ("mov", "mvn")
    twice = first == second and not how
    shifts = parse.is_register(second)  # only a register clears the shifter
    latches_first = not unary and name != "movt"  # the target of `movt` is no operand
    read_first, read_second = _reader(first, at + 4), _reader(second, at + 4)
    name = parse.COMPARES.get(name, name)
    # Inverted before it is rotated, the operand is the very value that an `mvn` of it gives.
    inverts = name == "bic" and how is not None and how.bijective
    logic = _LOGIC.get("and" if inverts else name)
    indexes = name == "add" and first == "sp" and target is not None and not sets_flags
    if target == PC or (first == "pc" and at % 4):  # there pc may be rounded down
        raise NotModelled

    def step(core: Core) -> None:
        a = 0 if unary else read_first(core)
        b = read_second(core)
        if watched := core.transitions:
            if latches_first:
                watched.latch(OPERANDS, 0, (a,))
            watched.latch(OPERANDS, 1, (b,))
            if shifts and watched.is_strict:
                shifted = core.graph.route(b, how) if how and not isinstance(b, str) else b
                watched.latch(SHIFTER, 0, (shifted,))
        result: Held
        unshifted = b
        if twice and name == "eor":
            result = core.cleared(b)
        elif twice and name == "sub" and not core.graph.taint(b):
            result = a = b = 0  # a clear, whatever public value it reads
        elif name == "add" and isinstance(a, Indexed) and isinstance(b, int) and not how:
            result = Indexed(a.base + b & ONES, a.offset)
        elif target is None and (isinstance(a, str) or isinstance(b, str)):
            result = a if isinstance(a, str) else b  # refused later, if a branch reads the flags
            if core.graph.taint(a) or core.graph.taint(b):
                result = LEFTOVER
        elif name == "mov" and not how:
            result = b
        elif twice and name == "and" and not core.graph.taint(b):
            result = b  # a clear, which may read a pointer
        else:
            a, b = core.value(a), core.graph.xor(core.value(b), ONES if inverts else 0)
            b = core.graph.route(b, how) if how else b
            if indexes and isinstance(b, tuple) and not core.graph.taint(b):
                result = Indexed(core.sp, b)
            else:
                result = logic(core, a, b) if logic else _sum(core, a, b, name == "sub", target)
        if sets_flags or target is None:
            # The carry takes a bit that is shifted out, so that the result need not show it.
            seen = unshifted if how and core.graph.taint(unshifted) else result
            if target is None and core.graph.taint(seen):  # no gadget compares
                core.graph.note_escape()
            is_proxy = seen is not result or not (logic or b == 0)
            if core.decide and is_proxy and isinstance(seen, tuple):
                # It tells what the flags depend on, but not their values.
                seen = LEFTOVER if core.graph.taint(seen) else "a public input"
            set_flags(core, seen, None if logic else (a, b, name == "sub"))
        if watched:
            watched.latch(RESULT, 0, (result,))
            watched.latch(ALU_OUT, 0, (result,))
        if target is not None:
            core.set(target, result)

    return step


def _shift_by_register(name: str, sets_flags: bool, operands: list[str]) -> Step:
    target, source, count = map(parse.register, (operands[0], *operands[-2:]))

    def step(core: Core) -> None:
        amount = core.number(core.r[count], "the distance of a shift") & 0xFF
        how = _shifter(f"{name} #{amount}")
        result = core.graph.route(core.value(core.r[source]), how)
        if watched := core.transitions:
            # The model does not say which latch takes which operand, so neither is cleared.
            for position in (0, 1) if core.graph.taint(result) else ():
                watched.latch(OPERANDS, position, (core.r[source],))
            for kind in (
                (RESULT, ALU_OUT, SHIFTER) if core.graph.taint(result) else (RESULT, ALU_OUT)
            ):
                watched.latch(kind, 0, (result,))
        if sets_flags:
            set_flags(core, LEFTOVER if core.graph.taint(core.r[source]) else "a shift", None)
        core.set(target, result)

    return step


def _sum(core: Core, a: Value, b: Value, subtracts: bool, target: int | None) -> Value:
    if isinstance(a, int) and isinstance(b, int):
        return (a - b if subtracts else a + b) & ONES
    if target is None:  # a comparison: its flags depend on the more secret operand
        return max(a, b, key=lambda value: (core.graph.taint(value), not isinstance(value, int)))
    if subtracts and b:
        core.refuse_arithmetic(a, b)
    return core.add(a, b)


def _with_borrow(operands: list[str]) -> Step:
    target, *sources = map(parse.register, operands[:3])
    how = _shifter(operands[3])
    otherwise = _arithmetic(operands[:3])

    def step(core: Core) -> None:
        a, b = (core.r[number] for number in sources)
        carry = core.flags[2] if isinstance(core.flags, list) else None
        if not (isinstance(a, int) and isinstance(b, int)) or carry is None:
            otherwise(core)
            return
        borrow = 0 if carry else 1
        result = a - how.apply(b) - borrow & ONES
        set_flags(core, result, (a, how.apply(b), True), borrow)
        if core.transitions:
            for latch in ((OPERANDS, 0), (OPERANDS, 1), (RESULT, 0), (ALU_OUT, 0), (SHIFTER, 0)):
                core.transitions.latch(*latch, (result,))  # all are public
        core.set(target, result)

    return step


def _arithmetic(operands: list[str]) -> Step:
    numbers = [parse.register(text) for text in operands[-2:] if parse.is_register(text)]

    return lambda core: core.refuse_unmodelled([core.value(core.r[number]) for number in numbers])


def _load(
    core: Core, number: int, address: int | Indexed, is_single: bool, size: int = 4
) -> int | None:
    """Only a single transfer is known to pass the ALU's output, so only that clears it."""
    value = load(core, address, size)
    if core.transitions:
        core.transitions.latch(DATA_BUS, 0, (value,))
        if is_single:
            core.transitions.latch(ALU_OUT, 0, (address,))
    if number == PC:
        return core.jump_target(value)
    core.set(number, value)
    return None


def _store(core: Core, number: int, address: int, is_single: bool, size: int = 4) -> None:
    store(core, value := core.r[number], address, size)
    if core.transitions:
        core.transitions.latch(DATA_BUS, 0, (value,))
        if is_single or core.graph.taint(value):
            core.transitions.latch(ALU_OUT, 0, (value,))


def _transfer(name: str, operands: list[str], at: int) -> Step:
    count = 2 if name.endswith("d") else 1
    numbers = list(map(parse.register, operands[:count]))
    place = parse.address(operands[count])
    after = parse.immediate(operands[-1]) if len(operands) > count + 1 else None
    base = _reader(f"r{place.base}", (at + 4) & ~3)
    offset = _reader(place.offset or "#0", 0)
    move = _load if name[0] == "l" else _store
    size = {"b": 1, "h": 2}.get(name[-1], 4)
    if PC in numbers and move is _store:
        raise NotModelled

    is_plain_load = name == "ldr" and after is None and not place.writeback

    def step(core: Core) -> int | None:
        if is_plain_load and isinstance(table := base(core), Indexed):
            start = table.base + (core.number(offset(core), "an address") << place.scale) & ONES
            return _load(core, numbers[0], Indexed(start, table.offset), True)
        address = core.number(base(core), "an address")
        address = address + (core.number(offset(core), "an address") << place.scale) & ONES
        if name[3:4] == "s":  # it extends a sign
            raise NotModelled
        if place.writeback:
            core.set(place.base, address)
        jump = None
        for position, number in enumerate(numbers):
            jump = move(core, number, address + 4 * position, count == 1, size)
        if after is not None:
            core.set(place.base, address + after)
        return jump

    return step


def _multiple(name: str, operands: list[str]) -> Step:
    base, numbers, moves = parse.multiple(operands)
    move = _load if name in ("pop", "ldm") else _store

    def step(core: Core) -> int | None:
        address = core.number(core.r[base], "an address")
        jump = None
        if name == "push":
            core.set(SP, address := address - 4 * len(numbers))
        for position, number in enumerate(numbers):
            jump = move(core, number, address + 4 * position, False)
        if moves and name != "push":
            core.set(base, address + 4 * len(numbers))
        return jump

    return step


def _jump(name: str, operands: list[str], at: int, size: int) -> Step:
    if parse.IF_THEN.fullmatch(name):

        def conditional(core: Core) -> None:
            if isinstance(core.flags, tuple) and core.graph.taint(core.flags):
                raise Objection(SAFETY, "whether instructions run depends on a share")
            raise NotModelled

        return conditional
    if name in ("bx", "blx") and parse.is_register(operands[0]):
        read = _reader(operands[0], at + 4)
    elif name in ("b", "bl", "cbz", "cbnz") or name in (f"b{c}" for c in CONDITIONS):
        read = _reader(f"#{parse.immediate(operands[-1]) | 1}", 0)
    else:
        raise NotModelled

    def step(core: Core) -> int | None:
        target = core.jump_target(read(core))
        if name in ("bl", "blx"):
            return call(core, target, at, size, direct=name == "bl")
        if name[0] == "c":
            zero = not core.number(core.r[parse.register(operands[0])], "a branch")
            return target if zero == (name == "cbz") else None
        if name not in ("b", "bx") and not holds(core, name[1:]):
            return None
        return target

    return step
