"""Compare the unmasked words of a function with its source, for all inputs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import xor

from maskc.ir.modular import Kind
from maskc.machine.objections import FUNCTION, MASKING, Objection, Undecided, Where
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.graph import PortWord, Symbol, Value, nodes_in
from maskc.support.budget import BudgetExhaustedError
from maskc.verify.function.algebra import Algebra, Forms
from maskc.verify.function.code_forms import CodeForms, in_words
from maskc.verify.function.residue_forms import Residues
from maskc.verify.function.source_forms import SourceForms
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
        # What is known of an operation on residues depends on all of the source.
        if not unmasked.trace.operations:
            with suppress(Objection):
                if _Comparison(build, function, unmasked, number).agrees_in_step():
                    continue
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
        has_tables = bool(unmasked.trace.graph.tables)
        self._source = SourceForms(
            build, function, self._inputs, self._algebra, self._residues, has_tables
        )
        self._shown = self._revealed_words()

    def agrees_in_step(self) -> bool:
        """Whether the forms are the same, with the source computed only as the code needs it.

        That holds few ANDs at a time, of which `run` holds all. So it cannot look into a mismatch.
        """
        steps = self._source.steps()
        self.code.and_ = partial(self._algebra.and_after, steps)
        for _ in chain(self._evaluate(), steps):
            pass
        self._check_revealed()
        return not self._mismatches()

    def run(self) -> None:
        build = self._build
        # These hashes serve only to find an instruction to blame.
        every = chain([(0, 1)], self._inputs.values(), self._source.steps())
        in_source = {hash(form) for forms in every for form in forms}
        foreign = {n for n, forms in self._evaluate() if not in_source.issuperset(map(hash, forms))}
        self._check_revealed()
        wrong = self._mismatches()
        if not wrong:
            return
        differences = [d for _, ours, theirs in wrong for d in map(xor, ours, theirs) if d]
        places = self._blame(wrong[0][0], foreign)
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

    def _check_revealed(self) -> None:
        for value in self._shown:
            if any(form | 1 not in self._source.revealed for form in self.code.forms(value)):
                where = self._unmasked.words.made_at[value[0]]
                raise Objection(MASKING, "it reveals a value that the source does not", where)

    def _mismatches(self) -> list[tuple[Value, Forms, Forms]]:
        """Each word of an output whose forms are not the source's, with the two."""
        wrong = []
        for port in self._function.outputs:
            wanted = in_words(self._build, port, self._source.outputs[port])
            words = zip(self._output(port), self._found(port), wanted, strict=True)
            wrong += [(value, ours, theirs) for value, ours, theirs in words if ours != theirs]
        return wrong

    def _output(self, port: str) -> list[Value]:
        count = self._build.words(port)
        return [self._unmasked.outputs[port, self._number * count + n] for n in range(count)]

    def _found(self, port: str) -> list[Forms]:
        """The forms of the words of an output, with its value in place of each residue."""
        build = self._build
        flat = [form for value in self._output(port) for form in self.code.forms(value)]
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

    def _revealed_words(self) -> list[Symbol]:
        """The words that this pass reveals."""
        words, shown = self._unmasked.words, []
        for value in self._unmasked.revealed:
            leaves = map(words.leaves.get, words.in_order([value[0]]))
            ports = (leaf for leaf in leaves if isinstance(leaf, PortWord))
            first = next((leaf.word // self._build.words(leaf.port) for leaf in ports), 0)
            if first == self._number:
                shown.append(value)
        return shown

    def _evaluate(self) -> Iterator[tuple[int, Forms]]:
        """Compute the forms of all words, and keep only those that are revealed or outputs."""
        words = self._unmasked.words
        roots = nodes_in(chain(self._shown, *map(self._output, self._function.outputs)))
        # In about the order of execution, few more words are live than the machine itself holds.
        order = list(words.in_order(sorted(words.in_order(roots))))
        uses = Counter([*roots, *(read for node in order for read in words.inputs_of(node))])
        for node in order:
            yield node, self.code.compute(node)
            for read in words.inputs_of(node):
                uses[read] -= 1
                if not uses[read]:
                    self.code.forget(read)

    def _blame(self, output: Value, foreign: set[int]) -> list[Where]:
        """The earliest word that leads to `output` only through words that the source lacks."""
        if isinstance(output, int):
            return []
        words = self._unmasked.words
        path = words.in_order([output[0]], lambda node: foreign.intersection(words.inputs_of(node)))
        where = words.made_at[min(path)]
        return [where] if where else []
