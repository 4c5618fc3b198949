"""What all modes do alike with a key: take it as shares, and refresh it at little cost."""

from dataclasses import replace

import pytest

import maskc
from helpers.bench import Bench, build, xor_all
from helpers.mode_watch import SharesHeld, meet
from helpers.modes import REFUSED, TOY, Caller, block_function, ctr, mode_bench, mode_build
from maskc.modes.costs import calls_per_refresh

KEY, IV = bytes(range(16)), bytes(range(16, 32))


def split(bench):
    masks = [bench.random.randbytes(16) for _ in range(bench.report["shares"] - 1)]
    return [*masks, xor_all([KEY, *masks])]


@pytest.mark.parametrize(
    "options",
    [
        {"blocks": 2},
        {"blocks": 1},
        {"blocks": 2, "shares": 1},
        {"blocks": 5, "shares": 4, "scheme": "bdf"},
        {"blocks": 3, "shares": 3, "target": "neon64"},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=0)
def test_shares_are_of_one_key_whatever_the_blocks(options):
    caller = Caller(mode_bench(mode_build(TOY, "ctr", **options)))
    shares = split(caller.bench)
    given = b"".join(shares)
    assert caller.call("init_shares", given, len(given)) == 0
    stream = ctr(block_function(caller.bench.build, KEY), IV, bytes(90))
    assert caller.transform("crypt", bytes(90), IV) == (0, stream)
    for wrong in (2 * given, b"".join(2 * share for share in shares), given[:-1], b""):
        assert caller.call("init", KEY) == 0
        assert caller.call("init_shares", wrong, len(wrong)) == REFUSED
        assert caller.is_wiped()


@pytest.mark.thorough
def test_a_caller_that_gives_no_size_does_not_compile():
    built = mode_build(TOY, "ctr", blocks=2)

    def compile_with(arguments):
        call = f"int f(void *p) {{ return circuit_ctr_init_shares({arguments}); }}"
        return Bench(built, extra={"caller.c": f'#include "circuit_ctr.h"\n{call}\n'})

    compile_with("p, p, CIRCUIT_CTR_KEY_SHARES_BYTES, p")
    with pytest.raises(maskc.MaskcError, match="circuit_ctr_init_shares"):
        compile_with("p, p, p")


def shares_held(built, toolchain=None, flags=()):
    bench = mode_bench(built, "", toolchain, flags)
    caller, rng, words = Caller(bench), bench.rng(1), bench.words(1000)
    out = bench.unaligned(bytes(16))
    assert caller.call("init", KEY) == 0
    keyed = caller.stored()

    def call(shares):
        bench.set_unread(rng, *words)
        bench.emulator.write(caller.context, keyed)
        assert bench.call("ctr_encrypt_shares", caller.context, out, out, shares, 16, rng) == 0

    return SharesHeld(bench, split(bench), "circuit_mode_text_from_shares").by_instruction(call)


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3", "-Os"])
@pytest.mark.sampled(quick=0, more=6)
def test_c_holds_nothing_of_one_share_when_it_takes_the_next(each_toolchain, target, level):
    held = shares_held(mode_build(TOY, "ctr", target=target, blocks=2), each_toolchain, [level])
    assert {0} in held and {1} in held
    assert not meet(held)
    assert not held[-1]  # which from_shares assumes


def test_shares_that_meet_in_c_are_noticed():
    built = mode_build(TOY, "ctr", blocks=2)
    careless = built.files["circuit_ctr.c"].replace(
        "copyOne((uint8_t *)zeros, (uint8_t *)zeros + 4, 4);", ""
    )
    edited = replace(built, files=built.files | {"circuit_ctr.c": careless})
    assert meet(shares_held(edited, flags=["-Wno-unused"]))


@pytest.mark.parametrize(
    ("cycles", "random_bytes", "calls"), [(25, 0, 1), (26, 0, 2), (220, 4, 16), (1, 11, 8)]
)
def test_the_interval_follows_the_dearer_of_time_and_randomness(cycles, random_bytes, calls):
    report = {
        "exports": {"f": {"cycles": 1000, "random_bytes": 100}},
        "ports": {"key": {"refresh": {"cycles": cycles, "random_bytes": random_bytes}}},
    }
    assert calls_per_refresh(report, "key", "f") == calls


def test_a_cipher_that_takes_no_randomness_has_an_interval_too():
    linear = (
        "export fn encrypt(secret key: u8[16], secret x: u8[16]) -> (y: u8[16]) { y = x ^ key; }"
    )
    report = build(linear, mode="ctr").report
    cycles = report["exports"]["encrypt"]["cycles"] * calls_per_refresh(report, "key", "encrypt")
    assert report["ports"]["key"]["refresh"]["cycles"] < 0.03 * cycles
