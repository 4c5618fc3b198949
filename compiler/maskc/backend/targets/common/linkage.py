"""Calling conventions, loops, calls and refills.

No register is live between blocks, so this code may use any, and a refill can clear them all. The
stack pointer never moves within a function, so a failure in a subroutine just jumps to the exit.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import combinations, count

from maskc.backend import frame as slots
from maskc.backend.code import Op
from maskc.backend.frame import Frame
from maskc.backend.listing import Item, Jump, Label, Note, Procedure, Repeat, Skip, lines, size_of
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.common.unwinding import with_cfi
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import (
    FRAME,
    RANDOM,
    REJECTED,
    TABLE,
    Call,
    Function,
    Origin,
    Place,
    Randomness,
    Routine,
    blocks_of,
)

_NEXT, _END, _REFILL = range(3)
"""The fields of `maskc_rng`."""
_TURNS = 7
"""The register for the counter of a short loop."""
_BRANCH_BYTES = 16
"""More than a test and its branch take."""


class CoreLinkage(ABC):
    """A `Linkage` for any `CoreSet`. Subclasses deal with the registers that hold shares."""

    def __init__(self, core: CoreSet, symbol: str, function: Function, frame: Frame) -> None:
        self.code_limit = core.branch_range
        self._core = core
        self._stream = function.randomness is Randomness.STREAM
        self._symbol = symbol
        self._function = function
        self._frame = frame
        self._labels = count(1)
        self._can_fail = False

    @property
    def stack_bytes(self) -> int:
        return self._core.saved_bytes + self._frame.size

    def function(self, body: list[Item]) -> Procedure:
        entry = self._shortened(self._prologue()) + self._shortened(self._refuse_aliased_inputs())
        items = [*entry, *body, *self._shortened(self._epilogue())]
        refill = self._refill() if self._stream else []
        cold = refill + self._shortened(self._failure()) if self._can_fail else []
        prefix = self._symbol.removesuffix(self._function.name)
        aliases = tuple(prefix + alias for alias in self._function.aliases)
        return Procedure(self._symbol, self._function.purpose, items, cold, True, aliases)

    def subroutine(self, routine: Routine, body: list[Item]) -> list[Item]:
        core, slot = self._core, slots.return_slot(routine.call_height)
        ops = (line for line in lines(body) if isinstance(line, Op))
        starts = (self._store(n, name) for n, names in enumerate(routine.cursors) for name in names)
        body = [*starts, *body]
        if not any(op.changes(core.lr) or op.opcode is core.call or op.opcode.polls for op in ops):
            return [*core.landing_pad, *body, Op(core.return_)]
        signed = (with_cfi(op, ".cfi_negate_ra_state") for op in core.sign)
        return [*core.landing_pad, *signed, *self._keep_return(slot), *body, self._return(slot)]

    def _keep_return(self, slot: str) -> list[Op]:
        directive = f".cfi_offset {self._core.register_names[self._core.lr]}, "
        *before, store = self._store_return(slot)
        return [*before, with_cfi(store, f"{directive}{self._frame.control(slot)}")]

    def _store_return(self, slot: str) -> list[Op]:
        return [self._store(self._core.lr, slot)]

    def if_misaligned(self, other: Procedure) -> list[Item]:
        core, aligned = self._core, self._label("aligned")
        jump = Jump(Op(core.jump, label=other.symbol), other)
        test = Op(core.test_bits, None, (0,), WORD_BYTES - 1)
        # A big-endian core would get the bytes of a word in another order.
        branch = replace(core.if_equal, syntax=f"#ifndef __ARMEB__\n{core.if_equal.syntax}\n#endif")
        return [test, Skip(Op(branch, label=aligned), [jump]), Label(aligned)]

    def call(self, call: Call, callee: Procedure) -> list[Item]:
        core = self._core
        ops: list[Op] = []
        for register, place in enumerate(call.pointers):
            if place.cursor:
                ops.append(self._load(register, place.cursor))
            base = register if place.cursor else core.sp
            if (offset := self._frame.offset(place)) or base != register:
                ops += core.add_offset(register, base, offset)
            ops[-1].origin = Origin(None, f"address of {place}")
        jump = Jump(Op(core.call, label=callee.symbol, origin=call.origin), callee)
        return [*self._protected(ops), *self._before_call(), jump]

    def loop(self, count: int, height: int, body: list[Item]) -> list[Item]:
        core, counter, top = self._core, slots.counter_slot(height), self._label("loop")
        start = self._protected([core.load_constant(0, count), self._store(0, counter)])
        turn = [self._load(0, counter), Op(core.count_down, 0, (0,), 1), self._store(0, counter)]
        body = [Label(top), *body, *self._protected(turn)]
        if (distance := size_of(body) + _BRANCH_BYTES) < core.conditional_range:
            return [*start, Repeat(count, body, [core.branch(core.if_unequal, top, 0)])]
        done = self._label("done")
        control = [core.branch(core.if_equal, done, 0), core.jump_to(top, distance)]
        return [*start, Repeat(count, body, control, leaves_early=True), Label(done)]

    def until_accepted(self, size: int, body: list[Item]) -> list[Item]:
        core, top = self._core, self._label("again")
        items = [Label(top), *body, Note("draw again if a lane has no value below the modulus")]
        items += core.add_offset(0, core.sp, self._frame.offset(Place(REJECTED, 0)))
        for offset in range(0, size, core.pointer_bytes):
            items += self._protected([Op(core.load, 1, (0,), offset)])
            items += core.comparison(core.compare_pointer, 1)
            if (distance := size_of(items) + _BRANCH_BYTES) < core.conditional_range:
                items.append(core.branch(core.if_unequal, top, 1))
            else:
                done = self._label("accepted")
                again = core.jump_to(top, distance)
                items += Skip(core.branch(core.if_equal, done, 1), [again]), Label(done)
        return items

    def reserve(self, words: int) -> list[Item]:
        self._can_fail = True
        core, enough = self._core, self._label("enough")
        ask = core.load_constant(1, words), Op(core.call, label=f"{self._symbol}.refill")
        unread = self._load(0, RANDOM), self._load(1, slots.RANDOM_END)
        items: list[Item] = [
            Note(f"{words} random word(s) must be left"),
            *self._protected([*unread, core.load_constant(2, WORD_BYTES * words)]),
            *self._compare_unread(),
            Skip(core.branch(core.if_not_less, enough, 1, 2), list(ask)),
            Label(enough),
        ]
        return self._shortened(items)

    def release(self, words: int) -> list[Item]:
        return []

    def start_polling(self, draw: Procedure) -> list[Item]:
        return []

    def _prologue(self) -> list[Item]:
        core, function = self._core, self._function
        fetched, stacked, first, second = range(core.arguments, core.arguments + 4)
        ops: list[Item] = [Note("save registers, and keep the arguments in the frame"), *core.save]
        slots_of_arguments = [
            [a.cursor, slots.start_slot(a.cursor)] if a.zeroed_bytes else [a.cursor]
            for a in function.arguments
        ]
        if self._stream:
            slots_of_arguments.append([slots.RNG])
        if len(slots_of_arguments) > core.arguments:
            ops += core.add_offset(stacked, core.sp, core.saved_bytes)
        ops += self._open_frame()
        for number, destinations in enumerate(slots_of_arguments):
            register = min(number, fetched)
            if number >= core.arguments:
                offset = core.pointer_bytes * (number - register) % core.load.reach
                if number > register and not offset:
                    ops += core.add_offset(stacked, stacked, core.load.reach)
                ops.append(Op(core.load, register, (stacked,), offset))
            ops += [self._store(register, name) for name in destinations]
        if any(FRAME in dict(block.advances) for block in blocks_of(function)):
            ops += [*core.add_offset(0, core.sp, 0), self._store(0, FRAME)]
        if self._frame.is_hardened:
            ops += self._set_zeros()
        if function.table:
            ops += [Op(core.address, 0, label=f"{self._symbol}.table"), self._store(0, TABLE)]
        if self._stream:
            rng = min(len(function.arguments), fetched)
            ops += *self._refuse_null(rng), *self._read_rng(rng, first, second)
        return ops

    def _refuse_null(self, rng: int) -> list[Item]:
        """A microcontroller can read address 0, and would mask with its table of vectors."""
        self._can_fail = True
        core, given = self._core, self._label("given")
        refusal: list[Item] = [core.jump_to(f"{self._symbol}.fail")]
        test = core.comparison(core.compare_pointer, rng)
        return [*test, Skip(core.branch(core.if_unequal, given, rng), refusal), Label(given)]

    def _refuse_aliased_inputs(self) -> list[Item]:
        """Two secret inputs that are one sharing would leak wherever they meet."""
        pairs = list(combinations(self._function.independent, 2))
        most = self._core.conditional_range // _BRANCH_BYTES
        groups = (pairs[start : start + most] for start in range(0, len(pairs), most))
        return [item for group in groups for item in self._refuse_equal(group)]

    def _refuse_equal(self, pairs: list[tuple[str, str]]) -> list[Item]:
        self._can_fail = True
        core, same, distinct = self._core, self._label("same"), self._label("distinct")
        ops: list[Op] = []
        for previous, (first, second) in zip([None, *pairs], pairs, strict=False):
            if previous:
                ops.append(core.branch(core.if_equal, same, 0, 1))
            if not previous or previous[0] != first:
                ops.append(self._load(0, first))
            ops += self._load(1, second), *core.comparison(core.compare, 0, 1)
        refusal: list[Item] = [Label(same), core.jump_to(f"{self._symbol}.fail")]
        return [
            Note("fail if two secret inputs are one object"),
            *ops,
            Skip(core.branch(core.if_unequal, distinct, 0, 1), refusal),
            Label(distinct),
        ]

    @abstractmethod
    def _set_zeros(self) -> list[Op]:
        """Zero the words of the frame from which hardened code clears the load bus."""

    @abstractmethod
    def _clear(self, size: int, is_port: bool) -> list[Item]:
        """Zero `size` bytes of the frame or of a port, from the address in register 0 on."""

    def _protected(self, ops: list[Op]) -> list[Op]:
        """Harden straight code that writes registers in which a block may have left shares."""
        return ops

    def _shortened(self, items: list[Item]) -> list[Item]:
        """Pick shorter encodings, on a core that has a choice."""
        return items

    def _before_call(self) -> list[Op]:
        return []

    def _after_interruption(self) -> list[Op]:
        """Clear what a failure within a block leaves behind, once the registers are zero."""
        return []

    def _find_saved_registers(self, register: int) -> list[Op]:
        """Point `register` at the registers that `CoreSet.save` has pushed."""
        return self._core.add_offset(register, self._core.sp, self._frame.size)

    def _lend_platform_register(self) -> list[Op]:
        if self._core.platform is None:
            return []
        register, offset = self._core.platform
        restore = Op(self._core.load, register, (register,), offset)
        restore.origin = Origin(None, "as the caller had it")
        return [*self._find_saved_registers(register), restore]

    def _open_frame(self) -> list[Op]:
        """This and `_close_frame` may use the third and fourth register after the arguments."""
        return self._move_sp(-self._frame.size)

    def _close_frame(self) -> list[Op]:
        return self._move_sp(self._frame.size)

    def _move_sp(self, distance: int) -> list[Op]:
        ops = self._core.add_offset(self._core.sp, self._core.sp, distance)
        return [with_cfi(o, f".cfi_adjust_cfa_offset {-o.opcode.adds * o.immediate}") for o in ops]

    def _zero_registers(self, registers: tuple[int, ...], leaving: bool) -> list[Op]:
        """A vector unit adds its registers; if `leaving`, only those that are not restored."""
        return [self._core.load_constant(register, 0) for register in registers]

    def _check_rng(self, following: int, end: int) -> list[Item]:
        """Vet the `next` and `end` of a `maskc_rng`, given in two registers. May change `end`."""
        return []

    def _epilogue(self) -> list[Item]:
        core, data = self._core, self._frame.data
        ops: list[Item] = []
        if self._stream:
            ops += Note("hand back the unread random words"), *self._write_rng()
        ops += [
            Note("clear the frame and the registers"),
            *self._protected([with_cfi(core.load_constant(core.status, 0), ".cfi_remember_state")]),
            Label(f"{self._symbol}.leave"),
            *self._zero_registers(core.zeroed_on_exit, leaving=True),
        ]
        if not self._stream:
            # Even with no frame to clear, some store must take the last share off the store bus.
            polls = self._function.randomness is Randomness.GENERATOR
            ops.append(self._store(1, slots.LATEST_WORD if polls else slots.RNG))
        if data:
            ops += *core.add_offset(0, core.sp, data.start), *self._clear(len(data), is_port=False)
        return [
            *ops,
            *self._close_frame(),
            *core.add_offset(0, core.status, 0),
            *core.leave[:-1],
            with_cfi(core.leave[-1], ".cfi_restore_state"),  # for the code of refills and failures
        ]

    def _refill(self) -> list[Item]:
        """The subroutine that calls `refill`. It takes the number of words in register 1."""
        core, fail = self._core, f"{self._symbol}.fail"
        return [
            Note("ask for more random words, with no share in any register"),
            Label(f"{self._symbol}.refill"),
            *core.sign,
            *self._store_return(slots.AFTER_REFILL),
            *self._write_rng(),
            Op(core.load, 3, (0,), core.pointer_bytes * _REFILL),
            *self._protected([Op(core.shift_left, core.preserved, (1,), 2)]),
            *self._zero_registers(core.zeroed_for_refill, leaving=False),
            *self._lend_platform_register(),
            *core.comparison(core.compare_pointer, 3),
            core.branch(core.if_equal, fail, 3),
            Op(core.call_register, sources=(3,)),
            *core.comparison(core.compare_int, 0),
            core.branch(core.if_unequal, fail, 0),
            Note("a refill that reports success may still have given too few"),
            self._load(2, slots.RNG),
            *self._read_rng(2, 0, 1),
            *core.add_offset(2, core.preserved, 0),
            *self._compare_unread(),
            core.branch(core.if_less, fail, 1, 2),
            self._return(slots.AFTER_REFILL),
        ]

    def _failure(self) -> list[Item]:
        core = self._core
        outputs = [argument for argument in self._function.arguments if argument.zeroed_bytes]
        ops: list[Item] = [
            Note("failure: zero the outputs, and return 1"),
            Label(f"{self._symbol}.fail"),
        ]
        if outputs or not self._stream:
            ops += self._zero_registers(core.zeroed_on_exit, leaving=True)
            ops += self._after_interruption()
        for argument in outputs:
            ops += self._protected([self._load(0, slots.start_slot(argument.cursor))])
            ops += self._clear(argument.zeroed_bytes, is_port=True)
        return [*ops, core.load_constant(core.status, 1), core.jump_to(f"{self._symbol}.leave")]

    def _repeat(self, turns: int, role: str, body: list[Item]) -> list[Item]:
        """A short loop, counted in a register."""
        core, top = self._core, self._label(role)
        body = [Label(top), *body, Op(core.count_down, _TURNS, (_TURNS,), 1)]
        loop = Repeat(turns, body, [core.branch(core.if_unequal, top, _TURNS)])
        return [*self._protected([core.load_constant(_TURNS, turns)]), loop]

    def _read_rng(self, rng: int, first: int, second: int) -> list[Item]:
        core = self._core
        return [
            Op(core.load, first, (rng,), core.pointer_bytes * _NEXT),
            Op(core.load, second, (rng,), core.pointer_bytes * _END),
            *self._check_rng(first, second),
            self._store(first, RANDOM),
            self._store(second, slots.RANDOM_END),
        ]

    def _write_rng(self) -> list[Op]:
        """Store the random cursor in the `maskc_rng`, whose address is left in register 0."""
        store = Op(self._core.store, None, (2, 0), self._core.pointer_bytes * _NEXT)
        return [*self._protected([self._load(0, slots.RNG), self._load(2, RANDOM)]), store]

    def _compare_unread(self) -> list[Op]:
        """Registers 0 to 2 hold next, end and bytes. Signed: `next` beyond `end` is too few."""
        core = self._core
        return [Op(core.subtract, 1, (1, 0)), *core.comparison(core.compare, 1, 2)]

    def _load(self, register: int, name: str) -> Op:
        return self._core.load_control(self._frame, register, name)

    def _store(self, register: int, name: str) -> Op:
        return self._core.store_control(self._frame, register, name)

    def _return(self, name: str) -> Op:
        return Op(self._core.return_from_frame, None, (self._core.sp,), self._frame.control(name))

    def _label(self, role: str) -> str:
        return f".L{self._symbol}.{role}{next(self._labels)}"
