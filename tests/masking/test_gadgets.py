import random
from functools import reduce
from itertools import count
from operator import xor

import pytest

from maskc.masking.gadgets import isw_and, isw_refresh


class Term(str):
    def __xor__(self, other):
        return Term(f"({self}+{other})")

    def __and__(self, other):
        return Term(f"{self}{other}")


def symbols(letter, shares):
    return [Term(f"{letter}{i}") for i in range(shares)]


@pytest.mark.parametrize("shares", range(1, 33))
def test_values_and_randomness(shares):
    generator, drawn = random.Random(shares), count()
    a, b = ([generator.getrandbits(64) for _ in range(shares)] for _ in "ab")

    def fresh():
        next(drawn)
        return generator.getrandbits(64)

    assert reduce(xor, isw_and(a, b, fresh, rows=2)) == reduce(xor, a) & reduce(xor, b)
    assert reduce(xor, isw_refresh(a, fresh, rows=6)) == reduce(xor, a)
    assert next(drawn) == shares * (shares - 1)


@pytest.mark.parametrize("rows", [1, 2, 3, 6])
def test_any_tiling_has_the_published_order_of_sums(rows):
    shares, numbers = 7, count()
    a, b = symbols("a", shares), symbols("b", shares)
    found = " ".join(isw_and(a, b, lambda: Term(f"<{next(numbers)}>"), rows))
    expected = [a[i] & b[i] for i in range(shares)]
    for i in range(shares):
        for j in range(i + 1, shares):
            r = Term(found.split(f"+a{i}b{j})")[0].rsplit("(", 1)[1])
            expected[i] ^= r
            expected[j] ^= (r ^ (a[i] & b[j])) ^ (a[j] & b[i])
    assert found == " ".join(expected)
    assert all(found.count(f"<{number}>") == 2 for number in range(21))
