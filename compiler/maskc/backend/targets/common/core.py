"""A target's description of its core: the calling convention, and instructions on addresses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf

from maskc.backend.code import Op, Opcode
from maskc.backend.frame import Frame
from maskc.ir.shares import cursor_place


@dataclass(frozen=True, kw_only=True)
class CoreSet:
    """Registers go by number. A callee may change all below 4, and the arguments' registers."""

    sp: int
    lr: int
    pointers: tuple[int, ...]
    """The registers that a block may use for addresses. `lr` is left out, to return through."""
    register_names: Mapping[int, str]
    pointer_bytes: int
    stack_alignment: int
    arguments: int
    """How many go in registers. The next four registers are free after `save`."""
    status: int = 8
    """Holds a function's result while it clears its frame. It is free after `save`."""
    zero: int | None = None
    """On a core with no flags, whose branches compare two registers: the one that reads as zero."""
    preserved: int
    """One more register that is free after `save`, and that survives a call."""
    zeroed_for_refill: tuple[int, ...] = ()
    """The registers that may hold a share, and that a refill does not need."""
    zeroed_on_exit: tuple[int, ...] = ()
    """The registers that may hold a share, and that `leave` does not restore."""
    save: tuple[Op, ...]
    leave: tuple[Op, ...]
    """Restores what `save` has pushed, and returns."""
    saved_bytes: int
    platform: tuple[int, int] | None = None
    """A register that `refill` may need as the caller had it, and its offset among the saved."""
    landing_pad: tuple[Op, ...] = ()
    """Begins a subroutine, which a linker's veneer may reach through a register."""
    sign: tuple[Op, ...] = ()
    """Comes before a return address goes to the frame. `return_from_frame` checks the signature."""

    load: Opcode
    store: Opcode
    move: Opcode
    subtract: Opcode
    count_down: Opcode
    shift_left: Opcode
    clear_bits: Opcode | None = None
    compare: Opcode | None = None
    compare_pointer: Opcode | None = None
    compare_int: Opcode | None = None
    """This and `compare_pointer` compare with an immediate. None on a core with no flags."""
    test_bits: Opcode
    address: Opcode
    """Puts the address of a label into a register."""
    load_constant: Callable[[int, int], Op]
    offset_steps: Callable[[int], list[tuple[Opcode, int]]]
    """Splits an offset into one or more additions or subtractions of immediates."""

    jump: Opcode
    if_equal: Opcode
    if_unequal: Opcode
    if_less: Opcode
    if_not_less: Opcode
    call: Opcode
    call_register: Opcode
    return_: Opcode
    return_from_frame: Opcode
    """Returns to the address that is stored at an offset from its source register."""
    conditional_range: int
    branch_range: int
    jump_range: int | None = None
    """If `jump` reaches less far than `call`, which then stands in for it."""

    def comparison(self, opcode: Opcode | None, *registers: int) -> list[Op]:
        return [Op(opcode, None, registers)] if opcode else []

    def branch(self, condition: Opcode, label: str, *registers: int) -> Op:
        """On the latest comparison of these two registers, or of this one with zero."""
        compared = () if self.zero is None else (*registers, self.zero)[:2]
        return Op(condition, None, compared, label=label)

    def jump_to(self, label: str, distance: float = inf) -> Op:
        is_near = self.jump_range is None or distance < self.jump_range
        return Op(self.jump if is_near else self.call, label=label)

    def add_offset(self, result: int, base: int, offset: int) -> list[Op]:
        return [
            Op(opcode, result, (result if number else base,), amount)
            for number, (opcode, amount) in enumerate(self.offset_steps(offset))
        ]

    def load_control(self, frame: Frame, register: int, name: str) -> Op:
        return Op(self.load, register, (self.sp,), frame.control(name), cursor_place(name))

    def store_control(self, frame: Frame, register: int, name: str) -> Op:
        return Op(self.store, None, (register, self.sp), frame.control(name), cursor_place(name))
