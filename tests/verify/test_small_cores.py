"""Edits of code for the Cortex-M0+ and RV32, where they differ too much from those for the M4."""

import random
import re

import pytest

from helpers.edits import Edited
from helpers.mutants import AND, RANDOM, built, destination, edit, lines_of, still_right
from helpers.overwrites import Overwrites
from helpers.small_cores import MODELS
from helpers.sources import outputs
from helpers.spelling import spelt
from helpers.targets import SMALL_CORES, only_small

M0, RV = SMALL_CORES
NOT = outputs("~x", inputs="x", width=32)
END = "hand back|clear the frame"
FLUSH = "ldr r0, {x}; str r0, {x}; cmp r0, r0"
"""It clears every latch and bus."""
ZEROS = "; ".join(f"subs r{number}, r7, r7" for number in range(1, 6))
OPENING = f"{FLUSH}; {ZEROS}; ldr r1, [r0]; {FLUSH}; ldr r2, [r0, #4]; {FLUSH}; movs r5, #99"


def on(*targets, cases):
    return [(target, *case) for case in cases for target in targets]


def with_shares(target, code, source=NOT, **options):
    """`code` ends the function. It finds x in r0, its shares in r1 and r2, and zero in r3 and r4.

    A hardened build has a word of zeros at sp. The code may use it.
    """
    edited = edit(source, target, **options)
    line, x = edited.find(END)[0], edited.slot("input x")
    text = f"{OPENING}; {code}; {FLUSH}; {ZEROS}" + "; str r1, [sp]" * ("[sp]" in code)
    edited.set(line, spelt(target, text.format(x=x)))
    return edited, line


TRANSITIONS = [
    *on(
        *SMALL_CORES,
        cases=[
            ("registers", f"mov r3, r1; {FLUSH}", "subs r3, r7, r7", "mov r3, r2"),
            ("memory", f"str r1, [sp]; {FLUSH}", "str r5, [sp]", "str r2, [sp]"),
            ("load-bus", "ldr r3, [r0]; cmp r0, r0", "ldr r5, [sp]", "ldr r4, [r0, #4]"),
            ("store-bus", "str r1, [sp]; cmp r0, r0", "str r0, {x}", "str r2, [sp]"),
            ("result-latch", "mvns r3, r1", "cmp r0, r0", "eors r4, r2"),
            ("operand-a", "eors r1, r5", "cmp r0, r0", "eors r2, r5"),
            ("operand-b", "eors r3, r1", "cmp r0, r0", "eors r4, r2"),
            ("cross", "eors r1, r5", "cmp r0, r0", "eors r4, r2"),
            ("cross", "eors r4, r1", "cmp r0, r0", "eors r2, r5"),
            ("cross", "eors r1, r5", "cmp r0, r0", "str r2, [sp]"),
        ],
    ),
    (RV, "write-back", "ldr r3, [r0]; str r0, {x}", "nop", "mvns r4, r2"),
    (RV, "write-back", "lw zero, 0(a0)", "nop", "mvns r4, r2"),
    (RV, "operand-a", "beqz zero, 1f; mv a3, a1; 1:", "nop", "mv a4, a2"),
    (RV, "shifter", "rori a3, a1, 1; nop", "rori zero, zero, 1", "rori a4, a2, 1"),
    (M0, "data-bus", "str r1, [sp]; cmp r0, r0", "ldr r0, {x}", "ldr r3, [r0, #4]"),
    (M0, "flags", "mvns r3, r1; mov r4, r5; ldr r0, {x}", "cmp r0, r0", "mvns r4, r2"),
    (M0, "flags", "lsls r3, r1, #1; ands r5, r5", "cmp r0, r0", "lsls r4, r2, #1"),
    (M0, "operand-a", "movs r1, #0", "cmp r0, r0", "movs r2, #0"),
    (M0, "operand-b", "eors r3, r1; adds r5, #1", "cmp r0, r0", "eors r4, r2"),
    (M0, "operand-b", "ldr r1, [sp]", "cmp r0, r0", "eors r4, r2"),
    (M0, "cross", "eors r1, r5", "cmp r0, r0", "ldr r3, [r0, #4]"),
    (M0, "cross", "adds r3, r0, #4; eors r1, r5", "cmp r0, r0", "ldm r3!, {{r4}}"),
    (M0, "operand-a", "mov r3, sp; eors r1, r5; ldm r3!, {{r4}}", "cmp r0, r0", "eors r2, r5"),
]


@pytest.mark.parametrize(("target", "storage", "first", "clear", "second"), TRANSITIONS)
@pytest.mark.sampled(quick=6)
def test_each_kind_of_storage_needs_its_clear(target, storage, first, clear, second):
    def claiming(code):
        zbb = {"extension": "zbb"} if storage == "shifter" else {}
        edited, line = with_shares(target, code, harden="transitions", **zbb)
        return edited.claim(transition_model=[storage]), line

    assert claiming(f"{first}; {clear}; {second}")[0].verify().passed
    edited, line = claiming(f"{first}; {second}")
    assert line in lines_of(edited.finding("transitions", "shares 0 and 1 meet"))


def test_those_are_all_the_kinds_that_builds_claim():
    for target, model in MODELS.items():
        claimed = built(NOT, target, harden="transitions").report["security"]["transition_model"]
        assert {row[1] for row in TRANSITIONS if row[0] == target} == set(model) == set(claimed)


def assert_as_brute_force(edited):
    """Gives whether it leaks."""
    leaks = Overwrites(edited.result(), MODELS[edited.build.report["target"]]).leaks({})
    assert edited.verify().checks["f"]["transitions"] == ("failed" if leaks else "passed")
    return leaks


@only_small
@pytest.mark.thorough
def test_a_dropped_clear_fails_just_if_it_leaks(target):
    original = built(outputs("x & y", inputs="x y", width=1), target, harden="transitions")
    edited = Edited(original)
    first, last = edited.find(r"port x\+")[0], edited.find(END)[0]
    clears = [line for line in edited.find(r"/\* clear \*/", first) if line < last]
    # What a register held before the call is not known to the verifier, and is zero here.
    needed = [line for line in clears if not re.match(" +(li|subs)", edited.lines[line])]
    assert any([assert_as_brute_force(Edited(original).set(line, "")) for line in needed])  # noqa: C419


@pytest.mark.parametrize("seed", range(30))
@only_small
@pytest.mark.sampled(quick=2, more=6)
def test_random_code_fails_just_if_it_leaks(target, seed):
    """Odd registers get only share 0, and even ones share 1, so that no value leaks."""
    choose, steps = random.Random(seed), []
    forms = "eors {0}, {1}", "ands {0}, {1}", "mov {0}, {1}", "mvns {0}, {1}", "movs {0}, #0"
    forms += "ldr {0}, [r0, #{2}]", "ldr {0}, [sp]", "str {0}, [sp]; str r5, [sp]", "eors {0}, r5"
    for share in (0, 1, 0, 1)[: choose.randint(2, 4)]:
        registers = choose.sample([f"r{1 + share}", f"r{3 + share}"], 2)
        steps.append(choose.choice(forms).format(*registers, 4 * share))
        steps += choose.sample(["cmp r0, r0", "ldr r0, {x}", "str r0, {x}", "adds r5, #0"], 1)
        steps = steps[: choose.choice([None, None, -1])]
    code = "; ".join(["subs r5, r7, r7; mvns r5, r5", *steps])
    source = outputs("~x", inputs="x", width=1)
    assert_as_brute_force(with_shares(target, code, source, harden="transitions")[0])


@pytest.mark.parametrize(
    ("target", "code", "check", "message"),
    [
        *on(
            *SMALL_CORES,
            cases=[
                ("eors r1, r2", "masking", "shares 0 and 1"),
                ("ands r1, r2", "masking", "shares 0 and 1"),
                ("adds r3, r1, r2", "masking", "arithmetic on a share"),
                ("subs r3, r1, r2", "masking", "arithmetic on a share"),
                ("cmp r1, #0; beq 1f; nop; 1:", "safety", "a branch depends on a share"),
                ("ldr r3, [r1]", "safety", "an address depends on a share"),
                ("adds r0, #2; ldr r3, [r0]", "safety", "no multiple of 4"),
                ("adds r0, #1; ldrh r3, [r0]", "safety", "no multiple of 2"),
                ("ldr r3, [r0, #8]", "safety", "reads outside"),
                ("str r3, [r0]", "safety", "writes to the input 'x'"),
                ("mov r3, sp; subs r3, #8; str r4, [r3]", "safety", "below the stack pointer"),
                ("str r1, [sp, #4]", "safety", "leaves a share at offset"),
            ],
        ),
        (M0, "cmp r1, r2", "masking", "share|secret"),
        (M0, "cmn r1, r2", "masking", "share|secret"),
        (M0, "tst r1, r2", "masking", "share|secret"),
        (M0, "lsrs r3, r1, #32; bcs 1f; 1:", "safety", "a branch depends on a share"),
        (M0, "lsls r5, r1", "safety", "a shift depends on a share"),
        (M0, "mov r8, r5", "safety", "does not give r8 back"),
        (M0, "mov r11, r5", "safety", "does not give r11 back"),
        (M0, "mov r12, r1", "safety", "returns with a share in r12"),
        (M0, "mov lr, r1", "safety", "returns with a share in r14"),
        (M0, ".inst.w 0xea830304", "safety", "ARMv6-M does not have"),  # eor.w r3, r3, r4
        (M0, ".inst.n 0xb103; nop", "safety", "ARMv6-M does not have"),  # cbz r3
        (RV, "bltu a1, a2, 1f; 1:", "safety", "a branch depends on a share"),
        (RV, "sltu a3, a1, a2", "masking", "arithmetic on a share"),
        (RV, "sll a5, a5, a1", "safety", "a shift depends on a share"),
        *((RV, f"li {r}, 0", "safety", f"give {r} back") for r in ("gp", "tp", "s1", "s11")),
        (RV, "mv t5, a1", "safety", "returns with a share in t5"),
        (RV, ".option rvc; c.li a3, 0; c.li a4, 0; .option norvc", "safety", "compressed"),
        (RV, ".insn r 0x33, 7, 0x20, a3, a3, a4", "safety", "needs the Zbb extension"),  # andn
        (RV, ".insn i 0x13, 5, a3, a3, 0x601", "safety", "needs the Zbb extension"),  # rori
    ],
)
@pytest.mark.sampled(quick=14)
def test_what_may_not_be_done_with_shares(target, code, check, message):
    with_shares(target, code)[0].finding(check, message)


@pytest.mark.parametrize(
    ("target", "code"),
    [
        (M0, "rev r3, r5"),
        (RV, ".insn r 0x33, 0, 1, a3, a5, a5"),  # mul
        (RV, "ecall"),
    ],
)
@pytest.mark.thorough
def test_code_that_cannot_be_followed_is_never_passed(target, code):
    assert with_shares(target, code)[0].verify().status == "unfinished"


def test_a_bit_of_a_share_may_not_stay_in_the_carry_flag():
    edited = edit(NOT, M0)
    edited.before(edited.find("add sp")[0], f"ldr r3, {edited.slot('input x')}")
    edited.before(edited.find("pop")[0], "ldr r3, [r3]; lsls r3, r3, #1; movs r3, #0")
    edited.finding("masking", "returns with flags that depend on a share")


@pytest.mark.parametrize("register", ["r0", "r1", "r12"])
@pytest.mark.sampled(quick=1)
def test_a_veneer_may_find_no_secret_in_the_registers_that_it_borrows(register):
    def calling(held):
        edited, _ = with_shares(M0, f"mov r3, r1; movs r1, #0; mov {held}, r3; bl g; mov r12, r5")
        edited.lines += '.section .text.g, "ax"', ".type g, %function", "g: bx lr", ".size g, 2", ""
        return edited

    assert calling("r4").verify().passed
    calling(register).finding("safety", "veneer would stack or read a secret")


@only_small
@pytest.mark.parametrize("random_first", [True, False])
def test_cross_products_added_before_the_random_word(target, random_first):
    edited = edit(AND, target)
    x, y, o, words = map(edited.slot, ("input x", "input y", "output o", "random"))

    def product(register, i, j):
        loads = f"ldr r3, {x}; ldr {register}, [r3, #{4 * i}]; ldr r3, {y}; ldr r3, [r3, #{4 * j}]"
        return f"{loads}; ands {register}, r3"

    sums = "eors r1, r4; eors r1, r2" if random_first else "eors r1, r2; eors r1, r4"
    code = [
        f"ldr r0, {words}; ldr r4, [r0]; adds r0, #4; str r0, {words}; ldr r0, {o}",
        f"{product('r1', 0, 0)}; eors r1, r4; str r1, [r0]",
        f"{product('r1', 0, 1)}; {product('r2', 1, 0)}; {sums}",
        f"{product('r2', 1, 1)}; eors r1, r2; str r1, [r0, #4]",
    ]
    start, end = edited.find(r"\.enough1:")[0], edited.find(END)[0]
    edited.lines[start + 1 : end] = [spelt(target, each) for each in code]
    still_right(edited)
    if random_first:
        assert edited.verify().passed
    else:
        finding = edited.finding("masking", "shares 0 and 1 with no random word")
        assert (lines_of(finding), finding.shares) == ([start + 3], (0, 1))


@only_small
def test_a_branch_on_a_random_word(target):
    edited = edit(AND, target)
    [index] = edited.find(RANDOM)
    edited.before(index + 1, spelt(target, f"cmp {destination(edited, index)}, #0; bne 1f; 1:"))
    edited.finding("safety", "a branch depends on a random word")


@pytest.mark.parametrize(
    ("pattern", "old", "new", "message"),
    [
        (r"/\* port o\+4", r"4(?=[](])", "8", "writes outside the ports"),
        (r"/\* output o", r"([ra])0,", r"\g<1>1,", "writes to the input 'x'"),
        (r"/\* port o\+4", ".*", "", "without having set"),
        (r"(movs r2|li a2), #?4$", "4$", "0", "reads outside"),
        (r"4 +/\* move on", r"4(?= )", "0", "may serve twice"),
        (r"(movs r6|li t0), #?1$", "1$", "0", "returns 0 though"),
        (r"^ +blt", ".*", "", "reads outside"),
        (r"^ +beq.*fail", ".*", "", "null pointer"),
        (r"^ +bge", "bge", "bgt", "fails, though"),
        (r"^ +bne.*fail", "bne", "bgt", "reads outside"),
    ],
)
@only_small
@pytest.mark.sampled(quick=4)
def test_breaches_of_the_contract(target, pattern, old, new, message):
    edited = edit(AND, target)
    edited.sub(edited.find(pattern)[0], old, new).finding("safety", message)


@pytest.mark.parametrize(
    ("target", "pattern", "message"),
    [
        (M0, r"^ +subs r[1-5], r7, r7$", "it (returns|calls refill) with a"),
        (RV, r"^ +li a[1-7], 0$", "it (returns|calls refill) with a"),
        (RV, r"lw s0,.*saved", "does not give s0 back"),
    ],
)
def test_an_epilogue_that_does_too_little(target, pattern, message):
    edited = edit(AND, target)
    for index in edited.find(pattern):
        edited.set(index, "")
    edited.finding("safety", message)


@pytest.mark.parametrize(("target", "register"), [(M0, "r5"), (M0, "r2"), (RV, "a5"), (RV, "t3")])
@pytest.mark.sampled(quick=2)
def test_refill_is_called_with_a_share_in_a_register(target, register):
    edited = edit(AND, target)
    load = f"ldr {register}, {edited.slot('input x')}; ldr {register}, [{register}]"
    edited.before(edited.find("blx|jalr")[0], spelt(target, load))
    edited.finding("safety", "calls refill with a share")


@only_small
class TestSummaries:
    @pytest.fixture
    def edited(self, target):
        source = outputs("(((x & y) ^ z) & x ^ y) & z", width=32)
        return edit(source, target, shares=5, optimize="size")

    @pytest.mark.parametrize(
        ("inserted", "check"),
        [("adds r1, #4", "safety|masking"), ("mov r1, r2", "function|masking")],
    )
    @pytest.mark.sampled(quick=0, more=2)
    def test_a_call_with_other_pointers(self, target, edited, inserted, check):
        edited.before(edited.find(r"(bl|call) .*do_isw_and\b")[1], spelt(target, inserted))
        assert any(re.fullmatch(check, finding.check) for finding in edited.verify().findings)

    @pytest.mark.thorough
    def test_the_scratch_register_holds_no_secret_at_a_call(self, target):
        """A subroutine clears with it, so what is known of that would not hold."""
        source = outputs("(((x & y) ^ z) & x ^ y) & z", width=32)
        edited = edit(source, target, shares=5, optimize="size", harden="transitions")
        first, call, *_ = edited.find(r"(bl|call) .*do_isw_and\b")
        edited.before(first, spelt(target, "movs r7, #0"))
        edited.before(call, spelt(target, "ldr r7, [r1, #16]; ldr r3, [sp]"))
        start = next(n for n, line in enumerate(edited.lines) if line.endswith("do_isw_and:"))
        use = "mvns r3, r7; ldr r3, [r1]; ldr r3, [sp]; movs r7, #0; cmp r7, r7; movs r3, #0"
        edited.lines.insert(start + 2, spelt(target, use))
        assert {"transitions"} == {each.check for each in edited.verify().findings}

    @pytest.mark.thorough
    def test_a_branch_on_the_return_address(self, target, edited):
        start = next(n for n, line in enumerate(edited.lines) if line.endswith("do_isw_and:"))
        copy = "mv a3, ra" if target == RV else "mov r3, lr"
        branch = spelt(target, "lsrs r3, r3, #27; cmp r3, #0; beq 1f; mov r2, r1; 1:")
        edited.lines.insert(start + 2, f"{copy}; {branch}")
        assert not edited.verify().passed
