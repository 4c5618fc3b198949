"""Derive a build's security claim again, and compare the report's with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf

from maskc.machine.stored_build import Claim, StoredBuild
from maskc.machine.symbolic.transitions import StorageUse
from maskc.security.claim import Guarantee, security_claim, transition_basis
from maskc.security.gadgets.evidence import REPORTED_BASES
from maskc.security.storage import HAMMING_DISTANCE, MODELS
from maskc.verify.transitions.verdicts import SECURE


class Derived(Guarantee):
    leakage: str


def derive(
    build: StoredBuild,
    masked: bool,
    chain_limit: int,
    verdicts: Iterable[dict[int, str]],
    upheld: Claim | None,
    storage_use: StorageUse,
) -> Derived:
    """Derive the claim from the other checks. `masked` says that the masking check passed.

    The verdicts cover all storage. The report's claim may cover less, and counts if it is `upheld`.
    """
    design = build.design if masked else None
    known = security_claim(design, build.options) if design else None
    order = known["order"] if known else 0
    secure = (sum(verdict == SECURE for verdict in each.values()) for each in verdicts)
    transition_order = min(order, *secure)
    storage = list(build.storage)
    if upheld and transition_order < upheld.transition_order <= order:
        transition_order = upheld.transition_order
        storage = [kind for kind in build.storage if kind in upheld.transition_model]
    if transition_order > order // 2:
        storage = [kind for kind in storage if kind not in storage_use.left_dirty]
    by_rule = not storage_use.back_to_back.isdisjoint(storage)
    basis = transition_basis(design, transition_order, storage, by_rule) if design else "none"
    return Derived(
        order=order,
        model=known["model"] if known else "none",
        basis=known["basis"] if known else "none",
        chain_limit=chain_limit or None,
        transition_order=transition_order,
        transition_model=storage,
        transition_basis=basis,
        leakage=HAMMING_DISTANCE,
    )


def overstatements(build: StoredBuild, derived: Derived, storage_use: StorageUse) -> Iterator[str]:
    """A message for each way in which the report claims more than has been derived."""
    claim, design = build.claim, build.design
    if build.claims_hardening:
        for kind in filter(storage_use.left_dirty.__contains__, claim.transition_model):
            yield f"the report's claim covers the {kind}, but a function leaves a secret there"
    by_rule = not storage_use.back_to_back.isdisjoint(claim.transition_model)
    rests_on = transition_basis(design, claim.transition_order, claim.transition_model, by_rule)
    for said, found in _excesses(build, derived, rests_on):
        yield f"the report claims {said}; the code shows {found}"


def _excesses(build: StoredBuild, derived: Derived, rests_on: str) -> Iterator[tuple[str, str]]:
    """What is claimed, and what is found. The order against transitions is judged apart."""
    claim, known = build.claim, MODELS[build.options.target].strict
    order = derived["order"]
    weakness = REPORTED_BASES.index
    if claim.order > order:
        yield f"order {claim.order}", f"order {order}"
    if claim.model not in (derived["model"], "none"):
        yield f"the {claim.model} model", f"the model '{derived['model']}'"
    if weakness(claim.basis) < weakness(derived["basis"]):
        yield f"the basis '{claim.basis}'", f"'{derived['basis']}'"
    if claim.transition_order and weakness(claim.transition_basis) < weakness(rests_on):
        yield f"the basis '{claim.transition_basis}' against transitions", f"'{rests_on}'"
    if claim.transition_order > order:
        yield f"order {claim.transition_order} against transitions", f"{order} even against values"
    if claim.transition_order and not claim.transition_model:
        yield "an order against transitions", "none, since the report names no storage"
    if unknown := [kind for kind in claim.transition_model if kind not in known]:
        yield f"to cover {', '.join(unknown)}", "no such storage in its model"
    if claim.order and (claim.chain_limit or inf) > (derived["chain_limit"] or inf):
        chains = f"chains of {claim.chain_limit or 'any number of'} calls"
        yield chains, f"chains of {derived['chain_limit']}"
