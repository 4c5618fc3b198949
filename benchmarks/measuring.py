"""Run maskc as a user does, note what that takes, and print tables in Markdown."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Measured(NamedTuple):
    report: dict[str, Any]
    export: str
    effort: str
    """What it took to compile."""

    def cost(self, key: str) -> int:
        return int(self.report["exports"][self.export][key])

    def per_block(self, key: str = "cycles") -> int:
        return round(self.cost(key) / int(self.report["blocks"]))


def timed(*arguments: str) -> str:
    """The processor time and the memory that a command takes, with the tools that it runs."""
    command = [sys.executable, "-m", "maskc", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"maskc {' '.join(arguments)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {peak_bytes >> 20} MiB"


@cache
def measure(arguments: str, export: str = "encrypt") -> Measured:
    """`arguments` are those of `maskc compile`, and begin with a built-in circuit."""
    with tempfile.TemporaryDirectory() as folder:
        effort = timed("compile", *arguments.split(), "-o", folder)
        report = json.loads(Path(folder, f"{arguments.split()[0]}.json").read_text())
    return Measured(report, export, effort)


def effort_to_verify(arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        timed("compile", *arguments.split(), "-o", folder)
        return timed("verify", folder)


def row(*cells: object) -> None:
    texts = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def table(headings: Sequence[str], cells: Callable[[T], Sequence[object]], of: Iterable[T]) -> None:
    """A row for each, made in parallel. A heading that begins with `<` is of a column of text."""
    row(*(heading.removeprefix("<") for heading in headings))
    row(*("---" if heading.startswith("<") else "--:" for heading in headings))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for each in pool.map(cells, of):
            row(*each)
    print()
