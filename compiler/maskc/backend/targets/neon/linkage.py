"""What NEON adds to the Thumb-2 linkage: its registers, alignment, and position independence."""

from __future__ import annotations

from dataclasses import replace

from maskc.backend import frame as slots
from maskc.backend.code import Op
from maskc.backend.listing import Item, Label, Note, Skip
from maskc.backend.targets.neon import instructions as neon
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import SP, add_offset
from maskc.backend.targets.thumb.linkage import SAVED_BYTES, ThumbLinkage
from maskc.ir.registers import VECTOR_BYTES, WORD_BYTES
from maskc.ir.shares import MAX_REQUEST_WORDS, RANDOM, STASH, Place

CALLER_STACK = "stack pointer before alignment"
_SAVED_BYTES = SAVED_BYTES + 8 * len(neon.CALLEE_SAVED)
_STORES_A_TURN = 8
_ZERO = neon.QUADS[0]


class NeonLinkage(ThumbLinkage):
    _address = thumb.RELATIVE_ADDRESS
    _saved_bytes = _SAVED_BYTES

    @property
    def stack_bytes(self) -> int:
        """At most: it is 4 less if the caller's stack pointer is an odd multiple of 8."""
        return _SAVED_BYTES + -_SAVED_BYTES % VECTOR_BYTES + self._frame.size

    def reserve(self, words: int) -> list[Item]:
        if words <= MAX_REQUEST_WORDS:
            return super().reserve(words)
        items: list[Item] = [
            Note("too many random words for one refill: collect them in the frame")
        ]
        stash = self._frame.offset(Place(STASH, 0))
        for done in range(0, words, MAX_REQUEST_WORDS):
            part = min(words - done, MAX_REQUEST_WORDS)
            copy = self._copy()
            items += super().reserve(part)
            items += [self._load(1, RANDOM), *add_offset(0, SP, stash + WORD_BYTES * done)]
            items += self._repeat(WORD_BYTES * part // VECTOR_BYTES, "collect", copy)
            items.append(self._store(1, RANDOM))
        return [*items, *self._write_rng(), *add_offset(0, SP, stash), self._store(0, RANDOM)]

    def _copy(self) -> list[Item]:
        """From r1 to r0."""
        load = Op(neon.VLD1[neon.Q], _ZERO, (1,), writeback=True)
        store = Op(neon.VST1[neon.Q], None, (_ZERO, 0), writeback=True)
        clears = [replace(load, sources=(SP,), writeback=False), replace(store, writeback=False)]
        return [*(clears if self._frame.is_hardened else ()), load, store]

    def release(self, words: int) -> list[Item]:
        if words <= MAX_REQUEST_WORDS:
            return []
        return [Note("back to the stream"), self._load(2, slots.RNG), *self._read_rng(2, 0, 1)]

    def _save_registers(self) -> list[Op]:
        return [*super()._save_registers(), Op(neon.VPUSH)]

    def _open_frame(self) -> list[Op]:
        return [
            *add_offset(6, SP, -self._frame.size),
            *add_offset(7, SP, 0),
            Op(thumb.WITH_IMMEDIATE["bic"], 6, (6,), VECTOR_BYTES - 1),
            Op(thumb.MOV, SP, (6,)),
            self._store(7, CALLER_STACK),
        ]

    def _close_frame(self) -> list[Op]:
        return [self._load(7, CALLER_STACK), Op(thumb.MOV, SP, (7,)), Op(neon.VPOP)]

    def _clear_vectors(self, leaving: bool) -> list[Op]:
        restored = neon.QUADS[4:8] if leaving else ()
        ops = [Op(neon.VMOV_BYTE[neon.Q], quad) for quad in neon.QUADS if quad not in restored]
        return ops + self._clear_latches()

    def _set_zeros(self) -> list[Op]:
        return [Op(neon.VMOV_BYTE[neon.Q], _ZERO), Op(neon.VST1[neon.Q], None, (_ZERO, SP))]

    def _clear_latches(self) -> list[Op]:
        """Of the vector unit, which no other code around the blocks passes through."""
        ops = [Op(neon.VAND[neon.Q], _ZERO, (_ZERO, _ZERO)), *self._set_zeros()[1:]]
        return [*ops, Op(neon.VLD1[neon.Q], _ZERO, (SP,))] if self._frame.is_hardened else []

    def _clear_port(self, size: int) -> list[Item]:
        """By D registers, so that a failure asks no more of a port's alignment than a success."""
        return self._zero(size, neon.DOUBLES[0])

    def _clear(self, size: int) -> list[Item]:
        return self._zero(size, _ZERO)

    def _zero(self, size: int, zeros: int) -> list[Item]:
        row = neon.VST1[neon.width(zeros)]

        def stores(count: int) -> list[Item]:
            return [Op(row, None, (zeros, 0), writeback=True) for _ in range(count)]

        turns, rest = divmod(size // row.moved, _STORES_A_TURN)
        if turns <= 2:
            return stores(size // row.moved)
        return [*self._repeat(turns, "clear", stores(_STORES_A_TURN)), *stores(rest)]

    def _check_rng(self, following: int, end: int) -> list[Item]:
        """A load from a misaligned buffer would fault, so such a buffer counts as empty."""
        aligned = self._label("aligned")
        return [
            Op(thumb.TST_IMMEDIATE, None, (following,), VECTOR_BYTES - 1),
            Skip(Op(thumb.BEQ, label=aligned), [Op(thumb.MOV, end, (following,))]),
            Label(aligned),
        ]
