"""What a scheduler has to know of spilled code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from maskc.backend.code import Spilled, Unit
from maskc.backend.halves import NUMBER, PAIR, cells, room
from maskc.ir.shares import RANDOM


class Dependences:
    """What must come before what, and which values each instruction touches."""

    def __init__(self, block: Spilled) -> None:
        self.block = block
        self.followers: list[list[int]] = [[] for _ in block.ops]
        self.waits_for = [0] * len(block.ops)
        self.values: list[dict[int, int]] = []
        """For each instruction: its values, and the number of cells that each takes."""
        writer: dict[Hashable, int] = {}
        readers: dict[Hashable, list[int]] = defaultdict(list)
        for index, op in enumerate(block.ops):
            results = () if op.result is None else (op.result,)
            self.values.append({v & NUMBER: room(v) for v in (*op.sources, *results)})
            read: list[Hashable] = [cell for source in op.sources for cell in cells(source)]
            read += [op.sources[n] ^ PAIR for n in op.opcode.whole_sources if op.sources[n] & PAIR]
            written: list[Hashable] = [cell for result in results for cell in cells(result)]
            if op.opcode.two_address:
                written.append(op.sources[0])
            if op.place and op.place.area != RANDOM:
                (written if op.opcode.unit is Unit.STORE else read).append(op.place.cell)
            if op.opcode.polls:  # it may fail, so it keeps its place among the writes of ports
                written.append(RANDOM)
            elif op.writes_through_pointer:
                read.append(RANDOM)
            before = {writer[thing] for thing in (*read, *written) if thing in writer}
            before.update(reader for thing in written for reader in readers.pop(thing, ()))
            for thing in read:
                readers[thing].append(index)
            writer.update(dict.fromkeys(written, index))
            self.waits_for[index] = len(before)
            for earlier in before:
                self.followers[earlier].append(index)
