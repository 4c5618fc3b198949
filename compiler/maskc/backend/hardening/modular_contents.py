"""The values of a block of an operation on residues. Two may meet if some view has both."""

from __future__ import annotations

from collections.abc import Collection

from maskc.backend.code import Content
from maskc.backend.hardening.contents import UNKNOWN, Contents, Known
from maskc.ir.shares import SPILL, Block, Place


class ModularContents(Contents):
    def __init__(self, block: Block, shares: int, public: Collection[str]) -> None:
        super().__init__(block, public)
        self._shares = shares
        self._made = {
            step: Content(cells=views) if share is None else Content(1 << share, 1, cells=views)
            for step, (share, views) in block.wires.items()
        }

    def is_harmless(self, old: Content, new: Content) -> bool:
        return bool(old.cells & new.cells)

    def earlier_share(self, index: int) -> Content:
        return Content(1 << index, cells=frozenset({index}))

    def half(self, content: Known, upper: bool) -> Known:
        return content

    def _of_step(self, step: int, rotation: int) -> Known:
        return self._made.get(step)

    def _temporary(self, sources: list[Content]) -> Content:
        return Content()

    def _unread(self, place: Place) -> Content:
        if place.area == SPILL:
            return UNKNOWN
        return self.earlier_share(place.offset // self._block.register.bytes % self._shares)
