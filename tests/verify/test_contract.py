"""Edits that break constant time, memory safety or the C interface's promises are caught."""

import re

import pytest

from helpers.mutants import AND, RANDOM, destination, edit, lines_of
from helpers.sources import long_simon
from helpers.targets import SMALL_CORES


@pytest.mark.parametrize(
    ("inserted", "message"),
    [
        ("cmp {0}, #0; beq 1f; nop; 1:", "a branch depends on a share"),
        ("lsrs r7, {0}, #32; bcs 1f; 1:", "a branch depends on a share"),
        ("tst {0}, #1; it ne; movne r8, r8", "depends on a share"),
        ("and r8, {0}, #4; ldr r8, [sp, r8]", "an address depends on a share"),
    ],
)
def test_a_branch_or_an_address_that_depends_on_a_share(inserted, message):
    edited = edit(AND, "cortex-m4")
    index = edited.find(r"^ +and")[0]
    finding = edited.before(index, inserted.format(edited.operands(index)[1])).finding(
        "safety", message
    )
    assert lines_of(finding) == [index]


def test_a_branch_on_a_random_word():
    edited = edit(AND, "cortex-m4")
    [index] = edited.find(RANDOM)
    edited.before(index + 1, f"cmp {destination(edited, index)}, #0; bne 1f; 1:")
    edited.finding("safety", "a branch depends on a random word")


@pytest.mark.parametrize(
    ("inserted", "check", "message"),
    [
        ("vmov.32 r8, {d}[0]; cmp r8, #0; beq 1f; 1:", "safety", "a branch depends on a share"),
        ("vtbl.8 d30, {{{d}}}, {d}", "safety", "table lookup depends on a share"),
        ("vadd.i8 d30, {d}, {d}", "masking", "arithmetic on a share"),
    ],
)
def test_a_share_that_steers_neon_code(inserted, check, message):
    edited = edit(AND, "neon")
    index = edited.find(r"^ +vand")[0]
    low = f"d{2 * int(edited.operands(index)[1][1:])}"
    assert lines_of(edited.before(index, inserted.format(d=low)).finding(check, message)) == [index]


@pytest.mark.parametrize("target", ["cortex-m4", "neon"])
@pytest.mark.parametrize("register", ["r4", "r11"])
def test_a_clobbered_callee_saved_register(target, register):
    edited = edit(AND, target)
    [index] = edited.find(r"^ +pop")
    edited.set(index, edited.lines[index].replace("pc", "lr") + f"; mov {register}, #0; bx lr")
    edited.finding("safety", f"does not give {register} back")


def test_a_clobbered_callee_saved_vector():
    edited = edit(AND, "neon")
    edited.before(edited.find(r"^ +pop")[0], "vmov.i8 d9, #0").finding("safety", "give d9 back")


def test_shares_left_in_the_frame(target):
    edited = edit(long_simon(30), target)
    [leave] = edited.find(r"\.leave:")
    stores = edited.find(r"^ +(vst1|stm|str|stp|sw)", leave)
    for index in stores if target in SMALL_CORES else stores[:1]:
        edited.set(index, "")
    edited.finding("safety", "leaves a share at offset")


@pytest.mark.not_on()
def test_shares_left_in_a_register(target):
    edited = edit(AND, target)
    for index in edited.find(r"^ +(vmov.i8 q[1-9]\d*|movi v[1-9]\S+|mov.w (r[23]|r12)), #0x0"):
        edited.set(index, "")
    edited.finding("safety", "it (returns|calls refill) with a")


@pytest.mark.thorough
@pytest.mark.not_on()
def test_refill_is_called_with_a_share_in_a_register(target):
    edited = edit(long_simon(700), target, shares=2)
    for index in edited.find(
        r"^ +(vmov.i8 q\d+|movi \S+|mov.w r(2|[5-9]|1\d)), #0", edited.find(r"\.refill:")[0]
    )[:25]:
        if index < edited.find("blx|blr")[0]:
            edited.set(index, "")
    edited.finding("safety", "calls refill with a")


@pytest.mark.parametrize(
    ("pattern", "old", "new", "message"),
    [
        (r"/\* port o\+4", r"#4\]", "#8]", "writes outside the ports"),
        (r"/\* port x\+4", r"#4\]", "#2]", "no multiple of 4"),
        (r"/\* port x\+0", r"\[\w+, #0\]", "[sp, #-8]", "below the stack pointer"),
        (r"/\* output o", r"str\S* r0", "str.w r1", "writes to the input 'x'"),
        (r"/\* port o\+4", r".*", "", "without having set"),
        (r"mov.w r2, #0x4", "0x4", "0x0", "reads outside"),
        (r"addw \w+, \w+, #4 ", "#4", "#0", "may serve twice"),
        (r"mov.w r8, #0x1", "0x1", "0x0", "returns 0 though"),
        (r"blt.n", r".*", "", "reads outside"),
        (r"beq.n.*fail", r".*", "", "null pointer"),
        (r"bge.w", "bge", "bgt", "fails, though"),
        (r"bne.n.*fail", "bne", "bgt", "reads outside"),
    ],
)
@pytest.mark.sampled(quick=7)
def test_breaches_of_the_contract(pattern, old, new, message):
    edited = edit(AND, "cortex-m4")
    edited.sub(edited.find(pattern)[0], old, new)
    edited.lines = [line.replace(".n ", " ") for line in edited.lines]
    edited.finding("safety", message)


@pytest.mark.thorough
@pytest.mark.not_on()
def test_a_check_that_is_content_with_too_few_words(target):
    edited = edit(long_simon(700), target, shares=3)
    index = edited.find(r"random word\(s\) must be left")[-1] + 3
    edited.sub(index, r"#0x\w+", "#4").finding("safety", "reads outside")


@pytest.mark.parametrize(("which", "bits"), [(0, "#32"), (0, "#8"), (1, "#16")])
@pytest.mark.parametrize("target", ["neon", "neon64"])
def test_a_misaligned_buffer_that_is_not_refused(target, which, bits):
    edited = edit(AND, target)
    edited.sub(edited.find(r"^ +tst")[which], "#15", bits).finding("safety", "no multiple of 16")


class TestACheckInALoop:
    @pytest.fixture
    def edited(self):
        return edit(AND, "cortex-m4", blocks=10, shares=12)

    def test_an_old_end_kept_after_a_refill(self, edited):
        edited.set(edited.find(r"str.*random end")[-1], "").finding("safety", "reads outside")

    @pytest.mark.thorough
    def test_a_failure_that_zeroes_from_a_pointer_that_has_moved(self, edited):
        [index] = edited.find(r"ldr.*start of output")
        edited.sub(index, r"\[.*\]", edited.slot("output o")).finding("safety", "writes outside")

    def test_a_failure_that_does_not_clear_the_frame(self, edited):
        leave = "; ".join(
            edited.lines[n] for n in (edited.find(r"add\S* sp")[0], edited.find("pop")[0])
        )
        edited.set(edited.find(r"b.w.*leave")[0], f"mov r0, #1; {leave}").finding(
            "safety", "leaves a"
        )

    def test_next_that_is_not_written_back_if_there_is_no_refill(self, edited):
        edited.set(edited.find(r"str.n r2, \[r0, #0\]", edited.find(r"\.refill:")[0])[0], "")
        edited.before(edited.find("blx")[0], f"ldr r2, {edited.slot('random')}; str r2, [r0]")
        edited.finding("safety", "may serve twice")

    def test_a_frame_that_lies_below_the_stack_pointer_for_a_moment(self, edited):
        size = edited.operands(edited.find(r"sub\S* sp")[0])[-1]
        edited.before(edited.find(r"^ +eor")[-1], f"add sp, {size}; sub sp, {size}")
        edited.finding("safety", "leaves a")


def test_a_function_that_is_not_global():
    edited = edit(AND, "cortex-m4")
    edited.lines.remove("    .global circuit_x_refresh")
    edited.finding("safety", "no global")


def test_flags_from_a_share_that_has_been_masked_away():
    edited = edit(AND, "cortex-m4")
    index = edited.find(r"^ +and")[0]
    assert (
        edited.before(index, f"ands r8, {edited.operands(index)[1]}, #0; beq 1f; 1:")
        .verify()
        .passed
    )


def test_a_failing_refresh_that_spoils_its_port():
    edited = edit(AND, "cortex-m4")
    [index] = edited.find(r"\.fail:", function="x_refresh")
    edited.before(
        index + 1, f"mov r1, #0; ldr r0, {edited.slot('port', 'x_refresh')}; str r1, [r0]"
    ).finding("safety", "changes the value")


def test_outputs_that_a_failure_does_not_zero(target):
    edited = edit(AND, target)
    edited.set(edited.find(r"^ +(vst1|str|stmia|sw)", edited.find(r"\.fail:")[0])[0], "")
    edited.finding("safety", "does not zero 'o'")


def test_an_input_read_after_the_output_that_may_be_its_object():
    edited = edit(
        "export fn f(secret s: u32[2]) -> (s: u32[2]) { s = [~s[1], ~s[0]]; }",
        "cortex-m4",
        shares=1,
    )
    [first, *_], last = edited.find(r"str.*port s"), edited.find(r"ldr.*port s")[-1]
    body = f"ldr r0, {edited.slot('output s')}; ldr r1, {edited.slot('input s')}; " + "; ".join(
        f"ldr r2, [r1, #{a}]; mvn r2, r2; str r2, [r0, #{b}]" for a, b in ((0, 0), (4, 4), (0, 0))
    )
    for index in edited.find(r"port s\+|mvn"):
        edited.set(index, "")
    edited.set(max(first, last), body).finding("safety", "if an output is an input's object")


def test_a_misaligned_vector_access():
    edited = edit(AND, "neon")
    index = edited.find(r"vld1.*port x")[0]
    base = re.search(r"\[(\w+):", edited.lines[index])[1]
    edited.before(index, f"add {base}, {base}, #8").finding("safety", "no multiple of 16")
