"""`--scheme pool` on emulated machine code: its results, its costs and its claim."""

import random

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, built_in, duration
from helpers.generators import Board, stop
from helpers.probing import Experiment
from helpers.programs import RandomArithmetic, RandomProgram
from helpers.targets import hardenings_of, only_small
from maskc.passes.shares.pool import plan, table
from maskc.support.errors import MaskcError

CHI = """export fn f(secret x: u32[5]) -> (x: u32[5]) {
    for round in 0..12 {
        let y = x;
        for i in 0..5 { x[i] = y[i] ^ (~y[(i + 1) % 5] & y[(i + 2) % 5]); }
        for i in 0..5 { x[i] ^= (x[i] >>> i + 1) ^ (x[i] >>> 3 * i + 7); }
    }
}"""


def pooled(source, **options):
    return build(source, scheme="pool", **options)


@pytest.mark.parametrize(
    "name", ["aes_sbox", "present80", "ascon", "speck64_128", "aes128", "keccak", "gift128", "tet"]
)
@pytest.mark.sampled(quick=0, more=2)
def test_built_in_circuits_give_their_vectors_and_verify(name, target):
    built = pooled(name, target=target)
    for test in built_in(name).tests:
        assert maskc.run(built, test.inputs, test.export) == test.expected
    assert_verified(built)


@pytest.mark.parametrize("seed", range(100))
@pytest.mark.sampled(quick=0, more=6)
def test_random_programs(target, seed, request):
    if seed % 3 == 0:
        request.getfixturevalue("compact")
    program = (RandomArithmetic if seed % 4 == 1 else RandomProgram)(seed)
    choose = random.Random(seed).choice
    hardenings = hardenings_of(target, ["transitions"] * 4 + ["precharge", "none", "strict"])
    options = {"blocks": choose([1, 1, 2, 3, 5]), "harden": choose(hardenings)}
    bench = Bench(pooled(program.text, target=target, **options))
    values, ports = bench.prepare("f")
    expected = bench.by_blocks(values, program.run)
    for given in (ports, [ports[2], *ports[1:]]):  # the second call is in place
        assert bench.call("f", *given, bench.rng()) == 0
        assert bench.results("f", given) == expected
    if duration(bench.report["exports"]["f"]) < 5000:
        assert_verified(bench.build)


@only_small
@pytest.mark.parametrize("revealed", ["s", "s ^ k", "s ^ p", "(s & k) ^ s"])
@pytest.mark.sampled(quick=4)
def test_an_xor_may_be_revealed_where_its_operands_meet(target, revealed):
    """As a duplex reveals its key stream. These cores let the two operands of an instruction
    meet, and those of the last XOR are all shares of the result."""
    source = f"""export fn f(secret s: u32[2], secret k: u32[2], public p: u32[2])
        -> (s: u32[2], p: u32[2]) {{ let stream = reveal({revealed}); s ^= p; p ^= stream; }}"""
    built = pooled(source, target=target)
    Bench(built).check("f")
    assert_verified(built)


def test_an_and_may_write_over_its_operand():
    """Under one mask, each AND of these factors is harmless, but not its XOR with an operand."""
    source = "export fn f(secret x: u32) -> (x: u32) { x = (x >> 16) & x; }"
    built = pooled(source, target="cortex-m0plus")
    Bench(built).check("f")
    assert_verified(built)


@pytest.mark.sampled(quick=0, more=2)
def test_a_call_draws_one_word_for_each_of_the_state_whatever_its_rounds(target):
    built = pooled(CHI, target=target)
    Bench(built).check("f")
    assert_verified(built)
    export = built.report["exports"]["f"]
    assert export["pool"]["words"] <= 7
    assert export["random_bytes"] == export["pool"]["words"] * built.report["alignment"]
    assert built.report["security"]["basis"] == "checked"
    assert built.report["security"]["transition_order"] == 1
    assert "and" not in built.report["gadgets"]


@pytest.mark.thorough
def test_the_uses_of_a_mask_grow_with_the_rounds():
    short, long = (
        pooled(CHI.replace("0..12", rounds)).report["exports"]["f"]["pool"]["mask_uses"]
        for rounds in ("0..12", "0..24")
    )
    assert 12 <= short < long <= 2 * short
    assert build(CHI).report["exports"]["f"]["pool"] is None


def test_every_call_masks_anew():
    bench = Bench(pooled(CHI))
    _, (output, given) = bench.prepare("f")
    words = []
    for _ in range(2):
        assert bench.call("f", output, given, bench.rng()) == 0
        raw = bench.raw("x", output)
        words += (raw[at : at + 4] for at in range(0, len(raw), 4))
    assert len(set(words)) == len(words)


def test_public_work_on_a_port_keeps_its_masks_and_another_secret_gets_new_ones():
    built = pooled("""
        export fn f(secret s: u32[4], public p: u32[4]) -> (s: u32[4]) { s ^= p; }
        export fn g(secret s: u32[4], secret k: u32[4]) -> (k: u32[4]) { k ^= s; }
        export fn h(secret s: u32[4], public p: u32[4]) -> (p: u32[4]) { p = reveal(s & p); }""")
    assert [each["random_bytes"] for each in built.report["exports"].values()] == [0, 16, 0]
    for export in "fgh":
        Bench(built).check(export)
    assert_verified(built)


def test_ands_with_public_words_may_be_nested():
    built = pooled("""export fn f(secret x: u24, public p: u24) -> (y: u24) {
        let s = p; s[10] = p[0]; y = select(s == x, p, s) + s; }""")
    Bench(built).check("f")
    assert_verified(built)


def test_the_pool_grows_where_no_mask_serves(monkeypatch):
    for name in ("_FEWEST_WORDS", "_ENOUGH_WORDS"):
        monkeypatch.setattr(plan, name, 1)
    built = pooled("export fn f(secret a: u32, secret b: u32) -> (o: u32) { o = a & b; }")
    assert built.report["exports"]["f"]["pool"]["words"] == 3
    Bench(built).check("f")
    assert_verified(built)


def test_more_slots_than_words_and_a_table_in_several_blocks(monkeypatch):
    monkeypatch.setattr(plan, "_MOST_WORDS", 3)
    monkeypatch.setattr(plan, "_ENOUGH_WORDS", 3)
    monkeypatch.setattr(table, "_MASKS_A_BLOCK", 7)
    built = pooled(CHI)
    Bench(built).check("f")
    assert_verified(built)


@pytest.mark.sampled(quick=0, more=3)
def test_an_export_in_a_large_field_keeps_its_gadgets(target):
    source = """field gf = 0x10000008d;
        export fn f(secret h: gf, secret k: gf) -> (h: gf) { h *= k; }
        export fn g(secret a: u32, secret b: u32) -> (a: u32) { a &= b; }"""
    built = pooled(source, target=target)
    exports = built.report["exports"]
    assert exports["f"]["pool"] is None and exports["f"]["refreshes"]
    assert exports["g"]["pool"] and not exports["g"]["refreshes"]
    for export in "fg":
        Bench(built).check(export)
    assert_verified(built)


@pytest.mark.parametrize("rng", ["stm32f4", "sam4c"])
@pytest.mark.thorough
def test_a_hardware_generator_feeds_it(rng):
    built = pooled(CHI, rng=rng)
    board = Board(built)
    board.check("f")
    assert_verified(built)
    _, ports = board.prepare("f")
    board.generator.restart({2: stop})
    assert board.call("f", *ports, 0) != 0
    assert not any(board.raw("x", ports[0]))


@pytest.mark.parametrize(
    "body",
    [
        "secret a: u1, secret b: u1) -> (o: u1) { o = a ^ (a & b);",
        "secret a: u1, secret b: u1) -> (o: u1) { o = (a & b) ^ (a & ~(a & b));",
        "secret a: u2) -> (o: u2) { o = a & (a <<< 1);",
        "secret a: u2) -> (o: u2) { o = a & (a ^ (a <<< 1));",
    ],
)
@pytest.mark.sampled(quick=2, more=1)
def test_no_register_tells_anything_by_exhaustion(body, as_written):
    assert not Experiment(pooled(f"export fn f({body} }}", blocks=16)).leaks({})


@pytest.mark.parametrize(
    ("options", "message"),
    [({"shares": 3}, "does not work with 3 shares"), ({"refresh": "tight"}, "is not for --scheme")],
)
def test_refusals(options, message):
    with pytest.raises(MaskcError, match=message):
        pooled(CHI, **options)


MASKS_APART = """
export fn f(secret s: u16[4], secret k: u16[4], public p: u16[4]) -> (s: u16[4], o: u16[4]) {
    o = k;
    for i in 0..2 {
        s[i] ^= (-s[i] + ~s[i]) >>> 15;
        o[(i + 3) % 4] ^= select(k[3] != s[1], o[(i + 3) % 4] - p[3], -p[1])
            + select(p[0] < p[i], s[3], -s[i + 1]);
    }
}"""


def test_factors_whose_masks_lie_in_different_bits():
    """A term of their product was zero, so that no mask made the sum linear."""
    Bench(pooled(MASKS_APART, blocks=3, harden="none")).check("f")
