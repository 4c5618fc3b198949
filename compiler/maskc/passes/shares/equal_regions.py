"""Group the regions of a function that can run the same code.

Regions are in one group if they differ only in constants and in which values they are given, as the
rounds of a cipher do. A constant that differs is read from a table. A port is read or written in
place if all members of the group walk it in step; anything else goes through the frame.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from maskc.ir.words import Geometry, Word, WordFunction, WordOp

_WITH_CONSTANT = {WordOp.CONSTANT: WordOp.INPUT, WordOp.FLIP: WordOp.XOR, WordOp.MASK: WordOp.AND}
"""What each operation becomes when its constant comes from the table."""


class PortWord(NamedTuple):
    port: str
    number: int


class Access(NamedTuple):
    """A word of a group's code that is read from a port, or written to it."""

    word: int
    port: str
    writes: bool
    copy: int = 0
    """Counts the writes of one word to one port."""


@dataclass(eq=False)
class Member:
    """One region of a group."""

    region: int
    words: list[int]
    """For each word of the group's code, this region's word: first those read, then those made."""
    accesses: dict[Access, int] = field(default_factory=dict)
    bases: dict[str, int] = field(default_factory=dict)
    """The word of each port that the group's offsets count from."""
    constants: tuple[int, ...] = ()


@dataclass(eq=False)
class RegionGroup:
    """Regions that run the same code, which is `words`. The first `inputs` of those are read."""

    name: str
    words: tuple[Word, ...]
    inputs: int
    members: list[Member] = field(default_factory=list)
    offsets: dict[Access, int] = field(default_factory=dict)
    table_words: list[int] = field(default_factory=list)
    kept: list[int] = field(default_factory=list)
    """The words that it makes and that a later region needs."""


class Grouping:
    def __init__(self, function: WordFunction, geometry: Geometry) -> None:
        self._function = function
        rotated = (word.operands[0] for word in function.words if word.op is WordOp.ROTATE)
        self._lane_guards = set() if geometry.cyclic else set(rotated)
        """Masks that keep bits in their lanes stay in the code, where a checker can see them."""
        self.port_words = {
            word: PortWord(port, number)
            for port, words in function.inputs.items()
            for number, word in enumerate(words)
        }
        self.unwritten = {
            PortWord(port, number): word
            for port, words in function.outputs.items()
            for number, word in enumerate(words)
        }
        """The outputs that no region writes."""
        self.last_use = {o: word.region for word in function.words for o in word.operands}
        self.order: list[tuple[RegionGroup, Member]] = []
        self._group()

    def _group(self) -> None:
        function, end = self._function, len(self._function.region_names)
        destinations: dict[int, list[PortWord]] = {}
        for place, word in self.unwritten.items():
            destinations.setdefault(word, []).append(place)
        self.last_use.update((word, end) for word in destinations if word in self.port_words)
        groups: dict[tuple[Word, ...], RegionGroup] = {}
        for region, inputs, made in function.regions():
            member, shape = self._member(region, inputs, made)
            self._note_accesses(member, destinations)
            group = RegionGroup(function.region_names[region], shape, len(inputs))
            group = groups.setdefault(shape, group)
            group.members.append(member)
            self.order.append((group, member))
        for group in groups.values():
            self._keep_steady_accesses(group)
            self._fill_in_constants(group)
        self.last_use.update((word, end) for word in self.unwritten.values())
        for group in groups.values():
            group.kept = [
                local
                for local in range(group.inputs, len(group.members[0].words))
                if any(self.last_use.get(m.words[local], -1) > m.region for m in group.members)
            ]

    def _member(
        self, region: int, inputs: list[int], made: list[int]
    ) -> tuple[Member, tuple[Word, ...]]:
        words = self._function.words
        readers = {o: index for index in reversed(made) for o in words[index].operands}
        shape = [Word(WordOp.INPUT, (), 0, words[i].secret, words[readers[i]].span) for i in inputs]
        for index, word in zip(made, self._function.renumbered(inputs, made, -1), strict=True):
            is_free = word.op in _WITH_CONSTANT and index not in self._lane_guards
            shape.append(word._replace(value=0) if is_free else word)
        return Member(region, inputs + made), tuple(shape)

    def _note_accesses(self, member: Member, destinations: dict[int, list[PortWord]]) -> None:
        for local, word in enumerate(member.words):
            if source := self.port_words.get(word):
                member.accesses[Access(local, source.port, writes=False)] = source.number
            elif self._function.words[word].region == member.region:
                for copy, (port, number) in enumerate(destinations.get(word, ())):
                    # The output may be the very object that the input of its name is.
                    twin = self._function.inputs.get(port)
                    if not twin or self.last_use.get(twin[number], -1) <= member.region:
                        member.accesses[Access(local, port, True, copy)] = number

    def _keep_steady_accesses(self, group: RegionGroup) -> None:
        members = group.members
        common = [a for a in members[0].accesses if all(a in m.accesses for m in members)]
        for port in dict.fromkeys(access.port for access in common):
            steps: dict[tuple[int, ...], list[Access]] = {}
            for access in (access for access in common if access.port == port):
                start = members[0].accesses[access]
                walk = tuple(member.accesses[access] - start for member in members)
                steps.setdefault(walk, []).append(access)
            steady = max(steps.values(), key=len)
            for member in members:
                base = member.bases[port] = min(member.accesses[access] for access in steady)
                for access in steady:
                    group.offsets[access] = member.accesses[access] - base
                    if access.writes:
                        del self.unwritten[PortWord(port, member.accesses[access])]

    def _fill_in_constants(self, group: RegionGroup) -> None:
        words, columns = list(group.words), []
        for local, word in enumerate(group.words):
            if word.op not in _WITH_CONSTANT:
                continue
            values = [self._function.words[member.words[local]].value for member in group.members]
            if len(set(values)) == 1:
                words[local] = word._replace(value=values[0])
                continue
            columns.append(values)
            loaded = Word(WordOp.INPUT, (), 0, False, word.span)
            if word.op is WordOp.CONSTANT:
                group.table_words.append(local)
                words[local] = loaded
            else:
                group.table_words.append(len(words))
                operands = (*word.operands, len(words))
                words[local] = word._replace(op=_WITH_CONSTANT[word.op], operands=operands)
                words.append(loaded)
        group.words = tuple(words)
        for row, member in enumerate(group.members):
            member.constants = tuple(column[row] for column in columns)
