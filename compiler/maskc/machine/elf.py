"""An ELF image: its symbols and instructions, and the way back from an address to a source line."""

from __future__ import annotations

import io
import os
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from maskc.machine.decoders.operands import Disassembled, Disassembler, immediate
from maskc.machine.decoders.scalars import CONDITIONS

_BRANCH = re.compile(f"bl?|b({'|'.join(CONDITIONS)})")


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    is_function: bool
    is_local: bool
    section: int | str


class Line(NamedTuple):
    address: int
    number: int
    """0 where a run of code ends."""
    file: str


class Elf:
    """Subclasses say what lies in memory."""

    def __init__(self, data: bytes, disassembler: Disassembler) -> None:
        self.bytes = data
        self.file = ELFFile(io.BytesIO(data))
        self.all_symbols = list(symbols_of(self.file))
        self.symbols = {each.name: each.value for each in self.all_symbols if not each.is_local}
        self.locals = {s.name: s.value for s in self.all_symbols if s.name not in self.symbols}
        self._entries = sorted({each.value & ~1 for each in self.all_symbols if each.is_function})
        self._contents: list[tuple[int, bytes]] = []
        self._disassembler = disassembler

    def may_have_veneer(self, found: Disassembled) -> bool:
        """Whether this branches to another function, which the linker may put out of reach."""
        if not (_BRANCH.fullmatch(found.name) and found.operands[-1].startswith("#")):
            return False
        ends = found.address, immediate(found.operands[-1])
        return len({bisect_right(self._entries, address) for address in ends}) > 1

    def read(self, address: int, size: int) -> bytes:
        """Gives fewer bytes, or none, where their section ends."""
        for start, data in self._contents:
            if 0 <= address - start < len(data):
                return bytes(data[address - start : address - start + size])
        return b""

    def disassemble(self, address: int, other: Disassembler | None = None) -> Disassembled | None:
        return (other or self._disassembler)(self.read(address, 4), address)

    def instruction(self, address: int) -> str:
        found = self.disassemble(address)
        return (
            f"{found.mnemonic} {', '.join(found.operands)}".strip() if found else f"at {address:#x}"
        )

    def line(self, address: int) -> Line | None:
        position = bisect_right(self._lines, address, key=lambda line: line.address)
        return self._lines[position - 1] if position and self._lines[position - 1].number else None

    @cached_property
    def _lines(self) -> list[Line]:
        return sorted(self._read_lines(), key=lambda line: (line.address, bool(line.number)))

    def _read_lines(self) -> Iterator[Line]:
        dwarf = self.file.get_dwarf_info(follow_links=False)
        for unit in dwarf.iter_CUs() if dwarf.has_debug_info else ():
            if not (program := dwarf.line_program_for_CU(unit)):
                continue
            files, run = _file_names(program.header), []
            for state in (entry.state for entry in program.get_entries() if entry.state):
                number = 0 if state.end_sequence else state.line
                run.append(Line(state.address, number, files.get(state.file, "")))
                if state.end_sequence:
                    if run[0].address:  # the linker leaves dropped code at 0
                        yield from run
                    run = []


def symbols_of(file: ELFFile) -> Iterator[Symbol]:
    table = file.get_section_by_name(".symtab")
    for each in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
        kind, binding = each["st_info"]["type"], each["st_info"]["bind"]
        flags = kind == "STT_FUNC", binding == "STB_LOCAL"
        yield Symbol(each.name, each["st_value"], each["st_size"], *flags, each["st_shndx"])


def _file_names(header: Any) -> dict[int, str]:
    """By their numbers, as seen from the folder in which they were compiled."""
    is_new = header["version"] >= 5  # it counts from 0, and lists that folder too
    folders = [b"", *header["include_directory"][is_new:]]
    return {
        number: os.fsdecode(posixpath.join(folders[entry.dir_index], entry.name))
        for number, entry in enumerate(header["file_entry"], 0 if is_new else 1)
    }
