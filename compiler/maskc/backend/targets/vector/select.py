"""Choose NEON instructions for a block.

Every value computed is a step of the block, or bits of one that are on their way to another place.
The two gadgets of a pair run as one, on the Q register whose halves are their D registers.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from maskc.backend.code import Selected
from maskc.backend.halves import cells
from maskc.backend.targets.vector.instructions import D, Q, VectorSet
from maskc.backend.targets.vector.moves import Mover, Shift, as_shift
from maskc.backend.targets.vector.values import Values
from maskc.hardware.multipliers import LOW_NIBBLES, REVERSAL, Multiplier, nibble_table
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import RANDOM, Block, BlockKind, ShareOp, Step
from maskc.logic.bits import rotate_lanes

_ROTATIONS = (ShareOp.ROTATE, ShareOp.TURN)
_LOGIC = (ShareOp.XOR, ShareOp.AND)
_REVERSING_LOOKUPS = [(ShareOp.LOOKUP, nibble_table(REVERSAL[n : n + 4])) for n in (0, 4)]


class _Term(NamedTuple):
    """A step seen as another step, masked and then rotated. The rotation may be by 0."""

    source: int
    mask: int
    amount: int
    element: int


def select(
    vectors: VectorSet, mover: type[Mover], block: Block, arguments: int, harden: str = "none"
) -> Selected:
    # Where a register must be cleared before each write, nothing may change in place.
    is_opaque = harden != "none" and block.kind is BlockKind.OPAQUE
    in_place = harden != "precharge" and not is_opaque
    code = _Selector(vectors, mover, block, in_place).run()
    code.parameters, code.advances = arguments, block.advances
    if block.random_words:
        code.advances = (RANDOM, WORD_BYTES * block.random_words), *block.advances
    return code


class _Selector:
    def __init__(
        self, vectors: VectorSet, mover: type[Mover], block: Block, in_place: bool
    ) -> None:
        self._vectors = vectors
        self._rows = vectors.rows
        self._in_place = in_place
        self._block = block
        self._steps = block.steps
        self._register = block.register
        self._values = Values(vectors, block.register.bits)
        self._mover = mover(self._values, block.register, in_place)
        self._multiplies = any(step.op is ShareOp.MULTIPLY for step in block.steps)
        """The verifier accepts an operand of two values' halves only in builds that multiply."""
        self._made: dict[int, int] = {}
        self._uses = Counter(operand for step in block.steps for operand in step.operands)
        self._possible = block.possible_bits()

    def run(self) -> Selected:
        values = self._values
        in_gadgets = {index for use in self._block.gadgets for index in use.steps}
        for index, step in enumerate(self._steps):
            values.begin_step(step.origin)
            if index in self._block.partners:
                both = index, self._block.partners[index]
                self._made.update(zip(both, self._paired(*both), strict=True))
                values.label({self._made[each]: each for each in both})
            elif step.op is ShareOp.STORE and step.place:
                values.store(self._value(step.operands[0]), step.place)
            elif step.op is not ShareOp.CONSTANT and index not in self._made:
                self._made[index] = self._unpaired(index, step)
                values.label(dict.fromkeys(cells(self._made[index]), index))
                if step.op is ShareOp.ROTATE and index in in_gadgets:
                    values.label_pieces(index, step.value)
        return values.finish()

    def _element(self, step: Step) -> int:
        return self._register.lane_bits if step.op is ShareOp.TURN else self._register.bits

    def _value(self, index: int) -> int:
        known = self._block.constant_at(index)
        return self._made[index] if known is None else self._values.constant(known)

    def _paired(self, low: int, high: int) -> tuple[int, ...]:
        step, values = self._steps[low], self._values
        if step.op is ShareOp.RANDOM:
            return self._paired_randoms((low, high), step.value)
        sides = zip(step.operands, self._steps[high].operands, strict=True)
        sources = [values.pair(self._value(a), self._value(b)) for a, b in sides]
        if step.op is ShareOp.ROTATE:
            return cells(self._mover.rotate_halves(sources[0], step.value))
        rows = self._rows.xor if step.op is ShareOp.XOR else self._rows.and_
        return cells(values.compute(rows, *sources))

    def _paired_randoms(self, steps: tuple[int, int], size: int) -> tuple[int, ...]:
        values, vectors = self._values, self._vectors
        if size == self._register.bytes:
            return cells(values.draw(values.new(Q), vectors.load[Q], steps))
        halves = cells(values.new(Q)) if vectors.writes_halves else (values.new(), values.new())
        for half, index in zip(halves, steps, strict=True):
            values.draw(half, vectors.load_repeated[D, size], (index,))
        return halves

    def _unpaired(self, index: int, step: Step) -> int:
        unshared = index in self._block.unshared
        match step.op:
            case ShareOp.LOAD:
                assert step.place is not None
                return self._values.in_memory(step.place)
            case ShareOp.RANDOM:
                return self._random(index, step.value)
            case ShareOp.SHUFFLE:
                return self._mover.shuffle(self._value(step.operands[0]), step.value, unshared)
            case ShareOp.LOOKUP:
                return self._mover.look_up(self._value(step.operands[0]), step.value, unshared)
            case ShareOp.MULTIPLY:
                return self._multiply(Multiplier(step.value), *map(self._value, step.operands))
            case ShareOp.AND:
                return self._and(*step.operands)
            case ShareOp.DECLASSIFY:
                return self._values.compute(self._rows.and_, *2 * [self._value(step.operands[0])])
            case ShareOp.XOR:
                return self._xor(*step.operands)
        element, shifted = self._element(step), self._shifted(index)
        if shifted and not self._mover.moves_bytes(step.value, element):
            return self._mover.shift(self._value(shifted[0]), shifted[1])
        return self._mover.rotate(self._value(step.operands[0]), step.value, element)

    def _multiply(self, multiplier: Multiplier, *factors: int) -> int:
        if multiplier is Multiplier.BYTES:
            return self._values.compute(self._rows.multiply, *factors)
        row = self._vectors.products[multiplier]
        if not row.reads_whole_register:
            factors = tuple(cells(factor)[multiplier.half] for factor in factors)
        return self._values.write(self._values.new(), row, *factors)

    def _random(self, index: int, size: int) -> int:
        values, bits = self._values, self._register.bits
        result = values.new()
        if (bits, size) in self._vectors.load_repeated:
            return values.draw(result, self._vectors.load_repeated[bits, size], (index,))
        if 8 * size == bits:
            return values.draw(result, self._vectors.load[bits], (index,))
        low, high = cells(result)
        values.write(high, self._vectors.copy, values.draw(low, self._vectors.load[D], (index,)))
        return result

    def _and(self, left: int, right: int) -> int:
        for kept, other in ((left, right), (right, left)):
            op, operands = self._steps[other].op, self._steps[other].operands
            if op is ShareOp.XOR and self._block.constant_at(operands[1]) == self._register.ones:
                sources = self._value(kept), self._value(operands[0])
                return self._values.compute(self._rows.and_not, *sources)
        return self._values.compute(self._rows.and_, self._value(left), self._value(right))

    def _xor(self, left: int, right: int) -> int:
        if self._block.constant_at(right) == self._register.ones:
            return self._values.compute(self._rows.invert, self._value(left))
        patterns: list[Callable[[int, int], int | None]] = [self._halves, self._reversal]
        if self._in_place and not self._possible[left] & self._possible[right]:
            patterns += self._blend, self._insert
        for pattern in patterns:
            for first, second in ((left, right), (right, left)):
                if (value := pattern(first, second)) is not None:
                    return value
        return self._values.compute(self._rows.xor, self._value(left), self._value(right))

    def _halves(self, low: int, high: int) -> int | None:
        """For the XOR of two shuffles that each fill one half, write the halves and skip it."""
        first, second, ones = self._steps[low], self._steps[high], (1 << D) - 1
        if not self._multiplies or {first.op, second.op} != {ShareOp.SHUFFLE}:
            return None
        if (first.value >> D, second.value & ones) != (ones, ones):
            return None
        origins = self._value(first.operands[0]), self._value(second.operands[0])
        return self._mover.from_halves(origins, first.value & second.value, unshared=False)

    def _reversal(self, low: int, high: int) -> int | None:
        """Select `rbit` for two lookups of nibbles that together reverse the bits of each byte."""
        row, first, second = self._vectors.reverse_bits, self._steps[low], self._steps[high]
        if not row or [(step.op, step.value) for step in (first, second)] != _REVERSING_LOOKUPS:
            return None
        nibbles, upper = first.operands[0], self._shifted(second.operands[0])
        source = self._steps[nibbles].operands[0] if self._mask_of(nibbles) == LOW_NIBBLES else None
        if source is None or upper != (source, Shift(8, 4, True, LOW_NIBBLES << 4)):
            return None
        return self._values.write(self._values.new(), row, self._value(source))

    def _mask_of(self, index: int) -> int | None:
        step = self._steps[index]
        return self._block.constant_at(step.operands[1]) if step.op is ShareOp.AND else None

    def _shifted(self, index: int) -> tuple[int, Shift] | None:
        """A rotation as a source step and a shift, skipping any mask that the shift implies."""
        step = self._steps[index]
        if step.op not in _ROTATIONS:
            return None
        source, bits = step.operands[0], self._register.bits
        if not (shift := as_shift(self._possible[source], step.value, self._element(step), bits)):
            return None
        needless = self._mask_of(source) == shift.survivors
        return self._steps[source].operands[0] if needless else source, shift

    def _term(self, index: int) -> _Term | None:
        """A step as a `_Term`, if it has one user and its rotation keeps bits in their lanes."""
        step, amount, element = self._steps[index], 0, self._register.lane_bits
        if step.op in _ROTATIONS and self._element(step) == element and self._uses[index] == 1:
            index, amount = step.operands[0], step.value
        if (mask := self._mask_of(index)) is None or self._uses[index] > 1:
            return None
        return _Term(self._steps[index].operands[0], mask, amount, element)

    def _blend(self, first: int, second: int) -> int | None:
        """Select one blend for the XOR of two masked terms that together fill the register."""
        old, new = self._term(first), self._term(second)
        if not (old and new and old.amount):
            return None
        bits = self._register.bits
        masks = [rotate_lanes(term.mask, term.amount, term.element, bits) for term in (old, new)]
        shifts = [as_shift(term.mask, term.amount, term.element, bits) for term in (old, new)]
        unmasked = any(s and s.survivors == t.mask for s, t in zip(shifts, (old, new), strict=True))
        if masks[0] ^ masks[1] != self._register.ones or unmasked:
            return None
        moved = []
        for term, shift in zip((old, new), shifts, strict=True):
            value = self._value(term.source)
            if term.amount and shift and not self._mover.moves_bytes(term.amount, term.element):
                value = self._mover.shift(value, shift)
            elif term.amount:
                value = self._mover.rotate(value, term.amount, term.element)
            moved.append(value)
        return self._values.update(self._rows.blend, *moved, self._values.constant(masks[1]))

    def _insert(self, first: int, second: int) -> int | None:
        """Select a shift-and-insert of the second step into bits that the first leaves empty."""
        shifted = self._shifted(second)
        own = self._steps[first].op in (*_LOGIC, *_ROTATIONS) and self._uses[first] == 1
        if not (shifted and own and self._uses[second] == 1):
            return None
        source, (element, amount, right, survivors) = shifted
        landed = survivors >> amount if right else survivors << amount
        if not self._possible[first] & landed and (self._register.half or not right):
            rows = self._rows.insert_right if right else self._rows.insert_left
        elif right:
            rows = self._rows.add_right
        else:
            return None
        sources = self._value(first), self._value(source)
        return self._values.update(rows[element], *sources, immediate=amount)
