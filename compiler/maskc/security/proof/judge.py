"""Decide whether some words, seen together, are independent of the secrets.

They are if no secret occurs in them; if they are a function of forms whose masks are independent;
or if their own masks lie outside the span of those in their products. The last test sets aside what
it can, and is repeated on the rest. Truth tables judge what is then left.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from itertools import chain

from maskc.logic.gf2 import Space, set_bits, tags_of_zero_sums
from maskc.security.proof.bits import bits_of, unnamed
from maskc.security.proof.tables import Difference, Parity, Tables
from maskc.security.proof.words import ONE, Algebra, Form, Word


class HarmlessForms:
    """Forms that tell nothing together: no sum of them is a secret with no mask."""

    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self.rows: dict[int, Form] = {}

    def add(self, forms: Collection[Form]) -> bool:
        """Add all the forms if they leave it harmless, and else none."""
        self._algebra.spend(2 * len(forms))
        before, secrets = len(self.rows), self._algebra.secrets
        if not any(rest & secrets for rest in tags_of_zero_sums(forms, self.rows)):
            return True
        while len(self.rows) > before:
            self.rows.popitem()
        return False


class Judge:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._tables = Tables(algebra)

    def suspect(self, words: Sequence[Word]) -> Difference | bool:
        """False if the words tell nothing. True if that is not known, and else how they tell."""
        if not (parities := self.doubtful(words)):
            return False
        written_out = [Parity(unnamed(self._algebra, bit), places) for bit, places in parities]
        return self._tables.suspect(written_out)

    def doubtful(self, words: Sequence[Word]) -> list[Parity]:
        """The sums of bits that only truth tables could show harmless."""
        if not any(word.depends_on(self._algebra.secrets) for word in words):
            return []
        # Of linear words, the second test shows all that the first does.
        if not all(word.is_linear for word in words) and self._are_blinded(words):
            return []
        if self._tell_nothing(_all_forms(words)):
            return []
        parities = self._unmasked(words)
        return [] if self._tell_nothing(_forms(parities)) else parities

    def are_uniform(self, words: Sequence[Word]) -> bool | None:
        """Whether all bits that are not constant are uniform together. None if it is not known."""
        parities = self._unmasked(words)
        if any(parity.bit.is_linear and not parity.bit.masks for parity in parities):
            return False
        return self._tables.are_uniform(parities)

    def _are_blinded(self, words: Sequence[Word]) -> bool:
        """Whether all bits are set aside at the first attempt, as most are."""
        own: list[int] = []
        for word in words:
            if all(word.masks):
                own += word.masks
            else:
                own += (word.masks[lane] for lane in set_bits(word.lanes))
        if not all(own):
            return False
        tops = set(map(int.bit_length, own))
        inside = max(word.newest_inside for word in words)
        if len(tops) == len(own) and min(tops, default=0) > inside:
            return True
        inner = {masks for word in words for masks, _ in word.inner_forms()}
        self._algebra.spend(len(own) + len(inner))
        return not Space(inner).extend(own)

    def _tell_nothing(self, forms: Collection[Form]) -> bool:
        return HarmlessForms(self._algebra).add(forms)

    def _unmasked(self, words: Sequence[Word]) -> list[Parity]:
        """Sums of the words' bits. All others are uniform, and independent of these."""
        lanes = self._algebra.lanes
        bits = chain.from_iterable(map(bits_of, words))
        parities = [
            Parity(bit, 1 << place)
            for place, bit in enumerate(bits)
            if bit.masks or bit.rest > ONE or not bit.is_linear
        ]
        self._algebra.spend(4 * lanes * sum(1 + word.factors for word in words))
        while parities:
            count = len(parities)
            inner = [masks for parity in parities for masks, _ in parity.bit.inner_forms()]
            self._algebra.spend(3 * (count + len(inner)))
            space = Space(masks << count for masks in inner)
            tags = space.extend(
                (p.bit.masks << count | 1 << n for n, p in enumerate(parities)), count
            )
            if len(tags) == count:
                break
            parities = [reduce(Parity.plus, (parities[n] for n in set_bits(tag))) for tag in tags]
        return parities


def _all_forms(words: Sequence[Word]) -> Collection[Form]:
    """Those of each factor once. To hash long forms would take longer than to eliminate repeats."""
    parts: set[int] = set()
    forms: list[Form] = []
    pending = list(words)
    while pending:
        if id(word := pending.pop()) not in parts:
            parts.add(id(word))
            forms += word.linear_forms()
            forms += word.unknown.forms if word.unknown else ()
            pending += chain.from_iterable(word.products)
    return forms


def _forms(parities: Iterable[Parity]) -> set[Form]:
    return {form for parity in parities for form in parity.bit.forms() if form[0] or form[1] > ONE}
