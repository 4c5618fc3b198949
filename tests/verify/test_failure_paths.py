"""Code that runs only when a call fails is held to the same rules as the rest."""

import pytest

from helpers.mutants import AND, edit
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


def test_a_null_rng_that_is_read():
    edited = edit(AND, "cortex-m4")
    edited.set(edited.find(r"b\S* circuit_f.fail")[0], "").finding("safety", "reads outside")
