"""What a user can choose about a build."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from maskc.hardware.generators import GENERATORS, Generator
from maskc.hardware.targets import TARGETS, either_target, is_timed
from maskc.support.errors import MaskcError, plural

MAX_SHARES = 32
POWERS_OF_TWO = tuple(1 << n for n in range(MAX_SHARES.bit_length()))
MAX_BLOCKS = 128
MAX_RNG_PERIOD = 10_000
_DEVICE_MEMORY = range(0x4000_0000, 0x6000_0000), range(0xA000_0000, 0xE000_0000)
"""In the ARMv7-M address map. Elsewhere a core may merge, reorder or cache reads."""


CHOICES: dict[str, dict[str, str]] = {
    "target": {name: target.summary for name, target in TARGETS.items()},
    "extension": {
        "none": "runs on any core of the target",
        "crypto": "large fields use the multiplier of ARMv8's cryptography extension; not timed",
        "zbb": "RISC-V's rotations and andn; not timed",
    },
    "scheme": {
        "auto": "isw, or pini if that is cheaper; their claims are the same",
        "isw": "Ishai-Sahai-Wagner; 1 to 32 shares",
        "pini": "composes with no refresh and no analysis; 1 to 32 shares",
        "bbp": "about half of isw's randomness in an AND, but more refreshes; 1 to 32 shares",
        "bcpz": "handles no share often, against horizontal attacks; powers of two",
        "ti": "threshold ANDs: order 1 with 3 shares, order 2 with 5",
        "bdf": "all shares in one register; 2, 4, 8, 16 or 32 shares",
        "gpss": "all shares in one register, with fewer refreshes than bdf; 4 or 8 shares",
        "pool": "a few mask words a call; faster than isw, but weaker beyond order 1; 2 shares",
    },
    "refresh": {
        "auto": "the cheapest policy that is sound for the scheme",
        "every": "refresh one operand of every AND",
        "typed": "refresh where two operands may descend from one sharing",
        "tight": "refresh only where probes could otherwise collect all shares",
        "none": "no refresh, and no security claim",
    },
    "quadratic": {
        "auto": "for x * g(x) in a field, whichever of the two makes the cheaper build",
        "refresh": "refresh one factor, where the policy asks for that, and multiply",
        "sech": "the gadget SecH, with no refresh; fields of up to 8 bits, on NEON under isw",
    },
    "harden": {
        "transitions": "keep the order when registers, memory, latches and buses are overwritten",
        "strict": "the same, and against effects whose evidence is not settled; cortex-m4 only",
        "precharge": "overwrite registers, memory and buses through zero; latches are not covered",
        "none": "no protection: overwritten values halve the order",
    },
    "optimize": {
        "speed": "the fastest code, within bounds on its size",
        "size": "gadgets as subroutines, and loops over shares and over their pairs",
    },
    "rng": {
        "stream": "random words come from the caller's maskc_rng",
        "stm32f4": "the kernel reads the STM32F4's RNG itself; cortex-m4 only",
        "sam4c": "the kernel reads the SAM4C's TRNG itself; cortex-m4 only",
    },
    "reserve": {
        "none": "the code may use every register that the calling convention allows",
        "r9": "never touch r9, for platforms whose interrupts rely on it; 32-bit Arm only",
    },
    "mode": {
        "none": "only the circuit's own exports",
        "encase": "also a byte API with the circuit before and after an unprotected block cipher",
        "ctr": "also a byte API for counter mode, over a cipher with a 128-bit block",
        "cbc": "likewise for CBC",
        "cmac": "likewise for CMAC",
        "ccm": "likewise for CCM",
        "gcm": "likewise for GCM, with GHASH masked too",
        "aead": "Ascon-AEAD128 over ascon, or a duplex of your own",
        "sha3_256": "SHA3-256, over keccak",
        "sha3_512": "SHA3-512, over keccak",
        "shake128": "SHAKE128, over keccak",
        "shake256": "SHAKE256, over keccak",
        "kmac128": "KMAC128, over keccak",
        "kmac256": "KMAC256, over keccak",
        "hmac": "HMAC-SHA-256, over sha256",
        "stream": "ChaCha20 of RFC 8439, over chacha20",
    },
}
"""The values of each option, default first."""

SHARE_COUNTS: dict[str, Sequence[int]] = {
    **dict.fromkeys(("isw", "pini", "bbp"), range(1, MAX_SHARES + 1)),
    "bcpz": POWERS_OF_TWO,
    "ti": (3, 5),
    "bdf": POWERS_OF_TWO[1:],
    "gpss": (4, 8),
    "pool": (2,),
}
_PACKED = "bdf", "gpss"


def usual_scheme(scheme: str) -> str:
    """The scheme that stands for `auto` until `choices` has compared it with another."""
    return "isw" if scheme == "auto" else scheme


def _counts(scheme: str) -> Sequence[int]:
    return SHARE_COUNTS[usual_scheme(scheme)]


@dataclass(frozen=True, kw_only=True)
class Options:
    target: str = "cortex-m4"
    extension: str = "none"
    scheme: str = "auto"
    shares: int = 2
    blocks: int = 1
    refresh: str = "auto"
    quadratic: str = "auto"
    harden: str = "transitions"
    optimize: str = "speed"
    rng: str = "stream"
    rng_base: int | None = None
    """Where the generator's registers are, if not at the usual address."""
    reserve: str = "none"
    mode: str = "none"
    """Several are joined by commas. A list or tuple is taken too."""
    random_cost: int = 20
    """The cycles that a random word is taken to cost, wherever the compiler has a choice."""
    name: str | None = None
    """The prefix of files and C names. By default, the circuit's name."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "mode", _joined_modes(self.mode))
        for option in (option for option in CHOICES if option != "mode"):
            _check_choice(option, getattr(self, option))
        _check_range("shares", self.shares, 1, MAX_SHARES)
        _check_range("blocks", self.blocks, 1, MAX_BLOCKS)
        _check_range("random-cost", self.random_cost, 0, MAX_RNG_PERIOD)
        check_share_count(f"--scheme {self.scheme}", self.shares, _counts(self.scheme))
        if not isinstance(self.name, str | None):
            raise MaskcError(f"name is {self.name!r}, not a string", "pass a string")
        self._check_generator()
        self._check_target()

    def _check_target(self) -> None:
        if self.harden == "precharge" and not TARGETS[self.target].has_precharge:
            message = f"--harden precharge cannot work on {self.target}, whose logic overwrites"
            raise MaskcError(f"{message} an operand", "use --harden transitions")
        if self.scheme not in ("auto", *schemes_of(self.target)):
            message = f"--scheme {self.scheme} puts all shares in one register, which the model"
            hint = f"use --scheme isw, or {either_target(lambda t: t.packs_shares)}"
            raise MaskcError(f"{message} of {self.target} does not cover", hint)
        if self.harden == "strict" and not TARGETS[self.target].has_strict:
            message = f"--harden strict is for the Cortex-M4, but --target is {self.target}"
            hint = f"use --harden transitions, or {either_target(lambda t: t.has_strict)}"
            raise MaskcError(message, hint)
        if self.reserve == "r9" and not TARGETS[self.target].has_r9:
            message = f"--reserve r9 is for 32-bit Arm cores, but --target is {self.target}"
            raise MaskcError(
                message, "remove it: x18, gp and tp, the platforms' own, are never used"
            )
        if self.extension not in ("none", TARGETS[self.target].extension):
            suited = either_target(lambda t: t.extension == self.extension)
            message = f"--target {self.target} has no --extension {self.extension}"
            raise MaskcError(message, f"remove it, or use {suited}")

    @property
    def rotation(self) -> int:
        return 1 if self.extension == "zbb" else TARGETS[self.target].rotation

    @property
    def modes(self) -> tuple[str, ...]:
        return () if self.mode == "none" else tuple(self.mode.split(","))

    @property
    def is_pooled(self) -> bool:
        return self.scheme == "pool"

    @property
    def hardens_by_rule(self) -> bool:
        return self.harden in ("transitions", "strict")

    @property
    def generator(self) -> Generator | None:
        """The peripheral that the kernel reads, if it reads one."""
        usual = GENERATORS.get(self.rng)
        return replace(usual, base=self.rng_base) if usual and self.rng_base else usual

    def _check_generator(self) -> None:
        if self.rng in GENERATORS and not TARGETS[self.target].has_generators:
            message = (
                f"--rng {self.rng} is read only by the Cortex-M4, but --target is {self.target}"
            )
            raise MaskcError(
                message, f"use --rng stream, or {either_target(lambda t: t.has_generators)}"
            )
        if (base := self.rng_base) is None:
            return
        if self.rng not in GENERATORS:
            hint = f"add --rng {' or --rng '.join(GENERATORS)}, or remove it"
            raise MaskcError(f"--rng-base means nothing with --rng {self.rng}", hint)
        if type(base) is not int:
            raise MaskcError(f"rng_base is {base!r}, not a whole number", "pass an int")
        usual = f"the usual one is {GENERATORS[self.rng].base:#x}"
        if base % 4:
            raise MaskcError(f"--rng-base {base:#x} is not a multiple of 4", usual)
        if not any(base in region and base + 0xFF in region for region in _DEVICE_MEMORY):
            regions = " or ".join(f"{r[0]:#x} to {r[-1]:#x}" for r in _DEVICE_MEMORY)
            message = f"--rng-base {base:#x} is not in device memory, which is {regions}"
            raise MaskcError(message, usual)


@dataclass(frozen=True, kw_only=True)
class NetlistOptions:
    """What a netlist's file does not say about its ports, and which module is meant."""

    reverse: tuple[str, ...] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    public: tuple[str, ...] = ()
    top: str | None = None
    fill_undefined: bool = False

    def given(self) -> list[str]:
        return [option for option, value in vars(self).items() if value]


class CircuitChoice(NamedTuple):
    """Which circuit is meant, and how to read it: the arguments of `load_circuit`."""

    circuit: str | Path
    netlist: NetlistOptions
    define: Mapping[str, int]


def schemes_of(target: str) -> list[str]:
    return [each for each in SHARE_COUNTS if TARGETS[target].packs_shares or each not in _PACKED]


def check_rng_period(period: int, options: Options) -> None:
    if not is_timed(options.target, options.extension):
        chosen = f"--target {options.target}"
        if options.extension != "none":
            chosen += " with an extension"
        hint = f"remove it, or use {either_target(lambda t: t.is_timed)} and no extension"
        raise MaskcError(f"--rng-period is in cycles, but {chosen} has no timing model", hint)
    _check_range("rng-period", period, 0, MAX_RNG_PERIOD)


def order_of(scheme: str, shares: int) -> int:
    """The order that `--order` expects of a scheme. `security.schemes` derives the one to claim."""
    return (shares - 1) // 2 if scheme == "ti" else shares - 1


def shares_for(scheme: str, shares: int | None, order: int | None) -> int:
    """The share count that `--shares` and `--order` ask for."""
    _check_choice("scheme", scheme)
    if order is None and shares is None:
        build = f"--shares is not given, and --scheme {scheme}"
        check_share_count(build, Options.shares, _counts(scheme))
    if order is None:
        return Options.shares if shares is None else shares
    _check_range("order", order, 0, order_of(scheme, _counts(scheme)[-1]))
    fewest = next(count for count in _counts(scheme) if order_of(scheme, count) >= order)
    if shares not in (None, fewest):
        message = f"--order {order} means {fewest} shares, but --shares is {shares}"
        raise MaskcError(message, "give only one of the two")
    return fewest


def check_share_count(build: str, shares: int, allowed: Sequence[int]) -> None:
    if shares not in allowed:
        # Upwards if possible, since fewer shares than were asked for are less secure.
        nearest = next((count for count in allowed if count > shares), allowed[-1])
        hint = f"it takes {describe_counts(allowed)}; the nearest is --shares {nearest}"
        raise MaskcError(f"{build} does not work with {plural(shares, 'share')}", hint)


def describe_counts(counts: Sequence[int]) -> str:
    if isinstance(counts, range):
        span = f"{counts[0]} to {counts[-1]}"
        return f"{span}, even" if counts.step == 2 else span
    return ", ".join(map(str, counts))


def _joined_modes(given: str | Sequence[str]) -> str:
    """In the order of `CHOICES`, so that one set of modes is one build."""
    texts = given if isinstance(given, list | tuple) else [given]
    modes = [mode for text in texts for mode in str(text).split(",")]
    for mode in modes:
        _check_choice("mode", mode)
    chosen = [mode for mode in CHOICES["mode"] if mode in modes]
    if chosen[1:] and chosen[0] in ("none", "encase"):
        raise MaskcError(f"--mode {chosen[0]} goes with no other", "remove one of them")
    return ",".join(chosen) or "none"


def _check_choice(option: str, value: str) -> None:
    default, *others = CHOICES[option]
    if value not in (default, *others):
        hint = f"use --{option} {default}" + (f" (or {', '.join(others)})" if others else "")
        raise MaskcError(f"--{option} {value} is not supported", hint)


def _check_range(option: str, value: object, lowest: int, highest: int) -> None:
    if type(value) is not int:
        raise MaskcError(f"{option} is {value!r}, not a whole number", "pass an int")
    if not lowest <= value <= highest:
        hint = f"it runs from {lowest} to {highest}; the nearest is --{option} "
        nearest = max(lowest, min(value, highest))
        raise MaskcError(f"--{option} {value} is out of range", f"{hint}{nearest}")
