"""Machine code as the back end's passes see it, for any target."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, fields
from enum import auto
from functools import cached_property
from hashlib import sha256
from operator import attrgetter
from typing import NamedTuple

from maskc.ir.shares import Origin, Place
from maskc.security.gadgets.transition_probes import TransitionProbes
from maskc.support.enums import Key


class Unit(Key):
    """The timing class of an instruction. A core prices the classes."""

    ALU = auto()
    LOAD = auto()
    STORE = auto()
    MULTIPLE = auto()
    """Moves all of `Op.sources` to or from memory."""
    BRANCH = auto()
    RETURN = auto()
    """Loads the program counter."""


class Form(Key):
    """How an instruction takes its operands. A core's table of leakage has a row for each."""

    REGISTERS = auto()
    TWICE = auto()
    """One source is both operands."""
    IMMEDIATE = auto()
    COMPARISON = auto()
    """Compares a public register with an immediate."""
    MOVE = auto()
    """Copies one register, and may invert it."""
    COPY = auto()
    """Copies one register and leaves the flags alone, on a core where other moves set them."""
    SHIFT = auto()
    COUNTED_SHIFT = auto()
    """Puts the distance into the scratch register, and then shifts by that."""
    ROTATION = auto()
    """Takes two cycles, and keeps a part of its source in between."""
    ZEROING = auto()
    """Computes on two public registers, and sets all flags."""
    CONSTANT = auto()
    HALF_CONSTANT = auto()
    TWO_HALVES = auto()
    """A constant of several instructions."""
    LOAD = auto()
    SHORT_LOAD = auto()
    """A load with a 16-bit encoding."""
    STORE = auto()
    BRANCH = auto()


_USUAL_FORMS = {Unit.LOAD: Form.LOAD, Unit.STORE: Form.STORE, Unit.BRANCH: Form.BRANCH}


@dataclass(frozen=True, eq=False)
class Opcode:
    """One row of an instruction table.

    In `syntax`, {d} is the result, {0} and {1} are sources, {k} is the immediate and {w} is the
    suffix that pins the encoding's size. `meaning` takes the sources and then the immediate; that
    of a load, if it has one, takes what is loaded.
    """

    syntax: str
    unit: Unit = Unit.ALU
    meaning: Callable[..., int] | None = None
    size: int = 4
    instructions: int = 1
    moved: int = 4
    """The bytes of a load or store."""
    reach: int = 1
    """The offset of a load or store must be below this."""
    stepping: str = ""
    """The syntax of a load or store that moves its base past what it transfers."""
    short: str = ""
    """The syntax of the 16-bit encoding, if {w} does not give it."""
    adds: int = 0
    """1 or -1 if it adds its immediate to an address, or subtracts it."""
    indexes: bool = False
    """Its result is the address that lies `meaning` bytes above the stack pointer."""
    copies: bool = False
    """Its result is its sources, side by side."""
    commutes: bool = False
    is_xor: bool = False
    """Then the XOR of any two of its sources and its result is the third, and tells no more."""
    two_address: bool = False
    """Its result must take the register of its first source."""
    reuses_source: bool = False
    """Its result may take the register of its one source, whatever hardening knows of the two."""
    scratches: bool = False
    """It changes the core's scratch register, which only ever holds public values."""
    whole_sources: tuple[int, ...] = ()
    """Sources of which it reads one half but must wait for both, as the verifier sees one value."""
    polls: bool = False
    """It waits for a word of a hardware generator, and leaves the function if none comes."""
    takes_word: bool = False
    """It copies the word that was polled for. Its immediate numbers the block's draws."""
    form: Form = Form.REGISTERS
    """The form of an instruction that computes. For the others, the unit tells."""


class Role(NamedTuple):
    """Says that a value is a wire of a gadget, rotated right by `rotation` bits."""

    probes: TransitionProbes
    wire: int
    rotation: int


@dataclass(eq=False, slots=True)
class Content:
    """What hardening knows of a value that depends on shares or random words.

    With no field set, nothing more is known. Contents are equal only if they are the same object.
    """

    indices: int | None = None
    """If it is a function of linear values alone: their share indices in lane 0, a bit for each."""
    heads: int | None = None
    """If it is linear: the port words and gadget results that reach it, a bit for each."""
    roles: Mapping[Hashable, tuple[Role, ...]] = field(default_factory=dict)
    """Its roles, by each use of a gadget in which it is a wire."""
    cells: frozenset[Hashable] = frozenset()
    """The cells of bilinear gadgets whose probe sees it."""


@dataclass(slots=True, eq=False)
class Op:
    """An instruction: on values until registers are assigned, and on registers after that.

    The last source of a load or store is its base, if that is a value or if it is on registers.
    Operands may be halves of pairs: see `halves`.
    """

    opcode: Opcode
    result: int | None = None
    sources: tuple[int, ...] = ()
    immediate: int = 0
    place: Place | None = None
    origin: Origin | None = None
    label: str = ""
    narrow: bool = False
    writeback: bool = False
    """The base moves past what is transferred."""
    holds: tuple[tuple[int, int], ...] = ()
    """For each cell of the result: the step of the block that it holds, and its right rotation."""
    contents: tuple[Content | None, ...] = ()
    """For each cell of the result, what hardening knows of it. None is public."""
    clears: bool = False
    """Whether it is a clear: it is there only to keep two values from meeting."""
    unwinding: tuple[str, ...] = ()
    """Directives of call frame information, which follow it."""

    def on(self, result: int | None, sources: tuple[int, ...]) -> Op:
        """A copy with other operands. `replace` would inspect the fields each time."""
        return Op(self.opcode, result, sources, *_AFTER_OPERANDS(self))

    @property
    def size(self) -> int:
        return 2 if self.narrow else self.opcode.size

    @property
    def form(self) -> Form:
        if self.opcode.unit is Unit.ALU:
            return self.opcode.form
        form = _USUAL_FORMS[self.opcode.unit]
        return Form.SHORT_LOAD if self.narrow and form is Form.LOAD else form

    def changes(self, register: int) -> bool:
        return register == self.result or (self.loads_sources and register in self.sources)

    @property
    def loads_sources(self) -> bool:
        return self.opcode.unit is Unit.MULTIPLE and self.result is not None

    @property
    def writes_through_pointer(self) -> bool:
        return self.result is None and self.place is not None and self.place.cursor is not None


_AFTER_OPERANDS = attrgetter(*(each.name for each in fields(Op)[3:]))


@dataclass(frozen=True)
class Pool:
    """Constants that no instruction can make, in read-only memory."""

    constants: tuple[int, ...]
    size_of_each: int

    @cached_property
    def label(self) -> str:
        """The pool's symbol. It is a hash of the contents, so equal pools are emitted once."""
        return "constants." + sha256(repr(self).encode()).hexdigest()[:16]

    @property
    def size(self) -> int:
        return self.size_of_each * len(self.constants)

    def places(self) -> list[Place]:
        return [Place(self.label, at, self.label) for at in range(0, self.size, self.size_of_each)]


@dataclass
class Selected:
    """A block as instructions, with unlimited registers and with loads left for later."""

    ops: list[Op] = field(default_factory=list)
    in_memory: dict[int, Place] = field(default_factory=dict)
    """Values that start in memory."""
    constants: dict[int, Op] = field(default_factory=dict)
    """Values that can be made again at any point."""
    pointers: dict[str, int] = field(default_factory=dict)
    """The value of each cursor, if addresses and shares compete for the same registers."""
    arguments: tuple[int, ...] = ()
    """Values that start in the first registers."""
    draws: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """The steps that each load of random bytes serves, by an offset that is not final."""
    parameters: int = 0
    """How many pointers the block is given."""
    advances: tuple[tuple[str, int], ...] = ()
    """Moves of cursors that are not among the instructions, and wait for addresses to be known."""
    pool: Pool | None = None
    contents: dict[int, Content | None] = field(default_factory=dict)
    """In hardened code: the content of each cell of the values that start in memory."""


@dataclass
class Spilled:
    """A block with all its loads and stores, which never has more values live than `registers`."""

    ops: list[Op]
    arguments: tuple[int, ...]
    registers: int
    spill_bytes: dict[str, int]
    """The size of each area of spills."""
    far: bool = False
    """The last register is kept for the addresses of places that are out of reach."""
    draws: dict[int, int] = field(default_factory=dict)
    """After scheduling: the final offset of each of `Selected.draws`."""
