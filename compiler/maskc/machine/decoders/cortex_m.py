"""Follow the operands of each instruction through the pipeline of a Cortex-M3 or M4.

What results and transfers change is recorded where they are computed, in `thumb`.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from maskc.machine.architectures import PC
from maskc.machine.decoders import operand_paths
from maskc.machine.decoders.operand_paths import GOP, Read, encoding, first_reads, reads
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.core import Core, Step
from maskc.machine.symbolic.graph import LEFTOVER
from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.transitions import Latch
from maskc.security import storage
from maskc.security.storage import BRANCH_SHADOW, CROSS, OPERAND_A, OPERAND_B, READ_PORTS

_SINGLE = (storage.RESULT, storage.ALU_OUT, storage.WRITE_BACK, storage.SHIFTER)
_BUSES = (storage.LOAD_BUS, storage.STORE_BUS, storage.DATA_BUS)
LATCHES: tuple[Latch, ...] = (
    *((storage.OPERANDS, position) for position in (0, 1)),
    *((kind, 0) for kind in (*_SINGLE, *_BUSES)),
    *operand_paths.OPERAND_LATCHES,
)
_A, _B = (OPERAND_A, GOP), (OPERAND_B, GOP)


class Glitch(NamedTuple):
    """A register meets a latch's contents without replacing them. Register None is any secret."""

    kind: str
    latch: Latch
    register: int | None


class Paths(NamedTuple):
    """Where the operands of one instruction go in the pipeline."""

    reads: list[Read]
    glitches: list[Glitch]
    """These meet what the latches held before the instruction."""
    if_taken: list[Glitch]
    operands: tuple[int, int] | None
    """The two source registers, if they meet each other and their XOR is not the result."""


def paths(found: Disassembled, following: Disassembled | None) -> Paths:
    glitches = []
    operands = None
    if (form := encoding(found.name, found.operands, found.size)) and form.computes:
        sides = ((_B, form.first), (_A, form.second))
        glitches = [Glitch(CROSS, latch, r) for latch, r in sides if r is not None]
        is_result = found.name in ("eor", "eors", "teq") and " " not in found.operands[-1]
        if form.first is not None and form.second is not None and not is_result:
            operands = form.first, form.second
    if_taken = []
    if found.name in operand_paths.CONDITIONAL_BRANCHES:
        if_taken = _shadow(following, is_next=True)
    elif found.name in operand_paths.JUMPS or (form and PC in form.targets):
        glitches += _shadow(following, is_next=found.name in ("bl", "blx"))
    return Paths(reads(form) if form else [], glitches, if_taken, operands)


def _shadow(following: Disassembled | None, is_next: bool) -> list[Glitch]:
    """Glitches from the code behind a branch. Unless `is_next`, the linker may put any there."""
    if following and following.name == "nop":
        return []
    if not (following and is_next):
        return [Glitch(BRANCH_SHADOW, latch, None) for latch in (_A, _B)]
    form = encoding(following.name, following.operands, following.size)
    return [Glitch(BRANCH_SHADOW, *read[:2]) for read in first_reads(form)] if form else []


def watched(step: Step, found: Disassembled, following: Disassembled | None) -> Step:
    """Wrap a step, so that it also records the instruction's reads and glitches."""
    try:
        all_reads, glitches, if_taken, operands = paths(found, following)
    except NotModelled:
        return partial(_unmodelled, step)
    latched = [read for read in all_reads if read.latch[0] != READ_PORTS]
    ported = [read for read in all_reads if read.latch[0] == READ_PORTS]

    def watched_step(core: Core) -> int | None:
        if not (transitions := core.transitions):
            return step(core)
        if transitions.is_strict:
            _glitch(core, glitches)
            if operands:
                first, second = (_value(core, each) for each in operands)
                transitions.change(CROSS, (first,), (second,))
            # The previous result is forwarded, so a port still reads what that overwrites.
            stale, transitions.overwritten = transitions.overwritten, {}
            for latch, register, _ in ported:
                transitions.latch(*latch, (stale.get(register, _value(core, register)),))
        for (kind, which), register, clears in latched:
            value = _value(core, register)
            if clears or core.graph.taint(value):
                transitions.latch(kind, which, (value,))
        target = step(core)
        if target is not None and transitions.is_strict:
            _glitch(core, if_taken)
        return target

    return watched_step


def _unmodelled(step: Step, core: Core) -> None:
    step(core)  # it may have a graver objection, such as a branch on a share
    raise NotModelled


def _glitch(core: Core, glitches: list[Glitch]) -> None:
    assert core.transitions
    for kind, latch, register in glitches:
        core.transitions.change(kind, core.transitions.held(latch), (_value(core, register),))


def _value(core: Core, register: int | None) -> Held:
    if register is None:
        return LEFTOVER
    return 0 if register == PC else core.r[register]
