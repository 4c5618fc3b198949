"""Random circuits, share counts and block counts, on emulated machine code."""

import random

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, duration
from helpers.programs import RandomArithmetic, RandomProgram
from maskc.options import SHARE_COUNTS


def check(target, seed, shares, scheme="isw", kind=RandomProgram):
    program, choose = kind(seed), random.Random(seed).choice
    blocks = choose([1, 1, 2, 3, 5, 8, 17, 32])
    refresh = choose(["auto", "auto", "typed", "typed" if scheme == "bbp" else "every", "none"])
    options = {"scheme": scheme, "shares": choose(shares), "blocks": blocks, "refresh": refresh}
    bench = Bench(build(program.text, target=target, **options))
    if seed % 3 == 0 and duration(bench.report["exports"]["f"]) < 20_000:
        assert_verified(bench.build)
    values, ports = bench.prepare("f")
    expected = bench.by_blocks(values, program.run)
    assert bench.expected("f", values) == expected

    inputs = dict(zip(values, ports[2:], strict=True))
    before = {name: bench.raw(name, port) for name, port in inputs.items()}
    rng = bench.rng(bench.report["exports"]["f"]["random_bytes"] // 4)
    assert bench.call("f", *ports, rng) == 0
    assert bench.results("f", ports) == expected
    assert len(set(bench.unread(rng))) == 1
    assert {name: bench.raw(name, port) for name, port in inputs.items()} == before

    in_place = [inputs["state"], *ports[1:]]
    assert bench.call("f", *in_place, bench.rng()) == 0
    assert bench.results("f", in_place) == expected


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.sampled(quick=8, more=3)
def test_machine_code_matches_the_evaluator(target, seed):
    check(target, seed, [1, 2, 2, 3, 4, 5, 7, 12])


@pytest.mark.parametrize("seed", range(1000, 1060))
@pytest.mark.sampled(quick=9, more=7)
def test_with_routines_share_loops_and_moves(target, seed, compact):
    check(target, seed, [2, 2, 3, 4, 5, 9])


@pytest.mark.parametrize("seed", range(3000, 3072))
@pytest.mark.sampled(quick=8, more=12)
def test_other_schemes(target, seed, request):
    if seed % 5 == 0:
        request.getfixturevalue("compact")
    scheme = ("pini", "bbp", "bcpz", "ti", "bdf", "bdf", "bdf", "gpss", "gpss")[seed % 9]
    check(target, seed, [d for d in SHARE_COUNTS[scheme] if d < 10 or scheme == "bdf"], scheme)


@pytest.mark.parametrize("seed", range(2000, 2150))
@pytest.mark.sampled(quick=68, more=58)
def test_evaluator_matches_plain_python(seed):
    program = RandomProgram(seed)
    size, generator = -(-program.width // 8), random.Random(seed)
    inputs = {
        name: b"".join(
            generator.getrandbits(program.width).to_bytes(size, "little")
            for _ in range(program.size)
        )
        for name in ("state", "key", "tweak")
    }
    assert maskc.evaluate(maskc.parse(program.text), inputs) == program.run(inputs)


@pytest.mark.parametrize("seed", range(4000, 4064))
@pytest.mark.sampled(quick=4, more=8)
def test_sums_comparisons_choices_and_reveals(target, seed):
    scheme = ("auto", *SHARE_COUNTS)[seed % 8]
    shares = [d for d in SHARE_COUNTS.get(scheme, (1, 2, 2, 3)) if d < 6]
    check(target, seed, shares, scheme, RandomArithmetic)
