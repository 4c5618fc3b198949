"""Recognise a table that is inversion in GF(2^8) between two affine maps.

The S-boxes of AES, SM4, Camellia and ARIA are such, and no search finds their 32 ANDs. The maps
are found as by Biryukov et al. (2003): two guessed values of the first give values of the second,
which give more of the first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nsmallest
from itertools import product

from maskc.logic.binary_fields import Field
from maskc.logic.gf2 import all_sums
from maskc.logic.network import Column, Network, add_up
from maskc.logic.straight_line import straight_line
from maskc.logic.synthesis.factors import weight

_BITS, _SIZE = 8, 256
_FIELD = Field(0x11B, "")
# Boyar and Peralta's circuit (2010) for the S-box of AES, less its affine map.
# fmt: off
_INVERSION = Network(
    _BITS,
    (
        (0x12C, 0x134), (0x1CE, 0x136), (0xE2, 0x2), (0x104, 0x5C),
        (0xC6, 0xC2), (0x1C2, 0x9E), (0x120, 0x9C), (0x28, 0x168),
        (0x108, 0x1F4), (0x187BC, 0x1B158), (0x30D40, 0x6D15C), (0x68AFC, 0x36004),
        (0x2D15C, 0x140000), (0xA8AFC, 0x26D15C), (0x21B158, 0x134), (0x336004, 0x136),
        (0x12D15C, 0x2), (0x4987BC, 0x5C), (0x430D40, 0xC2), (0xA8AFC, 0x9E),
        (0x185BA0, 0x9C), (0x6836E4, 0x168), (0x706D44, 0x1F4), (0x21B158, 0x12C),
        (0x336004, 0x1CE), (0x12D15C, 0xE2), (0x4987BC, 0x104), (0x430D40, 0xC6),
        (0xA8AFC, 0x1C2), (0x185BA0, 0x120), (0x6836E4, 0x28), (0x706D44, 0x108),
    ),
    (
        0x14500000000, 0xD86C000000, 0xD8B9800000, 0x15E7A800000,
        0xD8A2800000, 0xEEAF000000, 0x173AF000000, 0xD8B4000000,
    ),
)
# fmt: on
_SPELT_OUT = 12
"""Of the 2,040 pairs of maps, so many of the lightest have their XORs counted."""

_Map = dict[int, int]
"""A linear map, with an entry for each vector of the space on which it is known."""


def as_inversion(inputs: int, columns: Sequence[Column]) -> Network | None:
    if inputs != _BITS:
        return None
    table = _entries(columns)
    if len(set(table)) < _SIZE or (origin := _origin(table)) is None:
        return None
    linear = [table[x ^ origin] ^ table[origin] for x in range(_SIZE)]
    # The second value has to lie outside the subfields, which have 16 elements between them.
    guesses = product(range(2, 18), range(2, _SIZE))
    if not (first := next(filter(None, (_first_map(linear, *each) for each in guesses)), None)):
        return None
    maps = _equivalents([first[1 << bit] for bit in range(_BITS)])
    networks = (_between(images, origin, table, len(columns)) for images in maps)
    lightest = nsmallest(_SPELT_OUT, networks, key=weight)
    best = min(lightest, key=lambda network: straight_line(network).linear_cost)
    return best if best.columns() == tuple(columns) else None


def _entries(columns: Sequence[Column]) -> list[int]:
    return [sum((c >> x & 1) << bit for bit, c in enumerate(columns)) for x in range(_SIZE)]


@cache
def _inverses() -> list[int]:
    return _entries(_INVERSION.columns())


def _origin(table: list[int]) -> int | None:
    """The index that goes to zero. For each difference, inversion has one result that four inputs
    give, and zero is among those."""
    candidates = set(range(_SIZE))
    for step in range(1, _BITS):
        differences = [table[x] ^ table[x ^ step] for x in range(_SIZE)]
        counts = Counter(differences)
        candidates &= {x for x in range(_SIZE) if counts[differences[x]] == 4}
    return candidates.pop() if len(candidates) == 1 else None


def _first_map(table: list[int], index: int, image: int) -> _Map | None:
    """The map before the inversion, if it takes 1 to 1 and `index` to `image`."""
    inverses, indices = _inverses(), {entry: x for x, entry in enumerate(table)}
    first, second_undone = {0: 0, 1: 1, index: image, index ^ 1: image ^ 1}, {0: 0}
    known = 0
    while known < len(first):
        known = len(first)
        if not all(_extend(second_undone, table[x], inverses[y]) for x, y in list(first.items())):
            return None
        for entry, y in list(second_undone.items()):
            if entry not in indices or not _extend(first, indices[entry], inverses[y]):
                return None
    return first if known == _SIZE else None


def _extend(known: _Map, vector: int, image: int) -> bool:
    """Whether the map can have this image too. It is then added."""
    if vector not in known and len(known) < _SIZE:
        known.update([(x ^ vector, y ^ image) for x, y in known.items()])
    return known.get(vector) == image


def _equivalents(images: list[int]) -> Iterator[list[int]]:
    """Inversion commutes with squaring, and turns a constant factor into its inverse."""
    for _ in range(_BITS):
        images = [_FIELD.times(image, image) for image in images]
        for factor in range(1, _SIZE):
            yield [_FIELD.times(image, factor) for image in images]


def _between(images: list[int], origin: int, table: list[int], outputs: int) -> Network:
    """The network for the table, given the linear part of its first map."""
    zero, inverses = add_up(origin, images), _inverses()
    terms = [1]
    for bit in range(_BITS):
        terms.append(sum((y >> bit & 1) << n for n, y in enumerate([zero, *images])))
    terms += (2 << _BITS + number for number in range(len(_INVERSION.products)))
    indices = {y ^ zero: x for x, y in enumerate(all_sums(images))}
    second = [table[indices[inverses[1 << bit]]] ^ table[origin] for bit in range(_BITS)]
    sums = (
        add_up(sum((y >> bit & 1) << n for n, y in enumerate(second)), _INVERSION.outputs)
        ^ table[origin] >> bit & 1
        for bit in range(outputs)
    )
    products = tuple((add_up(a, terms), add_up(b, terms)) for a, b in _INVERSION.products)
    return Network(_BITS, products, tuple(sums))
