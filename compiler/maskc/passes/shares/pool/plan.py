"""Settle the mask of each slot of the frame, and make the blocks of an export under those.

A block is compiled once, so all that may have written a slot before it reads it must leave the same
mask there. The blocks that run most choose first, and keep the masks that their words have anyway.
The others add a correction.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from networkx.utils import UnionFind

from maskc.hardware.registers import Register
from maskc.ir.shares import POOL, PUBLIC, STATE, Block, ShareOp, port_cursor
from maskc.ir.words import WordFunction
from maskc.passes.shares.frame_slots import Location, Task
from maskc.passes.shares.pool.builder import Mask, Masks
from maskc.passes.shares.pool.lowering import Lowering, Piece, Pool
from maskc.passes.shares.pool.table import Table
from maskc.passes.shares.pool.wires import Choice
from maskc.passes.shares.stages import Staging
from maskc.security.proof.steps import Symbols

_FEWEST_WORDS, _ENOUGH_WORDS, _MOST_WORDS = 3, 8, 64
"""With `_ENOUGH_WORDS`, two masks are rarely equal. Beyond that, each slot gets a word."""
_CHOICES = [Choice(seed, recycles=seed % 2 == 1) for seed in range(1, 7)]
_A_WORD = 24
_Access = tuple[Piece, Location, bool]
"""A slot, as a piece reads or writes it."""


class PooledExport:
    def __init__(
        self,
        function: WordFunction,
        tasks: Sequence[Task],
        stagings: dict[Task, Staging],
        register: Register,
        passes: int,
    ) -> None:
        """`tasks` has every run of one pass, in order."""
        pieces = {t: [Piece(t, own, stage) for stage in own.stages] for t, own in stagings.items()}
        self._links: UnionFind[_Access] = UnionFind()
        self._link((piece for task in tasks for piece in pieces[task]), passes)
        every = [piece for own in pieces.values() for piece in own]
        slots = {slot for piece in every for slot in _slots(piece.writes)}
        self._slots = sorted(slots, key=lambda slot: (slot.area != STATE, slot.number))
        products = sum(piece.runs * piece.products for piece in every)
        size = max(_FEWEST_WORDS, min(_ENOUGH_WORDS, products.bit_length()))
        size = max(size, min(_MOST_WORDS, len(slots)))
        inputs = {port_cursor(port, True): port_cursor(port, False) for port in function.inputs}
        self._pool = Pool(register, size, size, inputs)
        self._plain = Masks(Symbols(register.bits))
        self._settled: dict[_Access, Mask] = {}
        table = Table(register)
        blocks = {
            piece: self._settle(piece).builder.finish(table.place)
            for piece in sorted(every, key=lambda piece: -piece.runs)
        }
        self.bodies = {task: tuple(blocks[piece] for piece in own) for task, own in pieces.items()}
        self.opening: list[Block] = table.blocks()
        self.areas = {STATE: 0, PUBLIC: 0, POOL: table.bytes}
        for step in (step for block in blocks.values() for step in block.steps):
            if step.op is ShareOp.STORE and step.place and step.place.cursor is None:
                end = step.place.offset + register.bytes
                self.areas[step.place.area] = max(self.areas.get(step.place.area, 0), end)

    def _link(self, runs: Iterable[Piece], passes: int) -> None:
        writers: dict[Location, Piece] = {}
        for piece in runs:
            piece.runs += passes
            for slot in _slots(piece.reads.items()):
                self._links.union((piece, slot, False), (writers[slot], slot, True))
            writers.update(dict.fromkeys(_slots(piece.writes), piece))

    def _settle(self, piece: Piece) -> Lowering:
        attempts = []
        for lowering in self._attempts(piece):
            attempts.append(lowering)
            if not lowering.wires.corrections:
                break
        best = min(
            attempts, key=lambda each: each.builder.cost(piece.runs) + _A_WORD * each.wires.grown
        )
        for masks, writes in ((best.given, False), (best.left, True)):
            self._settled.update((self._links[piece, s, writes], m) for s, m in masks.items())
        self._pool.grown, self._pool.given_out = best.wires.grown, best.given_out
        return best

    def _attempts(self, piece: Piece) -> Iterator[Lowering]:
        reads = {slot: self._links[piece, slot, False] for slot in _slots(piece.reads.items())}
        writes = {slot: self._links[piece, slot, True] for slot in _slots(piece.writes)}
        given = {slot: self._mask(link) for slot, link in reads.items()}
        plain = {slot: self._mask(link) for slot, link in writes.items()}
        yield Lowering(piece, self._pool, given, plain, Choice())
        fixed = {slot: plain[slot] for slot, link in writes.items() if link in self._settled}
        looped = [s for s, link in writes.items() if reads.get(s) == link and s not in fixed]
        if piece.products > self._pool.size:  # such masks rarely come to rest
            fixed |= {slot: plain[slot] for slot in looped}
            looped = []
        is_open = piece.products or len(fixed) < len(writes)
        choices = _CHOICES if piece.products else [Choice()]
        for choice in choices if is_open and piece.runs > 1 else ():
            lowering = Lowering(piece, self._pool, given, fixed, choice)
            # An AND sets a mask anew, so those that a loop hands to itself may come to rest.
            for is_last in (False, True) if looped else ():
                own = {slot: lowering.left[slot] for slot in looped}
                wanted = fixed | own if is_last else fixed
                lowering = Lowering(piece, self._pool, given | own, wanted, choice)
            yield lowering

    def _mask(self, link: _Access) -> Mask:
        """The mask that is settled for a slot, or else a word of its own if there are enough."""
        if link in self._settled:
            return self._settled[link]
        size = self._pool.size
        turn, number = divmod(self._slots.index(link[1]), size)
        others = [(number + 1 + turn % (size - 1)) % size] if turn else []
        return self._plain.of_pool(number, *others)


def _slots(accesses: Iterable[tuple[int, Location]]) -> list[Location]:
    return [location for _, location in accesses if location.shared and location.cursor is None]
