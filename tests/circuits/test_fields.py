"""AES by field arithmetic, and GHASH: their machine code against other implementations."""

import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import maskc
from helpers.bench import assert_verified, build
from helpers.fields import ghash
from maskc.machine.emulator.device import Device


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("aes128_exp", {"target": "neon", "shares": 4, "harden": "none", "quadratic": "refresh"}),
        ("aes128_exp", {"target": "neon", "quadratic": "sech"}),
        ("aes128_tower", {"target": "neon", "shares": 3, "blocks": 2}),
        ("aes128_tower", {"refresh": "typed", "harden": "none"}),
        ("aes128_exp", {"target": "neon64", "quadratic": "sech"}),
        ("aes128_tower", {"target": "neon64", "shares": 3, "blocks": 2}),
        slow("aes128_exp", {}),
        slow("aes128_tower", {"target": "neon", "scheme": "gpss", "shares": 4}),
        *(slow("aes128_tower", {"target": "neon", "shares": d}) for d in (1, 5, 8, 16, 32)),
        slow("aes128_exp", {"target": "neon", "shares": 16, "quadratic": "sech"}),
    ],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=1)
def test_aes(name, options):
    device, generator = Device(build(name, **options)), random.Random(0)
    for _ in range(8):
        key, block = generator.randbytes(16), generator.randbytes(16)
        expected = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(block)
        found = device.run({"key": key, "plaintext": block})["ciphertext"]
        assert found in (expected, expected * 2)
    assert_verified(device.build)


@pytest.mark.parametrize("name", ["aes128_exp", "aes128_tower"])
def test_the_s_box_on_all_bytes(name):
    circuit = maskc.parse(f"""
        import sub_bytes from "{name}";
        import sub_planes from "aes_sbox";
        export fn f(secret x: u8[256]) -> (ours: u8[256], theirs: u8[256]) {{
            ours = sub_bytes(x);
            theirs = transpose(sub_planes(transpose(x)));
        }}""")
    found = maskc.evaluate(circuit, {"x": bytes(range(256))})
    assert found["ours"] == found["theirs"] and len(set(found["ours"])) == 256


@pytest.mark.parametrize("shares", [1, 2, slow(4), slow(8)])
@pytest.mark.sampled(quick=0, more=1, small=(0, 0))
def test_ghash(target, shares):
    built = build("ghash", target=target, shares=shares)
    device, generator = Device(built), random.Random(shares)
    for draw in (generator.randbytes, generator.randbytes, lambda size: b"\xff" * size):
        h, start, data = draw(16), draw(16), draw(128)
        for export, port, blocks in (
            ("absorb", "blocks", data),
            ("absorb_one", "block", data[:16]),
        ):
            found = device.run({"h": h, "hash": start, port: blocks}, export)
            assert found == {"hash": ghash(h, blocks, start)}
    if target != "cortex-m4" or shares > 2:
        assert_verified(built)
