"""The results of passes as text, for `--emit`. `ir.printer` has those that are programs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from maskc.backend.blocks import MachineProgram, blocks_of
from maskc.backend.code import Op
from maskc.backend.halves import HIGH, LOW, NUMBER, PAIR, cells
from maskc.backend.text import assembly_lines
from maskc.build import Build
from maskc.ir import printer
from maskc.ir.shares import Block
from maskc.masking.layout import Placement
from maskc.masking.regions import Plan


def regions(plan: Plan) -> Iterator[str]:
    yield f"a word has {plan.geometry.slots} slot(s) of {plan.geometry.lanes} block(s)"
    for name, outline in plan.outlines.items():
        yield f"export {name}"
        for number, (function, nodes) in enumerate(outline.regions):
            yield f"  region {number}: {function}, nodes {nodes.start}..{nodes.stop}"


def gates(plan: Plan) -> Iterator[str]:
    exports = {name: outline.export for name, outline in plan.outlines.items()}
    return printer.circuit(replace(plan.circuit, exports=exports))


def layout(placement: Placement) -> Iterator[str]:
    def positions(bits: Iterable[int]) -> str:
        slots = placement.plan.geometry.slots
        return " ".join(f"{position // slots}:{position % slots}" for position in bits)

    yield f"{placement.strategy}; word:slot of each bit, least significant first"
    for name, port in placement.ports.items():
        yield f"port {name}: {positions(port)}"
    for name, nodes in placement.nodes.items():
        yield f"export {name}"
        first = len(placement.plan.circuit.exports[name].inputs)
        yield from (
            f"  n{n}: {positions(bits) or 'dead'}" for n, bits in enumerate(nodes) if n >= first
        )


def selected(program: MachineProgram) -> Iterator[str]:
    for heading, block in _blocks(program):
        code = program.selected[block]
        yield heading
        yield from (f"    {_value_name(v)} is in {place}" for v, place in code.homes.items())
        yield from _on_values([*code.constants.values(), *code.ops])


def spilled(program: MachineProgram) -> Iterator[str]:
    for heading, block in _blocks(program):
        yield heading
        yield from _on_values(program.spilled[block].ops)


def assigned(program: MachineProgram) -> Iterator[str]:
    for name, blocks in program.assigned.items():
        for number, code in enumerate(blocks.values()):
            yield f"{name}, block {number}:"
            yield from assembly_lines(code, program.target.register_names)


def assembly(build: Build) -> Iterator[str]:
    yield from build.files[f"{build.name}_kernel.S"].splitlines()


def _blocks(program: MachineProgram) -> Iterator[tuple[str, Block]]:
    for name, function in program.shares.functions.items():
        for number, block in enumerate(blocks_of(function)):
            yield f"{name}, block {number}:", block


def _value_name(value: int) -> str:
    return f"v{value & NUMBER}" + {LOW: ".low", HIGH: ".high"}.get(value & PAIR, "")


def _on_values(ops: list[Op]) -> Iterator[str]:
    """Until addresses are resolved, a transfer may have no base register."""
    values = {value for op in ops for value in (op.result or 0, *op.sources)}
    names = {part: _value_name(part) for value in values for part in (value, *cells(value))}
    based = (
        Op(op.opcode, op.result, (*op.sources, -1), op.place.offset, op.place) if op.place else op
        for op in ops
    )
    return assembly_lines(based, {**names, -1: "base"})
