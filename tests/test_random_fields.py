"""Random circuits in random fields, on emulated machine code, against plain Python."""

import random

import pytest

from helpers.bench import Bench, assert_verified, build, duration
from helpers.fields import LARGE_MODULI, MODULI, RandomFieldProgram
from helpers.programs import RandomProgram
from helpers.targets import hardenings_of
from maskc.options import SHARE_COUNTS

HARDENINGS = "transitions", "transitions", "precharge", "none"


def check(program, seed, **options):
    choose = random.Random(seed).choice
    shares = [d for d in SHARE_COUNTS[options.get("scheme", "isw")] if d <= 5]
    options = {
        "shares": choose(shares),
        "blocks": choose([1, 1, 2, 3]),
        "harden": choose(hardenings_of(options.get("target", "cortex-m4"), HARDENINGS)),
        "refresh": choose(["auto", "typed", "auto" if "scheme" in options else "every"]),
    } | options
    bench = Bench(build(program.text, **options))
    values, ports = bench.prepare("f")
    expected = bench.by_blocks(values, program.run)
    assert bench.expected("f", values) == expected
    rng = bench.rng(bench.report["exports"]["f"]["random_bytes"] // 4)
    assert bench.call("f", *ports, rng) == 0
    assert bench.results("f", ports) == expected
    if duration(bench.report["exports"]["f"]) < 12_000:
        assert_verified(bench.build)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.sampled(quick=2, more=2)
def test_small_fields_on_the_multiplier(seed, request):
    if seed % 4 == 0:
        request.getfixturevalue("compact")
    check(RandomFieldProgram(seed, MODULI[:9], [1, 3, 8, 16, 16, 19], 4), seed, target="neon")


@pytest.mark.parametrize("seed", range(100, 112))
@pytest.mark.sampled(quick=2, more=2)
def test_sech(seed, request):
    if seed % 4 == 0:
        request.getfixturevalue("compact")
    program = RandomFieldProgram(seed, MODULI[:9], [1, 9, 16], 2, quadratic=True)
    check(program, seed, target="neon", quadratic="sech", shares=2 + seed % 4)


@pytest.mark.parametrize("seed", range(200, 214))
@pytest.mark.sampled(quick=2, more=1)
def test_small_fields_on_boolean_gates(seed):
    scheme = ("isw", "isw", "pini", "bbp", "ti", "bdf", "gpss")[seed % 7]
    target = "neon" if seed % 2 and scheme != "isw" else "cortex-m4"
    program = RandomFieldProgram(seed, MODULI[:8], [1, 2, 5, 16], 2)
    check(program, seed, target=target, scheme=scheme)


@pytest.mark.parametrize("modulus", MODULI[9:] + LARGE_MODULI, ids=hex)
@pytest.mark.sampled(quick=2, more=1)
def test_large_fields(target, modulus):
    program = RandomFieldProgram(modulus, [modulus], [1, 1, 2], 1)
    check(
        program,
        modulus,
        target=target,
        shares=1 + modulus.bit_length() % 2,
        blocks=1,
        refresh="typed",
    )


@pytest.mark.parametrize("modulus", LARGE_MODULI, ids=hex)
@pytest.mark.sampled(quick=0, more=2)
def test_large_fields_in_small_code(modulus):
    program = RandomFieldProgram(modulus, [modulus], [1], 1)
    check(program, modulus, shares=2, blocks=1, refresh="auto", optimize="size")


@pytest.mark.parametrize("seed", range(300, 316))
@pytest.mark.sampled(quick=2, more=2)
def test_boolean_circuits_beside_a_product(seed):
    """One product puts all of a circuit on the multiplier's layouts and wiring."""
    text = (
        RandomProgram(seed).text + "field gf = 7; export fn g(secret z: gf) -> (z: gf) { z *= z; }"
    )
    bench = Bench(build(text, target="neon", shares=1 + seed % 4, quadratic="refresh"))
    bench.check("f")
    if duration(bench.report["exports"]["f"]) < 20_000:
        assert_verified(bench.build)
