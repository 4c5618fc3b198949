"""Builds that read a hardware generator: sound ones verify, and each edit is found."""

import re
from functools import cache
from itertools import combinations

import pytest

from helpers.bench import assert_verified, build
from helpers.cortex_m import default_model
from helpers.edits import Edited
from helpers.generators import Sam4c
from helpers.overwrites import Overwrites
from helpers.sources import SIMON, outputs
from maskc.backend import blocks
from maskc.backend.hardening.guard import Guard
from maskc.backend.hardening.rule import Rule
from maskc.backend.steps.spread import spread
from maskc.security.schemes import design

ALL = default_model("cortex-m4")
AND = outputs("(x & y) ^ x", inputs="x y", width=32)


@cache
def built(shares=3, rng="stm32f4", **options):
    return build(AND, rng=rng, shares=shares, **options)


def edit_draw(old, new, **options):
    edited = Edited(built(**options))
    start = edited.lines.index("circuit.draw:")
    edited.sub(
        next(n for n in range(start, start + 50) if re.search(old, edited.lines[n])), old, new
    )
    return edited


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 2},
        {"shares": 4, "rng": "sam4c", "rng_base": 0xA000_0FC0},
        {"shares": 3, "harden": "precharge"},
        {"shares": 2, "harden": "none"},
        {"shares": 2, "harden": "strict"},
        {"shares": 3, "harden": "strict"},
        {"scheme": "gpss", "shares": 4},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=3)
def test_sound_builds_verify(options):
    assert_verified(build(SIMON, **{"rng": "stm32f4"} | options))


@pytest.mark.usefixtures("compact")
@pytest.mark.thorough
def test_gadget_subroutines_are_skipped_and_still_judged(monkeypatch):
    assert_verified(build(SIMON, rng="sam4c", shares=5))
    monkeypatch.setattr(Guard, "may_compare", lambda *_: True)
    Edited(build(SIMON, rng="sam4c", shares=5)).finding("transitions", "result latch", "unfinished")


@pytest.mark.parametrize(
    ("old", "new", "check", "message"),
    [
        (r"bne\.w \S+", "nop.w", "safety", "no poll has found ready"),
        ("#0x67", "#0x7", "safety", "in spite of the status"),
        ("#0x67", "#0x7f", "safety", "gives up on the status|polls again"),
        (r"ble\.w \S+", "nop.w", "safety", "in spite of 16,384 polls"),
        (r"sbcs\.w.*", "subs.w lr, lr, #1", "safety", "in spite of the status"),
        ("#0x4000", "#0x10", "safety", "gives up on a slow generator"),
        (r"cmp\.w r10, #0", "cmp.w sp, #0", "safety", "does not give the first word that"),
        (
            "teq r12, lr",
            "mov.w lr, sp; cmp.w sp, #0",
            "safety",
            "does not give the first word that",
        ),
        ("#4096", "#0", "safety", "in spite of 4 zero or repeated"),
        ("#4096", "#512", "safety", "in spite of 4 zero or repeated"),
        ("#0x4000", "#0x4100", "safety", "in spite of 16,384 polls"),
        (r"bic r12, r10, \S+", "and r12, r10, #4", "safety", "only a part of a word"),
        (r"cmp\.w r10, #0", "tst r10, #0xff", "safety", "only a part of a word"),
        ("#4096", "#8192", "safety", "gives up on 2 zero"),
        (r"bic r12, r10, \S+", "mov.w r12, r10", "masking", "sign flag"),
        ("teq r12, lr", "eors.w r12, r12, lr", "masking", "other than to compare it"),
        (r"str\.w sp,.*", "", "masking", "meet another secret in the memory"),
        (r"ldr\.w r12, \[sp.*", "", "masking", "meet another secret in the load-bus"),
        (r"addw r12, sp.*", "mov.w r12, #0", "safety", "leaves a random word"),
        ("bx lr", "lsr.w r10, r10, #1; bx lr", "safety", "does not give a sound word"),
        (r"movt r12, \S+", "movt r12, #0x5007", "safety", "outside the ports"),
    ],
)
@pytest.mark.sampled(quick=1)
def test_an_edit_of_the_subroutine_is_found(old, new, check, message):
    edit_draw(old, new).finding(check, message)


@pytest.mark.parametrize("test", ["cmp.w r10, #1", "cmp.w r10, r12", "lsls.w r12, r10, #1"])
def test_a_zero_test_that_has_no_exact_model_is_not_taken_for_one(test):
    assert not edit_draw(r"cmp\.w r10, #0", test).verify().passed


@pytest.mark.thorough
def test_error_flags_count_at_later_polls_too():
    loop = "ldr.w r10, [r12, #4]; and r10, r10, #1; cmp.w r10, #1; bne.w .Lcircuit.draw.again"
    edited = edit_draw(r"(ble\.w \S+)", rf"\1; {loop}; b.w 7f")
    [read] = [n for n, line in enumerate(edited.lines) if "[r12, #8]" in line]
    edited.sub(read, "ldr", "7: ldr").finding("safety", "no poll has found|in spite of")


@pytest.mark.thorough
def test_a_zero_word_may_not_hide_a_repeat():
    edited = edit_draw(r"cmp\.w r10, #0", "cmp.w sp, #0")
    test = "mov.w r12, sp; cmp.w sp, #0; cmp.w r10, #0; beq.w .Lcircuit.draw.reject"
    edited.before(edited.lines.index("    teq r12, lr") + 2, test)
    edited.finding("safety", "does not give the first word that")


@pytest.mark.thorough
def test_a_function_with_no_frame_leaves_no_share_on_the_store_bus():
    assert_verified(build(outputs("x ^ y", inputs="x y"), rng="sam4c"))


@pytest.mark.thorough
def test_a_register_that_the_subroutine_destroys_is_followed():
    edit_draw("bx lr", "mov.w r0, #0; mov.w r1, #0; bx lr").finding("safety", "has left")


@pytest.mark.thorough
def test_a_read_that_bypasses_the_subroutine():
    edited = Edited(built())
    edited.set(
        edited.find("bl circuit.draw")[-1], "movw r10, #0x808; movt r10, #0x5006; ldr r10, [r10]"
    )
    edited.finding("safety", "outside the ports")


@pytest.mark.thorough
def test_a_word_that_serves_twice():
    edited = Edited(built(harden="none"))
    last = edited.find("bl circuit.draw")[-1]
    edited.set(last, "").before(edited.find(r"\.leave:")[0] - 1, "bl circuit.draw")
    edited.finding("masking")


@pytest.mark.thorough
def test_the_first_word_may_not_be_used():
    edited = Edited(built(2))
    edited.set(edited.find("bl circuit.draw")[0], "")
    edited.files["circuit.json"] = edited.files["circuit.json"].replace(
        'bytes": 8,', 'bytes": 4,', 1
    )
    edited.finding("safety", "first word")


@pytest.mark.thorough
def test_the_latest_word_must_be_kept_and_then_cleared():
    edited = Edited(built())
    first, last = edited.find("latest random word")
    Edited(built()).set(last, "").finding("safety", "of the frame that it gives up")
    edited.before(edited.find("bl circuit.draw")[-1], edited.lines[first].split("/*")[0])
    edited.finding("safety", "overwritten the word that the next is compared with")


@pytest.mark.thorough
def test_a_failure_must_zero_the_outputs():
    edited = Edited(built())
    edited.sub(edited.find(r"\.fail \+ 1")[0], r"\.fail", ".leave").finding("safety")


@pytest.mark.thorough
def test_a_refresh_that_stores_before_its_last_word(monkeypatch):
    monkeypatch.setattr(blocks, "spread", lambda block, _: block)
    Edited(build(AND, rng="sam4c", shares=5)).finding("safety", "changes the value")
    monkeypatch.setattr(blocks, "spread", spread)
    assert_verified(build(AND, rng="sam4c", shares=5))


def test_a_report_with_another_generator():
    Edited(built()).replace(".json", '"stm32f4"', '"sam4c"').finding("safety")
    Edited(built()).replace(".json", '"stm32f4"', '"stream"').replace(
        ".json", "1342572544", "null"
    ).finding("safety")


def test_comparing_two_masks_can_break_isw():
    """This is why hardened code leaves words unused."""
    chosen = design("isw", 4, "tight")
    probes = Rule(chosen, chosen.register).probes(chosen.product)
    pairs = [probes.pair((a, 0), (b, 0)) for a, b in combinations(probes.netlist.periods, 2)]
    assert any(probes.breach([pair]) for pair in pairs)


class Polled(Overwrites):
    """Cases run in the lower half of each word. The upper half keeps it from being retried."""

    def __init__(self, built, storage):
        super().__init__(built, storage)
        self.lanes, self.generator = 16, Sam4c(self.bench.emulator)

    def execute(self, words, randoms):
        script = (word & 0xFFFF | number << 16 for number, word in enumerate(randoms, 1))
        self.generator.restart(script=script)
        return super().execute(words, randoms)


@pytest.mark.parametrize(
    ("shares", "harden", "leaks"),
    [(2, "transitions", False), (3, "transitions", False), (2, "none", True)],
)
@pytest.mark.usefixtures("as_written")
@pytest.mark.sampled(quick=2)
def test_probes_on_transitions_by_brute_force(shares, harden, leaks):
    source = outputs("(x & y) ^ x", inputs="x y", width=1)
    made = build(source, rng="sam4c", shares=shares, harden=harden)
    assert Polled(made, ALL).leaks({}, shares - 1) == leaks


@pytest.mark.parametrize("shares", [2, 3])
@pytest.mark.thorough
def test_two_unknown_secrets_are_not_taken_for_one(shares):
    """A failing generator may leave a secret in A, and any code may lie behind the last jump."""
    original = built(shares, harden="strict")
    assert_verified(original)
    edited = Edited(original)
    clear = edited.find(r"and\.w r0, r1, r1", function="x_refresh")[-1]
    edited.set(clear, "mov.w r0, r1").finding("transitions", "behind the branch", "unfinished")
