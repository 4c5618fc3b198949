"""The steps of one block of a pooled export, as words of the proof's algebra."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache
from itertools import count

from maskc.ir.shares import ShareOp
from maskc.logic.bits import repeated
from maskc.logic.routing import byte_shuffle, rotation
from maskc.security.proof.judge import Judge
from maskc.security.proof.words import Algebra, Word, no_forms
from maskc.support.budget import Budget
from maskc.support.errors import CheckError


class Symbols:
    """The words of the pool are the same variables in every block. All others are the block's."""

    def __init__(self, bits: int) -> None:
        self.algebra = Algebra(bits, Budget(sys.maxsize))
        self._bits = bits
        self._judge = Judge(self.algebra)
        self._own_masks = count(1, 2)

    def is_harmless(self, *words: Word) -> bool:
        """Of the words seen together. Truth tables would pass a few more, in far more time."""
        return not self._judge.doubtful(words)

    def pool_word(self, number: int) -> Word:
        return _uniform(self._bits, 2 * number)

    def random(self) -> Word:
        return _uniform(self._bits, next(self._own_masks))

    def masks_of(self, word: Word) -> tuple[int, int]:
        """The masks that a word depends on: those of the pool, and the block's own."""
        pair = 2 * self._bits
        pool = repeated((1 << self._bits) - 1, pair, pair * (1 + word.newest // pair))
        return word.support & pool, word.support & ~pool

    def secret(self) -> Word:
        return Word(
            self.algebra.zeros, tuple(self.algebra.new_secret(0) for _ in range(self._bits))
        )

    def public(self) -> Word:
        return Word(self.algebra.zeros, tuple(self.algebra.new_public() for _ in range(self._bits)))

    def sharing(self, used: int = -1) -> tuple[Word, Word]:
        """The two shares of a port's word. Outside the bits that it uses, they hide nothing."""
        algebra, used = self.algebra, used & (1 << self._bits) - 1
        padding = (0 if used >> bit & 1 else algebra.new_padding() for bit in range(self._bits))
        second = algebra.plus(algebra.masked(self.random(), used), Word(algebra.zeros, (*padding,)))
        return algebra.plus(algebra.masked(self.secret(), used), second), second

    def compute(self, op: ShareOp, operands: Sequence[Word], value: int = 0) -> Word:
        algebra = self.algebra
        match op:
            case ShareOp.CONSTANT:
                return algebra.number(value)
            case ShareOp.XOR:
                return algebra.plus(*operands)
            case ShareOp.AND:
                return algebra.times(*operands)
            case ShareOp.ROTATE:
                return algebra.routed(operands[0], rotation(self._bits, value))
            case ShareOp.SHUFFLE:
                return algebra.routed(operands[0], byte_shuffle(self._bits, value))
            case ShareOp.DECLASSIFY:
                return operands[0]
            case ShareOp.ADD if all(map(self._is_public, operands)):
                return self.public()
        raise CheckError(f"the proof has no rule for '{op.value}' on masked words")

    def _is_public(self, word: Word) -> bool:
        algebra = self.algebra
        return algebra.is_unmasked(word) and not any(r & algebra.secrets for r in word.rests)


@cache
def _uniform(bits: int, number: int) -> Word:
    return Word(tuple(1 << bits * number + bit for bit in range(bits)), no_forms(bits))
