"""From a file of traces, and perhaps the build that they were taken of, to a campaign."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from maskc.leakage.campaign import Campaign
from maskc.leakage.files.measured import MeasuredTraces
from maskc.leakage.settings import Analysis, Code, Window
from maskc.leakage.simulation.target import Target


def measured(path: Path, traces: MeasuredTraces, code: Code | None, analysis: Analysis) -> Campaign:
    traces = replace(traces, centred=True)
    campaign = Campaign(
        name=path.name,
        traces=traces,
        window=(analysis.window or Window()).within(range(traces.length), "--window"),
        claimed_order=1 if analysis.order is None else analysis.order,
        setup={"file": path.name, "average": analysis.average},
        snr=analysis.snr,
        unaveraged=replace(traces, average=1) if traces.average > 1 else None,
    )
    if code:
        target = Target(code)
        campaign.setup |= target.setup()
        campaign.unmasked = target.subject.options.shares == 1
        campaign.encoding = target.encoding(target.subject.claim.order)
        campaign.operations = target.operations(target.record(None, None))
    return campaign
