"""Compare what a port's function writes with the layout that the exports take, for all inputs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import xor

from maskc.machine.objections import PORTS, Objection
from maskc.machine.stored_build import DECODE, ENCODE, FROM_SHARES, WIPE, PortFunction, StoredBuild
from maskc.verify.ports.bit_sums import RANDOM, Bit

_ZERO: Bit = frozenset()


class PortLayout:
    def __init__(self, build: StoredBuild, function: PortFunction) -> None:
        self._kind = function.kind
        self._port = port = build.circuit.ports[function.port]
        self._shares = build.options.shares
        self._width = build.geometry.word_bits
        self._fields = build.registers(port.name) * build.geometry.register_bits // self._width
        """How many fields one word has: shares, or copies of a public word."""
        self._string_bits = 8 * port.bytes * build.options.blocks
        self._in_string = {
            self._fields * self._width * word + place: 8 * block * port.bytes
            + port.byte_position(n)
            for block in range(build.options.blocks)
            for n, (word, place) in enumerate(build.places(port.name, block))
        }
        """For each bit of field 0 that is in use: its position in a string."""

    def share_at(self, position: int) -> int:
        """The share that a bit of the function's input belongs to."""
        if self._kind in (ENCODE, FROM_SHARES):
            return position // self._string_bits
        return position // self._width % self._fields

    def check(self, bits: list[Bit]) -> None:
        name = self._port.name
        if self._kind == WIPE:
            if any(bits):
                raise Objection(PORTS, f"it does not zero '{name}'")
        elif self._kind in (ENCODE, FROM_SHARES):
            if not all(self._is_laid_out(*each) for each in self._slots(bits)):
                raise Objection(PORTS, f"it does not lay out '{name}' as the exports take it")
            if self._kind == ENCODE and self._port.secret:
                self._check_masks(bits)
        elif list(map(self._without_copies, bits)) != self._strings(len(bits)):
            raise Objection(PORTS, f"it does not read '{name}' as the exports leave it")

    def _slots(self, bits: list[Bit]) -> Iterator[tuple[int | None, list[Bit]]]:
        """For each bit of each word: its position in a string, and its bit in each field."""
        size = self._fields * self._width
        for start in range(0, len(bits), size):
            for first in range(start, start + self._width):
                yield self._in_string.get(first), bits[first : start + size : self._width]

    def _is_laid_out(self, position: int | None, fields: list[Bit]) -> bool:
        given = [
            _ZERO if position is None else frozenset({(n, n * self._string_bits + position)})
            for n in range(self._shares if self._kind == FROM_SHARES else 1)
        ]
        if not self._port.secret:
            return set(fields) == {reduce(xor, given)}
        return fields == given if self._kind == FROM_SHARES else reduce(xor, fields) == given[0]

    def _check_masks(self, bits: list[Bit]) -> None:
        """The masks of all shares but one must be independent, wherever a slot holds anything."""
        rows: dict[int, tuple[int, ...]] = {}  # sets would take far more memory
        for _, fields in self._slots(bits):
            for field in fields[1:] if any(fields) else ():
                mask = frozenset(position for source, position in field if source == RANDOM)
                while mask and max(mask) in rows:
                    mask = mask.symmetric_difference(rows[max(mask)])
                if not mask:
                    message = f"it does not mask '{self._port.name}': a mask is missing or reused"
                    raise Objection(PORTS, message)
                rows[max(mask)] = tuple(mask)

    def _strings(self, size: int) -> list[Bit]:
        expected = [_ZERO] * size
        for first, position in self._in_string.items():
            fields = range(self._fields if self._port.secret else 1)
            shares = [(n, first + n * self._width) for n in fields]
            if self._kind == DECODE:
                expected[position] = frozenset(shares)
            else:
                for n, share in enumerate(shares):
                    expected[n * self._string_bits + position] = frozenset({share})
        return expected

    def _without_copies(self, bit: Bit) -> Bit:
        """All fields of a public word are the same, so any may be read."""
        if self._port.secret:
            return bit
        terms = ({(min(n, 0), position - max(n, 0) * self._width)} for n, position in bit)
        return reduce(xor, terms, _ZERO)
