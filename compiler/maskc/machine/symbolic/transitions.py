"""The record of what a core overwrites while code runs on symbols."""

from __future__ import annotations

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from maskc.machine.objections import Where
from maskc.machine.symbolic.graph import Graph
from maskc.machine.symbolic.memory import EarlierShare, Held
from maskc.security.storage import MEMORY, UNSETTLED

Terms = tuple[Held, ...]
"""Values whose XOR is the difference between the old and the new contents of some storage."""
Change = tuple[str, Terms]
"""A transition: the kind of storage, and the values that meet there."""
Latch = tuple[str, object]
"""A kind of storage, and which latch of that kind."""


class Probe(NamedTuple):
    storage: str
    where: Where


class SuspectedLeak(NamedTuple):
    """A probe that has not been shown harmless, with the indices of the shares that meet in it."""

    certain: bool = False
    shares: tuple[int, ...] = ()


@dataclass
class StorageUse:
    """The kinds of storage whose use limits what a build can claim against transitions."""

    back_to_back: set[str] = field(default_factory=set)
    """Where one secret value has followed another, with no public value between."""
    left_dirty: set[str] = field(default_factory=set)
    """Where a secret is left on return or at `refill`, to meet what other code puts there."""

    def add(self, other: StorageUse) -> None:
        self.back_to_back |= other.back_to_back
        self.left_dirty |= other.left_dirty


class Transitions:
    """The record of each distinct change of storage in which two secret values meet."""

    def __init__(self, graph: Graph, kinds: Collection[str], initial: Terms = ()) -> None:
        """`initial` is what latches hold at first: by default, nothing related to secrets."""
        self.kinds = frozenset(kinds)
        self.recorded = self.kinds
        """The kinds whose changes are recorded. The latches of all `kinds` are followed."""
        self.is_strict = not self.kinds.isdisjoint(UNSETTLED)
        self.overwritten: dict[int, Held] = {}
        """The old contents of the registers that the latest instruction has written."""
        self.seen: dict[Change, Where] = {}
        self.earlier: dict[Change, Where] | None = None
        """For each change, the instruction that put the old value there. Kept only if it is set."""
        self.output_overwrites: dict[tuple[int, Terms], Where] = {}
        """The first stores to secret outputs, each with the index of the share it overwrites."""
        self.storage_use = StorageUse()
        self.latches: dict[Latch, Terms] = {}
        self.suspects: dict[Probe, SuspectedLeak] = {}
        """Suspected leaks within subroutines that were skipped."""
        self.graph = graph
        self._initial = initial
        self._summaries: set[int] = set()
        self._written: dict[Latch | Change, Where] = {}
        """The latest instruction to write each latch, or each value to other storage."""

    def fork(self) -> Transitions:
        """A copy for another path. It has its own latches, but records into the same tables."""
        other = copy(self)
        other.latches, other.overwritten = dict(self.latches), dict(self.overwritten)
        return other

    def change(self, storage: str, old: Terms, new: Terms, latch: Latch | None = None) -> None:
        if storage not in self.recorded:
            return
        if len(old) != 1 or len(new) != 1:
            taint = self.graph.taint
            self._record(storage, old, tuple(filter(taint, old)), tuple(filter(taint, new)), latch)
        elif type(new[0]) is int:
            return
        elif type(old[0]) is tuple and (storage, old + new) in self.seen:  # as in most later runs
            self.storage_use.back_to_back.add(storage)
        elif type(old[0]) is not int and self.graph.taint(new[0]):
            self._record(storage, old, old if self.graph.taint(old[0]) else (), new, latch)
        if self.earlier is not None:
            self._written[latch or (storage, new)] = self.graph.now

    def _record(
        self, storage: str, old: Terms, before: Terms, after: Terms, latch: Latch | None
    ) -> None:
        """`before` and `after` are the secrets among the old and the new values."""
        if len(before) + len(after) > 1 and (change := (storage, before + after)) not in self.seen:
            self.seen[change] = self.graph.now
            if self.earlier is not None:
                self.earlier[change] = self._written.get(latch or (storage, old), 0)
        if after and storage == MEMORY:
            for share in (each.share for each in old if isinstance(each, EarlierShare)):
                self.output_overwrites.setdefault((share, after), self.graph.now)
                self.storage_use.back_to_back.add(storage)
        if before and after:
            self.storage_use.back_to_back.add(storage)

    def latch(self, storage: str, which: object, new: Terms) -> None:
        """Write a latch or a bus. `which` tells apart several of one kind of storage."""
        if storage in self.kinds:
            latch = storage, which
            self.change(storage, self.latches.get(latch, self._initial), new, latch)
            self.latches[latch] = new

    def forget_writers(self) -> None:
        """Once the run is over, since a reference cycle may keep this alive."""
        self._written.clear()

    def held(self, latch: Latch) -> Terms:
        return self.latches.get(latch, self._initial)

    def add_suspects(self, summary: int, suspects: dict[Probe, SuspectedLeak], call: Where) -> None:
        """Record a summary's suspected leaks, but only at its first call."""
        if summary not in self._summaries:
            self._summaries.add(summary)
            for (kind, at), suspect in suspects.items():
                self.suspects[Probe(kind, at | call)] = suspect
