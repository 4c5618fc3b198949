"""Probes on a whole cell or row of ISW or of the bilinear gadget, and an exact check with them.

Cell (i, j) multiplies a[i] and b[j], and adds the product to a masked value. Row i sums what goes
into output i; it counts as cell (i, i). If the gadget keeps its properties when one probe sees all
wires of a cell, then those may overwrite each other. docs/security.md argues that it does with any
number of shares, and `breaches` confirms that for few.

The check knows of a term only which two shares it needs, so it holds for every bilinear map. Each
result of the map has random words of its own in the same places, so one stands for all.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, product

from maskc.logic.gf2 import Space, set_bits
from maskc.security.gadgets.netlist import AND, XOR, Netlist

MOST_CHECKED = 4
"""Up to so many shares, every build that relies on cells runs the check. The tests go further."""

Cell = tuple[int, int]


@cache
def terms_of(net: Netlist) -> dict[int, Cell]:
    """The wires that are the map of two shares, and the indices of those."""
    left, right = net.operands
    return {
        wire: (left.index(edges[0][0]), right.index(edges[1][0]))
        for wire, edges in enumerate(net.edges)
        if net.ops[wire] == AND
    }


@cache
def cells_of(net: Netlist) -> dict[Cell, frozenset[int]]:
    """The wires that the probe on each cell sees."""
    terms = terms_of(net)
    cells = {cell: {wire, *_inputs(net, wire)} for wire, cell in terms.items()}
    for wire in range(len(net.ops)):
        for i, j in (terms[each] for each in _inputs(net, wire) if each in terms):
            if i != j:
                cells[i, j] |= {wire, *_inputs(net, wire)}
    for row, total in enumerate(net.outputs):
        while net.ops[total] == XOR:
            cells[row, row] |= {total, *_inputs(net, total)}
            total = _inputs(net, total)[0]
    return {cell: frozenset(wires) for cell, wires in cells.items()}


def _inputs(net: Netlist, wire: int) -> list[int]:
    return [each for each, _ in net.edges[wire]]


@cache
def has_cells(net: Netlist) -> bool:
    """Whether wires may meet as `cells_of` says."""
    if net.gadget.name not in ("isw", "bilinear"):
        return False
    return net.shares > MOST_CHECKED or not next(breaches(net, cells_of(net)), None)


def breaches(net: Netlist, cells: Mapping[Cell, frozenset[int]]) -> Iterator[str]:
    """The property that each harmful set of probes breaks: SNI, and so perhaps NI, or free SNI."""
    wires, shares = _Wires(net), range(net.shares)
    for size in range(1, net.shares):
        for probes in combinations(cells, size):
            seen = frozenset().union(*(cells[cell] for cell in probes))
            for outputs in combinations(net.outputs, net.shares - 1 - size):
                if max(map(len, wires.needs((*seen, *outputs)))) > size:
                    yield "sni"
            given = product(combinations(shares, size), repeat=2)
            if size < net.shares - 1 and not any(wires.is_free(seen, {*i}, {*j}) for i, j in given):
                yield "free_sni"


class _Wires:
    """Each wire as a sum, with a bit for each term and share, and above those for each random."""

    def __init__(self, net: Netlist) -> None:
        self._net = net
        self._first_random = len(net.ops)
        self._sums: list[int] = []
        for wire, op in enumerate(net.ops):
            if op == XOR:
                a, b = (self._sums[each] for each in _inputs(net, wire))
                self._sums.append(a ^ b)
            else:
                self._sums.append(1 << wire + (self._first_random if wire in net.periods else 0))

    def needs(self, seen: Iterable[int]) -> tuple[set[int], ...]:
        """The shares of each operand from which these wires can be simulated."""
        net, rows = self._net, Space(self._sums[wire] for wire in seen).rows
        bare = (row for length, row in rows.items() if length <= self._first_random)
        wires = {
            each for row in bare for wire in set_bits(row) for each in (wire, *_inputs(net, wire))
        }
        return tuple({n for n, w in enumerate(operand) if w in wires} for operand in net.operands)

    def is_free(self, seen: frozenset[int], left: set[int], right: set[int]) -> bool:
        """Whether these shares simulate the probes and their outputs, and leave the others free."""
        outputs = self._net.outputs
        known = [*seen, *(outputs[index] for index in left & right)]
        needed = self.needs(known)
        others = [wire for index, wire in enumerate(outputs) if index not in left & right]
        # All outputs together have no mask, so if all but one are uniform, any proper subset is.
        is_uniform = self._masks((*known, *others[1:])) == self._masks(known) + len(others) - 1
        return needed[0] <= left and needed[1] <= right and is_uniform

    def _masks(self, wires: Iterable[int]) -> int:
        return len(Space(self._sums[wire] >> self._first_random for wire in wires).rows)
