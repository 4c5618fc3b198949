"""What the emulator must know of each target's core and calling convention."""

from __future__ import annotations

import struct
from dataclasses import dataclass

import unicorn
from unicorn import arm64_const, arm_const


@dataclass(frozen=True)
class Architecture:
    """Registers go by Unicorn's numbers."""

    general: tuple[int, ...]
    sp: int
    lr: int
    pc: int
    arguments: int
    """How many are passed in registers."""
    pointer_bytes: int
    return_instruction: bytes
    thumb_bit: int

    def pointers(self, *values: int) -> bytes:
        return b"".join(value.to_bytes(self.pointer_bytes, "little") for value in values)


AARCH32 = Architecture(
    general=tuple(getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(13)),
    sp=arm_const.UC_ARM_REG_SP,
    lr=arm_const.UC_ARM_REG_LR,
    pc=arm_const.UC_ARM_REG_PC,
    arguments=4,
    pointer_bytes=4,
    return_instruction=struct.pack("<H", 0x4770),
    thumb_bit=1,
)
AARCH64 = Architecture(
    general=tuple(getattr(arm64_const, f"UC_ARM64_REG_X{number}") for number in range(30)),
    sp=arm64_const.UC_ARM64_REG_SP,
    lr=arm64_const.UC_ARM64_REG_X30,
    pc=arm64_const.UC_ARM64_REG_PC,
    arguments=8,
    pointer_bytes=8,
    return_instruction=struct.pack("<I", 0xD65F_03C0),
    thumb_bit=0,
)


def architecture_of(target: str) -> Architecture:
    return AARCH64 if target == "neon64" else AARCH32


def power_up(target: str, extension: str) -> unicorn.Uc:
    """A core with its vector unit switched on."""
    if target == "cortex-m4":
        core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        core.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
    elif target == "neon64":
        core = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        core.ctl_set_cpu_model(arm64_const.UC_CPU_ARM64_A53)
        core.reg_write(arm64_const.UC_ARM64_REG_CPACR_EL1, 3 << 20)
    else:
        core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
        is_armv7 = extension == "none"
        core.ctl_set_cpu_model(
            arm_const.UC_CPU_ARM_CORTEX_A8 if is_armv7 else arm_const.UC_CPU_ARM_MAX
        )
        core.reg_write(arm_const.UC_ARM_REG_C1_C0_2, 0xF << 20)  # CPACR: coprocessors 10 and 11
        core.reg_write(arm_const.UC_ARM_REG_FPEXC, 1 << 30)
    return core
