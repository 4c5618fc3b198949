"""Give values their registers, and places their addresses.

Assumes that every live range is one interval and that the values fit, so one scan is enough.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Op, Selected, Spilled, Unit
from maskc.backend.frame import Frame
from maskc.backend.hardening.clearing import Clearer, clearing
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.cortex_m4 import bursts, short_forms
from maskc.backend.targets.cortex_m4.clears import StackPointerClears, ZeroClears, closing
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import IP, LR, REACH, SP


def assign(
    registers: tuple[int, ...], _: Selected, block: Spilled, frame: Frame, guard: Guard | None
) -> list[Op]:
    return _Assigner(registers, block, frame, guard).run()


class _Assigner:
    def __init__(
        self, registers: tuple[int, ...], block: Spilled, frame: Frame, guard: Guard | None
    ) -> None:
        self._block = block
        self._guard = guard
        self._addresses = _Addresses(frame)
        self._last_user = {source: op for op in block.ops for source in op.sources}
        self._stored = {op.sources[0] for op in block.ops if op.opcode.unit is Unit.STORE}
        self._clearer: Clearer | None = None
        reserved = {registers[-1]} if block.far else set()
        if guard:
            clears = ZeroClears(frame) if guard.precharges else StackPointerClears(frame)
            self._clearer = Clearer(guard, clears, registers)
            reserved.add(clears.zeros)
        if any(op.opcode.polls for op in block.ops):
            reserved.update(thumb.DRAW_REGISTERS)
        self._usable = [register for register in registers if register not in reserved]
        arguments = zip(block.arguments, self._usable, strict=False)
        self._register = {value: r for value, r in arguments if value in self._last_user}
        self._free = set(self._usable) - set(self._register.values())
        if self._clearer:
            self._clearer.hold_pointers(self._register.values())
        self._ops: list[Op] = []
        self._has_drawn = False

    def run(self) -> list[Op]:
        for op in self._block.ops:
            self._assign(op)
        guard, clearer = self._guard, self._clearer
        if not (guard and clearer):
            return short_forms.shorten_pairs(bursts.fuse(self._ops))
        self._ops += clearer.closing()
        ops = clearer.opening() + short_forms.shorten_pairs(self._ops, clearer.may_shorten)
        return ops + closing() if guard.is_strict else ops

    def _assign(self, op: Op) -> None:
        register = self._register
        placed = replace(op, sources=tuple(register[source] for source in op.sources))
        if op.opcode.polls:
            placed = self._draw(op)
        for step in self._addresses.resolve(placed):
            self._place(step, [LR])
        self._free.update(register[s] for s in op.sources if self._last_user[s] is op)
        # Keep the low registers for 16-bit loads and stores. Use the last one last: if that is
        # `lr`, a subroutine that leaves it alone need not save it.
        choices = sorted(self._free)
        if not (placed.place or op.result in self._stored):
            choices.sort(key=lambda each: (each == self._usable[-1], -each))
        self._place(placed, choices)
        if op.result is not None and (chosen := self._ops[-1].result) is not None:
            register[op.result] = chosen
            self._free.remove(chosen)
            self._addresses.forget(chosen)

    def _place(self, op: Op, free: list[int]) -> None:
        if self._clearer:
            self._ops += self._clearer.place(op, free)
        else:
            op.result = None if op.result is None else free[0]
            self._ops.append(op)

    def _draw(self, op: Op) -> Op:
        """Call the subroutine that reads the generator, and return the move that takes its word."""
        assert op.place is not None
        if self._clearer and not self._has_drawn:  # a linker's veneer would read `ip`
            self._place(clearing(thumb.load_constant(IP, 0)), [IP])
        self._has_drawn = True
        self._place(Op(thumb.CALL_DRAW), sorted(self._free))
        self._addresses.forget(LR)
        if self._clearer and not self._clearer.draw(thumb.WORD_REGISTER, *op.contents):
            # The subroutine compares successive words. These two must not meet, so one is wasted.
            self._ops[-1].clears = True
            self._place(Op(thumb.CALL_DRAW), [])
        take = Op(thumb.TAKE_WORD, op.result, (thumb.WORD_REGISTER,), op.place.offset)
        take.origin = op.origin
        return take


class _Addresses:
    """Reaches far places through `lr`, which the spiller leaves alone in a block that has any."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._page: tuple[int, int] | None = None

    def resolve(self, op: Op) -> list[Op]:
        """Give a load or store its base and offset. Returns instructions that must run first."""
        if op.place is None:
            return []
        setup = []
        data = op.sources[:1] if op.opcode.unit is Unit.STORE else ()
        base = op.sources[-1] if op.place.cursor else SP
        pages, op.immediate = divmod(self._frame.offset(op.place) + op.immediate, REACH)
        if pages:
            if self._page != (base, pages):
                self._page = base, pages
                for shift in range(0, pages.bit_length(), 8):
                    if part := REACH * (pages & 0xFF << shift):
                        setup.append(Op(thumb.ADD_IMMEDIATE, LR, (base,), part, contents=(None,)))
                        base = LR
            base = LR
        op.sources = (*data, base)
        return setup

    def forget(self, register: int) -> None:
        """Note that a register has been overwritten, which may invalidate the page in `lr`."""
        if self._page and register in (self._page[0], LR):
            self._page = None
