"""What the passes on products know of a region, and the frame in which they write it anew."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from operator import xor

from maskc.ir.words import Geometry, Word, WordFunction, WordOp, WordProgram
from maskc.passes.words.word_builder import WordBuilder

_MOST_WORDS = 20_000
"""Larger regions stay as they are, since the vectors of their sums grow with the square."""


class Region:
    """Words in a numbering of their own: first those that the region reads, as inputs."""

    def __init__(
        self, geometry: Geometry, words: Sequence[Word], occupied: Sequence[int], leaving: set[int]
    ) -> None:
        self.geometry = geometry
        self.words = words
        self.occupied = occupied
        """For each word, the bits that may be set."""
        self.leaving = leaving
        """The words that other regions or the outputs need."""

    @cached_property
    def sums(self) -> list[int]:
        """`exact_sums` less what is public, which does not change the shares that a probe sees."""
        opaque = (WordOp.FLIP, WordOp.CONSTANT)
        secret = sum(1 << n for n, w in enumerate(self.words) if w.secret and w.op not in opaque)
        return [vector & secret for vector in self.exact_sums]

    @cached_property
    def exact_sums(self) -> list[int]:
        """Each word as a sum of those that are no XORs, with a bit for each.

        The bit of a flip stands for its constant.
        """
        sums: list[int] = []
        for index, word in enumerate(self.words):
            terms = [sums[o] for o in word.operands if word.op in (WordOp.XOR, WordOp.FLIP)]
            sums.append(reduce(xor, terms, 0 if word.op is WordOp.XOR else 1 << index))
        return sums

    @cached_property
    def readers(self) -> dict[int, list[int]]:
        readers = defaultdict(list)
        for index, word in enumerate(self.words):
            for operand in word.operands:
                readers[operand].append(index)
        return readers

    @cached_property
    def levels(self) -> list[list[int]]:
        """The ANDs, in sets of independent ones. Those that feed no other wait for the last set."""
        depths: list[int] = []
        for word in self.words:
            deepest = max((depths[operand] for operand in word.operands), default=0)
            depths.append(deepest + 1 if word.op.is_gadget else deepest)
        feeding: set[int] = set()
        for index, word in reversed(list(enumerate(self.words))):
            if word.op.is_gadget or index in feeding:
                feeding.update(word.operands)
        last, levels = max(depths), defaultdict(list)
        for index, word in enumerate(self.words):
            if word.op is WordOp.PRODUCT and not word.value:
                levels[depths[index] if index in feeding else last].append(index)
        return [levels[depth] for depth in sorted(levels)]


class Rewriter:
    """Writes a region's words again, each when it is first wanted. Subclasses change some."""

    def __init__(self, region: Region, builder: WordBuilder, inputs: Sequence[int]) -> None:
        self.region = region
        self.builder = builder
        self._values = dict(enumerate(inputs))

    def value(self, index: int) -> int:
        if index not in self._values:
            self._values[index] = self.make(index)
        return self._values[index]

    def make(self, index: int) -> int:
        word = self.region.words[index]
        return self.builder.copy(word, tuple(map(self.value, word.operands)))


Plan = Callable[[Region, WordBuilder, Sequence[int]], Rewriter]
"""Makes the rewriter for a region of some shape, given the new numbers of what it reads."""


def rewrite(program: WordProgram, plan_for: Callable[[Region], Plan | None]) -> WordProgram:
    """Regions that are alike get one plan, which keeps the turns of a loop alike."""
    plans: dict[object, Plan | None] = {}
    functions = {}
    for name, function in program.functions.items():
        regions = []
        for number, numbers, region in _regions(program, function):
            masks = zip(region.words, region.occupied, strict=True)
            shape = tuple(w._replace(value=o) if w.op in _BY_OCCUPANCY else w for w, o in masks)
            if (key := (shape, frozenset(region.leaving), region.geometry)) not in plans:
                products = sum(word.op is WordOp.PRODUCT for word in shape)
                plans[key] = plan_for(region) if 1 < products < len(shape) <= _MOST_WORDS else None
            regions.append((number, numbers, region, plans[key]))
        is_changed = any(plan for *_, plan in regions)
        functions[name] = _rewritten(program, function, regions) if is_changed else function
    return replace(program, functions=functions) if any(plans.values()) else program


_BY_OCCUPANCY = (WordOp.INPUT, WordOp.FLIP, WordOp.CONSTANT)
"""Of these, only the bits that may be set matter to a plan."""


def _regions(program: WordProgram, function: WordFunction) -> list[tuple[int, list[int], Region]]:
    words, occupied = function.words, program.occupied(function)
    leaving = {word for port in function.outputs.values() for word in port}
    leaving.update(o for word in words for o in word.operands if words[o].region != word.region)
    regions = []
    for number, read, made in function.regions():
        own = [Word(WordOp.INPUT, (), 0, words[i].secret, words[made[0]].span) for i in read]
        own += function.renumbered(read, made, 0)
        needed = {local for local, index in enumerate(made, len(read)) if index in leaving}
        geometry = program.geometry_of(function.name)
        region = Region(geometry, own, [occupied[index] for index in read + made], needed)
        regions.append((number, read + made, region))
    return regions


def _rewritten(
    program: WordProgram,
    function: WordFunction,
    regions: list[tuple[int, list[int], Region, Plan | None]],
) -> WordFunction:
    builder = WordBuilder(program.geometry, function.words[0].span)
    builder.words = [word for word in function.words if word.op is WordOp.INPUT]
    renamed = {index: index for index in range(len(builder.words))}
    for number, numbers, region, plan in regions:
        builder.start_region(number)
        inputs = [renamed[index] for index in numbers if index in renamed]
        rewriter = (plan or Rewriter)(region, builder, inputs)
        renamed.update((index, rewriter.value(local)) for local, index in enumerate(numbers))
    outputs = {name: tuple(renamed[w] for w in port) for name, port in function.outputs.items()}
    return replace(function, words=tuple(builder.words), outputs=outputs).without_dead_words()
