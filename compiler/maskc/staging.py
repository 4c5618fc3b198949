"""Changing files so that each is whole, old or new, whenever the process ends."""

from __future__ import annotations

import os
import secrets
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from maskc.errors import MaskcError
from maskc.interrupts import interrupts_deferred

_DRAFT = ".{name}.{token}.maskc-draft"
_TOKEN_DIGITS = 8
_ABANDONED_AFTER_SECONDS = 600


class Change(NamedTuple):
    path: Path
    text: str | None
    """None removes the file."""


def apply_changes(changes: Sequence[Change], hint: str) -> None:
    """In their order, and only once every new text is complete in a draft beside its file."""
    with interrupts_deferred(), ExitStack() as cleanup:
        for folder in dict.fromkeys(change.path.parent for change in changes):
            with _explained(folder, hint):
                folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(locked(folder, shared=True))  # keeps `sweep` off these drafts
        drafts = [_draft(change, cleanup, hint) for change in changes]
        for (path, _), draft in zip(changes, drafts, strict=True):
            with _explained(path, hint):
                if draft:
                    draft.replace(path)
                else:
                    path.unlink(missing_ok=True)


def holds(path: Path, text: str) -> bool:
    """Such a file is not written again, so that make does not rebuild what depends on it."""
    try:
        return path.is_file() and path.read_bytes() == text.encode()
    except OSError:
        return False


def sweep(folder: Path) -> None:
    """Remove the drafts of processes that were killed."""
    pattern = _DRAFT.format(name="*", token="[0-9a-f]" * _TOKEN_DIGITS)
    with locked(folder, wait=False) as alone, suppress(OSError):
        for draft in folder.glob(pattern):
            if alone or time.time() - draft.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    """Says whether the lock is held: not every system has them. It ends with the process."""
    with ExitStack() as cleanup:
        held = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
                cleanup.callback(os.close, descriptor)
                kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
                fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
                held = True
        yield held


def _draft(change: Change, cleanup: ExitStack, hint: str) -> Path | None:
    path, text = change
    if text is None:
        return None
    token = secrets.token_hex(_TOKEN_DIGITS // 2)
    draft = path.with_name(_DRAFT.format(name=path.name, token=token))
    cleanup.callback(_discard, draft)
    with _explained(path, hint):
        if path.is_dir():
            raise MaskcError(f"cannot write '{path}': it is a folder", hint)
        draft.write_text(text, encoding="utf-8", newline="\n")
    return draft


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()


@contextmanager
def _explained(path: Path, hint: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MaskcError(f"cannot write to '{path}': {error.strerror}", hint) from None
