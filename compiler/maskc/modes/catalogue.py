"""Compiling and running with modes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from maskc.backend.emit.c_names import build_name, check_prefixes_are_free
from maskc.choices import compile_circuit, show_stage
from maskc.frontend.extend import PREFIX, extend
from maskc.frontend.files import make_source, read_source
from maskc.frontend.language.modules import Loader
from maskc.ir.circuit import Circuit, Extension
from maskc.modes.drivers import with_drivers
from maskc.modes.encase.driver import plan_encase
from maskc.modes.encase.emit import INNER_CIPHER, with_encase
from maskc.modes.encase.shape import find_shape
from maskc.modes.families import Primitive, Request, find_primitive
from maskc.modes.jobs import Job
from maskc.modes.running import plan_mode
from maskc.modes.table import COMPACT, MODES
from maskc.options import Options
from maskc.output.build import Build
from maskc.output.report import report_text
from maskc.pipeline import Progress, blocks_per_register
from maskc.support import resources
from maskc.support.errors import MaskcError, suggest
from maskc.support.source import Source

_ENCASE = "encase"
_WINDOW_EXPORTS = ("add_clear", "add_text", "show", "take")


def compile_with_mode(
    circuit: Circuit, options: Options, progress: Progress | None = None
) -> Build:
    if not options.modes:
        return compile_circuit(circuit, options, progress)
    name = build_name(circuit, options.name)
    if options.mode == _ENCASE:
        find_shape(circuit)
        check_prefixes_are_free(circuit, name, (_ENCASE, INNER_CIPHER), "--mode encase")
        return with_encase(compile_circuit(circuit, options, progress), options)
    extended, primitive = _extended(circuit, options)
    build = compile_circuit(extended, replace(options, blocks=1), progress)
    report, drivers = with_drivers(build, options.modes, primitive)
    files = build.files | {f"{name}.json": report_text(report)} | drivers
    return replace(build, circuit=circuit, report=report, files=files)


def show_stage_with_mode(
    circuit: Circuit, options: Options, stage: str, progress: Progress | None = None
) -> str:
    if options.modes and options.mode != _ENCASE:
        circuit, options = _extended(circuit, options)[0], replace(options, blocks=1)
    return show_stage(circuit, options, stage, progress)


def plan_job(
    modes: tuple[str, ...],
    circuit: Circuit,
    blocks: int,
    inputs: Mapping[str, bytes],
    entry: str | None,
) -> Job | None:
    """Plan a `run` through a mode. None if there is no mode, or if `entry` names an export."""
    if not modes or entry in circuit.exports:
        return None
    if entry not in (None, *modes):
        names = (*modes, *circuit.exports)
        hint = suggest(entry or "", names, f"there are {', '.join(names)}")
        raise MaskcError(f"there is no mode or export named '{entry}'", hint)
    if entry is None and modes[1:]:
        raise MaskcError(
            "the build has several modes", f"pick one with --entry, such as {modes[0]}"
        )
    if (mode := entry or modes[0]) == _ENCASE:
        return plan_encase(circuit, blocks, inputs)
    return plan_mode(mode, circuit, find_primitive(Request(circuit, [mode], 1, False)), inputs)


def _extended(circuit: Circuit, options: Options) -> tuple[Circuit, Primitive]:
    modes, lanes = options.modes, blocks_per_register(circuit, options)
    request = Request(circuit, modes, lanes, options.optimize == "speed", options.is_pooled)
    primitive = find_primitive(request)
    name, user = build_name(circuit, options.name), f"--mode {modes[0]}"
    check_prefixes_are_free(circuit, name, (PREFIX.rstrip("_"),), user)
    for mode in modes:
        check_prefixes_are_free(circuit, name, (mode,), f"--mode {mode}")
    if primitive.ports and options.blocks > 1:
        raise MaskcError(f"{user} takes one message in a call", "remove --blocks")
    named = {
        "circuit": make_source("<circuit>", "circuit", ""),
        "primitive": make_source("<primitive>", "modes/primitive.mc", primitive.text),
        "ascon steps": _mode_file("ascon"),
    }
    compares = ("is_zero",) if any(MODES[mode].has_tags for mode in modes) else ()
    exports = tuple(dict.fromkeys((*primitive.exports, *_WINDOW_EXPORTS, *compares)))
    compact = frozenset(PREFIX + export for export in exports if export in COMPACT)
    how = Extension((), exports, dict(primitive.ports), options.blocks, lanes)
    files = list(map(_mode_file, ("window", *primitive.files)))
    extended = extend(circuit, Loader(named), named["circuit"], files, how)
    return replace(extended, compact=compact), primitive


def _mode_file(name: str) -> Source:
    return read_source(resources.folder("circuits") / "modes" / f"{name}.mc", f"modes/{name}.mc")
