"""What an evaluation has found, and the verdict that follows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from maskc.leakage.bounds import Bound, Encoding
from maskc.leakage.campaign import Campaign, SampleOrigin
from maskc.leakage.statistics.certification import Certification
from maskc.leakage.statistics.detection import Detection
from maskc.leakage.statistics.regression import Regression

FAILED, INCONCLUSIVE = "failed", "inconclusive"
ABOVE_CLAIM, NONE_FOUND = "leaks-above-claim", "none-found"


class Peak(NamedTuple):
    t: float
    samples: tuple[int, ...]
    origins: tuple[SampleOrigin, ...]
    """The instruction behind each sample. Measured traces have none."""


@dataclass(frozen=True)
class Test:
    order: int
    threshold: float
    max_t: float
    leaking: int
    """How many samples or pairs leak."""
    discounted: int
    """How many more samples pass the threshold, but not once their t is calibrated."""
    peaks: list[Peak]
    """The highest peaks that leak, or the single highest if none does."""

    @property
    def leaks(self) -> bool:
        return self.leaking > 0


class Control(NamedTuple):
    traces: int
    max_t: float
    leaks: bool


@dataclass(frozen=True)
class Bounds:
    encoding: Encoding
    snr: float
    reductions: dict[float, Bound]
    """The bound for each factor that the order is divided by."""
    notes: list[str]


@dataclass
class Evaluation:
    campaign: Campaign
    alpha: float
    detection: Detection
    tests: list[Test]
    """The univariate tests, from order 1 up."""
    bivariate: Test | None
    control: Control | None = None
    regression: Regression | None = None
    certification: Certification | None = None
    bounds: Bounds | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def threshold(self) -> float:
        return self.tests[0].threshold

    @property
    def all_tests(self) -> list[Test]:
        return [*self.tests, self.bivariate] if self.bivariate else self.tests

    @property
    def constant_samples(self) -> int:
        """The count leaves out clipped samples, which the statistics also see as constants."""
        findings = self.campaign.findings
        return self.detection.constant_samples - (len(findings.clipped_samples) if findings else 0)

    @property
    def lowest_order(self) -> int | None:
        """The lowest order at which any test leaks."""
        return min((test.order for test in self.all_tests if test.leaks), default=None)

    @property
    def verdict(self) -> str:
        campaign, lowest = self.campaign, self.lowest_order
        if lowest is not None and lowest <= campaign.claimed_order:
            return FAILED
        too_weak = campaign.unmasked or (self.control and not self.control.leaks)
        if (too_weak and lowest != 1) or (campaign.findings and campaign.findings.doubt):
            return INCONCLUSIVE
        return NONE_FOUND if lowest is None else ABOVE_CLAIM

    def allows(self, test: Test) -> bool:
        """Whether masking of the required order may leak in this test."""
        return self.verdict != FAILED and test.order > self.campaign.claimed_order > 0

    @property
    def passed(self) -> bool:
        return self.verdict in (ABOVE_CLAIM, NONE_FOUND)
