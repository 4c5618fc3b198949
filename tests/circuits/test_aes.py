import random

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, built_in
from helpers.modes import aes

# FIPS 197 appendices B and C.1, NIST SP 800-38A F.1.1, and the all-zero case.
VECTORS = [
    tuple(map(bytes.fromhex, line.split()))
    for line in """
2b7e151628aed2a6abf7158809cf4f3c 3243f6a8885a308d313198a2e0370734 3925841d02dc09fbdc118597196a0b32
000102030405060708090a0b0c0d0e0f 00112233445566778899aabbccddeeff 69c4e0d86a7b0430d8cdb78070b4c55a
2b7e151628aed2a6abf7158809cf4f3c 6bc1bee22e409f96e93d7e117393172a 3ad77bb40d7a3660a89ecaf32466ef97
00000000000000000000000000000000 00000000000000000000000000000000 66e94bd4ef8a2c3b884cfa59ca342b2e
""".strip().splitlines()
]


def multiply(a, b):
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ 0x11B * (a >> 7)
    return product


def substitute(byte):
    """The S-box from its definition."""
    inverse = next((other for other in range(256) if multiply(byte, other) == 1), 0)
    doubled = inverse * 0x101
    return (inverse ^ doubled >> 7 ^ doubled >> 6 ^ doubled >> 5 ^ doubled >> 4 ^ 0x63) & 0xFF


SBOX = bytes(map(substitute, range(256)))


# NIST SP 800-38A, F.1.3 and F.1.5: the keys, and the first block of ciphertext.
LONGER_KEYS = {
    "aes192": (
        "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
        "bd334f1d6e45f25ff712a214571fa5cc",
    ),
    "aes256": (
        "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4",
        "f3eed1bdb5d2a03c064b5a7e3db181f8",
    ),
}


@pytest.mark.parametrize("name", LONGER_KEYS)
def test_longer_keys_agree_with_nist_and_with_cryptography(name):
    key, ciphertext = map(bytes.fromhex, LONGER_KEYS[name])
    circuit, draw = built_in(name), random.Random(name).randbytes
    cases = [(key, VECTORS[2][1], ciphertext)]
    cases += [(k := draw(len(key)), text := draw(16), aes(k)(text)) for _ in range(3)]
    for key, plaintext, ciphertext in cases:
        texts = {"plaintext": plaintext}, {"ciphertext": ciphertext}
        for given, made in (texts, reversed(texts)):
            assert maskc.evaluate(circuit, {"key": key} | given) == made


@pytest.mark.slow
@pytest.mark.parametrize("name", LONGER_KEYS)
def test_longer_keys_on_machine_code(target, name):
    built = build(name, target=target)
    for test in built.circuit.tests:
        assert maskc.run(built, test.inputs, test.export) == test.expected
    assert_verified(built)


def test_sbox_and_its_inverse_on_all_bytes():
    circuit = maskc.parse("""
        import sub_planes, inv_sub_planes from "aes_sbox";
        export fn f(secret x: u8[256]) -> (y: u8[256], z: u8[256]) {
            y = transpose(sub_planes(transpose(x)));
            z = transpose(inv_sub_planes(transpose(x)));
        }""")
    found = maskc.evaluate(circuit, {"x": bytes(range(256))})
    assert found == {"y": SBOX, "z": bytes(map(SBOX.index, range(256)))}


@pytest.mark.parametrize("shares", range(1, 33))
@pytest.mark.sampled(quick=1, more=3)
def test_sbox_at_every_share_count(target, shares):
    refresh = "every" if shares % 2 else "auto"
    built = build("aes_sbox", target=target, shares=shares, blocks=32, refresh=refresh)
    chosen = bytes((8 * block + shares) % 256 for block in range(32))
    assert maskc.run(built, {"x": chosen}) == {"y": chosen.translate(SBOX)}


@pytest.mark.parametrize(
    ("target", "shares", "blocks", "refresh"),
    [
        ("cortex-m4", 1, 1, "auto"),
        ("cortex-m4", 2, 32, "auto"),
        ("cortex-m4", 3, 3, "every"),
        ("cortex-m4", 4, 2, "auto"),
        ("cortex-m4", 8, 4, "auto"),
        ("cortex-m4", 32, 2, "auto"),
        ("neon", 3, 11, "every"),
        ("neon", 4, 8, "auto"),
        ("neon", 16, 2, "auto"),
        ("neon64", 3, 11, "every"),
    ],
)
@pytest.mark.sampled(quick=0, more=1)
def test_aes_on_machine_code(target, shares, blocks, refresh):
    bench = Bench(build("aes128", target=target, shares=shares, blocks=blocks, refresh=refresh))
    cases = [VECTORS[block % len(VECTORS)] for block in range(blocks)]
    key, plaintext, ciphertext = (b"".join(column) for column in zip(*cases, strict=True))
    keys, encrypted, decrypted = map(bench.port, ("round_keys", "ciphertext", "plaintext"))
    rng = bench.rng()
    assert bench.call("expand_key", keys, bench.encode("key", key), rng) == 0
    assert bench.call("encrypt", encrypted, keys, bench.encode("plaintext", plaintext), rng) == 0
    assert bench.call("round_keys_refresh", keys, rng) == 0
    assert bench.call("decrypt", decrypted, keys, encrypted, rng) == 0
    assert bench.decode("ciphertext", encrypted) == ciphertext
    assert bench.decode("plaintext", decrypted) == plaintext
    assert (
        bench.decode("round_keys", keys) == bench.expected("expand_key", {"key": key})["round_keys"]
    )

    lanes = 2 if target == "cortex-m4" else 8
    passes = -(-blocks // lanes)
    exports = bench.report["exports"]
    # Narrow ANDs share words, in the key schedule and wherever blocks leave lanes empty.
    assert (exports["encrypt"]["and_gadgets"] == 320 * passes) or blocks % lanes
    for export in exports.values():
        assert export["and_gadgets"] <= 320 * passes
        assert export["refreshes"] == (export["and_gadgets"] if refresh == "every" else 0)
        gadgets = export["and_gadgets"] + export["refreshes"]
        assert export["random_bytes"] <= 2 * lanes * gadgets * shares * (shares - 1) // 2
    assert bench.report["exports"]["encrypt"]["code_bytes"] < 48 * 1024
