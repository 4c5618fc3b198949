"""The normal forms of residues. An operation is a function of which only its name is known.

Two runs may give one value as different sharings, whose bits must not be mixed. So in the code,
each result has variables of its own, which stand for the value only if all of them come in order.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from maskc.ir.modular import Kind, Operation
from maskc.verify.function.algebra import Algebra, Forms

Item = tuple[int, ...]
"""The forms of the bits of one residue or word."""
Variables = Sequence[int]
"""The numbers of variables. Their forms are far longer, and so are made only when needed."""


def forms_of(variables: Iterable[int]) -> Item:
    return tuple(1 << variable for variable in variables)


class Residues:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._results: dict[tuple[Operation, Item], Variables] = {}
        self._in_source: set[tuple[Operation, Item]] = set()
        self._values: dict[Item, Item] = {}

    def is_reduced(self, operation: Operation, item: Item) -> bool:
        """Whether a word that `to_mod` is given is known to be below the modulus."""
        return not any(item) or (operation, item) in self._in_source

    def value_of(self, item: Item) -> Item:
        return self._values.get(item, item)

    def in_source(self, operation: Operation, planes: Sequence[Forms]) -> list[Forms]:
        self._in_source.update((operation, item) for item in zip(*planes, strict=True))
        items = (self._result(operation, item) for item in zip(*planes, strict=True))
        return list(zip(*items, strict=True))

    def in_code(self, operation: Operation, planes: Sequence[Forms]) -> list[Variables]:
        items, width, end = [], operation.width, operation.residue_planes
        for bits in zip(*planes, strict=True):
            values = (self.value_of(bits[start : start + width]) for start in range(0, end, width))
            given = (*(bit for each in values for bit in each), *bits[end:])
            if operation.gives_residues:
                value = self._result(operation, given)
                items.append(self._algebra.variables(width))
                self._values[forms_of(items[-1])] = value
            else:
                items.append(self._variables(operation, given))
        return list(zip(*items, strict=True))

    def _result(self, operation: Operation, item: Item) -> Item:
        if operation.kind is Kind.REFRESH:
            return item
        return forms_of(self._variables(operation, item))

    def _variables(self, operation: Operation, item: Item) -> Variables:
        if (operation, item) not in self._results:
            self._results[operation, item] = self._algebra.variables(operation.result_planes)
        return self._results[operation, item]
