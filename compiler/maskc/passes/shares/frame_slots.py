"""Decide where words wait between regions, so that equal regions find them in the same place.

A result takes the slot where its first reader is known to look for it, or else the lowest free one.
For most ciphers that repeats from round to round. Where it does not, a light group of regions gets
another copy of its code, and a heavy one has its operands moved.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from maskc.ir.shares import PUBLIC, STATE, TABLE, Place, port_area, port_cursor
from maskc.ir.words import Word, WordFunction, WordOp, WordProgram
from maskc.passes.regions import AND_WEIGHT
from maskc.passes.shares.equal_regions import Grouping, Member, PortWord, RegionGroup
from maskc.security.schemes import Design

_COPIES_WEIGHT, _LIGHT = 256, 32
"""The most that all copies of a group's code may weigh together. A light group may take four times
as much, since the slots of a shift register repeat only with its length."""


class Location(NamedTuple):
    """Where a whole word is kept in memory. The shares of a `shared` one lie side by side."""

    area: str
    number: int
    shared: bool
    cursor: str | None = None

    @property
    def cell(self) -> tuple[str, int]:
        return self.area, self.number

    def place(self, design: Design, share: int = 0) -> Place:
        registers = self.number * design.registers + share if self.shared else self.number
        return Place(self.area, design.register.bytes * registers, self.cursor)


@dataclass(frozen=True)
class Task:
    """Words to compute, where their inputs are, and where results go. All reads come first."""

    name: str
    words: tuple[Word, ...]
    reads: tuple[tuple[int, Location], ...]
    writes: tuple[tuple[int, Location], ...]


class TaskRun(NamedTuple):
    """One run of a task."""

    task: Task
    bases: dict[str, int]
    """The word that the cursor into each area must point at."""


_Locations = tuple[tuple[int, Location], ...]


class _Binding(NamedTuple):
    """The frame slots of a group's inputs and results."""

    reads: _Locations
    writes: _Locations


def plan_tasks(
    program: WordProgram, function: WordFunction, small: bool
) -> tuple[list[TaskRun], list[int]]:
    """The tasks to run, in order, and the table of constants."""
    planner = _Planner(program, function, small)
    return planner.runs, planner.table


class _Planner:
    def __init__(self, program: WordProgram, function: WordFunction, small: bool) -> None:
        self._small = small
        self._ports = program.circuit.ports
        self._function = function
        self._grouping = Grouping(function, program.geometry)
        self._slot_of: dict[int, Location] = {}
        self._bindings: dict[RegionGroup, list[_Binding]] = {}
        self._first_reader = {
            member.words[local]: (group, local)
            for group, member in reversed(self._grouping.order)
            for local in range(group.inputs)
        }
        self.runs: list[TaskRun] = []
        self.table: list[int] = []
        for group, member in self._grouping.order:
            self._plan_region(group, member)
        self._copy("store_outputs", [(w, to) for to, w in self._grouping.unwritten.items()])

    def _plan_region(self, group: RegionGroup, member: Member) -> None:
        binding = self._natural_binding(group, member)
        known = self._bindings.setdefault(group, [])
        if binding not in known:
            weight = sum(map(_weight, group.words))
            most = 4 * _COPIES_WEIGHT if weight <= _LIGHT else _COPIES_WEIGHT
            if known and (self._small or (len(known) + 1) * weight > most):
                binding = known[-1]
            else:
                known.append(binding)
        self._make_room(binding, member)
        reads, writes = list(binding.reads), list(binding.writes)
        for access, offset in group.offsets.items():
            slot = self._port_slot(access.port, offset, access.writes)
            (writes if access.writes else reads).append((access.word, slot))
        reads += [(w, Location(TABLE, n, False, TABLE)) for n, w in enumerate(group.table_words)]
        bases = {port_area(port): base for port, base in member.bases.items()}
        if member.constants:
            bases[TABLE] = len(self.table)
            self.table += member.constants
        task = Task(group.name, group.words, tuple(reads), tuple(writes))
        self.runs.append(TaskRun(task, bases))
        self._slot_of.update((member.words[local], slot) for local, slot in binding.writes)
        self._slot_of = self._survivors(member)

    def _survivors(self, member: Member) -> dict[int, Location]:
        last_use = self._grouping.last_use
        return {w: slot for w, slot in self._slot_of.items() if last_use.get(w, -1) > member.region}

    def _natural_binding(self, group: RegionGroup, member: Member) -> _Binding:
        """The binding with no moves: inputs where they are, and results in free slots."""
        in_place = {access.word for access in group.offsets if not access.writes}
        inputs = [local for local in range(group.inputs) if local not in in_place]
        slots = {local: self._slot_of.get(member.words[local]) for local in inputs}
        arriving = [local for local in inputs if slots[local] is None]
        fresh = _free_slots(self._slot_of.values(), (group.words[w].secret for w in arriving))
        reads = tuple((local, slots[local] or next(fresh)) for local in inputs)
        taken = set(self._survivors(member).values())
        results: dict[int, Location] = {}
        for local in group.kept:
            slot = self._expected_slot(member.words[local], group, reads)
            if slot and slot not in taken:
                taken.add(results.setdefault(local, slot))
        rest = [local for local in group.kept if local not in results]
        free = _free_slots(taken, (group.words[local].secret for local in rest))
        results.update(zip(rest, free, strict=True))
        return _Binding(reads, tuple(sorted(results.items())))

    def _expected_slot(
        self, word: int, maker: RegionGroup, maker_reads: _Locations
    ) -> Location | None:
        """The slot from which the word's first reader took that operand the last time it ran."""
        group, local = self._first_reader.get(word, (None, -1))
        if group is maker:
            return dict(maker_reads).get(local)
        known = self._bindings.get(group) if group else None
        return dict(known[-1].reads).get(local) if known else None

    def _make_room(self, binding: _Binding, member: Member) -> None:
        """Bring inputs to their slots, and take what must survive out of the way."""
        wanted = {member.words[local]: slot for local, slot in binding.reads}
        moves: list[tuple[int, Location | PortWord]] = [
            (word, slot) for word, slot in wanted.items() if self._slot_of.get(word) != slot
        ]
        results = {slot for _, slot in binding.writes}
        overwritten = results | {slot for _, slot in moves}
        displaced = [word for word, slot in self._survivors(member).items() if slot in overwritten]
        moved = {w: wanted[w] for w in displaced if w in wanted and wanted[w] not in results}
        evicted = [word for word in displaced if word not in moved]
        taken = [*self._slot_of.values(), *wanted.values(), *results]
        spare_slots = _free_slots(taken, (self._function.words[word].secret for word in evicted))
        moved.update(zip(evicted, spare_slots, strict=True))
        self._copy("move", moves + [(word, moved[word]) for word in evicted])
        self._slot_of.update(moved)

    def _copy(self, name: str, moves: list[tuple[int, Location | PortWord]]) -> None:
        if not moves:
            return
        local = {word: number for number, word in enumerate(dict.fromkeys(w for w, _ in moves))}
        sources = [self._slot_of.get(word) or self._grouping.port_words[word] for word in local]
        bases: dict[str, int] = {}
        for place in (*sources, *(target for _, target in moves)):
            if isinstance(place, PortWord):
                bases[place.port] = min(place.number, bases.get(place.port, place.number))

        def located(place: Location | PortWord, writes: bool) -> Location:
            if isinstance(place, Location):
                return place
            return self._port_slot(place.port, place.number - bases[place.port], writes)

        span = self._function.words[moves[0][0]].span
        task = Task(
            name,
            tuple(Word(WordOp.INPUT, (), 0, self._function.words[w].secret, span) for w in local),
            tuple((number, located(source, False)) for number, source in enumerate(sources)),
            tuple((local[word], located(target, True)) for word, target in moves),
        )
        self.runs.append(TaskRun(task, {port_area(port): base for port, base in bases.items()}))

    def _port_slot(self, port: str, offset: int, writes: bool) -> Location:
        return Location(
            port_area(port), offset, self._ports[port].secret, port_cursor(port, writes)
        )


def _weight(word: Word) -> int:
    if word.map:
        return sum(map(_weight, word.map.words))
    return AND_WEIGHT if word.op.is_gadget else 1


def _free_slots(taken: Collection[Location], secrecy: Iterable[bool]) -> Iterator[Location]:
    """The lowest free slots: a secret or a public one for each entry of `secrecy`."""
    used = set(taken)
    lowest = {False: 0, True: 0}
    for secret in secrecy:
        while (slot := Location(STATE if secret else PUBLIC, lowest[secret], secret)) in used:
            lowest[secret] += 1
        lowest[secret] += 1
        yield slot
