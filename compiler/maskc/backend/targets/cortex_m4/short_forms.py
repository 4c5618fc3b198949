"""Use 16-bit encodings, and keep the other instructions on word boundaries.

After an odd number of 16-bit instructions, a 32-bit one straddles a fetch word. Three of those in a
row cost a cycle, and so does one at a branch target.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from maskc.backend.code import Op
from maskc.backend.listing import Item, Note
from maskc.backend.targets.thumb import instructions as thumb


def shorten_pairs(
    ops: list[Op], is_allowed: Callable[[list[Op], int], bool] = lambda ops, index: True
) -> list[Op]:
    """Shorten in pairs at most two instructions apart. Hardening may forbid one, by its index."""
    waiting = None
    for index, op in enumerate(ops):
        if op.narrow:
            waiting = None
        if op.narrow or not (_has_short_form(op) and is_allowed(ops, index)):
            continue
        if waiting is not None and sum(o.size for o in ops[waiting + 1 : index][:3]) <= 8:
            ops[waiting].narrow = True  # ask again, since that changes what the second may do
            ops[waiting].narrow = op.narrow = is_allowed(ops, index)
        waiting = None if op.narrow else index
    return ops


def shorten_runs(items: list[Item]) -> list[Item]:
    """Shorten pairs between labels and branches."""
    lines = (item for item in items if not isinstance(item, Note))
    for is_straight, run in groupby(lines, lambda item: isinstance(item, Op)):
        if is_straight:
            shorten_pairs([op for op in run if isinstance(op, Op)])
    return items


def shorten_all(items: list[Item]) -> list[Item]:
    """For code that seldom runs, and whose conditional branches go no further than its end."""
    for op in (item for item in items if isinstance(item, Op)):
        op.narrow = _has_short_form(op) or op.opcode in thumb.CONDITIONAL
    return items


def _has_short_form(op: Op) -> bool:
    """`movs` is left out: on some cores it reads the register that it is to overwrite."""
    if op.opcode in (thumb.ADDW, thumb.SUBW) and op.sources == (thumb.SP,):
        if op.result == thumb.SP:
            return op.immediate < 512
        is_low = op.result is not None and op.result < 8
        return op.opcode is thumb.ADDW and is_low and op.immediate < 1024 and not op.immediate % 4
    if op.opcode is thumb.SUBS:
        return op.result == op.sources[0] < 8 and op.immediate < 256
    if op.opcode in (thumb.SUB, thumb.CMP, thumb.CMP_IMMEDIATE):
        return max(op.result or 0, *op.sources) < 8 and op.immediate < 8
    if op.opcode not in (thumb.LDR, thumb.STR):
        return False
    data = op.sources[0] if op.result is None else op.result
    if op.sources[-1] == thumb.SP:
        return data < 8 and op.immediate < 1024
    return data < 8 and op.sources[-1] < 8 and op.immediate < 128
