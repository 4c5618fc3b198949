"""Lower the XORs of a small network, by a random walk among those with the same number of ANDs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from maskc.logic.gf2 import Space, all_sums
from maskc.logic.network import Column, Network, affine_terms
from maskc.logic.stable_random import StableRandom
from maskc.logic.straight_line import straight_line, with_cancellation
from maskc.logic.synthesis.factors import Factors, Terms, factors_of
from maskc.logic.synthesis.truth_tables import without_constant

_MOST_TERMS = 28
_MOST_TERMS_TO_ENUMERATE = 8
_WORK = 6_000_000
"""The budget of one walk. Scheduling a candidate is charged the square of its cost."""
_STEPS_PER_AND = 400


def polish(network: Network) -> Network:
    inputs, columns, factors = network.inputs, network.columns(), factors_of(network)
    size = inputs + len(factors) + len(columns)
    if not factors or size > _MOST_TERMS:
        return network
    rng, best = StableRandom(), network
    cost = lowest = straight_line(network).linear_cost
    costs: dict[Network, int] = {}
    for _ in range(min(_STEPS_PER_AND * len(factors), _WORK // (cost + 10) ** 2)):
        moved = _move(inputs, factors, rng)
        if (candidate := _as_network(inputs, moved, columns)) is None:
            continue
        if candidate not in costs:
            costs[candidate] = with_cancellation(candidate).linear_cost
        # Now and then go uphill, to leave a local minimum.
        if costs[candidate] <= cost + rng.choice((0, 0, 0, 0, 0, 1, 2, 4)):
            factors, cost = moved, costs[candidate]
            if cost < lowest:
                best, lowest = candidate, cost
    return best


def _move(inputs: int, factors: Factors, rng: StableRandom) -> Factors:
    """Swap two ANDs, or replace one by another that enlarges the space of sums in the same way."""
    moved, index = list(factors), rng.below(len(factors))
    left, right = factors[index]
    kind = rng.below(4)
    ones, *sources = affine_terms(inputs)
    if kind == 0 and index:
        moved[index - 1], moved[index] = moved[index], moved[index - 1]
        return tuple(moved)
    if kind == 1 and inputs + index <= _MOST_TERMS_TO_ENUMERATE:
        space = Space(sources + [without_constant(a & b, ones) for a, b in factors[:index]])
        choices = _equivalent_operands(space.canonical(), without_constant(left & right, ones))
        left, right = rng.choice(choices)
    first, second, _ = rng.shuffled((left, right, left ^ right))
    moved[index] = first ^ rng.choice((0, ones)), second ^ rng.choice((0, ones))
    return tuple(moved)


@lru_cache(maxsize=256)
def _equivalent_operands(basis: tuple[Column, ...], product: Column) -> list[tuple[Column, Column]]:
    """The pairs in the span of `basis` whose product equals `product` modulo that span."""
    sums = all_sums(basis)
    wanted = {product ^ other for other in sums}
    return [(a, b) for n, a in enumerate(sums) for b in sums[:n] if a & b in wanted]


def _as_network(inputs: int, factors: Factors, columns: Sequence[Column]) -> Network | None:
    """The network with exactly these operands, or None if one needs a later product."""
    terms, products = Terms(inputs), []
    for left, right in factors:
        first, second = terms.write(left), terms.write(right)
        if first is None or second is None:
            return None
        products.append((first, second))
        terms.add(left & right)
    outputs = tuple(chosen for column in columns if (chosen := terms.write(column)) is not None)
    return Network(inputs, tuple(products), outputs)
