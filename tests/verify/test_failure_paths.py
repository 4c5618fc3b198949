"""Code that runs only when a call fails is held to the same rules as the rest."""

import re

import pytest

from helpers.mutants import AND, edit
from helpers.sources import outputs
from maskc import Options

BRANCHES = {
    "a null rng": (r"b\S* circuit_f.fail", 0),
    "one object twice": (r"b\S* circuit_f.fail", 1),
    "no refill": (r"beq\S* circuit_f.fail", 0),
    "an error": (r"bne\S* circuit_f.fail", 0),
}


def failing_for(cause, code, target="cortex-m4", **options):
    """Runs `code` on the way to the wipe, with r1 at the input x."""
    edited = edit(AND, target, **options)
    pattern, which = BRANCHES[cause]
    edited.sub(edited.find(pattern)[which], r"circuit_f\.fail", "9f")
    edited.lines = [line.replace(".n ", " ") for line in edited.lines]
    detour = f"9: ldr r1, {edited.slot('input x')}; {code}; cmp r1, #0"
    return edited.before(edited.find(r"\.fail:")[0], detour)


@pytest.mark.parametrize("cause", BRANCHES)
def test_a_harmless_detour(cause):
    assert failing_for(cause, "nop", harden=Options().harden).verify().passed


@pytest.mark.parametrize("cause", BRANCHES)
def test_a_secret_that_is_unmasked(cause):
    edited = failing_for(cause, "ldr r2, [r1]; ldr r3, [r1, #4]; eor r2, r3")
    edited.finding("safety", "other values|values differ|handles shares")


@pytest.mark.parametrize("cause", BRANCHES)
def test_shares_that_meet_in_a_register(cause):
    code = "ldr r2, [r1]; ldr r2, [r1, #4]; mov r2, #0; ldr r2, [sp]; and r2, r2, r2"
    assert not failing_for(cause, code, harden=Options().harden).verify().passed


@pytest.mark.parametrize("cause", BRANCHES)
def test_a_share_that_leaves_its_vector(cause):
    edited = failing_for(cause, "vld1.64 {d0}, [r1]; vmov r2, s0", "neon")
    [finding, *_] = edited.verify().findings
    assert "out of a vector" in finding.message or "handles shares" in finding.message


@pytest.mark.parametrize("cause", BRANCHES)
@pytest.mark.parametrize(("register", "passes"), [("r3", True), ("r12", False)])
def test_a_pointer_that_a_veneer_may_overwrite(cause, register, passes):
    edited = failing_for(cause, f"mov {register}, sp; bl far; ldr r2, [{register}, #12]")
    edited.lines += ['.section .text.far, "ax"', ".type far, %function", "far: bx lr"]
    assert edited.verify().passed == passes


def test_a_share_stored_before_one_object_is_refused():
    output = edit(AND, "cortex-m4").slot("output o")
    edited = failing_for("one object twice", f"ldr r2, [r1]; ldr r3, {output}; str r2, [r3, #4]")
    edited.finding("safety", "handles shares")


@pytest.mark.parametrize("test", ["tst r0, #1", "lsls r0, #16", "lsrs r0, #1"])
def test_an_error_of_refill_that_is_read_only_in_part(test):
    edited = edit(AND, "cortex-m4")
    edited.set(edited.find(r"bne\S* circuit_f.fail")[0] - 1, test)
    edited.finding("safety", "reads outside")


def test_a_null_rng_that_is_read():
    edited = edit(AND, "cortex-m4")
    edited.set(edited.find(r"b\S* circuit_f.fail")[0], "").finding("safety", "reads outside")


@pytest.mark.parametrize(
    ("source", "options"),
    [(AND, {"rng": "stm32f4"}), (outputs("x ^ y", inputs="x y", width=32), {})],
    ids=["a generator", "no random words"],
)
def test_a_null_rng_that_is_allowed_and_refused(source, options):
    edited = edit(source, "cortex-m4", **options)
    edited.before(edited.find(r"input y \*/")[0], "cbnz r3, 9f; ldr r4, [r3]; 9:")
    edited.finding("safety", "reads outside")


@pytest.mark.parametrize("cause", ["one object twice", "no refill"])
def test_a_refusal_that_rewinds_the_random_words(cause):
    rng = edit(AND, "cortex-m4").slot("rng")
    code = f"ldr r2, {rng}; ldr r3, [r2]; sub r3, #64; str r3, [r2]"
    failing_for(cause, code).finding("safety", "`next`")


@pytest.mark.parametrize("options", [{}, {"rng": "stm32f4"}], ids=str)
def test_a_failure_that_zeroes_the_input_for_the_output(options):
    edited = edit(
        "export fn f(secret x: u32) -> (x: u32) { x &= x <<< 1; }", "cortex-m4", **options
    )
    edited.set(edited.find(r"ldr.*start of output")[0], f"ldr r0, {edited.slot('input x')}")
    edited.finding("safety", "writes to the input 'x'")


@pytest.mark.thorough
def test_shares_that_meet_only_if_a_later_check_finds_no_refill():
    source = (
        "export fn f(secret x: u32, secret y: u32) -> (x: u32) { for i in 0..4400 { x &= y; } }"
    )
    edited = edit(source, "cortex-m4", harden=Options().harden)
    left = f"ldr r0, {edited.slot('random')}; ldr r1, {edited.slot('random end')}; subs r1, r0"
    early = f"{left}; cmp r1, #4; bge 8f; mov r1, #1; bl circuit_f.refill; 8: nop"
    edited.set(edited.find(r"/\* move.1")[0], early)
    edited.sub(edited.find(r"beq\S* circuit_f.fail")[0], r"\.n circuit_f\.fail", ".w 9f")
    state = "9: ldr r2, [sp, #52]; ldr r2, [sp, #56]; mov r2, #0; ldr r2, [sp]; and r2, r2, r2"
    edited.before(edited.find(r"\.fail:")[0], state).finding("transitions", "shares 0 and 1 meet")


def test_a_rejected_draw_whose_own_refill_is_trusted():
    source = "export fn f(secret x: u2) -> (o: mod<5>) { o = to_mod<5>(x); }"
    edited = edit(source, "cortex-m4", scheme="pini")
    rng, start, end = map(edited.slot, ("rng", "random", "random end"))
    [frame] = (edited.operands(n)[2] for n in edited.find(r"addw r9, sp"))
    zeros = "; ".join(f"mov r{n}, #0" for n in (2, 4, 5, 6, 7, 8, 10, 11, 12))
    code = f"""beq.w 7f; ldr r0, {rng}; ldr r2, {start}; str r2, [r0]; {zeros}
        ldr r9, [sp, {frame} + 20]; ldr r3, [r0, #8]; mov r1, #21; blx r3
        ldr r2, {rng}; ldrd r0, r1, [r2]; str r0, {start}; str r1, {end}
        b.w .Lcircuit_f.enough1; 7:"""
    draw = edited.lines.index("circuit_f.do_random_5_share_0:")
    retry = next(n for n, line in enumerate(edited.lines) if n > draw and re.match(" +bne", line))
    edited.set(retry, code).finding("safety", "reads outside")
