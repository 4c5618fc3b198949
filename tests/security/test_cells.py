"""ISW and the bilinear gadget keep their properties when one probe sees a whole cell."""

from functools import reduce
from itertools import combinations, product
from operator import xor

import pytest

from maskc.security.gadgets import separate
from maskc.security.gadgets.catalogue import GADGETS, Gadget
from maskc.security.gadgets.cells import breaches, cells_of, has_cells
from maskc.security.gadgets.netlist import netlist

SHARES = [
    2,
    3,
    4,
    pytest.param(5, marks=pytest.mark.thorough),
    pytest.param(6, marks=pytest.mark.slow),
]


@pytest.mark.parametrize("shares", SHARES)
@pytest.mark.parametrize("name", ["isw", "bilinear"])
def test_the_properties_hold(name, shares):
    net = netlist(GADGETS[name], shares)
    cells = cells_of(net)
    assert frozenset().union(*cells.values()) == set(range(1, len(net.ops)))
    assert list(breaches(net, cells)) == []


@pytest.mark.parametrize("name", ["isw", "bilinear"])
@pytest.mark.parametrize(
    ("first", "second"), [((0, 1), (1, 0)), ((0, 1), (0, 0)), ((0, 1), (0, 2))]
)
def test_no_probe_may_see_two_cells(name, first, second):
    net = netlist(GADGETS[name], 3)
    cells = cells_of(net)
    assert next(breaches(net, cells | {first: cells[first] | cells[second]})) == "sni"


def test_a_random_word_may_not_serve_two_pairs():
    def reusing(a, b, supply):
        words = [supply.fresh(), supply.fresh()]
        return separate.bilinear(a, b, separate.Supply(iter([*words, words[0]]).__next__))

    net = netlist(Gadget("bilinear", "", reusing, (3,)), 3)
    assert not has_cells(net)


def test_outputs_must_stay_free():
    """A probe that saw every random word would leave no output uniform."""
    net = netlist(GADGETS["bilinear"], 4)
    randoms = frozenset(net.periods)
    assert "free_sni" in breaches(net, {(0, 1): randoms})


def test_other_gadgets_have_no_cells():
    assert not has_cells(netlist(GADGETS["pini"], 5))


def times(x, y):
    """In GF(4)."""
    low = x & y & 1
    return low ^ (x & y) >> 1 | (low ^ (x ^ x >> 1) & (y ^ y >> 1) & 1) << 1


def test_free_sni_on_a_product_in_gf4_by_exhaustion():
    """Three shares and one probe: it and any two outputs need only the shares of its cell."""
    pairs = list(combinations(range(3), 2))

    def view(a, b, drawn, i, j, outputs):
        r = dict(zip(pairs, drawn, strict=True))
        masked = [
            [times(a[m], b[n]) ^ r.get((min(m, n), max(m, n)), 0) for n in range(3)]
            for m in range(3)
        ]
        seen = masked[i] if i == j else [masked[i][j]]
        return *seen, *(reduce(xor, masked[m]) for m in outputs)

    for i, j in [(0, 0), (0, 1), (2, 1)]:
        for outputs in combinations(range(3), 2):
            if (
                i == j and i not in outputs
            ):  # the row shows its own output, and that makes all three
                continue
            found = {}
            for a, b in product(
                product(range(4), repeat=3), [(1, 2, 3), (1, 0, 3), (3, 2, 0), (1, 2, 2)]
            ):
                views = sorted(view(a, b, r, i, j, outputs) for r in product(range(4), repeat=3))
                assert found.setdefault((a[i], b[j]), views) == views
