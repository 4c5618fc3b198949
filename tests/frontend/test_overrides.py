"""`--define`."""

import pytest

import maskc
from helpers.bench import Bench, assert_verified
from helpers.sources import SIMON

SOURCE = """
const N = 2;
const TWICE = 2 * N;
const K: u8 = 1;
const INFERRED = resize(3, 8);
const LIST = [1, 2];
export fn f(secret x: u8) -> (y: u8) { y = (x <<< TWICE) ^ K ^ (INFERRED <<< 1); }
test f(x = "01") -> (y = "17");
"""


def value(**define):
    return maskc.evaluate(maskc.parse(SOURCE, define=define), {"x": b"\x01"})["y"][0]


def test_constants_that_depend_on_it_follow():
    assert [value(), value(N=3), value(K=0x80, N=0), value(INFERRED=0x80)] == [
        0x17,
        0x47,
        0x87,
        0x10,
    ]


def test_one_round_of_aes_is_its_last():
    """FIPS 197, appendix C.1: round[1].s_row plus round[1].k_sch."""
    ports = {"key": bytes(range(16)), "plaintext": bytes(range(0, 256, 17))}
    built = maskc.compile(maskc.load("aes128", define={"ROUNDS": 1}))
    expected = 0x6353E08C0960E104CD70B751BACAD0E7 ^ 0xD6AA74FDD2AF72FADAA678F1D6AB76FE
    assert maskc.run(built, ports) == {"ciphertext": expected.to_bytes(16, "big")}


@pytest.mark.thorough
def test_the_build_says_so_and_verifies():
    built = maskc.compile(maskc.parse(SIMON.replace("u32[ROUNDS]", "u32[6]"), define={"ROUNDS": 2}))
    assert built.report["define"] == {"ROUNDS": 2} and built.circuit.tests == ()
    assert "--define ROUNDS=2" in built.files["circuit.h"]
    Bench(built).check("encrypt")
    assert_verified(built)
    assert "--define ROUNDS=2" in maskc.verify_build(built)[0].notes[0]
    built.files["circuit.json"] = built.files["circuit.json"].replace('S": 2', 'S": 3')
    with pytest.raises(maskc.MaskcError, match="'define' is not what"):
        maskc.verify_build(built)
    built.files["circuit.hints.json"] = built.files["circuit.hints.json"].replace('S":2', 'S":3')
    assert not maskc.verify_build(built)[0].passed


def test_the_source_s_own_value_changes_nothing():
    assert maskc.parse(SOURCE, define={"N": 2, "K": 1}).tests
    builds = [maskc.compile(maskc.parse(SOURCE, define=each)) for each in ({}, {"N": 2})]
    assert builds[0].files == builds[1].files


def test_constants_of_imported_files(tmp_path):
    for name in "ab":
        text = "const N = 1; const ONLY_@ = 0; fn @(x: u8) -> u8 { return x <<< N + ONLY_@; }"
        (tmp_path / f"{name}.mc").write_text(text.replace("@", name))
    main = tmp_path / "main.mc"
    main.write_text(
        'import a from "a.mc"; import b from "b.mc";'
        "export fn f(secret x: u8) -> (y: u8) { y = a(b(x)); }"
    )
    assert maskc.evaluate(maskc.load(main, define={"ONLY_b": 2}), {"x": b"\x01"}) == {"y": b"\x10"}
    with pytest.raises(maskc.MaskcError, match="'N' is a constant at both"):
        maskc.load(main, define={"N": 2})
    main.write_text(main.read_text().replace("import a ", "import a, N, N as M "))
    assert maskc.evaluate(maskc.load(main, define={"N": 2}), {"x": b"\x01"}) == {"y": b"\x08"}
    with pytest.raises(maskc.MaskcError, match="the same constant"):
        maskc.load(main, define={"N": 2, "M": 3})


@pytest.mark.parametrize(
    ("define", "message"),
    [
        ({"TWISE": 1}, "did you mean 'TWICE'"),
        ({"f": 1}, "there is no constant 'f'"),
        ({"LIST": 1}, "not a single number"),
        ({"K": 256}, r"with --define K=256"),
        ({"N": -1}, "0 or more"),
        ({"N": True}, "whole number"),
        ({"N": 1 << 5000}, "too large"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_refused(define, message):
    with pytest.raises(maskc.MaskcError, match=message):
        maskc.parse(SOURCE, define=define)


def test_an_error_in_the_source_names_the_value():
    with pytest.raises(maskc.SourceError, match=r"\(with --define ROUNDS=11\)"):
        maskc.load("aes128", define={"ROUNDS": 11})


def test_a_netlist_has_no_constants():
    with pytest.raises(maskc.MaskcError, match="is a netlist"):
        maskc.parse(".model m\n.inputs a\n.outputs y\n.names a y\n1 1\n.end\n", define={"N": 1})
