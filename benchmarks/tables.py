"""Tables in Markdown, and the costs of builds that fill them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from benchmarks.builds import report_of

Pieces = dict[str, str]
"""Markdown, by its name in the template."""


class Costs(NamedTuple):
    """What an export alone costs. Cycles, instructions and random bytes are for a block."""

    cycles: int | None
    """None on a target with no timing model."""
    instructions: int
    random_bytes: int
    code_bytes: int
    stack_bytes: int
    scheme: str
    security: dict[str, Any]


def costs(circuit: str, export: str = "encrypt", **options: Any) -> Costs:
    """Under `isw` unless a scheme is given, so that the rows of a table compare."""
    report = report_of(circuit, **{"scheme": "isw", **options})
    call, blocks = report["exports"][export], report["blocks"]
    return Costs(
        cycles=None if call["cycles"] is None else round(call["cycles"] / blocks),
        instructions=round(call["instructions"] / blocks),
        random_bytes=round(call["random_bytes"] / blocks),
        code_bytes=call["code_bytes"],
        stack_bytes=call["stack_bytes"],
        scheme=report["scheme"],
        security=report["security"],
    )


def table(headings: str, rows: Iterable[Sequence[object]]) -> str:
    """`headings` are separated by `|`. Columns of numbers are aligned right, and None is blank."""
    rows = list(rows)
    columns = zip(*rows, strict=True)
    rules = ["---" if any(isinstance(cell, str) for cell in each) else "--:" for each in columns]
    lines = [headings.split("|"), rules, *rows]
    return "\n".join(f"|{'|'.join(map(_cell, line))}|" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.1f}"
    return "" if value is None else str(value)
