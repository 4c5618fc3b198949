from itertools import product
from operator import and_, xor

import pytest

from maskc.logic import adders
from maskc.logic.adders import GROUPED, HAN_CARLSON, SKLANSKY, Adder, Rows, ripple
from maskc.logic.bdd import FALSE, TRUE, Diagrams
from maskc.verify.function.sums import adds

DESIGNS = [*(Adder(GROUPED, size) for size in (1, 2, 3)), Adder(HAN_CARLSON), Adder(SKLANSKY)]


@pytest.mark.parametrize("adder", DESIGNS)
def test_every_sum_of_small_words(adder):
    for width in range(3, 7):
        for a, b in product(range(1 << width), repeat=2):
            x, y = ([word >> bit & 1 for bit in range(width)] for word in (a, b))
            bits = adder.add(Rows(0, xor, and_), x, y)
            assert sum(bit << n for n, bit in enumerate(bits)) == (a + b) % (1 << width)


@pytest.mark.parametrize("adder", DESIGNS)
def test_every_width_is_proved(adder):
    assert all(adds(adder, width) for width in (*range(adder.group, 35), 64))


@pytest.mark.parametrize(
    ("adder", "ands"),
    [
        *((Adder(GROUPED, size), ands) for size, ands in ((1, 10), (2, 11), (4, 15), (8, 25))),
        (ripple(32), 31),
        (Adder(HAN_CARLSON), 7),
        (Adder(SKLANSKY), 6),
    ],
)
def test_rows_of_ands(adder, ands):
    class Counting(Rows):
        count = 0

        def and_(self, a, b):
            self.count += 1
            return a

    adder.add(rows := Counting(0, xor, and_), [0] * 32, [0] * 32)
    assert rows.count == ands


def test_the_proof_rejects_an_adder_that_loses_only_the_longest_carry(monkeypatch):
    def short(rows, a, b):
        right = ripple(32).add(rows, a, b)
        longest = rows.and_(a[:1], b[:1])
        for passes in rows.xor(a[1:31], b[1:31]):
            longest = rows.and_(longest, [passes])
        return right[:31] + rows.xor(right[31:], longest)

    monkeypatch.setattr(adders, "_sklansky", short)
    assert not adds.__wrapped__(Adder(SKLANSKY), 32)


def test_equal_functions_are_equal_diagrams():
    bdd = Diagrams()
    x, y, z = map(bdd.variable, range(3))
    assert bdd.and_(x, bdd.xor(y, z)) == bdd.xor(bdd.and_(z, x), bdd.and_(x, y))
    assert bdd.and_(x, bdd.xor(x, TRUE)) == FALSE != bdd.and_(x, bdd.xor(y, TRUE))
