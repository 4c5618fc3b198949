"""Builds one pooled block, and knows the value of each step.

A choice of masks is tried by adding its steps. Those of a rejected one are never read, and go.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from maskc.hardware.registers import Register
from maskc.ir.shares import Block, BlockKind, Origin, Place, ShareOp, Step
from maskc.security.proof.steps import Symbols
from maskc.security.proof.words import Word

_STEPS_IN_REGISTERS = 48
"""A value that is not read for longer is taken to be loaded again."""
_AN_ENTRY = 4
"""The cycles to compute a word of the table, store it and wipe it."""


@dataclass(frozen=True, eq=False)
class Mask:
    """A value that depends only on the pool, and how to compute it."""

    word: Word
    op: ShareOp
    operands: tuple[Mask, ...] = ()
    value: int = 0
    """As in a step. Of a random word, it is the number in the pool."""

    @property
    def unshifted(self) -> Mask:
        """The mask of which this one is a rotation or a shift, or else itself."""
        if self.op is not ShareOp.ROTATE:
            return self
        [inner] = self.operands
        is_cut = inner.op is ShareOp.AND and inner.operands[1].op is ShareOp.CONSTANT
        return inner.operands[0] if is_cut else inner


class Masks:
    """Makes masks, each value once."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._made: dict[Word, Mask] = {}
        self.adopted: set[Word] = set()
        """Those that come from elsewhere: the pool's words, and the masks of slots."""

    def adopt(self, mask: Mask) -> Mask:
        self.adopted.add(mask.word)
        return self._made.setdefault(mask.word, mask)

    def of_pool(self, *numbers: int) -> Mask:
        words = (Mask(self._symbols.pool_word(n), ShareOp.RANDOM, (), n) for n in sorted(numbers))
        return self.sum(*map(self.adopt, words))

    def sum(self, *masks: Mask) -> Mask:
        return reduce(lambda a, b: self.derive(ShareOp.XOR, a, b), masks)

    def derive(self, op: ShareOp, *operands: Mask, value: int = 0) -> Mask:
        word = self._symbols.compute(op, [each.word for each in operands], value)
        return self._made.setdefault(word, Mask(word, op, operands, value))


class PoolBuilder:
    def __init__(self, register: Register, tables_all: bool) -> None:
        """Without `tables_all`, the block itself computes the masks that it brings about."""
        self.origin = Origin(None, "")
        self.symbols = Symbols(register.bits)
        self.masks = Masks(self.symbols)
        self.words: list[Word] = []
        self.unshared: set[int] = set()
        self.at_hand: dict[Word, Mask] = {}
        """Masks that are used again and again. Their shifts are computed, and not tabled."""
        self._register = register
        self._tables_all = tables_all
        self._steps: list[Step] = []
        self._known: dict[object, int] = {}
        self._tabled: dict[int, Mask] = {}

    def add(self, op: ShareOp, *operands: int, value: int = 0) -> int:
        if (key := (op, operands, value)) not in self._known:
            word = self.symbols.compute(op, [self.words[each] for each in operands], value)
            self._known[key] = self._append(op, operands, value, None, word)
        return self._known[key]

    def load(self, place: Place, word: Word) -> int:
        return self._append(ShareOp.LOAD, (), 0, place, word)

    def store(self, step: int, place: Place) -> None:
        self._append(ShareOp.STORE, (step,), 0, place, self.words[step])

    def random(self) -> int:
        return self._append(ShareOp.RANDOM, (), self._register.bytes, None, self.symbols.random())

    def reveal(self, step: int) -> int:
        self.words[step] = self.symbols.public()
        return self.add(ShareOp.DECLASSIFY, self.add(ShareOp.DECLASSIFY, step))

    def fetch(self, mask: Mask) -> int:
        """The step that holds a mask."""
        if mask.word not in self._known:
            is_own = not self._tables_all and mask.word not in self.masks.adopted
            is_cut = mask.op is ShareOp.AND and mask.operands[1].op is ShareOp.CONSTANT
            base = mask.operands[0] if is_cut else mask.unshifted
            if (
                is_own
                or mask.op is ShareOp.CONSTANT
                or (base is not mask and base.word in self.at_hand)
            ):
                step = self.add(mask.op, *map(self.fetch, mask.operands), value=mask.value)
            else:
                step = self._append(ShareOp.LOAD, (), 0, None, mask.word)
                self._tabled[step] = mask
            self._known[mask.word] = step
        return self._known[mask.word]

    def are_harmless(self, *steps: int) -> bool:
        return all(self.symbols.is_harmless(self.words[step]) for step in steps)

    def _append(
        self, op: ShareOp, operands: tuple[int, ...], value: int, place: Place | None, word: Word
    ) -> int:
        self._steps.append(Step(op, operands, value, place, self.origin))
        self.words.append(word)
        return len(self._steps) - 1

    def cost(self, runs: int) -> int:
        """Estimate the cycles of all runs, with those that the table takes for this block."""
        steps, live = self._steps, self._live()
        cycles, latest = 0, dict[int, int]()
        for position, index in enumerate(live):
            step = steps[index]
            has_constant = any(steps[each].op is ShareOp.CONSTANT for each in step.operands)
            cycles += step.op not in (ShareOp.CONSTANT, ShareOp.ROTATE) and not has_constant
            for operand in step.operands:
                cycles += position - latest.get(operand, position) > _STEPS_IN_REGISTERS
                latest[operand] = position
        return runs * cycles + _AN_ENTRY * len(self._tabled.keys() & live)

    def _live(self) -> list[int]:
        needed: set[int] = set()
        for index, step in reversed(list(enumerate(self._steps))):
            if step.op is ShareOp.STORE or index in needed:
                needed.update((index, *step.operands))
        return sorted(needed)

    def finish(self, place_of: Callable[[Mask], Place]) -> Block:
        numbers = {index: number for number, index in enumerate(self._live())}
        steps = []
        for index in numbers:
            step = self._steps[index]
            place = place_of(self._tabled[index]) if index in self._tabled else step.place
            operands = tuple(numbers[operand] for operand in step.operands)
            steps.append(step._replace(operands=operands, place=place))
        unshared = frozenset(numbers[index] for index in self.unshared if index in numbers)
        return Block(tuple(steps), (), (), self._register, unshared, BlockKind.POOLED)
