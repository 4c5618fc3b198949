"""Each row of the instruction table against an assembler and an emulator."""

import random

import pytest

from maskc.backend.code import Op, Opcode, Unit
from maskc.backend.halves import cells
from maskc.backend.targets.neon import instructions as neon
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.text import instruction_text
from maskc.execute.emulator import Emulator
from support.bench import DOUBLES

only_neon = pytest.mark.parametrize("target", ["neon"])


def rows(table):
    for value in table.values():
        if isinstance(value, dict):
            yield from rows(value)
        elif isinstance(value, Opcode):
            yield value


def immediates(row):
    if row is thumb.MOV32:
        return [0x1234_5678]
    return [0x0F0F_0F0F, 0x3FC00, 1] if ":#x" in row.syntax and row is not thumb.MOVW else [1, 31]


def assemble(toolchain, target, sequences):
    text = [".syntax unified", ".thumb", ".text", ".global f0"]
    for number, ops in enumerate(sequences):
        text += [".thumb_func", f"f{number}:"]
        text += [instruction_text(op, neon.REGISTER_NAMES) for op in ops]
        text += [f"end{number}:", "bx lr"]
    return Emulator(toolchain.link({"rows.S": "\n".join(text) + "\n"}, "f0"), target)


def test_meaning_and_size(each_toolchain, target):
    ops = [
        Op(row, 0, (1, 2)[: ("{0}" in row.syntax) + ("{1}" in row.syntax)], immediate)
        for row in rows(vars(thumb))
        if row.meaning
        for immediate in immediates(row)
    ]
    emulator, generator = assemble(each_toolchain, target, [[op] for op in ops]), random.Random(0)
    assert len(ops) > 50
    for number, op in enumerate(ops):
        assert (
            emulator.symbols[f"end{number}"] // 2 - emulator.symbols[f"f{number}"] // 2
            == op.size // 2
        )
        values = [generator.getrandbits(32) for _ in range(3)]
        expected = op.opcode.meaning(*(values[source] for source in op.sources), op.immediate)
        assert emulator.call(f"f{number}", *values) == expected, op.opcode.syntax


def test_any_constant_and_any_offset(each_toolchain, target):
    generator = random.Random(0)
    patterns = [1, 0x101, 0x10001, 0x1000100, 0x1010101, *(1 << shift for shift in range(25))]
    constants = [byte * pattern for byte in (0, 0x81, 0xFF, 0x1FF) for pattern in patterns]
    constants = [c & thumb.ONES ^ flip for c in constants for flip in (0, thumb.ONES)]
    offsets = [sign * generator.getrandbits(bits) for bits in range(28) for sign in (1, -1)]
    sequences = [[thumb.load_constant(0, constant)] for constant in constants]
    sequences += [thumb.add_offset(0, 1, offset) for offset in offsets]
    emulator = assemble(each_toolchain, target, sequences)
    found = [emulator.call(f"f{number}", 0, 1 << 30) for number in range(len(sequences))]
    assert found == constants + [(1 << 30) + offset for offset in offsets]


def vector_cases(row):
    """With every immediate that it can be given, on registers that are all different."""
    names = neon.QUADS[1::4] if row.bits == neon.Q else neon.DOUBLES[3::7]
    count = len(row.usage.reads)
    sources = names[:count] if "{0}" not in row.syntax else names[1 : count + 1]
    mnemonic = row.syntax.split()[0]
    if row in (neon.VMULL, neon.EVEN_BYTES, neon.ODD_BYTES):  # they change the width
        sources = (neon.DOUBLES[12:18:3] if row is neon.VMULL else neon.QUADS[5:])[:count]
    if row is neon.VTBL:
        yield Op(row, names[0], (neon.QUADS[2], names[2]))
    amounts = [0]
    if mnemonic.startswith("vmov"):
        amounts = [0, 0x5A, 0xFF] if mnemonic == "vmov.i8" else [0xFF00_00FF_FF00_FFFF, 0xFF]
    elif "{k}" in row.syntax:
        element = int(mnemonic.split(".")[1].lstrip("iu"))
        amounts = range(1, row.bits // 8 if mnemonic == "vext.8" else element)
    yield from (Op(row, names[0], sources, amount) for amount in amounts)


class Vectors:
    """Runs one instruction on random registers."""

    def __init__(self, toolchain, ops):
        self.emulator = assemble(toolchain, "neon", [[op] for op in ops])
        self.random = random.Random(0)

    def fill(self, small=None):
        for cell, register in zip(neon.DOUBLES, DOUBLES, strict=True):
            choices = [*range(8), 0xFF] if cell == small else range(256)
            value = int.from_bytes(bytes(self.random.choices(choices, k=8)), "little")
            self.emulator.core.reg_write(register, value)
        return self.all()

    def all(self):
        return dict(zip(neon.DOUBLES, map(self.emulator.core.reg_read, DOUBLES), strict=True))

    def size(self, number):
        return (self.emulator.symbols[f"end{number}"] | 1) - self.emulator.symbols[f"f{number}"]


def read(registers, operand):
    return sum(registers[cell] << 64 * n for n, cell in enumerate(cells(operand)))


def written(registers, operand, value):
    return registers | dict(zip(cells(operand), divmod(value, 1 << 64)[::-1], strict=False))


@only_neon
def test_vector_meaning_and_size(each_toolchain):
    table = [row for row in rows(vars(neon)) if row.unit is Unit.ALU]
    ops = [op for row in table for op in vector_cases(row)]
    machine = Vectors(each_toolchain, ops)
    assert len(table) > 60
    for number, op in enumerate(ops):
        before = machine.fill(small=op.sources[1] if op.opcode is neon.VTBL else None)
        if op.opcode is neon.VTBL and len(cells(op.sources[0])) == 2:  # reach the upper half too
            before[op.sources[1]] |= 0x0800_0800_0008_0008
            machine.emulator.core.reg_write(
                DOUBLES[neon.DOUBLES.index(op.sources[1])], before[op.sources[1]]
            )
        value = op.opcode.meaning(*(read(before, source) for source in op.sources), op.immediate)
        machine.emulator.call(f"f{number}")
        assert value < 1 << op.opcode.bits
        assert machine.all() == written(before, op.result, value), op.opcode.syntax
        assert machine.size(number) == op.size


@only_neon
def test_vector_loads_and_stores(each_toolchain):
    ops = []
    for row in (row for row in rows(vars(neon)) if row.unit in (Unit.LOAD, Unit.STORE)):
        data = neon.QUADS[9] if row.bits == neon.Q else neon.DOUBLES[21]
        operands = (data, (0,)) if row.unit is Unit.LOAD else (None, (data, 0))
        ops += [Op(row, *operands, writeback=writeback) for writeback in (False, True)]
    machine = Vectors(each_toolchain, ops)
    assert len(ops) == 16
    for number, op in enumerate(ops):
        memory, size, before = machine.random.randbytes(32), op.opcode.moved, machine.fill()
        address = machine.emulator.allocate(memory)
        assert machine.emulator.call(f"f{number}", address) == address + size * op.writeback
        if op.result is None:
            memory = read(before, op.sources[0]).to_bytes(size, "little") + memory[size:]
        else:
            loaded = int.from_bytes(memory[:size], "little")
            before = written(before, op.result, (op.opcode.meaning or int)(loaded))
        assert (machine.all(), machine.emulator.read(address, 32)) == (before, memory)
        assert machine.size(number) == op.size


def test_a_relative_address(each_toolchain, target):
    op = Op(thumb.RELATIVE_ADDRESS, 0, label="end1")
    emulator = assemble(each_toolchain, target, [[op], [op], [op]])
    assert {emulator.call(f"f{number}") for number in range(3)} == {emulator.symbols["end1"]}
    assert emulator.symbols["end0"] - emulator.symbols["f0"] + 1 == op.size
