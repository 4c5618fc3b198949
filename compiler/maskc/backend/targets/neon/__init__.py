"""ARMv7-A with NEON, in Thumb-2, timed as a Cortex-A8."""

from dataclasses import replace

from maskc.backend.targets.neon.instructions import REGISTER_NAMES, VECTORS
from maskc.backend.targets.neon.shuffles import HalfMover
from maskc.backend.targets.neon.timing import CortexA8
from maskc.backend.targets.thumb.convention import THUMB
from maskc.backend.targets.thumb.instructions import RELATIVE_ADDRESS
from maskc.backend.targets.vector.target import vector_target

NEON = vector_target(
    replace(THUMB, address=RELATIVE_ADDRESS),
    VECTORS,
    HalfMover,
    pointers=tuple(range(13)),
    register_names=REGISTER_NAMES,
    clock=CortexA8(),
    template="neon.S.j2",
)
