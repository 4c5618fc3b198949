"""Source files and places in them. Every stage keeps these, down to the assembly's comments."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    """The name in diagnostics: the file as the user would open it."""
    label: str
    """The name in generated files, which is the same wherever the sources are kept."""
    text: str = field(repr=False)
    is_stored: bool = False
    """Whether it comes from a build folder, and so has been compiled before."""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


class Span(NamedTuple):
    """Some characters of one line. Lines and columns count from 1."""

    source: Source
    line: int
    column: int
    length: int = 1
    part: int = 0
    """Tells apart the gates that one piece of text makes, so that each can have its own refresh."""

    @property
    def line_text(self) -> str:
        return self.source.lines[self.line - 1]

    @property
    def label(self) -> str:
        return f"{self.source.label}:{self.line}"

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"


NOWHERE = Span(Source("", "", ""), 0, 0)
"""The place of what the compiler makes up."""
