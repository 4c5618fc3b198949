"""Kernels under `--scheme pool`, and how many fewer traces a second-order test needs."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.builds import build_of, report_of
from benchmarks.tables import Pieces, costs, table

KERNELS = [
    ("aes128", "encrypt", 2),
    ("ascon", "p12", 1),
    ("keccak", "f1600", 1),
    ("speck64_128", "encrypt", 1),
    ("present80", "encrypt", 2),
]
"""With their blocks, which are as in the other tables of kernels."""
TRACES = {1: 20_000, 0.1: 50_000, 0.01: 600_000}
"""By SNR: enough for both schemes to leak well above the threshold."""


def kernels() -> Pieces:
    rows = []
    for circuit, export, blocks in KERNELS:
        options = {"scheme": "pool", "blocks": blocks}
        use = report_of(circuit, **options)["exports"][export]["pool"]
        cycles = costs(circuit, export, **options).cycles
        rows.append((f"`{circuit}`", blocks, cycles, use["words"], use["mask_uses"]))
    return {"pool": table("Circuit|Blocks|Cycles|Pool words|Uses of a mask", rows)}


def loss() -> Pieces:
    with TemporaryDirectory() as temporary:
        folders = {scheme: Path(temporary, scheme) for scheme in ("isw", "pool")}
        for scheme, folder in folders.items():
            build_of("aes128", scheme=scheme, blocks=2).write(folder)
        rows = []
        for snr, count in TRACES.items():
            isw, pool = (_traces_needed(folder, snr, count) for folder in folders.values())
            rows.append((f"{snr:g}", isw, pool, isw / pool))
    return {"pool_loss": table("SNR|`isw`|`pool`|Ratio", rows)}


def _traces_needed(folder: Path, snr: float, count: int) -> int:
    """Welch's t grows with the root of the number of traces. Two digits are kept."""
    options = f"--entry encrypt --model hw --snr {snr} -n {count} --max-order 2 --pairs all"
    command = [sys.executable, "-m", "maskc", "leakage", str(folder), *options.split()]
    command += "--average-repeats", "--json", "-o", str(folder / "leakage.html")
    test: dict[str, Any] = json.loads(subprocess.check_output(command))["bivariate"]
    if not test["leaks"]:
        raise SystemExit(f"{count:,} traces are too few at an SNR of {snr}")
    return int(float(f"{count * (test['threshold'] / test['max_t']) ** 2:.2g}"))
