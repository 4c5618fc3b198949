"""Check selected instructions by running them and their block on one pseudo-random memory.

They must store what the block stores. An instruction that combines values must give one of the
block's, perhaps rotated within its lanes or by whole lanes. Any other only moves the bits of one
value, and may not bring two lanes together. Two values share a register only if they are the same
step of a pair of gadgets.
"""

from __future__ import annotations

import random
from collections import defaultdict

from maskc.backend.code import Op, Selected, Unit
from maskc.backend.halves import HIGH, LOW, NUMBER, PAIR, cells, is_pair
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import RANDOM, Block, Place, ShareOp, Step, cursor_place
from maskc.logic.bits import repeated, rotate_lanes, rotate_right
from maskc.support.errors import CheckError

_HALF_BITS = 64
_POINTER = (1 << 8 * WORD_BYTES) - 1


def check_selection(block: Block, code: Selected) -> None:
    _Comparison(block, code).run()


class _Comparison:
    def __init__(self, block: Block, code: Selected) -> None:
        self._block = block
        self._code = code
        self._register = block.register
        self._random_bits = random.Random(0).getrandbits
        self._memory: dict[Place, int] = defaultdict(lambda: self._random_bits(block.register.bits))
        self._expected: dict[Place, int] = {}
        self._steps: list[int] = []
        for step in block.steps:
            self._steps.append(self._evaluate(step))
        self._wires = set(self._steps)
        self._pairs = {(self._steps[a], self._steps[b]) for a, b in block.partners.items()}
        self._cells: dict[int, int] = {}
        self._pointers = set(code.pointers.values())

    def _evaluate(self, step: Step) -> int:
        operands = [self._steps[operand] for operand in step.operands]
        if step.op is ShareOp.RANDOM:
            bits = 8 * step.value
            return repeated(self._random_bits(bits), bits, self._register.bits)
        if step.place and step.op is ShareOp.LOAD:
            return self._memory[step.place]
        if step.place:
            self._expected[step.place] = operands[0]
        return step.compute(operands, self._register)

    def run(self) -> None:
        block, code = self._block, self._code
        randoms = [index for index, step in enumerate(block.steps) if step.op is ShareOp.RANDOM]
        if sorted(index for steps in code.draws.values() for index in steps) != randoms:
            raise CheckError("the selected instructions do not draw each random word once")
        if code.pool:
            self._memory.update(zip(code.pool.places(), code.pool.constants, strict=True))
        for value, place in code.in_memory.items():
            self._write(value, self._memory[place])
        found = self._moved_cursors(code.advances)
        for op in (*code.constants.values(), *code.ops):
            if op.result is None:
                assert op.place is not None
                found[op.place] = self._read(op.sources[0])
            else:
                if not (op.holds and op.holds[0][0] in block.unshared):
                    self._check_half(op.result)
                self._write(op.result, self._draw(op) if op.place else self._compute(op))
        self._check_indices()
        polled = sum(op.opcode.polls for op in code.ops)
        drawn = (RANDOM, WORD_BYTES * (block.random_words - polled))
        expected = self._expected | self._moved_cursors((drawn, *block.advances))
        for place in (*expected, *found):
            if expected.get(place) != found.get(place):
                raise CheckError(f"the selected instructions leave another value at {place}")

    def _check_indices(self) -> None:
        addresses = {op.result for op in self._code.ops if op.opcode.indexes}
        for step in self._block.steps:
            if step.op is ShareOp.LOAD and step.operands and step.place and step.place.cursor:
                pointer = self._code.pointers[step.place.cursor]
                if pointer not in addresses or self._read(pointer) != self._steps[step.operands[0]]:
                    raise CheckError(
                        f"the selected instructions read {step.place} at another index"
                    )

    def _moved_cursors(self, advances: tuple[tuple[str, int], ...]) -> dict[Place, int]:
        places = ((cursor_place(cursor), distance) for cursor, distance in advances if distance)
        return {place: self._memory[place] + distance & _POINTER for place, distance in places}

    def _read(self, operand: int) -> int:
        return sum(self._cells[cell] << _HALF_BITS * n for n, cell in enumerate(cells(operand)))

    def _write(self, operand: int, value: int) -> None:
        parts = divmod(value, 1 << _HALF_BITS)[::-1] if is_pair(operand) else (value,)
        self._cells.update(zip(cells(operand), parts, strict=True))

    def _check_half(self, result: int) -> None:
        """The other half of a register that has not been set may still hold another share."""
        half = result & PAIR in (LOW, HIGH)
        if (
            half
            and not (self._register.packed or self._register.half)
            and result ^ PAIR not in self._cells
        ):
            raise CheckError(f"half of the value {result & NUMBER} is written beside an old one")

    def _draw(self, op: Op) -> int:
        assert op.place is not None
        steps = self._code.draws[op.place.offset]
        sizes = [self._block.steps[index].value for index in steps]
        if sum(sizes) != op.opcode.moved:
            raise CheckError("a load draws more or fewer random bytes than its gadget takes")
        parts = (self._steps[index] % 256**size for index, size in zip(steps, sizes, strict=True))
        loaded = sum(part << 8 * sizes[0] * number for number, part in enumerate(parts))
        return op.opcode.meaning(loaded) if op.opcode.meaning else loaded

    def _compute(self, op: Op) -> int:
        assert op.opcode.meaning and op.result is not None and op.opcode.unit is Unit.ALU
        value = op.opcode.meaning(*map(self._read, op.sources), op.immediate)
        if not self._pointers.isdisjoint(op.sources):
            self._pointers.add(op.result)
        elif op.opcode.copies or not op.sources:
            pass
        elif not self._is_wire(op.result, value) and not self._only_moves(op):
            where = op.origin and (op.origin.span or op.origin.role)
            raise CheckError(f"an instruction computes a value that its block does not ({where})")
        return value

    def _is_wire(self, result: int, value: int) -> bool:
        bits, lane_bits = self._register
        if is_pair(result) and self._register.half:
            return divmod(value, 1 << _HALF_BITS)[::-1] in self._pairs
        within = (rotate_lanes(value, turn, lane_bits, bits) for turn in range(lane_bits))
        by_lanes = (rotate_right(value, turn, bits) for turn in range(0, bits, lane_bits))
        return not (self._wires.isdisjoint(within) and self._wires.isdisjoint(by_lanes))

    def _only_moves(self, op: Op) -> bool:
        """Whether `op` reads one value and constants, and neither splits nor merges its lanes."""
        meaning, code = op.opcode.meaning, self._code
        pool = code.pool.label if code.pool else None
        pooled = (value for value, place in code.in_memory.items() if place.area == pool)
        constants = {value & NUMBER for value in (*code.constants, *pooled)}
        data = [source for source in op.sources if source & NUMBER not in constants]
        wide = self._register.half and any(map(is_pair, op.sources))
        if meaning is None or len(data) != 1 or wide:
            return False
        if not self._register.packed:
            return True

        def image(kept: int) -> int:
            given = (self._read(s) & kept if s in data else self._read(s) for s in op.sources)
            return meaning(*given, op.immediate)

        bits, lane_bits = self._register
        lanes = [((1 << lane_bits) - 1) << start for start in range(0, bits, lane_bits)]
        reached = [
            [n for n, lane in enumerate(lanes) if (image(m) ^ image(0)) & lane] for m in lanes
        ]
        targets = [lane for some in reached for lane in some]
        return max(map(len, reached)) <= 1 and len(set(targets)) == len(targets)
