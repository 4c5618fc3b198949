"""How long maskc's own commands take, in processor time, which a busy machine disturbs least."""

import platform
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.tables import Pieces, table

NETLIST_ROUNDS = 4
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
"""A command's peak memory counts that of its parent, so a small process starts it."""


def times() -> Pieces:
    rows = [("`list`", None, None, *_timed("list"))]
    with tempfile.TemporaryDirectory() as folder:
        for shares in (2, 32):
            build = Path(folder, str(shares))
            compiling = _timed("compile", "aes128", "--shares", shares, "-o", build)
            rows.append(("`compile`", "`aes128`", shares, *compiling))
            rows.append(("`verify`", "`aes128`", shares, *_timed("verify", build)))
        testing = _timed("leakage", Path(folder, "2"), "--jobs", 1, "-o", Path(folder, "page.html"))
        rows.append(("`leakage`", "`aes128`", 2, *testing))
        stream, name = Path(folder, "stream"), "`chacha20 --mode stream`"
        compiling = _timed("compile", "chacha20", "--mode", "stream", "-o", stream)
        rows.append(("`compile`", name, 2, *compiling))
        rows.append(("`verify`", name, 2, *_timed("verify", stream)))
        netlist = Path(folder, "keccak_rounds.txt")
        gates = _write_keccak(netlist, NETLIST_ROUNDS)
        compiling = _timed("compile", netlist, "-o", Path(folder, "netlist"))
        rows.append(("`compile`", f"netlist, {gates:,} gates", 2, *compiling))
    return {"times": table("Command|Circuit|Shares|Seconds|MiB", rows), "machine": _machine()}


def _timed(*arguments: object) -> tuple[float, int]:
    """The seconds and the peak MiB of a command of maskc, with the programs that it runs."""
    command = [sys.executable, "-m", "maskc", *map(str, arguments)]
    report = subprocess.check_output([sys.executable, "-S", "-c", LAUNCHER, *command])
    seconds, peak = report.split()
    return float(seconds), int(peak) >> (20 if sys.platform == "darwin" else 10)


def _write_keccak(path: Path, rounds: int) -> int:
    """Writes rounds of Keccak-f[1600], without constants, as a netlist, and counts its gates."""
    gates: list[str] = []

    def gate(expression: str) -> str:
        gates.append(f"t{len(gates)} = {expression}")
        return f"t{len(gates) - 1}"

    bits = list(product(range(5), range(5), range(64)))
    inputs = {(x, y, z): f"x{64 * (5 * y + x) + z}" for x, y, z in bits}
    outputs = {(x, y, z): f"y{64 * (5 * y + x) + z}" for x, y, z in bits}
    state = dict(inputs)
    rotations = {(0, 0): 0}
    x, y = 1, 0
    for step in range(24):
        rotations[x, y] = (step + 1) * (step + 2) // 2
        x, y = y, (2 * x + 3 * y) % 5
    for _ in range(rounds):
        parity = {}
        for x, y, z in bits:
            parity[x, z] = gate(f"{parity[x, z]} ^ {state[x, y, z]}") if y else state[x, y, z]
        effect = {
            (x, z): gate(f"{parity[(x - 1) % 5, z]} ^ {parity[(x + 1) % 5, (z - 1) % 64]}")
            for x, z in parity
        }
        moved = {}
        for x, y, z in bits:
            place = y, (2 * x + 3 * y) % 5, (z + rotations[x, y]) % 64
            moved[place] = gate(f"{state[x, y, z]} ^ {effect[x, z]}")
        for x, y, z in bits:
            inverted = gate(f"~{moved[(x + 1) % 5, y, z]}")
            both = gate(f"{inverted} & {moved[(x + 2) % 5, y, z]}")
            state[x, y, z] = gate(f"{moved[x, y, z]} ^ {both}")
    header = [f"INPUTS {' '.join(inputs.values())}", f"OUTPUTS {' '.join(outputs.values())}"]
    copies = [f"{outputs[bit]} = {state[bit]}" for bit in bits]
    path.write_text("\n".join([*header, *gates, *copies, ""]), encoding="utf-8")
    return len(gates)


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    processor = model[1] if model else platform.machine()
    return f"{processor}, {platform.system()}, Python {platform.python_version()}"
