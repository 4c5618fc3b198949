"""The verdict as a sentence, which claims no more than was tested."""

from __future__ import annotations

from maskc.leakage.results import FAILED, INCONCLUSIVE, Evaluation


def conclusion(result: Evaluation) -> str:
    lowest, pairs = result.lowest_order, result.detection.question.pairs
    kind = "simulated" if result.campaign.simulated else "measured"
    traces = f"{sum(result.detection.counts):,} {kind} traces"
    if result.verdict == INCONCLUSIVE:
        return f"Inconclusive: {traces} show no leakage even without masks."
    if result.verdict == FAILED:
        claimed = result.campaign.claimed_order
        return f"Leakage at order {lowest} in {traces}, where order {claimed} must hold."
    paired = f" or in pairs within {pairs.start}:{pairs.stop}" if pairs else ""
    if lowest is None:
        tested = f"single samples up to order {len(result.tests)}{paired}"
        return f"No leakage found in {tested}, in {traces}; {_wanted(result)}."
    below = ", and none found below" * (lowest > 1) + f" in single samples{paired}" * (lowest > 2)
    return f"Leakage at order {lowest} in {traces}{below}; {_wanted(result)}."


def _wanted(result: Evaluation) -> str:
    claimed, encoding = result.campaign.claimed_order, result.campaign.encoding
    if not claimed:
        return "no order is claimed in this model"
    # A single sample has one of them, whatever power it is raised to.
    separate = encoding and not encoding.packed
    reached = (2 if result.bivariate else 1) if separate else len(result.tests)
    subject = "separate shares were" if separate else "it was"
    short = f", but {subject} tested only up to order {reached}" * (reached < claimed)
    return f"order {claimed} must hold{short}"
