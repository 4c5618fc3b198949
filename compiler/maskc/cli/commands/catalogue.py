"""`maskc list`."""

from __future__ import annotations

import json

from maskc.cli.outcome import Outcome
from maskc.options import CHOICES, describe_counts
from maskc.security.gadgets.catalogue import GADGETS
from maskc.support import resources


def list_command() -> Outcome:
    circuits, lines = json.loads(resources.catalogue_file().read_bytes()), ["Circuits"]
    for name, circuit in circuits.items():
        lines.append(f"  {name}: {circuit['description']}")
        for export, ports in circuit["exports"].items():
            lines.append(f"    {export}({_typed(ports['inputs'])}) -> ({_typed(ports['outputs'])})")
    for option, values in CHOICES.items():
        lines += ["", f"--{option}", *(f"  {value}: {text}" for value, text in values.items())]
    lines += ["", "Gadgets, with the share counts that they take"]
    gadgets = {}
    for name, gadget in GADGETS.items():
        gadgets[name] = {"description": gadget.summary, "shares": list(gadget.shares)}
        lines.append(f"  {name} ({describe_counts(gadget.shares)}): {gadget.summary}")
    return Outcome({"circuits": circuits, "options": CHOICES, "gadgets": gadgets}, "\n".join(lines))


def _typed(ports: dict[str, str]) -> str:
    return ", ".join(f"{name}: {type_name}" for name, type_name in ports.items())
