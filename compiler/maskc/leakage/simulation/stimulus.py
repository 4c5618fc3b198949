"""The inputs of a simulation: sharings of each class's values, as encode makes them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from maskc.hardware.registers import Register
from maskc.leakage.simulation.residues import Acceptance, in_lanes, plane_of
from maskc.leakage.simulation.tape import Limb, dtype_bits
from maskc.logic.bits import repeated
from maskc.logic.modular import width_of
from maskc.machine.symbolic.graph import Draw, PortWord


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
        self._bits = dtype_bits(bits)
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
