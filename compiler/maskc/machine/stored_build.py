"""A build as the checks see it: its code, its source, and what it claims."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator

from maskc.ir.circuit import Circuit
from maskc.ir.modular import WorkArea
from maskc.ir.words import Cone, Geometry, Layout, SumShape
from maskc.machine.architectures import AARCH32
from maskc.options import Options
from maskc.security.gadgets.evidence import REPORTED_BASES
from maskc.security.schemes import Design
from maskc.security.storage import GENERIC, MODELS, covered
from maskc.support.documents import Natural, Structure, one_of

_Basis = Annotated[str, one_of(REPORTED_BASES)]


PORT_FUNCTIONS = ENCODE, DECODE, FROM_SHARES, TO_SHARES, WIPE = (
    *("encode", "decode", "from_shares", "to_shares", "wipe"),
)


class Claim(Structure):
    order: Natural
    model: str
    basis: _Basis
    transition_order: Natural
    transition_model: list[str]
    transition_basis: _Basis
    chain_limit: Annotated[Natural, BeforeValidator(lambda limit: 0 if limit is None else limit)]


@dataclass(frozen=True)
class CFunction:
    """A C function in the assembly (an export, or a port's refresh), with its reported costs."""

    name: str
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    is_refresh: bool
    instructions: int
    random_bytes: int
    stack_bytes: int
    and_gadgets: int = 0
    sech_gadgets: int = 0


@dataclass(frozen=True, kw_only=True)
class PortFunction(CFunction):
    """A port's function other than its refresh. It writes one object, and may read another."""

    port: str
    kind: str
    """One of `PORT_FUNCTIONS`."""
    word_bits: int
    """The width of the registers that it works in."""
    misalignment: int = 0
    """Of the byte string, in the run in hand."""


@dataclass(frozen=True)
class StoredBuild:
    name: str
    files: Mapping[str, str]
    """The text of the C and assembly files, by name."""
    options: Options
    design: Design
    claim: Claim
    circuit: Circuit
    geometry: Geometry
    layouts: dict[str, Layout]
    functions: list[CFunction]
    port_functions: list[PortFunction]
    """Those in the assembly. In a folder of the first release, encode and decode are C."""
    max_request_words: int
    cones: dict[str, list[Cone]]
    """For each export, the hints on where the compiler has simplified the source's gates."""
    sums: dict[str, dict[int, SumShape]]
    """For each export, the hints on how its sums are computed."""
    limbs: dict[int, int]
    """For each degree of field, the hint on how many bits the code splits a product down to."""
    work_areas: dict[str, WorkArea]
    """For the symbol of each operation on residues, the hint on what it is and where it works."""
    build_id: str | None
    """None in a folder of the first release, which promised nothing of veneers, of r9 in
    `refill`, of a NULL `rng`, or of one object as two inputs."""

    @property
    def claims_hardening(self) -> bool:
        """Whether the order claimed against transitions is above half that against values."""
        return self.claim.transition_order > self.design.order // 2

    @cached_property
    def storage(self) -> tuple[str, ...]:
        """The storage that verdicts cover: the target's default model, and any more claimed."""
        model = MODELS[self.options.target]
        claimed = self.claim.transition_model
        return tuple(kind for kind in model.strict if kind in model.default or kind in claimed)

    @cached_property
    def required(self) -> tuple[str, ...]:
        """The storage in which code must not leak. Other leaks are only listed."""
        claimed = self.claim.transition_model if self.claims_hardening else []
        return tuple(kind for kind in self.storage if kind in claimed)

    @cached_property
    def not_yet_hardened(self) -> tuple[str, ...]:
        """The storage that the build leaves out, and that a new one with its options covers."""
        today = covered(self.options.target, self.options.harden) if self.claims_hardening else ()
        return tuple(kind for kind in today if kind not in self.required)

    def older_model_note(self, state: str) -> str:
        """`state` says what is known of the storage that is not yet hardened."""
        return (
            f"This build is hardened only in an older model: {', '.join(self.required)}. In "
            f"{', '.join(self.not_yet_hardened)}, which today's model adds, it {state}. "
            "Compile it again to have those covered."
        )

    @cached_property
    def left_clean(self) -> tuple[str, ...]:
        """The storage in which no function may leave a secret."""
        hardened = covered(self.options.target, self.options.harden)
        return tuple(kind for kind in hardened if kind in GENERIC or kind in self.required)

    @property
    def reserved(self) -> int | None:
        """The register that no function may write."""
        return AARCH32.platform_register if self.options.reserve == "r9" else None

    @cached_property
    def passes(self) -> int:
        return self.geometry.passes(self.options.blocks)

    @cached_property
    def occupancy(self) -> dict[str, list[int]]:
        return {port: self.geometry.occupancy(layout) for port, layout in self.layouts.items()}

    def words(self, port: str) -> int:
        """How many words a port has in one pass."""
        return len(self.occupancy[port])

    def registers(self, port: str) -> int:
        """How many registers one word of a port takes."""
        return self.design.registers if self.circuit.ports[port].secret else 1

    def places(self, port: str, block: int) -> list[tuple[int, int]]:
        """For each bit of one block of a port: its word, counted through all passes, and bit."""
        slots, lanes = self.geometry.slots, self.geometry.lanes
        first = block // lanes * self.words(port)
        return [(first + p // slots, p % slots * lanes + block % lanes) for p in self.layouts[port]]

    def as_words(self, port: str, bits: Sequence[int]) -> list[int]:
        """The unmasked value of each word of a port, given the bits of all its blocks."""
        words = [0] * (self.passes * self.words(port))
        blocks = range(len(bits) // len(self.layouts[port]))
        places = (place for block in blocks for place in self.places(port, block))
        for (word, place), bit in zip(places, bits, strict=True):
            words[word] |= bit << place
        return words

    def object_bytes(self, port: str) -> int:
        register = self.geometry.register
        registers = self.passes * self.words(port) * self.registers(port)
        return register.aligned(registers * register.bytes)
