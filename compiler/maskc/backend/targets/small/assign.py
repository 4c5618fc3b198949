"""Assignment on a small core, which also moves spills into the registers that only hold them."""

from __future__ import annotations

from maskc.backend.code import Op, Selected, Spilled
from maskc.backend.frame import Frame
from maskc.backend.hardening.clearing import Clearer
from maskc.backend.hardening.guard import Guard
from maskc.backend.targets.scalar.assign import Assigner
from maskc.backend.targets.small.clears import SmallClears
from maskc.backend.targets.small.core import SmallCore
from maskc.backend.targets.small.register_spills import spills_to_registers

_PAYS_FOR_CLEARING = 3
"""The reloads that save what it takes to clear a spill register."""


def assign(
    core: SmallCore, _: Selected, block: Spilled, frame: Frame, guard: Guard | None
) -> list[Op]:
    # A contract would otherwise have a block clear, and so save, registers that it never uses.
    in_contracts = [each for each in core.registers if each not in core.saved_if_changed]
    clearer = Clearer(guard, SmallClears(core, frame), in_contracts) if guard else None
    return _SmallAssigner(core, block, frame, clearer).run()


class _SmallAssigner(Assigner):
    def __init__(
        self, core: SmallCore, block: Spilled, frame: Frame, clearer: Clearer | None
    ) -> None:
        super().__init__(block, frame, core.registers, clearer, core.convention.sp, core.scratch)
        self._core = core
        self._taken = set(self._register.values())
        self._idle = list(core.spill_registers)
        self._reloads = spills_to_registers(block.ops, len(self._idle)) if self._idle else {}
        """For each spill that is worth a register."""
        self._waiting: dict[Op, tuple[int, bool]] = {}
        """For a reload: the register that its value waits in, and whether it is the last."""

    def _on_registers(self, op: Op) -> Op:
        placed = super()._on_registers(op)
        if op in self._waiting:
            register, is_last = self._waiting.pop(op)
            if is_last:
                self._idle.append(register)
            return Op(self._core.copy, op.result, (register,), origin=op.origin)
        if op in self._reloads:
            return self._spill_to_register(placed.sources[0], self._reloads[op]) or placed
        return placed

    def _spill_to_register(self, source: int, reloads: list[Op]) -> Op | None:
        """A register is cleared for it only if that pays, or if no value has been there yet."""
        suited = self._clearer.suited(source, self._idle) if self._clearer else self._idle
        unused = [register for register in self._idle if register not in self._taken]
        dear = self._idle if len(reloads) >= _PAYS_FOR_CLEARING else []
        if not (choices := suited or unused or dear):
            return None
        self._idle.remove(register := choices[0])
        self._waiting.update((each, (register, each is reloads[-1])) for each in reloads)
        return Op(self._core.copy, register, (source,))

    def _choices(self, op: Op) -> list[int]:
        """A register that has not been used yet must be cleared, and perhaps be saved."""
        if op in self._reloads and (waiting := self._waiting.get(self._reloads[op][0])):
            return [waiting[0]]
        choices = sorted(self._free & self._taken)
        read = {self._register[source] for source in op.sources}
        if len(set(choices) - read) < 2 or op.opcode.two_address:
            choices += sorted(self._free - self._taken)[:1]
        return choices

    def _place(self, op: Op, free: list[int]) -> None:
        super()._place(op, free)
        if (result := self._ops[-1].result) is not None:
            self._taken.add(result)

    def _page_steps(self, base: int, offset: int) -> list[Op]:
        return self._core.convention.add_offset(self._far, base, offset)

    def _reaches(self, op: Op, base: int) -> bool:
        further = self._core.from_sp.get(op.opcode) if base == self._sp else None
        if further and op.immediate < further.reach:
            op.opcode = further
        return super()._reaches(op, base)
