"""The normal forms of residues. An operation is a function of which only its name is known.

Two runs may give one value as different sharings, whose bits must not be mixed. So in the code,
each result has variables of its own, which stand for the value only if all of them come in order.
"""

from __future__ import annotations

from collections.abc import Sequence

from maskc.ir.modular import Kind, Operation
from maskc.verify.function.algebra import Algebra, Forms

Item = tuple[int, ...]
"""The forms of the bits of one residue or word."""


class Residues:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._results: dict[tuple[Operation, Item], Item] = {}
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

    def in_code(self, operation: Operation, planes: Sequence[Forms]) -> list[Forms]:
        items, width, end = [], operation.width, operation.residue_planes
        for bits in zip(*planes, strict=True):
            values = (self.value_of(bits[start : start + width]) for start in range(0, end, width))
            item = self._result(operation, (*(bit for each in values for bit in each), *bits[end:]))
            if operation.gives_residues:
                self._values[own := self._variables(width)] = item
                item = own
            items.append(item)
        return list(zip(*items, strict=True))

    def _result(self, operation: Operation, item: Item) -> Item:
        if operation.kind is Kind.REFRESH:
            return item
        if (operation, item) not in self._results:
            self._results[operation, item] = self._variables(operation.result_planes)
        return self._results[operation, item]

    def _variables(self, count: int) -> Item:
        return tuple(self._algebra.variable() for _ in range(count))
