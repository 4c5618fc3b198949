"""What a user can choose about an evaluation. The command line loads it before numpy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from maskc.security.storage import HAMMING_DISTANCE
from maskc.support.errors import MaskcError, suggest

WEIGHT, DISTANCE = MODELS = ("hamming-weight", HAMMING_DISTANCE)
MAX_ORDER = 4
MAX_PAIRED, DEFAULT_PAIRED = 2048, 512


@dataclass(frozen=True)
class Window:
    """Samples from `start` up to `stop`. An end that is None extends as far as possible."""

    start: int | None = None
    stop: int | None = None

    def within(self, whole: range, option: str) -> range:
        start = whole.start if self.start is None else self.start
        stop = whole.stop if self.stop is None else self.stop
        if not whole.start <= start < stop <= whole.stop:
            message = f"{option} {self} is not within the samples {whole.start}:{whole.stop}"
            raise MaskcError(message, "START:END has the first sample, and the one after the last")
        return range(start, stop)

    def __str__(self) -> str:
        text = ":".join("" if end is None else str(end) for end in (self.start, self.stop))
        return "all" if text == ":" else text


@dataclass(frozen=True, kw_only=True)
class CodeChoice:
    """Which machine code to test: a build in a folder, an export, and its first rounds."""

    folder: Path
    name: str | None = None
    entry: str | None = None
    rounds: int = 1

    def __post_init__(self) -> None:
        _check("--rounds", self.rounds, 1, 1 << 20)


@dataclass(frozen=True, kw_only=True)
class Simulation:
    model: str | None = None
    """If it is None, the model follows from the build's claim."""
    storage: tuple[str, ...] = ()
    count: int | None = None
    seed: int = 0
    fixed: Mapping[str, str] = field(default_factory=dict)
    """The inputs of the fixed class, as hex digits by port."""
    vary: tuple[str, ...] = ()
    masks_off: bool = False
    random_shares: int | None = None
    average_repeats: bool = False

    def __post_init__(self) -> None:
        if self.model is not None and self.model not in MODELS:
            hint = suggest(self.model, MODELS, f"use {' or '.join(MODELS)}")
            raise MaskcError(f"there is no leakage model '{self.model}'", hint)
        if self.storage and self.model == WEIGHT:
            raise MaskcError("--storage is for transitions", f"use --model {DISTANCE}")
        if self.masks_off and self.random_shares is not None:
            raise MaskcError("--masks-off leaves no share random", "remove it, or --random-shares")
        _check("--count", self.count, 100, 1 << 40)
        _check("--seed", self.seed, 0, (1 << 64) - 1)


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The options that apply to both simulated and measured traces."""

    window: Window | None = None
    pairs: Window | None = None
    bivariate: bool = True
    order: int | None = None
    """A leak at or below this order fails the evaluation."""
    max_order: int = MAX_ORDER
    alpha: float = 1e-5
    average: int = 1
    snr: float | None = None
    reduction: float = 2
    screening: bool = True
    """Whether measured traces are searched for blank and clipped ones."""

    def __post_init__(self) -> None:
        _check("--order", self.order, 0, 31)
        _check("--max-order", self.max_order, 1, MAX_ORDER)
        _check("--alpha", self.alpha, 1e-30, 0.5)
        _check("--average", self.average, 1, 1_000_000)
        _check("--snr", self.snr, 1e-6, 1000)
        _check("--reduction", self.reduction, 1, 32)
        if min(self.order or 0, MAX_ORDER) > self.max_order:
            message = f"--order {self.order} must hold, but tests stop at order {self.max_order}"
            raise MaskcError(message, "raise --max-order, or lower --order")
        if self.pairs and self.max_order < 2:
            raise MaskcError("--pairs is a test of order 2", "raise --max-order, or remove --pairs")

    def paired(self, window: range) -> range:
        if not self.bivariate or self.max_order < 2 or len(window) < 2:
            return range(0)
        pairs = self.pairs.within(window, "--pairs") if self.pairs else window[:DEFAULT_PAIRED]
        if not 2 <= len(pairs) <= MAX_PAIRED:
            hint = f"it takes 2 to {MAX_PAIRED:,}, since its work grows with their square"
            raise MaskcError(f"--pairs {self.pairs} is {len(pairs):,} wide", hint)
        return pairs


def _check(option: str, value: float | None, lowest: float, highest: float) -> None:
    if value is not None and not lowest <= value <= highest:  # written so that NaN fails
        raise MaskcError(f"{option} {value} is out of range", f"it runs from {lowest} to {highest}")
