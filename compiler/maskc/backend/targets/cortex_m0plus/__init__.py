"""ARMv6-M, timed as a Cortex-M0+: tables for `small/`, and its linkage.

The cycles are those of the Cortex-M0+ Technical Reference Manual (ARM DDI 0484C, table 3.1), with
memory that has no wait states. They have not been compared with a board.
"""

from maskc.backend.code import Op, Unit
from maskc.backend.target import Target
from maskc.backend.targets.cortex_m0plus import instructions as m0
from maskc.backend.targets.cortex_m0plus.instructions import SCRATCH
from maskc.backend.targets.cortex_m0plus.leakage import CORTEX_M0_PLUS
from maskc.backend.targets.cortex_m0plus.linkage import ARMV6_M, Thumb1Linkage
from maskc.backend.targets.small.core import SmallCore
from maskc.backend.targets.small.target import small_target
from maskc.backend.targets.thumb.convention import PLATFORM
from maskc.backend.targets.thumb.instructions import PC
from maskc.options import Options

_CYCLES = {m0.BL: 3, m0.RETURN_FROM_FRAME: 4, m0.ADDRESS: 5}


def _cycles(op: Op, jumps: bool) -> int:
    unit = op.opcode.unit
    if op.opcode in _CYCLES:
        return _CYCLES[op.opcode]
    if unit is Unit.MULTIPLE:
        return 1 + len(op.sources) + (2 if PC in op.sources else 0)
    if unit is Unit.BRANCH:
        return 2 if jumps else 1
    return op.opcode.instructions if unit is Unit.ALU else 2


def cortex_m0plus_target(options: Options) -> Target:
    """r12 is left to linkers' veneers."""
    high = tuple(r for r in range(8, 12) if not (r == PLATFORM and options.reserve == "r9"))
    core = SmallCore(
        instructions=m0.THUMB_1,
        convention=ARMV6_M,
        leakage=CORTEX_M0_PLUS,
        cycles=_cycles,
        registers=ARMV6_M.pointers,
        spill_registers=high,
        saved_if_changed=high,
        scratch=SCRATCH,
        public=SCRATCH,
        flush=Op(m0.CMP, None, (SCRATCH, SCRATCH)),
        zeroing=lambda register: Op(m0.SUBS, register, (SCRATCH, SCRATCH)),
        copy=m0.MOV,
        from_sp=m0.FROM_SP,
    )
    return small_target(core, Thumb1Linkage, "cortex_m0plus.S.j2")
