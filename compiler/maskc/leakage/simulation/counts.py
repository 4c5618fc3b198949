"""Count in machine code: the ANDs of a cipher's first rounds, and the operations for the bounds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from math import ceil, floor

from maskc.ir.circuit import Export, Scope, ScopeKind, multiplies_secrets
from maskc.leakage.bounds import Operations
from maskc.leakage.simulation.recording import Recording
from maskc.machine.recognition.account import roles_in
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import LEAF, SHARE
from maskc.machine.symbolic.patterns import PatternLibrary
from maskc.security.gadgets.catalogue import SECH
from maskc.security.gadgets.netlist import AND, netlist

_ANDS_IN_A_POOL = 3
"""For one of the circuit. The fourth is of two masks."""


def ands_in_rounds(build: StoredBuild, routine: CFunction, rounds: int) -> int | None:
    """How many ANDs of secrets the code runs in its first `rounds`. None means the whole call."""
    export = build.circuit.exports[routine.name]
    before = _ands_before(export)
    loop = _round_loop(export.scopes, before)
    if loop is None or rounds >= len(loop.children):
        return None
    part = Fraction(before[loop.children[rounds - 1].nodes.stop], before[-1] * build.passes)
    gadgets = ceil(routine.and_gadgets * part)
    if build.design.pools(export):
        return _ANDS_IN_A_POOL * gadgets
    by_sech = floor(routine.sech_gadgets * part)
    counts = {build.design.product: gadgets - by_sech, SECH: by_sech}
    shares = build.design.shares
    return sum(n * netlist(gadget, shares).ops.count(AND) for gadget, n in counts.items() if n)


def _ands_before(export: Export) -> list[int]:
    nodes = export.nodes
    ands = (node.width if multiplies_secrets(node, nodes) else 0 for node in nodes)
    return list(accumulate(ands, initial=0))


def _round_loop(scopes: Iterable[Scope], before: list[int]) -> Scope | None:
    """The outermost loop that has most of the ANDs, and some of them in its first turn."""

    def ands(scope: Scope) -> int:
        return before[scope.nodes.stop] - before[scope.nodes.start]

    while heavy := next((scope for scope in scopes if 2 * ands(scope) > before[-1]), None):
        if heavy.kind is ScopeKind.LOOP and len(heavy.children) > 1 and ands(heavy.children[0]):
            return heavy
        scopes = heavy.children
    return None


def count_pooled_operations(recording: Recording, whole: Recording) -> Operations:
    """All count as repeated as often as any value of the call, which favours the attacker."""
    graph = recording.graph
    made = sum(
        graph.ops[node] != LEAF and bool(graph.taints[node] & SHARE) for node in recording.nodes
    )
    return Operations({max(whole.repeats().values(), default=1): made}, {}, {})


def count_operations(recording: Recording, library: PatternLibrary) -> Operations:
    """Count the operations on whole sharings, by how often their operands are handled.

    A value is handled when it is computed, loaded or stored, and by each operation on it. Share 0
    represents its sharing. Code that is not made of the design's gadgets raises an `Objection`.
    """
    graph = recording.graph
    roles = roles_in(graph, library)
    shares = {node for node, role in enumerate(roles) if role.share is not None}
    handled = Counter(recording.transfers)
    found: list[tuple[Counter[int], set[int]]] = []
    counted: set[int] = set()
    linear, refreshes, products = (Counter[int]() for _ in range(3))
    for node in recording.nodes:
        if graph.ops[node] == LEAF or node not in shares:
            continue
        operands = shares & graph.cone(graph.reads(node), stop=shares.__contains__)
        results = roles[node].results
        handled[node] += 1
        if any(pattern.terms for pattern, _ in results):
            # Each AND in a bilinear gadget counts as a product, which favours the attacker.
            for inner in sorted(graph.cone(graph.reads(node), stop=shares.__contains__) - counted):
                factors = set(graph.reads(inner)) if graph.ops[inner] == AND else set()
                if {roles[factor].share for factor in factors} == {0}:
                    counted.add(inner)
                    handled.update(factors)
                    found.append((products, factors))
            continue
        if not results or roles[node].share == 0:  # a whole gadget handles its operands once
            handled.update(operands)
        if roles[node].share == 0:
            kind = refreshes if results else linear
            if any(len(pattern.operands) == 2 for pattern, _ in results):
                kind = products
            found.append((kind, operands))
    for kind, operands in found:
        kind[max(map(handled.__getitem__, operands), default=1)] += 1
    return Operations(*(dict(sorted(kind.items())) for kind in (linear, refreshes, products)))
