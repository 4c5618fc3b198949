"""What it takes to build and run code for each target. To add one, give it a row here."""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass

import unicorn
from unicorn import arm64_const, arm_const, riscv_const

from maskc.machine import architectures
from maskc.machine.emulator.zbb import add_zbb

TRANSLATION_BYTES = 64 << 20
"""Unicorn's default is 1 GiB. Code that does not fit is translated again."""


@dataclass(frozen=True)
class Architecture:
    """Registers go by Unicorn's numbers."""

    convention: architectures.Architecture
    general: tuple[int, ...]
    sp: int
    lr: int
    pc: int
    return_instruction: bytes

    @property
    def pointer_bytes(self) -> int:
        return self.convention.pointer_bytes

    def pointers(self, *values: int) -> bytes:
        return b"".join(value.to_bytes(self.pointer_bytes, "little") for value in values)


AARCH32 = Architecture(
    convention=architectures.AARCH32,
    general=tuple(getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(13)),
    sp=arm_const.UC_ARM_REG_SP,
    lr=arm_const.UC_ARM_REG_LR,
    pc=arm_const.UC_ARM_REG_PC,
    return_instruction=struct.pack("<H", 0x4770),
)
AARCH64 = Architecture(
    convention=architectures.AARCH64,
    general=tuple(getattr(arm64_const, f"UC_ARM64_REG_X{number}") for number in range(30)),
    sp=arm64_const.UC_ARM64_REG_SP,
    lr=arm64_const.UC_ARM64_REG_X30,
    pc=arm64_const.UC_ARM64_REG_PC,
    return_instruction=struct.pack("<I", 0xD65F_03C0),
)
RV32 = Architecture(
    convention=architectures.RV32,
    general=tuple(
        getattr(riscv_const, f"UC_RISCV_REG_{kind}{number}")
        for kind, count in (("A", 8), ("T", 7), ("S", 12))
        for number in range(count)
    ),
    sp=riscv_const.UC_RISCV_REG_SP,
    lr=riscv_const.UC_RISCV_REG_RA,
    pc=riscv_const.UC_RISCV_REG_PC,
    return_instruction=struct.pack("<I", 0x0000_8067),
)


@dataclass(frozen=True, kw_only=True)
class Core:
    architecture: Architecture
    power_up: Callable[[str], unicorn.Uc]
    """Makes a core with the given extension, and with its vector unit switched on."""
    gcc: str
    gcc_flags: tuple[str, ...]
    gcc_link_flags: tuple[str, ...] = ()
    zig_flags: tuple[str, ...]
    zig_link_flags: tuple[str, ...] = ()
    """A core that cannot divide or multiply needs the compiler's own routines."""


def _unicorn(architecture: int, mode: int, model: int) -> unicorn.Uc:
    core = unicorn.Uc(architecture, mode)
    core.ctl_set_cpu_model(model)
    core.ctl_set_tcg_buffer_size(TRANSLATION_BYTES)
    return core


def _armv7_m(_extension: str) -> unicorn.Uc:
    mode = unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS
    return _unicorn(unicorn.UC_ARCH_ARM, mode, arm_const.UC_CPU_ARM_CORTEX_M4)


def _armv6_m(_extension: str) -> unicorn.Uc:
    """`UC_MODE_MCLASS` would replace the model with one that has Thumb-2."""
    return _unicorn(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB, arm_const.UC_CPU_ARM_CORTEX_M0)


def _rv32(extension: str) -> unicorn.Uc:
    model = riscv_const.UC_CPU_RISCV32_SIFIVE_E31
    core = _unicorn(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32, model)
    if extension == "zbb":
        add_zbb(core)
    return core


def _armv7_a(extension: str) -> unicorn.Uc:
    model = arm_const.UC_CPU_ARM_CORTEX_A8 if extension == "none" else arm_const.UC_CPU_ARM_MAX
    core = _unicorn(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM, model)
    core.reg_write(arm_const.UC_ARM_REG_C1_C0_2, 0xF << 20)  # CPACR: coprocessors 10 and 11
    core.reg_write(arm_const.UC_ARM_REG_FPEXC, 1 << 30)
    return core


def _armv8_a(_extension: str) -> unicorn.Uc:
    core = _unicorn(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM, arm64_const.UC_CPU_ARM64_A53)
    core.reg_write(arm64_const.UC_ARM64_REG_CPACR_EL1, 3 << 20)
    return core


CORES = {
    "cortex-m4": Core(
        architecture=AARCH32,
        power_up=_armv7_m,
        gcc="arm-none-eabi-gcc",
        gcc_flags=("-mcpu=cortex-m4", "-mthumb"),
        zig_flags=("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m4"),
    ),
    "cortex-m0plus": Core(
        architecture=AARCH32,
        power_up=_armv6_m,
        gcc="arm-none-eabi-gcc",
        gcc_flags=("-mcpu=cortex-m0plus", "-mthumb"),
        zig_flags=("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m0plus"),
        gcc_link_flags=("-lgcc",),
        zig_link_flags=("-rtlib=compiler-rt",),
    ),
    "rv32": Core(
        architecture=RV32,
        power_up=_rv32,
        gcc="riscv64-unknown-elf-gcc",
        gcc_flags=("-march=rv32i", "-mabi=ilp32"),
        zig_flags=("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32"),
        gcc_link_flags=("-lgcc",),
        zig_link_flags=("-rtlib=compiler-rt",),
    ),
    "neon": Core(
        architecture=AARCH32,
        power_up=_armv7_a,
        gcc="arm-none-eabi-gcc",
        gcc_flags=("-mcpu=cortex-a8", "-marm", "-mfpu=neon", "-mfloat-abi=softfp"),
        zig_flags=("-target", "arm-freestanding-eabihf", "-mcpu=cortex_a8"),
    ),
    "neon64": Core(
        architecture=AARCH64,
        power_up=_armv8_a,
        # A compiler for Linux, so what only a loader and a C library would serve is turned off.
        gcc="aarch64-linux-gnu-gcc",
        gcc_flags=("-march=armv8-a", "-fno-stack-protector", "-fno-asynchronous-unwind-tables"),
        gcc_link_flags=("-static", "-Wl,--build-id=none", "-Wl,-z,noexecstack"),
        zig_flags=("-target", "aarch64-freestanding-none", "-mcpu=generic"),
    ),
}
