"""Fewer ANDs, never more, and the same function."""

import json
import random

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build
from helpers.bit_programs import BitProgram
from helpers.edits import Edited
from helpers.sources import function, outputs
from maskc.verify.function import solver

GIFT = [1, 10, 4, 12, 6, 15, 3, 9, 2, 13, 11, 7, 5, 0, 8, 14]


def ands(built):
    export = built.report["exports"]["f"]
    return export["source_and_bits"], export["and_bits"]


def by_minterms(table):
    """An S-box on the words a to d, written as wastefully as can be."""
    terms = [
        " & ".join(name if x >> n & 1 else f"~{name}" for n, name in enumerate("abcd"))
        for x in range(16)
    ]
    return [
        " | ".join(t for t, y in zip(terms, table, strict=True) if y >> n & 1) for n in range(4)
    ]


@pytest.mark.parametrize(
    ("expressions", "before", "after"),
    [
        (["x & (y ^ y)"], 1, 0),
        (["(x ^ y) & ~(y ^ x)"], 1, 0),
        (["(x ^ y ^ z) & (z ^ x ^ y)"], 1, 0),
        (["x & y", "y & x", "~x & y", "x | y", "x & (x ^ y)"], 5, 1),
        (["x & y | ~x & z"], 3, 1),
        (["x & y | y & z | z & x"], 5, 1),
        (["x & y ^ x & z"], 2, 1),
        (["x & (x & y)"], 2, 1),
        (["x & y", "y & z", "z & x"], 3, 3),
        (["x & y & z"], 2, 2),
        (["x & y", "x & (y <<< 1)"], 2, 2),
    ],
    ids=str,
)
@pytest.mark.sampled(quick=1, more=2)
def test_what_is_saved(expressions, before, after):
    built = build(outputs(*expressions))
    assert ands(built) == (8 * before, 8 * after)
    assert built.report["exports"]["f"]["and_gadgets"] <= after
    Bench(built).check("f")
    assert_verified(built)


def test_an_and_with_a_public_value_does_not_become_a_gadget():
    built = build(outputs("x & p ^ y & p", "x & (p <<< 1) ^ y & p", "p & ~p", inputs="x y p"))
    assert ands(built) == (0, 0)
    Bench(built).check("f")


@pytest.mark.parametrize("width", [1, 32])
def test_an_s_box_is_synthesised_again(width):
    built = build(outputs(*by_minterms(GIFT), inputs="a b c d", width=width))
    assert ands(built)[1] == 4 * width
    size = -(-width // 8)
    for x in (0, 6, 11):
        given = {name: (x >> n & 1).to_bytes(size, "little") for n, name in enumerate("abcd")}
        found = maskc.run(built, given)["o"]
        assert sum((found[size * n] & 1) << n for n in range(4)) == GIFT[x]


def rounds_of_choices(count):
    body = f"""for i in 0..{count} {{ (x, y, z) = (z ^ (x & y | ~x & z) <<< 3 ^ i, x, y); }}
        o[0] = x;"""
    return function(body, width=32)


def test_simplified_rounds_stay_a_loop():
    short, long = (build(rounds_of_choices(n)).report["exports"]["f"] for n in (48, 96))
    assert (long["and_gadgets"], long["source_and_bits"]) == (96, 96 * 3 * 32)
    assert long["code_bytes"] - short["code_bytes"] <= 48 * 4  # the table of constants


def with_cones(built, change):
    edited = Edited(built)
    hints = json.loads(edited.files["circuit.hints.json"])
    for cone in hints["cones"]["f"]:
        change(cone)
    edited.files["circuit.hints.json"] = json.dumps(hints)
    return edited


@pytest.mark.thorough
def test_simplified_rounds_verify_by_their_hints_alone(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_TERMS", 0)
    built = build(rounds_of_choices(6), harden="none")
    assert_verified(built)
    with_cones(built, lambda cone: cone.update(roots=[])).finding("function", "z3", "unfinished")


def test_a_hint_cannot_excuse_wrong_code():
    right, wrong = (build(outputs(text)) for text in ("x & y | ~x & z", "x & y | ~x & ~z"))
    edited = Edited(wrong)
    hints = json.loads(wrong.files["circuit.hints.json"])
    [claimed] = hints["cones"]["f"]
    hints = json.loads(right.files["circuit.hints.json"])
    hints["cones"]["f"][0] |= {key: claimed[key] for key in ("products", "outputs")}
    edited.files["circuit.hints.json"] = json.dumps(hints)
    edited.finding("function")


@pytest.mark.parametrize(
    "change",
    [
        {"roots": [0]},
        {"roots": [10**6]},
        {"leaves": []},
        {"leaves": [[0, 0], [3, 9], [10**6, 0]]},
        {"products": [[1 << 99, 1]]},
        {"outputs": [1 << 99]},
        {"outputs": []},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=2, more=2)
def test_a_hint_that_makes_no_sense_is_passed_over(change):
    built = build(outputs("x & y | ~x & z", width=2), shares=1)
    assert with_cones(built, lambda cone: cone.update(change)).verify().passed


@pytest.mark.parametrize("seed", range(100, 125))
@pytest.mark.sampled(quick=5, more=6)
def test_random_logic_keeps_its_function_and_gains_no_and(seed):
    program = BitProgram(seed, boxes=random.Random(seed).choice([1, 2]), width=8)
    bench = Bench(build(program.text, shares=1))
    before, after = ands(bench.build)
    assert after <= before
    values, ports = bench.prepare("f")
    assert bench.call("f", *ports, bench.rng()) == 0
    assert bench.results("f", ports) == program.run(values)
