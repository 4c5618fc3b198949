"""The security that a build may claim: never more than its gadgets and its composition give."""

from __future__ import annotations

from typing import TypedDict

from maskc.options import Options
from maskc.security.gadgets.evidence import BASES, CHECKED, CONJECTURED
from maskc.security.schemes import Design
from maskc.security.storage import MODELS as LEAKAGE_MODELS
from maskc.security.storage import PRECHARGED, covered

MODELS = REGISTER_PROBING, BOUNDED_MOMENT = "register-probing", "bounded-moment"
"""An order against register probes also holds for bounded moments (Barthe et al. 2017)."""
_MEANINGS = {
    REGISTER_PROBING: "A probe sees one whole value that a register or a word of memory holds.",
    BOUNDED_MOMENT: "All shares lie in one register, so one probe on a register reveals the "
    "secret. The order is that of the lowest statistical moment that leaks, less one, and holds "
    "only if the shares' lanes leak independently and their leakage adds up. Cortex-M0 and M3 "
    "cores have been measured to break this (Gao et al. 2020), and a Cortex-A8 to leak at the "
    "third order with four shares (Gregoire et al. 2018).",
}
_HALVES = (
    "Where one instruction works on two D registers, a probe is taken to see one share's lane in "
    "both. Two that only lie in one Q register count as separate lanes."
)
_BILINEAR = (
    "One gadget serves a whole bilinear map, with random words only for its results. That its "
    "properties carry over from the AND, for which they are checked, is maskc's own argument."
)
_REVEALS = (
    "The attacker is given every value that the circuit reveals; the exports' `reveals` list them. "
    "Probes tell nothing beyond those. Whether they are safe to give is for the circuit's author."
)
_RESIDUES = (
    "Each arithmetic share that from_shares is given is below the modulus. The conversions are "
    "those that Bronchain and Cassiers (2022) proved; that they stay PINI with zero shares left "
    "out is maskc's own argument, checked by exhaustive probing for small moduli."
)
_ASSUMPTIONS = [
    "Probes are counted over all calls that use one sharing of a key or of any other port. "
    "Refreshing a stored key limits how long one sharing is exposed; nothing is claimed against "
    "an attacker who places this many probes in every call.",
    "The random words are uniform, independent and unknown to the attacker.",
    "Each secret input was encoded or refreshed, was made by an export of this build under the "
    "same port name, or came through from_shares as a uniform sharing independent of all others. "
    "Two inputs of one call are never the same sharing.",
    "A byte access of from_shares or to_shares is taken to move only that byte. On a core that "
    "moves the whole word, give them strings that start at a multiple of 4 and fill whole words.",
    "Encode and decode handle clear bytes, and are outside the claim.",
    "Glitches, coupling between wires and faults are not modelled, and nothing was measured on "
    "hardware.",
]
_GATHERED = (
    "to_shares gathers bits of several words in one byte, and results of an AND that is only NI "
    "may be related. So a port that an export has made is refreshed before it goes to to_shares."
)
_GENERATOR = (
    "The generator's own registers and its bus are not probed. The kernel notices one that is "
    "stopped, flags an error or repeats a word, but no bias. That test puts the XOR of two "
    "successive words in no register or flag, but in the latches."
)
_AROUND = (
    "An output object holds an earlier value of its port, or nothing that is related to a secret. "
    "What an interrupt does with the registers is not modelled."
)
_RULE = (
    "A transition is the XOR of the old and the new contents of the storage that "
    "transition_model lists. A real core may have more. That those which remain keep the "
    "order is maskc's own, unpublished argument, with the gadget checker's verdicts."
)
_PRECHARGE = (
    "Only registers, memory and the load and store buses are cleared (Agosta et al. 2016). "
    "Shares still meet in the pipeline's latches, where only half the order is left."
)


class Guarantee(TypedDict):
    order: int
    model: str
    basis: str
    chain_limit: int | None
    """The most chained calls that the claim covers. A compile gives None, for any number; the
    verifier may derive a limit for an older or an edited build."""
    transition_order: int
    transition_model: list[str]
    transition_basis: str


class Security(Guarantee):
    assumptions: list[str]


def security_claim(design: Design, options: Options) -> Security:
    hardened, leakage = covered(options.target, options.harden), LEAKAGE_MODELS[options.target]
    if design.policy == "none":
        masked = design.shares > 1
        why = "Without refreshes, nothing is claimed." if masked else "One share is no masking."
        model, assumptions = "none", [why]
    else:
        model = BOUNDED_MOMENT if design.packed else REGISTER_PROBING
        assumptions = [_MEANINGS[model]]
        if design.bilinear:
            assumptions.append(_BILINEAR)
        if design.reveals:
            assumptions.append(_REVEALS)
        if design.residues:
            assumptions.append(_RESIDUES)
        if design.register.half:
            assumptions.append(_HALVES)
        assumptions += _conjectures(design) + _own_arguments(design) + _ASSUMPTIONS
        if options.generator:
            assumptions.append(_GENERATOR)
        if design.of_product == ("ni",) and design.shares > 2:
            assumptions.append(_GATHERED)
        assumptions += _hardening(options.harden, leakage.evidence)
    # A transition tells no more than probes on its old and new value (Balasch et al. 2014).
    transitions = design.order if hardened else design.order // 2
    storage = list(hardened or leakage.default) if transitions else []
    return Security(
        order=design.order,
        model=model,
        basis=design.basis,
        chain_limit=None,
        transition_order=transitions,
        transition_model=storage,
        transition_basis=transition_basis(design, transitions, storage),
        assumptions=assumptions,
    )


def transition_basis(design: Design, order: int, storage: list[str], direct: bool = False) -> str:
    """The basis of the claim against transitions.

    That half the order survives, and that precharge keeps all of it, are published lemmas. Anything
    more rests on maskc's own rule, and is at best `checked`. `direct` says that one secret value
    follows another in some storage, with nothing public between them.
    """
    if not order:
        return "none"
    by_rule = order > design.order // 2 and (direct or not set(storage) <= set(PRECHARGED))
    return max(design.basis, CHECKED, key=BASES.index) if by_rule else design.basis


def _hardening(harden: str, evidence: str) -> list[str]:
    if harden == "none":
        return []
    if harden == "precharge":
        return [_PRECHARGE, _AROUND]
    return [_RULE, evidence, _AROUND]


def _own_arguments(design: Design) -> list[str]:
    """The steps of the reasoning that are maskc's own, and in no publication."""
    if design.is_pooled:
        return [
            "Masks are sums of a few words that each call draws. That no single probe tells "
            "anything is checked for each build by maskc's own, unpublished method. Each mask is "
            "handled up to `mask_uses` times in a call, so attacks of second order need fewer "
            "traces than against isw."
        ]
    if "paired_pini" in design.of_product:
        return [
            "That threshold ANDs compose is maskc's own, unpublished use of the PINI argument, "
            "with two share indices for each probe."
        ]
    if design.policy in ("tight", "typed") and "pini" not in design.of_product:
        return [
            "The published composition rule is for one call of a circuit with no public input. "
            "Its extension to public operands, to ports that exports make, and to exports that "
            "refreshes set apart is maskc's own, unpublished argument."
        ]
    return []


def _conjectures(design: Design) -> list[str]:
    if design.basis != CONJECTURED:
        return []
    if design.policy == "every":
        return [
            "This is the design of Journault and Standaert. No composition rule covers an AND "
            "that is only NI with one operand refreshed; that it is secure is a conjecture."
        ]
    return [
        f"That '{design.product.name}' is NI and '{design.refresh.name}' is "
        f"{'free ' * design.reveals}SNI at "
        f"{design.shares} shares is a conjecture: it has been checked only for fewer."
    ]
