"""Compile one candidate, and keep what a comparison needs. This runs in a worker."""

from __future__ import annotations

import hashlib
import pickle
import re
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from maskc.choices import compile_circuit
from maskc.ir.circuit import Circuit
from maskc.options import Options, order_of
from maskc.output.report import ExportReport, Report
from maskc.security.claim import Security
from maskc.support.deep_stack import deep_stack
from maskc.support.errors import CheckError, MaskcError, SourceError


class Costs(NamedTuple):
    """What candidates are compared by. The first two are from bytes to bytes."""

    cost_per_block: Fraction
    random_bytes_per_block: Fraction
    flash_bytes: int
    stack_bytes: int


@dataclass(frozen=True)
class Trial:
    options: Options
    report: Report
    entry: str
    code_digest: str

    @property
    def export(self) -> ExportReport:
        return self.report["exports"][self.entry]

    @property
    def security(self) -> Security:
        return self.report["security"]

    @property
    def costs(self) -> Costs:
        total = self.export["total"]
        return Costs(
            Fraction(total["cost"], self.options.blocks),
            Fraction(total["random_bytes"], self.options.blocks),
            self.report["flash_bytes"],
            self.export["stack_bytes"],
        )


class Refusal(NamedTuple):
    options: Options
    reason: str


def pickled(circuit: Circuit) -> bytes:
    """Pickle once for all candidates, on a stack that is deep enough for nested scopes."""
    with deep_stack():
        return pickle.dumps(circuit)


def try_candidate(circuit: bytes, options: Options, entry: str) -> Trial | Refusal:
    """All exports are compiled, since they share layouts and the analysis of refreshes."""
    try:
        build = compile_circuit(pickle.loads(circuit), options)
    except SourceError:
        raise
    except MaskcError as error:
        return Refusal(options, error.message)
    except CheckError as error:
        raise CheckError(f"with {candidate_arguments(options)}: {error}") from None
    # The report has the last word on the order, whatever the share count promised.
    wanted = order_of(options.scheme, options.shares)
    if (found := build.report["security"]["order"]) < wanted:
        return Refusal(options, f"its report claims order {found}, not {wanted}")
    digest = code_digest(build.files[f"{build.name}_kernel.S"])
    return Trial(options, build.report, entry, digest)


def candidate_arguments(options: Options) -> str:
    """The options in which candidates differ."""
    policy = "" if options.refresh == "auto" else f" --refresh {options.refresh}"
    return f"--scheme {options.scheme} --shares {options.shares} --blocks {options.blocks}{policy}"


def code_digest(assembly: str) -> str:
    """A hash of the code without its comments, which name the scheme and the refresh policy."""
    words = re.sub(r"/\*.*?\*/", " ", assembly, flags=re.DOTALL).split()
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
