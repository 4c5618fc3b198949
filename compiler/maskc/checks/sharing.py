"""Check the discipline of a share program.

Outside gadgets, no value depends on two share indices, except as three shares are added up to be
revealed. In packed words no bit leaves its lane. A gadget is given its operands' shares in order,
and only its results are used after it. Random bits belong to one gadget each, and are reserved
before they are drawn. What happens inside a gadget is for the checker in `security/gadgets/`.
"""

from __future__ import annotations

from collections.abc import Iterable

from maskc.checks.tiling import check_parts
from maskc.ir.shares import (
    Block,
    BlockKind,
    Body,
    Call,
    Loop,
    Randomness,
    Reserve,
    ShareOp,
    ShareProgram,
    Statement,
    Step,
    walk,
)
from maskc.logic.bits import NOWHERE
from maskc.security.schemes import SUMMED_SHARES
from maskc.support.errors import CheckError

_PUBLIC, _INSIDE = "a public value", "a gadget's own value"
_Kind = int | str
"""What a value depends on: the index of a share, or `_PUBLIC` or `_INSIDE`."""


def check_sharing(program: ShareProgram) -> None:
    statements = [s for function in program.functions.values() for s in walk(function.body)]
    parts: set[Statement] = set()
    for routine in dict.fromkeys(s.routine for s in statements if isinstance(s, Call)):
        if whole := routine.whole_gadget:
            check_parts(routine, whole)
            parts.update(walk(routine.body))
            statements += whole.body
    for block in dict.fromkeys(s for s in statements if isinstance(s, Block)):
        if block not in parts and block.kind is BlockKind.SHARES:
            check_block(block, program.registers, program.public_areas)
    for function in program.functions.values():
        if function.randomness is not Randomness.GENERATOR and _unused_after(function.body, 0):
            raise CheckError(f"'{function.name}' reserves random words that it does not use")


def check_block(block: Block, registers: int, public_areas: set[str]) -> None:
    """`registers` is how many registers the shares of one word take."""
    inside = {index for use in block.gadgets for index in use.steps}
    results = {step: n % registers for use in block.gadgets for n, step in enumerate(use.results)}
    kinds: list[_Kind] = []
    for index, step in enumerate(block.steps):
        operands = {kinds[operand] for operand in step.operands} - {_PUBLIC}
        if index in inside and step.op is not ShareOp.CONSTANT:
            kinds.append(results.get(index, _INSIDE))
            continue
        if registers == SUMMED_SHARES and index in block.partial_reveals and operands == {0, 1}:
            operands = {2}  # the revealed value and the third share
        if step.op is ShareOp.RANDOM or _INSIDE in operands or len(operands) > 1:
            what = " and ".join(sorted(map(_name, operands))) or "a random word"
            raise step.violation(f"{what} in {step.op.value}, outside a gadget")
        if step.op is ShareOp.DECLASSIFY:  # `check_composition` sees to any refresh it needs
            operands.clear()
        if step.op is ShareOp.ADD and operands:
            raise step.violation("the processor adds a share")
        if block.register.packed and operands and _leaves_its_lane(block, step):
            raise step.violation("bits move into the lane of another share")
        kind = operands.pop() if operands else _PUBLIC
        if step.place is not None:
            public = step.place.area in public_areas
            share = step.place.offset // block.register.bytes % registers
            stored, kind = kind, _PUBLIC if public else share
            if stored not in (_PUBLIC, kind):
                raise step.violation(f"{_name(stored)} is stored as {_name(kind)}")
        kinds.append(kind)
    _check_gadget_inputs(block, kinds)


def _leaves_its_lane(block: Block, step: Step) -> bool:
    bits, lane_bits = block.register
    moves: Iterable[tuple[int, int]] = ()
    if step.op is ShareOp.ROTATE:
        moving = _kept_bits(block, block.steps[step.operands[0]])
        moves = ((bit, (bit - step.value) % bits) for bit in range(bits) if moving >> bit & 1)
    elif step.op is ShareOp.SHUFFLE:
        table = enumerate(step.value.to_bytes(bits // 8, "little"))
        moves = ((8 * source, 8 * place) for place, source in table if source != NOWHERE)
    return any(source // lane_bits != target // lane_bits for source, target in moves)


def _kept_bits(block: Block, step: Step) -> int:
    """The bits of its first operand that a step lets through: all, unless it is a mask."""
    if step.op is ShareOp.AND and (mask := block.steps[step.operands[1]]).op is ShareOp.CONSTANT:
        return mask.value
    return block.register.ones


def _check_gadget_inputs(block: Block, kinds: list[_Kind]) -> None:
    spent: dict[int, int] = {}
    for use in block.gadgets:
        steps = block.steps[use.steps.start : use.steps.stop]
        for share, index in (pair for operand in use.operands for pair in enumerate(operand)):
            if kinds[index] not in (share, _PUBLIC):
                what = f"{use.name} takes {_name(kinds[index])} as share {share}"
                raise steps[0].violation(what)
        readable = {step for operand in use.operands for step in operand}.union(use.steps)
        drawn: dict[int, int] = {}
        for step in steps:
            for operand in step.operands:
                if block.steps[operand].op is ShareOp.RANDOM:
                    drawn[operand] = drawn.get(operand, 0) | _kept_bits(block, step)
                elif operand not in readable and kinds[operand] != _PUBLIC:
                    raise step.violation(f"{use.name} reads a value that it was not given")
        for operand, bits in drawn.items():
            if spent.get(operand, 0) & bits:
                raise steps[0].violation(f"{use.name} takes random bits that have been used")
            spent[operand] = spent.get(operand, 0) | bits


def _unused_after(body: Body, reserved: int) -> int:
    for statement in body:
        if isinstance(statement, Reserve):
            if reserved:
                raise CheckError("random words are reserved and not used")
            reserved = statement.words
        elif statement.random_words <= reserved:
            reserved -= statement.random_words
        elif isinstance(statement, Block) or reserved:
            raise CheckError("random words are drawn that were not reserved")
        else:
            assert isinstance(statement, Loop | Call)
            inner = statement.body if isinstance(statement, Loop) else statement.routine.body
            reserved = _unused_after(inner, 0)
    return reserved


def _name(kind: _Kind) -> str:
    return f"share {kind}" if isinstance(kind, int) else kind
