"""Quickly find a network with fewer ANDs for a small function, if there is one."""

from __future__ import annotations

from functools import lru_cache

from maskc.errors import CheckError
from maskc.ir.network import Column, Network
from maskc.logic.columns import Targets, degree, least_ands, targets_of
from maskc.logic.decomposition import ample_monomials, decompose
from maskc.logic.dice import Dice
from maskc.logic.factors import Factors, assemble, factors_of
from maskc.logic.quadratic import quadratic_factors
from maskc.logic.search import find_factors

_REMEMBERED = 1 << 14
_EFFORT_UP_TO_4_INPUTS = 40_000
_EFFORT = 12_000
_COUNTS_TRIED = 3


@lru_cache(maxsize=_REMEMBERED)
def fewer_ands(inputs: int, columns: tuple[Column, ...], below: int) -> Network | None:
    """A network with fewer than `below` ANDs. None does not prove that there is none."""
    targets = targets_of(inputs, columns)
    least = least_ands(inputs, targets)
    if least >= below:
        return None
    factors = _fewest(inputs, targets, least, below)
    if len(factors) >= below:
        return None
    network = assemble(inputs, factors, columns)
    if network.columns() != columns:
        raise CheckError("a re-synthesised function differs from its truth table")
    return network


def _fewest(inputs: int, targets: Targets, least: int, below: int) -> Factors:
    if not targets:
        return ()
    if len(targets) == 1 and degree(inputs, targets[0]) == 2:
        return quadratic_factors(inputs, targets[0])
    if found := _searched(inputs, targets, least):
        return found
    known = _decomposed(inputs, targets)
    for ands in range(least + 1, min(below, len(known), least + _COUNTS_TRIED)):
        if found := _searched(inputs, targets, ands):
            return found
    return known


@lru_cache(maxsize=_REMEMBERED)
def _searched(inputs: int, targets: Targets, ands: int) -> Factors | None:
    effort = _EFFORT_UP_TO_4_INPUTS if inputs <= 4 else _EFFORT
    return find_factors(inputs, targets, ands, effort).factors


@lru_cache(maxsize=_REMEMBERED)
def _decomposed(inputs: int, targets: Targets) -> Factors:
    dice = Dice()
    attempts = (decompose(inputs, targets, (), n, 4, dice) for n in (0, ample_monomials(inputs)))
    return min((factors_of(assemble(inputs, found, targets)) for found in attempts), key=len)
