"""The memory that a call may touch: its ports, its frame, the random words and constants."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, Self

from maskc.machine.objections import SAFETY, Objection, Undecided
from maskc.machine.symbolic.graph import LEFTOVER, Leftover, Value

Held = Value | str
"""What storage holds. A `str` describes a value that the code did not make and may not use."""
UNSET = "memory that has not been set"
STREAM = "the random words"
READS_OUTPUT = "it reads an output that it has not set, which may hold a share of an earlier value"
_LARGEST_FRAME = 1 << 26
_UPPER = "the upper half of a double word"


class EarlierShare(str):
    """The contents of an output that is not yet set: a share of an earlier value of its port."""

    share: int

    def __new__(cls, share: int) -> EarlierShare:
        made = super().__new__(cls, UNSET)
        made.share = share
        return made


def part_of(held: str) -> str:
    """What is left of a value that is cut short: as secret as it was, but no longer the same."""
    return LEFTOVER if isinstance(held, Leftover) else f"a part of {held}"


class MemoryRegion(NamedTuple):
    start: int
    end: int
    name: str
    writable: bool = False
    read: Callable[[int, int], Held] | None = None
    """Takes an address and a size, and gives the contents, for a region that has no cells."""


class Memory:
    """Cells by address. A symbol takes one cell of 4 or 8 bytes, a number one for every 4."""

    def __init__(self, stack_top: int, symbol_bytes: int) -> None:
        self.cells: dict[int, Held] = {}
        self.stack_top = stack_top
        self._symbol_bytes = symbol_bytes
        self._regions: list[MemoryRegion] = []
        self._starts: list[int] = []

    def copy(self) -> Memory:
        other = Memory(self.stack_top, self._symbol_bytes)
        other.cells, other._regions, other._starts = {**self.cells}, self._regions, self._starts
        return other

    def is_like(self, other: Self) -> bool:
        """Whether the two differ at most in the contents of their cells."""
        return self.cells.keys() == other.cells.keys() and self._regions == other._regions

    def map(self, region: MemoryRegion) -> None:
        """Add a region, in place of any other with its name."""
        others = (other for other in self._regions if other.name != region.name)
        self._regions = sorted([*others, region], key=lambda each: each.start)
        self._starts = [each.start for each in self._regions]

    def has(self, address: int, size: int, sp: int) -> bool:
        """Whether these bytes lie in the frame, a port or another region that has cells."""
        try:
            region = self._region(address, size, sp, "")
        except Objection:
            return False
        return not (region and region.read)

    def old(self, address: int, size: int) -> Held:
        """What a store to an address would overwrite."""
        return self.cells.get(address, UNSET)

    def cells_of(self, address: int, size: int) -> list[Held]:
        """Those of a register of up to 16 bytes."""
        if size <= 8:
            return [self.peek(address, size)]
        return [self.peek(address, 8), self.peek(address + 8, 8)]

    def load(self, address: int, size: int, sp: int) -> Held:
        region = self._region(address, size, sp, "reads")
        if region and region.read:
            return region.read(address, size)
        if type(held := self.peek(address, size)) is EarlierShare:
            raise Objection(SAFETY, READS_OUTPUT)
        return held

    def load_whole(self, address: int, bits: int) -> Value | None:
        """Load 16 random bytes as one value. None elsewhere, or unless values have 128 bits."""
        region = self._regions[bisect_right(self._starts, address) - 1]
        if bits == 128 and region.name == STREAM and region.read and address + 16 <= region.end:
            whole = region.read(address, 16)
            return None if isinstance(whole, str) else whole
        return None

    def peek(self, address: int, size: int) -> Held:
        low = self.cells.get(address, UNSET)
        high = self.cells.get(address + 4, UNSET)
        if size == 4 and low is not _UPPER and high is not _UPPER:
            return low
        if size == 8 and high is _UPPER:
            return low
        if size == 8 and isinstance(low, int) and isinstance(high, int):
            return low | high << 32 if high else low
        is_symbolic = any(isinstance(half, tuple | Leftover) for half in (low, high))
        if size == 8 and UNSET in (low, high) and _UPPER not in (low, high) and not is_symbolic:
            return next((half for half in (low, high) if type(half) is EarlierShare), UNSET)
        raise Undecided(SAFETY, "it reads a part of what was stored, which has no model here")

    def store(self, address: int, size: int, value: Held, sp: int) -> None:
        region = self._region(address, size, sp, "writes")
        if region and not region.writable:
            raise Objection(SAFETY, f"it writes to {region.name}")
        self.poke(address, size, value)

    def poke(self, address: int, size: int, value: Held) -> None:
        cells = self.cells
        split = cells.get(address) is _UPPER or cells.get(address + size) is _UPPER
        if size < 4 or split or (size != self._symbol_bytes and isinstance(value, tuple)):
            message = "it writes a part of a register's worth, which has no model here"
            raise Undecided(SAFETY, message)
        if size == 4:
            cells[address] = value
        elif isinstance(value, int):
            # A number that fits stays the object that it is, which may be a `Pointer`.
            parts = divmod(value, 1 << 32) if value >= 1 << 32 else (0, value)
            cells[address + 4], cells[address] = parts
        else:
            cells[address], cells[address + 4] = value, _UPPER

    def release(self, start: int, end: int) -> list[Held]:
        """Forget a stretch of the stack, and give what it held."""
        addresses = range(max(start, end - _LARGEST_FRAME) & ~3, min(end, self.stack_top), 4)
        return [self.cells.pop(address, UNSET) for address in addresses]

    def _region(self, address: int, size: int, sp: int, verb: str) -> MemoryRegion | None:
        """The region of an access, or None for the frame. An access outside both is a fault."""
        if address % min(size, 4):
            raise Objection(SAFETY, f"it {verb} {size} bytes at an address that is not aligned")
        if sp <= address <= self.stack_top - size:
            return None
        region = self._regions[bisect_right(self._starts, address) - 1]
        if region.start <= address <= region.end - size:
            return region
        if 0 < sp - address < 1 << 20:
            raise Objection(SAFETY, f"it {verb} {sp - address} bytes below the stack pointer")
        near = min(self._regions, key=lambda r: min(abs(address - r.start), abs(address - r.end)))
        message = f"it {verb} outside the ports, the frame and the random words"
        if abs(address - near.start) < 1 << 24:
            message += f", at offset {address - near.start} of {near.name}"
        raise Objection(SAFETY, message)
