"""Read a TOML file into a declared structure, so that an error can point at a key."""

from __future__ import annotations

import re
import tomllib
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from maskc.frontend.files import read_source
from maskc.support.documents import Mistake, UnknownKey, validate
from maskc.support.errors import MaskcError, SourceError
from maskc.support.source import Source, Span

_MAX_BYTES = 1 << 20
_TYPE_NAMES: dict[type, str] = {
    str: "a string",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}
_SPELLINGS: dict[type, str] = {
    str: '{key} = "..."',
    int: "plain digits, with no quotes or decimal point",
    bool: "{key} = true",
    list: '{key} = ["..."]',
    dict: "{key}.NAME = ..., or in a section whose header has single brackets",
}
KeyPath = tuple[str, ...]
_Structure = TypeVar("_Structure")


def read_toml(
    path: Path,
    label: str,
    structure: type[_Structure],
    explained: Callable[[Mistake, KeyPath], tuple[str, str]],
) -> tuple[Source, _Structure]:
    source = read_source(path, label, _MAX_BYTES)
    try:
        return source, validate(structure, tomllib.loads(source.text))
    except Mistake as mistake:
        keys = tuple(key for key in mistake.path if isinstance(key, str))
        raise SourceError(find_key(source, keys), *explained(mistake, keys)) from None
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(source, str(error)) from None
    except (RecursionError, ValueError):
        message = f"'{path}' nests too deeply, or has a number that is too long"
        raise MaskcError(message, "check that it is the right file") from None


def find_key(source: Source, path: KeyPath) -> Span:
    """The first mention of a key that the text has. `tomllib` gives no positions, so bisect."""
    if not path:
        return Span(source, 1, 1)
    counts = range(len(source.lines) + 1)

    def is_defined(count: int) -> bool:
        value = _first_valid(source, counts[count:])
        for key in path:
            if isinstance(value, list):  # a key within it is sought on its first line
                return True
            if key not in value:
                return False
            value = value[key]
        return True

    # The statement that holds this line defines the key, and the line before ends another.
    first = bisect_left(counts, True, key=is_defined)
    if first not in counts:  # it is missing, so its table is to blame
        return find_key(source, path[:-1])
    return _within_statement(source, first, path)


def _first_valid(source: Source, counts: Iterable[int]) -> Any:
    """Parse the first prefix, of so many lines, that does not end inside a statement."""
    for count in counts:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads("\n".join(source.lines[:count]))
    return {}


def _within_statement(source: Source, line: int, path: KeyPath) -> Span:
    text = source.lines[line - 1]
    found, position = Span(source, line, 1, len(text)), 0
    for key in path:  # the first few may be in a table's header, further up
        pattern = re.compile(rf"""(?<![\w-])(["']?){re.escape(key)}\1(?=\s*[=.\]])""")
        if match := pattern.search(text, position):
            found, position = Span(source, line, match.start() + 1, len(match[0])), match.end()
    return found


def explain(mistake: Mistake, keys: KeyPath) -> tuple[str, str]:
    """A message and a hint, in the terms of TOML."""
    *table, key = keys
    if isinstance(mistake, UnknownKey):
        place = f"in [{'.'.join(table)}]" if table else "at the top of the file"
        return f"there is no key '{key}' {place}", mistake.hint
    if mistake.expected is None:
        return f"'{key}' {mistake.cause}", mistake.hint or "the manual has an example"
    if mistake.expected is type(mistake.found):
        return f"'{key}' is negative", "give a whole number, 0 or more"
    if isinstance(mistake.path[-1], int):
        if mistake.expected is dict:
            return f"'{key}' must be a list of tables", "put each in braces"
        return f"'{key}' must be a list of strings", "put each in quotes"
    found = _TYPE_NAMES.get(type(mistake.found), "a date or time")
    hint = f"write it as {_SPELLINGS[mistake.expected].format(key=key)}"
    return f"'{key}' must be {_TYPE_NAMES[mistake.expected]}, but is {found}", hint


def _syntax_error(source: Source, report: str) -> SourceError:
    cause, _, place = report.rpartition(" (at ")
    if numbers := re.findall(r"\d+", place):
        span = Span(source, int(numbers[0]), int(numbers[1]))
    else:
        lines = source.text.rstrip().split("\n")
        span = Span(source, len(lines), len(lines[-1]) + 1)
    if "\\" in span.line_text:
        hint = "write paths with /, on Windows too"
    elif "overwrite" in cause or "twice" in cause or "Duplicate" in cause:
        hint = "this is already defined; remove or rename one of the two"
    elif not span.line_text.partition("#")[0].isascii():
        hint = "use plain quotes and spaces, and not those of a word processor"
    else:
        hint = 'a line is [table], key = "text" or key = 42, and a comment starts with #'
    return SourceError(span, f"this is not TOML: {cause[:1].lower()}{cause[1:]}", hint)
