"""Run `maskc leakage`: make the campaign, evaluate it, and write the report."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import NamedTuple

from maskc.cli.commands.leakage.text import evaluation_lines
from maskc.cli.outcome import CHECK_FAILED, Outcome, interrupted
from maskc.cli.progress import terminal_bar
from maskc.ir.port_values import parse_hex
from maskc.leakage.campaign import Campaign
from maskc.leakage.evaluate import evaluate
from maskc.leakage.files.open import open_traces
from maskc.leakage.measured import measured
from maskc.leakage.report.data import evaluation_data
from maskc.leakage.report.page import page
from maskc.leakage.results import Evaluation
from maskc.leakage.settings import Analysis, CodeChoice, Simulation
from maskc.leakage.simulation.simulate import simulate
from maskc.leakage.statistics.detection import Workers
from maskc.machine.script import Script
from maskc.machine.stored_build import StoredBuild
from maskc.modes.catalogue import plan_job
from maskc.output.marks import is_leakage_page
from maskc.support.errors import MaskcError, printable
from maskc.support.interrupts import Interrupted, interrupts_raised
from maskc.support.workers import cores, worker_pool
from maskc.support.write_files import check_destination, write_files

_FEWEST_VALUES_FOR_WORKERS = 1 << 25
"""Less work than this is done before a worker process would have started."""
_ELSEWHERE = "choose another file with -o"


class Measurement(NamedTuple):
    path: Path
    labels: str | None
    values: str | None


def leakage_command(
    code: CodeChoice | None,
    source: Simulation | Measurement,
    analysis: Analysis,
    output: Path | None,
    jobs: int | None,
) -> Outcome:
    try:
        with interrupts_raised(), ExitStack() as stack:
            if isinstance(source, Measurement):
                traces = stack.enter_context(open_traces(*source, analysis.average))
                campaign = measured(source.path, traces, code, analysis)
                stem = source.path.stem
            else:
                assert code is not None
                campaign = simulate(code, source, analysis, _script_for)
                stem = campaign.name
            output = output or Path(f"{stem}.leakage.html")
            check_destination(output, is_leakage_page, _ELSEWHERE)
            result = _evaluate(campaign, analysis, jobs or cores())
            write_files({output: page(result).encode()}, is_leakage_page, _ELSEWHERE)
    except Interrupted as stop:
        return interrupted(stop, "--count, --window and --max-order make it shorter")
    except BrokenExecutor:
        raise MaskcError("a worker process died", "it may lack memory; try --jobs 1") from None
    text = "\n".join(map(printable, [*evaluation_lines(result), f"wrote {output}"]))
    data = evaluation_data(result) | {"page": str(output)}
    return Outcome(data, text, status=0 if result.passed else CHECK_FAILED)


def _script_for(build: StoredBuild, mode: str, texts: Mapping[str, str]) -> Script:
    inputs = {name: parse_hex(name, text) for name, text in texts.items()}
    job = plan_job(build.options.modes, build.circuit, build.options.blocks, inputs, mode)
    if not (job and job.script and build.circuit.extension):
        message = f"a whole call of --mode {mode} cannot be simulated in this build"
        raise MaskcError(message, "test its exports one by one, with --entry")
    return job.script({port: build.object_bytes(port) for port in build.circuit.ports})


def _evaluate(campaign: Campaign, analysis: Analysis, jobs: int) -> Evaluation:
    bar = terminal_bar()
    task = bar.add_task("t-tests", total=campaign.traces.count)
    is_small = campaign.traces.count * len(campaign.window) < _FEWEST_VALUES_FOR_WORKERS

    def show(what: str, more: int) -> None:
        bar.update(task, description=what, advance=more)

    with bar, nullcontext() if jobs == 1 or is_small else worker_pool(jobs) as pool:
        return evaluate(campaign, analysis, Workers(pool, jobs), show)
