"""Edited builds that multiply bytes. Most of these edits leave the result right."""

import re

import pytest

from helpers.bench import assert_verified, build
from helpers.fields import in_field
from helpers.mutants import RANDOM, destination, edit, still_right

PRODUCT, SMALL_PRODUCT = in_field("x * y"), in_field("x * y", 0x13)
CUBE = in_field("x * x ** 2", 0x13)


def after(edited, index, text):
    return edited.set(index, f"{edited.lines[index].split('/*')[0].strip()}; {text}")


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (in_field("x * y[0]"), {}),
        (in_field("x * p[3] + y * x[1]", public="p"), {"shares": 1, "blocks": 2}),
        (in_field("x * x", 0x13), {"quadratic": "sech"}),
        (in_field("x * linear(x, [1, 0, 0, 0])", 0x13), {"quadratic": "sech", "shares": 3}),
    ],
    ids=["operand in halves", "unshared halves", "g is the identity", "g is a mask"],
)
@pytest.mark.thorough
def test_sound_builds_pass(source, options):
    assert_verified(build(source, target="neon", **options))


def test_randoms_narrower_than_the_unreduced_product():
    edited = edit(PRODUCT, "neon")
    draw = edited.find(RANDOM)[0]
    register = destination(edited, draw)
    still_right(after(edited, draw, f"vshr.u16 {register}, {register}, #8"))
    edited.finding("masking", "all the random bits")


def test_one_random_word_for_both_halves():
    edited = edit(PRODUCT, "neon")
    first = edited.find(RANDOM)[0]
    edited.sub(first, r"\]!", "]")
    assert not edited.verify().passed


def test_a_missing_refresh():
    edited = edit(CUBE, "neon", refresh="none")
    edited.replace(".json", '"refresh": "none"', '"refresh": "typed"')
    edited.finding("masking", "a refresh is missing")


@pytest.mark.thorough
def test_a_refresh_is_missing_though_a_public_factor_lies_between():
    edited = edit(in_field("x * (x * p)", public="p"), "neon", refresh="none")
    edited.replace(".json", '"refresh": "none"', '"refresh": "typed"')
    edited.finding("masking", "a refresh is missing")


def test_the_tight_rule_cannot_be_claimed():
    edited = edit(CUBE, "neon", quadratic="refresh").replace(
        ".json", '"refresh": "typed"', '"refresh": "tight"'
    )
    edited.finding("masking", "have no tight rule", "unfinished")
    edited.replace(".hints.json", '"bytewise":true', '"bytewise":false')
    assert not edited.verify().passed


@pytest.mark.thorough
def test_a_product_of_the_wrong_half():
    edited = edit(PRODUCT, "neon")
    index = edited.find("vmull")[0]
    other = int(edited.operands(index)[2][1:]) ^ 1
    edited.sub(index, r"(vmull\S* q\d+, d\d+, )d\d+", rf"\1d{other}")
    edited.finding("function", "the source gives")


@pytest.mark.thorough
def test_a_wrong_constant_of_the_reduction():
    edited = edit(PRODUCT, "neon")
    for index in edited.find("#0x1b"):
        edited.sub(index, "#0x1b", "#0x1d")
    edited.finding("function", "the source gives")


def test_an_index_that_may_miss_the_table():
    edited = edit(SMALL_PRODUCT, "neon")
    edited.sub(edited.find(r"vshr.u8 .*#4")[0], "#4", "#3")
    edited.finding("masking", "beyond the table")


def test_a_table_that_is_not_linear():
    edited = edit(SMALL_PRODUCT, "neon")
    start = next(n for n, line in enumerate(edited.lines) if re.match(r"constants\.\w+:", line))
    edited.sub(start + 1, r"00\b", "01")
    edited.finding("masking", "no linear map")


@pytest.mark.thorough
def test_sech_with_another_map_for_its_random_word():
    """The result stays right, but a product then sees a share that nothing masks."""
    edited = edit(CUBE, "neon", quadratic="sech")
    randoms = {destination(edited, index) for index in edited.find(RANDOM)}
    index = next(
        n for n in edited.find("vand", edited.find(RANDOM)[0]) if edited.operands(n)[1] in randoms
    )
    register = destination(edited, index)
    still_right(after(edited, index, f"vshr.u8 {register}, {register}, #5"))
    assert not edited.verify().passed
    still = edit(CUBE, "neon", quadratic="sech")
    still_right(
        after(
            still, index, f"vshl.i8 {register}, {register}, #7; vshr.u8 {register}, {register}, #7"
        )
    )
    still.finding("masking", "not the ones that sech has there")


def test_sech_is_not_taken_for_isw():
    edited = edit(CUBE, "neon", quadratic="sech")
    edited.replace(".json", '"quadratic": "sech"', '"quadratic": "refresh"')
    edited.finding("masking", "no wire of", "unfinished")


@pytest.mark.parametrize("options", [{"quadratic": "refresh"}, {"quadratic": "sech"}], ids=str)
def test_unhardened_code_cannot_claim_transitions(options):
    edited = edit(CUBE, "neon", **options)
    storage = ["registers", "operand-latches"]
    edited.claim(transition_order=1, transition_model=storage, transition_basis="checked")
    edited.finding("transitions", "claims order 1", status="unfinished")


@pytest.mark.parametrize("limb", [1, 3])
def test_a_wrong_hint_excuses_nothing(limb):
    edited = edit(in_field("x * y", 0x13, 1), "neon").replace(".hints.json", '"4":4', f'"4":{limb}')
    assert edited.verify().passed
    edited.replace(".hints.json", "0x13", "0x19")
    edited.finding("function", "the source gives")


def test_hardening_keeps_an_old_half_from_the_other_new_one():
    """Registers that are half empty are spilled here, and loaded over others."""
    source = """field gf = 0x13;
        export fn f(secret x: u8[16], secret y: u8[16], secret z: gf)
            -> (o: u64[2], p: u128[2], q: gf)
        {
            q = z * z;
            for i in 0..2 {
                o[i] = join(permute(x, [i, 3, 1, 0, 9, 9, 2, 7])) & join(y[i..i + 8]);
                let high = join(permute(y, [5, i, 1, 1, 4, 0, 2, 3]));
                p[i] = concat(resize(0, 64), high) & join(x) ^ resize(o[i], 128);
            }
        }"""
    assert_verified(build(source, target="neon", shares=4, quadratic="refresh"))
