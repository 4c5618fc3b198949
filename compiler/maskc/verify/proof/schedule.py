"""The order in which the proof takes the nodes of a trace, and when it judges each probe.

Nodes go by their depth in products, so that all shares of a product are complete before any is
used. Only then are the variables changed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, groupby, permutations

from maskc.machine.symbolic.graph import AND, LEAF, XOR, Graph, PortWord, nodes_in
from maskc.machine.symbolic.transitions import Terms
from maskc.verify.proof.subject import Probe, Subject


class Schedule:
    def __init__(self, subject: Subject) -> None:
        graph = subject.graph
        self.unknown: list[Probe] = []
        """Probes on a secret that other code has left, of which nothing is known."""
        probes = self._distinct(subject)
        outputs = nodes_in(share for shares, _ in subject.outputs for share in shares)
        nodes = sorted(graph.cone(chain(outputs, *(probe.nodes for probe in probes))))
        self.complete = _complete_sums(graph, nodes).union(outputs)
        depths = _depths(graph, nodes, self.complete)
        nodes.sort(key=depths.__getitem__)
        self.levels = [list(level) for _, level in groupby(nodes, depths.__getitem__)]
        self.position = {node: position for position, node in enumerate(nodes)}
        self.last_read = {read: at for at, node in enumerate(nodes) for read in graph.reads(node)}
        self.last_read |= dict.fromkeys(outputs, len(nodes))
        last_use = self.position | self.last_read
        self.due: dict[int, list[Probe]] = defaultdict(list)
        for probe in probes:
            seen = probe.nodes
            at = max(map(self.position.__getitem__, seen))
            self.due[nodes[at]].append(probe)
            for node in seen:
                last_use[node] = max(last_use[node], at)
        self.dying: dict[int, list[int]] = defaultdict(list)
        for node, at in last_use.items():
            if at < len(nodes):
                self.dying[nodes[at]].append(node)

    def _distinct(self, subject: Subject) -> list[Probe]:
        """Of probes that see the same, the first is kept, so that those on values win."""
        given: set[Terms] = set()
        distinct: dict[object, Probe] = {}
        for probe in subject.probes:
            if probe.terms in given:
                continue
            given.add(probe.terms)
            if not all(isinstance(term, tuple) for term in probe.terms):
                self.unknown.append(probe)
                continue
            terms = _cancelled(subject.graph, probe.terms)
            if len(odd := frozenset(terms)) < len(terms):
                odd = frozenset(term for term in terms if terms.count(term) % 2)
            if odd and odd not in distinct:
                distinct[odd] = Probe(probe.storage, terms, probe.places)
        return list(distinct.values())


def _cancelled(graph: Graph, terms: Terms) -> Terms:
    """Where a sum follows one of its own operands, the probe sees just the other."""
    for old, new in permutations(terms) if len(terms) == 2 else ():
        if isinstance(new, tuple) and graph.ops[new[0]] == XOR:
            for a, b in permutations(graph.operands[new[0]]):
                if isinstance(a, tuple) and (a[0], a[1].then(new[1])) == old:
                    return ((b[0], b[1].then(new[1])),) if isinstance(b, tuple) else ()
    return terms


def _complete_sums(graph: Graph, nodes: Sequence[int]) -> set[int]:
    """The nodes that are used otherwise than by adding more products to them.

    Only those are made linear, which spares changes of variables that the next would undo.
    """
    products: set[int] = set()
    complete: set[int] = set()
    terms: Counter[int] = Counter()
    for node in nodes:
        reads, is_sum = graph.reads(node), graph.ops[node] == XOR
        if graph.ops[node] == AND or (is_sum and products.issuperset(reads)):
            products.add(node)
        if not is_sum:
            complete.update(reads)
        elif node not in products:
            terms.update(products.intersection(reads))
            complete.update(reads if products.isdisjoint(reads) else ())
    complete.update(node for node, count in terms.items() if count > 1)
    return {node for node in complete if graph.ops[node] != AND}


def _depths(graph: Graph, nodes: Sequence[int], complete: set[int]) -> dict[int, int]:
    """A leaf has the depth of its first reader, so that its masks are made no sooner."""
    depths: dict[int, int] = {}
    has_products: set[int] = set()
    for node in nodes:
        reads = graph.reads(node)
        ended = (read in has_products and read in complete for read in reads)
        depths[node] = max(
            map(sum, zip(map(depths.__getitem__, reads), ended, strict=True)), default=0
        )
        is_open = any(read in has_products and read not in complete for read in reads)
        if is_open or graph.ops[node] not in (LEAF, XOR):
            has_products.add(node)
    first: dict[int, int] = {}
    for node in nodes:
        for leaf in (read for read in graph.reads(node) if graph.ops[read] == LEAF):
            first[leaf] = min(first.get(leaf, depths[node]), depths[node])
    depths |= first
    # A change of variables reaches only words that exist, so a word's shares are made together.
    sharings: dict[object, list[int]] = defaultdict(list)
    for node in nodes:
        if isinstance(share := graph.leaves.get(node), PortWord):
            sharings[share.port, share.word].append(node)
    for shares in sharings.values():
        depths.update(dict.fromkeys(shares, min(map(depths.__getitem__, shares))))
    return depths
