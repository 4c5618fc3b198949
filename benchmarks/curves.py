"""Draw cycles against the share count."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib import style, ticker
from matplotlib.figure import Figure

Curves = Mapping[str, Mapping[int, int]]
"""By their label. Those of maskc come first."""


def draw(panels: Mapping[str, Curves], path: Path) -> None:
    """The same figures give the same bytes."""
    with style.context(["default", {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "d"}]):
        figure = Figure(figsize=(8, 3.8), layout="constrained")
        all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        for axes, (title, curves) in zip(all_axes, panels.items(), strict=True):
            for label, points in curves.items():
                manner = "o-" if label.startswith("maskc") else "x:"
                axes.loglog(list(points), list(points.values()), manner, label=label, markersize=5)
            axes.set(title=title, xlabel="shares d")
            axes.set_xticks(sorted({shares for points in curves.values() for shares in points}))
            axes.xaxis.set_major_formatter(ticker.ScalarFormatter())
            axes.xaxis.set_minor_locator(ticker.NullLocator())
            axes.grid(alpha=0.3)
            axes.legend(frameon=False)
        all_axes[0].set_ylabel("modelled cycles a block of AES-128")
        figure.savefig(path, metadata={"Date": None, "Creator": None})
