"""Random circuits, share counts and block counts, on emulated machine code."""

import random

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, duration
from helpers.programs import RandomArithmetic, RandomProgram
from helpers.targets import only_small
from maskc.machine.emulator import toolchain
from maskc.options import SHARE_COUNTS, schemes_of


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
@pytest.mark.sampled(quick=2, more=5)
def test_machine_code_matches_the_evaluator(target, seed):
    check(target, seed, [1, 2, 2, 3, 4, 5, 7, 12])


@pytest.mark.parametrize("seed", range(1000, 1060))
@pytest.mark.sampled(quick=2, more=4)
def test_with_routines_share_loops_and_moves(target, seed, compact):
    check(target, seed, [2, 2, 3, 4, 5, 9])


@pytest.mark.parametrize("seed", range(3000, 3072))
@pytest.mark.sampled(quick=2, more=8)
def test_other_schemes(target, seed, request):
    if seed % 5 == 0:
        request.getfixturevalue("compact")
    schemes = ("pini", "bbp", "bcpz", "ti", "bdf", "bdf", "bdf", "gpss", "gpss")
    schemes = [each for each in schemes if each in schemes_of(target)]
    scheme = schemes[seed % len(schemes)]
    check(target, seed, [d for d in SHARE_COUNTS[scheme] if d < 10 or scheme == "bdf"], scheme)


@only_small
@pytest.mark.parametrize("seed", range(5000, 5100))
@pytest.mark.sampled(quick=0, more=2)
def test_small_cores_are_right_under_both_toolchains_and_verify(target, seed):
    program = RandomProgram(seed)
    options = {"shares": 1 + seed % 8, "blocks": (1, 1, 2, 5, 32)[seed % 5]}
    if seed % 3 == 0:
        options |= {"extension": "zbb"} if target == "rv32" else {"reserve": "r9"}
    built = build(program.text, target=target, **options)
    for name in ("gcc", "zig"):
        if not (found := getattr(toolchain, name)(target)):
            pytest.skip(f"{name} for {target} is not installed")
        bench = Bench(built, found)
        values, ports = bench.prepare("f")
        assert bench.call("f", *ports, bench.rng()) == 0
        assert bench.results("f", ports) == bench.by_blocks(values, program.run)
    assert_verified(built)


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
@pytest.mark.sampled(quick=0, more=3)
def test_sums_comparisons_choices_and_reveals(target, seed):
    schemes = [each for each in ("auto", *schemes_of(target)) if each != "pool"]  # see test_pool
    scheme = schemes[seed % len(schemes)]
    shares = [d for d in SHARE_COUNTS.get(scheme, (1, 2, 2, 3)) if d < 6]
    check(target, seed, shares, scheme, RandomArithmetic)
