"""The proof of a pooled export, which has no gadgets and so no other.

It also establishes what the calls that follow assume, and that the results depend on no mask.
"""

from __future__ import annotations

from collections.abc import Mapping

from maskc.logic.gf2 import Space, set_bits
from maskc.machine.objections import MASKING, Objection, Undecided, Where
from maskc.machine.symbolic.graph import PortWord, Value, nodes_in
from maskc.security.proof.bits import multiplied_out
from maskc.security.proof.words import Word
from maskc.verify.proof.first_order import Walk
from maskc.verify.proof.subject import Subject


class PooledWalk(Walk):
    def __init__(self, subject: Subject, work: int, outputs: Mapping[PortWord, Value]) -> None:
        super().__init__(subject, work, is_brief=False)
        self.objections: list[Objection] = []
        self._outputs = outputs
        shown = subject.graph.declassified().values()
        self._revealed = {node for node, how in shown if how.bijective}
        if len(self._revealed) < len({node for node, _ in shown}):
            self.objections.append(Undecided(MASKING, "it reveals a part of a word"))

    def _compute(self, node: int) -> None:
        """What is revealed counts as any public value. The function check confirms which it is."""
        super()._compute(node)
        if node in self._revealed:
            algebra, words = self._algebra, self._evaluation.words
            self._expect_unmasked(words[node], "what it reveals", self._subject.graph.made_at[node])
            words[node] = Word(algebra.zeros, tuple(algebra.new_public() for _ in algebra.zeros))

    def _make_linear(self, node: int, now: int) -> None:
        """The products of a pool's masks all cancel, and a change of variables would hide that."""

    def _shorten(self) -> None:
        """`_are_uniform` has to know where each mask has come from."""

    def _are_uniform(self) -> bool:
        """Each bit of a second share is one of new random words, or of the masks that the input of
        its own name has, and all are independent. Ports of different names so stay independent."""
        evaluation, space = self._evaluation, Space()
        for leaf, value in self._outputs.items():
            if leaf.share or self.objections:
                continue
            given = [value, self._outputs.get(leaf._replace(share=1), 0)]
            first, second = map(evaluation.word, given)
            made = map(self._subject.graph.made_at.__getitem__, nodes_in(given))
            what, places = f"word {leaf.word} of '{leaf.port}'", list(filter(None, made))
            self._expect_unmasked(self._algebra.plus(first, second), what, *places)
            if leaf._replace(share=1) not in self._outputs:
                continue
            masked = sum(1 << lane for lane, masks in enumerate(second.masks) if masks)
            bits = [second.masks[lane] for lane in set_bits(masked | self._subject.used(leaf))]
            sources = evaluation.drawn, evaluation.input_masks[leaf.port]
            is_own = all(any(not masks & ~each for each in sources) for masks in bits)
            if space.extend(bits) or not (is_own and second.is_linear):
                message = f"the mask of {what} is not independent of all others"
                self.objections.append(Objection(MASKING, message, *places))
        return not self.objections

    def _expect_unmasked(self, word: Word, what: str, *places: Where) -> None:
        word = multiplied_out(self._algebra, word)
        if not self._algebra.is_unmasked(word):
            kind = Objection if word.is_linear else Undecided
            self.objections.append(kind(MASKING, f"masks do not cancel in {what}", *places))
