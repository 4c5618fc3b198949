"""Pick an adder by what its rows cost, and say how many additions to put side by side."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count

from maskc.ir.words import Geometry
from maskc.logic.adders import GROUPED, HAN_CARLSON, SKLANSKY, Adder, Rows, ripple

_Bit = tuple[int, int] | None
"""A row and a place in it, or zero."""
_MOST_ABREAST, _BLOCKS = 16, 4
"""So many additions are those of several blocks, whose bits keep together from sum to sum."""


class AdderPrices:
    def __init__(self, geometry: Geometry, product: float, linear: float) -> None:
        """The prices are those of an AND gadget and of an operation on all shares."""
        self._geometry = geometry
        self._product = product
        self._linear = linear
        self.best = cache(self._best)

    def abreast(self, width: int, ready: int = _MOST_ABREAST) -> int:
        """How many of so many independent additions to do together."""
        # Only then does each addition's share of a row lie at even distances in its own word.
        if width.bit_count() > 1 or self._geometry.natural:
            return 1
        counts = (1 << n for n in range(min(ready, _MOST_ABREAST).bit_length()))
        return min(counts, key=lambda each: self.best(width, each)[0] / each)

    def _best(self, width: int, abreast: int) -> tuple[float, Adder]:
        group = min(width, self._geometry.words_for(width * abreast))
        adders = [Adder(GROUPED, group), ripple(width)]
        if width.bit_count() > 1 or self._geometry.natural:
            adders[0] = Adder(GROUPED)
        if width > 2 and (abreast == 1 or group == 1):
            adders += [Adder(HAN_CARLSON), Adder(SKLANSKY)]
        return min((self._price(adder, width, abreast), adder) for adder in adders)

    def _price(self, adder: Adder, width: int, abreast: int) -> float:
        meter = _Meter(self._geometry, abreast)
        adder.add(meter, [(0, n) for n in range(width)], [(1, n) for n in range(width)])
        # Two operands go into rows, and the result comes out, by masks and XORs.
        apart = abreast // _BLOCKS if abreast == _MOST_ABREAST else abreast
        moving = 3 * adder.group * (2 * apart - 1) if adder.group * abreast > 1 else 0
        if abreast == 1 and adder.group == self._geometry.words_for(width):
            moving = 0
        return meter.products * self._product + (meter.operations + moving) * self._linear


class _Meter(Rows[_Bit]):
    """Counts the words of each gate, and the masks and XORs that its wiring takes."""

    def __init__(self, geometry: Geometry, abreast: int) -> None:
        self.zero = None
        self._geometry = geometry
        self._abreast = abreast
        self._rows = count(2)
        self.products = self.operations = 0

    def xor(self, a: Sequence[_Bit], b: Sequence[_Bit]) -> list[_Bit]:
        self.operations += self._words(a)
        return self._gate(a, b)

    def and_(self, a: Sequence[_Bit], b: Sequence[_Bit]) -> list[_Bit]:
        self.products += self._words(a)
        return self._gate(a, b)

    def _words(self, row: Sequence[_Bit]) -> int:
        return self._geometry.words_for(len(row) * self._abreast)

    def _gate(self, a: Sequence[_Bit], b: Sequence[_Bit]) -> list[_Bit]:
        self.operations += self._words(a) * (self._wiring(a) + self._wiring(b))
        row = next(self._rows)
        return [(row, place) for place in range(len(a))]

    def _wiring(self, operand: Sequence[_Bit]) -> int:
        terms: dict[tuple[int, int], int] = defaultdict(int)
        for place, bit in enumerate(operand):
            if bit and bit[0] > 1:
                terms[bit[0], place - bit[1]] += 1
        masks = sum(bits + abs(distance) < len(operand) for (_, distance), bits in terms.items())
        has_shifter = not self._geometry.register.vector and self._geometry.cyclic
        shifts = 0 if has_shifter else sum(distance != 0 for _, distance in terms)
        return masks + shifts + max(len(terms) - 1, 0)
