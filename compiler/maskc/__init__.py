"""maskc: a masking compiler. Boolean circuits in, masked Arm or RISC-V assembly out.

The names in `__all__` are the public interface, and `api.py` has its functions. To read the
compiler, start at `pipeline.py`, which lists the passes and their checkers. `verify/` trusts none
of them, and starts again from the machine code.
"""

from __future__ import annotations

import importlib

from maskc.support.version import __version__

TYPE_CHECKING = False  # `typing` is slow to load, and Ctrl-C is not handled until later
if TYPE_CHECKING:
    from maskc.api import compile, evaluate, load, parse, run, verify_build
    from maskc.ir.circuit import Circuit
    from maskc.options import Options
    from maskc.output.build import Build
    from maskc.support.errors import (
        AuthenticationError,
        CheckError,
        MaskcError,
        RefutationError,
        SourceError,
    )
    from maskc.verify.results import Verification

__all__ = [
    "AuthenticationError",
    "Build",
    "CheckError",
    "Circuit",
    "MaskcError",
    "Options",
    "RefutationError",
    "SourceError",
    "Verification",
    "__version__",
    "compile",
    "evaluate",
    "load",
    "parse",
    "run",
    "verify_build",
]


def __getattr__(name: str) -> object:
    """Imports on first use, so that `maskc --help` does not load the compiler."""
    if name not in __all__:
        raise AttributeError(f"module 'maskc' has no attribute '{name}'")
    module = "support.errors" if name.endswith("Error") else "api"
    return getattr(importlib.import_module(f"maskc.{module}"), name)
