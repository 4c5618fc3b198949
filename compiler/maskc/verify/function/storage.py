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
    """A form without the zeros below its first variable: in an adder, nearly all."""

    bits: int
    zeros: int
    constant: int
    key: int
    """A hash of the form."""

    def form(self) -> int:
        return self.bits << self.zeros | self.constant


class Store:
    """Lets the products that have a factor in common share it."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._by_hash: dict[int, Stored] = {}

    def add(self, form: int) -> Stored:
        """The form must have a variable."""
        key = hash((form, form.bit_length()))
        if (stored := self._by_hash.get(key)) and stored.form() == form:
            return stored
        variables = form >> 1
        # Subtracting 1 sets the trailing zeros. `v & -v` would hold memory, as `set_bits` explains.
        zeros = (variables - 1).bit_count() - variables.bit_count() + 2
        self._room.take((form.bit_length() - zeros + 7) // 8)
        stored = self._by_hash[key] = Stored(form >> zeros, zeros, form & 1, key)
        return stored

    def release(self, stored: Stored) -> None:
        """Share it no more. Its room stays taken, so that also limits the work."""
        self._by_hash.pop(stored.key, None)
