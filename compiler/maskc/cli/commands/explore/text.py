"""The result of `maskc explore` for people: a table, its legend, and each row's command."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import fields
from fractions import Fraction

from maskc.cli.summary import cost_legend
from maskc.cli.table import table
from maskc.explore.ranking import Row
from maskc.explore.search import Exploration
from maskc.explore.trial import Trial, candidate_arguments
from maskc.hardware.targets import describe_target
from maskc.options import CircuitChoice, Options
from maskc.output.report import duration
from maskc.security.claim import BOUNDED_MOMENT
from maskc.support.errors import plural

_CHOICES = "scheme", "shares", "blocks", "refresh"
_OTHER_COSTS = "random", "flash", "code", "stack"
_CLAIM = "order", "model", "basis", "transitions"
_ALWAYS_NAMED = ("scheme", "shares", "blocks")


def comparison(found: Exploration, commands: Sequence[str]) -> Iterator[str]:
    common, orders = found.question.common, ", ".join(map(str, found.question.orders))
    target = describe_target(common.target, common.extension)
    yield (
        f"{found.circuit}: {found.entry} at order {orders}, {target}, "
        f"harden {common.harden}, rng {common.rng}"
    )
    if found.rows:
        yield from _table(found.rows, found.question.duration_unit)
        yield ""
        yield from _legend(found)
        yield from _notes(found.rows)
        yield ""
    for number, (row, command) in enumerate(zip(found.rows, commands, strict=True), 1):
        yield f"  {_label(number, row)}  {command}"
        yield from (
            f"{'':7}the same code as {candidate_arguments(other)}" for other in row.same_code
        )
    for options, reason in found.refusals:
        yield f"refused {candidate_arguments(options)}: {reason}"
    for scheme, most in found.out_of_reach.items():
        yield f"{scheme} stops at order {most}"


def shortfalls(found: Exploration) -> Iterator[str]:
    for order, row in found.unmet().items():
        if row is None:
            yield f"every candidate for order {order} was refused"
            continue
        needs = [
            f"{plural(needed, 'byte')} of {limit.replace('_', ' ')} ({needed - allowed:,} too many)"
            for limit, (needed, allowed) in row.over.items()
        ]
        if row.only_conjectured:
            needs.append("--allow-conjectured")
        yield (
            f"no candidate for order {order} fits; the nearest is row {found.rows.index(row) + 1} "
            f"({row.trial.options.scheme}, {row.trial.security['model']}), "
            f"which needs {' and '.join(needs)}"
        )


def _label(number: int, row: Row) -> str:
    marks = {"*": row.pareto, "!": row.over, "?": row.only_conjectured}
    mark = next((mark for mark, applies in marks.items() if applies), " ")
    return f"{number:2}{mark}"


def _table(rows: Sequence[Row], duration_unit: str) -> Iterator[str]:
    lines = [["", *_CHOICES, "cost", duration_unit, *_OTHER_COSTS, *_CLAIM]]
    lines += ([_label(n, row), *_cells(row.trial)] for n, row in enumerate(rows, 1))
    return table(lines)


def _cells(trial: Trial) -> list[str]:
    options, claim = trial.options, trial.security
    choices = [options.scheme, str(options.shares), str(options.blocks), trial.report["refresh"]]
    cost, random, flash, stack = trial.costs
    time = Fraction(duration(trial.export["total"]), options.blocks)
    figures = cost, time, random, flash, trial.export["code_bytes"], stack
    costs = [f"{round(each):,}" if each >= 10 else f"{float(each):.2g}" for each in figures]
    order = claim["transition_order"]
    transitions = f"{order}, {claim['transition_basis']}" if order else "none"
    return [*choices, *costs, str(claim["order"]), claim["model"], claim["basis"], transitions]


def _legend(found: Exploration) -> Iterator[str]:
    claims = [row.trial.security for row in found.rows]
    yield "* Pareto-best: no other that fits costs as little and claims as much in the same model."
    if any(row.over for row in found.rows):
        yield "! Over a limit."
    if any(row.only_conjectured and not row.over for row in found.rows):
        yield "? Its order is only conjectured, which counts with --allow-conjectured."
    yield from _cost_legend(found)
    yield f"Flash is the whole kernel's bytes. Code and stack are those of {found.entry} alone."
    for storage in dict.fromkeys(", ".join(claim["transition_model"]) for claim in claims):
        if storage:
            yield f"The order against transitions holds in {storage}."
    if found.question.common.harden == "precharge":
        yield "Precharge does not clear the latches, where only half the order is left."
    if any(row.trial.options.is_pooled for row in found.rows):
        yield (
            "pool reuses its masks, so second-order attacks need fewer traces, and it beats no "
            "other scheme here. Take it if order 1 is all you need, and time or random words are "
            "scarce."
        )
    if any(claim["model"] == BOUNDED_MOMENT for claim in claims):
        yield "bounded-moment is weaker: it holds only if a register's lanes leak independently."


def _cost_legend(found: Exploration) -> Iterator[str]:
    unit, common = found.question.duration_unit, found.question.common
    total = found.rows[0].trial.export["total"]
    calls = [f"{port}_encode" for port in total["encoded"]]
    calls += [found.entry, *(f"{port}_decode" for port in total["decoded"])]
    yield f"Cost, {unit} and random bytes are for a block, through {', '.join(calls)}."
    yield cost_legend(unit, common.random_cost, polls=common.generator is not None)
    if found.question.is_timed:
        yield "Cycles are modelled, not measured on hardware."
    else:
        yield "This target has no timing model, so the cheapest build need not be the fastest."


def _notes(rows: Sequence[Row]) -> Iterator[str]:
    numbers: dict[str, list[str]] = {}
    for number, row in enumerate(rows, 1):
        for note in row.trial.report["notes"]:
            numbers.setdefault(note, []).append(str(number))
    for note, those in numbers.items():
        where = f" on {'rows' if len(those) > 1 else 'row'} {', '.join(those)}"
        yield f"note{where}: {note}" if len(those) < len(rows) else f"note: {note}"


def compile_line(choice: CircuitChoice, options: Options, folder: str) -> str:
    """The `maskc compile` command that makes a candidate, quoted for a POSIX shell."""
    words = []
    for option in fields(Options):
        value = getattr(options, option.name)
        if option.name in _ALWAYS_NAMED or value != option.default:
            text = hex(value) if option.name == "rng_base" else str(value)
            words += [f"--{option.name.replace('_', '-')}", text]
    netlist = choice.netlist
    repeated = {
        "--define": [f"{name}={_number(value)}" for name, value in choice.define.items()],
        "--reverse": netlist.reverse,
        "--rename": [f"{old}={new}" for old, new in netlist.rename.items()],
        "--public": netlist.public,
        "--top": [netlist.top] if netlist.top else [],
    }
    words += [word for flag, values in repeated.items() for v in values for word in (flag, v)]
    if netlist.fill_undefined:
        words.append("--fill-undefined")
    circuit = str(choice.circuit)
    circuit = f"./{circuit}" if circuit.startswith("-") else circuit  # or it would be an option
    return shlex.join(["maskc", "compile", circuit, *words, "-o", folder])


def _number(value: int) -> str:
    return str(value) if abs(value) < 1 << 16 else hex(value)
