"""Normal forms take memory as the square of a circuit's size, so none may be kept in vain."""

import gc

import pytest

from helpers.bench import assert_verified, build
from maskc.machine.objections import Undecided
from maskc.security.proof import words
from maskc.verify.function.algebra import Algebra
from maskc.verify.function.storage import Room


@pytest.mark.parametrize("constant", [0, 1])
@pytest.mark.parametrize("first", [1, 7, 8, 5000])
def test_a_product_is_found_again_wherever_its_variables_lie(first, constant):
    algebra, a, b = Algebra(6000), 0b101 << first | constant, 0b110 << first
    product = algebra.and_(a, b)
    assert algebra.and_(b, a) == product
    assert algebra.and_(a ^ b, b) == product ^ b
    assert list(map(algebra.factors, algebra.products)) == [(a, b)]


def test_factors_of_new_variables_take_little_room():
    algebra = Algebra(80_000, Room(1000))
    for _ in range(100):
        algebra.and_(algebra.variable(), algebra.variable())
    with pytest.raises(Undecided, match="outgrow"):
        algebra.and_(algebra.variable() | 2, algebra.variable())


def test_algebras_share_a_room():
    room = Room(1500)
    first, second = Algebra(8000, room), Algebra(8000, room)
    first.hold(1)
    with pytest.raises(Undecided, match="outgrow"):
        second.hold(1)


@pytest.mark.thorough
def test_no_reference_cycle_keeps_forms_alive():
    built = build("export fn f(secret a: u8, secret b: u8) -> (y: u8) { y = (a + b) & a; }")
    gc.collect()
    gc.disable()
    try:
        before = alive()
        assert_verified(built)
        assert alive() == before
    finally:
        gc.enable()


def alive():
    return sum(type(each) in (Algebra, words.Algebra) for each in gc.get_objects())
