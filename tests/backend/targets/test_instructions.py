"""Each of the core's rows of the instruction tables against an assembler and an emulator."""

import random

import pytest

from helpers.rows import assemble, rows, size_of
from maskc.backend.code import Op
from maskc.backend.targets.neon64.convention import AARCH64
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.convention import THUMB

only_thumb = pytest.mark.parametrize("target", ["cortex-m4", "neon"])
only_a64 = pytest.mark.parametrize("target", ["neon64"])


def sources(row):
    return tuple(n + 1 for n in (0, 1) if f"{{{n}}}" in row.syntax)


def immediates(row):
    if row is thumb.MOV32:
        return [0x1234_5678]
    return [0x0F0F_0F0F, 0x3FC00, 1] if ":#x" in row.syntax and row is not thumb.MOVW else [1, 31]


@only_thumb
def test_meaning_and_size(each_toolchain, target):
    ops = [
        Op(row, 0, sources(row), immediate)
        for row in rows(vars(thumb))
        if row.meaning
        for immediate in immediates(row)
    ]
    emulator, generator = assemble(each_toolchain, target, [[op] for op in ops]), random.Random(0)
    assert len(ops) > 50
    for number, op in enumerate(ops):
        assert size_of(emulator, number) == op.size
        values = [generator.getrandbits(32) for _ in range(3)]
        expected = op.opcode.meaning(*(values[source] for source in op.sources), op.immediate)
        expected = expected + emulator.stack_top * op.opcode.indexes & thumb.ONES
        assert emulator.call(f"f{number}", *values) == expected, op.opcode.syntax


@only_thumb
def test_any_constant_and_any_offset(each_toolchain, target):
    generator = random.Random(0)
    patterns = [1, 0x101, 0x10001, 0x1000100, 0x1010101, *(1 << shift for shift in range(25))]
    constants = [byte * pattern for byte in (0, 0x81, 0xFF, 0x1FF) for pattern in patterns]
    constants = [c & thumb.ONES ^ flip for c in constants for flip in (0, thumb.ONES)]
    offsets = [sign * generator.getrandbits(bits) for bits in range(28) for sign in (1, -1)]
    sequences = [[thumb.load_constant(0, constant)] for constant in constants]
    sequences += [THUMB.add_offset(0, 1, offset) for offset in offsets]
    emulator = assemble(each_toolchain, target, sequences)
    found = [emulator.call(f"f{number}", 0, 1 << 30) for number in range(len(sequences))]
    assert found == constants + [(1 << 30) + offset for offset in offsets]


@only_thumb
def test_a_relative_address(each_toolchain, target):
    op = Op(thumb.RELATIVE_ADDRESS, 0, label="end1")
    emulator = assemble(each_toolchain, target, [[op], [op], [op]])
    assert {emulator.call(f"f{number}") for number in range(3)} == {emulator.symbols["end1"]}
    assert emulator.symbols["end0"] - emulator.symbols["f0"] + 1 == op.size


@only_thumb
def test_single_bytes(each_toolchain, target):
    furthest = thumb.LDRB.reach - 1
    ops = [Op(thumb.STRB, None, (2, 1), furthest), Op(thumb.LDRB, 0, (1,), furthest)]
    emulator = assemble(each_toolchain, target, [[op] for op in ops])
    base = emulator.allocate(b"\xff" * (furthest + 2))
    emulator.call("f0", 0, base, 0x1122_3384)
    assert emulator.read(base + furthest - 1, 3) == b"\xff\x84\xff"
    assert emulator.call("f1", thumb.ONES, base) == 0x84
    assert [size_of(emulator, number) for number in range(2)] == [op.size for op in ops]


def whole_result(emulator, number, *arguments):
    emulator.call(f"f{number}", *arguments)
    return emulator.core.reg_read(emulator.architecture.general[0])


@only_a64
def test_a64_meaning_and_size(each_toolchain, target):
    ops = [
        Op(row, 0, sources(row), immediate)
        for row in rows(vars(AARCH64))
        if row.meaning
        for immediate in (1, 15)
    ]
    constants = [0, 1, 0xFFFF, 0x1_0000, 0x8765_4321, 0xFFFF_FFFF]
    ops += [AARCH64.load_constant(0, constant) for constant in constants]
    ops += [op for offset in (4095, -4095, 8192, -8192) for op in AARCH64.add_offset(0, 1, offset)]
    emulator, generator = assemble(each_toolchain, target, [[op] for op in ops]), random.Random(0)
    assert len({op.opcode for op in ops}) >= 9
    for number, op in enumerate(ops):
        values = [generator.getrandbits(64) for _ in range(3)]
        expected = op.opcode.meaning(*(values[source] for source in op.sources), op.immediate)
        assert whole_result(emulator, number, *values) == expected % 2**64, op.opcode.syntax
        assert size_of(emulator, number) == op.size == 4 * op.opcode.instructions


@only_a64
def test_a64_any_offset(each_toolchain, target):
    generator, base = random.Random(0), 1 << 40
    sizes = [*map(generator.getrandbits, range(28)), 4096, 4095 << 12, 1 << 24, (1 << 24) + 1]
    offsets = [sign * size for size in sizes for sign in (1, -1)]
    emulator = assemble(each_toolchain, target, [AARCH64.add_offset(0, 1, n) for n in offsets])
    found = [whole_result(emulator, number, 0, base) for number in range(len(offsets))]
    assert found == [base + offset for offset in offsets]


@only_a64
def test_a64_pointers_in_memory_and_in_code(each_toolchain, target):
    furthest, pointer = AARCH64.load.reach - 8, 0x1122_3344_5566_7788
    ops = [
        Op(AARCH64.store, None, (2, 1), furthest),
        Op(AARCH64.load, 0, (1,), furthest),
        Op(AARCH64.address, 0, label="end1"),
    ]
    emulator = assemble(each_toolchain, target, [[op] for op in ops])
    base = emulator.allocate(bytes(AARCH64.load.reach))
    emulator.call("f0", 0, base, pointer)
    assert emulator.read(base + furthest, 8) == pointer.to_bytes(8, "little")
    assert whole_result(emulator, 1, 0, base) == pointer
    assert whole_result(emulator, 2) == emulator.symbols["end1"]
    assert [size_of(emulator, number) for number in range(3)] == [op.size for op in ops]


@only_a64
def test_a64_comparisons_and_branches(each_toolchain, target):
    """Some operands differ only in their upper halves, which count in a pointer and in no int."""
    differences = {
        AARCH64.compare: lambda n, m: n - m,
        AARCH64.compare_pointer: lambda n, _: n - 15,
        AARCH64.count_down: lambda n, _: n - 15,
        AARCH64.compare_int: lambda n, _: (n + 2**31) % 2**32 - 2**31 - 15,
        AARCH64.test_bits: lambda n, _: n & 15,
    }
    conditions = {
        AARCH64.jump: lambda _: True,
        AARCH64.if_equal: lambda difference: difference == 0,
        AARCH64.if_unequal: lambda difference: difference != 0,
        AARCH64.if_less: lambda difference: difference < 0,
        AARCH64.if_not_less: lambda difference: difference >= 0,
    }
    cases = [(compare, branch) for compare in differences for branch in conditions]
    sequences = [
        [
            Op(compare, 2, (0, 1), 15),
            AARCH64.load_constant(0, 1),
            Op(branch, label=f"end{number}"),
            AARCH64.load_constant(0, 0),
        ]
        for number, (compare, branch) in enumerate(cases)
    ]
    emulator = assemble(each_toolchain, target, sequences)
    for number, (compare, branch) in enumerate(cases):
        assert size_of(emulator, number) == sum(op.size for op in sequences[number])
        for value in (-1, 0, 14, 15, 16, 2**32 + 15):
            taken = emulator.call(f"f{number}", value % 2**64, 15)
            expected = conditions[branch](differences[compare](value, 15))
            assert taken == expected, (compare.syntax, branch.syntax, value)
