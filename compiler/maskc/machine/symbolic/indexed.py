"""Loads at an address that public data decides: from a table of all sums of a few values."""

from __future__ import annotations

from collections.abc import Sequence

from maskc.logic.gf2 import all_sums, set_bits
from maskc.logic.routing import routing
from maskc.machine.objections import SAFETY, Undecided
from maskc.machine.symbolic.graph import XOR, Graph, Symbol, Value

_MOST_INDEX_BITS = 8


class Indexed(str):
    """An address plus a public symbol. Like any `str`, it cannot be computed with."""

    base: int
    offset: Symbol

    def __new__(cls, base: int, offset: Symbol) -> Indexed:
        made = super().__new__(cls, "an address that depends on a public input")
        made.base, made.offset = base, offset
        return made

    def addresses(self, graph: Graph) -> list[int]:
        """All that it may be. The bits of an entry's number are those that the offset may set."""
        bits = list(set_bits(graph.possible(self.offset)))
        if len(bits) > _MOST_INDEX_BITS:
            raise Undecided(SAFETY, f"its table has over {_MOST_INDEX_BITS} bits of index")
        return [self.base + offset for offset in all_sums([1 << bit for bit in bits])]

    def picked(self, graph: Graph, entries: Sequence[Value]) -> Value:
        """The entry that is loaded, as a sum of ANDs with the bits of the index."""
        bits = list(set_bits(graph.possible(self.offset)))
        if (table := tuple(entries)) not in graph.tables:
            if not all(_is_sum(graph, table, number) for number in range(len(table))):
                message = "its table is not the sums of a few values, and so has no model here"
                raise Undecided(SAFETY, message)
            graph.tables.add(table)
        masks = (graph.route(self.offset, routing([bit] * graph.bits)) for bit in bits)
        return graph.sum(graph.and_(entries[1 << n], mask) for n, mask in enumerate(masks))


def _is_sum(graph: Graph, entries: Sequence[Value], number: int) -> bool:
    """Whether an entry is the sum of two others, whose numbers share out the bits of its own."""
    if number.bit_count() < 2:
        return number != 0 or entries[0] == 0
    parts = (part for part in range(1, number) if part & number == part)
    return any(_is_xor(graph, entries[number], entries[n], entries[number - n]) for n in parts)


def _is_xor(graph: Graph, total: Value, a: Value, b: Value) -> bool:
    if isinstance(a, int) and isinstance(b, int):
        return total == a ^ b
    if (a, b) in ((total, 0), (0, total)):
        return True
    if isinstance(total, int):
        return False
    node, how = total
    operands = {graph.route(each, how) for each in graph.operands[node]}
    return graph.ops[node] == XOR and operands == {a, b}
