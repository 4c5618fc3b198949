"""Read `maskc.toml` into values that know their place, so that an error can point at a key."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from maskc.frontend.toml_files import KeyPath, explain, find_key, read_toml
from maskc.project.keys import BUDGET_KEYS, BUILD_KEYS, ProjectFile
from maskc.support.documents import Mistake, UnknownKey
from maskc.support.errors import SourceError
from maskc.support.source import Source, Span

_RIGHT_PLACES = {
    **dict.fromkeys(ProjectFile.model_fields, "at the top of the file, before any [table]"),
    **dict.fromkeys(BUILD_KEYS, "right under [builds.NAME] or [defaults]"),
    **dict.fromkeys(BUDGET_KEYS, "right under [builds.NAME.budget]"),
}


class Entry(NamedTuple):
    """A key of the file, with a value of the type that `keys.py` declares for it."""

    source: Source
    path: KeyPath
    value: Any

    @property
    def key(self) -> str:
        return self.path[-1]

    @property
    def span(self) -> Span:
        return find_key(self.source, self.path)

    def error(self, message: str, hint: str) -> SourceError:
        return SourceError(self.span, message, hint)

    def entries(self) -> dict[str, Entry]:
        """The entries of this table, by key."""
        return {key: Entry(self.source, (*self.path, key), v) for key, v in self.value.items()}


def read_document(path: Path) -> Entry:
    source, checked = read_toml(path, path.name, ProjectFile, _explain)
    return Entry(source, (), checked.model_dump(exclude_unset=True))


def _explain(mistake: Mistake, keys: KeyPath) -> tuple[str, str]:
    *table, key = keys
    message, hint = explain(mistake, keys)
    # In a budget, `order` is more likely meant as `min_order` than as the build's key.
    if isinstance(mistake, UnknownKey) and key in _RIGHT_PLACES and f"_{key}" not in hint:
        return message, f"it belongs {_RIGHT_PLACES[key]}"
    if mistake.expected and table == ["builds"]:
        return f"'{key}' is not a build", "start each build with [builds.NAME]"
    return message, hint
