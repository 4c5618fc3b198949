"""Follow each instruction through the pipeline of a Cortex-M0+.

This is the verifier's table, by encoding; the back end has one of its own. The rows are those of
scVerif (Barthe et al. 2021, scverif/scverif), which has five instructions. Each stands here for all
that are like it:

    `eors`, `ands`  two sources, or one and an immediate. A gets the first, and B a register
    `movs`          one source, or a shift of one. A gets what is overwritten, and B a register
    `ldr`           the word meets A. Then A gets the base, and B the offset and the old target
    `str`           the data meets A, and goes to B. A gets the base

The flags are maskc's addition: N and Z are taken to hold the whole result, and C the bit that a
shift drops. Results and buses are recorded where they are computed, in `thumb`.
"""

from __future__ import annotations

import re

from maskc.logic.routing import mask, shift
from maskc.machine.architectures import PC
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.crossing import A, B, read_operands
from maskc.machine.decoders.operand_paths import CONDITIONAL_BRANCHES, IDLE, JUMPS, TRANSFERS
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.objections import SAFETY, Objection
from maskc.machine.symbolic.core import Core, Step
from maskc.machine.symbolic.memory import Held
from maskc.security.storage import CROSS, FLAGS, LOAD_BUS, RESULT

_WIDE = ("bl", "mrs", "msr", "dmb", "dsb", "isb")
_ONLY_V7 = re.compile(f"cbn?z|{parse.IF_THEN.pattern}")
_MOVES = re.compile(r"movs?|mvns|rsbs|[su]xt[bh]|rev(16|sh)?|adr")
_SHIFTS = ("lsls", "lsrs", "asrs", "rors")
_SUMS = ("adds", "adcs", "subs", "sbcs", "rsbs", "cmp", "cmn")
_SIGN, _CARRY = (FLAGS, "N and Z"), (FLAGS, "C")


def watched(step: Step, found: Disassembled, _following: Disassembled | None) -> Step:
    name = found.name
    if (found.size == 4 and name not in _WIDE) or _ONLY_V7.fullmatch(name):
        raise Objection(SAFETY, "ARMv6-M does not have this instruction, so it faults")
    if name in (*JUMPS, *CONDITIONAL_BRANCHES, *_WIDE) or IDLE.fullmatch(name):
        return step
    if TRANSFERS.fullmatch(name) or name in ("push", "pop", "ldm", "stm"):
        return _transferring(found, step)
    return _computing(found, step)


def _value(core: Core, register: int) -> Held:
    return 0 if register == PC else core.r[register]


def _computing(found: Disassembled, step: Step) -> Step:
    name, last = found.name, found.operands[-1]
    registers = [parse.register(text) for text in found.operands if parse.is_register(text)]
    has_immediate = not parse.is_register(last)
    is_move = bool(_MOVES.fullmatch(name)) or (name in _SHIFTS and has_immediate)
    if is_move:
        first, second = registers[0], (registers[-1] if registers[1:] or name in _SHIFTS else None)
    else:
        first, second = (registers[-1], None) if has_immediate else registers[-2:]
    shifted = registers[-1] if has_immediate else first

    def watched_step(core: Core) -> int | None:
        operands = _value(core, first), None if second is None else _value(core, second)
        if transitions := core.transitions:
            read_operands(transitions, *operands, meet=not is_move and name != "eors")
        carry: Held | None = None
        if name in _SHIFTS:
            distance = parse.immediate(last) if has_immediate else operands[1]
            carry = _dropped(core, name, _value(core, shifted), distance)
        target = step(core)
        if name in _SUMS:
            carry = core.carry_of_sum()
        if carry is not None:
            core.carry = carry
        if transitions and (name.endswith("s") or name in ("cmp", "cmn", "tst")):
            transitions.latch(*_SIGN, transitions.held((RESULT, 0)))
        if transitions and carry is not None:
            transitions.latch(*_CARRY, (carry,))
        return target

    return watched_step


def _dropped(core: Core, name: str, value: Held, distance: Held | None) -> Held | None:
    """The bit that a shift leaves in the carry flag, or None if that stays as it is."""
    if distance == 0:
        return None
    if isinstance(value, str) or not (isinstance(distance, int) and distance <= 32):
        return value
    place = 32 - distance if name == "lsls" else distance - 1
    return core.graph.route(value, shift(32, place).then(mask(32, 1)))


def _transferring(found: Disassembled, step: Step) -> Step:
    """One of several registers is taken to be as many of one, but to clear nothing."""
    is_single = bool(TRANSFERS.fullmatch(found.name))
    data = [found.operands[0]] if is_single else parse.listed(found.operands[-1])
    registers = list(map(parse.register, data))
    loads = found.name.startswith(("ld", "pop"))

    def watched_step(core: Core) -> int | None:
        if not (transitions := core.transitions):
            return step(core)
        before = [_value(core, register) for register in registers]
        target = step(core)
        if not loads:
            for value in before if is_single else filter(core.graph.taint, before):
                read_operands(transitions, 0, value, meet=False)
            return target
        words = [(_value(core, register),) for register in registers]
        for word in [transitions.held((LOAD_BUS, 0))] if is_single else words:
            transitions.change(CROSS, transitions.held(A), word)
        if is_single:
            transitions.latch(*A, (0,))
        for old in before if is_single else filter(core.graph.taint, before):
            transitions.latch(*B, (0,))
            transitions.latch(*B, (old,))
        return target

    return watched_step
