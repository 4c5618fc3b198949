"""Speck, ChaCha20 and SHA-256: their machine code against other implementations."""

import hashlib
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from helpers import oracles
from helpers.bench import assert_verified, build
from maskc.machine.emulator.device import Device


def samples(size):
    return [bytes(size), b"\xff" * size, random.Random(size).randbytes(size)]


def device_for(name, **options):
    device = Device(build(name, **{"scheme": "pini"} | options))
    for test in device.build.circuit.tests:
        assert device.run(test.inputs, test.export) == test.expected
    return device


@pytest.mark.sampled(quick=0, more=2)
def test_speck(target):
    device = device_for("speck64_128", target=target)
    for key, text in zip(samples(16), samples(8), strict=True):
        sealed = {"ciphertext": oracles.speck(key, text)}
        assert device.run({"key": key, "plaintext": text}, "encrypt") == sealed
        assert device.run({"key": key} | sealed, "decrypt") == {"plaintext": text}


@pytest.mark.sampled(quick=0, more=1)
def test_chacha20(target):
    device = device_for("chacha20", target=target)
    for key, iv in zip(samples(32), samples(16), strict=True):
        stream = Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update(bytes(64))
        inputs = {"key": key, "counter": iv[:4], "nonce": iv[4:]}
        assert device.run(inputs, "block") == {"keystream": stream}


@pytest.mark.sampled(quick=0, more=1)
def test_sha256(target):
    device = device_for("sha256", target=target)
    for message in samples(119):
        state, padded = device.build.circuit.tests[0].inputs["state"], message + b"\x80"
        padded += (8 * len(message)).to_bytes(8, "big")
        for block in (padded[:64], padded[64:]):
            state = device.run({"state": state, "block": block}, "compress")["state"]
        assert state == hashlib.sha256(message).digest()


@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        pytest.param("speck64_128", "auto", marks=pytest.mark.thorough),
        pytest.param("sha256", "pini", marks=pytest.mark.slow),
        pytest.param("sha256", "isw", marks=pytest.mark.slow),
        pytest.param("chacha20", "auto", marks=pytest.mark.slow),
    ],
)
def test_they_verify(name, scheme):
    assert_verified(build(name, scheme=scheme))
