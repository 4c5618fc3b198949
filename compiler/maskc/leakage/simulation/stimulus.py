"""The inputs of a simulation: each class's values, and their sharings as encode makes them."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from maskc.hardware.registers import Register
from maskc.ir.calls import plan_calls
from maskc.ir.evaluate import evaluate_export, pack_bits, port_bits, random_bits
from maskc.ir.port_values import parse_hex, split_blocks
from maskc.leakage.settings import Simulation
from maskc.leakage.simulation.residues import Acceptance, in_lanes, plane_of
from maskc.leakage.simulation.tape import Limb, limb_bits
from maskc.logic.bits import repeated
from maskc.logic.modular import width_of
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import Draw, PortWord
from maskc.support.errors import MaskcError, suggest


@dataclass(frozen=True)
class PortValues:
    secret: bool
    fixed: list[int]
    """The value of each word in the fixed class."""
    varied: list[int]
    """For each word, the bits that are uniform in the random class. The others stay fixed."""
    modulus: int = 0
    used: Sequence[int] = ()
    """Of residues: for each word, the bits that hold any."""


@dataclass(frozen=True)
class Stimulus:
    register: Register
    shares: int
    random_shares: int
    """Only this many shares are masked. With 1, the masks are off."""
    ports: dict[str, PortValues]
    tests: Mapping[Draw, Acceptance] = field(default_factory=dict)


class Inputs:
    """Draws a batch's shares and random words on demand. The first `fixed` traces are fixed."""

    def __init__(
        self, stimulus: Stimulus, generator: np.random.Generator, count: int, fixed: int
    ) -> None:
        self._stimulus = stimulus
        self._generator = generator
        self._count = count
        self._fixed = fixed
        bits, self._lane_bits = stimulus.register
        self._bits = limb_bits(bits)
        self._limbs = range(bits // self._bits)
        self._dtype = np.dtype(f"uint{self._bits}")
        self._words: dict[tuple[str, int], list[list[Limb]]] = {}
        self._accepted: dict[tuple[Draw, int], Limb] = {}
        masked = stimulus.random_shares * self._lane_bits if stimulus.random_shares > 1 else 0
        self._random_bits = (1 << min(masked, bits)) - 1

    def __call__(self, leaf: Draw | PortWord, limb: int) -> Limb:
        if isinstance(leaf, Draw):
            return self._drawn(leaf, limb)
        name, word, share = leaf
        port = self._stimulus.ports[name]
        if (name, word) not in self._words and port.secret and port.modulus:
            self._words.update(((name, n), each) for n, each in self._residues(port, word))
        elif (name, word) not in self._words:
            self._words[name, word] = self._shared(port, word)
        return self._words[name, word][share][limb]

    def _drawn(self, draw: Draw, limb: int) -> Limb:
        uniform = partial(self._uniform, self._random_bits, limb)
        if (test := self._stimulus.tests.get(draw)) is None:
            return uniform()
        if (draw, limb) not in self._accepted:
            keys = ((each, limb) for each in test.draws)
            self._accepted.update(zip(keys, test.accepted(uniform), strict=True))
        return self._accepted.pop((draw, limb))

    def _residues(self, port: PortValues, word: int) -> Iterator[tuple[int, list[list[Limb]]]]:
        """All planes of the residues that a word has one plane of."""
        stimulus, width, lanes = self._stimulus, width_of(port.modulus), self._lane_bits
        first = word - word % width

        def uniform(where: int) -> NDArray[np.int64]:
            drawn = self._generator.integers(0, port.modulus, (self._count, lanes))
            return drawn * in_lanes([where], lanes)

        value = uniform(port.varied[word])
        value[: self._fixed] = 0
        used = port.used[word] if stimulus.random_shares > 1 else 0
        masks = [uniform(used) for _ in range(stimulus.shares - 1)]
        value += in_lanes(port.fixed[first : first + width], lanes) - sum(masks)
        shares = value % port.modulus, *masks
        for bit in range(width):
            yield first + bit, [plane_of(share, bit, self._dtype) for share in shares]

    def _part(self, value: int, limb: int) -> int:
        return value >> self._bits * limb & (1 << self._bits) - 1

    def _uniform(self, bits: int, limb: int) -> Limb:
        raw = self._generator.bit_generator.random_raw(-(-self._count * self._bits // 64))
        drawn: Limb = raw.view(self._dtype)[: self._count]
        drawn &= self._part(bits, limb)
        return drawn

    def _shared(self, port: PortValues, word: int) -> list[list[Limb]]:
        stimulus, register = self._stimulus, self._stimulus.register
        fixed = port.fixed[word]
        if not port.secret:
            fixed = repeated(fixed, self._lane_bits, register.bits)
        value = [np.full(self._count, self._part(fixed, n), self._dtype) for n in self._limbs]
        if varied := port.varied[word]:
            for limb in self._limbs:
                value[limb][self._fixed :] ^= self._uniform(varied, limb)[self._fixed :]
        if not port.secret:
            return [value]
        if register.packed:
            return [self._packed(value)]
        masks = [
            [self._uniform(self._random_bits, limb) for limb in self._limbs]
            for _ in range(stimulus.shares - 1)
        ]
        first = [reduce(np.bitwise_xor, limbs) for limbs in zip(value, *masks, strict=True)]
        return [first, *masks]

    def _packed(self, value: list[Limb]) -> list[Limb]:
        """Pack a sharing: the other lanes are random, and lane 0 is the value XOR all of them."""
        lane = (1 << self._lane_bits) - 1
        limbs = [self._uniform(self._random_bits & ~lane, limb) for limb in self._limbs]
        total, width = reduce(np.bitwise_xor, limbs), self._bits
        while width > self._lane_bits:
            width //= 2
            total = total ^ total >> self._dtype.type(width)
        return [limbs[0] ^ total & self._dtype.type(lane) ^ value[0], *limbs[1:]]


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
