"""Copy finished gates into a graph, once for several sets of inputs.

The copies of a gate become one wide gate, with their bits interleaved as those of `--blocks` are.
So an export decides by its source how many blocks its words hold.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from maskc.frontend.language.graph import Graph
from maskc.ir.circuit import ONE, Bits, Gate, Node, Scope, Version, index_of, interleaved, node_of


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
