"""The table of modes, and compiling or running with one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from maskc.backend.emit.c_names import build_name, check_prefixes_are_free
from maskc.choices import compile_circuit
from maskc.ir.circuit import Circuit
from maskc.modes.counter.cipher import find_cipher
from maskc.modes.counter.driver import plan_ctr, plan_gcm
from maskc.modes.counter.emit import emit_ctr, emit_gcm
from maskc.modes.counter.gcm import GHASH
from maskc.modes.encase.driver import plan_encase
from maskc.modes.encase.emit import INNER_CIPHER, emit_encase
from maskc.modes.encase.shape import find_shape
from maskc.modes.mode import Job, Mode
from maskc.options import Options
from maskc.output.build import Build
from maskc.output.report import report_text
from maskc.pipeline import Progress

MODES = {
    "encase": Mode(find_shape, ("encase", INNER_CIPHER), emit_encase, plan_encase),
    "ctr": Mode(partial(find_cipher, mode="ctr"), ("ctr",), emit_ctr, plan_ctr),
    "gcm": Mode(partial(find_cipher, mode="gcm"), ("gcm", GHASH), emit_gcm, plan_gcm),
}


def compile_with_mode(
    circuit: Circuit, options: Options, progress: Progress | None = None
) -> Build:
    if options.mode == "none":
        return compile_circuit(circuit, options, progress)
    mode = MODES[options.mode]
    name = build_name(circuit, options.name)
    mode.check(circuit)
    check_prefixes_are_free(circuit, name, mode.prefixes, f"--mode {options.mode}")
    bare = compile_circuit(circuit, options, progress)
    addition = mode.emit(bare, options)
    report = addition.applied_to(bare.report)
    files = bare.files | {f"{bare.name}.json": report_text(report)} | addition.files
    for companion in addition.companions:
        files |= companion.files
    return replace(bare, report=report, files=files, companions=addition.companions)


def plan_job(
    mode: str, circuit: Circuit, blocks: int, inputs: Mapping[str, bytes], entry: str | None
) -> Job | None:
    """Plan a `run` through a mode. None if there is no mode, or if `entry` names an export."""
    if mode not in MODES or entry is not None:
        return None
    return MODES[mode].plan(circuit, blocks, inputs)
