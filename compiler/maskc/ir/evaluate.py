"""The reference evaluator: what a circuit means, with no masking and no machine."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from operator import and_, xor

from maskc.ir.circuit import ONE, Bits, Circuit, Gate, Node, Port, index_of, node_of
from maskc.logic.binary_fields import multiply_bits


def evaluate_calls(
    circuit: Circuit, calls: Sequence[str], inputs: dict[str, bytes]
) -> dict[str, bytes]:
    """The last export's outputs, on one block. Inputs that are not given come from earlier ones."""
    made: dict[str, bytes] = {}
    for name in calls:
        outputs = evaluate_export(circuit, name, made | inputs)
        made |= outputs
    return outputs


def evaluate_export(circuit: Circuit, name: str, inputs: Mapping[str, bytes]) -> dict[str, bytes]:
    """Evaluate an export on one block."""
    export = circuit.exports[name]
    given = [port_bits(circuit.ports[port], inputs[port]) for port in export.inputs]
    values = evaluate_gates(export.nodes, given)
    return {
        port: pack_bits(circuit.ports[port], read(bits, values))
        for port, bits in export.outputs.items()
    }


def evaluate_gates(nodes: Sequence[Node], inputs: list[list[int]], one: int = 1) -> list[list[int]]:
    """The bits of every node. It runs bitsliced: each bit that is set in `one` is one case."""
    given = iter(inputs)
    values: list[list[int]] = []
    for node in nodes:
        if node.gate is Gate.INPUT:
            values.append(next(given))
            continue
        if node.gate is Gate.PLANE:
            planes = values[node_of(node.operands[0][0])]
            values.append(planes[node.plane :: len(planes) // node.width])
            continue
        operands = [read(operand, values, one) for operand in node.operands]
        if node.operation:
            items = (node.operation.of_planes(each, one) for each in zip(*operands, strict=True))
            values.append([bit for item in items for bit in item])
            continue
        if node.gate is Gate.FIELD and node.field:
            values.append(
                multiply_bits(node.field, operands[0], operands[1], and_, node.field.degree)
            )
            continue
        if node.gate.is_sum:
            values.append(_sum(operands[0], operands[1], one * (node.gate is Gate.SUBTRACT)))
            continue
        combine, bits = and_ if node.gate is Gate.AND else xor, operands[0]
        for operand in operands[1:]:
            bits = list(map(combine, bits, operand))
        values.append(bits)
    return values


def _sum(a: list[int], b: list[int], subtracts: int) -> list[int]:
    """a - b is a + ~b + 1."""
    bits, carry = [], subtracts
    for x, y in zip(a, (bit ^ subtracts for bit in b), strict=True):
        bits.append(x ^ y ^ carry)
        carry = x & y | carry & (x | y)
    return bits


def read(bits: Bits, values: list[list[int]], one: int = 1) -> list[int]:
    return [bit * one if bit <= ONE else values[node_of(bit)][index_of(bit)] for bit in bits]


def random_bits(port: Port, generator: random.Random) -> list[int]:
    """Those of a uniform value of the port."""
    if not port.modulus:
        return [generator.getrandbits(1) for _ in range(port.bits)]
    items = (generator.randrange(port.modulus) for _ in range(port.bits // port.width))
    return [item >> bit & 1 for item in items for bit in range(port.width)]


def port_bits(port: Port, data: bytes) -> list[int]:
    positions = map(port.byte_position, range(port.bits))
    return [data[position // 8] >> position % 8 & 1 for position in positions]


def pack_bits(port: Port, bits: list[int]) -> bytes:
    data = bytearray(port.bytes)
    for index, bit in enumerate(bits):
        position = port.byte_position(index)
        data[position // 8] |= bit << position % 8
    return bytes(data)
