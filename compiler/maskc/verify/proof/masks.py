"""Change the variables, so that a masked word becomes linear again.

Let a word be L + Q, where Q is its nonlinear part and the masks of L are independent of those in Q.
Then L + Q is as uniform as L, and as independent of all else, so it may take L's place among the
masks. Every word that has a part of the old L gains that part of Q. In the word's other share,
this completes the products, which then multiply out to a secret.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from operator import or_

from maskc.logic.gf2 import Space, set_bits
from maskc.logic.routing import summands
from maskc.security.proof.words import Algebra, Word
from maskc.verify.proof.evaluation import Evaluation

_FEW_MASKS, _MOST_MASKS = 1 << 10, 1 << 13
"""All masks are considered if they are few, and also up to the most if no random word serves."""


class Masks:
    def __init__(self, evaluation: Evaluation, last_read: Mapping[int, int]) -> None:
        self._evaluation = evaluation
        self._last_read = last_read
        self._taken = 0
        """The random bits that a word has taken over."""

    def make_linear(self, node: int, now: int) -> None:
        algebra, words = self._evaluation.algebra, self._evaluation.words
        word = words[node]
        if word.is_linear or not any(word.masks):
            return
        inner = [masks for masks, _ in word.inner_forms()]
        algebra.spend(len(inner))
        choices = [fresh] if (fresh := self._fresh(word, inner)) else []
        if algebra.mask_count <= (_FEW_MASKS if fresh else _MOST_MASKS):
            choices.append((1 << algebra.mask_count) - 1)
        changes = [c for each in choices if (c := _Change(algebra, word, inner, each)).lanes]
        if not changes:
            return
        later = [n for n in words if n != node and self._last_read.get(n, 0) > now]

        def harm(change: _Change) -> tuple[int, int]:
            """It is least if only words that are about to die gain a part of Q."""
            ends = [self._last_read[other] for other in later if change.touches(words[other])]
            return -change.lanes.bit_count(), max(ends, default=0)

        best = min(changes, key=harm)
        self._taken |= fresh
        words.update({other: best.applied(words[other]) for other in words if other != node})
        words[node] = best.result()

    def shorten(self) -> None:
        self._evaluation.shorten(free=self._evaluation.drawn & ~self._taken)
        self._taken = 0

    def _fresh(self, word: Word, inner: list[int]) -> int:
        """A new random bit for each nonlinear lane, or 0. Few words can have those yet."""
        free = self._evaluation.drawn & ~self._taken & ~reduce(or_, inner, 0)
        newest = [(word.masks[lane] & free).bit_length() for lane in set_bits(word.nonlinear_lanes)]
        return reduce(or_, (1 << length - 1 for length in newest if length), 0)


class _Change:
    """One change of variables. It moves only the masks in `columns`."""

    def __init__(self, algebra: Algebra, word: Word, inner: list[int], columns: int) -> None:
        self._algebra = algebra
        self._word = word
        self._nonlinear = Word(algebra.zeros, algebra.zeros, word.products, word.unknown)
        self._columns = columns
        self._oldest = (columns & -columns).bit_length()
        self._changed: dict[int, tuple[Word, Word]] = {}
        # The tag of a sum of masks says which lanes of L are in it.
        self._space = Space((masks & columns) << algebra.lanes for masks in inner)
        self.lanes = 0
        """Those that become linear."""
        for lane in set_bits(word.nonlinear_lanes):
            row = (word.masks[lane] & columns) << algebra.lanes | 1 << lane
            if not self._space.extend([row], algebra.lanes):
                self.lanes |= 1 << lane

    def result(self) -> Word:
        own = self._word.nonlinear_lanes
        rows = [self._tag(masks) ^ own & 1 << n for n, masks in enumerate(self._word.masks)]
        return self._algebra.plus(self._word.linear, self._parts(rows))

    def touches(self, word: Word) -> bool:
        """The words that are asked about first are spared as far as possible."""
        if self._is_beside(word):
            return False
        self._algebra.spend(self._cost)
        return sum(map(self._tag, word.masks)) != 0

    def _is_beside(self, word: Word) -> bool:
        return word.newest < self._oldest or not word.support & self._columns

    @property
    def _cost(self) -> int:
        return self._algebra.lanes * (2 + len(self._space.rows) // 128)

    def applied(self, word: Word) -> Word:
        if self._is_beside(word):
            return word
        if id(word) not in self._changed:
            new = self._apply(word)
            self._changed[id(word)] = word, new
            self._changed[id(new)] = new, new
        return self._changed[id(word)][1]

    def _apply(self, word: Word) -> Word:
        algebra = self._algebra
        algebra.spend(self._cost)
        rows = list(map(self._tag, word.masks))
        products = tuple((self.applied(a), self.applied(b)) for a, b in word.products)
        unknown = word.unknown
        if unknown and sum(self._tag(masks) for masks, _ in unknown.forms):
            unknown = algebra.unknown(
                unknown.lanes, [*unknown.forms, *self._word.inner_forms()]
            ).unknown
        if not any(rows) and products == word.products and unknown is word.unknown:
            return word
        outer = Word(word.masks, word.rests, (), unknown)
        return algebra.sum((outer, *(algebra.times(*each) for each in products), self._parts(rows)))

    def _tag(self, masks: int) -> int:
        """A sum that is independent of all so far is given no part of L."""
        if not (masks := masks & self._columns):
            return 0
        return sum(self._space.extend([masks << self._algebra.lanes], self._algebra.lanes))

    def _parts(self, rows: list[int]) -> Word:
        """The word in which bit i is the sum of the bits of Q that row i selects."""
        algebra, own = self._algebra, self._word.nonlinear_lanes
        if all(row == own & 1 << lane for lane, row in enumerate(rows)):
            return self._nonlinear
        return algebra.sum(
            algebra.routed(self._nonlinear, how) for how in summands(map(set_bits, rows))
        )
