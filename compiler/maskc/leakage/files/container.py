"""What a file of traces offers, whatever its format."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from maskc.leakage.files.npy import read_npy
from maskc.leakage.files.stored import StoredArray


class Container(Protocol):
    path: Path

    @property
    def names(self) -> Collection[str]:
        """Of the arrays that `--labels` and `--values` can choose."""

    def array(self, name: str) -> StoredArray: ...

    def samples(self) -> StoredArray: ...


class LoneArray:
    """A `.npy`, which holds samples and nothing else."""

    names = ()

    def __init__(self, path: Path) -> None:
        self.path = path
        self._samples = read_npy(path, str(path))

    def array(self, name: str) -> StoredArray:
        raise KeyError(name)

    def samples(self) -> StoredArray:
        return self._samples


def contents(container: Container) -> str:
    """For the end of a message."""
    listed = ", ".join(f"'{name}'" for name in container.names)
    return f" (it has {listed})" if listed else ""
