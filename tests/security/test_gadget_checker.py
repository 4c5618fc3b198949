"""The gadget checker against known verdicts, and against the definitions on truth tables."""

import json
import random
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product

import pytest

from maskc.security.gadgets import evidence
from maskc.security.gadgets.catalogue import GADGETS, Gadget
from maskc.security.gadgets.checker.properties import check_gadget
from maskc.security.gadgets.trace import wires_of
from maskc.support.errors import CheckError
from verdicts import compute_row, tabulated_shares

NAMES = ("ni", "sni", "free_sni", "pini")
# From the literature, from IronMask and from another exact checker: gadget, share counts, and
# NI, SNI, free SNI and PINI as y(es), n(o) or - (not known to us).
KNOWN = """
isw 2,3,5,6,7,8 yyy-; isw 4 yyyn; isw-refresh 2,3,4,5,6,7,8 yyy-
pini 2,3,4 yy-y; refresh-isw 3,4 yy-y; bcpz 2,4 yyyn; ti 3,5 nn-n
bbp 3,4,5 ynn-; bbp 4 ---n; bbp 6,7,8 y---; bbp-small 3,4 ynnn; bbp-printed 4,6,8 n---
bdf 2,3 yyy-; bdf 4 ynnn; bdf 5 ynn-; bdf 6,7,8 yn--; bdf-reversed 4,5,6,7,8 n---
bdf-r 2,3,4,5,6,7 yyy-; bdf-r 4 ---n; bdf-r 8 yyn-
g4 4 yynn; g4f 4 yyyn; g8 8 yynn; g8f 8 yyyn; g8bad 8 -n-n
linear-refresh 2 yy--; linear-refresh 3,4 ynn-
bdf-refresh 2,3,4,5,6,7,8 yyy-; gpss-refresh 4,8 yyy-; gpss-refresh-in-place 4,8 yyn-
bdf-refresh-in-place 2,3,5 yyy-; bdf-refresh-in-place 4,6,7,8 yyn-; bdf-refresh-short 5,8 -n--
ring 2,3 yy--; ring 4,5,6,8 n---
"""
CASES = [
    (
        name,
        int(shares),
        {key: mark == "y" for key, mark in zip(NAMES, marks, strict=True) if mark != "-"},
    )
    for name, counts, marks in map(str.split, KNOWN.strip().replace("\n", ";").split(";"))
    for shares in counts.split(",")
]


@pytest.mark.parametrize(("name", "shares", "expected"), CASES)
def test_known_verdicts(name, shares, expected):
    found = check_gadget(wires_of(GADGETS[name], shares), expected)
    assert {key: verdict.holds for key, verdict in found.items()} == expected
    assert all(verdict.holds or verdict.witness for verdict in found.values())


@pytest.mark.parametrize(
    ("name", "shares", "key", "probes"),
    [
        ("linear-refresh", 3, "sni", 2),
        ("g8bad", 8, "sni", 5),
        ("g4", 4, "free_sni", 2),
        ("g8", 8, "free_sni", 4),
        ("bdf-reversed", 4, "probing", 3),
        ("bbp-printed", 4, "probing", 3),
        ("ring", 5, "probing", 3),
        ("ti", 3, "probing", 2),
        ("ti", 5, "probing", 3),
        ("bdf-r", 9, "sni", 7),
    ],
)
def test_smallest_witness(name, shares, key, probes):
    verdict = check_gadget(wires_of(GADGETS[name], shares), [key])[key]
    assert (verdict.holds, len(verdict.witness)) == (False, probes)


@pytest.mark.parametrize(
    ("name", "shares", "key", "seconds"),
    [("isw", 12, "sni", 0), ("isw", 24, "ni", 0.3), ("pini", 24, "free_sni", 0.3)],
)
def test_out_of_time_is_neither_yes_nor_no(name, shares, key, seconds):
    assert check_gadget(wires_of(GADGETS[name], shares), [key], seconds)[key].holds is None


@pytest.mark.parametrize("name", GADGETS)
@pytest.mark.sampled(quick=16)
def test_the_table_is_what_the_checker_finds(name):
    gadget, table = GADGETS[name], json.loads(evidence.TABLE.read_text())
    recorded = {key: row for key, row in table.items() if key.split()[0] == name}
    counts = tabulated_shares(gadget)
    assert recorded == {f"{name} {d}": compute_row(gadget, d) for d in counts}
    for row in recorded.values():
        assert all(row[key] for key in (*gadget.proved, *gadget.conjectured))


def test_a_changed_gadget_loses_its_verdicts():
    changed = Gadget("g4f", "", GADGETS["g4"].define, (4,), packed=True)
    with pytest.raises(CheckError, match="has changed"):
        evidence.basis(changed, 4, "free_sni")


def random_gadget(seed, shares, operands):
    """A correct gadget: all terms and each random twice, dealt out in any order."""

    def define(*arguments):
        generator = random.Random(seed)
        *inputs, supply = [list(x) if isinstance(x, list) else x for x in arguments]
        randoms = [supply.fresh() for _ in range(generator.randint(1, shares + 1))]
        if operands == 2 and seed % 3 == 0:  # a random that enters the products
            r, (i, j) = randoms.pop(), generator.sample(range(shares), 2)
            inputs[0][i], inputs[0][j] = inputs[0][i] ^ r, inputs[0][j] ^ r
        terms = inputs[0] if operands == 1 else [x & y for x, y in product(*inputs)]
        rows = [[terms.pop(i * shares if operands == 2 else 0)] for i in range(shares)]
        for r in randoms:
            for row in generator.sample(rows, 2):
                row.insert(generator.randint(0, len(row)), r)
        for term in terms:
            row = generator.choice(rows)
            row.insert(generator.randint(min(2, len(row)), len(row)), term)
        for row in rows:
            while len(row) > 1:
                at = 0 if generator.random() < 0.7 else generator.randrange(len(row) - 1)
                row[at : at + 2] = [row[at] ^ row[at + 1]]
        return [row[0] for row in rows]

    return Gadget("random", "", define, (shares,), operands)


class Definitions:
    """The properties as they are defined, on the distributions of probed values."""

    def __init__(self, wires):
        self.wires, self.d = wires, wires.shares
        self.inputs = wires.shares * wires.operands
        points = range(2 ** (self.inputs + wires.randoms))
        self.tables = {w: [sum(p & m == m for m in w) % 2 for p in points] for w in wires.all}
        self.distributions = cache(self._distributions)

    def _distributions(self, probes):
        """For each value of the input shares."""
        values = list(zip(*(self.tables[w] for w in probes), strict=True)) or [()] * 2**self.inputs
        return [Counter(values[x :: 2**self.inputs]) for x in range(2**self.inputs)]

    def needs(self, probes):
        by_input = self.distributions(probes)
        used = [
            v
            for v in range(self.inputs)
            if any(d != by_input[x ^ 1 << v] for x, d in enumerate(by_input))
        ]
        return [{v % self.d for v in used if v // self.d == operand} for operand in (0, 1)]

    def sets(self, most):
        return (c for size in range(most + 1) for c in combinations(self.wires.all, size))

    def simulation(self):
        verdicts = dict.fromkeys(("ni", "sni", "pini", "paired_pini"), True)
        for probes in self.sets(self.d - 1):
            a, b = self.needs(probes)
            outputs = {i for i, wire in enumerate(self.wires.outputs) if wire in probes}
            internal, others = len(probes) - len(outputs), len((a | b) - outputs)
            verdicts["ni"] &= max(len(a), len(b)) <= len(probes)
            verdicts["sni"] &= max(len(a), len(b)) <= internal
            verdicts["pini"] &= others <= internal
            verdicts["paired_pini"] &= (
                others <= 2 * internal or 2 * internal + len(outputs) >= self.d
            )
        return verdicts

    def leaks(self, probes):
        by_secret = defaultdict(Counter)
        for x, distribution in enumerate(self.distributions(probes)):
            secrets = (x % 2**self.d).bit_count() % 2, (x >> self.d).bit_count() % 2
            by_secret[secrets].update(distribution)
        return any(other != by_secret[0, 0] for other in by_secret.values())

    def is_free(self, probes):
        for size in range(len(probes) + 1):
            for common in map(set, combinations(range(self.d), size)):
                seen = (*probes, *(self.wires.outputs[i] for i in common))
                others = [wire for i, wire in enumerate(self.wires.outputs) if i not in common]
                small = all(len(need | common) <= len(probes) for need in self.needs(seen))
                if small and all(
                    self.uniform(seen, c) for c in combinations(others, len(others) - 1)
                ):
                    return True
        return False

    def uniform(self, seen, others):
        return all(
            joint[known + rest] << len(others) == count
            for alone, joint in zip(
                self.distributions(seen), self.distributions(seen + others), strict=True
            )
            for known, count in (alone.items() if seen else [((), joint.total())])
            for rest in product((0, 1), repeat=len(others))
        )

    def verdicts(self):
        return self.simulation() | {
            "probing": not any(map(self.leaks, self.sets(self.d - 1))),
            "free_sni": all(map(self.is_free, self.sets(self.d - 2))),
        }


def holds(wires, **options):
    return {key: verdict.holds for key, verdict in check_gadget(wires, **options).items()}


@pytest.mark.parametrize(
    ("shares", "operands", "count"), [(2, 2, 40), (3, 2, 20), (3, 1, 40), (4, 1, 25)]
)
@pytest.mark.thorough
def test_agrees_with_truth_tables_on_random_gadgets(shares, operands, count):
    seen = set()
    for seed in range(count):
        wires = wires_of(random_gadget(seed, shares, operands), shares)
        expected = Definitions(wires).verdicts()
        assert holds(wires) == expected, seed
        seen.update(expected.values())
    assert seen == {True, False}


@pytest.mark.parametrize("name", ["isw", "pini", "bbp", "ti", "bbp-small", "linear-refresh"])
@pytest.mark.sampled(quick=3)
def test_agrees_with_truth_tables_on_real_gadgets(name):
    wires = wires_of(GADGETS[name], 3)
    assert holds(wires) == Definitions(wires).verdicts()


@pytest.mark.parametrize("name", ["bdf-reversed", "bbp-printed"])
def test_a_witness_really_leaks(name):
    wires = wires_of(GADGETS[name], 4)
    witness = check_gadget(wires, ["probing"])["probing"].witness
    probes = tuple(wire for wire in wires.all if wires.describe(wire) in witness)
    definitions = Definitions(wires)
    assert definitions.leaks(probes)
    assert not any(definitions.leaks(fewer) for fewer in combinations(probes, 2))


@pytest.mark.parametrize(("shares", "operands"), [(4, 2), (5, 1)])
def test_single_sums_agree_with_trying_all_sets(shares, operands):
    gadgets = [random_gadget(seed, shares, operands) for seed in range(1, 30)]
    gadgets += [g for g in GADGETS.values() if shares in g.shares and g.operands == operands]
    for wires in (wires_of(gadget, shares) for gadget in gadgets):
        if wires.is_additive and len(wires.all) < 30 * operands:
            assert holds(wires, properties=NAMES) == holds(
                wires, properties=NAMES, single_sums=False
            )
