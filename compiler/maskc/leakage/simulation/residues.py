"""What a simulation needs for residues: their sharings, and draws that are not rejected."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maskc.machine.objections import SAFETY, Undecided
from maskc.machine.symbolic.graph import AND, LEAF, RANDOM, XOR, Draw, Graph, Value


@dataclass(frozen=True, eq=False)
class Acceptance:
    """The test by which some random words are drawn again. It works on each lane alone."""

    draws: tuple[Draw, ...]
    gates: tuple[tuple[int, int, int], ...]
    """An operation and the numbers of its operands: 0 is all ones, then come draws and gates."""

    def accepted(self, draw: Callable[[], NDArray[Any]]) -> list[NDArray[Any]]:
        """A limb of each draw, as in the attempt that the recorded code has gone on from."""
        limbs = [draw() for _ in self.draws]
        while (rejected := self._rejected(limbs)).any():
            limbs = [limb & ~rejected | draw() & rejected for limb in limbs]
        return limbs

    def _rejected(self, limbs: list[NDArray[Any]]) -> NDArray[Any]:
        values = [~np.zeros_like(limbs[0]), *limbs]
        for op, a, b in self.gates:
            values.append(values[a] ^ values[b] if op == XOR else values[a] & values[b])
        return values[-1]


def acceptances(graph: Graph) -> dict[Draw, Acceptance]:
    """A revealed value that depends only on random words is the flag of such a test."""
    flags = (node for node, _ in graph.declassified().values() if graph.taints[node] == RANDOM)
    tests = (_acceptance(graph, flag) for flag in flags)
    return {draw: test for test in tests for draw in test.draws}


def _acceptance(graph: Graph, flag: int) -> Acceptance:
    cone = sorted(graph.cone([flag]), key=lambda node: (graph.ops[node] != LEAF, node))
    numbers: dict[Value, int] = {(node, graph.identity): n for n, node in enumerate(cone, 1)}
    numbers[graph.ones] = 0
    draws, gates = [], []
    for node in cone:
        if isinstance(leaf := graph.leaves.get(node), Draw):
            draws.append(leaf)
        elif graph.ops[node] in (XOR, AND) and numbers.keys() >= set(graph.operands[node]):
            a, b = map(numbers.__getitem__, graph.operands[node])
            gates.append((graph.ops[node], a, b))
        else:
            raise Undecided(SAFETY, "this test of random words has no model", graph.made_at[node])
    return Acceptance(tuple(draws), tuple(gates))


def in_lanes(planes: Sequence[int], lanes: int) -> NDArray[np.int64]:
    numbers = (sum((p >> n & 1) << bit for bit, p in enumerate(planes)) for n in range(lanes))
    return np.fromiter(numbers, np.int64)


def plane_of(
    numbers: NDArray[np.int64], bit: int, limb: np.dtype[np.generic]
) -> list[NDArray[Any]]:
    """The limbs of one plane. `numbers` has a row for each trace, and a column for each lane."""
    packed = np.packbits((numbers >> bit & 1).astype(np.uint8), axis=1, bitorder="little")
    return list(packed.view(limb.newbyteorder("<")).T.astype(limb))
