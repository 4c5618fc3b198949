"""The guard of a block answers whether one value may overwrite another, in any kind of storage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

from maskc.backend.code import Content, Form, Op
from maskc.backend.halves import HIGH, PAIR, is_pair
from maskc.backend.halves import cells as cells_of
from maskc.backend.hardening.contents import UNKNOWN, ZERO, Contents, Known
from maskc.backend.hardening.model import Feed, Model
from maskc.backend.hardening.rule import Rule
from maskc.hardware.registers import VECTOR_BYTES, Register
from maskc.ir.shares import Place
from maskc.security.storage import CROSS, RESULT, UNSETTLED

Latches = tuple[Known, ...]
"""What each latch and bus of the model holds, in two parts: one for each half of a register."""
Inputs = tuple[tuple[int, Known], ...]
"""Values that go to latches, each with the number of its part in `Latches`."""
Held = Mapping[int, Known]
"""What each register cell holds."""
Memory = dict[tuple[Place, int], Known]
"""What each half of a place holds, for the places that the block has written."""

_STALE_SOURCES = {Feed.STALE_FIRST: 0, Feed.STALE_SECOND: 1}
_SOURCES = {Feed.FIRST: 0, Feed.SECOND: 1, Feed.THIRD: 2, **_STALE_SOURCES}


class Effect(NamedTuple):
    """What an instruction does to the latches."""

    writes: Inputs
    meets: Inputs
    """All values that meet a latch's content: the writes, and the glitches."""


class Guard:
    def __init__(
        self, model: Model, rule: Rule, contents: Contents, register: Register, indices: int = 0
    ) -> None:
        self.model = model
        self.contents = contents
        self.precharges = RESULT not in model.kinds
        self.indices = indices if indices and rule.sums_are_safe and not self.precharges else 0
        """How many share indices slots and contracts may be for, or 0 for neither."""
        self.on_entry: int | None = None
        self.on_exit: int | None = None
        """By contract: the share index of all secrets in registers, at the two ends."""
        self.is_strict = any(kind in UNSETTLED for kind in model.kinds)
        self.dirty: Latches = (UNKNOWN,) * 2 * len(model.latches)
        self.clean: Latches = (None,) * len(self.dirty)
        self._rule = rule
        self._takes_pairs = register.bytes == VECTOR_BYTES
        self.allows = cache(self._allows)

    def _allows(self, old: Known, new: Known) -> bool:
        if old is ZERO or new is ZERO or self.contents.is_unmasked:
            return True
        if old is None or new is None:
            return old is new or not self.precharges
        return not self.precharges and self._is_harmless(old, new)

    def slot_index(self, contents: Iterable[Known]) -> int | None:
        """The one share index of some linear values, if storage may be kept for it."""
        found = {each.indices if each and each.heads else None for each in contents}
        return next((n for n in range(self.indices) if found == {1 << n}), None)

    def may_compare(self, first: Known, second: Known) -> bool:
        """Whether two random words may be compared, which puts their XOR in the result latch."""
        return self.precharges or self._rule.order < 2 or self.allows(first, second)

    def admits(self, latches: Latches, effect: Effect) -> bool:
        for part, content in effect.meets:  # noqa: SIM110, as `all` takes twice as long
            if not self.allows(latches[part], content):
                return False
        return True

    def effect(self, op: Op, held: Held, stale: Held | None = None) -> Effect:
        """The effect of `op`. `stale` has the register contents that the previous one overwrote.

        Without `stale`, registers are not assigned yet, and what a result overwrites is left out.
        """
        form = op.form
        fed: dict[Feed, Sequence[Known]] = {}
        rows = []
        for feeds in (self.model.writes[form], self.model.glitches[form]):
            inputs: list[tuple[int, Known]] = []
            for latch, feed in feeds:
                if feed not in fed:
                    fed[feed] = self._fed(feed, op, held, stale)
                inputs += enumerate(fed[feed], 2 * latch)
            rows.append(tuple(inputs))
        writes, glitches = rows
        if self.precharges:
            return Effect(writes, writes)
        meeting = writes
        if cleared := self.model.cleared_first[form]:
            meeting = tuple([each for each in writes if each[0] // 2 not in cleared])
        return Effect(writes, tuple([each for each in meeting + glitches if each[1] is not None]))

    def _fed(self, feed: Feed, op: Op, held: Held, stale: Held | None) -> Sequence[Known]:
        if feed in _SOURCES:
            if (number := _SOURCES[feed]) >= len(op.sources):
                return ()
            source = op.sources[number]
            if stale and source in stale and feed in _STALE_SOURCES:
                return (stale[source],)
            return (
                self._parts(source, _read(source, held)) if source & PAIR else (held.get(source),)
            )
        if feed is Feed.PUBLIC:
            return (None,)
        if feed is Feed.ANY:
            return (UNKNOWN,)
        if feed is Feed.RESULT:
            return (None,) if op.result is None else self._parts(op.result, op.contents)
        if feed is Feed.PART_OF_FIRST:
            whole = held.get(op.sources[0])
            # The rule knows a part of a linear value, but a gadget's wire only as a whole.
            is_wire = whole and whole is not ZERO and whole.heads is None
            return (UNKNOWN if is_wire else self.contents.half(whole, False),)
        assert feed in (Feed.OLD, Feed.STALE_OLD) and op.result is not None
        if stale is None:
            return ()
        old = held.get(op.result, UNKNOWN)
        return (stale.get(op.result, old) if feed is Feed.STALE_OLD else old,)

    def may_take(self, op: Op, register: int, held: Held) -> bool:
        """Whether the result of `op` may go to a register."""
        is_tied = op.opcode.two_address or op.opcode.reuses_source
        if is_tied and register == op.sources[0]:
            return self._may_meet_in_gate(op, held.get(register), op.contents[0])
        return self.may_overwrite(register, op.contents, held)

    def may_combine(self, op: Op, held: Held) -> bool:
        """Whether the two operands of an instruction may meet, as they do under `cross`."""
        if CROSS not in self.model.kinds or op.form is not Form.REGISTERS:
            return True
        return self._may_meet_in_gate(op, *map(held.get, op.sources))

    def _may_meet_in_gate(self, op: Op, first: Known, second: Known) -> bool:
        return op.opcode.is_xor or self.contents.gates_are_safe or self.allows(first, second)

    def may_overwrite(self, operand: int, new: Sequence[Known], held: Held) -> bool:
        if not operand & PAIR and not self._takes_pairs:
            return self.allows(held.get(operand, UNKNOWN), new[0])
        old = [held.get(cell, UNKNOWN) for cell in cells_of(operand)]
        if self._takes_pairs and not is_pair(operand):
            return self.allows(*self._parts(operand, old), *self._parts(operand, new))
        return self._allows_all(old, new)

    def stored(self, op: Op, held: Held) -> Memory:
        assert op.place is not None
        contents = _read(op.sources[0], held)
        parts = contents if is_pair(op.sources[0]) else self._parts(op.sources[0], contents)
        return {(op.place, half): content for half, content in enumerate(parts)}

    def may_store(self, stored: Memory, memory: Memory) -> bool:
        olds = [memory[key] if key in memory else self.contents.at(key[0]) for key in stored]
        return self._allows_all(olds, list(stored.values()))

    def _allows_all(self, old: Sequence[Known], new: Sequence[Known]) -> bool:
        """Judge by cells. In a Q register, a probe also sees an old half with the other new one."""
        pairs = product(old, new) if self._takes_pairs else zip(old, new, strict=False)
        return all(starmap(self.allows, pairs))

    def _parts(self, operand: int, contents: Sequence[Known]) -> Sequence[Known]:
        """The parts in which an operand enters a latch. A Q value is one, as is a lone half."""
        if not self._takes_pairs or not operand & PAIR:
            return contents
        if is_pair(operand):
            return contents[:1] if contents[0] is contents[1] else (Content(),)
        return (self.contents.half(contents[0], bool(operand & HIGH)),)

    def _is_harmless(self, old: Content, new: Content) -> bool:
        return old is not UNKNOWN and new is not UNKNOWN and self.contents.is_harmless(old, new)


def after(latches: Latches, inputs: Inputs) -> Latches:
    changed = list(latches)
    for part, content in inputs:
        changed[part] = content
    return tuple(changed)


def results(op: Op) -> Iterator[tuple[int, Known]]:
    """Each cell that an instruction writes, with what that then holds."""
    return zip(() if op.result is None else cells_of(op.result), op.contents, strict=True)


def _read(operand: int, held: Held) -> list[Known]:
    """The contents of an operand's cells. One that was never written is a public pointer."""
    return [held.get(cell) for cell in cells_of(operand)]
