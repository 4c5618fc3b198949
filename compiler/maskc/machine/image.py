"""A build linked into an ELF image, and the way back from an address to its source lines."""

from __future__ import annotations

import re

from elftools.elf.constants import SH_FLAGS

from maskc.machine.elf import Elf
from maskc.machine.emulator.toolchain import Toolchain
from maskc.machine.objections import CALLER_SHIFT, SAFETY, Location, Objection, Where
from maskc.machine.stored_build import StoredBuild
from maskc.machine.targets import TARGETS
from maskc.support.errors import MaskcError

_SOURCE_COMMENT = re.compile(r"/\* (?:[\w.]+: )?(.+?:\d+)[,\- ]")


class Image(Elf):
    """Only its code and constants can be read."""

    def __init__(self, build: StoredBuild, toolchain: Toolchain) -> None:
        self._file = f"{build.name}_kernel.S"
        self._text = build.files[self._file].split("\n")
        try:
            entry = f"{build.name}_{build.functions[0].name}"
            linked = toolchain.link(build.files, entry, ["-g", "-Wl,--no-gc-sections"])
        except MaskcError as error:
            message = f"the files of '{build.name}' do not build: {error.message}"
            raise MaskcError(message, "correct the edit, or compile the circuit again") from None
        self.target = TARGETS[build.options.target]
        self.architecture = self.target.architecture
        super().__init__(linked, self.target.disassembler)
        self.failure_exits = {at for name, at in self.locals.items() if name.endswith(".fail")}
        self._contents = [
            (section["sh_addr"], section.data())
            for section in self.file.iter_sections()
            if section["sh_flags"] & (SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_WRITE) == SH_FLAGS.SHF_ALLOC
        ]

    def locate(self, where: Where) -> Location:
        caller, address = divmod(where, 1 << CALLER_SHIFT)
        line = self._line(address)
        # A gadget's subroutine has no line of its own in the circuit, but its call has.
        source = self._source(line) or (self._source(self._line(caller)) if caller else None)
        return Location(self._file, line, self.instruction(address), source)

    def _line(self, address: int) -> int:
        line = self.line(address)
        return line.number if line and line.file.endswith(".S") else 0

    def _source(self, line: int) -> str | None:
        """The circuit's line, from the nearest comment above: only changes are commented."""
        for text in reversed(self._text[:line]):
            if found := _SOURCE_COMMENT.search(text):
                return found[1]
            if ".section" in text or text.endswith((".leave:", ".refill:", ".fail:")):
                break
        return None


def check_second_name(build: StoredBuild, image: Image, symbol: str) -> None:
    """The header calls `symbol.BUILD_ID`, which must be the very function that is checked."""
    second = f"{symbol}.{build.build_id}"
    if build.build_id and image.symbols.get(second) != image.symbols.get(symbol):
        raise Objection(SAFETY, f"{second}, which the header calls, is not the function {symbol}")
