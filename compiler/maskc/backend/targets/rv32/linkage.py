"""The ilp32 calling convention, and the code around blocks there. gp and tp are never touched."""

from __future__ import annotations

from dataclasses import replace

from maskc.backend.code import Op
from maskc.backend.hardening.clearing import clearing
from maskc.backend.listing import Item, Jump, Label, Procedure, Skip
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.rv32 import instructions as rv
from maskc.backend.targets.rv32.instructions import RA, S0, SCRATCH, SP, ZERO
from maskc.backend.targets.small.linkage import SmallLinkage
from maskc.hardware.registers import WORD_BYTES

_STATUS = 8
_STORES_A_TURN = 32
SAVED = tuple(range(S0, RA))

ILP32 = CoreSet(
    sp=SP,
    lr=RA,
    zero=ZERO,
    pointers=(*range(SCRATCH), *SAVED),
    register_names=dict(enumerate(rv.NAMES)),
    pointer_bytes=4,
    stack_alignment=16,
    arguments=8,
    preserved=S0,
    status=_STATUS,
    zeroed_for_refill=(2, *range(4, SCRATCH), *SAVED[1:]),
    zeroed_on_exit=tuple(each for each in range(1, SCRATCH) if each != _STATUS),
    save=(),
    leave=(Op(rv.RET),),
    saved_bytes=0,
    load=rv.LW,
    store=rv.SW,
    move=rv.MV,
    subtract=rv.SUB,
    count_down=rv.SUBI,
    shift_left=rv.SLLI,
    test_bits=rv.LOW_BITS,
    address=rv.ADDRESS,
    load_constant=rv.load_constant,
    offset_steps=rv.offset_steps,
    jump=rv.J,
    if_equal=rv.BEQ,
    if_unequal=rv.BNE,
    if_less=rv.BLT,
    if_not_less=rv.BGE,
    call=rv.CALL,
    call_register=rv.JALR,
    return_=rv.RET,
    return_from_frame=rv.RETURN_FROM_FRAME,
    conditional_range=1 << 12,
    branch_range=1 << 20,
)


class Rv32Linkage(SmallLinkage):
    def if_misaligned(self, other: Procedure) -> list[Item]:
        aligned, jump = self._label("aligned"), Jump(Op(rv.TAIL, label=other.symbol), other)
        test = Op(rv.LOW_BITS, None, (0,), WORD_BYTES - 1)
        return [test, Skip(ILP32.branch(rv.BEQ, aligned, SCRATCH), [jump]), Label(aligned)]

    def _zero_registers(self, registers: tuple[int, ...], leaving: bool) -> list[Op]:
        """The exit stores register 1, to clear the store bus."""
        ops = [self._small.zeroing(each) for each in registers if each in self._changed | {1}]
        flush = self._small.flush_rotation
        return [*ops, clearing(replace(flush))] if flush and self._frame.is_hardened else ops

    def _clear(self, size: int, is_port: bool) -> list[Item]:
        def stores(count: int) -> list[Item]:
            return [Op(rv.SW, None, (ZERO, 0), WORD_BYTES * word) for word in range(count)]

        turns, rest = divmod(size // WORD_BYTES, _STORES_A_TURN)
        if turns < 2:
            return stores(size // WORD_BYTES)
        turn = [*stores(_STORES_A_TURN), Op(rv.ADDI, 0, (0,), WORD_BYTES * _STORES_A_TURN)]
        return [*self._repeat(turns, "clear", turn), *stores(rest)]
