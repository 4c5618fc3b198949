"""The lookup tables of the Usuba language."""

from __future__ import annotations

import re

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.operations.tables import lookup
from maskc.frontend.limits import MAX_ENTRY_BITS, MAX_INDEX_BITS
from maskc.frontend.netlists.gates import CONSTANTS, GATES
from maskc.frontend.netlists.hierarchy import check_top, listed
from maskc.frontend.netlists.netlist import Bus, Cell, Netlist, ReaderInput, Wire
from maskc.frontend.netlists.text import Positions, quoted, truncated, without_comments
from maskc.ir.circuit import ONE, ZERO, Gate, bits_of, node_of
from maskc.support.errors import SourceError, plural
from maskc.support.source import Source, Span

_COMMENT = re.compile(r"#.*|//.*|\(\*(?s:.*?)(\*\)|\Z)")
_DEFINITION = re.compile(r"\b(table|node|perm)\b(\s*\[\s*\])?\s*(\w*)", re.IGNORECASE)
_PORT = r"\(\s*(\w+)\s*:\s*[vb]([0-9]{1,6})\s*\)"
_SIGNATURE = re.compile(rf"\s*{_PORT}\s*returns\s*{_PORT}\s*\{{", re.IGNORECASE)
_ENTRY = re.compile(r"[^\s,]+")
_NUMBER = re.compile(r"0[xX]([0-9a-fA-F]{1,32})|[0-9]{1,32}")
_HINT = "write `table NAME (a : v4) returns (b : v4) { 12, 5, ... }`"


def read_usuba(given: ReaderInput) -> Netlist:
    source = given.source
    text, positions = without_comments(source.text, _COMMENT), Positions(source)
    definition = _choose(source, list(_DEFINITION.finditer(text)), given.top)
    span = positions.span(definition.start(), len(definition[0]))
    if definition[1].lower() != "table" or definition[2]:
        raise SourceError(span, "maskc reads only the plain tables of Usuba", _HINT)
    if (end := text.find("}", definition.end())) < 0:
        raise truncated(source, "the table's `}`")
    if not (signature := _SIGNATURE.match(text, definition.end())):
        raise SourceError(span, "expected one input and one output, each a vN", _HINT)
    inputs, outputs = int(signature[2]), int(signature[4])
    if not (0 < inputs <= MAX_INDEX_BITS and 0 < outputs <= MAX_ENTRY_BITS):
        hint = f"the limits are 1 to {MAX_INDEX_BITS} bits in, and 1 to {MAX_ENTRY_BITS} out"
        raise SourceError(span, f"this table has {inputs} bits in and {outputs} out", hint)
    table = [
        _entry(found[0], outputs, positions.span(found.start(), len(found[0])))
        for found in _ENTRY.finditer(text, signature.end(), end)
    ]
    if len(table) != 1 << inputs:
        message = (
            f"this table has {plural(len(table), 'value')}, but a v{inputs} needs {1 << inputs}"
        )
        raise SourceError(span, message, "give one for each input")
    graph = Graph(given.cache)
    bits = graph.input(signature[1], inputs, True, span)
    results = [bit for (bit,) in lookup(graph, [(bit,) for bit in bits], table, outputs, span)]
    # In Usuba, element 0 is the most significant bit.
    index, result = Bus(signature[1], bits[::-1], span), Bus(signature[3], results[::-1], span)
    return Netlist([index], [result], _cells(graph, span), span, _wire_name)


def _choose(source: Source, definitions: list[re.Match[str]], top: str | None) -> re.Match[str]:
    tables = {found[3]: found for found in definitions if found[1].lower() == "table"}
    if not definitions:
        raise truncated(source, "its table")
    if tables and top is not None:
        return tables[check_top(top, tables, source.path)]
    if tables and len(definitions) > 1:
        span = Positions(source).span(definitions[1].start(), len(definitions[1][1]))
        hint = f"choose a table with --top: {listed(tables)}"
        raise SourceError(span, "this file holds more than a single table", hint)
    return definitions[0]


def _entry(word: str, bits: int, span: Span) -> int:
    if not (found := _NUMBER.fullmatch(word)):
        raise SourceError(span, f"{quoted(word)} is not a number", "write decimal, or hex with 0x")
    value = int(word, 16 if found[1] else 10)
    if value >> bits:
        raise SourceError(span, f"{word} does not fit a v{bits}", f"the most is {(1 << bits) - 1}")
    return value


def _cells(graph: Graph, span: Span) -> list[Cell]:
    cells = [Cell(CONSTANTS[bit], bit, (), span) for bit in (ZERO, ONE)]
    for number, node in enumerate(graph.nodes[1:], 1):
        operands = tuple(bit for (bit,) in node.operands if bit != ONE)
        name = "AND" if node.gate is Gate.AND else "XOR" if len(operands) == 2 else "NOT"
        cells.append(Cell(GATES[name], bits_of(number, 1)[0], operands, span))
    return cells


def _wire_name(wire: Wire) -> str:
    assert isinstance(wire, int)
    return f"t{node_of(wire)}"
