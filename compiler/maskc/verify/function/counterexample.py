"""Run a call's graph on numbers, to show an input on which it differs from the source."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cache, reduce
from operator import xor

from maskc.hardware.multipliers import multiply
from maskc.ir.evaluate import evaluate_gates, pack_bits, random_bits, read
from maskc.machine.calls.execution import Trace
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import (
    LEAF,
    MULTIPLIERS,
    XOR,
    Declassified,
    Draw,
    Graph,
    Plane,
    PortWord,
    Value,
)
from maskc.verify.function import residue_numbers as numbers
from maskc.verify.function.equivalence import Inputs
from maskc.verify.modular.cutting import ANY_USE

_TRIALS, _MOST_NODES = 16, 2_000_000
"""A large graph gets fewer trials, so that they evaluate about this many nodes in all."""


def find_counterexample(
    build: StoredBuild, function: CFunction, trace: Trace, inputs: Inputs | None = None
) -> str | None:
    """Describe an input with a wrong output. If none is given, random ones are tried."""
    generator = random.Random(0)
    for _ in range(max(1, min(_TRIALS, _MOST_NODES // (1 + len(trace.graph.ops))))):
        blocks = [
            inputs or {p: random_bits(build.circuit.ports[p], generator) for p in function.inputs}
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
        if build.circuit.ports[port].has_arithmetic_shares:
            registers.update(_residue_shares(build, port, words, generator))
            continue
        for index, word in enumerate(words):
            shares = [generator.getrandbits(geometry.word_bits) for _ in range(count)]
            shares[0] = reduce(xor, shares[1:], word)
            if not build.circuit.ports[port].secret:
                shares = [geometry.register.in_every_lane(word)]
            elif geometry.register.packed:
                shares = [sum(share << n * geometry.word_bits for n, share in enumerate(shares))]
            registers.update((PortWord(port, index, n), share) for n, share in enumerate(shares))
    return registers


def _residue_shares(
    build: StoredBuild, name: str, words: list[int], generator: random.Random
) -> Iterator[tuple[PortWord, int]]:
    port = build.circuit.ports[name]
    used = build.as_words(name, [1] * port.bits * build.options.blocks)
    for first in range(0, len(words), port.width):
        batch = words[first : first + port.width]
        planes = numbers.shared(batch, port.modulus, build.options.shares, used[first], generator)
        for index, plane in enumerate(planes, first):
            yield from ((PortWord(name, index, n), share) for n, share in enumerate(plane))


def _simulate(
    build: StoredBuild, trace: Trace, blocks: list[Inputs], generator: random.Random
) -> dict[tuple[str, int], int]:
    """Evaluate the graph on random shares of the inputs, and give the outputs' unmasked words."""
    graph = trace.graph
    given = _shared(build, blocks, generator)
    values: list[int] = []

    def number(value: Value) -> int:
        return value if isinstance(value, int) else value[1].apply(values[value[0]])

    @cache
    def results(use: int) -> numbers.Planes:
        run = trace.operations[use]
        operands = [list(map(number, plane)) for plane in run.operands]
        return numbers.results(run.operation, operands, build.options.shares, graph.ones, generator)

    for node, op in enumerate(graph.ops):
        if op == LEAF:
            if isinstance(leaf := graph.leaves[node], Declassified):
                values.append(number(leaf.share))
                continue
            if isinstance(leaf, Plane):
                is_result = leaf.use != ANY_USE
                values.append(results(leaf.use)[leaf.number][leaf.share] if is_result else 0)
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
    return _unmasked(build, {word: number(output) for word, output in trace.outputs.items()}, graph)


def _unmasked(
    build: StoredBuild, registers: dict[PortWord, int], graph: Graph
) -> dict[tuple[str, int], int]:
    words: dict[tuple[str, int], int] = {}
    ones, shares = (1 << graph.lane_bits) - 1, range(build.options.shares)
    for (name, index, share), whole in registers.items():
        port = build.circuit.ports[name]
        if not port.has_arithmetic_shares:
            starts = range(0, graph.bits if port.secret else graph.lane_bits, graph.lane_bits)
            lanes = (whole >> start & ones for start in starts)
            words[name, index] = reduce(xor, lanes, words.get((name, index), 0))
        elif share == index % port.width == 0:
            batch = range(index, index + port.width)
            planes = [[registers[PortWord(name, word, n)] for n in shares] for word in batch]
            total = numbers.added_up(planes, port.modulus, ones)
            words.update(((name, word), each) for word, each in zip(batch, total, strict=True))
    return words
