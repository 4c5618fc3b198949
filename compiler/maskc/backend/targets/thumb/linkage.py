"""The AAPCS, loops, calls and refills, in Thumb-2.

No register is live between blocks, so this code may use any, and a refill can clear them all. The
stack pointer never moves within a function, so a failure in a subroutine just jumps to the exit.
"""

from __future__ import annotations

from itertools import count

from maskc.backend import frame as slots
from maskc.backend.code import Op, Opcode
from maskc.backend.frame import Frame
from maskc.backend.listing import Item, Jump, Label, Note, Procedure, Repeat, Skip, lines, size_of
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import LR, PC, SP, add_offset, load_constant
from maskc.ir.registers import WORD_BYTES
from maskc.ir.shares import FRAME, RANDOM, TABLE, Call, Function, Origin, cursor_place

_CALLEE_SAVED = tuple(range(4, 12))
SAVED_BYTES = WORD_BYTES * (len(_CALLEE_SAVED) + 1)
_ARGUMENT_REGISTERS = 4
_ZEROS = (1, 2, 3, 4, 5, 6, 12, LR)
"""They hold zero on the way out. All others are restored, but for the result."""
_NEXT, _END, _REFILL = 0, 4, 8
"""The fields of `maskc_rng`."""


class ThumbLinkage:
    code_limit = thumb.BRANCH_RANGE
    _address = thumb.ADDRESS
    _saved_bytes = SAVED_BYTES

    def __init__(self, symbol: str, function: Function, frame: Frame, stream: bool = True) -> None:
        """Without a `stream`, the function leaves its `maskc_rng` alone."""
        self._stream = stream
        self._symbol = symbol
        self._function = function
        self._frame = frame
        self._labels = count(1)
        self._can_fail = False

    @property
    def stack_bytes(self) -> int:
        return SAVED_BYTES + self._frame.size

    def function(self, body: list[Item]) -> Procedure:
        items = [*self._prologue(), *body, *self._epilogue()]
        refill = self._refill() if self._stream else []
        cold = [*refill, *self._failure()] if self._can_fail else []
        return Procedure(self._symbol, self._function.purpose, items, cold, True)

    def subroutine(self, body: list[Item], leaf: bool) -> list[Item]:
        ops = (line for line in lines(body) if isinstance(line, Op))
        if not any(op.result == LR or op.opcode in (thumb.BL, thumb.CALL_DRAW) for op in ops):
            return [*body, Op(thumb.BX_LR)]
        return [
            self._store(LR, slots.return_slot(leaf)),
            *body,
            self._return(slots.return_slot(leaf)),
        ]

    def call(self, call: Call, callee: Procedure) -> list[Item]:
        ops: list[Op] = []
        for register, place in enumerate(call.pointers):
            if place.cursor:
                ops.append(self._load(register, place.cursor))
            ops += add_offset(register, register if place.cursor else SP, self._frame.offset(place))
            ops[-1].origin = Origin(None, f"address of {place}")
        return [*ops, Jump(Op(thumb.BL, label=callee.symbol, origin=call.origin), callee)]

    def loop(self, count: int, height: int, body: list[Item]) -> list[Item]:
        counter, top = slots.counter_slot(height), self._label("loop")
        start = [load_constant(0, count), self._store(0, counter)]
        body = [Label(top), *body, self._load(0, counter), Op(thumb.SUBS, 0, (0,), 1)]
        body.append(self._store(0, counter))
        if size_of(body) + 8 < thumb.CONDITIONAL_RANGE:
            return [*start, Repeat(count, body, [_branch(thumb.BNE, top)])]
        done = self._label("done")
        control = [_branch(thumb.BEQ, done), _branch(thumb.B, top)]
        return [*start, Repeat(count, body, control, leaves_early=True), Label(done)]

    def reserve(self, words: int) -> list[Item]:
        self._can_fail = True
        enough = self._label("enough")
        refill: list[Item] = [load_constant(1, words), _branch(thumb.BL, f"{self._symbol}.refill")]
        return [
            Note(f"{words} random word(s) must be left"),
            self._load(0, RANDOM),
            self._load(1, slots.RANDOM_END),
            load_constant(2, WORD_BYTES * words),
            *_compare_unread(),
            Skip(_branch(thumb.BGE, enough), refill),
            Label(enough),
        ]

    def release(self, words: int) -> list[Item]:
        return []

    def start_polling(self, draw: Procedure) -> list[Item]:
        self._can_fail = True
        return [
            Note("the first word only gives the next something to be compared with"),
            Op(self._address, 0, label=f"{self._symbol}.fail + 1"),
            self._store(0, slots.ON_FAILURE),
            load_constant(0, 0),
            self._store(0, slots.LATEST_WORD),
            Jump(Op(thumb.CALL_DRAW, label=draw.symbol), draw),
        ]

    def _prologue(self) -> list[Item]:
        function = self._function
        ops: list[Item] = [
            Note("save registers, and keep the arguments in the frame"),
            *self._save_registers(),
        ]
        if len(function.arguments) + self._stream > _ARGUMENT_REGISTERS:
            ops += add_offset(5, SP, self._saved_bytes)
        ops += self._open_frame()
        names = [
            [a.cursor, *[slots.start_slot(a.cursor)] * bool(a.zeroed_bytes)]
            for a in function.arguments
        ]
        for number, destinations in enumerate([*names, *[[slots.RNG]] * self._stream]):
            register = min(number, _ARGUMENT_REGISTERS)
            if number >= _ARGUMENT_REGISTERS:
                ops.append(Op(thumb.LDR, register, (5,), WORD_BYTES * (number - register)))
            ops += [self._store(register, name) for name in destinations]
        if self._stream:
            ops += self._read_rng(min(len(names), _ARGUMENT_REGISTERS), 6, 7)
        ops += [*add_offset(0, SP, 0), self._store(0, FRAME)]
        if self._frame.is_hardened:
            ops += self._set_zeros()
        if function.table:
            ops += [Op(self._address, 0, label=f"{self._symbol}.table"), self._store(0, TABLE)]
        return ops

    def _set_zeros(self) -> list[Op]:
        return [load_constant(0, 0), self._store(0, slots.ZEROS)]

    def _save_registers(self) -> list[Op]:
        return [Op(thumb.PUSH, sources=(*_CALLEE_SAVED, LR))]

    def _open_frame(self) -> list[Op]:
        """May use r6 and r7, as may `_close_frame`."""
        return add_offset(SP, SP, -self._frame.size)

    def _close_frame(self) -> list[Op]:
        return add_offset(SP, SP, self._frame.size)

    def _clear_vectors(self, leaving: bool) -> list[Op]:
        """On the way out, those that will be restored can be left."""
        return []

    def _check_rng(self, following: int, end: int) -> list[Item]:
        """May move the end of the random words that have just been handed over."""
        return []

    def _epilogue(self) -> list[Item]:
        data = self._frame.data
        handing_back: list[Item] = [Note("hand back the unread random words"), *self._write_rng()]
        return [
            *(handing_back if self._stream else []),
            Note("clear the frame and the registers"),
            load_constant(8, 0),
            Label(f"{self._symbol}.leave"),
            *(load_constant(register, 0) for register in _ZEROS),
            *self._clear_vectors(leaving=True),
            # This or handing back takes the last share off the store bus, if no frame is cleared.
            *([] if self._stream else [self._store(1, slots.LATEST_WORD)]),
            *add_offset(0, SP, data.start),
            *self._clear(len(data)),
            *self._close_frame(),
            *add_offset(0, 8, 0),
            Op(thumb.POP, sources=(*_CALLEE_SAVED, PC)),
        ]

    def _refill(self) -> list[Item]:
        """Takes the number of words in r1."""
        fail, wanted = f"{self._symbol}.fail", 4
        return [
            Note("ask for r1 random words, with no share in any register"),
            Label(f"{self._symbol}.refill"),
            self._store(LR, slots.AFTER_REFILL),
            *self._write_rng(),
            Op(thumb.LDR, 3, (0,), _REFILL),
            Op(thumb.SHIFT["lsl"], wanted, (1,), 2),
            *(load_constant(register, 0) for register in (2, *range(5, 13))),
            *self._clear_vectors(leaving=False),
            Op(thumb.CMP_IMMEDIATE, sources=(3,)),
            _branch(thumb.BEQ, fail),
            Op(thumb.BLX, sources=(3,)),
            Op(thumb.CMP_IMMEDIATE, sources=(0,)),
            _branch(thumb.BNE, fail),
            Note("a refill that reports success may still have given too few"),
            self._load(2, slots.RNG),
            *self._read_rng(2, 0, 1),
            *add_offset(2, wanted, 0),
            *_compare_unread(),
            _branch(thumb.BLT, fail),
            self._return(slots.AFTER_REFILL),
        ]

    def _failure(self) -> list[Item]:
        ops: list[Item] = [
            Note("no randomness: zero the outputs, and return 1"),
            Label(f"{self._symbol}.fail"),
            *(load_constant(register, 0) for register in _ZEROS),
            *self._clear_vectors(leaving=True),
        ]
        for argument in self._function.arguments:
            if argument.zeroed_bytes:
                ops.append(self._load(0, slots.start_slot(argument.cursor)))
                ops += self._clear_port(argument.zeroed_bytes)
        return [*ops, load_constant(8, 1), _branch(thumb.B, f"{self._symbol}.leave")]

    def _clear_port(self, size: int) -> list[Item]:
        return self._clear(size)

    def _clear(self, size: int) -> list[Item]:
        """Zero this many bytes from r0 on."""
        turns, rest = divmod(size // WORD_BYTES, len(_ZEROS))
        stores: list[Item] = [Op(thumb.STM_R0, sources=_ZEROS) for _ in range(min(turns, 4))]
        if turns > len(stores):
            stores = self._repeat(turns, "clear", stores[:1])
        return [*stores, *(Op(thumb.STR, None, (1, 0), WORD_BYTES * word) for word in range(rest))]

    def _repeat(self, turns: int, role: str, body: list[Item]) -> list[Item]:
        """A short loop, counted in r7."""
        top = self._label(role)
        body = [Label(top), *body, Op(thumb.SUBS, 7, (7,), 1)]
        return [load_constant(7, turns), Repeat(turns, body, [_branch(thumb.BNE, top)])]

    def _read_rng(self, rng: int, first: int, second: int) -> list[Item]:
        return [
            Op(thumb.LDR, first, (rng,), _NEXT),
            Op(thumb.LDR, second, (rng,), _END),
            *self._check_rng(first, second),
            self._store(first, RANDOM),
            self._store(second, slots.RANDOM_END),
        ]

    def _write_rng(self) -> list[Op]:
        """Leaves the `maskc_rng` in r0."""
        return [self._load(0, slots.RNG), self._load(2, RANDOM), Op(thumb.STR, None, (2, 0), _NEXT)]

    def _load(self, register: int, name: str) -> Op:
        return load_control(self._frame, register, name)

    def _store(self, register: int, name: str) -> Op:
        return store_control(self._frame, register, name)

    def _return(self, name: str) -> Op:
        return Op(thumb.LDR_PC, None, (SP,), self._frame.control(name))

    def _label(self, role: str) -> str:
        return f".L{self._symbol}.{role}{next(self._labels)}"


def load_control(frame: Frame, register: int, name: str) -> Op:
    return Op(thumb.LDR, register, (SP,), frame.control(name), cursor_place(name))


def store_control(frame: Frame, register: int, name: str) -> Op:
    return Op(thumb.STR, None, (register, SP), frame.control(name), cursor_place(name))


def _compare_unread() -> list[Op]:
    """Signed, so that a `next` beyond `end` counts as too few. r0 = next, r1 = end, r2 = bytes."""
    return [Op(thumb.SUB, 1, (1, 0)), Op(thumb.CMP, sources=(1, 2))]


def _branch(opcode: Opcode, label: str) -> Op:
    return Op(opcode, label=label)
