"""Give values their registers, and places their addresses.

Assumes that every live range is one interval and that the values fit, so one scan is enough.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from maskc.backend.code import Op, Spilled, Unit
from maskc.backend.frame import Frame
from maskc.backend.hardening.clearing import Clearer


class Assigner(ABC):
    def __init__(
        self,
        block: Spilled,
        frame: Frame,
        usable: Sequence[int],
        clearer: Clearer | None,
        sp: int,
        far: int,
    ) -> None:
        """Places beyond an instruction's reach go through the register `far`."""
        self._block = block
        self._frame = frame
        self._usable = usable
        self._clearer = clearer
        self._sp, self._far = sp, far
        self._page: tuple[int, int] | None = None
        """The base register and the offset that `far` points to."""
        self._last_user = {source: op for op in block.ops for source in op.sources}
        arguments = zip(block.arguments, usable, strict=False)
        self._register = {value: r for value, r in arguments if value in self._last_user}
        self._free = set(usable) - set(self._register.values())
        if clearer:
            clearer.hold_pointers(self._register.values())
        self._ops: list[Op] = []

    def run(self) -> list[Op]:
        for op in self._block.ops:
            self._assign(op)
        return self._ops + (self._clearer.closing() if self._clearer else [])

    @abstractmethod
    def _choices(self, op: Op) -> list[int]:
        """The free registers that the result of `op` may take, best first."""

    @abstractmethod
    def _page_steps(self, base: int, offset: int) -> list[Op]:
        """Point `far` at a multiple of an instruction's reach from `base`."""

    def _on_registers(self, op: Op) -> Op:
        return op.on(op.result, tuple(map(self._register.__getitem__, op.sources)))

    def _assign(self, op: Op) -> None:
        placed = self._on_registers(op)
        if placed.place:
            self._resolve(placed)
        ended = (self._register[s] for s in op.sources if self._last_user[s] is op)
        self._free.update(register for register in ended if register in self._usable)
        self._place(placed, self._choices(op))
        if op.result is not None and (chosen := self._ops[-1].result) is not None:
            self._register[op.result] = chosen
            self._free.discard(chosen)

    def _place(self, op: Op, free: list[int]) -> None:
        if self._clearer:
            ops = self._clearer.place(op, free)
        else:
            if op.result is not None:
                op.result = op.sources[0] if op.opcode.two_address else free[0]
            ops = [op]
        self._ops += ops
        for each in ops if self._page else ():
            if self._page and (each.opcode.scratches or each.result in (self._page[0], self._far)):
                self._page = None

    def _resolve(self, op: Op) -> None:
        """Give a load or store its base and offset."""
        assert op.place is not None
        data = op.sources[:1] if op.opcode.unit is Unit.STORE else ()
        base = op.sources[-1] if op.place.cursor else self._sp
        offset = self._frame.offset(op.place) + op.immediate
        op.immediate = offset
        if not self._reaches(op, base):
            op.immediate %= op.opcode.reach
            if self._page != (page := (base, offset - op.immediate)):
                for step in self._page_steps(*page):
                    self._place(replace(step, contents=(None,)), [self._far])
                self._page = page
            base = self._far
        op.sources = (*data, base)

    def _reaches(self, op: Op, base: int) -> bool:
        return op.immediate < op.opcode.reach
