"""Print the tables of docs/performance.md and docs/schemes.md: AES-128 encryption."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCKS = 2
SHARES = (1, 2, 3, 4, 8, 16, 32)
SCHEMES = (
    *(("isw", 4), ("pini", 4), ("bbp", 4), ("bcpz", 4), ("ti", 3), ("ti", 5)),
    *(("gpss", 4), ("gpss", 8), ("bdf", 4), ("bdf", 32)),
)
NEON = (
    "--scheme gpss --shares 4 --refresh every",
    "--scheme gpss --shares 4",
    "--scheme gpss --shares 4 --blocks 2",
    "--scheme gpss --shares 8 --refresh every",
    "--scheme gpss --shares 8",
    *(f"--scheme isw --shares {shares} --blocks 8" for shares in (2, 4, 8)),
)
AARCH64 = (
    *(f"--scheme gpss --shares {d}{more}" for d in (4, 8) for more in ("", " --harden none")),
    *(f"--scheme isw --shares {shares} --blocks 8" for shares in (2, 4, 8)),
)
VERIFIED = (
    *(f"--target {target} --shares {d}" for d in (2, 4, 32) for target in ("cortex-m4", "neon")),
    "--target neon --scheme gpss --shares 4",
    "--target cortex-m4 --scheme bdf --shares 32",
)


def timed(*arguments: str) -> str:
    """The processor time and the memory that a command takes, with the tools that it runs."""
    with subprocess.Popen(
        [sys.executable, "-m", "maskc", *arguments], stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"maskc {' '.join(arguments)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {peak_bytes >> 20} MiB"


def measure(options: str, verify: bool = False) -> tuple[dict, str]:
    """The report, and what it took to compile, or else to verify."""
    with tempfile.TemporaryDirectory() as folder:
        cost = timed("compile", "aes128", *options.split(), "-o", folder)
        report = json.loads(Path(folder, "aes128.json").read_text())
        return report, timed("verify", folder) if verify else cost


def costs(report: dict) -> list[str]:
    cost = report["exports"]["encrypt"]
    per_block = (round(cost[key] / report["blocks"]) for key in ("cycles", "random_bytes"))
    return [f"{figure:,}" for figure in (*per_block, cost["code_bytes"], cost["stack_bytes"])]


def cycles_by_hardening(options: str, report: dict) -> list[str]:
    """The report is that of the default."""
    others = (measure(f"{options} --harden {kind}")[0] for kind in ("precharge", "none"))
    return [costs(each)[0] for each in (report, *others)]


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    cycles = ("Cycles a block", "With `precharge`", "With `none`")
    sizes = ("Random bytes a block", "Code bytes", "Stack bytes")
    tables = {
        "Shares": {str(count): f"--shares {count} --blocks {BLOCKS}" for count in SHARES},
        "Options": {f"`{chosen}`": f"--target neon {chosen}" for chosen in NEON},
    }
    for heading, builds in tables.items():
        row(heading, *cycles, *sizes, "Compile")
        row("---", *["--:"] * 7)
        for label, options in builds.items():
            report, compile_cost = measure(options)
            row(label, *cycles_by_hardening(options, report), *costs(report)[1:], compile_cost)
        print()
    row("Options", "Instructions a block on `neon`", "On `neon64`", *sizes[1:])
    row("---", *["--:"] * 4)
    for chosen in AARCH64:
        old, new = (measure(f"--target {target} {chosen}")[0] for target in ("neon", "neon64"))
        cost = new["exports"]["encrypt"]
        counts = (r["exports"]["encrypt"]["instructions"] // r["blocks"] for r in (old, new))
        row(f"`{chosen}`", *(f"{n:,}" for n in (*counts, cost["code_bytes"], cost["stack_bytes"])))
    print()
    row("Scheme", "Shares", *cycles, *sizes[:2], "Guarantee")
    row("---", *["--:"] * 6, "---")
    for name, count in SCHEMES:
        options = f"--scheme {name} --shares {count} --blocks {BLOCKS}"
        report = measure(options)[0]
        guarantee = "order {order}, {model}, {basis}".format(**report["security"])
        row(
            f"`{name}`",
            count,
            *cycles_by_hardening(options, report),
            *costs(report)[1:3],
            guarantee,
        )
    print()
    row("Options", "Verify")
    row("---", "--:")
    for chosen in VERIFIED:
        row(f"`{chosen}`", measure(chosen, verify=True)[1])
