"""Keep forms short in a long trace, by a change of basis.

Forms have a bit for every variable so far, but the words that are still needed span few sums of the
old ones. A basis of those sums takes the old variables' place. That keeps all linear relations, and
which rests are secret, and the proof relies on nothing else.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Collection, Iterable
from itertools import chain

from maskc.logic.gf2 import in_basis
from maskc.security.proof.words import ONE, SAMPLES, Algebra, Unknown, Word

_RECENT = 1 << 10
"""So many of the latest masks and rests stay variables of their own."""
_ROWS_A_UNIT = 128


class _Basis:
    """New variables for what some vectors have of the variables in `old`."""

    def __init__(self, algebra: Algebra, vectors: Collection[int], old: int) -> None:
        parts = list(dict.fromkeys([0, *(vector & old for vector in vectors)]))
        bases, coordinates = in_basis(parts)
        algebra.spend(len(parts) * (1 + len(bases) // _ROWS_A_UNIT))
        self.size = len(bases)
        self._old = old
        self._coordinates = dict(zip(parts, coordinates, strict=True))

    def of(self, vector: int) -> int:
        return self._coordinates[vector & self._old]


class _Variables:
    """The new masks, or the new rests. Old ones that are `marked` are not mixed with others."""

    def __init__(
        self, algebra: Algebra, vectors: Collection[int], first: int, end: int, marked: int
    ) -> None:
        """Bits below `first` are no variables, and stay as they are."""
        self._first = first
        self._recent = max(end - _RECENT, first)
        old = (1 << self._recent) - (1 << first)
        self._plain = _Basis(algebra, vectors, old & ~marked)
        self._marked = _Basis(algebra, vectors, old & marked)
        self._marked_from = first + self._plain.size
        self._recent_from = self._marked_from + self._marked.size
        self.end = self._recent_from + end - self._recent
        self.marked = self._moved(marked) | (1 << self._marked.size) - 1 << self._marked_from

    def of(self, vector: int) -> int:
        old = self._marked.of(vector) << self._marked_from | self._plain.of(vector) << self._first
        return self._moved(vector) | old | vector & (1 << self._first) - 1

    def _moved(self, vector: int) -> int:
        return vector >> self._recent << self._recent_from


class Shortening:
    """Changes the algebra's variables. After that, only words from `word` are valid."""

    def __init__(self, algebra: Algebra, words: Iterable[Word], free: int) -> None:
        """`free` is some set of masks, which is kept apart from the others."""
        self._zeros = algebra.zeros
        names = [
            (a, b, name)
            for a, others in algebra.names.items()
            for b, name in others.items()
            if name.bit_length() > algebra.rest_bits - _RECENT
        ]
        forms = [form for word in words for form in word.forms()]
        masks = _Variables(algebra, [masks for masks, _ in forms], 0, algebra.mask_count, free)
        given = [*(rest for _, rest in forms), *chain.from_iterable(names)]
        rests = _Variables(algebra, given, SAMPLES + 1, algebra.rest_bits, algebra.secrets)
        self.free = masks.marked
        self._masks, self._rest = masks.of, rests.of
        self._words: dict[int, tuple[Word, Word]] = {}

        algebra.mask_count, algebra.rest_bits, algebra.secrets = masks.end, rests.end, rests.marked
        algebra.padding = (1 << rests.end) - 1 & ~ONE  # as it is not followed, any may be
        algebra.names = OrderedDict()
        for a, b, name in names:
            algebra.names.setdefault(rests.of(a), {})[rests.of(b)] = rests.of(name)

    def word(self, word: Word) -> Word:
        if id(word) not in self._words:
            zeros, unknown = self._zeros, word.unknown
            masks = word.masks if word.masks is zeros else tuple(map(self._masks, word.masks))
            rests = word.rests if word.rests is zeros else tuple(map(self._rest, word.rests))
            products = tuple((self.word(a), self.word(b)) for a, b in word.products)
            if unknown:
                forms = ((self._masks(masks), self._rest(rest)) for masks, rest in unknown.forms)
                unknown = Unknown(unknown.lanes, frozenset(forms))
            self._words[id(word)] = word, Word(masks, rests, products, unknown)
        return self._words[id(word)][1]
