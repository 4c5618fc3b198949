"""The C API of `--mode ctr`, called as firmware would."""

from functools import cache

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from helpers.bench import xor_all
from helpers.mode_watch import blocks_by_sharing, record_calls, record_work, with_names_apart
from helpers.modes import (
    NO_RANDOMNESS,
    REFUSED,
    TOY,
    Caller,
    block_function,
    ctr,
    macro,
    mode_bench,
    mode_build,
    pieces,
)

pytestmark = pytest.mark.quick_on("cortex-m4")

KEY, IV, TEXT = bytes(range(16)), bytes(range(16, 32)), bytes(range(1, 71))


@cache
def toy_bench(target):
    return mode_bench(mode_build(TOY, "ctr", target=target, blocks=3))


@pytest.fixture
def caller(target):
    return Caller(toy_bench(target), KEY)


def expected(caller, text):
    return ctr(block_function(caller.bench.build, KEY), IV, text)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        pytest.param("aes128", "neon64", marks=pytest.mark.slow),
        pytest.param("aes192", "neon", marks=pytest.mark.slow),
        pytest.param("aes256", "cortex-m4", marks=pytest.mark.slow),
    ],
)
def test_random_messages_agree_with_cryptography(name, target):
    bench = mode_bench(mode_build(name, "ctr", target=target))
    key = bench.random.randbytes(int(name[3:]) // 8)
    caller = Caller(bench, key)
    for size, ones in ((0, 0), (1, 0), (16, 0), (33, 1), (47, 4), (64, 8), (100, 16)):
        iv = (bench.random.randbytes(16) + b"\xff" * ones)[-16:]  # a carry, or a wrap of them all
        text = bench.random.randbytes(size)
        wanted = Cipher(algorithms.AES(key), modes.CTR(iv)).encryptor().update(text)
        assert caller.transform("crypt", text, iv, in_place=False) == (0, wanted)
        assert caller.call("start", iv) == 0
        assert caller.stream("update", pieces(bench.random, wanted)) == text


@pytest.mark.sampled(quick=0, more=2)
def test_a_message_may_be_split_anywhere_and_refreshed_there(caller):
    wanted = expected(caller, TEXT)
    for cut in range(len(TEXT) + 1):
        assert caller.call("start", IV) == 0
        first = caller.stream("update", [TEXT[:cut]])
        assert caller.call("refresh") == 0
        assert first + caller.stream("update", [TEXT[cut:]]) == wanted


@pytest.mark.parametrize(
    ("size", "wanted"), [(16, ["first"]), (17, ["all"]), (80, ["all", "first"]), (128, ["all"] * 2)]
)
@pytest.mark.thorough
def test_the_width_suits_the_message(size, wanted):
    narrow = TOY.replace("u32[4]", "u8[16]")
    caller = Caller(mode_bench(mode_build(narrow, "ctr")), KEY)
    calls = record_calls(caller.bench, lambda name: "_mode_encrypt_" in name)
    assert caller.transform("crypt", bytes(size), IV) == (0, expected(caller, bytes(size)))
    assert calls == [f"mode_encrypt_{each}" for each in wanted]


@pytest.mark.sampled(quick=0, more=2)
def test_each_message_refreshes_the_key_and_leaves_no_keystream(caller):
    size = caller.bench.object_bytes("mode_keys")
    before = caller.stored()
    assert caller.transform("crypt", TEXT, IV)[0] == 0
    assert caller.stored()[:size] != before[:size]
    assert caller.stored()[size + 4 :] == before[size + 4 :]  # past the count of blocks
    assert caller.bench.decode("mode_keys", caller.context) == KEY * (size // 32)


@pytest.mark.parametrize("piece", [4096, 100])
def test_a_long_message_refreshes_the_key_as_often_as_stated(piece):
    bench = mode_bench(with_names_apart(mode_build(TOY, "ctr", target="cortex-m4", blocks=3)))
    caller, stated, text = Caller(bench, KEY), macro(bench.build, "REFRESH_BLOCKS"), bytes(4096)
    assert bench.report["modes"]["ctr"]["refresh_blocks"] == stated
    calls = record_calls(bench, lambda name: name.endswith(("_keys_refresh", "_encrypt_all")))
    assert caller.call("start", IV) == 0
    before = bench.raw("mode_keys", caller.context)
    parts = [text[at : at + piece] for at in range(0, len(text), piece)]
    assert caller.stream("update", parts) == expected(caller, text)
    _, *whole, last = blocks_by_sharing(calls, "mode_keys_refresh", {"mode_encrypt_all": 1})
    assert set(whole) == {stated} and 0 < last <= stated
    assert bench.raw("mode_keys", caller.context) != before


def test_the_source_may_fail_in_the_refresh_within_a_message(caller):
    assert caller.call("start", IV) == 0
    caller.stream("update", [bytes(16 * macro(caller.bench.build, "REFRESH_BLOCKS"))])
    due = caller.stored()
    caller.fail_at(None)
    assert caller.transform("update", b"x")[0] == 0
    for refill in range(1, caller.refills + 1):
        caller.emulator.write(caller.context, due)
        caller.fail_at(refill)
        assert caller.transform("update", b"x") == (NO_RANDOMNESS, bytes(1))
        assert caller.is_wiped()


def test_arguments_are_checked_before_any_work_on_the_key():
    caller = Caller(toy_bench.__wrapped__("cortex-m4"))
    work, source = record_work(caller.bench), caller.rng
    for rng, *arguments in (
        (source, "crypt", 0, IV, TEXT, 1),
        (source, "crypt", TEXT, 0, TEXT, 1),
        (source, "crypt", TEXT, IV, 0, 1),
        (source, "init_shares", bytes(96), 96),
        (0, "crypt", TEXT, IV, TEXT, 1),
        (0, "update", TEXT, TEXT, 1),
        (0, "refresh"),
        (0, "init", KEY),
    ):
        caller.rng = source
        assert caller.call("init", KEY) == caller.call("start", IV) == 0
        assert work
        work.clear()
        caller.rng = rng
        assert (caller.call(*arguments), work) == (REFUSED, []), arguments


def test_a_key_may_come_as_shares(caller):
    mask = caller.bench.random.randbytes(16)
    assert caller.call("init_shares", mask + xor_all([mask, KEY]), 32) == 0
    shares, read = caller.buffer(bytes(2 * caller.bench.report["ports"]["mode_keys"]["bytes"]))
    caller.bench.call("mode_keys_to_shares", shares, caller.context)
    assert read()[:16] != mask
    assert caller.transform("crypt", TEXT, IV) == (0, expected(caller, TEXT))


def test_misuse_is_refused(caller):
    refused = REFUSED, bytes(len(TEXT))
    assert Caller(caller.bench).transform("crypt", TEXT, IV) == refused
    assert caller.transform("update", TEXT) == refused
    assert caller.transform("crypt", TEXT, 0) == refused
    for ending in (["finish"], ["update", 0, TEXT, 1], ["update", TEXT, 0, 1], ["wipe"]):
        assert caller.call("start", IV) == caller.call("update", 0, 0, 0) == 0
        caller.call(*ending)
        assert caller.transform("update", TEXT) == refused
    assert caller.is_wiped()
    assert caller.call("init", 0) == caller.call("init_shares", 0, 32) == REFUSED
