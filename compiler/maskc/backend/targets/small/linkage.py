"""The linkage of a small core. A function saves and zeroes only the registers that it changes."""

from __future__ import annotations

from abc import ABC

from maskc.backend import frame as slots
from maskc.backend.code import Op
from maskc.backend.frame import Frame
from maskc.backend.listing import Item, Procedure, written_registers
from maskc.backend.targets.common.linkage import CoreLinkage
from maskc.backend.targets.common.unwinding import with_cfi
from maskc.backend.targets.small.core import SmallCore
from maskc.ir.shares import Function
from maskc.support.errors import MaskcError


class SmallLinkage(CoreLinkage, ABC):
    def __init__(self, small: SmallCore, symbol: str, function: Function, frame: Frame) -> None:
        super().__init__(small.convention, symbol, function, frame)
        self._small = small
        self._changed: set[int] = set()
        load = small.from_sp.get(small.instructions.load, small.instructions.load)
        if frame.data.start > load.reach:
            message = f"'{function.name}' has too many ports for this core's loads to reach"
            raise MaskcError(message, "join ports into arrays")

    def function(self, body: list[Item]) -> Procedure:
        core = self._core
        self._changed = written_registers(body) | {core.lr}
        if self._stream:
            self._changed.add(core.preserved)
        return super().function(body)

    @property
    def _saved(self) -> list[int]:
        return [each for each in self._small.saved_if_changed if each in self._changed]

    def _slot(self, register: int) -> str:
        return slots.saved_slot(self._core.register_names[register])

    def _save(self, register: int) -> list[Op]:
        return [self._store(register, self._slot(register))]

    def _restore(self, register: int) -> list[Op]:
        return [self._load(register, self._slot(register))]

    def _open_frame(self) -> list[Op]:
        ops = super()._open_frame()
        for register in self._saved:
            ops += self._save(register)
            name, offset = self._core.register_names[register], self._slot(register)
            ops[-1] = with_cfi(ops[-1], f".cfi_rel_offset {name}, {self._frame.control(offset)}")
        return ops

    def _close_frame(self) -> list[Op]:
        ops = []
        for register in self._saved:
            ops += self._restore(register)
            ops[-1] = with_cfi(ops[-1], f".cfi_restore {self._core.register_names[register]}")
        return ops + super()._close_frame()

    def _set_zeros(self) -> list[Op]:
        return [self._store(self._small.public, slots.ZEROS)]
