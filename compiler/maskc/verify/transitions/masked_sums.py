"""Decide whether masks hide a sum of shares to which some function of other shares is added.

They do if the sum is uniform by masks of its own, or if the sum and those other shares together
reveal nothing. Both are questions of linear algebra, over all bits of the words.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import or_, xor
from typing import NamedTuple

from maskc.logic.gf2 import Space
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import AND, PortWord, Value, nodes_in
from maskc.support.budget import Budget
from maskc.verify.function.algebra import Algebra, Evaluator, Forms
from maskc.verify.function.storage import MOST_BYTES, Room
from maskc.verify.masking.exports import Origin, Sharings
from maskc.verify.words import WordGraph

WordShare = tuple[int, Value]
"""One share of a word: its index, and the word."""
_WORK, _BITS_PER_UNIT = 60_000_000, 4096
"""The limit on work, in operations on vectors of that many bits: about a minute."""
_WORK_A_TRANSITION = 16_000
"""Further work for each transition on which a claim rests. A 128-bit word takes nearly so much."""
_TESTING_BYTES = 256 << 20
"""The memory for the exact cases, which only test the rules and decide no claim."""
_RECENT_WORDS, _RECENT_SLOTS = 512, 16_384
"""The masks of the latest words are tried first: at most so many, or up to twice as many. Their
memory grows as the square of their slots."""


class MaskedSum(NamedTuple):
    """The XOR of the shares in `linear`, plus an unknown function of those in `support`."""

    linear: tuple[WordShare, ...]
    support: tuple[WordShare, ...]


class _Variables(Algebra):
    def and_(self, a: int, b: int) -> int:
        """An AND with a public word is a new variable. Only whether it can be 1 matters."""
        return self.variable() if a and b else 0


class _PublicOnes(Algebra):
    def and_(self, a: int, b: int) -> int:
        """An AND in the case that every public word is all ones, and so keeps every bit."""
        return b if a == 1 else a if b else 0


class _Masks(Evaluator):
    """Words as sums of the variables that mask them, for one choice of the inputs' origins."""

    def __init__(
        self,
        build: StoredBuild,
        words: WordGraph,
        sharings: Sharings,
        room: Room,
        exact: bool,
        first: int = 0,
    ) -> None:
        """Words before the node `first` are taken for ports, of which nothing is known."""
        self._public_ones = exact
        self._build = build
        self._sharings = sharings
        given = [form for forms in sharings.values() for form in forms]
        widths = (vector.bit_length() for form in given for vector in form.generators())
        algebra = _PublicOnes if exact else _Variables
        taken = 1 + max(widths, default=0)
        super().__init__(words, build.geometry.lanes, algebra(taken, room), first)
        self.of_ports = 0
        self.of_zeros = 0
        """The variables for the empty slots of gadgets' results: they mask, but hide no secret."""
        self._optional = reduce(or_, (v << 1 for form in given for v in form.all_optional()), 0)
        self._unreliable: dict[int, int] = {}
        self._present: dict[Value, int] = {}

    def leaf(self, node: int) -> Forms:
        leaf = self._words.leaves.get(node)
        geometry = self._build.geometry
        if node < self.first:
            secret = self._words.secret_in((node, self._words.identity))
            used = secret if self._words.taints[node] else self._words.ones
            starts = range(0, self._words.bits, geometry.lanes)
            forms = [self.algebra.variable() * (used >> start & 1) for start in starts]
            self.of_ports = reduce(or_, forms, self.of_ports)
            return forms
        if self._public_ones and not self._words.taints[node]:
            return [1] * geometry.slots
        if not isinstance(leaf, PortWord):
            forms = [self.algebra.variable() for _ in range(geometry.slots)]
            secret = self._words.secret_in((node, self._words.identity))
            empty = (form for n, form in enumerate(forms) if not secret >> n * geometry.lanes & 1)
            self.of_zeros = reduce(or_, empty, self.of_zeros)
            return forms
        word = leaf.word % self._build.words(leaf.port)
        if leaf.port in self._sharings:
            return [vector << 1 for vector in self._sharings[leaf.port][word].vectors]
        used = self._build.occupancy[leaf.port][word]
        forms = [self.algebra.variable() * (used >> slot & 1) for slot in range(geometry.slots)]
        self.of_ports = reduce(or_, forms, self.of_ports)
        return forms

    def present(self, values: Sequence[Value]) -> int:
        """All variables that the values may have."""
        found = self.unreliable(values)
        for value in values:
            if value not in self._present:
                self._present[value] = reduce(or_, self.forms(value))
            found |= self._present[value]
        return found

    def unreliable(self, values: Iterable[Value]) -> int:
        """The variables that a public value may clear, so that they do not count as masks."""
        if self._public_ones:
            return 0
        words, known = self._words, self._unreliable
        roots = nodes_in(values)

        def reads(node: int) -> list[int]:
            return words.reads(node) if node >= self.first else []

        for node in words.in_order(roots, reads, known):
            is_and = words.ops[node] == AND and node >= self.first
            through = ((node, words.identity), *words.operands[node]) if is_and else ()
            own = (form for value in through for form in self.forms(value))
            known[node] = reduce(or_, (*own, *(known[each] for each in reads(node))), 0)
        return reduce(or_, (known[root] for root in roots), self._optional)


class MaskAnalysis:
    def __init__(
        self, build: StoredBuild, words: WordGraph, origins: Sequence[Origin], exact: bool
    ) -> None:
        """`exact` keeps to the origins that are known, with all ones in every public word."""
        self._shares = build.options.shares
        self._words = words
        self._window = min(_RECENT_WORDS, _RECENT_SLOTS // build.geometry.slots)
        known = [origin for origin in origins if origin is not None]
        size = _TESTING_BYTES if exact else MOST_BYTES
        room = Room(size)  # for all origins, since most questions need only the first
        self._origins = [_Masks(build, words, origin, room, exact) for origin in known]
        self._knows_all = exact or len(known) == len(origins)
        self._is_exact = exact
        self._fresh = self._origins[0]
        self._lately = lru_cache(maxsize=2)(
            lambda first: _Masks(build, words, {}, Room(size), False, first)
        )
        self._budget = Budget(_WORK)
        self._verdicts: dict[MaskedSum, bool] = {}

    def allow_for(self, transitions: int) -> None:
        self._budget.add(_WORK_A_TRANSITION * transitions)

    def depends_on(self, values: Iterable[Value], word: int) -> bool:
        """Whether values may have a part of a gadget's result."""
        given, own = list(values), list[Value]([(word, self._words.identity)])
        masks = self._recent(given + own) or self._fresh
        if word < masks.first:
            if word not in self._words.cone(nodes_in(given), lambda node: node <= word):
                return False  # with no need for the forms of the whole trace, which may not fit
            masks = self._fresh
        return bool(masks.present(given) & masks.present(own))

    def _recent(self, values: Sequence[Value]) -> _Masks | None:
        """The masks of the latest gadgets alone. In a long trace, they keep the vectors short."""
        first = (max(nodes_in(values), default=0) // self._window - 1) * self._window
        return self._lately(first) if first > 0 else None

    def is_harmless(self, ways: Sequence[MaskedSum]) -> bool:
        """`ways` are ways to write one transition, so one that is hidden is enough.

        The recent masks are asked about all of them first, since the whole trace takes far more.
        """
        return any(map(self._is_hidden_lately, ways)) or any(map(self._is_hidden_at_all, ways))

    def _is_hidden_lately(self, total: MaskedSum) -> bool:
        items = (*total.linear, *total.support)
        if len({share for share, _ in items}) < self._shares:
            return True
        values = [value for _, value in items]
        if total not in self._verdicts and (recent := self._recent(values)):
            older = recent.present(values) & recent.of_ports
            if self._is_hidden(total, recent, ignored=older):
                self._verdicts[total] = True
        return self._verdicts.get(total, False)

    def _is_hidden_at_all(self, total: MaskedSum) -> bool:
        if total not in self._verdicts:
            values = [value for _, value in (*total.linear, *total.support)]
            of_ports = self._fresh.present(values) & self._fresh.of_ports
            # What the masks of gadgets hide alone is hidden wherever the ports came from.
            hidden = self._is_hidden(total, self._fresh, ignored=of_ports)
            if of_ports and self._knows_all and not hidden:
                hidden = all(self._is_hidden(total, masks) for masks in self._origins)
            self._verdicts[total] = hidden
        return self._verdicts[total]

    def surely_leaks(self, total: MaskedSum) -> bool:
        """Whether a sum with no support leaks on fresh inputs, whatever the public values."""
        plain = not self._fresh.unreliable(value for _, value in total.linear)
        return plain and not self._is_hidden(total, self._fresh)

    def _is_hidden(self, total: MaskedSum, masks: _Masks, ignored: int = 0) -> bool:
        """Try each share as the carrier of the secret. One is enough if all masks count."""
        unreliable = masks.unreliable(value for _, value in (*total.linear, *total.support))
        unreliable |= ignored
        carriers = range(self._shares if unreliable else 1)
        return any(self._hides(total, masks, ~unreliable, carrier) for carrier in carriers)

    def _hides(self, total: MaskedSum, masks: _Masks, reliable: int, carrier: int) -> bool:
        """Share `carrier` is taken as the secret plus all other shares, which are the masks."""
        items = (*total.linear, *total.support)
        # An origin covers many cases. Only in the exact one do secrets cancel as masks do.
        secrets = masks if self._is_exact or masks.first else self._fresh
        forms = [(masks.forms(value), secrets.forms(value)) for _, value in items]
        secret_bits, mask_bits = secrets.algebra.size, masks.algebra.size
        others = [share for share in range(self._shares) if share != carrier]
        vectors = []
        for (share, _), (of_masks, of_secrets) in zip(items, forms, strict=True):
            shifts = [
                secret_bits + mask_bits * n for n, s in enumerate(others) if share in (s, carrier)
            ]
            first, *more = shifts
            slots = [(mask & reliable) << first for mask in of_masks]
            for shift in more:
                pairs = zip(slots, of_masks, strict=True)
                slots = [slot | (mask & reliable) << shift for slot, mask in pairs]
            if share == carrier:
                slots = list(map(or_, slots, map((~secrets.of_zeros).__and__, of_secrets)))
            vectors.append(slots)
        linear = [reduce(xor, slot) for slot in zip(*vectors[: len(total.linear)], strict=True)]
        support = [vector for each in vectors[len(total.linear) :] for vector in each]
        size = 2 + (secret_bits + mask_bits * len(others)) // _BITS_PER_UNIT
        self._budget.spend(4 * size * sum(map(len, vectors)))
        if min(Space((*support, *linear)).rows, default=secret_bits + 1) > secret_bits:
            return True
        used = sum(any(secret[slot] for _, secret in forms) for slot in range(len(linear)))
        space = Space(vector >> secret_bits for vector in support)
        before = len(space.rows)
        space.extend(vector >> secret_bits for vector in linear)
        return bool(linear) and len(space.rows) == before + used
