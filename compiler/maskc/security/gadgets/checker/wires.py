"""The wires of a gadget: every value that it computes, as a polynomial in shares and randoms."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from maskc.logic.gf2 import set_bits
from maskc.security.gadgets.checker.polynomials import (
    Polynomial,
    multiplied_variables,
    multiply,
)


@dataclass(frozen=True)
class Wires:
    """Variable `operand * shares + i` is share i of an operand; the randoms come after those."""

    shares: int
    operands: int
    randoms: int
    all: tuple[Polynomial, ...]
    outputs: tuple[Polynomial, ...]
    ands: int
    xors: int

    @property
    def random_variables(self) -> int:
        return ((1 << self.randoms) - 1) << self.shares * self.operands

    @cached_property
    def added_randoms(self) -> int:
        """The randoms that never enter a product. A sum that has one of them is uniform."""
        return self.random_variables & ~multiplied_variables(chain.from_iterable(self.all))

    @property
    def is_additive(self) -> bool:
        """Whether all randoms are only added, which makes checks far quicker."""
        return self.added_randoms == self.random_variables

    @cached_property
    def fingerprint(self) -> str:
        """Ties a recorded verdict to the definition that it was found for."""
        text = repr((sorted(map(sorted, self.all)), list(map(sorted, self.outputs))))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def describe(self, wire: Polynomial) -> str:
        def name(variable: int) -> str:
            operand, share = divmod(variable, self.shares)
            if operand < self.operands:
                return f"{'ab'[operand]}{share}"
            return f"r{variable - self.shares * self.operands}"

        terms = ("*".join(map(name, sorted(set_bits(m)))) or "1" for m in sorted(wire))
        output = f"c{self.outputs.index(wire)} = " if wire in self.outputs else ""
        return output + (" + ".join(terms) or "0")


class Recorder:
    """Notes every value that a gadget computes when its definition is run on `Term`s."""

    def __init__(self, shares: int, operands: int) -> None:
        self._shares, self._operands = shares, operands
        self._variables = 0
        self._wires: dict[Polynomial, None] = {}
        self._gates: Counter[str] = Counter()

    def inputs(self) -> list[list[Term]]:
        """The shares of each operand. Call this before `fresh`, which numbers the variables."""
        return [[self.fresh() for _ in range(self._shares)] for _ in range(self._operands)]

    def fresh(self) -> Term:
        self._variables += 1
        return self.record("variable", frozenset({1 << self._variables - 1}))

    def record(self, gate: str, value: Polynomial) -> Term:
        if any(monomial.bit_count() > 2 for monomial in value):
            raise ValueError("the checker handles wires of degree 2 at most")
        self._gates[gate] += 1
        self._wires[value] = None
        return Term(self, value)

    def finish(self, outputs: list[Term]) -> Wires:
        randoms = self._variables - self._shares * self._operands
        results = tuple(term.value for term in outputs)
        gates = self._gates["and"], self._gates["xor"]
        return Wires(self._shares, self._operands, randoms, tuple(self._wires), results, *gates)


@dataclass(frozen=True)
class Term:
    recorder: Recorder
    value: Polynomial

    def __xor__(self, other: Term) -> Term:
        return self.recorder.record("xor", self.value ^ other.value)

    def __and__(self, other: Term) -> Term:
        return self.recorder.record("and", multiply(self.value, other.value))

    def __invert__(self) -> Term:
        return self.recorder.record("not", self.value ^ {0})
