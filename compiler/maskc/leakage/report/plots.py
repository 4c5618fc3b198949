"""The figures of an evaluation, as SVG. None contains text from the user."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from maskc.leakage.bounds import bound
from maskc.leakage.results import Evaluation
from maskc.leakage.statistics.certification import LEVEL, MODELS, MOMENTS
from maskc.leakage.traces import Floats
from maskc.support.pictures import picture

_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
}
"""`text.parse_math` stays on, since the ticks of logarithmic axes need it."""
_WIDTH = 9.0
_COLUMNS, _PIXELS = 1500, 256
"""Longer curves and larger maps are reduced to their extremes, so that no peak is lost."""
_LINE, _LEAK = "#1f5f8b", "#b3261e"
MODEL_NAMES = {"gaussian": "Gaussian template", "pearson-i": "Pearson type I"}


def plots(result: Evaluation) -> dict[str, bytes]:
    drawings: dict[str, tuple[object, Callable[[Evaluation], Figure]]] = {
        "time": (True, _against_time),
        "growth": (True, _against_count),
        "pairs": (result.bivariate, _pairs),
        "regression": (result.regression, _regression),
        "certification": (result.certification, _certification),
        "bounds": (result.bounds, _bounds),
    }
    return {
        name: picture(partial(draw, result), ".svg", _STYLE)
        for name, (has, draw) in drawings.items()
        if has
    }


def _figure(height: float, rows: int, columns: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((_WIDTH, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def _curve(axes: Axes, values: Floats, samples: range) -> None:
    starts = np.arange(0, len(values), -(-len(values) // _COLUMNS))
    extremes = np.stack([np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)])
    marker = "." if len(values) < 30 else ""
    positions = np.repeat(starts + samples.start, 2)
    axes.plot(positions, extremes.T.ravel(), marker=marker, color=_LINE, linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.margins(x=0.01)


def _against_time(result: Evaluation) -> Figure:
    figure, panels = _figure(0.5 + 1.5 * len(result.tests), len(result.tests), 1)
    for axes, test, t in zip(panels, result.tests, result.detection.t, strict=True):
        _curve(axes, t, result.campaign.window)
        for level in (test.threshold, -test.threshold):
            axes.axhline(level, color=_LEAK, linestyle="--", linewidth=0.8)
        colour = _LINE if result.allows(test) else _LEAK
        if test.leaks:
            for peak in test.peaks:
                axes.plot(peak.samples[0], peak.t, "o", color=colour, markersize=3.5)
        if test.max_t > 100 * test.threshold:
            axes.set_yscale("symlog", linthresh=10)
        axes.set_ylabel(f"t, order {test.order}")
    panels[-1].set_xlabel("sample")
    return figure


def _against_count(result: Evaluation) -> Figure:
    figure, [axes] = _figure(3.2, 1, 1)
    counts, largest = zip(*result.detection.growth, strict=True)
    for test, curve in zip(result.all_tests, np.array(largest).T, strict=False):
        label = "order 2, pairs" if test is result.bivariate else f"order {test.order}"
        axes.loglog(counts, np.maximum(curve, 0.1), marker=".", label=label)
    line = partial(axes.axhline, color="black", linewidth=0.8)
    line(result.threshold, linestyle="--", label="threshold")
    if result.bivariate:
        line(result.bivariate.threshold, linestyle=":", label="threshold of pairs")
    axes.set(xlabel="traces", ylabel="largest |t|")
    figure.legend(loc="outside right upper")
    return figure


def _pairs(result: Evaluation) -> Figure:
    assert result.bivariate
    figure, [axes] = _figure(4.6, 1, 1)
    figure.set_layout_engine("compressed")
    samples, size = result.detection.question.pairs, abs(result.detection.pair_t)
    starts = np.arange(0, len(samples), -(-len(samples) // _PIXELS))
    size = np.maximum.reduceat(np.maximum.reduceat(size, starts), starts, axis=1)
    threshold, edges = result.bivariate.threshold, (samples.start - 0.5, samples.stop - 0.5)
    show = partial(axes.imshow, origin="lower", extent=(*edges, *edges), interpolation="none")
    quiet = show(size, cmap="Greys", vmin=0, vmax=4 * threshold)
    if result.bivariate.leaks:
        scale = LogNorm(threshold / 4, max(result.bivariate.max_t, 2 * threshold))
        loud = show(np.ma.masked_less_equal(size, threshold), cmap="Reds", norm=scale)
        ticks = np.geomspace(threshold, max(result.bivariate.max_t, 2 * threshold), 4)
        bar = figure.colorbar(loud, label="|t| over the threshold", ticks=ticks, format="%.3g")
        bar.ax.set_ylim(bottom=threshold)
        bar.minorticks_off()
    else:
        figure.colorbar(quiet, label="|t|").ax.set_ylim(top=threshold)
    axes.set(xlabel="sample", ylabel="sample")
    return figure


def _regression(result: Evaluation) -> Figure:
    regression = result.regression
    assert regression
    figure, (left, right) = _figure(2.6, 1, 2)
    _curve(left, regression.snr, result.campaign.window)
    left.plot(regression.sample, regression.best_snr, "o", color=_LINE, markersize=3.5)
    left.set(xlabel="sample", ylabel="SNR of the known word")
    right.bar(range(len(regression.weights)), regression.weights, color=_LINE)
    right.set(xlabel="bit", ylabel=f"weight at sample {regression.sample}")
    return figure


def _certification(result: Evaluation) -> Figure:
    certification = result.certification
    assert certification
    figure, panels = _figure(3.8, len(MODELS), len(MOMENTS))
    for axes, (model, moment) in zip(panels, product(MODELS, range(len(MOMENTS))), strict=True):
        by_class = certification.p_values[model][moment]
        for label, p in zip(("fixed", "random"), by_class, strict=True):
            axes.loglog(certification.sizes, np.maximum(p, 1e-8), marker=".", label=label)
        axes.axhline(LEVEL, color=_LEAK, linestyle="--", linewidth=0.8)
        axes.minorticks_off()
        ends = certification.sizes[0], certification.sizes[-1]  # they may span no power of ten
        axes.set_xticks(ends, [f"{size:,}" for size in ends])
        axes.set(ylim=(5e-9, 2), ylabel=f"p, {MODEL_NAMES[model]}" if moment == 0 else "")
    for title, top, bottom in zip(MOMENTS, panels, panels[-len(MOMENTS) :], strict=False):
        top.set_title(title)
        bottom.set_xlabel("traces of a class")
    panels[0].legend(loc="lower left")
    return figure


def _bounds(result: Evaluation) -> Figure:
    bounds, operations = result.bounds, result.campaign.operations
    assert bounds
    figure, (left, right) = _figure(3.6, 1, 2)
    ratios = np.geomspace(min(1e-3, bounds.snr), max(10, bounds.snr), 17)
    attacks = {"one_tuple": "-", "all_tuples": "--", "averaged_across": "-.", "averaged": ":"}
    for number, (factor, at) in enumerate(bounds.reductions.items()):
        curve = [bound(bounds.encoding, float(snr), operations, factor) for snr in ratios]
        information = [each.log10_information for each in curve]
        left.semilogx(ratios, information, color=f"C{number}", label=f"order {at.shares - 1}")
        for attack, dashes in attacks.items():
            if getattr(at, attack) is not None:
                label = attack.replace("_", " ") if not number else None
                values = [getattr(each, attack) for each in curve]
                right.semilogx(ratios, values, dashes, color=f"C{number}", label=label)
    for axes, quantity in ((left, "log10 of the information"), (right, "log2 of the measurements")):
        axes.axvline(bounds.snr, color="grey", linewidth=0.8)
        axes.set(xlabel="SNR", ylabel=quantity)
        axes.legend()
    return figure
