"""Give values their registers, and places their addresses.

Assumes that every live range is one interval and that the values fit, so one scan is enough.
"""

from __future__ import annotations

from collections.abc import Iterator

from maskc.backend.code import Op, Spilled, Unit
from maskc.backend.frame import Frame
from maskc.backend.target import Target


def assign(block: Spilled, frame: Frame, target: Target) -> list[Op]:
    last_user = {source: op for op in block.ops for source in op.sources}
    in_memory = {op.sources[0] for op in block.ops if op.opcode.unit is Unit.STORE}
    usable = target.registers[: block.registers]
    register = {v: r for v, r in zip(block.arguments, usable, strict=False) if v in last_user}
    free = set(usable) - set(register.values())
    addresses = _Addresses(frame, target)
    result = []
    for op in block.ops:
        sources = tuple(register[source] for source in op.sources)
        free.update(register[source] for source in op.sources if last_user[source] is op)
        chosen = None
        if op.result is not None:
            # Low registers allow short loads and stores; the last holds a return address.
            others = free - {usable[-1]} or free
            chosen = min(free) if op.place or op.result in in_memory else max(others)
            register[op.result] = chosen
            free.remove(chosen)
        placed = Op(op.opcode, chosen, sources, op.immediate, op.place, op.origin)
        result += addresses.resolve(placed)
    target.shorten(result)
    return result


class _Addresses:
    """Reaches far places through the last register, which the spiller then has left alone."""

    def __init__(self, frame: Frame, target: Target) -> None:
        self._frame = frame
        self._target = target
        self._page: tuple[int, int] | None = None

    def resolve(self, op: Op) -> list[Op]:
        target, setup = self._target, []
        if op.place is not None:
            data = op.sources[: op.opcode.unit is Unit.STORE]
            base = op.sources[-1] if op.place.cursor else target.stack_pointer
            pages, op.immediate = divmod(self._frame.offset(op.place), target.reach)
            if pages:
                spare = target.registers[-1]
                if self._page != (base, pages):
                    setup = list(self._turn_to(pages, spare, base))
                self._page, base = (base, pages), spare
            op.sources = (*data, base)
        if self._page and op.result == self._page[0]:
            self._page = None
        return [*setup, op]

    def _turn_to(self, pages: int, spare: int, base: int) -> Iterator[Op]:
        for shift in range(0, pages.bit_length(), 8):
            if part := pages & (0xFF << shift):
                yield Op(self._target.far_add, spare, (base,), part * self._target.reach)
                base = spare
