"""Run the back end's passes over every block of a share program."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from maskc.backend.code import Op, Selected, Spilled
from maskc.backend.frame import Frame, control_words, lay_out_frame, routine_words, zero_words
from maskc.backend.hardening.contents import Contents
from maskc.backend.hardening.contracts import agree_contracts
from maskc.backend.hardening.gadget_contents import GadgetContents
from maskc.backend.hardening.guard import Guard
from maskc.backend.hardening.model import Model
from maskc.backend.hardening.modular_contents import ModularContents
from maskc.backend.hardening.pooled_contents import PooledContents
from maskc.backend.hardening.rule import Rule
from maskc.backend.steps.draws import place_draws
from maskc.backend.steps.spill import spill
from maskc.backend.steps.spread import spread
from maskc.backend.target import Target
from maskc.ir.shares import (
    SHARE_SPILL,
    SPILL,
    Block,
    BlockKind,
    ShareProgram,
    block_runs,
    blocks_of,
    cursor_place,
)
from maskc.options import Options
from maskc.security.proof.pooled import PooledProgram
from maskc.security.schemes import applied_design
from maskc.security.storage import covered

_EFFORT_A_RUN, _MOST_EFFORT = 50_000, 800_000
"""The work that reordering may take: for each further run of a block, and for a whole build. The
second is about a second."""
_SEARCH_EFFORT, _SEARCH_EFFORT_AT_TWO = 200_000, 12_000
"""Likewise for scheduling, in instructions times orders. Two shares leave few clears to save."""
_WIDTH_A_RUN, _WIDEST = 8, 256
_WIDTH_IF_HOT = 24
"""A block that runs often gets up to so many orders, however large the build."""
_MOST_INDICES = 4
_BY_INDEX = BlockKind.SHARES, BlockKind.MODULAR
_REORDERED = BlockKind.SHARES, BlockKind.POOLED


@dataclass(frozen=True)
class MachineProgram:
    """Each pass fills in one more table. A block that several functions run is compiled once."""

    shares: ShareProgram
    pooled: PooledProgram
    target: Target
    runs: Counter[Block]
    """How often each block runs in a call of an export, at most."""
    selected: dict[Block, Selected]
    guards: dict[Block, Guard] = field(default_factory=dict)
    """Empty unless the code is hardened."""
    spilled: dict[Block, Spilled] = field(default_factory=dict)
    frames: dict[str, Frame] = field(default_factory=dict)
    assigned: dict[str, dict[Block, list[Op]]] = field(default_factory=dict)
    """The final instructions. They go by function, since addresses depend on the frame."""


def select_all(program: ShareProgram, target: Target, options: Options) -> MachineProgram:
    blocks = {b: n for f in program.functions.values() for b, n in blocks_of(f).items()}
    kind = options.harden if options.shares > 1 else "none"
    selected = {b: target.select(b, n, kind) for b, n in blocks.items()}
    register = program.words.geometry.register
    guards, pooled = {}, PooledProgram(program)
    if kind != "none":
        rule = Rule(applied_design(options, program.words), register)
        model = Model(target.leakage, covered(options.target, kind))
        # The verifier follows masks only through bitwise operations on Boolean shares.
        bitwise = not (program.words.geometry.bytewise or program.words.circuit.has_residues)
        evaluations, public = pooled.evaluations, program.public_areas
        for block, code in selected.items():
            contents: Contents
            if block in evaluations:
                contents = PooledContents(block, evaluations[block], public)
            elif block.kind is BlockKind.MODULAR:
                contents = ModularContents(block, options.shares, public)
            else:
                contents = GadgetContents(block, rule, options.shares, public, bitwise)
            contents.attach(code)
            guards[block] = Guard(model, rule, contents, register, _indices(program, block, code))
    exports = (program.functions[name] for name in program.words.functions)
    runs = reduce(or_, (block_runs(export.body) for export in exports), Counter[Block]())
    return MachineProgram(program, pooled, target, runs, selected, guards)


def _indices(program: ShareProgram, block: Block, code: Selected) -> int:
    """How many share indices a block's storage may be kept for, beyond its own run. Often none.

    A subroutine with pointers must suit every frame, and with many shares the slots would be many.
    """
    knows_indices = block.kind in _BY_INDEX and not (block.is_looped or code.parameters)
    return program.registers if knows_indices and program.registers <= _MOST_INDICES else 0


def reorder_all(program: MachineProgram) -> MachineProgram:
    """Reorder the blocks that run most. A block that is one gadget is in good order already."""
    selected, runs = dict(program.selected), program.runs
    hot = (block for block in runs if runs[block] > 1 and block.kind in _REORDERED)
    chosen = [block for block in hot if not selected[block].parameters]
    weights = {block: runs[block] * len(selected[block].ops) for block in chosen}
    total = sum(weights.values()) or 1
    for block, weight in weights.items():
        effort = min(_EFFORT_A_RUN * (runs[block] - 1), _MOST_EFFORT * weight // total)
        cells = _cells(program, block, far=False)
        is_hardened = block in program.guards
        selected[block] = program.target.reorder(selected[block], cells, effort, is_hardened)
    return replace(program, selected=selected)


def spread_all(program: MachineProgram) -> MachineProgram:
    """Spread the reads of a generator. A port's refresh must keep its value if a read fails."""
    functions = program.shares.functions.values()
    keeping = (f for f in functions if not any(each.zeroed_bytes for each in f.arguments))
    atomic = {block for function in keeping for block in blocks_of(function)}
    selected = {block: spread(code, block in atomic) for block, code in program.selected.items()}
    return replace(program, selected=selected)


def spill_all(program: MachineProgram) -> MachineProgram:
    """Spill every block, and lay out the frames.

    A block with a place out of reach gives up a register for its address. That may grow the frame,
    and put more places out of reach, so it repeats until nothing changes.
    """
    spilled = {block: _spill(program, block, far=False) for block in program.selected}
    frames = _frames(program, spilled)
    while program.target.needs_far_register and (far := _newly_far(program, spilled, frames)):
        spilled.update((block, _spill(program, block, far=True)) for block in far)
        frames = _frames(program, spilled)
    return replace(program, spilled=spilled, frames=frames)


def _newly_far(
    program: MachineProgram, spilled: dict[Block, Spilled], frames: dict[str, Frame]
) -> set[Block]:
    return {
        block
        for name, function in program.shares.functions.items()
        for block in blocks_of(function)
        for op in spilled[block].ops
        if op.place and not spilled[block].far and frames[name].offset(op.place) >= op.opcode.reach
    }


def schedule_all(program: MachineProgram) -> MachineProgram:
    schedule, guards = program.target.schedule, program.guards
    agree_contracts(program.shares, program.spilled, guards)
    runs, scheduled = program.runs, {}
    effort = _SEARCH_EFFORT if program.shares.registers > 2 else _SEARCH_EFFORT_AT_TWO
    executed = sum(runs[block] * len(code.ops) for block, code in program.spilled.items()) or 1
    for block, code in program.spilled.items():
        share = min(effort * runs[block] // executed, _WIDTH_A_RUN * runs[block], _WIDEST)
        width = max(share, min(runs[block] // 2, _WIDTH_IF_HOT), 1)
        scheduled[block] = place_draws(schedule(code, guards.get(block), width))
    return replace(program, spilled=scheduled)


def assign_all(program: MachineProgram) -> MachineProgram:
    """A block is assigned once for all functions whose frames have its places alike."""
    known: dict[tuple[Block, tuple[int | None, ...]], list[Op]] = {}

    def assigned(block: Block, frame: Frame) -> list[Op]:
        selected, spilled = program.selected[block], program.spilled[block]
        places = [op.place for op in spilled.ops if op.place]
        cursors = [*(p.cursor for p in places if p.cursor), *(c for c, _ in selected.advances)]
        areas = (place.area for place in (*places, *map(cursor_place, cursors)))
        key = block, tuple(map(frame.starts.get, areas))
        if key not in known:
            known[key] = program.target.assign(selected, spilled, frame, program.guards.get(block))
        return known[key]

    return replace(
        program,
        assigned={
            name: {block: assigned(block, program.frames[name]) for block in blocks_of(function)}
            for name, function in program.shares.functions.items()
        },
    )


def _spill(program: MachineProgram, block: Block, far: bool) -> Spilled:
    target, guard, cells = program.target, program.guards.get(block), _cells(program, block, far)
    code, (usual, *others), clock = program.selected[block], target.headrooms, target.clock
    best = spill(code, target, cells, usual, guard)
    if clock and others and best.spill_bytes[SPILL] and not guard and program.runs[block] > 1:
        trials = best, *(spill(code, target, cells, headroom) for headroom in others)
        best = min(
            trials, key=lambda t: clock.run(clock.start, target.schedule(t, None, 1).ops, True)[0]
        )
    return replace(best, far=far)


def _cells(program: MachineProgram, block: Block, far: bool) -> int:
    """How many cells a block's values may take.

    Where values come in two sizes, one cell stays free, so that gaps can always be closed.
    """
    target, guard = program.target, program.guards.get(block)
    kept = 1 if far else 0
    if block.random_words:  # these include the far register
        kept = max(kept, len(target.draw_registers))
    if block.register.half and target.writes_halves:
        kept += 1
    if guard:
        kept += target.kept_by(guard)
    return len(target.registers) - kept


def _frames(program: MachineProgram, spilled: dict[Block, Spilled]) -> dict[str, Frame]:
    target, functions = program.target, program.shares.functions
    register = program.shares.words.geometry.register
    zeros = zero_words(register, target.pointer_bytes) if program.guards else ()
    common = zeros + target.control_words + routine_words(program.shares)
    names = {name: control_words(f, common) for name, f in functions.items()}
    control = max(map(len, names.values()))
    frames = {}
    for name, function in functions.items():
        sizes = [spilled[block].spill_bytes for block in blocks_of(function)]
        areas = {a: max((each[a] for each in sizes), default=0) for a in (SPILL, SHARE_SPILL)}
        areas |= function.areas
        stack = target.pointer_bytes, target.frame_remainder, target.stack_alignment
        frames[name] = lay_out_frame(names[name], control, areas, register, *stack)
    return frames
