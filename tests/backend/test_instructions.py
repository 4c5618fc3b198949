"""Each row of the instruction table against an assembler and an emulator."""

import random

from maskc.backend.code import Op, Opcode
from maskc.backend.targets.cortex_m4 import instructions as thumb
from maskc.backend.text import instruction_text
from maskc.execute.emulator import Emulator


def rows():
    for value in vars(thumb).values():
        for row in value.values() if isinstance(value, dict) else [value]:
            if isinstance(row, Opcode) and row.meaning:
                yield row


def immediates(row):
    if row is thumb.MOV32:
        return [0x1234_5678]
    return [0x0F0F_0F0F, 0x3FC00, 1] if ":#x" in row.syntax and row is not thumb.MOVW else [1, 31]


def assemble(toolchain, sequences):
    text = [".syntax unified", ".thumb", ".text", ".global f0"]
    for number, ops in enumerate(sequences):
        text += [".thumb_func", f"f{number}:"]
        text += [instruction_text(op, thumb.REGISTER_NAMES) for op in ops]
        text += [f"end{number}:", "bx lr"]
    return Emulator(toolchain.link({"rows.S": "\n".join(text) + "\n"}, "f0"))


def test_meaning_and_size(each_toolchain):
    ops = [
        Op(row, 0, (1, 2)[: ("{0}" in row.syntax) + ("{1}" in row.syntax)], immediate)
        for row in rows()
        for immediate in immediates(row)
    ]
    emulator, generator = assemble(each_toolchain, [[op] for op in ops]), random.Random(0)
    assert len(ops) > 50
    for number, op in enumerate(ops):
        assert (
            emulator.symbols[f"end{number}"] // 2 - emulator.symbols[f"f{number}"] // 2
            == op.size // 2
        )
        values = [generator.getrandbits(32) for _ in range(3)]
        expected = op.opcode.meaning(*(values[source] for source in op.sources), op.immediate)
        assert emulator.call(f"f{number}", *values) == expected, op.opcode.syntax


def test_any_constant_and_any_offset(each_toolchain):
    generator = random.Random(0)
    patterns = [1, 0x101, 0x10001, 0x1000100, 0x1010101, *(1 << shift for shift in range(25))]
    constants = [byte * pattern for byte in (0, 0x81, 0xFF, 0x1FF) for pattern in patterns]
    constants = [c & thumb.ONES ^ flip for c in constants for flip in (0, thumb.ONES)]
    offsets = [sign * generator.getrandbits(bits) for bits in range(28) for sign in (1, -1)]
    sequences = [[thumb.load_constant(0, constant)] for constant in constants]
    sequences += [thumb.add_offset(0, 1, offset) for offset in offsets]
    emulator = assemble(each_toolchain, sequences)
    found = [emulator.call(f"f{number}", 0, 1 << 30) for number in range(len(sequences))]
    assert found == constants + [(1 << 30) + offset for offset in offsets]
