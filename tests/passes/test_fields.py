"""What products in a field become, and whether that hides the secrets."""

import re
from functools import reduce
from itertools import combinations
from operator import xor

import numpy as np
import pytest

import maskc
from helpers.bench import build
from helpers.fields import in_field, times
from maskc.logic.binary_fields import carryless_product
from maskc.security.gadgets.separate import Supply, isw_and, sech


def facts(source, **options):
    return build(source, **{"target": "neon", "harden": "none"} | options).report["exports"]["f"]


def instructions(source, pattern, **options):
    built = build(source, **{"target": "neon", "harden": "none"} | options)
    return len(re.findall(rf"^ +{pattern}", built.files["circuit_kernel.S"], re.M))


def test_squares_and_constant_or_public_factors_need_no_gadget(target):
    found = facts(in_field("7 * x ** 16 + y * p + 1", public="p"), target=target)
    assert (found["and_gadgets"], found["random_bytes"]) == (0, 0)


def test_each_field_has_its_instructions():
    small, large = in_field("x * y", 0x13), in_field("x * y")
    assert [instructions(small, name) for name in ("vmul.p8", "vmull", "vtbl")] == [4, 0, 4]
    assert [instructions(large, name) for name in ("vmul.p8", "vmull.p8", "vtbl")] == [2, 8, 0]
    assert instructions(large, "vmul|vtbl", scheme="pini") == 0


@pytest.mark.parametrize(("modulus", "ands"), [(0x7, 3), (0x13, 9), (0x11B, 27)])
def test_boolean_gates_follow_karatsuba(modulus, ands):
    assert facts(in_field("x * y", modulus), target="cortex-m4", shares=1)["and_gadgets"] == ands


def test_a_sum_of_products_is_reduced_once_with_wide_randoms():
    once = in_field("x * y + permute(x, [0; 16]) * y ** 2 + x")
    twice = in_field("x * y + (permute(x, [0; 16]) * y ** 2) ** 2")
    assert [instructions(each, "vmovn") for each in (once, twice)] == [4, 8]
    assert facts(once)["random_bytes"] == 2 * 16 * 2  # two bytes for each element of each product


@pytest.mark.parametrize(
    ("expression", "policy", "refreshes"),
    [
        ("x * y", "typed", 0),
        ("x * x ** 2", "typed", 1),
        ("x * (y + x)", "typed", 1),
        ("x * (y * x)", "typed", 0),
        ("x * (x * p)", "typed", 1),
        ("x * x", "auto", 1),
        ("x * y", "every", 2),
    ],
)
def test_refreshes(expression, policy, refreshes):
    """Sixteen elements take two gadgets, which share a refresh under the typed rule."""
    assert (
        facts(in_field(expression, public="p"), refresh=policy, quadratic="refresh")["refreshes"]
        == refreshes
    )


@pytest.mark.parametrize("shares", [2, 3, 8])
@pytest.mark.parametrize("modulus", [0x13, 0x11B])
@pytest.mark.sampled(quick=3, more=2)
def test_auto_takes_the_cheaper_of_sech_and_a_refresh(modulus, shares):
    source = in_field("(x ** 2 + 3 * x) * x", modulus)
    auto, refreshed, forced = (
        facts(source, shares=shares, quadratic=way) for way in ("auto", "refresh", "sech")
    )
    assert (refreshed["refreshes"], refreshed["sech_gadgets"]) == (1, 0)
    assert (forced["refreshes"], forced["sech_gadgets"]) == (0, forced["and_gadgets"])
    cheaper = forced["cost"] < refreshed["cost"]
    assert auto == (forced if cheaper else refreshed)
    assert cheaper == ((modulus, shares) == (0x13, 2))


@pytest.mark.parametrize(
    ("expression", "options", "message"),
    [
        ("x * y", {"refresh": "tight"}, "no tight rule"),
        ("x * (x + y)", {"quadratic": "sech"}, "finds no product"),
        ("x * (x + 1)", {"quadratic": "sech"}, "finds no product"),
        ("x * reverse(x)", {"quadratic": "sech"}, "finds no product"),
        ("x * x ** 2", {"quadratic": "sech", "target": "cortex-m4"}, "finds no product"),
        ("x * x ** 2", {"quadratic": "sech", "scheme": "pini"}, "finds no product"),
    ],
)
def test_refusals(expression, options, message):
    with pytest.raises(maskc.MaskcError, match=message):
        facts(in_field(expression), **options)


SQUARE, DOUBLE = (0, 1, 3, 2), (0, 2, 3, 1)


class Wire:
    """A wire's value in GF(4) for all secrets, sharings and random values at once."""

    def __init__(self, values, table, images, seen):
        self.values, self._table, self._images, self._seen = values, table, images, seen
        seen.append(values)

    def _made(self, values):
        return Wire(values, self._table, self._images, self._seen)

    def __xor__(self, other):
        return self._made(self.values ^ other.values)

    def __and__(self, other):
        return self._made(self._table[self.values, other.values])

    def mapped(self):
        return self._made(self._images[self.values])


def leaks(gadget, shares, multiply, random_sizes, linear=SQUARE):
    """Whether some shares - 1 wires of a gadget on one sharing depend on its secret."""
    sizes = [4] * shares + random_sizes
    secret, *axes = (axis.reshape(4, -1) for axis in np.indices(sizes, np.uint8))
    table = np.array([[multiply(x, y) for y in range(4)] for x in range(4)], np.uint8)
    seen, images = [], np.array(linear, np.uint8)
    first = reduce(xor, axes[: shares - 1], secret)
    wires = iter([Wire(values, table, images, seen) for values in (first, *axes)])
    operand = [next(wires) for _ in range(shares)]
    result = reduce(xor, (each.values for each in gadget(operand, Supply(wires.__next__))))
    assert (result == table[secret, images[secret]]).all()
    for probes in combinations(seen, shares - 1):
        joint = reduce(lambda total, probe: 8 * total + probe, probes)
        if len({np.bincount(case, minlength=64).tobytes() for case in joint}) > 1:
            return True
    return False


def reduced(x, y):
    return times(x, y, 7)


@pytest.mark.parametrize("shares", [2, 3])
def test_sech_hides_what_plain_isw_shows(shares):
    def unrefreshed(x, supply):
        return isw_and(x, [share.mapped() for share in x], supply)

    pairs = shares * (shares - 1) // 2
    assert not leaks(sech, shares, reduced, [4, 4] * pairs)
    assert leaks(unrefreshed, shares, reduced, [4] * pairs)


def test_an_unreduced_product_needs_randoms_as_wide():
    assert not leaks(sech, 2, carryless_product, [8, 4], DOUBLE)
    assert leaks(sech, 2, carryless_product, [4, 4], DOUBLE)
