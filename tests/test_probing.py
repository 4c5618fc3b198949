"""The security claim, by exhaustion on machine code."""

import json
from functools import reduce
from operator import or_, xor

import pytest

from helpers.bench import Bench, build, xor_all
from helpers.probing import Experiment, packed
from helpers.sources import outputs

pytestmark = pytest.mark.usefixtures("as_written")


@pytest.mark.parametrize(
    ("source", "shares", "public", "flawed"),
    [
        (outputs("x & y", inputs="x y", width=1), 3, {}, False),
        (outputs("(x & y ^ x) & y", inputs="x y", width=1), 2, {}, False),
        (outputs("x & (x <<< 1)", inputs="x", width=2), 2, {}, True),
        (outputs("x ^ reverse(x)", inputs="x", width=4), 2, {}, False),
        (outputs("(x & p) & x", inputs="x p", width=1), 2, {"p": 1}, True),
        (outputs("(x & p) & x", inputs="x p", width=1), 3, {"p": 1}, True),
        (outputs("x & y", "x & (x ^ y)", inputs="x y", width=1), 3, {}, True),
    ],
)
@pytest.mark.sampled(quick=6)
def test_no_attack_remains_and_those_without_refreshes_are_found(
    target, source, shares, public, flawed
):
    assert not Experiment(build(source, target=target, shares=shares, refresh="auto")).leaks(public)
    assert (
        Experiment(build(source, target=target, shares=shares, refresh="none")).leaks(public)
        == flawed
    )


@pytest.mark.parametrize(("scheme", "shares"), [("pini", 2), ("pini", 3), ("bbp", 3), ("ti", 3)])
def test_other_schemes_have_their_order(target, scheme, shares):
    experiment = Experiment(
        build(outputs("x & ~x", inputs="x", width=1), target=target, scheme=scheme, shares=shares)
    )
    order = experiment.bench.report["security"]["order"]
    assert not experiment.leaks({}, order)
    assert experiment.leaks({}, order + 1)


@pytest.mark.parametrize("shares", [2, 4, 8, 16, 32])
@pytest.mark.not_on()
@pytest.mark.sampled(quick=3)
def test_packed_linear_code_keeps_each_share_in_its_lane(target, shares):
    """Changing one share of the inputs changes that lane of each register, and no other."""
    images = [(0x9E37 * bit + 5) % 65536 for bit in range(16)]
    expressions = (
        "(x <<< 3) ^ (y >> 5) ^ p",
        f"linear(x ^ y, {images}) & p",
        "~reverse(y) ^ (x << 1)",
    )
    source = outputs(*expressions, inputs="x y p", width=16)
    bench = Bench(build(source, target=target, scheme="bdf", shares=shares))
    hints = json.loads(bench.build.files["circuit.hints.json"])
    size, bits = hints["register_bits"] // 8, hints["register_bits"] // shares
    _, ports = bench.prepare("f")
    rng, trace = bench.rng(1), []
    registers = bench.vectors if size == 8 else bench.share_registers
    bench.watch("code", lambda *_: trace.extend(registers()))

    def run():
        trace.clear()
        assert bench.call("f", *ports, rng) == 0
        return trace.copy()

    run()  # so that what is left in the registers is the same from now on
    before = run()
    for share in range(shares):
        lane = ((1 << bits) - 1) << share * bits
        for name, port in zip("xy", ports[1:], strict=False):
            raw = bench.raw(name, port)
            noise = packed((bench.random.getrandbits(8 * size) & lane for _ in raw[::size]), size)
            bench.emulator.write(port, xor_all([raw, noise]))
        after = run()
        changed = reduce(or_, map(xor, before, after))
        assert changed and not changed & ~lane
        before = after
