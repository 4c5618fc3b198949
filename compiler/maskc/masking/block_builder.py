"""Builds one block of a share program, and lets gadgets run on its values."""

from __future__ import annotations

from collections.abc import Sequence

from maskc.ir.shares import Block, Origin, Place, ShareOp, Step
from maskc.ir.words import WordOp
from maskc.masking.gadgets import isw_and, isw_refresh

_POINTERS_AND_TEMPORARIES = 8
"""What a gadget needs besides the shares of its band."""


class BlockBuilder:
    def __init__(self) -> None:
        self.origin = Origin(None, "")
        self._steps: list[Step] = []
        self._known: dict[Place | int, int] = {}

    def add(self, op: ShareOp, *operands: int, value: int = 0, place: Place | None = None) -> int:
        self._steps.append(Step(op, operands, value, place, self.origin))
        return len(self._steps) - 1

    def load(self, place: Place) -> int:
        if place not in self._known:
            self._known[place] = self.add(ShareOp.LOAD, place=place)
        return self._known[place]

    def constant(self, value: int) -> int:
        if value not in self._known:
            self._known[value] = self.add(ShareOp.CONSTANT, value=value)
        return self._known[value]

    def gadget(self, op: WordOp, operands: Sequence[Sequence[int]], registers: int) -> list[int]:
        """The shares of a product or a refresh."""
        a, b = ([_Wire(self, step) for step in shares] for shares in (operands[0], operands[-1]))

        def fresh() -> _Wire:
            return _Wire(self, self.add(ShareOp.RANDOM))

        spare = registers - _POINTERS_AND_TEMPORARIES
        if op is WordOp.REFRESH:
            return [wire.step() for wire in isw_refresh(a, fresh, rows=spare)]
        return [wire.step() for wire in isw_and(a, b, fresh, rows=spare // 3)]

    def finish(self, advances: tuple[tuple[str, int], ...] = ()) -> Block:
        return Block(tuple(self._steps), advances)


class _Wire:
    """A value in a gadget. A product is emitted at its first use, to save a register until then."""

    def __init__(self, builder: BlockBuilder, source: int | tuple[_Wire, _Wire]) -> None:
        self._builder = builder
        self._source = source

    def step(self) -> int:
        if isinstance(self._source, tuple):
            self._source = self._builder.add(ShareOp.AND, *(wire.step() for wire in self._source))
        return self._source

    def __and__(self, other: _Wire) -> _Wire:
        return _Wire(self._builder, (self, other))

    def __xor__(self, other: _Wire) -> _Wire:
        return _Wire(self._builder, self._builder.add(ShareOp.XOR, self.step(), other.step()))
