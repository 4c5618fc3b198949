"""Check layouts, and check a word program against the reference evaluator."""

from __future__ import annotations

import random
from collections.abc import Sequence

from maskc.hardware.multipliers import Product, comb_product, map_bytes, multiply
from maskc.ir.circuit import Export
from maskc.ir.evaluate import evaluate_gates, random_bits, read
from maskc.ir.words import Geometry, Layout, Word, WordFunction, WordOp, WordProgram
from maskc.logic.bits import rotate_right, shuffle
from maskc.support.errors import CheckError


def check_packing(program: WordProgram) -> None:
    """One pseudo-random input for each export, the same in all lanes: a test, not a proof."""
    for name, layout in program.port_layouts.items():
        if len(set(layout)) != program.circuit.ports[name].bits or min(layout) < 0:
            raise CheckError(f"bits of the port '{name}' overlap or have no place")
    for name, function in program.functions.items():
        _check_function(program, program.circuit.exports[name], function)


def _check_function(program: WordProgram, export: Export, function: WordFunction) -> None:
    geometry, generator = program.geometry, random.Random(0)
    inputs = [random_bits(program.circuit.ports[port], generator) for port in export.inputs]
    values: dict[int, int] = {}
    for port, bits in zip(export.inputs, inputs, strict=True):
        packed = _packed(bits, program.port_layouts[port], geometry)
        values.update(zip(function.inputs[port], packed, strict=True))
    _run(function.words, values, geometry.word_bits)
    nodes = evaluate_gates(export.nodes, inputs)
    for port, wires in export.outputs.items():
        expected = _packed(read(wires, nodes), program.port_layouts[port], geometry)
        if [values[word] for word in function.outputs[port]] != expected:
            raise CheckError(f"packing into words changed the output '{port}' of '{export.name}'")


def _run(words: Sequence[Word], values: dict[int, int], bits: int) -> None:
    """Add the value of every word to those of the inputs."""
    for index, word in enumerate(words):
        operands = [values[operand] for operand in word.operands]
        a = operands[0] if operands else word.value
        b = operands[1] if len(operands) > 1 else word.value
        if word.map:
            _run(word.map.words, inner := dict(enumerate(operands)), bits)
            values[index] = sum(
                inner[result] << bits * n for n, result in enumerate(word.map.results)
            )
        elif word.operation:
            planes = word.operation.of_planes(operands, (1 << bits) - 1)
            values[index] = sum(plane << bits * n for n, plane in enumerate(planes))
        elif word.op is WordOp.RESULT:
            values[index] = a >> bits * word.value & (1 << bits) - 1
        elif word.op in (WordOp.XOR, WordOp.FLIP):
            values[index] = a ^ b
        elif word.op in (WordOp.AND, WordOp.MASK):
            values[index] = a & b
        elif word.op in (WordOp.MULTIPLY, WordOp.PRODUCT, WordOp.QUADRATIC):
            multiplier, images = Product.from_code(word.value)
            values[index] = multiply(multiplier, a, map_bytes(images, a) if images else b)
        elif word.op is WordOp.COMB:
            values[index] = comb_product(operands) >> bits * word.value & (1 << bits) - 1
        elif word.op is WordOp.ADD:
            values[index] = a + b & (1 << bits) - 1
        elif word.op is WordOp.LOOKUP:
            values[index] = shuffle(b, a, bits)
        elif word.op is WordOp.ROTATE:
            values[index] = rotate_right(a, b, bits)
        elif word.op is WordOp.SHUFFLE:
            values[index] = shuffle(a, b, bits)
        elif word.op is not WordOp.INPUT:
            values[index] = a


def _packed(bits: list[int], layout: Layout, geometry: Geometry) -> list[int]:
    words = [0] * geometry.words_in(layout)
    for bit, position in zip(bits, layout, strict=True):
        words[position // geometry.slots] |= bit << position % geometry.slots
    return list(map(geometry.spread, words))
