"""A Cortex-M4 or Cortex-A8 with flat memory, whose functions are called from Python."""

from __future__ import annotations

import io
import struct
from collections.abc import Callable

import unicorn
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import arm_const

from maskc.errors import CheckError
from maskc.execute.toolchain import CODE_ORIGIN

REGISTERS = [getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(13)]
SP, LR, PC = arm_const.UC_ARM_REG_SP, arm_const.UC_ARM_REG_LR, arm_const.UC_ARM_REG_PC

_CODE_BYTES = 0x1000_0000
_RAM, _RAM_BYTES = 0x2000_0000, 0x1000_0000
_STUBS = 0x0700_0000
"""Where the address to return to is, followed by the entry points of callbacks."""
_BX_LR = struct.pack("<H", 0x4770)
_ALIGNMENT = 16
_PAGE = 4096


def _core(target: str) -> unicorn.Uc:
    if target == "cortex-m4":
        core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        return core
    core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
    core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_A8)
    core.reg_write(arm_const.UC_ARM_REG_C1_C0_2, 0xF << 20)  # CPACR: allow coprocessors 10 and 11
    core.reg_write(arm_const.UC_ARM_REG_FPEXC, 1 << 30)  # and switch the unit on
    return core


class Emulator:
    def __init__(self, image: bytes, target: str) -> None:
        self.core = _core(target)
        self.core.mem_map(CODE_ORIGIN, _CODE_BYTES)
        self.core.mem_map(_RAM, _RAM_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self.core.mem_map(_STUBS, 4096)
        self.core.mem_write(_STUBS, _BX_LR * 2048)
        self.stack_top = _RAM + _RAM_BYTES - 4096
        self._free = _RAM
        self._callbacks = 0
        elf = ELFFile(io.BytesIO(image))
        for segment in elf.iter_segments("PT_LOAD"):
            if segment["p_vaddr"] >= CODE_ORIGIN:
                self.core.mem_write(segment["p_vaddr"], segment.data())
        table = elf.get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        self.symbols: dict[str, int] = {s.name: s["st_value"] for s in table.iter_symbols()}

    def allocate(self, contents: bytes) -> int:
        address = self._free
        self._free += len(contents) + 2 * _ALIGNMENT - len(contents) % _ALIGNMENT
        self.write(address, contents)
        return address

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.core.mem_read(address, size))

    def write(self, address: int, contents: bytes) -> None:
        self.core.mem_write(address, contents)

    def callback(self, function: Callable[[int, int], int]) -> int:
        """A C function pointer to a Python function of two arguments."""

        def hook(*_: object) -> None:
            result = function(*(self.core.reg_read(register) for register in REGISTERS[:2]))
            self.core.reg_write(REGISTERS[0], result)

        self._callbacks += 1
        address = _STUBS + 4 * self._callbacks
        self.core.hook_add(unicorn.UC_HOOK_CODE, hook, begin=address, end=address)
        return address | 1

    def peripheral(
        self, address: int, read: Callable[[int], int], write: Callable[[int, int], None]
    ) -> None:
        """Both functions take an address, among the 256 bytes or more from this one on."""
        start = address & -_PAGE
        self.core.mmio_map(
            start,
            (address + 0xFF & -_PAGE) + _PAGE - start,
            lambda _core, offset, _size, _: read(start + offset),
            None,
            lambda _core, offset, _size, value, _: write(start + offset, value),
            None,
        )

    def call(self, symbol: str, *arguments: int, limit: int = 0) -> int:
        """`limit` is on the number of instructions."""
        for register, argument in zip(REGISTERS[:4], arguments, strict=False):
            self.core.reg_write(register, argument)
        self.write(self.stack_top, struct.pack(f"<{len(arguments[4:])}I", *arguments[4:]))
        self.core.reg_write(SP, self.stack_top)
        self.core.reg_write(LR, _STUBS | 1)
        try:
            self.core.emu_start(self.symbols[symbol], _STUBS, count=limit)
        except unicorn.UcError as error:
            raise CheckError(f"{symbol} crashed at {self.core.reg_read(PC):#x}: {error}") from None
        if self.core.reg_read(PC) != _STUBS:
            raise CheckError(f"{symbol} did not return")
        return int(self.core.reg_read(REGISTERS[0]))
