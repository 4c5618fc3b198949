"""The values of the inputs in the fixed class, and which of them the random class varies."""

from __future__ import annotations

import random
from collections.abc import Sequence

from maskc.ir.calls import plan_calls
from maskc.ir.evaluate import evaluate_export, pack_bits, port_bits, random_bits
from maskc.ir.port_values import parse_hex, split_blocks
from maskc.leakage.settings import Simulation
from maskc.leakage.simulation.stimulus import PortValues
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.support.errors import MaskcError, suggest


def varied_ports(function: str, secret: Sequence[str], simulation: Simulation) -> list[str]:
    if not secret:
        raise MaskcError(f"'{function}' has no secret input", "choose another with --entry")
    for port in simulation.vary:
        if port not in secret:
            hint = suggest(port, secret, f"those are {', '.join(secret)}")
            raise MaskcError(f"--vary: '{port}' is no secret input of '{function}'", hint)
    return [port for port in secret if port in (simulation.vary or secret)]


def fixed_values(
    build: StoredBuild, routine: CFunction, simulation: Simulation
) -> dict[str, list[bytes]]:
    """The fixed class's value for each block of each input.

    An input that is not given may be computed from those that are, as round keys from a key.
    Otherwise a secret one is zero, so that all its bits lean the same way; and a public one is
    drawn at random, since zeros could switch off parts of the circuit.
    """
    circuit, blocks = build.circuit, build.options.blocks
    inputs = f"the inputs are {', '.join(routine.inputs)}"
    values = {}
    for name, text in simulation.fixed.items():
        if (port := circuit.ports.get(name)) is None:
            hint = suggest(name, circuit.ports, inputs)
            raise MaskcError(f"there is no port named '{name}'", hint)
        # An inverse export could make an input from it, which is hardly what was meant.
        if name in circuit.exports[routine.name].outputs and name not in routine.inputs:
            raise MaskcError(f"'{name}' is an output of '{routine.name}', and no input", inputs)
        values[name] = split_blocks(port, parse_hex(name, text, port), blocks)
    generator = random.Random(simulation.seed)
    others = values.keys() - routine.inputs
    makers = (each for each in circuit.exports.values() if others.intersection(each.inputs))
    made = {name for each in makers for name in each.outputs}
    for name in routine.inputs:
        if name not in values and name not in made:
            port = circuit.ports[name]
            bits = [0] * port.bits if port.secret else random_bits(port, generator)
            values[name] = [pack_bits(port, bits)] * blocks
    for export in plan_calls(circuit, values, routine.name)[:-1]:
        results = [
            evaluate_export(circuit, export, {port: each[block] for port, each in values.items()})
            for block in range(blocks)
        ]
        values = {port: [result[port] for result in results] for port in results[0]} | values
    return {name: values[name] for name in routine.inputs}


def port_values(
    build: StoredBuild, fixed: dict[str, list[bytes]], varied: list[str]
) -> dict[str, PortValues]:
    ports = {}
    for name, blocks in fixed.items():
        port = build.circuit.ports[name]
        bits = [bit for block in blocks for bit in port_bits(port, block)]
        uniform = build.as_words(name, [name in varied] * len(bits))
        words, used = build.as_words(name, bits), build.as_words(name, [1] * len(bits))
        ports[name] = PortValues(port.secret, words, uniform, port.modulus, used)
    return ports


def string_values(fixed: bytes, is_varied: bool) -> PortValues:
    """Of a secret whose words are its bytes, four at a time."""

    def words(data: bytes) -> list[int]:
        return [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)]

    return PortValues(True, words(fixed), words(bytes([0xFF * is_varied]) * len(fixed)))
