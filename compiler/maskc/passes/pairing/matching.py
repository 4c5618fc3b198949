"""Propose pairs among products of one depth, which are independent, and put them side by side.

A word can lie beside only one other, and is copied to lie beside a second. So pairs that find their
operands side by side, or free to be put there, come first.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from maskc.ir.words import Side, Word, WordFunction, WordOp

_NEIGHBOURS = 16
"""How many ANDs ahead a partner is sought. A more distant one would keep operands waiting."""


class Pair(NamedTuple):
    """Two products, by their indices, for the lower and the upper half of a register."""

    low: int
    high: int
    crossed: bool
    """The operands of the upper AND change sides."""


def result_refreshes(words: Sequence[Word]) -> dict[int, int]:
    refreshes = ((i, word) for i, word in enumerate(words) if word.op is WordOp.REFRESH)
    return {word.operands[0]: index for index, word in refreshes if word.value == Side.RESULT}


def sides_of(words: Sequence[Word], pair: Pair) -> Iterator[tuple[int, int]]:
    upper = words[pair.high].operands
    return zip(words[pair.low].operands, upper[::-1] if pair.crossed else upper, strict=True)


def with_pairs(function: WordFunction, pairs: Iterable[Pair]) -> WordFunction:
    """Put the halves of each pair next to each other, and otherwise keep the order."""
    words, results = list(function.words), result_refreshes(function.words)
    units: dict[int, tuple[int, ...]] = {}
    for pair in pairs:
        sides = list(sides_of(words, pair))
        words[pair.high] = words[pair.high].with_operands(b for _, b in sides)
        joined: list[tuple[int, ...]] = [(a, b) for a, b in sides if words[a].refreshes_operand]
        joined.append((pair.low, pair.high))
        if pair.low in results:
            joined.append((results[pair.low], results[pair.high]))
        for unit in joined:
            units.update(dict.fromkeys(unit, unit))
            words[unit[1]] = words[unit[1]]._replace(paired=True)
    order: dict[int, None] = {}
    pending = list(reversed(range(len(words))))
    while pending:
        unit = units.get(pending[-1], (pending[-1],))
        if missing := [o for index in unit for o in words[index].operands if o not in order]:
            pending += reversed(missing)
        elif pending.pop() not in order:
            order.update(dict.fromkeys(unit))
    return replace(function, words=tuple(words)).reordered(order)


class Matcher:
    def __init__(self, words: Sequence[Word], chosen: Iterable[Pair]) -> None:
        self._words = words
        self._results = result_refreshes(words)
        self._beside: dict[int, tuple[int, int]] = {}
        self._taken: set[int] = set()
        for pair in chosen:
            self._take(pair)

    def propose(self, tried: set[Pair]) -> list[Pair]:
        proposed = []
        for level in _levels(self._words):
            for position, first in enumerate(level):
                near = level[position + 1 : position + 1 + _NEIGHBOURS]
                pairs = [
                    pair
                    for second in near
                    if self._taken.isdisjoint((first, second))
                    for low, high in ((first, second), (second, first))
                    for pair in (Pair(low, high, False), Pair(low, high, True))
                    if self._alike(pair) and Pair(high, low, pair.crossed) not in tried
                    if pair not in tried
                ]
                if pairs:
                    proposed.append(min(pairs, key=self._copies))
                    self._take(proposed[-1])
        return proposed

    def _alike(self, pair: Pair) -> bool:
        """Whether every refresh around the two has a partner."""
        words, sides = self._words, sides_of(self._words, pair)
        operands = all(words[a].refreshes_operand == words[b].refreshes_operand for a, b in sides)
        return operands and (pair.low in self._results) == (pair.high in self._results)

    def _joins(self, pair: Pair) -> Iterator[tuple[int, int]]:
        """The two words that must lie side by side, for each operand of the pair."""
        words = self._words
        for a, b in sides_of(words, pair):
            yield (
                (words[a].operands[0], words[b].operands[0])
                if words[a].refreshes_operand
                else (a, b)
            )

    def _copies(self, pair: Pair) -> int:
        return sum(
            sum(self._beside.get(word, join) != join for word in join) + (join[0] == join[1])
            for join in self._joins(pair)
        )

    def _take(self, pair: Pair) -> None:
        self._taken.update((pair.low, pair.high))
        low, high = (self._results.get(product, product) for product in (pair.low, pair.high))
        for join in (*self._joins(pair), (low, high)):
            for word in join:
                self._beside.setdefault(word, join)


def _levels(words: Sequence[Word]) -> list[list[int]]:
    """The products, by the number of products on the longest path to them."""
    depths: list[int] = []
    levels: dict[int, list[int]] = {}
    for index, word in enumerate(words):
        depth = max((depths[operand] for operand in word.operands), default=0)
        depths.append(depth + (word.op is WordOp.PRODUCT))
        if word.op is WordOp.PRODUCT:
            levels.setdefault(depth, []).append(index)
    return [levels[depth] for depth in sorted(levels)]
