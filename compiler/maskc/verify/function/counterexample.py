"""Run a call's graph on numbers, to show an input on which it differs from the source."""

from __future__ import annotations

import random
from functools import reduce
from operator import xor

from maskc.hardware.multipliers import multiply
from maskc.ir.evaluate import evaluate_gates, pack_bits, read
from maskc.machine.calls.execution import Trace
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import LEAF, MULTIPLIERS, XOR, Declassified, Draw, PortWord, Value
from maskc.verify.function.equivalence import Inputs

_TRIALS, _MOST_NODES = 16, 2_000_000
"""A large graph gets fewer trials, so that they evaluate about this many nodes in all."""


def find_counterexample(
    build: StoredBuild, function: CFunction, trace: Trace, inputs: Inputs | None = None
) -> str | None:
    """Describe an input with a wrong output. If none is given, random ones are tried."""
    generator = random.Random(0)
    for _ in range(max(1, min(_TRIALS, _MOST_NODES // (1 + len(trace.graph.ops))))):
        blocks = [
            inputs
            or {p: [generator.getrandbits(1) for _ in build.layouts[p]] for p in function.inputs}
            for _ in range(build.options.blocks)
        ]
        outputs = _simulate(build, trace, blocks, generator)
        for number, given in enumerate(blocks):
            for port, bits in _expected(build, function, given).items():
                found = [outputs[port, word] >> bit & 1 for word, bit in build.places(port, number)]
                if found != bits:
                    ports = build.circuit.ports
                    named = (f"{p}={pack_bits(ports[p], v).hex()}" for p, v in given.items())
                    case = f"with {' '.join(named) or 'no input'}"
                    if len(blocks) > 1:
                        case += f" in block {number}"
                    ours, theirs = (pack_bits(ports[port], v).hex() for v in (found, bits))
                    return f"{case} it can give {port}={ours}, and the source gives {theirs}"
    return None


def _expected(build: StoredBuild, function: CFunction, inputs: Inputs) -> Inputs:
    if function.is_refresh:
        return inputs
    export = build.circuit.exports[function.name]
    nodes = evaluate_gates(export.nodes, [inputs[port] for port in export.inputs])
    return {port: read(bits, nodes) for port, bits in export.outputs.items()}


def _shared(
    build: StoredBuild, blocks: list[Inputs], generator: random.Random
) -> dict[PortWord, int]:
    geometry, count = build.geometry, build.options.shares
    registers: dict[PortWord, int] = {}
    for port in blocks[0]:
        words = build.as_words(port, [bit for inputs in blocks for bit in inputs[port]])
        for index, word in enumerate(words):
            shares = [generator.getrandbits(geometry.word_bits) for _ in range(count)]
            shares[0] = reduce(xor, shares[1:], word)
            if not build.circuit.ports[port].secret:
                shares = [geometry.register.in_every_lane(word)]
            elif geometry.register.packed:
                shares = [sum(share << n * geometry.word_bits for n, share in enumerate(shares))]
            registers.update((PortWord(port, index, n), share) for n, share in enumerate(shares))
    return registers


def _simulate(
    build: StoredBuild, trace: Trace, blocks: list[Inputs], generator: random.Random
) -> dict[tuple[str, int], int]:
    """Evaluate the graph on random shares of the inputs, and give the outputs' unmasked words."""
    graph = trace.graph
    given = _shared(build, blocks, generator)
    values: list[int] = []

    def number(value: Value) -> int:
        return value if isinstance(value, int) else value[1].apply(values[value[0]])

    for node, op in enumerate(graph.ops):
        if op == LEAF:
            if isinstance(leaf := graph.leaves[node], Declassified):
                values.append(number(leaf.share))
                continue
            assert isinstance(leaf, Draw | PortWord)
            value = generator.getrandbits(graph.bits) if isinstance(leaf, Draw) else given[leaf]
            values.append(value)
        else:
            a, b = map(number, graph.operands[node])
            if op in MULTIPLIERS:
                values.append(multiply(MULTIPLIERS[op], a, b))
            else:
                values.append(a ^ b if op == XOR else a + b & graph.ones)
    words: dict[tuple[str, int], int] = {}
    for (port, index, _), output in trace.outputs.items():
        width = graph.bits if build.circuit.ports[port].secret else graph.lane_bits
        whole = number(output)
        ones = (1 << graph.lane_bits) - 1
        lanes = (whole >> start & ones for start in range(0, width, graph.lane_bits))
        words[port, index] = reduce(xor, lanes, words.get((port, index), 0))
    return words
