"""Run `maskc explore`: search, draw the plot, and give the result as text and as JSON."""

from __future__ import annotations

from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn

from maskc.cli.commands.explore.text import comparison, compile_line, shortfalls
from maskc.cli.outcome import CHECK_FAILED, Outcome, interrupted
from maskc.cli.progress import terminal_bar
from maskc.explore.plot import check_plot_path, write_plot
from maskc.explore.question import Question
from maskc.explore.ranking import Row
from maskc.explore.search import Exploration, explore
from maskc.frontend.load import load_circuit
from maskc.options import CircuitChoice, Options
from maskc.support.address_space import NUMPY_BYTES, require_room
from maskc.support.errors import printable
from maskc.support.interrupts import Interrupted, interrupts_raised
from maskc.support.workers import worker_pool

_COMMON_OPTIONS = "target", "extension", "harden", "optimize", "rng", "reserve", "random_cost"
_LIMITS = "max_build_flash", "max_flash", "max_stack"


def explore_command(
    choice: CircuitChoice,
    question: Question,
    plot: Path | None,
    jobs: int | None,
    period: int | None,
) -> Outcome:
    """`period` is `--rng-period`. The question has it as its random cost; the JSON repeats it."""
    try:
        with interrupts_raised():
            return _explore(choice, question, plot, jobs, period)
    except Interrupted as stop:
        return interrupted(stop, "--scheme and --blocks leave fewer candidates to compile")


def _explore(
    choice: CircuitChoice,
    question: Question,
    plot: Path | None,
    jobs: int | None,
    period: int | None,
) -> Outcome:
    if plot is not None:
        check_plot_path(plot)
    circuit = load_circuit(*choice)
    bar = terminal_bar("compiling", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    task = bar.add_task("", total=None)

    def show(done: int, known: int) -> None:
        bar.update(task, completed=done, total=known)

    with bar, worker_pool(jobs) as pool:
        found = explore(circuit, question, pool, show)
    commands = [
        compile_line(choice, row.trial.options, f"build/{row.trial.report['name']}")
        for row in found.rows
    ]
    lines = list(comparison(found, commands))
    plotted = plot if found.rows else None
    if plotted is not None:
        require_room(NUMPY_BYTES)
        write_plot(found, plotted)
        lines.append(f"wrote {plotted}")
    text, remarks = ("\n".join(map(printable, each)) for each in (lines, shortfalls(found)))
    data = _data(found, commands, plotted, period)
    return Outcome(data, text, remarks, CHECK_FAILED if remarks else 0)


def _data(
    found: Exploration, commands: list[str], plot: Path | None, period: int | None
) -> dict[str, object]:
    question = found.question
    return {
        "format": 1,
        "circuit": found.circuit,
        "entry": found.entry,
        "orders": question.orders,
        **{key: getattr(question.common, key) for key in _COMMON_OPTIONS},
        "rng_period": period,
        **{key: getattr(question, key) for key in _LIMITS},
        "allow_conjectured": question.allow_conjectured,
        "ranked_by": question.duration_unit,
        "candidates": [
            _row_data(row, command, period)
            for row, command in zip(found.rows, commands, strict=True)
        ],
        "refused": [_choices(options) | {"reason": reason} for options, reason in found.refusals],
        "out_of_reach": found.out_of_reach,
        "unmet": [
            {"order": order, "nearest": found.rows.index(row) if row else None}
            for order, row in found.unmet().items()
        ],
        "plot": str(plot) if plot else None,
    }


def _row_data(row: Row, command: str, period: int | None) -> dict[str, object]:
    trial = row.trial
    paced = trial.export["cycles"] if period is None else trial.export["cost"]
    instructions = trial.export["instructions"]
    return {
        **_choices(trial.options),
        "refresh": trial.report["refresh"],
        "cost_per_block": float(trial.costs.cost_per_block),
        "total": trial.export["total"],
        "flash_bytes": trial.report["flash_bytes"],
        "cycles_per_block": None if paced is None else paced / trial.options.blocks,
        "instructions_per_block": instructions / trial.options.blocks,
        "random_bytes_per_block": trial.export["random_bytes"] / trial.options.blocks,
        "paced_cycles": paced,
        "cycles": trial.export["cycles"],
        "instructions": instructions,
        "random_bytes": trial.export["random_bytes"],
        "code_bytes": trial.export["code_bytes"],
        "stack_bytes": trial.export["stack_bytes"],
        "security": trial.security,
        "notes": trial.report["notes"],
        "over": list(row.over),
        "fits": row.fits,
        "pareto": row.pareto,
        "same_code": list(map(_choices, row.same_code)),
        "command": command,
    }


def _choices(options: Options) -> dict[str, object]:
    return {key: getattr(options, key) for key in ("scheme", "shares", "blocks", "refresh")}
