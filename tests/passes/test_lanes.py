"""Lanes that no block uses go to linear gates, where those are wider than the ANDs."""

import pytest

from helpers.bench import Bench, assert_verified, build

NARROW_ANDS = """export fn f(secret x: u32, secret k: u32) -> (y: u32) {
    let b = x ^ k;
    b[0..4] = b[0..4] ^ (b[4..8] & b[8..12]);
    y = b ^ (b <<< 2) ^ (b <<< 10) ^ k;
}"""


@pytest.mark.parametrize(("blocks", "lanes"), [(1, 1), (2, 2), (3, 4), (8, 8), (9, 8)])
def test_a_word_keeps_the_lanes_that_the_blocks_need(blocks, lanes):
    built = build(NARROW_ANDS, blocks=blocks)
    assert built.report["blocks_per_pass"] == lanes
    Bench(built).check("f")
    assert_verified(built)


def test_without_wide_gates_the_ands_decide():
    built = build("export fn f(secret a: u4, secret b: u4) -> (y: u4) { y = a ^ (a & b); }")
    assert built.report["blocks_per_pass"] == 8
