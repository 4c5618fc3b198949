"""The order in which the proof takes the nodes of a trace, and when it judges each probe.

Nodes go by their depth in products, so that all shares of a product are complete before any is
used. Only then are the variables changed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain, groupby

from maskc.machine.symbolic.graph import AND, LEAF, XOR, Graph, PortWord, nodes_in
from maskc.machine.symbolic.transitions import Terms
from maskc.verify.proof.subject import Probe, Subject

_Reads = Mapping[int, list[int]]
"""Nodes in the order of execution, each with the nodes that it reads."""


class Schedule:
    def __init__(self, subject: Subject) -> None:
        graph = subject.graph
        self.unknown: list[Probe] = []
        """Probes on a secret that other code has left, of which nothing is known."""
        probes = self._distinct(subject)
        outputs = nodes_in(share for shares, _ in subject.outputs for share in shares)
        terms = set(chain.from_iterable(probe.terms for probe in probes))
        nodes = sorted(graph.cone(outputs + [term[0] for term in terms if isinstance(term, tuple)]))
        reads = {node: graph.reads(node) for node in nodes}
        self.complete = _complete_sums(graph, reads).union(outputs)
        depths = _depths(graph, reads, self.complete)
        nodes.sort(key=depths.__getitem__)
        self.levels = [list(level) for _, level in groupby(nodes, depths.__getitem__)]
        self.position = {node: position for position, node in enumerate(nodes)}
        self.last_read = {read: at for at, node in enumerate(nodes) for read in reads[node]}
        self.last_read |= dict.fromkeys(outputs, len(nodes))
        last_use = self.position | self.last_read
        self.due: dict[int, list[Probe]] = defaultdict(list)
        for probe in probes:
            own = probe.nodes
            at = max(map(self.position.__getitem__, own))
            self.due[nodes[at]].append(probe)
            for node in own:
                if last_use[node] < at:
                    last_use[node] = at
        self.dying: dict[int, list[int]] = defaultdict(list)
        for node, at in last_use.items():
            if at < len(nodes):
                self.dying[nodes[at]].append(node)

    def _distinct(self, subject: Subject) -> list[Probe]:
        """Of probes that see the same, the first is kept, so that those on values win."""
        distinct: dict[Terms, Probe] = {}
        for probe in subject.probes:
            if set(map(type, probe.terms)) != {tuple}:
                self.unknown.append(probe)
                continue
            terms = _cancelled(subject.graph, probe.terms)
            if terms and terms not in distinct and terms[::-1] not in distinct:
                distinct[terms] = probe if terms == probe.terms else probe._replace(terms=terms)
        return list(distinct.values())


def _cancelled(graph: Graph, terms: Terms) -> Terms:
    """Equal terms cancel. Where a sum follows one of its operands, the probe sees the other."""
    if len(terms) != 2:
        return tuple(term for term in dict.fromkeys(terms) if terms.count(term) % 2)
    old, new = terms
    assert isinstance(old, tuple) and isinstance(new, tuple)
    if old[0] > new[0]:
        old, new = new, old
    if graph.ops[new[0]] == XOR:
        first, second = graph.operands[new[0]]
        for a, b in ((first, second), (second, first)):
            if isinstance(a, tuple) and a[0] == old[0] and a[1].then(new[1]) is old[1]:
                return ((b[0], b[1].then(new[1])),) if isinstance(b, tuple) else ()
    return () if old == new else terms


def _complete_sums(graph: Graph, nodes: _Reads) -> set[int]:
    """The nodes that are used otherwise than by adding more products to them.

    Only those are made linear, which spares changes of variables that the next would undo.
    """
    products: set[int] = set()
    complete: set[int] = set()
    terms: Counter[int] = Counter()
    for node, reads in nodes.items():
        is_sum = graph.ops[node] == XOR
        if graph.ops[node] == AND or (is_sum and products.issuperset(reads)):
            products.add(node)
        if not is_sum:
            complete.update(reads)
        elif node not in products:
            terms.update(products.intersection(reads))
            complete.update(reads if products.isdisjoint(reads) else ())
    complete.update(node for node, count in terms.items() if count > 1)
    return {node for node in complete if graph.ops[node] != AND}


def _depths(graph: Graph, nodes: _Reads, complete: set[int]) -> dict[int, int]:
    """A leaf has the depth of its first reader, so that its masks are made no sooner."""
    depths: dict[int, int] = {}
    has_products: set[int] = set()
    first: dict[int, int] = {}
    for node, reads in nodes.items():
        ended = has_products.intersection(reads) & complete
        depth = depths[node] = max([depths[read] + (read in ended) for read in reads], default=0)
        if has_products.intersection(reads) - ended or graph.ops[node] not in (LEAF, XOR):
            has_products.add(node)
        for read in reads:
            if graph.ops[read] == LEAF:
                first[read] = min(first.get(read, depth), depth)
    depths |= first
    # A change of variables reaches only words that exist, so a word's shares are made together.
    sharings: dict[object, list[int]] = defaultdict(list)
    for node in nodes:
        if isinstance(share := graph.leaves.get(node), PortWord):
            sharings[share.port, share.word].append(node)
    for shares in sharings.values():
        depths.update(dict.fromkeys(shares, min(map(depths.__getitem__, shares))))
    return depths
