"""Follow the terms of bilinear gadgets back to their products, and gather each gadget's results.

Matching finds every result alone, with a term for each pair of shares. Results whose terms have a
value in common are one gadget, since a probe on that value is in both.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from networkx.utils import UnionFind

from maskc.machine.objections import MASKING, Objection
from maskc.machine.symbolic.graph import XOR, Graph
from maskc.machine.symbolic.patterns import Instance
from maskc.security.gadgets.cells import Cell


@dataclass(eq=False)
class BilinearUse:
    results: list[Instance] = field(default_factory=list)
    cells: dict[int, Cell] = field(default_factory=dict)
    """For each product, and each sum within a term: the two share indices that it is of."""


def nodes_of_terms(graph: Graph, instance: Instance) -> dict[int, Cell]:
    """The roles have shown that a term is XORs of products, each of two linear values."""
    cells: dict[int, Cell] = {}
    for cell, (term, _) in instance.terms.items():
        for node in graph.cone([term], stop=lambda node: graph.ops[node] != XOR):
            _place(graph, cells, node, cell)
    return cells


def gather_uses(graph: Graph, instances: Iterable[Instance]) -> list[BilinearUse]:
    found = {instance: nodes_of_terms(graph, instance) for instance in instances}
    linked: UnionFind[Instance] = UnionFind()
    first_user: dict[int, Instance] = {}
    for instance, cells in found.items():
        linked.union(instance, *{first_user.setdefault(node, instance) for node in cells})
    uses: dict[Instance, BilinearUse] = defaultdict(BilinearUse)
    for instance, cells in found.items():
        use = uses[linked[instance]]
        use.results.append(instance)
        for node, cell in cells.items():
            _place(graph, use.cells, node, cell)
    return list(uses.values())


def _place(graph: Graph, cells: dict[int, Cell], node: int, cell: Cell) -> None:
    if cells.setdefault(node, cell) != cell:
        message = "it serves two terms of a bilinear gadget"
        raise Objection(MASKING, message, graph.made_at[node], shares=cell)
