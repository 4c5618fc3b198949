"""Plain ARMv7-M Thumb-2 code, timed as a Cortex-M4.

It adds to `scalar/` what this core's pipeline asks for, in `schedule.py` and `assign.py`.
`timing.py` says what an instruction costs, `leakage.py` what it leaks, and `clears.py` what helps.
"""

from dataclasses import replace
from functools import partial

from maskc.backend.frame import POLLING_WORDS
from maskc.backend.target import Target
from maskc.backend.targets.cortex_m4 import assign, linkage, schedule, timing
from maskc.backend.targets.cortex_m4.leakage import CORTEX_M
from maskc.backend.targets.cortex_m4.polling import draw_routine
from maskc.backend.targets.scalar import reorder, select
from maskc.backend.targets.thumb import instructions
from maskc.backend.targets.thumb.convention import THUMB_BY_RESERVE
from maskc.hardware.registers import RegisterFile
from maskc.options import Options


def cortex_m4_target(options: Options) -> Target:
    core = THUMB_BY_RESERVE[options.reserve]
    registers = (*core.pointers, core.lr)
    target = Target(
        file=RegisterFile(32, len(registers)),
        registers=registers,
        pointers=registers,
        pointer_bytes=core.pointer_bytes,
        register_names=core.register_names,
        stack_pointer=core.sp,
        load=lambda _, unaligned: instructions.LDRB if unaligned else instructions.LDR,
        store=lambda _: instructions.STR,
        frame_remainder=core.saved_bytes % 8,
        select=partial(select.select, instructions.THUMB_2),
        reorder=reorder.reorder,
        headrooms=(0, 1),
        schedule=schedule.schedule,
        assign=partial(assign.assign, registers),
        leakage=CORTEX_M,
        kept_by=lambda guard: 2 if guard.precharges else 1,
        needs_far_register=True,
        clock=timing.CortexM4(),
        linkage=partial(linkage.ThumbLinkage, core),
        template="cortex_m4.S.j2",
    )
    if options.generator is None:
        return target
    return replace(
        target,
        select=partial(select.select, replace(instructions.THUMB_2, draw=instructions.DRAW)),
        control_words=POLLING_WORDS,
        draw=partial(draw_routine, options.generator, options.harden == "strict"),
        draw_registers=instructions.DRAW_REGISTERS,
    )
