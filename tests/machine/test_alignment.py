"""The emulator faults where a core does. The rules are those of A3.2 in the ARMv7 manuals."""

import pytest

import maskc
from helpers.bench import Bench, build
from helpers.projects import GATE
from maskc.machine.emulator import cores
from maskc.machine.emulator.emulator import Emulator


def through_sp(instruction):
    return f"mov r12, sp; mov sp, r0; {instruction}; mov sp, r12"


CORE = {
    "ldm r0, {r2, r3}": 4,
    "ldmdb r0!, {r2, r3}": 4,
    "stm r0!, {r2, r3}": 4,
    "ldrd r2, r3, [r0, #-8]": 4,
    "ldrd r2, r3, [r0], #8": 4,
    "mov ip, r0; strd r2, r3, [ip, #16]!": 4,
    through_sp("push {r2, r3}"): 4,
    through_sp("pop {r2, r3}"): 4,
    "cmp r0, r0; it eq; ldrdeq r2, r3, [r0]": 4,
    "cmp r0, r0; it ne; ldrdne r2, r3, [r0]": 1,
    "b 1f; .short 0xf000; 1: ldm r0, {r2, r3}": 4,
    "ldr r2, [r0]; strh r2, [r0]": 1,
}
NEON = {
    "vld1.64 {d0}, [r0:64]": 8,
    "vld1.64 {d0, d1}, [r0:128]!": 16,
    "vst1.64 {d0, d1}, [r0:128], r1": 16,
    "vst1.8 {d0-d3}, [r0:256]": 32,
    "vld1.32 {d0[1]}, [r0:32]": 4,
    "vld2.16 {d0[], d1[]}, [r0:32]": 4,
    "vld1.64 {d0, d1}, [r0]": 1,
    "vldr d0, [r0, #8]": 4,
    "vstmia r0, {d0, d1}": 4,
    through_sp("vpush {d0}"): 4,
    # The last transfer is not implied by the first, which `bic` has aligned.
    **{
        f"bic r2, r0, #31; vld1.8 {{q0}}, [r2:128]!; {between}; vld1.8 {{q0}}, [r2:128]": 16
        for between in (
            "mov r2, r0",
            "addw r2, r0, #16",
            "str r0, [sp, #-8]; ldr r2, [sp, #-8]",
            "sub r3, r0, r2; vld1.64 {d0, d1}, [r2:128], r3",
            "cmp r0, r0; it eq; addeq r2, r0, #0",
        )
    },
    "vld1.64 {d0}, [r0:64]; vld1.64 {d0, d1}, [r0:128]": 16,
    "b 1f; vld1.64 {d0}, [r0:64]; 1: vld1.64 {d0}, [r0:64]": 8,
    "cmp r0, r0; it ne; vld1ne.64 {d0}, [r0:64]; vld1.64 {d0}, [r0:64]": 8,
}
ARM_STATE = {
    ".arm; ldm r0, {r2, r3}": 4,
    ".arm; add r0, #1; ldrd r2, r3, [r0, #3]": 4,
    ".arm; mov r1, #1; add r0, #1; strd r2, r3, [r0, -r1]": 4,
    ".arm; cmp r0, r0; ldmne r0, {r2, r3}": 1,
}
ALIGNMENTS = {
    "cortex-m4": CORE,
    "cortex-m0plus": {
        "ldr r2, [r0]": 4,
        "str r2, [r0, #8]": 4,
        "ldrh r2, [r0]; strh r2, [r0, r1]": 2,
        "ldrb r2, [r0]; strb r2, [r0]": 1,
        "stm r0!, {r2, r3}": 4,
    },
    "rv32": {"lw a2, 0(a0); sh a2, 0(a0)": 1},  # an Ibex splits them
    "neon": CORE | NEON | ARM_STATE,
    "neon64": {
        "mov x9, sp; mov sp, x0; ldr x2, [sp, #8]; mov sp, x9": 16,
        "ldp q0, q1, [x0]; st1 {v0.2d}, [x0]": 1,
    },
}
"""Code, and what the address in its first argument must be a multiple of."""


def loaded(toolchain, target, sequences):
    lines = [".text", ".global f0"]
    for number, code in enumerate(sequences):
        head = f".balign 4; .type f{number}, %function; f{number}:"
        if target in ("neon64", "rv32"):
            lines.append(f"{head} {code}; ret")
        else:
            state = ".arm" if code.startswith(".arm") else ".thumb"
            lines.append(f".syntax unified; {state}; {head} {code}; bx lr")
    return Emulator(toolchain.link({"code.S": "\n".join(lines) + "\n"}, "f0"), target)


def faults(emulator, function, address, reason="is no multiple of"):
    try:
        emulator.call(function, address, 16)
    except maskc.CheckError as error:
        assert reason in str(error)
        return True
    return False


def test_each_access_faults_just_where_it_is_misaligned(each_toolchain, target):
    emulator = loaded(each_toolchain, target, ALIGNMENTS[target])
    middle = emulator.allocate(bytes(512)) + 256 & -64
    offsets = 0, 1, 2, 4, 8, 16, 32
    for number, (code, alignment) in enumerate(ALIGNMENTS[target].items()):
        by_itself = target == "cortex-m0plus" and not code.startswith("stm")
        reason = "CPU exception" if by_itself else "is no multiple of"
        found = [at for at in offsets if faults(emulator, f"f{number}", middle + at, reason)]
        assert found == [offset for offset in offsets if offset % alignment], code


@pytest.mark.parametrize("target", ["neon"])
def test_a_step_of_a_cursor_can_misalign_it(gcc, target):
    steps = "addw r0, r0, #8", "sub.w r0, r0, #24", "vld1.64 {d0}, [r0:64]!", "ldr r2, [r0], #8"
    load = "vld1.64 {d0, d1}, [r0:128]"
    emulator = loaded(gcc, target, [f"{load}; {step}; {load}" for step in steps])
    address = emulator.allocate(bytes(128)) + 64
    assert [faults(emulator, f"f{n}", address) for n in range(len(steps))] == [True] * len(steps)


@pytest.mark.parametrize("target", ["cortex-m4"])
def test_accesses_that_share_a_hook_are_all_watched(gcc, target):
    sequences = ["nop; " * (number % 5) + "ldm r0, {r2, r3}" for number in range(200)]
    emulator = loaded(gcc, target, sequences)
    address = emulator.allocate(bytes(16)) + 2
    assert all(faults(emulator, f"f{number}", address) for number in range(200))


@pytest.mark.parametrize("target", ["cortex-m4"])
def test_code_that_outgrows_the_room_for_translations(gcc, target, monkeypatch):
    monkeypatch.setattr(cores, "TRANSLATION_BYTES", 1 << 20)
    code = ".rept 30000; ldr r1, [r0]; adds r1, #1; str r1, [r0]; .endr; mov r0, r1"
    emulator = loaded(gcc, target, [code])
    counter = emulator.allocate(bytes(4))
    assert [emulator.call("f0", counter) for _ in range(2)] == [30_000, 60_000]


def test_a_kernel_faults_on_a_misaligned_port():
    bench = Bench(build(GATE, target="neon"))
    _, (output, *inputs) = bench.prepare("gate")
    with pytest.raises(maskc.CheckError, match=r"`vst1\.64 .* faults"):
        bench.call("gate", output + 4, *inputs, bench.rng())
