"""Firmware has more random words than a call needs, so their end is not that of the buffer."""

import json

import pytest

from helpers.mutants import AND, RANDOM, destination, edit
from maskc import Options
from maskc.machine.calls.stream import Stream
from maskc.machine.objections import Objection
from maskc.machine.symbolic.graph import Graph
from maskc.machine.symbolic.memory import Memory


@pytest.mark.parametrize(("function", "check"), [("f", "safety"), ("x_encode", "ports")])
def test_a_mask_from_the_end_of_the_buffer_which_every_call_would_take(function, check):
    edited = edit(AND, "cortex-m4")
    index = edited.find(RANDOM, function=function)[0]
    mask, end = destination(edited, index), edited.slot("random end", function)
    edited.set(index, f"ldr {mask}, {end}; ldr {mask}, [{mask}, #-4]")
    edited.finding(check, "may serve twice")


def test_a_call_that_throws_away_the_rest_of_the_buffer():
    edited = edit(AND, "cortex-m4")
    index = edited.find(r"ldr.*/\* random \*/", edited.find("hand back")[0])[0]
    edited.sub(index, r"\[.*\]", edited.slot("random end")).finding("safety", "and reports 4")


def test_spare_words_at_hand_that_are_refused():
    edited = edit(AND, "cortex-m4")
    edited.sub(edited.find("bge.w")[0], "bge", "beq").finding("safety", "fails, though")


@pytest.mark.parametrize("options", [{}, {"blocks": 10, "shares": 12}], ids=["one check", "many"])
@pytest.mark.parametrize("condition", ["bne", "ble"])
def test_a_good_refill_that_is_refused(options, condition):
    edited = edit(AND, "cortex-m4", **options)
    edited.sub(edited.find("blt.*fail")[0], "blt", condition).finding("safety", "fails, though")


@pytest.mark.thorough
def test_spare_words_that_are_skipped_before_a_refill():
    edited = edit(AND, "cortex-m4", blocks=10, shares=12)
    index = edited.find(r"ldr.*/\* random \*/", edited.find(r"\.refill:")[0])[0]
    edited.sub(index, r"\[.*\]", edited.slot("random end"))
    edited.finding("safety", "other values|`next`")


def test_a_pointer_that_is_rounded_down_to_a_word_of_the_call_before():
    edited = edit(AND, "cortex-m4")
    index = edited.find(r"str.*/\* random \*/")[0]
    edited.before(index, f"bic {destination(edited, index)}, #7").finding("safety", "reads outside")


@pytest.mark.parametrize("skip", ["beq", "bne"], ids=["words to spare", "just enough"])
def test_shares_that_meet_for_one_size_of_the_buffer(skip):
    edited = edit(AND, "cortex-m4", harden=Options().harden)
    edited.lines = [line.replace(".n ", " ") for line in edited.lines]
    meet = f"ldr r4, {edited.slot('input x')}; ldr r5, [r4]; ldr r5, [r4, #4]"
    clear = "mov r5, #0; ldr r5, [sp]; and r5, r5, r5"
    edited.before(edited.find("bge.w")[0], f"{skip} 9f; {meet}; {clear}; 9:")
    edited.finding("transitions", "shares 0 and 1 meet")


def test_a_refill_that_asks_for_less_than_a_register():
    edited = edit(AND, "neon")
    index = edited.find(r"bl circuit_f.refill")[0] - 1
    edited.before(index, "mov.w r1, #1; bl circuit_f.refill").finding("safety", "not just past")


def test_a_report_of_more_random_bytes_than_any_memory_holds():
    edited = edit(AND, "cortex-m4")
    report = json.loads(edited.files["circuit.json"])
    report["exports"]["f"]["random_bytes"] = 1 << 70
    edited.files["circuit.json"] = json.dumps(report)
    assert edited.verify().status == "failed"


@pytest.mark.parametrize("offset", [4, 508, 511, 512, 1024, 2003])
def test_a_byte_of_a_long_stretch_that_is_read_again(offset):
    stream = Stream(Graph(32, 32), 4, 4)
    stream.lay_out(Memory(0, 4), 4096)
    start = stream.buffer.start
    for used, size in ((4, 2000), (0, 4), (2004, 4)):
        stream.spend(start + used, size)
    with pytest.raises(Objection, match="again"):
        stream.spend(start + offset, 1)
