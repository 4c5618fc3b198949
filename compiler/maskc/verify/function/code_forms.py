"""The normal forms of the unmasked words of one pass, in terms of the bits of its inputs."""

from __future__ import annotations

from collections.abc import Mapping

from maskc.machine.objections import FUNCTION, Undecided
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import Plane, PortWord
from maskc.verify.function.algebra import Algebra, Evaluator, Forms
from maskc.verify.function.residue_forms import Residues, Variables, forms_of
from maskc.verify.unmasking import REVEALED_SHARE, Unmasked


def in_words(build: StoredBuild, port: str, bits: Forms) -> list[Forms]:
    """Arrange the forms of a port's bits as its words. Unused slots hold zero."""
    slots = build.geometry.slots
    flat = [0] * (slots * build.words(port))
    for form, position in zip(bits, build.layouts[port], strict=True):
        flat[position] = form
    return [flat[start : start + slots] for start in range(0, len(flat), slots)]


class CodeForms(Evaluator):
    def __init__(
        self,
        build: StoredBuild,
        unmasked: Unmasked,
        number: int,
        inputs: Mapping[str, Forms],
        algebra: Algebra,
        residues: Residues,
    ) -> None:
        super().__init__(unmasked.words, build.geometry.lanes, algebra)
        self.reduced: set[int] = set()
        """The operations whose every slot holds zero, or an operand that the source has."""
        self._build = build
        self._operations = unmasked.trace.operations
        self._number = number
        self._given = {port: in_words(build, port, forms) for port, forms in inputs.items()}
        self._residues = residues
        self._planes: dict[int, list[Variables]] = {}
        """The results of each operation of the code."""

    def leaf(self, node: int) -> Forms | None:
        leaf = self._words.leaves[node]
        if leaf is REVEALED_SHARE:
            return super().leaf(node)
        if isinstance(leaf, Plane):
            if leaf.use not in self._planes:
                self._planes[leaf.use] = self._results(leaf.use, node)
            return list(forms_of(self._planes[leaf.use][leaf.number]))
        if not isinstance(leaf, PortWord):
            return None
        number, word = divmod(leaf.word, self._build.words(leaf.port))
        if number != self._number:
            where = self._words.made_at[node]
            places = [where] if where else []
            raise Undecided(FUNCTION, f"it takes '{leaf.port}' from other blocks", *places)
        return self._given[leaf.port][word]

    def _results(self, use: int, node: int) -> list[Variables]:
        given = list(map(self.forms, self._words.gadgets[node]))
        operation = self._operations[use].operation
        if not given:
            raise Undecided(FUNCTION, f"the source has no {operation.name}")
        if all(self._residues.is_reduced(operation, item) for item in zip(*given, strict=True)):
            self.reduced.add(use)
        return self._residues.in_code(operation, given)
