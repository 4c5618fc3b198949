"""`maskc gadget`."""

from __future__ import annotations

from maskc.cli.outcome import Outcome
from maskc.options import SHARE_COUNTS, check_share_count
from maskc.security.gadgets.catalogue import GADGETS, Gadget
from maskc.security.gadgets.checker.properties import PROPERTIES, Verdict, check_gadget
from maskc.security.gadgets.evidence import proved
from maskc.security.gadgets.trace import wires_of
from maskc.security.schemes import SCHEMES
from maskc.support.errors import MaskcError, plural, suggest


def gadget_command(name: str, wanted: int | None, seconds: float) -> Outcome:
    gadget, shares = _look_up(name, wanted)
    wires = wires_of(gadget, shares)
    verdicts = check_gadget(wires, seconds=seconds)
    probing = verdicts["probing"]
    order = None
    if probing.holds is not None:
        order = shares - 1 if probing.holds else len(probing.witness) - 1
    lines = [
        f"{gadget.name}, {plural(shares, 'share')}: {gadget.summary}",
        f"cost, in values as wide as a share: {wires.randoms} random, {wires.ands} AND, "
        f"{wires.xors} XOR",
    ]
    for key, verdict in verdicts.items():
        lines += _describe(key, verdict, key in proved(gadget, shares))
    if order is not None:
        lines.append(f"probing order: {order}")
    data = {
        "gadget": gadget.name,
        "shares": shares,
        "cost": {"randoms": wires.randoms, "ands": wires.ands, "xors": wires.xors},
        **{key: verdict.holds for key, verdict in verdicts.items()},
        "order": order,
        "witnesses": {key: v.witness for key, v in verdicts.items() if v.holds is False},
        "proved": proved(gadget, shares),
    }
    return Outcome(data, "\n".join(lines))


def _look_up(name: str, wanted: int | None) -> tuple[Gadget, int]:
    """The name of a scheme selects the AND gadget that it uses under `--refresh every`."""
    if name not in GADGETS and name not in SCHEMES:
        hint = suggest(name, [*GADGETS, *SCHEMES], "`maskc list` shows the gadgets")
        raise MaskcError(f"there is no gadget named '{name}'", hint)
    if name == "pool":
        raise MaskcError("pool has no gadget", "each build is proved whole: see `maskc verify`")
    allowed = GADGETS[name].shares if name in GADGETS else SHARE_COUNTS[name]
    shares = next(count for count in allowed if count > 1) if wanted is None else wanted
    check_share_count(f"'{name}'", shares, allowed)
    return GADGETS.get(name) or GADGETS[SCHEMES[name].product.format(d=shares)], shares


def _describe(key: str, verdict: Verdict, proved: bool) -> list[str]:
    label = f"{PROPERTIES[key]}:".ljust(13)
    if verdict.holds is None:
        known = "; there is a published proof" if proved else ""
        return [f"{label}not decided in the time allowed (see --timeout){known}"]
    if verdict.holds:
        return [f"{label}yes"]
    if not verdict.witness:
        return [f"{label}no: its outputs are not uniform even with no probe"]
    heading = f"{label}no, with {plural(len(verdict.witness), 'probe')}:"
    return [heading, *(f"    {probe}" for probe in verdict.witness)]
