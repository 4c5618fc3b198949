"""The AAPCS in ARMv6-M, and the code around blocks there."""

from __future__ import annotations

from maskc.backend import frame as slots
from maskc.backend.code import Op
from maskc.backend.hardening.clearing import clearing
from maskc.backend.hardening.model import Model
from maskc.backend.listing import Item, Jump, Label, Procedure, Skip, size_of
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.common.unwinding import saves, with_cfi
from maskc.backend.targets.cortex_m0plus import instructions as m0
from maskc.backend.targets.cortex_m0plus.instructions import SCRATCH
from maskc.backend.targets.cortex_m0plus.leakage import CORTEX_M0_PLUS
from maskc.backend.targets.small.linkage import SmallLinkage
from maskc.backend.targets.thumb.convention import THUMB
from maskc.backend.targets.thumb.instructions import LR, PC, SP
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import Call
from maskc.security.storage import STORAGE

_MODEL = Model(CORTEX_M0_PLUS, STORAGE)
_PUSHED = 4, 5, 6, 7
_ZEROS = 1, 2, 3, 4, 5
_STACKED_BY_VENEERS = 0, 1


class _Convention(CoreSet):
    def add_offset(self, result: int, base: int, offset: int) -> list[Op]:
        sign, name = (-1, "sub") if offset < 0 else (1, "add")
        if result == SP and abs(offset) < 512:
            opcode = m0.adding(sign, f"{name} sp, #{{k}}")
        elif result == SP:
            opcode, _ = m0.through_scratch(offset, "add sp, r7")
        elif base == SP and offset < 1024:
            opcode = m0.adding(1, "add {d}, {0}, #{k}")
        elif base == SP:
            opcode, _ = m0.through_scratch(offset, "add r7, {0}, r7")
            page = [Op(opcode, SCRATCH, (SP,), offset)]
            return page if result == SCRATCH else page + self.add_offset(result, SCRATCH, 0)
        elif result == base:
            [(opcode, _)] = m0.offset_steps(offset)
        elif abs(offset) < 8:
            opcode = m0.adding(sign, f"{name}s {{d}}, {{0}}, #{{k}}")
        else:
            opcode, _ = m0.through_scratch(offset, "adds {d}, {0}, r7")
        return [Op(opcode, result, (base,), abs(offset))]


ARMV6_M = _Convention(
    sp=SP,
    lr=LR,
    pointers=tuple(range(SCRATCH)),
    register_names=THUMB.register_names,
    pointer_bytes=4,
    stack_alignment=8,
    arguments=4,
    preserved=4,
    status=6,
    zeroed_for_refill=(2, 5, 6),
    zeroed_on_exit=_ZEROS,
    save=(saves(Op(m0.PUSH, sources=(*_PUSHED, LR)), (*_PUSHED, LR), 4),),
    leave=(Op(m0.POP, sources=(*_PUSHED, PC)),),
    saved_bytes=4 * (len(_PUSHED) + 1),
    load=m0.LDR,
    store=m0.STR,
    move=m0.MOV,
    subtract=m0.SUBS,
    count_down=m0.offset_steps(-1)[0][0],
    shift_left=m0.SHIFT["lsl"],
    compare=m0.CMP,
    compare_pointer=m0.CMP_IMMEDIATE,
    compare_int=m0.CMP_IMMEDIATE,
    test_bits=m0.LOW_BITS,
    address=m0.ADDRESS,
    load_constant=m0.load_constant,
    offset_steps=m0.offset_steps,
    jump=m0.B,
    if_equal=m0.BEQ,
    if_unequal=m0.BNE,
    if_less=m0.BLT,
    if_not_less=m0.BGE,
    call=m0.BL,
    call_register=m0.BLX,
    return_=m0.BX_LR,
    return_from_frame=m0.RETURN_FROM_FRAME,
    conditional_range=1 << 8,
    jump_range=1 << 11,
    branch_range=1 << 24,
)


class Thumb1Linkage(SmallLinkage):
    def if_misaligned(self, other: Procedure) -> list[Item]:
        """Only `bl` reaches another section. `other` is one block, and so needs no slot."""
        aligned, slot = self._label("aligned"), slots.return_slot(0)
        call = Jump(Op(m0.BL, label=other.symbol), other)
        back = with_cfi(self._return(slot), ".cfi_restore lr")
        detour: list[Item] = [*self._keep_return(slot), call, back]
        return [
            Op(m0.LOW_BITS, None, (0,)),
            Skip(Op(m0.BEQ, label=aligned), detour),
            Label(aligned),
        ]

    def call(self, call: Call, callee: Procedure) -> list[Item]:
        """A linker's veneer for this core puts r0 and r1 on the stack, where they would stay."""
        idle = _STACKED_BY_VENEERS[len(call.pointers) :]
        return [
            *(clearing(self._small.zeroing(each)) for each in idle),
            *super().call(call, callee),
        ]

    def _prologue(self) -> list[Item]:
        items = super()._prologue()
        for index, item in enumerate(items):
            if isinstance(item, Op) and item.opcode is m0.ADDRESS and size_of(items[:index]) % 4:
                return [*items[:index], Op(m0.NOP), *items[index:]]
        return items

    def _protected(self, ops: list[Op]) -> list[Op]:
        """An instruction that reads the register which it overwrites must find no share there."""
        result = []
        for op in ops:
            is_risky = op.result not in (None, SCRATCH) and _MODEL.reads_old_value(op.form)
            if self._frame.is_hardened and is_risky and op.result is not None:
                result.append(clearing(self._small.zeroing(op.result)))
            result.append(op)
        return result

    def _zero_registers(self, registers: tuple[int, ...], leaving: bool) -> list[Op]:
        return list(map(self._small.zeroing, registers))

    def _set_zeros(self) -> list[Op]:
        return [m0.load_constant(SCRATCH, 0), *super()._set_zeros()]

    def _store_return(self, slot: str) -> list[Op]:
        return [Op(m0.MOV, SCRATCH, (LR,)), self._store(SCRATCH, slot)]

    def _save(self, register: int) -> list[Op]:
        return [Op(m0.MOV, 6, (register,)), self._store(6, self._slot(register))]

    def _restore(self, register: int) -> list[Op]:
        """The load parts the share that the move reads from that which the one before has read."""
        return [self._load(2, self._slot(register)), Op(m0.MOV, register, (2,))]

    def _lend_platform_register(self) -> list[Op]:
        """This also takes any shares out of the high registers."""
        return [op for register in self._saved for op in self._restore(register)]

    def _clear(self, size: int, is_port: bool) -> list[Item]:
        turns, rest = divmod(size // WORD_BYTES, 4 * len(_ZEROS))
        stores: list[Item] = [Op(m0.STM_R0, sources=_ZEROS) for _ in range(4)]
        items = self._repeat(turns, "clear", stores) if turns > 1 else stores * turns
        return items + [Op(m0.STM_R0, sources=_ZEROS[:n]) for n in range(rest, 0, -len(_ZEROS))]
