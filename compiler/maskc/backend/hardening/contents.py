"""What hardening knows of each value of a block, under any scheme."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection

from maskc.backend.code import Content, Op, Selected
from maskc.backend.halves import cells
from maskc.ir.shares import Block, BlockKind, Place, ShareOp

Known = Content | None
"""What a register or latch holds: None for a public value."""
ZERO, UNKNOWN = Content(), Content()
"""`UNKNOWN` is whatever earlier blocks have left behind. Only a public value may follow it."""


class Contents(ABC):
    gates_are_safe = True
    """Whether any two of a gate's operands and result may meet: conditions 2 and 7 of the rule."""

    def __init__(self, block: Block, public: Collection[str]) -> None:
        self.is_unmasked = block.kind in (BlockKind.UNMASKED, BlockKind.MASKS)
        self._block = block
        self._public = public
        self._loads = {s.place: n for n, s in enumerate(block.steps) if s.op is ShareOp.LOAD}

    def attach(self, code: Selected) -> None:
        """Set the contents of each instruction's result, and of the values that start in memory."""
        held: dict[int, Known] = {}
        for value, place in code.in_memory.items():
            content = self.at(place) if place in self._loads else None
            held.update(dict.fromkeys(cells(value), content))
        code.contents = dict(held)
        for op in (*code.constants.values(), *code.ops):
            if op.result is not None:
                op.contents = self._of_result(op, op.result, held)
                held.update(zip(cells(op.result), op.contents, strict=True))

    def at(self, place: Place) -> Known:
        """What a place holds as the block begins."""
        if place in self._loads:
            return self._of_step(self._loads[place], 0)
        return None if place.area in self._public or place.is_cursor else self._unread(place)

    def earlier_share(self, index: int) -> Content:
        """A share of some linear value that earlier code has left."""
        return UNKNOWN

    @abstractmethod
    def is_harmless(self, old: Content, new: Content) -> bool:
        """Whether one may follow the other."""

    @abstractmethod
    def half(self, content: Known, upper: bool) -> Known:
        """The content of one D half of a value that takes a Q register."""

    @abstractmethod
    def _of_step(self, step: int, rotation: int) -> Known: ...

    @abstractmethod
    def _temporary(self, sources: list[Content]) -> Content:
        """The content of a value that is computed from these, on the way to a step."""

    def _unread(self, place: Place) -> Content:
        return UNKNOWN

    def _of_result(self, op: Op, result: int, held: dict[int, Known]) -> tuple[Known, ...]:
        if op.holds:
            return tuple(self._of_step(*each) for each in op.holds)
        sources = [held.get(cell) for source in op.sources for cell in cells(source)]
        if op.opcode.copies:
            return tuple(sources)
        content: Known = None
        if secret := [source for source in sources if source and source is not ZERO]:
            content = self._temporary(secret)
        elif op.place:
            content = Content()
        elif not sources and op.opcode.meaning and not op.opcode.meaning(op.immediate):
            content = ZERO
        return (content,) * len(cells(result))
