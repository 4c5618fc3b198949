"""The report's claim, the C functions of ports, and folders that are not what they should be."""

import json
from functools import cache

import pytest

import maskc
from helpers.bench import assert_verified, build
from helpers.edits import Edited
from helpers.sources import SIMON, outputs

pytestmark = pytest.mark.usefixtures("as_written")


@cache
def built(source=outputs("x & y", width=16), **options):  # noqa: B008
    return build(source, **options)


@pytest.mark.parametrize(
    ("options", "claim", "message"),
    [
        ({"shares": 3}, {"order": 3}, "claims order 3; the code shows order 2"),
        ({"refresh": "none"}, {"order": 1}, "the code shows order 0"),
        ({"scheme": "gpss", "shares": 4}, {"model": "register-probing"}, "'bounded-moment'"),
        ({"scheme": "gpss", "shares": 4}, {"basis": "proved"}, "the code shows 'checked'"),
        ({"shares": 3}, {"transition_model": ["registers", "caches"]}, "to cover caches"),
        ({"target": "neon"}, {"transition_model": ["operand-b"]}, "to cover operand-b"),
        ({"shares": 3}, {"transition_order": 3}, "even against values"),
    ],
)
def test_a_stronger_claim_fails(options, claim, message):
    Edited(built(**options)).claim(**claim).finding("claim", message)


def test_a_weaker_claim_passes():
    result = (
        Edited(built(shares=4)).claim(order=1, basis="conjectured", transition_order=0).verify()
    )
    assert result.passed
    assert (result.security["order"], result.security["basis"]) == (3, "proved")


def test_feedback_through_linear_code_has_no_limit():
    assert_verified(build("export fn f(secret s: u32) -> (s: u32) { s ^= (s <<< 3) ^ (s >> 1); }"))


def test_an_inverted_operand_that_is_masked_and_rotated():
    assert_verified(build(outputs("~((x & 0x3f) <<< 1) & y", "x ^ y", width=32), scheme="pini"))


def test_a_policy_that_the_code_does_not_follow():
    edited = Edited(built(outputs("x & (x <<< 1)"), refresh="none"))
    edited.replace(".json", '"refresh": "none"', '"refresh": "tight"')
    edited.finding("masking", "a refresh is missing")


def test_a_gadget_other_than_the_scheme_s():
    """G4 is not good enough for the tight rule, which needs G4f."""
    edited = Edited(built(scheme="gpss", shares=4, refresh="typed"))
    edited.replace(".json", '"refresh": "typed"', '"refresh": "tight"').finding("masking")


@pytest.mark.parametrize(
    ("key", "message"), [("random_bytes", "random bytes, and"), ("stack_bytes", "stack, and")]
)
def test_costs_that_a_caller_relies_on(key, message):
    edited = Edited(built(shares=3))
    report = json.loads(edited.files["circuit.json"])
    report["exports"]["f"][key] -= 4
    edited.files["circuit.json"] = json.dumps(report)
    edited.finding("safety", f"{message} reports")


def test_a_header_that_promises_smaller_requests():
    Edited(built(shares=3)).replace(".h", "_WORDS 3", "_WORDS 2").finding(
        "safety", "asks refill for 3"
    )


@pytest.mark.parametrize(("scheme", "shares"), [("pini", 2), ("ti", 3)])
@pytest.mark.sampled(quick=2)
def test_a_gadget_whose_operands_lie_in_one_register(target, scheme, shares):
    assert_verified(build(outputs("x & ~x", "x | ~x"), target=target, scheme=scheme, shares=shares))


@pytest.mark.sampled(quick=0, more=1)
def test_a_refresh_that_may_fail_after_some_of_its_words(target):
    source = "export fn f(secret x: u128[90]) -> (y: u128) { y = x[0] & x[89]; }"
    refresh = build(source, target=target, shares=4).report["ports"]["x"]["refresh"]
    assert refresh["random_bytes"] > 8192
    assert_verified(build(source, target=target, shares=4))


def test_hints_that_lie_about_a_layout():
    edited = Edited(built())
    hints = json.loads(edited.files["circuit.hints.json"])
    for layout in hints["ports"].values():
        layout.reverse()
    edited.files["circuit.hints.json"] = json.dumps(hints)
    edited.finding("ports", "does not lay out")


@pytest.mark.thorough
def test_the_folder_needs_nothing_outside_it(tmp_path):
    """Two of the sources have one name."""
    (tmp_path / "aes_sbox.mc").write_text("fn twist(x: u8) -> u8 { return x & (x <<< 1); }")
    (tmp_path / "main.mc").write_text("""
        import twist from "aes_sbox.mc"; import inv_affine from "aes_sbox";
        export fn f(secret x: u8) -> (y: u8) { y = twist(join(inv_affine(split(x, 1)))); }""")
    maskc.compile(tmp_path / "main.mc").write(tmp_path / "out")
    build(SIMON, target="neon", shares=3).write(tmp_path / "out")
    for path in tmp_path.glob("*.mc"):
        path.unlink()
    assert [(r.name, r.passed) for r in maskc.verify_build(tmp_path / "out")] == [
        ("circuit", True),
        ("main", True),
    ]


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".json", '"format": 1', '"format": 2', "has format 2"),
        (".json", '"shares": 2', '"shares": "2"', "'shares' is not a valid int"),
        (".json", '"shares": 2', '"shares": 99', "describes no build"),
        (".json", '"order"', '"ordre"', "'security.order' is missing"),
        (".json", '"basis": "proved"', '"basis": "prooved"', "did you mean 'proved'"),
        (".json", '"object_bytes": 8', '"object_bytes": 4', "does not fit"),
        (".json", "{", "", "is not JSON"),
        (".hints.json", '"lanes":2', '"lanes":3', "'lanes' does not divide"),
        (".hints.json", '"register_bits":32', '"register_bits":64', "does not suit"),
        (".hints.json", '"x":[0,1,', '"x":[0,0,', "a place of its own"),
        (".hints.json", "x & y", "x &", "circuit.mc:2"),
        ("_kernel.S", "", "", "do not build"),
    ],
)
def test_damaged_files_get_a_clear_error(suffix, old, new, message):
    edited = Edited(built()).replace(suffix, old, new)
    if suffix.endswith(".S"):
        edited.lines.append("    nonsense r0")
    with pytest.raises(maskc.MaskcError, match=message):
        edited.verify()


@pytest.mark.parametrize(
    "source",
    [
        "export fn f(public p: u8) -> (o: u8) { o = ~p; }",
        "export fn f(secret x: u8) -> (o: u8, k: u8) { o = x; k = 7; }",
        outputs("(x ^ ~x) & y", "x ^ x ^ p", inputs="x y p"),
        outputs("(x & p) & x", "p & (x | y)", inputs="x y p", width=70),
    ],
)
@pytest.mark.parametrize("scheme", ["isw", "bdf"])
@pytest.mark.sampled(quick=6)
def test_degenerate_circuits_verify(target, scheme, source):
    assert_verified(build(source, target=target, scheme=scheme, blocks=3))
