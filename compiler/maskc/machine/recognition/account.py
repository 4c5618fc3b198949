"""Account for every value: it is public, linear in one share, or a wire of one whole gadget.

No hint is used. Going forwards, each value gets the roles that it could have in a gadget, and the
first with none is to blame. Going backwards from the outputs, results that have random words in
common are gathered, and matched together.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from maskc.logic.routing import NONE, Routing, by_lanes
from maskc.machine.calls.execution import Trace
from maskc.machine.objections import MASKING, Objection, Unrecognised, Where, name_shares
from maskc.machine.recognition.bilinear import BilinearUse, gather_uses, nodes_of_terms
from maskc.machine.recognition.matching import Match, Matcher, Mismatch, check_one_map
from maskc.machine.symbolic.graph import (
    LEAF,
    XOR,
    Graph,
    Plane,
    PortWord,
    SkippedResult,
    Symbol,
    Value,
    nodes_in,
)
from maskc.machine.symbolic.patterns import Instance, Pattern, PatternLibrary, Roles


@dataclass
class Recognition:
    instances: list[Instance] = field(default_factory=list)
    bilinear: list[BilinearUse] = field(default_factory=list)
    """The bilinear gadgets. Each of their results is among the `instances`."""
    linear: set[int] = field(default_factory=set)
    """Public nodes, shares of ports, results of gadgets, and what is linear in those."""


@dataclass(eq=False)
class _Group:
    """Results linked by common random words. Each share has its node and its random wires."""

    pattern: Pattern
    members: dict[int, tuple[int, dict[int, Symbol]]]


def recognise(trace: Trace, library: PatternLibrary, detailed: bool) -> Recognition:
    """Find all gadgets in a trace. Unless `detailed`, the instances do not list their wires."""
    trace.check_nothing_escaped()
    if trace.graph.crossing:
        where, how = trace.graph.crossing
        width = trace.graph.lane_bits
        lanes = (
            {s // width for s in how.sources[n : n + width] if s != NONE}
            for n in range(0, trace.graph.bits, width)
        )
        met = max(lanes, key=len)
        message = f"it brings bits of {name_shares(met)} into one lane"
        raise Objection(MASKING, message, where, shares=met)
    return _Recogniser(trace, library, detailed).run()


def roles_in(graph: Graph, library: PatternLibrary) -> list[Roles]:
    """The roles of each node. Nothing is matched, so the graph may end within a gadget."""
    numbers = _Recogniser(Trace(graph), library, detailed=False).assign_roles()
    return [library.roles[number] for number in numbers]


class _Recogniser:
    def __init__(self, trace: Trace, library: PatternLibrary, detailed: bool) -> None:
        self._trace = trace
        self._graph = trace.graph
        self._library = library
        self._detailed = detailed
        self._roles: list[int] = []
        self._matcher = Matcher(self._graph, library, self._roles)
        self._result = Recognition()
        self._inner = bytearray(len(self._graph.ops))
        self._groups: dict[int, _Group] = {}
        """The groups that still lack some results, by each of their random nodes."""
        self._spent: dict[int, int] = {}
        """The bits of each random node that gadgets have taken."""
        self._in_sech: set[int] = set()
        """The operands of XORs that can only be wires of SecH."""

    def run(self) -> Recognition:
        graph = self._graph
        self.assign_roles()
        self._find_sech()
        for instance in self._trace.gadgets:
            self._adopt(instance)
        for random in self._trace.frame_randoms:
            self._spend((random, graph.identity), 0)
        for word, value in self._trace.outputs.items():
            if isinstance(value, int):
                continue
            if not self._may_be_linear(value[0]):
                message = f"this goes to '{word.port}', though it is no share but a gadget's own"
                raise Unrecognised(MASKING, message, graph.made_at[value[0]])
            self._explain(value[0])
        for use in self._trace.operations:
            for node in nodes_in(value for plane in use.operands for value in plane):
                if not self._may_be_linear(node):
                    message = "this goes to an operation, though it is no share but a gadget's own"
                    raise Objection(MASKING, message, graph.made_at[node])
                self._explain(node)
        for node, (share, _) in graph.declassified().items():
            if not self._may_be_linear(share):
                message = "it reveals what is no share but a gadget's own"
                raise Objection(MASKING, message, graph.made_at[node])
            self._explain(share)
        # What no output needs has been in a register all the same.
        for node in reversed(range(len(graph.ops))):
            if not self._inner[node] and self._may_be_linear(node):
                self._explain(node)
        for group in self._groups.values():
            made = name_shares(group.members)
            message = f"of the result of this {group.pattern.gadget.name}, it makes only {made}"
            last = max(node for node, _ in group.members.values())
            raise Unrecognised(MASKING, message, graph.made_at[last])
        for node, op in enumerate(graph.ops):
            if op != LEAF and not self._inner[node] and node not in self._result.linear:
                raise self._misfit(node, "it belongs to no gadget that is carried through")
        results = (each for each in self._result.instances if each.terms)
        self._result.bilinear = gather_uses(graph, results)
        return self._result

    def _roles_of(self, node: int) -> Roles:
        return self._library.roles[self._roles[node]]

    def _may_be_linear(self, node: int) -> bool:
        roles = self._roles_of(node)
        return roles.share is not None or roles.public

    def assign_roles(self) -> list[int]:
        graph, library, roles = self._graph, self._library, self._roles
        combine = library.combine
        for node, op in enumerate(graph.ops):
            if op == LEAF:
                leaf = graph.leaves[node]
                if isinstance(leaf, PortWord | SkippedResult | Plane):
                    roles.append(
                        library.share(leaf.share) if graph.taints[node] else library.public
                    )
                else:
                    roles.append(library.random if graph.taints[node] else library.public)
                continue
            a, b = graph.operands[node]
            assert not isinstance(a, int)
            if isinstance(b, int):
                second = library.all_ones if b == graph.ones else library.public
            else:
                second = roles[b[0]]
            roles.append(found := combine(op, roles[a[0]], second))
            if not (library.roles[found].wires or library.roles[found].public):
                names = " or ".join(dict.fromkeys(each.gadget.name for each in library.patterns))
                raise self._misfit(node, f"that is no wire of {names}")
        return roles

    def _find_sech(self) -> None:
        """SecH's first result is built like ISW's, so only its random words tell them apart."""
        library, graph = self._library, self._graph
        if first := next((each.offset for each in library.patterns if each.mapped), 0):
            only = [min(roles.wires, default=0) > first for roles in library.roles]
            for node, number in enumerate(self._roles):
                if graph.ops[node] == XOR and only[number]:
                    self._in_sech.update(graph.reads(node))

    def _is_in_sech(self, node: int) -> bool:
        graph = self._graph
        return any(n in self._in_sech and graph.ops[n] == LEAF for n in graph.reads(node))

    def _adopt(self, instance: Instance) -> None:
        """Take over a gadget from a summary, if its operands have the right share indices."""
        for operand in instance.operands:
            for share, (node, _) in enumerate(operand):
                if self._roles_of(node).share != share:
                    message = f"this does not pass share {share} as that"
                    raise Objection(MASKING, message, instance.where)
        self._result.instances.append(instance)

    def _misfit(self, node: int, why: str) -> Objection:
        """The objection to a node that fits no gadget, naming the shares that meet in it."""
        graph = self._graph
        terms = graph.cone(graph.reads(node), stop=self._may_be_linear)
        shares = {share for term in terms if (share := self._roles_of(term).share) is not None}
        random = any(self._roles[term] == self._library.random for term in terms)
        if graph.lane_bits < graph.bits and shares:
            shares = self._lanes_met(node)
        parts = [name_shares(shares)] if shares else []
        if random:
            parts.append("random words")
        verb = "adds up" if graph.ops[node] == XOR else "multiplies"
        bare = " with no random word" if not random and len(shares) > 1 else ""
        message = f"it {verb} terms of {' and of '.join(parts)}{bare}, and {why}"
        return Unrecognised(MASKING, message, graph.made_at[node], shares=shares)

    def _lanes_met(self, node: int) -> set[int]:
        """The lanes of shares that reach lane 0 of a node."""
        met = set()
        pending = {(node, 0)}
        while pending:
            current, lane = pending.pop()
            for operand, how in self._graph.symbols(current):
                source = (by_lanes(how, self._graph.lane_bits) or ())[lane][0]
                if source != NONE and self._roles_of(operand).share is not None:
                    met.add(source)
                elif source != NONE:
                    pending.add((operand, source))
        return met

    def _explain(self, start: int) -> None:
        """Mark a node as linear, and all that it comes from, matching gadgets on the way."""
        linear = self._result.linear
        pending = [start]
        while pending:
            if (node := pending.pop()) not in linear:
                linear.add(node)
                if results := self._roles_of(node).results:
                    role = results[-1] if self._is_in_sech(node) else results[0]
                    pending += self._gather(node, *role)
                else:
                    pending += self._graph.reads(node)

    def _gather(self, node: int, pattern: Pattern, share: int) -> Iterator[int]:
        """Add a result to its group. If that completes a gadget, yield the operands' nodes."""
        try:
            shown: dict[int, Symbol] = {}
            if len(pattern.outputs) > 1:
                goal = pattern.outputs[share], (node, self._graph.identity)
                shown = self._random_wires(self._matcher.sketch(goal, node))
            group = self._join(_Group(pattern, {share: (node, shown)}))
            if len(group.members) == len(pattern.outputs):
                instance = self._instantiate(group)
                yield from (node for operand in instance.operands for node, _ in operand)
                for inner in nodes_of_terms(self._graph, instance):
                    self._inner[inner] = 1
                    yield from self._graph.reads(inner) if self._graph.ops[inner] != XOR else ()
        except Mismatch as mismatch:
            why = f"they are not the ones that {pattern.gadget.name} has there"
            raise self._misfit(mismatch.node, why) from None

    def _random_wires(self, match: Match) -> dict[int, Symbol]:
        leaves = match.leaves.items()
        return {w: v for w, v in leaves if w in self._library.periods and not isinstance(v, int)}

    def _join(self, group: _Group) -> _Group:
        [(_, shown)] = group.members.values()
        for random, _ in shown.values():
            if (other := self._groups.setdefault(random, group)) is not group:
                if other.pattern is not group.pattern or other.members.keys() & group.members:
                    raise self._used_twice(random)
                small, group = sorted((group, other), key=lambda each: len(each.members))
                group.members.update(small.members)
                for _, theirs in small.members.values():
                    self._groups.update(
                        (n, group) for n, _ in theirs.values() if self._groups.get(n) is small
                    )
        return group

    def _instantiate(self, group: _Group) -> Instance:
        pattern = group.pattern
        results = self._aligned(group)
        last = max(node for node, _ in results)
        match = self._matcher.complete(list(zip(pattern.outputs, results, strict=True)), last)
        randoms = self._random_wires(match)
        for wire, value in randoms.items():
            self._spend(value, self._library.periods[wire])
            self._groups.pop(value[0], None)
        wires = {}
        for wire, own in (*match.inner, *randoms.items()):
            node, how = _symbol(own)
            self._inner[node] = 1
            if self._detailed:
                wires[node] = wire, how
        terms = {cell: _symbol(match.leaves[wire]) for wire, cell in pattern.terms.items()}
        given = [] if terms else pattern.operands
        operands = [[_symbol(match.leaves[wire]) for wire in each] for each in given]
        mapped = tuple(self._mapped_randoms(pattern, match, last))
        instance = Instance(
            pattern, operands, results, self._graph.made_at[last], wires, mapped, terms
        )
        self._result.instances.append(instance)
        return instance

    def _mapped_randoms(
        self, pattern: Pattern, match: Match, last: int
    ) -> Iterator[tuple[int, Symbol]]:
        """Check SecH's linear map, and yield the maps of random words: the gadget's own wires."""
        leaves = match.leaves
        mapped = pattern.mapped.items()
        if pairs := [(_symbol(leaves[source]), _symbol(leaves[wire])) for wire, source in mapped]:
            found = check_one_map(self._graph, pairs, last)
            for (wire, source), between in zip(mapped, found, strict=True):
                if source in self._library.periods:
                    for node in between:
                        self._inner[node] = 1
                    yield wire, _symbol(leaves[wire])

    def _aligned(self, group: _Group) -> list[Symbol]:
        """The results, each with the routing that aligns it, as told by common random words."""
        frames: dict[int, Routing] = {}
        common: dict[int, Routing] = {}
        while waiting := [share for share in sorted(group.members) if share not in frames]:
            linked = (s for s in waiting if not common.keys().isdisjoint(group.members[s][1]))
            node, shown = group.members[share := next(linked, waiting[0])]
            frames[share] = self._graph.identity
            for wire, (_, how) in shown.items():
                if wire in common and how.bijective:
                    frames[share] = how.inverse.then(common[wire])
            if not frames[share].bijective:
                raise Mismatch(node)
            common.update((wire, how.then(frames[share])) for wire, (_, how) in shown.items())
        return [(group.members[share][0], frames[share]) for share in sorted(frames)]

    def _spend(self, value: Symbol, period: int) -> None:
        """Use up random bits. Each lane needs its own, unless the gadget has a `period`."""
        (node, how), graph = value, self._graph
        distinct = period * graph.lane_bits or graph.bits
        repeats = how.sources == how.sources[:distinct] * (graph.bits // distinct)
        if how.used.bit_count() != distinct or not repeats:
            message = "the gadget does not get all the random bits that it needs"
            raise Objection(MASKING, message, *self._users(node)[-1:])
        if self._spent.get(node, 0) & how.used:
            raise self._used_twice(node)
        self._spent[node] = self._spent.get(node, 0) | how.used

    def _used_twice(self, random: int) -> Objection:
        message = "it adds a random word that has already served elsewhere"
        return Objection(MASKING, message, *self._users(random)[-1:], self._graph.made_at[random])

    def _users(self, node: int) -> list[Where]:
        graph = self._graph
        later = range(node, len(graph.ops))
        return [graph.made_at[n] for n in later if node in graph.reads(n)]


def _symbol(value: Value) -> Symbol:
    assert not isinstance(value, int)
    return value
