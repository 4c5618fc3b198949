"""What earlier runs wrote: a manifest in each output folder, and a list of those folders.

Anyone may have edited them. So the list only says where to look for manifests, and a manifest can
name nothing outside its own folder. The annotations here say how each is checked on reading.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from pydantic import AfterValidator

from maskc.support.documents import Mistake, Structure, damaged, read_json
from maskc.support.errors import MaskcError
from maskc.support.version import JSON_FORMAT

MANIFEST = "maskc.manifest.json"
_Stored = TypeVar("_Stored")


def _check_name(file: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", file, re.ASCII) or file.lower() == MANIFEST:
        raise Mistake(f"is '{file}', which is not the name of an output in this folder")
    return file


def _check_path(path: str) -> str:
    if not (path.isprintable() and os.fsencode(path)):
        raise Mistake("is not a path")
    return path


class Record(NamedTuple):
    build: str
    file: Annotated[str, AfterValidator(_check_name)]
    sha256: str


@dataclass(frozen=True)
class Manifest:
    project: Annotated[str, AfterValidator(_check_path)]
    """The path from the folder to the project's `maskc.toml`."""
    files: frozenset[Record]
    """While a folder is being changed, both its old files and its new ones have a record."""
    adopted: frozenset[str] = frozenset()
    """Outputs that were there already, and that no run has had to write. They are never removed."""

    def encode(self) -> bytes:
        adopted = {"adopted": sorted(self.adopted)} if self.adopted else {}
        files = [record._asdict() for record in sorted(self.files)]
        return encode_record(project=self.project, files=files, **adopted)


class _FolderList(Structure):
    folders: list[Annotated[str, AfterValidator(_check_path)]]


def digest(data: bytes) -> str:
    """Line endings do not count, since a checkout may have changed them."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def read_folder_list(path: Path) -> set[str] | None:
    stored = read_record(_FolderList, path)
    return set(stored.folders) if stored else None


def encode_record(**fields: object) -> bytes:
    return json.dumps({"format": JSON_FORMAT, **fields}, indent=2).encode() + b"\n"


def read_record(structure: type[_Stored], path: Path) -> _Stored | None:
    hint = "restore it from version control, or delete it together with the generated files"
    if not os.path.lexists(path):
        return None
    try:
        if not path.is_file():
            raise damaged(str(path), Mistake("is not a regular file"), hint)
        return read_json(structure, str(path), path.read_bytes(), hint)
    except OSError as error:
        raise MaskcError(f"cannot read '{path}': {error.strerror}", hint) from None
