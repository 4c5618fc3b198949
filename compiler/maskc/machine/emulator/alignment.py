"""The alignment faults of a real core, which Unicorn does not raise.

A hook on every access would make code 50 times slower, so only the instructions that can fault
are watched. Conditional instructions in ARM state, which only a C compiler emits, are not.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import capstone
import unicorn
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import arm64_const, arm_const

from maskc.machine.emulator.implied_alignment import Instruction, implied_transfers
from maskc.support.errors import CheckError

_STATES = {
    "$t": (capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB),
    "$a": (capstone.CS_ARCH_ARM, capstone.CS_MODE_ARM),
    "$x": (capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM),
}
"""Capstone's mode, by the ELF mapping symbol that starts such code. `$d` starts data."""
_STACK = ("push", "pop", "vpush", "vpop")
_MULTIPLE = ("ldm", "stm", "vldm", "vstm")
_WORDS = ("ldrd", "strd", "vldr", "vstr")
_ELEMENTS = ("vld", "vst")
_ADDRESS = re.compile(
    r"\[(?P<base>[a-z]\w+)(?::(?P<bits>\w+))?(?:, (?:#(?P<offset>[-\w]+)|(?P<index>[-\w]+)))?\]"
)
_ALWAYS = 0xE
_MOST_HOOKS = 128
"""Unicorn walks the list of all hooks whenever it runs one."""


class _Access(NamedTuple):
    instruction: str
    alignment: int
    base: int
    """This and `added` are Unicorn's numbers of registers."""
    offset: int = 0
    added: int | None = None
    sign: int = 1


def watch_alignment(core: unicorn.Uc, image: bytes) -> None:
    """Makes `emu_start` raise a `CheckError` on such a fault in an ELF image."""
    accesses = _accesses(image)

    def check(core: unicorn.Uc, at: int, _size: int, _: object) -> None:
        if access := accesses.get(at):
            address = core.reg_read(access.base) + access.offset
            if access.added is not None:
                address += access.sign * core.reg_read(access.added)
            if address % access.alignment:
                raise CheckError(
                    f"`{access.instruction}` at {at:#x} faults: "
                    f"{address:#x} is no multiple of {access.alignment}"
                )

    for first, last in _ranges(sorted(accesses)):
        core.hook_add(unicorn.UC_HOOK_CODE, check, begin=first, end=last)


def _ranges(addresses: list[int]) -> Iterator[tuple[int, int]]:
    """At most `_MOST_HOOKS` ranges that hold all the addresses, leaving out the widest gaps."""
    gaps = sorted(pairwise(addresses), key=lambda gap: gap[0] - gap[1])[: _MOST_HOOKS - 1]
    firsts = [*addresses[:1], *sorted(after for _, after in gaps)]
    lasts = [*sorted(before for before, _ in gaps), *addresses[-1:]]
    return zip(firsts, lasts, strict=True)


@lru_cache(maxsize=8)
def _accesses(image: bytes) -> dict[int, _Access]:
    found: dict[int, _Access] = {}
    listing: list[Instruction] = []
    for state, start, code in _code(image):
        decoder = capstone.Cs(*_STATES[state])
        decoder.skipdata = True
        instructions = decoder.disasm_lite(code, start)
        if state == "$x":
            found.update(_stack_accesses(instructions))
            continue
        listing += (stretch := list(instructions))
        for at, _, mnemonic, operands in stretch:
            # Unicorn calls a hook in ARM state even if the condition fails.
            is_conditional = state == "$a" and code[at - start + 3] >> 4 < _ALWAYS
            if not is_conditional and (access := _access(mnemonic, operands)):
                found[at] = access
    if any(access.alignment > 4 for access in found.values()):
        for at in implied_transfers(listing):
            del found[at]
    return found


def _code(image: bytes) -> Iterator[tuple[str, int, bytes]]:
    """Each stretch of instructions, with its state and its address."""
    elf = ELFFile(io.BytesIO(image))
    if elf["e_machine"] == "EM_RISCV":  # its mapping symbols are AArch64's
        return
    table = elf.get_section_by_name(".symtab")
    assert isinstance(table, SymbolTableSection)
    marks = [symbol for symbol in table.iter_symbols() if symbol.name[:2] in (*_STATES, "$d")]
    for number, section in enumerate(elf.iter_sections()):
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR:
            origin, data = section["sh_addr"], section.data()
            states = {m["st_value"] - origin: m.name[:2] for m in marks if m["st_shndx"] == number}
            for start, end in pairwise([*sorted(states), len(data)]):
                if states[start] in _STATES and start < end:
                    yield states[start], origin + start, data[start:end]


def _access(mnemonic: str, operands: str) -> _Access | None:
    """The alignment that an AArch32 instruction needs. None if it takes any address."""
    text = f"{mnemonic} {operands}"
    if mnemonic.startswith(_STACK):
        return _Access(text, 4, arm_const.UC_ARM_REG_SP)
    if mnemonic.startswith(_MULTIPLE):
        return _Access(text, 4, _register(re.split("[!,]", operands)[0]))
    if not mnemonic.startswith(_WORDS + _ELEMENTS) or not (place := _ADDRESS.search(operands)):
        return None
    base = _register(place["base"])
    if place["bits"]:
        return _Access(text, int(place["bits"], 0) // 8, base)
    if not mnemonic.startswith(_WORDS) or place["base"] == "pc":  # a literal's load aligns pc
        return None
    if index := place["index"]:
        sign = -1 if index.startswith("-") else 1
        return _Access(text, 4, base, added=_register(index.lstrip("-")), sign=sign)
    return _Access(text, 4, base, int(place["offset"] or "0", 0))


def _register(name: str) -> int:
    return int(getattr(arm_const, f"UC_ARM_REG_{name.upper()}"))


def _stack_accesses(instructions: Iterator[Instruction]) -> Iterator[tuple[int, _Access]]:
    """AArch64 faults on an access through a misaligned sp: the first after each move is watched."""
    moved = True
    for at, _, mnemonic, operands in instructions:
        if "[sp" in operands:
            if moved:
                yield at, _Access(f"{mnemonic} {operands}", 16, arm64_const.UC_ARM64_REG_SP)
            moved = not operands.endswith("]")  # by write-back
        elif operands.startswith("sp,"):
            moved = True
