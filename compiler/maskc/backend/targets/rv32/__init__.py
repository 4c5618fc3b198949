"""RV32I, timed as an Ibex: tables for `small/`, and its linkage.

The cycles are those of the Ibex reference guide ("Pipeline details") for its `small` configuration,
with memory that has no wait states. They have not been compared with a board.
"""

from maskc.backend.code import Op, Unit
from maskc.backend.target import Target
from maskc.backend.targets.rv32 import instructions as rv
from maskc.backend.targets.rv32.leakage import SECURED_IBEX
from maskc.backend.targets.rv32.linkage import ILP32, SAVED, Rv32Linkage
from maskc.backend.targets.small.core import SmallCore
from maskc.backend.targets.small.target import small_target
from maskc.options import Options


def _cycles(op: Op, jumps: bool) -> int:
    if op.opcode in rv.CONDITIONAL:
        return 3 if jumps else 1
    if op.opcode in (rv.CALL, rv.TAIL):
        return 3
    return op.opcode.instructions * (1 if op.opcode.unit is Unit.ALU else 2)


def rv32_target(options: Options) -> Target:
    has_zbb = options.extension == "zbb"
    core = SmallCore(
        instructions=rv.WITH_ZBB if has_zbb else rv.RV32I,
        convention=ILP32,
        leakage=SECURED_IBEX,
        cycles=_cycles,
        registers=ILP32.pointers,
        saved_if_changed=(*SAVED, rv.RA),
        scratch=rv.SCRATCH,
        public=rv.ZERO,
        flush=Op(rv.NOP),
        flush_rotation=Op(rv.FLUSH_ROTATION, None, (rv.ZERO,)) if has_zbb else None,
        zeroing=lambda register: rv.load_constant(register, 0),
        copy=rv.MV,
    )
    return small_target(core, Rv32Linkage, "rv32.S.j2")
