"""Loops and calls survive, and layouts make wiring cheap."""

import random
import re

import pytest

import maskc
from helpers.bench import Bench, build, built_in
from helpers.sources import SIMON, function, long_simon, outputs
from maskc.choices import show_stage


def cost(source, key, **options):
    [export] = build(source, **options).report["exports"].values()
    return export[key]


@pytest.mark.thorough
def test_more_rounds_add_only_their_constants():
    short, long = (cost(long_simon(rounds), "code_bytes", shares=3) for rounds in (40, 400))
    assert long - short < 4 * 360 + 100
    Bench(build(long_simon(41), shares=3)).check("encrypt")


@pytest.mark.thorough
def test_a_long_loop_with_a_light_body_is_rolled():
    source = function("for i in 0..1000 { x = (x <<< 3) ^ (x >> 1) ^ y; } o[0] = x;", "x y", 32)
    assert cost(source, "code_bytes") < 2000
    Bench(build(source)).check("f")


@pytest.mark.thorough
def test_a_shift_register_and_an_operation_on_a_long_array_are_rolled():
    step = "x = concat(x[1..32], x[0] ^ x[16] ^ (x[31] & x[26]));"
    register = "for i in 0..%d { " + step + " } o[0] = x;"
    short, long = (cost(function(register % n, "x", 32), "code_bytes") for n in (256, 1024))
    assert long - short < 100
    array = "export fn f(secret a: u32[500], secret b: u32[500]) -> (y: u32[500]) { y = a & b; }"
    assert cost(array, "code_bytes") < 2000


@pytest.mark.thorough
def test_round_keys_kept_in_the_frame_do_not_unroll_the_rounds():
    source = """
        import sub_planes from "aes_sbox";
        export fn f(secret key: u32[8], secret x: u32[8]) -> (y: u32[8]) {
            let keys: u32[%d][8];
            for i in 0..len(keys) { key = sub_planes(key); keys[i] = key; }
            y = x;
            for i in 0..len(keys) { y = sub_planes(y ^ keys[i]); }
        }"""
    one_sbox = cost("aes_sbox", "code_bytes", shares=4, blocks=32)
    assert cost(source % 10, "code_bytes", shares=4) < 3 * one_sbox
    Bench(build(source % 10, shares=4)).check("f")


@pytest.mark.thorough
def test_a_large_gadget_is_written_once():
    one, six = (cost(s, "code_bytes", shares=32) for s in (outputs("x & y"), SIMON))
    assert six < 2 * one


def masks_in_encrypt(name):
    words = show_stage(built_in(name), maskc.Options(), "words")
    return words.split("export encrypt")[1].split("export decrypt")[0].count("= mask")


@pytest.mark.thorough
def test_shift_rows_stays_pending():
    """Were it applied, each plane of each round would take seven masks."""
    assert masks_in_encrypt("aes128") <= 3 * 8 * 9


@pytest.mark.thorough
def test_of_several_permutations_the_one_with_the_shortest_period_stays_pending():
    """Were they applied, each of the four would take about 30 masks in each of 40 rounds."""
    assert masks_in_encrypt("gift128") <= 6 * 40


@pytest.mark.thorough
def test_bits_from_several_words_move_together():
    """One mask for each pair of planes, and not one for each bit."""
    assert masks_in_encrypt("present80") <= 16 * 31


@pytest.mark.parametrize("options", [{}, {"blocks": 3}, {"scheme": "bdf", "shares": 4}], ids=str)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.sampled(quick=4, more=2)
def test_words_that_are_permuted_in_different_ways(target, seed, options):
    generator = random.Random(seed)
    first, second = (generator.sample(range(8), 8) for _ in range(2))
    body = f"""for i in 0..12 {{
        (x, y) = (permute(x ^ (y & (y <<< 1)), {first}), permute(y ^ x, {second}));
        (x, y) = (concat(x[0..4], y[4..8]) ^ i, concat(y[0..4], x[4..8]) ^ x);
    }} o[0] = x ^ y;"""
    Bench(build(function(body, "x y"), target=target, **options)).check("f")


def test_a_round_leaves_its_results_where_the_next_one_reads_them():
    circuit = maskc.parse("""import p12 from "ascon";
        export fn f(secret x: u64[5]) -> (y: u64[5]) { y = p12(x); }""")
    shares = show_stage(circuit, maskc.Options(), "shares")
    assert set(re.findall(r"\bmove\.\d+", shares)) == {"move.1"}  # from the port, at the start


@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_rotation_is_free_in_the_barrel_shifter(width):
    def instructions(expression):
        source = outputs(expression, "x ^ z", "y ^ z", width=width)
        return show_stage(maskc.parse(source), maskc.Options(), "select").count(".w v")

    assert instructions("x ^ (y <<< 3)") == instructions("x ^ y")


@pytest.mark.parametrize("blocks", [*range(1, 20), 31, 32, 33, 127, 128])
@pytest.mark.sampled(quick=8, more=7)
def test_block_counts(target, blocks):
    source = outputs("(x & y) ^ (x <<< 1) ^ p", inputs="x y p")
    Bench(build(source, target=target, blocks=blocks)).check("f")


@pytest.mark.not_on()  # only packed shares have lanes
@pytest.mark.sampled(quick=0)
def test_a_mask_that_guards_a_lane_stays_a_constant(target):
    """From a table, nothing would show that the shift after it keeps bits in their lanes."""
    body = "for i in 0..40 { x = (x & y) ^ ((x & (6 << i / 2 % 3)) >> 1); } o[0] = x;"
    Bench(
        build(
            function(body, "x y"),
            target=target,
            scheme="bdf",
            shares=4 if target == "cortex-m4" else 32,
        )
    ).check("f")


@pytest.mark.thorough
def test_many_words_that_are_treated_alike_become_a_loop():
    def code_bytes(words):
        kind = f"u{32 * words}"
        source = f"""export fn f(secret a: {kind}, secret b: {kind}) -> (c: {kind}) {{
            c = a & b ^ b;
        }}"""
        Bench(built := build(source)).check("f")
        return built.report["exports"]["f"]["code_bytes"]

    assert code_bytes(128) <= code_bytes(64) + 8  # constants may take longer encodings
