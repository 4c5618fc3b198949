"""Residues on emulated machine code: results, ports and rejected draws."""

import random
from collections import Counter

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, duration
from helpers.residues import RandomResidues, element_bytes, to_bytes, to_numbers
from helpers.targets import hardenings_of
from maskc.support.errors import MaskcError

ROUND_TRIP = """export fn f(secret x: mod<Q>[N]) -> (w: u<W>[N]) { w = to_word(x); }
    export fn g(secret w: u<W>[N], public p: mod<Q>[N]) -> (x: mod<Q>[N]) {
        x = to_mod<Q>(w) + p;
    }"""


def round_trip(modulus, count, **options):
    constants = f"const Q = {modulus}; const N = {count}; const W = {(modulus - 1).bit_length()};"
    return build(constants + ROUND_TRIP, scheme="auto", **options)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.sampled(quick=0, more=5)
def test_random_programs(target, seed, request):
    if seed % 4 == 0:
        request.getfixturevalue("compact")
    program, choose = RandomResidues(seed), random.Random(seed).choice
    hardenings = hardenings_of(target, ["transitions"] * 4 + ["precharge", "none", "strict"])
    options = {
        "shares": choose([1, 2, 2, 2, 3, 3, 4] if program.modulus < 300 else [2, 3]),
        "blocks": choose([1, 1, 1, 2, 5]),
        "harden": choose(hardenings),
        "optimize": choose(["speed"] * 4 + ["size"]),
    }
    bench = Bench(build(program.text, scheme="auto", target=target, **options))
    values, ports = bench.prepare("f")
    expected = bench.by_blocks(values, program.run)
    assert bench.expected("f", values) == expected
    for given in (ports, [ports[2], ports[4], *ports[2:]]):  # the second call is in place
        assert bench.call("f", *given, bench.rng()) == 0
        assert bench.results("f", given) == expected
    if duration(bench.report["exports"]["f"]) < 20_000:
        assert_verified(bench.build)


def shares_of(bench, name, port, modulus):
    size, shares = bench.report["ports"][name]["bytes"], bench.report["shares"]
    buffer = bench.unaligned(b"\xa5" * size * shares)
    bench.call(f"{name}_to_shares", buffer, port)
    strings = (bench.emulator.read(buffer + n * size, size) for n in range(shares))
    return [to_numbers(string, element_bytes(modulus)) for string in strings]


@pytest.mark.parametrize(
    ("modulus", "count", "shares", "blocks"),
    [(3329, 40, 2, 1), (5, 3, 3, 3), (2**17 + 1, 5, 2, 2), (2**32, 4, 2, 1), (13, 32, 8, 1)],
)
@pytest.mark.sampled(quick=0, more=2)
def test_ports_hold_shares_that_add_up(target, modulus, count, shares, blocks):
    bench = Bench(round_trip(modulus, count, shares=shares, blocks=blocks, target=target))
    size, value = element_bytes(modulus), bench.random_value("x")
    port = bench.encode("x", value)
    before = shares_of(bench, "x", port, modulus)
    assert bench.call("x_refresh", port, bench.rng()) == 0
    after = shares_of(bench, "x", port, modulus)
    for sharing in (before, after):
        assert max(map(max, sharing)) < modulus
        assert [sum(each) % modulus for each in zip(*sharing, strict=True)] == to_numbers(
            value, size
        )
    assert all(old != new for old, new in zip(before, after, strict=True))
    strings = bench.unaligned(b"".join(to_bytes(share, size) for share in after))
    for name in "xp":  # a public port adds them up
        bench.call(f"{name}_from_shares", port := bench.port(name), strings)
        assert bench.decode(name, port) == value
    for export in "fg":
        values, ports = bench.prepare(export)
        assert bench.call(export, *ports, bench.rng()) == 0
        assert bench.results(export, ports) == bench.expected(export, values)


@pytest.mark.sampled(quick=1, more=2)
def test_words_that_are_all_rejected_are_drawn_again(target):
    bench = Bench(round_trip(5, 8, target=target))
    values, ports = bench.prepare("g")
    needed = bench.report["exports"]["g"]["random_bytes"]
    start = bench.emulator.allocate(b"\xff" * 4 * needed)
    for refill in (bench.refill, None):
        rng = bench.rng(1, refill)
        bench.set_unread(rng, start, start + 4 * needed)
        assert bench.call("g", *ports, rng) == (0 if refill else 1)
        if refill:
            assert bench.results("g", ports) == bench.expected("g", values)
    assert not any(bench.raw("x", ports[0]))
    assert any("drawn again" in note for note in bench.report["notes"])


def test_a_power_of_two_takes_just_the_reported_words():
    bench = Bench(round_trip(16, 8))
    bench.check("g")
    assert not bench.report["notes"]


def test_every_share_is_uniform():
    bench, counts = Bench(round_trip(5, 32)), Counter()
    _, ports = bench.prepare("g", {"w": bytes(32), "p": bytes(32)})
    for _ in range(150):
        assert bench.call("g", *ports, bench.rng()) == 0
        counts.update(shares_of(bench, "x", ports[0], 5)[0])
    assert sorted(counts) == [0, 1, 2, 3, 4]
    assert sum((count - 960) ** 2 / 960 for count in counts.values()) < 20


@pytest.mark.parametrize("shares", [2, 3])
@pytest.mark.sampled(quick=0, more=2)
def test_a_hardware_generator_feeds_it(shares):
    built = round_trip(11, 8, rng="stm32f4", shares=shares)
    inputs = {"w": bytes(range(8, 16)), "p": bytes(8)}
    assert maskc.run(built, inputs, "g") == {"x": bytes([8, 9, 10, 0, 1, 2, 3, 4])}
    assert built.report["max_request_words"] <= 32
    assert_verified(built)


def test_each_puts_single_residues_side_by_side():
    source = """fn half<Q>(x: mod<Q>) -> u1 { return to_word(x + x)[0]; }
        export fn f(secret x: mod<7>[30]) -> (w: u1[30]) { w = each(half, x); }"""
    built = build(source, scheme="auto")
    values = [n % 7 for n in range(30)]
    assert maskc.run(built, {"x": bytes(values)})["w"] == bytes(2 * n % 7 & 1 for n in values)
    assert built.report["exports"]["f"]["random_bytes"] <= 4 * 5


def test_a_residue_may_be_revealed():
    built = build(
        "export fn f(secret x: mod<7>) -> (y: mod<7>) { y = reveal(x * 3); }", scheme="auto"
    )
    assert not built.report["ports"]["y"]["secret"]
    assert maskc.run(built, {"x": b"\5"}) == {"y": b"\1"}
    assert_verified(built)


@pytest.mark.parametrize(
    "options",
    [{"scheme": "isw"}, {"scheme": "pool"}, {"scheme": "bdf"}, {"refresh": "tight"}],
    ids=str,
)
def test_only_pini_takes_padded_shares(options):
    source = "export fn f(secret x: mod<7>) -> (w: u3) { w = to_word(x); }"
    with pytest.raises(MaskcError, match="needs the scheme pini"):
        build(source, **{"scheme": "auto"} | options)


@pytest.mark.parametrize(
    ("mode", "source"),
    [
        (
            "ctr",
            "encrypt(secret key: X[16], secret b: u8[16]) -> (c: u8[16]) { c = to_word(key) ^ b; }",
        ),
        ("sha3_256", "f1600(secret state: X[200]) -> (state: X[200]) { state = -state; }"),
    ],
)
def test_a_mode_takes_no_port_of_residues(mode, source):
    with pytest.raises(MaskcError, match=r"needs words, but '.*' is a mod<256>"):
        build("export fn " + source.replace("X", "mod<256>"), scheme="auto", mode=mode)
