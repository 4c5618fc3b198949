"""The word that each node of a graph is."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, partial, reduce
from itertools import zip_longest
from operator import xor

from maskc.hardware.multipliers import bit_products
from maskc.logic.routing import NONE, Routing, routing, shift
from maskc.machine.symbolic.graph import ADD, AND, LEAF, MULTIPLIERS, XOR, Draw, PortWord
from maskc.machine.symbolic.memory import Held
from maskc.security.proof.shortening import Shortening
from maskc.security.proof.words import Algebra, Form, Word
from maskc.verify.proof.subject import Subject

_MOST_CARRIES = 4
"""A masked sum with a longer chain of carries is followed only in its lowest bit."""


class Evaluation:
    """An algebra of one lane stands for all, which suits only code that treats them alike."""

    def __init__(self, subject: Subject, algebra: Algebra) -> None:
        self.algebra = algebra
        self.words: dict[int, Word] = {}
        self.drawn = 0
        """The masks that are bits of random words, and not of inputs."""
        self.input_masks: dict[str, int] = defaultdict(int)
        """At 2 shares: the masks of each input."""
        self._subject = subject
        self._graph = subject.graph
        self._share_bits = min(algebra.lanes, subject.graph.lane_bits)
        self._inputs: dict[str, dict[int, list[int]]] = defaultdict(dict)
        """The rest of each unmasked bit, by input and word."""
        self._secret_ports: dict[str, int] = {}
        self._sharings: dict[tuple[str, int], list[Form]] = {}

    def compute(self, node: int) -> None:
        graph, algebra = self._graph, self.algebra
        if (op := graph.ops[node]) == LEAF:
            masks, rests = zip(*self._leaf(node)[: algebra.lanes], strict=True)
            word = Word(masks, rests if any(rests) else algebra.zeros)
        else:
            word = self._combined(op, *map(self.word, graph.operands[node]))
        self.words[node] = word

    def word(self, value: Held) -> Word:
        if isinstance(value, int):
            return self.algebra.number(value)
        assert isinstance(value, tuple)
        word, how = self.words[value[0]], value[1]
        return word if how is self._graph.identity else self.algebra.routed(word, how)

    def shorten(self, free: int) -> None:
        """Only between levels, of which none has just some of the shares of a word.

        What becomes of the `free` masks is all that then counts as `drawn`.
        """
        shortening = Shortening(self.algebra, self.words.values(), free)
        self.words.update({node: shortening.word(word) for node, word in self.words.items()})
        self.drawn = shortening.free
        self._sharings = {key: [] for key in self._sharings}  # no share may be made anew

    def inputs(self, sample: int) -> dict[str, list[int]]:
        """The unmasked words of the inputs in one of the sample cases."""
        return {
            port: [
                sum((rest >> sample & 1) << bit for bit, rest in enumerate(words.get(number, ())))
                for number in range(max(words) + 1)
            ]
            for port, words in self._inputs.items()
        }

    def _combined(self, op: int, a: Word, b: Word) -> Word:
        algebra = self.algebra
        if op == XOR:
            return algebra.plus(a, b)
        if op == AND:
            return algebra.times(a, b)
        if op == ADD:
            return algebra.sum((a, b, self._carries(a, b)))
        if op in MULTIPLIERS:
            moved = ((algebra.routed(a, x), algebra.routed(b, y)) for x, y in _terms(op))
            return algebra.sum(algebra.times(x, y) for x, y in moved)
        return algebra.unknown(self._graph.ones, a.forms() + b.forms())

    def _carries(self, a: Word, b: Word) -> Word:
        algebra, lanes = self.algebra, self.algebra.lanes
        if not (both := a.lanes & b.lanes):
            return algebra.zero
        chain = range(
            (both & -both).bit_length() - 1, min((a.lanes | b.lanes).bit_length(), lanes - 1)
        )
        if len(chain) > _MOST_CARRIES and (a.newest or b.newest):
            return algebra.unknown((2 << chain.stop) - (2 << chain.start), a.forms() + b.forms())
        carries = [algebra.zero]
        for lane in chain:
            x, y = (algebra.masked(each, 1 << lane) for each in (a, b))
            passed = algebra.times(carries[-1], algebra.plus(x, y))
            carries.append(
                algebra.routed(algebra.plus(algebra.times(x, y), passed), shift(lanes, -1))
            )
        return algebra.sum(carries)

    def _leaf(self, node: int) -> list[Form]:
        algebra, leaf = self.algebra, self._graph.leaves[node]
        if isinstance(leaf, Draw):
            masks = [algebra.new_mask() for _ in range(min(8 * leaf.size, algebra.lanes))]
            self.drawn |= sum(masks)
            return [(each, 0) for each in masks] + [(0, 0)] * algebra.lanes
        if not isinstance(leaf, PortWord):
            return [(0, algebra.new_public()) for _ in range(algebra.lanes)]
        if (key := (leaf.port, leaf.word)) not in self._sharings:
            self._sharings[key] = self._sharing(leaf, bool(self._graph.taints[node]))
        return self._sharings[key][leaf.share * self._share_bits :]

    def _sharing(self, leaf: PortWord, is_secret: bool) -> list[Form]:
        """The forms of all shares of a word, back to back. A public word is repeated."""
        algebra, used, shares = self.algebra, self._subject.used(leaf), self._subject.shares
        port = self._secret_ports.setdefault(leaf.port, len(self._secret_ports)) if is_secret else 0
        make = partial(algebra.new_secret, port) if is_secret else algebra.new_public
        rests = [make() if used >> bit & 1 else 0 for bit in range(self._share_bits)]
        self._inputs[leaf.port][leaf.word] = rests
        if not is_secret:
            return [(0, rest) for rest in rests] * shares
        if shares == 2:  # in unused bits, from_shares leaves zeros where encode has masks
            second = [
                (algebra.new_mask(), 0) if rest else (0, algebra.new_padding()) for rest in rests
            ]
            self.input_masks[leaf.port] |= sum(masks for masks, _ in second)
            return [(m, r ^ rest) for (m, r), rest in zip(second, rests, strict=True)] + second
        masks = [[algebra.new_mask() for _ in rests] for _ in range(shares - 1)]
        first = [
            (reduce(xor, others, 0), rest) for rest, *others in zip(rests, *masks, strict=True)
        ]
        return first + [(each, 0) for share in masks for each in share]


@cache
def _terms(op: int) -> list[tuple[Routing, Routing]]:
    """A carry-less product, as a sum of ANDs of its routed operands."""
    columns = zip_longest(*bit_products(MULTIPLIERS[op]), fillvalue=(NONE, NONE))
    return [(routing(i for i, _ in each), routing(j for _, j in each)) for each in columns]
