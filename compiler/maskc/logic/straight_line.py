"""A network as a straight-line program of two-input gates, with few XORs."""

from __future__ import annotations

from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from maskc.logic.gf2 import set_bits
from maskc.logic.network import Network, Sum
from maskc.logic.xor_network import share_sums

ZERO_SIGNAL, ONE_SIGNAL, FIRST_INPUT = 0, 1, 2
_MOST_PAIRED_TERMS = 50_000
_MOST_TERMS_TO_CANCEL = 40
"""In larger networks the sums have too little in common for cancellation to pay."""


class Operation(Enum):
    XOR = "xor"
    AND = "and"
    NOT = "not"


class Step(NamedTuple):
    operation: Operation
    left: int
    right: int
    """`ONE_SIGNAL` in a NOT, which can therefore be read as an XOR."""


class StraightLine(NamedTuple):
    """Signals are numbered: the constants 0 and 1, the inputs, then the result of each step."""

    inputs: int
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    def gates(self, operation: Operation) -> int:
        return sum(step.operation is operation for step in self.steps)

    @property
    def linear_cost(self) -> int:
        """XORs weigh more, since a NOT touches one share and an XOR all of them."""
        return 3 * self.gates(Operation.XOR) + self.gates(Operation.NOT)


@lru_cache(maxsize=1024)
def straight_line(network: Network) -> StraightLine:
    """The cheaper result of two heuristics. Its ANDs are the network's products, in order."""
    found = [_by_pairs(network)]
    if network.inputs + len(network.products) <= _MOST_TERMS_TO_CANCEL:
        found.append(with_cancellation(network))
    return min(found, key=lambda each: each.linear_cost)


class _Program:
    """Collects steps. Each sum is computed once, and a NOT corrects its constant where needed."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._steps: list[Step] = []
        self._products = 0
        self.signals = {0: ZERO_SIGNAL, 1: ONE_SIGNAL}
        self.signals |= {2 << index: FIRST_INPUT + index for index in range(network.inputs)}
        self.known = {2 << index: 2 << index for index in range(network.inputs)} | {0: 0}
        """Each sum that has been computed, keyed by itself without the constant."""

    def add(self, left: Sum, right: Sum, wanted: Sum | None = None) -> Sum:
        """XOR two known sums. The result gets the constant of `wanted` if that takes no NOT."""
        if (total := left ^ right) not in self.known:
            left, right = self.known[left], self.known[right]
            if left ^ right ^ 1 == wanted:
                if left ^ 1 in self.signals:
                    left ^= 1
                elif right ^ 1 in self.signals:
                    right ^= 1
            self.known[total] = left ^ right
            self._emit(Operation.XOR, self.signals[left], self.signals[right], left ^ right)
        return total

    def multiply(self, left: Sum, right: Sum) -> None:
        term = 2 << self._network.inputs + self._products
        self._products += 1
        self.known[term] = term
        self._emit(Operation.AND, self._signal(left), self._signal(right), term)

    def finish(self) -> StraightLine:
        outputs = tuple(map(self._signal, self._network.outputs))
        return StraightLine(self._network.inputs, tuple(self._steps), outputs)

    def _signal(self, chosen: Sum) -> int:
        if chosen not in self.signals:
            self._emit(Operation.NOT, self.signals[chosen ^ 1], ONE_SIGNAL, chosen)
        return self.signals[chosen]

    def _emit(self, operation: Operation, left: int, right: int, result: Sum) -> None:
        self.signals[result] = FIRST_INPUT + self._network.inputs + len(self._steps)
        self._steps.append(Step(operation, left, right))


def _wanted(network: Network) -> dict[Sum, Sum]:
    """The sums to compute, in order of need, each keyed by itself without the constant."""
    sums = (*(operand for pair in network.products for operand in pair), *network.outputs)
    return {chosen & ~1: chosen for chosen in sums}


def _by_pairs(network: Network) -> StraightLine:
    """Paar's heuristic, which shares common pairs of terms and never lets terms cancel."""
    wanted = _wanted(network)
    size = 1 + network.inputs + len(network.products)
    rows = tuple(tuple(set_bits(chosen)) for chosen in wanted)
    pairs, rest = share_sums(rows, size, _MOST_PAIRED_TERMS)
    program, parts = _Program(network), dict(zip(wanted, rest, strict=True))

    def build(term: int) -> Sum:
        """Compute a shared pair at its first use, so that it holds a register only briefly."""
        if term < size:
            return 1 << term
        return program.add(*map(build, pairs[term - size]))

    def compute(chosen: Sum) -> None:
        total = 0
        for term in parts[chosen & ~1]:
            total = program.add(total, build(term), chosen)

    for left, right in network.products:
        compute(left)
        compute(right)
        program.multiply(left, right)
    for output in network.outputs:
        compute(output)
    return program.finish()


def with_cancellation(network: Network) -> StraightLine:
    """After Boyar and Peralta (2010): terms may cancel, and sums one XOR away are made first."""
    program, wanted = _Program(network), _wanted(network)
    known = program.known

    def add_one_step_sums(available: Sum) -> None:
        before = 0
        while before < len(known):
            before = len(known)
            for chosen in wanted:
                if chosen < available and chosen not in known:
                    for part in known:
                        if chosen ^ part in known:
                            program.add(part, chosen ^ part, wanted[chosen])
                            break

    def parts_of(chosen: Sum) -> list[Sum]:
        parts = []
        while chosen not in known:
            near = [part for part in known if chosen ^ part in known]
            parts.append(near[0] if near else min(known, key=lambda k: (chosen ^ k).bit_count()))
            chosen ^= parts[-1]
        return [*parts, chosen]

    def compute(sums: tuple[Sum, ...], available: Sum) -> None:
        while open_sums := [chosen & ~1 for chosen in sums if chosen & ~1 not in known]:
            before = len(known)
            add_one_step_sums(available)
            if len(known) > before:
                continue
            parts = min(map(parts_of, open_sums), key=len)
            others = [chosen for chosen in wanted if chosen not in known]
            pairs = ((a, b) for index, a in enumerate(parts) for b in parts[:index])
            best = max(pairs, key=lambda pair: _usefulness(pair[0] ^ pair[1], others, known))
            program.add(*best)

    for index, operands in enumerate(network.products):
        compute(operands, 2 << network.inputs + index)
        program.multiply(*operands)
    compute(network.outputs, 2 << network.inputs + len(network.products))
    return program.finish()


def _usefulness(partial: Sum, wanted: list[Sum], known: dict[Sum, Sum]) -> int:
    """3 for each wanted sum that `partial` brings within one XOR, 1 for each that contains it."""
    if partial in known:
        return -1
    one_step_away = sum(chosen ^ partial in known for chosen in wanted)
    return 3 * one_step_away + sum(chosen & partial == partial for chosen in wanted)
