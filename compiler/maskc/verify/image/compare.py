"""Compare each function of a kernel, and all that it reaches, with what lies in the user's file."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection

from maskc.machine.decoders.operands import Disassembled, immediate
from maskc.machine.elf import symbols_of
from maskc.machine.emulator.toolchain import Toolchain
from maskc.machine.firmware import Firmware
from maskc.machine.image import Image
from maskc.machine.objections import IMAGE, Objection, Undecided
from maskc.machine.stored_build import StoredBuild
from maskc.verify.image.addresses import made_address, past_veneer

_MOST_VENEERS = 8
_R_ARM_REL32 = 3
_PADDINGS = b"\x00\xbf", b"\xc0\x46"
"""The `nop` with which GNU's assembler rounds a section up to a word, and LLVM's does not."""


class Mismatch(Objection):
    def __init__(self, message: str, address: int, *places: int) -> None:
        super().__init__(IMAGE, message, *places)
        self.address = address


class _Section(NamedTuple):
    """A linker keeps it in one piece. It goes by its largest symbol."""

    name: str
    addresses: range
    value: int
    """That of the symbol."""
    alignment: int
    is_code: bool
    relocated: frozenset[int]
    literals: frozenset[int]
    """The words among its code that hold the distance to an address."""


class Comparison:
    def __init__(
        self, build: StoredBuild, image: Image, toolchain: Toolchain, firmware: Firmware
    ) -> None:
        self._build = build
        self._image = image
        self._firmware = firmware
        self._thumb_bit = image.architecture.thumb_bit
        name = f"{build.name}_kernel.S"
        self._sections = list(_sections(image, toolchain.assemble(name, build.files[name])))
        self._relocated = {address for each in self._sections for address in each.relocated}
        self._reached: dict[tuple[int, int], list[tuple[int, int]]] = {}

    def entries(self, function: str) -> list[int]:
        """Where the user's file has a function, by its plain name and by that which C calls."""
        symbol, build_id = f"{self._build.name}_{function}", self._build.build_id
        plain, called = (self._firmware.find(each) for each in (symbol, f"{symbol}.{build_id}"))
        others = (
            s
            for s in self._firmware.all_symbols
            if s.name.startswith(f"{symbol}.") and not s.is_local
        )
        if plain and not called and (other := next(others, None)):
            raise Mismatch(
                f"the file has {other.name}, which is of another build", other.value & ~1
            )
        return list(dict.fromkeys(each.value for each in (*called, *plain)))

    def check(self, function: str, entry: int) -> None:
        own = self._image.symbols.get(f"{self._build.name}_{function}")
        if own is None:
            raise Undecided(IMAGE, "the assembly does not have it")
        if entry & 1 != self._thumb_bit:
            raise Mismatch(f"its symbol at {entry:#x} is not that of Thumb code", entry)
        pending, seen = [(own & ~1, entry & ~1)], set()
        while pending:
            if (pair := pending.pop()) not in seen:
                seen.add(pair)
                if pair not in self._reached:
                    self._reached[pair] = list(self._compare(*pair))
                pending += self._reached[pair]

    def _compare(self, own: int, theirs: int) -> Iterator[tuple[int, int]]:
        """Compare the whole section around an address. Yields the pairs that it reaches."""
        whole, shift = self._around(own), theirs - own
        if (at := whole.addresses.start) != own:
            yield at, at + shift
            return
        if shift % whole.alignment:
            message = f"{whole.name} lies at {theirs:#x}, which is no multiple of {whole.alignment}"
            raise Mismatch(message, theirs)
        while at in whole.addresses:
            found = self._image.disassemble(at) if whole.is_code else None
            size = min(found.size if found else 1, whole.addresses.stop - at)
            if at not in whole.relocated:
                self._expect_equal(at, size, shift, whole)
            elif at in whole.literals:
                size = 4
                yield self._literal(at, shift)
            elif found and found.name == "auipc" and self._is_far_jump(at):
                size = 8
                yield self._far_jump(at, shift)
            elif found and _branch_target(found) is not None:
                yield self._branch(found, shift)
            else:
                size, pair = self._address(at, shift)
                yield pair
            at += size

    def _around(self, address: int) -> _Section:
        if found := next((each for each in self._sections if address in each.addresses), None):
            return found
        raise Undecided(IMAGE, "it reaches code or data outside the assembly's named sections")

    def _expect_equal(self, at: int, size: int, shift: int, whole: _Section) -> None:
        own, theirs = self._image.read(at, size), self._firmware.read(at + shift, size)
        for offset in (n for n in range(size) if own[n : n + 1] != theirs[n : n + 1]):
            address, found = at + shift + offset, theirs[offset : offset + 1]
            now = f"0x{found.hex()}" if found else "not in the file"
            message = f"the byte at {address:#x}, in {whole.name}, is {now}"
            places = [at] if whole.is_code else []
            raise Mismatch(f"{message}, where 0x{own[offset]:02x} was verified", address, *places)

    def _branch(self, own: Disassembled, shift: int) -> tuple[int, int]:
        at, callee = own.address + shift, _branch_target(own) or 0
        found = self._firmware.disassemble(at)
        # A core that has ARM code too may get its veneers in that.
        names = (
            {own.mnemonic, "blx"}
            if own.name == "bl" and self._build.options.target == "neon"
            else {own.mnemonic}
        )
        if not (
            found
            and found.mnemonic in names
            and found.size == own.size
            and found.operands[:-1] == own.operands[:-1]
            and (target := _branch_target(found)) is not None
        ):
            message = f"the instruction at {at:#x} is `{self._firmware.instruction(at)}`"
            raise Mismatch(f"{message}, where `{own.mnemonic}` was verified", at, own.address)
        target &= self._image.architecture.ones
        target |= 0 if found.name == "blx" else self._thumb_bit
        for _ in range(_MOST_VENEERS):
            if self._is_start(callee, target):
                return callee, target & ~1
            if (following := past_veneer(self._firmware, self._image.architecture, target)) is None:
                break
            target = following
        whole = self._around(callee)
        if self._is_named(callee | self._thumb_bit, target):
            return callee, target & ~1  # it is the callee whose first bytes have changed
        message = f"the branch at {at:#x} leads to {target & ~1:#x}, which is neither {whole.name}"
        raise Mismatch(
            f"{message} nor a veneer that changes only its scratch registers", at, own.address
        )

    def _is_far_jump(self, at: int) -> bool:
        following = self._image.disassemble(at + 4)
        return following is not None and following.name == "jalr"

    def _far_jump(self, at: int, shift: int) -> tuple[int, int]:
        """RISC-V's `auipc` and `jalr`, which may differ only in their immediates."""
        shapes, targets = [], []
        for file, start in ((self._image, at), (self._firmware, at + shift)):
            both = [each for n in (0, 4) if (each := file.disassemble(start + n))]
            shapes.append([(each.name, each.size, each.fields[:3]) for each in both])
            distance = sum(each.fields.immediate or 0 for each in both)
            targets.append(start + distance & self._image.architecture.ones)
        own, theirs = targets
        if shapes[0] != shapes[1] or not (
            self._is_start(own, theirs) or self._is_named(own, theirs)
        ):
            message = f"the instructions at {at + shift:#x} do not jump to {self._around(own).name}"
            raise Mismatch(message, at + shift, at)
        return own, theirs

    def _is_start(self, callee: int, target: int) -> bool:
        same = self._firmware.read(target & ~1, 4) == self._image.read(callee, 4)
        if callee in self._relocated:
            texts = self._firmware.instruction(target & ~1), self._image.instruction(callee)
            same = len({re.split("#|0x", text)[0] for text in texts}) == 1
        return same and target & 1 == self._thumb_bit

    def _address(self, at: int, shift: int) -> tuple[int, tuple[int, int]]:
        """The size of the code that makes an address, and what that address is on each side."""
        architecture, end = self._image.architecture, at
        while end in self._relocated and end < at + 8:
            end += 4
        if (
            (last := self._image.disassemble(end))
            and last.name == "add"
            and last.operands[-1] == "pc"
        ):
            end += last.size
        own = made_address(self._image, architecture, at, end)
        theirs = made_address(self._firmware, architecture, at + shift, end + shift)
        if own is None:
            raise Undecided(
                IMAGE, "the linker changes this instruction in a way that has no model", at
            )
        if theirs is None or theirs[0] != own[0] or (theirs[1] ^ own[1]) & 1:
            message = f"the instructions at {at + shift:#x} do not put an address into {own[0]}"
            raise Mismatch(message, at + shift, at)
        return end - at, self._pair(own[1], theirs[1], at, shift)

    def _literal(self, at: int, shift: int) -> tuple[int, int]:
        own, theirs = (
            place + int.from_bytes(file.read(place, 4), "little") & self._image.architecture.ones
            for file, place in ((self._image, at), (self._firmware, at + shift))
        )
        if (own ^ theirs) & 1:
            raise Mismatch(f"the word at {at + shift:#x} is no distance to data", at + shift, at)
        return self._pair(own, theirs, at, shift)

    def _pair(self, own: int, theirs: int, at: int, shift: int) -> tuple[int, int]:
        pair = own & ~1, theirs & ~1
        if self._firmware.read(pair[1], 4) != self._image.read(pair[0], 4) and not self._is_named(
            *pair
        ):
            message = f"the instructions at {at + shift:#x} make the address {pair[1]:#x}"
            raise Mismatch(
                f"{message}, which is not that of {self._around(pair[0]).name}", at + shift, at
            )
        return pair

    def _is_named(self, own: int, theirs: int) -> bool:
        """Whether the user's symbols put an address of the verifier's link there."""
        whole = self._around(own & ~1)
        return any(s.value - whole.value == theirs - own for s in self._firmware.find(whole.name))


def _branch_target(found: Disassembled) -> int | None:
    if found.name == "jal" or (found.name.startswith("b") and found.fields.immediate is not None):
        return found.fields.immediate
    is_direct = found.name.startswith("b") and found.operands[-1].startswith("#")
    return immediate(found.operands[-1]) if is_direct else None


def _sections(image: Image, assembled: bytes) -> Iterator[_Section]:
    """The kernel's sections, where they lie in the verifier's link."""
    file = ELFFile(io.BytesIO(assembled))
    linked = image.locals | image.symbols
    known = (s for s in symbols_of(file) if s.name in linked and s.name[:1] not in "$.")
    named = {each.section: each for each in sorted(known, key=lambda each: each.size)}
    tables = (each for each in file.iter_sections() if isinstance(each, RelocationSection))
    relocations = {each["sh_info"]: each for each in tables}
    for number, section in enumerate(file.iter_sections()):
        if symbol := named.get(number):
            start = linked[symbol.name] - symbol.value
            size = section["sh_size"]
            if section.data()[(symbol.value & ~1) + symbol.size :] in _PADDINGS:
                size -= 2
            own = list(relocations[number].iter_relocations() if number in relocations else ())
            is_arm = file["e_machine"] == "EM_ARM"
            literals = (each for each in own if is_arm and each["r_info_type"] == _R_ARM_REL32)
            yield _Section(
                symbol.name,
                range(start, start + size),
                linked[symbol.name],
                section["sh_addralign"] or 1,
                bool(section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR),
                frozenset(start + each["r_offset"] for each in own),
                frozenset(start + each["r_offset"] for each in literals),
            )
