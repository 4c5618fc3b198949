"""For one block: which changes of which storage may stand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product, starmap

from maskc.backend.code import Op, Unit
from maskc.backend.halves import HIGH, PAIR, is_pair
from maskc.backend.halves import cells as cells_of
from maskc.backend.hardening.contents import UNKNOWN, ZERO, Contents, Known
from maskc.backend.hardening.masks import is_hidden
from maskc.ir.registers import VECTOR_BYTES, Register
from maskc.ir.shares import Place
from maskc.masking.transitions import COVERED, OPERANDS, Content, Rule

Latches = tuple[Known, ...]
"""Of one unit: each of its latches or buses, in a part for each half of a register."""
Inputs = tuple[tuple[int, Known], ...]
"""What an instruction puts into some of them."""
Memory = dict[tuple[Place, int], Known]
"""The halves of places that a block has written."""

_RESULT = 3
DIRTY: Latches = (UNKNOWN,) * 2 * (_RESULT + 1)
PUBLIC: Latches = (None,) * len(DIRTY)


class Guard:
    def __init__(self, kind: str, rule: Rule, contents: Contents, register: Register) -> None:
        self.contents = contents
        self.precharges = kind == "precharge"
        self._has_latches = OPERANDS in COVERED[kind]
        self._rule = rule
        self._takes_pairs = register.bytes == VECTOR_BYTES
        self._verdicts: dict[tuple[Content, Content], bool] = {}

    def allows(self, old: Known, new: Known) -> bool:
        if old is ZERO or new is ZERO:
            return True
        if old is None or new is None:
            return old is new or not self.precharges
        if (verdict := self._verdicts.get((old, new))) is None:
            verdict = self._verdicts[old, new] = not self.precharges and self._stands(old, new)
        return verdict

    def may_compare(self, first: Known, second: Known) -> bool:
        """Two random words, whose XOR passes the result latch. A lone probe learns nothing."""
        return not self._has_latches or self._rule.order < 2 or self.allows(first, second)

    def admits(self, latches: Latches, inputs: Inputs) -> bool:
        return all(self.allows(latches[latch], content) for latch, content in inputs)

    def inputs(self, op: Op, held: Mapping[int, Known]) -> Inputs:
        """`held` has the contents of its sources."""
        if op.opcode.unit is Unit.STORE:
            return self._latched(0, op.sources[0], _read(op.sources[0], held))
        assert op.result is not None
        inputs = self._latched(_RESULT, op.result, op.contents)
        if op.opcode.unit is Unit.LOAD:
            return inputs
        for latch, number in op.opcode.latches or enumerate(range(len(op.sources))):
            if number is None:
                inputs += ((2 * latch, None),)
            else:
                inputs += self._latched(latch, op.sources[number], _read(op.sources[number], held))
        return inputs if self._has_latches else ()

    def may_overwrite(self, operand: int, new: Sequence[Known], held: Mapping[int, Known]) -> bool:
        old = [held.get(cell, UNKNOWN) for cell in cells_of(operand)]
        if self._takes_pairs and not is_pair(operand):
            return self.allows(*self._parts(operand, old), *self._parts(operand, new))
        return self._allows_all(old, new)

    def stored(self, op: Op, held: Mapping[int, Known]) -> Memory:
        assert op.place is not None
        contents = _read(op.sources[0], held)
        parts = contents if is_pair(op.sources[0]) else self._parts(op.sources[0], contents)
        return {(op.place, half): content for half, content in enumerate(parts)}

    def may_store(self, stored: Memory, memory: Memory) -> bool:
        olds = [memory[key] if key in memory else self.contents.at(key[0]) for key in stored]
        return self._allows_all(olds, list(stored.values()))

    def _allows_all(self, old: Sequence[Known], new: Sequence[Known]) -> bool:
        """Where a value takes a Q register, one probe sees an old half with the other new one."""
        pairs = product(old, new) if self._takes_pairs else zip(old, new, strict=False)
        return all(starmap(self.allows, pairs))

    def _latched(self, latch: int, operand: int, contents: Sequence[Known]) -> Inputs:
        return tuple(enumerate(self._parts(operand, contents), 2 * latch))

    def _parts(self, operand: int, contents: Sequence[Known]) -> Sequence[Known]:
        """A value that takes a Q register is one part, and so is a half of it on its own."""
        if not self._takes_pairs or not operand & PAIR:
            return contents
        if is_pair(operand):
            return contents[:1] if contents[0] is contents[1] else (Content(),)
        return (self.contents.half(contents[0], bool(operand & HIGH)),)

    def _stands(self, old: Content, new: Content) -> bool:
        if old is UNKNOWN or self._rule.always_stands(old, new):
            return old is not UNKNOWN
        if any(pair in probes.recorded for probes, pair in self._rule.as_further_probes(old, new)):
            return True
        covers = self.contents.covers
        return old in covers and new in covers and is_hidden(covers[old], covers[new])


def after(latches: Latches, inputs: Inputs) -> Latches:
    changed = list(latches)
    for latch, content in inputs:
        changed[latch] = content
    return tuple(changed)


def results(op: Op) -> Iterator[tuple[int, Known]]:
    """Each cell that it writes, with what that then holds."""
    return zip(() if op.result is None else cells_of(op.result), op.contents, strict=True)


def _read(operand: int, held: Mapping[int, Known]) -> list[Known]:
    """What no instruction has written is a pointer."""
    return [held.get(cell) for cell in cells_of(operand)]
