"""Check that all terms of a bilinear gadget are one map, and find the words that it is given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping

from maskc.logic.routing import Routing
from maskc.machine.objections import MASKING, Objection, Undecided
from maskc.machine.recognition.bilinear import BilinearUse
from maskc.machine.symbolic.graph import XOR, Graph, Symbol, Value
from maskc.security.gadgets.cells import Cell
from maskc.verify.words import Lane, WordGraph

Product = tuple[Value, Value]
"""One AND of the map, by the words of its left and right operand, less their public terms."""


class BilinearTerms:
    def __init__(
        self, graph: Graph, words: WordGraph, use: BilinearUse, lane_of: Callable[[Value], Lane]
    ) -> None:
        self._graph = graph
        self._words = words
        self._use = use
        self._lane_of = lane_of
        self._products: dict[int, tuple[Product, Routing]] = {}
        """For each product node: which AND it is, and how that is rotated."""
        self._shares: dict[Product, dict[tuple[int, int], Value]] = defaultdict(dict)
        """For each AND, side and share: the operand with its public terms."""
        self.given: dict[tuple[int, int], list[Symbol]] = defaultdict(list)
        """For each side and share: the values that the products read."""
        # Where both shares have one index, only the other cells tell which operand is the left one.
        for node in sorted(use.cells, key=lambda node: use.cells[node][0] == use.cells[node][1]):
            if graph.ops[node] != XOR:
                self._add_product(node, use.cells[node])
        self._check_one_map()

    def _add_product(self, node: int, cell: Cell) -> None:
        words, (a, b) = self._words, self._graph.symbols(node)
        words.now = self._graph.made_at[node]
        both = words.and_(self._lane_of(a).linear, self._lane_of(b).linear)
        assert not isinstance(both, int)
        for sides in ((a, b), (b, a)):
            left, right = lanes = [self._lane_of(side) for side in sides]
            product = (
                words.route(left.linear, both[1].inverse),
                words.route(right.linear, both[1].inverse),
            )
            if (left.share, right.share) == cell and (
                cell[0] != cell[1] or product in self._shares
            ):
                break
        else:
            raise self._not_one_map(node, cell)
        self._products[node] = product, both[1]
        for side, lane in enumerate(lanes):
            whole = words.route(lane.whole, both[1].inverse)
            if self._shares[product].setdefault((side, cell[side]), whole) != whole:
                raise Undecided(
                    MASKING, "its operand differs from another by a constant", words.now
                )
            self.given[side, cell[side]].append(sides[side])

    def _check_one_map(self) -> None:
        values = self._evaluate(self._use.cells, {product: product for product in self._shares})
        products = defaultdict(set)
        for node, (product, _) in self._products.items():
            products[self._use.cells[node]].add(product)
        for result in self._use.results:
            first = self._term(values, result.terms[0, 0])
            for cell, term in result.terms.items():
                if self._term(values, term) != first or products[cell] != self._shares.keys():
                    raise self._not_one_map(term[0], cell)

    def _not_one_map(self, node: int, cell: Cell) -> Objection:
        message = (
            f"the term of shares {cell[0]} and {cell[1]} is another map than the gadget's others"
        )
        return Objection(MASKING, message, self._graph.made_at[node], shares=cell)

    def operands(self, shares: int) -> dict[Product, list[list[Lane]]]:
        """For each AND: the shares of its left operand, and those of its right one."""
        return {
            product: [
                [Lane(share, linear, known[side, share]) for share in range(shares)]
                for side, linear in enumerate(product)
            ]
            for product, known in self._shares.items()
        }

    def results(self, operands: Mapping[Product, tuple[Value, Value]]) -> list[Value]:
        """What each result is, if each AND is of these words."""
        first = {node: cell for node, cell in self._use.cells.items() if cell == (0, 0)}
        values = self._evaluate(first, operands)
        return [self._term(values, result.terms[0, 0]) for result in self._use.results]

    def _evaluate(
        self, nodes: Mapping[int, Cell], operands: Mapping[Product, tuple[Value, Value]]
    ) -> dict[int, Value]:
        words, values = self._words, dict[int, Value]()
        for node in sorted(nodes):
            words.now = self._graph.made_at[node]
            if node in self._products:
                product, turn = self._products[node]
                values[node] = words.route(words.and_(*operands[product]), turn)
            else:
                values[node] = words.xor(
                    *(self._term(values, s) for s in self._graph.symbols(node))
                )
        return values

    def _term(self, values: Mapping[int, Value], symbol: Symbol) -> Value:
        return self._words.route(values[symbol[0]], symbol[1])
