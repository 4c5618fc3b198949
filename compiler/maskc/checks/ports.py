"""Check the functions of ports, by running them on pseudo-random bytes: a test, not a proof.

Each must give the bytes that the port's layout says, and touch nothing beyond its objects.
"""

from __future__ import annotations

import random
from collections import defaultdict
from functools import reduce
from operator import xor

from maskc.ir.circuit import Port
from maskc.ir.shares import Block, Body, Call, Loop, ShareOp, ShareProgram, parameter
from maskc.logic.bits import repeated
from maskc.options import Options
from maskc.support.errors import CheckError

_MOST_BITS = 1 << 15
"""Larger ports are left to `maskc verify`, since each bit of each share costs a step here."""

_Pointer = tuple[dict[int, int], int]
"""The bytes of an object, and an offset into it."""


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
        self._pointers: dict[str, _Pointer] = {}
        self._misaligned = False

    def run(self) -> None:
        used = sum(1 << bit for bit in self._places)
        for self._misaligned in (False, True):
            strings = [self._random.getrandbits(8 * self._bytes) for _ in range(self._shares)]
            total = reduce(xor, strings)
            given = b"".join(each.to_bytes(self._bytes, "little") for each in strings)
            held = strings if self._port.secret else [total] + [0] * (self._shares - 1)
            port = self._call("from_shares", given)
            fields = self._fields(port)
            expected = map(self._as_words, held if self._port.secret else [total] * len(fields))
            self._expect("from_shares", fields == list(expected))
            back = b"".join((each & used).to_bytes(self._bytes, "little") for each in held)
            self._expect("to_shares", self._call("to_shares", port) == back)
            port = self._call("encode", total.to_bytes(self._bytes, "little"))
            fields = self._fields(port)
            if self._port.secret:
                fields = [[reduce(xor, shares) for shares in zip(*fields, strict=True)]]
            self._expect("encode", all(field == self._as_words(total) for field in fields))
            back = (total & used).to_bytes(self._bytes, "little")
            self._expect("decode", self._call("decode", port) == back)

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
        width, value = self._register.lane_bits, int.from_bytes(port, "little")
        count = self._shares if self._port.secret or self._register.packed else 1
        return [
            [value >> (word * count + n) * width & (1 << width) - 1 for word in range(self._words)]
            for n in range(count)
        ]

    def _call(self, name: str, given: bytes) -> bytes:
        function = self._program.functions[f"{self._port.name}_{name}"]
        result: dict[int, int] = {}
        objects = result, dict(enumerate(given))
        self._pointers = defaultdict(lambda: ({}, 0))  # for the areas of the frame
        for argument, memory in zip(function.arguments, objects, strict=True):
            self._pointers[argument.cursor] = memory, 0
        try:
            self._run(function.body)
            return bytes(result[offset] for offset in range(len(result)))
        except KeyError:
            raise CheckError(f"{function.name} reads or leaves bytes that are not set") from None

    def _run(self, body: Body) -> None:
        for statement in body:
            if isinstance(statement, Block):
                self._block(statement)
            elif isinstance(statement, Loop):
                self._run(statement.body * statement.count)
            elif isinstance(statement, Call):
                for number, place in enumerate(statement.pointers):
                    memory, start = self._pointers[place.area]
                    self._pointers[parameter(number)] = memory, start + place.offset
                other = statement.routine.if_misaligned
                self._run((other if other and self._misaligned else statement.routine).body)

    def _block(self, block: Block) -> None:
        values: list[int] = []
        stores: list[tuple[dict[int, int], range, int]] = []
        register = block.register
        for step in block.steps:
            value = step.compute([values[operand] for operand in step.operands], register)
            if step.op is ShareOp.RANDOM:
                value = self._random.getrandbits(register.bits)
            elif place := step.place:
                memory, start = self._pointers[place.area]
                size = place.unaligned or register.bytes
                span = range(start + place.offset, start + place.offset + size)
                if step.op is ShareOp.STORE:
                    stores.append((memory, span, value))
                else:
                    value = int.from_bytes(bytes(memory[at] for at in span), "little")
                    value = repeated(value, 8 * size, register.bits) if register.vector else value
            values.append(value)
        for memory, span, value in stores:
            memory.update(zip(span, value.to_bytes(register.bytes, "little"), strict=False))
        for cursor, distance in block.advances:
            memory, start = self._pointers[cursor]
            self._pointers[cursor] = memory, start + distance
