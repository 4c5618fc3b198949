"""Clearing instructions. None reads a share, as `eor r0, r0, r0` would."""

from __future__ import annotations

from collections.abc import Iterator

from maskc.backend.code import Op, Unit
from maskc.backend.frame import AFTER_REFILL, ZEROS, Frame
from maskc.backend.hardening.clearing import clearing
from maskc.backend.targets.cortex_m4.timing import CortexM4
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.convention import THUMB
from maskc.backend.targets.thumb.instructions import SP

_LINKAGE_READS = (0, 1, 2)


class StackPointerClears:
    """Clears with the value of `sp`: any public value does as well as zero, and it is at hand."""

    zeros = SP

    def __init__(self, frame: Frame) -> None:
        self._frame = frame

    def opening(self) -> list[Op]:
        return []

    def ways(self, op: Op, spare: int | None, public: int | None) -> Iterator[list[Op]]:
        """There are several: an immediate leaves latch B alone, and only `mov` feeds it `sp`."""
        compare = clearing(Op(thumb.CMP_IMMEDIATE, None, (SP,)))
        if op.opcode.unit is Unit.STORE:
            yield [self._store_like(op)]
            if op.sources[-1] != SP:  # under `strict`, that would read a stale base too
                yield [compare, self._store_like(op)]
            return
        # No block runs during a refill, so the slot for its return address is free to store to.
        store = clearing(THUMB.store_control(self._frame, SP, AFTER_REFILL))
        if spare is None:
            yield from ([compare], [store], [store, compare])
            return
        move, load = clearing(Op(thumb.MOV, spare, (SP,))), self._load(spare)
        if public is not None:
            yield [clearing(Op(thumb.WITH_REGISTER["and"], spare, (public, public)))]
        yield from ([clearing(Op(thumb.ADDW, spare, (SP,)))], [move], [store])
        if op.opcode.unit is Unit.LOAD:
            yield from ([load], [move, load], [move, compare, load])
        yield [move, compare]

    def zeroing(self, cell: int) -> Op:
        return Op(thumb.MOV_IMMEDIATE, cell)

    def cost(self, previous: Op | None, ops: list[Op]) -> int:
        return CortexM4().run(previous, ops, False)[0]

    def _load(self, register: int) -> Op:
        return clearing(THUMB.load_control(self._frame, register, ZEROS))

    def _store_like(self, op: Op) -> Op:
        """`strb` cannot store `sp`, so it stores its own base."""
        base = op.sources[1]
        public = base if op.opcode is thumb.STRB and self.zeros == SP else self.zeros
        return clearing(Op(op.opcode, None, (public, base), op.immediate, op.place))


class ZeroClears(StackPointerClears):
    """Precharge needs true zeros, and keeps a register for them."""

    zeros = 11

    def opening(self) -> list[Op]:
        return [clearing(Op(thumb.MOV_IMMEDIATE, self.zeros))]

    def ways(self, op: Op, spare: int | None, public: int | None) -> Iterator[list[Op]]:
        if op.opcode.unit is Unit.STORE:
            yield [self._store_like(op)]
        elif spare is not None:
            is_load = op.opcode.unit is Unit.LOAD
            yield [self._load(spare) if is_load else clearing(Op(thumb.MOV_IMMEDIATE, spare))]


def closing() -> list[Op]:
    """End a block under `strict`: clear the latches, and the registers that linkage reads."""
    first = _LINKAGE_READS[0]
    zeros = (Op(thumb.MOV_IMMEDIATE, register) for register in _LINKAGE_READS)
    return list(map(clearing, (*zeros, Op(thumb.WITH_REGISTER["and"], first, (first, first)))))
