"""The two instructions of Zbb that kernels use. Unicorn has neither, and so traps on them."""

from __future__ import annotations

import unicorn
from unicorn.riscv_const import UC_RISCV_REG_PC, UC_RISCV_REG_X0

from maskc.logic.bits import rotate_right
from maskc.machine.decoders.riscv_encodings import disassemble


def add_zbb(core: unicorn.Uc) -> None:
    core.hook_add(unicorn.UC_HOOK_INTR, _execute)


def _execute(core: unicorn.Uc, _number: int, _: object) -> None:
    address = core.reg_read(UC_RISCV_REG_PC) - 4  # Unicorn has moved on already
    found = disassemble(bytes(core.mem_read(address, 4)), address)
    if not (found and found.name in ("rori", "andn")):
        raise unicorn.UcError(unicorn.UC_ERR_INSN_INVALID)
    rd, rs1, rs2, distance = found.fields
    a, b = (core.reg_read(UC_RISCV_REG_X0 + each) for each in (rs1, rs2))
    result = a & ~b if distance is None else rotate_right(a, distance, 32)
    if rd:
        core.reg_write(UC_RISCV_REG_X0 + rd, result)
