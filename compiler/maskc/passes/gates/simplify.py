"""Lower the number of ANDs, which are what masking makes expensive. The number never rises.

Works region by region, on gates of any width, so that the iterations of a loop stay alike.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.ir.circuit import (
    ONE,
    ZERO,
    Bits,
    Gate,
    is_uniform,
    multiplies_secrets,
    node_of,
    nodes_of,
    whole_node,
)
from maskc.ir.words import Cone, Simplified
from maskc.logic.straight_line import Operation, straight_line
from maskc.passes.gates.cuts import FALSE, TRUE, Improvement, Signal, improvements
from maskc.passes.gates.folding import AndFolder
from maskc.passes.gates.rebuild import Rebuilder
from maskc.passes.regions import Outline, Plan

_BITWISE = (Gate.XOR, Gate.AND)


def simplify(plan: Plan) -> Plan:
    outlines, simplified = {}, {}
    for name, outline in plan.outlines.items():
        simplifier = _Simplifier(outline)
        # Hints name gates of the source, which lowering a field has replaced.
        is_lowered = outline.export is not plan.circuit.exports[name]
        outlines[name] = outline if is_lowered else simplifier.run()
        counts = outline.secret_ands(), outlines[name].secret_ands()
        simplified[name] = Simplified(tuple(simplifier.cones), *counts)
    return replace(plan, outlines=outlines, simplified=simplified)


class _Logic:
    """The secret XORs and ANDs of a region. Whatever else they read is an input to them."""

    def __init__(self, outline: Outline, gates: list[int]) -> None:
        self._nodes = nodes = outline.export.nodes
        own = {n for n in gates if nodes[n].secret and nodes[n].gate in _BITWISE}
        self._inputs: dict[Bits, tuple[int, int]] = {}
        escaping = {gate for gate in own if outline.export.last_readers[gate] > gates[-1]}
        for gate in gates:
            for side, bits in enumerate(nodes[gate].operands):
                if gate in own and whole_node(bits, nodes) in own:
                    continue
                escaping |= nodes_of(bits)
                if gate in own and not is_uniform(bits):
                    self._inputs.setdefault(bits, (gate, side))
        # An input sorts behind the last gate that it reads, so that signals are in circuit order.
        first = gates[0] - 1
        order = [(max(node_of(max(bits)), first), 1, *at) for bits, at in self._inputs.items()]
        order += ((gate, 0, gate, -1) for gate in own)
        self.origins = [(gate, side) for _, _, gate, side in sorted(order)]
        """For each signal, its gate and -1; for an input, a gate and which operand it is."""
        self._numbers = {origin: number for number, origin in enumerate(self.origins)}
        self.signals = tuple(
            self._signal(gate, gate in escaping) if side < 0 else Signal()
            for gate, side in self.origins
        )

    def _signal(self, gate: int, escapes: bool) -> Signal:
        node = self._nodes[gate]
        operands = tuple(map(self._number, node.operands))
        is_gadget = multiplies_secrets(node, self._nodes)
        return Signal(operands, node.gate is Gate.AND, is_gadget, escapes)

    def _number(self, bits: Bits) -> int:
        if is_uniform(bits):
            return TRUE if bits[0] else FALSE
        return self._numbers[self._inputs.get(bits) or (node_of(bits[0]), -1)]

    def cone(self, found: Improvement) -> Cone:
        uses = {
            operand: (self.origins[gate][0], side)
            for gate in sorted(found.window)
            for side, operand in enumerate(self.signals[gate].operands)
        }
        roots = tuple(self.origins[root][0] for root in found.roots)
        return Cone(tuple(uses[leaf] for leaf in found.leaves), roots, found.network)


class _Simplifier:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._nodes = outline.export.nodes
        self._rebuilder = Rebuilder(outline)
        self._saved = 0
        self.cones: list[Cone] = []

    def run(self) -> Outline:
        rebuilt = self._rebuilder.run(self._region)
        return rebuilt if self._saved or self.cones else self._outline

    def _region(self, gates: list[int]) -> None:
        rebuilder, folder = self._rebuilder, AndFolder(self._rebuilder)
        replaced, cones = self._find_cones(gates)
        for index in gates:
            node = self._nodes[index]
            if index in cones:
                self._build(*cones[index], folder)
            elif node.gate not in _BITWISE:
                rebuilder.copy(index)
            elif index not in replaced:
                a, b = map(rebuilder.translate, node.operands)
                combine = folder.and_ if node.gate is Gate.AND else folder.xor
                rebuilder.new_bits[index] = combine(a, b, node.span)
        self._saved += folder.saved

    def _find_cones(self, gates: list[int]) -> tuple[set[int], dict[int, tuple[Cone, list[int]]]]:
        """The gates to drop; and each new cone, by its first root, with the ANDs it replaces."""
        replaced: set[int] = set()
        cones = {}
        if sum(self._nodes[gate].gate is Gate.AND for gate in gates) > 1:
            logic = _Logic(self._outline, gates)
            for found in improvements(logic.signals):
                cone = logic.cone(found)
                replaced.update(logic.origins[gate][0] for gate in found.gates)
                ands = [logic.origins[g][0] for g in found.gates if logic.signals[g].is_gadget]
                cones[cone.roots[0]] = cone, ands
                self.cones.append(cone)
        return replaced, cones

    def _build(self, cone: Cone, ands: list[int], folder: AndFolder) -> None:
        """New ANDs take over the source spans of old ones, by which refreshes are placed."""
        nodes, rebuilder = self._nodes, self._rebuilder
        root = nodes[cone.roots[0]]
        spans = (nodes[gate].span for gate in ands)
        program = straight_line(cone.network)
        values = [(ZERO,) * root.width, (ONE,) * root.width]
        values += [rebuilder.translate(nodes[gate].operands[side]) for gate, side in cone.leaves]
        for operation, left, right in program.steps:
            if operation is Operation.AND:
                values.append(folder.and_(values[left], values[right], next(spans)))
            else:
                values.append(folder.xor(values[left], values[right], root.span))
        for gate, output in zip(cone.roots, program.outputs, strict=True):
            rebuilder.new_bits[gate] = values[output]
