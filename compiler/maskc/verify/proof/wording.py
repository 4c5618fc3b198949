"""A leak, in words."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from maskc.machine.objections import PLACES
from maskc.support.errors import plural
from maskc.verify.proof.subject import Case, Leak

AsBytes = Callable[[str, Sequence[int]], bytes]
"""Gives the bytes of an input from its unmasked words."""
_LONGEST_SHOWN = 32


def describe(leak: Leak, as_bytes: AsBytes) -> str:
    places = dict.fromkeys(PLACES[probe.storage] for probe in leak.probes)
    probes = f"{plural(len(leak.probes), 'probe')} on {', and on '.join(places)}"
    if leak.witness is None:
        return f"a secret may show to {probes}"
    first, second = (f"{c.chance} if {_inputs(c, as_bytes)}" for c in leak.witness.cases)
    owners = [f" of probe {n}" * (len(leak.probes) > 1) for n in range(1, len(leak.probes) + 1)]
    seen = zip(leak.witness.bits, owners, strict=True)
    bits = " ^ ".join(f"bit {bit}{owner}" for each, owner in seen for bit in each)
    return f"a secret shows to {probes}: {bits} is set with chance {first}, but {second}"


def witness_data(leak: Leak, as_bytes: AsBytes) -> dict[str, object] | None:
    if leak.witness is None:
        return None
    cases = [
        {"inputs": _in_hex(case, as_bytes), "chance": float(case.chance)}
        for case in leak.witness.cases
    ]
    return {"bits": leak.witness.bits, "cases": cases}


def _in_hex(case: Case, as_bytes: AsBytes) -> dict[str, str]:
    return {name: as_bytes(name, words).hex() for name, words in case.inputs.items()}


def _inputs(case: Case, as_bytes: AsBytes) -> str:
    values = _in_hex(case, as_bytes).items()
    cut = ((n, v if len(v) <= _LONGEST_SHOWN else v[:_LONGEST_SHOWN] + "...") for n, v in values)
    return " ".join(f"{name}={value}" for name, value in cut)
