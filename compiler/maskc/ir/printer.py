"""Circuits, word programs and share programs as text, for `--emit`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from maskc.hardware.multipliers import Product
from maskc.ir.circuit import (
    ONE,
    Bits,
    Circuit,
    Export,
    Gate,
    Node,
    Scope,
    constant_value,
    index_of,
    is_constant,
    node_of,
)
from maskc.ir.shares import Block, Body, Call, Loop, ShareOp, ShareProgram, walk
from maskc.ir.words import WordOp, WordProgram

_WITH_CONSTANT = (WordOp.CONSTANT, WordOp.FLIP, WordOp.MASK, WordOp.SHUFFLE, WordOp.LOOKUP)


def circuit(program: Circuit) -> Iterator[str]:
    for export in program.exports.values():
        yield f"export {export.name}"
        for index, name in enumerate(export.inputs):
            port = program.ports[name]
            yield f"  n{index} = {'secret' if port.secret else 'public'} {name}: {port.type_name}"
        yield from _scope(export, range(len(export.inputs), len(export.nodes)), export.scopes, "  ")
        for name, bits in export.outputs.items():
            yield f"  {name} = {_wires(export, bits)}"


def _scope(export: Export, nodes: range, scopes: tuple[Scope, ...], indent: str) -> Iterator[str]:
    inner = {scope.nodes.start: scope for scope in scopes}
    index = nodes.start
    while index < nodes.stop:
        if scope := inner.get(index):
            yield f"{indent}{scope.kind.value} {scope.name}"
            yield from _scope(export, scope.nodes, scope.children, indent + "  ")
            index = scope.nodes.stop
        else:
            node = export.nodes[index]
            operands = ", ".join(_wires(export, operand) for operand in node.operands)
            gate = f"{node.gate.value} {operands}"
            if node.product:
                gate += f", {node.product}"
            if node.operation:
                gate += f", {node.plane if node.gate is Gate.PLANE else node.operation.name}"
            yield f"{indent}n{index}: {_type(node)} = {gate}  // {node.span.label}"
            index += 1


def _type(node: Node) -> str:
    if node.field is None:
        return f"u{node.width}"
    count = node.width // node.field.degree
    return f"{node.field.name}[{count}]" if count > 1 else node.field.name


def _wires(export: Export, bits: Bits) -> str:
    """An operand as text: runs of consecutive bits, least significant first."""
    if is_constant(bits):
        return hex(constant_value(bits))
    parts = []
    for _, group in groupby(
        enumerate(bits), lambda pair: pair[1] - pair[0] if pair[1] > ONE else None
    ):
        run = tuple(bit for _, bit in group)
        node, start = node_of(run[0]), index_of(run[0])
        if run[0] <= ONE:
            parts.append(f"0b{constant_value(run):0{len(run)}b}")
        elif len(run) == export.nodes[node].width:
            parts.append(f"n{node}")
        else:
            parts.append(f"n{node}[{start}{f'..{start + len(run)}' if len(run) > 1 else ''}]")
    return parts[0] if len(parts) == 1 else f"({' '.join(parts)})"


def words(program: WordProgram) -> Iterator[str]:
    for function in program.functions.values():
        yield f"export {function.name}"
        for name, port in function.inputs.items():
            yield f"  {' '.join(f'w{word}' for word in port)} = {name}"
        region = -1
        for index, word in enumerate(function.words):
            if word.region != region:
                region = word.region
                yield f"  region {region}: {function.region_names[region]}"
            operands = [f"w{operand}" for operand in word.operands]
            if word.map:
                operands.insert(word.map.lefts, "with")
            elif word.operation:
                operands.append(word.operation.name)
            elif word.op in (WordOp.ROTATE, WordOp.RESULT, WordOp.COMB):
                operands.append(str(word.value))
            elif word.op in _WITH_CONSTANT:
                operands.append(hex(word.value))
            elif word.value and word.op is not WordOp.REFRESH:
                operands.append(str(Product.from_code(word.value)))
            if word.op is not WordOp.INPUT:
                where = word.span.label
                if word.paired:
                    where += f", paired with w{index - 1}"
                yield f"    w{index} = {word.op.value} {', '.join(operands)}  // {where}"
        for name, port in function.outputs.items():
            yield f"  {name} = {' '.join(f'w{word}' for word in port)}"
    for (span, side, *_), reason in program.refreshing.reasons.items():
        yield f"// refresh at {span.label}:{span.column} ({side.name.lower()}): {reason}"


def shares(program: ShareProgram) -> Iterator[str]:
    for function in program.functions.values():
        yield f"function {function.name}({', '.join(a.cursor for a in function.arguments)})"
        yield from _body(function.body, "  ")
    statements = (s for function in program.functions.values() for s in walk(function.body))
    for routine in dict.fromkeys(s.routine for s in statements if isinstance(s, Call)):
        yield f"routine {routine.name}  // {routine.purpose}"
        yield from _body(routine.body, "  ")


def _body(body: Body, indent: str) -> Iterator[str]:
    for statement in body:
        if isinstance(statement, Block):
            yield f"{indent}block"
            yield from (f"{indent}  {line}" for line in _block(statement))
        elif isinstance(statement, Loop):
            yield f"{indent}repeat {statement.count}  // {statement.purpose}"
            yield from _body(statement.body, indent + "  ")
        elif isinstance(statement, Call):
            pointers = ", ".join(map(str, statement.pointers))
            yield f"{indent}call {statement.routine.name}({pointers})"
        else:
            yield f"{indent}reserve {statement.words}"


def _block(block: Block) -> Iterator[str]:
    for index, step in enumerate(block.steps):
        operands = [f"s{operand}" for operand in step.operands]
        if step.place:
            operands.append(f"[{step.place}]")
        elif step.op in (ShareOp.CONSTANT, ShareOp.SHUFFLE, ShareOp.LOOKUP):
            operands.append(hex(step.value))
        elif step.op is ShareOp.MULTIPLY:
            operands.append(str(Product.from_code(step.value)))
        elif step.op in (ShareOp.ROTATE, ShareOp.TURN, ShareOp.RANDOM):
            operands.append(str(step.value))
        result = "" if step.op is ShareOp.STORE else f"s{index} = "
        where = f"{step.origin.span.label}, " if step.origin.span else ""
        yield f"{result}{step.op.value} {', '.join(operands)}  // {where}{step.origin.role}"
    for cursor, distance in block.advances:
        yield f"advance {cursor} by {distance}"
