"""The state of a core while code runs on symbols."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import cache
from typing import NoReturn

from maskc.logic.routing import Routing, mask, merged, shift
from maskc.machine.architectures import AARCH32, LR, SP, Architecture
from maskc.machine.objections import MASKING, SAFETY, NotModelled, Objection, Undecided, Where
from maskc.machine.symbolic.graph import ADD, LEFTOVER, RANDOM, Draw, Graph, Leftover, Symbol, Value
from maskc.machine.symbolic.memory import Held, Memory
from maskc.machine.symbolic.patterns import Instance
from maskc.machine.symbolic.transitions import Terms, Transitions
from maskc.security.storage import REGISTERS, WRITE_BACK

ONES = 0xFFFF_FFFF

Step = Callable[["Core"], int | None]
"""Executes one decoded instruction. Gives the address that it jumps to, or None to go on."""
LOW_HALF, HALF_DOWN, HALF_UP = mask(128, (1 << 64) - 1), shift(128, 64), shift(128, -64)


class Core:
    """Registers, flags and memory. `r` has the general registers, and `d` the vector registers."""

    def __init__(
        self,
        graph: Graph,
        memory: Memory,
        transitions: Transitions | None,
        architecture: Architecture = AARCH32,
    ) -> None:
        self.architecture = architecture
        self.graph = graph
        self.memory = memory
        self.transitions = transitions
        self.r: list[Held] = [f"the caller's {name}" for name in architecture.names]
        self.d: list[Held] = [f"the caller's {name}" for name in architecture.halves]
        """The 64-bit halves. In a build on Q registers, each is the low half of a wide value."""
        self.flags: list[bool | None] | Held = "the caller's flags"
        """Negative, zero, carry and overflow, with None for what is not known."""
        self.carry: Held = 0
        """On ARMv6-M, what that flag depends on. Logic replaces the others, and leaves it."""
        self.sp = self.lowest_sp = 0
        self.caller = 0
        self.has_veneers = False
        """Whether every branch between functions is taken to go through a linker's veneer."""
        self.reserved: int | None = None
        self.half_pairs: dict[tuple[int, int], Where] = {}
        """Pairs of secret nodes that have been the two halves of one Q register."""
        self.gadgets: list[Instance] = []
        """The gadgets in the subroutines that were skipped."""
        self.frame_randoms: list[int] = []
        """The leaves of the random words that those gadgets took from the frame."""
        self.replace_call: Callable[[int], int | None] | None = None
        """Is offered each direct call. If it replaces the call, it gives the return address."""
        self.decide: Callable[[Symbol], list[bool | None]] | None = None
        """Gives the flags for a symbolic result. Set only where branches may test random words."""

    def fork(self) -> Core:
        """A copy for another path. What that records is judged with the records of this one."""
        other = copy(self)
        other.r = list(self.r)
        other.d = list(self.d)
        other.memory = self.memory.copy()
        other.transitions = self.transitions and self.transitions.fork()
        other.replace_call = None
        return other

    def set(self, number: int, value: Held) -> None:
        if number == self.reserved:
            name = self.architecture.names[number]
            raise Objection(SAFETY, f"it writes {name}, which is reserved")
        if self.transitions:
            self.transitions.change(REGISTERS, (self.r[number],), (value,))
            if self.transitions.is_strict:
                self.transitions.latch(WRITE_BACK, 0, (value,))
                self.transitions.overwritten.setdefault(number, self.r[number])
        self.r[number] = value
        if number == SP:
            before = self.sp
            self.sp = self.number(value, "the stack pointer")
            self.lowest_sp = min(self.lowest_sp or self.sp, self.sp)
            # What the stack gives up may be overwritten, or be seen by later code.
            for offset, held in enumerate(self.memory.release(before or self.sp, self.sp)):
                if taint := self.graph.taint(held):
                    where = f"offset {4 * offset} of the frame that it gives up"
                    raise Objection(SAFETY, f"it leaves {describe(taint)} at {where}")

    def carry_of_sum(self) -> Held:
        """After a sum. In a kernel, that is public."""
        return 0

    def after_veneer(self, held: Held) -> Held:
        """What a register holds after a veneer. The run without veneers covers the other case."""
        return "what a linker's veneer may have left"

    def enter_subroutine(self, sp: int, return_address: Held) -> None:
        """Set up a subroutine to run alone, with an unknown secret in most registers."""
        self.r, self.d = [Leftover() for _ in self.r], [Leftover() for _ in self.d]
        for number in self.architecture.scratch:
            self.r[number] = "what the caller has left"
        self.r[SP] = self.sp = self.lowest_sp = sp
        self.r[LR] = return_address
        self.carry = LEFTOVER if self.architecture.is_v6m else 0
        if self.transitions:
            self.transitions.overwritten = {LR: LEFTOVER}

    def put(self, address: int, value: Value) -> None:
        """Place a register-wide value in memory, without recording a transition."""
        if self.graph.bits < 128:
            self.memory.poke(address, self.graph.bits // 8, value)
        else:
            self.memory.poke(address, 8, self.graph.route(value, LOW_HALF))
            self.memory.poke(address + 8, 8, self.graph.route(value, HALF_DOWN))

    def value_at(self, address: int) -> Value | None:
        """The register-wide value in memory at an address, or None if that is not all set."""
        cells = self.memory.cells_of(address, self.graph.bits // 8)
        if any(isinstance(cell, str) for cell in cells):
            return None
        low, *high = map(self.value, cells)
        return self.graph.sum((low, *(self.graph.route(half, HALF_UP) for half in high)))

    def symbol_at(self, address: int) -> Symbol | None:
        """The register-wide symbol in memory at an address, or None if there is no single one."""
        terms = self.probed(self.memory.cells_of(address, self.graph.bits // 8))[0]
        return terms[0] if len(terms) == 1 and isinstance(terms[0], tuple) else None

    def random_at(self, address: int) -> Symbol | None:
        """The random word in memory at an address, if it is whole and as it was drawn."""
        cell = self.memory.cells.get(address)
        if not isinstance(cell, tuple) or not isinstance(self.graph.leaves.get(cell[0]), Draw):
            return None
        whole = self.symbol_at(address)
        return whole if whole and whole[1] is self.graph.identity else None

    def probed(self, halves: Sequence[Held]) -> list[Terms]:
        """Group halves by what one probe sees: each alone, or both if the build has Q registers."""
        if len(halves) == 1:
            return [(halves[0],)]
        low, high = halves
        if self.graph.bits < 128:
            return [(low,), (high,)]
        if isinstance(high, tuple):
            if isinstance(low, tuple) and low[0] == high[0]:
                return [((low[0], side_by_side(low[1], high[1])),)]
            return [(low, (high[0], high[1].then(HALF_UP)))]
        if low == high and low in (0, LEFTOVER):
            return [(low,)]
        return [(low, HALF_UP.apply(high) if isinstance(high, int) else high)]

    def overwrite(self, storage: str, old: Sequence[Held], new: list[Terms]) -> None:
        """`old` has halves, and `new` what `probed` makes of as many."""
        if self.transitions:
            before = self.probed(old)
            self.transitions.change(storage, before[0], new[0])
            if len(new) == 2:
                self.transitions.change(storage, before[1], new[1])

    def value(self, held: Held) -> Value:
        if isinstance(held, str):
            raise Objection(SAFETY, f"it computes with {held}")
        return held

    def number(self, held: Held, what: str) -> int:
        """The number that `what` must be. Anything symbolic there stops the check."""
        if isinstance(held, int):
            return held
        if isinstance(held, tuple) and not held[1].support:
            return 0
        if isinstance(held, str):
            raise Objection(SAFETY, f"{what} depends on {held}")
        if taint := self.graph.taint(held):
            raise Objection(SAFETY, f"{what} depends on {describe(taint)}")
        raise Undecided(SAFETY, f"{what} depends on a public input, which has no model here")

    def jump_target(self, held: Held) -> int:
        address = self.number(held, "the target of a jump")
        if not address:
            raise Objection(SAFETY, "it calls a null pointer")
        if address & 1 < self.architecture.thumb_bit:
            raise Undecided(SAFETY, "it jumps to ARM code, which has no model here")
        return address - self.architecture.thumb_bit

    def code_pointer(self, address: int) -> int:
        return address | self.architecture.thumb_bit

    def return_address(self) -> int:
        return self.number(self.r[LR], "the return address") - self.architecture.thumb_bit

    def cleared(self, held: Held) -> Value:
        """The result of x ^ x. A share stays a share: its word's other shares need not be zero."""
        return self.graph.and_(held, 0) if isinstance(held, tuple) else 0

    def add(self, a: Value, b: Value) -> Value:
        """Add two symbols. For secret ones no bit may be set in both, so that it is XOR."""
        if not self.graph.overlap(a, b):
            return self.graph.xor(a, b)
        if self.graph.taint(a) or self.graph.taint(b) or not self.graph.adds:
            self.refuse_arithmetic(a, b)
        return self.graph.arithmetic(ADD, a, b)

    def refuse_arithmetic(self, *values: Value) -> None:
        if taint := max(map(self.graph.taint, values)):
            message = f"it does arithmetic on {describe(taint)}, which no gadget does"
            raise Objection(MASKING, message)
        raise Undecided(SAFETY, "it does arithmetic on a public input, which has no model here")

    def refuse_unmodelled(self, values: Sequence[Value]) -> NoReturn:
        """Arithmetic with no model is a fault on a secret, and else leaves the check unfinished."""
        if any(map(self.graph.taint, values)):
            self.refuse_arithmetic(*values)
        raise NotModelled


def split_halves(whole: Value) -> list[Value]:
    if isinstance(whole, int):
        return [LOW_HALF.apply(whole), whole >> 64]
    return [(whole[0], whole[1].then(LOW_HALF)), (whole[0], whole[1].then(HALF_DOWN))]


@cache
def side_by_side(low: Routing, high: Routing) -> Routing:
    return merged(low, high.then(HALF_UP))


def describe(taint: int) -> str:
    return "a random word" if taint == RANDOM else "a share"
