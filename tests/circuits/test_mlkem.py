"""The parts of ML-KEM: their machine code against the formulas of FIPS 203."""

import random
from functools import cache

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build
from helpers.residues import compress, to_bytes, to_numbers

Q = 3329
SETS = {512: (10, 4), 768: (10, 4), 1024: (11, 5)}


def byte_encode(numbers, bits):
    whole = sum(number << bits * n for n, number in enumerate(numbers))
    return whole.to_bytes(len(numbers) * bits // 8, "little")


def compressed(numbers, bits):
    return byte_encode([compress(x, bits, Q) for x in numbers], bits)


def sample_poly_cbd(coins, eta):
    bits = [byte >> n & 1 for byte in coins for n in range(8)]
    halves = [sum(bits[at : at + eta]) for at in range(0, len(bits), eta)]
    return [(x - y) % Q for x, y in zip(halves[::2], halves[1::2], strict=True)]


@cache
def built(target, shares):
    return build("mlkem", scheme="auto", target=target, shares=shares)


def run(bench, export, **inputs):
    _, ports = bench.prepare(export, inputs)
    assert bench.call(export, *ports, bench.rng()) == 0
    [result] = bench.results(export, ports).values()
    return result


def check_to_message(bench, generator):
    """All values: as encode shares them, and with shares at the ends of their range."""
    shares = bench.report["shares"]
    for first in range(0, Q, 256):
        poly = [x % Q for x in range(first, first + 256)]
        expected = compressed(poly, 1)
        _, ports = bench.prepare("to_message", {"poly": to_bytes(poly, 2)})
        for mask in (None, 0, 1, 832, 833, 1664, 1665, Q - 1, *[range(Q)] * 12):
            if mask is not None:
                choices = [mask] if isinstance(mask, int) else mask
                masks = [generator.choices(choices, k=256) for _ in range(shares - 1)]
                last = [(x - sum(each)) % Q for x, *each in zip(poly, *masks, strict=True)]
                strings = b"".join(to_bytes(share, 2) for share in (*masks, last))
                bench.call("poly_from_shares", ports[1], bench.unaligned(strings))
            assert bench.call("to_message", *ports, bench.rng()) == 0
            assert bench.results("to_message", ports) == {"message": expected}


def check_polynomials(bench, generator):
    message = generator.randbytes(32)
    expected = [(byte >> n & 1) * 1665 for byte in message for n in range(8)]
    assert to_numbers(run(bench, "from_message", message=message), 2) == expected
    for export, port, eta in (("noise", "coins", 2), ("noise3", "coins3", 3)):
        coins = byte_encode([n % 4**eta for n in generator.sample(range(256), 256)], 2 * eta)
        assert to_numbers(run(bench, export, **{port: coins}), 2) == sample_poly_cbd(coins, eta)


def check_comparison(bench, generator, size):
    u, v = (generator.choices(range(Q), k=count) for count in (size, 256))
    ciphertext = compressed(u, SETS[size][0]) + compressed(v, SETS[size][1])
    secrets = {f"u{size}": to_bytes(u, 2), "poly": to_bytes(v, 2)}
    _, ports = bench.prepare(export := f"compare{size}", secrets | {f"c{size}": ciphertext})
    bits, border = 8 * len(ciphertext), size * SETS[size][0]
    for bit in (None, 0, border - 1, border, bits - 1, *generator.sample(range(bits), 20)):
        changed = int.from_bytes(ciphertext, "little") ^ (0 if bit is None else 1 << bit)
        ports[-1] = bench.encode(f"c{size}", changed.to_bytes(len(ciphertext), "little"))
        assert bench.call(export, *ports, bench.rng()) == 0
        assert bench.results(export, ports) == {"equal": bytes([bit is None])}


@pytest.mark.parametrize(
    "shares", [2, *(pytest.param(d, marks=pytest.mark.slow) for d in (3, 4, 5, 8))]
)
@pytest.mark.sampled(quick=0, more=1, small=(0, 0))
def test_every_export(target, shares):
    bench, generator = Bench(built(target, shares)), random.Random(shares)
    check_to_message(bench, generator)
    check_polynomials(bench, generator)
    for size in SETS:
        check_comparison(bench, generator, size)
    for size in SETS:
        assert len(bench.report["exports"][f"compare{size}"]["reveals"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("shares", [2, 3])
def test_it_verifies(target, shares):
    assert_verified(built(target, shares))


def test_the_source_of_the_noise():
    circuit, coins = maskc.load("mlkem"), random.Random(0).randbytes(128)
    poly = maskc.evaluate(circuit, {"coins": coins}, "noise")["poly"]
    assert to_numbers(poly, 2) == sample_poly_cbd(coins, 2)
