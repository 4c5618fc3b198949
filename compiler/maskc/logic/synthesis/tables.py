"""The best circuit for a table that a fixed amount of work finds.

An exhaustive search starts at a lower bound from the outputs' rank and degree. Failing that, the
better of splitting and decomposition is kept, and z3 is asked for one AND fewer. Only that step
depends on a version, which is why z3 is pinned and a build keeps its circuits in its hints.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from maskc.logic.network import Column, Network
from maskc.logic.synthesis.factors import assemble, checked, needed_factors
from maskc.logic.synthesis.fewer_xors import polish
from maskc.logic.synthesis.fewest_ands import CACHE_SIZE, Effort, Found, fewest_factors
from maskc.logic.synthesis.inversion import as_inversion
from maskc.logic.synthesis.solver import solve_factors
from maskc.logic.synthesis.truth_tables import Targets, targets_of

_SEARCH = 1_000_000
_DECOMPOSITIONS = {5: 120, 6: 60, 7: 24, 8: 8}
"""How many decompositions to try, by number of inputs, for a table of up to 8 outputs."""
_SOLVER_STEPS = 20_000_000
_MOST_SOLVER_INPUTS = 6
_MOST_SOLVER_ANDS = 7
"""Beyond these sizes z3 answers neither way within its steps."""


class Synthesis(NamedTuple):
    network: Network
    minimal: bool
    """Whether it is proved that no circuit of ANDs, XORs and NOTs has fewer ANDs."""


@lru_cache(maxsize=CACHE_SIZE)
def synthesise(inputs: int, columns: tuple[Column, ...]) -> Synthesis:
    if inversion := as_inversion(inputs, columns):
        return Synthesis(inversion, minimal=False)
    found = _fewest(inputs, targets_of(inputs, columns))
    network = polish(assemble(inputs, found.factors, columns))
    return Synthesis(checked(network, columns), len(network.products) == found.least)


@lru_cache(maxsize=CACHE_SIZE)
def _fewest(inputs: int, targets: Targets) -> Found:
    rounds = max(2, _DECOMPOSITIONS.get(inputs, 20) * 64 // max(8, len(targets)) ** 2)
    effort = Effort(_SEARCH, rounds, 24 if len(targets) <= 16 else 6, 8)
    factors, least = fewest_factors(inputs, targets, effort, 1 << inputs)
    steps = _SOLVER_STEPS if inputs <= _MOST_SOLVER_INPUTS else 0
    while steps > 0 and least <= len(factors) - 1 <= _MOST_SOLVER_ANDS:
        outcome, spent = solve_factors(inputs, targets, len(factors) - 1, steps)
        if outcome.factors is None:
            return Found(factors, len(factors) if outcome.impossible else least)
        factors, steps = needed_factors(inputs, outcome.factors, targets), steps - spent
    return Found(factors, least)
