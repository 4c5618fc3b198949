"""The definitions of the operations on residues: their values, and exhaustive probing."""

import random
from collections import Counter, defaultdict
from functools import reduce
from itertools import combinations, product
from operator import or_, xor

import numpy as np
import pytest

from helpers.nets import arithmetic_shares, numbers_of, planes_of, values_of
from maskc.ir.modular import Kind, Operation
from maskc.logic.modular import Logic, scale_for
from maskc.security.modular import operations
from maskc.security.modular.net import Net, Op, Side
from maskc.support.errors import CheckError

MODULI = [2, 3, 5, 6, 16, 17, 255, 3329, 8192, 8380417, 2**32 - 5, 2**32]


def operations_of(modulus):
    width = (modulus - 1).bit_length()
    with_bits = {Kind.ADD_PUBLIC: [width], Kind.MULTIPLY: [1, 3], Kind.COMPRESS: [1, 4, 11]}
    with_bits[Kind.TO_MOD] = [1, width]
    return [Operation(kind, modulus, bits) for kind in Kind for bits in with_bits.get(kind, [0])]


def expected(operation, a, b):
    q, bits = operation.modulus, operation.bits
    return {
        Kind.ADD: (a + b) % q,
        Kind.ADD_PUBLIC: (a + b) % q,
        Kind.SUBTRACT: (a - b) % q,
        Kind.MULTIPLY: a * b % q,
        Kind.COMPRESS: (a * 2**bits + q // 2) // q % 2**bits,
        Kind.MASK: 0,
    }.get(operation.kind, a)


def results(operation, shares, firsts, seconds, generator):
    """The value that the net gives in each case, or None where it would draw again."""
    q, width, count = operation.modulus, operation.width, len(firsts)
    net, inputs = operations.net_of(operation, shares, 32).flattened(), []
    for values in (firsts, seconds)[: operation.residue_planes // width]:
        sharings = [arithmetic_shares(value, q, shares, generator) for value in values]
        planes = [planes_of(share, width) for share in zip(*sharings, strict=True)]
        inputs += (share for plane in zip(*planes, strict=True) for share in plane)
    for plane in planes_of(firsts, operation.bits) if operation.kind is Kind.TO_MOD else ():
        masks = [generator.getrandbits(count) for _ in range(shares - 1)]
        inputs += reduce(xor, masks, plane), *masks
    inputs += planes_of(seconds, operation.public_planes)
    read = values_of(net, inputs, lambda: generator.getrandbits(count), 2**count - 1)
    made = [read(literal) for literal, _ in net.outputs]
    rows = zip(*(numbers_of(made[n::shares], count) for n in range(shares)), strict=True)
    rejected = reduce(or_, map(read, net.flags), 0)
    for lane, row in enumerate(rows):
        if rejected >> lane & 1:
            yield None
        elif operation.gives_residues:
            assert max(row) < q
            yield sum(row) % q
        else:
            yield reduce(xor, row)


@pytest.mark.parametrize("shares", [1, 2, 3, 4, 5, 8])
@pytest.mark.parametrize("modulus", MODULI)
@pytest.mark.sampled(quick=12, more=20)
def test_values(modulus, shares):
    generator = random.Random(0)
    for operation in operations_of(modulus):
        first = min(modulus, 2**operation.bits) if operation.kind is Kind.TO_MOD else modulus
        second = 2**operation.bits if operation.kind is Kind.MULTIPLY else modulus
        pairs = list(product(*({0, 1, n // 2, n - 1} for n in (first, second))))
        pairs += [(generator.randrange(first), generator.randrange(second)) for _ in range(100)]
        found = list(results(operation, shares, *zip(*pairs, strict=True), generator))
        assert found.count(None) < 20
        for (a, b), result in zip(pairs, found, strict=True):
            assert result in (None, expected(operation, a, b)), (operation, a, b)
            if operation.kind is not Kind.MASK:
                b *= operation.secret_planes + operation.public_planes > operation.width
                assert operation.of_numbers(a, b) == expected(operation, a, b)


@pytest.mark.parametrize("bits", [1, 4, 5, 10, 11])
def test_compression_is_right_for_every_sharing_of_two_shares(bits):
    scale, q = scale_for(3329, bits, 2), 3329
    logic, planes = Logic(0, 2**q - 1, xor, int.__and__), planes_of(range(q), 12)
    first, second = (
        np.array(numbers_of(logic.scaled(planes, scale, is_first), q)) for is_first in (True, False)
    )
    found = (first[:, None] + second >> scale.width - scale.guard_bits - bits) % 2**bits
    values = (np.arange(q)[:, None] + np.arange(q)) % q
    assert (found == (values * 2**bits + q // 2) // q % 2**bits).all()


def test_a_remainder():
    logic = Logic(0, 2**512 - 1, xor, int.__and__)
    for modulus in (2, 3, 8, 100, 257, 511, 600):
        found = numbers_of(logic.remainder(planes_of(range(512), 9), modulus), 512)
        assert found == [number % modulus for number in range(512)]


def all_cases(net, sharings):
    """The value of each literal, for each sharing with every value of the random bits."""
    randoms = sum(wire.op is Op.RANDOM for wire in net.wires)
    cases = np.arange(len(sharings) << randoms)
    inputs = np.array(sharings, bool).reshape(len(sharings), -1)[cases >> randoms].T
    draws = ((cases >> bit & 1).astype(bool) for bit in range(randoms))
    values, given = [np.zeros(len(cases), bool)], iter(inputs)
    for wire in net.wires[1:]:
        if wire.op in (Op.INPUT, Op.RANDOM):
            values.append(next(given if wire.op is Op.INPUT else draws))
        else:
            a, b = (values[each >> 1] ^ bool(each & 1) for each in wire.operands)
            values.append(a ^ b if wire.op is Op.XOR else a & b)
    accepted = np.ones(len(cases), bool)
    for flag in net.flags:
        accepted &= values[flag >> 1] == bool(flag & 1)
    return [value[accepted] for value in values], (cases >> randoms)[accepted]


@pytest.mark.parametrize("modulus", [3, 5, 6, 7])
def test_random_residues_have_no_bias(modulus):
    net = operations._sampler(modulus, 0, 3)
    values, _ = all_cases(net, [()])
    bits = [values[each >> 1] ^ bool(each & 1) for each, _ in net.outputs]
    counts = Counter(sum(bit.astype(int) << n for n, bit in enumerate(bits)).tolist())
    assert sorted(counts) == list(range(modulus)) and len(set(counts.values())) == 1


def views_of(operation, shares):
    """Every sharing, its value, and a function that digests what some views show under each.
    A probe sees a whole view."""
    net = operations.net_of.__wrapped__(operation, shares, 0).flattened()
    modulus, width = operation.modulus, operation.secret_planes
    if operation.kind is Kind.TO_MOD:
        secrets = {each: reduce(xor, each) for each in product(range(2**width), repeat=shares)}
    else:
        secrets = {each: sum(each) % modulus for each in product(range(modulus), repeat=shares)}
    secrets = {each: value for each, value in secrets.items() if value < modulus}
    bits = [[share >> bit & 1 for bit in range(width) for share in each] for each in secrets]
    values, _ = all_cases(net, bits)
    weights = np.random.default_rng(0).integers(0, 2**64, len(values), np.uint64)
    seen = defaultdict(int)
    for wire, value, weight in zip(net.wires, values, weights, strict=True):
        for view in wire.views:
            seen[view] = seen[view] + value * weight

    def digests(views):
        total = sum(seen[view] * np.uint64(2 * n + 1) for n, view in enumerate(views))
        mixed = (total * (total >> np.uint64(29))).reshape(len(secrets), -1)
        return dict(zip(secrets, mixed.sum(axis=1).tolist(), strict=True))

    return list(seen), secrets, digests


def attacks(operation, shares, order):
    """The sets of views that tell something of the operand."""
    views, secrets, digests = views_of(operation, shares)

    def tells(probes):
        totals = Counter()
        for sharing, digest in digests(probes).items():
            totals[secrets[sharing]] += digest
        return len({total % 2**64 for total in totals.values()}) > 1

    return list(filter(tells, combinations(views, order)))


def not_isolated(operation, shares):
    """The sets of views that break PINI. The view of an index has its output share."""
    views, _, digests = views_of(operation, shares)

    def needs_more(probes):
        found, own = digests(probes), {view for view in probes if isinstance(view, int)}
        for indices in filter(own.issubset, combinations(range(shares), len(probes))):
            given = {sharing: tuple(sharing[n] for n in indices) for sharing in found}
            if len(set(given.values())) == len({(given[each], found[each]) for each in found}):
                return False
        return True

    sets = (each for count in range(1, shares) for each in combinations(views, count))
    return list(filter(needs_more, sets))


SMALL = [
    *((Operation(Kind.TO_WORD, q), d) for q in (3, 4) for d in (2, 3)),
    *((Operation(Kind.TO_MOD, q, 1), 2) for q in (3, 4, 5)),
    (Operation(Kind.TO_MOD, 4, 1), 3),
    (Operation(Kind.TO_MOD, 3, 2), 2),
    (Operation(Kind.COMPRESS, 3, 1), 2),
    (Operation(Kind.COMPRESS, 4, 1), 3),
    (Operation(Kind.REFRESH, 3), 3),
    pytest.param(Operation(Kind.TO_MOD, 3, 1), 3, marks=pytest.mark.slow),
]


@pytest.mark.parametrize(("operation", "shares"), SMALL, ids=lambda x: getattr(x, "name", x))
def test_exhaustive_probing_finds_no_attack_below_the_order(operation, shares):
    assert attacks(operation, shares, shares - 1) == []
    assert not_isolated(operation, shares) == []


def test_one_more_probe_is_an_attack():
    assert attacks(Operation(Kind.TO_WORD, 3), 2, 2)


def test_a_sum_of_shares_is_not_isolated():
    assert not_isolated(Operation(Kind.UNMASK, 3), 2)


@pytest.mark.parametrize("shares", [2, 3])
def test_isw_on_padded_shares_is_found(shares, monkeypatch):
    def isw(net, first, second):
        cross = r = net.add(Op.RANDOM)
        for own, other in ((first, second), (second, first)):
            if own.a and other.b:
                term = net.add(Op.AND, (own.a, other.b))
                cross = net.add(Op.XOR, (cross, term))
                net.wire(term).views.add(("term", term))
        pairs = (first, r), (second, cross)
        return [net.add(Op.XOR, (side.total, term), side.share) for side, term in pairs]

    monkeypatch.setattr(Net, "cell", isw)
    assert attacks(Operation(Kind.TO_WORD, 4), shares, shares - 1)


def test_unmasking_with_no_random_share_is_found(monkeypatch):
    monkeypatch.setattr(operations._Definition, "_random", lambda *_: [0, 0])
    assert attacks(Operation(Kind.TO_MOD, 4, 1), 2, 1)


@pytest.mark.parametrize("absent", list(product((False, True), repeat=3)), ids=str)
def test_each_view_of_a_cell_needs_only_its_own_index(absent):
    net = Net("cell")
    first = Side(0, *(net.input(0) for _ in range(3)))
    second = Side(1, *(0 if gone else net.input(1) for gone in absent))
    net.cell(first, second)
    sharings = list(product((0, 1), repeat=len(net.inputs)))
    values, which = all_cases(net, sharings)
    for view in {view for wire in net.wires for view in wire.views}:
        share = view if isinstance(view, int) else view[1]
        columns = [value for value, w in zip(values, net.wires, strict=True) if view in w.views]
        seen = defaultdict(Counter)
        for case, row in zip(which, zip(*columns, strict=True), strict=True):
            seen[sharings[case]][row] += 1
        by_own = defaultdict(list)
        for inputs, distribution in seen.items():
            by_own[inputs[3:] if share else inputs[:3]].append(distribution)
        assert all(each == alike[0] for alike in by_own.values() for each in alike)


def test_a_net_keeps_indices_apart():
    net = Net("careless")
    with pytest.raises(CheckError, match="two share indices meet"):
        net.and_(net.input(0), net.input(1))
    with pytest.raises(CheckError, match="another index"):
        net.call(operations._step_part(Logic.add_mod, 2, 0), [net.input(0), net.input(1)])
