"""Cut the permutation between a byte string and a port into chunks that can be moved alone.

A row is a register's worth of one share of the port: one word, or if shares are packed, as many
words as there are lanes. A chunk has the rows and the pieces of the string that exchange bits only
with each other. Chunks that differ only in where they begin have one shape, and share their code.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from networkx.utils import UnionFind

from maskc.ir.circuit import Port
from maskc.ir.words import Geometry, Layout

_FEWEST_WORDS = 8
"""Smaller chunks are put together, to repay the call that moves them."""
_MOST_WORDS = 128
"""Enough to transpose the blocks of a vector register. A larger chunk would be slow to compile."""

Wire = tuple[int, int]
"""Where one bit lies in the string, and where among the rows. Both count bits."""


class Shape(NamedTuple):
    """A chunk, counted from its first byte and its first row."""

    wires: tuple[Wire, ...]
    offsets: tuple[int, ...]
    """The bytes of the string that it covers."""
    rows: tuple[int, ...]


class Chunk(NamedTuple):
    byte: int
    row: int
    shape: Shape


def cut_into_chunks(
    port: Port, layout: Layout, geometry: Geometry, blocks: int, inward: bool
) -> list[Chunk]:
    """The chunks of one pass with so many blocks. `inward` is from the string to the port."""
    bits, size = geometry.register_bits, geometry.register.bytes
    words_a_row = bits // geometry.word_bits
    wires = [
        (8 * block * port.bytes + port.byte_position(bit), position * geometry.lanes + block)
        for block in range(blocks)
        for bit, position in enumerate(layout)
    ]
    chunks = []
    for group in _merged(_components(sorted(wires), bits), bits, _FEWEST_WORDS // words_a_row):
        # A residue lies in one piece, so all its planes are in one group. They must stay so.
        most = len(wires) if port.modulus else _MOST_WORDS // words_a_row
        for part in _split(group, bits, most, inward):
            pieces = sorted({in_string // bits for in_string, _ in part})
            rows = sorted({in_rows // bits for _, in_rows in part})
            byte, row = size * pieces[0], rows[0]
            offsets = (size * piece + n for piece in pieces for n in range(size))
            shape = Shape(
                tuple((a - 8 * byte, b - bits * row) for a, b in sorted(part)),
                tuple(offset - byte for offset in offsets if offset < blocks * port.bytes),
                tuple(each - row for each in rows),
            )
            chunks.append(Chunk(byte, row, shape))
    return chunks


def _components(wires: list[Wire], bits: int) -> list[list[Wire]]:
    linked: UnionFind[tuple[str, int]] = UnionFind()
    for piece, row in {(in_string // bits, in_rows // bits) for in_string, in_rows in wires}:
        linked.union(("piece", piece), ("row", row))
    found = defaultdict(list)
    for wire in wires:
        found[linked["piece", wire[0] // bits]].append(wire)
    return list(found.values())


def _merged(components: list[list[Wire]], bits: int, fewest_rows: int) -> Iterator[list[Wire]]:
    group: list[Wire] = []
    for component in components:
        group += component
        if len({in_rows // bits for _, in_rows in group}) >= fewest_rows:
            yield group
            group = []
    if group:
        yield group


def _split(wires: list[Wire], bits: int, most: int, inward: bool) -> list[list[Wire]]:
    """Split by what is written. Several parts may then read one piece or row."""
    side = 1 if inward else 0
    written = sorted({wire[side] // bits for wire in wires})
    part_of = {each: number // most for number, each in enumerate(written)}
    parts = defaultdict(list)
    for wire in wires:
        parts[part_of[wire[side] // bits]].append(wire)
    return [parts[number] for number in sorted(parts)]
