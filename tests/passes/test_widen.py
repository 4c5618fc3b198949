"""One-bit gates fill registers: by blocks, and else side by side."""

import random
from dataclasses import replace

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build
from helpers.bit_programs import BitProgram
from maskc.options import SHARE_COUNTS, schemes_of
from maskc.passes.gates.cells import Cell
from maskc.passes.gates.widen import _in_order
from maskc.passes.shares import stages


def bits(body, size=32, results=32):
    ports = f"secret x: u{size}, secret y: u{size}"
    return f"export fn f({ports}) -> (o: u{results}) {{\n{body}\n}}"


def cost(source, **options):
    return build(source, **options).report["exports"]["f"]


INDEPENDENT = bits("\n".join(f"o[{n}] = x[{n}] & y[{(5 * n + 1) % 32}];" for n in range(32)))


@pytest.mark.parametrize(("blocks", "gadgets"), [(1, 1), (2, 2), (3, 4), (8, 8), (32, 32)])
@pytest.mark.sampled(quick=3)
def test_blocks_come_first_and_ands_take_the_rest(blocks, gadgets):
    built = build(INDEPENDENT, blocks=blocks)
    assert built.report["exports"]["f"]["and_gadgets"] == gadgets
    assert built.report["blocks_per_pass"] >= blocks
    Bench(built).check("f")


@pytest.mark.thorough
def test_ands_that_share_a_word_are_refreshed_as_one():
    """No AND alone has related operands, but one probe sees x[1] on both sides of the word."""
    source = bits("\n".join(f"o[{n}] = x[{n}] & x[{n + 1}];" for n in range(4)), results=4)
    packed, apart = (build(source, shares=3, blocks=blocks) for blocks in (1, 32))
    figures = [b.report["exports"]["f"] for b in (packed, apart)]
    assert [(each["and_gadgets"], each["refreshes"]) for each in figures] == [(1, 1), (4, 0)]
    assert_verified(packed)


def test_like_s_boxes_run_as_one():
    def boxes(count):
        calls = (f"o[{8 * n}..{8 * n + 8}] = box(x[{8 * n}..{8 * n + 8}]);" for n in range(count))
        return """import sub_planes from "aes_sbox";
            fn box(x: u8) -> u8 { return join(sub_planes(split(x, 1))); }""" + bits(
            "\n".join(calls), 8 * count, 8 * count
        )

    def flat(source):
        """Compile the source as if it were a netlist, with no call that could be shared."""
        circuit = maskc.parse(source)
        exports = {"f": replace(circuit.exports["f"], scopes=())}
        return maskc.compile(replace(circuit, exports=exports), maskc.Options(harden="none"))

    one, many = (flat(boxes(count)) for count in (1, 24))
    Bench(many).check("f")
    assert many.report["exports"]["f"]["and_gadgets"] == 32
    assert many.report["exports"]["f"]["cycles"] < 2 * one.report["exports"]["f"]["cycles"]


def test_rounds_of_single_bits_stay_a_loop():
    def rounds(count):
        step = "\n".join(f"t[{n}] = x[{n}] & x[{(n + 3) % 16}] ^ y[{n}];" for n in range(16))
        body = f"for i in 0..{count} {{ let t: u16; {step} x = t; x[0] ^= i / 3 % 2; }} o = x;"
        return cost(bits(body, 16, 16))

    short, long = rounds(12), rounds(24)
    assert long["and_gadgets"] == 24
    assert long["code_bytes"] - short["code_bytes"] <= 12 * 4  # the table of constants


def test_groups_that_wait_for_each_other_are_split():
    cells = [Cell((), False, 1), *(Cell((0, n), False, 2) for n in (0, 1, 0, 3))]
    order = [cell for group in _in_order(cells, [[1, 4], [2, 3]]) for cell in group]
    assert sorted(order) == [1, 2, 3, 4]
    assert order.index(1) < order.index(2) and order.index(3) < order.index(4)


@pytest.mark.parametrize("seed", range(14))
@pytest.mark.sampled(quick=0, more=3)
def test_random_logic(target, seed, monkeypatch):
    choose = random.Random(seed).choice
    if seed % 2:
        monkeypatch.setattr(stages, "_LONGEST_STAGE", 7)
    schemes = schemes_of(target)[:7]
    program, scheme = BitProgram(seed, choose([2, 5, 9])), schemes[seed % len(schemes)]
    shares = choose([count for count in SHARE_COUNTS[scheme] if 1 < count < 5])
    options = {"scheme": scheme, "shares": shares, "blocks": choose([1, 1, 2, 5])}
    bench = Bench(build(program.text, target=target, **options))
    values, ports = bench.prepare("f")
    assert bench.call("f", *ports, bench.rng()) == 0
    assert bench.results("f", ports) == bench.by_blocks(values, program.run)
    if seed % 3 == 0:
        assert_verified(bench.build)
