"""Rotations and shuffles in NEON instructions."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from maskc.backend.halves import cells
from maskc.backend.targets.neon import instructions as neon
from maskc.backend.targets.neon.values import Values
from maskc.ir.registers import NOWHERE, Register, repeated


class Shift(NamedTuple):
    """What a rotation comes to if no bit goes round, or if all do."""

    element: int
    amount: int
    right: bool
    survivors: int
    """The bits that it does not drop."""


def as_shift(possible: int, amount: int, element: int, bits: int) -> Shift | None:
    """`possible` has the bits of the operand that may be set."""
    widest = min(element, neon.D)
    for unit, right in product((8, widest), (True, False)):
        if (distance := amount if right else element - amount) < unit <= widest:
            survivors = repeated(((1 << unit - distance) - 1) << distance * right, unit, bits)
            # Bytes are shifted alone only where that saves the mask.
            if possible == survivors or (unit == widest and not possible & ~survivors):
                return Shift(unit, distance, right, survivors)
    return None


class Mover:
    def __init__(self, values: Values, register: Register, in_place: bool) -> None:
        self._in_place = in_place
        self._values = values
        self._register = register
        self._whole_rotations: dict[tuple[int, int], tuple[int, int]] = {}
        """By value and amount modulo 8: one that has been made, and its amount."""

    def moves_bytes(self, amount: int, element: int) -> bool:
        """Whether a rotation needs only the permute pipe."""
        return amount % 8 == 0 and element in (self._register.bits, 2 * amount)

    def shift(self, value: int, shift: Shift) -> int:
        rows = neon.VSHR if shift.right else neon.VSHL
        return self._values.compute(rows[shift.element], value, immediate=shift.amount)

    def rotate(self, value: int, amount: int, element: int) -> int:
        """To the right, within elements. The result is a new value."""
        if amount % 8 == 0 and element == self._register.bits:
            return self._values.compute(neon.VEXT, value, immediate=amount // 8)
        if self.moves_bytes(amount, element):
            return self._values.compute(neon.VREV[element], value)
        if element == neon.Q:
            return self._rotate_whole(value, amount)
        return self._funnel(value, value, amount, element)

    def rotate_halves(self, pair: int, amount: int) -> int:
        """Each D register by whole bytes."""
        if 2 * amount == neon.D:
            return self._values.compute(neon.VREV[neon.D], pair)
        result = self._values.new(neon.Q)
        for half, source in zip(cells(result), cells(pair), strict=True):
            self._values.write(half, neon.VEXT[neon.D], source, immediate=amount // 8)
        return result

    def shuffle(self, value: int, table: int, unshared: bool) -> int:
        values, register = self._values, self._register
        sources = table.to_bytes(register.bytes, "little")
        for element, rows in neon.VREV.items():
            if all(source == place ^ element // 16 for place, source in enumerate(sources)):
                return values.compute(rows, value)
        if not register.packed:
            return self.from_halves((value, value), table, unshared)
        result = values.new()  # bytes stay in their half
        sources = bytes(source if source == NOWHERE else source % 8 for source in sources)
        indices = cells(values.constant(int.from_bytes(sources, "little")))
        for half, source, index in zip(cells(result), cells(value), indices, strict=True):
            values.write(half, neon.VTBL, source, index)
        return result

    def from_halves(self, origins: tuple[int, int], table: int, unshared: bool) -> int:
        """A shuffle of a Q register in which each half may take from another value."""
        values, result = self._values, self._for_halves(unshared)
        for upper, (half, value) in enumerate(zip(cells(result), origins, strict=True)):
            sources = list(table.to_bytes(neon.Q // 8, "little")[8 * upper :][:8])
            first = sources[0]
            if set(sources) == {NOWHERE}:
                if unshared:
                    values.write(half, neon.VMOV_BYTE[neon.D])
            elif sources == list(range(first, 16, 2)):
                values.write(half, neon.ODD_BYTES if first else neon.EVEN_BYTES, value)
            elif sources == [first & 8 | first + place & 7 for place in range(8)]:
                values.write(half, neon.VEXT[neon.D], cells(value)[first // 8], immediate=first % 8)
            else:
                values.write(half, neon.VTBL, value, cells(values.constant(table))[upper])
        return result

    def look_up(self, value: int, table: int, unshared: bool) -> int:
        result = self._for_halves(unshared)
        for half, index in zip(cells(result), cells(value), strict=True):
            self._values.write(half, neon.VTBL, self._values.constant(table), index)
        return result

    def _for_halves(self, unshared: bool) -> int:
        """Cleared, or a half of whatever share was there would lie beside the first new half."""
        result = self._values.new()
        return result if unshared else self._values.write(result, neon.VMOV_BYTE[neon.Q])

    def _rotate_whole(self, value: int, amount: int) -> int:
        """No shift crosses the middle of a Q register."""
        made = self._whole_rotations
        if near := made.get((value, amount % 8)):
            return self.rotate(near[0], (amount - near[1]) % neon.Q, neon.Q)
        if (value, 0) not in made:
            made[value, 0] = self.rotate(value, neon.D, neon.Q), neon.D
        low, high = (value, made[value, 0][0])[:: 1 if amount < neon.D else -1]
        result = self._funnel(low, high, amount % neon.D, neon.D)
        if self._register.packed:  # only gadgets get here, and they change no value in place
            made[value, amount % 8] = result, amount
        return result

    def _funnel(self, low: int, high: int, amount: int, element: int) -> int:
        """Each element of `low`, shifted right, with that of `high` coming in."""
        result = self._values.compute(neon.VSHL[element], high, immediate=element - amount)
        if not self._in_place:
            rest = self._values.compute(neon.VSHR[element], low, immediate=amount)
            return self._values.compute(neon.VEOR, result, rest)
        # No bit is on both sides, so adding is inserting; and on a Q register it is a cycle less.
        rows = neon.VSRA if self._register.bits == neon.Q else neon.VSRI
        return self._values.update(rows[element], result, low, immediate=amount)
