"""What the verifier knows of each target. To add one, give it a row here."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import capstone

from maskc.machine.architectures import AARCH32, AARCH64, ARMV6_M, RV32, Architecture
from maskc.machine.decoders import a64, cortex_m, cortex_m0, ibex, neon, neon64, riscv, thumb
from maskc.machine.decoders.operands import Disassembled, Disassembler, by_capstone
from maskc.machine.decoders.riscv_encodings import ZBB, disassemble
from maskc.machine.symbolic.core import Step


class Target(NamedTuple):
    architecture: Architecture
    register_bits: tuple[int, ...]
    """The sizes of register in which a build may hold its words."""
    disassembler: Disassembler
    decode: Callable[[Disassembled, int], Step]
    """Decodes an instruction of the kernel, given the bits of the build's registers."""
    watched: Callable[[Step, Disassembled, Disassembled | None], Step] | None = None
    """Adds an instruction's effects on the pipeline to its step, given the next instruction."""
    extension: Callable[[Disassembled], str | None] = lambda _: None
    """Names the optional extension that an instruction needs."""


def _thumb(found: Disassembled, _bits: int) -> Step:
    return thumb.decode(found.name, found.operands, found.address, found.size)


def _thumb_with_neon(found: Disassembled, bits: int) -> Step:
    if found.name.startswith("v"):
        return neon.decode(found.name, found.datatype, found.operands, bits)
    return _thumb(found, bits)


def _a64_with_neon(found: Disassembled, bits: int) -> Step:
    if neon64.is_vector(found.operands):
        return neon64.decode(found.name, found.operands, bits)
    return a64.decode(found.mnemonic, found.operands, found.address)


def _cryptography(found: Disassembled) -> str | None:
    is_wide = found.name.startswith("pmull") and found.operands[0].endswith(".1q")
    return "cryptography" if is_wide or found.mnemonic == "vmull.p64" else None


def _zbb(found: Disassembled) -> str | None:
    return "Zbb" if found.name in ZBB else None


_T32 = by_capstone(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_V8)
"""Decoded as ARMv8, so that a message can name an instruction of an extension that is refused."""
_M_PROFILE = by_capstone(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
_A64 = by_capstone(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)

TARGETS = {
    "cortex-m4": Target(AARCH32, (32,), _M_PROFILE, _thumb, cortex_m.watched),
    "cortex-m0plus": Target(ARMV6_M, (32,), _M_PROFILE, _thumb, cortex_m0.watched),
    "rv32": Target(
        RV32, (32,), disassemble, lambda found, _: riscv.decode(found), ibex.watched, _zbb
    ),
    "neon": Target(AARCH32, (64, 128), _T32, _thumb_with_neon, extension=_cryptography),
    "neon64": Target(AARCH64, (64, 128), _A64, _a64_with_neon, extension=_cryptography),
}
