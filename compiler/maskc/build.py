"""The result of a compile, and how it gets to disk."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from maskc.backend.report import Report
from maskc.errors import MaskcError
from maskc.ir.circuit import Circuit


@dataclass(frozen=True)
class Build:
    name: str
    circuit: Circuit = field(repr=False)
    report: Report = field(repr=False)
    files: dict[str, str] = field(repr=False)
    """Text by file name."""
    paced_cycles: Callable[[str, int], int] = field(repr=False, compare=False)
    """The modelled cycles of a call of an export, if a random word takes that many cycles."""
    companions: tuple[Build, ...] = field(default=(), repr=False)
    """Other builds that its mode calls. Their files are among `files`."""

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Earlier files are replaced only once all the new ones are complete."""
        paths = [Path(folder) / name for name in self.files]
        hint = "choose a folder that can be written with -o"
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            if blocked := [path for path in paths if path.is_dir()]:
                raise MaskcError(f"cannot write '{blocked[0]}': it is a folder", hint)
            with tempfile.TemporaryDirectory(dir=folder, prefix=".maskc-") as staging:
                for name, text in self.files.items():
                    Path(staging, name).write_text(text, encoding="ascii", newline="\n")
                for path in paths:
                    Path(staging, path.name).replace(path)
        except OSError as error:
            raise MaskcError(f"cannot write to '{folder}': {error.strerror}", hint) from None
        return paths
