"""Check what `from_shares` or `to_shares` leaks, by abstract interpretation of its machine code.

Both ways of every branch are followed to a fixed point, so the time does not grow with the port.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from maskc.verify.machine import operands as parse
from maskc.verify.machine.core import LR, PC, SP
from maskc.verify.machine.findings import PORTS, Objection, Undecided
from maskc.verify.machine.image import Image
from maskc.verify.machine.move_state import (
    FIRST_LATCH,
    LOAD_BUS,
    RESULT_LATCH,
    SECOND_LATCH,
    STORE_BUS,
    Operand,
    State,
)
from maskc.verify.machine.move_values import OPERATIONS, SHIFTS, Kind, Known, compute, exactly
from maskc.verify.machine.operands import NotModelled

_MOST_STEPS = 50_000
_COMPARES = {"cmp": "sub", "cmn": "add", "tst": "and", "teq": "eor"}
_DATA = re.compile(rf"({'|'.join([*OPERATIONS, *_COMPARES, 'mov'])})([sw]?)")
_TRANSFER = re.compile(r"(ldr|str)([bh]?)")
_CONDITIONAL = re.compile(r"b(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)")
_ADDRESS = re.compile(r"\[(\w+)(?:, ([#\w-]+))?(?:, lsl (#\d))?\](!?)")
_SIZES = {"b": 1, "h": 2, "": 4}


class Move(NamedTuple):
    """A function that copies shares from the object at r1 to that at r0."""

    address: int
    source_unit: int
    destination_unit: int
    """The bytes of one access. A wider or misaligned one could hold two shares."""
    sums: bool
    """Whether it is meant to add the shares up, as for a public port."""


def check_move(image: Image, move: Move) -> None:
    if not move.address & 1:
        raise Undecided(PORTS, "it is ARM code, which has no model here", move.address)
    first = move.address - 1, State().phase
    states, waiting = {first: State()}, {first: None}
    for _ in range(_MOST_STEPS):
        key = min(waiting, key=lambda each: each[0])  # so an inner loop settles before what follows
        del waiting[key]
        at, state = key[0], states[key].copy()
        try:
            if (decoded := image.decode(at)) is None:
                raise NotModelled
            following = _Instruction(image, move, state, at).run(*decoded)
        except NotModelled:
            raise Undecided(PORTS, "this use of an instruction has no model here", at) from None
        except Objection as objection:
            raise type(objection)(PORTS, objection.message, at) from None
        for address in following:
            before = states.get(key := (address, state.phase))
            after = before.joined(state) if before else state
            if after != before:
                states[key], waiting[key] = after, None
        if not waiting:
            return
    raise Undecided(PORTS, "it has too many paths to follow", move.address - 1)


class _Instruction:
    def __init__(self, image: Image, move: Move, state: State, at: int) -> None:
        self._image = image
        self._move = move
        self._state = state
        self._at = at

    def run(self, size: int, mnemonic: str, text: str) -> list[int]:
        """Changes the state, and gives the addresses that may come next."""
        name, operands = mnemonic.removesuffix(".w"), parse.split(text)
        if found := _DATA.fullmatch(name):
            self._data(found[1], found[2] == "s", operands)
        elif found := _TRANSFER.fullmatch(name):
            self._transfer(found[1] == "ldr", _SIZES[found[2]], operands)
        elif name == "push":
            self._push(parse.listed(operands[0]))
        elif name == "pop":
            if target := self._pop(parse.listed(operands[0])):
                return self._return(target)
        elif name != "nop":
            return self._branch(name, operands, self._at + size)
        return [self._at + size]

    def _read(self, text: str) -> Known:
        if not parse.is_register(text):
            return exactly(parse.immediate(text))
        number = parse.register(text)
        if number == PC:
            return exactly(self._at + 4, Kind.CONSTANTS)
        return self._state.register(number)

    def _set(self, text: str, value: Known) -> None:
        if parse.register(text) == PC:
            raise NotModelled
        self._state.set_register(parse.register(text), value)

    def _data(self, name: str, sets_flags: bool, operands: list[str]) -> None:
        state, target, compares = self._state, operands[0], name in _COMPARES
        shift, _, amount = operands[-1].partition(" ")
        if (amount and shift not in SHIFTS) or operands[-1] == "rrx" or operands[-2] == "pc":
            raise NotModelled  # as a first operand, pc may be rounded down
        *_, first, second = operands[: -1 if amount else None]
        name, a, b = _COMPARES.get(name, name), self._read(first), self._read(second)
        used = (b,) if name == "mov" else (a, b)
        if (sets_flags or compares) and any(value.secret for value in used):
            raise Objection(PORTS, "it sets the flags from a share")
        self._latch_operands(name, a, b, parse.is_register(second))
        b = compute(shift, b, self._read(amount)) if amount else b
        result = b if name == "mov" else self._result(name, a, b)
        if name != "mul":  # which may have a unit of its own
            state.write(RESULT_LATCH, result)
        if sets_flags or compares:
            if result.kind is not Kind.NUMBER:
                raise Undecided(PORTS, "it sets the flags from what differs between calls")
            state.own_flags |= name in ("add", "sub")  # others keep some of the caller's
        if not compares:
            self._set(target, result)

    def _latch_operands(self, name: str, a: Known, b: Known, by_register: bool) -> None:
        state = self._state
        if name == "mul" or (name in SHIFTS and by_register):
            # The model does not say which latch takes which operand.
            for latch in (FIRST_LATCH, SECOND_LATCH):
                state.may_write(latch, max(a, b, key=lambda value: value.kind))
        elif name == "mov" or name in SHIFTS:
            state.write(SECOND_LATCH, b if name == "mov" else a)
        else:
            state.write(FIRST_LATCH, a)
            state.write(SECOND_LATCH, b)

    def _result(self, name: str, a: Known, b: Known) -> Known:
        # With XOR, a bit that was added twice would not show in the destination.
        merges = name == "orr" or (name == "eor" and self._move.sums)
        if merges and {a.kind, b.kind} == {Kind.OLD, Kind.BIT}:
            return self._state.merge(a if a.kind is Kind.BIT else b, self._move.destination_unit)
        return compute(name, a, b)

    def _transfer(self, loads: bool, size: int, operands: list[str]) -> None:
        register, text, *after = operands
        if not (found := _ADDRESS.fullmatch(text)):
            raise NotModelled
        base, index, scale = found[1], found[2] or "#0", found[3] or "#0"
        start = exactly(self._at + 4 & ~3, Kind.CONSTANTS) if base == "pc" else self._read(base)
        if start.secret or self._read(index).secret:
            raise Objection(PORTS, "an address depends on a share")
        address = compute("add", start, compute("lsl", self._read(index), self._read(scale)))
        numbers = tuple(parse.register(each) for each in (base, index) if parse.is_register(each))
        operand = Operand(text, numbers)
        if register == "pc" or (register == base and (found[4] or after)):
            raise NotModelled
        if found[4]:
            self._set(base, address)
        if loads:
            self._set(register, self._load(address, size, operand))
        else:
            self._store(address, size, operand, self._read(register))
        if after:
            self._set(base, compute("add", address, self._read(after[0])))

    def _load(self, address: Known, size: int, operand: Operand) -> Known:
        state, move = self._state, self._move
        if address.kind is Kind.STACK and size == 4:
            value = state.storage[state.frame_word(address)]
        elif address.kind is Kind.CONSTANTS and address.number is None:
            value = Known(Kind.NUMBER)
        elif address.kind is Kind.CONSTANTS and address.number is not None:
            if len(data := self._image.read(address.number, size)) < size:
                raise NotModelled
            value = exactly(int.from_bytes(data, "little"))
        elif address.kind is Kind.SOURCE:
            _require_unit(address, size, move.source_unit)
            value = Known(Kind.LOADED)
        elif address.kind is Kind.DESTINATION:
            _require_unit(address, size, move.destination_unit)
            value = state.begin_update(operand)
        else:
            raise NotModelled
        state.write(LOAD_BUS, value)
        return value

    def _store(self, address: Known, size: int, operand: Operand, value: Known) -> None:
        state = self._state
        state.write(STORE_BUS, value)
        if address.kind is Kind.STACK and size == 4:
            state.write(state.frame_word(address), value)
        elif address.kind is Kind.DESTINATION:
            _require_unit(address, size, self._move.destination_unit)
            state.store_in_destination(operand, value)
        elif address.kind in (Kind.SOURCE, Kind.CONSTANTS):
            raise Objection(PORTS, "it writes to what it may only read")
        else:
            raise NotModelled

    def _push(self, registers: list[str]) -> None:
        state = self._state
        for register in reversed(registers):
            state.set_register(SP, compute("sub", state.register(SP), exactly(4)))
            state.write(state.frame_word(state.register(SP)), self._read(register))
        for register in registers:
            state.write(STORE_BUS, self._read(register))

    def _pop(self, registers: list[str]) -> Known | None:
        """Gives what goes to pc, if anything does."""
        state = self._state
        for register in registers:
            value = state.storage[state.frame_word(state.register(SP))]
            state.write(LOAD_BUS, value)
            state.set_register(SP, compute("add", state.register(SP), exactly(4)))
            if register == "pc":
                return value
            self._set(register, value)
        return None

    def _branch(self, name: str, operands: list[str], following: int) -> list[int]:
        if name == "bx":
            return self._return(self._read(operands[0]))
        if name in ("cbz", "cbnz"):
            if (tested := self._read(operands[0])).secret:
                raise Objection(PORTS, "a branch depends on a share")
            constant = tested.kind is Kind.NUMBER
        elif name == "b":
            return [parse.immediate(operands[0])]
        elif _CONDITIONAL.fullmatch(name):
            constant = self._state.own_flags
        else:
            raise NotModelled
        if not constant:
            raise Undecided(PORTS, "a branch depends on what differs between calls")
        return [parse.immediate(operands[-1]), following]

    def _return(self, target: Known) -> list[int]:
        if target.secret:
            raise Objection(PORTS, "a branch depends on a share")
        if target != Known(Kind.CALLER, LR):
            raise Undecided(PORTS, "it jumps to other than its return address")
        self._state.leave()
        return []


def _require_unit(address: Known, size: int, unit: int) -> None:
    if size != unit or address.bits % unit:
        what = "an aligned word of the port" if unit > 1 else "one byte of the strings"
        raise Undecided(PORTS, f"an access that is not to {what} may hold two shares")
