"""What the passes need to know about a machine."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from maskc.backend.code import Op, Opcode, Selected, Spilled
from maskc.backend.frame import Frame
from maskc.backend.hardening.guard import Guard
from maskc.backend.hardening.model import Table
from maskc.backend.listing import Linkage, Procedure
from maskc.hardware.registers import RegisterFile
from maskc.ir.shares import Block, Function


class Clock(Protocol):
    """A timing model. A state is all that earlier instructions mean for later ones."""

    @property
    def start(self) -> Hashable: ...

    def run(self, state: Any, ops: Sequence[Op], taken: bool) -> tuple[int, Hashable]:
        """The cycles that straight code adds. `taken` says that it ends in a jump."""


@dataclass(frozen=True)
class Target:
    file: RegisterFile
    registers: tuple[int, ...]
    """The cells that values may take."""
    pointers: tuple[int, ...]
    """The registers that may hold addresses. Arguments arrive in the first ones."""
    pointer_bytes: int
    register_names: Mapping[int, str]
    stack_pointer: int
    load: Callable[[int, int], Opcode]
    store: Callable[[int], Opcode]
    """These give the opcode that suits an operand. `load` also takes `Place.unaligned`."""
    frame_remainder: int
    """A frame's size is this, modulo `stack_alignment`, so that the stack stays aligned."""
    select: Callable[[Block, int, str], Selected]
    """Selects a block's instructions, given its number of pointer arguments and `--harden`."""
    schedule: Callable[[Spilled, Guard | None, int], Spilled]
    """Is also told how many orders at a time are worth trying."""
    assign: Callable[[Selected, Spilled, Frame, Guard | None], list[Op]]
    leakage: Table
    kept_by: Callable[[Guard], int]
    """How many cells hardening keeps free: for zeros, and so that no result overwrites an operand.
    """
    clock: Clock | None
    """None if there is no timing model: instructions are then only counted."""
    linkage: Callable[[str, Function, Frame], Linkage]
    template: str
    headrooms: tuple[int, ...] = (0,)
    """How many cells spilling leaves free for the scheduler. The first number is the usual one; a
    block that runs often is also timed with the others."""
    reorder: Callable[[Selected, int, int, bool], Selected] = lambda block, *_: block
    """Reorders a block so that it spills less, given the number of cells and a limit to its work.
    """
    stack_alignment: int = 8
    scratch: int | None = None
    """A register for public values, which is not among `registers`."""
    spill_registers: tuple[int, ...] = ()
    """Registers that can only be copied to and from."""
    copy: Opcode | None = None
    """Keeps a value that a two-address instruction would overwrite."""
    writes_halves: bool = False
    """Whether each half of a pair can be written alone. If not, writing the lower zeroes the upper.
    """
    needs_far_register: bool = False
    """Whether a place beyond an instruction's reach takes one of `registers` for its address."""
    control_words: tuple[str, ...] = ()
    """What its linkage keeps in the frame, besides what every linkage does."""
    draw: Callable[[str, Frame], Procedure] | None = None
    """Makes the subroutine that reads a hardware generator, given its symbol and a frame."""
    draw_registers: tuple[int, ...] = ()
    """The registers that `draw` changes, that of the word first. They include the far register."""
