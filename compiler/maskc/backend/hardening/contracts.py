"""Contracts between blocks: which share index the registers hold as one ends and the next begins.

Without one, a block must clear each register before its first use. If all blocks that may come
before it end on the share that it begins with, they promise to leave only that share, and clear
what else they hold. The code between blocks writes only public values. `maskc verify` checks the
result, since it follows registers from block to block.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from maskc.backend.code import Spilled
from maskc.backend.hardening.guard import Guard
from maskc.ir.shares import Block, Body, Call, Loop, Randomness, ShareProgram

_FEWEST_OPERATIONS = 40
"""A shorter block may not use the registers that others would clear for it."""


def agree_contracts(
    program: ShareProgram, code: Mapping[Block, Spilled], guards: Mapping[Block, Guard]
) -> None:
    """Set `on_entry` and `on_exit` of the guards."""
    functions = program.functions.values()
    # Reading a generator leaves its words in registers.
    if not guards or any(function.randomness is Randomness.GENERATOR for function in functions):
        return
    before: dict[Block, set[Block]] = defaultdict(set)
    for function in functions:
        _follow(function.body, set(), before)
    indices = {block: _indices_in(code[block], guards[block]) for block in before}
    for block, others in before.items():
        first = indices[block][:1]
        is_long = len(code[block].ops) >= _FEWEST_OPERATIONS
        if first and is_long and all(indices[other][-1:] == first for other in others):
            guards[block].on_entry = first[0]
            for other in others:
                guards[other].on_exit = first[0]


def _indices_in(code: Spilled, guard: Guard) -> list[int]:
    """The share index of each linear value that a block makes or loads, in order."""
    found = (guard.slot_index(op.contents) for op in code.ops)
    return [index for index in found if index is not None]


def _follow(body: Body, latest: set[Block], before: dict[Block, set[Block]]) -> set[Block]:
    """Note which blocks may run just before each, and give those that may run last.

    A block that only moves cursors does not count. A caller leaves no secret in the registers.
    """
    for statement in body:
        if isinstance(statement, Block) and statement.steps:
            before[statement] |= latest
            latest = {statement}
        elif isinstance(statement, Loop):
            latest = _follow(statement.body, _follow(statement.body, latest, before), before)
        elif isinstance(statement, Call):
            ways = filter(None, (statement.routine, statement.routine.if_misaligned))
            latest = set().union(*(_follow(way.body, latest, before) for way in ways))
            if statement.routine.retries:
                _follow(statement.routine.body, latest, before)
    return latest
