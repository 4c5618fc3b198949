"""The values of a pooled block, as words of the proof. Its judge decides on each transition."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from maskc.backend.code import Content
from maskc.backend.hardening.contents import UNKNOWN, ZERO, Contents, Known
from maskc.ir.shares import Block, ShareOp
from maskc.security.proof.pooled import Evaluation
from maskc.security.proof.words import Word


class PooledContents(Contents):
    gates_are_safe = False

    def __init__(
        self, block: Block, evaluations: Sequence[Evaluation], public: Collection[str]
    ) -> None:
        super().__init__(block, public)
        self._evaluations = evaluations
        self._symbols = [each.symbols for each in evaluations]
        self._words: dict[Content, Sequence[Word]] = {}
        """For each set of masks under which the block runs."""
        self._made: dict[tuple[int, int], Content] = {}
        self._halves: dict[tuple[Content, bool], Content] = {}
        self._verdicts: dict[frozenset[Content], bool] = {}
        self._secret: set[int] = set()
        for index, step in enumerate(block.steps):
            is_read = step.op is ShareOp.LOAD and step.place and step.place.area not in public
            is_made = step.op is not ShareOp.DECLASSIFY and self._secret.intersection(step.operands)
            if is_read or is_made or step.op is ShareOp.RANDOM:
                self._secret.add(index)

    def is_harmless(self, old: Content, new: Content) -> bool:
        if old is new:
            return True
        if (both := frozenset((old, new))) not in self._verdicts:
            self._verdicts[both] = self._words.keys() >= both and all(
                symbols.is_harmless(symbols.algebra.plus(a, b))
                for symbols, a, b in zip(
                    self._symbols, self._words[old], self._words[new], strict=True
                )
            )
        return self._verdicts[both]

    def half(self, content: Known, upper: bool) -> Known:
        if content is None or content in (ZERO, UNKNOWN):
            return content
        if (content, upper) not in self._halves:
            self._halves[content, upper] = self._temporary([content])
        return self._halves[content, upper]

    def _of_step(self, step: int, rotation: int) -> Known:
        if step not in self._secret:
            return None
        if (key := (step, rotation % self._block.register.bits)) not in self._made:
            self._made[key] = self._new(
                each.symbols.compute(ShareOp.ROTATE, [each.words[step]], key[1])
                if key[1]
                else each.words[step]
                for each in self._evaluations
            )
        return self._made[key]

    def _temporary(self, sources: list[Content]) -> Content:
        if not self._words.keys() >= set(sources):
            return Content()
        columns = zip(self._symbols, *map(self._words.__getitem__, sources), strict=True)
        return self._new(
            symbols.algebra.unknown(
                self._block.register.ones, (form for word in words for form in word.forms())
            )
            for symbols, *words in columns
        )

    def _new(self, made: Iterable[Word]) -> Content:
        words = list(made)
        content = Content(heads=1 if words[0].is_linear else None)
        self._words[content] = words
        return content
