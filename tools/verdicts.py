"""Regenerate the tables of checked verdicts and transition probes, and that in docs/security.md."""

import json
import re
import time
from itertools import groupby
from pathlib import Path

from maskc.options import SHARE_COUNTS
from maskc.security.gadgets import evidence, transition_probes
from maskc.security.gadgets.catalogue import GADGETS, Gadget
from maskc.security.gadgets.checker.properties import PROPERTIES, check_gadget
from maskc.security.gadgets.trace import wires_of
from maskc.security.gadgets.transition_probes import TransitionProbes
from maskc.security.schemes import candidates, sound_designs
from maskc.support.errors import MaskcError
from order_search import search_order, search_pairs

PAGE = Path(__file__).parents[1] / "docs" / "security.md"
ORDERED = ("isw", "pini", "g4", "g4f")
"""The gadgets whose operations are put in a searched order, which takes minutes for each."""
POLICIES = ("auto", "every", "typed", "tight")
MOST_IF_MULTIPLIED = 4
"""The most shares with a verdict if randoms enter products, where checks are slow."""


def tabulated_shares(gadget: Gadget) -> list[int]:
    def affordable(shares: int) -> bool:
        wires = wires_of(gadget, shares)
        return shares <= MOST_IF_MULTIPLIED or wires.is_additive

    return [d for d in gadget.shares if 2 <= d <= evidence.MOST_SHARES and affordable(d)]


def compute_row(gadget: Gadget, shares: int) -> dict[str, bool | str | None]:
    wires = wires_of(gadget, shares)
    verdicts = check_gadget(wires, [name for name in PROPERTIES if name != "probing"])
    return {"wires": wires.fingerprint} | {name: found.holds for name, found in verdicts.items()}


def verdict_table() -> str:
    rows = []
    for gadget in GADGETS.values():
        for shares in tabulated_shares(gadget):
            started = time.perf_counter()
            row = compute_row(gadget, shares)
            print(f"{gadget.name} at {shares} shares: {time.perf_counter() - started:.1f} s")
            rows.append(f'"{gadget.name} {shares}": {json.dumps(row)}')
    return "{\n" + ",\n".join(rows) + "\n}\n"


def tabulated() -> list[TransitionProbes]:
    """The gadgets that have a row in the table of transition probes."""
    designs = (
        design for design in sound_designs() if 1 < design.shares <= transition_probes.MOST_SHARES
    )
    every = (d.transition_probes(gadget) for d in designs for gadget in (d.product, d.refresh))
    return [each for each in dict.fromkeys(every) if each.checkable]


def transition_probe_row(probes: TransitionProbes) -> dict[str, object]:
    if probes.netlist.gadget.name not in ORDERED:
        return search_pairs(probes)
    found = search_order(probes)
    return search_pairs(probes, found.pairs) | {"order": found.order}


def transition_probe_table() -> str:
    rows = []
    for probes in tabulated():
        started = time.perf_counter()
        rows.append(f'"{probes.key}": {json.dumps(transition_probe_row(probes))}')
        print(f"transition probes, {probes.key}: {time.perf_counter() - started:.1f} s", flush=True)
    return "{\n" + ",\n".join(rows) + "\n}\n"


def _cell(scheme: str, shares: int, policy: str) -> str:
    try:
        first = candidates(scheme, shares, policy)[0]
    except MaskcError:
        return "refused"
    return f"{first.basis} ({first.policy})" if policy == "auto" else first.basis


def basis_table() -> str:
    lines = [f"|Scheme|Shares|{'|'.join(f'`{p}`' for p in POLICIES)}|", "|---" * 6 + "|"]
    for scheme, counts in SHARE_COUNTS.items():
        rows = {d: [_cell(scheme, d, policy) for policy in POLICIES] for d in counts if d > 1}
        for cells, group in groupby(rows, rows.__getitem__):
            shares = list(group)
            text = f"{shares[0]} to {shares[-1]}" if len(shares) > 5 else str(shares)[1:-1]
            lines.append(f"|`{scheme}`|{text}|{'|'.join(cells)}|")
    return "".join(f"{line}\n" for line in lines)


if __name__ == "__main__":
    evidence.TABLE.write_text(verdict_table(), encoding="ascii")
    transition_probes.TABLE.write_text(transition_probe_table(), encoding="ascii")
    page = PAGE.read_text(encoding="utf-8")
    page = re.sub(r"\|Scheme\|Shares\|`auto`.*\n(\|.*\n)*", basis_table(), page)
    PAGE.write_text(page, encoding="utf-8")
