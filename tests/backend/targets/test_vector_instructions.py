"""Each row of the vector units' instruction tables against an assembler and an emulator."""

import random

import pytest

from helpers.bench import VECTOR_REGISTERS
from helpers.rows import assemble, rows, size_of
from maskc.backend.code import Op, Unit
from maskc.backend.halves import HIGH, LOW, PAIR, cells
from maskc.backend.targets.neon import instructions as neon
from maskc.backend.targets.neon64 import instructions as neon64
from maskc.backend.targets.vector.instructions import D, Q
from maskc.hardware.multipliers import Multiplier

TABLES = {"neon": neon, "neon64": neon64}
LOOKUPS = (neon.VTBL, *neon64.TBL.values())

pytestmark = pytest.mark.parametrize("target", TABLES)


def operand(target, position, bits):
    """Each position has a register of its own, and some have numbers that only AArch64 has."""
    if target == "neon64":
        return (17, 31, 4, 9)[position] | (PAIR if bits == Q else LOW)
    return (1, 15, 4, 9)[position] | (PAIR if bits == Q else (HIGH, LOW)[position % 2])


def source_widths(row):
    """Each combination of widths that the row's sources may have."""
    if row is neon.VTBL or row is neon64.TBL[D]:
        return [(D, D), (Q, D)]
    if row in (neon.EVEN_BYTES, neon.ODD_BYTES):
        return [(Q,)]
    low = Multiplier.LOW, Multiplier.WIDE_LOW
    low_products = [table.VECTORS.products[each] for table in TABLES.values() for each in low]
    if row is neon64.VECTORS.join or row in low_products:
        return [(D, D)]
    return [(row.bits,) * len(row.usage.reads)]


def immediates(vectors, row):
    """Every immediate that the row can take; but only a few for rows that fill a register."""
    table = vectors.rows
    if row in table.fill.values():
        return [0, 0x5A, 0xFF]
    if row in table.fill_mask.values():
        return [0xFF00_00FF_FF00_FFFF, 0xFF]
    if row in table.rotate_bytes.values():
        return range(1, row.bits // 8)
    shifts = (table.shift_left, table.shift_right, table.insert_left, table.insert_right)
    for by_element in (*shifts, table.add_right):
        for element, forms in by_element.items():
            if row in forms.values():
                return range(1, element)
    assert "{k" not in row.syntax
    return [0]


def cases(target, row):
    vectors = TABLES[target].VECTORS
    first = int("{0}" in row.syntax)  # else it changes its first source
    for widths in source_widths(row):
        sources = tuple(operand(target, n, bits) for n, bits in enumerate(widths, first))
        if row is vectors.copy_upper:
            sources = (sources[0] & ~PAIR | HIGH,)
        for immediate in immediates(vectors, row):
            yield Op(row, operand(target, 0, row.bits), sources, immediate)


class Machine:
    """Runs one instruction on random registers, which it keeps by halves."""

    def __init__(self, toolchain, target, ops):
        self.emulator = assemble(toolchain, target, [[op] for op in ops])
        self.random, vectors = random.Random(0), TABLES[target].VECTORS
        self._halves, self._zeroes_upper = vectors.doubles, target == "neon64"
        operands = vectors.quads if target == "neon64" else vectors.doubles
        self._registers = dict(zip(operands, VECTOR_REGISTERS[target], strict=True))

    def fill(self, op):
        halves = {half: self.random.getrandbits(D) for half in self._halves}
        if op.opcode in LOOKUPS:
            table, indices = map(cells, op.sources)
            for half in indices:
                chosen = [*self.random.sample(range(8 * len(table)), 7), 0xFF]
                halves[half] = int.from_bytes(self.random.sample(chosen, 8))
        for name, register in self._registers.items():
            self.emulator.core.reg_write(register, read(halves, name))
        return halves

    def halves(self):
        found = {}
        for name, register in self._registers.items():
            found |= split(name, self.emulator.core.reg_read(register))
        return found

    def written(self, halves, result, value):
        return halves | split(result | PAIR if self._zeroes_upper else result, value)


def read(halves, name):
    return sum(halves[half] << D * n for n, half in enumerate(cells(name)))


def split(name, value):
    return dict(zip(cells(name), divmod(value, 1 << D)[::-1], strict=False))


def rows_of(target, *units):
    return [row for row in rows(vars(TABLES[target])) if row.unit in units]


@pytest.mark.sampled(quick=1, more=2)
def test_meaning_and_size(each_toolchain, target):
    table = rows_of(target, Unit.ALU)
    ops = [op for row in table for op in cases(target, row)]
    machine = Machine(each_toolchain, target, ops)
    assert len(table) > 60
    for number, op in enumerate(ops):
        before = machine.fill(op)
        value = op.opcode.meaning(*(read(before, source) for source in op.sources), op.immediate)
        machine.emulator.call(f"f{number}")
        assert value < 1 << op.opcode.bits
        assert machine.halves() == machine.written(before, op.result, value), op.opcode.syntax
        assert size_of(machine.emulator, number) == op.size


def test_loads_and_stores(each_toolchain, target):
    """Each runs with write-back, and without it at the furthest offset in reach."""
    ops, vectors = [], TABLES[target].VECTORS
    unaligned = [*vectors.load_unaligned.values(), *vectors.store_unaligned.values()]
    for row in rows_of(target, Unit.LOAD, Unit.STORE):
        data, furthest = operand(target, 3, row.bits), max(row.reach - row.moved, 0)
        operands = (data, (0,)) if row.unit is Unit.LOAD else (None, (data, 0))
        ops += [Op(row, *operands, furthest), Op(row, *operands, writeback=True)]
    machine = Machine(each_toolchain, target, ops)
    assert len(ops) == {"neon": 32, "neon64": 34}[target]
    for number, op in enumerate(ops):
        memory, size, before = machine.random.randbytes(32), op.opcode.moved, machine.fill(op)
        skipped = int(op.opcode in unaligned)
        address = machine.emulator.allocate(bytes(skipped) + memory) + skipped
        base = address - op.immediate
        assert machine.emulator.call(f"f{number}", base) == base + size * op.writeback
        if op.result is None:
            memory = read(before, op.sources[0]).to_bytes(16, "little")[:size] + memory[size:]
        else:
            repeats = op.opcode.bits // (8 * size) if skipped else 1
            loaded = int.from_bytes(memory[:size] * repeats, "little")
            before = machine.written(before, op.result, (op.opcode.meaning or int)(loaded))
        assert (machine.halves(), machine.emulator.read(address, 32)) == (before, memory)
        assert size_of(machine.emulator, number) == op.size
