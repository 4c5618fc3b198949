"""The Python interface. docs/command-line.md describes it; `maskc` re-exports it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import UnionType

from maskc.frontend.load import load_circuit, parse_circuit
from maskc.ir.calls import plan_calls
from maskc.ir.circuit import Circuit
from maskc.ir.evaluate import evaluate_calls
from maskc.ir.port_values import split_blocks
from maskc.modes.catalogue import compile_with_mode, plan_job
from maskc.options import NetlistOptions, Options
from maskc.output.build import Build
from maskc.support.errors import MaskcError
from maskc.verify.results import Verification

CircuitLike = Circuit | str | os.PathLike[str]


def load(
    circuit: CircuitLike,
    *,
    define: Mapping[str, int] | None = None,
    reverse: Iterable[str] = (),
    rename: Mapping[str, str] | None = None,
    public: Iterable[str] = (),
    top: str | None = None,
    fill_undefined: bool = False,
) -> Circuit:
    """A built-in circuit by its name, or a file by its path. All but `define` is for netlists."""
    options = _netlist_options(reverse, rename, public, top, fill_undefined)
    _check_type("define", define, Mapping | None, "a dict")
    if not isinstance(circuit, Circuit):
        return load_circuit(circuit if isinstance(circuit, str) else Path(circuit), options, define)
    if define or options.given():
        keyword = next(iter(options.given()), "define")
        raise MaskcError(f"'{keyword}' cannot change a loaded circuit", "pass the file's path")
    return circuit


def parse(
    text: str,
    name: str = "circuit",
    *,
    define: Mapping[str, int] | None = None,
    reverse: Iterable[str] = (),
    rename: Mapping[str, str] | None = None,
    public: Iterable[str] = (),
    top: str | None = None,
    fill_undefined: bool = False,
) -> Circuit:
    """A circuit from the text of a `.mc` file or of a netlist. The keywords are those of `load`."""
    options = _netlist_options(reverse, rename, public, top, fill_undefined)
    _check_type("define", define, Mapping | None, "a dict")
    return parse_circuit(text, name, options, define)


def _netlist_options(
    reverse: Iterable[str],
    rename: Mapping[str, str] | None,
    public: Iterable[str],
    top: str | None,
    fill_undefined: bool,
) -> NetlistOptions:
    _check_type("rename", rename, Mapping | None, "a dict")
    _check_type("top", top, str | None, "a string")
    _check_type("fill_undefined", fill_undefined, bool, "True or False")
    rename = dict(rename or {})
    _port_names("rename", [*rename, *rename.values()])
    return NetlistOptions(
        reverse=_port_names("reverse", reverse),
        rename=rename,
        public=_port_names("public", public),
        top=top,
        fill_undefined=fill_undefined,
    )


def _port_names(keyword: str, ports: Iterable[str]) -> tuple[str, ...]:
    _check_type(keyword, ports, Iterable, "a list of port names")
    names = (ports,) if isinstance(ports, str) else tuple(ports)
    for name in names:
        _check_type(f"a port in {keyword}", name, str, "a string")
    return names


def _check_type(what: str, value: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(value, kind):
        raise MaskcError(f"{what} is {value!r}, not {wanted}", f"pass {wanted}")


def evaluate(
    circuit: CircuitLike, inputs: Mapping[str, bytes], entry: str | None = None
) -> dict[str, bytes]:
    """The outputs of one block, from the reference evaluator: no masking, no machine code."""
    circuit = load(circuit)
    calls = plan_calls(circuit, inputs, entry)
    given = {port: split_blocks(circuit.ports[port], value, 1)[0] for port, value in inputs.items()}
    return evaluate_calls(circuit, calls, given)


def compile(circuit: CircuitLike, options: Options | None = None) -> Build:
    """Masked assembly, its C interface and its report. Nothing is written until `Build.write`."""
    return compile_with_mode(load(circuit), options or Options())


def run(build: Build, inputs: Mapping[str, bytes], entry: str | None = None) -> dict[str, bytes]:
    """The outputs of all blocks, from the build's machine code in the emulator."""
    from maskc.machine.emulator.device import Device

    modes = Options(mode=build.report["mode"]).modes
    if job := plan_job(modes, build.circuit, build.report["blocks"], inputs, entry):
        return job.run(Device(build))
    return Device(build).run(inputs, entry)


def verify_build(
    build: Build | str | os.PathLike[str], image: str | os.PathLike[str] | None = None
) -> list[Verification]:
    """Check a build, or all those in a folder, from the machine code. `image` is a linked file."""
    from maskc.machine.firmware import read_firmware
    from maskc.machine.folder import read
    from maskc.verify import verifier

    if isinstance(build, Build):
        builds = [read.parse_build(each.name, build.files) for each in (build, *build.companions)]
    else:
        builds = read.read_folder(Path(build))
    firmware = None if image is None else read_firmware(Path(image), builds[0].options.target)
    return [verifier.verify(each, firmware=firmware) for each in builds]
