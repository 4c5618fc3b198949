"""Sums, comparisons and choices on words. The compiler picks the adders: here a sum is one gate."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from maskc.frontend.language.graph import Graph
from maskc.frontend.limits import MAX_SUM_BITS
from maskc.ir.circuit import Bits, Gate
from maskc.support.errors import SourceError
from maskc.support.source import Span

ORDERS = ("<", "<=", ">", ">=")
_Operator = Callable[[Graph, Bits, Bits, Span], Bits]
_COMPARING = 1 << 20
"""The parts of a span from here on are a comparison's own gates, and not those of its adder."""


def _sum(gate: Gate, graph: Graph, a: Bits, b: Bits, span: Span) -> Bits:
    if len(a) > MAX_SUM_BITS:
        message = f"a u{len(a)} is too wide to add or order: the limit is {MAX_SUM_BITS} bits"
        raise SourceError(span, message, "split() it, and carry from part to part")
    return graph.sum(gate, a, b, span)


def _less(graph: Graph, a: Bits, b: Bits, span: Span) -> Bits:
    """If the top bits differ, that of b decides. If not, the borrow shows in the difference."""
    sign = _sum(Gate.SUBTRACT, graph, a, b, span)[-1:]
    span = span._replace(part=_COMPARING)
    return choose(graph, graph.xor(a[-1:], b[-1:], span), b[-1:], sign, span)


def _equal(graph: Graph, a: Bits, b: Bits, span: Span) -> Bits:
    same = graph.not_(graph.xor(a, b, span), span)
    while half := len(same) // 2:
        span = span._replace(part=span.part + 1)
        same = graph.and_(same[:half], same[half : 2 * half], span) + same[2 * half :]
    return same


def choose(graph: Graph, condition: Bits, a: Bits, b: Bits, span: Span) -> Bits:
    """`a` if the one bit of `condition` is set, and else `b`."""
    return graph.xor(b, graph.and_(condition * len(a), graph.xor(a, b, span), span), span)


def _swapped(compare: _Operator) -> _Operator:
    return lambda graph, a, b, span: compare(graph, b, a, span)


def _negated(compare: _Operator) -> _Operator:
    return lambda graph, a, b, span: graph.not_(compare(graph, a, b, span), span)


OPERATORS: dict[str, _Operator] = {
    "+": partial(_sum, Gate.ADD),
    "-": partial(_sum, Gate.SUBTRACT),
    "==": _equal,
    "!=": _negated(_equal),
    "<": _less,
    ">=": _negated(_less),
    ">": _swapped(_less),
    "<=": _negated(_swapped(_less)),
}
