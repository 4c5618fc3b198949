"""Memory whose objects are kept byte by byte, for code that reads or writes parts of words."""

from __future__ import annotations

from copy import copy
from functools import cache
from itertools import groupby
from typing import NamedTuple, Self

from maskc.logic.routing import Routing, mask, shift
from maskc.machine.objections import SAFETY, Objection
from maskc.machine.symbolic.graph import LEFTOVER, Graph, Value
from maskc.machine.symbolic.memory import READS_OUTPUT, UNSET, Held, Memory, MemoryRegion


class Piece(NamedTuple):
    """The leaf for some bytes of the object that a function reads."""

    offset: int
    size: int


class ByteMemory(Memory):
    """An object may be accessed at any address. What the function has not written is a secret."""

    def __init__(self, graph: Graph, stack_top: int) -> None:
        super().__init__(stack_top, min(graph.bits // 8, 8))
        self._graph = graph
        self._objects: list[MemoryRegion] = []
        self._bytes: dict[int, tuple[Held, int]] = {}
        """For each address: the value that was stored over it, and the address of that store."""

    def copy(self) -> ByteMemory:
        other = copy(self)
        other.cells, other._bytes = {**self.cells}, {**self._bytes}
        return other

    def is_like(self, other: Self) -> bool:
        return super().is_like(other) and self._bytes == other._bytes

    def add_output(self, region: MemoryRegion) -> None:
        self.map(region)
        self._objects.append(region)

    def add_input(self, region: MemoryRegion, taint: int) -> None:
        self.add_output(region)
        for start in range(region.start, region.end, self._symbol_bytes):
            size = min(self._symbol_bytes, region.end - start)
            leaf = self._graph.leaf(Piece(start - region.start, size), taint)
            self._bytes.update(dict.fromkeys(range(start, start + size), (leaf, start)))

    def _object_at(self, address: int, size: int) -> MemoryRegion | None:
        for each in self._objects:
            if each.start <= address <= each.end - size:
                return each
        return None

    def old(self, address: int, size: int) -> Held:
        if not self._object_at(address, size):
            return super().old(address, size)
        held = self.peek(address, size)
        return LEFTOVER if isinstance(held, str) else held

    def load(self, address: int, size: int, sp: int) -> Held:
        if not self._object_at(address, size):
            return super().load(address, size, sp)
        if isinstance(held := self.peek(address, size), str):
            raise Objection(SAFETY, READS_OUTPUT)
        return held

    def peek(self, address: int, size: int) -> Held:
        """In an object, a `str` unless the function has made all of the bytes."""
        if not self._object_at(address, size):
            return super().peek(address, size)
        parts: list[Value] = []
        stored = [self._bytes.get(at, (UNSET, 0)) for at in range(address, address + size)]
        done = 0
        for (value, start), group in groupby(stored):
            if isinstance(value, str):
                return value
            count = len(list(group))
            how = _moving(self._graph.bits, address + done - start, done, count)
            parts.append(self._graph.route(value, how))
            done += count
        return parts[0] if len(parts) == 1 else self._graph.sum(parts)

    def store(self, address: int, size: int, value: Held, sp: int) -> None:
        if not (region := self._object_at(address, size)):
            super().store(address, size, value, sp)
        elif region.writable:
            self._bytes.update(dict.fromkeys(range(address, address + size), (value, address)))
        else:
            raise Objection(SAFETY, f"it writes to {region.name}")


@cache
def _moving(bits: int, source: int, target: int, count: int) -> Routing:
    """Takes `count` bytes from one byte of a value to another, and drops the rest."""
    return mask(bits, 256**count - 1 << 8 * source).then(shift(bits, 8 * (source - target)))
