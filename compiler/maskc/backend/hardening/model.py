"""A core's leakage as data: what each form of instruction puts into which latch or bus."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

from maskc.backend.code import Form


class Feed(IntEnum):
    """Which value of an instruction goes into a latch."""

    FIRST = auto()
    SECOND = auto()
    THIRD = auto()
    """The sources, before any shift. A store has its data first, and a transfer its base last."""
    STALE_FIRST = auto()
    STALE_SECOND = auto()
    """A source's earlier content, if the previous instruction wrote it; else the source."""
    PART_OF_FIRST = auto()
    """Some bit of the first source, as a shift leaves one in the carry flag."""
    RESULT = auto()
    OLD = auto()
    STALE_OLD = auto()
    """What the result's register held before, directly and as a stale read gives it."""
    PUBLIC = auto()
    ANY = auto()
    """Some secret, of which nothing is known."""


class Latch(NamedTuple):
    """A kind of storage. Where publications differ on it, each variant is a latch of its own."""

    kind: str
    variant: str = ""


class Glitch(NamedTuple):
    """A value meets what a latch holds, and does not replace it."""

    kind: str
    latch: Latch
    feed: Feed


class Row(NamedTuple):
    """What one form of instruction does to the latches."""

    writes: Mapping[Latch, Feed]
    glitches: tuple[Glitch, ...] = ()
    cleared_first: Collection[Latch] = ()
    """Latches that get a public value before the one in `writes`, which so meets nothing."""


Table = Mapping[Form, Row]
Feeds = tuple[tuple[int, Feed], ...]


class Model:
    """The part of a table that a hardening covers, with its latches numbered."""

    def __init__(self, table: Table, kinds: Collection[str]) -> None:
        self.kinds = kinds
        written = (latch for row in table.values() for latch in row.writes)
        self.latches = [latch for latch in dict.fromkeys(written) if latch.kind in kinds]
        number = {latch: n for n, latch in enumerate(self.latches)}
        self.writes: dict[Form, Feeds] = {
            form: tuple((number[each], feed) for each, feed in row.writes.items() if each in number)
            for form, row in table.items()
        }
        self.glitches: dict[Form, Feeds] = {
            form: tuple((number[g.latch], g.feed) for g in row.glitches if g.kind in kinds)
            for form, row in table.items()
        }
        self.cleared_first = {
            form: {number[each] for each in row.cleared_first if each in number}
            for form, row in table.items()
        }
        self.reads_old_value = cache(self._reads_old_value)

    def _reads_old_value(self, form: Form) -> bool:
        """Whether what the result overwrites meets the content of a latch."""
        writes = (w for w in self.writes.get(form, ()) if w[0] not in self.cleared_first[form])
        feeds = (*writes, *self.glitches.get(form, ()))
        return any(feed in (Feed.OLD, Feed.STALE_OLD) for _, feed in feeds)
