"""What the compiler settles by compiling the alternatives."""

import pytest

import maskc
from helpers.bench import assert_verified, build
from helpers.programs import RandomProgram
from helpers.sources import SIMON, outputs
from maskc.options import SHARE_COUNTS


def cost(built):
    return sum(export["cost"] for export in built.report["exports"].values())


@pytest.mark.parametrize(
    ("source", "options", "scheme"),
    [
        (outputs("x + y", width=32), {}, "pini"),
        (outputs("x + y", width=32), {"shares": 3}, "pini"),
        (outputs("x & y", width=32), {}, "isw"),
        ("aes_sbox", {}, "isw"),
        (outputs("x + y", width=32), {"blocks": 32}, "isw"),
    ],
)
@pytest.mark.sampled(quick=0, more=2)
def test_the_cheaper_scheme_is_taken(source, options, scheme):
    builds = {each: build(source, scheme=each, **options) for each in ("auto", "isw", "pini")}
    assert builds["auto"].report["scheme"] == scheme
    assert builds["auto"].files == builds[scheme].files
    assert cost(builds["auto"]) == min(map(cost, builds.values()))


def test_no_scheme_means_auto():
    assert maskc.compile(maskc.parse(SIMON)).files == build(SIMON, scheme="auto").files


@pytest.mark.parametrize(("scheme", "shares"), [("auto", 2), ("pini", 2), ("ti", 3)])
@pytest.mark.parametrize("policy", ["every", "typed", "tight"])
def test_a_policy_that_is_asked_for_is_obeyed(scheme, shares, policy):
    built = build(outputs("x & (x <<< 1)"), scheme=scheme, shares=shares, refresh=policy)
    assert (built.report["refresh"], built.report["exports"]["f"]["refreshes"]) == (policy, 1)
    assert_verified(built)


@pytest.mark.parametrize("seed", range(21))
@pytest.mark.sampled(quick=2, more=5)
def test_size_is_never_larger(seed):
    scheme = list(SHARE_COUNTS)[seed % 7]
    options = {"scheme": scheme, "shares": next(d for d in SHARE_COUNTS[scheme] if d > 1)}
    small, fast = (
        build(RandomProgram(seed).text, optimize=o, **options) for o in ("size", "speed")
    )
    assert small.report["flash_bytes"] <= fast.report["flash_bytes"]
    assert small.report["optimize"] == "size"


def test_the_fast_code_is_kept_where_rolling_up_makes_it_larger(monkeypatch):
    def always_rolled(tasks, style):
        return style._replace(call_gadgets=style.small, loop_over_shares=style.small)

    monkeypatch.setattr("maskc.passes.shares.share.choose_style", always_rolled)
    small, fast = (build(outputs("(x & y) ^ z", width=32), optimize=o) for o in ("size", "speed"))
    assert small.report | {"optimize": "speed"} == fast.report
    assert_verified(small)
