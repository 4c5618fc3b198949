"""A core with exact flags, on which all that decides the path or the time must be a number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from maskc.machine.architectures import PC, Architecture
from maskc.machine.decoders.scalars import flags_meet
from maskc.machine.foreign.memory import FirmwareMemory
from maskc.machine.foreign.numbers import Number
from maskc.machine.objections import CONSTANT_TIME, EXECUTION, Objection, Undecided
from maskc.machine.symbolic.core import Core, describe
from maskc.machine.symbolic.graph import Graph, Value
from maskc.machine.symbolic.memory import Held
from maskc.security.storage import (
    ALU_OUT,
    DATA_BUS,
    LOAD_BUS,
    MEMORY,
    OPERANDS,
    RESULT,
    SHIFTER,
    STORE_BUS,
)

Flag = Callable[[], Number]
"""Most flags are never read, so each is computed only when it is."""


class ExactCore(Core):
    memory: FirmwareMemory

    def __init__(
        self,
        graph: Graph,
        memory: FirmwareMemory,
        unknown: Callable[[], Value],
        architecture: Architecture,
    ) -> None:
        super().__init__(graph, memory, None, architecture)
        self.unknown: Flag = lambda: Number(graph, unknown())
        """A value that the caller has left, which has nothing to do with secrets."""
        self.conditions: list[str] = []
        """Those of the instructions that are left in an IT block."""
        self.status: dict[str, Flag] = {}
        """N, Z, C, V and Q in their lowest bit, and GE in its lowest four."""
        self.forget()

    def forget(self) -> None:
        self.r = [self.unknown().value for _ in self.r]
        self.set_flags(
            **dict.fromkeys("nzcvq", lambda: self.unknown() & 1), ge=lambda: self.unknown() & 15
        )

    def get(self, number: int, pc: int = 0) -> Number:
        return Number(self.graph, pc if number == PC else self.value(self.r[number]))

    def set_flags(self, **flags: Flag) -> None:
        self.status.update((name, cache(flag)) for name, flag in flags.items())

    def carry_of_sum(self) -> Held:
        return self.status["c"]().value

    def holds(self, condition: str, what: str) -> bool:
        return flags_meet(condition, lambda name: self.number(self.status[name]().value, what))

    def number(self, held: Held, what: str) -> int:
        if isinstance(held, int):
            return held
        if taint := self.graph.taint(held):
            raise Objection(CONSTANT_TIME, f"{what} depends on {describe(taint)}")
        message = f"{what} depends on memory that is not set, or on a public input with no `hex`"
        raise Undecided(EXECUTION, message)

    def computed(
        self,
        operands: Sequence[Number | None],
        results: Sequence[tuple[int | None, Number]],
        shifted: Number | None = None,
    ) -> int | None:
        """Pass an instruction's values through the ALU's latches, and on to their registers."""
        watched, jump = self.transitions, None
        for position, operand in enumerate(operands if watched else ()):
            # No source says where a third operand goes, so it is not taken to clear anything.
            if watched and operand and (position < 2 or self.graph.taint(operand.value)):
                watched.latch(OPERANDS, position % 2, (operand.value,))
        if watched and shifted:
            watched.latch(SHIFTER, 0, (shifted.value,))
        for target, result in results:
            if watched:
                watched.latch(RESULT, 0, (result.value,))
                watched.latch(ALU_OUT, 0, (result.value,))
            if target == PC:
                jump = self.number(result.value, "the target of a jump") & ~1
            elif target is not None:
                self.set(target, result.value)
        return jump

    def load(self, address: int, size: int, is_single: bool = True) -> Value:
        """The bus carries whole words, even for a byte."""
        self._check(address, size, writes=False)
        if watched := self.transitions:
            for start in range(address & ~3, address + size, 4):
                for bus in (LOAD_BUS, DATA_BUS):
                    watched.latch(bus, 0, (self.memory.word(start),))
            if is_single:
                watched.latch(ALU_OUT, 0, (address,))
        return self.memory.read(address, size)

    def store(self, address: int, size: int, value: Number, is_single: bool = True) -> None:
        """The bus carries the whole register, even for a byte."""
        self._check(address, size, writes=True)
        if watched := self.transitions:
            for bus in (STORE_BUS, DATA_BUS):
                watched.latch(bus, 0, (value.value,))
            if is_single or self.graph.taint(value.value):
                watched.latch(ALU_OUT, 0, (value.value,))
            old, new = self.memory.read(address, size), value.field(0, 8 * size).value
            watched.change(MEMORY, (old,), (new,))
        self.memory.write(address, size, value.value)

    def _check(self, address: int, size: int, writes: bool) -> None:
        if self.architecture.is_v6m and address % size:
            raise Objection(EXECUTION, f"its address is no multiple of {size}, so it faults")
        self.memory.check(address, size, writes)
