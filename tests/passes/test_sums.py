"""Sums on machine code: long carries, and what they cost."""

import operator
from itertools import product

import pytest

import maskc
from helpers.bench import assert_verified, build
from helpers.sources import function, outputs
from maskc.machine.emulator.device import Device
from maskc.passes.arithmetic import carry_save
from maskc.support.errors import CheckError

SCHEMES = [("isw", 3), ("pini", 2), ("bbp", 3), ("bcpz", 4), ("ti", 3), ("bdf", 8), ("gpss", 4)]


def gadgets(source, **options):
    return build(source, scheme="pini", **options).report["exports"]["f"]["and_gadgets"]


def check_long_carries(width, **options):
    source = f"""export fn f(secret a: u{width}, secret b: u{width}, public p: u{width})
        -> (sums: u{width}[4], flags: u1[3]) {{
        sums = [a + b, a - b, a + p + 1, select(b < a, p + p, b)];
        flags = reveal([a == b, a <= p, p > 1]);
    }}"""
    built, size, ones = build(source, **options), -(-width // 8), (1 << width) - 1
    device, blocks = Device(built), built.report["blocks"]
    for a, b in product((0, 1, ones >> 1, ones), (1, ones ^ ones >> 1, ones)):
        inputs = {"a": a, "b": b, "p": b}
        got = device.run({n: blocks * v.to_bytes(size, "little") for n, v in inputs.items()}, "f")
        sums = (a + b, a - b, a + b + 1, b + b if b < a else b)
        assert got["sums"] == blocks * b"".join((s & ones).to_bytes(size, "little") for s in sums)
        assert got["flags"] == blocks * bytes([a == b, a <= b, b > 1])
    assert_verified(built)


@pytest.mark.parametrize(("scheme", "shares"), SCHEMES)
@pytest.mark.sampled(quick=0, more=3)
def test_long_carries(target, scheme, shares):
    check_long_carries(32, target=target, scheme=scheme, shares=shares)


@pytest.mark.parametrize(
    ("width", "options"),
    [
        *((width, {}) for width in (1, 2, 13, 64, 100)),
        (32, {"blocks": 4}),
        (8, {"blocks": 32}),
        (16, {"shares": 1}),
        (16, {"harden": "strict"}),
        (16, {"harden": "precharge"}),
        (16, {"optimize": "size", "shares": 6}),
        (16, {"rng": "stm32f4"}),
        (16, {"target": "neon", "scheme": "bdf", "shares": 32}),
    ],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=1)
def test_other_widths_and_options(width, options):
    check_long_carries(width, **{"scheme": "auto"} | options)


def test_a_further_term_takes_one_and():
    sums = "x + y", "x + y + z", "x + y - z", "x - (y + z) + (x <<< 1)"
    assert [gadgets(outputs(each, width=32)) for each in sums] == [7, 8, 8, 9]


def test_a_sum_that_two_sums_read_is_not_added_up():
    body = "let t = x + y + z; o = [t + (x <<< 1), 0]; o[1] = t + o[0];"
    assert gadgets(function(body, width=32, results=2)) == 3 + 2 * 7


def test_the_adder_follows_the_price_of_an_and():
    source = outputs("x + y", width=32)
    assert (gadgets(source), gadgets(source, random_cost=500)) == (7, 6)


@pytest.mark.thorough
def test_independent_additions_go_side_by_side():
    source = "export fn f(secret a: u32[4], secret b: u32[4]) -> (y: u32[4]) { y = a + b; }"
    assert gadgets(source) == 15
    assert [gadgets(outputs("x + y", width=32), blocks=n) for n in (2, 4, 32)] == [11, 15, 31]


def test_the_processor_adds_public_words():
    source = (
        "export fn f(secret x: u32, public p: u32, public q: u32) -> (y: u32) { y = p + x - q; }"
    )
    built = build(source, scheme="pini")
    assert built.report["exports"]["f"]["and_gadgets"] == 6  # the first is with a public word
    assert built.files["circuit_kernel.S"].count("add.w r") >= 1
    inputs = {"x": bytes(4), "p": b"\xff" * 4, "q": b"\xfe" + b"\xff" * 3}
    assert maskc.run(built, inputs) == {"y": b"\1\0\0\0"}
    assert_verified(built)


def test_a_choice_spreads_its_bit_by_doubling():
    built = build(outputs("select(z[0], x, y)", width=32), harden="none")
    assert built.report["exports"]["f"]["instructions"] < 90


def test_a_lost_one_is_caught_while_compiling(monkeypatch):
    def negated(total):
        return total._replace(terms=tuple(map(operator.invert, total.terms)))

    monkeypatch.setattr(carry_save._Sum, "__neg__", negated)
    with pytest.raises(CheckError, match="changed the output"):
        build(outputs("x - y"))
