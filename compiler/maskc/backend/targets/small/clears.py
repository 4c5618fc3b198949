"""The clearing instructions of a small core. None reads a share, but to overwrite it."""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Form, Op, Unit
from maskc.backend.frame import ZEROS, Frame
from maskc.backend.hardening.clearing import clearing
from maskc.backend.targets.small.core import SmallCore


class SmallClears:
    def __init__(self, core: SmallCore, frame: Frame) -> None:
        self.zeros = core.public
        self._core = core
        self._frame = frame

    def opening(self) -> list[Op]:
        return []

    def ways(self, op: Op, spare: int | None, public: int | None) -> list[list[Op]]:
        core, convention = self._core, self._core.convention
        flush = clearing(replace(core.flush))
        if spare in core.spill_registers:
            # The copy reads what it overwrites, which must meet neither neighbour.
            scrub = clearing(Op(core.copy, spare, (self.zeros,)))
            return [[flush], [scrub, flush], [clearing(replace(core.flush)), scrub, flush]]
        ways = [[flush]] if spare is None else [[clearing(core.zeroing(spare))], [flush]]
        if op.form is Form.ROTATION and core.flush_rotation:
            rotation = clearing(replace(core.flush_rotation))
            return [*ways, [rotation], [*ways[0], rotation]]
        if op.opcode.unit is Unit.STORE:
            sources = self.zeros, op.sources[1]
            return [*ways, [clearing(Op(op.opcode, None, sources, op.immediate, op.place))]]
        if op.opcode.unit is Unit.LOAD:
            targets = (r for r in (spare, core.scratch) if r is not None and r not in op.sources)
            loads = [convention.load_control(self._frame, each, ZEROS) for each in targets]
            return ways + [[clearing(load)] for load in loads]
        return ways

    def zeroing(self, cell: int) -> Op:
        return self._core.zeroing(cell)

    def cost(self, previous: Op | None, ops: list[Op]) -> int:
        return self._core.run(None, ops, False)[0]
