"""The Cortex-M4's part of the linkage, where shares lie in the core's own registers."""

from __future__ import annotations

from maskc.backend import frame as slots
from maskc.backend.code import Op
from maskc.backend.hardening.clearing import clearing
from maskc.backend.hardening.model import Model
from maskc.backend.listing import Item, Jump, Note, Procedure
from maskc.backend.targets.common.linkage import CoreLinkage
from maskc.backend.targets.cortex_m4.leakage import CORTEX_M
from maskc.backend.targets.cortex_m4.short_forms import shorten_all, shorten_pairs, shorten_runs
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.convention import THUMB
from maskc.backend.targets.thumb.instructions import load_constant
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import Randomness
from maskc.security.storage import STORAGE

_MODEL = Model(CORTEX_M, STORAGE)


class ThumbLinkage(CoreLinkage):
    def start_polling(self, draw: Procedure) -> list[Item]:
        self._can_fail = True
        return [
            Note("the first word only gives the next something to be compared with"),
            Op(thumb.RELATIVE_ADDRESS, 0, label=f"{self._symbol}.fail + 1"),
            self._store(0, slots.ON_FAILURE),
            load_constant(0, 0),
            self._store(0, slots.LATEST_WORD),
            Jump(Op(thumb.CALL_DRAW, label=draw.symbol), draw),
        ]

    def _shortened(self, items: list[Item]) -> list[Item]:
        return shorten_runs(items)

    def _refill(self) -> list[Item]:
        return shorten_all(super()._refill())

    def _zero_registers(self, registers: tuple[int, ...], leaving: bool) -> list[Op]:
        """Those that `pop` restores are zeroed only for `_clear`."""
        outputs = any(argument.zeroed_bytes for argument in self._function.arguments)
        if leaving and not (self._frame.data or (outputs and self._can_fail)):
            registers = tuple(each for each in registers if each not in range(4, 12))
        return super()._zero_registers(registers, leaving)

    def _protected(self, ops: list[Op]) -> list[Op]:
        """An instruction that reads the register which it overwrites must find no share there."""
        if not self._frame.is_hardened:
            return ops
        result = []
        for op in shorten_pairs(ops):
            if _MODEL.reads_old_value(op.form):
                result.append(clearing(load_constant(op.result, 0)))
            result.append(op)
        return result

    def _before_call(self) -> list[Op]:
        """Zero `ip`: a linker's veneer sets it with `movw` or a load, which read its old value."""
        return [clearing(load_constant(thumb.IP, 0))] if self._frame.is_hardened else []

    def _after_interruption(self) -> list[Op]:
        """Clear the shifter and both operand registers, for the jump to the exit."""
        if self._function.randomness is not Randomness.GENERATOR or not self._frame.is_hardened:
            return []
        return [clearing(Op(thumb.WITH_REGISTER["and"], 0, (1, 1)))]

    def _set_zeros(self) -> list[Op]:
        return [load_constant(0, 0), self._store(0, slots.ZEROS)]

    def _clear(self, size: int, is_port: bool) -> list[Item]:
        zeros = THUMB.zeroed_on_exit
        turns, rest = divmod(size // WORD_BYTES, len(zeros))
        stores: list[Item] = [Op(thumb.STM_R0, sources=zeros) for _ in range(min(turns, 4))]
        if turns > len(stores):
            stores = self._repeat(turns, "clear", stores[:1])
        if rest > 2:
            return [*stores, Op(thumb.STM_R0, sources=zeros[:rest])]
        return [*stores, *(Op(thumb.STR, None, (1, 0), WORD_BYTES * word) for word in range(rest))]
