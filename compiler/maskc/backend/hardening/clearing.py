"""Choose each result's register by what it overwrites, and clear what no choice makes harmless.

Nothing is known of any storage when a block begins, so blocks can follow each other in any order.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from maskc.backend.code import Op, Unit
from maskc.backend.halves import PAIR, cells
from maskc.backend.hardening.contents import UNKNOWN, ZERO, Known
from maskc.backend.hardening.guard import DIRTY, PUBLIC, Guard, Memory, after, results
from maskc.errors import CheckError


class Clears(Protocol):
    """A target's clearing instructions."""

    def opening(self) -> list[Op]:
        """What a block needs first, if it has any of the others."""

    def latches(self, op: Op, register: int | None) -> Op:
        """Clears those that an instruction uses, and a register if one is given."""

    def load(self, register: int) -> Op: ...
    def store(self, op: Op) -> Op:
        """To the place of this store."""


class Clearer:
    def __init__(self, guard: Guard, clears: Clears, writes_halves: bool = True) -> None:
        self._writes_halves = writes_halves
        self._guard = guard
        self._clears = clears
        self._held: dict[int, Known] = {}
        self._memory: Memory = {}
        self._latches = dict.fromkeys(Unit, DIRTY)
        self._has_cleared = False
        self._latest_word: Known = UNKNOWN

    def opening(self) -> list[Op]:
        """Ask for it last."""
        return self._clears.opening() if self._has_cleared else []

    def place(self, op: Op, choices: Sequence[int] = ()) -> list[Op]:
        """The instruction with one of the choices for its result, after what it needs cleared.

        Its sources are registers already.
        """
        guard, unit = self._guard, op.opcode.unit
        if op.opcode.copies:
            copied = (self._held[cell] for source in op.sources for cell in cells(source))
            op = replace(op, contents=tuple(copied))
        if op.result is None:
            stored = guard.stored(op, self._held)
            blocked = self._is_blocked(op) or not guard.may_store(stored, self._memory)
            return self._run([self._clears.store(op)] * blocked, op)
        sources = op.sources if self._writes_halves else [source | PAIR for source in op.sources]
        read = {cell for source in sources for cell in cells(source)}
        apart = [r for r in choices if read.isdisjoint(cells(r))]
        fitting = [r for r in choices if guard.may_overwrite(r, op.contents, self._held)]
        blocked = self._is_blocked(replace(op, result=choices[0]))
        if not (fitting or apart):
            raise CheckError("an instruction must overwrite its operand, and that would leak")
        chosen = max(fitting or apart, key=self._dirt)
        if fitting and not blocked:
            return self._run([], replace(op, result=chosen))
        # Since something must be cleared, let that serve a later instruction too if it can.
        idle = [register for register in apart if register != chosen]
        cleared = max(idle, key=self._dirt, default=None) if fitting else chosen
        if unit is Unit.ALU:
            clear = self._clears.latches(replace(op, result=chosen), cleared)
        else:
            chosen = chosen if cleared is not None else max(apart, key=self._dirt)
            clear = self._clears.load(chosen if cleared is None else cleared)
        return self._run([clear], replace(op, result=chosen))

    def draw(self, register: int, word: Known) -> bool:
        """The subroutine that reads a generator has run, and left only its word behind.

        Gives whether the word may be compared with the one before it.
        """
        previous, self._latest_word = self._latest_word, word
        self._held[register] = word
        self._latches = dict.fromkeys(Unit, PUBLIC)
        return self._guard.may_compare(previous, word)

    def _dirt(self, register: int) -> int:
        """How unlikely it is that some other value could take this register as it is."""
        content = self._held.get(cells(register)[0], UNKNOWN)
        if content is None or content is ZERO:
            return 0
        return 3 if content is UNKNOWN else 2 if content.heads is None else 1

    def _is_blocked(self, op: Op) -> bool:
        return not self._guard.admits(
            self._latches[op.opcode.unit], self._guard.inputs(op, self._held)
        )

    def _run(self, clears: list[Op], op: Op) -> list[Op]:
        guard, held = self._guard, self._held
        for clear in clears:
            self._has_cleared = True
            if clear.opcode.unit is Unit.STORE:
                self._memory.update(dict.fromkeys(guard.stored(clear, held), ZERO))
            elif clear.result is not None:
                held.update(dict.fromkeys(cells(clear.result), ZERO))
            latches, used = self._latches[op.opcode.unit], guard.inputs(op, held)
            # It reaches as many halves as the instruction that it is for.
            wide = any(latch % 2 for latch, _ in used)
            self._latches[op.opcode.unit] = tuple(
                ZERO if wide or not latch % 2 else old for latch, old in enumerate(latches)
            )
        self._latches[op.opcode.unit] = after(self._latches[op.opcode.unit], guard.inputs(op, held))
        if op.result is None:
            self._memory.update(guard.stored(op, held))
        held.update(results(op))
        return [*clears, op]
