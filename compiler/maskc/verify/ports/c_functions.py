"""Test the first release's encode and decode, which are C. They are run on numbers: no proof.

Bit i of the value in run t is bit t of i + 1, so the runs together name the place of every bit.
"""

from __future__ import annotations

import random
import struct
from contextlib import closing
from functools import reduce
from operator import xor

from maskc.ir.evaluate import pack_bits
from maskc.logic.bits import repeated
from maskc.machine.emulator.emulator import Emulator
from maskc.machine.image import Image
from maskc.machine.objections import PORTS, Objection
from maskc.machine.stored_build import StoredBuild
from maskc.support.errors import CheckError

_RANDOM_RUNS, _GUARD = 3, 32
_INSTRUCTIONS_A_BIT = 2000


def check_c_functions(build: StoredBuild, image: Image, port: str) -> None:
    options = build.options
    with closing(Emulator(image.bytes, options.target, options.extension)) as emulator:
        try:
            _PortTest(build, emulator, port).run()
        except CheckError as error:
            raise Objection(PORTS, str(error)) from None


class _PortTest:
    def __init__(self, build: StoredBuild, emulator: Emulator, name: str) -> None:
        self._build = build
        self._emulator = emulator
        self._port = build.circuit.ports[name]
        self._generator = random.Random(0)
        self._size = build.object_bytes(name)
        self._shares = build.options.shares
        self._bytes = self._port.bytes * build.options.blocks
        self._object = emulator.allocate(bytes(self._size + _GUARD))
        self._buffer = emulator.allocate(bytes(self._bytes + _GUARD))
        self._pool = emulator.allocate(bytes(2 * self._size))
        self._pointers = emulator.architecture.pointers
        self._rng = emulator.allocate(self._pointers(0, 0, 0))
        geometry = build.geometry
        self._fields = build.registers(name) * geometry.register_bits // geometry.word_bits
        """How many fields one word has: shares, or copies of a public word."""
        self._limit = _INSTRUCTIONS_A_BIT * 8 * self._size * self._shares

    def run(self) -> None:
        size = self._port.bits * self._build.options.blocks
        patterns = [[n + 1 >> run & 1 for n in range(size)] for run in range(size.bit_length())]
        patterns += [self._random_bits(size) for _ in range(_RANDOM_RUNS)]
        runs = [self._encode(bits) for bits in patterns]
        if self._port.secret and self._shares > 1:
            self._check_masks(runs)
            self._check_shortage(len(runs[0][1]))

    def _random_bits(self, size: int) -> list[int]:
        return self._generator.choices((0, 1), k=size)

    def _as_bytes(self, bits: list[int]) -> bytes:
        size = self._port.bits
        blocks = (bits[start : start + size] for start in range(0, len(bits), size))
        return b"".join(pack_bits(self._port, block) for block in blocks)

    def _symbol(self, function: str) -> str:
        symbol = f"{self._build.name}_{self._port.name}_{function}"
        if symbol not in self._emulator.symbols:
            raise CheckError(f"there is no function {symbol}")
        return symbol

    def _call(self, function: str, *arguments: int) -> int:
        symbol = self._symbol(function)
        guard = self._generator.randbytes(_GUARD)
        self._emulator.write(self._object + self._size, guard)
        result = self._emulator.call(symbol, *arguments, limit=self._limit)
        if self._emulator.read(self._object + self._size, _GUARD) != guard:
            raise CheckError(f"{symbol} writes beyond its port")
        return result

    def _stored(self) -> list[list[int]]:
        """The fields of each word of the object."""
        build, width = self._build, self._build.geometry.word_bits
        data = self._emulator.read(self._object, self._size)
        size = self._fields * width // 8
        starts = range(0, size * build.passes * build.words(self._port.name), size)
        words = (int.from_bytes(data[start : start + size], "little") for start in starts)
        ones = (1 << width) - 1
        return [[word >> n * width & ones for n in range(self._fields)] for word in words]

    def _holds(self, bits: list[int]) -> bool:
        pairs = zip(self._stored(), self._build.as_words(self._port.name, bits), strict=True)
        if self._port.secret:
            return all(reduce(xor, fields) == word for fields, word in pairs)
        return all(set(fields) == {word} for fields, word in pairs)

    def _encode(self, bits: list[int]) -> tuple[bytes, bytes]:
        """Gives the object, and the random words that were taken."""
        emulator = self._emulator
        name = self._port.name
        value = self._as_bytes(bits)
        stream = self._generator.randbytes(2 * self._size)
        emulator.write(self._pool, stream)
        emulator.write(self._rng, self._pointers(self._pool, self._pool + len(stream), 0))
        emulator.write(self._object, self._generator.randbytes(self._size))
        emulator.write(self._buffer, value)
        if self._call("encode", self._object, self._buffer, self._rng) or not self._holds(bits):
            raise CheckError(f"encode does not lay out '{name}' as the assembly takes it")
        emulator.write(self._buffer, self._generator.randbytes(len(value)))
        self._call("decode", self._buffer, self._object)
        if emulator.read(self._buffer, len(value)) != value:
            raise CheckError(f"decode does not read '{name}' as the assembly leaves it")
        following = int.from_bytes(emulator.read(self._rng, len(self._pointers(0))), "little")
        return emulator.read(self._object, self._size), stream[: max(following - self._pool, 0)]

    def _check_masks(self, runs: list[tuple[bytes, bytes]]) -> None:
        """Outside share 0, each 32 bits must be a random word of their own, in every run."""
        width, name = self._build.geometry.word_bits, self._port.name
        stored, drawn = (list(zip(*(_words(run[n]) for run in runs), strict=False)) for n in (0, 1))
        period = self._fields * width
        masked = repeated((1 << period) - (1 << width), period, max(period, 32))
        used = len(self._stored()) * period // 32
        taken: set[int] = set()
        finders: dict[int, dict[tuple[int, ...], int]] = {}
        for index, history in enumerate(stored[:used]):
            if mask := masked >> 32 * index % period & 0xFFFF_FFFF:
                if mask not in finders:
                    histories = (tuple(word & mask for word in each) for each in drawn)
                    finders[mask] = {each: number for number, each in enumerate(histories)}
                source = finders[mask].get(tuple(word & mask for word in history))
                unmasked = f"encode does not mask '{name}': a mask"
                if source is None:
                    raise CheckError(f"{unmasked} is no random word that it has taken")
                if source in taken:
                    raise CheckError(f"{unmasked} serves twice")
                taken.add(source)

    def _check_shortage(self, needed: int) -> None:
        """Encode must fail if it lacks a word and `refill` is missing, fails or gives nothing."""
        emulator, name = self._emulator, self._port.name
        for refill in (0, emulator.callback(lambda *_: 0), emulator.callback(lambda *_: 1)):
            emulator.write(self._rng, self._pointers(self._pool, self._pool + needed - 4, refill))
            failed = self._call("encode", self._object, self._buffer, self._rng)
            if not failed or any(emulator.read(self._object, self._size)):
                message = f"with too few random words, encode does not fail and zero '{name}'"
                raise CheckError(message)


def _words(data: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(data) // 4}I", data[: len(data) // 4 * 4])
