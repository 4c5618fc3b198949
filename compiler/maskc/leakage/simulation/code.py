"""What a simulation needs of the code under test: an export, a mode's call or a user's function."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from maskc.hardware.registers import Register
from maskc.leakage.bounds import Encoding, Operations
from maskc.leakage.campaign import SampleOrigin
from maskc.leakage.settings import Simulation, Window
from maskc.leakage.simulation.recording import Recording, Sample
from maskc.leakage.simulation.stimulus import PortValues
from maskc.machine.objections import Location, Objection, Where
from maskc.machine.stored_build import Claim
from maskc.support.errors import MaskcError


class Classes(NamedTuple):
    ports: dict[str, PortValues]
    varied: list[str]
    fixed: dict[str, bytes]


class Code(ABC):
    name: str
    target: str
    shares: int
    register: Register
    claim: Claim

    @abstractmethod
    def classes(self, simulation: Simulation) -> Classes:
        """The inputs of the fixed class, and what varies in the random one."""

    @abstractmethod
    def record(self, storage: Collection[str] | None, window: Window | None) -> Recording: ...

    @abstractmethod
    def setup(self) -> dict[str, object]: ...

    @abstractmethod
    def notes(self) -> list[str]: ...

    @abstractmethod
    def _locate(self, where: Where) -> Location: ...

    def operations(self, recording: Recording) -> Operations | None:
        """None if the code is not made of a scheme's gadgets."""
        return None

    def older_model_note(self, storage: Collection[str] | None) -> str | None:
        """A warning, if the code is hardened in less than today's model and this run hides that."""
        return None

    def encoding(self) -> Encoding:
        bits, share_bits = self.register
        return Encoding(self.claim.order + 1, self.register.packed, share_bits, bits)

    def locate(self, sample: Sample) -> SampleOrigin:
        storage = list(dict.fromkeys(change.storage for change in sample.changes))
        return SampleOrigin(*self._locate(sample.where), None, storage)

    @contextmanager
    def _running(self, function: str) -> Iterator[None]:
        try:
            yield
        except Objection as objection:
            place = ""
            if objection.places:
                at = self._locate(objection.places[0])
                place = f" at {f'{at.file}:{at.line}' if at.line else at.source} ({at.instruction})"
            message = f"'{function}' cannot be simulated{place}: {objection.message}"
            raise MaskcError(message, "`maskc verify` tells more") from None
