"""Pair independent ANDs on half registers, so that one instruction serves both.

One probe is then taken to see a share of both, which can open an attack that neither had alone. A
pair is therefore kept only if the composition rule still holds, and no refresh is added for one.
Regions that are alike get the same pairs, which keeps the turns of a loop alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Generic, TypeVar

from maskc.ir.circuit import Port
from maskc.ir.words import Word, WordFunction, WordOp, WordProgram
from maskc.passes.pairing.matching import Matcher, Pair, with_pairs
from maskc.security.composition.check import WORK_LIMIT, Composition, Flaw
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.support.source import Span

_ROUNDS = 6
"""How often ANDs whose pair was refused get another partner."""
_WORD_UNITS = 40
"""What it costs to rearrange a word for a check, in the units of `WORK_LIMIT`."""

_Shape = tuple[Word, ...]
"""A region with no constants and its own numbering: first what it reads, then what it makes."""
T = TypeVar("T")


def pair_products(program: WordProgram) -> WordProgram:
    """Pair what can be paired. If the given program composes, so does the result."""
    if not program.geometry.register.half:
        return program
    regions = {name: list(_regions(function)) for name, function in program.functions.items()}
    shapes = list(dict.fromkeys(shape for found in regions.values() for shape, _ in found))
    numbers = {shape: number for number, shape in enumerate(shapes)}
    members = {name: [(numbers[s], words) for s, words in found] for name, found in regions.items()}

    def applied(chosen: list[tuple[int, Pair]]) -> WordProgram:
        by_shape = {n: [pair for _, pair in own] for n, own in groupby(chosen, lambda c: c[0])}
        functions = {
            name: with_pairs(
                function,
                (
                    Pair(words[pair.low], words[pair.high], pair.crossed)
                    for number, words in members[name]
                    for pair in by_shape.get(number, ())
                ),
            )
            for name, function in program.functions.items()
        }
        return replace(program, functions=functions)

    # Each region alone is far quicker to check, and shows nearly all that can go wrong.
    local, whole = Budget(WORK_LIMIT), Budget(2 * WORK_LIMIT)
    candidates = [
        (n, pair) for n, shape in enumerate(shapes) for pair in _choose(program, shape, local)
    ]
    search = _Search(applied, lambda candidate: _spans(shapes[candidate[0]], candidate[1]), whole)
    with suppress(BudgetExhaustedError):
        search.admit(candidates)
    paired = applied(search.allowed)
    if not (local.exhausted or whole.exhausted):
        return paired
    note = "Checking pairs of ANDs reached its work limit, so more could perhaps be paired."
    refreshing = replace(program.refreshing, notes=(*program.refreshing.notes, note))
    return replace(paired, refreshing=refreshing)


class _Search(Generic[T]):
    """Accepts candidate pairs. At every moment, those in `allowed` pass the check together."""

    def __init__(
        self,
        applied: Callable[[list[T]], WordProgram],
        spans: Callable[[T], tuple[Span, Span]],
        budget: Budget,
    ) -> None:
        self._applied = applied
        self._spans = spans
        self._budget = budget
        self.allowed: list[T] = []

    def admit(self, candidates: list[T]) -> None:
        """Drop one candidate for each flaw, and accept the rest. If flaws name none, bisect."""
        while candidates and (flaws := self._flaws(candidates)):
            named = {span: candidate for candidate in candidates for span in self._spans(candidate)}
            dropped: set[T] = set()
            for flaw in flaws:
                if dropped.isdisjoint(involved := [named[s] for s in flaw.gadgets if s in named]):
                    dropped.update(involved[-1:])
            if not dropped:
                middle = len(candidates) // 2
                if middle:
                    self.admit(candidates[:middle])
                    self.admit(candidates[middle:])
                return
            candidates = [candidate for candidate in candidates if candidate not in dropped]
        self.allowed += candidates

    def _flaws(self, candidates: list[T]) -> list[Flaw]:
        program = self._applied(self.allowed + candidates)
        self._budget.spend(_WORD_UNITS * sum(len(f.words) for f in program.functions.values()))
        return list(Composition(program, self._budget).flaws())


def _spans(words: _Shape, pair: Pair) -> tuple[Span, Span]:
    return words[pair.low].span, words[pair.high].span


def _regions(function: WordFunction) -> Iterator[tuple[_Shape, list[int]]]:
    """The shape of each region with several products, and the indices of its words."""
    words = function.words
    for _, read, made in function.regions():
        if sum(words[index].op is WordOp.PRODUCT for index in made) < 2:
            continue
        shape = [Word(WordOp.INPUT, (), 0, words[i].secret, words[made[0]].span) for i in read]
        for op, operands, value, secret, span, *_ in function.renumbered(read, made, 0):
            value = 0 if op in (WordOp.FLIP, WordOp.CONSTANT) else value
            shape.append(Word(op, operands, value, secret, span, 0))
        yield tuple(shape), read + made


def _choose(program: WordProgram, shape: _Shape, budget: Budget) -> list[Pair]:
    alone = _as_program(program, shape)
    [(name, function)] = alone.functions.items()

    def applied(pairs: list[Pair]) -> WordProgram:
        return replace(alone, functions={name: with_pairs(function, pairs)})

    search = _Search(applied, partial(_spans, function.words), budget)
    tried: set[Pair] = set()
    with suppress(BudgetExhaustedError):
        for _ in range(_ROUNDS):
            candidates = Matcher(shape, search.allowed).propose(tried)
            tried.update(candidates)
            search.admit(candidates)
    return search.allowed


def _as_program(program: WordProgram, shape: _Shape) -> WordProgram:
    """A region as an export, whose inputs are independent and fill their words."""
    read = [index for index, word in enumerate(shape) if word.op is WordOp.INPUT]
    slots = program.geometry.slots
    ports = {str(i): Port(str(i), slots, (), shape[i].secret, shape[i].span) for i in read}
    # With a span of its own for each word, a flaw tells which gadgets it is about.
    words = tuple(w._replace(span=w.span._replace(column=n)) for n, w in enumerate(shape))
    function = WordFunction("region", words, {str(i): (i,) for i in read}, {})
    return replace(
        program,
        circuit=replace(program.circuit, ports=ports),
        port_layouts=dict.fromkeys(ports, tuple(range(slots))),
        functions={function.name: function},
    )
