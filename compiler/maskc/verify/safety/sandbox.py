"""The memory and the core for a subroutine that runs alone, as if for any caller and pointers."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from maskc.hardware.registers import Register
from maskc.machine.calls.program import SingleRunCore
from maskc.machine.calls.stream import Stream
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.graph import LEFTOVER, Value
from maskc.machine.symbolic.memory import Held, Memory

ARGUMENTS = 0x1357_9B00
"""The objects that a subroutine's arguments point to lie at multiples of this address."""
RETURN_ADDRESS = "the address to return to"
RETURNED = -4
_RANDOM_BYTES = 1 << 20
_WHOLE = (1 << 32) - 1, (1 << 64) - 1


class Pointer(int):
    """An address that code may only add offsets to, so that its actual value cannot matter."""

    def __add__(self, other: int) -> Pointer:
        moved = int(self) + int(other)
        # A wider number would be split when it is stored, and come back as a plain one.
        return self._refuse() if isinstance(other, Pointer) or moved >> 32 else Pointer(moved)

    def __sub__(self, other: int) -> Pointer:
        return self._refuse() if isinstance(other, Pointer) else self + -other

    def __and__(self, other: int) -> Pointer:
        return self if other in _WHOLE else self._refuse()

    def _refuse(self, *_: object) -> NoReturn:
        raise NotModelled

    __radd__ = __add__
    __rsub__ = __rand__ = __xor__ = __rxor__ = __or__ = __ror__ = _refuse
    __lshift__ = __rshift__ = _refuse


class Callee(SingleRunCore):
    """A core whose return address is opaque, since that differs from call to call."""

    def jump_target(self, held: Held) -> int:
        return RETURNED if held is RETURN_ADDRESS else super().jump_target(held)


class Sandbox(Memory):
    """Memory with the caller's frame, where the callee may read only numbers and its own stores."""

    def __init__(
        self, outer: Memory, is_random: Callable[[int], bool], stream: Stream, register: Register
    ) -> None:
        """`is_random` tells whether a number in the caller's frame points to random words."""
        super().__init__(outer.stack_top, min(register.bytes, 8))
        stream.lay_out(self, _RANDOM_BYTES)
        self.required: dict[int, Held] = {}
        """The numbers read from the caller's frame. A summary holds only for the same ones."""
        self.cursor: int | None = None
        """The place in the frame of the pointer to the random words."""
        self._outer = outer
        self._is_random = is_random
        self._start = stream.buffer.start
        self._size = register.bytes
        self._loaded: set[int] = set()
        self._stored: set[int] = set()
        self._frame: set[int] = set()
        """The addresses in the frame that the callee has read or written."""

    @property
    def touched(self) -> range:
        return range(min(self._frame, default=0), max(self._frame, default=0) + 4)

    def has_loaded(self, address: int) -> bool:
        return not self._loaded.isdisjoint(range(address, address + self._size))

    def has_stored(self, address: int) -> bool:
        return not self._stored.isdisjoint(range(address, address + self._size))

    def frame_left(self) -> tuple[dict[int, Held], int]:
        """What the callee has written to the frame besides the cursor, and how far that moved."""
        cursor = Pointer(self._start) if self.cursor is None else self.cells[self.cursor]
        if not (isinstance(cursor, Pointer) and 0 <= int(cursor) - self._start < _RANDOM_BYTES):
            raise NotModelled
        written = (address for address in self._frame & self._stored if address != self.cursor)
        return {address: self.cells[address] for address in written}, int(cursor) - self._start

    def old(self, address: int, size: int) -> Held:
        return self.cells.get(int(address), LEFTOVER)

    def load(self, address: int, size: int, sp: int) -> Held:
        for word in self._frame_words(address, size, sp):
            if word not in self.cells:
                self._read_from_caller(word)
        if int(address) not in self._stored:
            self._loaded.add(int(address))
        return super().load(int(address), size, sp)

    def load_whole(self, address: int, bits: int) -> Value | None:
        whole = super().load_whole(int(address), bits)
        if whole is not None and not isinstance(address, Pointer):
            raise NotModelled
        return whole

    def store(self, address: int, size: int, value: Held, sp: int) -> None:
        if not self._frame_words(address, size, sp) and not isinstance(address, Pointer):
            raise NotModelled
        self._stored.update(range(int(address), int(address) + size, 4))
        super().store(int(address), size, value, sp)

    def _frame_words(self, address: int, size: int, sp: int) -> range:
        """The frame's words in an access. Only ports and random words are reached by `Pointer`s."""
        inside = sp <= address < self.stack_top
        if isinstance(address, Pointer) == (inside or address < ARGUMENTS):
            raise NotModelled
        words = range(address, address + size, 4) if inside else range(0)
        self._frame.update(words)
        return words

    def _read_from_caller(self, address: int) -> None:
        if not isinstance(value := self._outer.cells.get(address), int):
            raise NotModelled
        if self.cursor is None and self._is_random(value):
            self.cursor = address
            self.cells[address] = Pointer(self._start)
        else:
            self.cells[address] = self.required[address] = value
