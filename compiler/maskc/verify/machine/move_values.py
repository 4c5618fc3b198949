"""What is known of a value in `from_shares` or `to_shares`, on every path to an instruction."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum, auto
from operator import add, and_, mul, or_, sub, xor
from typing import NamedTuple

from maskc.ir.registers import rotate_right
from maskc.verify.machine.core import ONES
from maskc.verify.machine.findings import PORTS, Objection, Undecided
from maskc.verify.machine.operands import NotModelled


class Kind(IntEnum):
    """Those up to `PUBLIC` are public, and those after `CALLER` depend on shares."""

    NUMBER = auto()
    """The same in every call: it comes from constants alone."""
    CONSTANTS = auto()
    STACK = auto()
    SOURCE = auto()
    DESTINATION = auto()
    PUBLIC = auto()
    CALLER = auto()
    LOADED = auto()
    """A byte or word of the source."""
    BIT = auto()
    """Zeros, but for at most one bit of the source."""
    OLD = auto()
    """The byte or word of the destination that is being updated."""
    MERGED = auto()
    """That, with a `BIT` added."""
    SECRET = auto()


class Known(NamedTuple):
    kind: Kind
    number: int | None = None
    """Of a pointer, its offset; of what the caller left, the register that it was in."""
    bits: int = ONES
    """Those that may be set."""
    single: bool = False
    """Whether at most one is."""

    @property
    def pointer(self) -> bool:
        return Kind.NUMBER < self.kind < Kind.PUBLIC

    @property
    def public(self) -> bool:
        return self.kind < Kind.CALLER

    @property
    def secret(self) -> bool:
        return self.kind > Kind.CALLER


SHIFTS: dict[str, Callable[[int, int], int]] = {
    "lsl": lambda value, amount: value << (amount & 0xFF) & ONES,
    "lsr": lambda value, amount: value >> (amount & 0xFF),
    "ror": lambda value, amount: rotate_right(value, amount, 32),
}
OPERATIONS: dict[str, Callable[[int, int], int]] = SHIFTS | {
    "add": add,
    "sub": sub,
    "mul": mul,
    "and": and_,
    "orr": or_,
    "eor": xor,
    "bic": lambda a, b: a & ~b,
    "movt": lambda a, b: a & 0xFFFF | b << 16,
}


def exactly(number: int, kind: Kind = Kind.NUMBER) -> Known:
    number &= ONES
    return Known(kind, number, number, number.bit_count() <= 1)


def join(a: Known, b: Known) -> Known:
    if a == b:
        return a
    if a.kind == b.kind:
        return Known(a.kind, None, a.bits | b.bits, a.single and b.single)
    if a.secret or b.secret:
        return Known(Kind.SECRET)
    return Known(max(a.kind, b.kind, Kind.PUBLIC))


def compute(name: str, a: Known, b: Known) -> Known:
    """Any operation but that which adds a bit to the destination."""
    if Kind.CALLER in (a.kind, b.kind):
        raise Objection(PORTS, "it computes with what the caller left")
    if a.secret or b.secret:
        return _on_a_share(name, a, b)
    kind = _public_kind(name, a, b)
    if a.number is not None and b.number is not None:
        return exactly(OPERATIONS[name](a.number, b.number), kind)
    if name in SHIFTS:
        return _shifted(name, a, b)
    if name == "and":
        return Known(kind, None, a.bits & b.bits, a.single or b.single)
    if name in ("add", "sub"):  # the zeros at the low end of both stay
        either = a.bits | b.bits
        return Known(kind, None, (either | -either) & ONES)
    return Known(kind)


def _public_kind(name: str, a: Known, b: Known) -> Kind:
    if a.kind is b.kind is Kind.NUMBER or (name == "sub" and a.pointer and a.kind is b.kind):
        return Kind.NUMBER
    if name in ("add", "sub") and a.pointer and b.kind is Kind.NUMBER:
        return a.kind
    if name == "add" and b.pointer and a.kind is Kind.NUMBER:
        return b.kind
    raise NotModelled


def _shifted(name: str, value: Known, amount: Known) -> Known:
    bits = ONES if amount.number is None else SHIFTS[name](value.bits, amount.number)
    return Known(value.kind, None, bits, value.single)


def _on_a_share(name: str, a: Known, b: Known) -> Known:
    if a.secret and b.secret:
        raise Undecided(PORTS, "it combines two values that may be of different shares")
    share, other = (a, b) if a.secret else (b, a)
    if other.kind is Kind.NUMBER:
        if name == "and" and share.kind is Kind.LOADED and other.single:
            return Known(Kind.BIT, None, other.bits)
        if name in SHIFTS and a.kind is Kind.BIT:
            return _shifted(name, a, b)
    raise Undecided(PORTS, "it does more to a share than pick one bit and move it")
