"""Print the figures of docs/explore.md, and draw its plot again."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SCHEMES = ("isw", "bbp", "bcpz", "bdf")
PERIODS = (10, 80)
CASES = {
    "examples/and32.mc --order 1,3,7,15,31": "--plot docs/multiplications.svg",
    "aes128 --order 3,7,31 --blocks 2": "",
}
"""With what to add at the last period."""


def explore(arguments: str) -> str:
    command = [sys.executable, "-m", "maskc", "explore", *arguments.split()]
    return subprocess.check_output(command, cwd=ROOT, text=True)


def fastest(arguments: str) -> dict[str, dict[int, int]]:
    """Cycles a block, by scheme and share count."""
    found: dict[str, dict[int, int]] = {scheme: {} for scheme in SCHEMES}
    rows = json.loads(explore(f"{arguments} --json"))["candidates"]
    for row in sorted(rows, key=lambda row: (row["shares"], row["cycles_per_block"])):
        for alike in (row, *row["same_code"]):
            found[alike["scheme"]].setdefault(alike["shares"], round(row["cycles_per_block"]))
    return found


def compare() -> None:
    for case, extra in CASES.items():
        for period in PERIODS:
            arguments = f"{case} --scheme {','.join(SCHEMES)} --harden none --rng-period {period}"
            print(f"maskc explore {arguments}")
            for scheme, cycles in fastest(f"{arguments} {extra * (period == PERIODS[-1])}").items():
                cells = " | ".join(f"{figure:,}" for figure in cycles.values())
                print(f"| {period} | `{scheme}` | {cells} |", flush=True)


def time_aes() -> None:
    start, before = time.monotonic(), os.times()
    print(explore("aes128 --order 3 --jobs 2"))
    after = os.times()
    used = after.children_user + after.children_system
    used -= before.children_user + before.children_system
    print(f"{time.monotonic() - start:.0f} s, and {used:.0f} s of processor time")


if __name__ == "__main__":
    compare()
    time_aes()
