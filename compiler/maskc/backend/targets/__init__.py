"""The machines that maskc emits code for: `target_for` turns options into a `Target`.

A folder for each builds one, from parts in `common/`, `thumb/`, `scalar/`, `small/` and `vector/`.
`checks/` replays their blocks on every compile, and `maskc verify` reads the machine code back. The
verifier shares no table with them, so a new instruction or leakage effect has two sides:
docs/architecture.md lists the files.
"""

from collections.abc import Callable
from dataclasses import replace

from maskc.backend.target import Target
from maskc.backend.targets.cortex_m0plus import cortex_m0plus_target
from maskc.backend.targets.cortex_m4 import cortex_m4_target
from maskc.backend.targets.neon import neon_target
from maskc.backend.targets.neon64 import NEON64
from maskc.backend.targets.rv32 import rv32_target
from maskc.hardware.targets import is_timed
from maskc.options import Options

_TARGETS: dict[str, Callable[[Options], Target]] = {
    "cortex-m4": cortex_m4_target,
    "cortex-m0plus": cortex_m0plus_target,
    "rv32": rv32_target,
    "neon": neon_target,
    "neon64": lambda _: NEON64,
}


def target_for(options: Options) -> Target:
    target = _TARGETS[options.target](options)
    if options.extension == "crypto":
        target = replace(target, file=target.file._replace(wide=True))
    if not is_timed(options.target, options.extension):
        target = replace(target, clock=None)
    return target
