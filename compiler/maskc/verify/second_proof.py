"""Put a build's trace before the proof that knows no gadget, for a second verdict at order 1."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from maskc.ir.evaluate import pack_bits
from maskc.logic.routing import Routing, mask
from maskc.machine.calls.execution import Trace
from maskc.machine.objections import MASKING, TRANSITIONS, VALUE, Objection, Undecided
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import Graph, PortWord
from maskc.machine.symbolic.memory import Held
from maskc.verify.proof.first_order import WORK, prove_first_order
from maskc.verify.proof.higher_orders import prove_order
from maskc.verify.proof.subject import (
    SECURE,
    Leak,
    Probe,
    Proof,
    Subject,
    transition_probes,
    value_probe,
)
from maskc.verify.proof.wording import describe, witness_data

_WORK_AN_ORDER, _LEAST_WORK, _WORK_A_BIT = 5_000_000, 1_000_000, 300
"""The first order gets work for each bit of each value, so that small builds stay quick."""


class ShownLeak(Objection):
    witness: dict[str, object] | None = None


def subject_of(build: StoredBuild, trace: Trace) -> Subject:
    graph = trace.graph
    probes = [
        value_probe(graph, (node, graph.identity), graph.made_at[node])
        for node, taint in enumerate(graph.taints)
        if taint
    ]
    probes += transition_probes(trace.transitions, trace.earlier, build.required or build.storage)
    if build.design.packed:
        probes = _by_lanes(graph, probes)
    return Subject(graph, build.options.shares, probes, partial(_used, build))


def prove_trace(build: StoredBuild, trace: Trace, is_thorough: bool) -> Proof:
    """A thorough proof also seeks leaks of values at the higher orders that the build claims."""
    subject = subject_of(build, trace)
    probes = [probe for probe in subject.probes if probe.storage == VALUE]
    work = min(WORK, _LEAST_WORK + _WORK_A_BIT * trace.graph.bits * len(trace.graph.ops))
    proof = prove_first_order(subject, work, is_brief=not is_thorough)
    for order in range(2, build.design.order + 1):
        if not is_thorough or proof.verdict(values_only=True) != SECURE:
            break
        higher = prove_order(replace(subject, probes=probes), order, _WORK_AN_ORDER)
        proof.leaks += higher.leaks
        proof.is_finished = higher.is_finished
    return proof


def contradictions(build: StoredBuild, proof: Proof) -> Iterator[Objection]:
    """The first certain leak in each model for which the build claims an order."""
    claims = {MASKING: build.design.order, TRANSITIONS: build.claim.transition_order}
    for check in (check for check, order in claims.items() if order):
        certain = (leak for leak in proof.leaks if leak.witness)
        if leak := next(
            (each for each in certain if each.is_of_values == (check == MASKING)), None
        ):
            yield objection_to(build, leak)


def objection_to(build: StoredBuild, leak: Leak) -> Objection:
    check = MASKING if leak.is_of_values else TRANSITIONS
    message = describe(leak, partial(_bytes, build))
    if not leak.witness:
        return Undecided(check, message, *leak.places)
    shown = ShownLeak(check, message, *leak.places)
    shown.witness = witness_data(leak, partial(_bytes, build))
    return shown


def _by_lanes(graph: Graph, probes: list[Probe]) -> list[Probe]:
    """Where all shares lie in one register, a probe sees one share's lane."""
    size = graph.lane_bits
    lanes = [mask(graph.bits, (1 << size) - 1 << at) for at in range(0, graph.bits, size)]

    def part(term: Held, lane: Routing) -> Held:
        return (term[0], term[1].then(lane)) if isinstance(term, tuple) else term

    return [
        p._replace(terms=tuple(part(term, lane) for term in p.terms))
        for p in probes
        for lane in lanes
    ]


def _used(build: StoredBuild, leaf: PortWord) -> int:
    """All blocks count, also those of a last pass that is not full: their bytes are not set."""
    slots, lanes = (
        build.occupancy[leaf.port][leaf.word % build.words(leaf.port)],
        build.geometry.lanes,
    )
    return sum((slots >> bit // lanes & 1) << bit for bit in range(build.geometry.word_bits))


def _bytes(build: StoredBuild, port: str, words: Sequence[int]) -> bytes:
    padded = [*words, *[0] * build.passes * build.words(port)]
    places = (build.places(port, block) for block in range(build.options.blocks))
    blocks = ([padded[word] >> bit & 1 for word, bit in each] for each in places)
    return b"".join(pack_bits(build.circuit.ports[port], bits) for bits in blocks)
