"""Cost against the share count, as a picture."""

from __future__ import annotations

import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from maskc.explore.ranking import Row
from maskc.explore.search import Exploration
from maskc.hardware.targets import describe_target
from maskc.options import SHARE_COUNTS
from maskc.output.marks import is_plot
from maskc.security.claim import REGISTER_PROBING
from maskc.security.gadgets.evidence import CONJECTURED
from maskc.support.errors import MaskcError, printable
from maskc.support.pictures import SUFFIXES, picture
from maskc.support.write_files import check_destination, write_files

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STYLE = {
    "savefig.dpi": 130,
    "text.parse_math": False,  # a file's name may hold a $
}
_OTHER_COSTS = ("random bytes a block", "flash bytes of the build", "stack bytes")
"""The labels of the fields of `Costs` that follow the first."""
_MARKERS = "osD^v<>"
_LONGEST_NAME = 30
_ELSEWHERE = "choose another file with --plot"


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        hint = f"end its name with one of {', '.join(SUFFIXES)}"
        raise MaskcError(f"cannot tell the format of the plot '{path}'", hint)
    check_destination(path, is_plot, _ELSEWHERE)


def write_plot(exploration: Exploration, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        contents = picture(partial(draw, exploration), path.suffix.lower(), _STYLE)
    write_files({path: contents}, is_plot, _ELSEWHERE)


def curves(exploration: Exploration) -> dict[str, list[Row]]:
    """For each scheme and share count, the cheapest build; one that fits, if any does."""
    best: dict[str, dict[int, Row]] = {scheme: {} for scheme in SHARE_COUNTS}
    for row in sorted(exploration.rows, key=lambda row: (bool(row.over), row.trial.costs)):
        for options in (row.trial.options, *row.same_code):
            best[options.scheme].setdefault(options.shares, row)
    return {scheme: [rows[d] for d in sorted(rows)] for scheme, rows in best.items() if rows}


def draw(exploration: Exploration) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6.4), layout="constrained")
    figure.suptitle(_title(exploration))
    question = exploration.question
    limits = (None, None, question.max_build_flash, question.max_stack)
    duration = "modelled cycles" if question.is_timed else "instructions"
    labels = (f"cost in {duration} a block", *_OTHER_COSTS)
    for cost, axes in enumerate(figure.subplots(2, 2).flat):
        _panel(axes, curves(exploration), cost, limits[cost])
        axes.set(xlabel="shares d", ylabel=labels[cost])
    legend = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _panel(axes: Axes, lines: dict[str, list[Row]], cost: int, limit: int | None) -> None:
    from matplotlib import ticker

    def points(rows: list[Row]) -> tuple[list[int], list[float]]:
        return [r.trial.options.shares for r in rows], [float(r.trial.costs[cost]) for r in rows]

    for scheme, rows in lines.items():
        number = list(SHARE_COUNTS).index(scheme)
        model = rows[0].trial.security["model"]
        lower = any(r.trial.security["order"] < r.trial.options.shares - 1 for r in rows)
        axes.plot(
            *points(rows),
            label=f"{scheme} ({model}, order below d - 1)" if lower else f"{scheme} ({model})",
            color=f"C{number}",
            marker=_MARKERS[number % len(_MARKERS)],
            markersize=4,
            linestyle="-" if model == REGISTER_PROBING else "--",
        )
    drawn = [row for rows in lines.values() for row in rows]
    remarks = (
        ("conjectured", "o", [r for r in drawn if r.trial.security["basis"] == CONJECTURED]),
        ("over a limit", "x", [r for r in drawn if r.over]),
    )
    for label, marker, rows in remarks:
        if rows:
            axes.plot(*points(rows), f"k{marker}", label=label, markersize=9, fillstyle="none")
    if limit:
        axes.axhline(limit, color="grey", linestyle=":", label="limit")
    counts, values = points(drawn)
    axes.set_xscale("log", base=2)
    axes.set_xticks(ticks := _ticks(counts), map(str, ticks))
    # A log scale has no room for a circuit that takes no randomness, nor ticks in a narrow range.
    if 0 < 10 * min(values) <= max(values):
        axes.set_yscale("log")
        if max(values) < 100 * min(values):
            axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    else:
        axes.set_ylim(0, 1.1 * max(1, limit or 0, *values))
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.minorticks_off()
    axes.grid(alpha=0.3)


def _ticks(counts: list[int]) -> list[int]:
    ticks: list[int] = []
    for count in sorted(counts):
        if not ticks or count > 1.15 * ticks[-1]:  # closer labels would overlap
            ticks.append(count)
    return ticks


def _title(exploration: Exploration) -> str:
    common = exploration.question.common
    circuit, entry = (
        name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..."
        for name in (printable(exploration.circuit), exploration.entry)
    )
    price = f"a random word costs {common.random_cost:,}"
    target = describe_target(common.target, common.extension)
    return f"{entry} of {circuit}\n{target}, harden {common.harden}, bytes to bytes, {price}"
