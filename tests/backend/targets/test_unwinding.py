"""Unwind from every instruction of a call, by the tables that the assembler has made."""

import io
from bisect import bisect_right

import pytest
from elftools.dwarf.callframe import FDE, RegisterRule
from elftools.dwarf.dwarf_expr import DWARFExprParser
from elftools.elf.elffile import ELFFile

from helpers.bench import Bench, build
from helpers.conventions import CONVENTIONS, Kept
from helpers.generators import Board
from helpers.sources import SIMON, outputs
from helpers.targets import only_small

RV32_NUMBERS = [*range(10, 18), 5, 6, 7, *range(28, 32), 8, 9, *range(18, 28)]
"""DWARF's numbers of a0 to a7, t0 to t6 and s0 to s11."""
SP_AND_LR = {"neon64": (31, 30), "rv32": (2, 1)}


class Unwinder:
    def __init__(self, bench):
        self._bench, self._is_a64 = bench, bench.target == "neon64"
        self._sp, self._lr = SP_AND_LR.get(bench.target, (13, 14))
        self._numbers = RV32_NUMBERS if bench.target == "rv32" else range(self._sp)
        dwarf = ELFFile(io.BytesIO(bench.image)).get_dwarf_info()
        self._parser = DWARFExprParser(dwarf.structs)
        entries = dwarf.EH_CFI_entries() if self._is_a64 else dwarf.CFI_entries()
        rows = (row for e in entries if isinstance(e, FDE) for row in e.get_decoded().table)
        self._rows = sorted(rows, key=lambda row: row["pc"])

    def _word(self, address, size=None):
        size = size or self._bench.architecture.pointer_bytes
        return int.from_bytes(self._bench.emulator.read(address, size), "little")

    def _frame_address(self, rule, registers):
        if rule.expr is None:
            return registers[rule.reg] + rule.offset
        base, load, add = self._parser.parse_expr(rule.expr)
        assert (load.op_name, add.op_name) == ("DW_OP_deref", "DW_OP_plus_uconst")
        start = registers[int(base.op_name.removeprefix("DW_OP_breg"))]
        return self._word(start + base.args[0]) + add.args[0]

    def now(self):
        """The registers, by their numbers in DWARF."""
        bench, machine = self._bench, self._bench.architecture
        registers = dict(zip(self._numbers, bench.registers(), strict=False))
        registers |= {self._sp: bench.stack_pointer(), self._lr: bench.core.reg_read(machine.lr)}
        halves = [bench.vectors()[n] for n in CONVENTIONS[bench.target].kept_halves]
        return registers | dict(enumerate(halves, 72 if self._is_a64 else 264))

    def outermost(self, at, is_outside):
        """Unwind to the first caller outside the kernel, and return its registers."""
        registers = self.now()
        for _ in range(4):
            row = self._rows[bisect_right(self._rows, at, key=lambda row: row["pc"]) - 1]
            frame = self._frame_address(row["cfa"], registers)
            for number, rule in row.items():
                if isinstance(rule, RegisterRule) and rule.type == RegisterRule.OFFSET:
                    registers[number] = self._word(frame + rule.arg, 8 if number > 63 else None)
            registers[self._sp] = frame
            if is_outside(registers[self._lr]):
                return registers
            at = (registers[self._lr] & ~1) - 1
        raise AssertionError("the caller is not found")

    def check(self, function, *arguments):
        """Call the function, unwind at every instruction, and return its status."""
        bench, entry, steps = self._bench, {}, []
        kept = [self._numbers[number] for number in CONVENTIONS[bench.target].kept]
        code = range(self._rows[0]["pc"], self._rows[-1]["pc"] + (1 << 16))

        def step(at, _):
            if not entry:
                now = self.now()
                entry.update({n: now[n] for n in now if n in kept or n > 63})
                entry.update({n: now[n] for n in (self._sp, self._lr)})
            if at in code:
                found = self.outermost(at, entry[self._lr].__eq__)
                steps.append(entry.items() <= found.items() or hex(at))

        Kept(bench)
        bench.watch("code", step)
        status = bench.call(function, *arguments)
        assert len(steps) > 30 and set(steps) == {True}
        return status


@pytest.mark.parametrize("has_words", [True, False])
@pytest.mark.usefixtures("compact")
@pytest.mark.sampled(quick=3, more=9, small=(2, 2))
def test_through_subroutines_refills_and_failures(each_toolchain, target, has_words):
    built = build(SIMON.replace("ROUNDS {", "2 {"), target=target)
    bench = Bench(built, each_toolchain)
    _, ports = bench.prepare("encrypt")
    rng = bench.rng() if has_words else bench.rng(refill=lambda *_: 1)
    assert Unwinder(bench).check("encrypt", *ports, rng) == (not has_words)


@only_small
@pytest.mark.sampled(quick=0, more=1)
def test_through_a_frame_that_takes_several_steps_to_open(each_toolchain, target):
    """It also has so many values that the callee-saved registers are used."""
    source = outputs("(x ^ y) & (x <<< 33)", inputs="x y", width=2560)
    bench = Bench(build(source, target=target, shares=5), each_toolchain)
    assert bench.report["exports"]["f"]["stack_bytes"] > 2048
    _, ports = bench.prepare("f")
    assert Unwinder(bench).check("f", *ports, bench.rng(refill=lambda *_: 1)) == 1


@only_small
def test_through_the_detour_for_a_misaligned_string(target):
    bench = Bench(build(outputs("x", inputs="x", width=64), target=target))
    Unwinder(bench).check("x_from_shares", bench.port("x"), bench.unaligned(bytes(16)))


def test_through_the_reading_of_a_generator():
    board = Board(build(SIMON, rng="sam4c", reserve="r9"))
    assert Unwinder(board).check("key_refresh", board.port("key"), 0) == 0


@pytest.mark.sampled(quick=0)
def test_through_the_moving_of_shares(target):
    bench = Bench(build("export fn f(secret x: u2) -> (y: u2) { y = x; }", target=target))
    Unwinder(bench).check("x_to_shares", bench.emulator.allocate(bytes(2)), bench.port("x"))
