"""What a vector unit adds to the linkage: its registers, and the alignment that it needs."""

from __future__ import annotations

from dataclasses import replace

from maskc.backend import frame as slots
from maskc.backend.code import Op
from maskc.backend.frame import Frame
from maskc.backend.halves import NUMBER, PAIR
from maskc.backend.listing import Item, Label, Note, Skip
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.common.linkage import CoreLinkage
from maskc.backend.targets.common.unwinding import frame_from_slot, with_cfi
from maskc.backend.targets.vector.instructions import Q, VectorSet, width
from maskc.hardware.registers import VECTOR_BYTES, WORD_BYTES
from maskc.ir.shares import MAX_REQUEST_WORDS, RANDOM, STASH, Function, Place

CALLER_STACK = "stack pointer before alignment"
_STORES_A_TURN = 8
_ZERO = 0 | PAIR


class VectorLinkage(CoreLinkage):
    def __init__(
        self, core: CoreSet, vectors: VectorSet, symbol: str, function: Function, frame: Frame
    ) -> None:
        saved_bytes = core.saved_bytes + vectors.saved_bytes
        core = replace(core, save=core.save + vectors.save, saved_bytes=saved_bytes)
        super().__init__(core, symbol, function, frame)
        self._vectors = vectors
        self._aligns_stack = core.stack_alignment < VECTOR_BYTES

    @property
    def stack_bytes(self) -> int:
        """An upper bound: the padding that aligns the frame depends on the caller's `sp`."""
        starts = range(0, VECTOR_BYTES, self._core.stack_alignment)
        padding = max((start - self._core.saved_bytes) % VECTOR_BYTES for start in starts)
        return super().stack_bytes + padding

    def reserve(self, words: int) -> list[Item]:
        if words <= MAX_REQUEST_WORDS:
            return super().reserve(words)
        items: list[Item] = [
            Note("too many random words for one refill: collect them in the frame")
        ]
        core, stash = self._core, self._frame.offset(Place(STASH, 0))
        for done in range(0, words, MAX_REQUEST_WORDS):
            part = min(words - done, MAX_REQUEST_WORDS)
            copy = self._copy()
            items += super().reserve(part)
            items.append(self._load(1, RANDOM))
            items += core.add_offset(0, core.sp, stash + WORD_BYTES * done)
            items += self._repeat(WORD_BYTES * part // VECTOR_BYTES, "collect", copy)
            items.append(self._store(1, RANDOM))
        items += self._write_rng()
        return [*items, *core.add_offset(0, core.sp, stash), self._store(0, RANDOM)]

    def _copy(self) -> list[Item]:
        """Copy a Q register's bytes from the address in register 1 to that in register 0."""
        load = Op(self._vectors.load[Q], _ZERO, (1,), writeback=True)
        store = Op(self._vectors.store[Q], None, (_ZERO, 0), writeback=True)
        if self._frame.is_hardened:
            return [self._load_zeros(), replace(store, writeback=False), load, store]
        return [load, store]

    def release(self, words: int) -> list[Item]:
        if words <= MAX_REQUEST_WORDS:
            return []
        return [Note("back to the stream"), self._load(2, slots.RNG), *self._read_rng(2, 0, 1)]

    def _open_frame(self) -> list[Op]:
        if not self._aligns_stack:
            return super()._open_frame()
        core = self._core
        aligned, before = core.arguments + 2, core.arguments + 3
        assert core.clear_bits
        [copy] = core.add_offset(before, core.sp, 0)
        unwinding = frame_from_slot(core.sp, self._frame.control(CALLER_STACK), core.saved_bytes)
        return [
            *core.add_offset(aligned, core.sp, -self._frame.size),
            with_cfi(copy, f".cfi_def_cfa_register {before}"),
            Op(core.clear_bits, aligned, (aligned,), VECTOR_BYTES - 1),
            Op(core.move, core.sp, (aligned,)),
            with_cfi(self._store(before, CALLER_STACK), unwinding),
        ]

    def _close_frame(self) -> list[Op]:
        core, before = self._core, self._core.arguments + 3
        if not self._aligns_stack:
            return [*super()._close_frame(), *self._vectors.restore]
        unwinding = f".cfi_def_cfa {core.sp}, {core.saved_bytes}"
        back = with_cfi(Op(core.move, core.sp, (before,)), unwinding)
        return [self._load(before, CALLER_STACK), back, *self._vectors.restore]

    def _find_saved_registers(self, register: int) -> list[Op]:
        above = self._core.add_offset(register, register, self._vectors.saved_bytes)
        return [self._load(register, CALLER_STACK), *above]

    def _zero_registers(self, registers: tuple[int, ...], leaving: bool) -> list[Op]:
        vectors, ops = self._vectors, super()._zero_registers(registers, leaving)
        quads = (q for q in vectors.quads if not (leaving and q & NUMBER in vectors.restored))
        ops += (Op(vectors.rows.fill[Q], quad) for quad in quads)
        if self._frame.is_hardened:  # nothing else between blocks clears the unit's latches
            operate = Op(vectors.rows.and_[Q], _ZERO, (_ZERO, _ZERO))
            ops += operate, self._store_zeros(), self._load_zeros()
        return ops

    def _set_zeros(self) -> list[Op]:
        return [Op(self._vectors.rows.fill[Q], _ZERO), self._store_zeros()]

    def _store_zeros(self) -> Op:
        return Op(self._vectors.store[Q], None, (_ZERO, self._core.sp))

    def _load_zeros(self) -> Op:
        return Op(self._vectors.load[Q], _ZERO, (self._core.sp,))

    def _clear(self, size: int, is_port: bool) -> list[Item]:
        # A port goes by D registers, so that a failure asks no more of its alignment than success.
        zeros = self._vectors.doubles[0] if is_port else _ZERO
        row = self._vectors.store[width(zeros)]

        def stores(count: int) -> list[Item]:
            return [Op(row, None, (zeros, 0), writeback=True) for _ in range(count)]

        turns, rest = divmod(size // row.moved, _STORES_A_TURN)
        if turns <= 2:
            return stores(size // row.moved)
        return [*self._repeat(turns, "clear", stores(_STORES_A_TURN)), *stores(rest)]

    def _check_rng(self, following: int, end: int) -> list[Item]:
        """A load from a misaligned buffer may fault, so such a buffer counts as empty."""
        core, aligned = self._core, self._label("aligned")
        return [
            Op(core.test_bits, None, (following,), VECTOR_BYTES - 1),
            Skip(Op(core.if_equal, label=aligned), [Op(core.move, end, (following,))]),
            Label(aligned),
        ]
