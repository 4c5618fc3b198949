"""The result of a compile, and how it gets to disk."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from maskc.ir.circuit import Circuit
from maskc.output.marks import is_build_file
from maskc.output.report import LineCost, Report
from maskc.support.write_files import write_files


@dataclass(frozen=True)
class Build:
    name: str
    circuit: Circuit = field(repr=False)
    report: Report = field(repr=False)
    files: dict[str, str] = field(repr=False)
    """The text of each file, by its name."""
    paced_cycles: Callable[[str, int], int] = field(repr=False, compare=False)
    """The modelled cycles of a call of an export, if a random word takes that many cycles.

    Raises a `MaskcError` on a target with no timing model.
    """
    profile: Callable[[str], list[LineCost]] = field(repr=False, compare=False)
    """What each line of the source costs in a call of an export."""
    companions: tuple[Build, ...] = field(default=(), repr=False)
    """Other builds that this one's mode calls. Their files are among `files`."""

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write all the files or none. A file that maskc did not write is never replaced."""
        files = {Path(folder) / name: text.encode() for name, text in self.files.items()}
        write_files(files, is_build_file, "choose another folder with -o")
        return list(files)
