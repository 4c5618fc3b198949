"""Check selected instructions by running them and their block on one pseudo-random memory.

They must store what the block stores, and compute no value but the block's, rotated. Where shares
are packed, only a rotation by whole lanes will do.
"""

from __future__ import annotations

import random
from collections import defaultdict

from maskc.backend.code import Op, Selected, Unit
from maskc.errors import CheckError
from maskc.ir.shares import RANDOM, WORD_BITS, WORD_BYTES, Block, Place, ShareOp, cursor_place
from maskc.ir.words import rotate_right

_Memory = dict[Place, int]


def check_selection(block: Block, code: Selected) -> None:
    generator = random.Random(0)
    memory: _Memory = defaultdict(lambda: generator.getrandbits(WORD_BITS))
    (expected, steps), (found, computed) = (
        _run_block(block, memory),
        _run_code(code, memory),
    )
    turns = range(0, WORD_BITS, block.lane_bits if block.lane_bits < WORD_BITS else 1)
    for op, value in computed:
        if not any(rotate_right(value, turn, WORD_BITS) in steps for turn in turns):
            where = op.origin and (op.origin.span or op.origin.role)
            raise CheckError(f"an instruction computes a value that its block does not ({where})")
    for place in (*expected, *found):
        if expected.get(place) != found.get(place):
            raise CheckError(f"the selected instructions leave another value at {place}")


def _run_block(block: Block, memory: _Memory) -> tuple[_Memory, set[int]]:
    """What it stores, and all its values."""
    values: list[int] = []
    stored, drawn = {}, 0
    for step in block.steps:
        a, b = (*(values[operand] for operand in step.operands), step.value, 0)[:2]
        if step.op is ShareOp.RANDOM:
            a, drawn = memory[Place(RANDOM, drawn, RANDOM)], drawn + WORD_BYTES
        elif step.op is ShareOp.ROTATE:
            a = rotate_right(a, b, WORD_BITS)
        elif step.op is ShareOp.XOR:
            a ^= b
        elif step.op is ShareOp.AND:
            a &= b
        elif step.place and step.op is ShareOp.LOAD:
            a = memory[step.place]
        elif step.place:
            stored[step.place] = a
        values.append(a)
    for cursor, distance in ((RANDOM, drawn), *block.advances):
        if distance:
            stored[cursor_place(cursor)] = (memory[cursor_place(cursor)] + distance) % 2**WORD_BITS
    return stored, set(values)


def _run_code(code: Selected, memory: _Memory) -> tuple[_Memory, list[tuple[Op, int]]]:
    """What it stores, and what it computes from anything but pointers."""
    pointers, computed = set(code.pointers.values()), []
    values = {value: memory[place] for value, place in code.homes.items()}
    stored = {}
    for op in (*code.constants.values(), *code.ops):
        if op.place and op.opcode.unit is Unit.STORE:
            stored[op.place] = values[op.sources[0]]
        elif op.place and op.result is not None:
            values[op.result] = memory[op.place]
        else:
            assert op.opcode.meaning and op.result is not None
            values[op.result] = op.opcode.meaning(*(values[s] for s in op.sources), op.immediate)
            if not pointers.isdisjoint(op.sources):
                pointers.add(op.result)
            elif op.sources:
                computed.append((op, values[op.result]))
    return stored, computed
