"""All of ARMv7E-M that is not floating point. Transfers, branches and status are decoded here."""

from __future__ import annotations

from functools import partial

from maskc.machine.architectures import LR, PC
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.operand_paths import CONDITIONAL_BRANCHES, IDLE, JUMPS, TRANSFERS
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.decoders.scalars import OPPOSITES
from maskc.machine.foreign import alu, dsp
from maskc.machine.foreign.alu import Step
from maskc.machine.foreign.core import ExactCore
from maskc.machine.foreign.numbers import Number, joined
from maskc.machine.objections import EXECUTION, NotModelled, Objection
from maskc.machine.symbolic.core import ONES
from maskc.machine.symbolic.graph import Value

_STATUS = {"n": (31, 1), "z": (30, 1), "c": (29, 1), "v": (28, 1), "q": (27, 1), "ge": (16, 4)}
"""Where each flag lies in the APSR, and its width."""


def decode(found: Disassembled, in_block: bool) -> Step:
    name, operands = found.name, found.operands
    if step := alu.decode(found, in_block) or dsp.decode(found):
        return step
    if name in ("pld", "pldw", "pli"):
        return partial(_preload, parse.address(operands[0]))
    if IDLE.fullmatch(name):
        return lambda _: None
    if parts := TRANSFERS.fullmatch(name):
        return _transfer(found, parts[1] == "ldr", bool(parts[2]), parts[3] or "")
    if name in ("push", "pop", "ldm", "stm", "ldmdb", "stmdb"):
        return _multiple(name, operands)
    if name in (*JUMPS, *CONDITIONAL_BRANCHES):
        return _branch(found)
    if name in ("tbb", "tbh"):
        return _table_branch(found)
    if parse.IF_THEN.fullmatch(name):
        conditions = [operands[0] if each == "t" else OPPOSITES[operands[0]] for each in name[1:]]
        return lambda core: core.conditions.extend(conditions)
    if name == "adr":
        target, address = (
            parse.register(operands[0]),
            (found.address + 4 & ~3) + parse.immediate(operands[1]),
        )
        return lambda core: core.computed((), [(target, Number(core.graph, address))])
    if name in ("mrs", "msr"):
        return _read_status(*operands) if name == "mrs" else _write_status(*operands)
    raise NotModelled


def _arrive(core: ExactCore, number: int, value: Value) -> int | None:
    if number == PC:
        return _destination(core, value)
    core.set(number, value)
    return None


def _destination(core: ExactCore, value: Value) -> int:
    if not (address := core.number(value, "the target of a jump")) & 1:
        raise Objection(
            EXECUTION, f"it jumps to {address:#x}, which is no Thumb code, and so faults"
        )
    return address - 1


def _address(core: ExactCore, place: parse.Address, pc: int) -> int:
    text = place.offset or "#0"
    offset = (
        core.get(parse.register(text)).value if parse.is_register(text) else parse.immediate(text)
    )
    base, index = (
        core.number(each, "an address") for each in (core.get(place.base, pc).value, offset)
    )
    return base + (index << place.scale) & ONES


def _preload(place: parse.Address, core: ExactCore) -> None:
    _address(core, place, 0)


def _aligned(address: int) -> int:
    if address % 4:
        raise Objection(EXECUTION, "its address is no multiple of 4, so it faults")
    return address


def _transfer(found: Disassembled, loads: bool, is_exclusive: bool, kind: str) -> Step:
    operands = list(found.operands)
    status = parse.register(operands.pop(0)) if is_exclusive and not loads else None
    count, size = 2 if kind == "d" else 1, {"b": 1, "h": 2}.get(kind[-1:], 4)
    numbers = list(map(parse.register, operands[:count]))
    place = parse.address(operands[count])
    after = parse.immediate(operands[-1]) if operands[count + 1 :] else None

    def step(core: ExactCore) -> int | None:
        address, jump = _address(core, place, found.address + 4 & ~3), None
        for position, number in enumerate(numbers):
            at = address if count == 1 else _aligned(address) + 4 * position
            if loads:
                value = Number(core.graph, core.load(at, size, count == 1))
                jump = _arrive(core, number, value.field(0, 8 * size, kind[:1] == "s").value)
            else:
                core.store(at, size, core.get(number), count == 1)
        if place.writeback or after is not None:
            core.set(place.base, address + (after or 0) & ONES)
        if status is not None:
            core.set(status, 0)
        return jump

    return step


def _multiple(name: str, operands: list[str]) -> Step:
    base, numbers, moves = parse.multiple(operands)
    distance = 4 * len(numbers) * (-1 if name in ("push", "ldmdb", "stmdb") else 1)

    def step(core: ExactCore) -> int | None:
        address, jump = _aligned(core.number(core.r[base], "an address")), None
        for position, number in enumerate(numbers):
            at = address + min(distance, 0) + 4 * position
            if name.startswith(("pop", "ldm")):
                jump = _arrive(core, number, core.load(at, 4, False))
            else:
                core.store(at, 4, core.get(number), False)
        if moves:
            core.set(base, address + distance)
        return jump

    return step


def _branch(found: Disassembled) -> Step:
    name, last = found.name, found.operands[-1]

    def step(core: ExactCore) -> int | None:
        if name in ("cbz", "cbnz"):
            is_zero = not core.number(core.r[parse.register(found.operands[0])], "a branch")
            if is_zero != (name == "cbz"):
                return None
        elif name not in JUMPS and not core.holds(name[1:], "a branch"):
            return None
        if parse.is_register(last):
            target = _destination(core, core.get(parse.register(last), found.address + 4).value)
        else:
            target = parse.immediate(last) & ONES
        if name in ("bl", "blx"):
            core.set(LR, found.address + found.size | 1)
        return target

    return step


def _table_branch(found: Disassembled) -> Step:
    place, pc = parse.address(found.operands[0]), found.address + 4

    def step(core: ExactCore) -> int:
        entry = core.load(_address(core, place, pc), 1 if found.name == "tbb" else 2, True)
        return pc + 2 * core.number(entry, "a branch")

    return step


def _read_status(target: str, name: str) -> Step:
    def step(core: ExactCore) -> None:
        value = core.unknown()
        if name.endswith(("apsr", "xpsr")):
            value = joined(value, (core.status[flag]() << at for flag, (at, _) in _STATUS.items()))
        core.set(parse.register(target), value.value)

    return step


def _write_status(name: str, source: str) -> Step:
    """The masks of interrupts change nothing here."""
    if name not in ("primask", "basepri", "basepri_max", "faultmask") and "psr" not in name:
        raise NotModelled
    parts = name.partition("_")[2] or "nzcvq" if "apsr" in name or "xpsr" in name else ""
    chosen = {flag: place for flag, place in _STATUS.items() if flag[0] in parts}

    def step(core: ExactCore) -> None:
        value = core.get(parse.register(source))
        core.set_flags(**{flag: partial(value.field, *place) for flag, place in chosen.items()})

    return step
