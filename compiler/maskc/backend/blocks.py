"""Run the back end's passes over every block of a share program."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from maskc.backend.assign import assign
from maskc.backend.code import Op, Selected, Spilled
from maskc.backend.frame import Frame, control_words, lay_out_frame
from maskc.backend.schedule import schedule
from maskc.backend.spill import spill
from maskc.backend.target import Target
from maskc.ir.shares import Block, Call, Function, ShareProgram, walk


@dataclass(frozen=True)
class MachineProgram:
    """Each pass fills in one more table. A block that several functions run is compiled once."""

    shares: ShareProgram
    target: Target
    selected: dict[Block, Selected]
    spilled: dict[Block, Spilled] = field(default_factory=dict)
    frames: dict[str, Frame] = field(default_factory=dict)
    assigned: dict[str, dict[Block, list[Op]]] = field(default_factory=dict)
    """By function, since addresses depend on the frame."""


def blocks_of(function: Function) -> dict[Block, int]:
    """With the number of pointer arguments that each is given."""
    statements = list(walk(function.body))
    routines = (statement.routine for statement in statements if isinstance(statement, Call))
    arguments = {routine.body[0]: routine.parameters for routine in routines if routine.parameters}
    return {block: arguments.get(block, 0) for block in statements if isinstance(block, Block)}


def select_all(program: ShareProgram, target: Target) -> MachineProgram:
    blocks = {b: n for f in program.functions.values() for b, n in blocks_of(f).items()}
    return MachineProgram(program, target, {b: target.select(b, n) for b, n in blocks.items()})


def spill_all(program: MachineProgram) -> MachineProgram:
    """A block with a far place gives up a register. That may grow the frame, hence the loop."""
    target, functions = program.target, program.shares.functions
    everything = len(target.registers)
    control = max(len(control_words(function)) for function in functions.values())
    spilled = {block: spill(code, target, everything) for block, code in program.selected.items()}
    while True:
        frames, far = {}, {}
        for name, function in functions.items():
            own = {block: spilled[block] for block in blocks_of(function)}
            spill_bytes = max((code.spill_bytes for code in own.values()), default=0)
            frames[name] = lay_out_frame(function, control, spill_bytes, target.frame_remainder)
            for block, code in own.items():
                offsets = (frames[name].offset(op.place) for op in code.ops if op.place)
                if code.registers == everything and max(offsets, default=0) >= target.reach:
                    far[block] = program.selected[block]
        if not far:
            return replace(program, spilled=spilled, frames=frames)
        spilled.update((block, spill(code, target, everything - 1)) for block, code in far.items())


def schedule_all(program: MachineProgram) -> MachineProgram:
    scheduled = {block: schedule(code, program.target) for block, code in program.spilled.items()}
    return replace(program, spilled=scheduled)


def assign_all(program: MachineProgram) -> MachineProgram:
    assigned = {
        name: {
            block: assign(program.spilled[block], program.frames[name], program.target)
            for block in blocks_of(function)
        }
        for name, function in program.shares.functions.items()
    }
    return replace(program, assigned=assigned)
