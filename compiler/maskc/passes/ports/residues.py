"""The parts of encode, decode and refresh that differ for a port of residues.

Such a port is a row of batches. A batch has one word for each plane of as many residues as a word
has slots, and its empty slots hold zero in every share.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from maskc.ir.circuit import Port
from maskc.ir.modular import Kind, Operation
from maskc.ir.shares import STAGED, Block, BlockKind, Body, Call, Origin, Place
from maskc.ir.words import Geometry
from maskc.passes.ports.sharing import PORT
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.frame_slots import Location
from maskc.passes.shares.modular_code import operand_slots, operation_routine, result_slots
from maskc.passes.shares.reroll import repeated
from maskc.security.schemes import Design

_NOTHING: Body = ()


class ResiduePort:
    def __init__(self, port: Port, design: Design, geometry: Geometry, passes: int) -> None:
        self._port, self._design, self._passes = port, design, passes
        self._full_batches, rest = divmod(port.bits // port.width, geometry.slots)
        self._used_in_last = geometry.spread((1 << rest) - 1)
        self._blocks: dict[object, Block] = {}
        """Equal blocks are one object, so that `reroll` sees them repeat."""

    def refreshed(self) -> Body:
        """A batch changes only once all its random words are drawn. The cursor moves on."""
        return self._on_batches(Kind.REFRESH, BlockKind.SHARES, 0)

    def masked(self, most_words: int) -> Body:
        """Likewise, to make it a sharing of zero."""
        return self._on_batches(Kind.MASK, BlockKind.UNMASKED, most_words)

    def with_rows_added(self, offsets: Sequence[int]) -> Body:
        """Add the staged rows of whole batches to share 0 of those at the cursor."""
        operation, body = Operation(Kind.ADD_PUBLIC, self._port.modulus, self._port.width), _NOTHING
        slots = operand_slots(operation)
        for words, rows in self._batches(offsets):
            given = self._shares(words, slots[: len(words)])
            given += zip(rows, self._first(slots[len(words) :]), strict=True)
            made = zip(self._first(result_slots(operation)), self._first(words), strict=True)
            body += self._copies(given), self._call(operation), self._copies(made)
        return body

    def summed_into_rows(self, offsets: Sequence[int]) -> Body:
        operation, body = Operation(Kind.UNMASK, self._port.modulus), _NOTHING
        for words, rows in self._batches(offsets):
            given = self._shares(words, operand_slots(operation))
            made = zip(self._first(result_slots(operation)), rows, strict=True)
            body += self._copies(given), self._call(operation), self._copies(made)
        return body

    def summed_from_rows(self, offsets: Sequence[int], stride: int) -> Body:
        """Of a public port. The rows of each share lie `stride` bytes behind those before."""
        operation, body = Operation(Kind.UNMASK, self._port.modulus), _NOTHING
        for words, rows in self._batches(offsets):
            given = [
                (Place(STAGED, row.offset + share * stride), slot.place(self._design, share))
                for share in range(self._design.shares)
                for row, slot in zip(rows, operand_slots(operation), strict=True)
            ]
            made = zip(self._first(result_slots(operation)), self._first(words), strict=True)
            body += self._copies(given), self._call(operation), self._copies(made)
        return body

    def _words(self, first: int = 0) -> list[Location]:
        port = self._port
        return [Location(PORT, first + n, port.secret, PORT) for n in range(port.width)]

    def _batches(self, offsets: Sequence[int]) -> Iterable[tuple[list[Location], list[Place]]]:
        for first in range(0, len(offsets), self._port.width):
            rows = offsets[first : first + self._port.width]
            yield self._words(first), [Place(STAGED, offset) for offset in rows]

    def _on_batches(self, kind: Kind, copying: BlockKind, most_words: int) -> Body:
        operation, words = Operation(kind, self._port.modulus), self._words()
        size = len(words) * self._design.shares * self._design.register.bytes
        given = self._shares(words[: operation.secret_planes], operand_slots(operation))

        def batch(used: int = 0) -> Body:
            back = self._copies(self._shares(result_slots(operation), words), copying, used)
            loading = [self._copies(given, copying)] if given else []
            call = self._call(operation, copying, most_words)
            return *loading, call, replace(back, advances=((PORT, size),))

        last = batch(self._used_in_last) if self._used_in_last else ()
        return repeated(
            self._passes, repeated(self._full_batches, batch(), "batches") + last, "passes"
        )

    def _call(
        self, operation: Operation, copying: BlockKind = BlockKind.UNMASKED, most_words: int = 0
    ) -> Call:
        kind = BlockKind.MODULAR if copying is BlockKind.SHARES else copying
        return Call(operation_routine(operation, self._design, kind, most_words))

    def _first(self, locations: Iterable[Location]) -> list[Place]:
        return [location.place(self._design) for location in locations]

    def _shares(
        self, sources: Sequence[Location], targets: Sequence[Location]
    ) -> list[tuple[Place, Place]]:
        return [
            (source.place(self._design, share), target.place(self._design, share))
            for share in range(self._design.shares)
            for source, target in zip(sources, targets, strict=True)
        ]

    def _copies(
        self,
        moves: Iterable[tuple[Place, Place]],
        kind: BlockKind = BlockKind.UNMASKED,
        used: int = 0,
    ) -> Block:
        builder = BlockBuilder(self._design.shares, self._design.register)
        builder.origin = Origin(None, "copy")
        builder.copy(moves, used)
        block = replace(builder.finish(), kind=kind)
        return self._blocks.setdefault((block.steps, kind), block)
