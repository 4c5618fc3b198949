"""Check that a circuit can be T: a keyed transformation of a block, with its inverse."""

from __future__ import annotations

import random
from typing import NamedTuple

from maskc.frontend.load import load_circuit
from maskc.ir.circuit import Circuit, Port
from maskc.ir.evaluate import evaluate_export
from maskc.modes.cipher import BLOCK_BYTES, refuse_residues
from maskc.support import resources
from maskc.support.errors import MaskcError, SourceError, plural

KEY_E_BYTES = 16
MIN_MASTER_KEY_BYTES = KEY_E_BYTES
"""A shorter master key would be easier to guess than the keys that are derived from it."""
DIGEST_BYTES = 48
FORWARD, BACKWARD = "transform", "inverse"

_ROUND_TRIPS = 4


class Direction(NamedTuple):
    export: str
    key: Port
    source: Port
    result: Port


class Shape(NamedTuple):
    forward: Direction
    backward: Direction

    @property
    def key(self) -> Port:
        return self.forward.key


def find_shape(circuit: Circuit) -> Shape:
    for name in (FORWARD, BACKWARD):
        if name not in circuit.exports:
            message = (
                f"--mode encase needs the transformation that goes around a cipher, "
                f"but {circuit.sources[0].label} has no export '{name}'"
            )
            fitting = "".join(f"use the built-in {each}, or " for each in _fitting_built_ins())
            raise MaskcError(message, f"drop --mode, or {fitting}add {_signature(name)}")
    return _shape(circuit)


def _fitting_built_ins() -> list[str]:
    fitting = []
    for name, path in resources.built_in_circuits().items():
        if f"export fn {FORWARD}" in path.read_text(encoding="utf-8"):  # loading all is slow
            try:
                _shape(load_circuit(name))
            except (KeyError, MaskcError):
                continue
            fitting.append(name)
    return fitting


def _signature(name: str) -> str:
    source, result = ("x", "y") if name == FORWARD else ("y", "x")
    block = f"u8[{BLOCK_BYTES}]"
    key = f"secret key: u8[{DIGEST_BYTES}]"
    return f"`export fn {name}({key}, secret {source}: {block}) -> ({result}: {block})`"


def _shape(circuit: Circuit) -> Shape:
    shape = Shape(_direction(circuit, FORWARD), _direction(circuit, BACKWARD))
    if shape.backward.key.name != shape.key.name:
        message = f"--mode encase stores one key, but '{FORWARD}' and '{BACKWARD}' name two"
        hint = f"make '{shape.key.name}' the first input of both"
        raise SourceError(circuit.exports[BACKWARD].span, message, hint)
    _check_round_trips(circuit, shape)
    return shape


def _direction(circuit: Circuit, name: str) -> Direction:
    refuse_residues(circuit, export := circuit.exports[name], "--mode encase needs")
    if (len(export.inputs), len(export.outputs)) != (2, 1):
        message = f"--mode encase needs '{name}' to take a key and a block, and to give a block"
        raise SourceError(export.span, message, f"write {_signature(name)}")
    key, source, result = (circuit.ports[port] for port in (*export.inputs, *export.outputs))
    for port in (source, result):
        if (port.bits, port.bytes) != (8 * BLOCK_BYTES, BLOCK_BYTES):
            message = (
                f"--mode encase needs blocks of {BLOCK_BYTES} full bytes, "
                f"but '{port.name}' is a {port.type_name}"
            )
            raise SourceError(port.span, message, f"write {_signature(name)}, with the key first")
    _check_key(key)
    return Direction(name, key, source, result)


def _check_key(key: Port) -> None:
    if not key.secret:
        message = f"--mode encase keeps the key masked, but '{key.name}' is public"
        raise SourceError(key.span, message, f"write `secret {key.name}`")
    if key.width % 8 or key.bytes > DIGEST_BYTES:
        message = (
            f"--mode encase derives a key of up to {DIGEST_BYTES} full bytes, "
            f"but '{key.name}' is a {key.type_name}, of {plural(key.bits, 'bit')}"
        )
        raise SourceError(key.span, message, f"make it a u8[{min(key.bytes, DIGEST_BYTES)}]")


def _check_round_trips(circuit: Circuit, shape: Shape) -> None:
    """A spot check: with a wrong inverse, what was encrypted could not be read again."""
    generator = random.Random(0)
    for _ in range(_ROUND_TRIPS):
        key = generator.randbytes(shape.key.bytes)
        start = block = generator.randbytes(BLOCK_BYTES)
        for step in shape:
            inputs = {step.key.name: key, step.source.name: block}
            block = evaluate_export(circuit, step.export, inputs)[step.result.name]
        if block != start:
            message = f"--mode encase needs '{BACKWARD}' to undo '{FORWARD}', and it does not"
            hint = f"correct it; it fails for the key {key.hex()} and the block {start.hex()}"
            raise SourceError(circuit.exports[BACKWARD].span, message, hint)
