"""Narrow ANDs share a word, and ANDs that are only summed share a gadget."""

import random

import pytest

from helpers.bench import Bench, assert_verified, build
from helpers.sources import function, outputs, product_in_gf4, sboxes
from maskc.options import schemes_of
from maskc.passes.products import fill
from maskc.support.errors import CheckError

FOUR = outputs("a & b", "c & e", "f & g", "h & i", inputs="a b c e f g h i", width=8)


def facts(source, export="f", **options):
    built = build(source, **options)
    Bench(built).check(export)
    return built.report["exports"][export]


@pytest.mark.parametrize(("blocks", "gadgets"), [(1, 1), (2, 2), (3, 4), (4, 4)])
def test_ands_take_the_room_that_blocks_leave(blocks, gadgets):
    found = facts(FOUR, shares=3, blocks=blocks)
    assert (found["and_gadgets"], found["random_bytes"]) == (gadgets, 4 * 3 * gadgets)


def test_the_report_still_says_how_many_blocks_fit():
    assert build(FOUR, shares=3).report["blocks_per_pass"] == 4


@pytest.mark.parametrize(("width", "gadgets"), [(16, 18), (4, 9)])
def test_the_sbox_of_aes_needs_no_refresh_for_it(width, gadgets):
    found = facts(sboxes(width), harden="none")
    assert (found["and_gadgets"], found["refreshes"]) == (gadgets, 0)


def test_a_secret_is_never_on_both_sides_of_a_word():
    """Beside `a & b`, `b & c` fits only turned round, and then `c & a` fits neither way."""
    found = facts(outputs("a & b", "b & c", "c & a", inputs="a b c"), shares=4, random_cost=0)
    assert (found["and_gadgets"], found["refreshes"]) == (2, 0)


def test_a_full_word_gets_the_refresh_that_it_needs():
    source = outputs("a & b", "(b <<< 1) & c", inputs="a b c", width=16)
    found = facts(source, shares=3, random_cost=0)
    assert (found["and_gadgets"], found["refreshes"]) == (1, 1)


def test_ands_stay_apart_if_refreshes_would_cost_more():
    source = outputs("a & b ^ (b <<< 1) & c", inputs="a b c", width=32)
    found = facts(source, shares=3, random_cost=10_000)
    assert (found["bilinear_gadgets"], found["refreshes"]) == (0, 0)


@pytest.mark.thorough
def test_free_random_words_are_not_saved_at_a_price():
    dear, free = (facts(sboxes(16), blocks=2, random_cost=cost) for cost in (20, 0))
    assert (dear["random_bytes"], free["random_bytes"]) == (4 * 17, 4 * 32)
    assert (dear["bilinear_gadgets"], free["bilinear_gadgets"]) == (3, 0)
    assert free["cycles"] < dear["cycles"]


@pytest.mark.parametrize("shares", [2, 3, 4, 5, 8])
@pytest.mark.sampled(quick=2, more=2)
def test_a_bilinear_gadget_draws_for_its_results(target, shares):
    options = {"shares": shares, "target": target, "random_cost": 10_000}
    built = build(product_in_gf4(32), blocks=4 if target.startswith("neon") else 1, **options)
    Bench(built).check("f")
    assert_verified(built)
    report = built.report
    words = report["exports"]["f"]["random_bytes"] // report["alignment"]
    assert (words, report["security"]["basis"]) == (shares * (shares - 1), "checked")


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 9},
        {"harden": "none"},
        {"harden": "precharge"},
        {"optimize": "size"},
        {"scheme": "pini"},
        {"refresh": "every"},
    ],
    ids=str,
)
def test_builds_that_stay_proved(options):
    report = build(product_in_gf4(32), random_cost=10_000, **options).report
    assert (report["security"]["basis"], list(report["gadgets"])) == ("proved", ["and", "refresh"])


def test_no_gadget_has_one_secret_on_both_sides():
    source = outputs("a & b ^ b & c ^ c & a", inputs="a b c", width=32)
    assert facts(source, random_cost=10_000, refresh="tight")["refreshes"] == 0


LARGE_FIELD = """
field big = 1 << 64 | 0x1b;
export fn f(secret a: big, secret b: big, public p: big) -> (o: big) { o = %s; }
"""


@pytest.mark.parametrize(
    ("expression", "refreshes"), [("a * b", 0), ("a * b + a * p", 0), ("a * (a + b)", 2)]
)
@pytest.mark.sampled(quick=1, more=2)
def test_a_product_in_a_large_field_is_one_gadget(expression, refreshes):
    built = build(LARGE_FIELD % expression)
    Bench(built).check("f")
    assert_verified(built)
    found = built.report["exports"]["f"]
    assert (found["bilinear_gadgets"], found["refreshes"]) == (1, refreshes)
    assert found["random_bytes"] == 4 * (2 + refreshes)


def test_a_wrong_packing_is_caught(monkeypatch):
    monkeypatch.setattr(fill._Filler, "_moved", lambda self, operand, _: self.value(operand))
    with pytest.raises(CheckError, match="packing into words changed"):
        build(FOUR, shares=3)


def layered(seed):
    """Rounds of ANDs of sums, of which only a few sums go on."""
    rng = random.Random(seed)
    width, names, lines = rng.choice([1, 3, 4, 8, 12, 16, 32]), list("abceghij"), []

    def some(terms):
        chosen = " ^ ".join(rng.sample(terms, rng.randint(1, min(3, len(terms)))))
        return rng.choice(["({})"] * 6 + ["(~({}))", "(({}) ^ p)", "(({}) <<< 1)"]).format(chosen)

    for layer in range(rng.randint(1, 3)):
        rng.shuffle(names)
        products = [f"m{layer}_{n}" for n in range(rng.randint(2, 9))]
        lines += (f"let {m} = {some(names[:4])} & {some(names[4:])};" for m in products)
        sums = [f"s{layer}_{n}" for n in range(rng.randint(1, 3))]
        for total in sums:
            terms = rng.sample(products, rng.randint(2, len(products)))
            lines.append(f"let {total} = {' ^ '.join(terms)};")
        names = sums + names[len(sums) :]
    lines.append(f"o = [{', '.join(names[:3])}];")
    return function("\n".join(lines), "a b c e g h i j p", width, results=3)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.sampled(quick=2, more=10)
def test_random_layers_are_right_and_verify(target, seed):
    choose = random.Random(seed).choice
    designs = [*(("isw", d) for d in (2, 2, 3, 4, 5)), ("gpss", 4), ("pini", 2), ("bbp", 3)]
    scheme, shares = choose([each for each in designs if each[0] in schemes_of(target)])
    options = {"blocks": choose([1, 1, 2, 3]), "random_cost": choose([20, 500])}
    built = build(layered(seed), target=target, scheme=scheme, shares=shares, **options)
    Bench(built).check("f")
    assert_verified(built)
