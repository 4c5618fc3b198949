"""Instructions as assembly text, and users' text as comments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from maskc.backend.code import Op
from maskc.backend.halves import cells
from maskc.backend.listing import Label, Note
from maskc.ir.shares import Origin
from maskc.support.templating import comment_text

_COMMENT_COLUMN = 36
_LONGEST_QUOTE = 60


def instruction_text(op: Op, registers: Mapping[int, str]) -> str:
    sources = [registers[source] for source in op.sources]
    halves = [""] if op.result is None else [registers[cell] for cell in cells(op.result)]
    syntax = op.opcode.stepping if op.writeback else op.opcode.syntax
    return ((op.narrow and op.opcode.short) or syntax).format(
        *sources,
        d="" if op.result is None else registers[op.result],
        d_low=halves[0],
        d_high=halves[-1],
        first_low=registers[cells(op.sources[0])[0]] if "first_low" in op.opcode.syntax else "",
        k=op.immediate,
        low=op.immediate & 0xFFFF,
        high=op.immediate >> 16,
        w=".n" if op.narrow else ".w",
        label=op.label,
        list=", ".join(sources),
    )


def assembly_lines(
    lines: Iterable[Op | Label | Note], registers: Mapping[int, str]
) -> Iterator[str]:
    """Lines with comments: a load or store names its place, and others each new source line."""
    origin = None
    for line in lines:
        if isinstance(line, Label):
            yield f"{line.name}:"
        elif isinstance(line, Note):
            yield f"    /* {comment_text(line.text)} */"
        else:
            comment = ""
            if line.clears:
                comment = "clear"
            elif line.place:
                comment = line.place.area[1:] if line.place.is_cursor else str(line.place)
            elif line.origin and (line.origin != origin or line.label):
                origin, comment = line.origin, _describe(line.origin)
            text = "    " + instruction_text(line, registers).replace("\n", "\n    ")
            yield f"{text:<{_COMMENT_COLUMN}} /* {comment_text(comment)} */" if comment else text
            yield from (f"    {directive}" for directive in line.unwinding)


def _describe(origin: Origin) -> str:
    if origin.span is None:
        return origin.role
    line = origin.span.line_text
    start = 0 if origin.span.column < _LONGEST_QUOTE else origin.span.column - _LONGEST_QUOTE // 2
    quote = " ".join(line[start : start + 2 * _LONGEST_QUOTE].split())[:_LONGEST_QUOTE]
    return f"{origin.span.label}, {origin.role}: {quote}"
