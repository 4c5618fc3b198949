"""What each target has and lacks, as far as that limits the options."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class TargetFacts(NamedTuple):
    summary: str
    is_timed: bool = False
    has_vectors: bool = False
    extension: str = "none"
    """The one that it may have."""
    has_generators: bool = False
    has_r9: bool = True
    has_strict: bool = False
    """Whether effects beyond the default model have been published for it."""
    has_precharge: bool = True
    """Whether a result can always go to a register that holds no operand."""
    packs_shares: bool = True
    rotation: int = 0
    """The instructions of a rotation in a core register. A barrel shifter needs none."""


TARGETS = {
    "cortex-m4": TargetFacts(
        "plain ARMv7-M, so also M3, M7 and M33; timed as an M4",
        is_timed=True,
        has_generators=True,
        has_strict=True,
    ),
    "cortex-m0plus": TargetFacts(
        "ARMv6-M, so also M0 and M23; timed as an M0+",
        is_timed=True,
        has_precharge=False,
        packs_shares=False,
        rotation=2,
    ),
    "rv32": TargetFacts(
        "RV32I under ilp32; timed as an Ibex",
        is_timed=True,
        extension="zbb",
        has_r9=False,
        packs_shares=False,
        rotation=3,
    ),
    "neon": TargetFacts(
        "ARMv7-A with NEON, bare-metal or under Linux; timed as a Cortex-A8",
        is_timed=True,
        has_vectors=True,
        extension="crypto",
    ),
    "neon64": TargetFacts(
        "AArch64, bare-metal or under Linux; instructions are counted, and not timed",
        has_vectors=True,
        extension="crypto",
        has_r9=False,
    ),
}


def either_target(suits: Callable[[TargetFacts], bool]) -> str:
    return " or ".join(f"--target {name}" for name, target in TARGETS.items() if suits(target))


def is_timed(target: str, extension: str) -> bool:
    """Whether there is a timing model. No modelled core has an extension."""
    return TARGETS[target].is_timed and extension == "none"


def describe_target(target: str, extension: str) -> str:
    return target if extension == "none" else f"{target}+{extension}"
