"""What `maskc verify` has found."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from maskc.machine.objections import PASSED, STATUSES, UNFINISHED, Location, Objection

VALUES = "values"
"""What a verdict is against, if not against transitions."""
AS_CLAIMED = "transitions_as_claimed"
"""A further key of `first_order`, for a build that claims less storage than the model has."""


@dataclass
class Checks:
    """The outcome of some checks. One with neither a pass nor an objection is unfinished."""

    passed: set[str] = field(default_factory=set)
    objections: list[Objection] = field(default_factory=list)

    def status(self, check: str) -> str:
        own = [objection.status for objection in self.objections if objection.check == check]
        return max(own, key=STATUSES.index, default=PASSED if check in self.passed else UNFINISHED)

    @contextmanager
    def checking(self, *checks: str) -> Iterator[None]:
        """Run a block as these checks. They pass unless it raises an objection, which is kept."""
        try:
            yield
            self.passed.update(checks)
        except Objection as objection:
            self.objections.append(objection.with_traceback(None))


@dataclass(frozen=True)
class Finding:
    check: str
    status: str
    function: str
    message: str
    locations: tuple[Location, ...] = ()
    shares: tuple[int, ...] = ()
    """The indices of the shares that meet."""
    witness: dict[str, object] | None = None
    """Two inputs that a probe tells apart."""
    address: int | None = None
    """In the user's image."""


@dataclass
class Verification:
    """The result for one build."""

    name: str
    checks: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each C function, the status of each check that applies to it."""
    findings: list[Finding] = field(default_factory=list)
    """Why checks did not pass."""
    security: dict[str, object] = field(default_factory=dict)
    """The claim, as derived from the machine code."""
    transitions: dict[str, dict[int, str]] = field(default_factory=dict)
    """For each C function and order: secure, leaks, may leak or unchecked."""
    leaks: list[Finding] = field(default_factory=list)
    """Transitions that leak or may, beyond what the build claims."""
    first_order: dict[str, dict[str, str]] = field(default_factory=dict)
    """At 2 shares, the verdicts of the proof that knows no gadget: on values and on transitions."""
    in_todays_model: str | None = None
    """Of a build that was hardened in an older model: its worst verdict now, unless `secure`."""
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        found = (status for checks in self.checks.values() for status in checks.values())
        return max(found, key=STATUSES.index, default=UNFINISHED)

    @property
    def passed(self) -> bool:
        return self.status == PASSED
