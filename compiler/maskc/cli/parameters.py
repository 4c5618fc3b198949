"""The options that several commands take, and what they mean."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from maskc.options import CHOICES, CircuitChoice, NetlistOptions, Options, shares_for
from maskc.support.errors import MaskcError


def _choice(option: str, text: str) -> Any:
    return typer.Option(metavar="|".join(CHOICES[option]), help=text)


CircuitName = Annotated[
    str, typer.Argument(metavar="CIRCUIT", help="A built-in circuit, a .mc file or a netlist.")
]
Target = Annotated[str, _choice("target", "The processor.")]
Extension = Annotated[str, _choice("extension", "Optional instructions that the code may use.")]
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
Quadratic = Annotated[str, _choice("quadratic", "How x * g(x) is masked in a field.")]
Harden = Annotated[str, _choice("harden", "Protection against transitions.")]
Optimize = Annotated[str, _choice("optimize", "What to favour.")]
Rng = Annotated[str, _choice("rng", "Where random words come from.")]
RngBase = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="The generator's base, if not the usual one.")
]
RandomCost = Annotated[
    int, typer.Option(metavar="N", help="The cycles that a random word costs, in every choice.")
]
RngPeriod = Annotated[
    int | None, typer.Option(metavar="N", help="Time it as if a random word took N cycles.")
]
Define = Annotated[
    list[str] | None,
    typer.Option("--define", "-D", metavar="NAME=V", help="Override a constant of the source."),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="Processes.  [default: one a core]"),
]
Reserve = Annotated[str, _choice("reserve", "A register that the code must leave alone.")]
Mode = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MODE", help=f"A byte API to add; repeatable: {', '.join(CHOICES['mode'])}."
    ),
]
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
FillUndefined = Annotated[
    bool, typer.Option("--fill-undefined", help="Take a netlist's undefined values as 0.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result, or the error, as JSON.")]


def chosen_options(context: typer.Context) -> Options:
    given = context.params
    chosen = {option: given[option] for option in (*CHOICES, "blocks", "random_cost", "name")}
    chosen["mode"] = chosen["mode"] or ()
    shares = shares_for(given["scheme"], given["shares"], given["order"])
    return Options(shares=shares, rng_base=chosen_base(context), **chosen)


def chosen_base(context: typer.Context) -> int | None:
    text = context.params["rng_base"]
    return None if text is None else _number("--rng-base", text)


def chosen_circuit(context: typer.Context) -> CircuitChoice:
    pairs = _pairs("--define", context.params["define"] or (), "NAME=V", "ROUNDS=1", "defined")
    define = {name: _number(f"--define {name}", text) for name, text in pairs.items()}
    return CircuitChoice(context.params["circuit"], chosen_netlist_options(context), define)


def chosen_netlist_options(context: typer.Context) -> NetlistOptions:
    given = context.params
    return NetlistOptions(
        reverse=tuple(given["reverse"] or ()),
        rename=_pairs("--rename", given["rename"] or (), "OLD=NEW", "in0=key", "renamed"),
        public=tuple(given["public"] or ()),
        top=given["top"],
        fill_undefined=given["fill_undefined"],
    )


def port_texts(arguments: Iterable[str]) -> dict[str, str]:
    """Split PORT=HEX arguments into the digits of each port."""
    from maskc.ir.port_values import is_hex  # imported late, to keep --help fast

    texts: dict[str, str] = {}
    for argument in arguments:
        if texts and is_hex(argument):  # the shell has split a value at its spaces
            texts[next(reversed(texts))] += f" {argument}"
            continue
        port, equals, text = argument.partition("=")
        if not equals or not port:
            raise MaskcError(f"'{argument}' is not PORT=HEX", "write an input as in key=00ff")
        if port in texts:
            raise MaskcError(f"'{port}' is given twice", "remove one")
        texts[port] = text
    return texts


def _pairs(option: str, texts: Iterable[str], form: str, example: str, verb: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, _, value = text.rpartition("=")
        if not (key and value):
            raise MaskcError(f"{option}: '{text}' is not {form}", f"write it as in {example}")
        if pairs.setdefault(key, value) != value:
            raise MaskcError(f"{option}: '{key}' is {verb} twice", "remove one")
    return pairs


def _number(option: str, text: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        hint = "write 42 (no leading zero), 0x2a or 0b101010"
        raise MaskcError(f"{option}: '{text[:40]}' is not a number", hint) from None
