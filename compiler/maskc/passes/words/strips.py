"""Cut a function that treats many words alike into regions, so that it becomes a loop."""

from __future__ import annotations

from dataclasses import replace

from networkx.utils import UnionFind

from maskc.ir.words import WordFunction, WordOp

_LEAST_WORDS, _A_STRIP = 96, 8
"""The operations from which a loop is worth its control, and the independent parts of one turn."""


def in_strips(function: WordFunction) -> WordFunction:
    words = list(function.words)
    made = [index for index, word in enumerate(words) if word.op is not WordOp.INPUT]
    is_heavy = bool(function.count(WordOp.MODULAR))
    is_short = len(made) < _LEAST_WORDS and not is_heavy
    if is_short or function.region_names[1:] or any(w.paired for w in words):
        return function
    related: UnionFind[int] = UnionFind()
    for index in made:
        related.union(index, *words[index].operands)
    # In the order of the first port, so that cursors walk evenly.
    parts = sorted((sorted(part) for part in related.to_sets()), key=min)
    size = 1 if is_heavy else _A_STRIP
    strips = {index: number // size for number, part in enumerate(parts) for index in part}
    for index in made:
        words[index] = words[index]._replace(region=strips[index])
    names = function.region_names * (1 + max(strips.values()))
    order = sorted(range(len(words)), key=lambda index: words[index].region)
    return replace(function, words=tuple(words), region_names=names).reordered(order)
