"""Turn a table lookup into gates."""

from __future__ import annotations

from collections.abc import Sequence

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.values import Array, Value, Word, flatten, show, type_of, unwrapped
from maskc.frontend.limits import MAX_ENTRY_BITS, MAX_INDEX_BITS
from maskc.ir.circuit import ONE, ZERO, Bits, constant_value, is_constant
from maskc.logic.straight_line import Operation, straight_line
from maskc.support.errors import SourceError, plural
from maskc.support.source import Span


def lookup(
    graph: Graph, planes: Sequence[Bits], table: Sequence[int], output_bits: int, span: Span
) -> list[Bits]:
    """Look up many indices at once, bitsliced: plane i holds bit i of every index, or entry."""
    check_lookup_size(len(planes), output_bits, span)
    assert len(table) == 1 << len(planes)
    if all(map(is_constant, planes)):
        entries = [table[constant_value(index)] for index in zip(*planes, strict=True)]
        return [tuple(entry >> bit & 1 for entry in entries) for bit in range(output_bits)]
    program = straight_line(graph.tables.network(tuple(table), output_bits, span))
    width = len(planes[0])
    graph.spend(span, wires=width * len(program.steps))
    signals = [(ZERO,) * width, (ONE,) * width, *planes]
    for part, step in enumerate(program.steps, 1):
        gate = graph.and_ if step.operation is Operation.AND else graph.xor
        signals.append(gate(signals[step.left], signals[step.right], span._replace(part=part)))
    return [signals[output] for output in program.outputs]


def check_lookup_size(index_bits: int, output_bits: int, span: Span) -> None:
    if index_bits > MAX_INDEX_BITS:
        message = f"a table takes up to {MAX_INDEX_BITS} bits, and this index has {index_bits}"
        hint = "split() a word into several indices, or write a larger function as gates"
        raise SourceError(span, message, hint)
    if output_bits > MAX_ENTRY_BITS:
        message = f"a table gives up to {MAX_ENTRY_BITS} bits, and this one has {output_bits}"
        raise SourceError(span, message, "concat() the results of several tables")


def table_entries(
    graph: Graph, table: Value, index_bits: int, output_bits: int, span: Span
) -> list[int]:
    kind = type_of(table := unwrapped(table, None), span)
    if not isinstance(table, Array) or len(kind.shape) > 1:
        hint = "a table is one array of constants; concat() joins rows"
        raise SourceError(span, f"expected a table, found {kind}", hint)
    if kind.width is not None and not is_constant(bits := flatten(table)):
        message = f"the table depends on {graph.origin(bits)}"
        raise SourceError(span, message, "a table is given by constants")
    if (length := len(table.items)) != 1 << index_bits:
        message = (
            f"an index of {plural(index_bits, 'bit')} needs a table of length "
            f"{1 << index_bits}, not {length}"
        )
        hint = "give one entry for each index"
        if length > 1 and length.bit_count() == 1:
            hint = f"this table takes {plural(length.bit_length() - 1, 'bit')}"
        raise SourceError(span, message, hint)
    graph.spend(span, wires=kind.bits)
    entries = []
    for index, item in enumerate(table.items):
        entry = constant_value(item.bits) if isinstance(item, Word) else item
        assert isinstance(entry, int)
        if entry >> output_bits not in (0, -1):  # as anywhere, a negative int is two's complement
            message = f"entry {index} is {show(entry)}, which does not fit a u{output_bits}"
            needed = (entry if entry > 0 else ~entry).bit_length()
            hint = f"correct it, or make the result wider: it needs a u{needed}"
            raise SourceError(span, message, hint)
        entries.append(entry % (1 << output_bits))
    return entries
