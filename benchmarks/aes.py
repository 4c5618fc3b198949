"""Print the table of docs/performance.md: AES-128 encryption, two blocks a call."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BLOCKS = 2
SHARES = (1, 2, 3, 4, 8, 16, 32)
COLUMNS = ("Shares", "Cycles a block", "Random bytes a block", "Code bytes", "Stack bytes")


def measure(shares: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--shares", str(shares), "--blocks", str(BLOCKS), "-o", folder]
        command = [sys.executable, "-m", "maskc", "compile", "aes128", *options]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"the compile at {shares} shares failed")
        cost = json.loads(Path(folder, "aes128.json").read_text())["exports"]["encrypt"]
    per_block = (round(cost[key] / BLOCKS) for key in ("cycles", "random_bytes"))
    figures = (shares, *per_block, cost["code_bytes"], cost["stack_bytes"])
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [*(f"{figure:,}" for figure in figures), f"{seconds:.1f} s, {peak_bytes >> 20} MiB"]


if __name__ == "__main__":
    print(f"| {' | '.join(COLUMNS)} | Compile |")
    print("|" + "--:|" * (len(COLUMNS) + 1))
    for count in SHARES:
        print(f"| {' | '.join(measure(count))} |", flush=True)
