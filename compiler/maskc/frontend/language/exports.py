"""From checked modules to a `Circuit`: run each export on its inputs, and collect the ports."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from maskc.frontend.language.assertions import prove
from maskc.frontend.language.elaborate import Elaborator, Environment
from maskc.frontend.language.graph import Graph
from maskc.frontend.language.modules import Definition, Loader, Module
from maskc.frontend.language.values import Located, Type, flatten, results_in, unflatten
from maskc.frontend.limits import MAX_PORTS
from maskc.frontend.syntax import tree as syntax
from maskc.frontend.table_cache import DraftTableCache, TableCache
from maskc.ir.circuit import Circuit, Export, Port
from maskc.support.errors import SourceError
from maskc.support.source import Source, Span

# Strings and other comments are matched too, so that a mark inside one of them is passed over.
_NOTE = re.compile(
    r"""
    //![ \t]*note: (?P<text> .* (\n[ \t]*//!(?![ \t]*note:).*)* )
    | //.* | /\*(?s:.*?)\*/ | "[^"]*"
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CONTINUATION = re.compile(r"\n[ \t]*//!")


def build_circuit(name: str, main: Module, loader: Loader, cache: TableCache) -> Circuit:
    proved = tuple(prove(a, m) for m in loader.modules.values() for a in m.file.assertions)
    own = [main.names[item.name.text] for item in main.file.definitions]
    ports = Ports()
    exports = {
        definition.item.name.text: elaborate_export(definition, ports, cache)
        for definition in own
        if isinstance(definition.item, syntax.Function) and definition.item.exported
    }
    for definition in own:
        _try_out(definition)
    if not exports:
        hint = "add one, as in `export fn f(secret x: u8) -> (y: u8) { y = x; }`"
        raise SourceError(Span(main.file.source, 1, 1), "this file has no export", hint)
    numbers = {module: number for number, module in enumerate(loader.modules.values())}
    sources = tuple(module.file.source for module in numbers)
    imports = tuple({text: numbers[m] for text, m in each.imports.items()} for each in numbers)
    circuit = Circuit(name, ports.by_name, exports, (), sources, imports, _collect_notes(sources))
    return replace(circuit, tables=cache.tables, assertions=proved)


def check_secrecy_marks(module: Module) -> None:
    for function in module.file.definitions:
        if not isinstance(function, syntax.Function):
            continue
        unmarked = function.results
        if function.exported:
            for name, _, mark in function.parameters:
                if mark is None:
                    message = f"the input '{name.text}' is neither secret nor public"
                    raise SourceError(name.span, message, f"write `secret {name.text}` to mask it")
        else:
            unmarked = function.parameters + function.results
        for parameter in unmarked:
            if mark := parameter.secrecy:
                message = f"only the inputs of an export are marked `{mark.text}`"
                raise SourceError(mark.span, message, "remove it; the rest is inferred")


class Ports:
    """The ports of all exports. A name has one type everywhere, since it becomes one C type."""

    def __init__(self) -> None:
        self.by_name: dict[str, Port] = {}
        self._declared_public: dict[str, Span] = {}

    def add(self, parameter: syntax.Parameter, kind: Type, secret: bool) -> None:
        name, span = parameter.name.text, parameter.name.span
        if kind.width is None:
            hint = "an int exists at compile time only; use a word such as u32"
            raise SourceError(parameter.type.span, "a port cannot be an int", hint)
        port = Port(name, kind.width, kind.shape, secret, span, kind.field, kind.modulus)
        known = self.by_name.setdefault(name, port)
        if known.type_name != port.type_name:
            message = (
                f"'{name}' is a {port.type_name} here, but a {known.type_name} at {known.span}"
            )
            raise SourceError(span, message, "one port name has one type; rename one of them")
        if secret:
            self.by_name[name] = replace(known, secret=True)
        elif parameter.secrecy:
            self._declared_public.setdefault(name, span)
        if self.by_name[name].secret and name in self._declared_public:
            message = f"'{name}' is public in one place and secret in another"
            raise SourceError(
                span, message, "rename one of the two; only reveal() unmasks a secret"
            )


def elaborate_export(definition: Definition, ports: Ports, cache: TableCache) -> Export:
    function = definition.item
    assert isinstance(function, syntax.Function)
    _check_signature(function)
    graph, env = Graph(cache), Environment(definition.module)
    elaborator = Elaborator(graph)
    for parameter in function.parameters:
        ports.add(parameter, elaborator.type(parameter.type, env), _is_secret(parameter))
    types = [elaborator.type(result.type, env) for result in function.results]
    value = elaborator.call(definition, _inputs(function, graph, env), function.name.span)
    outputs = {}
    for result, kind, part in zip(function.results, types, results_in(value), strict=True):
        outputs[result.name.text] = flatten(part)
        ports.add(result, kind, graph.is_secret(outputs[result.name.text]))
    inputs = tuple(parameter.name.text for parameter in function.parameters)
    nodes, scopes = tuple(graph.nodes), tuple(graph.scopes)
    return Export(
        function.name.text, inputs, outputs, nodes, scopes, function.name.span, graph.callers
    )


def _check_signature(function: syntax.Function) -> None:
    if function.generics:
        hint = "call a generic function from an export with fixed types"
        raise SourceError(function.generics[0].span, "an export cannot be generic", hint)
    if function.result_type is not None:
        hint = "write them as `-> (y: u8)`"
        raise SourceError(function.result_type.span, "an export's outputs need names", hint)
    if len(function.parameters) + len(function.results) > MAX_PORTS:
        message = f"'{function.name.text}' has over {MAX_PORTS} ports"
        raise SourceError(function.name.span, message, "gather them in arrays")


def _sizes_are_global(parameter: syntax.Parameter, env: Environment) -> bool:
    """Whether a type can be worked out before the function's arguments are known."""
    return all(
        size is None
        or isinstance(size, syntax.Number)
        or (isinstance(size, syntax.Name) and size.text in env.module.names)
        for size in (parameter.type.width, parameter.type.modulus, *parameter.type.shape)
    )


def _is_secret(parameter: syntax.Parameter) -> bool:
    return parameter.secrecy is None or parameter.secrecy.text == "secret"


def _inputs(function: syntax.Function, graph: Graph, env: Environment) -> list[Located]:
    arguments = []
    for parameter in function.parameters:
        name, kind = parameter.name, Elaborator(graph).type(parameter.type, env)
        bits = graph.input(name.text, kind.bits, _is_secret(parameter), name.span)
        arguments.append((unflatten(bits, kind.shape, modulus=kind.modulus), name.span))
    return arguments


def _try_out(definition: Definition) -> None:
    """Run a definition that no export uses, if it can run alone, so that its mistakes show."""
    graph, item, env = Graph(DraftTableCache()), definition.item, Environment(definition.module)
    if isinstance(item, syntax.Constant):
        Elaborator(graph).constant(definition, item.name.span)
    elif isinstance(item, syntax.Field):
        Elaborator(graph).field(definition, item.name.span)
    elif not (definition.called or item.generics) and all(
        (each.type.width or each.type.field or each.type.modulus) and _sizes_are_global(each, env)
        for each in item.parameters
    ):
        Elaborator(graph).call(definition, _inputs(item, graph, env), item.name.span)


def _collect_notes(sources: Iterable[Source]) -> tuple[str, ...]:
    """Each `//! note:` comment once, as one line. The sources must have parsed."""
    texts = (found["text"] or "" for source in sources for found in _NOTE.finditer(source.text))
    notes = (" ".join(_CONTINUATION.sub(" ", text).split()) for text in texts)
    return tuple(dict.fromkeys(filter(None, notes)))
