"""The normal forms of the source's outputs, in terms of the bits of its inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import xor

from maskc.ir.circuit import (
    ONE,
    Bits,
    Gate,
    Node,
    index_of,
    is_secret,
    node_of,
    nodes_of,
    whole_node,
)
from maskc.logic.binary_fields import multiply_bits
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.verify.function.algebra import Algebra, Forms
from maskc.verify.function.cones import holds, leaf_bits, root_forms
from maskc.verify.function.residue_forms import Residues
from maskc.verify.function.sums import Sum, usable_shapes


class SourceForms:
    def __init__(
        self,
        build: StoredBuild,
        function: CFunction,
        inputs: Mapping[str, Forms],
        algebra: Algebra,
        residues: Residues,
        has_tables: bool,
    ) -> None:
        """`has_tables` says whether the code reads any."""
        self.outputs: Mapping[str, Forms] = {}
        self.revealed = {1}
        """The forms that it reveals, each with its constant set."""
        self._build = build
        self._function = function
        self._inputs = inputs
        self._algebra = algebra
        self._residues = residues
        self._has_tables = has_tables

    def steps(self) -> Iterator[Forms]:
        """Compute one node after another. `outputs` and `revealed` are complete only at the end."""
        if self._function.is_refresh:
            self.outputs = self._inputs
            return
        export = self._build.circuit.exports[self._function.name]
        nodes: dict[int, Forms] = dict(enumerate(self._inputs.values()))
        reads = [set().union(*map(nodes_of, node.operands)) for node in export.nodes]
        cones = {c.roots[0]: c for c in self._build.cones[export.name] if holds(c, export)}
        for first, cone in cones.items():
            reads[first].update(*map(nodes_of, leaf_bits(cone, export)))
        last_use = {read: index for index, each in enumerate(reads) for read in each}
        last_use.update((n, len(reads)) for bits in export.outputs.values() for n in nodes_of(bits))

        def read(bits: Bits) -> Forms:
            return [bit if bit <= ONE else nodes[node_of(bit)][index_of(bit)] for bit in bits]

        def as_sum(bits: Bits) -> Sum:
            held = unfinished.get(whole_node(bits, export.nodes))
            return held or Sum([(read(bits), is_secret(bits, export.nodes))])

        rewritten: dict[int, Forms] = {}
        results: dict[int, list[Forms]] = {}
        shapes = usable_shapes(export, self._build.sums.get(export.name, {}))
        unfinished: dict[int | None, Sum] = {}
        for index in range(len(nodes), len(export.nodes)):
            node = export.nodes[index]
            if index in cones:
                leaves = list(map(read, leaf_bits(cones[index], export)))
                rewritten |= root_forms(cones[index], leaves, self._algebra)
            if node.gate is Gate.PLANE:
                nodes[index] = results[node_of(node.operands[0][0])][node.plane]
            elif node.operation:
                planes = list(map(read, node.operands))
                results[index], nodes[index] = self._residues.in_source(node.operation, planes), ()
            elif node.gate.is_sum:
                total = Sum.of(node, *map(as_sum, node.operands))
                total.shorten(shapes[index], self._algebra)
                if shapes[index].terms != 1:
                    unfinished[index] = total
                nodes[index] = total.terms[0][0]
            else:
                secrets = (is_secret(bits, export.nodes) for bits in node.operands)
                nodes[index] = rewritten.pop(index, ()) or self._gate(
                    node, secrets, *map(read, node.operands)
                )
            if node.gate is Gate.REVEAL and index in export.live_gates:
                self.revealed.update(form | 1 for form in nodes[index])
            yield nodes[index]
            for done in (*reads[index], index):
                if last_use.get(done, index) == index:
                    del nodes[done]
                    results.pop(done, None)
                    unfinished.pop(done, None)
        self.outputs = {port: read(bits) for port, bits in export.outputs.items()}

    def _gate(self, node: Node, secrets: Iterable[bool], *operands: Forms) -> Forms:
        if node.gate is Gate.FIELD and node.field:
            # Any size of limb gives the same product. The right one gives the code's normal forms.
            limb = self._build.limbs.get(node.field.degree, node.field.degree)
            if self._has_tables and sum(secrets) == 1:
                limb = node.field.degree
            return multiply_bits(node.field, operands[0], operands[1], self._algebra.and_, limb)
        combine = self._algebra.and_ if node.gate is Gate.AND else xor
        return [reduce(combine, column) for column in zip(*operands, strict=True)]
