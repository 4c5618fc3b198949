"""Refresh placement against exhaustive probing of small one-bit circuits."""

import random
from functools import reduce
from itertools import combinations, combinations_with_replacement, permutations, product
from operator import xor

import pytest

import maskc
from helpers.bench import after
from helpers.sources import function, outputs
from maskc.ir.words import WordOp
from maskc.security.gadgets.trace import apply, random_count
from maskc.security.schemes import applied_design

pytestmark = pytest.mark.usefixtures("as_written")


def refreshed(source, **options):
    program = after("refresh", source, **options)
    chosen = maskc.Options(**{"scheme": "isw", **options})
    return program.functions["f"], applied_design(chosen, program)


def random_circuit(seed, inputs, ands):
    generator, atoms, lines = random.Random(seed), inputs.split(), []

    def operand():
        return " ^ ".join(generator.sample(atoms, generator.randint(1, 2)))

    for number in range(ands):
        lines.append(f"o[{number}] = ({operand()}) & ~({operand()});")
        atoms.append(f"o[{number}]")
    return function("\n".join([*lines, f"o[{ands}] = {operand()};"]), inputs, 1, ands + 1)


class Table:
    """A wire's value in all cases, one bit each. Every wire is noted, as a place to probe."""

    def __init__(self, bits, wires):
        self.bits, self.wires = bits, wires
        wires.append(bits)

    def __xor__(self, other):
        return Table(self.bits ^ other.bits, self.wires)

    def __and__(self, other):
        return Table(self.bits & other.bits, self.wires)

    def __invert__(self):
        return Table(self.bits ^ self.wires[0], self.wires)


def free_bits(words, design):
    gadgets = {WordOp.PRODUCT: design.product, WordOp.REFRESH: design.refresh}
    randoms = sum(
        random_count(gadgets[w.op], design.shares) for w in words.words if w.op in gadgets
    )
    return randoms + (design.shares - 1) * len(words.inputs)


def all_wires(words, design, secrets):
    cases = 1 << free_bits(words, design)
    wires, values = [(1 << cases) - 1], []

    def variable(run):
        bits, size = ((1 << run) - 1) << run, 2 * run
        while size < cases:
            bits, size = bits | bits << size, 2 * size
        return Table(bits, wires)

    fresh = (variable(1 << n) for n in range(cases.bit_length())).__next__
    for word in words.words:
        operands = [values[operand] for operand in word.operands]
        if word.op is WordOp.INPUT:
            masks = [fresh() for _ in range(design.shares - 1)]
            last = reduce(xor, (mask.bits for mask in masks), wires[0] * secrets[len(values)])
            values.append([*masks, Table(last, wires)])
        elif word.op.is_gadget:
            gadget = design.product if word.op is WordOp.PRODUCT else design.refresh
            values.append(apply(gadget, operands, fresh))
        elif word.op is WordOp.XOR:
            values.append(list(map(xor, *operands)))
        else:
            assert word.op is WordOp.FLIP
            values.append([~operands[0][0], *operands[0][1:]])
    return wires


def has_attack(words, design, order):
    """Bits are independent of the secrets exactly if the bias of each of their sums is."""
    runs = [all_wires(words, design, s) for s in product((0, 1), repeat=len(words.inputs))]
    wires = set(zip(*runs, strict=True))
    return any(
        len({reduce(xor, case).bit_count() for case in zip(*chosen, strict=True)}) > 1
        for size in range(1, order + 1)
        for chosen in combinations(wires, size)
    )


@pytest.mark.parametrize(
    ("scheme", "shares", "policy"),
    [
        *(("isw", shares, policy) for shares in (2, 3) for policy in ("tight", "typed")),
        *(("pini", 2, "auto"), ("pini", 3, "auto"), ("bbp", 3, "auto"), ("ti", 3, "auto")),
        *(("bdf", 2, "tight"), ("bdf", 2, "typed")),
    ],
)
@pytest.mark.sampled(quick=1)
def test_random_circuits_have_no_attack_left(scheme, shares, policy):
    checked = flawed = 0
    for seed in range(60 if shares == 2 else 25):
        source = random_circuit(seed, "x y", 4 if (scheme, shares) == ("isw", 2) else 2)
        words, design = refreshed(source, scheme=scheme, shares=shares, refresh=policy)
        if free_bits(words, design) <= 16 and all(word.secret for word in words.words):
            assert not has_attack(words, design, design.order), source
            checked += 1
            flawed += has_attack(*refreshed(source, shares=shares, refresh="none"), shares - 1)
    assert checked >= 10
    assert flawed


def operand_attack(words, shares):
    """Tries all d - 1 probes that each give share i of one operand and share j of the other."""
    vectors, gates = [], []
    for index, word in enumerate(words.words):
        operands = [vectors[operand] for operand in word.operands]
        linear = word.op in (WordOp.XOR, WordOp.FLIP)
        vectors.append(reduce(xor, operands) if linear else 1 << index)
        if word.op is WordOp.PRODUCT:
            gates.append(operands)
    # Share indices are interchangeable, and only a tree of probes gains one. So a new probe may be
    # taken to bring a new index, and to hang from any earlier one.
    sides = [pair for gate in gates for pair in permutations(gate)]
    for parents in combinations_with_replacement(range(shares - 1), shares - 1):
        if any(parent > child for child, parent in enumerate(parents)):
            continue
        for probes in product(sides, repeat=shares - 1):
            known = [{0} for _ in range(shares)]
            for child, (parent, (old, new)) in enumerate(zip(parents, probes, strict=True), 1):
                known[parent] |= {vector ^ old for vector in known[parent]}
                known[child] |= {vector ^ new for vector in known[child]}
            if set.intersection(*known) != {0}:
                return True
    return False


@pytest.mark.parametrize(
    ("expressions", "first_broken"),
    [
        (["x & ~x"], 2),
        (["x & y", "x & (x ^ y)"], 3),
        (["x & y", "(x ^ y) & (y ^ z)", "(x ^ y) & z"], 5),
        (["x & (x ^ y)"], None),
    ],
)
def test_known_attacks_appear_at_their_share_count(expressions, first_broken):
    bare, fixed = (
        refreshed(outputs(*expressions, width=1), refresh=p)[0] for p in ("none", "tight")
    )
    assert next((d for d in range(2, 6) if operand_attack(bare, d)), None) == first_broken
    assert not any(operand_attack(fixed, shares) for shares in range(2, 6))


@pytest.mark.thorough
def test_the_tight_rule_agrees_with_probes_on_operands():
    verdicts = []
    for seed in range(60):
        source = random_circuit(seed, "x y z", 3)
        bare, fixed = (refreshed(source, refresh=policy)[0] for policy in ("none", "tight"))
        verdicts.append(any(operand_attack(bare, shares) for shares in range(2, 6)))
        assert verdicts[-1] == bool(fixed.count(WordOp.REFRESH)), source
        assert not any(operand_attack(fixed, shares) for shares in range(2, 6)), source
    assert set(verdicts) == {True, False}


def test_sni_alone_is_not_enough_for_the_tight_rule():
    """This needs no refresh by the tight rule, and G4 would fall to three probes in it."""
    source = function("let c = x & y; o[0] = (c ^ x) & c;", "x y", 1)
    words, design = refreshed(source, scheme="gpss", shares=4, refresh="tight")
    assert (words.count(WordOp.REFRESH), design.product.name) == (0, "g4f")
