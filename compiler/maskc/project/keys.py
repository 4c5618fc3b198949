"""The keys of `maskc.toml`, and their types. A build's keys are the options of `maskc compile`."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping
from types import GenericAlias
from typing import Annotated, Any, get_type_hints

from pydantic import AfterValidator, BeforeValidator, create_model

from maskc.options import CHOICES, NetlistOptions, Options
from maskc.output.report import Cost, ModeCost
from maskc.security.claim import MODELS
from maskc.security.storage import STORAGE
from maskc.support.documents import ClosedStructure, Items, Mistake, Natural, one_of

_FORMAT = 1
_MAX_BITS = 4096


def _check_format(number: int) -> int:
    if number != _FORMAT:
        hint = "use a newer maskc" if number > _FORMAT else f"write format = {_FORMAT}"
        raise Mistake(f"is not {_FORMAT}, the only one that this maskc reads", hint)
    return number


def _check_size(number: int) -> int:
    if number.bit_length() > _MAX_BITS:
        raise Mistake("is too large", f"the limit is {_MAX_BITS:,} bits")
    return number


def _check_storage(kinds: tuple[str, ...]) -> tuple[str, ...]:
    if not kinds:
        raise Mistake("is empty", "remove it, to ask for the default model")
    return kinds


def _check_path(text: str) -> str:
    if not text:
        raise Mistake("is empty", 'give a path; this file\'s folder is "."')
    # Between double quotes, the \t of "out\tet" is a tab.
    if "\\" in text or not text.isprintable():
        cause = "has a backslash, or a character that cannot be seen"
        raise Mistake(cause, "write paths with /, on Windows too")
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise Mistake("has bytes that are not UTF-8", "save the file as UTF-8")
    if text != text.strip():
        raise Mistake("starts or ends with a space", "remove it")
    if text.startswith("~"):
        raise Mistake("starts with ~, which is not expanded", "give the path from this file")
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        hint = "use a UTF-8 locale, or set PYTHONUTF8=1"
        raise Mistake("is a path that this locale cannot spell", hint) from None
    return text


def _as_list(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _table(name: str, keys: Mapping[str, Any]) -> Any:
    """Declare a table whose keys are all optional."""
    fields: dict[str, Any] = {key: (kind, None) for key, kind in keys.items()}
    return create_model(name, __base__=ClosedStructure, **fields)


_Integer = Annotated[int, AfterValidator(_check_size)]
_Count = Annotated[Natural, AfterValidator(_check_size)]
_Path = Annotated[str, AfterValidator(_check_path)]
_IN_TOML: dict[object, Any] = {
    int: _Integer,
    int | None: _Integer,
    tuple[str, ...]: Items[str],
    Mapping[str, str]: dict[str, str],
}
"""For the types of options that a document does not hold just as Python does."""

OPTION_KEYS, NETLIST_KEYS = get_type_hints(Options), get_type_hints(NetlistOptions)
TOTAL_KEYS = {
    f"max_total_{figure}": figure for figure in ("cost", "cycles", "instructions", "random_bytes")
}
EXPORT_KEYS = {f"max_{figure}": figure for figure in Cost.__annotations__}
"""Each limit, with the figure that it holds: of an export's `total`, and of the export alone."""
MODE_KEYS = {
    f"max_{figure}_{part}": (part, figure)
    for part in ("per_message", "per_kib")
    for figure in ModeCost.__annotations__
}
"""Each limit on a mode, with where its figure is."""
COST_KEYS = dict.fromkeys(TOTAL_KEYS | EXPORT_KEYS, _Count)
BUDGET_KEYS: dict[str, Any] = {
    **COST_KEYS,
    **dict.fromkeys(MODE_KEYS, _Count),
    "max_flash_bytes": _Count,
    "min_order": _Count,
    "min_transition_order": _Count,
    "model": Annotated[str, one_of(MODELS)],
    "transition_model": Annotated[
        Items[Annotated[str, one_of(STORAGE)]], AfterValidator(_check_storage)
    ],
    "allow_conjectured": bool,
    "exports": GenericAlias(dict, (str, _table("ExportBudget", COST_KEYS))),
    "modes": GenericAlias(dict, (str, _table("ModeBudget", dict.fromkeys(MODE_KEYS, _Count)))),
}
BUILD_KEYS: dict[str, Any] = {
    "circuit": _Path,
    "output": Annotated[_Path, AfterValidator(lambda path: posixpath.normpath(path))],
    **{key: _IN_TOML.get(kind, kind) for key, kind in (OPTION_KEYS | NETLIST_KEYS).items()},
    **{key: Annotated[str, one_of(values)] for key, values in CHOICES.items()},
    "mode": Annotated[Items[Annotated[str, one_of(CHOICES["mode"])]], BeforeValidator(_as_list)],
    "order": _Integer,
    "define": dict[str, _Count],
    "budget": _table("Budget", BUDGET_KEYS),
}
_Build = _table("Build", BUILD_KEYS)


class ProjectFile(ClosedStructure):
    format: Annotated[int, AfterValidator(_check_format)] = _FORMAT
    """Declared first, so checked first: a newer format may have other keys."""
    defaults: _Build = None  # type: ignore[valid-type]
    builds: dict[str, _Build] | None = None  # type: ignore[valid-type]
