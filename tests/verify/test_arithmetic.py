"""Sums and reveals that verify must not pass, and what probes on a reveal really see."""

import json
from functools import reduce
from itertools import combinations, compress
from operator import xor

import pytest

from helpers.bench import assert_verified, build
from helpers.edits import Edited
from helpers.probing import Experiment
from helpers.sources import outputs
from maskc import pipeline
from maskc.logic import adders
from maskc.passes.refresh import insert
from maskc.passes.shares import block_builder
from maskc.support.errors import CheckError
from maskc.verify.function import sums
from maskc.verify.function.algebra import Algebra

REVEAL = "export fn f(secret x: u8, secret z: u8) -> (y: u1) { y = reveal((x ^ z)[0]); }"
BARE = "export fn f(secret x: u8) -> (y: u8) { y = reveal(x); }"


@pytest.fixture
def unchecked(monkeypatch):
    """Without the compiler's own checks, a wrong pass gets as far as the verifier."""
    monkeypatch.setattr(pipeline, "check_packing", lambda _: None)
    monkeypatch.setattr(pipeline, "check_composition", lambda _: None)


@pytest.mark.thorough
def test_an_adder_that_loses_only_the_longest_carry(monkeypatch, unchecked):
    """The verifier takes the same design, so only its proof of that stands in the way."""

    def short(rows, a, b):
        right, longest = adders.ripple(len(a)).add(rows, a, b), rows.and_(a[:1], b[:1])
        for passes in rows.xor(a[1:-1], b[1:-1]):
            longest = rows.and_(longest, [passes])
        return right[:-1] + rows.xor(right[-1:], longest)

    monkeypatch.setattr(adders, "_han_carlson", short)
    monkeypatch.setattr(sums, "adds", sums.adds.__wrapped__)
    monkeypatch.setattr(
        "maskc.passes.arithmetic.pricing.AdderPrices._best",
        lambda *_: (1, adders.Adder(adders.HAN_CARLSON)),
    )
    Edited(build(outputs("x + y", width=32), scheme="pini")).finding("function", "source gives")


@pytest.mark.parametrize("change", [{"terms": None}, {"adder": {"design": "grouped", "group": 99}}])
def test_a_wrong_hint_hides_no_wrong_sum(change):
    edited = Edited(build(outputs("x + y + z", width=4), scheme="pini"))
    hints = json.loads(edited.files["circuit.hints.json"])
    hints["sums"]["f"] = [each | change for each in hints["sums"]["f"]]
    edited.files["circuit.hints.json"] = json.dumps(hints)
    assert edited.verify().passed  # by z3, since the sum is small
    edited.replace(".hints.json", "x + y + z", "x + y - z").finding("function", "source gives")


def test_a_public_sum_that_is_an_xor():
    source = (
        "export fn f(secret x: u32, public p: u32, public q: u32) -> (y: u32) { y = x ^ p + q; }"
    )
    edited = Edited(build(source))
    edited.sub(edited.find(r"add\.w r")[0], "add", "eor").finding("function", "source gives")


@pytest.mark.parametrize("shares", [2, 4])
@pytest.mark.sampled(quick=2, small=(0, 4))
def test_a_reveal_with_no_refresh(target, shares, monkeypatch, unchecked):
    assert_verified(build(REVEAL, target=target, shares=shares))
    monkeypatch.setattr(insert, "_before_reveals", lambda function: function)
    Edited(build(BARE, target=target, shares=shares)).finding("masking", "no refresh of their own")


class TestThreeShares:
    """They are added up with no refresh."""

    def test_it_draws_nothing(self, target):
        built = build(REVEAL, target=target, shares=3)
        assert built.report["exports"]["f"]["random_bytes"] == 0
        assert_verified(built)

    def test_four_shares_may_not_be(self, monkeypatch, unchecked):
        for module in (insert, block_builder):
            monkeypatch.setattr(module, "SUMMED_SHARES", 4)
        with pytest.raises(CheckError, match="share 0 and share 1 in xor"):
            build(BARE, shares=4)
        monkeypatch.setattr(pipeline, "check_sharing", lambda _: None)
        Edited(build(BARE, shares=4)).finding("masking", "shares 0 and 1")

    def test_a_sum_of_two_shares_of_a_word_that_stays_secret(self):
        """The outputs are right, but the sum and the third share would give `z`."""
        source = "export fn f(secret x: u32, secret z: u32) -> (y: u32) { y = reveal(x); }"
        edited = Edited(build(source, shares=3, harden="none"))
        assert edited.verify().passed
        steps = "ldr r8, [r2]; ldr r9, [r2, #4]; eor r8, r8, r9"
        edited.before(edited.find("push")[0] + 1, steps)
        edited.finding("masking", "reveals a value that the source does not")

    def test_shares_of_two_words_are_not_a_partial_sum(self):
        source = "export fn f(secret x: u32[2]) -> (y: u32) { y = reveal(x[0]); }"
        edited = Edited(build(source, shares=3, harden="none"))
        edited.sub(edited.find(r"port x\+4 ")[0], "#4", "#16")
        assert not edited.verify().passed

    def test_the_shares_are_still_kept_apart(self):
        source = "export fn f(secret x: u32, secret z: u32) -> (y: u32, w: u32) { %s }"
        built = build(source % "y = reveal(x); w = z;", shares=3)
        edited = Edited(built)
        for index in edited.find(r"ldr.*/\* clear \*/"):
            edited.set(index, "nop" if ".n" in edited.lines[index] else "nop.w")
        assert not edited.verify().passed


def test_the_compiler_refuses_it_too(monkeypatch):
    monkeypatch.setattr(insert, "_before_reveals", lambda function: function)
    with pytest.raises(Exception, match="no refresh of its own"):
        build(REVEAL)


@pytest.mark.parametrize("shares", [1, 2])
def test_a_word_is_revealed_where_the_source_reveals_one_bit_of_it(shares):
    edited = Edited(build(REVEAL.replace("(x ^ z)[0])", "x ^ z)[0]"), shares=shares))
    edited.replace(".hints.json", "reveal(x ^ z)[0]", "reveal((x ^ z)[0])")
    edited.finding("masking", "reveals a value that the source does not")


def test_no_order_is_derived_for_code_that_reveals_other_bits():
    source = "export fn f(secret x: u32) -> (x: u32, y: u8) { x ^= x <<< 5; y = reveal(x[0..8]); }"
    edited = Edited(build(source, shares=3))
    for line in edited.find("and.*#0xff"):
        edited.sub(line, "#0xff", "#0x1fe")
    result = edited.verify()
    assert (result.passed, result.security["order"]) == (False, 0)


def test_a_secret_is_revealed_in_a_build_whose_source_reveals_nothing():
    source = "export fn f(secret x: u8) -> (y: u8) { y = x ^ reveal(x) ^ reveal(x); }"
    edited = Edited(build(source)).replace(".hints.json", " ^ reveal(x) ^ reveal(x)", "")
    edited.finding("masking")


def test_shares_that_are_given_out_may_mask_nothing_else(monkeypatch, unchecked):
    before = insert._before_reveals

    def reusing(function):
        function = before(function)
        [refresh] = (n for n, word in enumerate(function.words) if word.op.name == "REFRESH")
        function.outputs["kept"] = (refresh,)
        return function

    monkeypatch.setattr(insert, "_before_reveals", reusing)
    source = "export fn f(secret x: u8) -> (y: u8, kept: u8) { y = reveal(x); kept = x; }"
    Edited(build(source)).finding("masking", "no refresh of their own")


def test_words_of_an_adder_that_are_always_zero():
    """Hardening took such a word to carry its operand, and so let unrelated values meet."""
    source = outputs("select(x < y, x, y - x)", width=17)
    assert_verified(build(source, target="neon64", scheme="bdf", shares=8))


def test_planes_with_equal_hashes_are_told_apart():
    algebra, planes = Algebra(200), [(1 << 150 | 1 << n, 4) for n in (3, 3 + 61)]
    products = [algebra.and_(a, b) for a, b in planes]
    assert [algebra.and_(a ^ b, b) ^ b for a, b in planes] == products


def leaks_beyond_the_value(built):
    """Whether d - 1 probes tell apart two inputs of one x ^ z, which is what is revealed."""
    experiment = Experiment(built)
    observed = [experiment.observe({"x": bit, "z": bit}) for bit in (0, 1)]
    probes = set(compress(zip(*observed, strict=True), experiment.data_positions()))
    bits = {view for probe in probes for view in zip(*map(experiment.views, probe), strict=True)}
    return any(
        len({reduce(xor, case).bit_count() for case in zip(*chosen, strict=True)}) > 1
        for size in range(1, experiment.shares)
        for chosen in combinations(bits, size)
    )


@pytest.mark.parametrize("shares", [2, 3])
def test_probes_learn_nothing_but_the_value(shares):
    source = "export fn f(secret x: u1, secret z: u1) -> (o: u1) { o = %s; }"
    assert not leaks_beyond_the_value(build(source % "reveal(x ^ z)", shares=shares))
    assert leaks_beyond_the_value(build(source % "reveal(x) ^ reveal(z)", shares=shares))
