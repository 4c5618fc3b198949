"""Turn a table lookup into gates."""

from __future__ import annotations

from collections.abc import Sequence

from maskc.frontend.graph import Graph
from maskc.ir.circuit import ONE, ZERO, Bits
from maskc.ir.source import Span
from maskc.logic.columns import columns_of
from maskc.logic.lowering import fewer_ands
from maskc.logic.sums import Operation, schedule


def lookup(
    graph: Graph, planes: Sequence[Bits], table: Sequence[int], output_bits: int, span: Span
) -> list[Bits]:
    """The planes of the entries, from those of the indices: plane i holds bit i of each."""
    network = fewer_ands(len(planes), columns_of(table, output_bits), len(table))
    assert network is not None
    program, width = schedule(network), len(planes[0])
    signals = [(ZERO,) * width, (ONE,) * width, *planes]
    for part, step in enumerate(program.steps, 1):
        gate = graph.and_ if step.operation is Operation.AND else graph.xor
        signals.append(gate(signals[step.left], signals[step.right], span._replace(part=part)))
    return [signals[output] for output in program.outputs]
