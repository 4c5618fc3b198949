"""Under the tight rule, refreshes set an export with a large field apart from the others."""

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build
from maskc.passes.refresh import cuts
from maskc.security.composition.summary import NoTightRuleError

BOTH = """field gf = 0x20009;
export fn mix(secret x: u32, secret k: u32) -> (x: u32) { x ^= k & (x ^ k <<< 3); }
export fn put(secret x: u32) -> (a: gf) { a = x[0..17]; }
export fn times(secret a: gf, secret b: gf, public p: gf) -> (a: gf, x: u32) {
    a = a * b + p * b;
    x = resize(a, 32);
}"""


@pytest.mark.thorough
def test_the_other_exports_keep_the_tight_rule():
    built = build(BOTH, harden="none")
    exports = built.report["exports"]
    assert (built.report["refresh"], exports["times"]["refreshes"]) == ("tight", 4)
    assert exports["mix"]["refreshes"] <= 1
    for export in exports:
        Bench(built).check(export)
    assert_verified(built)


@pytest.mark.parametrize("forgotten", ["_with_fresh_inputs", "with_refreshes"])
def test_without_those_refreshes_nothing_is_claimed(monkeypatch, forgotten):
    monkeypatch.setattr(cuts, forgotten, lambda unchanged, _: unchanged)
    with pytest.raises(NoTightRuleError):
        build(BOTH, target="neon", refresh="tight")
    monkeypatch.setattr("maskc.pipeline.check_composition", lambda _: None)
    [result] = maskc.verify_build(build(BOTH, target="neon", refresh="tight"))
    assert [f.check for f in result.findings if "isolate" in f.message] == ["masking"]
