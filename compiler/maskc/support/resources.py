"""Where the built-in circuits and the templates are, in a wheel or in a checkout."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def folder(name: str) -> Path:
    installed = _PACKAGE / "data" / name
    return installed if installed.is_dir() else _PACKAGE.parents[1] / name


def built_in_circuits() -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder("circuits").glob("*.mc"))}


def catalogue_file() -> Path:
    """What each built-in circuit exports. To read them all for that would take seconds."""
    return folder("circuits") / "catalogue.json"
