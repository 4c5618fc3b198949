"""From a file to a `Circuit`: its exports, their ports and its tests."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from maskc import resources
from maskc.deep_stack import deep_stack
from maskc.errors import MaskcError, SourceError, suggest
from maskc.frontend import overrides, syntax
from maskc.frontend.assertions import prove
from maskc.frontend.elaborate import Elaborator, Environment, Located
from maskc.frontend.files import make_source, read_source, too_large
from maskc.frontend.graph import Graph
from maskc.frontend.known_answers import known_answer
from maskc.frontend.limits import MAX_FILE_BYTES, MAX_NETLIST_BYTES, MAX_PORTS
from maskc.frontend.modules import (
    Definition,
    Loader,
    Module,
    StoredLoader,
    StoredSource,
)
from maskc.frontend.names import check_names
from maskc.frontend.netlists.read import find_origin, netlist_circuit
from maskc.frontend.notes import collect_notes
from maskc.frontend.table_book import DraftBook, TableBook
from maskc.frontend.values import Tuple, Type, flatten, unflatten
from maskc.ir.circuit import Circuit, Export, NetlistOrigin, Port
from maskc.ir.source import Source, Span
from maskc.options import NetlistOptions


def load_circuit(
    circuit: str | Path,
    options: NetlistOptions | None = None,
    define: Mapping[str, int] | None = None,
) -> Circuit:
    """A built-in circuit by its name, or a file in any format by its path."""
    source = find_source(circuit)
    return _in_any_format(circuit_name(source), source, options or NetlistOptions(), define or {})


def parse_circuit(
    text: str,
    name: str = "circuit",
    options: NetlistOptions | None = None,
    define: Mapping[str, int] | None = None,
) -> Circuit:
    """A circuit from its text. It imports files from the current folder."""
    source = make_source(f"{name}.mc", f"{name}.mc", text)
    return _in_any_format(name, source, options or NetlistOptions(), define or {})


def restore_circuit(
    name: str,
    sources: Sequence[StoredSource],
    book: TableBook | None = None,
    netlist: NetlistOrigin | None = None,
    define: Mapping[str, int] | None = None,
) -> Circuit:
    """A circuit from what a build has kept of it. No file is read, and no program is run."""
    loader = StoredLoader(sources)
    if netlist:
        return netlist_circuit(name, loader.sources[0], netlist, book or TableBook())
    return _circuit(name, loader.sources[0], loader, define or {}, book)


def find_source(circuit: str | Path) -> Source:
    built_in = resources.built_in_circuits()
    path = built_in.get(circuit, Path(circuit)) if isinstance(circuit, str) else circuit
    if path.name == str(circuit) and not path.suffix and not path.is_file():
        known = [*built_in, *(file.name for file in Path().glob("*.mc"))]
        hint = suggest(path.name, known, f"the built-in circuits are {', '.join(built_in)}")
        raise MaskcError(f"'{circuit}' is neither a built-in circuit nor a file", hint)
    label = path.stem if path.suffix.lower() == ".gz" else path.name
    return read_source(path, label, MAX_NETLIST_BYTES)


def circuit_name(source: Source) -> str:
    return Path(source.label).stem


def _in_any_format(
    name: str, source: Source, options: NetlistOptions, define: Mapping[str, int]
) -> Circuit:
    if origin := find_origin(source, options):
        if define:
            message = f"--define sets constants of a .mc file, but {source.label} is a netlist"
            raise MaskcError(message, "remove it")
        return netlist_circuit(name, source, origin, TableBook())
    if given := options.given():
        message = f"--{given[0]} is for netlists, but {source.label} is in maskc's own language"
        raise MaskcError(message, "change the export in the source, or wrap it in one of your own")
    if len(source.text) > MAX_FILE_BYTES:
        raise too_large(source.path, MAX_FILE_BYTES)
    return _circuit(name, source, Loader(), define)


@deep_stack()
def _circuit(
    name: str,
    source: Source,
    loader: Loader,
    define: Mapping[str, int],
    book: TableBook | None = None,
) -> Circuit:
    main = loader.load(source)
    for module in loader.modules.values():
        check_names(module)
        _check_secrecy_marks(module)
    define = overrides.override(loader.modules.values(), define)
    with overrides.naming(define):
        circuit = _elaborated(name, main, loader, book or TableBook())
    if define:
        return replace(circuit, define=define, notes=(overrides.note(define), *circuit.notes))
    return replace(circuit, tests=tuple(known_answer(test, circuit) for test in main.file.tests))


def _elaborated(name: str, main: Module, loader: Loader, book: TableBook) -> Circuit:
    proved = tuple(prove(a, m) for m in loader.modules.values() for a in m.file.assertions)
    own = [main.names[item.name.text] for item in main.file.definitions]
    ports = _Ports()
    exports = {
        definition.item.name.text: _export(definition, ports, book)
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
    circuit = Circuit(name, ports.by_name, exports, (), sources, imports, collect_notes(sources))
    return replace(circuit, tables=book.tables, assertions=proved)


def _check_secrecy_marks(module: Module) -> None:
    for function in module.file.definitions:
        if not isinstance(function, syntax.Function):
            continue
        for parameter in function.parameters if function.exported else ():
            if parameter.secrecy is None:
                name = parameter.name
                message = f"the input '{name.text}' is neither secret nor public"
                raise SourceError(name.span, message, f"write `secret {name.text}` to mask it")
        for parameter in (*(() if function.exported else function.parameters), *function.results):
            if mark := parameter.secrecy:
                message = f"only the inputs of an export are marked `{mark.text}`"
                raise SourceError(mark.span, message, "remove it; the rest is inferred")


class _Ports:
    """Holds every export to one type for a name, since a name becomes one C type."""

    def __init__(self) -> None:
        self.by_name: dict[str, Port] = {}
        self._declared_public: dict[str, Span] = {}

    def add(self, parameter: syntax.Parameter, kind: Type, secret: bool) -> None:
        name, span = parameter.name.text, parameter.name.span
        if kind.width is None:
            hint = "an int exists at compile time only; use a word such as u32"
            raise SourceError(parameter.type.span, "a port cannot be an int", hint)
        port = Port(name, kind.width, kind.shape, secret, span, kind.field)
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
            raise SourceError(span, message, "a secret is never unmasked; rename one of the two")


def _export(definition: Definition, ports: _Ports, book: TableBook) -> Export:
    function = definition.item
    assert isinstance(function, syntax.Function)
    _check_signature(function)
    graph, env = Graph(book), Environment(definition.module)
    elaborator = Elaborator(graph)
    for parameter in function.parameters:
        ports.add(parameter, elaborator.type(parameter.type, env), _is_secret(parameter))
    types = [elaborator.type(result.type, env) for result in function.results]
    value = elaborator.call(definition, _inputs(function, graph, env), function.name.span)
    values = value.items if isinstance(value, Tuple) else (value,)
    outputs = {}
    for result, kind, part in zip(function.results, types, values, strict=True):
        outputs[result.name.text] = flatten(part)
        ports.add(result, kind, graph.is_secret(outputs[result.name.text]))
    inputs = tuple(parameter.name.text for parameter in function.parameters)
    nodes, scopes = tuple(graph.nodes), tuple(graph.scopes)
    return Export(function.name.text, inputs, outputs, nodes, scopes, function.name.span)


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
        for size in (parameter.type.width, *parameter.type.shape)
    )


def _is_secret(parameter: syntax.Parameter) -> bool:
    return parameter.secrecy is None or parameter.secrecy.text == "secret"


def _inputs(function: syntax.Function, graph: Graph, env: Environment) -> list[Located]:
    arguments = []
    for parameter in function.parameters:
        name, kind = parameter.name, Elaborator(graph).type(parameter.type, env)
        bits = graph.input(name.text, kind.bits, _is_secret(parameter), name.span)
        arguments.append((unflatten(bits, kind.shape), name.span))
    return arguments


def _try_out(definition: Definition) -> None:
    """Run a definition that no export uses, if it can run alone, so that its mistakes show."""
    graph, item, env = Graph(DraftBook()), definition.item, Environment(definition.module)
    if isinstance(item, syntax.Constant):
        Elaborator(graph).constant(definition, item.name.span)
    elif isinstance(item, syntax.Field):
        Elaborator(graph).field(definition, item.name.span)
    elif not (definition.called or item.generics) and all(
        (parameter.type.width or parameter.type.field) and _sizes_are_global(parameter, env)
        for parameter in item.parameters
    ):
        Elaborator(graph).call(definition, _inputs(item, graph, env), item.name.span)
