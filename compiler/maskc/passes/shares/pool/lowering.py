"""Make the block of one stage of a task, given the masks of the slots that it reads and writes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from maskc.hardware.registers import Register
from maskc.ir.shares import Origin, Place, ShareOp
from maskc.ir.words import WordOp
from maskc.logic.gf2 import Space
from maskc.passes.shares.frame_slots import Location, Task
from maskc.passes.shares.pool.builder import Mask, PoolBuilder
from maskc.passes.shares.pool.wires import Choice, Wire, Wires
from maskc.passes.shares.stages import Stage, Staging

_LINEAR = {WordOp.MASK: ShareOp.AND, WordOp.ROTATE: ShareOp.ROTATE, WordOp.SHUFFLE: ShareOp.SHUFFLE}


@dataclass(eq=False)
class Piece:
    """One stage of a task, which becomes one block."""

    task: Task
    staging: Staging
    stage: Stage
    runs: int = 0
    order: list[int] = field(init=False)
    reads: dict[int, Location] = field(init=False)
    writes: list[tuple[int, Location]] = field(init=False)

    def __post_init__(self) -> None:
        self.order = list(chain(*self.stage.groups))
        write_to, made = self.staging.write_to, set(self.order)
        self.writes = [(n, each) for n in self.order for each in write_to.get(n, ())]
        self.writes += self.stage.copies
        read = (n for n in self.uses() if n not in made)
        self.reads = {index: self.staging.read_from[index] for index in read}

    def uses(self) -> Counter[int]:
        operands = (operand for n in self.order for operand in self.task.words[n].operands)
        return Counter((*operands, *(index for index, _ in self.writes)))

    @property
    def products(self) -> int:
        return sum(self.task.words[index].op is WordOp.PRODUCT for index in self.order)


@dataclass
class Pool:
    """What the pieces of an export have in common."""

    register: Register
    size: int
    """The words that masks are chosen from."""
    grown: int
    """All words, with those that were added where no mask served."""
    inputs: Mapping[str, str]
    """The cursor of each input, by the cursor of the output that has its name."""
    given_out: list[int] = field(default_factory=list)
    """The bits of the masks that have become second shares of outputs."""


class Lowering:
    def __init__(
        self,
        piece: Piece,
        pool: Pool,
        given: Mapping[Location, Mask],
        wanted: Mapping[Location, Mask],
        choice: Choice,
    ) -> None:
        """A slot that is written and has no mask in `wanted` keeps the one that its word has."""
        self.builder = PoolBuilder(pool.register, tables_all=piece.runs > 1)
        self.wires = Wires(self.builder, pool.size, pool.grown, choice)
        self.given = given
        self.left: dict[Location, Mask] = {}
        self.given_out = list(pool.given_out)
        self._piece = piece
        self._pool = pool
        self._wanted = wanted
        self._seed = choice.seed
        self._words = piece.task.words
        self._uses = piece.uses()
        self._made: dict[int, Wire] = {}
        self._sharings: dict[tuple[str, int], Wire] = {}
        self._sums = 0
        self._products = piece.products
        self._left_space, self._output_space = Space(), Space(pool.given_out)
        self._targets: dict[int, list[Location]] = {}
        for index, location in piece.writes:
            self._targets.setdefault(index, []).append(location)
        for mask in (*given.values(), *wanted.values()):
            self.builder.masks.adopt(mask)
        self._run()

    def _run(self) -> None:
        words, order, builder = self._words, self._piece.order, self.builder
        terms = (
            n for index in order if words[index].op is WordOp.XOR for n in words[index].operands
        )
        lone = (n for n in terms if self._uses[n] == 1 and n not in self._piece.reads)
        self._summed = {index for index in lone if words[index].op is WordOp.PRODUCT}
        for index in (index for index in order if index not in self._summed):
            builder.origin = Origin(
                words[index].span, "masked" if words[index].secret else "public"
            )
            self._made[index] = self.wires.note(self._compute(index), self._uses[index])
            read = (words[n].operands if n in self._summed else (n,) for n in words[index].operands)
            self.wires.live.subtract(self._made[n] for n in chain(*read))
            for location in self._piece.staging.write_to.get(index, ()):
                self._store(self._made[index], location)
                self.wires.live[self._made[index]] -= 1
        builder.origin = Origin(None, "copy")
        for index, location in self._piece.stage.copies:
            self._store(self._wire(index), location)

    def _compute(self, index: int) -> Wire:
        word, builder, wires = self._words[index], self.builder, self.wires
        if word.op is WordOp.PRODUCT or not self._summed.isdisjoint(word.operands):
            return self._toffoli(index)
        operands = list(map(self._wire, word.operands))
        match word.op:
            case WordOp.CONSTANT:
                return Wire(builder.add(ShareOp.CONSTANT, value=word.value))
            case WordOp.FLIP if not word.value:
                return operands[0]
            case WordOp.FLIP:
                return wires.xor(operands[0], Wire(builder.add(ShareOp.CONSTANT, value=word.value)))
            case WordOp.XOR:
                return wires.xor(*operands)
            case WordOp.AND:
                public, other = sorted(operands, key=lambda wire: not wire.is_public)
                return wires.and_public(other, public.step)
            case WordOp.ADD:
                return Wire(builder.add(ShareOp.ADD, *(wire.step for wire in operands)))
            case WordOp.REVEAL if operands[0].is_public:
                return operands[0]
            case WordOp.REVEAL:
                total = builder.add(ShareOp.XOR, operands[0].step, wires.second(operands[0]))
                return Wire(builder.reveal(total))
        value = word.value % self._pool.register.bits if word.op is WordOp.ROTATE else word.value
        result = wires.linear(_LINEAR[word.op], operands[0], value)
        if result.is_public:
            builder.unshared.add(result.step)
        return result

    def _toffoli(self, index: int) -> Wire:
        words = self._words
        terms = words[index].operands if words[index].op is WordOp.XOR else (index,)
        products = [n for n in terms if n == index or n in self._summed]
        factors = [(self._wire(a), self._wire(b)) for a, b in (words[n].operands for n in products)]
        addend = next((self._wire(n) for n in terms if n not in products), None)
        self.builder.origin = Origin(words[products[0]].span, "pool AND")
        wanted = (self._wanted.get(location) for location in self._targets.get(index, ()))
        preferred = list(filter(None, wanted))
        # If each sum can have a word of its own, the masks of all that follows are independent.
        if self._products <= self._pool.size:
            preferred.append(
                self.builder.masks.of_pool((self._sums + self._seed) % self._pool.size)
            )
        self._sums += 1
        return self.wires.toffoli(factors, addend, preferred)

    def _wire(self, index: int) -> Wire:
        if index not in self._made:
            wire = self._load(self._piece.reads[index])
            if wire.share is not None and self._products and self._uses[index] > 1:
                wire = self.wires.pooled(wire)
            self._made[index] = self.wires.note(wire, self._uses[index])
        return self._made[index]

    def _load(self, location: Location) -> Wire:
        builder, symbols = self.builder, self.builder.symbols
        if not location.shared:
            return Wire(builder.load(self._place(location), symbols.public()))
        if location.cursor is None:
            mask = self.given[location]
            word = symbols.algebra.plus(symbols.secret(), mask.word)
            return Wire(builder.load(self._place(location), word), mask)
        if location.cell not in self._sharings:
            shares = enumerate(symbols.sharing())
            first, second = (builder.load(self._place(location, n), word) for n, word in shares)
            self._sharings[location.cell] = Wire(first, None, second)
        return self._sharings[location.cell]

    def _place(self, location: Location, share: int = 0) -> Place:
        """A slot of the frame holds one masked word, and a secret port two shares of each."""
        number = location.number
        if location.shared and location.cursor:
            number = 2 * number + share
        return Place(location.area, self._pool.register.bytes * number, location.cursor)

    def _store(self, wire: Wire, location: Location) -> None:
        if location.shared and location.cursor:
            for share, step in enumerate(self._as_shares(wire, location)):
                self.builder.store(step, self._place(location, share))
            return
        if location.shared:
            mask = self.left[location] = self._wanted.get(location) or self._free_mask(wire)
            wire = self.wires.under(wire, mask)
        self.builder.store(wire.step, self._place(location))

    def _free_mask(self, wire: Wire) -> Mask:
        """Linear code on words with independent masks has nothing to keep apart."""
        if len(self._left_space.rows) >= self._pool.size * self._pool.register.bits:
            self._left_space = Space()
        masks: Iterator[Mask] = self.wires.candidates([wire.mask] if wire.mask else [])
        return next(mask for mask in masks if _adds_all_bits(self._left_space, mask))

    def _as_shares(self, wire: Wire, location: Location) -> tuple[int, int]:
        """Outputs must be as good as fresh, except that a word may keep the mask that it had."""
        builder, wires = self.builder, self.wires
        if wire.mask and self._piece.runs == 1 and _adds_all_bits(self._output_space, wire.mask):
            self.given_out += wire.mask.word.masks
            return wire.step, builder.fetch(wire.mask)
        # Another port's secret never gets this port's mask, which is zero once it is wiped.
        cursor = self._pool.inputs.get(location.cursor or "") if not wire.mask else None
        if cursor and wire.share == wires.second(self._load(location._replace(cursor=cursor))):
            return wire.step, wires.second(wire)
        second = builder.random()
        if not wire.is_public:
            difference = builder.add(ShareOp.XOR, wires.second(wire), second)
            return builder.add(ShareOp.XOR, wire.step, difference), second
        return builder.add(ShareOp.XOR, second, wire.step), second


def _adds_all_bits(space: Space, mask: Mask) -> bool:
    """Add a mask's bits to a space, if they are independent of it and of each other."""
    bits = mask.word.masks
    if Space().extend(map(space.remainder, bits)):
        return False
    space.extend(bits)
    return True
