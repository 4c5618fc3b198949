"""Builds a word function, folding constants and reusing what the region has already computed.

This is the last place where operations may be merged: after it, each AND is a gadget.
"""

from __future__ import annotations

from collections.abc import Sequence

from maskc.hardware.multipliers import COMB_TEETH, LOW_NIBBLES, VECTOR_BITS, Product, multiply
from maskc.ir.modular import Operation
from maskc.ir.words import Geometry, Word, WordOp
from maskc.logic.bits import rotate_right, shuffle
from maskc.support.source import Span

_WIRING = (WordOp.XOR, WordOp.FLIP, WordOp.MASK, WordOp.ROTATE, WordOp.SHUFFLE)


class WordBuilder:
    def __init__(self, geometry: Geometry, span: Span) -> None:
        self.words: list[Word] = []
        self.span = span
        self._word_bits = geometry.word_bits
        self._cyclic = geometry.cyclic
        self._region = -1
        self._known: dict[tuple[WordOp, frozenset[int], int], int] = {}
        self._bits: list[int] = []

    def start_region(self, number: int) -> None:
        # Reuse across regions would make the first turn of a loop differ from the others.
        self._region = number
        self._known.clear()

    def input(self, secret: bool) -> int:
        self.words.append(Word(WordOp.INPUT, (), 0, secret, self.span))
        return len(self.words) - 1

    def copy(self, word: Word, operands: tuple[int, ...]) -> int:
        """An operation of another function, as it is but for its operands."""
        self.span = word.span
        if word.op is WordOp.XOR:
            return self.xor(*operands)
        self.words.append(word.in_region(self._region, operands))
        return len(self.words) - 1

    def constant(self, value: int) -> int:
        return self._add(WordOp.CONSTANT, (), value)

    def flip(self, a: int, value: int) -> int:
        if (known := self._value(a)) is not None:
            return self.constant(known ^ value)
        return self._add(WordOp.FLIP, (a,), value)

    def mask(self, a: int, value: int) -> int:
        if (known := self._value(a)) is not None or not value:
            return self.constant((known or 0) & value)
        return self._add(WordOp.MASK, (a,), value)

    def rotate(self, a: int, amount: int) -> int:
        word = self.words[a]
        if word.op is WordOp.CONSTANT:
            return self.constant(rotate_right(word.value, amount, self._word_bits))
        if self._cyclic:  # otherwise the sign gives the direction, and no bit goes round
            if word.op is WordOp.ROTATE and word.region == self._region:
                a, amount = word.operands[0], amount + word.value
            amount %= self._word_bits
        return self._add(WordOp.ROTATE, (a,), amount) if amount else a

    def shuffle(self, a: int, table: int) -> int:
        if (known := self._value(a)) is not None:
            return self.constant(shuffle(known, table, self._word_bits))
        return self._add(WordOp.SHUFFLE, (a,), table)

    def xor(self, a: int, b: int) -> int:
        if a == b:
            return self.constant(0)
        for one, other in ((a, b), (b, a)):
            if (known := self._value(one)) is not None:
                return self.flip(other, known)
            # Hardening would take the sum to carry what this term is made of, though it is zero.
            if not self._possible(one):
                return other
        return self._add(WordOp.XOR, (a, b))

    def and_(self, a: int, b: int) -> int:
        if a == b:
            return a
        for one, other in ((a, b), (b, a)):
            if (known := self._value(one)) is not None:
                return self.mask(other, known)
        both_secret = self.words[a].secret and self.words[b].secret
        return self._add(WordOp.PRODUCT if both_secret else WordOp.AND, (a, b))

    def add(self, a: int, b: int, width: int) -> int:
        total = self._add(WordOp.ADD, (a, b))
        return total if width == self._word_bits else self.mask(total, (1 << width) - 1)

    def reveal(self, a: int) -> int:
        return self._add(WordOp.REVEAL, (a,)) if self.words[a].secret else a

    def multiply(self, product: Product, *factors: int) -> int:
        if product.images:
            return self._add(WordOp.QUADRATIC, factors, product.code)
        a, b = map(self._value, factors)
        if 0 in (a, b) or (a is not None and b is not None):
            return self.constant(multiply(product.multiplier, a or 0, b or 0))
        both_secret = all(self.words[factor].secret for factor in factors)
        return self._add(WordOp.PRODUCT if both_secret else WordOp.MULTIPLY, factors, product.code)

    def comb(self, operands: list[int]) -> list[int]:
        first, count = len(self.words), len(operands) // COMB_TEETH
        word = Word(WordOp.COMB, tuple(operands), 0, True, self.span, self._region)
        self.words += (word._replace(value=number) for number in range(count))
        return list(range(first, first + count))

    def modular(self, operation: Operation, operands: Sequence[int], used: int) -> list[int]:
        """The results, with zeros in each share outside the `used` bits."""
        # With constants of its own, each word of an array can become one turn of a loop.
        given = tuple(o if self._value(o) is None else self._again(o) for o in operands)
        word = Word(WordOp.MODULAR, given, 0, True, self.span, self._region, operation=operation)
        self.words.append(word)
        whole = (len(self.words) - 1,)
        results = [self._add(WordOp.RESULT, whole, n) for n in range(operation.result_planes)]
        is_full = used.bit_count() == self._word_bits
        return results if is_full else [self.mask(result, used) for result in results]

    def _again(self, index: int) -> int:
        self.words.append(self.words[index]._replace(span=self.span, region=self._region))
        return len(self.words) - 1

    def lookup(self, a: int, table: int) -> int:
        """Look up the low nibble of each byte."""
        a = a if self._is_nibbles(a) else self.mask(a, LOW_NIBBLES)
        if (known := self._value(a)) is not None:
            return self.constant(shuffle(table, known, VECTOR_BITS))
        return self._add(WordOp.LOOKUP, (a,), table)

    def _is_nibbles(self, a: int, depth: int = 4) -> bool:
        """Whether every byte is below 16 in each share, and not just in the sum of the shares."""
        word = self.words[a]
        if word.region != self._region:
            return False
        if word.op is WordOp.XOR and depth:
            return all(self._is_nibbles(operand, depth - 1) for operand in word.operands)
        if word.op is WordOp.ROTATE and self.words[word.operands[0]].op is WordOp.MASK:
            kept = rotate_right(self.words[word.operands[0]].value, word.value, self._word_bits)
            return not kept & ~LOW_NIBBLES
        return word.op in (WordOp.MASK, WordOp.LOOKUP) and not word.value & ~LOW_NIBBLES

    def _possible(self, a: int) -> int:
        """The bits that may be set in any share, as far as wiring tells."""
        for word in self.words[len(self._bits) : a + 1]:
            bits = (1 << self._word_bits) - 1
            if word.op in _WIRING:
                bits = word.occupied([self._bits[o] for o in word.operands], self._word_bits)
            self._bits.append(bits)
        return self._bits[a]

    def _value(self, a: int) -> int | None:
        word = self.words[a]
        return word.value if word.op is WordOp.CONSTANT else None

    def _add(self, op: WordOp, operands: tuple[int, ...], value: int = 0) -> int:
        key = (op, frozenset(operands), value)
        if key not in self._known:
            self._known[key] = len(self.words)
            secret = op is not WordOp.REVEAL and any(self.words[each].secret for each in operands)
            self.words.append(Word(op, operands, value, secret, self.span, self._region))
        return self._known[key]
