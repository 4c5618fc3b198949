"""What is particular to the Cortex-M0+: spills in its high registers, and r9 among those."""

import re
from functools import cache

import pytest

from helpers.bench import Bench, assert_verified, build
from helpers.conventions import Kept
from helpers.edits import Edited

TARGET = "cortex-m0plus"


@cache
def sbox(**options):
    return build("aes_sbox", target=TARGET, **options)


def high_registers(built):
    code = re.sub(r"(?s)/\*.*?\*/|\n#error[^\n]*", "", built.files["aes_sbox_kernel.S"])
    return set(map(int, re.findall(r"\br(8|9|1[0-2])\b", code)))


def test_high_registers_save_cycles_and_are_given_back(monkeypatch):
    bench = Bench(built := sbox())
    kept = Kept(bench)
    bench.check("sbox")
    assert kept.changed() == []
    assert high_registers(built) == {8, 9, 10, 11}
    assert_verified(built)
    monkeypatch.setattr("maskc.backend.targets.small.register_spills._FEWEST_TRANSFERS", 1 << 30)
    plain = build("aes_sbox", target=TARGET)
    assert high_registers(plain) == set()
    assert built.report["exports"]["sbox"]["cycles"] < plain.report["exports"]["sbox"]["cycles"]


@pytest.mark.thorough
def test_a_reserved_r9_holds_no_spill():
    built = sbox(reserve="r9")
    assert high_registers(built) == {8, 10, 11}
    Bench(built).check("sbox")
    assert_verified(built)


@pytest.mark.parametrize("status", [0, 1])
def test_refill_sees_the_high_registers_of_the_caller(status):
    bench, seen = Bench(sbox()), []
    _, ports = bench.prepare("sbox")
    kept = Kept(bench)

    def refill(*given):
        seen.append(bench.registers()[8:12])
        return status or bench.refill(*given)

    assert bench.call("sbox", *ports, bench.rng(refill=refill)) == status
    assert seen and all(each == [kept.registers[n] for n in range(8, 12)] for each in seen)
    assert kept.changed() == []


def test_the_carries_of_a_share_and_of_its_inverse_verify():
    """PINI's gadget inverts a share, and both may be rotated in turn."""
    source = "export fn f(secret x: u32) -> (x: u32) { x = (x <<< 5) & (x <<< 11); }"
    assert_verified(build(source, target=TARGET, scheme="pini", shares=3))


@pytest.mark.thorough
def test_verify_finds_a_refill_that_gets_another_r9():
    edited = Edited(sbox())
    restore = edited.find(r"mov r9, r2", edited.find(r"sbox_sbox\.refill:")[0])[0]
    edited.set(restore, "mov r9, r5").finding("safety", "calls refill with another r9")
