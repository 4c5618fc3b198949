"""Share work between sums, by Paar's rule: add up first the pair that the most sums contain."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations

from maskc.verify.gf2 import set_bits

_MOST_TERMS = 2000
"""Beyond this the cubic search is not worth its time."""

Sums = tuple[tuple[int, ...], ...]


@lru_cache(maxsize=64)
def share_sums(sums: Sums, inputs: int) -> tuple[tuple[tuple[int, int], ...], Sums]:
    """Pairs to add, which become the terms from `inputs` on; and what is then left to sum."""
    users = [0] * inputs
    for row, terms in enumerate(sums):
        for term in terms:
            users[term] |= 1 << row
    pairs = []
    while sum(map(len, sums)) <= _MOST_TERMS:
        shared = [term for term, rows in enumerate(users) if rows.bit_count() > 1]
        best = max(
            combinations(shared, 2),
            key=lambda pair: (users[pair[0]] & users[pair[1]]).bit_count(),
            default=None,
        )
        if best is None or (rows := users[best[0]] & users[best[1]]).bit_count() < 2:
            break
        pairs.append(best)
        for term in best:
            users[term] ^= rows
        users.append(rows)
    left: list[list[int]] = [[] for _ in sums]
    for term, rows in enumerate(users):
        for row in set_bits(rows):
            left[row].append(term)
    return tuple(pairs), tuple(map(tuple, left))
