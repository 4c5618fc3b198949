"""What every mode does, through its C API: against libraries, and when things go wrong."""

import random
import re
from bisect import bisect
from dataclasses import replace
from io import BytesIO

import pytest
import unicorn
from elftools.elf.elffile import ELFFile

import maskc
from helpers.bench import assert_verified, xor_all
from helpers.mode_messages import (
    CIRCUIT_OF,
    CIRCUITS,
    Message,
    Sender,
    family_build,
    family_caller,
    random_message,
)
from helpers.mode_watch import record_work
from helpers.modes import BAD_LENGTH, BAD_TAG, NO_RANDOMNESS, REFUSED, TOY, Caller, mode_bench
from maskc.machine.emulator.device import Device
from maskc.modes.catalogue import plan_job
from maskc.modes.table import CIPHER, DIGEST, MODES

# Each circuit takes long to compile, so one test does all that needs the real thing.
ON_THE_M4 = [pytest.param(c, marks=() if c == "ascon" else pytest.mark.thorough) for c in CIRCUITS]
# These have the shapes that the modes need, and compile at once.
MIXING = "x ^= (x <<< 5) & (x <<< 11) ^ x <<< 19;"
TOYS = {
    "aes128": TOY + TOY.replace("encrypt", "decrypt"),
    "ascon": "".join(
        f"export fn {name}(secret state: u32[10]) -> (state: u32[10]) {{ let x = state[9]; {MIXING}"
        "state = concat([x], state[0..9]); }"
        for name in ("p8", "p12")
    ),
    "keccak": "export fn f1600(secret state: u32[50]) -> (state: u32[50]) { let x = state[34];"
    + MIXING
    + "state = concat([x ^ state[0] ^ state[49]], state[0..49]); }",
    "sha256": "export fn compress(secret state: u32[8], secret block: u32[16]) -> (state: u32[8]) {"
    + f"let x = state[0]; {MIXING}"
    + "state = concat(state[1..8], [x]) ^ block[0..8] ^ block[8..16]; }",
    "chacha20": "export fn block(secret key: u32[8], public counter: u32, public nonce: u32[3])"
    + f"-> (out: u32[16]) {{ let x = key[0] ^ counter ^ nonce[0]; {MIXING}"
    + "out = concat(key, [x; 8]); }",
}
POOL = {"scheme": "pool"}
KEYED = [mode for mode in CIRCUIT_OF if MODES[mode].is_keyed]
TAGGED = [mode for mode in CIRCUIT_OF if MODES[mode].has_tags]
DISTINCT = [mode for mode in CIRCUIT_OF if mode not in ("sha3_512", "shake128", "kmac128")]

PUBLISHED = {
    # SP 800-38A, F.2.1; SP 800-38B, D.1; SP 800-38C, C.1.
    "cbc": (
        "key=2b7e151628aed2a6abf7158809cf4f3c iv=000102030405060708090a0b0c0d0e0f "
        "plaintext=6bc1bee22e409f96e93d7e117393172a",
        "ciphertext=7649abac8119b246cee98e9b12e9197d",
    ),
    "cmac": ("key=2b7e151628aed2a6abf7158809cf4f3c", "tag=bb1d6929e95937287fa37d129b756746"),
    "ccm": (
        "key=404142434445464748494a4b4c4d4e4f iv=10111213141516 aad=0001020304050607 "
        "plaintext=20212223 size=04",
        "ciphertext=7162015b tag=4dac255d",
    ),
    # The designers' known answers for SP 800-232, count 529.
    "aead": (
        "key=000102030405060708090a0b0c0d0e0f iv=101112131415161718191a1b1c1d1e1f "
        "plaintext=202122232425262728292a2b2c2d2e2f",
        "ciphertext=e8c3deee246cc5eae3e872313897a2bb tag=9eaa915c9dd3245d77048f24d46d27a7",
    ),
    # NIST's samples for SP 800-185, number 2.
    "kmac128": (
        f"key={bytes(range(0x40, 0x60)).hex()} message=00010203 "
        f"customization={b'My Tagged Application'.hex()}",
        "tag=3b1fba963cd8b0b59e8c1a6d71888b7143651af8ba0a7070c0979e2811324aa5",
    ),
    # RFC 4231, test case 5.
    "hmac": (
        f"key={'0c' * 20} message={b'Test With Truncation'.hex()} size=10",
        "tag=a3b6167473100ee06e0c796c2955552b",
    ),
}


def named(text):
    return {
        name: bytes.fromhex(value) for name, value in (each.split("=") for each in text.split())
    }


def toy_caller(mode, **options):
    return family_caller(mode, TOYS[CIRCUIT_OF[mode]], **options)


def keyed(caller, length=40, shared=False, seed=0):
    message = random_message(caller.bench.mode, random.Random(seed), length)
    message = message._replace(size=min(message.size, 64))
    sender = Sender(caller, message, shared)
    assert sender.set_key() == 0
    return sender


def assert_all_ways_give(sender, ciphertext, tag):
    interface = MODES[sender.message.mode].interface
    assert sender.set_key() == 0
    assert sender.whole() == sender.in_pieces() == (0, ciphertext, tag), sender.message
    if interface != DIGEST and len(tag) <= 136:
        text = sender.message.text if len(ciphertext) == len(sender.message.text) else b""
        assert sender.opened(ciphertext, tag) == (0, text)
        assert sender.in_pieces(ciphertext, tag) == (0, text, b"")


def assert_agrees_with_libraries(circuit, **options):
    generator = random.Random(circuit)
    for mode in CIRCUITS[circuit]:
        caller, block = family_caller(mode, **options), MODES[mode].rate or 16
        lengths = 0, 1, block - 1, block, block + 1, 55, 56, 64, generator.randint(65, 700)
        for number, length in enumerate(lengths):
            message = random_message(mode, generator, length)
            assert_all_ways_give(Sender(caller, message, number % 3 == 2), *message.expected())
        if mode in PUBLISHED:
            given, wanted = map(named, PUBLISHED[mode])
            built = caller.bench.build
            job = plan_job(CIRCUITS[circuit], built.circuit, 1, given, mode)
            assert job.run(Device(built)) == wanted


@pytest.mark.parametrize("circuit", ON_THE_M4)
@pytest.mark.sampled(quick=0, more=3)
def test_random_messages_agree_with_libraries(circuit):
    assert_agrees_with_libraries(circuit)


@pytest.mark.slow
@pytest.mark.parametrize("circuit", CIRCUITS)
def test_the_built_in_circuits_are_right_and_verified(circuit, target):
    assert_agrees_with_libraries(circuit, target=target)
    assert_verified(family_build(CIRCUITS[circuit][0], target=target))


@pytest.mark.parametrize("circuit", CIRCUITS)
@pytest.mark.parametrize(
    "options",
    [{}, {"shares": 1}, {"shares": 3, "optimize": "size"}, {"shares": 4, "scheme": "bdf"}],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=3, small=(0, 0))
def test_any_build_is_verified_and_gives_what_the_default_does(circuit, target, options):
    for mode in CIRCUITS[circuit]:
        usual, other = keyed(toy_caller(mode), 150), toy_caller(mode, target=target, **options)
        _, *results = usual.whole()
        for shared in (False, True):
            sender = Sender(other, usual.message, shared)
            assert sender.set_key() == 0
            assert sender.whole() == sender.in_pieces() == (0, *results)
    assert_verified(other.bench.build)


@pytest.mark.parametrize("mode", DISTINCT)
@pytest.mark.sampled(quick=0, more=2)
def test_one_share_needs_no_random_source(mode):
    usual, plain = keyed(toy_caller(mode), 40), toy_caller(mode, shares=1)
    plain.rng = 0
    sender = Sender(plain, usual.message)
    assert sender.set_key() == 0
    assert sender.whole() == usual.whole()


@pytest.mark.parametrize("circuit", CIRCUITS)
@pytest.mark.sampled(quick=0, more=3, small=(0, 0))
def test_every_mode_works_under_a_pool(circuit, target):
    test_any_build_is_verified_and_gives_what_the_default_does(circuit, target, POOL)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("target", "circuit", "options"),
    [("cortex-m0plus", "chacha20", {"shares": 3}), ("rv32", "ascon", POOL)],
    ids=str,
)
def test_one_short_build_for_each_small_core(circuit, target, options):
    test_any_build_is_verified_and_gives_what_the_default_does(circuit, target, options)


@pytest.mark.slow
@pytest.mark.parametrize("circuit", CIRCUITS)
def test_the_built_in_circuits_are_right_and_verified_under_a_pool(circuit, target):
    assert_agrees_with_libraries(circuit, target=target, **POOL)
    assert_verified(family_build(CIRCUITS[circuit][0], target=target, **POOL))


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(
    ("mode", "options"), [*((mode, {}) for mode in DISTINCT), ("gcm", POOL)], ids=str
)
@pytest.mark.sampled(quick=0)
def test_the_source_may_fail_at_every_request(mode, options, shared):
    sender = keyed(caller := toy_caller(mode, **options), 70, shared)
    _, ciphertext, tag = sender.whole()
    ready, interface = caller.stored(), MODES[mode].interface
    zeros = bytes(len(ciphertext)), bytes(len(tag))
    attempts = [(sender.whole, zeros)]
    if interface != DIGEST:
        attempts += [(lambda: (sender.set_key(),), ())]
        attempts += [(lambda: sender.opened(ciphertext, tag), zeros[:1])]
    for attempt, outputs in attempts:
        caller.emulator.write(caller.context, ready)
        caller.fail_at(None)
        assert attempt()[0] == 0 < caller.refills
        for refill in range(1, caller.refills + 1):
            caller.emulator.write(caller.context, ready)
            caller.fail_at(refill)
            assert attempt() == (NO_RANDOMNESS, *outputs)
            if interface != DIGEST:
                assert caller.is_wiped()
                assert sender.whole() == (REFUSED, *zeros)


@pytest.mark.parametrize("mode", [mode for mode in TAGGED if mode in DISTINCT])
@pytest.mark.thorough
def test_every_byte_of_a_tag_counts_and_a_forgery_gives_nothing(mode):
    sender = keyed(toy_caller(mode), shared=mode == "ccm")
    _, ciphertext, tag = sender.whole()
    for byte in range(len(tag)):
        forged = xor_all([tag, (1 << 8 * byte + byte % 8).to_bytes(len(tag), "little")])
        assert sender.opened(ciphertext, forged) == (BAD_TAG, bytes(len(ciphertext)))
    assert sender.in_pieces(ciphertext, forged)[0] == BAD_TAG
    assert sender.opened(ciphertext, tag)[0] == 0


@pytest.mark.parametrize("mode", [mode for mode in TAGGED if mode in DISTINCT])
@pytest.mark.thorough
def test_a_right_tag_fixes_the_length_and_a_wrong_one_does_not(mode):
    caller = toy_caller(mode)
    message = keyed(caller, length=1).message
    long, short = (Sender(caller, message._replace(size=size)) for size in (16, 12))
    _, ciphertext, tag = long.whole()
    for use in (long.whole, lambda: long.opened(ciphertext, tag)):
        assert long.set_key() == 0
        assert short.opened(ciphertext, bytes(12))[0] == BAD_TAG
        assert short.in_pieces(ciphertext, bytes(12))[0] == BAD_TAG
        assert use()[0] == 0
        if "kmac" not in mode:  # where a short tag is not the start of a long one
            assert short.opened(ciphertext, tag[:12])[0] == BAD_LENGTH


@pytest.mark.parametrize("mode", [mode for mode in KEYED if mode in DISTINCT])
@pytest.mark.thorough
def test_two_messages_may_be_open_under_one_key(mode):
    first = keyed(toy_caller(mode))
    second = Sender(Caller(first.caller.bench), first.message)
    wanted, before = first.whole(), first.caller.stored()
    assert second.caller.call("init_from", first.caller.context) == 0
    assert len({each[:16] for each in (before, first.caller.stored(), second.caller.stored())}) == 3
    assert second.caller.call("init_from", second.caller.context) == 0
    call = first.caller.call

    def interrupted(*arguments):
        assert second.whole() == wanted
        return call(*arguments)

    first.caller.call = interrupted
    assert first.in_pieces() == wanted
    assert second.caller.call("init_from", Caller(first.caller.bench).context) == REFUSED


BLOCK = bytes(16)
BEYOND_LIMITS = {
    "cbc": [{"text": bytes(17)}],
    "cmac": [{"size": 3}, {"size": 17}],
    "ccm": [
        *({"iv": bytes(size)} for size in (6, 14)),
        *({"size": size} for size in (2, 5, 18)),
        {"iv": bytes(13), "text": bytes(1 << 16)},
    ],
    "aead": [{"iv": bytes(12)}, {"size": 3}, {"size": 17}],
    "sha3_256": [{"size": 31}, {"size": 33}],
    "kmac256": [{"size": 3}],
    "hmac": [{"size": 3}, {"size": 33}],
    "stream": [{"iv": b"\xff" * 16, "text": bytes(65)}],
}


@pytest.mark.parametrize("mode", BEYOND_LIMITS)
@pytest.mark.thorough
def test_a_standard_s_limits_are_enforced_before_any_work(mode):
    caller = toy_caller(mode)
    usual, work = keyed(caller).message, record_work(caller.bench)
    for change in BEYOND_LIMITS[mode]:
        status, ciphertext, _ = Sender(caller, usual._replace(**change)).whole()
        assert (status, any(ciphertext), work) == (BAD_LENGTH, False, []), change
    assert Sender(caller, usual).whole()[0] == 0
    assert work


@pytest.mark.parametrize("mode", ["cbc", "ccm", "gcm", "aead"])
@pytest.mark.thorough
def test_shares_may_be_encrypted_in_place(mode):
    sender = keyed(toy_caller(mode), shared=True)
    assert len({sender.whole() for _ in range(8)}) == 1


@pytest.mark.parametrize("mode", ["ctr", "cbc", "ccm", "gcm", "aead", "stream"])
@pytest.mark.sampled(quick=0)
def test_texts_that_overlap_in_part_are_refused_and_left_as_they_are(mode):
    sender = keyed(toy_caller(mode), length=16)
    caller, (_, _, iv, _, _, tag_size) = sender.caller, sender.message
    work, is_cipher = record_work(caller.bench), MODES[mode].interface == CIPHER
    lengths = (0, 16, tag_size) if mode == "ccm" else ()
    plain = "" if is_cipher and mode != "cbc" else "encrypt"
    for verb, suffix, before, behind in (
        (plain, "", 16, 16),
        ("encrypt", "_shares", 16, 32),
        ("decrypt", "_shares", 32, 16),
    ):
        for ahead in (-before, 1 - before, -1, 1, behind - 1, behind):
            start, read = caller.buffer(contents := bytes(range(1, 97)))
            out, source, is_apart = start + 32 + ahead, start + 32, ahead in (-before, behind)
            tag = bytes(tag_size) if is_apart else out + 16
            between = [iv] if is_cipher else [tag, tag_size, iv, len(iv), 0, 0]
            assert caller.call("start", *([iv] if is_cipher else [iv, len(iv), *lengths])) == 0
            work.clear()
            statuses = {
                caller.call(f"{verb}_update{suffix}".lstrip("_"), out, source, 16),
                caller.call(f"{verb or 'crypt'}{suffix}", out, *between, source, 16),
            }
            if is_apart:
                assert statuses <= {0, BAD_TAG}
            else:
                assert (statuses, work, read()) == ({REFUSED}, [], contents), (verb, ahead)


@pytest.mark.thorough
def test_an_impossible_size_is_refused_and_nothing_is_written():
    caller = keyed(toy_caller("ccm")).caller
    (out, read), nonce = caller.buffer(b"kept" * 8), (bytes(7), 7)
    assert (
        caller.call("encrypt_shares", out, BLOCK, 8, *nonce, 0, 0, out, 0x5000_0000) == BAD_LENGTH
    )
    assert caller.call("encrypt", 0, BLOCK, 8, *nonce, out, 0xFFFF_FFF0, 0, 0) == BAD_LENGTH
    assert read() == b"kept" * 8
    out, read = (caller := toy_caller("sha3_256")).buffer(b"kept" * 8)
    assert (caller.call("digest", out, 64, 0, 0), read()) == (BAD_LENGTH, b"kept" * 8)


def test_a_duplex_must_absorb_where_it_encrypts():
    source = """
        export fn start(secret k: u64, public n: u64) -> (s: u64[2]) { s = [k, n]; }
        export fn absorb(secret s: u64[2], public b: u64) -> (s: u64[2]) { s[1] ^= b; }
        export fn separate(secret s: u64[2]) -> (s: u64[2]) {}
        export fn finish(secret s: u64[2], secret k: u64) -> (t: u64) { t = s[1] ^ k; }"""
    with pytest.raises(maskc.MaskcError, match="to XOR its block into the first bytes"):
        maskc.compile(maskc.parse(source), maskc.Options(mode="aead"))


@pytest.mark.thorough
def test_the_last_block_of_chacha20_may_be_used():
    sender = keyed(toy_caller("stream"))
    sender.message = sender.message._replace(iv=b"\xff" * 16, text=bytes(64))
    assert sender.whole()[0] == sender.in_pieces()[0] == 0
    assert sender.caller.transform("update", b"x") == (BAD_LENGTH, b"\0")


@pytest.mark.parametrize(("aad", "text"), [(1, 0), (-1, 0), (0, 1), (0, -1)])
@pytest.mark.thorough
def test_the_pieces_of_ccm_must_add_up_to_what_was_announced(aad, text):
    caller = keyed(toy_caller("ccm")).caller
    assert caller.call("start", bytes(12), 12, 5, 5, 8) == 0
    statuses = [
        caller.call("update_aad", BLOCK, 5 + aad),
        caller.call("encrypt_update", BLOCK, BLOCK, 5 + text),
        caller.call("encrypt_finish", BLOCK, 8),
    ]
    assert next(filter(None, statuses)) == BAD_LENGTH
    assert statuses[-1] != 0


@pytest.mark.thorough
def test_ccm_writes_the_length_of_long_associated_data_in_six_bytes():
    caller = family_caller("ccm", shares=1, target="neon64")
    for size in (0xFEFF, 0xFF00):
        message = Message("ccm", BLOCK, bytes(12), bytes(size), b"text", 8)
        sender = Sender(caller, message)
        assert (sender.set_key(), *sender.whole()) == (0, 0, *message.expected())


def driver_reads(built, mode, seed):
    """All that the C code loads, outside the function that copies one share. Only masks differ
    from seed to seed, so whatever differs in this is made of shares."""
    bench = mode_bench(built, mode=mode)
    bench.random = random.Random(0)
    bench.random.randbytes = random.Random(seed).randbytes
    symbols = ELFFile(BytesIO(bench.image)).get_section_by_name(".symtab").iter_symbols()
    names = {s["st_value"] & ~1: s.name for s in symbols if s["st_info"]["type"] == "STT_FUNC"}
    kernel = built.files[f"{built.name}_kernel.S"]
    caller, seen = Caller(bench), []

    def read(core, _kind, address, size, *_):
        seen.append((core.reg_read(bench.architecture.pc), bytes(core.mem_read(address, size))))

    bench.core.hook_add(unicorn.UC_HOOK_MEM_READ, read)
    for shared in (False, True):
        sender = keyed(caller, 70, shared)
        _, ciphertext, tag = sender.whole()
        assert sender.in_pieces()[0] == 0
        if MODES[mode].interface != DIGEST:
            assert sender.opened(ciphertext, tag)[0] == 0
            assert Caller(bench).call("init_from", caller.context) == 0
    starts = sorted(names)
    owners = {at: names[starts[bisect(starts, at) - 1]] for at in {at for at, _ in seen}}
    exempt = {name for name in {*owners.values()} if f"\n{name}:" in kernel} | {"copyOneShare"}
    return [(owners[at], value) for at, value in seen if owners[at] not in exempt]


@pytest.mark.parametrize("mode", DISTINCT)
@pytest.mark.sampled(quick=0, more=6)
def test_no_instruction_of_a_driver_reads_a_share(mode, target):
    built = family_build(mode, TOYS[CIRCUIT_OF[mode]], target=target)
    first, second = (driver_reads(built, mode, seed) for seed in (1, 2))
    assert len(first) > 500
    assert first == second


@pytest.mark.parametrize("target", ["cortex-m0plus"])
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2", "-O3"])
@pytest.mark.parametrize("circuit", CIRCUITS)
@pytest.mark.sampled(quick=0, more=4)
def test_drivers_need_no_c_library(each_toolchain, target, circuit, level, tmp_path):
    """For a core with no unaligned access, compilers turn even short copies into calls. The
    objects are read, since LLVM's own library would supply those."""
    built = family_build(CIRCUITS[circuit][0], TOYS[circuit], target=target)
    built.write(tmp_path)
    sources, needed = [name for name in built.files if name.endswith(".c")], set()
    for name in sources:
        each_toolchain.run([level, "-ffreestanding", "-c", name, "-o", "out.o"], tmp_path)
        table = ELFFile(BytesIO((tmp_path / "out.o").read_bytes())).get_section_by_name(".symtab")
        needed |= {each.name for each in table.iter_symbols() if each["st_shndx"] == "SHN_UNDEF"}
    assert len(sources) > len(CIRCUITS[circuit]) and any("circuit_" in name for name in needed)
    assert [name for name in needed if re.match(r"(__aeabi_)?mem", name)] == []


@pytest.mark.thorough
def test_a_driver_that_reads_a_share_is_noticed():
    built = family_build("cmac", TOYS["aes128"])
    careless = built.files["circuit_cmac.c"].replace("copyOne(to + ", "(void)copyOne; copy(to + ")
    edited = replace(built, files=built.files | {"circuit_cmac.c": careless})
    assert driver_reads(edited, "cmac", 1) != driver_reads(edited, "cmac", 2)


@pytest.mark.parametrize("mode", DISTINCT)
@pytest.mark.thorough
def test_the_report_has_the_random_bytes_of_a_message(mode):
    """The key is refreshed in whole steps, and the report spreads those over all blocks."""
    sender = keyed(caller := toy_caller(mode))
    costs, drawn = caller.bench.report["modes"][mode], []
    for length in (0, 16 * 1024):
        sender.message = sender.message._replace(text=bytes(length), aad=b"")
        if mode == "gcm":
            sender.message = sender.message._replace(iv=bytes(12))
        start, end = caller.bench.words(1 << 19)
        caller.bench.set_unread(caller.rng, start, end)
        assert sender.whole()[0] == 0
        drawn.append(caller.bench.unread(caller.rng)[0] - start)
    wanted = costs["per_message"]["random_bytes"] + 16 * costs["per_kib"]["random_bytes"]
    assert drawn[1] == pytest.approx(wanted, rel=0.02)
    if MODES[mode].interface != CIPHER:
        assert drawn[0] == pytest.approx(costs["per_message"]["random_bytes"], rel=0.3)


def test_modes_of_two_kinds_of_circuit_are_refused():
    with pytest.raises(maskc.MaskcError, match="--mode gcm and --mode hmac are for different"):
        maskc.compile(maskc.parse(TOY), maskc.Options(mode=["gcm", "hmac"]))


@pytest.mark.parametrize("mode", ["aead", "shake128", "hmac", "stream"])
def test_a_circuit_without_the_primitive_is_refused(mode):
    with pytest.raises(maskc.MaskcError, match=f"--mode {mode} needs an export"):
        maskc.compile(maskc.parse(TOY), maskc.Options(mode=mode))
