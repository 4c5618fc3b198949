"""Turn a sequence of statements that repeats into a loop."""

from __future__ import annotations

from functools import cache

from maskc.ir.shares import Block, Body, Loop, Statement

_LONGEST_PERIOD = 128


def reroll(body: Body) -> Body:
    while len(rolled := _roll_once(body)) < len(body):
        body = rolled
    return body


def repeated(turns: int, body: Body, unit: str) -> Body:
    return (Loop(turns, body, f"{turns} {unit}"),) if turns > 1 else body * turns


@cache
def advance(moves: tuple[tuple[str, int], ...]) -> Body:
    """Move cursors. Equal moves are one object, so that `reroll` sees them repeat."""
    return (Block((), moves),) if moves else ()


def _roll_once(body: Body) -> Body:
    numbers: dict[Statement, int] = {}
    codes = [numbers.setdefault(statement, len(numbers)) for statement in body]
    result: list[Statement] = []
    start = 0
    while start < len(body):
        period, turns = _best_repeat(codes, start)
        if turns > 1:
            result.append(Loop(turns, reroll(body[start : start + period]), f"{turns} turns"))
        else:
            result.append(body[start])
        start += period * turns
    return tuple(result)


def _best_repeat(codes: list[int], start: int) -> tuple[int, int]:
    """The period and count of the repeat at `start` that saves the most statements."""
    best, saved = (1, 1), 0
    for period in range(1, min(_LONGEST_PERIOD, (len(codes) - start) // 2) + 1):
        end = start + period
        while end < len(codes) and codes[end] == codes[end - period]:
            end += 1
        turns = (end - start) // period
        if period * (turns - 1) > saved:
            best, saved = (period, turns), period * (turns - 1)
    return best
