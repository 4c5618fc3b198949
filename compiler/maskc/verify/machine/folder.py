"""Read a build folder. Its report is the claim to be checked, and its hints are only tried."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from maskc.errors import MaskcError, suggest
from maskc.frontend.load import restore_circuit
from maskc.frontend.modules import StoredSource
from maskc.frontend.netlists.formats import FORMATS
from maskc.ir.circuit import Circuit, NetlistOrigin
from maskc.ir.fields import MAX_DEGREE
from maskc.ir.network import Cone, Network
from maskc.ir.words import Geometry, Layout
from maskc.masking.gadgets.evidence import BASES
from maskc.masking.schemes import UNNEEDED, Design, design
from maskc.options import NetlistOptions, Options
from maskc.verify.machine.stored_tables import stored_tables

_HINTS, _KERNEL = ".hints.json", "_kernel.S"
_FORMAT = 1
_AGAIN = "compile it again, or restore the file"
_REGISTER_BITS = {"cortex-m4": (32,), "neon": (64, 128), "neon64": (64, 128)}
T = TypeVar("T")


class Document:
    """A JSON object, whose values are taken by path and type."""

    def __init__(self, file: str, text: str) -> None:
        self._file = file
        try:
            self._root = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise MaskcError(f"{file} is not JSON: {error}", _AGAIN) from None
        if (found := self.get(int, "format")) != _FORMAT:
            hint = f"this maskc reads format {_FORMAT}; use a newer one"
            raise MaskcError(f"{file} has format {found}", hint)

    def get(self, kind: type[T], *path: str | int, nullable: bool = False) -> T:
        """A null counts as the empty value of its kind, if it is allowed."""
        value: Any = self._root
        try:
            for step in path:
                value = value[step]
        except (KeyError, IndexError, TypeError):
            raise self.error("is missing", *path) from None
        if value is None and nullable:
            return kind()
        if type(value) is not kind or (isinstance(value, int) and value < 0):
            raise self.error(f"is not a valid {kind.__name__}", *path)
        return value

    def each(self, kind: type[T], *path: str | int) -> list[T]:
        return [self.get(kind, *path, n) for n in range(len(self.get(list, *path)))]

    def error(self, what: str, *path: str | int) -> MaskcError:
        return MaskcError(f"in {self._file}, '{'.'.join(map(str, path))}' {what}", _AGAIN)


@dataclass(frozen=True)
class Claim:
    order: int
    model: str
    basis: str
    transition_order: int
    transition_model: list[str]
    transition_basis: str
    chain_limit: int


@dataclass(frozen=True)
class Routine:
    """A C function of the assembly, with what the report says that it takes."""

    name: str
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    is_refresh: bool
    instructions: int
    random_bytes: int
    stack_bytes: int
    and_gadgets: int = 0
    sech_gadgets: int = 0


@dataclass(frozen=True)
class Subject:
    name: str
    files: Mapping[str, str]
    """Those that are compiled."""
    options: Options
    design: Design
    claim: Claim
    circuit: Circuit
    geometry: Geometry
    layouts: dict[str, Layout]
    routines: list[Routine]
    max_request_words: int
    cones: dict[str, list[Cone]]
    """By export: where the code is said to compute otherwise than the source."""
    limbs: dict[int, int]
    """By the degree of a field: down to how many bits the code is said to split a product."""

    @cached_property
    def passes(self) -> int:
        return self.geometry.passes(self.options.blocks)

    @cached_property
    def occupancy(self) -> dict[str, list[int]]:
        return {port: self.geometry.occupancy(layout) for port, layout in self.layouts.items()}

    def words(self, port: str) -> int:
        """In one pass."""
        return len(self.occupancy[port])

    def registers(self, port: str) -> int:
        """Of one word."""
        return self.design.registers if self.circuit.ports[port].secret else 1

    def as_words(self, port: str, bits: Sequence[int]) -> list[int]:
        """The value in each word of a port, from the bits of all blocks."""
        slots, lanes, layout = self.geometry.slots, self.geometry.lanes, self.layouts[port]
        words = [0] * (self.passes * self.words(port))
        for index in (index for index, bit in enumerate(bits) if bit):
            block, position = index // len(layout), layout[index % len(layout)]
            word = block // lanes * self.words(port) + position // slots
            words[word] |= 1 << position % slots * lanes + block % lanes
        return words

    def object_bytes(self, port: str) -> int:
        register = self.geometry.register
        registers = self.passes * self.words(port) * self.registers(port)
        return register.aligned(registers * register.bytes)


def read_folder(folder: Path) -> list[Subject]:
    """Every build in it."""
    builds = {name: read_build(folder, name) for name in build_names(folder)}
    for build in (each for each in builds.values() if each.options.mode == "gcm"):
        ghash = builds.get(name := f"{build.name}_ghash")
        if ghash is None or ghash.claim.order < build.claim.order:
            problem = "claims a lower order" if ghash else f"is not in '{folder}'"
            raise MaskcError(f"the claim of {build.name} covers {name}, which {problem}", _AGAIN)
    return list(builds.values())


def read_build(folder: Path, name: str) -> Subject:
    return subject(name, {file: _read(folder / file) for file in _file_names(name)})


def build_names(folder: Path) -> list[str]:
    if not folder.is_dir():
        hint = "give the folder that `maskc compile -o` wrote"
        raise MaskcError(f"'{folder}' is not a folder", hint)
    # By the code too, or a build that has lost its hints would pass unseen beside another.
    ends = _HINTS, _KERNEL
    names = sorted({path.name.removesuffix(end) for end in ends for path in folder.glob(f"*{end}")})
    if not names:
        hint = f"give the folder that `maskc compile -o` wrote, with its NAME{_HINTS}"
        raise MaskcError(f"there is no build in '{folder}'", hint)
    return names


def _file_names(name: str) -> list[str]:
    return [name + _KERNEL, f"{name}.c", f"{name}.h", "maskc.h", f"{name}.json", name + _HINTS]


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise MaskcError(f"cannot read '{path}': {error.strerror}", _AGAIN) from None
    return data.decode(json.detect_encoding(data), "replace")


def subject(name: str, files: Mapping[str, str]) -> Subject:
    *code, report_file, hints_file = _file_names(name)
    report, hints = (Document(file, files[file]) for file in (report_file, hints_file))
    options, chosen = _design(report)
    circuit = _circuit(name, hints)
    if report.get(dict, "define") != circuit.define:
        raise report.error(f"is not what {hints_file} has", "define")
    geometry = _geometry(hints, options, chosen)
    layouts = {port: _layout(hints, port, circuit.ports[port].bits) for port in circuit.ports}
    # Callers size their buffers by the header.
    in_header = re.findall(
        r"^\s*#\s*define\s+\w+_MAX_REQUEST_WORDS\s+(\d{1,9})\b", files[f"{name}.h"], re.M
    )
    most = min([report.get(int, "max_request_words"), *map(int, in_header)])
    routines = _routines(report, circuit)
    compiled = {file: files[file] for file in code}
    claim = _claim(report)
    cones = {export: list(_cones(hints, export)) for export in circuit.exports}
    found = Subject(
        name,
        compiled,
        options,
        chosen,
        claim,
        circuit,
        geometry,
        layouts,
        routines,
        most,
        cones,
        _limbs(hints),
    )
    for port in circuit.ports:
        if report.get(int, "ports", port, "object_bytes") != found.object_bytes(port):
            raise report.error("does not fit the port's layout", "ports", port, "object_bytes")
    return found


def _design(report: Document) -> tuple[Options, Design]:
    keys = "target", "scheme", "refresh", "quadratic", "harden", "rng"
    target, scheme, policy, quadratic, harden, rng = (report.get(str, key) for key in keys)
    shares, blocks = (report.get(int, key) for key in ("shares", "blocks"))
    base = report.get(int, "rng_base", nullable=True)
    policy = "tight" if policy == UNNEEDED else policy
    try:
        options = Options(
            target=target,
            extension=report.get(str, "extension"),
            scheme=scheme,
            shares=shares,
            blocks=blocks,
            refresh=policy,
            quadratic=quadratic,
            harden=harden,
            rng=rng,
            mode=report.get(str, "mode"),
            rng_base=base or None,
        )
        if policy == "auto":
            raise MaskcError("it names no refresh policy", "")
        return options, design(scheme, shares, policy)
    except MaskcError as error:
        raise MaskcError(
            f"the report describes no build of maskc: {error.message}", _AGAIN
        ) from None


def _claim(report: Document) -> Claim:
    def basis(key: str) -> str:
        if (found := report.get(str, "security", key)) not in (*BASES, "none"):
            hint = suggest(found, BASES, "see the manual")
            raise report.error(f"is unknown; {hint}", "security", key)
        return found

    return Claim(
        report.get(int, "security", "order"),
        report.get(str, "security", "model"),
        basis("basis"),
        report.get(int, "security", "transition_order"),
        report.each(str, "security", "transition_model"),
        basis("transition_basis"),
        report.get(int, "security", "chain_limit", nullable=True),
    )


def _circuit(name: str, hints: Document) -> Circuit:
    sources = []
    for number in range(count := len(hints.get(list, "sources"))):
        path = "sources", number, "imports"
        imports = {origin: hints.get(int, *path, origin) for origin in hints.get(dict, *path)}
        if max(imports.values(), default=0) >= count:
            raise hints.error("names a source that is not there", *path)
        file, text = (hints.get(str, "sources", number, key) for key in ("file", "text"))
        sources.append(StoredSource(file, text, imports))
    if not sources:
        raise hints.error("is empty", "sources")
    origin = _netlist_origin(hints) if "netlist" in hints.get(dict) else None
    define = {
        constant: hints.get(int, "define", constant) for constant in hints.get(dict, "define")
    }
    return restore_circuit(name, sources, stored_tables(hints), origin, define)


def _netlist_origin(hints: Document) -> NetlistOrigin:
    if (found := hints.get(str, "netlist", "format")) not in FORMATS:
        raise hints.error("is unknown", "netlist", "format")
    renames = "netlist", "rename"
    options = NetlistOptions(
        reverse=tuple(hints.each(str, "netlist", "reverse")),
        rename={old: hints.get(str, *renames, old) for old in hints.get(dict, *renames)},
        public=tuple(hints.each(str, "netlist", "public")),
        top=hints.get(str, "netlist", "top", nullable=True) or None,
    )
    return NetlistOrigin(found, options, hints.get(str, "netlist", "gates"))


def _geometry(hints: Document, options: Options, chosen: Design) -> Geometry:
    bits, lanes = hints.get(int, "register_bits"), hints.get(int, "lanes")
    if bits not in _REGISTER_BITS[options.target] or (bits == 64 and not chosen.packed):
        raise hints.error("does not suit the target and the scheme", "register_bits")
    share_bits = bits // options.shares if chosen.packed else bits
    if not lanes or share_bits % lanes:
        raise hints.error("does not divide the width of a share", "lanes")
    bytewise = "fields" in hints.get(dict) and hints.get(bool, "fields", "bytewise")
    if bytewise and ((bits, lanes, options.scheme) != (128, 1, "isw") or chosen.policy == "tight"):
        raise hints.error("does not suit the target, scheme and policy", "fields", "bytewise")
    return Geometry(share_bits, lanes, True, bits, bytewise=bytewise)


def _limbs(hints: Document) -> dict[int, int]:
    limbs = {}
    for degree in hints.get(dict, "fields", "limbs") if "fields" in hints.get(dict) else ():
        size = hints.get(int, "fields", "limbs", degree)
        if not (re.fullmatch("[0-9]{1,3}", degree) and 0 < size <= MAX_DEGREE):
            raise hints.error("is no size of a limb", "fields", "limbs", degree)
        limbs[int(degree)] = size
    return limbs


def _layout(hints: Document, port: str, bits: int) -> Layout:
    layout = tuple(hints.each(int, "ports", port))
    if not len(layout) == len(set(layout)) == bits or max(layout) >= 128 * bits:
        raise hints.error("does not give each bit a place of its own", "ports", port)
    return layout


def _cones(hints: Document, export: str) -> Iterator[Cone]:
    def pairs(*path: str | int) -> tuple[tuple[int, int], ...]:
        count = len(hints.get(list, *path))
        return tuple(
            (hints.get(int, *path, n, 0), hints.get(int, *path, n, 1)) for n in range(count)
        )

    for number in range(len(hints.get(list, "cones", export))):
        path = "cones", export, number
        leaves, outputs = pairs(*path, "leaves"), tuple(hints.each(int, *path, "outputs"))
        network = Network(len(leaves), pairs(*path, "products"), outputs)
        yield Cone(leaves, tuple(hints.each(int, *path, "roots")), network)


def _routines(report: Document, circuit: Circuit) -> list[Routine]:
    counts = "and_gadgets", "sech_gadgets"

    def cost(*path: str) -> list[int]:
        keys = "instructions", "random_bytes", "stack_bytes", *counts * (path[0] == "exports")
        return [report.get(int, *path, key) for key in keys]

    exports = [
        Routine(name, tuple(export.outputs), export.inputs, False, *cost("exports", name))
        for name, export in circuit.exports.items()
    ]
    return exports + [
        Routine(f"{port}_refresh", (port,), (port,), True, *cost("ports", port, "refresh"))
        for port in circuit.ports
    ]
