"""`each`, which puts the gates of several calls side by side."""

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build

STEP = """
fn step(x: u8, key: u8, turn: int) -> (y: u8, low: u1) {
    y = (x <<< turn) & key ^ x;
    low = y[0];
}
export fn f(secret x: u8[4], secret key: u8[4]) -> (y: u8[4], low: u1[4]) { BODY }
"""
ABREAST = STEP.replace("BODY", "(y, low) = each(step, x, key, 3);")
IN_TURN = STEP.replace("BODY", "for n in 0..4 { (y[n], low[n]) = step(x[n], key[n], 3); }")


def test_it_gives_what_a_loop_does_with_one_gadget():
    built = build(ABREAST)
    bench = Bench(built)
    values, ports = bench.prepare("f")
    assert bench.call("f", *ports, bench.rng()) == 0
    assert bench.results("f", ports) == maskc.evaluate(maskc.parse(IN_TURN), values, "f")
    assert built.report["exports"]["f"]["random_bytes"] == 4
    assert_verified(built)


@pytest.mark.thorough
def test_sixteen_additions_take_31_ands_in_a_routine_of_their_own():
    source = """fn add(a: u32, b: u32) -> u32 { return a + b; }
        export fn f(secret a: u32[16], secret b: u32[16]) -> (a: u32[16]) {
            for turn in 0..3 { (a, b) = (b, each(add, a, b) ^ a); }
            a ^= b;
        }"""
    built = build(source, scheme="pini")
    assert built.report["exports"]["f"]["and_gadgets"] == 3 * 31
    assert "do_adder" in built.files["circuit_kernel.S"]
    Bench(built).check("f")
    assert_verified(built)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("each(step, x, key[0..3], 3)", "arrays of one length"),
        ("each(step, x, key[0], 3)", "write .x; N."),
        ("each(step, 1, 2, 3)", "has no array"),
        ("each(x, key)", "function"),
        ("each()", "function"),
    ],
)
def test_misuse_is_named(call, reason):
    with pytest.raises(maskc.SourceError, match=reason):
        maskc.parse(STEP.replace("BODY", f"(y, low) = {call};"))


def test_a_function_of_that_name_hides_it():
    source = (
        "fn each(x: u8) -> u8 { return ~x; } export fn f(secret x: u8) -> (y: u8) { y = each(x); }"
    )
    assert maskc.evaluate(maskc.parse(source), {"x": b"\1"}, "f") == {"y": b"\xfe"}
