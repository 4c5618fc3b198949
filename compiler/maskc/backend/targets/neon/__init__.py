"""ARMv7-A with NEON, in Thumb-2, timed as a Cortex-A8."""

from maskc.backend.target import Target
from maskc.backend.targets.neon import addressing, instructions, linkage, schedule, select, timing
from maskc.backend.targets.thumb.instructions import SP
from maskc.ir.registers import RegisterFile

NEON = Target(
    file=RegisterFile(128, len(instructions.QUADS), multiplies=True),
    registers=instructions.DOUBLES,
    pointers=addressing.POINTERS,
    register_names=instructions.REGISTER_NAMES,
    stack_pointer=SP,
    load=lambda operand: instructions.VLD1[instructions.width(operand)],
    store=lambda operand: instructions.VST1[instructions.width(operand)],
    frame_remainder=0,
    select=select.select,
    schedule=schedule.schedule,
    assign=addressing.assign,
    kept_by=lambda _: 4,
    clock=timing.CortexA8(),
    linkage=linkage.NeonLinkage,
    template="neon.S.j2",
    headroom=6,
    control_words=(linkage.CALLER_STACK,),
)
