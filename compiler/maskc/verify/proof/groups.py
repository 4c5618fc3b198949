"""Nodes that are known to tell nothing together.

Nor does any function of them. Most probes see such a function, as do all within the linear layer
of one share, and so need no elimination of their own.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from maskc.machine.symbolic.graph import Graph
from maskc.security.proof.judge import HarmlessForms
from maskc.security.proof.words import Algebra, Word

_KEPT, _TRIED = 4, 2
_MOST_ROWS_A_LANE = 64
"""A larger group takes no more forms, since each would take many steps to eliminate."""


class _Group:
    def __init__(self, algebra: Algebra) -> None:
        self.forms = HarmlessForms(algebra)
        self.nodes: set[int] = set()
        """Each is a function of the forms."""


class Groups:
    """They hold only until the variables change."""

    def __init__(self, graph: Graph, algebra: Algebra, words: Mapping[int, Word]) -> None:
        self._graph = graph
        self._algebra = algebra
        self._words = words
        self._most_rows = _MOST_ROWS_A_LANE * algebra.lanes
        self._groups: list[_Group] = []
        """The newest comes first."""
        self._unfit: set[int] = set()
        """Nodes that no group could take even alone, such as those with both shares of a word."""

    def admit(self, nodes: set[int]) -> bool:
        """Whether one group has all these nodes, or can take them. If not, nothing is known."""
        for group in self._groups:
            if nodes <= group.nodes:
                return True
        if self._unfit.isdisjoint(nodes) and self._join(nodes):
            return True
        if len(nodes) == 1:
            self._unfit |= nodes
        return False

    def _join(self, nodes: set[int]) -> bool:
        reads = {node: self._graph.reads(node) for node in nodes}
        choices = []
        for group in self._groups:
            has, missing = group.nodes, []
            for node in nodes - has:
                if not (reads[node] and has.issuperset(reads[node])):
                    missing.append(node)
            if not missing:
                has |= nodes
                return True
            if len(group.forms.rows) < self._most_rows:
                choices.append((missing, group))
        if any(map(_hides_products, map(self._words.__getitem__, nodes))):
            return False
        near = nodes.union(*reads.values())
        choices.sort(key=lambda choice: (len(choice[0]), -len(near & choice[1].nodes)))
        for missing, group in (*choices[:_TRIED], (list(nodes), _Group(self._algebra))):
            added = set(self._sources(missing, group)) - group.nodes
            if group.forms.add([*chain.from_iterable(self._words[node].forms() for node in added)]):
                if not group.nodes:
                    self._groups = [group, *self._groups[: _KEPT - 1]]
                group.nodes |= nodes | added
                return True
        return False

    def _sources(self, nodes: Collection[int], group: _Group) -> Iterator[int]:
        """For a product, it is better to take the factors: other probes will see those too."""
        for node in nodes:
            reads = [] if self._words[node].is_linear else self._graph.reads(node)
            if reads and all(read in self._words or read in group.nodes for read in reads):
                yield from reads
            else:
                yield node


def _hides_products(word: Word) -> bool:
    """Whether a new mask is added to products. Those would most likely tell something alone."""
    return not word.is_linear and word.newest > word.newest_inside
