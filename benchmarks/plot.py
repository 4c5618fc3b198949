"""The plot of the performance page: for each job and peer, a bar for the ratio of their costs."""

import math
import re
from collections.abc import Iterable
from functools import partial

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from benchmarks.jobs import Result
from benchmarks.peers import RANDOM_COST
from maskc.support.pictures import picture

AHEAD, BEHIND, INK, RULE = "#0072b2", "#d55e00", "#1f2328", "#d8dee4"
"""The two colours of bars stay apart for the colour-blind."""
STYLE = {
    "font.sans-serif": ["DejaVu Sans"],
    "figure.facecolor": "white",  # opaque, so that it reads on a dark page too
    "text.color": INK,
}
WIDTH, ROW = 9.6, 0.2
"""In inches."""
GAP, ABOVE, BELOW = 0.4, 4.8, 2.0
"""In rows: between jobs, and for the headings and the scale."""
JOB, OURS, BARS, THEIRS, PEER = 0.015, 0.4, (0.415, 0.72), 0.795, 0.81
"""Where the columns are, as parts of the width."""
TIMES = "\N{MULTIPLICATION SIGN}"


def svg(results: Iterable[Result]) -> str:
    text = picture(partial(draw, results), ".svg", STYLE).decode()
    # Indentation and rotations by nothing are a good part of the file.
    return re.sub(r'^ +| +$| transform="rotate\(-0 [^"]*"', "", text, flags=re.M)


def draw(results: Iterable[Result]) -> Figure:
    compared = [result for result in results if result.rivals]
    rows = sum(len(result.rivals) + GAP for result in compared)
    height = ABOVE + rows + BELOW
    figure = Figure(figsize=(WIDTH, ROW * height))
    axes = figure.add_axes((BARS[0], BELOW / height, BARS[1] - BARS[0], rows / height))

    def level(row: float) -> float:
        return 1 - (ABOVE + row) / height

    def write(x: float, row: float, text: str, align: str = "left", **style: object) -> None:
        figure.text(x, level(row), text, ha=align, va="center", **style)

    title = "Modelled cost of whole jobs, not measured on hardware"
    write(JOB, 1.1 - ABOVE, title, weight="bold", size=10)
    price = f"Cycles, plus {RANDOM_COST} for each random word."
    write(JOB, 2.2 - ABOVE, f"{price} maskc's leave out the C driver of a mode.")
    write(JOB, -0.9, "Job, on the Cortex-M4 unless named", weight="bold")
    write(OURS, -0.9, "maskc", "right", weight="bold")
    write(THEIRS, -0.9, "Peer", "right", weight="bold")
    write(PEER, -0.9, "† no hardening")
    top, octaves = 0.0, []
    for result in compared:
        figure.add_artist(Line2D((JOB, 1 - JOB), [level(top)] * 2, color=RULE, linewidth=0.5))
        first = top + (1 + GAP) / 2
        write(JOB, first, _label(result))
        write(OURS, first, f"{result.cost:,}", "right")
        for index, rival in enumerate(result.rivals):
            row, octave = first + index, math.log2(rival.cost / result.cost)
            is_behind = rival.cost < result.cost
            axes.barh(row, octave, 0.75, color=BEHIND if is_behind else AHEAD, linewidth=0)
            x, align = (octave - 0.06, "right") if is_behind else (octave + 0.06, "left")
            axes.text(x, row, _factor(octave), ha=align, va="center", size=8)
            weight = "bold" if is_behind else "normal"
            write(THEIRS, row, f"{rival.cost:,}", "right", weight=weight)
            write(PEER, row, rival.label)
            octaves.append(octave)
        top += len(result.rivals) + GAP
    least, most = min(-1.3, *octaves) - 0.8, max(1.3, *octaves) + 0.8  # room for the factors
    ticks = range(math.ceil(least), math.floor(most) + 1)
    axes.set(xlim=(least, most), ylim=(rows, 0), yticks=[], frame_on=False)
    axes.set_xticks(ticks, [f"{2 ** abs(tick)}{TIMES}" for tick in ticks])
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.text(-0.1, -0.9, "peer ahead", ha="right", va="center", color=BEHIND, weight="bold")
    axes.text(0.1, -0.9, "maskc ahead", va="center", color=AHEAD, weight="bold")
    return figure


def _label(result: Result) -> str:
    name = f"ML-KEM {result.name.strip('`')}" if result.size is None else result.name
    size = result.size and f"{result.size:,} B"
    setting = "pool" if result.scheme == "pool" else f"{result.shares} shares"
    return ", ".join(filter(None, (name, size, setting, result.core)))


def _factor(octave: float) -> str:
    return f"{2 ** abs(octave):.2f}{TIMES}"
