"""What the passes need to know about a machine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from maskc.backend.code import Op, Opcode, Selected
from maskc.backend.frame import Frame
from maskc.backend.listing import Linkage
from maskc.ir.shares import Block, Function


@dataclass(frozen=True)
class Target:
    registers: tuple[int, ...]
    """Those that blocks may use; arguments arrive in the first ones."""
    register_names: tuple[str, ...]
    stack_pointer: int
    load: Opcode
    store: Opcode
    far_add: Opcode
    """Adds an immediate: any multiple of `reach` with up to eight significant bits."""
    reach: int
    """Loads and stores take offsets below this."""
    frame_remainder: int
    """A frame's size is this, modulo 8, so that the stack stays aligned."""
    select: Callable[[Block, int], Selected]
    """Takes the number of pointer arguments."""
    cycles: Callable[[Op], int]
    overlap: Callable[[Op, Op], int]
    """The cycles lost, or saved if negative, when the second instruction follows the first."""
    shorten: Callable[[list[Op]], None]
    linkage: Callable[[str, Function, Frame], Linkage]
    template: str
