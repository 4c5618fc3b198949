"""Verdicts on transitions, against brute force on the emulator over all inputs and randoms."""

import random

import pytest

import maskc
from helpers.bench import assert_verified, build
from helpers.cortex_m import GENERIC, default_model
from helpers.edits import Edited
from helpers.overwrites import Overwrites
from helpers.sources import SIMON, function, outputs
from maskc.verify import verifier
from maskc.verify.masking import exports
from maskc.verify.transitions.exhaustive import Exhaustive

pytestmark = pytest.mark.usefixtures("as_written")


def verdicts(built, storage):
    """The status of the transitions check at each order, with the report edited to claim it."""
    found = {}
    for order in range(1, built.report["shares"]):
        result = Edited(built).claim(transition_order=order, transition_model=storage).verify()
        found[order] = result.checks["f"]["transitions"]
    return found


def small_circuit(seed):
    choose = random.Random(seed)
    a, b, c = (choose.choice(["x", "y", "(x ^ y)", "~x"]) for _ in range(3))
    return outputs(
        choose.choice([f"({a} & {b}) ^ {c}", f"{a} ^ {b}", f"{a} & ~{b}"]), inputs="x y", width=1
    )


@pytest.mark.sampled(quick=0, more=2)
def test_first_and_second_order_agree_with_brute_force(target):
    seen = set()
    cases = [(0, 2), (1, 2), (2, 2), (0, 3), (1, 3)]
    for seed, shares in cases:
        built = build(small_circuit(seed), target=target, shares=shares, harden="none")
        model = default_model(target)
        for storage in (model, ["registers"], [random.Random(seed).choice(model[1:])], model[-2:]):
            experiment = Overwrites(built, storage)
            expected = {
                k: "failed" if experiment.leaks({}, k) else "passed" for k in range(1, shares)
            }
            assert verdicts(built, storage) == expected, (seed, shares, storage)
            seen.update(expected.items())
    assert seen == {(1, "passed"), (1, "failed"), (2, "passed"), (2, "failed")}


def random_circuit(seed, width):
    choose, atoms = random.Random(seed), ["x", "y", "p"]
    lines = []
    for number in range(3):
        a, b = (choose.choice(atoms) for _ in range(2))
        lines.append(
            f"let t{number} = {a} {choose.choice('&&^')} ({b} <<< {choose.randrange(width)});"
        )
        atoms.append(f"t{number}")
    return function(" ".join([*lines, "o = [t1 ^ x, t2 ^ y];"]), "x y p", width, 2)


@pytest.mark.parametrize(
    ("scheme", "shares", "width"), [("isw", 2, 2), ("pini", 2, 1), ("bdf", 2, 1), ("ti", 3, 1)]
)
@pytest.mark.sampled(quick=0, more=6)
def test_the_analysis_for_whole_ciphers_passes_no_leak(target, scheme, shares, width, monkeypatch):
    """Each transition that it calls harmless is, by truth tables; and each sure leak is one."""
    judged, judge, model = [], verifier.TransitionJudge, default_model(target)

    def compare(value_order, rule_check=None, first_order=None, exhaustive=None, fresh=False):
        if first_order and exhaustive:
            suspects, complete = first_order.suspects(model)
            everything = dict(exhaustive._trace.transitions)

            def leaks(chosen):
                kept = {key: at for key, at in everything.items() if chosen((key[0], at))}
                exhaustive._trace.transitions = kept
                return Exhaustive(exhaustive._build, exhaustive._trace).attack(1, model)

            assert complete and not leaks(lambda probe: probe not in suspects)
            for probe in [probe for probe, suspect in suspects.items() if suspect.certain][:3]:
                assert leaks(probe.__eq__)
            judged.append((len(everything), len(suspects)))
        return judge(value_order)

    monkeypatch.setattr(verifier, "TransitionJudge", compare)
    for seed in range(6):
        options = {"target": target, "scheme": scheme, "shares": shares, "harden": "none"}
        maskc.verify_build(build(random_circuit(seed, width), **options))
    transitions, suspects = map(sum, zip(*judged, strict=True))
    assert suspects < transitions / 3
    assert suspects or (target, scheme) == ("rv32", "ti")  # which has no leak even unhardened


@pytest.mark.parametrize(
    ("scheme", "shares"), [("isw", 3), ("isw", 4), ("pini", 3), ("bbp", 3), ("gpss", 4), ("bdf", 4)]
)
@pytest.mark.sampled(quick=2)
def test_what_the_rule_admits_leaves_the_order(scheme, shares, monkeypatch):
    """Unhardened code has all kinds of transitions. Truth tables judge those the rule allows."""
    counts, judge, model = [], verifier.TransitionJudge, default_model("cortex-m4")

    def compare(value_order, rule_check=None, first_order=None, exhaustive=None, fresh=False):
        if exhaustive:
            trace, suspects = exhaustive._trace, rule_check.suspects(model, alone=False)
            trace.transitions = {c: at for c, at in trace.transitions.items() if c not in suspects}
            exact = Exhaustive(exhaustive._build, trace)
            assert not any(exact.attack(order, model) for order in range(1, shares))
            counts.append((len(trace.transitions), len(suspects)))
        return judge(value_order)

    monkeypatch.setattr(verifier, "TransitionJudge", compare)
    for seed in range(4 if shares == 3 else 2):
        built = build(small_circuit(seed), scheme=scheme, shares=shares, harden="none")
        Edited(built).claim(transition_order=shares - 1).verify()
    assert all(map(sum, zip(*counts, strict=True))) and counts


@pytest.mark.sampled(quick=1)
def test_leaks_are_listed_and_fail_only_a_claim(target):
    built = build(SIMON, target=target, harden="none")
    result = Edited(built).verify()
    assert result.passed and result.security["transition_order"] == 0
    assert result.transitions["encrypt"] == {1: "leaks"}
    leak = next(leak for leak in result.leaks if leak.status == "failed")
    assert leak.shares == (0, 1) and leak.locations[0].line
    claiming = Edited(built).claim(transition_order=1, transition_model=GENERIC)
    assert claiming.finding("transitions", "shares 0 and 1 meet").locations


def test_sharings_that_an_export_relates(monkeypatch):
    """Alone, `use` has a[0] and b[1] on the bus in turn; but `make` gives a and b one sharing."""
    use = "export fn use(secret a: u32, secret b: u32) -> (o: u32[2]) { o = [~a, ~b]; }"
    make = "export fn make(secret s: u32) -> (a: u32, b: u32) { a = s; b = s; }"

    def verdict(source):
        edited = Edited(build(source, harden="none"))
        for index in edited.find(r"port [abo]\+|mvn"):
            edited.set(index, "")
        steps = [
            ("r1", 0, 0, "mvn"),
            ("r2", 4, 12, "mov"),
            ("r2", 0, 8, "mvn"),
            ("r1", 4, 4, "mov"),
        ]
        o, a, b = map(edited.slot, ("output o", "input a", "input b"))
        code = [f"ldr r0, {o}; ldr r1, {a}; ldr r2, {b}; mov r4, #0"]
        for number, (base, source_at, target_at, op) in enumerate(steps):
            if number != 1:
                code.append(f"ldr r3, {o}; mov r3, #0")
            code.append(f"ldr r3, [{base}, #{source_at}]; {op} r3, r3; str r3, [r0, #{target_at}]")
        edited.set(index, "; ".join(code)).claim(transition_order=1, transition_model=["load-bus"])
        return edited.verify().checks["use"]

    assert set(verdict(use).values()) == {"passed"}
    assert verdict(f"{use}\n{make}")["transitions"] == "unfinished"


def test_a_claim_that_neither_the_rule_nor_truth_tables_settle_is_not_passed():
    edited = Edited(build(SIMON, shares=3, harden="none"))
    assert edited.verify().transitions["encrypt"] == {1: "secure", 2: "unchecked"}
    assert edited.claim(transition_order=2).finding("transitions", "meet", "unfinished").locations
    assert edited.verify().transitions["encrypt"] == {1: "secure", 2: "may leak"}


def test_an_overwritten_word_of_memory():
    edited = Edited(build(outputs("~x", inputs="x", width=32), harden="none"))
    first, second = edited.find(r"str.*port o")
    place = ", ".join(edited.operands(second)[1:])
    edited.before(first, f"str {edited.operands(first)[0]}, {place}")
    edited.claim(transition_order=1, transition_model=["memory"])
    assert (
        edited.finding("transitions", "the memory that it overwrites").locations[0].line
        == second + 1
    )


@pytest.mark.thorough
def test_the_third_order_of_a_four_share_and():
    source = outputs("x & y", inputs="x y", width=1)
    [result] = maskc.verify_build(build(source, shares=4, harden="none"))
    assert set(result.transitions["f"].values()) <= {"secure", "leaks"}
    assert (result.transitions["f"][1], result.transitions["f"][3]) == ("secure", "leaks")


NOT = "export fn f(secret a: u32) -> (o: u32) { o = ~a; }"


def test_an_output_may_hold_the_shares_of_an_earlier_call():
    edited = Edited(build(NOT))
    [clear] = edited.find(r"str.w sp, \[r\d, #0\].*clear")
    [other] = edited.find(r"port o\+4")
    place = ", ".join(edited.operands(clear)[1:])
    assert other < clear  # and so its register still has share 1
    edited.before(clear, f"str.w {edited.operands(other)[0]}, {place}")
    edited.claim(transition_model=["memory"])
    edited.finding("transitions", "the memory that it overwrites", "unfinished")


def test_what_is_claimed_must_be_left_clean_whatever_the_report_calls_the_hardening():
    edited = Edited(build(NOT, target="neon"))
    for line in edited.find(r"^    (vst1.64|vld1.64) \{q0\}, \[sp:128\]$")[1:]:
        edited.set(line, "")
    edited.replace(".json", '"harden": "transitions"', '"harden": "none"')
    edited.finding("claim", "covers the store-bus, but a function leaves")


def test_only_precharged_storage_has_a_proof():
    claim = {"transition_order": 2, "transition_model": ["memory"], "transition_basis": "proved"}
    edited = Edited(build(NOT, shares=3))
    edited.claim(**claim).finding("claim", "'proved' against transitions")
    assert edited.claim(transition_basis="checked").verify().passed
    edited.claim(transition_model=[]).finding("claim", "names no storage")
    assert Edited(build(NOT, shares=3, harden="precharge")).claim(**claim).verify().passed


TWO_IN_PLACE = """export fn f(secret a: u32, secret b: u32) -> (a: u32, b: u32) {
    a ^= b & (b <<< 1);
    b ^= a & (a <<< 1);
}"""


def test_inputs_with_too_many_origins_still_verify(target):
    assert_verified(build(TWO_IN_PLACE, target=target))


def test_the_masks_of_inputs_with_too_many_origins_hide_nothing(monkeypatch):
    source = "export fn f(secret a: u32, secret b: u32) -> (o: u32) { o = a ^ b; }"
    edited = Edited(build(source))
    first = edited.find(r"ldr.* \[r\d+, #0\].*\ba\b")[0]
    pointer = edited.operands(first)[1].strip("[")
    other = edited.operands(edited.find(r"ldr.* \[r\d+, #0\].*\bb\b")[0])[1].strip("[")
    edited.before(first, f"ldr lr, [{pointer}]; ldr lr, [{other}, #4]; ldr lr, [sp]")
    assert edited.verify().passed
    monkeypatch.setattr(exports, "_MOST_ORIGINS", 0)
    edited.finding("transitions", "shares 0 and 1 meet", "unfinished")


@pytest.mark.parametrize("shares", [2, 3])
@pytest.mark.sampled(quick=2, small=(0, 4))
def test_a_share_less_itself_is_public(target, shares):
    source = outputs("~~x ^ x ^ p", "(x ^ 0) ^ x ^ p", inputs="x p", width=32)
    assert_verified(build(source, target=target, shares=shares))


@pytest.mark.parametrize(
    "source",
    [
        """export fn init(secret k: u32, public n: u32) -> (s: u32[2]) { s = [n, k]; }
        export fn out(secret s: u32[2]) -> (y: u32) { y = s[0] & s[1]; }""",
        """export fn step(secret a: u32[2]) -> (a: u32[2], y: u32) {
            y = a[0] & a[1];
            a = [0, a[1]];
        }""",
    ],
    ids=["a nonce", "a constant fed back"],
)
def test_a_public_word_in_a_state_is_no_unmasked_secret(source):
    assert_verified(build(source))


def _with_both_shares_of_a(edited, line, code):
    """Insert `code` with the shares of a in r1 and r2, a public r0, and no secret in a latch."""
    public = "ldr.n r0, [sp, #0]; and.w r0, r0, r0"
    loads = (
        f"ldr.n r{n + 1}, {edited.slot('input a')}; ldr.n r{n + 1}, [r{n + 1}, #{4 * n}]"
        for n in (0, 1)
    )
    zeros = "mov.w r1, #0; mov.w r2, #0; mov.w r3, #0; and.w r0, r0, r0; str.w r1, [sp, #0]"
    return edited.before(line, "; ".join([*(f"{each}; {public}" for each in loads), code, zeros]))


@pytest.mark.parametrize(
    ("code", "place"),
    [
        ("and.w r3, r0, r1; mov.w r3, #0; and.w r3, r0, r2", "operand register B"),
        ("addw r3, sp, #0; stm r3!, {r1}; mov.w r3, #0; eor.w r3, r2, #0", "operand register A"),
    ],
    ids=["two operands", "what stm stores"],
)
def test_shares_meet_where_the_call_has_failed(code, place):
    edited = Edited(build("export fn f(secret a: u32) -> (o: u32) { o = a & (a <<< 1); }"))
    [line] = edited.find(r"mov.w r\d+, #0x1$", start=edited.find(r"\.fail:")[0])
    assert _with_both_shares_of_a(edited, line, "nop").verify().passed
    edited = _with_both_shares_of_a(Edited(edited.build), line, code)
    edited.claim(transition_model=[f"operand-{place[-1].lower()}"]).finding("transitions", place)
