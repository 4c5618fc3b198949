"""The C API of `--mode encase`, called as firmware would."""

import io
import struct
from functools import cache
from itertools import product

import pytest
from elftools.elf.elffile import ELFFile

from helpers import tet
from helpers.bench import Bench, build, xor_all
from helpers.mode_watch import SharesHeld, blocks_by_sharing, meet, record_calls, record_work
from helpers.modes import macro
from maskc.options import CHOICES

pytestmark = pytest.mark.quick_on("cortex-m4")

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Werror"]
NO_RANDOMNESS, REFUSED, CIPHER_FAILED = 1, 2, 3
V = tet.VECTORS[0]

TOY = """
#include "tet_encase.h"

/* Like a peripheral: it holds its key, and is busy after so many calls. */
typedef struct { uint8_t key[16]; uint32_t calls_left, wipes; } toy;

static int set_key(void *context, const uint8_t *key)
{
    toy *t = (toy *)context;
    for (int i = 0; i < 16; i++)
        ((volatile uint8_t *)t->key)[i] = key[i];
    return t->calls_left-- == 0;
}

static int encrypt(void *context, uint8_t *out, const uint8_t *in)
{
    toy *t = (toy *)context;
    for (int i = 0; i < 16; i++)
        out[i] = (uint8_t)(in[15 - i] + t->key[i]);
    return t->calls_left-- == 0 ? -5 : 0;
}

static int decrypt(void *context, uint8_t *out, const uint8_t *in)
{
    toy *t = (toy *)context;
    for (int i = 0; i < 16; i++)
        out[15 - i] = (uint8_t)(in[i] - t->key[i]);
    return t->calls_left-- == 0;
}

static void wipe(void *context) { ((toy *)context)->wipes++; }

void use_toy(tet_encase_cipher_t *cipher, toy *t)
{
    cipher->set_key = set_key;
    cipher->encrypt = encrypt;
    cipher->decrypt = decrypt;
    cipher->wipe = wipe;
    cipher->context = t;
}

size_t context_bytes(void) { return sizeof(tet_encase_t); }
"""


def toy_cipher(key, block):
    return bytes((a + b) % 256 for a, b in zip(reversed(block), key, strict=True))


def encased_toy(key_e, key_t, text):
    blocks = (text[start : start + 16] for start in range(0, len(text), 16))
    return b"".join(
        tet.transform(key_t, toy_cipher(key_e, tet.transform(key_t, block))) for block in blocks
    )


@cache
def encased(target="cortex-m4", **options):
    return build("tet", mode="encase", target=target, **options)


@cache
def bench_for(target):
    return Bench(encased(target, blocks=3), extra={"toy.c": TOY}, flags=STRICT)


class Caller:
    """One context, which starts as garbage, around the toy cipher."""

    def __init__(self, bench, cipher_calls=1000):
        self.bench, self.emulator = bench, bench.emulator
        self.size = self.emulator.call("context_bytes")
        self.context = self.emulator.allocate(bench.random.randbytes(self.size))
        self.toy = self.emulator.allocate(bytes(16) + struct.pack("<2I", cipher_calls, 0))
        self.cipher = self.emulator.allocate(bytes(5 * self.emulator.architecture.pointer_bytes))
        self.emulator.call("use_toy", self.cipher, self.toy)
        self.rng = bench.rng(words=5000)

    def call(self, function, *arguments):
        values = (self.bench.unaligned(a) if isinstance(a, bytes) else a for a in arguments)
        return self.bench.call(f"encase_{function}", self.context, *values)

    def init_keys(self, rng=None):
        return self.call("init_keys", self.cipher, V["key_e"], V["key_t"], rng or self.rng)

    def process(self, function, text, rng=None, in_place=False):
        out = self.bench.unaligned((text if in_place else b"\xa5" * len(text)) + b"end")
        source = out if in_place else text
        status = self.call(function, out, source, len(text) // 16, self.rng if rng is None else rng)
        assert self.emulator.read(out + len(text), 3) == b"end"
        return status, self.emulator.read(out, len(text))

    def stored(self):
        return self.emulator.read(self.context, self.size)

    def assert_closed(self):
        assert self.stored() == bytes(self.size)
        for function in ("encrypt", "decrypt"):
            assert self.process(function, V["plaintext"]) == (REFUSED, bytes(16))
        assert self.call("refresh", self.rng) == REFUSED

    def wipes(self):
        return int.from_bytes(self.emulator.read(self.toy + 20, 4), "little")


@pytest.fixture
def caller(target):
    return Caller(bench_for(target))


@pytest.mark.parametrize("blocks", [0, 1, 3, 7])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.sampled(quick=0)
def test_any_number_of_blocks_around_a_cipher_of_the_user(caller, blocks, in_place):
    text = caller.bench.random.randbytes(16 * blocks)
    expected = encased_toy(V["key_e"], V["key_t"], text)
    assert caller.init_keys() == 0
    assert caller.process("encrypt", text, in_place=in_place) == (0, expected)
    assert caller.process("decrypt", expected, in_place=in_place) == (0, text)


@pytest.mark.parametrize("size", [16, 32, 102, 103, 104, 207, 300])
@pytest.mark.sampled(quick=0, small=(0, 2))
def test_key_derivation_is_sha3_384(caller, size):
    """With its prefix, a key of 103 bytes fills the hash's block."""
    master = caller.bench.random.randbytes(size)
    assert caller.call("init", caller.cipher, master, size, caller.rng) == 0
    key_e, key_t = tet.derive(master)
    assert caller.emulator.read(caller.toy, 16) == key_e
    assert caller.bench.decode("key_t", caller.context) == 3 * key_t


def test_pass_through_is_the_inner_cipher_and_needs_no_randomness(caller):
    assert caller.call("init_legacy", caller.cipher, V["key_e"]) == 0
    expected = toy_cipher(V["key_e"], V["plaintext"])
    assert caller.call("refresh", 0) == 0
    assert caller.process("encrypt", 4 * V["plaintext"], rng=0) == (0, 4 * expected)
    assert caller.process("decrypt", expected, rng=0) == (0, V["plaintext"])


def test_refresh_changes_the_masks_and_keeps_the_key(caller):
    assert caller.init_keys() == 0
    before = caller.stored()
    assert caller.call("refresh", caller.rng) == 0
    assert caller.stored() != before
    assert caller.bench.decode("key_t", caller.context) == 3 * V["key_t"]


def test_key_t_may_come_as_shares_of_one_key(caller):
    mask = caller.bench.random.randbytes(48)
    shares, text = mask + xor_all([mask, V["key_t"]]), caller.bench.random.randbytes(48)
    assert macro(caller.bench.build, "KEY_T_SHARES_BYTES") == 96
    assert caller.call("init_shares", caller.cipher, V["key_e"], shares, 96, caller.rng) == 0
    stored = caller.emulator.allocate(bytes(3 * 96))
    caller.bench.call("key_t_to_shares", stored, caller.context)
    assert len({mask, *(caller.emulator.read(stored + 48 * n, 48) for n in range(3))}) == 4
    assert caller.process("encrypt", text) == (0, encased_toy(V["key_e"], V["key_t"], text))


@pytest.mark.sampled(quick=0)
def test_c_holds_nothing_of_one_share_of_key_t_when_it_takes_the_next(target):
    bench = Bench(encased(target, blocks=3), extra={"toy.c": TOY})
    caller, key_e = Caller(bench), bench.unaligned(V["key_e"])
    shares = [bench.random.randbytes(48) for _ in range(2)]

    def call(given):
        assert caller.call("init_shares", caller.cipher, key_e, given, 96, caller.rng) == 0

    held = SharesHeld(bench, shares, "tet_key_t_from_shares").by_instruction(call)
    assert {0} in held and {1} in held
    assert not meet(held)
    assert not held[-1]  # which from_shares assumes


@pytest.mark.parametrize("blocks", [1, 200])
def test_key_t_is_refreshed_as_often_as_stated_over_any_calls(blocks):
    caller = Caller(bench_for.__wrapped__("cortex-m4"))
    stated, text = macro(caller.bench.build, "REFRESH_BLOCKS"), blocks * V["plaintext"]
    assert caller.init_keys() == 0
    calls = record_calls(caller.bench, lambda name: name.endswith(("_t_refresh", "_transform")))
    rng, expected = caller.bench.rng(), encased_toy(V["key_e"], V["key_t"], text)
    for _ in range(stated // (3 * blocks) + 1):
        assert caller.process("encrypt", text, rng) == (0, expected)
    *whole, last = blocks_by_sharing(calls, "key_t_refresh", {"transform": 3})
    assert set(whole) == {2 * stated} and last <= 2 * stated  # a block goes through T twice


def test_the_source_may_fail_in_the_refresh_between_blocks(caller):
    stated = macro(caller.bench.build, "REFRESH_BLOCKS")
    assert caller.init_keys() == 0
    assert caller.process("encrypt", bytes(16 * stated), caller.bench.rng())[0] == 0
    answers = iter([1])  # only the first request fails
    rng = caller.bench.rng(refill=lambda *asked: next(answers, 0) or caller.bench.refill(*asked))
    assert caller.process("encrypt", V["plaintext"], rng) == (NO_RANDOMNESS, bytes(16))
    caller.assert_closed()


@pytest.mark.parametrize("ahead", [-32, -31, -1, 1, 31, 32])
def test_texts_that_overlap_in_part_are_refused_and_left_as_they_are(ahead):
    caller, contents = Caller(bench_for("cortex-m4")), bytes(range(1, 97))
    start = caller.emulator.allocate(contents)
    assert caller.init_keys() == 0
    status = caller.call("encrypt", start + 32 + ahead, start + 32, 2, caller.rng)
    is_kept = caller.emulator.read(start, 96) == contents
    assert (status, is_kept) == ((0, False) if abs(ahead) == 32 else (REFUSED, True))


def test_arguments_are_checked_before_any_work_on_a_secret():
    bench = bench_for.__wrapped__("cortex-m4")
    caller, work, steps = Caller(bench), record_work(bench), []
    cipher, rng, block = caller.cipher, caller.rng, V["plaintext"]
    caller.emulator.write(cipher + 8, bytes(4))  # E cannot decrypt
    bench.watch("code", lambda at, _: steps.append(at))
    for status, *arguments in (
        (REFUSED, "init", 0, V["master_key"], 16, rng),
        (REFUSED, "init", cipher, V["master_key"], 16, 0),
        (REFUSED, "init_keys", cipher, V["key_e"], 0, rng),
        (REFUSED, "init_keys", cipher, V["key_e"], V["key_t"], 0),
        (REFUSED, "init_shares", cipher, V["key_e"], bytes(288), 288, rng),
        (REFUSED, "init_shares", cipher, 0, bytes(96), 96, rng),
        (REFUSED, "encrypt", 0, block, 1, rng),
        (REFUSED, "encrypt", block, 0, 1, rng),
        (REFUSED, "encrypt", block, block, 1, 0),
        (REFUSED, "encrypt", block, block, 2**28, rng),
        (REFUSED, "refresh", 0),
        (CIPHER_FAILED, "decrypt", block, block, 1, rng),
    ):
        assert caller.init_keys() == 0
        assert work
        toy = caller.emulator.read(caller.toy, 20)
        work.clear()
        steps.clear()
        assert (caller.call(*arguments), work) == (status, []), arguments
        assert caller.emulator.read(caller.toy, 20) == toy  # E was not called
        assert len(steps) < 20 * caller.size  # time for wiping, and none for a hash
        caller.assert_closed()


def test_wipe_reaches_the_default_cipher(caller):
    size = caller.bench.build.companions[0].report["ports"]["round_keys"]["object_bytes"]
    aes = caller.emulator.allocate(bytes(size))
    caller.bench.call("encase_use_aes", caller.cipher, aes)
    assert caller.init_keys() == 0
    assert caller.process("encrypt", V["plaintext"]) == (0, V["ciphertext"])
    assert any(caller.emulator.read(aes, size))
    caller.call("wipe")
    assert not any(caller.emulator.read(aes, size))
    caller.assert_closed()


@pytest.mark.parametrize("function", ["encrypt", "decrypt"])
def test_randomness_may_run_out_at_any_point(caller, function):
    text, bench = 4 * V["plaintext"], caller.bench
    assert caller.init_keys() == 0
    start = bench.unread(caller.rng)[0]
    assert caller.process(function, text)[0] == 0
    needed = (bench.unread(caller.rng)[0] - start) // 4
    for words in (*range(0, needed, needed // 13), needed - 1):
        caller = Caller(bench)
        assert caller.init_keys() == 0
        assert caller.process(function, text, bench.rng(words)) == (NO_RANDOMNESS, bytes(64))
        caller.assert_closed()
        assert caller.wipes() == 1
    assert caller.init_keys() == 0
    assert caller.process(function, text, bench.rng(needed))[0] == 0


def test_set_up_and_refresh_close_the_context_when_the_source_fails(caller):
    broken = caller.bench.rng(refill=lambda rng, words: 1)
    assert caller.init_keys(broken) == NO_RANDOMNESS
    caller.assert_closed()
    assert caller.call("init", caller.cipher, V["master_key"], 16, broken) == NO_RANDOMNESS
    caller.assert_closed()
    assert caller.init_keys() == 0
    assert caller.call("refresh", broken) == NO_RANDOMNESS
    caller.assert_closed()
    assert caller.wipes() == 3


@pytest.mark.parametrize("calls", [0, 1, 4])
def test_the_inner_cipher_may_fail(calls):
    caller = Caller(bench_for("cortex-m4"), calls)
    assert caller.init_keys() == (0 if calls else CIPHER_FAILED)
    status = CIPHER_FAILED if calls else REFUSED
    assert caller.process("encrypt", 4 * V["plaintext"], in_place=True) == (status, bytes(64))
    caller.assert_closed()
    assert caller.wipes() == 1


def test_a_cipher_may_hold_its_own_key_and_only_encrypt(caller):
    for field in (0, 2, 3):  # set_key, decrypt and wipe
        null = caller.emulator.architecture.pointers(0)
        caller.emulator.write(caller.cipher + len(null) * field, null)
    caller.emulator.write(caller.toy, V["key_e"])
    assert caller.call("init", caller.cipher, bytes(15), 15, caller.rng) == REFUSED
    assert caller.call("init_keys", caller.cipher, 0, V["key_t"], caller.rng) == 0
    expected = encased_toy(V["key_e"], V["key_t"], V["plaintext"])
    assert caller.process("encrypt", V["plaintext"]) == (0, expected)
    assert caller.process("decrypt", expected) == (CIPHER_FAILED, bytes(16))
    caller.assert_closed()


def test_set_up_refuses_what_is_missing(caller):
    for function, *arguments in (
        ("init", caller.cipher, bytes(15), 15),
        ("init", caller.cipher, 0, 16),
        ("init_keys", 0, V["key_e"], V["key_t"]),
        ("init_keys", caller.cipher, 0, V["key_t"]),
        ("init_keys", caller.cipher, V["key_e"], 0),
        ("init_legacy", caller.cipher, 0),
    ):
        assert caller.init_keys() == 0
        assert caller.call(function, *arguments, caller.rng) == REFUSED
        caller.assert_closed()


@pytest.mark.parametrize(
    ("target", "level"),
    [
        pytest.param(*case, marks=() if case == ("cortex-m4", "-Os") else pytest.mark.slow)
        for case in product(CHOICES["target"], ("-O0", "-O3", "-Os", "-Oz"))
    ],
)
@pytest.mark.thorough
def test_two_builds_link_with_no_warning_and_no_library(each_toolchain, target, level):
    other = encased(target, name="other", scheme="ti", shares=3)
    extra = other.files | {"toy.c": TOY}
    bench = Bench(encased(target, blocks=3), each_toolchain, extra, [level, "-std=c99", *STRICT])
    caller = Caller(bench)
    aes = caller.emulator.allocate(
        bytes(other.companions[0].report["ports"]["round_keys"]["object_bytes"])
    )
    caller.emulator.call("other_encase_use_aes", caller.cipher, aes)
    assert caller.call("init", caller.cipher, V["master_key"], 16, caller.rng) == 0
    assert caller.process("encrypt", V["plaintext"]) == (0, V["ciphertext"])


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return [name for name in files if name.endswith((".c", ".S"))]


def test_the_linker_drops_the_default_cipher_and_the_hash(gcc, target, tmp_path):
    sources = write(tmp_path, encased(target, blocks=3).files | {"toy.c": TOY})
    roots = "-Wl,--gc-sections,-e,use_toy,-u,tet_encase_init_keys,-u,tet_encase_encrypt"
    gcc.run(["-ffreestanding", "-nostdlib", roots, *sources, "-o", "image"], tmp_path)
    image = ELFFile(io.BytesIO((tmp_path / "image").read_bytes()))
    symbols = image.get_section_by_name(".symtab").iter_symbols()
    functions = [s.name for s in symbols if s["st_info"]["type"] == "STT_FUNC"]
    assert "tet_transform" in functions
    assert [name for name in functions if "aes" in name or name == "tet_encase_init"] == []


@pytest.mark.usefixtures("with_cpp")
def test_an_ignored_result_is_a_warning_in_cpp_too(gcc, target, tmp_path):
    calls = ["init(c, 0, 0, 0, 0)", "init_keys(c, 0, 0, 0, 0)", "init_legacy(c, 0, 0)"]
    calls += ["encrypt(c, 0, 0, 0, 0)", "decrypt(c, 0, 0, 0, 0)", "refresh(c, 0)"]
    calls += ["init_shares(c, 0, 0, 0, 0, 0)"]
    body = "".join(f"tet_encase_{call};\n" for call in calls)
    careless = f'#include "tet_encase.h"\nvoid f(tet_encase_t *c) {{\n{body}}}\n'
    write(tmp_path, encased(target, blocks=3).files | {"careless.cpp": careless})
    warnings = gcc.run(["-ffreestanding", "-Wall", "-c", "careless.cpp"], tmp_path)
    assert warnings.count("warning:") == warnings.count("[-Wunused-result]") == len(calls)
