"""Check the functions of ports, by running them on pseudo-random bytes: a test, not a proof.

Each must give the bytes that the port's layout says, touch nothing beyond its objects, and move no
word at an address that is not aligned. Whether encode masks is left to `maskc verify`.
"""

from __future__ import annotations

import random
from collections import defaultdict
from functools import reduce
from operator import xor
from typing import NamedTuple

from maskc.hardware.registers import WORD_BYTES
from maskc.ir.circuit import Port
from maskc.ir.shares import (
    REJECTED,
    Block,
    Body,
    Call,
    Loop,
    Place,
    ShareOp,
    ShareProgram,
    parameter,
)
from maskc.logic.bits import repeated
from maskc.options import Options
from maskc.support.errors import CheckError

_MOST_BITS = 1 << 15
"""Larger ports are left to `maskc verify`, since each bit of each share costs a step here."""


class _Pointer(NamedTuple):
    memory: dict[int, int]
    """The bytes of an object that have been set, by their addresses."""
    address: int

    def moved(self, distance: int) -> _Pointer:
        return _Pointer(self.memory, self.address + distance)


def check_ports(program: ShareProgram, options: Options) -> None:
    for port in program.words.circuit.ports.values():
        is_own = f"{port.name}_encode" in program.functions  # and not another port's alias
        if is_own and port.bits * options.blocks * options.shares <= _MOST_BITS:
            _PortTest(program, options, port).run()


class _PortTest:
    def __init__(self, program: ShareProgram, options: Options, port: Port) -> None:
        self._program = program
        self._port = port
        self._shares = options.shares
        self._random = random.Random(0)
        self._register = program.words.geometry.register
        geometry, layout = program.words.geometry, program.words.port_layouts[port.name]
        words = geometry.words_in(layout)
        self._words = words * geometry.passes(options.blocks)
        self._bytes = port.bytes * options.blocks
        self._places = {
            8 * block * port.bytes + port.byte_position(bit): (
                block // geometry.lanes * words + position // geometry.slots,
                position % geometry.slots * geometry.lanes + block % geometry.lanes,
            )
            for block in range(options.blocks)
            for bit, position in enumerate(layout)
        }
        self._field_count = options.shares if port.secret or self._register.packed else 1
        self._used_bytes = self._words * self._field_count * self._register.lane_bits // 8
        self._pointers: dict[str, _Pointer] = {}
        self._misalignment = 0

    def run(self) -> None:
        used = sum(1 << bit for bit in self._places)
        for self._misalignment in (0, 1):
            strings = [self._random_string() for _ in range(self._shares)]
            total = self._total(strings)
            given = b"".join(each.to_bytes(self._bytes, "little") for each in strings)
            held = strings if self._port.secret else [total] + [0] * (self._shares - 1)
            port = self._to_port("from_shares", given)
            fields = self._fields(port)
            expected = map(self._as_words, held if self._port.secret else [total] * len(fields))
            self._expect("from_shares", fields == list(expected))
            back = b"".join((each & used).to_bytes(self._bytes, "little") for each in held)
            self._expect("to_shares", self._from_port("to_shares", port) == back)
            port = self._to_port("encode", total.to_bytes(self._bytes, "little"))
            fields = self._fields(port)
            if self._port.secret:
                fields = [self._sum_of(fields)]
            self._expect("encode", all(field == self._as_words(total) for field in fields))
            back = (total & used).to_bytes(self._bytes, "little")
            self._expect("decode", self._from_port("decode", port) == back)
        if f"{self._port.name}_wipe" not in self._program.words.functions:
            zeros = bytes(self._register.aligned(self._used_bytes))
            self._expect("wipe", self._call("wipe", 0, b"", 0) == zeros)

    def _random_string(self) -> int:
        port = self._port
        if not port.modulus:
            return self._random.getrandbits(8 * self._bytes)
        starts = range(0, 8 * self._bytes, 8 * port.element_bytes)
        return sum(self._random.randrange(port.modulus) << start for start in starts)

    def _total(self, strings: list[int]) -> int:
        if not (modulus := self._port.modulus):
            return reduce(xor, strings)
        ones, starts = (
            (1 << self._port.width) - 1,
            range(0, 8 * self._bytes, 8 * self._port.element_bytes),
        )
        return sum(sum(each >> at & ones for each in strings) % modulus << at for at in starts)

    def _sum_of(self, fields: list[list[int]]) -> list[int]:
        if not self._port.modulus:
            return [reduce(xor, shares) for shares in zip(*fields, strict=True)]
        places = self._places.items()
        strings = [sum((f[word] >> at & 1) << bit for bit, (word, at) in places) for f in fields]
        return self._as_words(self._total(strings))

    def _expect(self, function: str, holds: bool) -> None:
        if not holds:
            raise CheckError(f"{function} does not follow the layout of '{self._port.name}'")

    def _as_words(self, string: int) -> list[int]:
        words = [0] * self._words
        for bit, (word, place) in self._places.items():
            words[word] |= (string >> bit & 1) << place
        return words

    def _fields(self, port: bytes) -> list[list[int]]:
        """The words of each share of an object, or of each copy of a public one."""
        width, count = self._register.lane_bits, self._field_count
        value = int.from_bytes(port, "little")
        return [
            [value >> (word * count + n) * width & (1 << width) - 1 for word in range(self._words)]
            for n in range(count)
        ]

    def _to_port(self, name: str, strings: bytes) -> bytes:
        """The padding at the end of an object may stay as it is."""
        port = self._call(name, 0, strings, self._misalignment)
        self._expect(
            name, self._used_bytes <= len(port) <= self._register.aligned(self._used_bytes)
        )
        return port

    def _from_port(self, name: str, port: bytes) -> bytes:
        return self._call(name, self._misalignment, port, 0)

    def _call(self, name: str, result_at: int, given: bytes, given_at: int) -> bytes:
        symbol, functions = f"{self._port.name}_{name}", self._program.functions.values()
        function = next(each for each in functions if symbol in (each.name, *each.aliases))
        result, source = (
            _Pointer({}, result_at),
            _Pointer(dict(enumerate(given, given_at)), given_at),
        )
        self._pointers = defaultdict(lambda: _Pointer({}, 0))  # for the areas of the frame
        cursors = (argument.cursor for argument in function.arguments)
        self._pointers.update(zip(cursors, (result, source), strict=False))
        try:
            self._run(function.body)
            written = bytes(result.memory[result_at + n] for n in range(len(result.memory)))
        except KeyError:
            raise CheckError(f"{function.name} reads or leaves bytes that are not set") from None
        if source.memory != dict(enumerate(given, given_at)):
            raise CheckError(f"{function.name} changes its input")
        return written

    def _run(self, body: Body) -> None:
        for statement in body:
            if isinstance(statement, Block):
                self._block(statement)
            elif isinstance(statement, Loop):
                self._run(statement.body * statement.count)
            elif isinstance(statement, Call):
                for number, place in enumerate(statement.pointers):
                    self._pointers[parameter(number)] = self._pointer(place)
                routine = statement.routine
                if routine.if_misaligned and self._pointers[parameter(0)].address % WORD_BYTES:
                    routine = routine.if_misaligned
                self._run(routine.body)
                while routine.retries and any(self._pointers[REJECTED].memory.values()):
                    self._run(routine.body)

    def _pointer(self, place: Place) -> _Pointer:
        return self._pointers[place.area].moved(place.offset)

    def _block(self, block: Block) -> None:
        values: list[int] = []
        stores: list[tuple[dict[int, int], range, int]] = []
        register = block.register
        for step in block.steps:
            value = step.compute([values[operand] for operand in step.operands], register)
            if step.op is ShareOp.RANDOM:
                value = self._random.getrandbits(register.bits)
            elif place := step.place:
                memory, start = self._pointer(place)
                size = place.unaligned or register.bytes
                if not place.unaligned and start % size:
                    raise CheckError(f"a word of '{self._port.name}' is not aligned")
                span = range(start, start + size)
                if step.op is ShareOp.STORE:
                    stores.append((memory, span, value))
                else:
                    value = int.from_bytes(bytes(memory[at] for at in span), "little")
                    value = repeated(value, 8 * size, register.bits) if register.vector else value
            values.append(value)
        for memory, span, value in stores:
            memory.update(zip(span, value.to_bytes(register.bytes, "little"), strict=False))
        for cursor, distance in block.advances:
            self._pointers[cursor] = self._pointers[cursor].moved(distance)
