"""Change a rule, a table or a gadget for the worse: `verify` or the gadget checker must notice.

What the verifier shares with the compiler is changed for both.
"""

from dataclasses import replace
from functools import partial, reduce
from operator import xor

import pytest

import maskc
from helpers.bench import after, build
from helpers.sources import SIMON, outputs
from maskc.backend.code import Form
from maskc.backend.hardening import gadget_contents, guard
from maskc.backend.hardening import rule as transitions
from maskc.backend.hardening.contents import UNKNOWN
from maskc.backend.targets.cortex_m4 import assign, leakage
from maskc.backend.targets.scalar import select
from maskc.ir.words import WordFunction
from maskc.passes.refresh import feedback
from maskc.passes.refresh import insert as refresh
from maskc.security import schemes, storage
from maskc.security.composition import check as composition
from maskc.security.composition import flatten, linear_forms, tight, typed
from maskc.security.gadgets import counterexamples, evidence, packed, separate
from maskc.security.gadgets.catalogue import GADGETS, SECH
from maskc.security.gadgets.checker.properties import check_gadget
from maskc.security.gadgets.trace import wires_of
from maskc.security.gadgets.transition_probes import TransitionProbes
from maskc.support.errors import CheckError, MaskcError
from maskc.verify.transitions import rule as verifiers_rule

pytestmark = pytest.mark.usefixtures("as_written")

TWO_ANDS = outputs("((x & y) ^ x) & y", "x ^ y", inputs="x y", width=1)


def failed_checks(source, **options):
    [result] = maskc.verify_build(build(source, **options))
    return {finding.check for finding in result.findings}


def set_after_init(patch, cls, **attributes):
    original = cls.__init__

    def init(self, *arguments, **named):
        original(self, *arguments, **named)
        assert attributes.keys() <= vars(self).keys()
        vars(self).update(attributes)

    patch.setattr(cls, "__init__", init)


def leftovers_are_public(patch):
    allows = guard.Guard._allows
    patch.setattr(guard.Guard, "_allows", lambda g, old, new: old is UNKNOWN or allows(g, old, new))


def every_sum_is_a_wire(patch):
    patch.setattr(TransitionProbes, "exists", lambda *_: True)


def two_indices_a_probe(patch):
    set_after_init(patch, transitions.Rule, _most_indices=2)


def two_indices_for_the_verifier_too(patch):
    two_indices_a_probe(patch)
    set_after_init(patch, verifiers_rule.Rule, _indices_a_probe=2)


def any_heads(patch):
    set_after_init(patch, transitions.Rule, sums_are_safe=True)


def any_shares_are_paid_for(patch):
    patch.setattr(
        TransitionProbes, "costs_one_probe", lambda self, *two: all(map(self.support, two))
    )


def pini_counts_by_operand(patch):
    def costs_one_probe(self, *two):
        needs = list(map(self.support, two))
        return all(needs) and all((a | b).bit_count() <= 1 for a, b in zip(*needs, strict=True))

    patch.setattr(TransitionProbes, "costs_one_probe", costs_one_probe)


def every_further_probe_is_recorded(patch):
    patch.setattr(TransitionProbes, "recorded", property(lambda self: frozenset(self.candidates())))


def any_mask_hides(patch):
    patch.setattr(gadget_contents, "is_hidden", lambda *_: True)


@pytest.mark.parametrize(
    ("change", "source", "options"),
    [
        (leftovers_are_public, SIMON, {"shares": 3}),
        (every_sum_is_a_wire, SIMON, {}),
        (every_sum_is_a_wire, SIMON, {"shares": 6}),
        (two_indices_a_probe, SIMON, {}),
        (two_indices_a_probe, SIMON, {"shares": 3}),
        (two_indices_a_probe, SIMON, {"target": "neon", "shares": 5}),
        (two_indices_for_the_verifier_too, SIMON, {}),
        (two_indices_for_the_verifier_too, TWO_ANDS, {"shares": 3}),
        (any_heads, SIMON, {"scheme": "bbp", "shares": 3}),
        (any_shares_are_paid_for, SIMON, {"shares": 3}),
        (pini_counts_by_operand, SIMON, {"scheme": "pini", "shares": 4}),
        (every_further_probe_is_recorded, SIMON, {"shares": 3}),
        (any_mask_hides, SIMON, {}),
    ],
    ids=lambda value: getattr(value, "__name__", str(value) if isinstance(value, dict) else ""),
)
@pytest.mark.sampled(quick=1)
def test_a_wrong_condition_of_the_rule_on_transitions(monkeypatch, change, source, options):
    assert not failed_checks(source, **options)
    change(monkeypatch)
    assert "transitions" in failed_checks(source, **options)


def forget(patch, kind, *forms):
    """The instructions of these forms, or all, are taken to leave a kind of storage alone."""
    for form in forms or list(leakage.CORTEX_M):
        row = leakage.CORTEX_M[form]
        writes = {latch: feed for latch, feed in row.writes.items() if latch.kind != kind}
        glitches = tuple(each for each in row.glitches if each[0] != kind)
        patch.setitem(leakage.CORTEX_M, form, row._replace(writes=writes, glitches=glitches))


def an_immediate_clears_b(patch):
    row = leakage.CORTEX_M[Form.IMMEDIATE]
    cleared = dict.fromkeys((leakage._B_GOP, leakage._B_MAPS), leakage._PUBLIC)
    patch.setitem(leakage.CORTEX_M, Form.IMMEDIATE, row._replace(writes=row.writes | cleared))


def shifts_are_folded(patch):
    set_after_init(patch, select._Selector, _folds_shifts=True)


def blocks_are_left_dirty(patch):
    patch.setattr(assign, "closing", list)


TABLE_CHANGES = {
    "immediate": (an_immediate_clears_b, "transitions"),
    "store": (lambda patch: forget(patch, storage.OPERAND_B, Form.STORE), "transitions"),
    "old target": (lambda patch: forget(patch, storage.OPERAND_B, Form.LOAD), "transitions"),
    "data bus": (partial(forget, kind=storage.DATA_BUS), "transitions"),
    "alu out": (lambda patch: forget(patch, storage.ALU_OUT, Form.STORE), "transitions"),
    "read ports": (partial(forget, kind=storage.READ_PORTS), "strict"),
    "cross": (partial(forget, kind=storage.CROSS), "strict"),
    "write-back": (partial(forget, kind=storage.WRITE_BACK), "strict"),
    "shifter": (partial(forget, kind=storage.SHIFTER), "strict"),
    "folding": (shifts_are_folded, "strict"),
    "closing": (blocks_are_left_dirty, "strict"),
}


@pytest.mark.parametrize("name", TABLE_CHANGES)
@pytest.mark.sampled(quick=1)
def test_a_wrong_row_of_the_table_of_leakage(monkeypatch, name):
    change, harden = TABLE_CHANGES[name]
    change(monkeypatch)
    # The order of instructions may happen to avoid a leak in one build.
    builds = (
        failed_checks(source, harden=harden, **options)
        for source in ("aes_sbox", "ascon")
        for options in ({"shares": 3}, {"scheme": "gpss", "shares": 4}, {"shares": 2})
    )
    assert any(failed & {"transitions", "safety"} for failed in builds)


def every_refreshes_nothing(patch):
    patch.setattr(refresh, "_refreshed", lambda function, *_, **__: function)
    patch.setattr(WordFunction, "is_refreshed", lambda *_: True)


def typed_allows_related_operands(patch):
    patch.setattr(typed.TypedRule, "violations", lambda *_: [])


def typed_forgets_what_exports_make(patch):
    patch.setattr(typed.TypedRule, "_close_ports", lambda _: None)


def tight_finds_no_attack(patch):
    patch.setattr(tight._Search, "attacks", lambda _: [])


def tight_takes_each_and_alone(patch):
    patch.setattr(tight._Search, "_close", lambda *_: ((), set(), []))


def tight_takes_public_words_for_zero(patch):
    patch.setattr(linear_forms.Form, "all_optional", lambda _: [])


def tight_follows_one_call(patch):
    call = flatten.Flattened._call

    def first_only(self, *arguments):
        is_later = any(len(each) > 1 for each in self._sources.values())
        call(self, *arguments)
        if is_later:
            self._calls.pop()

    patch.setattr(flatten.Flattened, "_call", first_only)


def isw_is_taken_to_compose(patch):
    unneeded = replace(schemes.design("isw", 2, "tight"), policy=schemes.UNNEEDED)
    patch.setattr(schemes, "design", lambda *_: unneeded)
    patch.setattr("maskc.machine.folder.read.preferred_design", lambda _: unneeded)


ROTATED = outputs("x & (x <<< 1)", inputs="x", width=32)
RELATED_PORTS = """
export fn make(secret s: u32) -> (a: u32, b: u32) { a = s; b = s; }
export fn use(secret a: u32, secret b: u32) -> (o: u32) { o = a & b; }"""


@pytest.mark.parametrize(
    ("change", "source", "options"),
    [
        (every_refreshes_nothing, ROTATED, {"refresh": "every"}),
        (typed_allows_related_operands, ROTATED, {"refresh": "typed"}),
        (
            typed_allows_related_operands,
            outputs("x & ~x", inputs="x", width=1),
            {"scheme": "bbp", "shares": 3},
        ),
        (typed_forgets_what_exports_make, RELATED_PORTS, {"refresh": "typed"}),
        (tight_finds_no_attack, ROTATED, {"refresh": "tight"}),
        (tight_finds_no_attack, ROTATED, {"refresh": "tight", "harden": "none", "target": "neon"}),
        (
            tight_takes_each_and_alone,
            outputs("x & y", "x & (x ^ y)", inputs="x y", width=1),
            {"refresh": "tight", "shares": 3},
        ),
        (
            tight_takes_public_words_for_zero,
            outputs("(x & p) & x", inputs="x p", width=32),
            {"refresh": "tight"},
        ),
        (tight_follows_one_call, RELATED_PORTS, {"refresh": "tight"}),
        (isw_is_taken_to_compose, ROTATED, {}),
    ],
    ids=lambda value: getattr(value, "__name__", str(value) if isinstance(value, dict) else ""),
)
@pytest.mark.sampled(quick=3)
def test_a_wrong_composition_rule(monkeypatch, change, source, options):
    assert not failed_checks(source, **options)
    change(monkeypatch)
    assert "masking" in failed_checks(source, **options)


def test_feedback_that_is_not_refreshed(monkeypatch):
    source = "export fn f(secret s: u8[2]) -> (s: u8[2]) { s = [s[1] ^ (s[0] & s[1]), s[0]]; }"
    close = feedback.close_chains
    monkeypatch.setattr(feedback, "close_chains", lambda *given: (frozenset(), *close(*given)[1:]))
    with pytest.raises(CheckError, match="only safe for 8 calls"):
        composition.check_composition(after("refresh", source, refresh="tight"))
    [result] = maskc.verify_build(build(source, refresh="tight"))
    assert [finding.check for finding in result.findings] == ["claim"]


def isw_with_the_cross_sum_first(a, b, supply):
    c = list(supply.sums) or [x & y for x, y in zip(a, b, strict=True)]
    for i, j in supply.pairs(len(c), arrays=3):
        r = supply.fresh()
        c[i] ^= r
        c[j] ^= ((a[i] & b[j]) ^ (a[j] & b[i])) ^ r
    return c


def ti_with_no_ring(a, b, supply):
    return [reduce(xor, (x & y for y in b)) for x in a]


def short_refresh(a, offsets):
    return reduce(xor, packed.zero_sharing(a, offsets(a.shares)[1:]), a)


GADGET_CHANGES = [
    # The gadget, its scheme and policy, a flawed definition, and shares at which that shows.
    ("isw", "isw", "tight", isw_with_the_cross_sum_first, 5),
    ("pini", "pini", "tight", separate.isw_and, 3),
    ("bbp", "bbp", "typed", counterexamples.bbp_printed_and, 6),
    ("bcpz", "bcpz", "typed", isw_with_the_cross_sum_first, 4),
    ("ti", "ti", "tight", ti_with_no_ring, 3),
    ("isw-refresh", "isw", "typed", counterexamples.linear_refresh, 3),
    ("bdf", "bdf", "typed", partial(packed.bdf_and, direction=-1), 8),
    ("bdf-refresh", "bdf", "typed", partial(short_refresh, offsets=packed.bdf_offsets), 8),
    ("g4", "gpss", "typed", packed.bdf_and, 4),
    ("g8", "gpss", "typed", packed.bdf_broadcast_and, 8),
    ("g4f", "gpss", "tight", packed.gpss_and, 4),
    ("g8f", "gpss", "tight", packed.gpss_and, 8),
    ("gpss-refresh", "gpss", "typed", partial(short_refresh, offsets=packed.gpss_offsets), 8),
]


@pytest.fixture
def designs_are_made_again():
    schemes.design.cache_clear()
    yield
    schemes.design.cache_clear()


@pytest.mark.parametrize(
    ("name", "scheme", "policy", "definition", "shares"),
    GADGET_CHANGES,
    ids=[row[0] for row in GADGET_CHANGES],
)
@pytest.mark.usefixtures("designs_are_made_again")
def test_a_wrong_gadget_gets_no_claim(monkeypatch, name, scheme, policy, definition, shares):
    sound = schemes.design(scheme, shares, policy)
    needed = sound.of_product if sound.product.name == name else sound.of_refresh
    monkeypatch.setitem(GADGETS, name, flawed := replace(GADGETS[name], define=definition))
    verdicts = check_gadget(wires_of(flawed, shares), needed)
    assert False in [verdict.holds for verdict in verdicts.values()]
    # At 32 shares the checker cannot be asked, and there is only a proof or a conjecture.
    for count in {shares, 32} & {*flawed.shares}:
        schemes.design.cache_clear()
        with pytest.raises((CheckError, MaskcError), match=r"has changed|no proof"):
            schemes.design(scheme, count, policy)


def test_every_gadget_of_a_scheme_has_such_a_change():
    used = {g.name for d in schemes.sound_designs() for g in (d.product, d.refresh)}
    assert used == {row[0] for row in GADGET_CHANGES}


def test_the_proof_of_sech_is_about_its_wires():
    evidence.require_proof(SECH, 5)
    with pytest.raises(CheckError, match="other wires"):
        evidence.require_proof(replace(SECH, define=separate.isw_refresh), 5)


def test_a_proof_does_not_outweigh_the_checker(monkeypatch):
    monkeypatch.setattr(evidence, "verdict", lambda *_: False)
    assert evidence.basis(GADGETS["isw"], 3, "sni") is None
