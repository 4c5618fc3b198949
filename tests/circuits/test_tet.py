"""TET's transformation: its vectors, its verification and its bias."""

import random

import pytest

import maskc
from helpers import tet
from helpers.bench import assert_verified, build, built_in
from maskc.machine.emulator.device import Device

SLOW = [*(("isw", d) for d in (3, 4, 5, 7, 9)), ("ti", 3), ("ti", 5)]
DESIGNS = [("isw", 2), *(pytest.param(*case, marks=pytest.mark.slow) for case in SLOW)]


@pytest.mark.parametrize(("scheme", "shares"), DESIGNS)
@pytest.mark.sampled(quick=0)
def test_t_gives_the_vectors_and_verifies(target, scheme, shares):
    built = build("tet", target=target, scheme=scheme, shares=shares)
    run = Device(built).run
    for v in tet.VECTORS:
        assert run({"key_t": v["key_t"], "x": v["plaintext"]}) == {"y": v["t"]}
        assert run({"key_t": v["key_t"], "y": v["ciphertext"]}) == {"x": v["aes"]}
    for test in built.circuit.tests:
        assert run(test.inputs, test.export) == test.expected
    assert_verified(built)


@pytest.mark.parametrize(("scheme", "shares"), DESIGNS)
@pytest.mark.sampled(quick=1)
def test_f_compiles_alone(target, scheme, shares):
    built = build("tet_f", target=target, scheme=scheme, shares=shares)
    run = Device(built).run
    for v in tet.VECTORS:
        assert run({"key": v["key_t"][:24], "x": v["plaintext"][:8]}) == {"y": v["f"]}
    for test in built.circuit.tests:
        assert run(test.inputs, test.export) == test.expected
    assert_verified(built)


def test_t_agrees_with_the_oracle_and_is_undone():
    generator = random.Random(1)
    for _ in range(30):
        key, x = generator.randbytes(48), generator.randbytes(16)
        y = tet.transform(key, x)
        assert maskc.evaluate(built_in("tet"), {"key_t": key, "x": x}) == {"y": y}
        assert maskc.evaluate(built_in("tet"), {"key_t": key, "y": y}) == {"x": x}


def test_f_is_as_biased_as_the_manual_says():
    generator, count = random.Random(2016), 2000
    inputs = ({"key": generator.randbytes(24), "x": generator.randbytes(8)} for _ in range(count))
    outputs = [maskc.evaluate(built_in("tet_f"), each, "f")["y"] for each in inputs]
    everything = b"".join(outputs)
    assert int.from_bytes(everything).bit_count() / (64 * count) == pytest.approx(0.25, abs=0.01)
    assert everything.count(0) / len(everything) == pytest.approx(0.12, abs=0.02)
    assert sum(y[:4] == y[4:] for y in outputs) / count == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    "source",
    [
        "tet",
        "tet_f",
        """import transform from "tet";
        export fn g(secret k: u64[2][3], secret x: u64[2]) -> (y: u64[2]) { y = transform(k, x); }
        """,
    ],
    ids=["tet", "tet_f", "importer"],
)
def test_every_build_carries_the_warnings(source):
    notes = " ".join(build(source).report["notes"])
    for words in ("reconstructed from the prose", "measurably biased", "no substitute for masking"):
        assert notes.count(words) == 1
