"""`lookup` and `assert`, from source to machine code. `§` marks where a caret must point."""

import json
import random
import subprocess
import sys

import pytest

import maskc
from helpers.bench import build
from maskc.frontend import table_cache as table_book
from maskc.ir.circuit import Gate

PRESENT = [int(digit, 16) for digit in "c56b90ad3ef84712"]
TABLE = f"const S: u4[16] = {PRESENT};\n"
LAYER = TABLE + "export fn f(secret x: u64) -> (y: u64) { y = join(lookup(split(x, 4), S)); }\n"
ALL_NIBBLES = {"x": bytes.fromhex("1032547698badcfe")}
SUBSTITUTED = {"y": bytes.fromhex("5cb609dae38f7421")}
EXPORT = "export fn f(secret x: u4, public p: u4, secret w: u9) -> (y: u4) { %s }\n"
VALID = EXPORT % "y = x;"


def ands(circuit):
    return [node for node in circuit.exports["f"].nodes if node.gate is Gate.AND]


def command(*arguments):
    line = [sys.executable, "-m", "maskc", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False)


@pytest.fixture
def no_synthesis(monkeypatch):
    monkeypatch.setattr(table_book, "synthesise", lambda *_: pytest.fail("a table was searched"))


@pytest.mark.parametrize("shares", [2, 3])
def test_machine_code_gives_the_table(target, shares):
    built = build(LAYER, target=target, shares=shares)
    assert maskc.run(built, ALL_NIBBLES) == SUBSTITUTED
    assert built.report["exports"]["f"]["and_gadgets"] == 3  # two of the four share a word


def test_the_report_counts_each_table_once():
    source = TABLE + EXPORT % "y = lookup(lookup(x, S), S) ^ lookup(p, S);"
    place = {"file": "circuit.mc", "line": 2, "column": 79}
    figures = {"input_bits": 4, "output_bits": 4, "ands": 4, "minimal": True}
    assert build(source).report["tables"] == [place | figures]
    assert build(source).report["exports"]["f"]["and_gadgets"] == 6


def test_each_and_is_a_site_of_its_own_in_every_iteration():
    circuit = maskc.parse(TABLE + EXPORT % "y = x; for i in 0..3 { y = lookup(y, S); }")
    spans = [node.span for node in ands(circuit)]
    assert len(set(spans)) == 4 and spans == spans[:4] * 3


@pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (2, 64), (3, 2), (4, 11)])
def test_nested_arrays_and_other_widths(inputs, outputs):
    generator, count, size = random.Random(inputs), 1 << inputs, -(-outputs // 8)
    table = [generator.getrandbits(outputs) for _ in range(count)]
    shape = f"[2][{count // 2}]"
    circuit = maskc.parse(f"""
        const T: u{outputs}[{count}] = {table};
        export fn f(secret x: u{inputs}{shape}) -> (y: u{outputs}{shape}) {{
            y = lookup(x, T);
        }}""")
    expected = b"".join(entry.to_bytes(size, "little") for entry in table)
    assert maskc.evaluate(circuit, {"x": bytes(range(count))}) == {"y": expected}
    assert all(node.width == count for node in ands(circuit))


@pytest.mark.parametrize("table", [[5] * 16, [x ^ x >> 1 ^ 9 for x in range(16)], list(range(16))])
def test_affine_tables_of_ints_cost_no_gadget(table):
    built = build(f"export fn f(secret x: u4[16]) -> (y: u4[16]) {{ y = lookup(x, {table}); }}")
    assert maskc.run(built, {"x": bytes(range(16))}) == {"y": bytes(table)}
    assert (built.report["tables"][0]["ands"], built.report["tables"][0]["minimal"]) == (0, True)


def test_constants_among_the_indices():
    circuit = maskc.parse(TABLE + EXPORT % "let t = lookup([x, 3], S); y = t[0] ^ t[1];")
    inputs = {"x": b"\x07", "p": b"\0", "w": b"\0\0"}
    assert maskc.evaluate(circuit, inputs) == {"y": bytes([PRESENT[7] ^ PRESENT[3]])}


def test_only_what_is_compiled_is_searched(no_synthesis):
    circuit = maskc.parse(f"""{TABLE}
        const K = lookup([1, 2], S);
        fn unused(x: u4) -> u4 {{ return lookup(x, S); }}
        fn asserted(x: u4) -> u4 {{ return lookup(x, S); }}
        assert asserted == S;
        export fn f(secret x: u4) -> (y: u4) {{ y = x ^ K[1] ^ lookup(0, S); }}""")
    assert maskc.evaluate(circuit, {"x": b"\0"}) == {"y": bytes([PRESENT[2] ^ PRESENT[0]])}
    assert circuit.tables == ()


def test_verify_takes_the_stored_network(tmp_path, request):
    build(LAYER).write(tmp_path)
    request.getfixturevalue("no_synthesis")
    assert [each.passed for each in maskc.verify_build(tmp_path)] == [True]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda table: table["outputs"].reverse(), "no circuit that computes this table"),
        (lambda table: table["products"][0].append(2), "is not a pair"),
        (lambda table: table["products"].insert(0, [2, 32]), "a term that is not there"),
        (lambda table: table["outputs"].append(1 << 99), "a term that is not there"),
        (lambda table: table["outputs"].append(-1), "not a valid int"),
        (lambda table: table.update(inputs=40), "too large"),
        (lambda table: table.clear(), "is missing"),
    ],
)
def test_a_stored_network_is_not_trusted(tmp_path, edit, words):
    build(LAYER).write(tmp_path)
    path = tmp_path / "circuit.hints.json"
    hints = json.loads(path.read_text())
    edit(hints["tables"][0])
    path.write_text(json.dumps(hints))
    with pytest.raises(maskc.MaskcError, match=words):
        maskc.verify_build(tmp_path)


@pytest.mark.slow
def test_a_large_table_runs_and_verifies():
    table = random.Random(0).sample(range(256), 256)
    built = build(f"export fn f(secret x: u8[32]) -> (y: u8[32]) {{ y = lookup(x, {table}); }}")
    for start in range(0, 256, 32):
        found = maskc.run(built, {"x": bytes(range(start, start + 32))})
        assert found == {"y": bytes(table[start : start + 32])}
    assert [each.passed for each in maskc.verify_build(built)] == [True]


ADDER = """
fn add<W>(a: u<W>, b: u<W>) -> (sum: u<W>, carry: u1) {
    carry = 0;
    for i in 0..W {
        sum[i] = a[i] ^ b[i] ^ carry;
        carry = a[i] & b[i] ^ carry & (a[i] ^ b[i]);
    }
}
fn sums(w: int) -> int[1 << 2 * w] {
    let t = [0; 1 << 2 * w];
    for i in 0..len(t) { t[i] = i % (1 << w) + (i >> w); }
    return t;
}
"""


@pytest.mark.parametrize(
    ("source", "proved"),
    [
        (ADDER + "assert add<4> == sums(4);", ("add<4>", 8, 5)),
        (
            "fn g(a: u1, b: u1[2]) -> u1 { return a & ~b[1]; } assert g == [0,1,0,1,0,0,0,0];",
            ("g", 3, 1),
        ),
        (
            "fn g(x: u16) -> u1 { return x[15]; } assert g == concat([0; 1 << 15], [1; 1 << 15]);",
            ("g", 16, 1),
        ),
        ("fn assert(assert: u1) -> u2 { return 2; } assert assert == [2, ~1];", ("assert", 1, 2)),
    ],
)
def test_true_assertions(source, proved):
    assert [each[:3] for each in maskc.parse(VALID + source).assertions] == [proved]


def test_assertions_of_imported_files_are_proved(tmp_path):
    (tmp_path / "part.mc").write_text("fn g(x: u1) -> u1 { return x; }\nassert g == [1, 0];")
    (tmp_path / "top.mc").write_text('import g from "part.mc";' + VALID)
    with pytest.raises(maskc.RefutationError, match=r"part\.mc:2:1"):
        maskc.load(tmp_path / "top.mc")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("lookup(x, S) ^ resize(x[1] & x[3], 4)", "input 0xa, expected 0xf but found 0xe"),
        ("lookup(x, S) ^ resize(x[1] & x[3], 4)", "differ at 4 of 16 inputs"),
        ("lookup(reverse(x), S)", "bits of the input reversed"),
        ("reverse(lookup(x, S))", "bits of the output reversed"),
        ("reverse(lookup(reverse(x), S))", "bits of both input and output reversed"),
    ],
)
def test_refutations(result, words):
    with pytest.raises(maskc.RefutationError, match=words):
        maskc.parse(f"{TABLE}{VALID}fn g(x: u4) -> u4 {{ return {result}; }} assert g == S;")


@pytest.mark.thorough
def test_the_command_line(tmp_path):
    path, box = tmp_path / "box.mc", "fn g(x: u4) -> u4 { return lookup(x, S); }\n"
    path.write_text(LAYER + box + "assert g == S;")
    done = command("compile", path, "-o", tmp_path / "out")
    assert "table at box.mc:2:51: 4 bits to 4 in 4 ANDs, proved minimal\n" in done.stdout
    assert "assert at box.mc:4: g equals its table, proved on all 16 inputs\n" in done.stdout
    # Another process, with other hash seeds and nothing cached, must find the same circuit.
    kernel = (tmp_path / "out" / "box_kernel.S").read_text()
    assert kernel == maskc.compile(path).files["box_kernel.S"]
    path.write_text(LAYER + box + "assert g == reverse(S);")
    done = command("compile", path, "--json", "-o", tmp_path / "refuted")
    assert (done.returncode, json.loads(done.stdout)["error"]["line"]) == (1, 4)
    assert not (tmp_path / "refuted").exists()


IN_A_BODY = [
    ("y = S[§x];", "write lookup(index, S)"),
    ("let t = [1, 2]; y = t[§x[0]];", "write lookup(index, t)"),
    ("let t = [x, p]; y = t[§x[0]];", "use a constant or a loop counter"),
    ("y = lookup(x, §S[0..15]);", "needs a table of length 16, not 15"),
    ("y = lookup(x[0..3], §S);", "this table takes 4 bits"),
    ("y = lookup(x, §concat([0; 15], [16]));", "entry 15 is 16, which does not fit a u4"),
    ("y = lookup(x, §[p; 16]);", "depends on the run-time input 'p'"),
    ("y = lookup(x, §x);", "expected a table, found u4"),
    ("y = lookup(x, §[S; 16]);", "expected a table, found u4[16][16]"),
    ("y = lookup(§16, S);", "does not fit a u4"),
    ("y = §lookup(w, [0; 512]);", "takes up to 8 bits, and this index has 9"),
    ("y = §lookup(x, [resize(1, 65); 16]);", "gives up to 64 bits"),
    ("y = §lookup(x);", "takes 2 arguments"),
    ("for i in 0..99 { y = §lookup(w[0..8], [i; 256])[0..4]; }", "too many different tables"),
    ("assert §f == S;", "did not expect 'f'"),
]
AT_THE_TOP = [
    ("assert §g == S;", "no function named 'g'"),
    ("assert §S == f;", "the function comes first"),
    ("assert f == §f;", "is a function"),
    ("assert f == §T;", "'T' is not defined"),
    ("assert f §= S;", "assert name == TABLE"),
    ("assert §f == S;", "has 17 input bits"),
    ("assert §f<1> == S;", "takes 0 sizes"),
    (ADDER + "assert §add == S;", "write `assert add<1> == ...;`"),
    (ADDER + "assert add<3> == §S;", "length 64, not 16"),
    (ADDER + "assert add<§S> == S;", "not a number"),
    (ADDER + "assert §sums == S;", "is an int"),
    ("fn g() -> u1 { return 0; } assert §g == [0];", "has 0 input bits"),
    ("fn g(x: u4) -> int { return 0; } assert §g == S;", "returns an int"),
    ("fn g(x: u4) -> u3 { return 0; } assert g == §S;", "entry 0 is 12"),
    ("fn g(x: u4) -> u4 { return x; } assert g == §3;", "expected a table"),
    ("fn g(x: u16) -> u1 { return (~resize(x, 40000))[0]; } assert §g == S;", "too large"),
]


@pytest.mark.parametrize(
    ("text", "words"),
    [(EXPORT % body, words) for body, words in IN_A_BODY]
    + [(VALID + item, words) for item, words in AT_THE_TOP],
    ids=[words for _, words in IN_A_BODY + AT_THE_TOP],
)
def test_rejections(text, words):
    before = (TABLE + text).split("§")[0].split("\n")
    with pytest.raises(maskc.SourceError) as caught:
        maskc.parse(TABLE + text.replace("§", ""))
    error = caught.value
    assert words in str(error) and not isinstance(error, maskc.RefutationError)
    assert (error.span.line, error.span.column) == (len(before), len(before[-1]) + 1)
