"""What each pairing of scheme and policy claims, and how the typed rule places refreshes."""

from pathlib import Path

import pytest

import maskc
from helpers.bench import build, built_in, refreshes
from helpers.sources import function, outputs
from maskc.options import SHARE_COUNTS, order_of, shares_for
from maskc.passes.refresh import search as refresh_search
from maskc.security.schemes import SCHEMES, Scheme, candidates
from verdicts import basis_table

pytestmark = pytest.mark.usefixtures("as_written")

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("scheme", "shares", "policy", "expected"),
    [
        ("isw", 4, "typed", "3 register-probing proved typed isw"),
        ("pini", 7, "auto", "6 register-probing proved unneeded pini"),
        ("pini", 3, "none", "0 none none none pini"),
        ("bbp", 5, "auto", "4 register-probing proved typed bbp"),
        ("bcpz", 4, "auto", "3 register-probing checked tight bcpz"),
        ("bcpz", 8, "auto", "7 register-probing proved typed bcpz"),
        ("ti", 3, "auto", "1 register-probing checked unneeded ti"),
        ("ti", 5, "auto", "2 register-probing checked unneeded ti"),
        ("bdf", 2, "auto", "1 bounded-moment checked tight bdf"),
        ("bdf", 8, "auto", "7 bounded-moment checked typed bdf"),
        ("bdf", 16, "auto", "15 bounded-moment conjectured typed bdf"),
        ("bdf", 4, "every", "3 bounded-moment conjectured every bdf"),
        ("gpss", 4, "every", "3 bounded-moment checked every g4"),
        ("gpss", 8, "every", "7 bounded-moment checked every g8"),
        ("gpss", 4, "tight", "3 bounded-moment checked tight g4f"),
        ("gpss", 8, "auto", "7 bounded-moment checked tight g8f"),
    ],
)
def test_claim(scheme, shares, policy, expected):
    options = {"scheme": scheme, "shares": shares, "refresh": policy, "harden": "none"}
    report = build(outputs("x & y"), **options).report
    claim = report["security"]
    found = (
        claim["order"],
        claim["model"],
        claim["basis"],
        report["refresh"],
        report["gadgets"]["and"],
    )
    assert " ".join(map(str, found)) == expected
    words = " ".join(claim["assumptions"])
    assert ("leak independently" in words) == (claim["model"] == "bounded-moment")
    assert ("unpublished" in words) == (scheme == "ti" or report["refresh"] in ("tight", "typed"))
    assert ("conjecture" in words) == (claim["basis"] == "conjectured")


@pytest.mark.parametrize(
    ("scheme", "shares", "policy", "message"),
    [
        ("bbp", 4, "tight", "'bbp' is not free SNI"),
        ("bbp", 2, "tight", "only NI"),
        ("bbp", 16, "every", "no proof or recorded check of being SNI"),
        ("bdf", 4, "tight", "'bdf' is not free SNI"),
        ("bcpz", 8, "tight", "no proof or recorded check of being free SNI"),
        ("bcpz", 6, "auto", "the nearest is --shares 8"),
        ("ti", 2, "auto", "the nearest is --shares 3"),
        ("gpss", 16, "auto", "the nearest is --shares 8"),
    ],
)
def test_refusal(scheme, shares, policy, message):
    with pytest.raises(maskc.MaskcError, match=message):
        build(outputs("x & y"), scheme=scheme, shares=shares, refresh=policy)


def test_an_order_picks_the_fewest_shares():
    picked = [shares_for(scheme, None, 2) for scheme in ("isw", "ti", "bcpz", "bdf", "gpss")]
    assert picked == [3, 5, 4, 4, 4]
    with pytest.raises(maskc.MaskcError, match="the nearest is --order 2"):
        shares_for("ti", None, 3)


def test_auto_takes_the_cheaper_gadget_only_where_it_saves_randomness():
    def gadget(source):
        return build(source, scheme="gpss", shares=4).report["gadgets"]["and"]

    assert (gadget(outputs("x & y")), gadget("aes_sbox")) == ("g4", "g4f")


def test_the_manual_s_table_is_current():
    assert basis_table() in (ROOT / "docs" / "security.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "if_sni", "most_if_ni"),
    [
        ("aes_sbox", 31, 63),
        ("fantomas_sbox", 6, 19),
        (outputs("x & (x <<< 1)"), 1, 1),
        (outputs("x & (x ^ y)"), 1, 1),
        (outputs("x & y", "x & (x ^ y)"), 1, 1),
        (outputs("x & y", "(x ^ y) & (y ^ z)", "(x ^ y) & z"), 1, 1),
        (outputs("(x & y) ^ x"), 0, 1),
        (outputs("(x & y) & x"), 0, 1),
        (outputs("(x & y) ^ z"), 0, 0),
        (outputs("(x & p) & x", inputs="x p"), 1, 1),
        (function("let t = x & y; o[0] = t ^ (t <<< 1);"), 0, 0),
    ],
)
@pytest.mark.sampled(quick=2, more=3)
def test_typed_counts(source, if_sni, most_if_ni):
    assert refreshes(source, shares=3, refresh="typed") == if_sni
    found = refreshes(source, scheme="bbp", shares=3)
    assert found == most_if_ni or (1 < found < most_if_ni and found > if_sni)


def test_typed_keeps_a_product_apart_from_its_result_in_an_earlier_call():
    body = "s = (k & (((s <<< 1) & k) ^ s)) ^ (k & (s <<< 1));"
    source = f"export fn f(secret s: u32, secret k: u32) -> (s: u32) {{ {body} }}"
    assert 0 < refreshes(source, scheme="bbp", shares=3) <= 6


def test_typed_follows_ports():
    maker = "export fn make(secret k: u8, secret j: u8) -> (keys: u8[2]) { keys = [%s]; }"
    reader = "export fn use(secret keys: u8[2]) -> (o: u8) { o = keys[0] & keys[1]; }"
    assert refreshes(maker % "k, j" + reader, refresh="typed") == 0
    assert refreshes(maker % "k, j ^ k" + reader, refresh="typed") == 1
    report = build(maker % "k & j, j" + reader, scheme="bbp", shares=3).report
    assert [site["side"] for site in report["exports"]["make"]["refresh_sites"]] == ["result"]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (outputs("x & y", "z & (y ^ z)", "o[1] & o[0]"), {"scheme": "bbp", "shares": 3}),
        (
            outputs(
                *("x & (y ^ z)", "y & (x ^ z)", "y & (y ^ z)"),
                *("(w ^ y) & (x ^ y)", "w & y", "(w ^ x) & (w ^ y)"),
                inputs="w x y z",
            ),
            {"refresh": "tight"},
        ),
    ],
    ids=["typed", "tight"],
)
def test_z3_shrinks_the_greedy_set(monkeypatch, source, options):
    assert refreshes(source, **options) == 1
    monkeypatch.setattr(refresh_search, "_SOLVER_STEPS", refresh_search._PROPOSALS)
    assert refreshes(source, **options) == 2


def test_a_site_in_a_function_is_refreshed_for_all_its_callers():
    """The S-box calls s5 twice. With a copy for each call, four refreshes are enough."""
    text = built_in("fantomas_sbox").sources[0].text
    s5 = text[text.index("fn s5") : text.index("fn inv_s5")]
    copied = text.replace("= s5(", "= first(", 1) + s5.replace("s5", "first")
    assert [refreshes(source, refresh="typed") for source in (text, copied)] == [6, 4]


def test_the_order_that_is_claimed_is_the_one_that_the_options_expect():
    for scheme, counts in SHARE_COUNTS.items():
        for shares in [count for count in counts if count <= 8]:
            assert candidates(scheme, shares, "auto")[0].order == order_of(scheme, shares)


def test_the_order_follows_from_the_gadget_and_not_from_the_name(monkeypatch):
    monkeypatch.setitem(SCHEMES, "renamed", SCHEMES["ti"])
    assert candidates("renamed", 5, "auto")[0].order == 2


def test_a_scheme_with_no_sound_policy_is_refused_with_the_reason(monkeypatch):
    monkeypatch.setitem(SCHEMES, "flawed", Scheme("bbp-printed"))
    with pytest.raises(maskc.MaskcError, match="'bbp-printed' is not NI"):
        candidates("flawed", 4, "auto")
