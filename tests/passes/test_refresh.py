from operator import and_

import pytest

import maskc.passes.refresh.cuts
from helpers.bench import Bench, assert_verified, build, decoder, refreshes
from helpers.power import CORE
from helpers.sources import SIMON, function, outputs

pytestmark = pytest.mark.usefixtures("as_written")

BIT_BY_BIT = "export fn f(secret x: u1[4]) -> (o: u1[4]) { o = x & permute(x, [3, 0, 1, 2]); }"


@pytest.mark.parametrize(
    ("source", "every", "tight"),
    [
        ("aes_sbox", 32, 0),
        ("fantomas_sbox", 11, 0),
        *((outputs("x & (x <<< 1)", width=width), 1, 1) for width in (4, 16, 32)),
        (BIT_BY_BIT, 4, 0),  # the same function, but no probe sees two of its bits
        (outputs("x & x"), 0, 0),  # folded to x
        (outputs("x & ~x"), 1, 1),
        (outputs("x & (x ^ y)"), 1, 0),
        (outputs("x & y", "x & (x ^ y)"), 2, 1),
        (outputs("x & y", "(x ^ y) & (y ^ z)", "(x ^ y) & z"), 3, 1),
        (outputs("(x & y) ^ x"), 1, 0),
        (outputs("x | (x <<< 1)"), 1, 1),
        (outputs("x & p", "p & (p <<< 1)", inputs="x p"), 0, 0),
        (outputs("(x & p) & x", inputs="x p"), 1, 1),
        (outputs("(x & p) & y", inputs="x y p"), 1, 0),
        (outputs("((y & p) ^ x) & x", inputs="x y p"), 1, 1),  # p may be zero
        (outputs("((x & p) ^ x ^ y) & y", inputs="x y p"), 1, 1),  # or all ones
        (outputs("(x & 0x0f) & (x >> 4)"), 1, 0),  # constant masks do separate bits
    ],
)
@pytest.mark.sampled(quick=12, more=2)
def test_counts(source, every, tight):
    assert refreshes(source, refresh="every") == every
    assert refreshes(source, refresh="tight") == refreshes(source, refresh="auto") == tight
    assert refreshes(source, refresh="none") == 0


def test_packing_two_ands_in_a_word_can_create_a_flaw():
    def packed(left, right):
        return function(f"o = split(concat({left}) & concat({right}), 16);", width=16, results=2)

    assert refreshes(outputs("x & y", "y & z", width=16)) == 0
    assert refreshes(packed("x, z", "y, y")) == 0
    assert refreshes(packed("x, y", "y, z")) == 1


def test_the_report_names_the_line_and_the_reason():
    report = build(outputs("x ^ z", "x & y", "x & (x ^ y)")).report
    [site] = report["exports"]["f"]["refresh_sites"]
    assert (site["file"], site["line"], site["column"], site["count"]) == ("circuit.mc", 3, 10, 1)
    assert "circuit.mc:4:10" in site["reason"]


def test_a_refresh_belongs_to_its_site_in_all_iterations():
    source = function("for i in 0..3 { o[i] = x & [y, z, x <<< 1][i]; }", results=3)
    [site] = build(source).report["exports"]["f"]["refresh_sites"]
    assert site["count"] == 3
    assert refreshes(SIMON) == 6


def test_only_the_first_turn_is_refreshed_if_only_its_inputs_are_related():
    source = """export fn f(secret a: u32[8]) -> (o: u32[8]) {
        o = [a[0]; 8];
        for turn in 0..8 { o ^= concat(o[1..8], o[0..1]) & ~concat(o[2..8], o[0..2]); }
    }"""
    built = build(source, refresh="tight")
    assert built.report["exports"]["f"]["refreshes"] == 8
    assert_verified(built)


def test_a_refresh_that_one_export_needs_goes_into_no_other():
    source = """
        fn product(a: u8, b: u8) -> u8 { return a & b; }
        export fn f(secret x: u8, secret y: u8) -> (o: u8) { o = product(x, y); }
        export fn g(secret z: u8) -> (p: u8) { p = product(z, z <<< 1); }"""
    exports = build(source, refresh="tight").report["exports"]
    assert (exports["f"]["refreshes"], exports["g"]["refreshes"]) == (0, 1)


@pytest.mark.thorough
def test_an_export_that_is_too_large_is_cut_between_its_regions(monkeypatch):
    source = function("o[0] = x; for i in 0..8 { o[0] += (o[0] <<< 3) ^ y; }", width=32)
    monkeypatch.setattr(maskc.passes.refresh.insert, "MOST_ANDS", (1,))
    built = build(source, refresh="tight")
    sites = built.report["exports"]["f"]["refresh_sites"]
    assert sum(site["count"] for site in sites if site["side"] == "region") == 2 * 2
    assert_verified(built)


READER = "export fn use(secret keys: u8[2]) -> (o: u8) { o = keys[0] & keys[1]; }"


@pytest.mark.parametrize(
    ("made", "expected"),
    [("[k, k <<< 1]", 1), ("[k, k ^ j]", 0), ("[k & j, k & j]", 1), ("[k, k ^ (j & p)]", 1)],
)
def test_a_port_is_analysed_as_its_maker_made_it(made, expected):
    inputs = "secret k: u8, secret j: u8, public p: u8"
    assert refreshes(READER) == 0
    maker = f"export fn make({inputs}) -> (keys: u8[2]) {{ keys = {made}; }}"
    assert refreshes(READER + maker) == expected


def test_a_made_port_may_also_be_encoded():
    """As made, the first operand is zero; as encoded by the caller, it is a secret."""
    source = """
        export fn make(secret k: u8) -> (keys: u8[2]) { keys = [k, k]; }
        export fn use(secret keys: u8[2]) -> (o: u8) {
            let sum = keys[0] ^ keys[1];
            o = sum & (sum <<< 1);
        }"""
    assert refreshes(source) == 1


def test_exports_that_read_one_port_are_analysed_together():
    first = "export fn f(secret x: u8, secret y: u8) -> (a: u8) { a = x & y; }"
    second = "export fn g(secret x: u8, secret y: u8) -> (b: u8) { b = x & (x ^ y); }"
    assert (refreshes(first), refreshes(second), refreshes(first + second)) == (0, 0, 1)


def feedback(update):
    return f"""export fn step(secret s: u8[4]) -> (s: u8[4], o: u8) {{
        o = s[0] & s[1];
        s = {update};
    }}"""


def test_a_relation_that_appears_only_after_several_calls_is_found():
    assert refreshes(feedback("[s[1], s[2], s[3], s[3] <<< 1]")) == 1


def refreshed_outputs(source):
    report = build(source, refresh="tight").report
    assert report["security"]["chain_limit"] is None
    sites = ((n, site) for n, each in report["exports"].items() for site in each["refresh_sites"])
    return {name: site["count"] for name, site in sites if site["side"] == "output"}


def test_an_output_is_refreshed_only_if_its_feedback_has_no_end():
    assert refreshed_outputs(feedback("[s[1], s[2], s[3], s[0] ^ (s[1] & s[2])]")) == {"step": 4}
    assert refreshed_outputs(feedback("s")) == {}
    chi = "s ^ (permute(s, [1, 2, 3, 0]) & permute(s, [2, 3, 0, 1]))"
    assert refreshed_outputs(f"export fn f(secret s: u8[4]) -> (s: u8[4]) {{ s = {chi}; }}") == {}


@pytest.mark.thorough
def test_one_refresh_breaks_a_cycle_of_two_exports():
    assert refreshed_outputs("fantomas") == {"decrypt": 8}


def test_public_words_and_empty_bits_of_a_state_need_no_refresh():
    update = "[s[1], s[2] >> 1, s[0] ^ (s[1] & s[2]) ^ s[3], 0x5a]"
    assert refreshed_outputs(feedback(update)) == {"step": 3}


DELAY_LINES = """
export fn step(secret a: u32[10], secret b: u32[10], secret x: u32)
    -> (a: u32[10], b: u32[10], y: u32) {
    y = a[9] & b[9];
    a = concat([x], a[0..9]);
    b = concat([x], b[0..9]);
}"""


@pytest.mark.parametrize("policy", ["auto", "tight"])
@pytest.mark.thorough
def test_operands_that_meet_on_the_eleventh_call_are_not_one_sharing(policy):
    """Or else a[0] & b[1] would be zero whenever x is all ones, and a product would show that."""
    built = build(DELAY_LINES, refresh=policy)
    assert built.report["exports"]["step"]["refreshes"] == {"auto": 1, "tight": 20}[policy]
    assert_verified(built)
    bench = Bench(built)
    (a, b, y), x = map(bench.port, "aby"), bench.encode("x", b"\xff" * 4)
    for _ in range(10):
        assert bench.call("step", a, b, y, a, b, x, bench.rng()) == 0
    products = []

    def note(at, size):
        [(*_, name, text)] = decoder("cortex-m4").disasm_lite(bench.emulator.read(at, size), at, 1)
        if name == "and.w" and len(set(sources := text.split(", ")[1:])) == 2:
            products.append(and_(*(bench.core.reg_read(CORE[each]) for each in sources)))

    bench.watch("code", note)
    assert bench.call("step", a, b, y, a, b, x, bench.rng()) == 0
    assert len(products) == 4 and all(products)


def test_a_chain_without_feedback_is_followed_to_its_end():
    source = """
        export fn f(secret a: u32[100]) -> (b: u32[100]) { b = a; b[2] = a[1]; }
        export fn g(secret b: u32[100]) -> (c: u32[100]) { c = b; c[0] = b[2]; }
        export fn h(secret c: u32[100]) -> (y: u32) { y = c[0] & c[1]; }"""
    report = build(source, refresh="tight").report
    assert (report["exports"]["h"]["refreshes"], report["notes"]) == (1, [])


def test_a_relation_is_found_or_ruled_out_however_late_it_comes():
    def delayed(calls):
        """Its operands are one sharing in the call with this number."""
        order = [*range(1, calls), calls - 1]
        body = f"y = s[0] & ~s[1]; s = permute(s, {order});"
        source = f"export fn f(secret s: u8[{calls}]) -> (s: u8[{calls}], y: u8) {{ {body} }}"
        return build(source, refresh="tight").report

    # With n words, s[0] and s[1] are equal after n - 1 calls, and so meet in call n.
    assert delayed(8)["exports"]["f"]["refreshes"] == 1
    assert delayed(9)["exports"]["f"]["refreshes"] == 9


def test_auto_takes_the_typed_rule_where_that_is_cheaper():
    source = """
        export fn make(secret k: u8) -> (a: u8, b: u8) { a = k; b = k; }
        export fn use(secret a: u8, secret b: u8, secret z: u8) -> (y: u8) { y = (a ^ b) & z; }"""
    assert (refreshes(source, refresh="tight"), refreshes(source)) == (1, 0)


def test_a_circuit_too_large_to_analyse_gets_the_typed_rule(monkeypatch):
    monkeypatch.setattr(maskc.passes.refresh.cuts, "WORK_LIMIT", 100)
    with pytest.raises(maskc.MaskcError, match="too large for --refresh tight"):
        build("aes_sbox", refresh="tight")
    bench = Bench(build("aes_sbox", blocks=32, random_cost=0))
    assert bench.report["refresh"] == "typed"
    assert bench.report["exports"]["sbox"]["refreshes"] == 31
    assert "too large" in bench.report["notes"][0]
    bench.check("sbox")


@pytest.mark.parametrize(
    ("options", "claim"),
    [
        ({"shares": 1}, (0, "none", "none", 0)),
        ({"shares": 2}, (1, "register-probing", "proved", 1)),
        ({"shares": 2, "harden": "none"}, (1, "register-probing", "proved", 0)),
        ({"shares": 4, "refresh": "every"}, (3, "register-probing", "proved", 3)),
        ({"shares": 4, "harden": "none"}, (3, "register-probing", "proved", 1)),
        ({"shares": 5, "refresh": "none"}, (0, "none", "none", 0)),
    ],
)
def test_claim(options, claim):
    security = build(outputs("x & y"), **options).report["security"]
    assert tuple(security[key] for key in ("order", "model", "basis", "transition_order")) == claim
    assert bool(security["transition_model"]) == bool(security["transition_order"])
