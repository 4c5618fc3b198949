"""Examine a pooled export, by the proof that knows no gadget.

That proof shows that the results depend on no mask. So with all masks set to zero, what is left of
the code is the unmasked circuit, which the function check compares with the source.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.machine.calls.execution import Trace
from maskc.machine.objections import MASKING, Objection, Undecided
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import ADD, AND, LEAF, XOR, Declassified, PortWord, Value
from maskc.security.storage import MEMORY
from maskc.verify.proof.pooled import PooledWalk
from maskc.verify.proof.subject import UNFINISHED, Leak, Probe, Proof
from maskc.verify.second_proof import objection_to, subject_of
from maskc.verify.transitions.verdicts import UNCHECKED, Judgement
from maskc.verify.unmasking import Unmasked
from maskc.verify.words import WordGraph

_WORK_A_BIT, _LEAST_WORK = 3000, 20_000_000
"""For each bit of each value. Code that the compiler wrote takes a small part of that."""


def prove_pooled(build: StoredBuild, trace: Trace) -> tuple[Proof, list[Objection]]:
    """The proof, and what it has against the masking."""
    subject = replace(subject_of(build, trace), outputs=[(list(trace.outputs.values()), 0)])
    work = _LEAST_WORK + _WORK_A_BIT * trace.graph.bits * len(trace.graph.ops)
    walk = PooledWalk(subject, work, trace.outputs)
    proof = walk.run()
    # An output may hold an earlier value under the very same mask.
    stores = trace.output_overwrites.items()
    proof.leaks += (Leak([Probe(MEMORY, terms, (where,))], None) for (_, terms), where in stores)
    leaks = sorted((leak for leak in proof.leaks if leak.is_of_values), key=lambda x: not x.witness)
    objections = [objection_to(build, leak) for leak in leaks[:1]] + walk.objections
    if not proof.is_finished:
        objections.append(Undecided(MASKING, "the proof has used up its work limit"))
    return proof, objections


def judgement_of(build: StoredBuild, proof: Proof) -> Judgement:
    leaks = [objection_to(build, leak) for leak in proof.leaks if not leak.is_of_values]
    return Judgement({1: UNCHECKED if proof.verdict() == UNFINISHED else proof.verdict()}, leaks)


def without_masks(trace: Trace) -> Unmasked:
    graph, words = trace.graph, WordGraph(trace.graph.bits)
    result, made = Unmasked(trace, [], words), list[Value]()

    def read(value: Value) -> Value:
        routed = value if isinstance(value, int) else words.route(made[value[0]], value[1])
        return routed if words.possible(routed) else 0

    for node, op in enumerate(graph.ops):
        words.now, leaf = graph.made_at[node], graph.leaves.get(node)
        if isinstance(leaf, PortWord) and not leaf.share:
            made.append(words.leaf(leaf, graph.taints[node]))
        elif isinstance(leaf, Declassified):
            made.append(shown := words.leaf(None, 0))
            words.gadgets[shown[0]] = (read(leaf.share),)
            result.revealed.append(shown)
        elif op == LEAF:
            made.append(0)
        elif op in (XOR, AND):
            made.append((words.xor if op == XOR else words.and_)(*map(read, graph.operands[node])))
        elif op == ADD:
            made.append(words.arithmetic(ADD, *map(read, graph.operands[node])))
        else:
            raise Undecided(MASKING, "the proof of a pool has no rule for it", words.now)
    for leaf, value in trace.outputs.items():
        key = leaf.port, leaf.word
        result.outputs[key] = words.xor(result.outputs.get(key, 0), read(value))
    return result
