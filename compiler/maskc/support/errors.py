"""What can go wrong, and how it is told to the user."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from maskc.support.source import Span

_LONGEST_QUOTE = 160


class MaskcError(Exception):
    """Bad input or usage: `message` names the cause and `hint` a way out."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"error: {printable(self.message)}\nhint: {printable(self.hint)}"


class SourceError(MaskcError):
    """A mistake at a known place in a source file."""

    def __init__(self, span: Span, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.args = (span, message, hint)
        self.span = span
        self.notes: list[tuple[Span, str]] = []

    def __str__(self) -> str:
        start = max(0, self.span.column - 1 - _LONGEST_QUOTE // 2)
        line = self.span.line_text[start : start + _LONGEST_QUOTE]
        before = line[: self.span.column - 1 - start]
        # Tabs are kept so that the caret lines up at any tab width.
        indent = "".join(c if c == "\t" else " " for c in printable(before))
        carets = "^" * max(1, min(self.span.length, len(line) - len(before)))
        lines = [
            f"{self.span}: error: {self.message}",
            line,
            f"{indent}{carets} {self.hint}",
            *(f"{span}: note: {note}" for span, note in self.notes),
        ]
        return "\n".join(map(printable, lines))


class RefutationError(SourceError):
    """An `assert` or a `test` in a source is false. This is a failed check, and not bad input."""


class AuthenticationError(MaskcError):
    """The tag of a GCM message is wrong. This is a failed check, and not bad input."""


class CheckError(Exception):
    """A checker rejected the compiler's own work, or emitted code misbehaved: a bug in maskc."""


def printable(text: str) -> str:
    """Escape control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in text)


def suggest(wrong: str, known: Iterable[str], otherwise: str) -> str:
    close = difflib.get_close_matches(wrong, sorted(known), n=1)
    return f"did you mean '{close[0]}'?" if close else otherwise


def plural(count: int, noun: str) -> str:
    ending = "es" if noun.endswith(("sh", "x")) else "s"
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}{ending}"
