"""Circuits typed from their specifications cost about what tuned ones do."""

from pathlib import Path

import pytest

import maskc
from helpers.bench import assert_verified
from maskc.ir.words import WordOp
from maskc.pipeline import Compilation

FOLDER = Path(__file__).with_name("as_written")


def compiled(name, **options):
    built = maskc.compile(FOLDER / f"{name}.mc", maskc.Options(**options))
    for test in built.circuit.tests:
        assert maskc.run(built, test.inputs, test.export) == test.expected
    return built


def with_refreshes(circuit):
    options = maskc.Options(scheme="isw", refresh="tight", quadratic="refresh")
    return Compilation(maskc.load(circuit), options, None).after("refresh")


@pytest.mark.thorough
def test_skinny_cell_by_cell():
    costs = (built := compiled("skinny64")).report["exports"]["encrypt"]
    assert costs["cycles"] <= 12_000
    assert costs["code_bytes"] <= 12_000
    assert_verified(built)


@pytest.mark.parametrize("options", [{"target": "neon"}, {"blocks": 2}, {"shares": 3}], ids=str)
@pytest.mark.sampled(quick=0, more=1)
def test_it_stays_a_loop(options):
    built = maskc.compile(FOLDER / "skinny64.mc", maskc.Options(**options))
    assert built.report["exports"]["encrypt"]["code_bytes"] <= 12_000
    assert_verified(built)


@pytest.mark.thorough
def test_sm4_from_its_table():
    costs = compiled("sm4").report["exports"]["encrypt"]
    assert costs["cycles"] <= 24_000
    assert costs["random_bytes"] <= 4 * 350


@pytest.mark.thorough
def test_size_is_smaller_than_speed():
    small, fast = (compiled("skinny64_tuned", optimize=goal).report for goal in ("size", "speed"))
    assert small["flash_bytes"] < fast["flash_bytes"] / 2


@pytest.mark.parametrize(
    ("name", "export", "most"),
    [
        ("ascon_aead", "duplex", 12),
        pytest.param("sponge", "step", 0, marks=pytest.mark.thorough),
        pytest.param("aes_modes", "absorb", 0, marks=pytest.mark.thorough),
        pytest.param("shake256_prf", "prf", 50, marks=pytest.mark.thorough),
    ],
)
def test_a_mode_costs_its_primitive_few_refreshes(name, export, most):
    assert with_refreshes(FOLDER / f"{name}.mc").functions[export].count(WordOp.REFRESH) <= most


@pytest.mark.thorough
def test_small_exports_leave_the_layout_of_the_state_to_the_permutation():
    own, alone = with_refreshes(FOLDER / "sponge.mc"), with_refreshes("keccak")
    assert len(own.functions["step"].words) == len(alone.functions["f1600"].words)


@pytest.mark.parametrize("name", ["speck64_128", "gift128", "chacha20", "sha256"])
@pytest.mark.sampled(quick=0, more=3)
def test_the_tight_rule_does_not_give_up(name):
    words = with_refreshes(name)
    assert words.refreshing.policy == "tight"
    for function in words.functions.values():
        assert function.count(WordOp.REFRESH) <= 0.85 * function.count(WordOp.PRODUCT)
