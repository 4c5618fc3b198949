"""From the values of shares to the words that they are shares of.

Every gadget is a cut: its result is a new word, whatever its random words were. A linear value is,
lane by lane, one share of a word. What is left is a circuit with no masking in it, whose size does
not depend on the number of shares.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from maskc.logic.routing import NONE, Routing, by_lanes
from maskc.machine.calls.execution import Trace
from maskc.machine.calls.operations import Use
from maskc.machine.objections import MASKING, Objection, Where, name_shares
from maskc.machine.recognition.account import Recognition
from maskc.machine.recognition.bilinear import BilinearUse
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import (
    ADD,
    LEAF,
    SHARE,
    XOR,
    Declassified,
    Plane,
    PortWord,
    Symbol,
    Value,
    nodes_in,
)
from maskc.machine.symbolic.patterns import Instance
from maskc.security.schemes import SUMMED_SHARES
from maskc.verify.bilinear import BilinearTerms
from maskc.verify.words import BilinearWords, Lane, WordGraph

_BARE_REVEAL = "it reveals shares that have no refresh of their own"
REVEALED_SHARE = "a share of a revealed word"
"""The leaf for any but the first: it is public, and may be anything."""


class Disagreement(NamedTuple):
    """Shares of one word that were computed differently, and so must be shown to be alike."""

    versions: dict[int, Value]
    where: Where


@dataclass
class Unmasked:
    trace: Trace
    instances: list[Instance]
    words: WordGraph
    outputs: dict[tuple[str, int], Value] = field(default_factory=dict)
    result_words: dict[Instance, int] = field(default_factory=dict)
    """For each gadget, the leaf of `words` that is its result."""
    bilinear: dict[BilinearUse, BilinearTerms] = field(default_factory=dict)
    revealed: list[Symbol] = field(default_factory=list)
    partial_reveals: dict[int, Symbol] = field(default_factory=dict)
    """For each node that adds two of three shares, the word that is being revealed."""
    disagreements: list[Disagreement] = field(default_factory=list)
    lanes: dict[int, Sequence[Lane]] = field(default_factory=dict)
    """The lanes of each linear node of the trace's graph."""

    def lanes_of(self, value: Value) -> Sequence[Lane]:
        graph, words = self.trace.graph, self.words
        width = graph.lane_bits
        if isinstance(value, int):
            return [Lane(None, 0, value >> n & words.ones) for n in range(0, graph.bits, width)]
        lanes = self.lanes[value[0]]
        if value[1] is graph.identity:
            return lanes
        moves = by_lanes(value[1], width) or ()
        return [self.routed(lanes[n], how) if n != NONE else Lane(None, 0, 0) for n, how in moves]

    def routed(self, lane: Lane, how: Routing) -> Lane:
        return Lane(lane.share, self._route(lane.linear, how), self._route(lane.whole, how))

    @cached_property
    def _route(self) -> Callable[[Value, Routing], Value]:
        """The lanes of a register are mostly of one word, and so can share one object."""
        return lru_cache(2)(self.words.route)


def unmask(build: StoredBuild, trace: Trace, recognition: Recognition) -> Unmasked:
    return _Unmasker(build, trace, recognition).run()


class _Unmasker:
    def __init__(self, build: StoredBuild, trace: Trace, recognition: Recognition) -> None:
        self._build = build
        self._trace = trace
        self._graph = trace.graph
        self._recognition = recognition
        self._words = WordGraph(trace.graph.lane_bits)
        self._xor = lru_cache(2)(self._words.xor)  # as in `Unmasked._route`
        self._result = Unmasked(trace, recognition.instances, self._words)
        self._count = trace.graph.bits // trace.graph.lane_bits
        self._public_shares: dict[Symbol, list[Value]] = {}
        self._refreshed: dict[int, Symbol] = {}
        """For each word whose shares are public, the leaf that stands for its value."""
        self._ports: dict[tuple[str, int], Symbol] = {}
        self._planes: dict[Plane, Symbol] = {}
        self._operands: dict[int, tuple[Value, ...]] = {}

    def run(self) -> Unmasked:
        graph, result = self._graph, self._result
        instances = self._recognition.instances
        made_by = {node: (i, n, how) for i in instances for n, (node, how) in enumerate(i.results)}
        for node in sorted(self._recognition.linear):
            self._words.now = graph.made_at[node]
            if node in made_by:
                result.lanes[node] = self._result_lanes(*made_by[node])
            elif isinstance(leaf := graph.leaves.get(node), Declassified):
                result.lanes[node] = list(map(self._declassified, result.lanes_of(leaf.share)))
            elif isinstance(leaf, Plane):
                result.lanes[node] = [self._plane_lane(leaf)]
            elif graph.ops[node] == LEAF:
                result.lanes[node] = self._port_lanes(node)
            else:
                a, b = map(result.lanes_of, graph.operands[node])
                result.lanes[node] = [self._combine(node, *two) for two in zip(a, b, strict=True)]
        for use in self._recognition.bilinear:
            self._bilinear(use)
        for instance, leaf in result.result_words.items():
            operands = (self._sum(self._all_lanes(o), instance.where) for o in instance.operands)
            self._words.gadgets.setdefault(leaf, tuple(operands))
            self._words.patterns[leaf] = instance.pattern
        registers: dict[tuple[str, int], list[Value]] = {}
        for word, value in self._trace.outputs.items():
            registers.setdefault((word.port, word.word), []).append(value)
        for (port, number), values in registers.items():
            result.outputs[port, number] = self._output(port, values)
        if self._build.options.shares > 1:
            self._check_reveals()
        return result

    def _declassified(self, lane: Lane) -> Lane:
        """The same lane, as one of public words that add up to the word that it is a share of."""
        words, count = self._words, self._build.options.shares
        if lane.share is None or isinstance(lane.whole, int):
            return lane
        node, how = lane.whole
        if count > 1 and (lane.whole != lane.linear or not how.bijective):
            raise Objection(MASKING, _BARE_REVEAL, words.now)
        # Of one share, only these bits are shown. Of several, all are, in any rotation.
        word, how = ((node, words.identity), how) if count > 1 else (lane.whole, words.identity)
        if word not in self._public_shares:
            value = self._refreshed[word[0]] = self._reveal(word)
            others = [words.leaf(REVEALED_SHARE, 0) for _ in range(1, count)]
            words.secret_bits.update((leaf, 0) for leaf, _ in others)
            self._public_shares[word] = [words.sum([value, *others]), *others]
        return Lane(None, 0, words.route(self._public_shares[word][lane.share], how))

    def _reveal(self, word: Value) -> Symbol:
        """A public leaf with the word's value. The function check seeks that in the source."""
        value = self._words.leaf(None, 0)
        self._words.gadgets[value[0]], self._words.secret_bits[value[0]] = (word,), 0
        self._result.revealed.append(value)
        return value

    def _check_reveals(self) -> None:
        """Shares that are public must come from a refresh, and mask nothing else."""
        words, outputs = self._words, self._result.outputs.values()
        reads = (n for node in range(len(words.ops)) for n in words.inputs_of(node))
        uses = Counter((*reads, *nodes_in(outputs))) if self._public_shares else Counter()
        for node, (value, _) in self._refreshed.items():
            pattern = words.patterns.get(node)
            if not pattern or pattern.gadget is not self._build.design.refresh or uses[node] > 1:
                raise Objection(MASKING, _BARE_REVEAL, words.made_at[value])

    def _plane_lane(self, leaf: Plane) -> Lane:
        if (whole := replace(leaf, share=0)) not in self._planes:
            self._planes[whole] = word = self._words.leaf(whole, SHARE)
            if leaf.use >= 0:
                if leaf.use not in self._operands:
                    self._operands[leaf.use] = self._operands_of(self._trace.operations[leaf.use])
                self._words.gadgets[word[0]] = self._operands[leaf.use]
        return Lane(leaf.share, self._planes[whole], self._planes[whole])

    def _operands_of(self, use: Use) -> tuple[Value, ...]:
        what, secret = f"an operand of {use.operation.name}", use.operation.secret_planes
        planes = enumerate(use.operands)
        return tuple(self._word(plane, n < secret, what, use.where) for n, plane in planes)

    def _bilinear(self, use: BilinearUse) -> None:
        words, where = self._words, use.results[0].where
        terms = BilinearTerms(
            self._graph, words, use, lambda value: self._result.lanes_of(value)[0]
        )
        operands = {
            product: (self._sum(left, where), self._sum(right, where))
            for product, (left, right) in terms.operands(self._build.options.shares).items()
        }
        leaves = tuple(self._result.result_words[instance] for instance in use.results)
        lefts, rights = (
            tuple(dict.fromkeys(side)) for side in zip(*operands.values(), strict=True)
        )
        for leaf, value in zip(leaves, terms.results(operands), strict=True):
            words.gadgets[leaf], words.bilinear[leaf] = (
                (value,),
                BilinearWords(lefts, rights, leaves),
            )
        self._result.bilinear[use] = terms

    def _all_lanes(self, registers: Iterable[Value]) -> list[Lane]:
        return [lane for value in registers for lane in self._result.lanes_of(value)]

    def _port_lanes(self, node: int) -> list[Lane]:
        leaf, taint = self._graph.leaves[node], self._graph.taints[node]
        assert isinstance(leaf, PortWord)
        if leaf[:2] not in self._ports:
            self._ports[leaf[:2]] = self._words.leaf(leaf._replace(share=0), taint)
            # The arguments of a subroutine that is checked alone are no ports, and may be full.
            words = self._build.occupancy.get(leaf.port, [-1])
            used = self._build.geometry.spread(words[leaf.word % len(words)])
            self._words.secret_bits[self._ports[leaf[:2]][0]] = used if taint else 0
        word = self._ports[leaf[:2]]
        if not taint:
            return [Lane(None, 0, word)] * self._count
        return [Lane(leaf.share + lane, word, word) for lane in range(self._count)]

    def _result_lanes(self, instance: Instance, share: int, frame: Routing) -> list[Lane]:
        result_words = self._result.result_words
        indices = [share]
        if instance not in result_words:
            self._words.now = instance.where
            result_words[instance] = self._words.leaf(None, SHARE)[0]
        if self._count > 1:  # the result's shares lie as its operands' do, which must agree
            orders = ([lane.share for lane in self._all_lanes(each)] for each in instance.operands)
            columns = [set(column) - {None} for column in zip(*orders, strict=True)]
            indices = [
                min(filter(None, column), default=0) if column else n
                for n, column in enumerate(columns)
            ]
            if max(map(len, columns)) > 1 or len(set(indices)) < self._count:
                message = "the operands of this gadget do not have their shares in the same lanes"
                raise Objection(MASKING, message, instance.where)
        word = result_words[instance], self._words.identity
        moves = by_lanes(frame.inverse, self._graph.lane_bits) or ()
        return [self._result.routed(Lane(indices[n], word, word), how) for n, how in moves]

    def _combine(self, node: int, a: Lane, b: Lane) -> Lane:
        words = self._words
        if a.share is None:
            a, b = b, a
        if b.share not in (None, a.share):
            if self._build.design.sums_reveals:
                return self._two_of_three(node, a, b)
            shares = a.share or 0, b.share or 0
            message = f"it adds {name_shares(shares)} in one lane, outside a gadget"
            raise Objection(MASKING, message, self._graph.made_at[node], shares=shares)
        if (op := self._graph.ops[node]) == XOR:
            if total := self._all_three(node):
                return total
            linear = self._xor(a.linear, b.linear)
            plain = a.whole == a.linear and b.whole == b.linear
            return Lane(a.share, linear, linear if plain else self._xor(a.whole, b.whole))
        if op == ADD:
            return Lane(None, 0, words.arithmetic(ADD, a.whole, b.whole))
        linear = words.multiply(op, a.linear, b.whole)
        return Lane(a.share, linear, words.multiply(op, a.whole, b.whole))

    def _two_of_three(self, node: int, a: Lane, b: Lane) -> Lane:
        """The sum of two shares is the third plus their word, which it so reveals to two probes."""
        assert a.share is not None and b.share is not None
        words = self._words
        self._expect_alike({a.share: a.linear, b.share: b.linear}, self._graph.made_at[node])
        if a.whole == a.linear:
            a, b = b, a
        word = a.whole if b.whole == b.linear else words.sum([a.whole, b.whole, b.linear])
        shown = self._result.partial_reveals[node] = self._reveal(word)
        [third] = set(range(SUMMED_SHARES)) - {a.share, b.share}
        return Lane(third, a.linear, words.xor(a.linear, shown))

    def _all_three(self, node: int) -> Lane | None:
        """The revealed word, if this XOR adds a bare third share to the sum of the other two."""
        partial, operands = self._result.partial_reveals, self._graph.operands[node]
        for two, other in (operands, operands[::-1]) if partial else ():
            [third] = self._result.lanes_of(other)
            if isinstance(two, int) or two[0] not in partial:
                continue
            if third.share is not None and third.whole == third.linear:
                [both] = self._result.lanes_of(two)
                versions = {(third.share + 1) % SUMMED_SHARES: both.linear}
                self._expect_alike(versions | {third.share: third.linear}, self._words.now)
                return Lane(None, 0, self._words.route(partial[two[0]], two[1]))
        return None

    def _expect_alike(self, versions: dict[int, Value], where: Where) -> None:
        if len(set(versions.values())) > 1:
            self._result.disagreements.append(Disagreement(versions, where))

    def _sum(self, lanes: list[Lane], where: Where) -> Value:
        """The word that these lanes are the shares of."""
        self._words.now = where
        # A lane that holds no share counts as one of the shares that are missing.
        missing = iter(sorted(set(range(len(lanes))) - {lane.share for lane in lanes}))
        versions = {
            next(missing) if lane.share is None else lane.share: lane.linear for lane in lanes
        }
        self._expect_alike(versions, where)
        # Each `whole` includes the linear part, which the sum must have an odd number of times.
        extended = [lane.whole for lane in lanes if lane.whole != lane.linear]
        if len(extended) % 2 == 0:
            extended.append(lanes[0].linear)
        return self._words.sum(extended)

    def _output(self, port: str, registers: list[Value]) -> Value:
        secret = self._build.circuit.ports[port].secret
        made = (self._graph.made_at[value[0]] for value in registers if not isinstance(value, int))
        return self._word(registers, secret, f"'{port}'", max(made, default=self._trace.written_at))

    def _word(self, registers: list[Value], secret: bool, what: str, where: Where) -> Value:
        lanes = self._all_lanes(registers)
        for index, lane in enumerate(lanes):
            if lane.share is not None and (not secret or lane.share != index):
                place = f"share {index} of {what}" if secret else f"{what}, which is public"
                message = f"share {lane.share} of a word ends up in {place}"
                raise Objection(MASKING, message, where, shares=(lane.share, index))
        if secret:
            return self._sum(lanes, where)
        self._expect_alike({number: lane.whole for number, lane in enumerate(lanes)}, where)
        return lanes[0].whole
