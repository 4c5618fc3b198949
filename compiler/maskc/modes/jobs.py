"""What `maskc run` does with a mode, and the checks of its inputs that all modes share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from maskc.ir.circuit import Circuit
from maskc.ir.port_values import check_bytes
from maskc.machine.script import Script
from maskc.support.errors import MaskcError, suggest

if TYPE_CHECKING:  # compiling alone needs no emulator
    from maskc.machine.emulator.device import Device
MAX_INPUT_BYTES = 1 << 20


class Job(NamedTuple):
    """One use of a mode's API, with inputs that have been checked."""

    function: str
    """The name of the C function, without the build's prefix."""
    exports: list[str]
    run: Callable[[Device], dict[str, bytes]]
    script: Callable[[Mapping[str, int]], Script] | None = None
    """The calls that `run` makes, given the bytes of each port's object."""


def check_inputs(
    mode: str, circuit: Circuit, inputs: Mapping[str, bytes], known: Sequence[str], usage: str
) -> dict[str, bytes]:
    """Check names, types and sizes, and return a copy that the caller cannot change."""
    for name, value in inputs.items():
        if name not in known:
            hint = suggest(name, known, usage)
            if name in circuit.ports:
                hint = f"{usage}; or run an export with --entry"
            raise MaskcError(f"--mode {mode} takes no input named '{name}'", hint)
        check_bytes(name, value)
        if len(value) > MAX_INPUT_BYTES:
            message = f"'{name}' needs at most {MAX_INPUT_BYTES:,} bytes, but has {len(value):,}"
            raise MaskcError(message, "that is a limit of the emulator, and not of the C functions")
    return {name: bytes(value) for name, value in inputs.items()}


def wrong_combination(mode: str, inputs: Mapping[str, bytes], usage: str) -> MaskcError:
    return MaskcError(f"--mode {mode} cannot run from {', '.join(inputs) or 'nothing'}", usage)
