"""The C files of the encase API, and the build of its default inner cipher."""

from __future__ import annotations

from dataclasses import replace

from maskc.choices import compile_circuit
from maskc.frontend.load import load_circuit
from maskc.modes.cipher import BLOCK_BYTES
from maskc.modes.costs import calls_per_refresh
from maskc.modes.encase import shape
from maskc.options import Options
from maskc.output.build import Build
from maskc.output.report import report_text
from maskc.support.templating import template

INNER_CIPHER = "aes128"
_UNMASKED = (
    "--mode encase leaves unmasked: the key derivation, the inner cipher with its key, and the "
    "input and output of each T. The security claim covers T alone."
)
_TEMPLATES = {".h": "api.h", ".c": "api.c", "_derive.c": "derive.c", "_aes.c": "aes.c"}
"""Each file's template, by its ending. Separate files let a linker drop unused parts."""


def with_encase(build: Build, options: Options) -> Build:
    unprotected = Options(
        target=options.target,
        extension=options.extension,
        shares=1,
        harden="none",
        reserve=options.reserve,
        optimize=options.optimize,
        random_cost=options.random_cost,
        name=f"{build.name}_{INNER_CIPHER}",
    )
    inner = compile_circuit(load_circuit(INNER_CIPHER), unprotected)
    api = f"{build.name}_encase"
    found = shape.find_shape(build.circuit)
    calls = max(calls_per_refresh(build.report, found.key.name, each.export) for each in found)
    refresh_blocks = max(1, calls // 2) * build.report["blocks"]  # a batch goes through T twice
    context = {
        "name": build.name,
        "api": api,
        "API": api.upper(),
        "inner": inner.name,
        "builds": (build, inner),
        "report": build.report,
        "source": build.circuit.sources[0].label,
        "unmasked": _UNMASKED,
        "shape": found,
        "refresh_blocks": refresh_blocks,
        "block_bytes": BLOCK_BYTES,
        "key_e_bytes": shape.KEY_E_BYTES,
        "min_master_key_bytes": shape.MIN_MASTER_KEY_BYTES,
    }
    files = {
        api + ending: template(f"encase/{source}.j2").render(context)
        for ending, source in _TEMPLATES.items()
    }
    interval = f"--mode encase uses one sharing of '{found.key.name}' for at most "
    interval += f"{refresh_blocks:,} block(s)."
    report = build.report.copy()
    report["notes"] = [*report["notes"], interval, _UNMASKED]
    files = build.files | {f"{build.name}.json": report_text(report)} | files | inner.files
    return replace(build, report=report, files=files, companions=(inner,))
