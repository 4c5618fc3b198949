"""What AArch64's 32 vector registers must gain, and that every built-in circuit verifies on it."""

import re

import pytest

from helpers.bench import Bench, assert_verified, build
from maskc.support.resources import built_in_circuits


@pytest.mark.thorough
def test_aes_at_8_shares_is_no_longer_than_on_neon_and_spills_less():
    old, new = (build("aes128", target=t, scheme="gpss", shares=8) for t in ("neon", "neon64"))
    for export, cost in new.report["exports"].items():
        assert cost["instructions"] <= old.report["exports"][export]["instructions"]
    texts = [built.files["aes128_kernel.S"] for built in (old, new)]
    assert texts[1].count("spill+") < texts[0].count("spill+")


def test_all_32_registers_hold_shares():
    built = build("aes_sbox", target="neon64", shares=4, blocks=128, harden="none")
    results = re.findall(r"^ +(?:eor|and) v(\d+)", built.files["aes_sbox_kernel.S"], re.M)
    assert set(map(int, results)) == set(range(32))
    Bench(built).check("sbox")


@pytest.mark.parametrize("shares", [2, pytest.param(4, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", built_in_circuits())
@pytest.mark.sampled(quick=0, more=2)
def test_every_built_in_circuit_verifies(name, shares):
    assert_verified(build(name, target="neon64", shares=shares, scheme="auto"))


@pytest.mark.slow
def test_many_transitions_that_only_masks_hide_are_all_judged():
    assert_verified(build("sha256", target="neon64", scheme="isw"))


def test_a_clear_spares_the_upper_half_that_is_read_next():
    built = build("aes_sbox", target="neon64", scheme="bdf", shares=4)
    Bench(built).check("sbox")
    assert_verified(built)
