"""What is known of a gadget: a published proof, a verdict of the checker, or a conjecture."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from maskc.security.gadgets.catalogue import Gadget
from maskc.security.gadgets.netlist import netlist
from maskc.security.gadgets.trace import wires_of
from maskc.support.errors import CheckError

PROVED, CHECKED, CONJECTURED = BASES = ("proved", "checked", "conjectured")
"""Strongest first."""
REPORTED_BASES = (*BASES, "none")
"""The last is that of no claim."""
TABLE = Path(__file__).with_name("verdicts.json")
PROOFS = Path(__file__).with_name("proofs.json")
"""Is edited by hand: a fingerprint goes in once a definition has been compared with its paper."""

MOST_SHARES = 8
"""The most shares in the table."""


def basis(gadget: Gadget, shares: int, name: str) -> str | None:
    """Why the gadget has a property; None if it lacks it, or if nobody knows."""
    holds = verdict(gadget, shares, name)
    if name in proved(gadget, shares) and holds is not False:
        return PROVED
    if holds is not None:
        return CHECKED if holds else None
    if name not in gadget.conjectured:
        return None
    # A conjecture is about the definition that has passed with fewer shares.
    return CONJECTURED if verdict(gadget, MOST_SHARES, name) else None


def proved(gadget: Gadget, shares: int) -> tuple[str, ...]:
    """The properties with a published proof, if the gadget has exactly the wires of that proof."""
    if not gadget.proved:
        return ()
    pinned = read_table(PROOFS).get(gadget.name, {}).get("wires", {}).get(str(shares))
    return gadget.proved if pinned == netlist(gadget, shares).fingerprint else ()


def require_proof(gadget: Gadget, shares: int) -> None:
    """Raise unless a proof covers the gadget. This is for those that the checker cannot judge."""
    if not proved(gadget, shares):
        raise CheckError(f"the gadget '{gadget.name}' has other wires than its proof is about")


def verdict(gadget: Gadget, shares: int, name: str) -> bool | None:
    """The checker's recorded verdict on a property, or None if the table has no such row."""
    row = read_table(TABLE).get(f"{gadget.name} {shares}")
    if row is None:
        return None
    if row["wires"] != wires_of(gadget, shares).fingerprint:
        raise CheckError(f"the gadget '{gadget.name}' has changed since `make verdicts` was run")
    return bool(row[name])


@cache
def read_table(path: Path) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = json.loads(path.read_bytes())
    return rows
