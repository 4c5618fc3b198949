"""Make a campaign of measured traces, and of the build that they were taken of, if given."""

from __future__ import annotations

from pathlib import Path

from maskc.leakage.campaign import Campaign
from maskc.leakage.files.measured import MeasuredTraces
from maskc.leakage.screening.findings import Findings
from maskc.leakage.screening.screen import screen, without_faults
from maskc.leakage.settings import Analysis, CodeChoice, Window
from maskc.leakage.simulation.export import ChosenExport


def measured(
    path: Path, traces: MeasuredTraces, code: CodeChoice | None, analysis: Analysis
) -> Campaign:
    window = (analysis.window or Window()).within(range(traces.length), "--window")
    findings = Findings(traces.samples.rows, [], [], None)
    if analysis.screening:
        findings = screen(traces, window)
    screened = without_faults(traces, findings, window)
    campaign = Campaign(
        name=path.name,
        traces=screened,
        window=window,
        claimed_order=1 if analysis.order is None else analysis.order,
        setup={"file": path.name, "average": analysis.average},
        snr=analysis.snr,
        unaveraged=screened.unaveraged() if traces.average > 1 else None,
    )
    if analysis.screening:
        campaign.findings = findings
    else:
        campaign.untested = "Blank and clipped traces were not looked for."
    if code:
        export = ChosenExport(code)
        campaign.setup |= export.setup()
        campaign.unmasked = export.build.options.shares == 1
        campaign.encoding = export.encoding()
        campaign.operations = export.operations(export.record(None, None))
    return campaign
