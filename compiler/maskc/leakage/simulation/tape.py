"""A tape: a recording as straight-line code for numpy, which runs on many traces at once.

A register is one or two limbs of up to 64 bits. A step is (kind, a, b). It makes one array, with a
limb for each trace, and later steps refer to it by its number.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maskc.hardware.multipliers import Multiplier
from maskc.leakage.simulation.recording import Change, Recording
from maskc.logic.bits import repeated
from maskc.logic.routing import NONE, Routing, routing
from maskc.machine.symbolic import graph as symbolic
from maskc.machine.symbolic.graph import Value

XOR, AND, LEFT, RIGHT, LOW_BYTES, HIGH_BYTES, LOW_LIMB, HIGH_LIMB = range(8)
"""Kinds of step that combine the steps a and b. The last four are carry-less products.

The graph's arithmetic keeps its own numbers, which are negative.
"""
WEIGHT, CONSTANT, LEAF, LEAK, KNOWN = range(8, 13)
"""WEIGHT counts the bits of step a. CONSTANT is constant a, and LEAF is limb b of leaf a.
LEAK adds step a to sample b, and KNOWN makes step a the next limb of the known word.
"""

Limb = NDArray[Any]
Supply = Callable[[Any, int], Limb]
"""Gives a limb of a leaf of the graph, for every trace."""
_Step = tuple[int, int, int]
_INTERLEAVED = routing(bit // 16 * 8 + bit % 8 + 64 * (bit // 8 % 2) for bit in range(128))
"""Takes bytes from the two limbs in turn."""


def _products(size: int, upper: bool, a: Limb, b: Limb) -> Limb:
    """The carry-less product of each two digits of `size` bits: its low or its upper digit."""
    ones = (1 << size) - 1
    total = a ^ a
    for bit in range(1 if upper else 0, size):
        if upper:
            moved, digit = a >> np.uint64(size - bit), ones >> size - bit
        else:
            moved, digit = a << np.uint64(bit), ones << bit & ones
        kept = np.uint64(repeated(digit, size, 64))
        chosen = (b >> np.uint64(bit) & np.uint64(repeated(1, size, 64))) * np.uint64(ones)
        total = total ^ moved & kept & chosen
    return total


def _arithmetic(how: Callable[[Limb, Limb], Limb], a: Limb, b: Limb) -> Limb:
    return how(a.astype(np.uint64), b.astype(np.uint64)).astype(a.dtype)


_BINARY: dict[int, Callable[[Limb, Limb], Limb]] = {
    XOR: np.bitwise_xor,
    AND: np.bitwise_and,
    **{op: partial(_arithmetic, how) for op, how in symbolic.ARITHMETIC.items()},
    LEFT: np.left_shift,
    RIGHT: np.right_shift,
    LOW_BYTES: partial(_products, 8, False),
    HIGH_BYTES: partial(_products, 8, True),
    LOW_LIMB: partial(_products, 64, False),
    HIGH_LIMB: partial(_products, 64, True),
}


def dtype_bits(register_bits: int) -> int:
    return min(register_bits, 64)


class Tape(NamedTuple):
    steps: NDArray[np.int32]
    constants: Limb
    leaves: list[object]


class Player:
    """Runs just the steps that some samples need, and drops each array after its last use."""

    def __init__(self, tape: Tape, samples: range) -> None:
        self._tape = tape
        self._steps: list[tuple[int, int, int, int, list[int]]] = []
        needed: set[int] = set()
        for number, (kind, a, b) in reversed(list(enumerate(tape.steps.tolist()))):
            if number in needed or kind == KNOWN or (kind == LEAK and b in samples):
                reads = set() if kind in (CONSTANT, LEAF) else {a}
                if kind in _BINARY:
                    reads.add(b)
                row = b - samples.start if kind == LEAK else b
                self._steps.append((number, kind, a, row, list(reads - needed)))
                needed |= reads
        self._steps.reverse()

    def play(self, supply: Supply, traces: NDArray[np.float32]) -> list[Limb]:
        """Add each sample's leakage to its row of `traces`, and return the known word's limbs."""
        tape, known = self._tape, []
        live: dict[int, Any] = {}
        for number, kind, a, b, dying in self._steps:
            if kind in _BINARY:
                live[number] = _BINARY[kind](live[a], live[b])
            elif kind == LEAK:
                traces[b] += live[a]
            elif kind == WEIGHT:
                live[number] = np.bitwise_count(live[a])
            elif kind == CONSTANT:
                live[number] = tape.constants[a]
            elif kind == LEAF:
                live[number] = supply(tape.leaves[a], b)
            else:
                known.append(np.broadcast_to(live[a], traces.shape[1]))
            for step in dying:
                del live[step]
        return known


class TapeWriter:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._graph = recording.graph
        self._bits = dtype_bits(self._graph.bits)
        self._ones = (1 << self._bits) - 1
        self._limbs = range(self._graph.bits // self._bits)
        self._steps: dict[_Step, int] = {}
        """Each step's number. Equal steps are merged, so a value that is moved is computed once."""
        self._constants: dict[int, int] = {}
        self._leaves: list[object] = []
        self._nodes: list[list[int]] = []
        self._leaks: dict[int, list[_Step]] = defaultdict(list)
        """The LEAK and KNOWN steps that follow each step. Equal ones are not merged: all count."""
        self._zero = self._constant(0)
        self._revealed = recording.revealed.union(self._graph.declassified())

    def write(self, known: Change) -> Tape:
        for row, sample in enumerate(self._recording.samples):
            for limb in (limb for change in sample.changes for limb in self._sum(change.terms)):
                if limb != self._zero:
                    weight = self._step(WEIGHT, limb, 0)
                    self._leaks[len(self._steps) - 1].append((LEAK, weight, row))
        last = [(KNOWN, limb, 0) for limb in self._sum(known.terms)]
        self._leaks[len(self._steps) - 1] += last
        constants = np.array(list(self._constants), f"uint{self._bits}")
        return Tape(np.array(self._numbered(), np.int32), constants, self._leaves)

    def _numbered(self) -> list[_Step]:
        steps: list[_Step] = []
        numbers: list[int] = []
        for value, step in enumerate(self._steps):
            numbers.append(len(steps))
            for kind, a, b in (step, *self._leaks.get(value, ())):
                first = a if kind in (CONSTANT, LEAF) else numbers[a]
                steps.append((kind, first, numbers[b] if kind in _BINARY else b))
        return steps

    def _step(self, kind: int, a: int, b: int) -> int:
        return self._steps.setdefault((kind, a, b), len(self._steps))

    def _constant(self, value: int) -> int:
        return self._step(CONSTANT, self._constants.setdefault(value, len(self._constants)), 0)

    def _xor(self, a: int, b: int) -> int:
        if self._zero in (a, b):
            return a if b == self._zero else b
        return self._zero if a == b else self._step(XOR, min(a, b), max(a, b))

    def _sum(self, terms: Iterable[Value]) -> list[int]:
        return [reduce(self._xor, limbs) for limbs in zip(*map(self._value, terms), strict=True)]

    def _value(self, value: Value) -> list[int]:
        if isinstance(value, int):
            return [self._constant(value >> self._bits * n & self._ones) for n in self._limbs]
        while len(self._nodes) <= value[0]:
            self._nodes.append(self._node(len(self._nodes)))
        return self._routed(self._nodes[value[0]], value[1])

    def _routed(self, sources: list[int], how: Routing) -> list[int]:
        return [
            reduce(self._xor, (self._moved(sources[n], *move) for n, *move in moves), self._zero)
            for moves in _moves(how, self._bits)
        ]

    def _node(self, node: int) -> list[int]:
        graph = self._graph
        if node in self._revealed:
            return self._value(0)  # or else a test would find what is revealed on purpose
        if graph.ops[node] == symbolic.LEAF:
            self._leaves.append(graph.leaves[node])
            return [self._step(LEAF, len(self._leaves) - 1, limb) for limb in self._limbs]
        if graph.ops[node] == symbolic.XOR:
            return self._sum(graph.operands[node])
        pairs = list(zip(*map(self._value, graph.operands[node]), strict=True))
        if graph.ops[node] in symbolic.ARITHMETIC:
            return [self._step(graph.ops[node], *pairs[0])]
        multiplier = symbolic.MULTIPLIERS[graph.ops[node]]
        if multiplier in (Multiplier.BITS, Multiplier.BYTES):
            kind = AND if multiplier is Multiplier.BITS else LOW_BYTES
            return [self._step(kind, a, b) for a, b in pairs]
        a, b = pairs[multiplier.half]
        if multiplier.is_wide:
            return [self._step(kind, a, b) for kind in (LOW_LIMB, HIGH_LIMB)]
        return self._routed([self._step(k, a, b) for k in (LOW_BYTES, HIGH_BYTES)], _INTERLEAVED)

    def _moved(self, limb: int, distance: int, kept: int) -> int:
        """Shift right by `distance`, or left if it is negative, and keep the bits of `kept`."""
        if distance:
            limb = self._step(RIGHT if distance > 0 else LEFT, limb, self._constant(abs(distance)))
        filled = self._ones >> distance if distance > 0 else self._ones << -distance & self._ones
        return limb if kept == filled else self._step(AND, limb, self._constant(kept))


@cache
def _moves(how: Routing, bits: int) -> list[list[tuple[int, int, int]]]:
    """For each limb of the result: a limb of the source, its shift, and the bits that it gives."""
    limbs: list[dict[tuple[int, int], int]] = [defaultdict(int) for _ in how.sources[::bits]]
    for bit, source in enumerate(how.sources):
        if source != NONE:
            limbs[bit // bits][source // bits, source % bits - bit % bits] |= 1 << bit % bits
    return [[(*move, kept) for move, kept in moves.items()] for moves in limbs]
