"""Put blocks, loops and calls together into procedures.

A routine with one call site is written in place. Routines that come out the same for several
functions are emitted once. One that is always called in the same loop has that loop inside.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from maskc.backend.blocks import MachineProgram
from maskc.backend.code import Op, Pool
from maskc.backend.listing import Item, Jump, Label, Note, Procedure, lines
from maskc.ir.modular import WorkArea
from maskc.ir.shares import (
    OPERATION,
    PUBLIC_OPERATION,
    Block,
    Body,
    Call,
    Function,
    Loop,
    Randomness,
    Reserve,
    Routine,
    loop_height,
    random_words,
    walk,
)
from maskc.support.errors import MaskcError

_SECOND_COPIES = 300
"""Instructions that may be written again, to spare functions the call of a routine."""


class Entry(NamedTuple):
    """A C-callable function, with what it needs of stack and constants."""

    procedure: Procedure
    stack_bytes: int
    random_words: int
    data: dict[str, Pool]
    """The constants that it reads, by their label."""

    @property
    def size(self) -> int:
        code = sum(procedure.size for procedure in self.procedure.reachable())
        return code + sum(pool.size for pool in self.data.values())


@dataclass(frozen=True)
class Kernel:
    name: str
    machine: MachineProgram
    entries: dict[str, Entry]

    def procedures(self) -> list[Procedure]:
        exported = [entry.procedure for entry in self.entries.values()]
        return list(dict.fromkeys([*exported, *(p for e in exported for p in e.reachable())]))


def link(machine: MachineProgram, name: str) -> Kernel:
    shared: dict[object, Procedure] = {}
    callers = Counter(r for f in machine.shares.functions.values() for r in _call_sites(f))
    allowed = 0 if machine.shares.small else _SECOND_COPIES
    # All ports are refreshed by the same routine, and an S-box may serve several exports.
    outlined = {
        routine
        for routine, count in callers.items()
        if routine.random_words and (count - 1) * _instructions(machine, routine) > allowed
    }
    frame = next(iter(machine.frames.values()))  # all have the same control words
    draw = machine.target.draw(f"{name}.draw", frame) if machine.target.draw else None
    looped = _always_looped(machine.shares.functions.values())
    entries = {
        key: _Linker(machine, name, function, shared, outlined, looped, draw).entry()
        for key, function in machine.shares.functions.items()
    }
    for key, function in machine.shares.functions.items():
        entries.update(dict.fromkeys(function.aliases, entries[key]))
    return Kernel(name, machine, entries)


def _instructions(machine: MachineProgram, routine: Routine) -> int:
    blocks = (statement for statement in walk(routine.body) if isinstance(statement, Block))
    return sum(len(machine.spilled[block].ops) for block in blocks)


def _always_looped(functions: Iterable[Function]) -> set[Routine]:
    """The routines whose every call is the whole body of a loop, always of the same count."""
    statements = [statement for function in functions for statement in walk(function.body)]
    calls = Counter(each.routine for each in statements if isinstance(each, Call))
    loops = Counter(
        (each.body[0].routine, each.count)
        for each in statements
        if isinstance(each, Loop) and len(each.body) == 1 and isinstance(each.body[0], Call)
    )
    always = (routine for (routine, _), count in loops.items() if count == calls[routine])
    return {routine for routine in always if not _stays_apart(routine)}


def _stays_apart(routine: Routine) -> bool:
    """`verify` finds an operation by its symbol."""
    return bool(routine.parameters or routine.operation or routine.retries)


def _call_sites(function: Function) -> Counter[Routine]:
    return Counter(s.routine for s in walk(function.body) if isinstance(s, Call))


class _Linker:
    def __init__(
        self,
        machine: MachineProgram,
        name: str,
        function: Function,
        shared: dict[object, Procedure],
        outlined: set[Routine],
        looped: set[Routine],
        draw: Procedure | None,
    ) -> None:
        self._function = function
        self._symbol = f"{name}_{function.name}"
        self._blocks = machine.assigned[function.name]
        self._frame = machine.frames[function.name]
        self._linkage = machine.target.linkage(self._symbol, function, self._frame)
        self._register_bytes = machine.shares.words.geometry.register.bytes
        pools = (machine.selected[block].pool for block in self._blocks)
        self._data = {pool.label: pool for pool in pools if pool}
        if function.table:
            self._data[f"{self._symbol}.table"] = Pool(function.table, self._register_bytes)
        self._shared = shared
        self._callees: dict[Routine, Procedure] = {}
        self._sites = _call_sites(function)
        self._outlined = outlined
        self._looped = looped
        self._symbols: Counter[str] = Counter()
        self._draw = draw

    def entry(self) -> Entry:
        body = self._body(self._function.body)
        polls = self._function.randomness is Randomness.GENERATOR
        if self._draw and polls and random_words(self._function.body):
            body = [*self._linkage.start_polling(self._draw), *body]
        procedure = self._linkage.function(body)
        size = sum(part.size for part in procedure.reachable())
        if size > self._linkage.code_limit:
            message = f"the code of '{self._function.name}' would take {size >> 20} MiB"
            raise MaskcError(message, "write repeated work as a loop, or use fewer shares")
        words = procedure.polled_words or random_words(self._function.body)
        return Entry(procedure, self._linkage.stack_bytes, words, self._data)

    def _body(self, body: Body) -> list[Item]:
        items: list[Item] = []
        for previous, statement in zip((None, *body), body, strict=False):
            if isinstance(statement, Block):
                items += map(self._linked, self._blocks[statement])
            elif isinstance(statement, Loop):
                items += self._loop(statement)
            elif isinstance(statement, Call):
                items += self._call(statement)
            else:
                items += self._linkage.reserve(statement.words)
            if isinstance(previous, Reserve):
                items += self._linkage.release(previous.words)
        return items

    def _linked(self, op: Op) -> Item:
        if self._draw and op.opcode.polls:
            return Jump(replace(op, label=self._draw.symbol), self._draw)
        return op

    def _loop(self, loop: Loop) -> list[Item]:
        call = loop.body[0]
        if isinstance(call, Call) and call.routine in self._looped and self._is_called(call):
            return self._call(call, replace(loop, body=call.routine.body))
        turns = self._linkage.loop(loop.count, loop_height(loop.body), self._body(loop.body))
        return [Note(f"loop: {loop.purpose}"), *turns]

    def _is_called(self, call: Call) -> bool:
        routine = call.routine
        return self._sites[routine] > 1 or _stays_apart(routine) or routine in self._outlined

    def _call(self, call: Call, loop: Loop | None = None) -> list[Item]:
        """With a `loop`, the subroutine runs that in place of its body."""
        routine = call.routine
        if not self._is_called(call):
            heading = Note(f"{routine.name}: {routine.purpose}")
            return [heading, *self._body(routine.body)]
        if routine not in self._callees:
            self._callees[routine] = self._subroutine(routine, loop)
        return self._linkage.call(call, self._callees[routine])

    def _subroutine(self, routine: Routine, loop: Loop | None = None) -> Procedure:
        body = self._loop(loop) if loop else self._body(routine.body)
        if routine.retries:
            body = self._linkage.until_accepted(self._register_bytes, body)
        work = None
        if routine.operation:
            starts = (self._frame.starts[area] for area in (OPERATION, PUBLIC_OPERATION))
            work = WorkArea(routine.operation, *starts)
        key = (routine, work, *_identity(body))
        if key not in self._shared:
            items = self._linkage.subroutine(routine, body)
            if routine.if_misaligned:
                items[:0] = self._linkage.if_misaligned(self._subroutine(routine.if_misaligned))
            # The prefix keeps a user's function name from being a macro of the C preprocessor.
            symbol = f"{self._symbol}.do_{routine.name}"
            self._symbols[symbol] += 1
            if self._symbols[symbol] > 1:
                symbol += f".{self._symbols[symbol]}"
            self._shared[key] = Procedure(symbol, routine.purpose, items, [], work=work)
        return self._shared[key]


def _identity(body: list[Item]) -> Iterator[object]:
    """Each line, with the labels of the body itself as numbers: their names have the caller's."""
    labels = (line.name for line in lines(body) if isinstance(line, Label))
    own: dict[str | None, int] = {name: number for number, name in enumerate(labels)}
    for line in lines(body):
        if isinstance(line, Op):
            label = own.get(line.label, line.label)
            yield line.opcode, line.result, line.sources, line.immediate, label, line.writeback
        else:
            yield own[line.name] if isinstance(line, Label) else line
