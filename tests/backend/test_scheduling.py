"""What the search for an order saves, and what the linker does with loops of one call."""

import re

import pytest

from helpers.bench import Bench, assert_verified, build, duration
from maskc.backend import blocks

ROUNDS = """import permutation from "ascon";
export fn f(secret x: u64[5]) -> (x: u64[5]) { x = permutation(x, 6); }
export fn g(secret x: u64[5]) -> (x: u64[5]) { x = permutation(x, %d); }"""


@pytest.mark.thorough
def test_a_wider_beam_finds_faster_code_that_still_verifies(monkeypatch):
    wide = build(ROUNDS % 6)
    monkeypatch.setattr(blocks, "_WIDEST", 1)
    monkeypatch.setattr(blocks, "_WIDTH_IF_HOT", 1)
    greedy = build(ROUNDS % 6)
    assert duration(wide.report["exports"]["f"]) < duration(greedy.report["exports"]["f"])
    assert_verified(wide)


@pytest.mark.parametrize("count", [6, 7])
@pytest.mark.parametrize("target", ["cortex-m4", "rv32"])
@pytest.mark.sampled(quick=0, more=2)
def test_a_routine_has_its_loop_inside_if_all_callers_have_the_same(target, count):
    built = build(ROUNDS % count, target=target, shares=3, harden="none")
    routines = re.findall(
        r"do_permutation[.\d]*:(.*?)\.size", built.files["circuit_kernel.S"], re.S
    )
    assert ["loop: 6 turns" in routine for routine in routines] == [count == 6]
    for export in "fg":
        Bench(built).check(export)
    assert_verified(built)
