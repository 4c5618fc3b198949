"""The caller's `maskc_rng`, as a function under test sees it."""

from __future__ import annotations

from maskc.logic.routing import mask
from maskc.machine.objections import MASKING, SAFETY, Objection
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import RANDOM, Draw, Graph, Symbol
from maskc.machine.symbolic.memory import STREAM, Held, Memory, MemoryRegion

RNG = 0x7100_0000
_TOP = 0xF000_0000
_NEXT, _OTHER_FIELDS = "the field `next`", "the fields `end` and `refill`"
_GAP = 64
"""Each buffer lies just below the one before, so that an old `end` would seem to be good."""
_PAIRS_A_PAGE = 256


def is_stream_address(value: Held) -> bool:
    """All buffers of a call lie in the 256 MiB below `_TOP`."""
    return isinstance(value, int) and 0 <= _TOP - value < 1 << 28


class Stream:
    def __init__(self, graph: Graph, alignment: int, pointer_bytes: int) -> None:
        self._pointer = pointer_bytes
        self._graph = graph
        self._alignment = alignment
        self.buffer = range(_TOP, _TOP)
        self._used = 0
        """The bytes that were taken from earlier buffers."""
        self._read_to = 0
        self._draws: dict[int, int] = {}
        """The leaf that each address has given."""
        self._covered: dict[int, int] = {}
        """The pairs of bytes that have been read: a bit for each, by the first pair of a page."""

    def open(self, memory: Memory, size: int, refill: int, misalignment: int = 0) -> None:
        self.lay_out(memory, size, misalignment)
        second, end = RNG + self._pointer, RNG + 3 * self._pointer
        memory.map(MemoryRegion(RNG, second, _NEXT, writable=True))
        memory.map(MemoryRegion(second, end, _OTHER_FIELDS))
        self._set_fields(memory, self.buffer.start, self.buffer.stop, refill)

    def _set_fields(self, memory: Memory, *values: int) -> None:
        for field, value in enumerate(values):
            memory.poke(RNG + self._pointer * field, self._pointer, value)

    def following(self, memory: Memory) -> Held:
        """The value of the field `next`."""
        return memory.peek(RNG, self._pointer)

    def lay_out(self, memory: Memory, size: int, misalignment: int = 0) -> None:
        start = self._read_to = (self.buffer.start - size - _GAP & -_GAP) + misalignment
        self.buffer = range(start, start + size)
        memory.map(MemoryRegion(start, start + size, STREAM, read=self._read))

    @property
    def bytes_read(self) -> int:
        """How far into the current buffer the code has read."""
        return self._read_to - self.buffer.start

    def spend(self, address: int, size: int) -> None:
        if not self.buffer.start <= address <= self.buffer.stop - size:
            raise Objection(SAFETY, "it reads beyond the random words")
        first, end = address // 2, (address + size + 1) // 2
        for page in range(first - first % _PAIRS_A_PAGE, end, _PAIRS_A_PAGE):
            pairs = (1 << min(end - page, _PAIRS_A_PAGE)) - (1 << max(first - page, 0))
            if (before := self._covered.get(page, 0)) & pairs:
                raise Objection(MASKING, "it reads random bytes again, as a part of another word")
            self._covered[page] = before | pairs
        self._read_to = max(self._read_to, address + size)

    def offer(self, memory: Memory, size: int, misalignment: int) -> None:
        """Set a buffer that must not be read, as after a bad refill."""
        memory.map(MemoryRegion(0, 0, STREAM))
        self._set_fields(memory, _TOP + misalignment, _TOP + misalignment + size)

    def withdraw(self, memory: Memory) -> None:
        """Make any access to the `maskc_rng` a fault, so that its contents do not matter."""
        for name in (_NEXT, _OTHER_FIELDS):
            memory.map(MemoryRegion(0, 0, name))
        self._set_fields(memory, 0, 0)

    def check_unmoved(self, memory: Memory) -> None:
        if self.following(memory) != self.buffer.start:
            raise Objection(SAFETY, "it moves `next` in a call that it refuses")

    def close(self, core: Core) -> int:
        """Check the `next` that the code has written back, and give the bytes taken so far."""
        following = core.number(self.following(core.memory), _NEXT)
        if not self._read_to <= following <= self.buffer.stop:
            message = "`next` is not just past the words used, so some may serve twice"
            raise Objection(SAFETY, message)
        if following % self._alignment:
            raise Objection(SAFETY, f"it leaves `next` at no multiple of {self._alignment}")
        self._used += following - self.buffer.start
        self._draws, self._covered = {}, {}  # they are large, and a finished run may linger
        return self._used

    def _read(self, address: int, size: int) -> Symbol:
        node = self._draws.get(address)
        draw = Draw(self._used + address - self.buffer.start, size)
        if node is None or self._graph.leaves[node] != draw:
            self.spend(address, size)
            node = self._draws[address] = self._graph.leaf(draw, RANDOM)[0]
        return node, mask(self._graph.bits, (1 << 8 * size) - 1)
