"""The C API of `--mode gcm`, called as firmware would."""

import io
from functools import cache

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from elftools.elf.elffile import ELFFile

import maskc
from helpers.bench import assert_verified, xor_all
from helpers.fields import block_times
from helpers.generators import Board, stop
from helpers.mode_watch import blocks_by_sharing, record_calls, record_work, with_names_apart
from helpers.modes import (
    BAD_LENGTH,
    BAD_TAG,
    NO_RANDOMNESS,
    REFUSED,
    TOY,
    Caller,
    aes,
    block_function,
    first_counter,
    gcm,
    ghash,
    iv_that_hashes_to,
    macro,
    mode_bench,
    mode_build,
)
from maskc.modes.families import GHASH_STRIDE
from maskc.options import SHARE_COUNTS

pytestmark = pytest.mark.quick_on("cortex-m4")

KEY, IV, LONG_IV = bytes(range(16)), bytes(range(20, 32)), bytes(range(40, 57))
AAD, TEXT = bytes(range(100, 190)), bytes(range(1, 54))
BOTH_IVS = pytest.mark.parametrize("iv", [IV, LONG_IV], ids=["clear", "hashed"])
MAX_TEXT, MAX_AAD, MAX_IV = 2**36 - 32, 2**61 - 1, 2**61 - 1

# Reaches into a context, since no test can send 64 GiB.
INSIDE = """
void skip(circuit_gcm_t *context, const uint64_t *aad_and_text)
{
    context->message.aadBytes = aad_and_text[0];
    context->message.textBytes = aad_and_text[1];
}
void *powers(circuit_gcm_t *context) { return &context->powers; }
"""


@cache
def toy_bench(target):
    return mode_bench(mode_build(TOY, "gcm", target=target, blocks=3), INSIDE)


@pytest.fixture
def caller(target):
    return Caller(toy_bench(target), KEY)


@pytest.fixture
def watched():
    """A caller with an emulator of its own, since hooks cannot be shared between tests."""
    built = with_names_apart(mode_build(TOY, "gcm", target="neon", blocks=3))
    return Caller(mode_bench(built, INSIDE), KEY)


def sealed(caller, iv=IV, aad=AAD, text=TEXT):
    return gcm(block_function(caller.bench.build, KEY), iv, aad, text)


def assert_round_trips(caller):
    for iv in (IV, LONG_IV):
        ciphertext, tag = sealed(caller, iv)
        assert caller.seal(iv, AAD, TEXT) == (0, ciphertext, tag)
        assert caller.open(iv, AAD, ciphertext, tag) == (0, TEXT)


def stream(caller, direction, iv, aad_parts, text_parts):
    assert caller.call("start", iv, len(iv)) == 0
    for part in aad_parts:
        assert caller.call("update_aad", part, len(part)) == 0
    return caller.stream(f"{direction}_update", text_parts)


def finish(caller):
    tag, read = caller.buffer(b"\xa5" * 16)
    return caller.call("encrypt_finish", tag, 16), read()


def skip(caller, aad, text):
    lengths = caller.emulator.allocate(aad.to_bytes(8, "little") + text.to_bytes(8, "little"))
    caller.emulator.call("skip", caller.context, lengths)


def test_the_reference_agrees_with_cryptography():
    for iv in (IV, LONG_IV):
        assert b"".join(gcm(aes(KEY), iv, AAD, TEXT)) == AESGCM(KEY).encrypt(iv, TEXT, AAD)


@pytest.mark.sampled(quick=0, more=2)
def test_a_hashed_counter_wraps_in_its_last_four_bytes(caller):
    h = block_function(caller.bench.build, KEY)(bytes(16))
    iv = iv_that_hashes_to(h, TEXT[:11] + b"\xff\xff\xff\xff\xfd")
    assert first_counter(h, iv).endswith(b"\xff\xff\xff\xfd")
    assert caller.seal(iv, b"", 2 * TEXT) == (0, *sealed(caller, iv, b"", 2 * TEXT))


@pytest.mark.sampled(quick=0, more=2)
def test_the_last_run_of_the_hash_may_have_any_length(caller):
    for blocks in range(GHASH_STRIDE - 2, 2 * GHASH_STRIDE):
        aad = caller.bench.random.randbytes(16 * blocks - 3)
        assert caller.seal(IV, aad, b"") == (0, *sealed(caller, IV, aad, b""))


@pytest.mark.thorough
def test_a_message_may_be_split_anywhere_and_refreshed_there(caller):
    ciphertext, tag = sealed(caller)
    for cut in range(len(TEXT) + 1):
        first = stream(caller, "encrypt", IV, [AAD[:cut], AAD[cut:]], [TEXT[:cut]])
        assert caller.call("refresh") == 0
        assert first + caller.stream("encrypt_update", [TEXT[cut:]]) == ciphertext
        assert finish(caller) == (0, tag)


@pytest.mark.parametrize("size", [1, 11, 13, 16, 112, 113, 200])
def test_an_iv_may_have_any_length(caller, size):
    iv = caller.bench.random.randbytes(size)
    assert caller.seal(iv, b"", TEXT) == (0, *sealed(caller, iv, b""))


@pytest.mark.thorough
def test_whole_runs_are_hashed_however_the_stream_is_split(watched):
    calls = record_calls(watched.bench, lambda name: name.endswith(("carry", "add_products")))
    stream(watched, "encrypt", IV, [bytes(7)] * 40, [bytes(12)] * 12)
    assert finish(watched)[0] == 0
    # 18 + 9 + 1 blocks are a run of 24 and one of 4.
    assert calls == 6 * ["mode_add_products"] + ["mode_carry", "mode_add_products"]


@pytest.mark.thorough
def test_no_secret_is_ever_stored_in_the_clear(watched):
    encrypt = block_function(watched.bench.build, KEY)
    h, (ciphertext, tag) = encrypt(bytes(16)), sealed(watched, LONG_IV)
    start = first_counter(h, LONG_IV)
    secrets = h, start, encrypt(start), ghash(h, AAD, ciphertext), tag
    emulator, stores, seen = watched.emulator, [], set()

    def after_each_store(*_):
        seen.update(emulator.read(at & ~3, 4) for at in stores)
        stores.clear()

    watched.bench.watch("write", lambda at, size: stores.extend(range(at, at + size, 4)))
    watched.bench.watch("code", after_each_store)
    assert watched.call("init", KEY) == 0
    assert watched.open(LONG_IV, AAD, ciphertext, bytes(16))[0] == BAD_TAG
    assert KEY[4:8] in seen
    assert not seen & {secret[at : at + 4] for secret in secrets for at in range(0, 16, 4)}


@pytest.mark.thorough
def test_the_path_does_not_depend_on_where_a_tag_is_wrong(watched):
    _, tag = sealed(watched, IV, b"", b"")
    path, paths = [], []
    watched.bench.watch("code", lambda at, _: path.append(at))
    for bit in (0, 127):
        watched.fail_at(None)
        assert watched.open(IV, b"", b"", xor_all([tag, (1 << bit).to_bytes(16)]))[0] == BAD_TAG
        paths.append(path.copy())
        path.clear()
    assert paths[0] == paths[1]


@pytest.mark.thorough
def test_every_bit_of_a_tag_counts():
    caller = Caller(toy_bench("neon"), KEY)
    _, tag = sealed(caller, IV, b"", b"")
    for bit in range(128):
        assert caller.open(IV, b"", b"", xor_all([tag, (1 << bit).to_bytes(16)]))[0] == BAD_TAG
    assert caller.open(IV, b"", b"", tag)[0] == 0


def test_a_forgery_releases_nothing(caller):
    message = [IV, AAD, *sealed(caller)]
    for part in range(4):
        forged = message.copy()
        forged[part] = xor_all([forged[part], b"\x01"])
        assert caller.open(*forged, in_place=part % 2) == (BAD_TAG, bytes(len(TEXT)))
        stream(caller, "decrypt", forged[0], [forged[1]], [forged[2]])
        assert caller.call("decrypt_finish", forged[3], 16) == BAD_TAG
        assert caller.call("decrypt_finish", message[3], 16) == REFUSED
    assert caller.open(*message) == (0, TEXT)


def test_tags_have_12_to_16_bytes(caller):
    (ciphertext, tag), zeros = sealed(caller), bytes(len(TEXT))
    for size in (12, 13, 15):
        assert caller.call("init", KEY) == 0
        assert caller.seal(IV, AAD, TEXT, size) == (0, ciphertext, tag[:size])
        assert caller.open(IV, AAD, ciphertext, tag[:size]) == (0, TEXT)
        wrong = tag[: size - 1] + bytes([tag[size - 1] ^ 0x80])
        assert caller.open(IV, AAD, ciphertext, wrong) == (BAD_TAG, zeros)
    for size in (0, 4, 8, 11, 17):
        assert caller.call("init", KEY) == 0
        assert caller.seal(IV, AAD, TEXT, size) == (BAD_LENGTH, zeros, b"\xa5" * size)
        assert caller.open(IV, AAD, ciphertext, (tag + b"x")[:size]) == (BAD_LENGTH, zeros)


@pytest.mark.parametrize("first", ["seal", "open", "encrypt_finish", "decrypt_finish"])
@pytest.mark.parametrize(("size", "other"), [(16, 12), (12, 16)])
def test_a_key_keeps_to_its_first_length_of_tag(first, size, other):
    caller = Caller(toy_bench("neon"), KEY)
    (ciphertext, tag), zeros = sealed(caller), bytes(len(TEXT))

    def finishing(function, length):
        stream(caller, "decrypt", IV, [], [])
        return caller.call(function, sealed(caller, IV, b"", b"")[1], length)

    assert caller.seal(b"", AAD, TEXT, other)[0] == BAD_LENGTH  # a refused call fixes nothing
    if first == "seal":
        assert caller.seal(IV, AAD, TEXT, size)[0] == 0
    elif first == "open":
        assert caller.open(IV, AAD, ciphertext, tag[:size])[0] == 0
    else:
        assert finishing(first, size) == 0
    assert caller.call("refresh") == 0
    assert caller.open(IV, AAD, ciphertext, tag[:other]) == (BAD_LENGTH, zeros)
    assert caller.seal(IV, AAD, TEXT, other) == (BAD_LENGTH, zeros, bytes(other))
    assert finishing("encrypt_finish", other) == finishing("decrypt_finish", other) == BAD_LENGTH
    assert caller.open(IV, AAD, ciphertext, tag[:size]) == (0, TEXT)
    assert caller.call("init", KEY) == 0
    assert caller.open(IV, AAD, ciphertext, tag[:other]) == (0, TEXT)


@pytest.mark.thorough
def test_arguments_are_checked_before_any_work_on_a_secret():
    caller = Caller(toy_bench.__wrapped__("neon64"), KEY)
    work, source = record_work(caller.bench), caller.rng
    right = {"out": TEXT, "tag": TEXT, "tag_size": 16, "iv": IV, "iv_size": 12}
    right |= {"aad": AAD, "aad_size": 3, "in": TEXT, "size": 3}
    wrong = [(REFUSED, {pointer: 0}) for pointer in ("out", "tag", "iv", "aad", "in")]
    wrong += [(BAD_LENGTH, {"tag_size": size}) for size in (8, 12, 17)]
    wrong += [(BAD_LENGTH, {"iv_size": 0}), (BAD_LENGTH, {"aad_size": MAX_AAD + 1})]
    wrong += [(BAD_LENGTH, {"size": MAX_TEXT + 1})]
    cases = [
        (status, source, function, *(right | change).values())
        for function in ("encrypt", "decrypt")
        for status, change in wrong
    ]
    for direction in ("encrypt", "decrypt"):
        cases += [
            (BAD_LENGTH, source, f"{direction}_update", TEXT, TEXT, MAX_TEXT + 1),
            (BAD_LENGTH, source, f"{direction}_finish", TEXT, 8),
            (BAD_LENGTH, source, f"{direction}_finish", TEXT, 12),
            (REFUSED, 0, direction, *right.values()),
        ]
    cases += [(REFUSED, 0, *STEPS[step]) for step in ("start", "aad", "encrypt", "tag", "check")]
    assert caller.seal(IV, b"", b"")[0] == 0
    for status, rng, *arguments in cases:
        caller.rng = source
        stream(
            caller, "encrypt", IV, [bytes(16 * GHASH_STRIDE - 1)], []
        )  # padding would fill a run, and hash it
        assert work
        work.clear()
        caller.rng = rng
        assert (caller.call(*arguments), work) == (status, []), arguments


@pytest.mark.parametrize("long", ["iv", "aad", "text"])
@pytest.mark.sampled(quick=0, more=1)
def test_a_long_message_refreshes_the_key_and_the_powers_as_often_as_stated(watched, long):
    for_key = macro(watched.bench.build, "REFRESH_BLOCKS")
    for_powers = macro(watched.bench.build, "HASH_REFRESH_BLOCKS")
    blocks = 2 * (max(for_key, for_powers) if long == "text" else for_powers) + 3
    message = {
        "iv": IV,
        "aad": AAD,
        "text": TEXT,
        long: watched.bench.random.randbytes(16 * blocks),
    }
    ciphertext, tag = sealed(watched, **message)
    calls = record_work(watched.bench)
    assert watched.seal(**message) == (0, ciphertext, tag)
    assert watched.open(message["iv"], message["aad"], ciphertext, tag) == (0, message["text"])
    hashed = blocks_by_sharing(calls, "mode_powers_refresh", {"mode_add_products": 4})
    assert max(hashed) == for_powers
    if long == "text":
        width = {"mode_encrypt_all": watched.bench.report["modes"]["gcm"]["blocks_abreast"]}
        assert max(blocks_by_sharing(calls, "mode_keys_refresh", width)) == for_key


def test_lengths_are_limited(caller):
    assert caller.seal(b"", AAD, TEXT) == (BAD_LENGTH, bytes(len(TEXT)), bytes(16))
    for function, lengths in (
        ("update_aad", (MAX_AAD - 5, 0)),
        ("encrypt_update", (0, MAX_TEXT - 5)),
        ("decrypt_update", (0, MAX_TEXT - 5)),
    ):
        pointers = [bytes(5)] * (1 if function == "update_aad" else 2)
        assert caller.call("start", IV, 12) == 0
        skip(caller, *lengths)
        assert caller.call(function, *pointers, 5) == 0
        assert caller.call(function, *pointers, 1) == BAD_LENGTH
        assert finish(caller) == (REFUSED, bytes(16))


@pytest.mark.parametrize("excess", [1, 2**32, 2**63])
@pytest.mark.thorough
def test_a_size_of_64_bits_is_refused_before_its_buffer_is_touched(excess):
    caller = Caller(toy_bench("neon64"), KEY)
    (out, read), tag = caller.buffer(TEXT), bytes(16)
    for function, *arguments in (
        ("start", IV, MAX_IV + excess),
        ("update_aad", AAD, MAX_AAD + excess),
        ("encrypt_update", out, out, MAX_TEXT + excess),
        ("decrypt_update", out, out, MAX_TEXT + excess),
        ("encrypt", out, tag, 16, IV, 12, AAD, 3, out, MAX_TEXT + excess),
        ("decrypt", out, tag, 16, IV, 12, AAD, 3, out, MAX_TEXT + excess),
    ):
        assert caller.call("start", IV, 12) == 0
        assert (caller.call(function, *arguments), read()) == (BAD_LENGTH, TEXT)
        assert finish(caller) == (REFUSED, bytes(16))


def test_long_lengths_are_hashed_whole(caller):
    """Zeros at the start leave a hash at zero, so a message of them can be skipped."""
    encrypt, size = block_function(caller.bench.build, KEY), 0x1234_5678_9ABC_DEF0
    h = encrypt(bytes(16))
    hashed = block_times(8 * size << 64, int.from_bytes(h)).to_bytes(16)
    assert caller.call("start", IV, 12) == 0
    skip(caller, size, 0)
    assert finish(caller) == (0, xor_all([hashed, encrypt(first_counter(h, IV))]))


STEPS = {
    "start": ("start", IV, 12),
    "aad": ("update_aad", AAD, 3),
    "encrypt": ("encrypt_update", TEXT, TEXT, 3),
    "decrypt": ("decrypt_update", TEXT, TEXT, 3),
    "tag": ("encrypt_finish", TEXT, 16),
    "check": ("decrypt_finish", TEXT, 16),
    "no_iv": ("start", 0, 12),
    "no_aad": ("update_aad", 0, 1),
    "no_out": ("encrypt_update", 0, TEXT, 1),
    "no_in": ("decrypt_update", TEXT, 0, 1),
    "no_tag": ("encrypt_finish", 0, 16),
}


def test_calls_out_of_order_are_refused_and_end_the_message(caller):
    sequences = [
        *("aad", "encrypt", "decrypt", "tag", "check", "start tag tag", "start tag encrypt"),
        *(f"start encrypt {step}" for step in ("aad", "decrypt", "check")),
        *(f"start decrypt {step}" for step in ("aad", "encrypt", "tag")),
        *(f"start {step}" for step in STEPS if step.startswith("no_")),
    ]
    for sequence in sequences:
        statuses = [caller.call(*STEPS[step]) for step in sequence.split()]
        assert statuses == [0] * (len(statuses) - 1) + [REFUSED], sequence
        assert finish(caller) == (REFUSED, bytes(16))
    assert Caller(caller.bench).seal(IV, AAD, TEXT) == (REFUSED, bytes(len(TEXT)), bytes(16))
    assert caller.call(*STEPS["start"]) == caller.call(*STEPS["aad"]) == 0  # to be dropped
    assert_round_trips(caller)
    caller.call("wipe")
    assert caller.is_wiped()


def test_each_message_refreshes_the_key_and_the_powers_and_leaves_nothing(caller):
    at = caller.emulator.call("powers", caller.context) - caller.context
    end = at + GHASH_STRIDE // 4 * caller.bench.object_bytes("mode_powers")
    assert caller.seal(IV, b"", b"")[0] == 0  # which fixes the length of tags
    before = caller.stored()
    assert caller.seal(LONG_IV, AAD, TEXT)[0] == 0
    after = caller.stored()
    assert after[:at] != before[:at]
    assert all(after[n : n + 16] != before[n : n + 16] for n in range(at, end, 16))
    assert after[end + 4 :] == before[end + 4 :]  # past the count of blocks


def test_a_key_may_come_as_shares(caller):
    mask = caller.bench.random.randbytes(16)
    caller.call("wipe")
    assert caller.call("init_shares", mask + xor_all([mask, KEY]), 32) == 0
    assert_round_trips(caller)


@pytest.mark.parametrize("target", ["neon", pytest.param("cortex-m4", marks=pytest.mark.slow)])
@pytest.mark.parametrize("step", ["init", "seal", "open"])
@BOTH_IVS
def test_the_source_may_fail_at_any_refill(caller, step, iv):
    keyed, zeros, (ciphertext, tag) = caller.stored(), bytes(len(TEXT)), sealed(caller, iv)
    attempt, outputs = {
        "init": (lambda: (caller.call("init", KEY),), ()),
        "seal": (lambda: caller.seal(iv, AAD, TEXT), (zeros, bytes(16))),
        "open": (lambda: caller.open(iv, AAD, ciphertext, tag), (zeros,)),
    }[step]
    caller.fail_at(None)
    assert attempt()[0] == 0
    assert caller.refills > 4
    for refill in range(1, caller.refills + 1):
        caller.emulator.write(caller.context, keyed)
        caller.fail_at(refill)
        assert attempt() == (NO_RANDOMNESS, *outputs)
        assert caller.is_wiped()
        assert caller.seal(iv, AAD, TEXT) == (REFUSED, zeros, bytes(16))


@pytest.mark.thorough
def test_a_hardware_generator_serves_the_mode_and_may_stop():
    board = mode_bench(mode_build(TOY, "gcm", rng="stm32f4"), kind=Board)
    caller = Caller(board, KEY)
    assert_round_trips(caller)
    assert board.generator.violations == []
    board.generator.restart()
    assert caller.seal(IV, AAD, TEXT)[0] == 0
    board.generator.restart({len(board.generator.given) - 1: stop})
    assert caller.seal(IV, AAD, TEXT) == (NO_RANDOMNESS, bytes(len(TEXT)), bytes(16))
    assert caller.is_wiped()


@pytest.mark.thorough
def test_a_cipher_with_a_public_block_takes_any_iv():
    built = mode_build(TOY.replace("secret text", "public text"), "gcm", target="neon", shares=1)
    assert_round_trips(Caller(mode_bench(built), KEY))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "shares"),
    [("isw", 1), *((name, max(counts[:2])) for name, counts in SHARE_COUNTS.items())],
)
def test_every_scheme(target, scheme, shares):
    built = mode_build(TOY, "gcm", target=target, scheme=scheme, shares=shares, blocks=5)
    assert_round_trips(Caller(mode_bench(built), KEY))


@pytest.mark.thorough
def test_small_code_hashes_one_block_at_a_time():
    built = mode_build(TOY, "gcm", optimize="size")
    assert "mode_powers" not in built.report["ports"]
    assert_round_trips(Caller(mode_bench(built, ""), KEY))
    assert_verified(built)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["cortex-m4"])
@pytest.mark.parametrize(("optimize", "kib"), [("speed", 40), ("size", 20)])
def test_aes_seals_and_opens_in_little_flash(gcc, optimize, kib, tmp_path):
    maskc.compile("aes128", maskc.Options(mode="gcm", optimize=optimize)).write(tmp_path)
    sources = [path.name for path in tmp_path.glob("*.[cS]")]
    roots = "-Wl,--gc-sections,-e,aes128_gcm_init,-u,aes128_gcm_encrypt,-u,aes128_gcm_decrypt"
    gcc.run(["-Os", "-ffunction-sections", "-nostdlib", roots, *sources, "-o", "image"], tmp_path)
    image = ELFFile(io.BytesIO((tmp_path / "image").read_bytes()))
    flash = (each for each in image.iter_sections() if each.name in (".text", ".rodata", ".data"))
    assert 10_000 < sum(each["sh_size"] for each in flash) <= kib * 1024


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-O3", "-Oz"])
def test_it_links_with_no_warning_and_no_library(each_toolchain, target, level):
    built = mode_build(TOY, "gcm", target=target, blocks=3)
    assert_round_trips(Caller(mode_bench(built, "", each_toolchain, [level]), KEY))
