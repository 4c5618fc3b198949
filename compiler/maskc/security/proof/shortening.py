"""Keep forms short in a long trace, by a change of basis.

Forms have a bit for every variable so far, but the words that are still needed span few sums of the
old ones. A basis of those sums takes the old variables' place. That keeps all linear relations, and
which rests are secret, and the proof relies on nothing else.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Collection, Iterable

from maskc.logic.gf2 import in_basis
from maskc.security.proof.words import ONE, SAMPLES, Algebra, Form, Unknown, Word

_RECENT = 1 << 10
"""So many of the latest masks and rests stay variables of their own."""
_ROWS_A_UNIT = 128


class _Basis:
    """New variables for what some vectors have of the variables in `old`."""

    def __init__(self, algebra: Algebra, vectors: Collection[int], old: int) -> None:
        parts = list(dict.fromkeys(vector & old for vector in vectors))
        bases, coordinates = in_basis(parts)
        algebra.spend(len(parts) * (1 + len(bases) // _ROWS_A_UNIT))
        self.size = len(bases)
        self._old = old
        self._coordinates = dict(zip(parts, coordinates, strict=True))

    def of(self, vector: int) -> int:
        return self._coordinates[vector & self._old]


class Shortening:
    """Changes the algebra's variables. After that, only words from `word` are valid."""

    def __init__(self, algebra: Algebra, words: Iterable[Word]) -> None:
        self._algebra = algebra
        self._first_mask = max(algebra.mask_count - _RECENT, 0)
        self._first_rest = max(algebra.rest_bits - _RECENT, SAMPLES + 1)
        names = [
            (a, b, name)
            for a, others in algebra.names.items()
            for b, name in others.items()
            if name.bit_length() > self._first_rest
        ]
        forms = [form for word in words for form in word.forms()]
        rests = [*(rest for _, rest in forms), *(rest for each in names for rest in each), 0]
        old_rests = (1 << self._first_rest) - 1 & ~ONE
        self._masks = _Basis(algebra, [*(m for m, _ in forms), 0], (1 << self._first_mask) - 1)
        self._public = _Basis(algebra, rests, old_rests & ~algebra.secrets)
        self._secret = _Basis(algebra, rests, old_rests & algebra.secrets)
        self._secrets_from = SAMPLES + 1 + self._public.size
        self._recent_from = self._secrets_from + self._secret.size
        self._words: dict[int, tuple[Word, Word]] = {}

        algebra.mask_count += self._masks.size - self._first_mask
        algebra.rest_bits += self._recent_from - self._first_rest
        old_secrets = (1 << self._recent_from) - (1 << self._secrets_from)
        algebra.secrets = algebra.secrets >> self._first_rest << self._recent_from | old_secrets
        algebra.padding = (1 << algebra.rest_bits) - 1 & ~ONE  # as it is not followed, any may be
        algebra.names = OrderedDict()
        for a, b, name in names:
            algebra.names.setdefault(self._rest(a), {})[self._rest(b)] = self._rest(name)

    def recent(self, masks: int) -> int:
        """Those of a set of masks that are still variables of their own."""
        return masks >> self._first_mask << self._masks.size

    def word(self, word: Word) -> Word:
        if id(word) not in self._words:
            zeros, unknown = self._algebra.zeros, word.unknown
            masks = word.masks if word.masks is zeros else tuple(map(self._sum, word.masks))
            rests = word.rests if word.rests is zeros else tuple(map(self._rest, word.rests))
            products = tuple((self.word(a), self.word(b)) for a, b in word.products)
            if unknown:
                unknown = Unknown(unknown.lanes, frozenset(map(self._form, unknown.forms)))
            self._words[id(word)] = word, Word(masks, rests, products, unknown)
        return self._words[id(word)][1]

    def _form(self, form: Form) -> Form:
        return self._sum(form[0]), self._rest(form[1])

    def _sum(self, masks: int) -> int:
        return self.recent(masks) | self._masks.of(masks)

    def _rest(self, rest: int) -> int:
        old = self._secret.of(rest) << self._secrets_from | self._public.of(rest) << SAMPLES + 1
        return rest >> self._first_rest << self._recent_from | old | rest & ONE
