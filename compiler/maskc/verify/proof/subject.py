"""What a proof takes, and what it gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from maskc.machine.objections import VALUE, Where
from maskc.machine.symbolic.graph import Graph, PortWord, Value, nodes_in
from maskc.machine.symbolic.transitions import Change, Terms

SECURE, UNFINISHED, MAY_LEAK, LEAKS = VERDICTS = ("secure", "unfinished", "may leak", "leaks")
"""From best to worst."""


class Probe(NamedTuple):
    storage: str
    """A kind of storage, or `VALUE`."""
    terms: Terms
    """It sees the XOR of these."""
    places: tuple[Where, ...]
    """Its instruction, and then those that brought the other values there."""

    @property
    def nodes(self) -> list[int]:
        return [term[0] for term in self.terms if isinstance(term, tuple)]


@dataclass
class Subject:
    """One call, whose secret inputs are uniform sharings, independent of each other."""

    graph: Graph
    shares: int
    probes: list[Probe]
    used: Callable[[PortWord], int]
    """The bits of an input's word that may be set once it is unmasked."""
    outputs: Sequence[tuple[Sequence[Value], int]] = ()
    """Words that must together be a uniform sharing: the shares of each, and its bits."""


class Case(NamedTuple):
    inputs: dict[str, list[int]]
    """The unmasked words of each input."""
    chance: Fraction


class Witness(NamedTuple):
    """Two cases that differ only in secrets, and in the chance that an XOR of bits is 1."""

    bits: list[list[int]]
    """For each probe, the bits that go into the XOR."""
    cases: tuple[Case, Case]


class Leak(NamedTuple):
    probes: Sequence[Probe]
    witness: Witness | None
    """With none, the leak was neither shown nor ruled out."""

    @property
    def places(self) -> tuple[Where, ...]:
        return (
            tuple(p.places[0] for p in self.probes if p.places)
            if self.probes[1:]
            else self.probes[0].places
        )

    @property
    def is_of_values(self) -> bool:
        return all(probe.storage == VALUE for probe in self.probes)


@dataclass
class Proof:
    leaks: list[Leak] = field(default_factory=list)
    is_finished: bool = True
    uniform: bool | None = None
    """Whether the outputs are a uniform sharing. None if that is not known."""

    def verdict(self, values_only: bool = False) -> str:
        found = [leak for leak in self.leaks if leak.is_of_values or not values_only]
        if found:
            return LEAKS if any(leak.witness for leak in found) else MAY_LEAK
        return SECURE if self.is_finished else UNFINISHED


def value_probe(graph: Graph, value: Value, where: Where) -> Probe:
    operands = (read for node in nodes_in([value]) for read in graph.reads(node))
    makers = (graph.made_at[node] for node in operands if graph.taints[node])
    return Probe(VALUE, (value,), tuple(filter(None, dict.fromkeys((where, *makers)))))


def transition_probes(
    seen: Mapping[Change, Where], earlier: Mapping[Change, Where], kinds: Sequence[str]
) -> list[Probe]:
    """The same values often meet in several kinds of storage. One probe stands for all those."""
    probes: dict[Terms, Probe] = {}
    places = cache(lambda *both: tuple(filter(None, both)))  # the turns of a loop share them
    for change, where in seen.items():
        storage, terms = change
        if storage in kinds and terms not in probes:
            probes[terms] = Probe(storage, terms, places(where, earlier.get(change)))
    return list(probes.values())
