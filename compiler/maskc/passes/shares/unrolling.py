"""Decide for a function whether gadgets are called, and whether linear code loops over shares.

For speed, each is unrolled as long as it fits a budget. For size, each is rolled wherever an
estimate says that this saves code.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from maskc.ir.shares import Block, Routine, ShareOp
from maskc.ir.words import WordOp
from maskc.passes.shares.frame_slots import Task, TaskRun
from maskc.passes.shares.gadget_code import gadget_routine
from maskc.passes.shares.stages import Style

# For speed: the instructions that a function may spend on unrolling; and the instructions of a
# gadget, and the share count, up to which it unrolls regardless.
_INLINE_GADGETS, _ALWAYS_INLINE = 4000, 42
_UNROLLED_SHARES, _ALWAYS_UNROLLED = 7000, 3
# For size, in instructions: a call; what it adds for each share, whose values then pass through
# memory; and a loop, likewise.
_CALL, _CALL_A_SHARE, _LOOP = 4, 5, 40
_LONG_FUNCTION = 128
"""The runs of tasks beside which a few loops cost no time to speak of."""


def choose_style(tasks: Sequence[Task], style: Style) -> Style:
    """Complete `style`, which says whether speed or size is favoured."""
    words = [
        word
        for task in tasks
        for word in task.words
        if word.secret and word.op not in (WordOp.RESULT, WordOp.MODULAR)
    ]
    ops = Counter(word.op for word in words if not word.op.is_gadget)
    gadgets = Counter(style.code(word) for word in words if word.op.is_gadget and not word.map)
    sizes = {code: instructions(gadget_routine(code)) for code in gadgets}
    gadget_code = sum(size * gadgets[code] for code, size in sizes.items())
    free_rotations = 0 if style.design.register.vector else ops[WordOp.ROTATE]
    shares = style.design.registers
    linear_code = 3 * shares * (ops.total() - free_rotations) // 2
    if style.small:
        loops = linear_code - linear_code // shares > _LOOP * (len(tasks) + gadgets.total() // 4)
        call = _CALL + _CALL_A_SHARE * (1 if loops else shares)
        calls = sum(sizes.values()) + call * gadgets.total() < gadget_code
        calls |= any(map(style.is_tiled, gadgets))
    else:
        calls = gadget_code > _INLINE_GADGETS and max(sizes.values(), default=0) > _ALWAYS_INLINE
        loops = linear_code > _UNROLLED_SHARES and shares > _ALWAYS_UNROLLED
    paired = any(word.paired for word in words)
    return style._replace(call_gadgets=calls and not paired, loop_over_shares=loops)


def seldom_run(runs: Sequence[TaskRun], style: Style, compact: bool) -> list[Task]:
    """The linear tasks that loop over shares to save code: all those of a compact export, and
    those that run once in a long function."""
    counts = Counter(run.task for run in runs)
    if style.design.registers == 1 or not (compact or len(runs) >= _LONG_FUNCTION):
        return []
    linear = (task for task in counts if not any(word.op.is_gadget for word in task.words))
    large = (task for task in linear if len(task.words) + len(task.writes) >= _LOOP)
    return [task for task in large if compact or counts[task] == 1]


def instructions(gadget: Routine) -> int:
    """Estimate a gadget's size. Constants are free, and so are rotations on a scalar core."""
    [block] = (statement for statement in gadget.body if isinstance(statement, Block))
    free = {ShareOp.CONSTANT} if block.register.vector else {ShareOp.CONSTANT, ShareOp.ROTATE}
    return sum(step.op not in free for step in block.steps)
