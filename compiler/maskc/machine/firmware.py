"""A user's ELF file, as it lies in memory. An object file is linked first."""

from __future__ import annotations

import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from maskc.machine.elf import Elf, Line, Symbol, symbols_of
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.machine.objections import CALLER_SHIFT, Location, Where
from maskc.machine.targets import TARGETS
from maskc.support.errors import MaskcError

_DAMAGE = (
    *(ELFError, DWARFError, struct.error, zlib.error),
    *(AssertionError, ArithmeticError, LookupError, MemoryError, TypeError, ValueError),
)
"""All that the parser raises on a file that is damaged."""
_ABSENT = "maskc.absent"
"""Marks the stand-ins for what an object file does not define."""
_LINK_AGAIN = "give the ELF file that the linker wrote"


class Firmware(Elf):
    def __init__(self, name: str, data: bytes, target: str) -> None:
        super().__init__(data, TARGETS[target].disassembler)
        self.target = target
        self.name = name
        segments = list(self.file.iter_segments("PT_LOAD"))
        self._contents = [(each["p_vaddr"], each.data()) for each in segments]
        if any(
            len(data) < s["p_filesz"] for s, (_, data) in zip(segments, self._contents, strict=True)
        ):
            raise ELFError("it ends too soon")
        self.sections = [
            (
                range(each["sh_addr"], each["sh_addr"] + each["sh_size"]),
                bool(each["sh_flags"] & SH_FLAGS.SHF_WRITE),
            )
            for each in self.file.iter_sections()
            if each["sh_flags"] & SH_FLAGS.SHF_ALLOC
        ]
        """The addresses of each, and whether it may be written."""
        self._named = [
            each
            for each in self.all_symbols
            if each.name[:1] not in "$." and each.section != "SHN_UNDEF"
        ]

    def find(self, name: str) -> list[Symbol]:
        """A global symbol, or else all local ones. Those of several files may have one name."""
        found = [each for each in self._named if each.name == name]
        return [each for each in found if not each.is_local] or found

    def name_of(self, address: int) -> str:
        """As an offset from the nearest symbol."""
        placed = (each for each in self._named if isinstance(each.section, int))
        near = [each for each in placed if 0 <= address - (each.value & ~1) < 1 << 20]
        best = max(
            near,
            key=lambda s: (s.is_function, s.value & ~1, s.name != _ABSENT, -len(s.name)),
            default=None,
        )
        inside = [
            each
            for each in near
            if address - (each.value & ~1) < each.size and not each.is_function
        ]
        if not (best := next(iter(inside), best)):
            return f"{address:#x}"
        offset = 0 if self.is_absent(address) else address - (best.value & ~int(best.is_function))
        return f"{best.name}+{offset:#x}" if offset else best.name

    def is_absent(self, address: int) -> bool:
        return 0 <= address - self.symbols.get(_ABSENT, 1 << 64) < self._absent_bytes

    @property
    def _absent_bytes(self) -> int:
        return self.symbols.get(f"{_ABSENT}.end", 0) - self.symbols.get(_ABSENT, 0)

    def locate(self, where: Where) -> Location:
        address = where % (1 << CALLER_SHIFT)
        file, number = (line.file, line.number) if (line := self.line(address)) else (self.name, 0)
        return Location(file, number, self.instruction(address), self.name_of(address))

    def _read_lines(self) -> Iterator[Line]:
        with suppress(*_DAMAGE):  # no verdict rests on them
            yield from super()._read_lines()


def read_firmware(path: Path, target: str, links: bool = False) -> Firmware:
    """Unless it `links`, an object file is refused."""
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise MaskcError(f"cannot read '{path}': {cause}", "check the path") from None
    if not data.startswith(b"\x7fELF"):
        hint = f"{_LINK_AGAIN}, and no HEX or binary file, archive or object for LTO"
        raise MaskcError(f"'{path}' is not an ELF file", hint)
    try:
        file = ELFFile(io.BytesIO(data))
        _check_kind(path, file, target, links)
        if file["e_type"] == "ET_REL":
            data = _linked(path, data, file, target)
        return Firmware(str(path), data, target)
    except _DAMAGE as error:
        raise MaskcError(f"'{path}' is damaged: {error}", "link or copy it again") from None


def _check_kind(path: Path, file: ELFFile, target: str, links: bool) -> None:
    architecture = TARGETS[target].architecture
    if file["e_machine"] != architecture.elf_machine or not file.little_endian:
        found = (
            str(file["e_machine"]).removeprefix("EM_")
            if file.little_endian
            else "a big-endian core"
        )
        raise MaskcError(f"'{path}' is for {found}, and not for {target}", "check the path")
    if file.elfclass != 8 * architecture.pointer_bytes:
        message = f"'{path}' is for a {file.elfclass}-bit core, and not for {target}"
        raise MaskcError(message, "check the path")
    if file["e_type"] == "ET_REL" and not links:
        raise MaskcError(f"'{path}' is an object file, which is not yet linked", _LINK_AGAIN)
    if not any(symbols_of(file)):
        raise MaskcError(f"'{path}' has no symbols", f"{_LINK_AGAIN}, before it was stripped")


def _linked(path: Path, data: bytes, file: ELFFile, target: str) -> bytes:
    if any(each.name.startswith(".gnu.lto_") for each in file.iter_sections()):
        raise MaskcError(f"'{path}' is for LTO, so the linker makes its code", _LINK_AGAIN)
    undefined = (each.name for each in symbols_of(file) if each.section == "SHN_UNDEF")
    is_thumb = TARGETS[target].architecture.thumb_bit
    lines = [".syntax unified", ".thumb", ".eabi_attribute 28, 3"] if is_thumb else []
    lines += f".global {_ABSENT}, {_ABSENT}.end", f"{_ABSENT}:"
    for name in filter(re.compile(r"[A-Za-z_][\w.]*", re.ASCII).fullmatch, undefined):
        # They lie far apart, so that an offset into absent data finds none that is there.
        lines += f".global {name}", f".type {name}, %function", f"{name}: .space 0x10000"
    stand_ins = "\n".join([*lines, f"{_ABSENT}.end:\n"])
    toolchain = find_toolchain(target)
    try:
        return toolchain.link(
            {"code.o": data, "absent.s": stand_ins}, _ABSENT, ["-Wl,--no-gc-sections"]
        )
    except MaskcError as error:
        hint = f"compile it for {target}, or {_LINK_AGAIN}"
        raise MaskcError(f"cannot link '{path}': {error.message}", hint) from None
