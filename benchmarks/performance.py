"""Print the tables of docs/performance.md and docs/schemes.md, and draw docs/cycles.svg.

Arguments choose among the parts. Without any, all run but `verifying`.
"""

import sys
from pathlib import Path

import peers
from curves import draw
from measuring import Measured, effort_to_verify, measure, table

PLOT = Path(__file__).parents[1] / "docs" / "cycles.svg"
SHARES = (1, 2, 3, 4, 8, 16, 32)
SCHEMES = (
    *(("isw", 4), ("pini", 4), ("bbp", 4), ("bcpz", 4), ("ti", 3), ("ti", 5)),
    *(("gpss", 4), ("gpss", 8), ("bdf", 4), ("bdf", 32)),
)
NEON_ISW = {shares: f"--scheme isw --shares {shares} --blocks 8" for shares in (2, 4, 8)}
NEON_GPSS = {shares: f"--scheme gpss --shares {shares}" for shares in (4, 8)}
SMALL = (
    *(f"--shares {shares} --blocks 2" for shares in (2, 4, 8, 11, 16, 31, 32)),
    "--shares 31 --blocks 2 --scheme pini",
    "--shares 31 --blocks 8 --target neon",
    "--shares 8 --scheme gpss",
    "--shares 32 --scheme bdf",
)
CIPHERS = {"ascon": "p12", "keccak": "f1600", "present80": "encrypt", "gift128": "encrypt"}
VERIFIED = (
    *(f"--target {target} --shares {d}" for d in (2, 4, 32) for target in ("cortex-m4", "neon")),
    "--target neon --scheme gpss --shares 4",
    "--target cortex-m4 --scheme bdf --shares 32",
)
CYCLES = ("Cycles a block", "With `precharge`", "With `none`")
PEER = ("Peer's cycles", "Speed-up")
COSTS = ("Random bytes a block", "Code bytes", "Stack bytes", "Compile")


def aes(options: str, harden: str = "transitions") -> Measured:
    return measure(f"aes128 {options} --harden {harden}")


def on_m4(shares: int) -> str:
    return f"--scheme isw --shares {shares} --blocks 2"


def cycles(options: str) -> list[int]:
    return [aes(options, kind).per_block() for kind in ("transitions", "precharge", "none")]


def costs(build: Measured) -> list[object]:
    sizes = build.cost("code_bytes"), build.cost("stack_bytes")
    return [build.per_block("random_bytes"), *sizes, build.effort]


def beside(peer: peers.Peer | None, build: Measured) -> list[object]:
    return [peer.cycles, f"{peer.cycles / build.per_block():.2f}"] if peer else ["", ""]


def compared(options: str, peer: peers.Peer | None) -> list[object]:
    return [*cycles(options), *beside(peer, aes(options, "none")), *costs(aes(options))]


def cortex_m4() -> None:
    headings = "Shares", *CYCLES, *PEER, *COSTS
    table(headings, lambda d: [d, *compared(on_m4(d), peers.CORTEX_M4.get(d))], SHARES)


def neon() -> None:
    def cells(options: str) -> list[object]:
        return [f"`{options}`", *compared(f"--target neon {options}", peers.NEON.get(options))]

    table(("<Options", *CYCLES, *PEER, *COSTS), cells, [*peers.NEON, *NEON_ISW.values()])


def plot() -> None:
    def curve(builds: dict[int, str], prefix: str, harden: str) -> dict[int, int]:
        return {d: aes(prefix + options, harden).per_block() for d, options in builds.items()}

    def both(scheme: str, builds: dict[int, str], prefix: str = "") -> dict[str, dict[int, int]]:
        kinds = {"hardened": "transitions", "not hardened": "none"}
        return {f"maskc, {scheme}, {k}": curve(builds, prefix, kind) for k, kind in kinds.items()}

    m4_curves = both("isw", {shares: on_m4(shares) for shares in SHARES})
    for shares, peer in peers.CORTEX_M4.items():
        m4_curves.setdefault(peer.name, {})[shares] = peer.cycles
    neon_curves = both("gpss", NEON_GPSS, "--target neon ")
    neon_curves |= both("isw on 8 blocks", NEON_ISW, "--target neon ")
    neon_curves["Grégoire et al."] = {d: peers.NEON[each].cycles for d, each in NEON_GPSS.items()}
    draw({"Cortex-M4": m4_curves, "NEON, Cortex-A8": neon_curves}, PLOT)
    print(f"wrote {PLOT}\n")


def aarch64() -> None:
    def cells(options: str) -> list[object]:
        old, new = (aes(f"--target {target} {options}") for target in ("neon", "neon64"))
        counts = (build.per_block("instructions") for build in (old, new))
        return [f"`{options}`", *counts, *costs(new)[1:]]

    headings = "<Options", "Instructions a block on `neon`", "On `neon64`", *COSTS[1:]
    table(headings, cells, [*NEON_GPSS.values(), *NEON_ISW.values()])


def size() -> None:
    def cells(options: str) -> list[object]:
        build = aes(f"{options} --optimize size")
        return [f"`{options}`", build.per_block(), *costs(build)[1:]]

    table(("<Options", CYCLES[0], *COSTS[1:]), cells, SMALL)


def other_peers() -> None:
    def cells(key: tuple[str, str]) -> list[object]:
        build, peer = measure(*key), peers.OTHERS[key]
        return [f"`{key[0]}`", build.per_block(), peer.name, *beside(peer, build), *costs(build)]

    table(("<Build", CYCLES[0], "<Peer", *PEER, *COSTS), cells, peers.OTHERS)


def other_ciphers() -> None:
    def cells(name: str) -> list[object]:
        builds = [measure(f"{name} --shares {shares}", CIPHERS[name]) for shares in (2, 4)]
        figures = (build.cost(key) for build in builds for key in ("cycles", "random_bytes"))
        return [f"`{name}`, `{CIPHERS[name]}`", builds[0].report["blocks_per_pass"], *figures]

    by_shares = (text for d in (2, 4) for text in (f"Cycles, {d} shares", "Random bytes"))
    table(("<Circuit and export", "Blocks at no extra cost", *by_shares), cells, CIPHERS)


def schemes() -> None:
    def cells(choice: tuple[str, int]) -> list[object]:
        options = "--scheme {} --shares {} --blocks 2".format(*choice)
        guarantee = "order {order}, {model}, {basis}".format(**aes(options).report["security"])
        return [f"`{choice[0]}`", choice[1], *cycles(options), *costs(aes(options))[:2], guarantee]

    table(("<Scheme", "Shares", *CYCLES, *COSTS[:2], "<Guarantee"), cells, SCHEMES)


def verifying() -> None:
    table(("<Options", "Verify"), lambda o: [f"`{o}`", effort_to_verify(f"aes128 {o}")], VERIFIED)


USUAL = cortex_m4, neon, plot, aarch64, size, other_peers, other_ciphers, schemes
PARTS = {part.__name__: part for part in (*USUAL, verifying)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= PARTS.keys():
        sys.exit(f"{__doc__}The parts are {', '.join(PARTS)}.")
    for part in [PARTS[name] for name in sys.argv[1:]] or USUAL:
        print(f"## {part.__name__}\n")
        part()
