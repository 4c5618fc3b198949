"""The commands and their options. The compiler is imported only once a command runs."""

import gc
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from maskc.cli.outcome import Outcome, failure
from maskc.errors import CheckError, MaskcError
from maskc.options import CHOICES, NetlistOptions, Options, shares_for
from maskc.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _choice(option: str, text: str) -> Any:
    return typer.Option(metavar="|".join(CHOICES[option]), help=text)


CircuitName = Annotated[
    str, typer.Argument(metavar="CIRCUIT", help="A built-in circuit, a .mc file or a netlist.")
]
Target = Annotated[str, _choice("target", "The processor.")]
Scheme = Annotated[str, _choice("scheme", "The masking scheme.")]
Shares = Annotated[
    int | None, typer.Option(metavar="D", help="From 1 (unmasked) to 32.  [default: 2]")
]
Order = Annotated[
    int | None, typer.Option(metavar="T", help="Take the fewest shares that give order T.")
]
Blocks = Annotated[
    int, typer.Option(metavar="B", help="Independent instances in a call, 1 to 128.")
]
Refresh = Annotated[str, _choice("refresh", "Where refreshes go.")]
Harden = Annotated[str, _choice("harden", "Protection against transitions.")]
Optimize = Annotated[str, _choice("optimize", "What to favour.")]
Rng = Annotated[str, _choice("rng", "Where random words come from.")]
Mode = Annotated[str, _choice("mode", "A construction whose byte API to add.")]
Name = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="The prefix of files and C names.")
]
Reverse = Annotated[
    list[str] | None, typer.Option(metavar="PORT", help="Reverse the bits of a netlist's port.")
]
Rename = Annotated[
    list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a netlist's port.")
]
Public = Annotated[
    list[str] | None, typer.Option(metavar="PORT", help="Leave a netlist's input unmasked.")
]
Top = Annotated[
    str | None, typer.Option(metavar="MODULE", help="The netlist's module, model or table to use.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result, or the error, as JSON.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"maskc {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """A masking compiler: Boolean circuits in, masked ARM assembly out.

    Exit status: 0 success, 1 a check failed, 2 bad input or usage.
    """


@app.command("compile")
def _compile(
    context: typer.Context,
    circuit: CircuitName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")
    ] = None,
    target: Target = Options.target,
    scheme: Scheme = Options.scheme,
    shares: Shares = None,
    order: Order = None,
    blocks: Blocks = Options.blocks,
    refresh: Refresh = Options.refresh,
    harden: Harden = Options.harden,
    optimize: Optimize = Options.optimize,
    rng: Rng = Options.rng,
    mode: Mode = Options.mode,
    name: Name = None,
    reverse: Reverse = None,
    rename: Rename = None,
    public: Public = None,
    top: Top = None,
    emit: Annotated[
        str | None,
        typer.Option(
            metavar="STAGE",
            help="Print a stage: circuit, regions, simplify, widen, layout, words, refresh, "
            "pairs, shares, select, spill, schedule, allocate or assembly.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write masked assembly, its C interface and a report."""
    from maskc.cli.compile import compile_command

    _finish(
        lambda: compile_command(circuit, _reading(context), _options(context), output, emit),
        as_json,
    )


@app.command("run")
def _run(
    context: typer.Context,
    circuit: CircuitName,
    ports: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PORT=HEX]...", help="Inputs. With none, the file's tests run."),
    ] = None,
    entry: Annotated[str | None, typer.Option(metavar="F", help="The export to run.")] = None,
    target: Target = Options.target,
    scheme: Scheme = Options.scheme,
    shares: Shares = None,
    order: Order = None,
    blocks: Blocks = Options.blocks,
    refresh: Refresh = Options.refresh,
    harden: Harden = Options.harden,
    optimize: Optimize = Options.optimize,
    rng: Rng = Options.rng,
    mode: Mode = Options.mode,
    name: Name = None,
    reverse: Reverse = None,
    rename: Rename = None,
    public: Public = None,
    top: Top = None,
    as_json: Json = False,
) -> None:
    """Build a circuit and run its machine code in an emulator."""
    from maskc.cli.run import run_command

    _finish(
        lambda: run_command(circuit, _reading(context), _options(context), entry, ports or []),
        as_json,
    )


@app.command("import")
def _import(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A netlist, a table or Verilog.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="The file to write.  [default: FILE's stem + .mc]"
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
    reverse: Reverse = None,
    rename: Rename = None,
    public: Public = None,
    top: Top = None,
    as_json: Json = False,
) -> None:
    """Write a netlist as a .mc file, and show its ports and gate counts."""
    from maskc.cli.import_netlist import import_command

    _finish(lambda: import_command(file, _reading(context), output, force), as_json)


@app.command("verify")
def _verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that compile wrote.")],
    as_json: Json = False,
) -> None:
    """Check a build's result and its security claim, from its machine code."""
    from maskc.cli.verify import verify_command

    _finish(lambda: verify_command(folder), as_json)


@app.command("gadget")
def _gadget(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A scheme, or a gadget of `maskc list`.")
    ],
    shares: Annotated[
        int | None,
        typer.Option(metavar="D", help="By default, the fewest from 2 on that it takes."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="The time allowed for each property.")
    ] = 10,
    as_json: Json = False,
) -> None:
    """Check a gadget's security properties exactly, and show its cost."""
    from maskc.cli.gadget import gadget_command

    _finish(lambda: gadget_command(name, shares, timeout), as_json)


@app.command("list")
def _list(as_json: Json = False) -> None:
    """Show the built-in circuits, the gadgets and the values of each option."""
    from maskc.cli.catalogue import list_command

    _finish(list_command, as_json)


def _options(context: typer.Context) -> Options:
    given = context.params
    chosen = {option: given[option] for option in (*CHOICES, "blocks", "name")}
    return Options(shares=shares_for(given["scheme"], given["shares"], given["order"]), **chosen)


def _reading(context: typer.Context) -> NetlistOptions:
    given = context.params
    renames: dict[str, str] = {}
    for pair in given["rename"] or ():
        old, _, new = pair.rpartition("=")
        if not (old and new):
            raise MaskcError(f"--rename: '{pair}' is not OLD=NEW", "write it as in in0=key")
        if renames.setdefault(old, new) != new:
            raise MaskcError(f"--rename: '{old}' is renamed twice", "remove one")
    reverse, public = (tuple(given[option] or ()) for option in ("reverse", "public"))
    return NetlistOptions(reverse=reverse, rename=renames, public=public, top=given["top"])


def _finish(command: Callable[[], Outcome], as_json: bool) -> None:
    try:
        outcome = command()
    except (MaskcError, CheckError) as error:
        outcome = failure(error)
    if as_json:
        print(json.dumps(outcome.data, indent=2), flush=True)
    elif outcome.text:
        print(outcome.text, flush=True)
    if outcome.remarks and (outcome.status or not as_json):
        print(outcome.remarks, file=sys.stderr)
    raise typer.Exit(outcome.status)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a source line need not fit the locale
    gc.set_threshold(200_000)  # a compile makes millions of tuples and hardly a cycle
    try:
        app(prog_name="maskc")
    except SystemExit as stop:  # typer has told a person about a usage error; tell a script too
        describe = getattr(stop.__context__, "format_message", None)
        if describe and "--json" in sys.argv:
            print(json.dumps(failure(MaskcError(describe(), "see --help")).data, indent=2))
        raise
