"""Plain ARMv7-M Thumb-2 code, timed as a Cortex-M4."""

from maskc.backend.target import Target
from maskc.backend.targets.cortex_m4 import instructions, linkage, select, timing

CORTEX_M4 = Target(
    registers=instructions.GENERAL,
    register_names=instructions.REGISTER_NAMES,
    stack_pointer=instructions.SP,
    load=instructions.LDR,
    store=instructions.STR,
    far_add=instructions.ADD_IMMEDIATE,
    reach=instructions.REACH,
    frame_remainder=linkage.SAVED_BYTES % 8,
    select=select.select,
    cycles=timing.cycles,
    overlap=timing.overlap,
    shorten=instructions.shorten,
    linkage=linkage.ThumbLinkage,
    template="cortex_m4.S.j2",
)
