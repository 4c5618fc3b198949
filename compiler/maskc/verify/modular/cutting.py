"""Take the wires of operations on residues out of a trace, once they are matched.

What is left has a leaf for each result. Where a wire meets a value from outside, it counts as some
value of its share's index, or as an unknown secret if it has none.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from maskc.machine.calls.execution import Trace
from maskc.machine.calls.operations import Use
from maskc.machine.objections import MASKING, Objection
from maskc.machine.symbolic.graph import (
    LEFTOVER,
    SHARE,
    Declassified,
    Draw,
    Graph,
    Plane,
    Symbol,
    Value,
)
from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.transitions import Terms
from maskc.verify.modular.matching import Label, match

ANY_USE = -1
"""The `Plane` of this use stands for any wire of its share."""


def without_operations(
    trace: Trace, shares: int, retried: Callable[[], Trace] | None = None
) -> Trace:
    """`retried` runs the function again with rejected draws. That must change nothing else."""
    if not trace.operations:
        return trace
    has_flags = any(use.zeros for use in trace.operations)
    result = _Cutter(trace, shares).run()
    if has_flags and retried:
        result.absorb(_Cutter(retried(), shares).run())
    return result


def _in_use(label: Label, number: int) -> Label:
    """Only the view of a share's index means the same in every run of an operation."""
    views = (view if isinstance(view, int) else (number, view) for view in label.views)
    return Label(label.share, frozenset(views))


class _Cutter:
    def __init__(self, trace: Trace, shares: int) -> None:
        self._trace, self._old = trace, (old := trace.graph)
        self._inside = [False] * len(old.ops)
        self._labels: list[Label | None] = [None] * len(old.ops)
        for number, use in enumerate(trace.operations):
            for node in use.nodes:
                self._inside[node] = True
            labels = match(old, use, shares)
            own = {label: _in_use(label, number) for label in set(labels.values())}
            for node, label in labels.items():
                self._labels[node] = own[label]
        self._new = new = Graph(old.bits, old.lane_bits)
        new.tables, new.crossing = old.tables, old.crossing
        self._any = [new.leaf(Plane(ANY_USE, 0, share), SHARE)[0] for share in range(shares)]
        self._numbers: dict[int, int] = {}

    def run(self) -> Trace:
        trace, old = self._trace, self._old
        for node in (node for node in range(len(old.ops)) if not self._inside[node]):
            self._copy(node)
        result = replace(
            trace,
            graph=self._new,
            outputs={word: self._value(value) for word, value in trace.outputs.items()},
            operations=list(map(self._use, trace.operations)),
            transitions={},
            half_pairs={},
            output_overwrites={
                (share, self._terms(terms)): where
                for (share, terms), where in trace.output_overwrites.items()
            },
            earlier={},
        )
        for (storage, terms), where in trace.transitions.items():
            if self._may_matter(terms):
                result.transitions.setdefault((storage, self._terms(terms)), where)
        for pair, where in trace.half_pairs.items():
            if self._may_matter(halves := tuple((node, old.identity) for node in pair)):
                low, high = self._terms(halves)
                if not (isinstance(low, tuple) and isinstance(high, tuple)):
                    raise Objection(MASKING, "a cell's wire shares a register with another", where)
                result.half_pairs[low[0], high[0]] = where
        trace.discard()  # the caller holds it while the function runs again
        return result

    def _copy(self, node: int) -> None:
        old, new = self._old, self._new
        new.now = old.made_at[node]
        number = self._numbers[node] = new.adopt(
            old, node, tuple(map(self._value, old.operands[node]))
        )
        if node not in old.leaves:
            return
        leaf = old.leaves[node]
        if isinstance(leaf, Declassified):
            leaf = Declassified(self._symbol(leaf.share))
        elif isinstance(leaf, Draw):  # rejected draws shift those that follow
            leaf = leaf._replace(position=number * old.bits // 8)
        elif isinstance(leaf, Plane):
            self._labels[node] = Label(leaf.share, frozenset({leaf.share}))
        new.leaves[number] = leaf

    def _use(self, use: Use) -> Use:
        self._new.now = use.where
        return Use(use.operation, use.where, [list(map(self._value, p)) for p in use.operands])

    def _value(self, value: Value) -> Value:
        return value if isinstance(value, int) else self._symbol(value)

    def _symbol(self, value: Symbol) -> Symbol:
        if self._inside[value[0]]:
            message = "it uses a value from within an operation on residues"
            raise Objection(MASKING, message, self._new.now, self._old.made_at[value[0]])
        return self._numbers[value[0]], value[1]

    def _is_spare(self, term: Held) -> bool:
        return isinstance(term, tuple) and self._inside[term[0]] and not self._labels[term[0]]

    def _may_matter(self, terms: Terms) -> bool:
        kept = [term for term in terms if not self._is_spare(term)]
        labels = [self._labels[term[0]] if isinstance(term, tuple) else None for term in kept]
        if len(kept) < 2 or not all(labels):
            return len(kept) > 1
        return not frozenset.intersection(*(label.views for label in labels if label))

    def _terms(self, terms: Terms) -> Terms:
        return tuple(self._term(term) for term in terms if not self._is_spare(term))

    def _term(self, term: Held) -> Held:
        if not isinstance(term, tuple):
            return term
        if not self._inside[term[0]]:
            return self._symbol(term)
        label = self._labels[term[0]]
        assert label
        return LEFTOVER if label.share is None else (self._any[label.share], term[1])
