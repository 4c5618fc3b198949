"""In each source, `§` marks where the caret must point."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maskc
from helpers.sources import SIMON

EXPORT = "export fn f(secret x: u8, public p: u8, secret a: u8[4]) -> (o: u8) {\n%s\n}\n"
VALID = EXPORT % "o = x;"

IN_A_BODY = [
    ("o = x§\no = x;", "expected ';'"),
    ("o = x ^ §;", "expected a value"),
    ("o = (x ^ p§;", "found ';'"),
    ("o = x §$ p;", "unexpected character"),
    ("o = x; §/* open", "never ends"),
    ("o = §0x1g;", "not a number"),
    ("o = §010;", "not a number"),
    ("§while 1 { }", "there is no `while`"),
    ("let §mut t = x;", "there is no `mut`"),
    ("o = §concat();", "at least 1 argument"),
    ("let k = 1 << 999999; let m = k §/ (k >> 400000);", "too large"),
    ("let §= x;", "found '='"),
    ("for i in 0..4 §o = x;", "'o'"),
    ("o = §xx;", "'xx' is not defined"),
    ("if 0 { o = §nowhere; } o = x;", "'nowhere' is not defined"),
    ("o = §transpos(a);", "no function named"),
    ("o = §resize(x);", "takes 2 arguments"),
    ("o = §f;", "is a function"),
    ("o = §f(x, p, a);", "in terms of itself"),
    ("o = x >>> §a[0];", "rotation amount depends on the secret 'a'"),
    ("o = x << §p ^ p;", "shift amount depends on the run-time input 'p'"),
    ("o = a[§x ^ p];", "index depends on the secret 'x'"),
    ("for i in 0..§x { }", "loop bound depends on the secret 'x'"),
    ("if §x[0] { o = x; }", "condition depends on the secret 'x'"),
    ("o = x §/ 3;", "'/' works on constants"),
    ("o = a§[4];", "index 4 is out of range"),
    ("o = a§[-1];", "index -1 is out of range"),
    ("o = x§[3..3];", "empty or out of range"),
    ("o = x §^ a;", "differ: u8 and u8[4]"),
    ("o = x §& x[0..4];", "differ: u8 and u4"),
    ("o = x §^ 256;", "256 does not fit a u8"),
    ("o = §a;", "expected u8, found u8[4]"),
    ("o = [x, §x[0]][0];", "expected u8, found u1"),
    ("o = x << §-1;", "negative"),
    ("o = 1 §<<< 2;", "needs a word"),
    ("o = 1 §/ 0;", "division by zero"),
    ("o = 1 §<< 99999999999;", "too large"),
    ("let t: §u0 = 0;", "would be empty"),
    ("let t: §u8[99999999];", "too large"),
    ("let t: §i32 = 0;", "unknown type"),
    ("let §t;", "has no type"),
    ("let t: u8[2]; t[0] = x; o = §t[1];", "read before it is set"),
    ("let t = 0; t ^= §x;", "holds an int"),
    ("let §o = x;", "would hide the result"),
    ("let (b, c) = §x;", "expected 2"),
    ("const K = §x;", "depends on the secret 'x'"),
    ("const K = 1; §K = 2;", "cannot assign to the constant"),
    ("for i in 0..2 { §i = 1; }", "cannot assign to the loop counter"),
    ("§3 = x;", "cannot be assigned"),
    ("for i in 4..§0 { }", "ends below its start"),
    ("for i in 0..§1000000000 { }", "too large once its loops are unrolled"),
    ("for i in 0..§900 { for j in 0..900 { for k in 0..900 { } } }", "too large once"),
    ("o = split(x, §3)[0];", "does not split"),
    ("o = permute(x, §[0, 8]);", "out of range"),
    ("o = linear(x, §[1, 2]);", "one image for each"),
    ("o = join(§x);", "an array of words"),
    ("o = " + "(" * 99 + "§(x" + ")" * 100 + ";", "nest over"),
]
IN_A_FILE = [
    ("§", "has no export"),
    ("§let x = 1;", "'let'"),
    ("export fn f(secret x: u8) -> (o: u8) §{ o = x;", "never closed"),
    ("export fn f(§x: u8) -> (o: u8) { o = x; }", "neither secret nor public"),
    ("export fn f(secret x: u8) -> §u8 { return x; }", "outputs need names"),
    ("export fn f(secret x: u8) -> (§secret o: u8) { o = x; }", "only the inputs"),
    ("export fn f<§W>(secret x: u<W>) -> (o: u8) { o = x; }", "cannot be generic"),
    ("export fn f(public n: §int) -> (o: u8) { o = n; }", "cannot be an int"),
    ("export fn f(public n: u8, secret x: u<§n>) -> (o: u8) { o = n; }", "not a constant"),
    ("export fn f(secret x: u8, secret §x: u8) -> (o: u8) { o = x; }", "declared twice"),
    ("export fn f(secret x: u8) -> (§o: u8) { }", "never assigned"),
    ("export fn f(secret x: u8) -> (§o: u8[2]) { o[0] = x; }", "only in part"),
    ("export fn f(secret x: u8) -> (x: §u4) { }", "expected u4, found u8"),
    ("export fn f(secret x: u8, public p: u8) -> (§p: u8) { p ^= x; }", "public in one place"),
    (VALID + "export fn g(secret §x: u4) -> (q: u4) { q = x; }", "u4 here, but a u8"),
    (VALID + "const §f = 1;", "defined twice"),
    (VALID + "const A = B; const B = §A;", "in terms of itself"),
    (VALID + "fn §unused(x: u8) -> u8 { }", "ends without a result"),
    (VALID + "fn unused(x: u8) -> u8 { return x§[8]; }", "out of range"),
    ("fn g<W>(x: u<W>) -> u8 { return 0; }" + EXPORT % "o = §g(1);", "do not tell 'W'"),
    (VALID + 'import g from §"nowhere";', "no built-in circuit"),
    (VALID + 'import g from §"nowhere.mc";', "cannot read"),
    (VALID + 'import §sub_plane from "aes_sbox";', "does not define"),
    (VALID + 'import g from §"open;', "never ends"),
    (VALID + 'test §g(x = "00") -> (o = "00");', "no export named 'g'"),
    (VALID + 'test §f(x = "00") -> (o = "00");', "needs 'p'"),
    (VALID + 'test §f(x = "00") -> ();', "expects nothing"),
    (VALID + 'test f(§y = "00") -> (o = "00");', "not an input"),
    (VALID + 'test f(x = §"0g") -> (o = "00");', "no hex digit"),
    (VALID + 'test f(a = §"0011") -> (o = "00");', "needs 4 bytes"),
]


@pytest.mark.parametrize(
    ("marked", "message"), [(EXPORT % body, message) for body, message in IN_A_BODY] + IN_A_FILE
)
def test_mistake_is_located_and_named(marked, message):
    with pytest.raises(maskc.SourceError) as caught:
        maskc.parse(marked.replace("§", ""))
    before = marked[: marked.index("§")].split("\n")
    heading, quote, caret = str(caught.value).split("\n")[:3]
    assert heading.startswith(f"circuit.mc:{len(before)}:{len(before[-1]) + 1}: error: ")
    assert message in heading
    assert quote in marked.replace("§", "")
    assert re.fullmatch(r" *\^+ \S.+", caret)


def test_whole_message():
    source = "fn turn(x: u8, k: u8) -> u8 {\n\treturn x >>> k;\n}\n" + EXPORT % "o = turn(x, a[0]);"
    with pytest.raises(maskc.SourceError) as caught:
        maskc.parse(source, "round")
    assert str(caught.value).split("\n") == [
        "round.mc:2:15: error: the rotation amount depends on the secret 'a'",
        "\treturn x >>> k;",
        "\t             ^ use a constant or a loop counter",
        "round.mc:5:5: note: in this call of 'turn'",
    ]


def test_control_characters_do_not_reach_the_terminal():
    with pytest.raises(maskc.SourceError) as caught:
        maskc.parse("/* \x1b[2J */ $")
    assert "\x1b" not in str(caught.value)


def test_circular_import(tmp_path):
    (tmp_path / "a.mc").write_text('import B from "b.mc"; const A = 1;')
    (tmp_path / "b.mc").write_text('import A from "a.mc"; const B = 1;')
    with pytest.raises(maskc.SourceError, match=r"b\.mc:1:15: error: 'a\.mc' is imported in a"):
        maskc.load(tmp_path / "a.mc")


TOKENS = re.findall(r'"[^"]*"|\w+|<<<|->|\.\.|\S', SIMON.split("\n", 2)[2])
_edit = st.tuples(
    st.integers(0, len(TOKENS) - 1),
    st.sampled_from([*sorted(set(TOKENS)), "", "int", "if", "~", "-", "u1", "concat", "linear"]),
)


@settings(max_examples=300)
@given(st.lists(_edit, min_size=1, max_size=2))
@pytest.mark.thorough
def test_a_mutated_source_gives_a_circuit_or_a_diagnostic(edits):
    tokens = list(TOKENS)
    for position, token in edits:
        tokens[position] = token
    try:
        assert maskc.parse(" ".join(tokens)).exports
    except maskc.SourceError as error:
        assert re.match(r"circuit\.mc:1:\d+: error: .+\n.*\n *\^+ .+", str(error))
