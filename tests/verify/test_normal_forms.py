"""Normal forms take memory as the square of a circuit's size, so none may be kept in vain."""

import gc

import pytest

from helpers.bench import assert_verified, build
from maskc.machine.objections import Undecided
from maskc.security.proof import words
from maskc.verify.function import algebra as algebra_module
from maskc.verify.function import equivalence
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


def test_a_leader_goes_only_as_far_as_it_must():
    algebra = Algebra(10)
    leader = (algebra.and_(2, 1 << n) for n in range(2, 6))
    assert algebra.and_after(leader, 2, 8) == 1 << 11
    assert algebra.and_after(leader, 2, 2 ^ 4) == 1 << 10 ^ 2
    assert list(algebra.products) == [10, 11]
    assert algebra.and_after(leader, 4, 8) == 1 << 14


def test_a_forgotten_product_is_taken_for_no_other(monkeypatch):
    monkeypatch.setattr(algebra_module, "_RECENT_BITS", 0)
    algebra, planes = Algebra(200), [(1 << 150 | 1 << n, 4) for n in (3, 3 + 61)]  # equal hashes
    leader = (algebra.and_(a, b) for a, b in planes)
    assert algebra.and_after(leader, *planes[1]) == 1 << 201
    assert list(algebra.products) == [200]
    assert algebra.and_after(leader, *planes[1]) == 1 << 202
    assert algebra.and_after(leader, *planes[0]) == 1 << 200


@pytest.mark.parametrize(("recent_bits", "is_compared_again"), [(0, True), (1 << 20, False)])
def test_forgetting_too_much_costs_only_a_second_comparison(
    monkeypatch, recent_bits, is_compared_again
):
    runs, run = [], equivalence._Comparison.run
    monkeypatch.setattr(equivalence._Comparison, "run", lambda self: runs.append(run(self)))
    monkeypatch.setattr(algebra_module, "_RECENT_BITS", recent_bits)
    source = "export fn f(secret a: u32, secret b: u32) -> (y: u32, z: u32) { y = a+b; z = a-b; }"
    assert_verified(build(source))
    assert bool(runs) == is_compared_again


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
