"""Draw with matplotlib, so that the bytes depend on neither the time nor the user's settings."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED: dict[str, dict[str, None]] = {
    ".svg": {"Date": None, "Creator": None},
    ".png": {"Software": None},
    ".pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
"""For each format, the metadata that would make the bytes vary."""
SUFFIXES = tuple(_UNDATED)
_STYLE = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "maskc"}


def picture(draw: Callable[[], Figure], suffix: str, settings: Mapping[str, object]) -> bytes:
    """It calls `draw`, since a figure reads the settings both as it is made and as it is saved."""
    from matplotlib import style

    file = io.BytesIO()
    with style.context(["default", {**_STYLE, **settings}]):
        draw().savefig(file, format=suffix[1:], metadata=_UNDATED[suffix])
    return file.getvalue()
