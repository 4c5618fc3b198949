"""Choose each result's register by what it overwrites, and clear what no choice makes harmless.

When a block begins, nothing is known of latches, and of registers only what its contract says.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, Protocol

from maskc.backend.code import Form, Op, Unit
from maskc.backend.halves import PAIR, cells
from maskc.backend.hardening.contents import UNKNOWN, ZERO, Known
from maskc.backend.hardening.guard import Effect, Guard, Latches, Memory, after, results
from maskc.support.errors import CheckError


class Clears(Protocol):
    """A target's clearing instructions."""

    @property
    def zeros(self) -> int:
        """The register that holds the zeros with which they clear."""

    def opening(self) -> list[Op]:
        """The instructions that must open a block that has any clear."""

    def ways(self, op: Op, spare: int | None, public: int | None) -> Iterable[list[Op]]:
        """Sequences of clears to try before `op`. They may write `spare`, and may read `public`."""

    def zeroing(self, cell: int) -> Op:
        """The instruction that zeroes a register, or at least one cell of it."""

    def cost(self, previous: Op | None, ops: list[Op]) -> int: ...


class _State(NamedTuple):
    held: dict[int, Known]
    latches: Latches
    stale: dict[int, Known]
    """What the latest instruction has overwritten."""


class Clearer:
    """Places instructions one by one, and tracks what registers, latches and memory hold."""

    def __init__(
        self, guard: Guard, clears: Clears, registers: Sequence[int], writes_halves: bool = True
    ) -> None:
        """`registers` are all cells in which any block may leave a secret."""
        self._registers = registers
        self._effects: dict[Op, Effect] = {}
        """Of each instruction, where it was last tried. It is placed as soon as it is safe."""
        self._writes_halves = writes_halves
        self._guard = guard
        self._clears = clears
        held: dict[int, Known] = {}
        if guard.on_entry is not None:
            held = dict.fromkeys(registers, guard.contents.earlier_share(guard.on_entry))
        self._on_entry = next(iter(held.values()), None)
        self._state = _State(held | dict.fromkeys(cells(clears.zeros), ZERO), guard.dirty, {})
        self._memory: Memory = {}
        self._previous: Op | None = None
        self._has_cleared = False
        self._latest_word: Known = UNKNOWN

    def opening(self) -> list[Op]:
        """What must open the block. Call this after all instructions are placed."""
        return self._clears.opening() if self._has_cleared else []

    def closing(self) -> list[Op]:
        """What must end the block: clears of the registers that its contract does not allow."""
        guard, ops = self._guard, []
        for cell in self._registers if guard.on_exit is not None else ():
            content = self._state.held.get(cell, UNKNOWN)
            index = guard.on_entry if content is self._on_entry else guard.slot_index([content])
            if content is not None and content is not ZERO and index != guard.on_exit:
                ops.append(clearing(self._clears.zeroing(cell)))
                self._commit(ops[-1:])
        return ops

    def hold_pointers(self, registers: Iterable[int]) -> None:
        self._state.held.update(dict.fromkeys(registers))

    def place(self, op: Op, free: Sequence[int] = ()) -> list[Op]:
        """Give `op` one of the `free` registers for its result, and put any clears before it.

        Its sources must be registers already.
        """
        if op.opcode.copies:
            copied = (self._state.held[cell] for source in op.sources for cell in cells(source))
            op = replace(op, contents=tuple(copied))
        dirtiest = sorted(free, key=self._dirt, reverse=True)
        if not self._guard.may_combine(op, self._state.held):
            raise CheckError("the operands of an instruction leak together")
        choices = list(op.sources[:1]) if op.opcode.two_address else dirtiest
        fitting = [None] if op.result is None else self._fitting(op, choices)
        ops = next(filter(self._is_safe, ([op.on(r, op.sources)] for r in fitting)), None)
        ops = ops or self._cheapest(self._with_clears(op, fitting, dirtiest))
        if ops and len(ops) > 2 and op.result is not None:  # another register may need one clear
            others = (self._with_clears(op, [], [register]) for register in dirtiest[1:])
            ops = self._cheapest([ops, *(plan for each in others for plan in each if not plan[2:])])
        if not ops:
            raise CheckError("no clearing instruction keeps an instruction from leaking")
        self._commit(ops)
        return ops

    def suited(self, source: int, registers: Iterable[int]) -> list[int]:
        """Those to which a register may be copied with no clear of what they hold."""
        held = self._state.held
        return [r for r in registers if self._guard.may_overwrite(r, [held[source]], held)]

    def may_shorten(self, ops: Sequence[Op], index: int) -> bool:
        """Whether a placed instruction may take its 16-bit encoding.

        A 16-bit load leaves a latch alone, so the values before and after it meet there.
        """
        guard, writes = self._guard, self._guard.model.writes
        if ops[index].opcode.unit is not Unit.LOAD:
            return True
        for latch in dict(writes[Form.LOAD]).keys() - dict(writes[Form.SHORT_LOAD]).keys():
            earlier = (ops[n] for n in reversed(range(index)))
            old = next(self._given(earlier, latch, only_writes=True), UNKNOWN)
            for op in map(ops.__getitem__, range(index + 1, len(ops))):
                if not all(guard.allows(old, new) for new in self._given([op], latch)):
                    return False
                if latch in dict(writes[op.form]):
                    break
        return True

    def _given(self, ops: Iterable[Op], latch: int, only_writes: bool = False) -> Iterator[Known]:
        for op in (op for op in ops if op.form is not Form.SHORT_LOAD):
            inputs = self._effects[op].writes if only_writes else self._effects[op].meets
            yield from (content for part, content in inputs if part == 2 * latch)

    def draw(self, register: int, word: Known) -> bool:
        """Note that a generator's word was read into `register`. Its subroutine cleans all latches.

        Gives whether the word may be compared with the one before it.
        """
        previous, self._latest_word = self._latest_word, word
        self._state = _State(self._state.held | {register: word}, self._guard.clean, {})
        return self._guard.may_compare(previous, word)

    def _fitting(self, op: Op, registers: list[int]) -> list[int | None]:
        """Only the first, unless it matters to a latch what the result overwrites."""
        guard, held = self._guard, self._state.held
        fitting = (r for r in registers if guard.may_take(op, r, held))
        return list(fitting if guard.model.reads_old_value(op.form) else islice(fitting, 1))

    def _with_clears(
        self, op: Op, fitting: Sequence[int | None], dirtiest: list[int]
    ) -> Iterator[list[Op]]:
        held = self._state.held
        sources = op.sources if self._writes_halves else [source | PAIR for source in op.sources]
        read = {cell for source in sources for cell in cells(source)}
        apart = [r for r in dirtiest if read.isdisjoint(cells(r))]
        # Since something must be cleared, let that serve a later instruction too if it can.
        choices = [(r, next((o for o in apart if o != r), None)) for r in fitting[:1]]
        if op.result is not None and not op.opcode.two_address:
            choices += ((r, r) for r in apart[:1])
        public = (r for r, content in held.items() if content is None or content is ZERO)
        readable = (r for r in public if r != self._clears.zeros and r not in self._state.stale)
        source = next(readable, None)
        for register, spare in choices:
            placed = op.on(register, op.sources)
            yield from ([*clears, placed] for clears in self._clears.ways(placed, spare, source))

    def _cheapest(self, plans: Iterable[list[Op]]) -> list[Op] | None:
        ranked = sorted(plans, key=lambda ops: self._clears.cost(self._previous, ops))
        return next(filter(self._is_safe, ranked), None)

    def _is_safe(self, ops: list[Op]) -> bool:
        """Whether these may come next. Clears are judged too, since they read registers."""
        guard, state, last = self._guard, self._state, ops[-1]
        if last.opcode.unit is Unit.STORE:
            is_cleared = any(op.place == last.place and op.result is None for op in ops[:-1])
            if not (is_cleared or guard.may_store(guard.stored(last, state.held), self._memory)):
                return False
        for op in ops:
            if op.result is not None and not guard.may_take(op, op.result, state.held):
                return False
            effect = self._effects[op] = guard.effect(op, state.held, state.stale)
            if not guard.admits(state.latches, effect):
                return False
            if op is not last:
                state = _following(state, op, effect)
        return True

    def _commit(self, ops: list[Op]) -> None:
        for op in ops:
            state = self._state
            self._has_cleared |= op.clears
            if op.opcode.unit is Unit.STORE:
                self._memory.update(self._guard.stored(op, state.held))
            if op not in self._effects:
                self._effects[op] = self._guard.effect(op, state.held, state.stale)
            self._state, self._previous = _following(state, op, self._effects[op]), op

    def _dirt(self, register: int) -> int:
        """Rank a register by how few values may overwrite it. The dirtiest are used first."""
        content = self._state.held.get(cells(register)[0], UNKNOWN)
        if content is None or content is ZERO:
            return 0
        return 3 if content is UNKNOWN else 2 if content.heads is None else 1


def clearing(op: Op) -> Op:
    """Mark an instruction as a clear, whose result counts as zero."""
    width = 0 if op.result is None else len(cells(op.result))
    op.clears, op.contents = True, (ZERO,) * width
    return op


def _following(state: _State, op: Op, effect: Effect) -> _State:
    written = dict(results(op))
    stale = {cell: state.held.get(cell, UNKNOWN) for cell in written}
    return _State(state.held | written, after(state.latches, effect.writes), stale)
