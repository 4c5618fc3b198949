"""What a user can choose about a build."""

from __future__ import annotations

from dataclasses import dataclass

from maskc.errors import MaskcError

MAX_SHARES = 32
MAX_BLOCKS = 32

CHOICES: dict[str, dict[str, str]] = {
    "target": {"cortex-m4": "plain ARMv7-M, so also M3, M7 and M33; timed as an M4"},
    "scheme": {"isw": "Ishai-Sahai-Wagner, one share per register, 1 to 32 shares"},
    "refresh": {
        "auto": "the cheapest policy that is sound for the scheme",
        "every": "refresh one operand of every AND",
        "tight": "refresh only where probes could otherwise collect all shares",
        "none": "no refresh, and no security claim",
    },
    "harden": {"none": "no protection against the leakage of overwritten values"},
    "optimize": {"speed": "fewest cycles, within bounds on code size"},
    "rng": {"stream": "random words come from the caller's maskc_rng"},
}
"""The values of each option, default first."""


@dataclass(frozen=True, kw_only=True)
class Options:
    target: str = "cortex-m4"
    scheme: str = "isw"
    shares: int = 2
    blocks: int = 1
    refresh: str = "auto"
    harden: str = "none"
    optimize: str = "speed"
    rng: str = "stream"
    name: str | None = None
    """The prefix of files and C names. By default, the circuit's name."""

    def __post_init__(self) -> None:
        for option, values in CHOICES.items():
            if (value := getattr(self, option)) not in values:
                others = f" (or {', '.join(list(values)[1:])})" if len(values) > 1 else ""
                hint = f"use --{option} {next(iter(values))}{others}"
                raise MaskcError(f"--{option} {value} is not supported", hint)
        _check_range("shares", self.shares, 1, MAX_SHARES)
        _check_range("blocks", self.blocks, 1, MAX_BLOCKS)


def shares_for(shares: int | None, order: int | None) -> int:
    """The share count that `--shares` and `--order` ask for."""
    if order is None:
        return Options.shares if shares is None else shares
    _check_range("order", order, 0, MAX_SHARES - 1)
    if shares not in (None, order + 1):
        message = f"--order {order} means {order + 1} shares, but --shares is {shares}"
        raise MaskcError(message, "give only one of the two")
    return order + 1


def _check_range(option: str, value: object, lowest: int, highest: int) -> None:
    if type(value) is not int:
        raise MaskcError(f"{option} is {value!r}, not a whole number", "pass an int")
    if not lowest <= value <= highest:
        hint = f"it runs from {lowest} to {highest}; the nearest is --{option} "
        nearest = max(lowest, min(value, highest))
        raise MaskcError(f"--{option} {value} is out of range", f"{hint}{nearest}")
