"""How one kind of gate is made of XORs and ANDs, recorded from an expression in `^ & | ~`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from maskc.ir.circuit import ONE, ZERO, Gate

Step = tuple[Gate, int, int]


class Recipe(NamedTuple):
    """Values are numbered: `ZERO`, `ONE`, the inputs, and then one for each step."""

    name: str
    inputs: int
    steps: tuple[Step, ...]
    result: int

    @property
    def ands(self) -> int:
        return sum(gate is Gate.AND for gate, _, _ in self.steps)


class Recorder:
    def __init__(self, inputs: int) -> None:
        self.zero = Signal(self, ZERO)
        self.inputs = [Signal(self, ONE + 1 + n) for n in range(inputs)]
        self._values: dict[Step, int] = {}

    def step(self, gate: Gate, a: int, b: int) -> int:
        return self._values.setdefault((gate, a, b), ONE + 1 + len(self.inputs) + len(self._values))

    def finish(self, name: str, result: Signal) -> Recipe:
        value = result.settled()
        return Recipe(name, len(self.inputs), tuple(self._values), value)


@dataclass(frozen=True)
class Signal:
    """An inversion waits until an AND or the result needs it, so that most of them cancel."""

    recorder: Recorder
    value: int
    inverted: bool = False

    def settled(self) -> int:
        if not self.inverted:
            return self.value
        return ONE if self.value == ZERO else self.recorder.step(Gate.XOR, self.value, ONE)

    def __invert__(self) -> Signal:
        return Signal(self.recorder, self.value, not self.inverted)

    def __xor__(self, other: Signal) -> Signal:
        a, b = self.value, other.value
        value = a ^ b if ZERO in (a, b) or a == b else self.recorder.step(Gate.XOR, a, b)
        return Signal(self.recorder, value, self.inverted != other.inverted)

    def __and__(self, other: Signal) -> Signal:
        for constant, rest in ((self, other), (other, self)):
            if constant.value == ZERO:
                return rest if constant.inverted else constant
        return Signal(self.recorder, self.recorder.step(Gate.AND, self.settled(), other.settled()))

    def __or__(self, other: Signal) -> Signal:
        return ~(~self & ~other)


def record(name: str, inputs: int, expression: Callable[..., Signal]) -> Recipe:
    recorder = Recorder(inputs)
    return recorder.finish(name, expression(*recorder.inputs))
