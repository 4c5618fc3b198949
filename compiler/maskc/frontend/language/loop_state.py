"""Watch the variables that a loop carries, so that the compiler can keep them in whole words."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from operator import ne

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.values import UNSET, Value, flatten, type_of
from maskc.ir.circuit import Bits, Version, is_constant
from maskc.support.source import NOWHERE

TURNS = range(4, 257)
_MOST_BITS = 1024
"""A loop of other length, or a larger variable, is not watched."""


class LoopState:
    def __init__(self, graph: Graph, read: Callable[[], Mapping[str, Value]]) -> None:
        """`read` gives the variables from outside the loop."""
        self._graph = graph
        self._read = read
        self._values = {
            name: value
            for name, value in read().items()
            if (kind := type_of(value, NOWHERE)).width and kind.bits <= _MOST_BITS
        }
        self._seen = {
            name: [Version(flatten(value), len(graph.nodes), True)]
            for name, value in self._values.items()
        }

    def after_statement(self) -> None:
        for name, value in self._read().items():
            if name in self._values and value is not self._values[name]:
                self._values[name] = value
                self._seen[name].append(Version(flatten(value), len(self._graph.nodes), False))

    def after_turn(self) -> None:
        """A variable is state only if every turn changes it. So an array that fills up is not."""
        for name, seen in list(self._seen.items()):
            before = next(version for version in reversed(seen) if version.is_last)
            if UNSET in before.bits or not _differs_much(before.bits, seen[-1].bits):
                del self._seen[name], self._values[name]
            else:
                seen[-1] = seen[-1]._replace(is_last=True)

    def versions(self) -> tuple[Version, ...]:
        kept = []
        for seen in self._seen.values():
            for number, version in enumerate(seen):
                neighbours = seen[max(number - 1, 0) : number + 2]
                is_step = any(_differs_much(version.bits, other.bits) for other in neighbours)
                if (version.is_last or is_step) and not is_constant(version.bits):
                    kept.append(version)
        return tuple(sorted(kept, key=lambda version: version.nodes))


def _differs_much(first: Bits, second: Bits) -> bool:
    return 2 * sum(map(ne, first, second)) > len(first)
