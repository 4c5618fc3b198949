"""Add the exports of modes to a circuit, so that one build and one claim cover all.

A mode's files import the circuit's exports as functions, from a file that is called "circuit".
There every value of whole bytes is an array of bytes, and any other a flat array of its words.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from maskc.frontend.language.abreast import Copies
from maskc.frontend.language.exports import Ports, check_secrecy_marks, elaborate_export
from maskc.frontend.language.graph import Graph
from maskc.frontend.language.modules import Definition, Loader, Module
from maskc.frontend.language.names import check_names
from maskc.frontend.syntax import tree as syntax
from maskc.frontend.table_cache import TableCache
from maskc.ir.circuit import Bits, Circuit, Export, Extension, Port, ScopeKind
from maskc.support.deep_stack import deep_stack
from maskc.support.errors import MaskcError
from maskc.support.source import Source

PREFIX = "mode_"
"""Of the exports and ports that modes add."""


def flat_type(port: Port) -> tuple[int, int]:
    """The width and the number of the words that a mode sees in a port."""
    width = port.width if port.width % 8 else 8
    return width, port.bits // width


@deep_stack()
def extend(
    circuit: Circuit, loader: Loader, itself: Source, files: Sequence[Source], how: Extension
) -> Circuit:
    """`loader` finds `itself` where a file imports the circuit. `how.files` is filled in here."""
    loader.provide(own := _as_module(circuit, itself))
    mains = list(map(loader.module_of, files))
    added = [module for module in loader.modules.values() if module is not own]
    for module in added:
        check_names(module)
        check_secrecy_marks(module)
    ports = {
        name: replace(port, shape=(how.blocks, *port.shape)) if how.blocks > 1 else port
        for name, port in circuit.ports.items()
    }
    exports = {name: _for_blocks(export, how) for name, export in circuit.exports.items()}
    declared = Ports()
    made = [elaborate_export(_find(name, mains), declared, TableCache()) for name in how.exports]
    names = {name: how.ports.get(name, PREFIX + name) for name in declared.by_name}
    for name, port in declared.by_name.items():
        known = ports.setdefault(names[name], replace(port, name=names[name]))
        if (known.bits, known.secret) != (port.bits, port.secret):
            raise MaskcError(f"a mode cannot use the port '{known.name}'", "compile it again")
    exports |= {PREFIX + export.name: _renamed(export, names) for export in made}
    numbers = {own: 0} | {module: len(circuit.sources) + n for n, module in enumerate(added)}
    imports = ({text: numbers[m] for text, m in each.imports.items()} for each in added)
    return replace(
        circuit,
        ports=ports,
        exports=exports,
        tests=(),
        sources=(*circuit.sources, *(module.file.source for module in added)),
        imports=(*circuit.imports, *imports),
        extension=how._replace(files=tuple(numbers[module] for module in mains)),
    )


def _find(name: str, modules: Sequence[Module]) -> Definition:
    for module in modules:
        found = module.names.get(name)
        is_own = found and found.module is module
        if found and is_own and isinstance(found.item, syntax.Function) and found.item.exported:
            return found
    raise MaskcError(f"no file of the mode exports '{name}'", "compile it again")


def _renamed(export: Export, ports: Mapping[str, str]) -> Export:
    inputs = tuple(ports[name] for name in export.inputs)
    outputs = {ports[name]: bits for name, bits in export.outputs.items()}
    return replace(export, name=PREFIX + export.name, inputs=inputs, outputs=outputs)


def _as_module(circuit: Circuit, source: Source) -> Module:
    def parameters(prefix: str, names: Sequence[str]) -> tuple[syntax.Parameter, ...]:
        made = []
        for number, port in enumerate(circuit.ports[name] for name in names):
            width, words = (syntax.Number(port.span, size) for size in flat_type(port))
            name = syntax.Name(port.span, f"{prefix}{number}")
            made.append(syntax.Parameter(name, syntax.TypeName(port.span, width, (words,)), None))
        return tuple(made)

    module = Module(syntax.File(source, (), (), ()))
    for export in circuit.exports.values():
        given, made = parameters("input", export.inputs), parameters("output", [*export.outputs])
        name = syntax.Name(export.span, export.name)
        function = syntax.Function(name, False, (), given, None, made, ())
        module.define(name, Definition(function, module, export=export))
    return module


def _for_blocks(export: Export, how: Extension) -> Export:
    """The export on arrays of blocks: as many side by side as a register holds, in a loop."""
    if how.blocks == 1:
        return export
    graph, nodes = Graph(), export.nodes[: len(export.inputs)]
    inputs = [
        graph.input(name, how.blocks * node.width, node.secret, node.span)
        for name, node in zip(export.inputs, nodes, strict=True)
    ]
    blocks = [
        [
            bits[n * node.width : (n + 1) * node.width]
            for bits, node in zip(inputs, nodes, strict=True)
        ]
        for n in range(how.blocks)
    ]
    results: dict[str, list[Bits]] = {name: [] for name in export.outputs}
    with graph.scope(ScopeKind.LOOP, "pass"):
        for first in range(0, how.blocks, how.blocks_per_pass):
            with graph.scope(ScopeKind.ITERATION, "pass"):
                copies = Copies(graph, blocks[first : first + how.blocks_per_pass])
                copies.add(export.nodes, export.scopes)
            for name, bits in export.outputs.items():
                results[name] += copies.of(bits)
    outputs = {name: tuple(chain(*each)) for name, each in results.items()}
    return replace(export, outputs=outputs, nodes=tuple(graph.nodes), scopes=tuple(graph.scopes))
