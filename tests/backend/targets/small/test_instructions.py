"""Every row of the small cores' instruction tables against an assembler and an emulator."""

import operator
import random

import pytest
import unicorn

from helpers.rows import assemble, rows, size_of
from helpers.targets import only_small
from maskc.backend.code import Op, Unit
from maskc.backend.targets.cortex_m0plus import instructions as m0
from maskc.backend.targets.cortex_m0plus.linkage import ARMV6_M
from maskc.backend.targets.rv32 import instructions as rv
from maskc.backend.targets.rv32.linkage import ILP32

ONES = 0xFFFF_FFFF
TABLES = {"cortex-m0plus": rows(vars(m0)), "rv32": rows(vars(rv))}
CORES = {"cortex-m0plus": ARMV6_M, "rv32": ILP32}
only_m0 = pytest.mark.parametrize("target", ["cortex-m0plus"])


def steps_of(emulator, number, *arguments):
    """The stack pointer after each instruction of a sequence, and the sequence's result."""
    found, sp = [], emulator.architecture.sp
    hook = emulator.core.hook_add(
        unicorn.UC_HOOK_CODE, lambda core, *_: found.append(core.reg_read(sp))
    )
    emulator.core.ctl_flush_tb()
    result = emulator.call(f"f{number}", *arguments)
    emulator.core.hook_del(hook)
    return found[1:], result


def computing(row, immediate):
    """Its result goes to register 0, which is also the first source if it has to be."""
    first = 0 if row.two_address else 1
    count = 2 if "{1}" in row.syntax else int("{0}" in row.syntax or row.two_address)
    return Op(row, 0, (first, 2)[:count], immediate)


def immediates(row):
    if row in (*rv.WITH_IMMEDIATE.values(), rv.LI):
        return [-2048, -1, 0x555, 2047]
    return [1, 31]


@only_small
def test_meaning_and_size(each_toolchain, target):
    ops = [computing(row, k) for row in TABLES[target] if row.meaning for k in immediates(row)]
    emulator, generator = assemble(each_toolchain, target, [[op] for op in ops]), random.Random(0)
    assert len({op.opcode for op in ops}) >= 11
    for number, op in enumerate(ops):
        row, values = op.opcode, [generator.getrandbits(32) for _ in range(3)]
        expected = row.meaning(*(values[source] for source in op.sources), op.immediate)
        steps, result = steps_of(emulator, number, *values)
        assert result == expected + emulator.stack_top * row.indexes & ONES, row.syntax
        assert (size_of(emulator, number), len(steps)) == (op.size, row.instructions), row.syntax


@only_small
def test_the_size_of_every_other_row(each_toolchain, target):
    others = [row for row in TABLES[target] if not row.meaning]
    ops = [Op(row, 0, (1, 2), 0, label=f"end{number}") for number, row in enumerate(others)]
    emulator = assemble(each_toolchain, target, [[op] for op in ops])
    assert len(ops) >= 17
    assert [size_of(emulator, number) for number in range(len(ops))] == [op.size for op in ops]


@only_small
def test_any_constant(each_toolchain, target):
    generator = random.Random(0)
    constants = [byte << shift for byte in (0, 1, 0x81, 0xFF, 0x1FF) for shift in range(32)]
    constants += [0x7FF, 0x801, 0x7FFF_F7FF, 0x7FFF_F800, *map(generator.getrandbits, range(33))]
    constants = sorted({c & ONES ^ flip for c in constants for flip in (0, ONES)})
    ops = [CORES[target].load_constant(0, constant) for constant in constants]
    emulator = assemble(each_toolchain, target, [[op] for op in ops])
    for number, (constant, op) in enumerate(zip(constants, ops, strict=True)):
        assert emulator.call(f"f{number}", 0x1234_5678) == constant
        assert op.opcode.meaning(op.immediate) == constant
        assert size_of(emulator, number) == op.size


def offsets(unit):
    """On either side of each immediate's reach, and some of every length."""
    edges = [edge + unit * n for edge in (8, 256, 512, 1024, 2048, 4096, 6144) for n in (-1, 0, 1)]
    sizes = [*edges, *map(random.Random(0).getrandbits, range(24))]
    return sorted({size // unit * unit for size in sizes if size >= 0})


@only_small
def test_any_offset(each_toolchain, target):
    core, base = CORES[target], 1 << 30
    cases = [(source, sign * n) for n in offsets(1) for sign in (1, -1) for source in (0, 1)]
    cases += [(core.sp, n) for n in offsets(4)]
    sequences = [core.add_offset(0, *case) for case in cases]
    emulator = assemble(each_toolchain, target, sequences)
    for number, (source, offset) in enumerate(cases):
        start = {0: base, 1: 2 * base, core.sp: emulator.stack_top}[source]
        assert emulator.call(f"f{number}", base, 2 * base) == start + offset
        assert size_of(emulator, number) == sum(op.size for op in sequences[number])
        assert sum(op.opcode.adds * op.immediate for op in sequences[number]) == offset


@only_small
def test_the_stack_pointer_never_overshoots_or_is_misaligned(each_toolchain, target):
    """An interrupt may follow any instruction, and overwrites what lies below it."""
    core = CORES[target]
    distances = [sign * n for n in offsets(core.stack_alignment) for sign in (1, -1)]
    sequences = [core.add_offset(core.sp, core.sp, distance) for distance in distances]
    emulator = assemble(each_toolchain, target, sequences)
    for number, distance in enumerate(distances):
        moved = [sp - emulator.stack_top for sp in steps_of(emulator, number)[0]]
        assert moved[-1] == distance
        assert [0, *moved] == sorted([0, *moved], reverse=distance < 0)
        assert not any(each % core.stack_alignment for each in moved)
        assert len(moved) == sum(op.opcode.instructions for op in sequences[number])


@only_small
def test_transfers_at_the_end_of_their_reach(each_toolchain, target):
    transfers = [row for row in TABLES[target] if row.unit in (Unit.LOAD, Unit.STORE)]
    assert len(transfers) == (4 if target == "rv32" else 6)
    ops = []
    for row in transfers:
        base, furthest = (
            CORES[target].sp if row in m0.FROM_SP.values() else 1,
            row.reach - row.moved,
        )
        operands = (0, (base,)) if row.unit is Unit.LOAD else (None, (2, base))
        ops.append(Op(row, *operands, furthest))
    emulator = assemble(each_toolchain, target, [[op] for op in ops])
    for number, op in enumerate(ops):
        at, size = emulator.stack_top + op.immediate, op.opcode.moved
        emulator.write(at - 1, before := bytes(range(0x80, 0x86)))
        result = emulator.call(f"f{number}", ONES, emulator.stack_top, 0xA4A3_A2A1)
        if op.opcode.unit is Unit.LOAD:
            assert result == int.from_bytes(before[1:][:size], "little")
        else:
            stored = b"\xa1\xa2\xa3\xa4"[:size]
            assert emulator.read(at - 1, 6) == before[:1] + stored + before[1 + size :]


@only_small
def test_a_relative_address(each_toolchain, target):
    op = Op(CORES[target].address, 0, label="end1")
    emulator = assemble(each_toolchain, target, [[op]] * 3)
    for number in range(3):
        steps, result = steps_of(emulator, number)
        assert (len(steps), result) == (op.opcode.instructions, emulator.symbols["end1"])


@only_small
def test_comparisons_and_branches(each_toolchain, target):
    core = CORES[target]
    comparisons = [
        (core.comparison(core.compare, 1, 2), (1, 2), lambda n: (n, 15)),
        (core.comparison(core.compare_int, 1), (1,), lambda n: (n, 0)),
        (core.comparison(core.compare_pointer, 1), (1,), lambda n: (n, 0)),
    ]
    for_equality = [
        ([Op(core.count_down, 1, (1,), 1)], (1,), lambda n: (n, 1)),
        ([Op(core.test_bits, None, (1,), 3)], (rv.SCRATCH,), lambda n: (n & 3, 0)),
    ]
    equality = {core.if_equal: operator.eq, core.if_unequal: operator.ne}
    others = {core.if_less: operator.lt, core.if_not_less: operator.ge, core.jump: lambda *_: True}
    cases = [(*each, *test) for each in comparisons for test in (equality | others).items()]
    cases += [(*each, *test) for each in for_equality for test in equality.items()]
    sequences = [
        [*compare, core.branch(branch, f"end{number}", *registers), core.load_constant(0, 0)]
        for number, (compare, registers, _, branch, _) in enumerate(cases)
    ]
    emulator = assemble(each_toolchain, target, sequences)
    for number, (_, _, operands, branch, holds) in enumerate(cases):
        for value in (-(2**31), -1, 0, 1, 2, 4, 14, 15, 16):
            taken = emulator.call(f"f{number}", 1, value & ONES, 15)
            assert taken == holds(*operands(value)), (number, branch.syntax, value)


@only_small
def test_calls_and_returns(each_toolchain, target):
    """Each caller keeps its return address above the stack pointer, and returns through that."""
    core, far_jump = CORES[target], rv.TAIL if target == "rv32" else m0.B
    keep = [Op(core.move, 3, (core.lr,)), Op(core.store, None, (3, core.sp), 8)]
    leave = [Op(core.shift_left, 0, (0,), 1), Op(core.return_from_frame, None, (core.sp,), 8)]
    unreached = core.load_constant(0, 0)
    sequences = [
        [core.load_constant(0, 21), Op(core.return_), unreached],
        [*keep, Op(core.call, label="f0"), *leave, unreached],
        [*keep, Op(core.call_register, None, (1,)), *leave, unreached],
        [Op(far_jump, label="f0"), unreached],
    ]
    emulator = assemble(each_toolchain, target, sequences)
    assert [emulator.call(f"f{n}", 0, emulator.symbols["f0"]) for n in range(4)] == [21, 42, 42, 21]


@only_small
def test_a_filler_changes_no_register(each_toolchain, target):
    ops = [Op(rv.NOP), Op(rv.FLUSH_ROTATION, None, (1,))] if target == "rv32" else [Op(m0.NOP)]
    emulator = assemble(each_toolchain, target, [ops])
    general = emulator.architecture.general
    for register in general:
        emulator.core.reg_write(register, register)
    emulator.call("f0")
    assert tuple(map(emulator.core.reg_read, general)) == general


@only_m0
def test_lists_of_registers_and_moves_through_the_high_ones(each_toolchain, target):
    sequences = [
        [Op(m0.STM_R0, sources=(1, 2, 3))],
        [Op(m0.PUSH, sources=(2, 3)), Op(m0.POP, sources=(0, 1))],
        *([Op(m0.MOV, high, (high - 8,)), Op(m0.MOV, 0, (high,))] for high in range(9, 12)),
    ]
    emulator = assemble(each_toolchain, target, sequences)
    start = emulator.allocate(bytes(16))
    found = [emulator.call(f"f{number}", start, 11, 12, 13) for number in range(len(sequences))]
    assert found == [start + 12, 12, 11, 12, 13]
    assert emulator.read(start, 16) == emulator.architecture.pointers(11, 12, 13, 0)
