"""Outputs that would overwrite each other or a source, on any file system."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from maskc.project.config import ListedBuild, Project
from maskc.project.making import Made

APART = "give one of them another 'name' or 'output'"


def identity(path: Path) -> Path:
    """Equal for all paths that are one file on Windows or macOS."""
    return Path(unicodedata.normalize("NFC", os.path.realpath(path)).casefold())


def source_files(project: Project, made: Mapping[str, Made]) -> set[Path]:
    """By identity. What a build imports is known only if it was made."""
    circuits = (build.choice.circuit for build in project.builds.values())
    listed = (circuit for circuit in circuits if isinstance(circuit, Path))
    read = (source for each in made.values() for source in each.sources)
    return set(map(identity, (project.file, *listed, *read)))


def check_folders(project: Project) -> None:
    first_in: dict[Path, ListedBuild] = {}
    for build in project.builds.values():
        other = first_in.setdefault(identity(project.path(build.output)), build)
        if other.output != build.output:
            message = (
                f"'{build.output}' and '{other.output}', the output of '{other.name}', "
                "are one folder on some systems or on all"
            )
            raise build.settings["output"].error(message, "spell them alike, or name another")


def check_files(project: Project, made: Mapping[str, Made]) -> None:
    sources = source_files(project, made)
    folders = [identity(project.path(build.output)) for build in project.builds.values()]
    on_the_way = {each for folder in folders for each in (folder, *folder.parents)}
    writers: dict[Path, tuple[str, str, str]] = {}
    for name, each in made.items():
        build = project.builds[name]
        blamed = build.settings["output"]
        for file, text in each.files.items():
            path = project.path(build.output) / file
            key, hint = identity(path), "choose another 'output' or 'name'"
            if key in sources:
                raise blamed.error(f"the build '{name}' would overwrite the source '{path}'", hint)
            if key in on_the_way:
                raise blamed.error(f"'{path}' is both a file of '{name}' and a folder", hint)
            other, other_file, other_text = writers.setdefault(key, (name, file, text))
            if (other_file, other_text) != (file, text):
                message = f"the builds '{other}' and '{name}' write different contents to '{path}'"
                message += f", which is also '{other_file}' where case is ignored" * (
                    other_file != file
                )
                raise build.table.error(message, APART)
