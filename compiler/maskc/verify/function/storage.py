"""Memory for normal forms. Those of n ANDs have up to n bits each, so it grows as the square."""

from __future__ import annotations

from typing import NamedTuple

from maskc.machine.objections import FUNCTION, Undecided

MOST_BYTES = 2 << 30


class Room:
    """The memory that is left for forms. Several algebras may share it."""

    def __init__(self, size: int = MOST_BYTES) -> None:
        self._left = size

    def take(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise Undecided(FUNCTION, "the normal forms outgrow their limit of 2 GiB")


class Stored(NamedTuple):
    """Where a form lies, without the zeros below its first variable: in an adder, nearly all."""

    start: int
    end: int
    zeros: int
    constant: int


class Store:
    """Forms in one buffer, which is denser than integers and goes back to the system whole."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._buffer = bytearray()
        self._by_hash: dict[int, Stored] = {}

    def add(self, form: int) -> Stored:
        """The form must have a variable."""
        key = hash((form, form.bit_length()))
        if (stored := self._by_hash.get(key)) and self.get(stored) == form:
            return stored
        variables = form >> 1
        # Subtracting 1 sets the trailing zeros. `v & -v` would hold memory, as `set_bits` explains.
        zeros = (variables - 1).bit_count() - variables.bit_count() + 2
        size = (form.bit_length() - zeros + 7) // 8
        self._room.take(size)
        start = len(self._buffer)
        self._buffer += (form >> zeros).to_bytes(size, "little")
        stored = self._by_hash[key] = Stored(start, start + size, zeros, form & 1)
        return stored

    def get(self, stored: Stored) -> int:
        start, end, zeros, constant = stored
        return int.from_bytes(self._buffer[start:end], "little") << zeros | constant
