"""The instructions that may set flags: logic, sums and shifts (ARMv7-M manual, A4.4)."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.foreign.core import ExactCore, Flag
from maskc.machine.foreign.numbers import Number, carry, overflow
from maskc.machine.symbolic.core import ONES

Step = Callable[[ExactCore], int | None]
_Shifted = tuple[Number, Flag]
"""What comes out of the shifter, and its carry."""
_SHIFTS = ("lsl", "lsr", "asr", "ror", "rrx")
_LOGIC: dict[str, Callable[[Number, Number], Number]] = {
    "and": lambda a, b: a & b,
    "bic": lambda a, b: a & ~b,
    "orr": lambda a, b: a | b,
    "orn": lambda a, b: a | ~b,
    "eor": lambda a, b: a ^ b,
    "mov": lambda _, b: b,
    "mvn": lambda _, b: ~b,
    "mul": lambda a, b: a * b,
}
_SUMS = ("add", "adc", "sub", "sbc", "rsb")
_NAME = re.compile(f"({'|'.join((*_LOGIC, *_SUMS, *parse.COMPARES, *_SHIFTS))})([sw]?)")


def decode(found: Disassembled, in_block: bool) -> Step | None:
    """`in_block` says that it is in an IT block, where 16-bit encodings set no flags."""
    if not (parts := _NAME.fullmatch(found.name)):
        return None
    name, operands = parts[1], list(found.operands)
    sets_flags = name in parse.COMPARES or (parts[2] == "s" and not (in_block and found.size == 2))
    target = None if name in parse.COMPARES else parse.register(operands[0])
    if name in _SHIFTS and name != "rrx" and parse.is_register(operands[-1]):
        return _shift_by_register(name, sets_flags, list(map(parse.register, operands)))
    if name in _SHIFTS:
        how = name if name == "rrx" else f"{name} {operands.pop()}"
        name, operands = "mov", [operands[0], operands[-1], how]
    kind, _, amount = (operands.pop() if operands[-1][:3] in _SHIFTS else "").partition(" ")
    distance = parse.immediate(amount) if amount else 0
    first = None if name in ("mov", "mvn") else parse.register(operands[-2])
    second = parse.register(operands[-1]) if parse.is_register(operands[-1]) else None
    constant = parse.immediate(operands[-1]) & ONES if second is None else 0
    pc = found.address + 4 & (~3 if second is None else ~0)
    name = parse.COMPARES.get(name, name)

    def step(core: ExactCore) -> int | None:
        old_carry = core.status["c"]
        given = Number(core.graph, constant) if second is None else core.get(second, pc)
        a = given if first is None else core.get(first, pc)
        b, shifter_carry = shifted(given, kind, distance, old_carry)
        if second is None and _is_rotated(constant):
            shifter_carry = partial(given.__rshift__, 31)
        if name in _LOGIC:
            result, flags = _LOGIC[name](a, b), {"c": shifter_carry}
        else:
            result, flags = _sum(name, a, b, old_carry)
        if sets_flags:
            _set_flags(core, result, flags)
        latched = None if first is None else a, given
        return core.computed(latched, [(target, result)], None if second is None else b)

    return step


def shifted(value: Number, kind: str, distance: int, old_carry: Flag) -> _Shifted:
    if kind == "rrx":
        return value >> 1 ^ old_carry() << 31, lambda: value & 1
    if not distance:
        return value, old_carry
    if kind == "lsl":
        return value << distance, lambda: (value << distance - 1).sign
    if kind == "lsr":
        return value >> distance, lambda: value >> distance - 1 & 1
    if kind == "asr":
        return value.asr(distance), lambda: value.asr(distance - 1) & 1
    return value.ror(distance), lambda: value.ror(distance).sign


def _is_rotated(constant: int) -> bool:
    """Whether an immediate is a rotated byte, and so sets the carry (A5.3.2)."""
    low, second = constant & 0xFF, constant & 0xFF00
    return constant not in (low, low * 0x1_0001, second * 0x1_0001, low * 0x101_0101)


def _sum(name: str, a: Number, b: Number, old_carry: Flag) -> tuple[Number, dict[str, Flag]]:
    if name == "rsb":
        a, b = b, a
    subtracts = name not in ("add", "adc")
    if name in ("adc", "sbc"):
        total = a + (~b if subtracts else b) + old_carry()
    else:
        total = a - b if subtracts else a + b

    def terms() -> tuple[Number, Number, Number]:
        return a, ~b if subtracts else b, total

    return total, {"c": lambda: carry(*terms()), "v": lambda: overflow(*terms())}


def _set_flags(core: ExactCore, result: Number, others: dict[str, Flag]) -> None:
    core.set_flags(n=lambda: result.sign, z=lambda: result.is_nonzero() ^ 1, **others)


def _shift_by_register(kind: str, sets_flags: bool, registers: list[int]) -> Step:
    target, (source, counter) = registers[0], registers[-2:]

    def step(core: ExactCore) -> int | None:
        value, count = core.get(source), core.get(counter)
        stages: list[_Shifted] = [(value, core.status["c"])]
        for bit in range(8):
            stages.append(_stage(count >> bit, stages[-1], kind, 1 << bit))
        result, carry_out = stages[-1]
        if sets_flags:
            _set_flags(core, result, {"c": carry_out})
        return core.computed((value, count), [(target, result)], result)

    return step


def _stage(is_on: Number, before: _Shifted, kind: str, distance: int) -> _Shifted:
    value, old_carry = before
    moved, new_carry = shifted(value, kind, distance, old_carry)
    if isinstance(is_on.value, int):
        return (moved, new_carry) if is_on.value & 1 else before
    return is_on.select(moved, value), lambda: is_on.select(new_carry(), old_carry())
