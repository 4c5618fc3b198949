"""Write unmasked words as a word program, which is what the composition rules take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import reduce

from maskc.ir.words import BilinearMap, Word, WordFunction, WordOp
from maskc.logic.routing import Routing, by_slots
from maskc.machine.objections import MASKING, Undecided
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import AND, LEAF, XOR, Plane, PortWord, Value, nodes_in
from maskc.support.source import Source, Span
from maskc.verify.unmasking import Unmasked
from maskc.verify.words import BilinearWords, WordGraph

_CODE = Source("machine code", "machine code", "")
"""A `Span` in this source has an instruction's `Where` as its line number."""
_LINEAR = {XOR: WordOp.XOR, AND: WordOp.AND}


def word_functions(
    build: StoredBuild, function: CFunction, unmasked: Unmasked, pairs: dict[int, int]
) -> list[WordFunction]:
    """The function as a word program, for each pass."""
    words = unmasked.words
    passes: dict[int, set[int]] = {}
    for node in words.in_order(range(len(words.ops))):
        leaf = words.leaves.get(node)
        own = {leaf.word // build.words(leaf.port)} if isinstance(leaf, PortWord) else set()
        passes[node] = own.union(*(passes[read] for read in words.inputs_of(node)))
        if len(passes[node]) > 1:
            raise Undecided(MASKING, "it combines blocks of two passes", words.made_at[node])
    # Only the typed rule asks anything of linear values that lead nowhere.
    every_word = build.design.policy == "typed"
    members: list[list[int]] = [[] for _ in range(build.passes)]
    in_terms = _in_terms(words)
    for node in sorted(passes.keys() - in_terms):
        if every_word or node in words.gadgets:
            members[min(passes[node], default=0)].append(node)
    return [_Writer(build, unmasked, pairs).run(function, *each) for each in enumerate(members)]


def _in_terms(words: WordGraph) -> set[int]:
    """The products of two secrets and their sums, which only bilinear gadgets have."""
    found: set[int] = set()
    for node, op in enumerate(words.ops) if words.bilinear else ():
        reads = words.reads(node)
        if (op == AND and all(words.taints[n] for n in reads)) or not found.isdisjoint(reads):
            found.add(node)
    return found


class _Writer:
    def __init__(self, build: StoredBuild, unmasked: Unmasked, pairs: dict[int, int]) -> None:
        self._build = build
        self._unmasked = unmasked
        self._graph = unmasked.words
        self._units = {node: unit for unit in pairs.items() for node in unit}
        self._words: list[Word] = []
        self._span = Span(_CODE, 0, 0)
        self._inputs: dict[str, tuple[int, ...]] = {}
        self._written: dict[Value, int] = {}
        self._done: set[int] = set()
        self._turned: dict[int, Routing] = {}
        """Refreshes that are read once, and permuted. The routing is moved to their operand."""

    def run(self, function: CFunction, number: int, members: list[int]) -> WordFunction:
        """Write pass `number`, with its `members` and all that they or the outputs need."""
        build, graph = self._build, self._graph
        for port in function.inputs:
            secret = build.circuit.ports[port].secret
            word = Word(WordOp.INPUT, (), 0, secret, self._span)
            self._inputs[port] = tuple(self._append(word) for _ in range(build.words(port)))
        outputs = {}
        for port in function.outputs:
            count = build.words(port)
            outputs[port] = [self._unmasked.outputs[port, number * count + n] for n in range(count)]
        results = [value for port in outputs.values() for value in port]
        order = list(graph.in_order(members + nodes_in(results), self._needs))
        reads = [value for node in order for value in self._operands(node)] + results
        uses = Counter(nodes_in(reads))
        for node, how in (value for value in reads if not isinstance(value, int)):
            is_refresh = node in graph.patterns and len(graph.gadgets[node]) == 1
            is_refresh &= node not in graph.bilinear
            if uses[node] == 1 and how.bijective and is_refresh:
                self._turned[node] = how
        for node in order:
            if node in graph.bilinear and node not in self._done:
                self._bilinear(graph.bilinear[node])
            elif node not in self._done:
                self._unit(self._units.get(node, (node,)))
        written = {port: tuple(map(self._value, values)) for port, values in outputs.items()}
        return WordFunction(function.name, tuple(self._words), self._inputs, written)

    def _needs(self, node: int) -> Iterator[int]:
        unit = self._units.get(node, (node,))
        return (read for each in unit for read in nodes_in(self._operands(each)))

    def _operands(self, node: int) -> tuple[Value, ...]:
        gadget = self._graph.bilinear.get(node)
        return gadget.lefts + gadget.rights if gadget else self._graph.operands_of(node)

    def _add(self, op: WordOp, *operands: int, value: int = 0, paired: bool = False) -> int:
        secret = op.is_gadget or any(self._words[each].secret for each in operands)
        return self._append(Word(op, operands, value, secret, self._span, paired=paired))

    def _append(self, word: Word) -> int:
        self._words.append(word)
        return len(self._words) - 1

    def _bilinear(self, gadget: BilinearWords) -> None:
        graph = self._graph
        self._span = span = Span(_CODE, graph.made_at[gadget.results[0]], 0)
        self._done.update(gadget.results)
        operands = tuple(map(self._value, gadget.lefts + gadget.rights))
        bits = tuple(graph.secret_in((leaf, graph.identity)) for leaf in gadget.results)
        found = BilinearMap(len(gadget.lefts), bits)
        whole = self._append(Word(WordOp.BILINEAR, operands, 0, True, span, map=found))
        for number, leaf in enumerate(gadget.results):
            result = Word(WordOp.RESULT, (whole,), number, True, span)
            self._written[leaf, graph.identity] = self._append(result)

    def _unit(self, nodes: tuple[int, ...]) -> None:
        graph = self._graph
        self._span = Span(_CODE, graph.made_at[nodes[0]], 0)
        self._done.update(nodes)
        frames = [self._turned.get(node, graph.identity) for node in nodes]
        operands = [
            [self._value(graph.route(value, how)) for value in graph.operands_of(n)]
            for n, how in zip(nodes, frames, strict=True)
        ]
        for node, how, given in zip(nodes, frames, operands, strict=True):
            if isinstance(leaf := graph.leaves.get(node), PortWord):
                index = self._inputs[leaf.port][leaf.word % self._build.words(leaf.port)]
            elif isinstance(leaf, Plane):
                index = self._add(WordOp.MODULAR, *given)
            elif graph.ops[node] == LEAF and not graph.taints[node]:
                index = self._append(Word(WordOp.CONSTANT, (), 0, False, self._span))
            elif graph.ops[node] == LEAF:
                op = WordOp.PRODUCT if len(given) == 2 else WordOp.REFRESH
                if graph.patterns[node].mapped:
                    op, given = WordOp.QUADRATIC, given[:1]
                multiplier = int(op is WordOp.PRODUCT and graph.patterns[node].product != AND)
                index = self._add(op, *given, value=multiplier, paired=node != nodes[0])
            else:
                index = self._add(_LINEAR.get(graph.ops[node], WordOp.MULTIPLY), *given)
            self._written[node, how] = index

    def _value(self, value: Value) -> int:
        if value not in self._written:
            if isinstance(value, int):
                self._written[value] = self._add(WordOp.CONSTANT, value=value)
            else:
                node, how = value
                frame = self._turned.get(node, self._graph.identity)
                word = self._written[node, frame]
                self._written[value] = self._routed(word, frame.inverse.then(how))
        return self._written[value]

    def _routed(self, word: int, how: Routing) -> int:
        graph = self._graph
        if by_slots(how, self._build.geometry.lanes) is None:
            message = "it does not treat all blocks of a register alike"
            raise Undecided(MASKING, message, self._span.line)
        masks: dict[int, int] = {} if how.shifts else {0: 0}
        for distance, kept in how.shifts.items():
            masks[distance % graph.bits] = masks.get(distance % graph.bits, 0) | kept
        terms = []
        for turn, kept in masks.items():
            term = word if kept == graph.ones else self._add(WordOp.MASK, word, value=kept)
            terms.append(self._add(WordOp.ROTATE, term, value=turn) if turn else term)
        return reduce(lambda a, b: self._add(WordOp.XOR, a, b), terms)
