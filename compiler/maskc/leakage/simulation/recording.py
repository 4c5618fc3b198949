"""Run code on the verifier's core, and note how each instruction changes secret storage."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from maskc.leakage.simulation.residues import Acceptance
from maskc.machine.calls.execution import blaming
from maskc.machine.objections import Where
from maskc.machine.symbolic.graph import (
    MULTIPLIERS,
    SHARE,
    XOR,
    Draw,
    Graph,
    Value,
)
from maskc.machine.symbolic.transitions import Latch, Terms, Transitions
from maskc.security.storage import GENERIC, LOAD_BUS, OPERAND_A, OPERAND_B, REGISTERS, STORE_BUS


class Change(NamedTuple):
    storage: str
    terms: tuple[Value, ...]
    """The change leaks the Hamming weight of the XOR of these values."""


class Sample(NamedTuple):
    where: Where
    changes: list[Change]

    @property
    def leaked(self) -> Hashable:
        """Equal for samples that differ only by noise. A rotation leaves a weight as it is."""
        match self.changes:
            case [Change(terms=((node, how),))] if how.bijective:
                return node
        return frozenset(Counter(frozenset(change.terms) for change in self.changes).items())


class End(NamedTuple):
    """The recording stops at whichever comes first. None is no limit."""

    samples: int | None = None
    ands: int | None = None
    """Only ANDs of two secret values count, and not those of a pool's masks."""


@dataclass
class Recording:
    graph: Graph
    samples: list[Sample]
    skipped: int
    """How many samples came before the recorded ones."""
    nodes: range
    """The nodes of the graph that the recorded instructions have made."""
    transfers: Counter[int]
    """How often the recorded instructions load or store each node."""
    is_whole: bool
    """Whether the recording goes on until the function returns."""
    revealed: frozenset[int] = frozenset()
    """The nodes that are not marked as revealed, but show what those that are show."""
    tests: Mapping[Draw, Acceptance] = field(default_factory=dict)

    def revealing(self, is_pooled: bool, sums_reveals: bool) -> Recording:
        """In these two cases the code marks a value, and not its shares. Of three shares, the sum
        of two gives it away too, beside the third. That sum has no other use."""
        graph = self.graph
        marked = graph.declassified().values() if is_pooled or sums_reveals else ()
        values = {node for node, _ in marked if graph.taints[node] & SHARE}
        if sums_reveals:
            uses = Counter(read for node in range(len(graph.ops)) for read in graph.reads(node))
            terms = [term for node in values for term in graph.reads(node)]
            values.update(term for term in terms if graph.ops[term] == XOR and uses[term] == 1)
        return replace(self, revealed=frozenset(values))

    def repeats(self) -> Counter[Hashable]:
        return Counter(sample.leaked for sample in self.samples)


class Watcher(Transitions):
    """With no `storage`, the values that are written and stored leak."""

    def __init__(self, graph: Graph, storage: Collection[str] | None) -> None:
        # The core derives glitches from the operand latches A and B, so it must keep those too.
        super().__init__(graph, (*GENERIC, OPERAND_A, OPERAND_B, *(storage or ())))
        self.changes: list[Change] = []
        self.transferred: set[int] = set()
        self._storage = storage

    def change(self, storage: str, old: Terms, new: Terms, latch: Latch | None = None) -> None:
        if storage in (LOAD_BUS, STORE_BUS):
            self.transferred.update(term[0] for term in new if isinstance(term, tuple))
        if self._storage is None:
            terms = new if storage in (REGISTERS, STORE_BUS) else ()
        else:
            terms = (*old, *new) if storage in self._storage else ()
        # What the caller has left behind counts as zero.
        known = tuple(term for term in terms if term and not isinstance(term, str))
        # Where the variants of a model agree, they describe one piece of storage.
        is_repeated = storage not in GENERIC and Change(storage, known) in self.changes
        if any(map(self.graph.taint, known)) and not is_repeated:
            self.changes.append(Change(storage, known))


def record(watcher: Watcher, steps: Iterable[None], first: int, end: End) -> Recording:
    """Record from sample `first` on. `steps` yields after each instruction."""
    graph = watcher.graph
    recording = Recording(graph, [], 0, range(0), Counter(), is_whole=False)
    samples, ands, nodes = 0, 0, len(graph.ops)
    with blaming(graph):
        for _ in steps:
            ands += sum(_is_secret_and(graph, node) for node in range(nodes, len(graph.ops)))
            if samples == end.samples or (end.ands is not None and ands > end.ands):
                break
            if samples >= first:
                start = recording.nodes.start if recording.nodes else nodes
                recording.nodes = range(start, len(graph.ops))
                recording.transfers.update(watcher.transferred)
                if watcher.changes:
                    recording.samples.append(Sample(graph.now, watcher.changes))
            samples += bool(watcher.changes)
            watcher.changes, watcher.transferred, nodes = [], set(), len(graph.ops)
        else:
            recording.is_whole = True
    recording.skipped = min(samples, first)
    return recording


def _is_secret_and(graph: Graph, node: int) -> bool:
    is_secret = graph.taints[node] & SHARE and all(map(graph.taint, graph.operands[node]))
    return graph.ops[node] in MULTIPLIERS and bool(is_secret)
