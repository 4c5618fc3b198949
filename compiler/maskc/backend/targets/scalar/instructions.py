"""What selection needs of a scalar core, and what the common operations mean."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from maskc.backend.code import Op, Opcode
from maskc.logic.bits import rotate_right

ONES = 0xFFFF_FFFF
SHIFTS: dict[str, Callable[[int, int], int]] = {
    "ror": lambda value, amount: rotate_right(value, amount, 32),
    "lsl": lambda value, amount: value << amount & ONES,
    "lsr": lambda value, amount: value >> amount,
}
LOGIC: dict[str, Callable[[int, int], int]] = {
    "eor": lambda n, m: n ^ m,
    "and": lambda n, m: n & m,
    "bic": lambda n, m: n & ~m,
}
Step = tuple[Opcode, int]
"""An instruction and its immediate."""


def on_registers(name: str, syntax: str) -> Opcode:
    """An instruction of `LOGIC` that has two sources."""
    return Opcode(
        syntax,
        meaning=lambda n, m, _: LOGIC[name](n, m),
        commutes=name != "bic",
        is_xor=name == "eor",
    )


@dataclass(frozen=True, kw_only=True)
class ScalarSet:
    """Operations go by the keys of `LOGIC` and `SHIFTS`. A core may lack `bic` and `ror`."""

    logic: Mapping[str, Opcode]
    shift: Mapping[str, Opcode]
    shifted: Mapping[tuple[str, str], Opcode] = field(default_factory=dict)
    """Logic whose second operand goes through a barrel shifter."""
    with_immediate: Callable[[str, int], Step | None] = lambda *_: None
    invert: Opcode
    add: Opcode
    above_sp: Opcode
    above_sp_rotated: Opcode | None = None
    load_constant: Callable[[int, int], Op]
    offset_steps: Callable[[int], list[Step]]
    load: Opcode
    load_byte: Opcode
    store: Opcode
    store_byte: Opcode
    draw: Opcode | None = None
    """Stands for a read of the hardware generator, if the build has one."""
