"""Check selected instructions by running them and their block on one pseudo-random memory."""

from __future__ import annotations

import random
from collections import defaultdict

from maskc.backend.code import Selected, Unit
from maskc.errors import CheckError
from maskc.ir.shares import RANDOM, WORD_BYTES, Block, Place, ShareOp, cursor_place
from maskc.ir.words import rotate_right

_Memory = dict[Place, int]


def check_selection(block: Block, code: Selected, word_bits: int) -> None:
    generator = random.Random(0)
    memory: _Memory = defaultdict(lambda: generator.getrandbits(word_bits))
    expected, found = _run_block(block, memory, word_bits), _run_code(code, memory)
    for place in (*expected, *found):
        if expected.get(place) != found.get(place):
            raise CheckError(f"the selected instructions leave another value at {place}")


def _run_block(block: Block, memory: _Memory, word_bits: int) -> _Memory:
    values: list[int] = []
    stored, drawn = {}, 0
    for step in block.steps:
        a, b = (*(values[operand] for operand in step.operands), step.value, 0)[:2]
        if step.op is ShareOp.RANDOM:
            a, drawn = memory[Place(RANDOM, drawn, RANDOM)], drawn + WORD_BYTES
        elif step.op is ShareOp.ROTATE:
            a = rotate_right(a, b, word_bits)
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
            stored[cursor_place(cursor)] = (memory[cursor_place(cursor)] + distance) % 2**word_bits
    return stored


def _run_code(code: Selected, memory: _Memory) -> _Memory:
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
    return stored
