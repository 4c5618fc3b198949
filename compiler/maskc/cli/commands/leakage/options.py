"""The options of `maskc leakage`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from maskc.cli.outcome import Outcome, finish
from maskc.cli.parameters import Jobs, Json, port_texts
from maskc.leakage.settings import DISTANCE, WEIGHT, Analysis, CodeChoice, Simulation, Window
from maskc.support.address_space import NUMPY_BYTES, require_room
from maskc.support.errors import MaskcError

_SHORT_MODELS = {"hw": WEIGHT, "hd": DISTANCE}
_OF_A_BUILD = ("name", "entry", "rounds")
_OF_A_SIMULATION = (
    *("model", "storage", "count", "seed", "vary"),
    *("masks_off", "random_shares", "average_repeats"),
)
_OF_A_FILE = ("labels", "values", "no_screening")


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def leakage(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR|FILE.toml]",
            help="A folder that compile wrote, or a description of other code.",
        ),
    ] = None,
    ports: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PORT=HEX]...", help="The fixed class.  [default: zeros]"),
    ] = None,
    traces: Annotated[Path | None, _option("FILE", "Measured traces: .npz, .npy or .trs.")] = None,
    labels: Annotated[
        str | None, _option("WHERE", "Their classes: a file, array or parameter.")
    ] = None,
    values: Annotated[str | None, _option("WHERE", "A known word for each, for the SNR.")] = None,
    no_screening: Annotated[
        bool, typer.Option("--no-screening", help="Keep what looks blank or clipped.")
    ] = False,
    name: Annotated[str | None, _option("NAME", "The build, if DIR has several.", "--name")] = None,
    entry: Annotated[str | None, _option("F", "The export, mode or function.")] = None,
    rounds: Annotated[int | None, _option("N", "Take the first N rounds.  [default: 1]")] = None,
    window: Annotated[str | None, _option("START:END|all", "Take these samples instead.")] = None,
    model: Annotated[
        str | None, _option(f"{WEIGHT}|{DISTANCE}", "Or hw, hd.  [default: as claimed]")
    ] = None,
    storage: Annotated[
        list[str] | None, _option("KIND", "Whose transitions leak.  [default: as claimed]")
    ] = None,
    snr: Annotated[float | None, _option("X", "Of a whole register.  [simulated: 10]")] = None,
    count: Annotated[
        int | None, _option("N", "Traces to simulate.  [default: by their length]", "--count", "-n")
    ] = None,
    seed: Annotated[int | None, _option("N", "Of the simulation.  [default: 0]")] = None,
    vary: Annotated[
        list[str] | None, _option("PORT", "Random in the random class.  [default: all secrets]")
    ] = None,
    masks_off: Annotated[bool, typer.Option("--masks-off", help="Make every mask zero.")] = False,
    random_shares: Annotated[int | None, _option("K", "Leave only K packed shares random.")] = None,
    average_repeats: Annotated[
        bool, typer.Option("--average-repeats", help="Average a call's samples of one value.")
    ] = False,
    average: Annotated[
        int, _option("R", "Average R traces with the same masks.")
    ] = Analysis.average,
    order: Annotated[
        int | None, _option("T", "The order that must hold.  [default: as claimed; measured: 1]")
    ] = None,
    max_order: Annotated[int, _option("K", "Test the orders up to K.")] = Analysis.max_order,
    pairs: Annotated[
        str | None, _option("START:END|none", "Test these in pairs.  [default: the first 512]")
    ] = None,
    alpha: Annotated[float, _option("P", "The chance of a false alarm.")] = Analysis.alpha,
    reduction: Annotated[float, _option("F", "Also bound at order T/F.")] = Analysis.reduction,
    output: Annotated[
        Path | None, _option("FILE", "The report.  [default: NAME.leakage.html]", "--output", "-o")
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Test simulated traces of code, or measured ones, for leakage."""
    given = {key: value for key, value in context.params.items() if value is not None}
    given = {key: value for key, value in given.items() if value is not False and value != ()}

    def command() -> Outcome:
        _check_combination(given)
        analysis = Analysis(
            window=_window("--window", window),
            pairs=None if pairs == "none" else _window("--pairs", pairs),
            bivariate=pairs != "none",
            order=order,
            max_order=max_order,
            alpha=alpha,
            average=average,
            snr=snr,
            reduction=reduction,
            screening=not no_screening,
        )
        code = CodeChoice(folder=folder, **_among(given, _OF_A_BUILD)) if folder else None
        require_room(NUMPY_BYTES)
        from maskc.cli.commands.leakage.command import Measurement, leakage_command

        source = Measurement(traces, labels, values) if traces else _simulation(given)
        return leakage_command(code, source, analysis, output, jobs)

    finish(command, as_json)


def _among(given: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: given[key] for key in keys if key in given}


def _check_combination(given: dict[str, Any]) -> None:
    def refuse(keys: tuple[str, ...], reason: str, hint: str) -> None:
        if key := next(iter(_among(given, keys)), None):
            option = "PORT=HEX" if key == "ports" else f"--{key.replace('_', '-')}"
            raise MaskcError(f"{option} {reason}", hint)

    if Path(given.get("folder", "")).suffix.lower() == ".toml":
        refuse(("traces", "name", "rounds"), "does not go with FILE.toml", "remove it")
    if "traces" in given:
        if str(given["traces"]).isdecimal() and not Path(given["traces"]).exists():
            raise MaskcError("--traces takes a file", "give the number to simulate with --count")
        refuse((*_OF_A_SIMULATION, "ports"), "is for a simulation", "remove it, or --traces")
        if "folder" not in given:
            refuse(_OF_A_BUILD, "is about a build", "give its folder too")
    elif "folder" not in given:
        raise MaskcError("there is nothing to test", "give a build's folder, or --traces FILE")
    else:
        refuse(_OF_A_FILE, "is for measured traces", "add --traces FILE")
        if "window" in given:
            refuse(("rounds",), "and --window both choose the samples", "remove one")


def _simulation(given: dict[str, Any]) -> Simulation:
    chosen = _among(given, _OF_A_SIMULATION)
    for key in {"storage", "vary"} & chosen.keys():
        chosen[key] = tuple(item.strip() for text in chosen[key] for item in text.split(","))
    if "model" in chosen:
        chosen["model"] = _SHORT_MODELS.get(chosen["model"], chosen["model"])
    return Simulation(fixed=port_texts(given.get("ports", ())), **chosen)


def _window(option: str, text: str | None) -> Window | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"all|(\d{0,18}):(\d{0,18})", text)):
        raise MaskcError(f"{option}: '{text}' is not START:END", "write it as in 100:600, or all")
    window = Window(*(int(end) if end else None for end in found.groups()))
    if window.stop is not None and window.stop <= (window.start or 0):
        raise MaskcError(f"{option} {text} is empty", "END is the sample after the last")
    return window
