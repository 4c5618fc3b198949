"""The result of a compile, and how it gets to disk."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from maskc.backend.report import Report
from maskc.ir.circuit import Circuit
from maskc.staging import Change, apply_changes, holds, sweep


@dataclass(frozen=True)
class Build:
    name: str
    circuit: Circuit = field(repr=False)
    report: Report = field(repr=False)
    files: dict[str, str] = field(repr=False)
    """Text by file name."""
    paced_cycles: Callable[[str, int], int] = field(repr=False, compare=False)
    """The modelled cycles of a call of an export, if a random word takes that many cycles.

    Raises a `MaskcError` on a target with no timing model.
    """
    companions: tuple[Build, ...] = field(default=(), repr=False)
    """Other builds that its mode calls. Their files are among `files`."""

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Files that differ are replaced, and only once all the new ones are complete."""
        texts = {Path(folder) / name: text for name, text in self.files.items()}
        sweep(Path(folder))
        changes = [Change(path, text) for path, text in texts.items() if not holds(path, text)]
        apply_changes(changes, "choose a folder that can be written with -o")
        return list(texts)
