"""Sums of two wires as transition probes of a gadget."""

import json
from dataclasses import replace

import pytest

from maskc.backend.code import Content
from maskc.backend.hardening.rule import Rule
from maskc.hardware.registers import Register
from maskc.security.gadgets import transition_probes
from maskc.security.gadgets.catalogue import GADGETS
from maskc.security.gadgets.checker.properties import check_gadget
from maskc.security.gadgets.netlist import AND
from maskc.security.gadgets.trace import wires_of
from maskc.security.gadgets.transition_probes import TransitionProbes
from maskc.security.schemes import design
from maskc.support.errors import CheckError
from order_search import search_order, search_pairs
from verdicts import tabulated

ROWS = {probes.key: probes for probes in tabulated()}


def extended(probes, pairs):
    sums = (total for pair in pairs for total in probes._sums(pair) if total)
    return replace(probes._wires, all=tuple(dict.fromkeys((*probes._wires.all, *sums))))


def always_standing(probes):
    wires, lanes = range(1, len(probes.netlist.ops)), range(probes.netlist.lanes)
    edges = [((u, 0), (v, turn)) for u in wires for v in wires for turn in lanes]
    pairs = {probes.pair(*two) for two in edges if probes.costs_one_probe(*two)}
    return pairs | {probes.pair(*two) for two in edges if probes.exists(probes.pair(*two))}


def test_the_table_has_just_the_rows_that_builds_use():
    assert list(json.loads(transition_probes.TABLE.read_text())) == list(ROWS)


@pytest.mark.parametrize("key", ROWS)
def test_a_row_passes_the_checker_together_with_all_that_always_stands(key):
    probes = ROWS[key]
    assert set(probes._wires.all) | {frozenset()} >= set(
        wires_of(probes.netlist.gadget, probes.netlist.shares).all
    )
    assert probes.recorded
    assert probes.breach(sorted(probes.recorded | always_standing(probes))) == []


@pytest.mark.parametrize("key", [k for k, p in ROWS.items() if p.netlist.shares <= 3])
def test_small_rows_also_pass_when_every_set_of_probes_is_tried(key):
    probes = ROWS[key]
    wires = extended(probes, probes.recorded | always_standing(probes))
    verdicts = check_gadget(wires, probes._properties, single_sums=False)
    assert all(verdict.holds for verdict in verdicts.values())


def test_the_search_gives_the_row_again():
    key = "isw-refresh 4 sni"
    assert search_pairs(ROWS[key]) == transition_probes_row(key)


@pytest.mark.parametrize(
    "key", ["isw 2 sni", pytest.param("isw 3 ni+free_sni", marks=pytest.mark.slow)]
)
@pytest.mark.thorough
def test_the_search_gives_the_order_again(key):
    found = search_order(ROWS[key])
    assert tuple(found.order) == ROWS[key].order
    assert search_pairs(ROWS[key], found.pairs).items() <= transition_probes_row(key).items()


def transition_probes_row(key):
    return json.loads(transition_probes.TABLE.read_text())[key]


@pytest.mark.parametrize("shares", [2, 3, 4])
def test_one_cross_product_may_not_overwrite_the_other(shares):
    probes = TransitionProbes(GADGETS["isw"], shares, ("sni",))
    net, (a, b) = probes.netlist, probes.netlist.operands
    edges = [(net.wire(AND, (a[i], 0), (b[1 - i], 0)), 0) for i in range(2)]
    pair = probes.pair(*edges)
    assert not (probes.costs_one_probe(*edges) or probes.exists(pair) or pair in probes.recorded)
    assert probes.breach([pair]) == [pair]


def test_probes_that_are_harmless_alone_need_not_be_so_together():
    probes = ROWS["isw 3 sni"]
    left_out = [pair for pair in probes.candidates() if pair not in probes.recorded]
    harmless = [pair for pair in left_out if not probes.breach([pair])]
    assert harmless
    assert all(probes.breach([*probes.recorded, pair]) for pair in harmless)


def test_one_share_index_is_not_enough_where_the_and_is_only_ni():
    """The typed rule does not allow for a probe on the sum of such a result and its operand."""
    result, operand, both = (Content(indices=1, heads=heads) for heads in (1, 2, 3))
    only_ni, sni = (Rule(design(name, 4, "typed"), Register()) for name in ("bbp", "isw"))
    assert sni.always_allows(result, operand) and not only_ni.always_allows(result, operand)
    assert only_ni.always_allows(result, both)
    assert not sni.always_allows(result, Content(indices=2, heads=1))


def test_a_row_for_a_gadget_that_has_changed_is_refused():
    changed = replace(GADGETS["bbp"], name="isw")
    with pytest.raises(CheckError, match="make verdicts"):
        assert TransitionProbes(changed, 3, ("sni",)).recorded
