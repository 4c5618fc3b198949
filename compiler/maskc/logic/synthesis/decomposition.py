"""A network for any function, by the method of Goudarzi and Rivain (CHES 2016).

With enough terms at hand, a target is g1 h1 + ... + gt ht plus a sum of terms. The g are guessed,
which leaves a linear system for the h. The t products then join the terms, so that each target is
cheaper than the one before.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_

from maskc.logic.gf2 import Space, set_bits
from maskc.logic.network import Column, Sum, add_up, input_columns
from maskc.logic.stable_random import StableRandom
from maskc.logic.synthesis.factors import Factors, Terms
from maskc.logic.synthesis.truth_tables import Targets

_PATIENCE = 6
"""Guesses in a row that add nothing, after which the terms are taken to be too few."""
_MOST_GUESSES = 16


def decompose(
    inputs: int, targets: Targets, start: Factors, monomials: int, tries: int, rng: StableRandom
) -> Factors:
    """Begin with `start` and `monomials` monomials. For each target keep the best of `tries`."""
    terms, factors = Terms(inputs), []

    def take(left: Column, right: Column) -> None:
        if terms.add(left & right):
            factors.append((left, right))

    supply = _monomials(inputs, rng)
    for pair in (*start, *(next(supply) for _ in range(monomials))):
        take(*pair)
    while missing := _missing(terms.columns, targets):
        best: list[tuple[Sum, Sum]] = []
        for _ in range(tries):
            found = _solve(inputs, terms.columns, missing, len(best) or _MOST_GUESSES, rng)
            if found and (not best or _cost(found) < _cost(best)):
                best = found
            if not best:
                break
        for left, right in best:
            take(add_up(left, terms.columns), add_up(right, terms.columns))
        if not best:
            take(*next(supply))
    return tuple(factors)


def ample_monomials(inputs: int) -> int:
    """How many monomials it takes for every monomial to be a product of two terms."""
    return sum((1 << half) - half - 1 for half in (inputs // 2, inputs - inputs // 2))


def _monomials(inputs: int, rng: StableRandom) -> Iterator[tuple[Column, Column]]:
    """Each nonlinear monomial as two earlier factors; first those in one half of the inputs."""
    order = rng.shuffled(input_columns(inputs))
    low = (1 << inputs // 2) - 1
    for chosen in sorted(range(1 << inputs), key=lambda m: (0 < m & low < m, m.bit_count())):
        if chosen.bit_count() > 1:
            first, *rest = (order[index] for index in set_bits(chosen))
            yield first, reduce(and_, rest)


def _missing(terms: Sequence[Column], targets: Targets) -> list[Column]:
    """The targets that are independent of the terms and of each other."""
    space = Space(terms)
    return [target for target in targets if not space.extend([target])]


def _cost(products: list[tuple[Sum, Sum]]) -> tuple[int, int]:
    return len(products), sum(left.bit_count() + right.bit_count() for left, right in products)


def _solve(
    inputs: int, terms: Sequence[Column], missing: Sequence[Column], most: int, rng: StableRandom
) -> list[tuple[Sum, Sum]]:
    """Up to `most` products that, with some terms, add up to a sum of missing targets, or []."""
    size = len(terms)
    # A row holds a function, then the targets that went into it, then the terms of each h.
    unknowns = most * size
    shift = unknowns + len(missing)
    space = Space(term << shift for term in terms)
    space.extend(target << shift | 1 << unknowns + n for n, target in enumerate(missing))
    guesses: list[Sum] = []
    idle = 0
    while len(guesses) < most and idle < _PATIENCE:
        guess = _guess(inputs, size, rng)
        column, rank = add_up(guess, terms), len(space.rows)
        first = 1 << len(guesses) * size
        rows = [(column & term) << shift | first << index for index, term in enumerate(terms)]
        for tag in space.extend(rows, shift):
            if tag >> unknowns:
                solved = (tag >> n * size & (1 << size) - 1 for n in range(len(guesses) + 1))
                return [(g, h) for g, h in zip([*guesses, guess], solved, strict=True) if h]
        if len(space.rows) > rank:
            guesses.append(guess)
            idle = 0
        else:
            idle += 1
    return []


def _guess(inputs: int, size: int, rng: StableRandom) -> Sum:
    """A random sum. It is short, to save XORs, and has an input, lest it be nearly always 0."""
    guess = 2 << rng.below(inputs)
    for _ in range(1 + rng.below(2 + size // 6)):
        guess |= 2 << rng.below(size - 1)
    return guess
