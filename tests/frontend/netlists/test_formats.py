import gzip
import random
import re
import subprocess
from itertools import product
from pathlib import Path

import pytest

import maskc
from helpers import netlists
from helpers.netlists import (
    SUMS,
    ands_of,
    cell,
    each_adder,
    export_of,
    module,
    needs_yosys,
    table_of,
    yosys_json,
)
from maskc.machine.emulator.device import Device


@each_adder
def test_the_machine_code_adds(text):
    circuit = maskc.parse(text)
    device = Device(maskc.compile(circuit))
    assert table_of(circuit, lambda inputs: device.run(inputs, None)) == SUMS
    assert list(circuit.ports) in (["a", "b", "s"], ["in0", "in1", "out0"])
    assert all(port.secret for port in circuit.ports.values())


@each_adder
def test_every_and_has_a_place_of_its_own(text):
    one_line = text.replace("\n", " ") if text.startswith("{") else text
    spans = [node.span for node in ands_of(maskc.parse(one_line))]
    assert len(set(spans)) == len(spans) > 1


@each_adder
def test_a_file_reads_the_same_however_it_was_saved(text, tmp_path):
    untidy = text.replace(" ", " \t").replace("\n", " \n\n").rstrip()
    if not text.startswith("{"):
        untidy = ("//" if text.startswith("//") else "#") + " 加法器, сумма\n" + untidy
    saved = [
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        gzip.compress(untidy.encode("utf-16")),
    ]
    for data in saved:
        (path := tmp_path / 'my adder\'s "file"; 1.dat').write_bytes(data)
        assert table_of(maskc.load(path)) == SUMS


@pytest.mark.parametrize("name", ["slp", "peralta", "compress", "bristol", "old-bristol", "blif"])
def test_gates_and_keywords_in_either_case(name):
    text = netlists.ADDERS[name]
    assert table_of(maskc.parse(text.upper())) == SUMS
    assert name == "blif" or table_of(maskc.parse(text.lower())) == SUMS  # pins keep their case


def test_the_third_line_tells_the_bristol_formats_apart():
    old = maskc.parse("1 5\n2 2 1\n\n2 1 0 3 4 AND\n")
    fashion = maskc.parse("1 4\n2 2 1\n1 1\n\n2 1 0 2 3 AND\n")
    assert [port.width for port in old.ports.values()] == [2, 2, 1]
    assert [port.width for port in fashion.ports.values()] == [2, 1, 1]
    assert list(maskc.parse("1 3\n2 0 1\n2 1 0 1 2 AND").ports) == ["in0", "out0"]


def test_in_usuba_element_0_is_the_top_bit():
    assert table_of(maskc.parse(netlists.USUBA)) == [2, 1, 3, 0, 0, 1, 1, 2]
    plain = maskc.parse(netlists.USUBA, reverse=["x", "y"])
    device = Device(maskc.compile(plain))
    assert table_of(plain, lambda inputs: device.run(inputs, None)) == [1, 0, 3, 2, 2, 2, 0, 1]


def test_top_chooses_a_module_a_model_or_a_table():
    for text in (netlists.BLIF, netlists.JSON):
        assert list(maskc.parse(text, top="half").ports) == ["x", "y", "sum", "carry"]
    two = netlists.USUBA + "table flip (p : v1) returns (q : v1) { 1, 0 }"
    assert table_of(maskc.parse(two, top="flip")) == [1, 0]


def test_the_top_attribute_settles_a_tie():
    first, second = (module({"x": [2]}, {name: [2]}) for name in "pq")
    text = yosys_json(first=first, second=second | {"attributes": {"top": "0001"}})
    assert list(maskc.parse(text).ports) == ["x", "q"]


CELLS = {
    "BUF": ("A", 0, lambda a: a),
    "NOT": ("A", 0, lambda a: not a),
    "XOR": ("AB", 0, lambda a, b: a != b),
    "XNOR": ("AB", 0, lambda a, b: a == b),
    "AND": ("AB", 1, lambda a, b: a and b),
    "NAND": ("AB", 1, lambda a, b: not (a and b)),
    "OR": ("AB", 1, lambda a, b: a or b),
    "NOR": ("AB", 1, lambda a, b: not (a or b)),
    "ANDNOT": ("AB", 1, lambda a, b: a and not b),
    "ORNOT": ("AB", 1, lambda a, b: a or not b),
    "MUX": ("ABS", 1, lambda a, b, s: b if s else a),
    "NMUX": ("ABS", 1, lambda a, b, s: not (b if s else a)),
    "AOI3": ("ABC", 2, lambda a, b, c: not ((a and b) or c)),
    "OAI3": ("ABC", 2, lambda a, b, c: not ((a or b) and c)),
    "AOI4": ("ABCD", 3, lambda a, b, c, d: not ((a and b) or (c and d))),
    "OAI4": ("ABCD", 3, lambda a, b, c, d: not ((a or b) and (c or d))),
    "MUX4": ("ABCDST", 3, lambda *x: x[x[4] + 2 * x[5]]),
    "MUX8": ("ABCDEFGHSTU", 7, lambda *x: x[x[8] + 2 * x[9] + 4 * x[10]]),
    "MUX16": ("ABCDEFGHIJKLMNOPSTUV", 15, lambda *x: x[x[16] + 2 * x[17] + 4 * x[18] + 8 * x[19]]),
}


@pytest.mark.parametrize("name", CELLS)
def test_yosys_cell(name):
    pins, ands, function = CELLS[name]
    nets = {pin: net for net, pin in enumerate(pins, 3)}
    gate = cell(f"$_{name}_", Y=2, **nets)
    circuit = maskc.parse(yosys_json(m=module({"x": list(nets.values())}, {"y": [2]}, gate)))
    assert len(ands_of(circuit)) == ands
    values = range(1 << len(pins))
    for value in random.Random(1).sample(values, min(len(values), 64)):
        found = maskc.evaluate(circuit, {"x": value.to_bytes(circuit.ports["x"].bytes, "little")})
        assert found["y"][0] == function(*(value >> n & 1 for n in range(len(pins))))


@needs_yosys
@pytest.mark.parametrize(
    "writer", ["write_json", "write_json -aig", "write_blif", "write_verilog -noexpr"]
)
@pytest.mark.parametrize("split", ["", "splitnets -ports;"])
def test_what_yosys_writes(writer, split):
    script = f"synth -flatten -noabc -top adder; {split} {writer}"
    command = ["yosys", "-q", "-f", "verilog", "-p", script, "-"]
    text = subprocess.check_output(command, input=netlists.VERILOG, text=True)
    circuit = maskc.parse(text)
    assert (sorted(circuit.ports), table_of(circuit)) == (["a", "b", "s"], SUMS)


def test_a_name_in_json_is_no_comment():
    text = yosys_json(m=module({"/*": [2]}, {"*/": [2]})).replace("[", "[ /* 0 */")
    assert table_of(maskc.parse(text)) == [0, 1]


@needs_yosys
def test_the_first_of_overlapping_cases_counts():
    circuit = maskc.parse(
        """module m(input [1:0] a, output reg [1:0] y);
           always @* (* parallel_case *) casez (a) 2'b?1: y = 1; 2'b1?: y = 2; default: y = 0;
           endcase endmodule"""
    )
    assert table_of(circuit) == [0, 1, 2, 1]


def test_yosys_lookup_table_and_outputs_without_gates():
    lut = {"type": "$lut", "parameters": {"LUT": "0100"}, "connections": {"A": [2, 3], "Y": [4]}}
    text = yosys_json(m=module({"x": [2, 3]}, {"y": [4, "1", 2, 4, "0"]}, lut))
    assert table_of(maskc.parse(text)) == [0b00010, 0b00110, 0b01011, 0b00110]


def cover(inputs, cubes, value=1):
    wires = " ".join(f"x[{n}]" for n in range(inputs))
    rows = "".join(f"{cube} {value}\n" for cube in cubes)
    return maskc.parse(f".model m\n.inputs {wires}\n.outputs y\n.names {wires} y\n{rows}.end")


def minterms(inputs, table):
    return [f"{x:0{inputs}b}"[::-1] for x, value in enumerate(table) if value]


def test_every_cover_of_three_inputs():
    for table in product((0, 1), repeat=8):
        monomials = (m for m in range(8) if sum(table[x] for x in range(8) if x & m == x) % 2)
        degree = max((m.bit_count() for m in monomials), default=0)
        circuit = cover(3, minterms(3, table))
        assert table_of(circuit) == list(table)
        assert len(ands_of(circuit)) in ([0], [0], [1], [2, 3])[degree]


def test_a_wide_sum_takes_no_and():
    parity = [x.bit_count() % 2 for x in range(1 << 9)]
    circuit = cover(9, minterms(9, parity))
    assert (table_of(circuit), ands_of(circuit)) == (parity, [])


@pytest.mark.parametrize(("inputs", "value"), [(4, 1), (6, 0), (9, 1), (9, 0)])
def test_a_wide_cover(inputs, value):
    rng = random.Random(inputs)
    cubes = ["".join(rng.choices("01--", k=inputs)) for _ in range(inputs)]
    pattern = "|".join(cubes).replace("-", ".")
    covered = (bool(re.match(pattern, row)) for row in minterms(inputs, [1] * (1 << inputs)))
    assert table_of(cover(inputs, cubes, value)) == [int(hit == value) for hit in covered]


def test_gates_keep_their_order_where_it_is_valid():
    lines = [node.span.line for node in export_of(maskc.parse(netlists.OLD_BRISTOL)).nodes[2:]]
    assert lines == [4, 5, 6, 7, 9, 10, 8]


@pytest.mark.thorough
def test_a_deep_netlist_listed_backwards():
    depth = 20_001
    gates = "".join(f"2 1 0 {n} {n + 1} XOR\n" for n in range(depth, 0, -1))
    circuit = maskc.parse(f"{depth} {depth + 2}\n1 2\n1 1\n{gates}")
    assert maskc.evaluate(circuit, {"in0": b"\x01"}) == {"out0": b"\x01"}


def test_a_deep_hierarchy():
    model = ".model m{}\n.inputs x\n.outputs y\n{}\n.end\n"
    text = "".join(model.format(n, f".subckt m{n + 1} x=x y=y") for n in range(2000))
    assert table_of(maskc.parse(text + model.format(2000, ".names x y\n0 1"))) == [1, 0]


@needs_yosys
def test_verilog_arithmetic_and_its_lines():
    circuit = maskc.parse(
        """module m(input logic signed [2:0] a, input logic signed [1:0] b, output logic [4:0] y);
           always_comb y[3:0] = a - b;
           assign y[4] = a < b && a[0];
           endmodule"""
    )
    pairs = [(a, b) for b in (0, 1, -2, -1) for a in (0, 1, 2, 3, -4, -3, -2, -1)]
    assert table_of(circuit) == [(a - b) % 16 + 16 * (a < b and a % 2) for a, b in pairs]
    assert {node.span.line for node in ands_of(circuit)} >= {2, 3}
    assert len(ands_of(maskc.parse(netlists.VERILOG))) == 2


@needs_yosys
def test_verilog_includes_from_its_own_folder(tmp_path):
    (folder := tmp_path / 'a "b"; c').mkdir()
    (folder / "parts.vh").write_text(netlists.VERILOG)
    (folder / "-top.v").write_text('`include "parts.vh"\n')
    assert table_of(maskc.load(folder / "-top.v")) == SUMS


def test_the_examples_of_the_manual():
    page = (Path(__file__).parents[3] / "docs" / "netlists.md").read_text(encoding="utf-8")
    slp, program, table = (
        code for kind, code in re.findall(r"```(\w*)\n(.*?)```", page, re.S) if not kind
    )
    assert table_of(maskc.parse(slp)) == [(x & x >> 3 ^ x >> 1) & 1 for x in range(16)]
    assert table_of(maskc.parse(program)) == [0, 0, 0, 1, 1, 1, 1, 0]
    assert table_of(maskc.parse(table, reverse=["a", "out"]))[:4] == [12, 5, 6, 11]
