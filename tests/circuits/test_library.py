"""Ascon, Keccak, PRESENT and GIFT: their machine code against implementations of another kind."""

import hashlib
import random

import pytest

import maskc
from helpers import oracles
from helpers.bench import assert_verified, build
from maskc.machine.emulator.device import Device

# Placing refreshes is most of a compile, and changes no value.
QUICK = {"refresh": "none", "harden": "none"}
SETTINGS = pytest.mark.parametrize(
    "options",
    [
        pytest.param(QUICK, id="quick"),
        pytest.param({"shares": 3}, marks=pytest.mark.slow, id="isw"),
        pytest.param({"shares": 4, "scheme": "gpss"}, marks=pytest.mark.slow, id="gpss"),
    ],
)


def samples(size):
    generator = random.Random(size)
    return [bytes(size), b"\xff" * size, *(generator.randbytes(size) for _ in range(4))]


def device_with_its_tests_passed(name, target, options):
    device = Device(build(name, target=target, **options))
    for test in device.build.circuit.tests:
        assert device.run(test.inputs, test.export) == test.expected
    return device


@SETTINGS
@pytest.mark.sampled(quick=2)
def test_ascon(target, options):
    device = device_with_its_tests_passed("ascon", target, options)
    for state in samples(40):
        for rounds in (8, 12):
            expected = {"state": oracles.ascon(state, rounds)}
            assert device.run({"state": state}, f"p{rounds}") == expected


@SETTINGS
@pytest.mark.thorough
def test_keccak_makes_shake128(target, options):
    """The second block of output depends on all of the state, the capacity included."""
    device, rate = device_with_its_tests_passed("keccak", target, options), 168
    for message in samples(rate - 2):
        first = device.run({"state": message + b"\x1f\x80" + bytes(200 - rate)})
        second = device.run(first)
        squeezed = first["state"][:rate] + second["state"][:rate]
        assert squeezed == hashlib.shake_128(message).digest(2 * rate)


@SETTINGS
@pytest.mark.parametrize(
    ("name", "key_bytes", "block_bytes", "expand_key", "encrypt"),
    [
        pytest.param("present80", 10, 8, oracles.present_round_keys, oracles.present, id="present"),
        pytest.param("gift128", 16, 16, oracles.gift_round_keys, oracles.gift, id="gift"),
    ],
)
@pytest.mark.sampled(quick=0, more=3)
def test_block_ciphers(target, options, name, key_bytes, block_bytes, expand_key, encrypt):
    device = device_with_its_tests_passed(name, target, options)
    for key, plaintext in zip(samples(key_bytes), reversed(samples(block_bytes)), strict=True):
        ciphertext = encrypt(key, plaintext)
        assert device.run({"key": key}) == {"round_keys": expand_key(key)}
        assert device.run({"key": key, "plaintext": plaintext}) == {"ciphertext": ciphertext}
        assert device.run({"key": key, "ciphertext": ciphertext}) == {"plaintext": plaintext}


@pytest.mark.parametrize(
    ("name", "function", "table"),
    [
        ("present80", "sbox_layer", oracles.PRESENT_SBOX),
        ("gift128", "sub_cells", oracles.GIFT_SBOX),
    ],
)
def test_s_boxes_take_four_ands_both_ways(name, function, table):
    built = build(f"""
        import {function} as forward, inv_{function} as backward from "{name}";
        export fn f(secret x: u4[16]) -> (y: u4[16]) {{ y = transpose(forward(transpose(x))); }}
        export fn g(secret y: u4[16]) -> (x: u4[16]) {{ x = transpose(backward(transpose(y))); }}
    """)
    assert maskc.run(built, {"x": bytes(range(16))}) == {"y": bytes(table)}
    assert maskc.run(built, {"y": bytes(table)}) == {"x": bytes(range(16))}
    assert [export["and_bits"] for export in built.report["exports"].values()] == [4 * 16] * 2


@pytest.mark.parametrize(
    "name",
    [
        "ascon",
        *(pytest.param(n, marks=pytest.mark.slow) for n in ("gift128", "keccak", "present80")),
    ],
)
@pytest.mark.sampled(quick=0, more=2)
def test_they_verify_with_the_default_options(target, name):
    assert_verified(build(name, target=target))
