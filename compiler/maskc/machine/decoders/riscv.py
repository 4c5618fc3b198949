"""What the RV32 instructions of a kernel do to symbols, after the RISC-V Unprivileged ISA manual.

It shares nothing with the compiler's own table of instructions, so an error there shows here.
"""

from __future__ import annotations

from collections.abc import Callable

from maskc.logic.routing import Routing, rotation, shift
from maskc.machine.architectures import RV32
from maskc.machine.decoders.operands import Disassembled, Fields
from maskc.machine.decoders.riscv_encodings import BRANCHES, LOADS, NAMES, RA, SP, STORES
from maskc.machine.decoders.scalars import call, load, store
from maskc.machine.objections import SAFETY, NotModelled, Objection
from maskc.machine.symbolic.core import ONES, Core, Step
from maskc.machine.symbolic.graph import Value
from maskc.machine.symbolic.indexed import Indexed
from maskc.machine.symbolic.memory import Held

_NUMBERS = [RV32.names.index(name) if name in RV32.names else None for name in NAMES]
_LOGIC: dict[str, Callable[[Core, Value, Value], Value]] = {
    "xor": lambda core, a, b: core.graph.xor(a, b),
    "and": lambda core, a, b: core.graph.and_(a, b),
    "or": lambda core, a, b: core.graph.or_(a, b),
    "andn": lambda core, a, b: core.graph.and_(a, core.graph.xor(b, ONES)),
    "orn": lambda core, a, b: core.graph.or_(a, core.graph.xor(b, ONES)),
    "xnor": lambda core, a, b: core.graph.xor(core.graph.xor(a, b), ONES),
}
_SHIFTS: dict[str, Callable[[int], Routing]] = {
    "sll": lambda distance: shift(32, -distance),
    "srl": lambda distance: shift(32, distance),
    "ror": lambda distance: rotation(32, distance),
    "rol": lambda distance: rotation(32, -distance % 32),
}
SIZES = {"b": 1, "h": 2, "w": 4}


def read(core: Core, x: int) -> Held:
    return 0 if (number := _NUMBERS[x]) is None else core.r[number]


def write(core: Core, x: int, value: Held) -> None:
    if (number := _NUMBERS[x]) is not None:
        core.set(number, value)


def operation(found: Disassembled) -> str:
    """The name of an instruction, or of its twin on two registers if it takes an immediate."""
    return found.name if found.fields.immediate is None else found.name.replace("i", "")


def signed(value: int) -> int:
    return value - (value >> 31 << 32)


def is_taken(name: str, a: int, b: int) -> bool:
    if name in ("beq", "bne"):
        return (a == b) == (name == "beq")
    is_less = a < b if name.endswith("u") else signed(a) < signed(b)
    return is_less == name.startswith("blt")


def decode(found: Disassembled) -> Step:
    name, fields = found.name, found.fields
    if found.size == 2:
        raise Objection(SAFETY, "it is compressed, and so faults on a core with only RV32I")
    if name in ("lui", "auipc"):
        value = (fields.immediate or 0) + (found.address if name == "auipc" else 0) & ONES
        return lambda core: write(core, fields.rd, value)
    if name in ("jal", "jalr"):
        return _jump(found)
    if name in BRANCHES.values():
        return _branch(name, fields)
    if name in (*LOADS.values(), *STORES.values()):
        return _transfer(name, fields)
    if name in ("fence", "system"):
        raise NotModelled
    return _computing(operation(found), fields)


def _computing(name: str, fields: Fields) -> Step:
    def step(core: Core) -> None:
        a = read(core, fields.rs1)
        b = read(core, fields.rs2) if fields.immediate is None else fields.immediate
        result: Held
        if name == "add":
            result = _sum(core, a, b, is_above_sp=fields.rs1 == SP)
        elif name == "xor" and fields.immediate is None and fields.rs1 == fields.rs2:
            result = core.cleared(a)
        elif name in _LOGIC:
            operand = b & ONES if isinstance(b, int) and b < 0 else b
            result = _LOGIC[name](core, core.value(a), core.value(operand))
        elif name in _SHIFTS:
            distance = core.number(b, "the distance of a shift") & 31
            result = core.graph.route(core.value(a), _SHIFTS[name](distance))
        elif name == "sub" and isinstance(a, int) and isinstance(b, int):
            result = a - b & ONES
        else:
            core.refuse_unmodelled([core.value(a), core.value(b)])
        write(core, fields.rd, result)

    return step


def _sum(core: Core, a: Held, b: Held, is_above_sp: bool) -> Held:
    if b == 0:
        return a
    if isinstance(b, int) and isinstance(a, Indexed):
        return Indexed(a.base + b & ONES, a.offset)
    if isinstance(b, int) and isinstance(a, int):
        return a + b & ONES
    if is_above_sp and isinstance(b, tuple) and not core.graph.taint(b):
        return Indexed(core.sp, b)
    return core.add(core.value(a), b & ONES if isinstance(b, int) else core.value(b))


def _transfer(name: str, fields: Fields) -> Step:
    size, offset = SIZES[name[1]], fields.immediate or 0

    def step(core: Core) -> None:
        base = read(core, fields.rs1)
        if name == "lw" and isinstance(base, Indexed):
            write(core, fields.rd, load(core, Indexed(base.base + offset & ONES, base.offset), 4))
            return
        address = core.number(base, "an address") + offset & ONES
        if name in STORES.values():
            store(core, read(core, fields.rs2), address, size)
        elif name in ("lb", "lh"):  # it extends a sign
            raise NotModelled
        else:
            write(core, fields.rd, load(core, address, size))

    return step


def _branch(name: str, fields: Fields) -> Step:
    def step(core: Core) -> int | None:
        a, b = read(core, fields.rs1), read(core, fields.rs2)
        if core.decide and isinstance(a, tuple) and b == 0 and name in ("beq", "bne"):
            a = 0 if core.decide(a)[1] else 1
        numbers = core.number(a, "a branch"), core.number(b, "a branch")
        if any(type(each) is not int for each in numbers):  # a pointer whose value may not matter
            raise NotModelled
        return fields.immediate if is_taken(name, *numbers) else None

    return step


def _jump(found: Disassembled) -> Step:
    rd, rs1, _, immediate = found.fields
    if rd not in (0, RA):
        raise NotModelled
    is_direct = rs1 in (0, RA)  # `call` puts the upper part of its target into ra

    def step(core: Core) -> int:
        target = read(core, rs1)
        if immediate:
            target = core.number(target, "the target of a jump") + immediate & ONES
        address = core.jump_target(target)
        return call(core, address, found.address, found.size, is_direct) if rd else address

    return step
