"""`--define`: constants of the source that are given another value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from maskc.frontend.language.elaborate import Elaborator
from maskc.frontend.language.graph import Graph
from maskc.frontend.language.modules import Definition, Module
from maskc.frontend.language.operations.subscripts import assign
from maskc.frontend.language.values import Array, Tuple, unwrapped
from maskc.frontend.syntax import tree as syntax
from maskc.frontend.table_cache import DraftTableCache
from maskc.support.errors import MaskcError, SourceError, suggest


def override(modules: Iterable[Module], define: Mapping[str, int]) -> dict[str, int]:
    """Apply `define`, and return it, or {} if it changes nothing. The main module comes first."""
    main, *imported = modules
    if not define:
        return {}
    chosen = {name: _find(name, main, imported) for name in sorted(define)}
    elaborator = Elaborator(Graph(DraftTableCache()))
    before = {name: elaborator.constant(d, d.item.name.span) for name, d in chosen.items()}
    # Other constants may have been computed from the old values.
    for module in (main, *imported):
        for definition in module.names.values():
            definition.value = None
    changed = False
    first_name: dict[Definition, str] = {}
    for name, definition in chosen.items():
        item, old, value = definition.item, before[name], define[name]
        assert isinstance(item, syntax.Constant)
        if first_name.setdefault(definition, name) != name:
            message = f"--define: '{first_name[definition]}' and '{name}' are the same constant"
            raise MaskcError(message, "remove one")
        _check_number(name, value)
        if isinstance(old, Array | Tuple):
            message = f"--define: '{name}' is not a single number"
            raise SourceError(item.name.span, message, "only numbers can be overridden")
        span = item.value.span
        with named_in_errors({name: value}):
            new = assign(old, [], value, span)
        definition.item = item._replace(value=syntax.Number(span, value))
        definition.value = new
        changed |= unwrapped(new, None) != unwrapped(old, None)
    return {name: define[name] for name in chosen} if changed else {}


@contextmanager
def named_in_errors(define: Mapping[str, int]) -> Iterator[None]:
    """Add the overridden values to the hint of any error, since they may have caused it."""
    try:
        yield
    except SourceError as error:
        if define:
            error.hint += f" (with {_listed(define)})"
        raise


def note(define: Mapping[str, int]) -> str:
    return (
        f"Built with {_listed(define)}: this is not the circuit as its source gives it, and the "
        "source's tests do not apply."
    )


def _listed(define: Mapping[str, int]) -> str:
    return " ".join(f"--define {name}={value}" for name, value in define.items())


def _check_number(name: str, value: object) -> None:
    if type(value) is not int or value < 0:
        raise MaskcError(f"--define: {name} is {value!r}", "give a whole number, 0 or more")
    if value.bit_length() > 4096:
        raise MaskcError(f"--define: the value of {name} is too large", "the limit is 4,096 bits")


def _find(name: str, main: Module, imported: list[Module]) -> Definition:
    """The constant of that name in the main file, or else in exactly one of the other files."""
    modules = [main] if name in main.names else imported
    found = list(dict.fromkeys(m.names[name] for m in modules if name in m.names))
    constants = [each for each in found if isinstance(each.item, syntax.Constant)]
    if len(constants) > 1:
        places = " and ".join(str(each.item.name.span) for each in constants[:2])
        hint = "import the one that is meant into the main file"
        raise MaskcError(f"--define: '{name}' is a constant at both {places}", hint)
    if not constants:
        known = {
            text
            for module in (main, *imported)
            for text, definition in module.names.items()
            if isinstance(definition.item, syntax.Constant)
        }
        hint = suggest(name, known, "it must be a `const` at the top level of a source file")
        raise MaskcError(f"--define: there is no constant '{name}'", hint)
    return constants[0]
