"""What is particular to RV32: Zbb, and the flags by which toolchains rewrite instructions."""

import io
import re
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile

import maskc
from helpers.bench import Bench, assert_verified, build
from helpers.sources import SIMON, long_simon, outputs

pytestmark = pytest.mark.parametrize("target", ["rv32"])
BOTH = outputs("(x <<< 5) & ~p", "(y >>> 9) & x", inputs="x y p", width=32)


def zbb_in(built):
    return set(re.findall(r"^ +(rori|andn) ", built.files["circuit_kernel.S"], re.M))


@pytest.mark.parametrize("shares", [1, 2, 3])
@pytest.mark.sampled(quick=1, more=2)
def test_zbb_is_right_and_takes_fewer_instructions(each_toolchain, target, shares):
    plain, built = (build(BOTH, target=target, shares=shares, extension=e) for e in ("none", "zbb"))
    assert (zbb_in(plain), zbb_in(built)) == (set(), {"rori", "andn"})
    ours, theirs = (each.report["exports"]["f"] for each in (built, plain))
    assert ours["instructions"] < theirs["instructions"]
    assert ours["cycles"] is None is not theirs["cycles"]
    Bench(built, each_toolchain).check("f")
    assert_verified(built)


def test_a_core_without_zbb_traps_on_such_a_build(target):
    built = build(SIMON, target=target, extension="zbb")
    bench = Bench(replace(built, report=built.report | {"extension": "none"}))
    with pytest.raises(maskc.CheckError, match="crashed"):
        bench.check("encrypt")


@pytest.mark.thorough
def test_no_flag_changes_the_code(each_toolchain, target):
    """A compressed or relaxed instruction would be one that was neither verified nor timed."""
    built = build(long_simon(20), target=target, optimize="size")
    text = built.files["circuit_kernel.S"]
    assert " call " in text and " lla " in text
    is_zig = "zig" in each_toolchain.name
    compressed = "-mcpu=generic_rv32+m+c" if is_zig else "-march=rv32imc"

    def code(source, *flags):
        image = each_toolchain.link({"kernel.S": source}, "circuit_encrypt", flags)
        return ELFFile(io.BytesIO(image)).get_section_by_name(".text").data()

    plain = code(text, "-mno-relax")
    assert plain == code(text, "-mrelax") == code(text, "-mrelax", compressed)
    assert len(code(text.replace(".option norvc", ""), "-mrelax", compressed)) < len(plain)
    assert len(code(text.replace(".option norelax", ""), "-mrelax")) < len(plain)
