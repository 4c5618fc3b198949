"""Linear algebra over GF(2), on vectors held as integers. All Gaussian elimination is here.

To learn which vectors went into a sum, shift each one left and put a *tag* in the freed bits, as
in an augmented matrix. Elimination adds up the tags along with the vectors.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence


class Space:
    """A subspace, held as a basis in echelon form."""

    __slots__ = ("_pivots", "rows")

    def __init__(self, vectors: Iterable[int] = ()) -> None:
        self.rows: dict[int, int] = {}
        """The basis vectors, each under its `bit_length`. Its leading bit is its pivot."""
        self._pivots = 0  # as a mask, which `remainder` computes when it needs it
        if vectors:
            self.extend(vectors)

    def reduce(self, vector: int) -> int:
        """Add rows to `vector` until its leading bit is no pivot. A member becomes zero."""
        rows = self.rows
        while row := rows.get(vector.bit_length()):
            vector ^= row
        return vector

    def remainder(self, vector: int) -> int:
        """Add rows to `vector` until it has no pivot at all. Unlike `reduce`, this is linear."""
        if self.rows and not self._pivots:
            self._pivots = sum([1 << length - 1 for length in self.rows])
        while pivots := vector & self._pivots:
            vector ^= self.rows[pivots.bit_length()]
        return vector

    def extend(self, vectors: Iterable[int], tag_bits: int = 0) -> list[int]:
        """Add vectors to the space. Return the tag that is left of each one that was dependent."""
        rows, tags = self.rows, []
        for vector in vectors:
            # This is `reduce`, written out since table synthesis spends its time in this loop.
            while row := rows.get(length := vector.bit_length()):
                vector ^= row
            if length > tag_bits:
                rows[length] = vector
            else:
                tags.append(vector)
        self._pivots = 0
        return tags

    def canonical(self) -> tuple[int, ...]:
        """The reduced echelon basis, which is the same for equal spaces."""
        basis: list[int] = []
        for vector in sorted(self.rows.values()):
            for row in basis:
                vector = min(vector, vector ^ row)
            basis.append(vector)
        return tuple(basis)

    def meet(self, basis: tuple[int, ...], also: tuple[int, ...] = ()) -> tuple[int, ...]:
        """The canonical basis of the intersection of span(`basis`) with this space plus `also`."""
        width = max(basis, default=0).bit_length()
        # Work modulo this space, with each vector of `basis` as its own tag.
        rows = [self.remainder(vector) << width for vector in also]
        rows += [self.remainder(vector) << width | vector for vector in basis]
        common = Space().extend(rows, width)
        return Space(common).canonical() if any(common) else ()


def tags_of_zero_sums(
    tagged: Iterable[tuple[int, int]], rows: dict[int, tuple[int, int]]
) -> Iterator[int]:
    """`Space.extend` for long tags that lie beside their vectors. It leaves out tags of zero."""
    for vector, tag in tagged:
        while row := rows.get(length := vector.bit_length()):
            vector ^= row[0]
            tag ^= row[1]
        if vector:
            rows[length] = vector, tag
        elif tag:
            yield tag


def set_bits(vector: int) -> Iterator[int]:
    """The positions of the bits that are 1, from the highest down."""
    while vector:
        top = vector.bit_length() - 1
        yield top
        bit = 1 << top
        # Python 3.14 would keep the memory of a long XOR that gives zero, for a small integer.
        if bit == vector:
            return
        vector ^= bit


def all_sums(vectors: Iterable[int]) -> list[int]:
    """Entry n is the sum of the vectors that the bits of n select."""
    sums = [0]
    for vector in vectors:
        sums += [vector ^ other for other in sums]
    return sums


def in_basis(vectors: Sequence[int]) -> tuple[list[int], list[int]]:
    """Which vectors are independent of those before them, and each vector as a sum of those."""
    space, count = Space(), len(vectors)
    bases: list[int] = []
    coordinates = []
    for number, vector in enumerate(vectors):
        own = 1 << len(bases)
        if tags := space.extend([vector << count | own], count):
            coordinates.append(tags[0] ^ own)
        else:
            bases.append(number)
            coordinates.append(own)
    return bases, coordinates
