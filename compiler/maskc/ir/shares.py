"""A share program: straight-line blocks on single shares, within loops and subroutines.

Nothing stays in a register from one statement to the next. Values wait in the frame or in a port,
and pointers (cursors) wait in the frame. So every block can be compiled and checked alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from maskc.hardware.multipliers import Multiplier, multiply
from maskc.hardware.registers import WORD_BYTES, Register
from maskc.ir.modular import Operation
from maskc.ir.words import WordProgram
from maskc.logic.bits import rotate_lanes, rotate_right, shuffle
from maskc.support.enums import Key
from maskc.support.errors import CheckError
from maskc.support.source import Span

MAX_REQUEST_WORDS = 4096
"""The most that a refill is asked for, by the contract of the C interface."""

# Areas of the frame.
STATE, PUBLIC = "state", "public"
"""Shared and public words that pass between routines."""
SCRATCH, PUBLIC_SCRATCH = "scratch", "public scratch"
"""Words that pass between the statements of one routine."""
SPILL = "spill"
SHARE_SPILL = "share spill"
"""Spills of linear values in hardened code. Each slot only ever holds shares of one index."""
STASH = "stash"
"""Collects the random words of a gadget that needs more than one refill may give."""
BILINEAR_AREA = "bilinear"
"""The operands, terms and results of a bilinear gadget that is called."""
COMB_AREA, COMB_INDICES = "comb", "comb indices"
"""The table and the result of a comb, for one share after another; and its public operands."""
POOL = "pool"
"""The table of a pooled export: all that depends only on the words that the call draws."""
OPERATION, PUBLIC_OPERATION = "operation", "public operation"
"""The operands of an operation on residues, then its results, then what it needs in between."""
PART, PUBLIC_PART = "part", "public part"
"""Likewise for a subroutine of it."""
REJECTED = "rejected"
"""The lanes for which such a subroutine has found no random value below Q."""
STAGED = "staged"
"""Words of a port function that lie between a byte string and the port."""

# Cursors, besides those into ports.
RANDOM = "random"
TABLE = "table"
FRAME = "frame"
"""Equals the stack pointer, except in a loop over shares or limbs, where it moves by one a turn."""
PUBLIC_AREAS = (
    PUBLIC,
    PUBLIC_SCRATCH,
    COMB_INDICES,
    TABLE,
    PUBLIC_OPERATION,
    PUBLIC_PART,
    REJECTED,
)


class Place(NamedTuple):
    """The memory for one register. In a block, two places overlap only if `cell` is equal."""

    area: str
    offset: int
    cursor: str | None = None
    """The pointer that the offset is counted from; None for the stack pointer."""
    unaligned: int = 0
    """If set, the place is this many bytes at any address: one, or those of a vector register.
    A loaded byte is zero-extended in a core register, and repeated in a vector register."""

    @property
    def cell(self) -> tuple[str, int]:
        return self.area, self.offset

    @property
    def is_cursor(self) -> bool:
        """Whether a cursor or another control word is kept here."""
        return self.area.startswith("&")

    def __str__(self) -> str:
        return f"{self.area}+{self.offset}"


def cursor_place(cursor: str) -> Place:
    return Place(f"&{cursor}", 0)


def port_area(port: str) -> str:
    return f"port {port}"


def port_cursor(port: str, writes: bool) -> str:
    return f"{'output' if writes else 'input'} {port}"


def parameter(index: int) -> str:
    """The cursor, and the area, that a routine's pointer argument stands for."""
    return f"argument {index}"


class Origin(NamedTuple):
    """Where a step comes from, for the reader of the assembly."""

    span: Span | None
    role: str


class ShareOp(Key):
    LOAD = "load"
    """Gives what the place held when the block began, whatever has been stored since. With an
    operand, which is public, the place's cursor points so many bytes above the stack pointer."""
    STORE = "store"
    RANDOM = "random"
    """Draws `value` bytes, and repeats them to fill the register."""
    CONSTANT = "constant"
    XOR = "xor"
    AND = "and"
    ROTATE = "ror"
    """Rotates the whole register."""
    TURN = "turn"
    """Rotates each lane alone."""
    SHUFFLE = "shuffle"
    MULTIPLY = "multiply"
    """A carry-less product, by the `Multiplier` in `value`."""
    LOOKUP = "lookup"
    """Looks up each byte in the table in `value`."""
    ADD = "add"
    DECLASSIFY = "declassify"
    """A share of what is revealed, or with three shares their sum, from here on public. It is an
    AND of a value with itself, and two in a row tell the verifier what is meant."""


_MONOTONE = (ShareOp.AND, ShareOp.ROTATE, ShareOp.CONSTANT, ShareOp.TURN, ShareOp.SHUFFLE)
"""A bit that is set in an operand of these clears none in the result."""


class Step(NamedTuple):
    """One operation of a block. Operands are indices of earlier steps."""

    op: ShareOp
    operands: tuple[int, ...]
    value: int
    place: Place | None
    origin: Origin

    def compute(self, operands: Sequence[int], register: Register) -> int:
        """The value of any step but a load or a draw."""
        a = operands[0] if operands else self.value
        b = operands[1] if len(operands) > 1 else self.value
        match self.op:
            case ShareOp.ROTATE:
                return rotate_right(a, b, register.bits)
            case ShareOp.TURN:
                return rotate_lanes(a, b, register.lane_bits, register.bits)
            case ShareOp.SHUFFLE:
                return shuffle(a, b, register.bits)
            case ShareOp.LOOKUP:
                return shuffle(b, a, register.bits)
            case ShareOp.MULTIPLY:
                return multiply(Multiplier(self.value), a, b)
            case ShareOp.XOR:
                return a ^ b
            case ShareOp.AND:
                return a & b
            case ShareOp.ADD:
                return a + b & register.ones
        return a

    def violation(self, what: str) -> CheckError:
        """A checker's complaint about this step."""
        return CheckError(f"{what} ({self.origin.span or self.origin.role})")


class GadgetUse(NamedTuple):
    """The steps of a block that are one gadget, and those that hold its operands and result."""

    name: str
    steps: range
    operands: tuple[tuple[int, ...], ...]
    results: tuple[int, ...]
    paired: bool = False
    """Whether each of its steps shares an instruction with the same step of the gadget before."""
    cells: Mapping[tuple[int, int], frozenset[int]] = {}
    """Of a bilinear gadget: the steps that one probe is taken to see, for each cell. Its `results`
    are all shares of the first result, then all of the second, and so on."""


class BlockKind(Enum):
    """What the values of a block are, which tells hardening what may overwrite what."""

    SHARES = auto()
    """Linear values and gadgets. The place that a value is loaded from gives its share index."""
    ONE_SHARE = auto()
    """All values are of one share, whichever that is."""
    OPAQUE = auto()
    """Any value may be of any share, as in a tile of a gadget. No two may meet."""
    UNMASKED = auto()
    """It handles what its caller has in the clear, and so has nothing to keep apart."""
    POOLED = auto()
    """Masked words and their masks, with no gadgets. `security.proof` says what may meet."""
    MASKS = auto()
    """It fills the table of the pool, before any secret is read, and has nothing to keep apart."""
    MODULAR = auto()
    """Wires of an operation on residues. Their views say what may meet."""


class Seen(NamedTuple):
    """A secret wire of `security.modular.net`."""

    share: int | None
    views: frozenset[Hashable]


@dataclass(frozen=True, eq=False)
class Block:
    """No later pass reassociates the steps or merges random words: their order is the security."""

    steps: tuple[Step, ...]
    advances: tuple[tuple[str, int], ...] = ()
    """Cursors to move at the end, in bytes. The random cursor moves by itself."""
    gadgets: tuple[GadgetUse, ...] = ()
    register: Register = field(default_factory=Register)
    """What a register holds. No instruction may shift bits from one lane into another."""
    unshared: frozenset[int] = frozenset()
    """The shuffles and lookups of public values, or of an unmasked build. They need no isolation.
    """
    kind: BlockKind = BlockKind.SHARES
    is_looped: bool = False
    """Whether it runs for several shares in turn. Its places are those of the first."""
    wires: Mapping[int, Seen] = field(default_factory=dict)
    """By step, in a block of the kind `MODULAR`."""

    @cached_property
    def random_words(self) -> int:
        """The random words that it takes, with any that it skips to keep the stream aligned."""
        drawn = sum(step.value for step in self.steps if step.op is ShareOp.RANDOM)
        return self.register.aligned(drawn) // WORD_BYTES

    def constant_at(self, index: int) -> int | None:
        step = self.steps[index]
        return step.value if step.op is ShareOp.CONSTANT else None

    def possible_bits(self) -> list[int]:
        """For each step, the bits that may be set."""
        bits: list[int] = []
        for step in self.steps:
            given = [bits[operand] for operand in step.operands]
            if step.op is ShareOp.XOR:
                bits.append(given[0] | given[1])
            elif step.op in _MONOTONE:
                bits.append(step.compute(given, self.register))
            else:
                bits.append(self.register.ones)
        return bits

    @cached_property
    def partial_reveals(self) -> set[int]:
        """The sums of two shares to which the third is added, for the total to be revealed."""
        steps, inside = self.steps, {index for use in self.gadgets for index in use.steps}
        totals = (step.operands[0] for step in steps if step.op is ShareOp.DECLASSIFY)
        sums = (n for n in totals if steps[n].op is ShareOp.XOR and n not in inside)
        return {steps[total].operands[0] for total in sums}

    @cached_property
    def partners(self) -> dict[int, int]:
        """For each step in the lower half of a pair of gadgets, the step in the upper half."""
        pairs = ((a, b) for a, b in pairwise(self.gadgets) if b.paired)
        return {i: j for a, b in pairs for i, j in zip(a.steps, b.steps, strict=True)}


@dataclass(frozen=True)
class Loop:
    count: int
    body: Body
    purpose: str

    @cached_property
    def random_words(self) -> int:
        return self.count * random_words(self.body)


@dataclass(frozen=True, eq=False)
class Routine:
    """A subroutine in its caller's frame. With parameters and no `cursors`, it is one block."""

    name: str
    purpose: str
    body: Body
    parameters: int = 0
    cursors: tuple[tuple[str, ...], ...] = ()
    """For each parameter, the cursors that start where it points."""
    whole_gadget: Routine | None = None
    """If this is a gadget cut into tiles: the same gadget as one block."""
    if_misaligned: Routine | None = None
    """What runs in its place if its first pointer is no multiple of a word."""
    operation: Operation | None = None
    retries: bool = False
    """Whether it begins again unless the word in `REJECTED` is zero."""

    @cached_property
    def random_words(self) -> int:
        return random_words(self.body)

    @cached_property
    def loop_height(self) -> int:
        return loop_height(self.body)

    @cached_property
    def call_height(self) -> int:
        """How deep its calls nest."""
        return max((1 + routine.call_height for routine in routines_of(self.body)), default=0)


@dataclass(frozen=True)
class Call:
    routine: Routine
    pointers: tuple[Place, ...] = ()
    origin: Origin | None = None

    @property
    def random_words(self) -> int:
        return self.routine.random_words


@dataclass(frozen=True)
class Reserve:
    """Make this many random words readable, or fail."""

    words: int
    random_words = 0


Statement = Block | Loop | Call | Reserve
Body = tuple[Statement, ...]


def random_words(body: Body) -> int:
    return sum(statement.random_words for statement in body)


def loop_height(body: Body) -> int:
    """How deep loops nest, through calls too."""
    loops = (1 + loop_height(s.body) for s in body if isinstance(s, Loop))
    calls = (s.routine.loop_height for s in body if isinstance(s, Call))
    return max((0, *loops, *calls))


def block_runs(body: Body, times: int = 1) -> Counter[Block]:
    """How often each block runs."""
    runs: Counter[Block] = Counter()
    for statement, count in Counter(body).items():
        if isinstance(statement, Block):
            runs[statement] += times * count
        elif isinstance(statement, Loop):
            runs.update(block_runs(statement.body, times * count * statement.count))
        elif isinstance(statement, Call):
            runs.update(block_runs(statement.routine.body, times * count))
    return runs


def blocks_in_turn(body: Body) -> Iterator[Block]:
    """The blocks as they run, with loops unrolled and calls followed."""
    for statement in body:
        if isinstance(statement, Block):
            yield statement
        elif isinstance(statement, Call):
            yield from blocks_in_turn(statement.routine.body)
        elif isinstance(statement, Loop):
            for _ in range(statement.count):
                yield from blocks_in_turn(statement.body)


def walk(body: Body, seen: set[Routine] | None = None) -> Iterator[Statement]:
    """Every statement as it is written: loops once, and each routine once."""
    seen = set() if seen is None else seen
    for statement in body:
        yield statement
        if isinstance(statement, Loop):
            yield from walk(statement.body, seen)
        elif isinstance(statement, Call) and statement.routine not in seen:
            seen.add(statement.routine)
            yield from walk(statement.routine.body, seen)
            if other := statement.routine.if_misaligned:
                yield from walk((replace(statement, routine=other),), seen)


def routines_of(body: Body) -> list[Routine]:
    """All routines that the body calls, directly or not."""
    return list(dict.fromkeys(each.routine for each in walk(body) if isinstance(each, Call)))


def may_retry(body: Body) -> bool:
    return any(routine.retries for routine in routines_of(body))


class Argument(NamedTuple):
    cursor: str
    zeroed_bytes: int = 0
    """The bytes of the argument's object that are zeroed if the call fails."""


class Randomness(Enum):
    """Where a function gets its random words. Only for a stream does it touch a `maskc_rng`."""

    STREAM = auto()
    GENERATOR = auto()
    NONE = auto()


@dataclass(frozen=True)
class Function:
    """A C-callable entry point. A `maskc_rng`, which comes last, is not among its arguments."""

    name: str
    purpose: str
    arguments: tuple[Argument, ...]
    body: Body
    areas: dict[str, int]
    """The size in bytes of each area of its frame."""
    table: tuple[int, ...] = ()
    """Constants that differ between the turns of a loop."""
    independent: tuple[str, ...] = ()
    """The cursors of the secret inputs. The claim needs them to be different objects."""
    randomness: Randomness = Randomness.STREAM
    aliases: tuple[str, ...] = ()
    """Further names, for ports that need the very same code."""
    is_pooled: bool = False


@dataclass(frozen=True)
class ShareProgram:
    words: WordProgram
    registers: int
    """The registers that the shares of one word take: 1 if they are packed."""
    functions: dict[str, Function]
    """The functions by their C name, less the build's prefix."""
    small: bool = False
    """Whether size counts for more than speed."""

    @cached_property
    def public_areas(self) -> set[str]:
        ports = (port for port in self.words.circuit.ports.values() if not port.secret)
        return {*PUBLIC_AREAS, *(port_area(port.name) for port in ports)}


def blocks_of(function: Function) -> dict[Block, int]:
    """Every block that a function runs, with the number of pointer arguments that it is given."""
    routines = routines_of(function.body)
    arguments = {r.body[0]: r.parameters for r in routines if r.parameters and not r.cursors}
    return {b: arguments.get(b, 0) for b in walk(function.body) if isinstance(b, Block)}
