"""Results as JUnit XML, which CI servers display."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from maskc.errors import MaskcError, printable
from maskc.staging import Change, apply_changes, sweep

FAILURE, ERROR = "failure", "error"
_HINT = "choose another file with --junit"


class Case(NamedTuple):
    group: str
    name: str
    complaints: Sequence[str] = ()
    """Lines. With none, the case has passed."""
    kind: str = FAILURE


def check_junit_path(path: Path) -> None:
    """A slip on the command line must not cost a source or an output."""
    try:
        if os.path.lexists(path):
            data = path.read_bytes() if path.is_file() else None
            if data is None or (data and b"<testsuite" not in data[:1000]):
                raise MaskcError(f"'{path}' exists, and is not a JUnit report", _HINT)
    except OSError as error:
        raise MaskcError(f"cannot read '{path}': {error.strerror}", _HINT) from None


def write_junit(path: Path, cases: Sequence[Case]) -> None:
    check_junit_path(path)
    sweep(path.parent)
    apply_changes([Change(path, junit_text(cases))], _HINT)


def junit_text(cases: Sequence[Case]) -> str:
    """All text goes through `printable`, since XML cannot hold most control characters."""
    kinds = [case.kind for case in cases if case.complaints]
    counts = {"tests": len(cases), "failures": kinds.count(FAILURE), "errors": kinds.count(ERROR)}
    totals = {"name": "maskc build"} | {key: str(count) for key, count in counts.items()}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for case in cases:
        names = {"classname": printable(case.group), "name": printable(case.name)}
        element = ElementTree.SubElement(suite, "testcase", names)
        if lines := list(map(printable, case.complaints)):
            ElementTree.SubElement(element, case.kind, message=lines[0]).text = "\n".join(lines)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
