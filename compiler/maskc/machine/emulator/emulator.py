"""A target's core with flat memory, whose functions are called from Python."""

from __future__ import annotations

import gc
import io
from collections.abc import Callable

import unicorn
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from maskc.machine.emulator.alignment import watch_alignment
from maskc.machine.emulator.cores import CORES, TRANSLATION_BYTES
from maskc.machine.emulator.toolchain import CODE_ORIGIN
from maskc.support.address_space import require_room
from maskc.support.errors import CheckError

_CODE_BYTES = 0x1000_0000
_RAM, _RAM_BYTES = 0x2000_0000, 0x1000_0000
_STUBS = 0x0700_0000
"""The address that calls return to. The entry points of callbacks follow it."""
_ALIGNMENT = 16
_PAGE = 4096
_ADDRESS_SPACE = _CODE_BYTES + _RAM_BYTES + 2 * TRANSLATION_BYTES


class Emulator:
    def __init__(self, image: bytes, target: str, extension: str = "none") -> None:
        self.architecture = CORES[target].architecture
        require_room(_ADDRESS_SPACE)
        self.core = CORES[target].power_up(extension)
        self.core.mem_map(CODE_ORIGIN, _CODE_BYTES)
        self.core.mem_map(_RAM, _RAM_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self.core.mem_map(_STUBS, _PAGE)
        stub = self.architecture.return_instruction
        self.core.mem_write(_STUBS, stub * (_PAGE // len(stub)))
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
        watch_alignment(self.core, image)

    def close(self) -> None:
        """Free the memory at once: hooks put a core in a cycle, which is collected late."""
        self.core.mem_unmap(CODE_ORIGIN, _CODE_BYTES)
        self.core.mem_unmap(_RAM, _RAM_BYTES)
        del self.core
        gc.collect(1)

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
        registers = self.architecture.general[:2]

        def hook(*_: object) -> None:
            self.core.reg_write(registers[0], function(*map(self.core.reg_read, registers)))

        self._callbacks += 1
        address = _STUBS + 4 * self._callbacks
        self.core.hook_add(unicorn.UC_HOOK_CODE, hook, begin=address, end=address)
        return address | self.architecture.convention.thumb_bit

    def peripheral(
        self, address: int, read: Callable[[int], int], write: Callable[[int, int], None]
    ) -> None:
        """Map a device of at least 256 bytes. `read` and `write` are given absolute addresses."""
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
        """Call a function, and give the 32 bits of its result. `limit` counts instructions."""
        core, machine = self.core, self.architecture
        count = machine.convention.arguments
        in_registers, on_stack = arguments[:count], arguments[count:]
        for register, argument in zip(machine.general, in_registers, strict=False):
            core.reg_write(register, argument)
        self.write(self.stack_top, machine.pointers(*on_stack))
        core.reg_write(machine.sp, self.stack_top)
        core.reg_write(machine.lr, _STUBS | machine.convention.thumb_bit)
        try:
            core.emu_start(self.symbols[symbol], _STUBS, count=limit)
        except unicorn.UcError as error:
            if error.errno == unicorn.UC_ERR_NOMEM:
                raise MemoryError from None
            message = f"{symbol} crashed at {core.reg_read(machine.pc):#x}: {error}"
            raise CheckError(message) from None
        if core.reg_read(machine.pc) != _STUBS:
            raise CheckError(f"{symbol} did not return")
        return int(core.reg_read(machine.general[0])) & 0xFFFF_FFFF
