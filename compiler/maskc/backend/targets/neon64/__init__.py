"""AArch64. It has no timing model."""

from maskc.backend.targets.neon64.convention import AARCH64, CORE_NAMES, POINTERS
from maskc.backend.targets.neon64.instructions import VECTOR_NAMES, VECTORS
from maskc.backend.targets.neon64.shuffles import WholeMover
from maskc.backend.targets.vector.target import vector_target

NEON64 = vector_target(
    AARCH64,
    VECTORS,
    WholeMover,
    pointers=POINTERS,
    register_names=CORE_NAMES | VECTOR_NAMES,
    clock=None,
    template="neon64.S.j2",
)
