"""Edits of the functions of ports that the `ports` check must not pass."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers.edits import Edited
from helpers.moves import (
    LEAKING_STORAGE,
    OPENING,
    PASSED,
    assert_fails,
    built,
    edit,
    leaking,
    lines_of,
    objection,
    program_of,
    verdict,
)
from helpers.spelling import spelt
from helpers.targets import SMALL_CORES, only_small

FROM, TO = "x_from_shares", "x_to_shares"
ENCODE, DECODE, WIPE = "x_encode", "x_decode", "x_wipe"
LAYS_OUT, READS = "does not lay out 'x'", "does not read 'x'"
BYTES = "export fn f(secret x: u8[4]) -> (y: u8[4]) { for i in 0..4 { y[i] = x[i] & x[3 - i]; } }"
PUBLIC = "export fn f(secret x: u5, public p: u5) -> (y: u5) { y = x & p; }"
PACKED = {"scheme": "bdf", "shares": 2}


def test_the_builds_pass_as_they_are(target):
    program = program_of("circuit", built(target=target).files)
    for function in (FROM, TO, ENCODE, DECODE, WIPE):
        assert verdict(program, function) == PASSED


def test_a_harmless_edit_passes():
    assert edit("inward", "ldrb", "nop; {}").verify().passed


def test_a_finding_names_the_function_and_the_line():
    edited = Edited(built())
    index = lines_of(edited, r"str.*clear", "inward_aligned")[0]
    finding = edited.set(index, "").finding("ports", "meet in")
    assert finding.function == FROM
    assert [location.line for location in finding.locations] == [index + 2]


class TestLeaks:
    @pytest.mark.parametrize(
        ("machine", "routine", "function"),
        [
            *(("cortex-m4", f"inward{form}", FROM) for form in ("", "_aligned")),
            *(("cortex-m4", f"outward{form}", TO) for form in ("", "_aligned")),
            *((machine, "inward", FROM) for machine in ("neon", "neon64", *SMALL_CORES)),
            *((machine, "outward", TO) for machine in ("neon", "neon64", *SMALL_CORES)),
        ],
    )
    @pytest.mark.sampled(quick=3)
    def test_every_clear_of_memory_is_needed(self, machine, routine, function):
        original = built(target=machine)
        clears = lines_of(Edited(original), r"^ +(v?st|s[bw] ).*clear", routine)
        assert clears
        for index in clears:
            assert_fails(Edited(original).set(index, ""), function, "meet in")

    @pytest.mark.parametrize(
        ("storage", "place"),
        list(zip(LEAKING_STORAGE, ("load bus", "register", "operand"), strict=True)),
    )
    def test_one_share_follows_another(self, target, storage, place):
        assert_fails(leaking(target, storage), TO, f"shares 0 and 1 meet in .*{place}")

    @pytest.mark.parametrize(
        ("routine", "function"), [("next_share_in", FROM), ("next_share_out", TO)]
    )
    @pytest.mark.sampled(quick=2)
    @pytest.mark.not_on()
    def test_packed_lanes_need_their_clears(self, target, routine, function):
        edited = Edited(built(target=target, **PACKED))
        assert objection(edited, function) == PASSED
        for index, line in enumerate(edited.lines):
            if line.endswith(f".do_{routine}:"):
                for each in edited.find("clear", index, line[len("circuit_") : -1]):
                    edited.set(each, "")
        assert_fails(edited, function, "meet in")

    @pytest.mark.parametrize(
        ("machine", "text"),
        [
            ("cortex-m4", "ldr r4, [r1]; ldr r5, [r1, #4]; eor r6, r4, r5"),
            (
                "neon",
                "vld1.64 {q4}, [r1:128]!; vld1.64 {q5}, [r1:128]; veor q6, q4, q5; sub r1, #16",
            ),
            *((t, spelt(t, "ldr r2, [r1]; ldr r3, [r1, #4]; eors r2, r3")) for t in SMALL_CORES),
            ("neon64", "ldr q4, [x1]; ldr q5, [x1, #16]; eor v6.16b, v4.16b, v5.16b"),
        ],
    )
    def test_a_sum_of_shares_fails_even_without_hardening(self, machine, text):
        edited = edit(TO, OPENING, "{}; " + text, target=machine, harden="none")
        assert_fails(edited, TO, "shares 0 and 1 meet in the value")

    def test_a_word_with_bytes_of_two_strings(self):
        edited = edit(FROM, OPENING, "{}; ldrh r4, [r1]", source=PUBLIC, harden="none")
        assert_fails(edited, FROM, "shares 0 and 1 meet in the value")

    def test_a_leak_that_is_not_claimed_away_is_only_listed(self):
        assert objection(Edited(built(harden="none")), FROM)[0] == "listed"

    def test_a_share_stays_in_a_register_that_no_veneer_overwrites(self):
        edited = edit(TO, "bl ", "ldr ip, [r1]; {}", harden="none")
        edited.set(lines_of(edited, r"mov\.w r12, #0x0", TO)[-1], "")
        assert_fails(edited, TO, "returns with a share in")

    def test_decode_leaves_nothing_in_its_frame(self):
        edited = Edited(built())
        start = lines_of(edited, r"\.leave:", DECODE)[0]
        edited.set(edited.find(r"str.*\[r0|stm", start, DECODE)[0], "")
        assert_fails(edited, DECODE, "leaves a share at offset")


class TestResults:
    @pytest.mark.parametrize(("function", "message"), [(FROM, LAYS_OUT), (TO, READS)])
    def test_shares_swapped(self, target, function, message):
        """The port's cursor starts at share 1, and moves down."""
        edited = Edited(built(target=target))
        size = 16 if target.startswith("neon") else 4
        start = lines_of(edited, r"(str|sw).*/\* port \*/", function)[0]
        if target in SMALL_CORES:
            step = lines_of(edited, r"4 +/\* move on", function)[0]
            edited.before(start, spelt(target, f"adds {edited.operands(start)[0]}, #4"))
            assert_fails(edited.sub(step, "4(?= )", "-4"), function, message)
            return
        step = lines_of(edited, rf"^ +addw? \w+, \w+, #{size}\b", function)[0]
        register = edited.operands(start)[0]
        edited.before(start, f"add {register}, {register}, #{size}")
        assert_fails(edited.sub(step, "add", "sub"), function, message)

    @pytest.mark.parametrize(
        ("routine", "function", "message"),
        [
            ("inward_aligned", FROM, LAYS_OUT),
            ("inward_aligned", ENCODE, LAYS_OUT),
            ("outward_aligned", TO, READS),
            ("outward_aligned", DECODE, READS),
        ],
    )
    @pytest.mark.parametrize(
        ("old", "new"), [(r"#0x(\w\w)\1\1\1", "#0x7e7e7e7e"), (r"ror #\d+", "ror #5")]
    )
    @pytest.mark.sampled(quick=4)
    def test_a_wrong_mask_or_rotation(self, routine, function, message, old, new):
        edited = Edited(built(BYTES, blocks=4))
        assert_fails(edited.sub(lines_of(edited, old, routine)[0], old, new), function, message)

    @pytest.mark.parametrize("target", ["neon", "neon64"])
    def test_a_wrong_shift_of_a_vector(self, target):
        edited = Edited(built(target=target))
        edited.sub(lines_of(edited, "shl", "inward")[0], r"#\d+", "#5")
        assert_fails(edited, FROM, LAYS_OUT)

    @only_small
    @pytest.mark.parametrize(
        ("routine", "function", "message"), [("inward", FROM, LAYS_OUT), ("outward", TO, READS)]
    )
    def test_a_wrong_distance_on_a_small_core(self, target, routine, function, message):
        edited = Edited(built(target=target))
        shift = "slli" if routine == "inward" else "srli"  # the other of the pair moves no bit
        edited.sub(lines_of(edited, rf"(r7, #|{shift} .*, )16\b", routine)[0], "16", "15")
        assert_fails(edited, function, message)

    def test_a_fault_on_the_misaligned_path_alone(self):
        edited = Edited(built())
        edited.sub(lines_of(edited, "ror #16", "inward")[0], "#16", "#15")
        assert_fails(edited, FROM, LAYS_OUT)

    def test_spare_bits_must_be_zero(self):
        edited = Edited(built(PUBLIC))
        index = lines_of(edited, r"strb.*argument", "outward")[0]
        value = edited.operands(index)[0]
        assert_fails(edited.before(index, f"eor {value}, {value}, #0x80"), TO, READS)

    def test_a_public_port_is_the_sum_of_all_strings(self):
        edited = edit("p_from_shares", r"mov\.w r0, #0x2", "mov r0, #1", source=PUBLIC)
        assert_fails(edited, "p_from_shares", "does not lay out 'p'")

    def test_an_and_of_two_values_is_unfinished(self):
        status, message = objection(edit("inward", "eor", "and r7, r2, r3; {}"), FROM)
        assert status == "unfinished" and "more than XOR" in message


class TestMasks:
    DRAW = r"ldr.*/\* random\+"

    def drawing(self, text):
        """Follow the draw of the second mask. `{0}` is the first mask, and `{1}` the second."""
        edited = Edited(built())
        draws = lines_of(edited, self.DRAW, ENCODE)
        registers = [edited.operands(index)[0] for index in draws]
        line = edited.lines[draws[1]].split("/*")[0]
        return edited.set(draws[1], f"{line}; {text.format(*registers)}")

    @pytest.mark.parametrize(
        "text",
        ["mov {1}, #0", "bic {1}, {1}, #0x100", "mov {1}, {0}", "ror {1}, {0}, #1"],
        ids=["missing", "one bit missing", "reused", "reused elsewhere"],
    )
    def test_a_bad_mask(self, text):
        assert_fails(self.drawing(text), ENCODE, "a mask is missing or reused")

    @only_small
    def test_a_missing_mask_on_a_small_core(self, target):
        edited = Edited(built(target=target))
        index = lines_of(edited, r"/\* random\+", ENCODE)[1]
        edited.before(index + 1, spelt(target, f"movs {edited.operands(index)[0]}, #0"))
        assert_fails(edited, ENCODE, "a mask is missing or reused")

    def test_another_good_mask(self):
        assert objection(self.drawing("eor {1}, {1}, {0}"), ENCODE) == PASSED

    def test_a_failure_may_not_leave_the_value_in_the_port(self):
        edited = Edited(built())
        start = lines_of(edited, r"\.fail:", ENCODE)[0]
        edited.set(edited.find(r"str.*\[r0|stm", start, ENCODE)[0], "")
        assert_fails(edited, ENCODE, "does not zero 'x'")

    def test_encode_may_not_touch_a_source_that_it_has_no_need_of(self):
        edited = edit("p_encode", OPENING, "{}; ldr r4, [r2]", source=PUBLIC)
        assert_fails(edited, "p_encode", "address depends on the caller's r2")


class TestAccesses:
    @pytest.mark.parametrize(("routine", "function"), [("inward", FROM), ("outward", TO)])
    @pytest.mark.parametrize("bits", [0, 1, 2])
    def test_a_word_at_an_address_that_is_not_aligned(self, routine, function, bits):
        edited = edit(f"{routine}_aligned", "tst", f"tst r0, #{bits}")
        assert_fails(edited, function, "no multiple of 4")

    @pytest.mark.parametrize(
        ("machine", "text"),
        [
            ("neon", "vld1.32 {d8}, [r0]"),
            ("neon", "vld1.8 {d8}, [r0:64]"),
            ("neon64", "ldr d20, [x0]"),
            ("neon64", "ld1 {v20.2s}, [x0]"),
        ],
    )
    def test_a_vector_of_more_than_bytes(self, machine, text):
        assert_fails(edit("inward", "clear", text + "; {}", target=machine), ENCODE, "no multiple")

    @pytest.mark.parametrize(
        ("machine", "function", "text", "message"),
        [
            ("cortex-m4", FROM, "ldrb r4, [r1, #-1]", "reads outside"),
            ("cortex-m4", FROM, "ldrb r4, [r1, #16]", "reads outside"),
            ("cortex-m4", ENCODE, "ldrb r4, [r1, #8]", "reads outside"),
            ("cortex-m4", FROM, "strb r1, [r1]", "writes to the byte string"),
            ("cortex-m4", TO, "str r1, [r1]", "writes to the port"),
            ("cortex-m4", TO, "ldr r4, [r1, #16]", "reads outside"),
            ("cortex-m4", FROM, "str r1, [sp, #-4]", "below the stack pointer"),
            ("cortex-m4", FROM, "ldrb r4, [r1]; ldrb r4, [r1, r4]", "depends on a share"),
            ("cortex-m4", FROM, "ldrb r4, [r1]; tst r4, #1", "flags"),
            *(
                (target, function, spelt(target, text), message)
                for target in SMALL_CORES
                for function, text, message in [
                    (FROM, "ldrb r3, [r1, #16]", "reads outside"),
                    (FROM, "ldr r3, [r1]", "no multiple of 4"),
                    (FROM, "strb r1, [r1]", "writes to the byte string"),
                    (TO, "str r1, [r1]", "writes to the port"),
                    (FROM, "ldrb r3, [r1]; ldrb r3, [r3]", "depends on a share"),
                ]
            ),
            ("neon", ENCODE, "vld1.8 {q4}, [r1]", "reads outside"),
            ("neon", FROM, "vst1.8 {d0[0]}, [r1]", "writes to the byte string"),
            ("neon64", ENCODE, "ld1 {v20.16b}, [x1]", "reads outside"),
            ("neon64", FROM, "st1 {v0.b}[0], [x1]", "writes to the byte string"),
        ],
    )
    @pytest.mark.sampled(quick=7)
    def test_a_stray_access(self, machine, function, text, message):
        edited = edit(function, OPENING, "{}; " + text, target=machine)
        assert_fails(edited, function, message)

    def test_a_byte_beyond_the_string_is_written(self):
        assert_fails(edit("outward", "bx lr", "strb r0, [r0, #8]; {}"), DECODE, "writes outside")

    def test_a_byte_of_the_string_is_not_written(self):
        edited = Edited(built(harden="none"))
        edited.set(lines_of(edited, "strb", "outward")[-1], "")
        assert_fails(edited, DECODE, "without having set byte")


class TestWipe:
    STORE = r"s[tw].*/\* port\+"

    def test_a_word_is_missed(self, target):
        assert_fails(edit(WIPE, self.STORE, "", -1, target=target), WIPE, "without having set")

    def test_a_byte_is_missed(self):
        edited = Edited(built())
        index = lines_of(edited, self.STORE, WIPE)[-1]
        zero, base, _ = edited.operands(index)
        edited.set(index, f"strh {zero}, {base}, #12]; strb {zero}, {base}, #15]")
        assert_fails(edited, WIPE, "without having set byte 14")

    def test_it_must_write_zeros(self):
        edited = Edited(built())
        index = lines_of(edited, self.STORE, WIPE)[-1]
        assert_fails(edited.before(index, f"mov {edited.operands(index)[0]}, #1"), WIPE, "not zero")

    def test_an_export_keeps_that_name(self):
        source = "export fn x_wipe(secret x: u8) -> (y: u8) { y = x; }"
        result = Edited(built(source)).verify()
        assert result.passed
        assert "ports" in result.checks["y_wipe"] and "ports" not in result.checks["x_wipe"]


class TestFormat1:
    """The hand-written moves of the first release, which take a bit at a time."""

    FROM, TO = "secret.from_shares", "secret.to_shares"
    START = r"mov\.w two, #0"

    def edited(self):
        folder = Path(__file__).parents[1] / "format1" / "feedback"
        files = {path.name: path.read_text() for path in folder.iterdir()}
        assert json.loads(files["feedback.json"])["format"] == 1
        return Edited(SimpleNamespace(name="feedback", files=files))

    def verdict(self, edited, routine):
        files = edited.files | {"feedback_kernel.S": "\n".join(edited.lines)}
        return verdict(program_of("feedback", files), routine.replace("secret.", "s_"))

    @pytest.mark.parametrize("routine", [FROM, TO])
    def test_it_passes_as_it_is(self, routine):
        assert self.verdict(self.edited(), routine)[0] in ("passed", "listed")

    @pytest.mark.parametrize(
        ("routine", "pattern", "text", "message"),
        [
            (TO, START, "ldr one, [r1]; ldr two, [r1, #4]; {}", "meet in the load bus"),
            (
                TO,
                START,
                "ldr one, [r1]; ldr two, [sp]; ldr one, [r1, #4]; {}",
                "meet in .*register",
            ),
            (
                TO,
                START,
                "ldr one, [r1]; ldr two, [sp]; ldr two, [r1, #4]; eor three, one, two; {}",
                "meet in the value",
            ),
            (
                TO,
                START,
                "ldr one, [r1]; strb one, [r0]; {}",
                "an earlier secret meet in the memory",
            ),
            (FROM, r"add\.n sp", "ldr two, [r0]; {}", "returns with a share"),
            (FROM, r"str\.n zero, \[r0, entry", "nop", "output that it has not set"),
            (TO, r"mov\.n place, field", "movs place, #0", "does not read"),
            (FROM, r"orr\.w three", "orr three, two, one, ror #1", "does not lay out"),
            (FROM, r"mov\.w field", "ldrb two, [r1, #-1]; mov field, #0", "reads outside"),
            (FROM, r"and\.w two, one", "ands two, one, three", "flags|share"),
        ],
    )
    def test_a_fault_fails(self, routine, pattern, text, message):
        edited = self.edited()
        index = edited.find(pattern, function=routine)[0]
        edited.set(index, text.replace("{}", edited.lines[index].split("/*")[0]))
        status, found = self.verdict(edited, routine)
        assert status == "failed" and re.search(message, found), found
