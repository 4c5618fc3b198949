"""What the Cortex-M4 adds to assignment: short forms, bursts and the reads of a generator."""

from __future__ import annotations

from maskc.backend.code import Op, Selected, Spilled, Unit
from maskc.backend.frame import Frame
from maskc.backend.hardening.clearing import Clearer, clearing
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.cortex_m4 import bursts, short_forms
from maskc.backend.targets.cortex_m4.clears import StackPointerClears, ZeroClears, closing
from maskc.backend.targets.scalar.assign import Assigner
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import IP, LR, REACH, SP


def assign(
    registers: tuple[int, ...], _: Selected, block: Spilled, frame: Frame, guard: Guard | None
) -> list[Op]:
    """The spiller leaves `lr` alone in a block that has far places."""
    clearer, reserved = None, {LR} if block.far else set()
    if guard:
        clears = ZeroClears(frame) if guard.precharges else StackPointerClears(frame)
        clearer = Clearer(guard, clears, registers)
        reserved.add(clears.zeros)
    if any(op.opcode.polls for op in block.ops):
        reserved.update(thumb.DRAW_REGISTERS)
    usable = [register for register in registers if register not in reserved]
    ops = _Thumb2Assigner(block, frame, usable, clearer).run()
    if not (guard and clearer):
        return short_forms.shorten_pairs(bursts.fuse(ops))
    ops = clearer.opening() + short_forms.shorten_pairs(ops, clearer.may_shorten)
    return ops + closing() if guard.is_strict else ops


class _Thumb2Assigner(Assigner):
    def __init__(
        self, block: Spilled, frame: Frame, usable: list[int], clearer: Clearer | None
    ) -> None:
        super().__init__(block, frame, usable, clearer, SP, LR)
        self._stored = {op.sources[0] for op in block.ops if op.opcode.unit is Unit.STORE}
        self._has_drawn = False

    def _choices(self, op: Op) -> list[int]:
        """Keep the low registers for 16-bit loads and stores. Use the last one last: if that is
        `lr`, a subroutine that leaves it alone need not save it."""
        choices = sorted(self._free)
        if not ((op.place and not op.opcode.polls) or op.result in self._stored):
            choices.sort(key=lambda each: (each == self._usable[-1], -each))
        return choices

    def _page_steps(self, base: int, offset: int) -> list[Op]:
        steps, pages = [], offset // REACH
        for shift in range(0, pages.bit_length(), 8):
            if part := REACH * (pages & 0xFF << shift):
                steps.append(Op(thumb.ADD_IMMEDIATE, LR, (base,), part))
                base = LR
        return steps

    def _on_registers(self, op: Op) -> Op:
        return self._draw(op) if op.opcode.polls else super()._on_registers(op)

    def _draw(self, op: Op) -> Op:
        """Call the subroutine that reads the generator, and return the move that takes its word."""
        assert op.place is not None
        if self._clearer and not self._has_drawn:  # a linker's veneer would read `ip`
            self._place(clearing(thumb.load_constant(IP, 0)), [IP])
        self._has_drawn = True
        self._place(Op(thumb.CALL_DRAW), sorted(self._free))
        self._page = None
        if self._clearer and not self._clearer.draw(thumb.WORD_REGISTER, *op.contents):
            # The subroutine compares successive words. These two must not meet, so one is wasted.
            self._ops[-1].clears = True
            self._place(Op(thumb.CALL_DRAW), [])
        take = Op(thumb.TAKE_WORD, op.result, (thumb.WORD_REGISTER,), op.place.offset)
        take.origin = op.origin
        return take
