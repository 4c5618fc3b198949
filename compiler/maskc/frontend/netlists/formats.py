"""Tell the formats apart by how a text starts."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import PurePath

from maskc.errors import SourceError
from maskc.frontend.netlists.lines import words_by_line
from maskc.frontend.netlists.positions import Positions
from maskc.ir.source import Source

FORMATS = {
    "slp": "NIST SLP",
    "peralta": "Peralta-style program",
    "bristol-fashion": "Bristol Fashion",
    "bristol-old": "old Bristol format",
    "yosys-json": "Yosys JSON",
    "blif": "BLIF",
    "usuba": "Usuba table",
    "verilog": "Verilog",
}
"""Builds keep these keys."""

_COMMENTS = re.compile(r"(?:\s++|#.*+|//.*+|/\*(?s:.*?)\*/|\(\*(?s:.*?)\*\))*+")
_OPENINGS = {
    "yosys-json": r"\{",
    "blif": r"\.[a-z]",
    "slp": r"begin\s+(circuit|slp)\b|(in|out)puts\s*:\s*\w+:\w",
    "peralta": r"[0-9]+\s+(gate|input|output)s?\b|(in|out)puts\b|begin\b|\w+(\[[0-9]+\])?\s*=",
    "bristol-fashion": r"[0-9]+\b",
    "usuba": r"(_\w+\s+)*(table(\s*\[\])?\s+\w+\s*\([^)]*\)\s*returns|node|perm)\b|_\w+\s+table\b",
    "verilog": r"`\w|(macro)?module\b|(package|primitive|typedef|interface)\b",
}
_LANGUAGE = re.compile(r"(import|const|fn|export|test|assert)\b")


def detect_format(source: Source) -> str | None:
    """None for maskc's own language."""
    comments = _COMMENTS.match(source.text)
    start = comments.end() if comments else 0
    named_mc = PurePath(source.label).suffix.lower() == ".mc"
    for name, opening in _OPENINGS.items():
        found = re.compile(opening, re.IGNORECASE).match(source.text, start)
        # A statement outside a function is a slip in a `.mc` file, not a program without a header.
        if found and not (named_mc and found[0].endswith("=")):
            return _which_bristol(source) if name == "bristol-fashion" else name
    if named_mc or _LANGUAGE.match(source.text, start):
        return None
    empty = start == len(source.text)
    message = (
        "this file holds no circuit" if empty else "this file is in no format that maskc reads"
    )
    hint = f"the formats are .mc, {', '.join(FORMATS.values())}"
    raise SourceError(Positions(source).span(0 if empty else start), message, hint)


def _which_bristol(source: Source) -> str:
    """The third line has the outputs in one format, and a gate in the other."""
    header = [words for _, words in islice(words_by_line(source), 3)]
    if len(header) == 3:
        return "bristol-fashion" if header[2][-1].isdigit() else "bristol-old"
    return "bristol-old" if len(header) == 2 and header[0][0] == "0" else "bristol-fashion"
