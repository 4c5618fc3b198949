"""Networks must compute their tables, and `minimal` must be true."""

import random
from itertools import combinations

import pytest

from maskc.logic.gf2 import Space
from maskc.logic.network import Network, all_ones, input_columns
from maskc.logic.straight_line import Operation, straight_line
from maskc.logic.synthesis import tables as synthesis
from maskc.logic.synthesis.factors import assemble, checked
from maskc.logic.synthesis.fewest_ands import fewer_ands
from maskc.logic.synthesis.search import find_factors
from maskc.logic.synthesis.solver import solve_factors
from maskc.logic.synthesis.tables import synthesise
from maskc.logic.synthesis.truth_tables import columns_of, least_ands, targets_of
from maskc.support.errors import CheckError


def nibbles(digits):
    return columns_of([int(digit, 16) for digit in digits], 4)


PRESENT, GIFT = nibbles("c56b90ad3ef84712"), nibbles("1a4c6f392db7508e")
PRINCE, INVERSE_IN_GF16 = nibbles("bf32ac916780e5d4"), nibbles("019edb76f2c5a438")


def random_columns(inputs, outputs, seed=0):
    generator = random.Random(seed)
    return tuple(generator.getrandbits(1 << inputs) for _ in range(outputs))


def run(program):
    signals = [0, all_ones(program.inputs), *input_columns(program.inputs)]
    for operation, left, right in program.steps:
        a, b = signals[left], signals[right]
        signals.append(a & b if operation is Operation.AND else a ^ b)
    return tuple(signals[output] for output in program.outputs)


@pytest.mark.parametrize(
    ("columns", "ands", "xors"), [(PRESENT, 4, 10), (GIFT, 4, 6), (PRINCE, 5, 14)]
)
def test_four_bit_boxes_are_minimal(columns, ands, xors):
    network, minimal = synthesise(4, columns)
    program = straight_line(network)
    assert (run(program), program.gates(Operation.AND), minimal) == (columns, ands, True)
    assert program.gates(Operation.XOR) <= xors


def test_affine_and_constant_tables_need_no_and():
    columns = columns_of([x ^ x >> 1 ^ 0x105 for x in range(256)], 10)
    network, minimal = synthesise(8, columns)
    assert (run(straight_line(network)), network.products, minimal) == (columns, (), True)


def test_structure_is_found_in_eight_bits():
    a, b, c, d, e, f, g, h = input_columns(8)
    for _ in range(3):  # a generalised Feistel network
        a, b, c, d, e, f, g, h = f, c, h ^ (e | g), a, d ^ (b | c), g, b, e
    network, minimal = synthesise(8, (a, b, c, d, e, f, g, h))
    assert len(network.products) <= 6 and minimal


def test_boxes_side_by_side_cost_their_sum():
    low, high = (
        [sum((c >> x & 1) << b for b, c in enumerate(box)) for x in range(16)]
        for box in (PRINCE, INVERSE_IN_GF16)
    )
    columns = columns_of([low[x & 15] | high[x >> 4] << 4 for x in range(256)], 8)
    assert len(fewer_ands(8, columns, 100).products) == 10


@pytest.mark.slow
@pytest.mark.parametrize(("inputs", "outputs", "most"), [(5, 5, 11), (6, 4, 19), (8, 8, 64)])
def test_random_tables(inputs, outputs, most):
    columns = random_columns(inputs, outputs)
    network, minimal = synthesise(inputs, columns)
    assert run(straight_line(network)) == columns
    assert len(network.products) <= most and not minimal


@pytest.mark.parametrize("inputs", range(1, 9))
def test_quick_networks_and_their_programs_are_right(inputs):
    for seed, outputs in enumerate([1, 2, 3, 8] * (5 if inputs < 6 else 1)):
        columns = random_columns(inputs, outputs, seed)
        columns += (columns[0] ^ all_ones(inputs), columns[-1], 0, all_ones(inputs))
        network = fewer_ands(inputs, columns, 70)
        program = straight_line(network)
        assert network.columns() == run(program) == columns
        assert program.gates(Operation.AND) == len(network.products)


def test_lowering_gives_only_what_is_below():
    assert len(fewer_ands(4, GIFT, 12).products) == 4
    assert fewer_ands(4, GIFT, 4) is None
    assert fewer_ands(4, INVERSE_IN_GF16, 5) is None
    assert len(fewer_ands(4, INVERSE_IN_GF16, 6).products) == 5
    assert fewer_ands(2, (0b0110,), 1).products == ()
    assert fewer_ands(2, (0b0110,), 0) is None


@pytest.mark.parametrize("inputs", range(2, 9))
def test_a_quadratic_function_takes_half_its_rank(inputs):
    majority_like = 0
    for a, b in combinations(input_columns(inputs), 2):
        majority_like ^= a & b
    assert len(fewer_ands(inputs, (majority_like,), 99).products) == inputs // 2


def reachable_spaces(inputs, ands):
    """By brute force: for 0, 1, ... ANDs, every space of functions that a circuit can sum."""
    levels = [{Space([all_ones(inputs), *input_columns(inputs)]).canonical()}]
    for _ in range(ands):
        levels.append(set())
        for basis in levels[-2]:
            sums = [0]
            for column in basis:
                sums += [column ^ other for other in sums]
            products = {a & b for a, b in combinations(sums, 2)}
            levels[-1] |= {Space([*basis, product]).canonical() for product in products}
    return levels


def test_the_search_and_the_bound_agree_with_brute_force():
    generator, levels = random.Random(1), reachable_spaces(4, 2)
    spaces = [list(map(Space, sorted(level))) for level in levels]
    cases = [random_columns(4, 1, seed) for seed in range(30)]
    cases += [generator.sample(basis, 2) for basis in generator.sample(sorted(levels[2]), 30)]
    answers = set()
    for columns in cases:
        targets = targets_of(4, columns)
        for ands in (1, 2):
            possible = any(not any(map(space.reduce, columns)) for space in spaces[ands])
            assert find_factors(4, targets, ands, 10**7).impossible != possible
            assert not possible or least_ands(4, targets) <= ands
            answers.add((ands, possible))
    assert len(answers) == 4


@pytest.mark.parametrize("seed", range(6))
def test_z3_agrees_with_the_search(seed):
    columns = random_columns(4, 1 + seed % 2, seed)
    targets, ands = targets_of(4, columns), len(fewer_ands(4, columns, 9).products)
    assert find_factors(4, targets, ands - 1, 10**7).impossible
    assert solve_factors(4, targets, ands - 1, 10**8)[0].impossible
    factors = solve_factors(4, targets, ands, 10**8)[0].factors
    assert assemble(4, factors, columns).columns() == columns


def test_running_out_of_work_proves_nothing():
    targets = targets_of(4, PRINCE)
    assert find_factors(4, targets, 5, 10) == (None, False)
    assert solve_factors(4, targets, 4, 10)[0] == (None, False)


@pytest.mark.parametrize(("steps", "minimal"), [(10**8, True), (10, False)])
def test_z3_takes_over_where_the_search_stops(monkeypatch, steps, minimal):
    monkeypatch.setattr(synthesis, "_SEARCH", 0)
    monkeypatch.setattr(synthesis, "_SOLVER_STEPS", steps)
    monkeypatch.setattr(synthesis, "_fewest", synthesis._fewest.__wrapped__)
    a, b, c, d = input_columns(4)
    columns = (a & b & c & d ^ a & b ^ c & d, a & c)
    assert least_ands(4, targets_of(4, columns)) == 3
    found = synthesise.__wrapped__(4, columns)
    assert (found.network.columns(), found.minimal) == (columns, minimal)


def test_a_wrong_network_is_not_let_through():
    with pytest.raises(CheckError):
        checked(Network(2, ((2, 4),), (8,)), (0b1110,))
