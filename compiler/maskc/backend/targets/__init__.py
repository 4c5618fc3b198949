"""The machines that maskc emits code for."""

from maskc.backend.target import Target
from maskc.backend.targets.cortex_m4 import CORTEX_M4
from maskc.backend.targets.cortex_m4.polling import polling
from maskc.backend.targets.neon import NEON
from maskc.backend.targets.neon64 import NEON64
from maskc.options import Options

_TARGETS = {"cortex-m4": CORTEX_M4, "neon": NEON, "neon64": NEON64}


def target_for(options: Options) -> Target:
    target = _TARGETS[options.target]
    return polling(target, options.generator) if options.generator else target
