"""The table of a pooled export, and the blocks that draw the pool and fill it."""

from __future__ import annotations

from dataclasses import replace

from maskc.hardware.registers import Register
from maskc.ir.shares import POOL, Block, BlockKind, Origin, Place, ShareOp
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.pool.builder import Mask
from maskc.security.proof.words import Word

_MASKS_A_BLOCK = 1024
_DRAWS_A_BLOCK = 256
"""One refill must give all the words of a block."""


class Table:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._places: dict[Word, Place] = {}
        self._needed: dict[Word, Mask] = {}
        """The entries and all that they are computed from, each after its operands."""

    @property
    def bytes(self) -> int:
        return self._register.bytes * len(self._places)

    @property
    def pool_words(self) -> int:
        return sum(mask.op is ShareOp.RANDOM for mask in self._needed.values())

    def place(self, mask: Mask) -> Place:
        self._need(mask)
        return self._places.setdefault(mask.word, Place(POOL, self.bytes))

    def _need(self, mask: Mask) -> None:
        if mask.word not in self._needed:
            for operand in mask.operands:
                self._need(operand)
            self._needed.setdefault(mask.word, mask)

    def blocks(self) -> list[Block]:
        """Call this last. What one block leaves for another becomes an entry too."""
        masks = [mask for mask in self._needed.values() if mask.op is not ShareOp.CONSTANT]
        size = _MASKS_A_BLOCK if self.pool_words <= _DRAWS_A_BLOCK else _DRAWS_A_BLOCK
        parts = [masks[start : start + size] for start in range(0, len(masks), size)]
        for part in parts:
            own = {mask.word for mask in part}
            for operand in (operand for mask in part for operand in mask.operands):
                if operand.word not in own and not self._is_constant(operand):
                    self.place(operand)
        return list(map(self._block, parts))

    def _is_constant(self, mask: Mask) -> bool:
        return self._needed[mask.word].op is ShareOp.CONSTANT

    def _block(self, masks: list[Mask]) -> Block:
        builder = BlockBuilder(2, self._register)
        builder.origin = Origin(None, "table of masks")
        steps: dict[Word, int] = {}

        def read(mask: Mask) -> int:
            if self._is_constant(mask):
                return builder.constant(self._needed[mask.word].value)
            return steps[mask.word] if mask.word in steps else builder.load(self._places[mask.word])

        for mask in masks:
            if mask.op is ShareOp.RANDOM:
                step = builder.random()
            else:
                step = builder.add(mask.op, *map(read, mask.operands), value=mask.value)
            steps[mask.word] = step
            if mask.word in self._places:
                builder.add(ShareOp.STORE, step, place=self._places[mask.word])
        return replace(builder.finish(), kind=BlockKind.MASKS)
