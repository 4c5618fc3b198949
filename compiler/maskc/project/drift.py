"""Drift: how an output folder differs from a fresh build, as `maskc build --check` reports it."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterator, Sequence
from itertools import islice

from maskc.project.folders import Folder
from maskc.project.records import MANIFEST
from maskc.project.results import CHANGED, LINE_ENDINGS, MISSING, RECORD, STALE, Problem
from maskc.support.errors import plural

_MOST_LINES = 12
_WIDTH = 90
_COMPARED_LINES = 300
"""difflib takes quadratic time on assembly, and only the first differences are shown."""


def build_drift(folder: Folder, build: str) -> list[Problem]:
    """The files of one build that differ. Its report comes first, since its figures say most."""
    compiled = folder.builds[build]
    files = sorted(compiled.files, key=lambda file: file != f"{compiled.report['name']}.json")
    return [_difference(folder, file) for file in files if not folder.is_current(file)]


def folder_drift(folder: Folder) -> Iterator[Problem]:
    yield from (stale_problem(folder, file) for file in folder.stale)
    # A file that differs also outdates the manifest, which is then not worth a line.
    explained = folder.stale or not all(map(folder.is_current, folder.wanted))
    if folder.manifest != folder.next_manifest and not explained:
        state = "out of date" if folder.manifest else "missing"
        yield Problem(RECORD, folder.path / MANIFEST, f"this record of the outputs is {state}")


def stale_problem(folder: Folder, file: str) -> Problem:
    message = "stale: no listed build makes it any more"
    if not folder.is_intact(file):
        message += ", but it was edited, so delete or move it yourself"
    return Problem(STALE, folder.path / file, message)


def _difference(folder: Folder, file: str) -> Problem:
    path, new = folder.path / file, folder.wanted[file]
    if file not in folder.found:
        return Problem(MISSING, path, "missing")
    if (data := folder.found[file]) is None:
        return Problem(CHANGED, path, "not a regular file")
    old = data.decode(errors="replace").replace("\r\n", "\n")
    if old == new:
        return Problem(LINE_ENDINGS, path, "differs only in having CRLF line endings")
    if folder.is_intact(file):
        message = "out of date"
    elif folder.is_recorded(file):
        message = "edited since it was built"
    else:
        message = "differs, and is not on record as an output"
    if file.endswith(".json") and (changes := value_changes(old, new)):
        return Problem(CHANGED, path, message, details=tuple(changes))
    line, diff = line_changes(old, new)
    return Problem(CHANGED, path, message, line, tuple(diff))


def value_changes(old: str, new: str) -> list[str]:
    """The values that differ between two JSON texts. There are none if either is not JSON."""
    try:
        changes = list(_changed_values(json.loads(old), json.loads(new), ()))
    except (ValueError, RecursionError):
        return []
    # The claim and the costs come before the details that follow from them.
    changes.sort(key=lambda change: _is_detail(change[0]))
    lines = [f"{'.'.join(path)[:_WIDTH]}: {_change(*values)}" for path, *values in changes]
    if rest := lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = [f"and {plural(len(rest), 'more value')}"]
    return lines


def _is_detail(path: tuple[str, ...]) -> bool:
    if path[:1] == ("exports",):
        return path[2:] != ("total", "cost") and (len(path) > 3 or path[2:] == ("cost",))
    return len(path) > 3 or path[:1] not in (("security",), ("random_cost",), ("flash_bytes",))


def line_changes(old: str, new: str) -> tuple[int, list[str]]:
    """The first line that differs, and a diff from there."""
    before, after = old.split("\n"), new.split("\n")
    same = _common_start(before, after)
    if old.rstrip("\n") == new.rstrip("\n"):
        return same, ["only the newlines at the end differ"]
    end = _common_start(before[same:][::-1], after[same:][::-1])
    removed, added = before[same : len(before) - end], after[same : len(after) - end]
    lines = list(islice(_diff(removed, added, same), _MOST_LINES + 1))
    if lines[_MOST_LINES:] or removed[_COMPARED_LINES:] or added[_COMPARED_LINES:]:
        sizes = f"{plural(len(before) - 1, 'line')} in the folder, {len(after) - 1:,} when built"
        lines[_MOST_LINES:] = [f"... ({sizes})"]
    return same + 1, lines


def _diff(before: Sequence[str], after: Sequence[str], start: int) -> Iterator[str]:
    old, new = before[:_COMPARED_LINES], after[:_COMPARED_LINES]
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        at_the_cut = _COMPARED_LINES in (old_end, new_end)  # truncation alone may cause it
        if kind == "equal" or (at_the_cut and (old_start or new_start)):
            continue
        removed, added = old[old_start:old_end], new[new_start:new_end]
        column = _common_start(removed[0], added[0]) if removed and added else 0
        if old_start or new_start:
            yield f"@@ line {start + old_start + 1}"
        for sign, lines in (("-", removed), ("+", added)):
            for number, line in enumerate(lines[: _MOST_LINES // 3]):
                yield f"{sign} {_excerpt(line, 0 if number else column, _WIDTH)}"
            if rest := lines[_MOST_LINES // 3 :]:
                yield f"{sign} ... and {plural(len(rest), 'more line')}"


def _changed_values(
    old: object, new: object, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], object, object]]:
    if isinstance(old, list) and isinstance(new, list) and any(isinstance(v, dict) for v in new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            yield from _changed_values(old.get(key, ...), new.get(key, ...), (*path, str(key)))
    elif old != new:
        yield path, old, new


def _change(old: object, new: object) -> str:
    if type(old) is int and type(new) is int and max(abs(old), abs(new)) < 1 << 64:
        return f"{old:,} -> {new:,}" + (f" ({new / old - 1:+.1%})" if old >= 100 else "")
    texts = ["nothing" if value is ... else json.dumps(value) for value in (old, new)]
    column = _common_start(*texts)
    return " -> ".join(_excerpt(text, column, _WIDTH // 2) for text in texts)


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    unequal = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def _excerpt(text: str, column: int, width: int) -> str:
    start = max(0, min(column - width // 3, len(text) - width))
    before = "..." if start else ""
    after = "..." if start + width < len(text) else ""
    return before + text[start : start + width] + after
