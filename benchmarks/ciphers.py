"""What the built-in ciphers cost, by target, share count, scheme, hardening and optimisation."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from benchmarks import peers
from benchmarks.builds import report_of
from benchmarks.peers import Peer, Rival
from benchmarks.tables import Costs, Pieces, costs, table

M4 = {"target": "cortex-m4", "blocks": 2}
NEON_GPSS = {"target": "neon", "scheme": "gpss", "blocks": 1}
NEON_ISW = {"target": "neon", "scheme": "isw", "blocks": 8}
BYTES = "Random bytes|Code bytes|Stack bytes"

HEADLINE = [
    ("One block", "encrypt", {"shares": 2}, peers.BLOCK[2]),
    ("One block", "encrypt", {"shares": 3}, peers.BLOCK[3]),
    ("One block", "encrypt", {"shares": 4}, peers.BLOCK[4]),
    ("Two blocks", "encrypt", {"shares": 2, "blocks": 2}, peers.TWO_BLOCKS),
    ("Two blocks, `pool`", "encrypt", {"blocks": 2, "scheme": "pool"}, peers.TWO_BLOCKS),
    ("Key set-up", "expand_key", {"shares": 2}, peers.KEY_SETUP),
    ("One block, NEON, `gpss`", "encrypt", {"shares": 4, **NEON_GPSS}, ()),
]


def aes() -> Pieces:
    return {"m4": _aes_on_m4(), "neon": _aes_on_neon(), "headline": headline()}


def headline() -> str:
    """The table of the README, and the first of the page."""
    headings = f"Job|Shares|Cycles|Random words|Cost, at {peers.RANDOM_COST} a word"
    return table(f"{headings}|Peers' cost", (headline_row(*job) for job in HEADLINE))


def headline_row(
    job: str, export: str, options: dict[str, Any], rivals: Sequence[Rival]
) -> tuple[object, ...]:
    report = report_of("aes128", random_cost=peers.RANDOM_COST, **options)
    total = report["exports"][export]["total"]
    others = "; ".join(_rival_text(rival, total["cost"]) for rival in rivals)
    return job, report["shares"], total["cycles"], total["random_bytes"] // 4, total["cost"], others


def _rival_text(rival: Rival, our_cost: int) -> str:
    text = f"{rival.name}{'†' if rival.unhardened else ''} {rival.cost:,}"
    return f"**{text}**" if rival.cost < our_cost else text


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


def small_cores() -> Pieces:
    jobs = [("aes128", "encrypt", "isw", 2), ("aes128", "encrypt", "isw", 4)]
    jobs += [("aes128", "encrypt", "pool", 2), ("ascon", "p12", "pool", 2)]
    rows = []
    for target, (circuit, export, scheme, shares) in product(("cortex-m0plus", "rv32"), jobs):
        blocks = 2 if circuit == "aes128" else 1
        report = report_of(circuit, target=target, scheme=scheme, shares=shares, blocks=blocks)
        total = report["exports"][export]["total"]
        peer = peers.SMALL_CORES.get((target, shares), "") if circuit == "aes128" else ""
        build = f"`{target}`", f"`{circuit}`", f"`{scheme}`", shares
        rows.append((*build, total["cycles"], total["random_bytes"] // 4, total["cost"], peer))
    headings = "Target|Circuit|Scheme|Shares|Cycles|Random words|Cost|Peer's cost"
    return {"small_cores": table(headings, rows)}


def additions() -> Pieces:
    jobs = [("speck64_128", "encrypt"), ("chacha20", "block"), ("sha256", "compress")]
    rows = []
    for (circuit, export), shares in product(jobs, (2, 3)):
        report = report_of(circuit, shares=shares)
        call = report["exports"][export]
        build = f"`{circuit}`", f"`{export}`", shares, f"`{report['scheme']}`"
        total = call["total"]
        figures = total["cycles"], total["random_bytes"] // 4, total["cost"], call["code_bytes"]
        rows.append((*build, *figures))
    headings = "Circuit|Export|Shares|Scheme|Cycles|Random words|Cost|Code bytes"
    return {"additions": table(headings, rows)}


def mlkem() -> Pieces:
    rows = []
    for export, shares in product(("to_message", "from_message", "noise", "compare768"), (2, 3)):
        report = report_of("mlkem", shares=shares)
        calls = [call := report["exports"][export]]
        for names, secret, public in (
            (call["inputs"], "from_shares", "encode"),
            (call["outputs"], "to_shares", "decode"),
        ):
            ports = (report["ports"][name] for name in names)
            calls += (port[secret if port["secret"] else public] for port in ports)
        cycles = sum(each["cycles"] for each in calls)
        words = sum(each["random_bytes"] for each in calls) // 4
        cost = cycles + peers.RANDOM_COST * words
        rows.append((f"`{export}`", shares, cycles, words, cost, peers.MLKEM.get((export, shares))))
    return {"mlkem": table("Export|Shares|Cycles|Random words|Cost|Peer's cost", rows)}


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
