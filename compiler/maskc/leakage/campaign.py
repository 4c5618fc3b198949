"""A campaign: a set of traces, with all that is known of where they come from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from maskc.leakage.bounds import Encoding, Operations
from maskc.leakage.screening.findings import Findings
from maskc.leakage.traces import Traces


class SampleOrigin(NamedTuple):
    """The instruction that a simulated sample belongs to."""

    file: str
    line: int
    instruction: str
    source: str | None
    """The place in the circuit, as FILE:LINE."""
    source_text: str | None
    storage: list[str]


@dataclass(kw_only=True)
class Campaign:
    name: str
    traces: Traces
    window: range
    claimed_order: int
    """A leak at or below this order fails the evaluation."""
    setup: dict[str, object]
    """What a reader needs to know to repeat it."""
    notes: list[str] = field(default_factory=list)
    untested: str | None = None
    """A sentence on what this campaign leaves untested, shown beside a pass."""
    findings: Findings | None = None
    """What the screening of measured traces has found."""
    locate: Callable[[int], SampleOrigin] | None = None
    """Gives the instruction behind a sample. Only simulations have it."""
    control: Traces | None = None
    """The same simulation with the masks off, which must leak."""
    unmasked: bool = False
    """Whether no mask is in use. The traces are then their own control, and must leak."""
    unaveraged: Traces | None = None
    """The single measurements, if `traces` are means of several."""
    snr: float | None = None
    """The SNR that the bounds assume. If it is None, they take the regression's estimate."""
    encoding: Encoding | None = None
    operations: Operations | None = None
    weakened_by: str | None = None
    """The options that make the traces leak at a lower order than the bounds assume."""

    @property
    def simulated(self) -> bool:
        return self.locate is not None
