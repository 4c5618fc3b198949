"""The rules of the cores' manuals once more, on instructions as they run."""

import capstone
from capstone import arm_const as arm


class Clock:
    """The Cortex-M4's `cycles` before the instruction in hand. Call `step` for each, and with 0
    last."""

    def __init__(self, bench):
        self.cycles = 0
        self._bench = bench
        self._decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
        self._decoder.detail = True
        self._decoded, self._pending = {}, None
        self._kind_before, self._written, self._straddling = None, set(), 0

    def step(self, at, _size=0):
        if self._pending:
            self._account(self._pending, taken=at != self._pending.address + self._pending.size)
        if at and at not in self._decoded:
            self._decoded[at] = next(self._decoder.disasm(self._bench.emulator.read(at, 4), at, 1))
        self._pending = self._decoded.get(at)

    def _account(self, instruction, taken):
        name, operands = instruction.mnemonic.split(".")[0], instruction.operands
        bases = {op.mem.base for op in operands if op.type == arm.ARM_OP_MEM}
        if name in ("push", "pop", "stm", "ldm"):
            names_base = name in ("stm", "ldm")
            bases = {operands[0].reg if names_base else arm.ARM_REG_SP}
            self.cycles += len(operands) + (not names_base) + 3 * taken
        else:
            self.cycles += 2 + 3 * taken if name == "ldr" else 1 + taken + (name == "bx")
        waits = bool(bases & self._written)
        if self._kind_before == "ldr":
            self.cycles -= name in ("ldr", "str") and not waits
        elif self._kind_before == "str":
            self.cycles += name in ("ldr", "pop", "ldm")
        elif self._kind_before not in ("push", "stm", "ldm"):
            self.cycles += waits
        straddles = instruction.size == 4 and instruction.address % 4
        self._straddling = self._straddling + 1 if straddles else 0
        assert self._straddling < 3 and not (straddles and self._kind_before is None)
        self._kind_before = None if taken else name
        self._written = set() if taken else set(instruction.regs_access()[1])


class SmallClock:
    """Sums the manuals' cycles of what a small core executes. Call `step` as for `Clock`."""

    def __init__(self, bench):
        self.cycles, self._bench, self._pending = 0, bench, None
        self._price = _on_ibex if bench.target == "rv32" else _on_cortex_m0_plus

    def step(self, at, size=0):
        if self._pending:
            code, following = self._pending
            self.cycles += self._price(int.from_bytes(code, "little"), taken=at != following)
        self._pending = at and (self._bench.emulator.read(at, size), at + size)


def _on_cortex_m0_plus(code, taken):
    """By the encodings of ARMv6-M. The only one of 32 bits that kernels have is `bl`."""
    if code > 0xFFFF:
        return 3
    if code >> 9 in (0b1011_010, 0b1011_110):  # push and pop, with lr and pc in bit 8
        return (3 if taken else 1) + (code & 0x1FF).bit_count()
    if code >> 12 == 0b1100:  # stm and ldm
        return 1 + (code & 0xFF).bit_count()
    is_transfer = 0b01001 <= code >> 11 <= 0b10011
    always_jumps = code >> 11 == 0b11100 or code >> 8 == 0b0100_0111
    return 2 if is_transfer or always_jumps or taken else 1


def _on_ibex(code, taken):
    """By the major opcodes: loads, stores and jumps stall once, and a taken branch twice."""
    load, store, branch, jalr, jal = 0x03, 0x23, 0x63, 0x67, 0x6F
    return {load: 2, store: 2, jalr: 2, jal: 2, branch: 3 if taken else 1}.get(code & 0x7F, 1)
