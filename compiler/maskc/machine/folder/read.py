"""Find the builds in a folder, and put each together from its code, its report and its hints."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path

from maskc.ir.circuit import Circuit
from maskc.ir.words import Geometry
from maskc.machine.folder.hints import Hints
from maskc.machine.stored_build import (
    FROM_SHARES,
    PORT_FUNCTIONS,
    TO_SHARES,
    CFunction,
    Claim,
    PortFunction,
    StoredBuild,
)
from maskc.options import Options
from maskc.security.schemes import ISOLATED, UNNEEDED, Design, preferred_design
from maskc.support.documents import Mistake, Natural, Structure, damaged, read_json
from maskc.support.errors import MaskcError

_HINTS, _KERNEL = ".hints.json", "_kernel.S"
_REQUEST_LIMIT = re.compile(r"^\s*#\s*define\s+\w+_MAX_REQUEST_WORDS\s+(\d{1,9})\b", re.M)
_INSTRUCTIONS_A_BIT = 50
_AGAIN = "compile it again, or restore the file"


class _Cost(Structure):
    instructions: Natural
    random_bytes: Natural
    stack_bytes: Natural


class _Export(_Cost):
    and_gadgets: Natural
    sech_gadgets: Natural


class _Port(Structure):
    object_bytes: Natural
    refresh: _Cost
    encode: _Cost | None = None
    decode: _Cost | None = None
    from_shares: _Cost | None = None
    to_shares: _Cost | None = None
    wipe: _Cost | None = None


class StoredReport(Structure):
    """The part of `NAME.json` that is checked against the code. `output/report.py` has it all."""

    target: str
    extension: str
    scheme: str
    shares: Natural
    blocks: Natural
    refresh: str
    quadratic: str
    harden: str
    rng: str
    rng_base: Natural | None
    reserve: str = Options.reserve
    mode: str
    gadgets: dict[str, str]
    build_id: str = None  # type: ignore[assignment]  # may be missing, but not null
    define: dict[str, Natural]
    max_request_words: Natural
    exports: dict[str, _Export]
    ports: dict[str, _Port]
    security: Claim


def read_folder(folder: Path) -> list[StoredBuild]:
    """Read every build. Earlier releases made GCM's hash a second one, which the claim covers."""
    builds = {name: read_build(folder, name) for name in build_names(folder)}
    for build in (each for each in builds.values() if each.options.mode == "gcm"):
        if build.circuit.extension:
            continue
        ghash = builds.get(name := f"{build.name}_ghash")
        if ghash is None or ghash.claim.order < build.claim.order:
            problem = "claims a lower order" if ghash else f"is not in '{folder}'"
            raise MaskcError(f"the claim of {build.name} covers {name}, which {problem}", _AGAIN)
    return list(builds.values())


def read_build(folder: Path, name: str) -> StoredBuild:
    return parse_build(name, {file: read_file(folder / file) for file in _file_names(name)})


def build_names(folder: Path) -> list[str]:
    if not folder.is_dir():
        hint = "give the folder that `maskc compile -o` wrote"
        raise MaskcError(f"'{folder}' is not a folder", hint)
    # Kernels count too, or a build that has lost its hints would pass unseen beside another.
    ends = _HINTS, _KERNEL
    names = sorted({path.name.removesuffix(end) for end in ends for path in folder.glob(f"*{end}")})
    if not names:
        hint = f"give the folder that `maskc compile -o` wrote, with its NAME{_HINTS}"
        raise MaskcError(f"there is no build in '{folder}'", hint)
    return names


def _file_names(name: str) -> list[str]:
    return [name + _KERNEL, f"{name}.c", f"{name}.h", "maskc.h", f"{name}.json", name + _HINTS]


def read_file(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise MaskcError(f"cannot read '{path}': {error.strerror}", _AGAIN) from None
    return data.decode(json.detect_encoding(data), "replace")


def parse_build(name: str, files: Mapping[str, str]) -> StoredBuild:
    *code, report_file, hints_file = _file_names(name)
    report = read_json(StoredReport, report_file, files[report_file], _AGAIN)
    hints = read_json(Hints, hints_file, files[hints_file], _AGAIN)
    options, chosen = _design(report)
    # Callers size their buffers by the header, so the code must keep to that limit too.
    header_limits = map(int, _REQUEST_LIMIT.findall(files[f"{name}.h"]))
    try:
        circuit = hints.circuit(name)
        if report.define != circuit.define:
            raise _damaged(report_file, f"is not what {hints_file} has", "define")
        if circuit.extension:
            if report.blocks != circuit.extension.blocks:
                raise _damaged(report_file, f"is not what {hints_file} has", "blocks")
            options = replace(options, blocks=1)  # they are in the ports' arrays
        geometry = hints.geometry(options, chosen)
        build = StoredBuild(
            name,
            {file: files[file] for file in code},
            options,
            chosen.for_circuit(circuit),
            report.security,
            circuit,
            geometry,
            {port: hints.layout(port, circuit.ports[port].bits) for port in circuit.ports},
            list(_routines(report_file, report, circuit)),
            [f for port in circuit.ports for f in _port_functions(report, circuit, port, geometry)],
            min([report.max_request_words, *header_limits]),
            {export: hints.cones_of(export) for export in circuit.exports},
            {export: hints.sums_of(export) for export in circuit.exports},
            hints.limbs(),
            {symbol: each.work_area() for symbol, each in hints.operations.items()},
            report.build_id,
        )
    except Mistake as mistake:
        raise damaged(hints_file, mistake, _AGAIN) from None
    for port in circuit.ports:
        if report.ports[port].object_bytes != build.object_bytes(port):
            cause = "does not fit the port's layout"
            raise _damaged(report_file, cause, "ports", port, "object_bytes")
    return build


def _design(report: StoredReport) -> tuple[Options, Design]:
    given = report.model_dump(include={field.name for field in fields(Options)})
    given["refresh"] = "auto" if report.refresh in (UNNEEDED, ISOLATED) else report.refresh
    given["rng_base"] = report.rng_base or None
    try:
        options = Options(**given)
        if "auto" in (report.scheme, report.refresh):
            raise MaskcError("it names no scheme, or no refresh policy", "")
        chosen = preferred_design(options)
        if "bilinear" not in report.gadgets:
            return options, chosen
        if not (with_bilinear := chosen.with_bilinear()):
            raise MaskcError("its design has no gadget for bilinear maps", "")
        return options, with_bilinear
    except MaskcError as error:
        message = f"the report describes no build of maskc: {error.message}"
        raise MaskcError(message, _AGAIN) from None


def _routines(file: str, report: StoredReport, circuit: Circuit) -> Iterator[CFunction]:
    for name, export in circuit.exports.items():
        if name not in report.exports:
            raise _damaged(file, "is missing", "exports", name)
        costs = dict(report.exports[name])
        yield CFunction(name, tuple(export.outputs), export.inputs, False, **costs)
    for port in circuit.ports:
        if port not in report.ports:
            raise _damaged(file, "is missing", "ports", port)
        yield CFunction(
            f"{port}_refresh", (port,), (port,), True, **dict(report.ports[port].refresh)
        )


def _port_functions(
    report: StoredReport, circuit: Circuit, port: str, geometry: Geometry
) -> Iterator[PortFunction]:
    """The first release reports no costs for its two. They move single bits, in core registers."""
    stored = report.ports[port]
    instructions = 8 * _INSTRUCTIONS_A_BIT * stored.object_bytes * report.shares
    bounds = _Cost(instructions=instructions, random_bytes=0, stack_bytes=64)
    for kind in PORT_FUNCTIONS if stored.encode else (FROM_SHARES, TO_SHARES):
        if (name := f"{port}_{kind}") not in circuit.exports:
            costs = dict(getattr(stored, kind) or bounds)
            bits = geometry.register_bits if stored.encode else 32
            yield PortFunction(name, (), (), False, **costs, port=port, kind=kind, word_bits=bits)


def _damaged(file: str, cause: str, *path: str) -> MaskcError:
    return damaged(file, Mistake(cause, path=path), _AGAIN)
