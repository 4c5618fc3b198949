"""Which probes on the cells of bilinear gadgets see a value: see `security.gadgets.cells`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from maskc.logic.gf2 import Space
from maskc.machine.recognition.bilinear import BilinearUse
from maskc.machine.symbolic.graph import Symbol
from maskc.security.gadgets.catalogue import BILINEAR
from maskc.security.gadgets.cells import Cell, cells_of
from maskc.security.gadgets.netlist import netlist
from maskc.verify.function.algebra import Algebra, Evaluator, Forms
from maskc.verify.unmasking import Unmasked


class CellProbes:
    def __init__(self, unmasked: Unmasked, shares: int, blocks: int) -> None:
        self._unmasked = unmasked
        self._blocks = blocks
        self._seen: dict[int, dict[BilinearUse, set[Cell]]] = defaultdict(lambda: defaultdict(set))
        """For each node within a gadget, the cells whose probe sees it."""
        self._spans: dict[tuple[BilinearUse, int, int], Space] = {}
        self._answers: dict[tuple[Symbol, BilinearUse, int], bool] = {}
        for use in unmasked.bilinear:
            for node, cell in use.cells.items():
                self._seen[node][use].add(cell)
            members = cells_of(netlist(BILINEAR, shares)).items()
            for result in use.results:
                for node, (wire, _) in result.wires.items():
                    own = wire - result.pattern.offset
                    self._seen[node][use].update(cell for cell, wires in members if own in wires)

    def see_both(self, first: Symbol, second: Symbol) -> bool:
        for inside, other in ((first, second), (second, first)):
            for use, cells in self._seen.get(inside[0], {}).items():
                if cells & self._seen.get(other[0], {}).get(use, set()):
                    return True
                if any(self._is_given(other, use, cell) for cell in cells):
                    return True
        return any(self._are_given(first, second, use) for use in self._readers(first, second))

    def _readers(self, *values: Symbol) -> Iterator[BilinearUse]:
        """The gadgets that may have both values as operands."""
        if all(node in self._unmasked.lanes for node, _ in values):
            yield from dict.fromkeys(use for node, _ in values for use in self._near.get(node, ()))

    @cached_property
    def _near(self) -> dict[int, list[BilinearUse]]:
        """For each linear node: the gadgets that read it, or a linear value made of it."""
        graph, near = self._unmasked.trace.graph, defaultdict(list)
        results = {node for each in self._unmasked.instances for node, _ in each.results}
        for use, terms in self._unmasked.bilinear.items():
            read = (node for values in terms.given.values() for node, _ in values)
            for node in graph.cone(read, stop=results.__contains__):
                near[node].append(use)
        return near

    def _are_given(self, first: Symbol, second: Symbol, use: BilinearUse) -> bool:
        pairs = ((first, second), (second, first))
        return any(self._is_on(a, use, 0) and self._is_on(b, use, 1) for a, b in pairs)

    def _is_given(self, value: Symbol, use: BilinearUse, cell: Cell) -> bool:
        if value[0] not in self._unmasked.lanes:
            return False
        share = self._unmasked.lanes[value[0]][0].share
        return any(share == cell[side] and self._is_on(value, use, side) for side in (0, 1))

    def _is_on(self, value: Symbol, use: BilinearUse, side: int) -> bool:
        """Whether all bits of a linear value are sums of bits of the operands on one side."""
        if (share := self._unmasked.lanes[value[0]][0].share) is None:
            return True
        if (key := (use, side, share)) not in self._spans:
            given = dict.fromkeys(self._unmasked.bilinear[use].given[side, share])
            self._spans[key] = Space(form for each in given for form in self._forms(each))
        if (asked := (value, use, side)) not in self._answers:
            self._answers[asked] = not any(map(self._spans[key].reduce, self._forms(value)))
        return self._answers[asked]

    def _forms(self, value: Symbol) -> Forms:
        return self._evaluator.forms(self._unmasked.lanes_of(value)[0].linear)

    @cached_property
    def _evaluator(self) -> Evaluator:
        """Words as sums of the slots of ports and of gadgets' results."""
        return Evaluator(self._unmasked.words, self._blocks, Algebra())
