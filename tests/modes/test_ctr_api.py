"""The C API of `--mode ctr`, called as firmware would."""

from functools import cache

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from helpers.bench import xor_all
from helpers.counter_modes import (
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
from helpers.mode_watch import blocks_by_sharing, record_calls, record_work, with_names_apart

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
        ("aes128", "cortex-m4"),
        pytest.param("aes192", "neon", marks=pytest.mark.slow),
        pytest.param("aes256", "cortex-m4", marks=pytest.mark.slow),
    ],
)
def test_random_messages_agree_with_cryptography(name, target):
    bench = mode_bench(mode_build(name, "ctr", target=target, blocks=2))
    key = bench.random.randbytes(int(name[3:]) // 8)
    caller = Caller(bench, key)
    for size, ones in ((0, 0), (1, 0), (16, 0), (33, 1), (47, 4), (64, 8), (100, 16)):
        iv = (bench.random.randbytes(16) + b"\xff" * ones)[-16:]  # a carry, or a wrap of them all
        text = bench.random.randbytes(size)
        wanted = Cipher(algorithms.AES(key), modes.CTR(iv)).encryptor().update(text)
        assert caller.transform("crypt", text, iv, in_place=False) == (0, wanted)
        assert caller.call("start", iv) == 0
        assert caller.stream("update", pieces(bench.random, wanted)) == text


def test_a_message_may_be_split_anywhere_and_refreshed_there(caller):
    wanted = expected(caller, TEXT)
    for cut in range(len(TEXT) + 1):
        assert caller.call("start", IV) == 0
        first = caller.stream("update", [TEXT[:cut]])
        assert caller.call("refresh") == 0
        assert first + caller.stream("update", [TEXT[cut:]]) == wanted


def test_every_block_of_the_kernel_is_used():
    bench = mode_bench(mode_build(TOY, "ctr", target="cortex-m4", blocks=3))
    caller, calls = Caller(bench, KEY), []
    entry = bench.emulator.symbols["circuit_encrypt"] & ~1
    bench.watch("code", lambda at, _: calls.append(at) if at == entry else None)
    assert caller.call("start", IV) == 0
    caller.stream("update", [bytes(8)] * 12)
    assert len(calls) == 2


def test_each_message_refreshes_the_key_and_leaves_no_keystream(caller):
    size = caller.bench.object_bytes("key")
    before = caller.stored()
    assert caller.transform("crypt", TEXT, IV)[0] == 0
    assert caller.stored()[:size] != before[:size]
    assert caller.stored()[size:] == before[size:]
    assert caller.bench.decode("key", caller.context) == 3 * KEY


@pytest.mark.parametrize("piece", [4096, 100])
def test_a_long_message_refreshes_the_key_as_often_as_stated(piece):
    bench = mode_bench(with_names_apart(mode_build(TOY, "ctr", target="cortex-m4", blocks=3)))
    caller, stated, text = Caller(bench, KEY), macro(bench.build, "REFRESH_BLOCKS"), bytes(4096)
    assert f"'key' for at most {stated} block" in bench.report["notes"][0]
    calls = record_calls(bench, lambda name: name.endswith(("_key_refresh", "_encrypt")))
    assert caller.call("start", IV) == 0
    before = bench.raw("key", caller.context)
    parts = [text[at : at + piece] for at in range(0, len(text), piece)]
    assert caller.stream("update", parts) == expected(caller, text)
    _, *whole, last = blocks_by_sharing(calls, "key_refresh", {"encrypt": 3})
    assert set(whole) == {stated} and 0 < last <= stated
    assert bench.raw("key", caller.context) != before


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
    shares, read = caller.buffer(bytes(96))
    caller.bench.call("key_to_shares", shares, caller.context)
    assert len({mask, read()[:16], read()[16:32], read()[32:48]}) == 4
    assert caller.transform("crypt", TEXT, IV) == (0, expected(caller, TEXT))


def test_the_source_may_fail_at_any_refill(caller):
    def attempt(refill):
        caller.fail_at(refill)
        status = caller.call("init", KEY)
        return status, caller.transform("crypt", TEXT, IV)

    assert attempt(None) == (0, (0, expected(caller, TEXT)))
    zeros, refills = bytes(len(TEXT)), caller.refills
    assert refills > 5
    for refill in range(1, refills + 1):
        assert attempt(refill) in ((NO_RANDOMNESS, (REFUSED, zeros)), (0, (NO_RANDOMNESS, zeros)))
        assert caller.is_wiped()
        assert caller.transform("update", TEXT) == (REFUSED, zeros)
        assert caller.call("start", IV) == caller.call("refresh") == REFUSED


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
