"""Kernels under real linkers and platforms: veneers, r9, other addresses, and mixed-up files."""

import io
import re

import pytest
from elftools.elf.elffile import ELFFile

import maskc
from helpers.bench import Bench, assert_verified, build, decoder
from helpers.conventions import Kept
from helpers.edits import Edited
from helpers.generators import Board
from helpers.modes import TOY
from helpers.sources import SIMON, outputs
from helpers.targets import SMALL_CORES
from maskc.machine.emulator.emulator import Emulator

pytestmark = pytest.mark.quick_on("cortex-m4")

only_aarch32 = pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0plus", "neon"])
only_m4 = pytest.mark.parametrize("target", ["cortex-m4"])
AND = outputs("x & y", inputs="x y", width=32)
THREE = outputs("(x & y) ^ (z & p)", inputs="x p y z", width=32)
VENEER_REGISTERS = {"cortex-m4": [12], "cortex-m0plus": [12], "neon": [12], "neon64": [16, 17]}
with_veneers = pytest.mark.not_on("rv32")  # its calls reach any address


def pass_veneers(bench):
    """At every call, do the worst that a veneer may. Gives the calls that have been seen."""
    calls, disassemble = [], decoder(bench.target).disasm_lite

    def step(at, size):
        if any(name == "bl" for _, _, name, _ in disassemble(bench.emulator.read(at, size), at)):
            calls.append(at)
            for number in VENEER_REGISTERS[bench.target]:
                bench.core.reg_write(bench.architecture.general[number], 0xDEAD_BEEF)

    bench.watch("code", step)
    return calls


@with_veneers
@pytest.mark.sampled(quick=2)
def test_subroutines_are_right_under_veneers(target):
    bench = Bench(build(SIMON, target=target, shares=6, optimize="size"))
    calls = pass_veneers(bench)
    bench.check("encrypt")
    assert calls


def test_a_veneer_for_armv6_m_finds_no_share_in_the_registers_that_it_stacks():
    bench = Bench(build(SIMON, target="cortex-m0plus", shares=6, optimize="size"))
    _, ports = bench.prepare("encrypt")
    rng = bench.rng(words := bench.report["exports"]["encrypt"]["random_bytes"] // 4)
    pool, calls, stacked = bench.unread(rng), pass_veneers(bench), [[], []]
    bench.watch("code", lambda at, _: at in calls[-1:] and seen.append(bench.registers()[:2]))
    for seen in stacked:
        for name, port in zip(("key", "plaintext"), ports[1:], strict=True):
            bench.emulator.write(port, bench.random.randbytes(bench.object_bytes(name)))
        bench.emulator.write(pool[0], bench.random.randbytes(4 * words))
        bench.set_unread(rng, *pool)
        assert bench.call("encrypt", *ports, rng) == 0
        assert len(seen) > 6
    assert stacked[0] == stacked[1]


@pytest.mark.parametrize("harden", ["transitions", "precharge", "none"])
def test_so_is_the_reading_of_a_generator(harden):
    board = Board(build("aes_sbox", rng="stm32f4", harden=harden))
    calls = pass_veneers(board)
    values, ports = board.prepare("sbox")
    assert board.call("sbox", *ports, 0) == 0
    assert board.results("sbox", ports) == board.expected("sbox", values)
    assert len(calls) >= 8


@with_veneers
def test_verify_finds_a_register_that_a_veneer_would_change(target):
    edited = Edited(build(SIMON, target=target, shares=6, optimize="size", harden="none"))
    call = edited.find(r"^ +bl circuit_\w+\.do_")[0]
    ip, pointer = ("x17", "x0") if target == "neon64" else ("r12", "r0")
    edited.before(call, f"mov {ip}, {pointer}")
    entry = edited.lines.index(edited.lines[call].split("bl ")[1].split()[0] + ":")
    edited.before(entry + 2, f"mov {pointer}, {ip}")
    edited.finding("safety", "an address depends on|what a linker's veneer may have left")


@pytest.mark.parametrize("is_cleared", [True, False])
@pytest.mark.thorough
def test_verify_finds_a_share_that_a_veneer_would_read(is_cleared):
    """One share is in r12, and the other in the operand register B."""
    edited = Edited(build(AND, rng="stm32f4"))
    pointer = f"ldr.n r1, {edited.slot('input x')}"
    code = [pointer, "ldr.w r12, [r1]", pointer, "ldr.n r2, [r1, #4]", "and.w r2, r1, r2"]
    code += ["mov.w r12, #0"] * is_cleared
    edited.before(edited.find(r"^ +bl ")[0], "; ".join(["mov.w r12, #0", *code, "mov.w r2, #0"]))
    assert any("register B" in each.message for each in edited.verify().findings) != is_cleared


@only_aarch32
@pytest.mark.parametrize("reserve", ["none", "r9"])
@pytest.mark.sampled(quick=2)
def test_refill_sees_the_r9_of_the_caller(target, reserve):
    bench, seen = Bench(build(SIMON, target=target, shares=4, reserve=reserve)), []
    values, ports = bench.prepare("encrypt")
    kept = Kept(bench)
    rng = bench.rng(refill=lambda *given: seen.append(bench.registers()[9]) or bench.refill(*given))
    assert bench.call("encrypt", *ports, rng) == 0
    assert bench.results("encrypt", ports) == bench.expected("encrypt", values)
    assert set(seen) == {kept.registers[9]}


@pytest.mark.parametrize("target", ["cortex-m4", "neon"])
def test_verify_finds_a_refill_that_does_not(target):
    edited = Edited(build(AND, target=target))
    edited.set(edited.find("as the caller had it")[0], "")
    edited.finding("safety", "calls refill with another r9")


@pytest.mark.parametrize(
    "options", [{"shares": 4}, {"target": "neon"}, {"rng": "sam4c"}, {"mode": "gcm"}], ids=str
)
@pytest.mark.sampled(quick=0)
def test_a_reserved_r9_is_named_by_no_instruction(options):
    source = TOY if "mode" in options else "aes_sbox"
    built = build(source, reserve="r9", **options)
    kernels = [text for name, text in built.files.items() if name.endswith(".S")]
    code = re.sub(r"(?s)/\*.*?\*/|\n#error[^\n]*", "", "".join(kernels))
    assert re.search(r"\br8\b", code) and not re.search(r"\br9\b|-r1[01]", code)
    if "mode" not in options:
        assert_verified(built)


@only_aarch32
def test_verify_finds_a_write_to_a_reserved_r9(target):
    edited = Edited(build(AND, target=target, reserve="r9"))
    edited.before(edited.find(r"\.leave:")[0] + 1, "mov r0, r9; mov r9, r1; mov r9, r0")
    edited.finding("safety", "writes r9, which is reserved")


@pytest.mark.parametrize("target", ["neon64", "rv32"])
def test_other_targets_have_no_r9_to_reserve(target):
    with pytest.raises(maskc.MaskcError, match=f"for 32-bit Arm cores, but --target is {target}"):
        maskc.Options(target=target, reserve="r9")


def complaints(toolchain, folder, built, *flags):
    built.write(folder)
    try:
        toolchain.run([*flags, "-c", "circuit_kernel.S", "-o", "kernel.o"], folder)
    except maskc.MaskcError as error:
        return re.findall(r'error: (?:#error )?"(.*?)"', error.message) or [error.message]
    return []


@pytest.mark.parametrize(
    ("target", "flags", "words"),
    [
        ("cortex-m4", ["-mcpu=arm7tdmi", "-marm", "-mfloat-abi=soft"], None),  # gcc's default
        ("cortex-m4", ["-mcpu=cortex-a8", "-marm"], None),
        ("cortex-m4", ["-mcpu=cortex-m0plus", "-mfloat-abi=soft"], "needs ARMv7-M"),
        ("cortex-m4", ["-mcpu=cortex-m23", "-mfloat-abi=soft"], "needs ARMv7-M"),
        ("cortex-m4", ["-D__ARM_RWPI"], "--reserve r9"),
        ("cortex-m4", ["-U__arm__"], "32-bit Arm"),
        *(("cortex-m0plus", [f"-mcpu=cortex-m{n}"], None) for n in (0, 4, 23)),
        ("cortex-m0plus", ["-mbig-endian"], "little-endian"),
        ("cortex-m0plus", ["-D__ARM_RWPI"], "--reserve r9"),
        ("cortex-m0plus", ["-U__arm__"], "32-bit Arm"),
        ("rv32", ["-march=rv32imafc", "-mabi=ilp32f"], None),
        ("rv32", ["-march=rv64i", "-mabi=lp64"], "32-bit RISC-V"),
        ("rv32", ["-march=rv32e", "-mabi=ilp32e"], "32 registers"),
        ("rv32", ["-mbig-endian"], "little-endian"),
        ("cortex-m4", ["-mcpu=arm1176jzf-s"], "needs ARMv7-M"),
        ("cortex-m0plus", ["-mcpu=arm926ej-s"], "needs ARMv6-M"),
        ("neon", ["-mcpu=arm1176jzf-s"], "needs NEON"),
        ("neon", ["-mcpu=cortex-r4"], "needs NEON"),
        ("neon", ["-mcpu=cortex-m4", "-mthumb"], "needs NEON"),
        ("neon", ["-D__FDPIC__"], "FDPIC"),
        ("neon64", ["-U__ELF__"], "not for macOS"),
    ],
)
def test_a_kernel_assembles_or_says_once_why_not(gcc, target, flags, words, tmp_path):
    found = complaints(gcc, tmp_path, build(AND, target=target), *flags)
    assert [words in each for each in found] == ([True] if words else [])


@only_aarch32
def test_with_r9_reserved_it_assembles_where_that_is_the_static_base(gcc, target, tmp_path):
    assert not complaints(gcc, tmp_path, build(AND, target=target, reserve="r9"), "-D__ARM_RWPI")


@pytest.mark.parametrize(
    ("target", "rng"),
    [*((each, "stream") for each in ("cortex-m4", *SMALL_CORES)), ("cortex-m4", "stm32f4")],
)
@pytest.mark.sampled(quick=0, small=(0, 2))
def test_a_kernel_has_no_absolute_address(each_toolchain, target, rng, tmp_path):
    built = build("ascon", target=target, rng=rng)
    assert ".table" in built.files["ascon_kernel.S"]
    code = []
    for origin in (0x0800_0000, 0x2345_0000):
        built.write(tmp_path)
        (tmp_path / "image.ld").write_text(
            f"SECTIONS {{ . = {origin}; .text : {{ KEEP(*(.text* .rodata*)) }} }}"
        )
        linking = ["-nostdlib", "-Wl,-e,ascon_p12", "-T", "image.ld", "-o", "image.elf"]
        each_toolchain.run(["ascon_kernel.S", *linking], tmp_path)
        elf = ELFFile(io.BytesIO((tmp_path / "image.elf").read_bytes()))
        assert elf.get_section_by_name(".text")["sh_addr"] == origin
        code.append(elf.get_section_by_name(".text").data())
    assert code[0] == code[1]


CALLER = """#include "circuit.h"
int caller(circuit_o_t *o, circuit_x_t *x, circuit_y_t *y, maskc_rng *rng)
{ return circuit_x_encode(x, (const uint8_t *)y, rng) || circuit_f(o, x, y, rng); }
"""


@pytest.mark.parametrize("other", [{"shares": 3}, {"blocks": 2}, {"scheme": "pini"}], ids=str)
@pytest.mark.parametrize("stray", ["circuit_kernel.S", "circuit.c", "circuit.h", "caller.o"])
@pytest.mark.sampled(quick=6, more=6)
def test_files_of_two_builds_do_not_link(each_toolchain, target, other, stray, tmp_path):
    def link():
        sources = ["caller.o", "circuit.c", "circuit_kernel.S"]
        flags = ["-O2", "-ffreestanding", "-ffunction-sections", "-nostdlib"]
        each_toolchain.run([*flags, *sources, "-Wl,--gc-sections,-e,caller", "-o", "a"], tmp_path)

    def put(built, *names):
        for name in names:
            (tmp_path / name).write_text(built.files[name])

    def compile_caller():
        each_toolchain.run(["-ffreestanding", "-c", "caller.c", "-o", "caller.o"], tmp_path)

    ours, theirs = (build(AND, target=target, **options) for options in ({}, other))
    (tmp_path / "caller.c").write_text(CALLER)
    put(ours, *ours.files)
    compile_caller()
    link()
    put(theirs, *(theirs.files if stray == "caller.o" else [stray]))
    with pytest.raises(maskc.MaskcError, match=r"undefined|of another build"):
        link()


@pytest.mark.parametrize("stray", ["the bare build", "header", "caller.o"])
@pytest.mark.parametrize("mode", ["ctr", "gcm", "encase"])
@only_m4
@pytest.mark.sampled(quick=0, more=1)
def test_nor_do_those_of_two_builds_of_a_mode(gcc, target, mode, stray, tmp_path):
    source = "tet" if mode == "encase" else TOY
    ours, theirs = (build(source, mode=mode, name="n", shares=shares) for shares in (2, 3))
    caller = f'#include "n_{mode}.h"\nvoid (*const caller)(void) = (void (*)(void))n_{mode}_init;'

    def link(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        sources = [name for name in ours.files if name.endswith((".c", ".S"))]
        gcc.run(["-ffreestanding", "-nostdlib", "caller.o", *sources, "-Wl,-e,0"], tmp_path)

    ours.write(tmp_path)
    (tmp_path / "caller.c").write_text(caller)
    gcc.run(["-ffreestanding", "-c", "caller.c", "-o", "caller.o"], tmp_path)
    link({})
    strays = {
        "the bare build": build(source, name="n", shares=3).files,
        "header": {f"n_{mode}.h": theirs.files[f"n_{mode}.h"]},
        "caller.o": theirs.files,
    }
    with pytest.raises(maskc.MaskcError, match=r"undefined|of another build"):
        link(strays[stray])


def test_builds_that_differ_in_which_export_is_which_have_two_ids():
    source = """export fn {}(secret a: u8) -> (x: u8) {{ x = ~a; }}
        export fn {}(secret b: u32[8]) -> (y: u32[8]) {{ y = ~b; }}"""
    assert len({build(source.format(*names)).report["build_id"] for names in ("fg", "gf")}) == 2


def test_the_plain_names_stay_for_assembly_and_other_languages(target):
    bench = Bench(build(AND, target=target))
    symbols = Emulator(bench.image, target).symbols
    assert symbols["circuit_f"] == symbols[f"circuit_f.{bench.report['build_id']}"]


def test_verify_checks_the_function_that_the_header_calls():
    edited = Edited(build(AND))
    label = edited.lines.index(f"circuit_f.{edited.build.report['build_id']}:")
    edited.lines[label] += " bx lr; nop"
    edited.finding("safety", "which the header calls")


@pytest.mark.parametrize(("first", "second"), ["xy", "xz", "yz"])
def test_one_object_as_two_secret_inputs_is_refused(target, first, second):
    bench = Bench(build(THREE, target=target))
    values, (output, *inputs) = bench.prepare("f")
    objects = dict(zip(values, inputs, strict=True))
    before, rng = bench.raw(first, objects[first]), bench.rng(64)
    unread = bench.unread(rng)
    assert bench.call("f", output, *(objects | {second: objects[first]}).values(), rng) != 0
    assert not any(bench.raw("o", output))
    assert (bench.raw(first, objects[first]), bench.unread(rng)) == (before, unread)


@pytest.mark.parametrize(
    "options",
    [{}, {"rng": "stm32f4"}, *({"target": each} for each in ("neon64", *SMALL_CORES))],
    ids=str,
)
@pytest.mark.thorough
def test_verify_finds_an_export_that_does_not_refuse_it(options):
    edited = Edited(build(THREE, **options))
    edited.set(edited.find(r"b\.?eq.* \.L\w+\.same")[1], "")
    edited.finding("safety", "one object as both 'x' and 'z'")


@pytest.mark.parametrize("dropped", ["hint #25", "hint #29"])
def test_verify_finds_a_signature_that_would_fault(dropped):
    edited = Edited(build(AND, target="neon64"))
    edited.set(edited.find(dropped)[0], "")
    edited.finding("safety", "signed")
