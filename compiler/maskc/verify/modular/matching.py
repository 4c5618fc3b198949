"""Match the nodes of one run of an operation with the wires of its net.

Only the random words are not known by their place. They are found by going back from the results,
guided by the shape of what lies below each node. Then every wire is looked up, going forwards.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable
from functools import cache
from typing import NamedTuple

from maskc.ir.modular import Operation
from maskc.machine.calls.operations import Use
from maskc.machine.objections import MASKING, Objection, Undecided, name_shares
from maskc.machine.symbolic import graph as symbolic
from maskc.machine.symbolic.graph import Declassified, Draw, Graph, Value
from maskc.security.modular.net import ONE, ZERO, Literal, Net, Op
from maskc.security.modular.operations import net_of

_OPS = {symbolic.XOR: Op.XOR, symbolic.AND: Op.AND}


class Label(NamedTuple):
    """What a secret wire is to the rule on transitions."""

    share: int | None
    views: frozenset[Hashable]


class _Gates:
    """Gates in a normal form: each once, with its operands sorted and no inversion into an XOR."""

    def __init__(self) -> None:
        self.gates: list[tuple[Op, tuple[Literal, ...]]] = [(Op.CONSTANT, ())]
        self.shapes = [0]
        """A hash of all below each gate, in which all random words look alike."""
        self.known: dict[tuple[Op, tuple[Literal, ...]], int] = {}

    def leaf(self, op: Op, position: int = -1) -> Literal:
        self.gates.append((op, ()))
        self.shapes.append(hash((op.value, position)))
        return 2 * (len(self.gates) - 1)

    def gate(self, op: Op, a: Literal, b: Literal, may_add: bool = True) -> Literal | None:
        inverted = 0
        if op is Op.XOR:
            if min(a, b) <= ONE:
                return a ^ b
            inverted, a, b = (a ^ b) & 1, a & ~1, b & ~1
        if (key := (op, (min(a, b), max(a, b)))) not in self.known:
            if not may_add:
                return None
            self.known[key] = len(self.gates)
            self.gates.append(key)
            self.shapes.append(hash((op.value, *sorted(map(self.shape, key[1])))))
        return 2 * self.known[key] + inverted

    def shape(self, literal: Literal) -> int:
        return hash((self.shapes[literal >> 1], literal & 1))


class _Pattern(NamedTuple):
    net: Net
    gates: _Gates
    literals: list[Literal]
    """For each wire of the net."""

    def of(self, literal: Literal) -> Literal:
        return self.literals[literal >> 1] ^ literal & 1


@cache
def _pattern(operation: Operation, shares: int, lanes: int) -> _Pattern:
    pattern = _Pattern(net_of(operation, shares, lanes).flattened(), _Gates(), [ZERO])
    for number, wire in enumerate(pattern.net.wires[1:]):
        if wire.operands:
            a, b = map(pattern.of, wire.operands)
            pattern.literals.append(pattern.gates.gate(wire.op, a, b) or ZERO)
        else:
            pattern.literals.append(
                pattern.gates.leaf(wire.op, number if wire.op is Op.INPUT else -1)
            )
    return pattern


def match(graph: Graph, use: Use, shares: int) -> dict[int, Label]:
    """The label of each secret node. Any other depends only on random words that serve nothing."""
    return _Match(graph, use, _pattern(use.operation, shares, graph.bits)).run()


class _Match:
    def __init__(self, graph: Graph, use: Use, pattern: _Pattern) -> None:
        self._graph, self._use, self._pattern = graph, use, pattern
        self._code = _Gates()
        self._literals: dict[int, Literal] = {}
        """For each node, but those that reveal a flag."""
        self._flags: dict[int, Literal] = {}

    def run(self) -> dict[int, Label]:
        self._read_code()
        net, pattern = self._pattern.net, self._pattern
        outputs = [self._literal(value, self._use.nodes[-1]) for value in self._use.outputs]
        wanted = [pattern.of(literal) for literal, _ in net.outputs]
        found = self._look_up(self._random_words(zip(wanted, outputs, strict=True)))
        labels: dict[int, Label] = {}
        for wire, literal in zip(net.wires, pattern.literals, strict=True):
            if (own := found[literal >> 1]) is not None:
                share, views = labels.get(own >> 1, (wire.index, frozenset()))
                labels[own >> 1] = Label(share, views | wire.views)

        def in_code(literal: Literal) -> Literal | None:
            own = found[literal >> 1]
            return None if own is None else own ^ literal & 1

        spare = self._check_no_other_gate(labels)
        if list(map(in_code, wanted)) != outputs:
            raise self._misfit("its results are not those of", self._use.nodes[-1])
        flags = {in_code(pattern.of(flag)) for flag in net.flags}
        self._check_flags(flags, spare)
        labelled = ((node, labels.get(literal >> 1)) for node, literal in self._literals.items())
        return {node: label for node, label in labelled if label and label.views}

    def _read_code(self) -> None:
        graph, code, inputs = self._graph, self._code, len(self._pattern.net.inputs)
        for position, node in enumerate(self._use.nodes):
            leaf, literal = graph.leaves.get(node), None
            if isinstance(leaf, Declassified):
                self._flags[node] = self._literal(leaf.share, node)
                continue
            if position < inputs:
                literal = code.leaf(Op.INPUT, position)
            elif isinstance(leaf, Draw) and 8 * leaf.size == graph.bits:
                literal = code.leaf(Op.RANDOM)
            elif op := _OPS.get(graph.ops[node]):
                a, b = (self._literal(value, node) for value in graph.operands[node])
                literal = code.gate(op, a, b)
            if literal is None:
                raise self._misfit("this is no wire of", node)
            self._literals[node] = literal

    def _literal(self, value: Value, reader: int) -> Literal:
        if value in (0, self._graph.ones):
            return ONE if value else ZERO
        if isinstance(value, int) or value[1] is not self._graph.identity:
            raise self._misfit("this is no wire of", reader)
        if value[0] not in self._literals:
            raise self._misfit("this is no operand of", reader)
        return self._literals[value[0]]

    def _random_words(self, roots: Iterable[tuple[Literal, Literal]]) -> dict[int, int]:
        """For gates of the pattern, those of the code. It is a guess, which `_look_up` tests."""
        ours, theirs, paired = self._pattern.gates, self._code, dict[int, int]()
        pending, ties = list(roots), deque[tuple[tuple[Literal, ...], tuple[Literal, ...]]]()
        taken: set[int] = set()

        def fits(own: Literal, other: Literal) -> bool:
            is_free = own >> 1 not in paired and other >> 1 not in taken
            return paired.get(own >> 1) == other >> 1 or (
                is_free and ours.shape(own) == theirs.shape(other)
            )

        waited = 0
        while pending or ties:
            if pending:
                own, other = pending.pop()
                if own >> 1 not in paired and fits(own, other):
                    paired[own >> 1], waited = other >> 1, 0
                    taken.add(other >> 1)
                    if operands := ours.gates[own >> 1][1]:
                        ties.appendleft((operands, theirs.gates[other >> 1][1]))
                continue
            operands, others = ties.popleft()
            ways = [way for way in (others, others[::-1]) if all(map(fits, operands, way))]
            if len(ways) == 2 and waited <= len(ties) and operands[0] != operands[1]:
                ties.append((operands, others))
                waited += 1
            elif ways:
                pending += zip(operands, ways[0], strict=True)
        return paired

    def _look_up(self, paired: dict[int, int]) -> list[Literal | None]:
        """For each gate of the pattern, its value in the code, if the code computes that."""
        found: list[Literal | None] = [ZERO]
        for number, (op, operands) in enumerate(self._pattern.gates.gates[1:], 1):
            if op is Op.INPUT:
                found.append(2 * number)
            elif op is Op.RANDOM:
                is_random = number in paired and self._code.gates[paired[number]][0] is op
                found.append(2 * paired[number] if is_random else None)
            else:
                a, b = (found[literal >> 1] for literal in operands)
                if a is None or b is None:
                    found.append(None)
                else:
                    given = a ^ operands[0] & 1, b ^ operands[1] & 1
                    found.append(self._code.gate(op, *given, may_add=False))
        return found

    def _check_no_other_gate(self, labels: dict[int, Label]) -> set[int]:
        """Gives the gates that depend only on spare random words, such as rejected ones."""
        spare: set[int] = set()
        strange: list[int] = []
        for number, (op, operands) in enumerate(self._code.gates):
            if number not in labels:
                is_spare = op is not Op.INPUT and all(each >> 1 in spare for each in operands)
                (spare.add if is_spare else strange.append)(number)
        if not strange:
            return spare
        # If random words could not be told, all that follows them is strange. Shapes still hold.
        shapes = set(self._pattern.gates.shapes)
        first = next((n for n in strange if self._code.shapes[n] not in shapes), strange[0])
        node = next(node for node, literal in self._literals.items() if literal >> 1 == first)
        given = (labels.get(each >> 1) for each in self._code.gates[first][1])
        shares = {label.share for label in given if label and label.share is not None}
        if len(shares) > 1:
            name = self._use.operation.name
            message = f"it combines {name_shares(shares)} with no random word, within {name}"
            raise Objection(MASKING, message, self._graph.made_at[node], shares=shares)
        raise self._misfit("this is no wire of", node)

    def _check_flags(self, wanted: set[Literal | None], spare: set[int]) -> None:
        graph, tested = self._graph, set()
        for node, literal in self._flags.items():
            if literal >> 1 not in spare and literal not in wanted:
                raise Objection(
                    MASKING, "it reveals what is no flag of a draw", graph.made_at[node]
                )
            if len(self._use.zeros.get(node, ())) == graph.bits:
                tested.add(literal)
        if not tested >= wanted:
            message = "it goes on though a lane may have no random value below the modulus"
            raise Objection(MASKING, message, self._use.where)

    def _misfit(self, what: str, node: int) -> Objection:
        return Undecided(MASKING, f"{what} {self._use.operation.name}", self._graph.made_at[node])
