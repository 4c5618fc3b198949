"""From a name, a file or a text, in any format, to a `Circuit`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from maskc.frontend.extend import extend
from maskc.frontend.files import make_source, read_source, too_large
from maskc.frontend.language import overrides
from maskc.frontend.language.exports import build_circuit, check_secrecy_marks
from maskc.frontend.language.known_answers import known_answer
from maskc.frontend.language.modules import Loader, Module, StoredLoader, StoredSource
from maskc.frontend.language.names import check_names
from maskc.frontend.limits import MAX_FILE_BYTES, MAX_NETLIST_BYTES
from maskc.frontend.netlists.formats import netlist_circuit, open_netlist, read_netlist
from maskc.frontend.table_cache import TableCache
from maskc.ir.circuit import Circuit, Extension, NetlistOrigin
from maskc.options import NetlistOptions
from maskc.support import resources
from maskc.support.deep_stack import deep_stack
from maskc.support.errors import MaskcError, suggest
from maskc.support.source import Source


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
    cache: TableCache | None = None,
    netlist: NetlistOrigin | None = None,
    define: Mapping[str, int] | None = None,
    extension: Extension | None = None,
) -> Circuit:
    """A circuit from what a build has kept, without its tests. No file is read, no program run."""
    loader = StoredLoader(sources)
    source = loader.sources[0]
    cache = cache or TableCache()
    if netlist:
        circuit = netlist_circuit(
            name, source, netlist, read_netlist(source, netlist, cache), cache
        )
    else:
        circuit = _circuit(name, source, loader, define or {}, cache)[1]
    if extension is None:
        return circuit
    loader = StoredLoader(sources)
    files = [loader.sources[number] for number in extension.files]
    return extend(circuit, loader, loader.sources[0], files, extension)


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
    cache = TableCache()
    if opened := open_netlist(source, options, cache):
        if define:
            message = f"--define sets constants of a .mc file, but {source.label} is a netlist"
            raise MaskcError(message, "remove it")
        return netlist_circuit(name, source, *opened, cache)
    if given := options.given():
        option = given[0].replace("_", "-")
        message = f"--{option} is for netlists, but {source.label} is in maskc's own language"
        raise MaskcError(message, "change the export in the source, or wrap it in one of your own")
    if len(source.text) > MAX_FILE_BYTES:
        raise too_large(source.path, MAX_FILE_BYTES)
    main, circuit = _circuit(name, source, Loader(), define, cache)
    if circuit.define:
        return circuit
    return replace(circuit, tests=tuple(known_answer(test, circuit) for test in main.file.tests))


@deep_stack()
def _circuit(
    name: str,
    source: Source,
    loader: Loader,
    define: Mapping[str, int],
    cache: TableCache,
) -> tuple[Module, Circuit]:
    main = loader.load(source)
    for module in loader.modules.values():
        check_names(module)
        check_secrecy_marks(module)
    define = overrides.override(loader.modules.values(), define)
    with overrides.named_in_errors(define):
        circuit = build_circuit(name, main, loader, cache)
    if define:
        circuit = replace(circuit, define=define, notes=(overrides.note(define), *circuit.notes))
    return main, circuit
