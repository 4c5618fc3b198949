"""What each line of the source costs in one call of an export."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from maskc.backend.code import Op
from maskc.backend.listing import Item, Jump, Procedure, Repeat
from maskc.backend.target import Clock
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import Block, Body, Call, Loop, Origin, ShareOp
from maskc.output.report import ExportReport, LineCost, duration
from maskc.support.source import NOWHERE, Span

_Line = Span
"""The first column of a line."""


def profile(procedure: Procedure, body: Body, clock: Clock, costs: ExportReport) -> list[LineCost]:
    """The lines in order, and last what belongs to none. Each column adds up to the report's."""
    time, code, random = Counter[_Line](), Counter[_Line](), Counter[_Line]()
    for line, cycles in _times(procedure.items, clock, NOWHERE):
        time[line] += cycles
    for line, op in (each for part in procedure.reachable() for each in _owners(part.items)):
        code[line] += op.size
    for line, size in _draws(body, NOWHERE):
        random[line] += size
    totals = duration(costs), costs["random_bytes"], costs["code_bytes"]
    for column, total in zip((time, random, code), totals, strict=True):
        column[NOWHERE] += total - column.total()
    lines = sorted(time | code | random, key=lambda s: (s == NOWHERE, s.source.label, s.line))
    return [
        LineCost(
            file=line.source.label or None,
            line=line.line or None,
            text=line.line_text.strip(),
            duration=time[line],
            random_words=-(-random[line] // WORD_BYTES),
            code_bytes=code[line],
        )
        for line in lines
    ]


def _line(origin: Origin | None, otherwise: _Line) -> _Line:
    span = origin.span if origin else None
    return Span(span.source, span.line, 1) if span and span.line else otherwise


def _runs(items: list[Item], caller: _Line) -> Iterator[list[tuple[_Line, Op]] | Repeat | Jump]:
    """Straight code, loops and calls. A load or a clear belongs to the instruction that it serves,
    which is the next one with a line."""
    for is_straight, found in groupby(items, lambda item: isinstance(item, Op)):
        if not is_straight:
            yield from (item for item in found if isinstance(item, Repeat | Jump))
            continue
        owned, line = [], caller
        for op in reversed([item for item in found if isinstance(item, Op)]):
            owned.append((line := _line(op.origin, line), op))
        yield owned[::-1]


def _owners(items: list[Item]) -> Iterator[tuple[_Line, Op]]:
    for run in _runs(items, NOWHERE):
        if isinstance(run, Repeat):
            yield from _owners(run.body)
        elif isinstance(run, list):
            yield from run


def _times(items: list[Item], clock: Clock, caller: _Line) -> Iterator[tuple[_Line, int]]:
    """A gadget that is called takes its time from the line that calls it."""
    state = clock.start
    for run in _runs(items, caller):
        if isinstance(run, Repeat):
            yield from ((line, run.turns * n) for line, n in _times(run.body, clock, caller))
        elif isinstance(run, Jump):
            yield from _times(run.callee.items, clock, _line(run.op.origin, caller))
        else:
            for line, ops in groupby(run, lambda each: each[0]):
                cycles, state = clock.run(state, [op for _, op in ops], False)
                yield line, cycles


def _draws(body: Body, caller: _Line) -> Iterator[tuple[_Line, int]]:
    for statement in body:
        if isinstance(statement, Block):
            draws = (step for step in statement.steps if step.op is ShareOp.RANDOM)
            yield from ((_line(step.origin, caller), step.value) for step in draws)
        elif isinstance(statement, Loop):
            yield from ((line, statement.count * n) for line, n in _draws(statement.body, caller))
        elif isinstance(statement, Call):
            yield from _draws(statement.routine.body, _line(statement.origin, caller))
