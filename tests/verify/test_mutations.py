"""Edits of what is computed: harmful ones are caught at their line, and harmless ones pass."""

import random
import re

import pytest

from helpers.mutants import (
    AND,
    MIXED,
    RANDOM,
    XOR,
    built,
    change_gate,
    destination,
    edit,
    lines_of,
    logic_of,
    registers,
    shares_made,
    still_right,
    zero,
)
from helpers.sources import SIMON, function, outputs
from maskc.machine.emulator.toolchain import find_toolchain

pytestmark = pytest.mark.usefixtures("as_written")
SPARE = {"cortex-m4": ("r8", "r9"), "neon": ("q14", "q15"), "neon64": ("v30.16b", "v31.16b")}


def test_a_changed_opcode_is_named_with_a_counterexample(target):
    edited = edit(AND, target, shares=3)
    index = edited.find(XOR)[2]
    old, new = ("xor", "or") if target == "rv32" else ("eor", "orr")
    result = edited.sub(index, old, new).verify()
    function_, masking = (
        next(f for f in result.findings if f.check == c) for c in ("function", "masking")
    )
    assert lines_of(masking) == lines_of(function_) == [index]
    assert re.match(f"v?{new}", masking.locations[0].instruction)
    assert masking.locations[0].source == "circuit.mc:2"
    x, y, found, expected = (
        int(value, 16) for value in re.findall(r"\b[0-9a-f]{8}\b", function_.message)
    )
    assert expected == x & y != found
    assert result.security["order"] == 0


@pytest.mark.parametrize(
    "options",
    [{"shares": 2}, {"shares": 3, "scheme": "pini"}, {"shares": 4, "scheme": "gpss"}],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=5)
def test_changed_opcodes_operands_and_dropped_instructions(target, options):
    choose, original = random.Random(0), edit(MIXED, target, **options)
    harmless = 0
    for index in choose.sample(original.find(logic_of(target)), 4):
        operands = original.operands(index)
        first, second = operands[1:3] if operands[2:] else operands
        lead = "," if operands[2:] else ""
        mutants = [
            change_gate(edit(MIXED, target, **options), index),
            edit(MIXED, target, **options).sub(
                index, f"{lead} {first}, {second.strip()}", f"{lead} {first}, {first}"
            ),
            edit(MIXED, target, **options).set(index, ""),
        ]
        for mutant in mutants:
            if mutant.verify().passed:  # only if the edit changes no share
                assert shares_made(mutant) == shares_made(original), mutant.lines[index]
                harmless += 1
    assert harmless <= 2


def test_a_rotation_that_is_wrong_in_one_share():
    edited = edit(outputs("x ^ y", "x ^ (y <<< 3)", inputs="x y", width=32), "cortex-m4", shares=3)
    index = edited.find("ror #")[1]
    finding = edited.sub(index, r"ror #\d+", "ror #7").finding("masking", "not the same function")
    assert (lines_of(finding), 1 in finding.shares) == ([index], True)
    edited.finding("function", "the source gives")


def test_a_rotation_that_is_wrong_in_every_share():
    edited = edit(SIMON, "cortex-m4", scheme="isw", shares=1)
    index = edited.find("eor.*ror #")[3]
    finding = edited.sub(index, r"ror #\d+", "ror #13").finding("function", "the source gives")
    assert lines_of(finding) == [index]


@pytest.mark.not_on()
def test_cross_products_added_before_the_random_word(target):
    """(r + a0 b1) + a1 b0 becomes (a0 b1 + a1 b0) + r, as a C compiler may make it."""
    edited = edit(AND, target)
    [load] = edited.find(RANDOM)
    spare = SPARE[target]
    uses = edited.find(rf"(eor|and|ld).*\b({'|'.join(spare)})\b")
    assert all(line > edited.find(r"\.leave:")[0] for line in uses)
    move, add = ("vmov", "veor") if target == "neon" else ("mov", "eor")
    r, sums = destination(edited, load), edited.find(XOR)
    first = [n for n in sums if r in registers(edited, n)[1:]][1]
    partial_sum = destination(edited, first)
    second = next(n for n in sums if n > first and partial_sum in registers(edited, n)[1:])
    [one] = (name for name in registers(edited, first)[1:] if name != r)
    [other] = (name for name in registers(edited, second)[1:] if name != partial_sum)
    result = destination(edited, second)
    edited.set(first, f"{move} {spare[0]}, {r}; {move} {spare[1]}, {one}")
    edited.set(second, f"{add} {result}, {spare[1]}, {other}; {add} {result}, {result}, {spare[0]}")
    still_right(edited)
    finding = edited.finding("masking", "shares 0 and 1 with no random word")
    assert (lines_of(finding), finding.shares) == ([second], (0, 1))
    assert finding.locations[0].source == "circuit.mc:2"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (AND, {"shares": 3}),
        (outputs("x & y", "y & z", width=32), {}),
        (outputs("x & y", "y & z", width=8), {"scheme": "bdf", "shares": 4, "blocks": 4}),
    ],
    ids=["in one gadget", "in two", "packed"],
)
@pytest.mark.sampled(quick=3)
def test_a_random_word_used_twice(target, source, options):
    edited = edit(source, target, **options)
    first, second, *_ = edited.find(RANDOM)
    if target == "neon":  # the first load stays where it is, and the second moves on twice
        base = re.search(r"\[(\w+):", edited.lines[second])[1]
        edited.sub(first, r"\]!", "]")
        edited.set(second, edited.lines[second].split("/*")[0] + f"; add {base}, {base}, #16")
    else:
        offset = r"#\d+\]|\d+\("
        edited.sub(second, offset, re.search(offset, edited.lines[first])[0])
    still_right(edited)
    assert first in lines_of(edited.finding("masking", "already served"))


@pytest.mark.parametrize("options", [{}, {"shares": 4}, {"scheme": "gpss", "shares": 4}], ids=str)
@pytest.mark.sampled(quick=3)
def test_a_random_word_replaced_by_zero(target, options):
    edited = edit(outputs("x & y", width=8), target, **options)
    index = edited.find(RANDOM)[-1]
    register = destination(edited, index).strip("[]")
    edited.set(index, edited.lines[index].split("/*")[0] + "; " + zero(target, register))
    still_right(edited)
    # In wide packed registers, the search for an attack on the changed gadget runs out of work.
    is_wide = options.get("scheme") == "gpss" and target != "cortex-m4"
    edited.finding("masking", status="unfinished" if is_wide else "failed")


@pytest.mark.parametrize("policy", ["tight", "typed", "every"])
@pytest.mark.parametrize("scheme", ["isw", "gpss"])
@pytest.mark.sampled(quick=3)
def test_a_dropped_refresh(target, policy, scheme):
    """The refresh draws the first random word, and adds nothing if that is zero."""
    source = outputs("x & (x <<< 1)", inputs="x", width=8)
    options = {"scheme": scheme, "shares": 2 if scheme == "isw" else 4, "blocks": 4}
    edited = edit(source, target, refresh=policy, **options)
    load = next(
        load
        for index in edited.find(XOR)
        for load in edited.find(RANDOM)
        if load < index and destination(edited, load) in registers(edited, index)[1:]
    )
    edited.set(
        load, edited.lines[load].split("/*")[0] + "; " + zero(target, destination(edited, load))
    )
    still_right(edited)
    finding = edited.finding("masking", "a refresh is missing")
    assert finding.locations[0].source == "circuit.mc:2"
    assert edited.verify().checks["f"]["function"] == "passed"


def test_a_port_s_refresh_that_does_nothing(target):
    edited = edit(AND, target)
    [load] = (
        edited.find(RANDOM, function="x_refresh")
        or [n for n, t in enumerate(edited.lines) if re.search(RANDOM, t)][-1:]
    )
    edited.set(
        load, edited.lines[load].split("/*")[0] + "; " + zero(target, destination(edited, load))
    )
    edited.finding("masking", "does not come from a refresh")


def test_two_shares_in_the_halves_of_one_register():
    edited = edit(outputs("x ^ y", "x ^ reverse(y)", inputs="x y"), "neon")
    first, second = edited.find("vtbl")[::2]
    table = int(re.search(r"\{q(\d+)\}", edited.lines[first])[1])
    edited.before(first, f"vmov q15, q{table}")
    edited.before(second, f"vmov q{int(destination(edited, second)[1:]) // 2}, q15")
    still_right(edited)
    assert edited.finding("masking", "halves of one register").shares == (0, 1)


def test_bits_that_pass_through_the_lane_of_another_share():
    nibbles = [4 * (bit // 4) + (bit + 1) % 4 for bit in range(16)]
    source = outputs("x ^ y", f"x ^ permute(y, {nibbles})", width=16)
    edited = edit(source, "neon", scheme="gpss", shares=4)
    [index] = edited.find("vshr.u16")
    still_right(edited.sub(index, "u16", "u64"))
    assert lines_of(edited.finding("masking", "into one lane")) == [index]


@pytest.mark.parametrize("kept", [0xFFFF_FFFF, 0xFFFF_00FF])
def test_shares_that_lie_in_other_lanes_must_all_be_there(kept):
    edited = edit(outputs("x & y", inputs="x y"), "cortex-m4", scheme="bdf", shares=4)
    x, y = (destination(edited, edited.find(f"ldr.*port {name}")[0]) for name in "xy")
    turned = f"ror {x}, {x}, #24; ror {y}, {y}, #24; and {x}, {x}, #{kept:#x}"
    edited.before(edited.find(r"^ +and")[0], turned)
    [store] = edited.find("str.*port o")
    edited.before(store, "ror {0}, {0}, #8".format(edited.operands(store)[0]))
    assert edited.verify().passed == (kept == 0xFFFF_FFFF)


@pytest.mark.not_on()
def test_a_sum_of_two_shares_that_no_output_needs(target):
    edited = edit(AND, target)
    first, second = (destination(edited, n) for n in edited.find(r"ld.*port x"))
    index = edited.find(r"ld.*port x")[1] + 1
    extra = f"{'v' * (target == 'neon')}eor {SPARE[target][1]}, {first}, {second}"
    still_right(edited.before(index, extra))
    assert edited.finding("masking", "shares 0 and 1").shares == (0, 1)


def test_a_pair_that_the_composition_rule_forbids():
    edited = edit(
        outputs("a & b", "(a ^ b) & c", inputs="a b c", width=16),
        "neon",
        scheme="gpss",
        shares=4,
        refresh="none",
    )
    tight = built(
        edited.build.circuit.sources[0].text, "neon", scheme="gpss", shares=4, refresh="typed"
    )
    edited.files["circuit.json"] = edited.files["circuit.json"].replace(
        '"refresh": "none"', '"refresh": "typed"'
    )
    assert edited.build.report["exports"]["f"]["paired_and_gadgets"] == 2
    assert tight.report["exports"]["f"]["refreshes"] == 0
    edited.finding("masking", "a refresh is missing")


def test_a_fault_that_random_inputs_would_miss():
    """The code has one more AND than its source, which matters on one input in 2^31."""
    rare = " & ".join(f"x[{bit}]" for bit in range(31))
    source = function(f"o[0] = y ^ resize({rare}, 32);", "x y", 32)
    edited = edit(source, "cortex-m4").replace(".hints.json", " & x[30]", " & x[30] & x[31]")
    assert re.search(r"x=ffffff7f\b", edited.finding("function").message)


def test_z3_proves_what_the_normal_forms_leave_open():
    edited = edit(outputs("(x & y) ^ (x & z)"), "cortex-m4")
    assert edited.replace(".hints.json", "(x & y) ^ (x & z)", "x & (y ^ z)").verify().passed


def test_what_cannot_be_decided_is_never_passed(monkeypatch):
    edited = edit(outputs("(x & y) ^ (x & z)"), "cortex-m4")
    monkeypatch.setattr("maskc.verify.function.solver._MOST_TERMS", 0)
    edited.replace(".hints.json", "(x & y) ^ (x & z)", "x & (y ^ z)").finding(
        "function", "z3", "unfinished"
    )
    assert edited.verify().status == "unfinished"


@pytest.mark.parametrize(
    ("inserted", "message"), [("rbit r8, r8", "no model"), ("1: b 1b", "never return")]
)
def test_code_that_cannot_be_followed_is_never_passed(inserted, message):
    edited = edit(AND, "cortex-m4")
    index = edited.find(XOR)[0]
    assert lines_of(edited.before(index, inserted).finding("safety", message, "unfinished")) == [
        index
    ]
    result = edited.verify()
    assert set(result.checks["f"].values()) == {"unfinished"}
    assert (result.status, result.checks["all"]["claim"], result.security["order"]) == (
        "unfinished",
        "unfinished",
        0,
    )


@pytest.mark.parametrize("options", [{"shares": 3}, {"scheme": "gpss", "shares": 4}], ids=str)
@pytest.mark.sampled(quick=3)
def test_harmless_edits_pass(target, options):
    edited, swapped = edit(MIXED, target, **options), 0
    # On the M0+ nearly every gate needs the one before it, so copies take part.
    logic = edited.find(logic_of(target) + "|^ +mov " * (target == "cortex-m0plus"))
    for index in (n for n in logic if n + 1 in logic and n % 2):
        first, second = (set(registers(edited, n)) for n in (index, index + 1))
        aliased = target == "neon" and len({o[0] for o in first | second}) > 1
        if (
            not aliased
            and destination(edited, index) not in second
            and destination(edited, index + 1) not in first
        ):
            edited.lines[index : index + 2] = edited.lines[index + 1], edited.lines[index]
            swapped += 1
    for index in edited.find(r"^ +v?[ex]or\S* [\w.]+, [\w.]+, [\w.]+ *($|/\*)")[::2]:
        edited.sub(index, r", ([\w.]+), ([\w.]+)", r", \2, \1")
    edited.lines.insert(logic[0], "    /* Reviewed. */ nop")
    edited.lines = [re.sub(r" */\*.*\*/$", "", line) for line in edited.lines]
    assert swapped
    assert edited.verify().passed


def test_a_linear_sum_regrouped_in_one_share_passes():
    edited = edit(outputs("(x ^ y) ^ z", width=32), "cortex-m4")
    first, second = edited.find(XOR)[:2]
    (total, x, y), z = map(str.strip, edited.operands(first)), edited.operands(second)[2].strip()
    edited.set(first, f"mov r8, {x}; mov r9, {y}")
    edited.set(second, f"eor r9, r9, {z}; eor {destination(edited, second)}, r8, r9")
    assert total != z
    assert edited.verify().passed


@pytest.mark.sampled(quick=0, more=3)
def test_both_assemblers_give_the_line(each_toolchain, target, monkeypatch):
    monkeypatch.setenv("MASKC_TOOLCHAIN", "zig" if "zig" in each_toolchain.name else "gcc")
    assert find_toolchain(target).name == each_toolchain.name
    edited = edit("aes_sbox", target, shares=9)
    assert edited.verify().passed
    [start] = (n for n, line in enumerate(edited.lines) if line.endswith("do_isw_and:"))
    index = next(n for n in range(start, start + 99) if re.search(XOR, edited.lines[n]))
    [location] = change_gate(edited, index).finding("masking").locations
    assert (location.line - 1, location.source.split(":")[0]) == (index, "aes_sbox.mc")
