"""What is particular to the Cortex-M4: reordering against spills, and runs of random words."""

import re
from dataclasses import replace

import pytest

import maskc
from helpers.bench import Bench, after, assert_verified, build
from helpers.sources import outputs
from maskc.backend.targets.thumb.instructions import LDM
from maskc.checks.allocation import check_allocation

WIDE_AND = outputs("x & y", inputs="x y", width=8)
PACKED = {"scheme": "bdf", "shares": 32, "harden": "none"}


@pytest.mark.thorough
def test_reordering_saves_spills_and_keeps_the_result(monkeypatch):
    def spills(built):
        return built.files["ascon_kernel.S"].count("spill+")

    reordered = build("ascon", shares=4, harden="none")
    Bench(reordered).check("p12")
    monkeypatch.setattr("maskc.backend.blocks._MOST_EFFORT", 0)
    assert spills(reordered) < 0.9 * spills(build("ascon", shares=4, harden="none"))


def test_runs_of_random_words_take_one_instruction_and_no_more_cycles(monkeypatch):
    built = build(WIDE_AND, **PACKED)
    assert re.search(r"ldmia.w r\d+!, \{.*random", built.files["circuit_kernel.S"])
    Bench(built).check("f")
    assert_verified(built)
    monkeypatch.setattr("maskc.backend.targets.cortex_m4.bursts._SHORTEST", 99)
    ours, plain = (each.report["exports"]["f"] for each in (built, build(WIDE_AND, **PACKED)))
    assert ours["cycles"] <= plain["cycles"] and ours["code_bytes"] < plain["code_bytes"]


def test_allocation_rejects_a_wrong_list_of_registers():
    program = after("allocate", WIDE_AND, **PACKED)
    block, code = next(iter(program.assigned["f"].items()))
    index = next(n for n, op in enumerate(code) if op.opcode is LDM)

    def check(registers):
        ops = [*code[:index], replace(code[index], sources=registers), *code[index + 1 :]]
        draws, frame = program.spilled[block].draws, program.frames["f"]
        check_allocation(program.selected[block], ops, draws, frame, program.target)

    check(loaded := code[index].sources)
    for wrong in (loaded[1:], (*loaded[1:], 14), (*loaded, 14)):
        with pytest.raises(maskc.CheckError):
            check(wrong)
