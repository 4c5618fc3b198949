"""The values of a block while its NEON instructions are chosen."""

from __future__ import annotations

from itertools import count

from maskc.backend.code import Op, Pool, Selected
from maskc.backend.halves import HIGH, LOW, NUMBER, PAIR, cells
from maskc.backend.steps.tidy import tidied
from maskc.backend.targets.vector.instructions import D, Q, Rows, VectorOpcode, VectorSet, width
from maskc.hardware.registers import VECTOR_BYTES
from maskc.ir.shares import RANDOM, Origin, Place


class Values:
    def __init__(self, vectors: VectorSet, bits: int) -> None:
        self.vectors = vectors
        self._origin: Origin | None = None
        self._step_start = 0
        self._bits = bits
        self._code = Selected()
        self._names = count()
        self._constants: dict[tuple[int, int], int] = {}
        self._pooled: dict[int, int] = {}
        self._computed: set[int] = set()
        self._moved: dict[int, int] = {}
        """D values that are computed straight into a half of a Q value, and that half."""
        self._pairs: dict[tuple[int, int], int] = {}
        self._wide: set[int] = set()
        """The numbers of the Q values."""
        self._copies: dict[int, int] = {}
        """Copies of halves of Q values, where a half is no register of its own."""

    def new(self, bits: int = 0) -> int:
        number = next(self._names)
        if (bits or self._bits) == Q:
            self._wide.add(number)
            return number | PAIR
        return number if self.vectors.writes_halves else number | LOW

    def write(self, result: int, opcode: VectorOpcode, *sources: int, immediate: int = 0) -> int:
        if not opcode.copies:
            sources = tuple(
                self._operand(source, opcode.reads_whole_register) for source in sources
            )
        self._code.ops.append(Op(opcode, result, sources, immediate, origin=self._origin))
        self._computed.add(result)
        return result

    def compute(self, rows: Rows, *sources: int, immediate: int = 0) -> int:
        bits = width(sources[0])
        return self.write(self.new(bits), rows[bits], *sources, immediate=immediate)

    def update(self, rows: Rows, *sources: int, immediate: int = 0) -> int:
        """Compute in place: nothing else may need the first source afterwards."""
        first = self._copy(sources[0]) if self._is_bound(sources[0]) else sources[0]
        return self.write(first, rows[width(first)], first, *sources[1:], immediate=immediate)

    def _is_bound(self, operand: int) -> bool:
        """Whether it is a half of a Q value that is no register of its own."""
        is_half = operand & NUMBER in self._wide and width(operand) == D
        return is_half and not self.vectors.writes_halves

    def _operand(self, source: int, alone: bool) -> int:
        """Copy a half out if no instruction can name it, or if it must be `alone` in a register."""
        if not (self._is_bound(source) and (alone or source & HIGH)):
            return source
        if source not in self._copies:
            self._copies[source] = self._copy(source)
        return self._copies[source]

    def _copy(self, half: int) -> int:
        row = self.vectors.copy_upper if half & HIGH else self.vectors.copy
        return self.write(self.new(D), row, half)

    def draw(self, result: int, opcode: VectorOpcode, steps: tuple[int, ...]) -> int:
        place = Place(RANDOM, VECTOR_BYTES * len(self._code.draws), RANDOM)
        self._code.draws[place.offset] = steps
        self._code.ops.append(Op(opcode, result, place=place, origin=self._origin))
        return result

    def begin_step(self, origin: Origin) -> None:
        self._origin = origin
        self._step_start = len(self._code.ops)

    def label(self, steps: dict[int, int]) -> None:
        """Note which step each cell holds, on the last instruction of this step to write it."""
        for op in reversed(self._code.ops[self._step_start :]):
            written = () if op.result is None else cells(op.result)
            if written and all(cell in steps for cell in written):
                op.holds = tuple((steps.pop(cell), 0) for cell in written)

    def label_pieces(self, step: int, amount: int) -> None:
        """Label a rotation's intermediate values: each has lanes of it, perhaps half a turn off."""
        for op in self._code.ops[self._step_start :]:
            if op.result is not None and not op.holds and not op.opcode.copies:
                rotation = D - amount if op.opcode is self.vectors.rows.rotate_bytes[Q] else 0
                op.holds = ((step, rotation),) * len(cells(op.result))

    def in_memory(self, place: Place) -> int:
        self._code.in_memory[value := self.new()] = place
        return value

    def store(self, value: int, place: Place) -> None:
        row, source = self.vectors.store[self._bits], self._operand(value, alone=False)
        if place.unaligned:
            row = self.vectors.store_unaligned[self._bits, place.unaligned]
        self._code.ops.append(Op(row, None, (source,), 0, place, self._origin))

    def constant(self, constant: int, bits: int = 0) -> int:
        if (key := (constant, bits or self._bits)) not in self._constants:
            value = self._constants[key] = self.new(bits)
            if op := self.vectors.rows.load_constant(value, constant):
                self._code.constants[value] = op
            else:
                self._pooled[value] = constant
        return self._constants[key]

    def pair(self, low: int, high: int) -> int:
        """Join two D values into a Q value. Each is computed in its half, or else copied."""
        placed = self._moved.get(low, low), self._moved.get(high, high)
        if placed == (placed[0] & NUMBER | LOW, placed[0] & NUMBER | HIGH):
            return placed[0] | PAIR
        if (low, high) not in self._pairs:
            pair = self._pairs[low, high] = self.new(Q)
            if join := self.vectors.join:
                halves = (self._operand(half, alone=True) for half in (low, high))
                return self.write(pair, join, *halves)
            for value, half in ((low, pair ^ HIGH), (high, pair ^ LOW)):
                if value in self._computed and not value & PAIR and value not in self._moved:
                    self._moved[value] = half
                else:
                    self.write(half, self.vectors.copy, value)
        return self._pairs[low, high]

    def finish(self) -> Selected:
        code, moved = self._code, self._moved
        for op in code.ops:
            op.result = None if op.result is None else moved.get(op.result, op.result)
            op.sources = tuple(moved.get(source, source) for source in op.sources)
        code.ops = tidied(code.ops)
        read = {source & NUMBER for op in code.ops for source in op.sources}
        if pooled := {v: constant for v, constant in self._pooled.items() if v & NUMBER in read}:
            code.pool = Pool(tuple(pooled.values()), max(map(width, pooled)) // 8)
            code.in_memory.update(zip(pooled, code.pool.places(), strict=True))
        return code
