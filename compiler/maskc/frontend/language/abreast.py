"""Copy finished gates into a graph, once for several sets of inputs.

The copies of a gate become one wide gate, with their bits interleaved as those of `--blocks` are.
So an export decides by its source how many blocks its words hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.values import (
    Array,
    Located,
    Tuple,
    Type,
    Value,
    check_size,
    flatten,
    of_type,
    results_in,
    type_of,
)
from maskc.ir.circuit import (
    ONE,
    Bits,
    Gate,
    Node,
    Scope,
    ScopeKind,
    Version,
    index_of,
    interleaved,
    node_of,
)
from maskc.support.errors import SourceError
from maskc.support.source import Span


class Copies:
    def __init__(self, graph: Graph, inputs: Sequence[Sequence[Bits]]) -> None:
        """`inputs` has the bits of each input, for each copy."""
        self._graph = graph
        self._bits = [list(each) for each in inputs]
        """For each copy, the bits that each node has become."""
        self._starts = [len(graph.nodes)] * len(inputs[0])
        """For each node, how many nodes the graph had before it."""

    def add(self, nodes: Sequence[Node], scopes: Iterable[Scope]) -> None:
        gates = nodes[len(self._starts) :]
        # Later passes put additions side by side in a form of their own, and likewise single bits.
        ands = {node.width for node in gates if node.gate is Gate.AND}
        is_narrow = ands == {1} and not any(node.operation for node in gates)
        stay_apart = is_narrow or any(node.gate.is_sum for node in gates)
        for node in gates:
            self._starts.append(len(self._graph.nodes))
            self._graph.spend(node.span, wires=node.width * len(self._bits))
            operands = [self.of(operand) for operand in node.operands]
            if stay_apart or node.field:
                results = [self._gate(node, own) for own in zip(*operands, strict=True)]
            else:
                wide, count = self._gate(node, list(map(interleaved, operands))), len(self._bits)
                results = [wide[copy::count] for copy in range(count)]
            for known, result in zip(self._bits, results, strict=True):
                known.append(result)
        self._starts.append(len(self._graph.nodes))
        self._graph.scopes += self._scopes(scopes)

    def of(self, bits: Bits) -> list[Bits]:
        """What some bits of the original are in each copy."""
        return [
            tuple([bit if bit <= ONE else known[node_of(bit)][index_of(bit)] for bit in bits])
            for known in self._bits
        ]

    def _gate(self, node: Node, operands: Sequence[Bits]) -> Bits:
        if node.operation:
            return self._graph.append(node._replace(width=len(operands[0]), operands=(*operands,)))
        if node.gate is Gate.AND:
            return self._graph.and_(operands[0], operands[1], node.span)
        if node.gate.is_sum:
            return self._graph.sum(node.gate, operands[0], operands[1], node.span)
        if node.gate is Gate.REVEAL and not self._graph.is_secret(operands[0]):
            return operands[0]
        return self._graph.add(node.gate, operands, node.span, node.field)

    def _scopes(self, scopes: Iterable[Scope]) -> list[Scope]:
        made = []
        for kind, name, nodes, children, versions in scopes:
            if own := range(self._starts[nodes.start], self._starts[nodes.stop]):
                wide = tuple(
                    Version(interleaved(self.of(bits)), self._starts[count], is_last)
                    for bits, count, is_last in versions
                )
                made.append(Scope(kind, name, own, tuple(self._scopes(children)), wide))
        return made


def each(
    graph: Graph,
    name: str,
    arguments: list[Located],
    span: Span,
    call_in: Callable[[Graph, list[Located]], Value],
) -> Value:
    """The built-in `each`. `call_in` runs the named function once, in a graph of its own."""
    own = Graph(graph.tables)
    items, inputs = _one_of_each(arguments, graph, own, span)
    own.caller = graph.caller
    with own.scope(ScopeKind.CALL, name):
        result = call_in(own, items)
    graph.callers.update(own.callers)
    copies = Copies(graph, inputs)
    copies.add(own.nodes, own.scopes)
    arrays = []
    for part in results_in(result):
        if (kind := type_of(part, span)).width is None:
            message = f"'{name}' gives an int, which has no gates to put side by side"
            raise SourceError(span, message, "call it in a loop")
        check_size(Type(kind.width, (len(inputs), *kind.shape)), span)
        made = (of_type(bits, kind) for bits in copies.of(flatten(part)))
        arrays.append(Array(tuple(made)))
    return arrays[0] if len(arrays) == 1 else Tuple(tuple(arrays))


def _one_of_each(
    arguments: list[Located], outer: Graph, own: Graph, span: Span
) -> tuple[list[Located], list[tuple[Bits, ...]]]:
    """Inputs of `own` that stand for one item of each array, and their bits for all items."""
    items: list[Located] = []
    arrays: list[list[Bits]] = []
    for value, at in arguments:
        if (kind := type_of(value, at)).width is None:
            items.append((value, at))
            continue
        if not isinstance(value, Array) or (arrays and len(arrays[0]) != len(value.items)):
            message = f"each() takes arrays of one length, and ints, but this is a {kind}"
            raise SourceError(at, message, "to give x to all N calls, write [x; N]")
        arrays.append(list(map(flatten, value.items)))
        bits = own.input("item of each()", len(arrays[-1][0]), outer.is_secret(flatten(value)), at)
        items.append((of_type(bits, kind._replace(shape=kind.shape[1:])), at))
    if not arrays:
        raise SourceError(span, "each() has no array of words", "call the function itself")
    return items, list(zip(*arrays, strict=True))
