"""Edits of bilinear gadgets, and wrong rules on cells and contracts, that verify must not pass."""

import json
from dataclasses import replace
from functools import cache

import pytest

import maskc
from helpers.bench import assert_verified, build
from helpers.cortex_m import default_model
from helpers.edits import Edited
from helpers.overwrites import Overwrites
from helpers.sources import function, product_in_gf4
from maskc.backend import blocks
from maskc.backend.hardening.gadget_contents import GadgetContents
from maskc.ir.words import Refreshing
from maskc.passes.products import bilinear, choose
from maskc.security.composition.check import Composition
from maskc.security.gadgets.transition_probes import TransitionProbes

pytestmark = pytest.mark.usefixtures("as_written")

DEAR = {"random_cost": 10_000}


@cache
def built(shares=3):
    return build(product_in_gf4(32), shares=shares, **DEAR)


def failed_checks(made):
    [result] = maskc.verify_build(made)
    return {finding.check for finding in result.findings}


def products(edited):
    return [n for n in edited.find(r"and\.w") if "clear" not in edited.lines[n]]


def test_brute_force_finds_no_leak_in_a_small_one():
    made = build(function("o = [a & b ^ c & e];", "a b c e", width=1), **DEAR)
    assert made.report["exports"]["f"]["bilinear_gadgets"] == 1
    assert not Overwrites(made, default_model("cortex-m4")).leaks({}, 1)


@pytest.mark.parametrize("number", range(27))
@pytest.mark.sampled(quick=3, more=5)
def test_a_product_that_is_changed(number):
    edited = Edited(built())
    index = products(edited)[number]
    edited.set(index, f"and.w {', '.join(edited.operands(index))}, ror #1")
    assert not edited.verify().passed


def test_terms_must_all_be_one_map():
    edited = Edited(built())
    index = products(edited)[4]
    edited.set(index, f"and.w {', '.join(edited.operands(index))}, ror #1")
    edited.finding("masking", "another map")


def test_a_random_word_that_serves_two_results():
    edited = Edited(built())
    first, second, *_ = edited.find(r"ldr.*/\* random\+")
    edited.sub(second, r"#\d+\]", edited.operands(first)[-1])
    assert "masking" in failed_checks(edited.result())


def test_the_report_must_name_the_gadget():
    edited = Edited(built())
    report = json.loads(edited.files["circuit.json"])
    del report["gadgets"]["bilinear"]
    edited.files["circuit.json"] = json.dumps(report)
    edited.finding("masking", status="unfinished")


def test_the_report_may_not_call_it_proved():
    Edited(built()).claim(basis="proved").finding("claim", "the basis 'proved'")


def test_cells_may_not_meet(monkeypatch):
    original = GadgetContents._bilinear

    def one_cell(self, number, use):
        original(self, number, use._replace(cells={(0, 0): frozenset().union(*use.cells.values())}))

    monkeypatch.setattr(GadgetContents, "_bilinear", one_cell)
    assert "transitions" in failed_checks(build(product_in_gf4(32), shares=3, **DEAR))


def test_nor_may_those_of_isw(monkeypatch):
    source = function("o = [a & b];", "a b", width=32)
    with monkeypatch.context() as patch:
        patch.setattr(TransitionProbes, "in_one_cell", lambda *_: True)
        made = build(source, shares=5)
    assert "transitions" in failed_checks(made)


@pytest.mark.parametrize("policy", ["tight", "typed"])
def test_a_secret_on_both_sides(monkeypatch, policy):
    """Built as if nothing were wrong with that, and then judged by each rule."""
    with monkeypatch.context() as patch:
        patch.setattr(bilinear, "sides_meet", lambda *_: False)
        patch.setattr(choose, "insert_refreshes", lambda program, _: _under(program, policy))
        patch.setattr(Composition, "flaws", lambda _: iter(()))
        made = build(function("o = [a & b ^ b & c];", "a b c", width=32), shares=3, **DEAR)
    assert made.report["exports"]["f"]["bilinear_gadgets"] == 1
    Edited(made).finding("masking", f"rule `{policy}`")


def _under(program, policy):
    return replace(program, refreshing=Refreshing(policy, product_is_sni=True))


ROUNDS = """
import sub_planes from "aes_sbox";
export fn f(secret x: u32[8]) -> (o: u32[8]) {
    o = x;
    for round in 0..2 {
        o = sub_planes(o);
        for b in 0..8 { o[b] ^= o[(b + 1) % 8] >>> 3 ^ o[(b + 2) % 8] >>> 5; }
    }
}
"""


def clears(made):
    return made.files["circuit_kernel.S"].count("/* clear */")


@pytest.mark.thorough
def test_contracts_spare_clears_and_must_be_kept(monkeypatch):
    usual = build(ROUNDS, shares=3)
    with monkeypatch.context() as patch:
        patch.setattr(blocks, "agree_contracts", lambda *_: None)
        assert clears(usual) < clears(build(ROUNDS, shares=3))
    monkeypatch.setattr(blocks, "agree_contracts", _assume_share_0)
    assert "transitions" in failed_checks(build(ROUNDS, shares=3))


def _assume_share_0(program, code, guards):
    for guard in guards.values():
        guard.on_entry = 0 if guard.indices else None


def test_the_empty_slots_of_a_gadget_hold_no_secret():
    """They have shares of zero, which meet when a narrow result is packed beside itself."""
    assert_verified(build("aes_sbox"))


def test_the_empty_slots_of_a_gadget_hold_masks():
    """A gadget draws whole words, so the sum of its result and a rotation of that is hidden."""
    source = """field g = 0x13;
    export fn f(secret a: g[2], secret b: g[2], secret c: g[2], public p: g[2]) -> (y: g[2]) {
        y = a * (a + p) * b;
    }"""
    assert_verified(build(source))
