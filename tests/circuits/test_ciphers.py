"""Every scheme is right and verifies: a small cipher at each share count, real ones at some."""

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, built_in
from helpers.sources import long_simon
from maskc.choices import show_stage
from maskc.options import SHARE_COUNTS

SAMPLE = {
    "aes128": [("gpss", 4), ("bbp", 4)],
    "fantomas_star": [("isw", 2), ("pini", 9), ("bbp", 7), ("ti", 3), ("bdf", 16), ("gpss", 8)],
}
SOME = [
    pytest.param(name, scheme, d, marks=() if (scheme, d) in sample else pytest.mark.slow)
    for name, sample in SAMPLE.items()
    for scheme, counts in SHARE_COUNTS.items()
    for d in counts
    if (scheme, d) in sample or d in (*[n for n in counts if n > 1][:2], counts[-1])
]


@pytest.mark.parametrize(("name", "scheme", "shares"), SOME)
@pytest.mark.sampled(quick=0, more=1, small=(0, 0))
def test_a_cipher_gives_its_vectors_and_verifies(target, name, scheme, shares):
    built = build(name, target=target, scheme=scheme, shares=shares)
    for test in built.circuit.tests:
        assert maskc.run(built, test.inputs, test.export) == test.expected
    assert_verified(built)


@pytest.mark.parametrize(
    ("scheme", "shares"),
    [
        pytest.param(
            scheme,
            d,
            marks=() if d <= 5 or (d in (8, counts[-1]) and scheme == "bdf") else pytest.mark.slow,
        )
        for scheme, counts in SHARE_COUNTS.items()
        for d in counts
    ],
)
@pytest.mark.sampled(quick=2, more=2)
def test_every_scheme_verifies_on_a_small_cipher(target, scheme, shares):
    source = long_simon(2).replace("u32", "u8").replace("<<< 8", "<<< 4")
    source = source[source.index("fn f") : source.index("test encrypt")]
    built = build(source, target=target, scheme=scheme, shares=shares)
    Bench(built).check("encrypt")
    assert_verified(built)


@pytest.mark.parametrize(
    ("key", "plaintext", "ciphertext"),
    [  # FELICS, and github.com/rafajunio/fantomas-x86
        ("ff" * 16, "00" * 16, "3c32bf7c318d95bd95b7b67f2ac02ca3"),
        (bytes(range(1, 17)).hex(), bytes(range(16)).hex(), "7c56db0b18cacb391abab7c0e416a342"),
    ],
)
@pytest.mark.thorough
def test_fantomas_both_ways(key, plaintext, ciphertext):
    key, plaintext, ciphertext = map(bytes.fromhex, (key, plaintext, ciphertext))
    built = build("fantomas")
    assert maskc.run(built, {"key": key, "plaintext": plaintext}) == {"ciphertext": ciphertext}
    assert maskc.run(built, {"key": key, "ciphertext": ciphertext}) == {"plaintext": plaintext}
    # Those of the plaintext, which can be fed back.
    assert [export["refreshes"] for export in built.report["exports"].values()] == [0, 8]


@pytest.mark.parametrize(
    ("scheme", "shares", "xors", "masks"), [("isw", 2, 15, 16), ("bdf", 32, 64, 0)]
)
def test_the_l_box_is_a_short_sequence(scheme, shares, xors, masks):
    """Summed row by row, its matrix takes over 100 XORs."""
    circuit = maskc.parse("""import L from "fantomas";
        export fn f(secret x: u16) -> (y: u16) { y = linear(x, L); }""")
    words = show_stage(circuit, maskc.Options(scheme=scheme, shares=shares), "words")
    assert words.count("= xor") <= xors
    assert words.count("= mask") <= masks


@pytest.mark.parametrize(
    ("shares", "policy", "expected"),
    [(4, "every", 5760), (4, "auto", 3840), (8, "every", 25600), (8, "auto", 15360)],
)
@pytest.mark.not_on()
@pytest.mark.sampled(quick=0, more=1)
def test_random_bytes_of_packed_aes(target, shares, policy, expected):
    """Under `every`, these are the figures of Grégoire et al."""
    options = maskc.Options(target=target, scheme="gpss", shares=shares, refresh=policy)
    report = maskc.compile(built_in("aes128"), options).report
    assert report["exports"]["encrypt"]["random_bytes"] == expected
