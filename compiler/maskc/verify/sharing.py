"""Check the discipline of a share program.

Linear code stays within one share index. Two indices meet only in a product, which is added to a
random word before anything else. Each random word goes into exactly two sums, and is reserved
before it is drawn. This does not prove a gadget secure; it catches code that is not the gadget.
"""

from __future__ import annotations

from collections import Counter

from maskc.errors import CheckError
from maskc.ir.shares import (
    PUBLIC,
    PUBLIC_SCRATCH,
    TABLE,
    WORD_BYTES,
    Block,
    Body,
    Call,
    Loop,
    Reserve,
    ShareOp,
    ShareProgram,
    Step,
    port_area,
    walk,
)

# What a value is, if not the index of a share.
_PUBLIC, _CROSS, _MASK = "a public value", "a product of two shares", "a masked sum"
_Kind = int | str


def check_sharing(program: ShareProgram) -> None:
    ports = program.words.circuit.ports.values()
    public = {PUBLIC, PUBLIC_SCRATCH, TABLE, *(port_area(p.name) for p in ports if not p.secret)}
    statements = (s for function in program.functions.values() for s in walk(function.body))
    for block in dict.fromkeys(s for s in statements if isinstance(s, Block)):
        check_block(block, program.shares, public)
    for function in program.functions.values():
        if _unused_after(function.body, 0):
            raise CheckError(f"'{function.name}' reserves random words that it does not use")


def check_block(block: Block, shares: int, public_areas: set[str]) -> None:
    kinds: list[_Kind] = []
    for step in block.steps:
        operands = [kinds[operand] for operand in step.operands]
        if step.place is None:
            kinds.append(_combine(step, operands))
            continue
        public = step.place.area in public_areas
        kinds.append(_PUBLIC if public else step.place.offset // WORD_BYTES % shares)
        if step.op is ShareOp.STORE and operands[0] not in (_PUBLIC, kinds[-1]):
            raise _violation(step, f"{_name(operands[0])} is stored as {_name(kinds[-1])}")
    uses = Counter(operand for step in block.steps for operand in step.operands)
    for index, step in enumerate(block.steps):
        if step.op is ShareOp.RANDOM and uses[index] != 2:
            raise _violation(step, f"a random word is used {uses[index]} times")


def _combine(step: Step, operands: list[_Kind]) -> _Kind:
    if step.op is ShareOp.RANDOM:
        return _MASK
    kinds = set(operands) - {_PUBLIC}
    indices = [kind for kind in kinds if isinstance(kind, int)]
    if len(kinds) == len(indices) <= 1:
        return indices[0] if indices else _PUBLIC
    if step.op is ShareOp.AND and len(indices) == 2:
        return _CROSS
    if step.op is ShareOp.XOR and _MASK in kinds and len(kinds) == 2:
        return indices[0] if indices else _MASK
    raise _violation(step, f"{' and '.join(map(_name, operands))} meet in {step.op.value}")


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


def _violation(step: Step, what: str) -> CheckError:
    return CheckError(f"{what} ({step.origin.span or step.origin.role})")
