"""A whole kernel as nested lists of instructions: what is emitted, sized and timed.

Prologues and loops are instructions too, and each knows its size. So code size, branch range and
cycles have one source, and need no assembler.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from maskc.backend.code import Op
from maskc.ir.modular import WorkArea
from maskc.ir.shares import Call, Routine


class Label(NamedTuple):
    name: str


class Note(NamedTuple):
    text: str


class Repeat(NamedTuple):
    """Runs `body` and `control` `turns` times. The last of `control` is the branch back."""

    turns: int
    body: list[Item]
    control: list[Op]
    leaves_early: bool = False
    """Whether a conditional branch leaves the loop, since it cannot reach back to the top."""


class Skip(NamedTuple):
    """A branch that is taken over `body` when there is enough randomness."""

    branch: Op
    body: list[Item]


class Jump(NamedTuple):
    """A call of a subroutine."""

    op: Op
    callee: Procedure


class Poll(NamedTuple):
    """Waits for a word of a hardware generator, and reads it. It is entered at `test`."""

    again: list[Item]
    test: list[Item]
    """The instructions from the read of the status to the branch back to `again`."""
    read: Op


Item = Op | Label | Note | Repeat | Skip | Jump | Poll


@dataclass(eq=False)
class Procedure:
    """One symbol in a section of its own, so that the linker can drop it."""

    symbol: str
    purpose: str
    items: list[Item]
    cold: list[Item]
    """The code that runs only for a refill or a failure."""
    exported: bool = False
    aliases: tuple[str, ...] = ()
    work: WorkArea | None = None
    """Of an operation on residues."""

    @cached_property
    def size(self) -> int:
        return size_of(self.items + self.cold)

    @cached_property
    def polled_words(self) -> int:
        """The words that one call reads from a hardware generator, if none has to be retried."""
        return _polled_words(self.items)

    def reachable(self) -> list[Procedure]:
        """The procedure itself, and all that it calls."""
        callees = {
            item.callee: None for item in _nested(self.items + self.cold) if isinstance(item, Jump)
        }
        return list(dict.fromkeys([self, *(p for callee in callees for p in callee.reachable())]))


def _polled_words(items: list[Item]) -> int:
    loops = (item.turns * _polled_words(item.body) for item in items if isinstance(item, Repeat))
    calls = (item.callee.polled_words for item in items if isinstance(item, Jump))
    return sum((*loops, *calls, *(isinstance(item, Poll) for item in items)))


def _nested(items: list[Item]) -> Iterator[Op | Label | Note | Jump]:
    for item in items:
        if isinstance(item, Repeat):
            yield from _nested([*item.body, *item.control])
        elif isinstance(item, Skip):
            yield from _nested([item.branch, *item.body])
        elif isinstance(item, Poll):
            yield from _nested([*item.again, *item.test, item.read])
        else:
            yield item


def lines(items: list[Item]) -> Iterator[Op | Label | Note]:
    """The items flattened, in the order of the assembly text."""
    return (item.op if isinstance(item, Jump) else item for item in _nested(items))


def written_registers(items: list[Item]) -> set[int]:
    """Those that get a result, here or in any subroutine."""
    own = Procedure("", "", items, [])
    every = (line for part in own.reachable() for line in lines(part.items + part.cold))
    return {op.result for op in every if isinstance(op, Op) and op.result is not None}


def size_of(items: list[Item]) -> int:
    return sum(line.size for line in lines(items) if isinstance(line, Op))


class Linkage(Protocol):
    """The code around the blocks of one function: its calling convention and control flow."""

    code_limit: int

    @property
    def stack_bytes(self) -> int: ...
    def function(self, body: list[Item]) -> Procedure: ...
    def subroutine(self, routine: Routine, body: list[Item]) -> list[Item]: ...
    def if_misaligned(self, other: Procedure) -> list[Item]:
        """Opens a subroutine: goes on in `other` unless the first pointer suits word accesses."""

    def call(self, call: Call, callee: Procedure) -> list[Item]: ...
    def loop(self, count: int, height: int, body: list[Item]) -> list[Item]: ...
    def until_accepted(self, size: int, body: list[Item]) -> list[Item]:
        """Runs `body` again unless it leaves `size` zero bytes in the area `REJECTED`."""

    def reserve(self, words: int) -> list[Item]: ...
    def release(self, words: int) -> list[Item]:
        """The code to run after the statement for which `reserve` got random words."""

    def start_polling(self, draw: Procedure) -> list[Item]:
        """The code that opens a function which reads a hardware generator."""
