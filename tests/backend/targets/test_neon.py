"""What is particular to NEON: registers, lowering, aliases and the timing model."""

import random
import re
from collections import Counter

import pytest

import maskc
from helpers.bench import Bench, after, build
from helpers.sources import function, outputs
from maskc.backend.code import Op
from maskc.backend.halves import PAIR, cells
from maskc.backend.targets.neon.instructions import VECTORS
from maskc.backend.targets.neon.timing import CortexA8
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.vector.instructions import D, Q
from maskc.backend.targets.vector.registers import assign_registers
from maskc.choices import show_stage

ROWS, QUADS, DOUBLES = VECTORS.rows, VECTORS.quads, VECTORS.doubles


def mnemonics(source, **options):
    """Count the export's vector instructions, other than transfers, and check its result."""
    Bench(build(source, target="neon", **options)).check("f")
    program = after("allocate", source, target="neon", harden="none", **options)
    blocks = program.assigned["f"].values()
    names = (op.opcode.syntax.split()[0].split(".")[0] for ops in blocks for op in ops)
    return Counter(name for name in names if name[0] == "v" and name not in ("vld1", "vst1"))


@pytest.mark.parametrize(
    ("width", "options", "register", "blocks"),
    [
        (16, {"scheme": "gpss", "shares": 4}, "d", 1),
        (16, {"scheme": "gpss", "shares": 4, "blocks": 2}, "q", 2),
        (16, {"scheme": "gpss", "shares": 8}, "q", 1),
        (16, {"scheme": "bdf", "shares": 2, "blocks": 3}, "q", 4),
        (4, {"scheme": "bdf", "shares": 32}, "q", 1),
        (16, {"shares": 4}, "q", 8),
        (1, {"shares": 2, "blocks": 128}, "q", 128),
    ],
)
@pytest.mark.sampled(quick=4)
def test_what_a_register_holds(width, options, register, blocks):
    built = build(outputs("x & y", width=width), target="neon", harden="none", **options)
    assert set(re.findall(r"vand (\w)", built.files["circuit_kernel.S"])) == {register}
    assert built.report["blocks_per_pass"] == blocks
    Bench(built).check("f")


NIBBLES = [4 * (bit // 4) + (bit + 1) % 4 for bit in range(16)]
IN_LANES, BY_BLOCKS = {"scheme": "gpss", "shares": 4}, {"shares": 1}


@pytest.mark.parametrize(
    ("expression", "options", "expected"),
    [
        ("y <<< 3", BY_BLOCKS, {"vext": 1}),
        ("reverse(y)", BY_BLOCKS, {"vtbl": 2}),
        ("y <<< 8", IN_LANES, {"vrev16": 1}),
        ("y <<< 3", IN_LANES, {"vshl": 1, "vsri": 1}),
        ("y <<< 3", {"scheme": "gpss", "shares": 8}, {"vshl": 1, "vsra": 1}),
        ("y >> 3", IN_LANES, {"vshr": 1}),
        ("concat(y[0..4], z[0..12])", IN_LANES, {"vand": 1, "vsli": 1}),
        (f"permute(y, {NIBBLES})", IN_LANES, {"vshl": 1, "vshr": 1, "vbit": 1, "vmov": 1}),
    ],
)
@pytest.mark.sampled(quick=2, more=5)
def test_wiring_is_lowered_to_few_instructions(expression, options, expected):
    # The other outputs fix the layouts, or the wiring would move into encode.
    source = outputs("x ^ y", "y ^ z", "x ^ z", f"x ^ ({expression})", width=16)
    assert mnemonics(source, **options) == {**expected, "veor": 4}


@pytest.mark.parametrize("shares", [1, 2, 4, 8, 16, 32])
@pytest.mark.parametrize("width", [4, 16, 32, 64, 128, 200])
@pytest.mark.sampled(quick=2, more=1)
def test_every_kind_of_wiring_at_every_lane_width(width, shares):
    generator = random.Random(width + shares)
    amounts = {1, width // 2, width // 4, 3 * width // 4, width - 1, generator.randrange(width)}
    order = generator.sample(range(width), width)
    nibbles = [
        4 * n + bit for n in generator.sample(range(width // 4), width // 4) for bit in range(4)
    ]
    moves = [f"(y {op} {amount})" for amount in sorted(amounts) for op in ("<<<", "<<", ">>")]
    moves += [f"permute(y, {order})", f"permute(y, {nibbles})", "y"]
    source = outputs(*(f"x ^ {move}" for move in moves), inputs="x y", width=width)
    scheme, blocks = "bdf" if shares > 1 else "isw", generator.choice([1, 2, 16])
    Bench(build(source, target="neon", scheme=scheme, shares=shares, blocks=blocks)).check("f")


def test_more_halves_than_registers(monkeypatch):
    """Pairs whose halves are made far apart are spilled half written."""
    body = """
        let t: u16[40];
        for i in 0..40 { t[i] = (x <<< i % 16) ^ (y << i / 16) ^ i; }
        for i in 0..20 { o[i] = t[i] & (t[39 - i] ^ z); }"""
    monkeypatch.setattr("maskc.passes.regions._OUTER_LOOP", 10_000)
    built = build(function(body, width=16, results=20), target="neon", refresh="none", **IN_LANES)
    assert built.report["exports"]["f"]["paired_and_gadgets"] == 20
    assert "spill+" in built.files["circuit_kernel.S"]
    Bench(built).check("f")


def test_a_lone_value_moves_aside_when_no_q_register_is_free():
    ops = [Op(ROWS.fill[D], value, immediate=value) for value in range(31)]
    ops += [Op(VECTORS.store[D], None, (value,)) for value in range(1, 31, 2)]
    ops += [Op(ROWS.fill[Q], 40 | PAIR, immediate=40), Op(VECTORS.store[Q], None, (40 | PAIR,))]
    ops += [Op(VECTORS.store[D], None, (value,)) for value in range(0, 31, 2)]
    held, stored = {}, []
    assigned = assign_registers(VECTORS, ops)
    for op in assigned:
        if op.result is None:
            stored += [held[cell] for cell in cells(op.sources[0])]
        else:
            value = held[op.sources[0]] if op.opcode is VECTORS.copy else op.immediate
            held.update(dict.fromkeys(cells(op.result), value))
    assert stored == [*range(1, 31, 2), 40, 40, *range(0, 31, 2)]
    assert len(assigned) == len(ops) + 1


def xor(result, first=15, second=15):
    return Op(ROWS.xor[Q], QUADS[result], (QUADS[first], QUADS[second]))


def turn(result, source=15):
    return Op(ROWS.rotate_bytes[Q], QUADS[result], (QUADS[source],), 2)


def load(result, base=0):
    return Op(VECTORS.load[Q], QUADS[result], (base,), writeback=True)


@pytest.mark.parametrize(
    ("ops", "cycles"),
    [
        ([xor(0), xor(1), xor(2)], 3),  # one data instruction a cycle
        ([xor(0), xor(1, 0), xor(2, 1)], 5),  # made in N3, needed in N2
        ([load(0), xor(1, 0), load(2), xor(3, 2)], 2),  # a load is in time for its partner
        ([xor(0), turn(1, 0)], 5),  # a permute reads in N1, and takes two cycles on Q
        ([xor(0), turn(1), xor(2)], 2),  # it pairs in its first cycle and in its last
        ([turn(1), xor(0), xor(2)], 3),
        ([xor(0), Op(ROWS.xor[D], DOUBLES[4], (DOUBLES[1], DOUBLES[9]))], 3),  # d1 is in q0
        ([Op(ROWS.add_right[16][Q], QUADS[0], (QUADS[0], QUADS[1]), 4), xor(2, 0)], 6),
        ([Op(thumb.ADDW, 1, (0,), 16), load(0, base=1)], 3),  # made in E2, needed in E1
    ],
)
def test_the_timing_model_on_the_manual_s_rules(ops, cycles):
    assert CortexA8().run(CortexA8.start, ops, taken=False)[0] == cycles


@pytest.mark.thorough
def test_interleaving_fills_the_data_pipe(monkeypatch):
    def measure():
        built = build("aes_sbox", target="neon", shares=4, blocks=128, harden="none")
        text = built.files["aes_sbox_kernel.S"].split("aes_sbox_x_refresh")[0]
        work = len(re.findall(r"^ +v(?:eor|and|mvn)", text, re.M))
        return work / built.report["exports"]["sbox"]["cycles"], text.count("spill+")

    busy, spills = measure()
    monkeypatch.setattr("maskc.backend.targets.vector.schedule._WINDOWS", (1,))
    idle, unscheduled_spills = measure()
    assert busy > 0.8 > 0.65 > idle
    assert spills == unscheduled_spills


@pytest.mark.parametrize("stage", ["pairs", "shares", "select", "schedule", "allocate"])
def test_stages_print(stage):
    circuit = maskc.parse(outputs("x & y", "(y ^ (z << 1)) & z", width=16))
    text = show_stage(circuit, maskc.Options(target="neon", refresh="none", **IN_LANES), stage)
    assert "paired with" in text
