"""`maskc verify DIR --image FILE`: the build as it lies in a user's linked file."""

import io
import json
import random
import re
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from typer.testing import CliRunner

import maskc
from helpers.bench import build
from helpers.edits import Edited
from maskc.cli.main import app
from maskc.machine.emulator.toolchain import find_toolchain, gcc
from maskc.machine.firmware import read_firmware
from maskc.machine.folder.read import parse_build, read_folder
from maskc.verify import verifier

# It has a subroutine, and a table of constants.
ROUNDS = """
export fn f(secret x: u32[4]) -> (x: u32[4]) {
    for round in 0..12 {
        x = [x[1] ^ 0x9e3779b9 * (round + 1) % (1 << 32), x[2] <<< 3, x[3], x[0] ^ x[1] & x[2]];
    }
}
"""
MAIN = """
#include "circuit.h"
int _start(circuit_x_t *x, uint8_t *bytes, maskc_rng *rng)
{
    return circuit_x_encode(x, bytes, rng) || circuit_f(x, x, rng);
}
"""
SCRIPT = """
ENTRY(_start)
SECTIONS {{
    .far {far} : AT(0x08100000) {{ *({moved}) {writable} }}
    .text 0x08000000 : AT(0x08000000) {{ *(.text .text.* .rodata .rodata.*) }}
    .eh_frame : {{ *(.eh_frame) }}
    /DISCARD/ : {{ *(.ARM.exidx .ARM.exidx.*) }}
}}
"""
SUBROUTINES = ".text.*.do_*"


@cache
def built(target, **options):
    return build(ROUNDS, target=target, optimize="size", **options)


@cache
def verifier_of(target):
    return verifier._Verifier(parse_build("circuit", built(target).files), lambda *_: None)


def link(folder, files, toolchain, flags=(), moved=".none", far=0x2000_0000):
    script = SCRIPT.format(far=hex(far), moved=moved, writable="*(.data .data.*)")
    for name, text in {**files, "link.ld": script}.items():
        (folder / name).write_text(text)
    sources = [name for name in files if name.endswith((".c", ".S"))]
    linking = "-nostdlib", "-T", "link.ld", *toolchain.link_flags, "-o", "firmware.elf"
    toolchain.run(
        ["-O2", "-ffreestanding", "-ffunction-sections", *flags, *sources, *linking], folder
    )
    return folder / "firmware.elf"


def firmware(folder, target, toolchain=None, flags=(), **placement):
    files = {**built(target).files, "main.c": MAIN + "int variable = 1;"}
    return link(folder, files, toolchain or find_toolchain(target), flags, **placement)


def compared(target, path):
    """The check of the image alone, which spares verifying the same build again."""
    own = verifier_of(target)
    own._result = verifier.Verification("circuit")
    own.check_image(read_firmware(path, target))
    return own._result


def patched(path, address, data):
    image = bytearray(path.read_bytes())
    for segment in ELFFile(io.BytesIO(image)).iter_segments("PT_LOAD"):
        if 0 <= (offset := address - segment["p_vaddr"]) < segment["p_filesz"]:
            at = segment["p_offset"] + offset
            image[at : at + len(data)] = data
    (other := path.with_name("patched.elf")).write_bytes(image)
    return other


@pytest.mark.parametrize(
    "how",
    [
        {"flags": ["-Wl,--no-gc-sections"]},
        {"flags": ["-flto", "-Wl,--gc-sections"]},
        {"flags": ["-Wl,--gc-sections", "-Wl,-x"], "moved": SUBROUTINES},
        {"moved": ".text.circuit_f"},
    ],
    ids=["plain", "lto", "veneers, and no local symbols", "in ram"],
)
@pytest.mark.sampled(quick=6, small=(2, 16))
def test_a_faithful_link_passes(tmp_path, target, each_toolchain, how):
    result = compared(target, firmware(tmp_path, target, each_toolchain, **how))
    assert result.passed, result.findings
    assert result.checks["f"] == result.checks["x_encode"] == {"image": "passed"}
    if "flags" in how:
        assert ("x_decode" in result.checks) == ("-Wl,--no-gc-sections" in how["flags"])


@pytest.mark.sampled(quick=0, more=3)
def test_any_changed_byte_fails_with_its_address(tmp_path, target):
    path = firmware(tmp_path, target, flags=["-Wl,--gc-sections"], moved=SUBROUTINES)
    image, choose = read_firmware(path, target), random.Random(0)
    own = [s for s in image.all_symbols if s.size and s.name.startswith("circuit_")]
    assert any(not each.is_function for each in own) and any(".do_" in each.name for each in own)
    every = [(each.value & ~1) + n for each in own for n in range(each.size)]
    linked = [
        at
        for at in every
        if at % 4 == 0
        and image.instruction(at).startswith(("bl ", "blx ", "movt", "adrp", "auipc", "jalr"))
    ]
    for address in (
        *choose.sample(every, 40),
        *linked[:12],
        *(s.value for s in own if not s.is_function),
    ):
        changed = bytes([image.read(address, 1)[0] ^ 1 << choose.randrange(8)])
        result = compared(target, patched(path, address, changed))
        assert result.status == "failed"
        found = result.findings[0]
        assert -12 < found.address - address <= 0 and f"{found.address:#x}" in found.message


def test_a_veneer_that_leads_elsewhere_or_changes_another_register(tmp_path):
    path = firmware(tmp_path, "cortex-m4", moved=SUBROUTINES)
    image = read_firmware(path, "cortex-m4")
    veneer = next(
        s.value & ~1 for s in image.all_symbols if s.name.startswith("__") and ".do_" in s.name
    )
    assert image.instruction(veneer).startswith("ldr.w pc")
    target = int.from_bytes(image.read(veneer + 4, 4), "little")
    elsewhere = patched(path, veneer + 4, (target + 4).to_bytes(4, "little"))
    assert "neither" in compared("cortex-m4", elsewhere).findings[0].message
    through_r0 = patched(path, veneer, bytes.fromhex("00480047"))  # ldr r0, [pc]; bx r0
    assert "nor a veneer" in compared("cortex-m4", through_r0).findings[0].message


def thumb(*halves):
    return b"".join(half.to_bytes(2, "little") for half in halves)


def word_at(image, address):
    return int.from_bytes(image.read(address, 4), "little")


def instructions(image, name, pattern):
    """The addresses of those in `circuit_<name>` that match."""
    [symbol] = image.find(f"circuit_{name}")
    step = 4 if image.target == "rv32" else 2
    inside = range(symbol.value & ~1, (symbol.value & ~1) + symbol.size, step)
    return [at for at in inside if re.match(pattern, image.instruction(at))]


PUSH_R0, POP_R0_PC, BX_IP, NOP = 0xB401, 0xBD01, 0x4760, 0x46C0


@pytest.mark.parametrize(
    ("code", "distance", "passes"),
    [
        # `ldr r0` or `ldr r1` takes the word at offset 12.
        ((PUSH_R0, 0x4802, 0x4684, 0xBC01, BX_IP), 0, True),  # GNU's: mov ip, r0; pop {r0}
        ((0xB403, 0x4802, 0x9001, POP_R0_PC), 0, True),  # LLVM's: push {r0, r1}; str r0, [sp, #4]
        ((PUSH_R0, 0x4802, 0x4684, 0xBC01, BX_IP), 4, False),
        ((0xB403, 0x4802, 0x9001, POP_R0_PC), 4, False),
        ((NOP, 0x4802, 0x4684, BX_IP), 0, False),
        ((PUSH_R0, 0x4802, 0x4684, BX_IP), 0, False),
        ((PUSH_R0, 0x4802, 0x4684, 0xBC02, BX_IP), 0, False),
        ((0xB404, 0x4A02, 0x4694, 0xBC04, BX_IP), 0, False),
        ((0xB403, 0x4902, 0x9101, POP_R0_PC), 0, False),
        ((PUSH_R0, 0x4802, 0x9001, POP_R0_PC), 0, False),
        ((0xF8DF, 0xF008), 0, False),
    ],
    ids=[
        *("gnu", "llvm", "gnu, elsewhere", "llvm, elsewhere", "r0 is lost", "r0 stays pushed"),
        *("r0 goes to r1", "r2 is stacked", "r1 is lost", "it pops the caller's word", "ldr.w pc"),
    ],
)
def test_veneers_of_the_cortex_m0plus(far_m0plus, code, distance, passes):
    path, image, veneer = far_m0plus
    text = thumb(*code, *[NOP] * (6 - len(code)))
    callee = (word_at(image, veneer + 12) + distance).to_bytes(4, "little")
    result = compared("cortex-m0plus", patched(path, veneer, text + callee))
    assert result.status == ("passed" if passes else "failed")


@pytest.fixture(scope="module")
def far_m0plus(tmp_path_factory):
    if not (toolchain := gcc("cortex-m0plus")):
        pytest.skip("arm-none-eabi-gcc is not installed")
    path = firmware(tmp_path_factory.mktemp("far"), "cortex-m0plus", toolchain, moved=SUBROUTINES)
    image = read_firmware(path, "cortex-m0plus")
    veneers = (s for s in image.all_symbols if s.name.startswith("__") and "f.do_" in s.name)
    return path, image, next(veneers).value & ~1


def test_a_literal_that_leads_beside_the_table(far_m0plus):
    path, image, _ = far_m0plus
    [at] = instructions(image, "f", "add r0, pc")
    for step in (4, 1, -4):
        literal = (word_at(image, at + 6) + step & 0xFFFF_FFFF).to_bytes(4, "little")
        assert compared("cortex-m0plus", patched(path, at + 6, literal)).status == "failed"


def test_each_bit_of_a_call_or_an_address_on_rv32_counts(tmp_path):
    path = firmware(tmp_path, "rv32", flags=["-Wl,--gc-sections"], moved=SUBROUTINES)
    image = read_firmware(path, "rv32")
    pairs = {image.instruction(at + 4)[:4]: at for at in instructions(image, "f", "auipc")[:-1]}
    assert set(pairs) == {"addi", "jalr"}
    # One bit of each field: the opcode, rd, funct3 or the immediate, rs1, and the immediate.
    for at, bit in product(
        [n + half for n in pairs.values() for half in (0, 4)], (5, 8, 13, 16, 22)
    ):
        changed = (word_at(image, at) ^ 1 << bit).to_bytes(4, "little")
        assert compared("rv32", patched(path, at, changed)).status == "failed", (hex(at), bit)


def test_code_beyond_the_size_of_a_function_counts(tmp_path):
    def with_detour(text):
        edited = Edited(built("cortex-m4"))
        edited.before(edited.find(r"^ +sub\S* sp")[0], "b.w 8f; 9:")
        end = next(n for n, line in enumerate(edited.lines) if ".size circuit_f," in line)
        edited.lines.insert(end + 1, f"8: {text}; b.w 9b")
        return edited.result()

    files = {**with_detour("bx lr").files, "main.c": MAIN}
    [result] = maskc.verify_build(
        with_detour("nop"), link(tmp_path, files, find_toolchain("cortex-m4"))
    )
    assert [(f.check, f.function) for f in result.findings] == [("image", "f")]


def test_a_function_that_lies_outside_the_file_fails(tmp_path):
    called = f"circuit_f.{built('cortex-m4').report['build_id']}"
    result = compared(
        "cortex-m4", firmware(tmp_path, "cortex-m4", flags=[f"-Wl,--defsym,{called}=0x1001"])
    )
    assert result.status == "failed" and "not in the file" in result.findings[0].message


def test_another_build_or_none_fails(tmp_path):
    toolchain = find_toolchain("cortex-m4")
    other = link(tmp_path, {**built("cortex-m4", shares=3).files, "main.c": MAIN}, toolchain)
    assert "of another build" in compared("cortex-m4", other).findings[0].message
    empty = link(tmp_path, {"main.c": "void _start(void) {}"}, toolchain)
    result = compared("cortex-m4", empty)
    assert result.status == "failed" and "no export of this build" in result.findings[0].message


@pytest.mark.parametrize("name", ["feedback", "polling"])
@pytest.mark.thorough
def test_folders_of_the_first_release(tmp_path, name):
    folder = Path(__file__).parents[1] / "format1" / name
    [stored] = read_folder(folder)
    toolchain, files = (
        find_toolchain(stored.options.target),
        {**stored.files, "main.c": "void _start(void) {}"},
    )
    [result] = maskc.verify_build(
        folder, link(tmp_path, files, toolchain, ["-Wl,--no-gc-sections"])
    )
    assert all(result.checks[each.name]["image"] == "passed" for each in stored.functions)


@pytest.mark.thorough
def test_a_hardware_generator(tmp_path):
    own = built("cortex-m4", rng="stm32f4")
    path = link(
        tmp_path, {**own.files, "main.c": MAIN}, find_toolchain("cortex-m4"), moved=".text.*.draw"
    )
    assert maskc.verify_build(own, path)[0].passed


def test_the_command(tmp_path):
    def run(image, *more):
        arguments = ["verify", str(tmp_path / "out"), "--image", str(image), *more]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    built("cortex-m4").write(tmp_path / "out")
    path, toolchain = firmware(tmp_path, "cortex-m4"), find_toolchain("cortex-m4")
    done = run(path)
    assert done.exit_code == 0 and "image" in done.stdout
    address = read_firmware(path, "cortex-m4").symbols["circuit_f"] + 3  # after the `push`
    done = run(patched(path, address, b"\xa5"), "--json")
    [finding] = json.loads(done.stdout)["builds"][0]["findings"]
    assert (done.exit_code, finding["check"], finding["address"]) == (1, "image", address)
    toolchain.run(["-c", "main.c", "-o", "main.o"], tmp_path)
    (other := tmp_path / "other").mkdir()
    refused = {
        tmp_path / "main.o": "not yet linked",
        tmp_path / "link.ld": "not an ELF file",
        firmware(other, "neon64"): "is for AARCH64",
        firmware(tmp_path, "cortex-m4", flags=["-s"]): "has no symbols",
    }
    for file, message in refused.items():
        done = run(file)
        assert done.exit_code == 2 and message in done.output
