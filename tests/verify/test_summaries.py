"""A gadget's subroutine is checked once. Faults in it, and at its calls, are still found."""

import re

import pytest

import maskc
from helpers.bench import build
from helpers.edits import Edited
from helpers.mutants import XOR, change_gate
from helpers.sources import outputs
from maskc.backend.targets.vector import linkage
from maskc.passes.shares import randomness, share
from maskc.security.gadgets import transition_probes
from maskc.verify.safety import summaries

pytestmark = pytest.mark.usefixtures("as_written")

SOURCE = outputs("(x & y) ^ z", "(x ^ z) & (y & z)", "x & (x <<< 1)", width=16)


@pytest.fixture
def taken(monkeypatch, compact):
    """Whether each call of a subroutine was skipped."""
    found, take = [], summaries.Summaries.take

    def counted(*arguments):
        found.append(take(*arguments))
        return found[-1]

    monkeypatch.setattr(summaries.Summaries, "take", counted)
    return found


def test_an_operand_that_is_inverted_after_the_first_result_is_done(taken):
    """So is the last share in PINI's AND, where it is a band of its own."""
    assert maskc.verify_build(build(outputs("x & y", "y & z"), scheme="pini", shares=5))[0].passed
    assert any(taken)


def test_a_skipped_gadget_leaves_a_secret_in_the_flags_of_the_m0(compact, monkeypatch):
    are_secret, take = [], summaries.Summaries.take

    def watched(self, core, *arguments):
        if skipped := take(self, core, *arguments):
            are_secret.append(core.graph.taint(core.flags))
        return skipped

    monkeypatch.setattr(summaries.Summaries, "take", watched)
    assert maskc.verify_build(build(SOURCE, target="cortex-m0plus", shares=6))[0].passed
    assert are_secret
    assert all(are_secret)


def subroutine(edited, pattern, name="do_isw_and"):
    start = next(n for n, line in enumerate(edited.lines) if line.endswith(f"{name}:"))
    end = next(n for n in range(start, len(edited.lines)) if ".size" in edited.lines[n])
    return [n for n in range(start, end) if re.search(pattern, edited.lines[n])]


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 6},
        {"shares": 6, "harden": "precharge"},
        {"shares": 6, "scheme": "bbp"},
        {"shares": 8, "scheme": "gpss", "blocks": 2},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=6)
def test_the_verdict_is_that_of_a_run_of_every_instruction(target, options, taken, monkeypatch):
    built = build(SOURCE, target=target, **options)
    [quick] = maskc.verify_build(built)
    assert quick.passed and any(taken)
    monkeypatch.setattr(transition_probes, "MOST_SHARES", 99)
    monkeypatch.setattr(transition_probes.TransitionProbes, "checkable", False)
    taken.clear()
    [slow] = maskc.verify_build(built)
    assert not taken
    assert (quick.checks, quick.security, quick.transitions) == (
        slow.checks,
        slow.security,
        slow.transitions,
    )


@pytest.mark.sampled(quick=0, more=2)
def test_a_fault_in_the_subroutine(target, taken):
    edited = Edited(build(SOURCE, target=target, shares=6))
    index = subroutine(edited, XOR)[9]
    finding = change_gate(edited, index).finding("masking", status="unfinished")
    assert finding.locations[0].line == index + 1


@pytest.mark.sampled(quick=2)
def test_a_transition_in_the_subroutine(target, taken):
    edited = Edited(build(SOURCE, target=target, shares=6))
    pattern = "lw" if target == "rv32" else "v?and|v?add|cmp"
    index = subroutine(edited, rf"^ +({pattern}).*clear")[3 if target == "rv32" else 9]
    finding = edited.set(index, "").finding("transitions", "meet", "unfinished")
    assert finding.locations[0].line > index and finding.locations[0].source and any(taken)


@pytest.mark.sampled(quick=1)
def test_a_subroutine_that_does_not_move_on_in_the_random_words(target, taken):
    edited = Edited(build(SOURCE, target=target, shares=6))
    assert not edited.set(subroutine(edited, r"(str|sw).*/\* random \*/")[0], "").verify().passed


@pytest.mark.parametrize(
    ("inserted", "check"),
    [("add r1, r1, #4", "safety|masking"), ("mov r1, r2", "function"), ("mov r0, r1", "safety")],
)
@pytest.mark.thorough
def test_a_call_with_other_pointers(inserted, check, taken):
    edited = Edited(build(SOURCE, shares=6))
    edited.before(edited.find(r"bl .*do_isw_and\b")[1], inserted)
    assert any(re.fullmatch(check, finding.check) for finding in edited.verify().findings)


@pytest.mark.thorough
def test_shares_that_a_call_gets_in_the_wrong_order(taken):
    edited = Edited(build(SOURCE, shares=6, harden="none"))
    swap = "ldr r4, [r1]; ldr r5, [r1, #4]; str r5, [r1]; str r4, [r1, #4]"
    call = next(
        n for n in edited.find(r"bl .*do_isw_and\b") if "r1, sp" in "".join(edited.lines[n - 3 : n])
    )
    edited.before(call, swap).finding("masking", status="unfinished")


def test_computing_with_what_a_subroutine_leaves_behind(taken):
    edited = Edited(build(SOURCE, shares=6, harden="none"))
    sums = "; ".join(f"eor r3, r3, r{number}" for number in range(4, 13))
    edited.before(edited.find(r"bl .*do_isw_and\b")[1] + 1, sums)
    assert not edited.verify().passed


def test_a_subroutine_that_looks_at_its_pointers_is_never_skipped(taken):
    edited = Edited(build(SOURCE, shares=6, harden="none"))
    skipped = edited.verify().passed and sum(map(bool, taken))
    taken.clear()
    edited.before(subroutine(edited, r"^ +ldr")[0], "bic r1, r1, #3")
    assert edited.verify().passed and sum(map(bool, taken)) < skipped


def test_a_result_that_first_overwrites_its_place_turned_is_found(compact):
    edited = Edited(build(outputs("((x & y) ^ x) & z", "x & z"), scheme="gpss", shares=8))
    stores = [n for n, line in enumerate(edited.lines) if re.match(r" +str.*argument 0", line)]
    assert stores
    for line in stores:
        if "str.w sp, [r0" in edited.lines[line - 1]:  # it clears a bus, and the place with it
            edited.set(line - 1, "str.w sp, [sp]")
        data = edited.operands(line)[0]
        spare = "r2" if data != "r2" else "r1"
        zero = f"mov.w {spare}, #0; str.w {spare}"
        turned = f"ror.w {spare}, {data}, #4; str.w {spare}, [r0]"
        edited.before(line, f"{zero}, [sp]; {turned}; {zero}, [r0]")
    edited.claim(transition_model=["memory"])
    edited.finding("transitions", "the memory that it overwrites", "unfinished")


COPY = r"vst1.64 \{q0\}, \[r0:128\]"


@pytest.fixture
def collected(monkeypatch, taken, as_written):
    """A build whose ANDs need more than one refill gives, as `bcpz` does at 32 shares."""
    monkeypatch.setattr(randomness, "_REQUEST_REGISTERS", 32)
    for module in (share, linkage):
        monkeypatch.setattr(module, "MAX_REQUEST_WORDS", 128)
    return Edited(
        build(outputs("x & y", "y & z", width=16), target="neon", scheme="bcpz", shares=8)
    )


def test_random_words_that_wait_in_the_frame(collected, taken):
    assert collected.find("collect them in the frame")
    assert collected.verify().passed and sum(map(bool, taken)) >= 2


def test_random_words_in_the_frame_must_be_there(collected):
    store = collected.find(COPY, collected.find("collect.*:")[0])[1]
    assert not collected.set(store, "add r0, r0, #16").verify().passed


@pytest.mark.thorough
def test_random_words_in_the_frame_serve_once(collected):
    """The last part is not copied, so the second AND finds what the first has used."""
    clear, store, *_ = collected.find(COPY, collected.find("collect.*:")[-1])
    collected.set(clear, "").set(store, "add r0, r0, #16").finding("masking", "served")


CHAIN = outputs("(((x & y) ^ z) & x ^ y) & z", width=32)
THROUGH_THE_FRAME = (
    "mov x9, #0x100000000; add x10, x0, x9; str x10, [sp, #64]; ldr x10, [sp, #64];"
    "sub x10, x10, x9; mov x9, #0x20000000; cmp x10, x9; b.lo 1f; mov x2, x1; 1:"
)


def with_calls(**options):
    return Edited(build(CHAIN, shares=5, optimize="size", harden="none", **options))


@pytest.mark.parametrize(
    ("machine", "inserted"),
    [
        ("cortex-m4", "cmp lr, #0x08000000; blo 1f; mov r2, r1; 1:"),
        ("cortex-m4", "and r3, lr, #0xfc; add r2, r2, r3"),
        ("cortex-m4", "movw lr, #1; movt lr, #0x700"),
        ("cortex-m4", "add sp, #64; sub sp, #64"),
        ("neon64", "mov x9, #0x08000000; cmp x30, x9; b.lo 1f; mov x2, x1; 1:"),
        ("neon64", THROUGH_THE_FRAME),
    ],
    ids=["branch on lr", "sum with lr", "lost lr", "sp", "branch on x30", "branch on a pointer"],
)
@pytest.mark.sampled(quick=3)
def test_what_would_not_show_in_a_run_alone(machine, inserted):
    edited = with_calls(target=machine)
    assert edited.verify().passed
    assert not edited.before(subroutine(edited, "^ +")[0], inserted).verify().passed


@pytest.mark.thorough
def test_a_generator_fails_while_a_gadget_is_half_done():
    """A share waits in a control word, which only the gadget's end clears."""
    edited = with_calls(rng="stm32f4")
    first, *_, last = subroutine(edited, "^ +")
    latest = int(edited.slot("latest random word").strip("[sp, #]"))
    unused = f"[sp, #{latest + 12}]"  # that of the `maskc_rng`
    edited.before(first, f"ldr r3, [r1]; str r3, {unused}")
    edited.before(last, f"mov r3, #0; str r3, {unused}")
    edited.finding("safety", "leaves a share")
