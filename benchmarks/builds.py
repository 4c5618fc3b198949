"""Builds, each compiled once in a run, however many sections and processes ask for it."""

import fcntl
import hashlib
import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import maskc

_folder: Path | None = None


def share_through(folder: Path) -> None:
    """From now on, exchange builds with the other processes that were given this folder."""
    global _folder
    _folder = folder


def build_of(circuit: str, **options: Any) -> maskc.Build:
    """It lacks `paced_cycles` and `profile`, which cannot pass between processes."""
    return _build(circuit, maskc.Options(**options))


def report_of(circuit: str, **options: Any) -> Any:
    return build_of(circuit, **options).report


@cache
def _build(circuit: str, options: maskc.Options) -> maskc.Build:
    if _folder is None:
        return _compile(circuit, options)
    path = _folder / hashlib.sha256(repr((circuit, options)).encode()).hexdigest()
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # a second process waits here for the first one's result
        if stored := path.read_bytes():
            return pickle.loads(stored)
        build = _compile(circuit, options)
        file.write(pickle.dumps(build))
        return build


def _compile(circuit: str, options: maskc.Options) -> maskc.Build:
    return replace(maskc.compile(circuit, options), paced_cycles=None, profile=None)
