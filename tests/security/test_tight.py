"""The fast search against the rule as it is defined, which tries every vector."""

import random
from itertools import product

import pytest

from maskc.logic.gf2 import set_bits
from maskc.security.composition.parts import Product, independent_parts
from maskc.security.composition.tight import TightRule
from maskc.support.budget import Budget


def span(vectors):
    space = {0}
    for vector in vectors:
        space |= {member ^ vector for member in space}
    return space


def flawed(gates):
    operands = [pair for left, right in gates for pair in ((left, right), (right, left))]
    for w in set().union(*(span(own) for own, _ in operands)) - {0}:
        known, size = {0}, 0
        while len(known) > size:
            size = len(known)
            for own, other in operands:
                if any(w ^ a in known for a in span(own)):
                    known = {a ^ b for a, b in product(known, span(other))}
        if w in known:
            return True
    return False


def random_gates(seed):
    generator = random.Random(seed)
    variables, dimension = generator.randint(3, 9), generator.randint(1, 3)

    def operand():
        return tuple(
            sum(1 << v for v in generator.sample(range(variables), generator.randint(1, 2)))
            for _ in range(generator.randint(1, dimension))
        )

    return [(operand(), operand()) for _ in range(generator.randint(1, 5))]


@pytest.mark.parametrize("batch", range(4))
def test_agrees_with_the_definition(batch):
    verdicts = set()
    for seed in range(500 * batch, 500 * (batch + 1)):
        gates = random_gates(seed)
        products = [
            Product(site, *([tuple(set_bits(v)) for v in side] for side in gate))
            for site, gate in enumerate(gates)
        ]
        rule = TightRule(independent_parts(products, Budget(10**9)), Budget(10**9))
        verdicts.add(flawed(gates))
        assert bool(rule.attacks()) == flawed(gates), gates
        assert bool(rule.attacks({0})) == flawed(gates[1:]), gates
        assert all(flawed([gates[site] for site in attack]) for attack in rule.attacks())
    assert verdicts == {True, False}
