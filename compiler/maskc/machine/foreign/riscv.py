"""RV32I with M, C and the part of Zbb that moves and combines bits."""

from __future__ import annotations

from collections.abc import Callable

from maskc.machine.decoders.operands import Disassembled, Fields
from maskc.machine.decoders.riscv import SIZES, is_taken, operation, read, write
from maskc.machine.decoders.riscv_encodings import BRANCHES, LOADS, STORES
from maskc.machine.foreign.alu import Step
from maskc.machine.foreign.core import ExactCore
from maskc.machine.foreign.numbers import Number, carry, joined
from maskc.machine.objections import CONSTANT_TIME, NotModelled, Objection
from maskc.machine.symbolic.core import ONES, describe
from maskc.machine.symbolic.graph import DIVIDE

_SIGN = 1 << 31
_Binary = Callable[[Number, Number], Number]


def _is_below(a: Number, b: Number) -> Number:
    return carry(a, ~b, a - b) ^ 1


def _is_less(a: Number, b: Number) -> Number:
    return _is_below(a ^ _SIGN, b ^ _SIGN)


def _shifting(by: Callable[[Number, int], Number]) -> _Binary:
    def shifted(value: Number, count: Number) -> Number:
        if isinstance(count.value, int):
            return by(value, count.value & 31)
        for bit in range(5):
            value = (count >> bit).select(by(value, 1 << bit), value)
        return value

    return shifted


def _unsigned_quotient(a: Number, b: Number) -> Number:
    return b.is_nonzero().select(a.apply(DIVIDE, b), ONES)


def _quotient(a: Number, b: Number) -> Number:
    def negated(value: Number, sign: Number) -> Number:
        return sign.select(value.like(0) - value, value)

    size = negated(a, a.sign).apply(DIVIDE, negated(b, b.sign))
    return b.is_nonzero().select(negated(size, (a ^ b).sign), ONES)


_DIVISIONS: dict[str, _Binary] = {
    "div": _quotient,
    "divu": _unsigned_quotient,
    "rem": lambda a, b: a - _quotient(a, b) * b,
    "remu": lambda a, b: a - _unsigned_quotient(a, b) * b,
}
_COMPUTES: dict[str, _Binary] = _DIVISIONS | {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "xor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "andn": lambda a, b: a & ~b,
    "orn": lambda a, b: a | ~b,
    "xnor": lambda a, b: ~(a ^ b),
    "slt": _is_less,
    "sltu": _is_below,
    "sll": _shifting(lambda value, distance: value << distance),
    "srl": _shifting(lambda value, distance: value >> distance),
    "sra": _shifting(Number.asr),
    "ror": _shifting(Number.ror),
    "rol": _shifting(lambda value, distance: value.ror(-distance % 32)),
    "mul": lambda a, b: a * b,
    "mulh": lambda a, b: a.high_product(b, signed=True),
    "mulhu": lambda a, b: a.high_product(b, signed=False),
    "mulhsu": lambda a, b: a.high_product(b, signed=False) - (a.asr(31) & b),
    "min": lambda a, b: _is_less(a, b).select(a, b),
    "minu": lambda a, b: _is_below(a, b).select(a, b),
    "max": lambda a, b: _is_less(a, b).select(b, a),
    "maxu": lambda a, b: _is_below(a, b).select(b, a),
    "sext_b": lambda a, _: a.field(0, 8, signed=True),
    "sext_h": lambda a, _: a.field(0, 16, signed=True),
    "zext_h": lambda a, _: a.field(0, 16),
    "rev8": lambda a, _: joined(a, (a.field(at, 8) << 24 - at for at in range(0, 32, 8))),
}


def decode(found: Disassembled) -> Step:
    name, fields = found.name, found.fields
    if name in ("lui", "auipc"):
        value = (fields.immediate or 0) + (found.address if name == "auipc" else 0) & ONES
        return lambda core: write(core, fields.rd, value)
    if name == "fence":
        return lambda _: None
    if name in ("jal", "jalr", *BRANCHES.values()):
        return _jump(found)
    if name in (*LOADS.values(), *STORES.values()):
        return _transfer(name, fields)
    if (name := operation(found)) not in _COMPUTES:
        raise NotModelled

    def step(core: ExactCore) -> None:
        a = _get(core, fields.rs1)
        b = _get(core, fields.rs2) if fields.immediate is None else a.like(fields.immediate)
        if name in _DIVISIONS and (taint := max(core.graph.taint(each.value) for each in (a, b))):
            raise Objection(CONSTANT_TIME, f"the time of a division depends on {describe(taint)}")
        write(core, fields.rd, _COMPUTES[name](a, b).value)

    return step


def _get(core: ExactCore, x: int) -> Number:
    return Number(core.graph, core.value(read(core, x)))


def _transfer(name: str, fields: Fields) -> Step:
    size = SIZES[name[1]]

    def step(core: ExactCore) -> None:
        address = core.number(read(core, fields.rs1), "an address") + (fields.immediate or 0) & ONES
        if name in STORES.values():
            core.store(address, size, _get(core, fields.rs2))
        else:
            value = Number(core.graph, core.load(address, size))
            write(core, fields.rd, value.field(0, 8 * size, not name.endswith("u")).value)

    return step


def _jump(found: Disassembled) -> Step:
    name, (rd, rs1, rs2, immediate) = found.name, found.fields

    def step(core: ExactCore) -> int | None:
        target = immediate or 0
        if name == "jalr":
            target += core.number(read(core, rs1), "the target of a jump")
        elif name != "jal":
            a, b = (core.number(read(core, each), "a branch") for each in (rs1, rs2))
            if not is_taken(name, a, b):
                return None
        write(core, rd, found.address + found.size)
        return target & ONES & ~1

    return step
