"""The registers of each instruction set, and what its calling convention says of them."""

from __future__ import annotations

from typing import NamedTuple

SP, LR = 13, 14
"""Other architectures' registers are renumbered, so that sp and lr have these numbers there too."""
PC = 15
"""Only AArch32 has pc among its numbered registers."""


class Architecture(NamedTuple):
    names: tuple[str, ...]
    halves: tuple[str, ...]
    """The names of the 64-bit halves of the vector registers."""
    pointer_bytes: int
    stack_alignment: int
    arguments: int
    """How many arguments are passed in registers."""
    thumb_bit: int
    callee_saved: tuple[int, ...]
    callee_saved_halves: range
    veneer_scratch: tuple[int, ...]
    platform_register: int
    zeroes_upper: bool
    """Whether a write to the lower half of a vector register zeroes the upper half."""
    elf_machine: str
    is_v6m: bool = False
    """Then logic sets the flags, no access may be unaligned, and a veneer stacks r0 and r1."""
    scratch: tuple[int, ...] = ()
    """Registers that a subroutine may rely on to hold no secret. That is checked at each call."""

    @property
    def ones(self) -> int:
        return (1 << 8 * self.pointer_bytes) - 1


AARCH32 = Architecture(
    names=tuple(f"r{number}" for number in range(15)),
    halves=tuple(f"d{number}" for number in range(32)),
    pointer_bytes=4,
    stack_alignment=8,
    arguments=4,
    thumb_bit=1,
    callee_saved=tuple(range(4, 12)),
    callee_saved_halves=range(8, 16),
    veneer_scratch=(12,),
    platform_register=9,
    zeroes_upper=False,
    elf_machine="EM_ARM",
)
ARMV6_M = AARCH32._replace(is_v6m=True, scratch=(7, 12))
_X = (*(f"x{n}" for n in range(SP)), "sp", "x30", *(f"x{n}" for n in range(SP, 30)))
AARCH64 = Architecture(
    names=_X,
    halves=tuple(f"v{number}.d[{half}]" for number in range(32) for half in (0, 1)),
    pointer_bytes=8,
    stack_alignment=16,
    arguments=8,
    thumb_bit=0,
    callee_saved=tuple(_X.index(f"x{number}") for number in range(18, 30)),
    callee_saved_halves=range(16, 32, 2),
    veneer_scratch=(_X.index("x16"), _X.index("x17")),
    platform_register=_X.index("x18"),
    zeroes_upper=True,
    elf_machine="EM_AARCH64",
)
_RV = (
    *(f"a{n}" for n in range(8)),
    *("t0", "t1", "t2", "t3", "t4", "sp", "ra", "t5", "t6", "gp", "tp"),
    *(f"s{n}" for n in range(12)),
)
RV32 = Architecture(
    names=_RV,
    halves=(),
    pointer_bytes=4,
    stack_alignment=16,
    arguments=8,
    thumb_bit=0,
    callee_saved=tuple(range(_RV.index("gp"), len(_RV))),
    callee_saved_halves=range(0),
    veneer_scratch=(),
    platform_register=_RV.index("gp"),
    zeroes_upper=False,
    elf_machine="EM_RISCV",
    scratch=(_RV.index("t6"),),
)
