"""The values of a block while its NEON instructions are chosen."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from maskc.backend.code import Op, Opcode, Pool, Selected
from maskc.backend.halves import HIGH, LOW, NUMBER, PAIR, cells
from maskc.backend.targets.neon import instructions as neon
from maskc.backend.tidy import tidied
from maskc.ir.registers import VECTOR_BYTES
from maskc.ir.shares import RANDOM, Origin, Place


class Values:
    def __init__(self, bits: int) -> None:
        self.origin: Origin | None = None
        self._bits = bits
        self._code = Selected()
        self._names = count()
        self._constants: dict[int, int] = {}
        self._pooled: dict[int, int] = {}
        self._computed: set[int] = set()
        self._moved: dict[int, int] = {}
        """Lone values that have since become a half of a pair."""
        self._pairs: dict[tuple[int, int], int] = {}

    def new(self, bits: int = 0) -> int:
        return next(self._names) | (PAIR if (bits or self._bits) == neon.Q else 0)

    def write(self, result: int, opcode: Opcode, *sources: int, immediate: int = 0) -> int:
        self._code.ops.append(Op(opcode, result, sources, immediate, origin=self.origin))
        self._computed.add(result)
        return result

    def compute(self, rows: dict[int, neon.VectorOpcode], *sources: int, immediate: int = 0) -> int:
        bits = neon.width(sources[0])
        return self.write(self.new(bits), rows[bits], *sources, immediate=immediate)

    def update(self, rows: dict[int, neon.VectorOpcode], *sources: int, immediate: int = 0) -> int:
        """In place, so nothing else may need the first source."""
        return self.write(sources[0], rows[neon.width(sources[0])], *sources, immediate=immediate)

    def draw(self, result: int, opcode: Opcode, steps: tuple[int, ...]) -> int:
        place = Place(RANDOM, VECTOR_BYTES * len(self._code.draws), RANDOM)
        self._code.draws[place.offset] = steps
        self._code.ops.append(Op(opcode, result, place=place, origin=self.origin))
        return result

    @property
    def count(self) -> int:
        """Of the instructions so far."""
        return len(self._code.ops)

    def label(self, start: int, steps: dict[int, int]) -> None:
        """Say which steps some cells are, on the last instructions since `start` to write them."""
        for op in reversed(self._code.ops[start:]):
            written = () if op.result is None else cells(op.result)
            if written and all(cell in steps for cell in written):
                op.holds = tuple((steps.pop(cell), 0) for cell in written)

    def label_pieces(self, start: int, step: int, amount: int) -> None:
        """On the way to a rotation by lanes, a value has some lanes of it or of half a turn."""
        for op in self._code.ops[start:]:
            if op.result is not None and not op.holds:
                rotation = neon.D - amount if op.opcode is neon.VEXT[neon.Q] else 0
                op.holds = ((step, rotation),) * len(cells(op.result))

    def resident(self, place: Place) -> int:
        self._code.homes[value := self.new()] = place
        return value

    def store(self, value: int, place: Place) -> None:
        self._code.ops.append(Op(neon.VST1[self._bits], None, (value,), 0, place, self.origin))

    def constant(self, constant: int) -> int:
        if constant not in self._constants:
            value = self._constants[constant] = self.new()
            if op := neon.load_constant(value, constant):
                self._code.constants[value] = op
            else:
                self._pooled[value] = constant
        return self._constants[constant]

    def pair(self, low: int, high: int) -> int:
        """A Q register of two D values. Each is computed there if it can be, and else copied."""
        placed = self._moved.get(low, low), self._moved.get(high, high)
        if placed == (placed[0] & NUMBER | LOW, placed[0] & NUMBER | HIGH):
            return placed[0] | PAIR
        if (low, high) not in self._pairs:
            pair = self._pairs[low, high] = self.new(neon.Q)
            for value, half in ((low, pair ^ HIGH), (high, pair ^ LOW)):
                if value in self._computed and not value & PAIR and value not in self._moved:
                    self._moved[value] = half
                else:
                    self.write(half, neon.COPY, value)
        return self._pairs[low, high]

    def finish(self) -> Selected:
        code, moved = self._code, self._moved
        code.ops = tidied(
            [
                replace(
                    op,
                    result=None if op.result is None else moved.get(op.result, op.result),
                    sources=tuple(moved.get(source, source) for source in op.sources),
                )
                for op in code.ops
            ]
        )
        read = {source & NUMBER for op in code.ops for source in op.sources}
        if pooled := {v: constant for v, constant in self._pooled.items() if v & NUMBER in read}:
            code.pool = Pool(tuple(pooled.values()), self._bits // 8)
            code.homes.update(zip(pooled, code.pool.places(), strict=True))
        return code
