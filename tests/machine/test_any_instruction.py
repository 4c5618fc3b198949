"""The machine for other people's code, against Unicorn: on numbers, and on symbols."""

import random
import struct
from collections import deque
from functools import cache

import capstone
import pytest
import unicorn
from unicorn import arm_const

from maskc.machine.emulator.cores import CORES
from maskc.machine.emulator.emulator import Emulator
from maskc.machine.emulator.toolchain import find_toolchain, gcc
from maskc.machine.firmware import Firmware
from maskc.machine.foreign.machine import Machine
from maskc.machine.symbolic.graph import AND, ARITHMETIC, LEAF, XOR

ONES = 0xFFFF_FFFF
EDGES = [0, 1, 31, 32, 33, 255, 0x7FFF, 0x8000, 0x8000_8000, 0x7F80_FF00, 1 << 31, ONES >> 1, ONES]
FLAGS = 0xF80F_0000
# The first halfword of each group of encodings, and its free bits; then the same for the second.
GROUPS = {
    "16-bit": [(0x0000, 0x3FFF), (0x4000, 0x03FF), (0xB200, 0x00FF), (0xBA00, 0x00FF)],
    "shifted registers": [
        (0xEA00, 0x01F7, 0x0000, 0x77F7),
        (0xEA4F, 0x0030, 0x0000, 0x77F7),
        (0xEA10, 0x01E7, 0x0F00, 0x70F7),
    ],
    "immediates": [
        (0xF000, 0x07F7, 0x0000, 0x77FF),
        (0xF04F, 0x0430, 0, 0x77FF),
        (0xF300, 0x00F7, 0, 0x77DF),
        (0xF320, 0x0087, 0, 0x070F),
        (0xF36F, 0, 0, 0x77DF),
    ],
    "registers": [
        (0xFA00, 0x00F7, 0xF000, 0x07F7),
        (0xFA0F, 0x0070, 0xF080, 0x0737),
        (0xFA90, 0x0020, 0xF080, 0x0730),
        (0xFA80, 0x0027, 0xF080, 0x0737),
    ],
    "products": [
        (0xFB00, 0x00F7, 0x0000, 0x77F7),
        (0xFB00, 0x0077, 0xF000, 0x0737),
        (0xFB90, 0x0027, 0xF0F0, 0x0707),
    ],
}
# It takes r0 to r7 and the APSR from its argument, and gives them back there.
AROUND = """
.syntax unified; .thumb; .global f{0}; .type f{0}, %function
f{0}: push {{r4-r8, lr}}; mov r8, r0; ldr r0, [r8, #32]; msr apsr_nzcvqg, r0; ldm r8, {{r0-r7}}
.global at{0}; at{0}: {1}
stm r8, {{r0-r7}}; mrs r0, apsr; str r0, [r8, #32]; pop {{r4-r8, pc}}
"""


def linked(files, entry, toolchain=None, flags=(), target="cortex-m4"):
    data = (toolchain or find_toolchain(target)).link(files, entry, flags)
    return Firmware("image", data, target), Emulator(data, target)


def evaluate(graph, leaves):
    values = []

    def of(value):
        return value if isinstance(value, int) else value[1].apply(values[value[0]])

    for node, op in enumerate(graph.ops):
        if op == LEAF:
            values.append(leaves.get(node, 0))
        else:
            how = {XOR: int.__xor__, AND: int.__and__, **ARITHMETIC}[op]
            values.append(how(*map(of, graph.operands[node])) & ONES)
    return of


def on_the_machine(image, symbol, words, symbolic):
    """`symbolic` says which words are given as symbols."""
    machine = Machine(image, zeroed=True)
    start, leaves = machine.allocate("words", 4 * len(words)), {}
    for number, word in enumerate(words):
        value = machine.graph.leaf(number, 0) if symbolic(number) else word
        leaves.update({value[0]: word} if symbolic(number) else {})
        machine.memory.write(start + 4 * number, 4, value)
    deque(machine.call(image.symbols[symbol], [start]), maxlen=0)
    results = [machine.memory.read(start + 4 * n, 4) for n in range(len(words))]
    return list(map(evaluate(machine.graph, leaves), results))


def on_unicorn(emulator, symbol, words):
    layout = f"<{len(words)}I"
    start = emulator.allocate(struct.pack(layout, *words))
    emulator.call(symbol, start)
    return list(struct.unpack(layout, emulator.read(start, 4 * len(words))))


@cache
def reference_core():
    core = CORES["cortex-m4"].power_up("none")
    core.mem_map(0, 1 << 20)
    return core


def exists(code, address):
    reference_core().mem_write(address, code)
    try:
        reference_core().emu_start(address | 1, address + len(code), count=1)
    except unicorn.UcError:
        return False
    return reference_core().reg_read(arm_const.UC_ARM_REG_PC) == address + len(code)


def random_instructions(group, choose):
    """Up to five of each name. Some encodings are unpredictable, and so of no use."""
    decoder, found = (
        capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS),
        {},
    )
    for number in range(6000):
        row = choose.choice(GROUPS[group])
        halves = [
            fixed | choose.getrandbits(16) & free
            for fixed, free in zip(row[::2], row[1::2], strict=True)
        ]
        code = struct.pack(f"<{len(halves)}H", *halves)
        for _, _, name, text in decoder.disasm_lite(code, 0, 1):
            twice = name[1:].startswith(("mull", "mlal", "maal", "mlsl")) and text[:2] == text[4:6]
            is_odd = twice or "pc" in text or "sp" in text
            own = found.setdefault((name, text.count(","), "#" in text), [])
            if (
                len(own) < 5
                and not is_odd
                and exists(code, 16 * number + 1024 * list(GROUPS).index(group) * 128)
            ):
                own.append(".hword " + ", ".join(map(hex, halves)))
    return [each for own in found.values() for each in own]


def assert_agree(texts, choose, symbolic):
    source = "".join(AROUND.format(*each) for each in enumerate(texts))
    image, emulator = linked({"code.S": source}, "f0")
    for number in range(len(texts)):
        for trial in range(6):
            words = [choose.choice([*EDGES, *[choose.getrandbits(32)] * 8]) for _ in range(8)]
            words.append(choose.getrandbits(32) & FLAGS)
            wanted = on_unicorn(emulator, f"f{number}", words)
            found = on_the_machine(
                image, f"f{number}", words, lambda _, n=trial: symbolic and n % 2
            )
            wanted[-1] &= FLAGS
            assert found == wanted, (
                image.instruction(image.symbols[f"at{number}"]),
                [*map(hex, words)],
            )


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.sampled(quick=0)
def test_instructions_that_compute(group):
    choose = random.Random(group)
    texts = random_instructions(group, choose)
    assert len(texts) > 100
    assert_agree(texts, choose, symbolic=True)


def test_conditions():
    conditions = [
        "eq",
        "ne",
        "hs",
        "lo",
        "mi",
        "pl",
        "vs",
        "vc",
        "hi",
        "ls",
        "ge",
        "lt",
        "gt",
        "le",
    ]
    others = [each for pair in zip(conditions[1::2], conditions[::2], strict=True) for each in pair]
    texts = [f"b{c} 1f; adds r0, #1; 1:" for c in conditions]
    texts += [
        f"itte {c}; add{c} r0, r1; cmp{c} r2, r3; lsl{o} r4, r5, #1"
        for c, o in zip(conditions, others, strict=True)
    ]
    texts += ["cbz r0, 1f; adds r1, #1; 1:", "cbnz r0, 1f; adds r1, #1; 1:"]
    assert_agree(texts, random.Random(0), symbolic=False)


def test_transfers():
    moves = [
        *(f"ldr{kind} r0, [r7, #{at}]" for kind in ("", "b", "h", "sb", "sh") for at in (1, 2, 3)),
        *(
            f"str{kind} r0, [r7, #{at}]; ldm r7, {{r1, r2}}"
            for kind in ("", "b", "h")
            for at in (1, 3)
        ),
        "ldrd r0, r1, [r7, #8]!; strd r2, r3, [r7], #-8; ldr r4, [r7, #12]",
        "ldrh r0, [r7, #6]!; strb r1, [r7], #-3; ldr r2, [r7, #1]",
        "movs r6, #3; ldr r0, [r7, r6, lsl #2]; strh r1, [r7, r6]; ldr r2, [r7]",
        "add.w r7, #16; ldmdb r7!, {r0, r1}; stmdb r7, {r2, r3}; ldm r7!, {r4, r5}",
        "stm r7!, {r4, r5}; ldr r0, [r7, #-4]; push {r1}; pop {r2}",
        "ldrex r0, [r7, #4]; strex r1, r2, [r7, #4]; ldr r3, [r7, #4]; clrex; dmb; ldrt r4, [r7]",
        "ldr r0, 1f; adr r1, 1f; ldrb r3, 1f; b 2f; .align 2; 1: .word 0x12345678; 2: adr r4, 1b",
        "movs r0, #1; tbb [pc, r0]; 1: .byte 1, 2; adds r1, #1; adds r2, #1",
        "movs r0, #1; tbh [pc, r0, lsl #1]; 1: .hword 2, 3; adds r1, #1; adds r2, #1",
        "movs r0, #2; add pc, r0; nop; adds r1, #1; adds r2, #1",
    ]
    texts = [f"mov r7, r8; {move}; sub.w r7, r7, r8" for move in moves]
    assert_agree(texts, random.Random(0), symbolic=True)


RV32_AROUND = """
.option norelax; .global f{0}; .type f{0}, %function
f{0}: mv t0, a0; lw a0, 0(t0); lw a1, 4(t0); lw a2, 8(t0)
{1}
sw a0, 0(t0); sw a1, 4(t0); sw a2, 8(t0); ret
"""
ON_REGISTERS = "add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu"


def rv32_linked(texts):
    source = "".join(RV32_AROUND.format(*each) for each in enumerate(texts))
    return linked({"code.S": source}, "f0", gcc_for_rv32(), ["-march=rv32imac_zbb"], "rv32")


def gcc_for_rv32():
    return gcc("rv32") or pytest.skip("riscv64-unknown-elf-gcc is not installed")


def operands(choose):
    return [choose.choice([*EDGES, *[choose.getrandbits(32)] * 8]) for _ in range(3)]


def test_rv32():
    choose = random.Random(0)
    on_symbols = [
        *(f"{name} a0, a1, a2" for name in ON_REGISTERS.split()),
        *(f"{n}i a0, a1, {k}" for n in ("add", "slt", "xor", "or", "and") for k in (-2048, 31)),
        *(f"{name}i a0, a1, {k}" for name in ("sll", "srl", "sra") for k in (1, 31)),
        *("sltiu a0, a1, -2", "sltiu a0, a1, 1", "lui a0, 0xfffff", "auipc a0, 0x80000"),
        *(f"l{kind} a0, {at}(t0)" for kind in ("b", "bu", "h", "hu", "w") for at in (2, 7)),
        *(f"s{kind} a0, {at}(t0); lw a1, 4(t0); lw a2, 8(t0)" for kind in "bhw" for at in (4, 7)),
        "add zero, a1, a2; lw zero, 4(t0); mv a0, zero; fence",
        "jal a1, 1f; li a2, 0; 1: la a0, 2f + 1; jalr a0, a0; li a2, 0; 2:",
    ]
    names = "beq", "bne", "blt", "bge", "bltu", "bgeu"
    branches = [f"{name} a1, {b}, 1f; not a0, a0; 1:" for name in names for b in ("a1", "a2")]
    image, emulator = rv32_linked(texts := on_symbols + branches)
    for number, text in enumerate(texts):
        for trial, words in enumerate(
            [[5, 1 << 31, ONES], [5, 7, 0], *map(operands, [choose] * 6)]
        ):
            for symbolic in {False, text in on_symbols and trial < 5}:
                found = on_the_machine(image, f"f{number}", words, lambda _, s=symbolic: s)
                assert found == on_unicorn(emulator, f"f{number}", words), (text, words)


def signed(value, bits=32):
    return (value + (half := 1 << bits - 1)) % (2 * half) - half


ZBB = {
    "andn a0, a1, a2": lambda a, b: a & ~b,
    "orn a0, a1, a2": lambda a, b: a | ~b,
    "xnor a0, a1, a2": lambda a, b: ~a ^ b,
    "min a0, a1, a2": lambda a, b: min(a, b, key=signed),
    "max a0, a1, a2": lambda a, b: max(a, b, key=signed),
    "minu a0, a1, a2": min,
    "maxu a0, a1, a2": max,
    "ror a0, a1, a2": lambda a, b: (a << 32 | a) >> b % 32,
    "rol a0, a1, a2": lambda a, b: (a << 32 | a) << b % 32 >> 32,
    "rori a0, a1, 7": lambda a, _: a >> 7 | a << 25,
    "sext.b a0, a1": lambda a, _: signed(a, 8),
    "sext.h a0, a1": lambda a, _: signed(a, 16),
    "zext.h a0, a1": lambda a, _: a & 0xFFFF,
    "rev8 a0, a1": lambda a, _: int.from_bytes(a.to_bytes(4, "big"), "little"),
}
"""Unicorn has none of these."""


def test_zbb():
    choose, (image, _) = random.Random(0), rv32_linked(ZBB)
    for number, (text, meaning) in enumerate(ZBB.items()):
        for trial in range(8):
            words = operands(choose)
            found = on_the_machine(image, f"f{number}", words, lambda _, n=trial: n % 2)
            assert found[0] == meaning(*words[1:]) & ONES, (text, words)


PROGRAM = """
#include <stdint.h>
static const uint16_t table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
int32_t counter = 7;
__attribute__((noinline)) static uint32_t mix(uint32_t a, int n, int32_t b, int c, uint64_t d) {
    switch (n) {
    case 0: return a * b + c;
    case 1: return a / (b | 1);
    case 2: return (uint32_t)((int64_t)(int32_t)a * b >> 29) + (uint32_t)(d >> 35);
    case 3: return b > c ? a << (b & 31) : (uint32_t)(b >> (a & 31));
    case 4: return __builtin_bswap32(a) ^ (uint32_t)__builtin_clz(a | 1);
    case 5: return (uint32_t)((int8_t)a + (int16_t)b) % 13;
    default: return (uint32_t)(d + ((uint64_t)a << 17) > (uint64_t)c);
    }
}
void f(uint32_t *w) {
    uint8_t *bytes = (uint8_t *)w;
    for (int i = 0; i < 24; i++) {
        uint64_t wide = (uint64_t)w[0] << 32 | w[1];
        w[i % 8] += mix(w[(i + 1) % 8], i % 7, (int32_t)w[(i + 3) % 8], counter, wide);
        bytes[i] ^= (uint8_t)table[w[2] & 7];
    }
}
"""


@pytest.mark.parametrize("target", ["cortex-m4"])
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O3"])
def test_what_compilers_make(each_toolchain, level):
    assert_runs_alike(*linked({"code.c": PROGRAM}, "f", each_toolchain, [level]))


@pytest.mark.parametrize(
    ("target", "extensions"), [("cortex-m0plus", ""), ("rv32", ""), ("rv32", "mc")]
)
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O3"])
@pytest.mark.sampled(quick=2, more=6)
def test_what_compilers_make_for_small_cores(each_toolchain, target, extensions, level):
    is_zig = "zig" in each_toolchain.name
    core = "-mcpu=generic_rv32+m+c" if is_zig else "-march=rv32imac"
    flags = [level, *[core] * bool(extensions)]
    assert_runs_alike(*linked({"code.c": PROGRAM}, "f", each_toolchain, flags, target))


def assert_runs_alike(image, emulator):
    words = [random.Random(n).getrandbits(32) for n in range(8)]
    assert (
        on_the_machine(image, "f", words, lambda _: False)
        == on_unicorn(emulator, "f", words)
        != words
    )
