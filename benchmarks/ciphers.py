"""What the built-in ciphers cost, by target, share count, scheme, hardening and optimisation."""

from itertools import product
from typing import Any

from benchmarks import peers
from benchmarks.peers import Peer
from benchmarks.tables import Costs, Pieces, costs, table

M4 = {"target": "cortex-m4", "blocks": 2}
NEON_GPSS = {"target": "neon", "scheme": "gpss", "blocks": 1}
NEON_ISW = {"target": "neon", "scheme": "isw", "blocks": 8}
BYTES = "Random bytes|Code bytes|Stack bytes"
ABSORBED_BYTES = 128
"""What one call of GHASH's `absorb` takes."""


def aes() -> Pieces:
    return {"m4": _aes_on_m4(), "neon": _aes_on_neon()}


def _aes_on_m4() -> str:
    rivals = {2: peers.SCHWABE, **peers.PLAIN_C}
    rows = []
    for shares in (1, 2, 3, 4, 8, 16, 32):
        hardened, plain = _hardened_and_not(shares=shares, **M4)
        peer = _cells_of(rivals.get(shares))
        rows.append((shares, hardened.cycles, plain.cycles, *peer, *_bytes(hardened)))
    return table(f"Shares|Cycles|Unhardened|Peer's|Peer|{BYTES}", rows)


def _aes_on_neon() -> str:
    builds = [(NEON_GPSS, shares, peer.cycles) for shares, peer in peers.GREGOIRE.items()]
    builds += [(NEON_ISW, shares, None) for shares in (2, 4, 8)]
    rows = []
    for options, shares, peer_cycles in builds:
        hardened, plain = _hardened_and_not(shares=shares, **options)
        aarch64 = costs("aes128", shares=shares, **options | {"target": "neon64"})
        build = f"`{options['scheme']}`", options["blocks"], shares
        cycles = hardened.cycles, plain.cycles, peer_cycles
        rows.append((*build, *cycles, *_bytes(hardened), aarch64.instructions))
    headings = f"Scheme|Blocks|Shares|Cycles|Unhardened|Grégoire et al.|{BYTES}"
    return table(f"{headings}|`neon64` instructions", rows)


def hardening() -> Pieces:
    kinds = ("none", "transitions", "strict", "precharge")
    # With random words for nothing, every kind has the same gadgets.
    options = M4 | {"random_cost": 0}
    rows = [
        (shares, *(costs("aes128", shares=shares, harden=kind, **options).cycles for kind in kinds))
        for shares in (2, 4, 8)
    ]
    return {"hardening": table("Shares|" + "|".join(f"`{kind}`" for kind in kinds), rows)}


def schemes() -> Pieces:
    choices = [("isw", 4), ("pini", 4), ("bbp", 4), ("bcpz", 4), ("ti", 3)]
    choices += [("gpss", 4), ("gpss", 8), ("bdf", 4)]
    rows = []
    for scheme, shares in choices:
        build = costs("aes128", scheme=scheme, shares=shares, **M4)
        claim = build.security["order"], build.security["model"], build.security["basis"]
        rows.append((f"`{scheme}`", shares, build.cycles, *_bytes(build), *claim))
    return {"schemes": table(f"Scheme|Shares|Cycles|{BYTES}|Order|Model|Basis", rows)}


def small_code() -> Pieces:
    rows = []
    for shares in (2, 4, 8, 16, 32):
        build = costs("aes128", shares=shares, optimize="size", **M4)
        rows.append((shares, build.cycles, build.code_bytes, build.stack_bytes))
    return {"size": table("Shares|Cycles|Code bytes|Stack bytes", rows)}


def other_ciphers() -> Pieces:
    circuits = [
        ("aes256", "encrypt", "cortex-m4", 2),
        ("ascon", "p12", "cortex-m4", 1),
        ("keccak", "f1600", "cortex-m4", 1),
        ("present80", "encrypt", "cortex-m4", 2),
        ("gift128", "encrypt", "cortex-m4", 1),
        ("fantomas", "encrypt", "cortex-m4", 2),
        ("tet", "transform", "cortex-m4", 1),
        ("aes128_tower", "encrypt", "neon", 1),
        ("aes128_exp", "encrypt", "neon", 1),
    ]
    rows = []
    for circuit, export, target, blocks in circuits:
        row = [f"`{circuit}`", f"`{export}`", f"`{target}`", blocks]
        for shares in (2, 4):
            build = costs(circuit, export, target=target, blocks=blocks, shares=shares)
            row += [build.cycles, build.random_bytes]
        rows.append(row)
    by_shares = "Cycles, 2 shares|Random bytes|Cycles, 4 shares|Random bytes"
    ciphers = table(f"Circuit|Export|Target|Blocks|{by_shares}", rows)
    return {"ciphers": ciphers, "other_peers": _beside_other_peers()}


def additions() -> Pieces:
    exports = [("speck64_128", "encrypt"), ("chacha20", "block"), ("sha256", "compress")]
    rows = []
    for (circuit, export), shares in product(exports, (2, 3)):
        build = costs(circuit, export, scheme="auto", shares=shares)
        choice = f"`{circuit}`", f"`{export}`", shares, f"`{build.scheme}`"
        rows.append((*choice, build.cycles, *_bytes(build)))
    return {"additions": table(f"Circuit|Export|Shares|Scheme|Cycles|{BYTES}", rows)}


def ghash() -> Pieces:
    def absorb(target: str, shares: int, extension: str = "none"):
        return costs("ghash", "absorb", target=target, shares=shares, extension=extension)

    rows = []
    for shares in (1, 2, 4):
        totals = (
            absorb("cortex-m4", shares).cycles,
            absorb("neon", shares).cycles,
            absorb("neon64", shares).instructions,
            absorb("neon64", shares, "crypto").instructions,
        )
        rows.append((shares, *(total / ABSORBED_BYTES for total in totals)))
    headings = "`cortex-m4` cycles|`neon` cycles|`neon64` instructions|With `--extension crypto`"
    return {"ghash": table(f"Shares|{headings}", rows)}


def _beside_other_peers() -> str:
    builds = [
        ("ascon", "p12", 2, "isw", "auto", peers.ASCON[2]),
        ("ascon", "p12", 4, "isw", "auto", peers.ASCON[4]),
        ("gift128", "encrypt", 4, "isw", "auto", peers.TORNADO),
        ("aes128", "encrypt", 32, "bdf", "every", peers.JOURNAULT),
    ]
    rows = []
    for circuit, export, shares, scheme, refresh, peer in builds:
        plain = costs(circuit, export, shares=shares, scheme=scheme, refresh=refresh, harden="none")
        build = f"`{circuit}`", f"`{scheme}`", f"`{refresh}`", shares
        rows.append((*build, plain.cycles, *_cells_of(peer)))
    return table("Circuit|Scheme|Refresh|Shares|Unhardened|Peer's|Peer", rows)


def _hardened_and_not(**options: Any) -> tuple[Costs, Costs]:
    return costs("aes128", **options), costs("aes128", harden="none", **options)


def _bytes(build: Costs) -> tuple[int, int, int]:
    return build.random_bytes, build.code_bytes, build.stack_bytes


def _cells_of(peer: Peer | None) -> tuple[int | None, str | None]:
    return (peer.cycles, peer.name) if peer else (None, None)
