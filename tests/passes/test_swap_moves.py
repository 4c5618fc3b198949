"""Networks of swap-moves, against moving one bit at a time."""

import random

import pytest

from maskc.ir.words import Geometry, WordOp
from maskc.passes.words.swap_moves import follow_moves, gather_cost, occupied_by, plan_route
from maskc.passes.words.wiring import Stored
from maskc.passes.words.word_builder import WordBuilder
from maskc.support.source import Source, Span


def geometry_of(bits):
    return Geometry(bits, 1, True, bits)


def evaluate(words, inputs, bits):
    values = []
    for index, word in enumerate(words):
        first, *others = [values[each] for each in word.operands] or [inputs[index]]
        if word.op is WordOp.MASK:
            first &= word.value
        elif word.op is WordOp.ROTATE:
            first = (first | first << bits) >> word.value % bits & (1 << bits) - 1
        elif word.op is WordOp.SHUFFLE:
            source = first.to_bytes(bits // 8, "little").ljust(256, b"\0")
            first = int.from_bytes(
                word.value.to_bytes(bits // 8, "little").translate(source), "little"
            )
        elif word.op is WordOp.XOR:
            first ^= others[0]
        else:
            assert word.op is WordOp.INPUT
        values.append(first)
    return values


def run(moves, bits, value):
    """Every word is full at first. Gives the result, and the number of operations."""
    builder = WordBuilder(geometry_of(bits), Span(Source("", "", ""), 0, 0))
    ones = (1 << bits) - 1
    given = {
        n: Stored(builder.input(secret=True), ones) for n in occupied_by(moves[0].before, bits)
    }
    made = follow_moves(builder, geometry_of(bits), given, moves)
    inputs = {stored.word: value >> bits * n & ones for n, stored in given.items()}
    values = evaluate(builder.words, inputs, bits)
    result = sum(values[stored.word] << bits * n for n, stored in made.items())
    return result, len(builder.words) - len(given)


def random_wires(choose, bits):
    """A permutation of the bits of a position, some inverted; often with gaps, or no structure."""
    size = bits << choose.randrange(3)
    order = choose.sample(range(size.bit_length() - 1), size.bit_length() - 1)
    inverted = choose.choice([0, choose.randrange(size)])
    end = [
        sum((p >> old & 1) << new for new, old in enumerate(order)) ^ inverted for p in range(size)
    ]
    if choose.random() < 0.2:
        choose.shuffle(end)
    start = choose.choice(
        [range(size), range(choose.randint(1, size)), choose.sample(range(size), size // 2)]
    )
    return list(start), [end[position] for position in start]


@pytest.mark.parametrize("bits", [32, 64, 128])
@pytest.mark.parametrize("seed", range(40))
@pytest.mark.sampled(quick=30, more=30)
def test_every_bit_arrives_and_no_other(bits, seed):
    choose = random.Random(seed)
    start, end = random_wires(choose, bits)
    moves, cost = plan_route(start, end, geometry_of(bits))
    assert cost <= gather_cost(start, end, geometry_of(bits))
    back = [move.reversed() for move in reversed(moves)]
    for network, sources, targets in ((moves, start, end), (back, end, start)):
        for value in ((1 << 4 * bits) - 1, *(choose.getrandbits(4 * bits) for _ in range(8))):
            expected = sum((value >> a & 1) << b for a, b in zip(sources, targets, strict=True))
            assert run(network, bits, value)[0] == expected


def test_a_transposition_takes_five_layers():
    end = [position % 32 * 32 + position // 32 for position in range(1024)]
    moves, _ = plan_route(range(1024), end, geometry_of(32))
    assert len([move for move in moves if move.before != move.after]) == 5
    assert run(moves, 32, 0)[1] <= 5 * 16 * 6  # a swap-move of two words has six operations


def test_bits_that_stay_cost_nothing():
    moves, cost = plan_route(range(64), range(64), geometry_of(32))
    assert (cost, *run(moves, 32, 0x1234_5678_9ABC)) == (0, 0x1234_5678_9ABC, 0)
