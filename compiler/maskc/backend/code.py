"""Machine code as the back end's passes see it, for any target."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from maskc.ir.shares import Origin, Place


class Unit(Enum):
    """The timing class of an instruction. A core prices the classes."""

    ALU = auto()
    LOAD = auto()
    STORE = auto()
    MULTIPLE = auto()
    """Moves `Op.sources` to or from memory."""
    BRANCH = auto()
    RETURN = auto()
    """Loads the program counter."""


@dataclass(frozen=True, eq=False)
class Opcode:
    """One row of an instruction table.

    In `syntax`, {d} is the result, {0} and {1} are sources, {k} is the immediate and {w} is the
    suffix that pins the encoding's size. `meaning` takes the sources and then the immediate.
    """

    syntax: str
    unit: Unit = Unit.ALU
    meaning: Callable[..., int] | None = None
    size: int = 4
    instructions: int = 1


@dataclass(slots=True, eq=False)
class Op:
    """An instruction: on values until registers are assigned, and on registers after that.

    The last source of a load or store is its base, if it goes through a cursor or is on registers.
    """

    opcode: Opcode
    result: int | None = None
    sources: tuple[int, ...] = ()
    immediate: int = 0
    place: Place | None = None
    origin: Origin | None = None
    label: str = ""
    narrow: bool = False

    @property
    def size(self) -> int:
        return 2 if self.narrow else self.opcode.size


@dataclass
class Selected:
    """A block as instructions, with unlimited registers and with loads left for later."""

    ops: list[Op] = field(default_factory=list)
    homes: dict[int, Place] = field(default_factory=dict)
    """Values that start in memory."""
    constants: dict[int, Op] = field(default_factory=dict)
    """Values that can be made again at any point."""
    pointers: dict[str, int] = field(default_factory=dict)
    """The value of each cursor."""
    arguments: tuple[int, ...] = ()
    """Values that start in the first registers."""


@dataclass
class Spilled:
    """A block with all its loads and stores, which never has more values live than `registers`."""

    ops: list[Op]
    arguments: tuple[int, ...]
    registers: int
    spill_bytes: int
    draws: tuple[int, ...] = ()
    """After scheduling: for each word of the random stream, which of the block's draws it is."""
