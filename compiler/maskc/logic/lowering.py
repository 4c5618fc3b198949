"""Quickly find a network with fewer ANDs for a small function, if there is one."""

from __future__ import annotations

from functools import lru_cache

from maskc.ir.network import Column, Network
from maskc.logic.columns import least_ands, targets_of
from maskc.logic.factors import assemble, checked
from maskc.logic.fewest import REMEMBERED, fewest_factors, quick_effort


@lru_cache(maxsize=REMEMBERED)
def fewer_ands(inputs: int, columns: tuple[Column, ...], below: int) -> Network | None:
    """A network with fewer than `below` ANDs. None does not prove that there is none."""
    targets = targets_of(inputs, columns)
    if least_ands(inputs, targets) >= below:
        return None
    factors = fewest_factors(inputs, targets, quick_effort(inputs), below).factors
    return checked(assemble(inputs, factors, columns), columns) if len(factors) < below else None
