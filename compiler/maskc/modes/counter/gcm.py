"""What GCM adds to CTR: its limits, a second build for GHASH, and the claim for both builds."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import NamedTuple

from maskc.choices import compile_circuit
from maskc.frontend.load import load_circuit
from maskc.options import Options
from maskc.output.build import Build
from maskc.security.claim import MODELS, Security
from maskc.security.gadgets.evidence import BASES
from maskc.support.errors import CheckError

GHASH = "ghash"
"""The name of the second build ends with this."""


class Limits(NamedTuple):
    """The lengths that GCM allows, after section 5.2.1 of SP 800-38D."""

    iv_bytes: int = 12
    """An IV of any other length is hashed first."""
    min_tag_bytes: int = 12
    """Tags of 4 and 8 bytes need limits on a key's whole life, which a context cannot keep."""
    max_text_bytes: int = 2**36 - 32
    max_aad_bytes: int = 2**61 - 1
    max_iv_bytes: int = 2**61 - 1


GCM_LIMITS = Limits()


def compile_ghash(name: str, options: Options) -> Build:
    """Compile all that depends on the hash key H.

    Its ports hold all the cipher's blocks, so that no C code has to rearrange shares.
    """
    circuit = load_circuit("gcm", define={"BLOCKS": options.blocks})
    own = replace(
        options,
        scheme="isw",
        blocks=1,
        refresh="auto",
        quadratic="refresh",
        mode="none",
        name=f"{name}_{GHASH}",
    )
    build = compile_circuit(circuit, own)
    _check_public_ports_are_bytes(build)
    return build


def _check_public_ports_are_bytes(build: Build) -> None:
    """The C code fills public ports by copying bytes, so their layout must be the plain one."""
    hints = json.loads(build.files[f"{build.name}.hints.json"])
    for name, port in build.circuit.ports.items():
        in_order = hints["lanes"] == 1 and hints["ports"][name] == list(range(port.bits))
        if not (port.secret or in_order):
            raise CheckError(f"the public port '{name}' of {build.name} is not in byte order")


def weakest(first: Security, second: Security, argument: str) -> Security:
    """The claim for two builds that share secrets. `argument` says why they compose."""
    parts = first, second
    for part in parts:
        if not part["order"]:
            return part
    storage = [kind for kind in first["transition_model"] if kind in second["transition_model"]]
    transition_order = min(part["transition_order"] for part in parts) if storage else 0
    transition_bases = [part["transition_basis"] for part in parts]
    return Security(
        order=min(part["order"] for part in parts),
        model=max((part["model"] for part in parts), key=MODELS.index),
        basis=max((part["basis"] for part in parts), key=BASES.index),
        chain_limit=None,
        transition_order=transition_order,
        transition_model=storage if transition_order else [],
        transition_basis=max(transition_bases, key=BASES.index) if transition_order else "none",
        assumptions=list(dict.fromkeys([*first["assumptions"], *second["assumptions"], argument])),
    )
