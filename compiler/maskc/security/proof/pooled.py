"""Run the pooled exports of a share program on symbols, to learn what each block is given.

A word that passes between blocks keeps its mask, and what that hides becomes a new secret. The
turns of a loop are then alike, and a block is evaluated once for each set of masks that it meets.
Inputs are taken to be independent, uniform sharings, and the outputs are checked to be such again.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from maskc.ir.shares import (
    POOL,
    Block,
    BlockKind,
    Function,
    Place,
    ShareOp,
    ShareProgram,
    Step,
    blocks_in_turn,
    port_area,
)
from maskc.logic.gf2 import Space, set_bits
from maskc.security.proof.steps import Symbols
from maskc.security.proof.words import Word
from maskc.support.errors import CheckError

_Cell = tuple[str, int]
_Given = tuple[Word | int | None, ...]
"""For each access of a block: the mask or the table's word that it loads, or the bits that a port's
word uses. Before those, the number of words in the pool."""


@dataclass(eq=False)
class Evaluation:
    """One block, under one set of masks."""

    symbols: Symbols
    words: list[Word] = field(default_factory=list)
    """For each step. That of a store is what it stores."""
    left: dict[_Cell, Word] = field(default_factory=dict)
    """What it leaves in the frame: the words of the table, and the masks of all others."""
    output_masks: list[int] = field(default_factory=list)
    """The bits of masks from the pool that become second shares of outputs."""


class PooledProgram:
    def __init__(self, program: ShareProgram) -> None:
        self._program = program
        words = program.words
        self._register = words.geometry.register
        self._used = {
            port_area(name): list(map(words.geometry.spread, words.geometry.occupancy(layout)))
            for name, layout in words.port_layouts.items()
            if words.circuit.ports[name].secret
        }
        self._known: dict[Block, dict[_Given, Evaluation]] = defaultdict(dict)
        self.runs = {
            name: Counter(self._run(function))
            for name, function in program.functions.items()
            if function.is_pooled
        }
        """For each export, how often each block runs under each set of masks."""

    @property
    def evaluations(self) -> dict[Block, list[Evaluation]]:
        return {block: list(known.values()) for block, known in self._known.items()}

    def check_values(self) -> None:
        for block, evaluations in self.evaluations.items():
            for each in evaluations:
                for step, word in zip(block.steps, each.words, strict=True):
                    if step.op is not ShareOp.STORE and not each.symbols.is_harmless(word):
                        raise step.violation(f"a secret may show in {step.op.value}")

    def words_drawn(self, export: str) -> int:
        tables = (block for block, _ in self.runs[export] if block.kind is BlockKind.MASKS)
        return sum(step.op is ShareOp.RANDOM for block in tables for step in block.steps)

    def most_uses(self, export: str) -> int:
        """The most values of one call that are one mask, or lie under it, in any rotation."""
        uses = Counter[frozenset[int]]()
        for (block, evaluation), times in self.runs[export].items():
            for step, word in zip(block.steps, evaluation.words, strict=True):
                is_new = step.op not in (ShareOp.ROTATE, ShareOp.STORE)
                if is_new and word.is_linear and evaluation.symbols.masks_of(word)[0]:
                    uses[frozenset(word.masks)] += times
        return max(uses.values(), default=0)

    def _run(self, function: Function) -> Iterator[tuple[Block, Evaluation]]:
        frame: dict[_Cell, Word] = {}
        cursors, given_out, drawn = Counter[str | None](), Space(), 0
        for block in blocks_in_turn(function.body):
            accesses = {n: step.place for n, step in enumerate(block.steps) if step.place}
            given = {n: self._given(block.steps[n], frame, cursors) for n in accesses}
            first = drawn if block.kind is BlockKind.MASKS else 0
            if (key := (first, *given.values())) not in self._known[block]:
                self._known[block][key] = _Evaluator(self._program, block, given, first).run()
            evaluation = self._known[block][key]
            self._check_in_step(block, cursors)
            if given_out.extend(evaluation.output_masks):
                raise CheckError(f"the masks of the outputs of '{function.name}' are related")
            frame |= evaluation.left
            cursors.update(dict(block.advances))
            if block.kind is BlockKind.MASKS:
                drawn += sum(step.op is ShareOp.RANDOM for step in block.steps)
            yield block, evaluation

    def _given(
        self, step: Step, frame: dict[_Cell, Word], cursors: Counter[str | None]
    ) -> Word | int | None:
        assert step.place
        if used := self._used.get(step.place.area):
            position = cursors[step.place.cursor] + step.place.offset
            return used[position // (2 * self._register.bytes) % len(used)]
        if step.op is ShareOp.STORE or step.place.area in self._program.public_areas:
            return None
        if step.place.cell not in frame:
            raise step.violation(f"{step.place} is read before it is set")
        return frame[step.place.cell]

    def _check_in_step(self, block: Block, cursors: Counter[str | None]) -> None:
        """A port's words are told apart by their offsets, so its two cursors must agree."""
        positions: dict[str, int] = {}
        for step in block.steps:
            if step.place and step.place.area in self._used:
                position = cursors[step.place.cursor]
                if positions.setdefault(step.place.area, position) != position:
                    raise step.violation("a port is read and written at different positions")


class _Evaluator:
    def __init__(
        self, program: ShareProgram, block: Block, given: dict[int, Word | int | None], drawn: int
    ) -> None:
        self._public_areas = program.public_areas
        self._block = block
        self._given = given
        self._drawn = drawn
        self._symbols = Symbols(block.register.bits)
        self._result = Evaluation(self._symbols)
        self._sharings: dict[_Cell, tuple[Word, Word]] = {}
        self._outputs: dict[_Cell, dict[int, int]] = defaultdict(dict)
        """For each word of a port, the step that stores each share."""
        self._unspent: set[Word] = set()

    def run(self) -> Evaluation:
        steps, words, symbols = self._block.steps, self._result.words, self._symbols
        revealed = {step.operands[0] for step in steps if step.op is ShareOp.DECLASSIFY}
        for index, step in enumerate(steps):
            word = self._word(index, step)
            if index in revealed:
                if not symbols.algebra.is_unmasked(word):
                    raise step.violation("a mask is revealed")
                word = symbols.public()
            words.append(word)
        for cell, shares in self._outputs.items():
            self._check_output(cell, shares)
        return self._result

    def _word(self, index: int, step: Step) -> Word:
        symbols, operands = self._symbols, [self._result.words[n] for n in step.operands]
        if step.op is ShareOp.RANDOM and self._block.kind is BlockKind.MASKS:
            self._drawn += 1
            return symbols.pool_word(self._drawn - 1)
        if step.op is ShareOp.RANDOM:
            self._unspent.add(word := symbols.random())
            return word
        if step.place is None:
            return symbols.compute(step.op, operands, step.value)
        if step.op is ShareOp.STORE:
            self._store(index, step.place, operands[0])
            return operands[0]
        return self._load(step, step.place, self._given[index])

    def _load(self, step: Step, place: Place, given: Word | int | None) -> Word:
        symbols = self._symbols
        if place.area == POOL and isinstance(given, Word):
            return given
        if self._block.kind is BlockKind.MASKS:
            raise step.violation("the table depends on more than the pool")
        if isinstance(given, int):
            cell, share = self._word_of(place)
            if cell not in self._sharings:
                self._sharings[cell] = symbols.sharing(given)
            return self._sharings[cell][share]
        return symbols.public() if given is None else symbols.algebra.plus(symbols.secret(), given)

    def _word_of(self, place: Place) -> tuple[_Cell, int]:
        number, share = divmod(place.offset // self._block.register.bytes, 2)
        return (place.area, number), share

    def _store(self, index: int, place: Place, word: Word) -> None:
        step, symbols = self._block.steps[index], self._symbols
        if place.area in self._public_areas:
            if not symbols.algebra.is_unmasked(word):
                raise step.violation("a mask is stored as a public value")
        elif self._given[index] is not None:
            cell, share = self._word_of(place)
            self._outputs[cell][share] = index
        elif (place.area == POOL) != (self._block.kind is BlockKind.MASKS):
            raise step.violation("the table is written out of turn")
        elif place.area == POOL:
            self._result.left[place.cell] = word
        elif word.is_linear and not symbols.masks_of(word)[1]:
            self._result.left[place.cell] = Word(word.masks, symbols.algebra.zeros)
        else:
            raise step.violation("a word is left under a mask that is no sum of the pool's")

    def _check_output(self, cell: _Cell, shares: dict[int, int]) -> None:
        """The second share is the input's of the same word, or a new word, or from the pool."""
        index, symbols = max(shares.values()), self._symbols
        step, used = self._block.steps[index], self._given[index]
        words = [self._result.words[shares[share]] for share in sorted(shares)]
        if len(words) != 2 or not symbols.algebra.is_unmasked(symbols.algebra.plus(*words)):
            raise step.violation("the shares of an output do not add up")
        second = words[1]
        if second in self._unspent:
            self._unspent.remove(second)
        elif second not in self._sharings.get(cell, ())[1:]:
            assert isinstance(used, int)
            if not second.is_linear or any(second.rests) or symbols.masks_of(second)[1]:
                raise step.violation("the mask of an output is related to an input")
            self._result.output_masks += (second.masks[n] for n in set_bits(used | second.lanes))
