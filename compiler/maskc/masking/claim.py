"""The security that a build may claim: never more than its gadgets and its composition give."""

from __future__ import annotations

from typing import TypedDict

from maskc.ir.words import Refreshing

_STORAGE = ["registers", "memory", "operand-latches", "result-latch", "load-bus", "store-bus"]
_ASSUMPTIONS = [
    "A probe sees one whole value that a register or a word of memory holds.",
    "Probes are counted over all calls that use one sharing of a key or of any other port. "
    "Refreshing a stored key limits how long one sharing is exposed; nothing is claimed against "
    "an attacker who places this many probes in every call.",
    "The random words are uniform, independent and unknown to the attacker.",
    "Each secret input was encoded or refreshed, was made by an export of this build under the "
    "same port name, or came through from_shares as a uniform sharing independent of all others. "
    "Two inputs of one call are never the same sharing.",
    "Encode and decode handle clear bytes, and are outside the claim. from_shares and to_shares "
    "are C, so what they leak depends on the C compiler.",
    "Glitches, coupling between wires and faults are not modelled, and nothing was measured on "
    "hardware.",
]


class Security(TypedDict):
    order: int
    model: str
    basis: str
    transition_order: int
    transition_model: list[str]
    assumptions: list[str]


def security_claim(shares: int, refreshing: Refreshing) -> Security:
    """ISW's AND and refresh are proved SNI and free SNI, which is what both policies ask for."""
    if refreshing.policy == "none":
        why = (
            "One share is no masking." if shares == 1 else "Without refreshes, nothing is claimed."
        )
        order, model, basis, assumptions = 0, "none", "none", [why]
    else:
        order, model, basis = shares - 1, "register-probing", "proved"
        assumptions = [*_ASSUMPTIONS, *refreshing.limits]
    # A transition tells no more than probes on its old and new value (Balasch et al. 2014).
    transitions = order // 2
    return Security(
        order=order,
        model=model,
        basis=basis,
        transition_order=transitions,
        transition_model=list(_STORAGE) if transitions else [],
        assumptions=assumptions,
    )
