"""Try each algebraic method on some targets, and keep what has the fewest ANDs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from maskc.logic.network import Column, Network
from maskc.logic.stable_random import StableRandom
from maskc.logic.synthesis.decomposition import ample_monomials, decompose
from maskc.logic.synthesis.factors import (
    Factors,
    assemble,
    checked,
    factors_of,
    needed_factors,
    weight,
)
from maskc.logic.synthesis.search import find_factors, plain_gains
from maskc.logic.synthesis.splitting import Split, slopes_by_direction, split
from maskc.logic.synthesis.truth_tables import Targets, derivative, least_ands, targets_of

CACHE_SIZE = 1 << 14
_COUNTS_SEARCHED = 3


class Effort(NamedTuple):
    """How hard each method tries."""

    search: int
    """The budget of the exhaustive search, for each number of ANDs that it tries."""
    decompositions: int
    tries: int
    """The attempts at each target within one decomposition."""
    splits: int


class Found(NamedTuple):
    factors: Factors
    least: int
    """A proved lower bound on the number of ANDs."""


def quick_effort(inputs: int) -> Effort:
    return Effort(40_000 if inputs <= 4 else 3_000, 2, 3, 1)


_searched = lru_cache(maxsize=CACHE_SIZE)(find_factors)


@lru_cache(maxsize=CACHE_SIZE)
def fewer_ands(inputs: int, columns: tuple[Column, ...], below: int) -> Network | None:
    """A quick try for a network with fewer than `below` ANDs. None does not rule one out."""
    targets = targets_of(inputs, columns)
    if least_ands(inputs, targets) >= below:
        return None
    factors = fewest_factors(inputs, targets, quick_effort(inputs), below).factors
    return checked(assemble(inputs, factors, columns), columns) if len(factors) < below else None


def fewest_factors(inputs: int, targets: Targets, effort: Effort, below: int) -> Found:
    """The exhaustive search only looks for fewer than `below` ANDs; the result may have more."""
    if not targets:
        return Found((), 0)
    if least_ands(inputs, targets) == 1:  # a single quadratic function
        factors = _quadratic_factors(inputs, targets[0])
        return Found(factors, len(factors))
    if inputs > 4 and (smaller := _without_linear_input(inputs, targets)):
        more = effort._replace(search=max(effort.search, quick_effort(inputs - 1).search))
        found = fewest_factors(inputs - 1, smaller.targets, more, below)
        return Found(smaller.lift(found.factors), found.least)
    first = least = least_ands(inputs, targets)
    for ands in range(first, first + _COUNTS_SEARCHED):
        if ands > first and ands >= min(below, len(_constructed(inputs, targets, effort))):
            break
        outcome = _searched(inputs, targets, ands, effort.search)
        if outcome.factors:
            return Found(needed_factors(inputs, outcome.factors, targets), least)
        if outcome.impossible:
            least = ands + 1
    return Found(_constructed(inputs, targets, effort), least)


def _quadratic_factors(inputs: int, column: Column) -> Factors:
    """Dickson's optimal form: xy + xu + yv = (x + v)(y + u) + uv, so an AND removes x and y."""
    factors = []
    for first, second in combinations(range(inputs), 2):
        left = derivative(inputs, column, first)
        if derivative(inputs, left, second):
            right = derivative(inputs, column, second)
            factors.append((left, right))
            column ^= left & right
    return tuple(factors)


def _without_linear_input(inputs: int, targets: Targets) -> Split | None:
    """Drop a direction in which all targets are linear, if any. That changes no count of ANDs."""
    for direction, slopes in slopes_by_direction(inputs, targets):
        if not slopes:
            return split(inputs, targets, direction, slopes)
    return None


@lru_cache(maxsize=CACHE_SIZE)
def _constructed(inputs: int, targets: Targets, effort: Effort) -> Factors:
    """The best result of the constructive methods, which always find a network."""
    candidates = (
        *_by_splitting(inputs, targets, effort),
        *_by_groups(inputs, targets),
        *_by_decomposing(inputs, targets, effort),
    )
    networks = (assemble(inputs, factors, targets) for factors in candidates)
    return factors_of(min(networks, key=lambda each: (len(each.products), weight(each))))


def _by_decomposing(inputs: int, targets: Targets, effort: Effort) -> Iterator[Factors]:
    rng, ample = StableRandom(), ample_monomials(inputs)
    start = plain_gains(inputs, targets, effort.search)
    for turn in range(effort.decompositions):
        monomials = (ample, 0)[turn] if turn < 2 else rng.below(ample + 1)
        yield decompose(inputs, targets, start, monomials, effort.tries, rng)


def _by_splitting(inputs: int, targets: Targets, effort: Effort) -> Iterator[Factors]:
    """A split doubles the targets, so it pays only if they are few or have structure."""
    directions = sorted(slopes_by_direction(inputs, targets), key=lambda each: len(each[1]))
    if inputs <= 3 or len(directions[0][1]) > 4:
        return
    splits = [split(inputs, targets, *each) for each in directions[: 8 * effort.splits]]
    splits.sort(key=lambda each: len(each.slopes) + least_ands(inputs - 1, each.targets))
    for each in splits[: effort.splits]:
        yield each.lift(_quickly(inputs - 1, each.targets))


def _by_groups(inputs: int, targets: Targets) -> Iterator[Factors]:
    """Solve apart the targets that read different inputs, as with two S-boxes side by side."""
    reads = [sum(bool(derivative(inputs, t, i)) << i for i in range(inputs)) for t in targets]
    groups: dict[int, list[int]] = {}
    for read, target in sorted(zip(reads, targets, strict=True), reverse=True):
        widest = next((group for group in groups if group | read == group), read)
        groups.setdefault(widest, []).append(target)
    if len(groups) > 1:
        yield tuple(pair for group in groups.values() for pair in _quickly(inputs, tuple(group)))


def _quickly(inputs: int, targets: Targets) -> Factors:
    return fewest_factors(inputs, targets, quick_effort(inputs), 1 << inputs).factors
