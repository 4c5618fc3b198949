"""The options of `maskc explore`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from maskc.cli import parameters
from maskc.cli.outcome import finish
from maskc.cli.parameters import chosen_base, chosen_circuit
from maskc.options import Options, check_rng_period
from maskc.support.errors import MaskcError

_COMMON_OPTIONS = "target", "extension", "refresh", "harden", "optimize", "rng", "reserve", "name"
_UNITS = {"": 1, "k": 1 << 10, "kib": 1 << 10, "m": 1 << 20, "mib": 1 << 20}


def explore(
    context: typer.Context,
    circuit: parameters.CircuitName,
    order: Annotated[
        list[str],
        typer.Option(metavar="T", help="The least order of security, or several: 1,3,7 or 1-4."),
    ],
    entry: Annotated[
        str | None,
        typer.Option(
            metavar="F", help="The export.  [default: the first that does not just feed others]"
        ),
    ] = None,
    max_build_flash: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="The most for all code and tables, as in 32K."),
    ] = None,
    max_flash: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="The most for the code and tables of the export alone."),
    ] = None,
    max_stack: Annotated[
        str | None, typer.Option(metavar="SIZE", help="The most for the export's stack.")
    ] = None,
    allow_conjectured: Annotated[
        bool, typer.Option("--allow-conjectured", help="Let a conjectured order meet --order.")
    ] = False,
    random_cost: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help=f"The cycles that a random word costs.  [default: {Options.random_cost}]",
        ),
    ] = None,
    rng_period: Annotated[
        int | None,
        typer.Option(metavar="N", help="The same as --random-cost, on a target that is timed."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw cost against shares, as .svg, .png or .pdf."),
    ] = None,
    scheme: Annotated[
        list[str] | None,
        typer.Option(metavar="S", help="Only these schemes, as in isw,bbp.  [default: all]"),
    ] = None,
    blocks: Annotated[
        list[str] | None,
        typer.Option(metavar="B", help="Only these counts.  [default: 1, and a full register]"),
    ] = None,
    refresh: Annotated[
        str, typer.Option(metavar="auto|every|typed|tight", help="Only this policy, unless auto.")
    ] = Options.refresh,
    target: parameters.Target = Options.target,
    extension: parameters.Extension = Options.extension,
    harden: parameters.Harden = Options.harden,
    optimize: parameters.Optimize = Options.optimize,
    rng: parameters.Rng = Options.rng,
    rng_base: parameters.RngBase = None,
    reserve: parameters.Reserve = Options.reserve,
    name: parameters.Name = None,
    define: parameters.Define = None,
    reverse: parameters.Reverse = None,
    rename: parameters.Rename = None,
    public: parameters.Public = None,
    top: parameters.Top = None,
    fill_undefined: parameters.FillUndefined = False,
    jobs: parameters.Jobs = None,
    as_json: parameters.Json = False,
) -> None:
    """Compile the sound choices for an order, and compare their costs."""
    from maskc.cli.commands.explore.command import explore_command
    from maskc.explore.question import Question

    def question() -> Question:
        common = {option: context.params[option] for option in _COMMON_OPTIONS}
        options = Options(rng_base=chosen_base(context), **common)
        return Question(
            orders=numbers("--order", order),
            common=_with_random_cost(options, random_cost, rng_period),
            schemes=names(scheme),
            blocks=numbers("--blocks", blocks),
            entry=entry,
            max_build_flash=size("--max-build-flash", max_build_flash),
            max_flash=size("--max-flash", max_flash),
            max_stack=size("--max-stack", max_stack),
            allow_conjectured=allow_conjectured,
        )

    finish(
        lambda: explore_command(chosen_circuit(context), question(), plot, jobs, rng_period),
        as_json,
    )


def _with_random_cost(options: Options, cost: int | None, period: int | None) -> Options:
    if period is not None:
        check_rng_period(period, options)
        if cost not in (None, period):
            message = f"--rng-period {period} sets the cost of a word, but --random-cost is {cost}"
            raise MaskcError(message, "give only one of the two")
        cost = period
    return options if cost is None else replace(options, random_cost=cost)


def names(texts: Iterable[str] | None) -> tuple[str, ...]:
    """An option may be repeated, or hold several values with commas between them."""
    return tuple(dict.fromkeys(name.strip() for text in texts or () for name in text.split(",")))


def numbers(option: str, texts: Iterable[str] | None) -> tuple[int, ...]:
    found: set[int] = set()
    for text in names(texts):
        match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", text)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else ()
        if not span:
            message = f"{option}: '{text[:40]}' is not a small number or a rising range"
            raise MaskcError(message, "write it as in 3, 1,3,7 or 1-4")
        found.update(span)
    return tuple(sorted(found))


def size(option: str, text: str | None) -> int | None:
    if text is None:
        return None
    match = re.fullmatch(r"(0x[0-9a-f]{1,12}|[0-9]{1,12}) ?([a-z]*)", text.lower())
    if not match or match[2] not in _UNITS:
        hint = "write bytes as in 32768 or 0x8000, or 32K or 1M, where K is 1,024"
        raise MaskcError(f"{option}: '{text[:40]}' is not a size", hint)
    return int(match[1], 16 if "x" in match[1] else 10) * _UNITS[match[2]]
