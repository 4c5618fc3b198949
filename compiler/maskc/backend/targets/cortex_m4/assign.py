"""Give values their registers, and places their addresses.

Assumes that every live range is one interval and that the values fit, so one scan is enough.
"""

from __future__ import annotations

from collections.abc import Iterator

from maskc.backend.code import Op, Selected, Spilled, Unit
from maskc.backend.frame import Frame
from maskc.backend.hardening.clearing import Clearer
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.cortex_m4 import bursts
from maskc.backend.targets.cortex_m4.clears import clears_for
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import GENERAL, REACH, SP


def assign(_: Selected, block: Spilled, frame: Frame, guard: Guard | None) -> list[Op]:
    clears = guard and clears_for(guard)
    clearer = Clearer(guard, clears) if guard and clears else None
    last_user = {source: op for op in block.ops for source in op.sources}
    in_memory = {op.sources[0] for op in block.ops if op.opcode.unit is Unit.STORE}
    kept = {clears.zero} if clears else set()
    kept.update(thumb.DRAW_REGISTERS if any(op.opcode.polls for op in block.ops) else ())
    usable = [r for r in GENERAL[: -1 if block.far else None] if r not in kept]
    register = {v: r for v, r in zip(block.arguments, usable, strict=False) if v in last_user}
    free = set(usable) - set(register.values())
    ops: list[Op] = []
    for op in block.ops:
        sources = tuple(register[source] for source in op.sources)
        free.update(register[source] for source in op.sources if last_user[source] is op)
        placed = Op(op.opcode, op.result, sources, op.immediate, op.place, op.origin)
        placed.writeback = op.writeback
        if op.opcode.polls:
            assert op.place is not None
            # A word that is not used can stand between two that must not be compared.
            calls = 2 if clearer and not clearer.draw(thumb.WORD_REGISTER, *op.contents) else 1
            ops += (Op(thumb.CALL_DRAW, clears=bool(left)) for left in reversed(range(calls)))
            placed = Op(thumb.TAKE_WORD, op.result, (thumb.WORD_REGISTER,), op.place.offset)
            placed.origin = op.origin
        # Low registers allow short loads and stores; the last holds a return address.
        choices = sorted(free)
        if not (placed.place or op.result in in_memory):
            choices.sort(key=lambda each: (each == usable[-1], -each))
        if clearer:
            placed.contents = op.contents
            ops += clearer.place(placed, choices)
        else:
            placed.result = None if op.result is None else choices[0]
            ops.append(placed)
        if op.result is not None and (chosen := ops[-1].result) is not None:
            register[op.result] = chosen
            free.remove(chosen)
    addresses = _Addresses(frame)
    opening = clearer.opening() if clearer else []
    result = bursts.fused([each for op in (*opening, *ops) for each in addresses.resolve(op)])
    _shorten(result)
    return result


class _Addresses:
    """Reaches far places through the last register, which the spiller then has left alone."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._page: tuple[int, int] | None = None

    def resolve(self, op: Op) -> list[Op]:
        setup = []
        if op.place is not None:
            data = op.sources[: op.opcode.unit is Unit.STORE]
            base = op.sources[-1] if op.place.cursor else SP
            pages, op.immediate = divmod(self._frame.offset(op.place) + op.immediate, REACH)
            if pages:
                spare = GENERAL[-1]
                if self._page != (base, pages):
                    setup = list(self._turn_to(pages, spare, base))
                self._page, base = (base, pages), spare
            op.sources = (*data, base)
        if self._page and (op.result == self._page[0] or op.opcode.polls):
            self._page = None
        return [*setup, op]

    def _turn_to(self, pages: int, spare: int, base: int) -> Iterator[Op]:
        for shift in range(0, pages.bit_length(), 8):
            if part := pages & (0xFF << shift):
                yield Op(thumb.ADD_IMMEDIATE, spare, (base,), part * REACH)
                base = spare


def _shorten(ops: list[Op]) -> None:
    """Use 16-bit loads and stores, in close pairs.

    A 32-bit instruction between the two straddles a fetch word. Three of those in a row cost a
    cycle, and so does one at a branch target; pairs at most two apart cause neither.
    """
    waiting = None
    for index, op in enumerate(ops):
        if _has_short_form(op):
            if waiting is not None and sum(o.size for o in ops[waiting + 1 : index][:3]) <= 8:
                ops[waiting].narrow = op.narrow = True
                waiting = None
            else:
                waiting = index


def _has_short_form(op: Op) -> bool:
    if op.opcode not in (thumb.LDR, thumb.STR):
        return False
    data, base = op.sources[0] if op.result is None else op.result, op.sources[-1]
    return data < 8 and op.immediate < (1024 if base == SP else 128 if base < 8 else 0)
