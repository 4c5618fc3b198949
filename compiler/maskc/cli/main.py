"""The commands and their options. The compiler is imported only once a command runs."""

import atexit
import gc
import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from maskc.cli import parameters
from maskc.cli.commands.explore.options import explore
from maskc.cli.commands.leakage.options import leakage
from maskc.cli.outcome import failure, finish
from maskc.cli.parameters import chosen_circuit, chosen_netlist_options, chosen_options
from maskc.options import Options
from maskc.support.collector import collect_seldom
from maskc.support.errors import MaskcError
from maskc.support.version import __version__

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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
    """A masking compiler: Boolean circuits in, masked Arm or RISC-V assembly out.

    Exit status: 0 success, 1 a check failed, 2 bad input or any other error.
    """


@app.command("compile")
def _compile(
    context: typer.Context,
    circuit: parameters.CircuitName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")
    ] = None,
    target: parameters.Target = Options.target,
    extension: parameters.Extension = Options.extension,
    scheme: parameters.Scheme = Options.scheme,
    shares: parameters.Shares = None,
    order: parameters.Order = None,
    blocks: parameters.Blocks = Options.blocks,
    refresh: parameters.Refresh = Options.refresh,
    quadratic: parameters.Quadratic = Options.quadratic,
    harden: parameters.Harden = Options.harden,
    optimize: parameters.Optimize = Options.optimize,
    rng: parameters.Rng = Options.rng,
    rng_base: parameters.RngBase = None,
    random_cost: parameters.RandomCost = Options.random_cost,
    reserve: parameters.Reserve = Options.reserve,
    mode: parameters.Mode = None,
    name: parameters.Name = None,
    define: parameters.Define = None,
    reverse: parameters.Reverse = None,
    rename: parameters.Rename = None,
    public: parameters.Public = None,
    top: parameters.Top = None,
    fill_undefined: parameters.FillUndefined = False,
    emit: Annotated[
        str | None,
        typer.Option(
            metavar="STAGE",
            help="Print a stage: circuit, regions, fields, simplify, sums, widen, state, layout, "
            "words, products, refresh, pairs, shares, ports, select, reorder, spread, spill, "
            "schedule, allocate or assembly.",
        ),
    ] = None,
    profile: Annotated[
        bool,
        typer.Option("--profile", help="Show cycles, random words and code bytes by source line."),
    ] = False,
    as_json: parameters.Json = False,
) -> None:
    """Write masked assembly, its C interface and a report."""
    from maskc.cli.commands.compile import compile_command

    finish(
        lambda: compile_command(
            chosen_circuit(context), chosen_options(context), output, emit, profile
        ),
        as_json,
    )


@app.command("run")
def _run(
    context: typer.Context,
    circuit: parameters.CircuitName,
    ports: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PORT=HEX]...", help="Inputs. With none, the file's tests run."),
    ] = None,
    entry: Annotated[
        str | None, typer.Option(metavar="F", help="The export to run, or one of several modes.")
    ] = None,
    rng_period: parameters.RngPeriod = None,
    target: parameters.Target = Options.target,
    extension: parameters.Extension = Options.extension,
    scheme: parameters.Scheme = Options.scheme,
    shares: parameters.Shares = None,
    order: parameters.Order = None,
    blocks: parameters.Blocks = Options.blocks,
    refresh: parameters.Refresh = Options.refresh,
    quadratic: parameters.Quadratic = Options.quadratic,
    harden: parameters.Harden = Options.harden,
    optimize: parameters.Optimize = Options.optimize,
    rng: parameters.Rng = Options.rng,
    rng_base: parameters.RngBase = None,
    random_cost: parameters.RandomCost = Options.random_cost,
    reserve: parameters.Reserve = Options.reserve,
    mode: parameters.Mode = None,
    name: parameters.Name = None,
    define: parameters.Define = None,
    reverse: parameters.Reverse = None,
    rename: parameters.Rename = None,
    public: parameters.Public = None,
    top: parameters.Top = None,
    fill_undefined: parameters.FillUndefined = False,
    as_json: parameters.Json = False,
) -> None:
    """Build a circuit and run its machine code in an emulator."""
    from maskc.cli.commands.run import run_command

    finish(
        lambda: run_command(
            chosen_circuit(context), chosen_options(context), entry, ports or [], rng_period
        ),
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
    reverse: parameters.Reverse = None,
    rename: parameters.Rename = None,
    public: parameters.Public = None,
    top: parameters.Top = None,
    fill_undefined: parameters.FillUndefined = False,
    as_json: parameters.Json = False,
) -> None:
    """Write a netlist as a .mc file, and show its ports and gate counts."""
    from maskc.cli.commands.import_netlist import import_command

    finish(lambda: import_command(file, chosen_netlist_options(context), output, force), as_json)


@app.command("verify")
def _verify(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="DIR|FILE.toml",
            help="A folder that compile wrote, or a description of other code.",
        ),
    ],
    image: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Check the code as it lies in this linked ELF file."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="transitions|values", help="For FILE.toml: the model.  [default: transitions]"
        ),
    ] = None,
    as_json: parameters.Json = False,
) -> None:
    """Check machine code: a build's result and its claim, or the masking of any function."""
    from maskc.cli.commands.verify import verify_command

    finish(lambda: verify_command(path, image, against), as_json)


app.command("leakage")(leakage)


@app.command("build")
def _build(
    builds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BUILD]...", help="Builds of the file.  [default: all]"),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The list of builds.  [default: maskc.toml]")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if a folder is out of date.")
    ] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Also verify each build's machine code.")
    ] = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")
    ] = None,
    jobs: parameters.Jobs = None,
    as_json: parameters.Json = False,
) -> None:
    """Make the builds that maskc.toml lists, and hold them to their budgets."""
    from maskc.cli.commands.build import build_command

    finish(lambda: build_command(config, builds or [], check, verify, junit, jobs), as_json)


app.command("explore")(explore)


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
    as_json: parameters.Json = False,
) -> None:
    """Check a gadget's security properties exactly, and show its cost."""
    from maskc.cli.commands.gadget import gadget_command

    finish(lambda: gadget_command(name, shares, timeout), as_json)


@app.command("list")
def _list(as_json: parameters.Json = False) -> None:
    """Show the built-in circuits, the gadgets and the values of each option."""
    from maskc.cli.commands.catalogue import list_command

    finish(list_command, as_json)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a source line need not fit the locale
    collect_seldom()
    atexit.register(gc.freeze)  # or all that is left would be searched for cycles at the exit
    # Work is spread over processes, and each thread would take 80 MB of address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="maskc")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer and rich would exit with 1
            raise stop.__context__ from None
        # typer has told a person about a usage error; tell a script too.
        describe = getattr(stop.__context__, "format_message", None)
        if describe and "--json" in sys.argv:
            print(json.dumps(failure(MaskcError(describe(), "see --help")).data, indent=2))
        raise
