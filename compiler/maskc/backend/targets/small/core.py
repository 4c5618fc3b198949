"""The description of a small core."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from maskc.backend.code import Op, Opcode
from maskc.backend.hardening.model import Table
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.scalar.instructions import ScalarSet


@dataclass(frozen=True, kw_only=True)
class SmallCore:
    """It is its own `Clock`, with no state."""

    instructions: ScalarSet
    convention: CoreSet
    leakage: Table
    cycles: Callable[[Op, bool], int]
    """Of an instruction, given whether it jumps."""
    registers: tuple[int, ...]
    """For values, those that cost nothing to use first."""
    spill_registers: tuple[int, ...] = ()
    saved_if_changed: tuple[int, ...]
    """The caller's registers that `CoreSet.save` leaves to the frame."""
    scratch: int
    public: int
    """A register that never holds a secret, and that clears read."""
    flush: Op
    """Clears the ALU's latches, and no register."""
    flush_rotation: Op | None = None
    """The same, and also a latch that only rotations write."""
    zeroing: Callable[[int], Op]
    """Clears a register without reading it, and the ALU's latches too."""
    copy: Opcode
    from_sp: Mapping[Opcode, Opcode] = field(default_factory=dict)
    """The transfers that reach further from the stack pointer."""
    start = None

    def run(self, state: None, ops: Sequence[Op], taken: bool) -> tuple[int, None]:
        return sum(self.cycles(op, taken and op is ops[-1]) for op in ops), None
