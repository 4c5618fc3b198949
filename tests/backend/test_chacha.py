"""The machine code of maskc_chacha8.h and maskc_chacha20.h."""

import random
import re
import shutil
import struct
import subprocess
from functools import cache
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from helpers.bench import Bench, build, xor_all
from helpers.conventions import Kept
from helpers.sources import outputs

pytestmark = pytest.mark.quick_on("cortex-m4")

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Wcast-align", "-Werror"]
PORTABLE = "-DPORTABLE"
"""Makes the header take the machine for one that it has no assembly for."""
HEADERS = '#include "maskc_chacha8.h"\n#include "maskc_chacha20.h"\n'
FUNCTIONS = """
KEPT void initN(maskc_chachaN *g, uint32_t *buffer, size_t n) { maskc_chachaN_init(g, buffer, n); }
KEPT int seedN(maskc_chachaN *g, const uint8_t *bytes) { return maskc_chachaN_seed(g, bytes); }
KEPT int reserveN(maskc_chachaN *g, size_t words) { return maskc_chachaN_reserve(g, words); }
KEPT void wipeN(maskc_chachaN *g) { maskc_chachaN_wipe(g); }
"""
CALLER = f"""
#ifdef PORTABLE
#undef __ELF__
#endif
{HEADERS * 2}
#ifdef __cplusplus
#define KEPT extern "C"
#elif defined(__clang__)
#define KEPT __attribute__((used))
#else
#define KEPT __attribute__((used, externally_visible))
#endif
""" + "".join(FUNCTIONS.replace("N", str(rounds)) for rounds in (8, 20))
SECOND_FILE = f"""{HEADERS}
__attribute__((used)) int other(maskc_chacha8 *a, maskc_chacha20 *b)
{{ return maskc_chacha8_reserve(a, 1) + maskc_chacha20_reserve(b, 1); }}
"""
STATE_BYTES = 112  # with pointers of 64 bits
SEED = bytes(range(1, 33))
GUARD = b"\xa5" * 64

each_rounds = pytest.mark.parametrize("rounds", [8, 20])


def block_states(rounds, key, counter, nonce):
    """RFC 8439, 2.3, as printed: the state at first and after each step, and then the result."""
    start = struct.unpack("<16I", b"expand 32-byte k" + key + struct.pack("<2Q", counter, nonce))
    x = list(start)
    yield start
    for shift in (0, 1) * (rounds // 2):
        for column in range(4):
            a, b, c, d = (4 * row + (column + shift * row) % 4 for row in range(4))
            for p, q, r, turn in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                x[p] = (x[p] + x[q]) % 2**32
                x[r] = rotate(x[r] ^ x[p], turn)
                yield tuple(x)
    yield tuple((first + last) % 2**32 for first, last in zip(start, x, strict=True))


def rotate(word, turn):
    return (word << turn | word >> 32 - turn) % 2**32


def key_stream(rounds, key, nonce, words):
    blocks = (list(block_states(rounds, key, n, nonce))[-1] for n in range(-(-words // 16)))
    return b"".join(struct.pack("<16I", *block) for block in blocks)[: 4 * words]


class Oracle:
    """The generator as the manual describes it. `keys` has every key so far, with its nonce."""

    def __init__(self, rounds):
        self.rounds, self.key, self.nonce, self.keys = rounds, bytes(32), 0, []

    def make(self, words):
        self.keys.append((self.key, self.nonce))
        stream = key_stream(self.rounds, self.key, self.nonce, 8 + words)
        self.key, self.nonce = stream[:32], self.nonce + 1
        return stream[32:]

    def seed(self, seed):
        self.key = xor_all([self.key, seed])
        self.make(0)


class Generator:
    """After each step it compares the key and the whole buffer with the oracle's."""

    def __init__(self, bench, capacity=64, seed=SEED, rounds=8):
        self.bench, self.emulator, self.capacity = bench, bench.emulator, capacity
        self.oracle, self.unread, self.made = Oracle(rounds), b"", []
        self.state = self.emulator.allocate(bench.random.randbytes(STATE_BYTES))
        self.key_address = self.state + 3 * bench.architecture.pointer_bytes + 16
        self.buffer = self.emulator.allocate(GUARD + b"\x5a" * 4 * capacity + GUARD) + len(GUARD)
        self.call("init", self.buffer, capacity)
        if seed:
            self.seed(seed)

    def call(self, function, *arguments):
        return self.emulator.call(f"{function}{self.oracle.rounds}", self.state, *arguments)

    def key(self):
        return self.emulator.read(self.key_address, 32)

    def seed(self, seed):
        assert self.call("seed", self.bench.unaligned(seed)) == 0
        self.oracle.seed(seed)
        self.unread = b""
        self.compare()

    def wipe(self):
        self.call("wipe")
        self.oracle.key, self.unread = bytes(32), b""
        self.compare()

    def take(self, words):
        assert self.call("reserve", words) == 0
        start, end = self.bench.unread(self.state)
        if len(self.unread) < 4 * words:
            self.made.append((end - start - len(self.unread)) // 4)
            self.unread += self.oracle.make(self.made[-1])
        self.compare()
        assert start + 4 * words <= end
        self.bench.set_unread(self.state, start + 4 * words, end)
        taken, self.unread = self.unread[: 4 * words], self.unread[4 * words :]
        return taken

    def compare(self):
        start, end = self.bench.unread(self.state)
        assert (start % 16, end - start) == (0, len(self.unread))
        expected = (bytes(start - self.buffer) + self.unread).ljust(4 * self.capacity, b"\0")
        found = self.emulator.read(self.buffer - len(GUARD), 4 * self.capacity + 2 * len(GUARD))
        assert found == GUARD + expected + GUARD
        assert self.key() == self.oracle.key

    def serves_a_build(self):
        port, value = self.bench.port("x"), self.bench.unaligned(b"\1")
        return self.bench.call("x_encode", port, value, self.state) == 0


@cache
def small_build(target):
    return build(outputs("x & y", inputs="x y"), target=target)


@cache
def bench_of(target, toolchain=None, flags=""):
    """It is linked with no library, so a call of memcpy or of a division would fail here."""
    extra = {"caller.c": CALLER, "second.c": SECOND_FILE}
    return Bench(small_build(target), toolchain, extra, [*STRICT, "-std=c99", *flags.split()])


@pytest.fixture
def bench(target):
    return bench_of(target)


def words_of(data):
    return {word for (word,) in struct.iter_unpack("<I", data)}


def left_behind(bench):
    """The words on the stack, and those in registers."""
    stack = bench.emulator.read(bench.stack_pointer() - 4096, 4096)
    registers = (value.to_bytes(8, "little") for value in bench.registers() + bench.vectors())
    return words_of(stack), words_of(b"".join(registers))


def secrets_of(oracle, blocks):
    """Every word of every step of the latest key's first blocks, in every rotation."""
    key, nonce = oracle.keys[-1]
    states = [state for n in range(blocks) for state in block_states(oracle.rounds, key, n, nonce)]
    public = {*states[0][:4], *range(blocks), nonce}
    return {rotate(word, n) for word in set().union(*states) - public for n in range(32)}


def exercise(bench, rounds):
    """Goes through every branch, and finds that no call leaves a secret or changes a register."""
    generator, kept = Generator(bench, 120, None, rounds), Kept(bench)
    generator.seed(random.Random(rounds).randbytes(32))
    assert not set.union(*left_behind(bench)) & secrets_of(generator.oracle, 3)
    for words, blocks in ((5, 9), (2, 9), (119, 3), (1, 9)):
        generator.take(words)
        assert not set.union(*left_behind(bench)) & secrets_of(generator.oracle, blocks)
    assert generator.made == [120, 7]
    assert set(kept.changed()) <= {"x18"}  # which is scratch to these compilers


def test_the_oracle_agrees_with_openssl_and_with_the_known_answer_of_chacha8():
    cipher = Cipher(algorithms.ChaCha20(SEED, struct.pack("<2Q", 0, 2**40 + 3)), None)
    assert key_stream(20, SEED, 2**40 + 3, 50) == cipher.encryptor().update(bytes(200))
    assert key_stream(8, bytes(32), 0, 4).hex() == "3e00ef2f895f40d67f5bb8e81f09a5a1"


@pytest.mark.parametrize("path", ["", PORTABLE], ids=["assembly", "portable"])
@pytest.mark.parametrize("level", ["-O0", "-Og", "-O1", "-Os", "-O2", "-O3"])
@pytest.mark.sampled(quick=2, more=14, small=(0, 5))
def test_the_words_are_right_and_no_secret_is_left(each_toolchain, target, level, path):
    bench = bench_of(target, each_toolchain, f"{level} {path}")
    for rounds in (8, 20):
        exercise(bench, rounds)


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m4", "-O0 -fno-omit-frame-pointer -fPIC -ffixed-r9"),
        ("cortex-m4", "-flto"),
        ("cortex-m0plus", "-O0 -fno-omit-frame-pointer -fPIC -ffixed-r9"),
        ("cortex-m0plus", "-flto"),
        ("rv32", "-O0 -fno-omit-frame-pointer"),
        ("rv32", "-flto"),
        ("neon", "-O0 -fno-omit-frame-pointer -mthumb"),
        ("neon", "-mthumb -flto -fPIC -ffixed-r9"),
        ("neon64", "-flto -fPIC -mbranch-protection=standard"),
    ],
)
@pytest.mark.sampled(quick=3)
def test_under_other_flags(each_toolchain, target, flags):
    bench = bench_of(target, each_toolchain, flags)
    for rounds in (8, 20):
        exercise(bench, rounds)


def callers_only(target, toolchain, flags):
    """A bench with no kernel, for flags under which that would not assemble."""
    files = {name: text for name, text in small_build(target).files.items() if name.endswith(".h")}
    bench = Bench(small_build(target))
    image = toolchain.link(files | {"caller.c": CALLER}, "init8", [*STRICT, *flags.split()])
    bench.emulator = type(bench.emulator)(image, target)
    bench.core = bench.emulator.core
    return bench


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("cortex-m4", "-mcpu=cortex-m0"),
        ("neon", "-mfloat-abi=soft"),
        ("neon", "-mfpu=vfpv3-d16 -O0"),
        ("neon", "-mfpu=vfpv3-d16 -mthumb"),
        ("neon64", "-mgeneral-regs-only"),
    ],
)
@pytest.mark.sampled(quick=2)
def test_on_lesser_cores(gcc, target, flags):
    exercise(callers_only(target, gcc, flags), 8)


@pytest.mark.usefixtures("with_cpp")
@pytest.mark.sampled(quick=3)
def test_as_cplusplus(each_toolchain, target):
    exercise(callers_only(target, each_toolchain, "-x c++ -std=c++17 -fno-exceptions"), 8)


@pytest.mark.thorough
def test_on_this_machine_under_the_sanitizers(tmp_path):
    if not shutil.which("gcc"):
        pytest.skip("gcc is not installed")
    small_build("cortex-m4").write(tmp_path)
    (tmp_path / "main.c").write_text(f"""{HEADERS}
        #include <stdio.h>
        int main(void) {{
            uint32_t buffer[77];
            uint8_t seed[32] = {{{", ".join(map(str, SEED))}}};
            maskc_chacha8 g;
            maskc_chacha8_init(&g, buffer, 77);
            if (maskc_chacha8_seed(&g, seed) || maskc_chacha8_reserve(&g, 77))
                return 1;
            for (int i = 0; i < 77; i++)
                printf("%lu ", (unsigned long)g.rng.next[i]);
        }}""")
    checks = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
    subprocess.run(["gcc", "-O2", *STRICT, *checks, "main.c"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, check=True).stdout
    oracle = Oracle(8)
    oracle.seed(SEED)
    assert struct.pack("<77I", *map(int, printed.split())) == oracle.make(77)


def test_secrets_are_left_if_nothing_is_cleared(target):
    header = small_build(target).files["maskc_chacha8.h"].replace("    clear();\n", "")
    bench = Bench(small_build(target), extra={"caller.c": CALLER, "maskc_chacha8.h": header})
    generator = Generator(bench)
    generator.take(16)
    on_stack, in_registers = left_behind(bench)
    secrets = secrets_of(generator.oracle, 6)
    assert on_stack & secrets
    assert in_registers & secrets or target == "cortex-m4"  # where that is up to the compiler


@pytest.mark.parametrize("target", ["rv32"])
def test_gp_and_tp_never_change(target):
    bench = Bench(small_build(target), extra={"caller.c": CALLER})
    kept, seen = Kept(bench), set()
    bench.watch("code", lambda *_: seen.add(tuple(kept.touched())))
    Generator(bench).take(8)
    assert seen == {()}


@pytest.mark.not_on("rv32")
def test_a_register_of_the_platform_never_changes(gcc, target):
    prefix, number = ("x", 18) if target == "neon64" else ("r", 9)
    bench = Bench(small_build(target), gcc, {"caller.c": CALLER}, [f"-ffixed-{prefix}{number}"])
    kept, seen = Kept(bench), set()
    bench.watch("code", lambda *_: seen.add(bench.registers()[number]))
    Generator(bench).take(60)
    assert seen == {kept.registers[number]}


@pytest.mark.not_on()  # they take the portable C
@pytest.mark.sampled(quick=3)
def test_the_assembly_is_taken_by_default(each_toolchain, target):
    bench, steps = Bench(small_build(target), each_toolchain, {"caller.c": CALLER}), []
    generator = Generator(bench, capacity=376)
    bench.watch("code", lambda at, _: steps.append(at))
    generator.take(376)
    assert len(steps) < 376 * (25 if target == "cortex-m4" else 13)


def test_a_file_that_uses_none_of_it_gets_no_warning(each_toolchain, target):
    extra = {"caller.c": HEADERS + "int other;\n"}
    bench = Bench(small_build(target), each_toolchain, extra, STRICT)
    assert not any("chacha" in symbol for symbol in bench.emulator.symbols)


@each_rounds
def test_the_header_is_the_same_for_every_build(rounds):
    other = build("aes_sbox", target="neon", scheme="gpss", shares=4, name="other")
    name = f"maskc_chacha{rounds}.h"
    assert other.files[name] == small_build("cortex-m4").files[name]


@pytest.mark.parametrize("capacity", [1, 4, 8, 9, 24, 39, 41, 57, 88, 137])
def test_requests_of_any_size_from_any_buffer_get_the_same_words_on_every_path(capacity):
    sizes = [capacity, *random.Random(2).choices(range(capacity + 1), k=20)]
    paths = [("cortex-m4", None, PORTABLE), ("cortex-m4",), ("neon",), ("neon64",)]
    [taken] = {b"".join(map(Generator(bench_of(*each), capacity).take, sizes)) for each in paths}
    assert len(words_of(taken)) == sum(sizes)


@pytest.mark.parametrize(
    ("capacity", "sizes", "made"),
    [
        (4096, [20] * 19, [376, 376]),
        (4096, [377, 15, 1000], [392, 1000]),
        (320, [20] * 16, [312, 296]),
        (320, [320], [320]),
        (4, [1] * 5, [4, 4]),
    ],
)
def test_a_refill_makes_whole_blocks_ahead(capacity, sizes, made):
    generator = Generator(bench_of("cortex-m4"), capacity)
    for words in sizes:
        generator.take(words)
    assert generator.made == made


def test_reserving_no_words_zeroes_the_used_ones_and_moves_none(bench):
    generator = Generator(bench)
    for used in (12, 24):
        generator.take(12), generator.take(0)
        assert bench.unread(generator.state)[0] == generator.buffer + 4 * used


def test_the_number_of_the_key_carries(bench):
    generator = Generator(bench)
    generator.oracle.nonce = 2**32 - 1
    bench.emulator.write(generator.key_address + 40, struct.pack("<Q", 2**32 - 1))
    generator.take(64), generator.take(64)
    assert generator.oracle.nonce == 2**32 + 1


def test_the_same_seed_never_repeats_words(bench):
    generator = Generator(bench)
    taken = generator.take(4)
    for seeds, wipe in ((1, False), (2, False), (1, True), (1, True)):
        if wipe:
            generator.wipe()
        for _ in range(seeds):
            generator.seed(SEED)
        taken += generator.take(4)
    assert len(words_of(taken)) == 20


def test_a_later_seed_does_not_undo_an_earlier_one(bench):
    generators = [Generator(bench, seed=seed) for seed in (SEED, SEED[::-1])]
    for generator in generators:
        generator.seed(SEED)
    assert len(words_of(b"".join(each.take(10) for each in generators * 3))) == 60


def test_a_request_beyond_the_buffer_is_refused(bench):
    generator = Generator(bench, capacity=20)
    assert generator.call("reserve", 21) != 0
    assert generator.call("reserve", 2**32 - 1) != 0
    assert len(words_of(generator.take(20))) == 20


@pytest.mark.parametrize("cause", ["zeroed", "unseeded", "wiped", "zero seed", "no buffer"])
def test_it_fails_closed(bench, cause):
    generator, seed = Generator(bench), bench.unaligned(SEED)
    assert generator.serves_a_build()
    assert len(set(bench.unread(generator.state))) == 2
    match cause:
        case "zeroed":
            bench.emulator.write(generator.state, bytes(STATE_BYTES))
            assert generator.call("seed", seed) != 0
        case "unseeded":
            generator.call("init", generator.buffer, generator.capacity)
        case "wiped":
            generator.wipe()
        case "zero seed":
            assert generator.call("seed", bench.unaligned(bytes(32))) != 0
        case "no buffer":
            generator.call("init", 0, generator.capacity)
            assert generator.call("seed", seed) != 0
    assert generator.call("reserve", 1) != 0
    assert not generator.serves_a_build()
    assert generator.key() == bytes(32)


@pytest.mark.sampled(quick=4)
def test_no_branch_or_address_depends_on_the_seed(each_toolchain, target):
    bench = Bench(small_build(target), each_toolchain, {"caller.c": CALLER})
    generator, trace, traces = Generator(bench, capacity=100), [], set()
    for kind in ("code", "read", "write"):
        bench.watch(kind, lambda *access: trace.append(access))
    place = bench.unaligned(SEED)
    for seed in (SEED, b"\xff" * 32, b"\1" + bytes(31), bytes(31) + b"\1"):
        bench.emulator.write(place, seed)
        generator.call("init", generator.buffer, 100)
        trace.clear()
        assert generator.call("seed", place) == 0
        assert generator.call("reserve", 5) == generator.call("reserve", 100) == 0
        traces.add(tuple(trace))
    assert len(traces) == 1
    assert len(trace) > 1000


@pytest.mark.parametrize(
    "options", [{"shares": 3}, {"scheme": "gpss", "shares": 4}], ids=["isw", "gpss"]
)
@pytest.mark.sampled(quick=0, more=3)
def test_it_feeds_a_build_from_the_smallest_buffer(target, options):
    bench = Bench(build("aes_sbox", target=target, blocks=40, **options), extra={"a.c": CALLER})
    [export], words = bench.report["exports"], bench.report["max_request_words"]
    generator = Generator(bench, capacity=words)
    bench.rng = lambda: generator.state
    for _ in range(3):
        values, ports = bench.prepare(export)
        assert bench.call(export, *ports, generator.state) == 0
        assert bench.results(export, ports) == bench.expected(export, values)
    assert bench.call(export, *ports, Generator(bench, capacity=words - 1).state) != 0


@each_rounds
def test_the_example_in_the_manual(target, rounds):
    page = (Path(__file__).parents[2] / "docs" / "c-interface.md").read_text(encoding="utf-8")
    [code] = [c for c in re.findall(r"```c\n(.*?)```", page, re.S) if "maskc_chacha8.h" in c]
    code = re.sub(r"(?i)(?<=chacha)8", str(rounds), code)
    built = build(outputs("key", inputs="key"), target=target, name="aes128")
    bench = Bench(built, extra={"caller.c": code}, flags=STRICT)
    key, value = bench.port("key"), bench.unaligned(b"\x5a")
    assert bench.emulator.call("load_key", key, value) != 0
    assert bench.emulator.call("start", bench.unaligned(SEED)) == 0
    assert bench.emulator.call("load_key", key, value) == 0
    assert bench.decode("key", key) == b"\x5a"
