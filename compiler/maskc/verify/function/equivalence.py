"""Compare the unmasked words of a function with its source, for all inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from operator import xor

from maskc.ir.circuit import (
    ONE,
    Bits,
    Export,
    Gate,
    Node,
    index_of,
    is_secret,
    node_of,
    nodes_of,
    whole_node,
)
from maskc.ir.modular import Kind
from maskc.logic.binary_fields import multiply_bits
from maskc.machine.objections import FUNCTION, MASKING, Objection, Undecided, Where
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import PortWord, Symbol, Value, nodes_in
from maskc.support.budget import BudgetExhaustedError
from maskc.verify.function.algebra import Algebra, Forms
from maskc.verify.function.code_forms import CodeForms, in_words
from maskc.verify.function.cones import holds, leaf_bits, root_forms
from maskc.verify.function.residue_forms import Residues
from maskc.verify.function.sums import Sum, usable_shapes
from maskc.verify.unmasking import Unmasked

Inputs = dict[str, list[int]]
"""The bits of each port, for one block."""


class Difference(Objection):
    """The outputs differ from the source's, on `inputs`."""

    def __init__(self, inputs: Inputs, *places: Where) -> None:
        super().__init__(FUNCTION, "the outputs differ from the source's", *places)
        self.inputs = inputs


def check_function(build: StoredBuild, function: CFunction, unmasked: Unmasked) -> None:
    reduced: set[int] = set()
    for number in range(build.passes):
        comparison = _Comparison(build, function, unmasked, number)
        comparison.run()
        reduced |= comparison.code.reduced
    # `to_mod` unmasks its word less some random residues, which hide only what is below Q.
    for number, use in enumerate(unmasked.trace.operations):
        if use.operation.kind is Kind.TO_MOD and number not in reduced:
            message = f"it gives {use.operation.name} a word that the source does not"
            raise Undecided(MASKING, message, use.where)


class _Comparison:
    def __init__(
        self, build: StoredBuild, function: CFunction, unmasked: Unmasked, number: int
    ) -> None:
        self._build = build
        self._function = function
        self._unmasked = unmasked
        self._number = number
        self._algebra = Algebra()
        self._inputs = {
            port: [self._algebra.variable() for _ in build.layouts[port]]
            for port in function.inputs
        }
        self._residues = Residues(self._algebra)
        self.code = CodeForms(build, unmasked, number, self._inputs, self._algebra, self._residues)
        self._in_source = {0, 1, *(hash(form) for forms in self._inputs.values() for form in forms)}
        """Hashes of the source's forms. They serve only to find an instruction to blame."""
        self._not_in_source: set[int] = set()
        self._revealed = {1}
        """The forms that the source reveals, each with its constant set."""

    def run(self) -> None:
        build, function = self._build, self._function
        export = None if function.is_refresh else build.circuit.exports[function.name]
        expected = self._source(export) if export else self._inputs
        wanted = [
            (self._unmasked.outputs[port, self._number * build.words(port) + n], forms)
            for port in function.outputs
            for n, forms in enumerate(in_words(build, port, expected[port]))
        ]
        shown = self._shown()
        self._evaluate([*shown, *(value for value, _ in wanted)])
        for value in shown:
            if any(form | 1 not in self._revealed for form in self.code.forms(value)):
                where = self._unmasked.words.made_at[value[0]]
                raise Objection(MASKING, "it reveals a value that the source does not", where)
        found = (forms for port in function.outputs for forms in self._found(port))
        wrong = [(v, ours, f) for (v, f), ours in zip(wanted, found, strict=True) if ours != f]
        if not wrong:
            return
        differences = [d for _, ours, theirs in wrong for d in map(xor, ours, theirs) if d]
        places = self._blame(wrong[0][0])
        if build.circuit.has_residues:  # z3 would know nothing of the operations
            raise Undecided(FUNCTION, "it computes otherwise than the source", *places)
        from maskc.verify.function.solver import find_nonzero  # z3 is large, and seldom needed

        try:
            ones = find_nonzero(differences, self._algebra)
        except BudgetExhaustedError:
            message = "it computes otherwise than the source, and z3 could not compare the two"
            raise Undecided(FUNCTION, message, *places) from None
        if ones is not None:
            inputs = {p: [int(bool(form & ones)) for form in f] for p, f in self._inputs.items()}
            raise Difference(inputs, *places)

    def _found(self, port: str) -> list[Forms]:
        """The forms of the words of an output, with its value in place of each residue."""
        build, count = self._build, self._build.words(port)
        values = (self._unmasked.outputs[port, self._number * count + n] for n in range(count))
        flat = [form for value in values for form in self.code.forms(value)]
        layout, declared, slots = (
            build.layouts[port],
            build.circuit.ports[port],
            build.geometry.slots,
        )
        for start in range(0, len(layout), declared.width) if declared.modulus else ():
            places = layout[start : start + declared.width]
            item = self._residues.value_of(tuple(flat[place] for place in places))
            for place, form in zip(places, item, strict=True):
                flat[place] = form
        return [flat[start : start + slots] for start in range(0, len(flat), slots)]

    def _shown(self) -> list[Symbol]:
        """The words that this pass reveals."""
        words, shown = self._unmasked.words, []
        for value in self._unmasked.revealed:
            leaves = map(words.leaves.get, words.in_order([value[0]]))
            ports = (leaf for leaf in leaves if isinstance(leaf, PortWord))
            first = next((leaf.word // self._build.words(leaf.port) for leaf in ports), 0)
            if first == self._number:
                shown.append(value)
        return shown

    def _source(self, export: Export) -> dict[str, Forms]:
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
                self._revealed.update(form | 1 for form in nodes[index])
            self._in_source.update(map(hash, nodes[index]))
            for done in (*reads[index], index):
                if last_use.get(done, index) == index:
                    del nodes[done]
                    unfinished.pop(done, None)
        return {port: read(bits) for port, bits in export.outputs.items()}

    def _gate(self, node: Node, secrets: Iterable[bool], *operands: Forms) -> Forms:
        if node.gate is Gate.FIELD and node.field:
            # Any size of limb gives the same product. The right one gives the code's normal forms.
            limb = self._build.limbs.get(node.field.degree, node.field.degree)
            if self._unmasked.trace.graph.tables and sum(secrets) == 1:
                limb = node.field.degree
            return multiply_bits(node.field, operands[0], operands[1], self._algebra.and_, limb)
        combine = self._algebra.and_ if node.gate is Gate.AND else xor
        return [reduce(combine, column) for column in zip(*operands, strict=True)]

    def _evaluate(self, outputs: list[Value]) -> None:
        """Compute the forms of all words, and keep only those of the outputs."""
        words = self._unmasked.words
        roots = nodes_in(outputs)
        # In about the order of execution, few more words are live than the machine itself holds.
        order = list(words.in_order(sorted(words.in_order(roots))))
        uses = Counter([*roots, *(read for node in order for read in words.inputs_of(node))])
        for node in order:
            if not self._in_source.issuperset(map(hash, self.code.compute(node))):
                self._not_in_source.add(node)
            for read in words.inputs_of(node):
                uses[read] -= 1
                if not uses[read]:
                    self.code.forget(read)

    def _blame(self, output: Value) -> list[Where]:
        """The earliest word that leads to `output` only through words that the source lacks."""
        if isinstance(output, int):
            return []
        words, foreign = self._unmasked.words, self._not_in_source
        chain = words.in_order(
            [output[0]], lambda node: foreign.intersection(words.inputs_of(node))
        )
        where = words.made_at[min(chain)]
        return [where] if where else []
