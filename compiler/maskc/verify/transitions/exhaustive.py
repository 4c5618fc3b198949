"""Decide probes of any order exactly, on truth tables over all inputs and random bits of a block.

Probes are independent of the secrets exactly if every XOR of the bits that they see is equally
biased for all secrets. A random bit that is only ever added hides any sum that it is left in, so
the last probe of a set is looked up by the random bits that it must cancel.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import combinations, islice
from math import comb
from operator import xor
from typing import NamedTuple

from maskc.logic.gf2 import Space, all_sums
from maskc.logic.network import all_ones, input_columns
from maskc.logic.routing import NONE, by_slots
from maskc.machine.calls.execution import Trace
from maskc.machine.objections import VALUE
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import LEAF, XOR, Draw, PortWord
from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.transitions import Probe, Terms
from maskc.support.budget import Budget

MOST_BITS, MOST_SLOTS = 20, 4
"""The most bits of input shares and randomness in one block, and the most bits in a word."""
_WORK, _WORK_FOR_A_CLAIM = 2_000_000, 100_000_000
"""Work, in operations on 4,096 cases: as usual (seconds), and if a claim depends on it (minutes).
"""


class _Parity(NamedTuple):
    """One XOR of bits that a probe sees. `added` marks its random bits that are only ever added."""

    probe: Probe
    added: int
    tables: tuple[int, ...]
    """Its truth table for each value of the secret and public inputs. Secrets count fastest."""


def input_bits(build: StoredBuild, function: CFunction) -> int:
    ports = (build.circuit.ports[name] for name in function.inputs)
    words = sum(build.words(p.name) * (build.options.shares if p.secret else 1) for p in ports)
    return words * build.passes * build.geometry.slots


def is_small(build: StoredBuild, function: CFunction, trace: Trace) -> bool:
    graph, lanes = trace.graph, build.geometry.lanes
    drawn = sum(8 * leaf.size for leaf in graph.leaves.values() if isinstance(leaf, Draw))
    bits = input_bits(build, function) + drawn // lanes
    # What is revealed depends on secrets, which is all that truth tables would show.
    if bits > MOST_BITS or build.geometry.slots > MOST_SLOTS or graph.declassified():
        return False
    values = (v for terms in (*graph.operands, *(t for _, t in trace.transitions)) for v in terms)
    return all(not isinstance(v, tuple) or by_slots(v[1], lanes) is not None for v in values)


class Exhaustive:
    """The search for an attack on one call, whose inputs are fresh, independent sharings."""

    def __init__(self, build: StoredBuild, trace: Trace) -> None:
        self._build = build
        self._trace = trace
        self._blocks = build.geometry.lanes
        self._slots = build.geometry.slots
        self._positions = trace.graph.bits // self._blocks
        self._usual_budget = self._budget = Budget(_WORK)
        self._hard_budget = Budget(_WORK_FOR_A_CLAIM if build.claims_hardening else _WORK)
        self._known_parities: dict[frozenset[str], list[_Parity]] = {}
        sizes = self._count_variables()
        self._free, self._secrets, self._publics = sizes
        self._ones, self._variables = all_ones(sum(sizes)), input_columns(sum(sizes))
        unused = iter(self._variables)
        self._supply = [iter(list(islice(unused, size))) for size in sizes]
        self._sharings: dict[tuple[str, int], list[list[int]]] = {}
        self._nodes: list[list[int]] = []
        for node, op in enumerate(trace.graph.ops):
            if op == LEAF:
                self._nodes.append(self._leaf(trace.graph.leaves[node]))
            else:
                a, b = map(self._bits, trace.graph.operands[node])
                self._nodes.append(list(map(xor if op == XOR else int.__and__, a, b)))

    def attack(
        self, order: int, storage: Iterable[str], hard: bool = True
    ) -> tuple[Probe, ...] | None:
        """Find exactly `order` probes that leak together, or raise `BudgetExhaustedError`.

        `hard` allows more work, for when nothing else can settle a claim.
        """
        self._budget = self._hard_budget if hard else self._usual_budget
        if (kinds := frozenset(storage)) not in self._known_parities:
            self._known_parities[kinds] = self._parities(kinds)
        parities = self._known_parities[kinds]
        by_added: dict[int, list[int]] = {}
        for number, parity in enumerate(parities):
            by_added.setdefault(parity.added, []).append(number)
        cost = max(1, (1 << self._free) // 4096) << self._secrets + self._publics
        self._budget.spend(4 * comb(len(parities), order - 1))
        for first in combinations(range(len(parities)), order - 1):
            added = reduce(xor, (parities[number].added for number in first), 0)
            lasts = [n for n in by_added.get(added, ()) if not first or n > first[-1]]
            self._budget.spend(cost * (len(lasts) + order) if lasts else 0)
            if lasts:
                columns = zip(*(parities[n].tables for n in first), strict=True)
                sums = [reduce(xor, column) for column in columns] or [0] * len(parities[0].tables)
                for last in lasts:
                    if self._differs(
                        list(map(int.bit_count, map(xor, sums, parities[last].tables)))
                    ):
                        return tuple(parities[number].probe for number in (*first, last))
        return None

    def _differs(self, counts: list[int]) -> bool:
        size = 1 << self._secrets
        starts = range(0, len(counts), size)
        return any(len(set(counts[start : start + size])) > 1 for start in starts)

    def _count_variables(self) -> tuple[int, int, int]:
        """The numbers of free bits (masks and random bits), of secret bits and of public bits."""
        build = self._build
        leaves = self._trace.graph.leaves.values()
        free = sum(8 * leaf.size // self._blocks for leaf in leaves if isinstance(leaf, Draw))
        secrets = publics = 0
        for name in {leaf.port for leaf in leaves if isinstance(leaf, PortWord)}:
            port = build.circuit.ports[name]
            if port.secret:
                secrets += build.passes * port.bits
                free += build.passes * build.words(name) * self._slots * (build.options.shares - 1)
            else:
                publics += build.passes * port.bits
        return free, secrets, publics

    def _leaf(self, leaf: object) -> list[int]:
        build = self._build
        free, secrets, publics = self._supply
        if isinstance(leaf, Draw):
            drawn = 8 * leaf.size // self._blocks
            return [next(free) if n < drawn else 0 for n in range(self._positions)]
        assert isinstance(leaf, PortWord)
        secret = build.circuit.ports[leaf.port].secret
        if leaf[:2] not in self._sharings:
            used = build.occupancy[leaf.port][leaf.word % build.words(leaf.port)]
            supply = secrets if secret else publics
            value = [next(supply) if used >> n & 1 else 0 for n in range(self._slots)]
            masks = [[next(free) for _ in value] for _ in range(build.options.shares - 1) if secret]
            first = [reduce(xor, column) for column in zip(value, *masks, strict=True)]
            self._sharings[leaf[:2]] = [first, *masks] if secret else [value] * build.options.shares
        shares = self._sharings[leaf[:2]][leaf.share :]
        return [bit for share in shares for bit in share][: self._positions]

    def _bits(self, value: Held) -> list[int]:
        assert not isinstance(value, str)
        if isinstance(value, int):
            return [self._ones * (value >> n * self._blocks & 1) for n in range(self._positions)]
        bits = self._nodes[value[0]]
        return [0 if n == NONE else bits[n] for n in by_slots(value[1], self._blocks) or ()]

    def _probes(self, storage: frozenset[str]) -> Iterator[tuple[Probe, Terms]]:
        graph = self._trace.graph
        for node, taint in enumerate(graph.taints):
            if taint:
                yield Probe(VALUE, graph.made_at[node]), ((node, graph.identity),)
        for (kind, terms), where in self._trace.transitions.items():
            if kind in storage:
                yield Probe(kind, where), terms

    def _parities(self, storage: frozenset[str]) -> list[_Parity]:
        sums: dict[int, Probe] = {}
        for probe, terms in self._probes(storage):
            bits = [reduce(xor, column) for column in zip(*map(self._bits, terms), strict=True)]
            for start in range(0, self._positions, self._slots):
                span = all_sums(Space(bits[start : start + self._slots]).rows.values())
                self._budget.spend(len(span) * max(1, self._ones.bit_length() // 256))
                for table in span:
                    sums.setdefault(min(table, table ^ self._ones), probe)
        sums.pop(0, None)
        added = dict.fromkeys(sums, 0)
        for number in range(self._free):
            low = self._ones ^ self._variables[number]
            changes = {table: (table ^ table >> (1 << number)) & low for table in sums}
            if set(changes.values()) <= {0, low}:
                added.update((t, added[t] | 1 << number) for t, change in changes.items() if change)
        size, count = 1 << self._free, 1 << self._secrets + self._publics
        ones = (1 << size) - 1
        return [
            _Parity(probe, added[table], tuple(table >> n * size & ones for n in range(count)))
            for table, probe in sums.items()
        ]
