"""Kernels that read a hardware generator, on an emulated one."""

import struct
from functools import cache

import pytest

import maskc
from helpers import generators as faults
from helpers.bench import assert_verified, build, xor_all
from helpers.cycles import Clock
from helpers.generators import KINDS, Board
from helpers.programs import RandomProgram
from helpers.sources import SIMON, long_simon, outputs
from maskc.backend import blocks
from maskc.backend.steps.spread import _evenly
from maskc.machine.emulator import toolchain
from maskc.options import SHARE_COUNTS

AND = outputs("(x & y) ^ x", inputs="x y", width=32)
FAULTS = {
    "never ready": faults.stop,
    "stuck": faults.stick(),
    "stuck at zero": faults.stick(0),
    "seed error": faults.seed_error,
    "latched seed error": faults.flag(faults.SEED_LATCH),
    "latched clock error": faults.flag(faults.CLOCK_LATCH),
    "clock error": faults.flag(faults.CLOCK_ERROR),
}
CASES = [("stm32f4", fault) for fault in FAULTS] + [("sam4c", fault) for fault in list(FAULTS)[:3]]


@cache
def board(source=SIMON, rng="stm32f4", **options):
    return Board(build(source, rng=rng, **options))


@pytest.mark.parametrize("rng", KINDS)
@pytest.mark.parametrize("harden", ["transitions", "precharge", "none"])
@pytest.mark.sampled(quick=3, more=2)
def test_every_word_is_polled_for_and_counted(rng, harden):
    board(rng=rng, shares=3, harden=harden).check("encrypt")


@pytest.mark.parametrize("name", ["gcc", "zig"])
def test_both_toolchains_and_another_base(name):
    if not (found := getattr(toolchain, name)("cortex-m4")):
        pytest.skip(f"{name} for ARM is not installed")
    built = build(SIMON, rng="stm32f4", rng_base=0x4008_0000)
    bench = Board(built, found, flags=["-Wall", "-Wextra", "-Wconversion", "-Werror"])
    assert bench.generator.base == 0x4008_0000
    bench.check("encrypt")


@pytest.mark.parametrize("seed", range(4000, 4028))
@pytest.mark.sampled(quick=2, more=1)
def test_random_programs(seed, request):
    if seed % 3 == 0:
        request.getfixturevalue("compact")
    scheme = ("isw", "isw", "pini", "bbp", "bcpz", "ti", "bdf", "gpss", "isw")[seed % 9]
    counts = [d for d in SHARE_COUNTS[scheme] if d < 9]
    options = {"scheme": scheme, "shares": counts[seed % len(counts)], "blocks": 1 + seed % 5}
    harden = ("transitions", "precharge", "transitions", "none")[seed % 4]
    built = build(RandomProgram(seed).text, rng=list(KINDS)[seed % 2], harden=harden, **options)
    Board(built).check("f")
    if seed % 2 and built.report["exports"]["f"]["cycles"] < 30_000:
        assert_verified(built)


def test_a_frame_over_4_kib():
    source = outputs(
        *(f"(x <<< {n % 32}) & (y <<< {n // 32})" for n in range(90)), inputs="x y", width=32
    )
    wide = source.replace("o[0] =", "let t: u32[90]; t[0] =").replace("\no[", "\nt[")
    wide = wide.replace("\n}", "\nfor i in 0..90 { o[i] = t[i] & t[89 - i]; }\n}")
    bench = Board(build(wide, rng="sam4c", shares=16, harden="none"))
    assert bench.report["exports"]["f"]["stack_bytes"] > 4096
    bench.check("f")


def test_the_generator_s_words_are_the_masks():
    bench = board(AND)
    _, ports = bench.prepare("f")
    shares = []
    for word in (0x1111_2222, 0x3333_5555):
        bench.generator.restart(script=[9, word])
        assert bench.call("f", *ports, 0) == 0
        shares.append(struct.unpack("<2I", bench.raw("o", ports[0])))
    assert [a ^ b for a, b in zip(*shares, strict=True)] == [0x1111_2222 ^ 0x3333_5555] * 2


def test_the_first_word_is_only_compared_with():
    bench = board(AND)
    _, ports = bench.prepare("f")
    results = set()
    for first in (9, 77):
        bench.generator.restart(script=[first, 0x1234])
        assert bench.call("f", *ports, 0) == 0
        results.add(bench.raw("o", ports[0]))
    assert len(results) == 1


@pytest.mark.parametrize(("rng", "fault"), CASES)
def test_a_fault_at_any_word_zeroes_the_outputs(rng, fault):
    bench = board(long_simon(3), rng, shares=3)
    facts, top = bench.report["exports"]["encrypt"], bench.emulator.stack_top
    words = facts["random_bytes"] // 4
    _, ports = bench.prepare("encrypt")
    for number in (0, words // 2, words - 1) if fault == "never ready" else range(1, words):
        bench.emulator.write(ports[0], b"\xa5" * bench.object_bytes("ciphertext"))
        bench.generator.restart({number: FAULTS[fault]})
        before = bench.registers()
        assert bench.call("encrypt", *ports, 0) != 0
        assert not any(bench.raw("ciphertext", ports[0]))
        assert bench.generator.violations == []
        assert bench.generator.status_reads <= (1 << 14) + 2 * words
        assert bench.registers()[4:12] == before[4:12] and bench.stack_pointer() == top
        dead = bench.emulator.read(top - facts["stack_bytes"], facts["stack_bytes"])
        left = {word & 0x7FFF_FFFF for word in struct.unpack(f"<{len(dead) // 4}I", dead)}
        given = {word & 0x7FFF_FFFF for word in bench.generator.given} - {0}
        assert given.isdisjoint(left | set(bench.registers()))


@pytest.mark.parametrize(
    "options",
    [{"shares": 2}, {"shares": 5}, {"shares": 9, "harden": "none"}, {"scheme": "bdf", "shares": 8}],
    ids=str,
)
def test_a_failed_refresh_keeps_the_value(options):
    bench = board(AND, **options)
    value = bench.random_value("x")
    port = bench.encode("x", value)
    words = bench.report["ports"]["x"]["refresh"]["random_bytes"] // 4
    for number in range(words):
        bench.generator.restart({number: faults.seed_error})
        assert bench.call("x_refresh", port, 0) != 0
        assert bench.decode("x", port) == value
    before = bench.raw("x", port)
    bench.generator.restart()
    assert bench.call("x_refresh", port, 0) == 0
    assert len(bench.generator.given) == words
    assert bench.raw("x", port) != before and bench.decode("x", port) == value


@pytest.mark.parametrize("rng", KINDS)
@pytest.mark.parametrize(
    ("unfit", "passes"),
    [([0], True), ([9], True), ([0, 9, 0], True), ([9, 9, 9], True), ([0, 9, 0, 9], False)],
)
def test_zero_and_repeated_words_are_retried_a_few_times(rng, unfit, passes):
    bench = board(AND, rng)
    _, ports = bench.prepare("f")
    bench.generator.restart(script=[9, 0x1234])
    assert bench.call("f", *ports, 0) == 0
    plain = bench.raw("o", ports[0])
    bench.generator.restart(script=[9, *unfit, 0x1234])
    assert (bench.call("f", *ports, 0) == 0) == passes
    assert bench.raw("o", ports[0]) == (plain if passes else bytes(len(plain)))


def test_retries_are_counted_for_each_word_alone():
    bench = board()
    values, ports = bench.prepare("encrypt")
    bench.generator.restart(script=[word for n in range(1, 30) for word in (n, n, 0)])
    assert bench.call("encrypt", *ports, 0) == 0
    assert bench.results("encrypt", ports) == bench.expected("encrypt", values)


def test_what_needs_no_random_word_leaves_the_generator_alone():
    bench = board(outputs("x ^ y", inputs="x y"))
    bench.check("f")
    assert bench.generator.status_reads == 0


def paced(built, export, period):
    bench = Board(built)
    _, ports = bench.prepare(export)
    clock, generator, reads = Clock(bench), bench.generator, {}

    def has_word():
        return not generator.given or clock.cycles >= reads[len(generator.given) - 1] + period

    def step(at, _):
        reads.setdefault(len(generator.given) - 1, clock.cycles)
        clock.step(at)

    generator.has_word = has_word
    bench.watch("code", step)
    assert bench.call(export, *ports, 0) == 0
    clock.step(0)
    return clock.cycles


@pytest.mark.parametrize("period", [0, 45, 80, 141])
@pytest.mark.parametrize("options", [{"shares": 3}, {"scheme": "bdf", "shares": 4}], ids=str)
@pytest.mark.sampled(quick=2, more=1)
def test_paced_cycles_are_those_of_the_executed_path(options, period):
    built = build(long_simon(12), rng="stm32f4", **options)
    assert paced(built, "encrypt", period) == built.paced_cycles("encrypt", period)
    assert built.paced_cycles("encrypt", 0) == built.report["exports"]["encrypt"]["cycles"]


def test_spreading_hides_work_in_the_waits(monkeypatch):
    def cycles():
        return build("aes_sbox", blocks=32, rng="stm32f4", harden="none").paced_cycles("sbox", 80)

    spread = cycles()
    monkeypatch.setattr(blocks, "spread", lambda block, _: block)
    assert spread < 0.98 * cycles()


@pytest.mark.parametrize(
    ("deadlines", "length", "places"),
    [([90, 91, 92], 90 + 9, [0, 33, 66]), ([0, 2, 50, 51], 62, [0, 2, 22, 42]), ([7], 8, [0])],
)
def test_reads_are_as_even_as_their_uses_allow(deadlines, length, places):
    assert list(_evenly(deadlines, length)) == places


@pytest.mark.parametrize(
    ("options", "doubled"),
    [
        ({"shares": 6}, True),
        ({"shares": 2}, False),
        ({"shares": 6, "harden": "precharge"}, False),
        ({"shares": 6, "harden": "none"}, False),
    ],
)
def test_words_are_left_unused_only_for_the_latches(options, doubled):
    stream, polled = (build(AND, rng=rng, **options).report for rng in ("stream", "sam4c"))
    needed = stream["exports"]["f"]["random_bytes"]
    unused = polled["exports"]["f"]["random_bytes"] - 4 - needed
    assert 0 < unused <= needed if doubled else unused == 0
    assert any("unused" in note for note in polled["notes"]) == doubled
    assert any("generator" in each for each in polled["security"]["assumptions"])


class TestDriver:
    @pytest.mark.parametrize(
        ("rng", "base", "gates"),
        [
            ("stm32f4", None, {0x4002_3834: 0x41}),
            ("stm32f4", 0x4008_0000, {0x4002_3830: 1 << 31, 0x4002_3834: 1}),
            ("stm32f4", 0x5006_1800, {0x4002_3834: 1}),
            ("sam4c", None, {0x400E_0500: 2, 0x4002_3834: 1}),
        ],
    )
    def test_init_starts_the_clock_and_the_generator(self, rng, base, gates):
        bench = Board(build(AND, rng=rng, rng_base=base))
        bench.generator.enabled, bench.generator.gates[0x4002_3834] = False, 1
        _, ports = bench.prepare("f")
        assert bench.call("f", *ports, 0) != 0
        assert bench.call("trng_init") == 0
        assert bench.generator.gates == gates and bench.generator.violations == []
        bench.check("f")

    @pytest.mark.parametrize(
        ("rng", "fault"),
        [("stm32f4", "seed error"), ("stm32f4", "latched clock error"), ("sam4c", "never ready")],
    )
    def test_recovery(self, rng, fault):
        bench = board(AND, rng)
        values, ports = bench.prepare("f")
        bench.generator.restart({1: FAULTS[fault]})
        assert bench.call("f", *ports, 0) != 0
        assert bench.call("f", *ports, 0) != 0
        assert bench.call("trng_recover") == 0
        assert bench.call("f", *ports, 0) == 0
        assert bench.results("f", ports) == bench.expected("f", values)

    def test_recovery_fails_while_the_fault_lasts(self):
        bench = board(AND)
        bench.generator.restart({0: FAULTS["clock error"]})
        assert bench.call("trng_recover") != 0

    @pytest.mark.parametrize(("rng", "fault"), CASES)
    def test_read_fails_closed(self, rng, fault):
        bench = board(AND, rng)
        buffer = bench.emulator.allocate(b"\xa5" * 20)
        bench.generator.restart({3: FAULTS[fault]})
        assert bench.call("trng_read", buffer, 4) != 0
        assert bench.emulator.read(buffer, 20) == bytes(16) + b"\xa5" * 4
        assert bench.generator.violations == []

    def test_read_passes_over_the_first_word_and_unfit_ones(self):
        bench = board(AND)
        buffer = bench.emulator.allocate(bytes(12))
        bench.generator.restart(script=[1, 1, 2, 0, 2, 0, 3, 4])
        assert bench.call("trng_read", buffer, 3) == 0
        assert struct.unpack("<3I", bench.emulator.read(buffer, 12)) == (2, 3, 4)

    @pytest.mark.parametrize(
        "options", [{}, {"shares": 5}, {"scheme": "bdf", "shares": 2}], ids=str
    )
    @pytest.mark.sampled(quick=1)
    def test_encode_may_need_more_words_than_the_stream_holds(self, options):
        source = "export fn f(secret x: u32[33]) -> (y: u32) { y = x[0] & x[32]; }"
        bench = board(source, "sam4c", **options)
        rng = bench.call("trng_stream", bench.emulator.allocate(bytes(140)))
        port, value = bench.port("x"), bench.random_value("x")
        bench.generator.restart()
        assert bench.call("x_encode", port, bench.unaligned(value), rng) == 0
        assert bench.decode("x", port) == value

    @pytest.mark.parametrize("shares", [2, 32])
    @pytest.mark.thorough
    def test_encode_draws_from_the_stream(self, shares):
        bench = board(AND, "sam4c", shares=shares, harden="none")
        rng = bench.call("trng_stream", bench.emulator.allocate(b"\xa5" * 140))
        port, value = bench.port("x"), bench.random_value("x")
        bench.generator.restart()
        assert bench.call("x_encode", port, bench.unaligned(value), rng) == 0
        words = [bench.raw("x", port)[4 * n :][:4] for n in range(shares)]
        drawn = [word.to_bytes(4, "little") for word in bench.generator.given[1:shares]]
        assert sorted(words[1:]) == sorted(drawn)
        assert xor_all(words) == value
        bench.generator.restart({0: faults.stop})
        results = [bench.call("x_encode", port, bench.unaligned(value), rng) for _ in range(32)]
        assert results[-1] != 0 and not any(bench.raw("x", port))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"rng": rng, "target": target}, f"only by the Cortex-M4, but --target is {target}")
            for rng in ("sam4c", "stm32f4")
            for target in ("neon", "cortex-m0plus", "rv32")
        ),
        ({"rng_base": 0x5006_0800}, "means nothing with --rng stream"),
        ({"rng": "sam4c", "rng_base": 0x4000_0002}, "multiple of 4"),
        ({"rng": "sam4c", "rng_base": 0}, "not in device memory"),
        ({"rng": "sam4c", "rng_base": 0x5FFF_FFF0}, "not in device memory"),
        ({"rng": "sam4c", "rng_base": "0x40000000"}, "not a whole number"),
    ],
)
def test_options_that_are_refused(options, message):
    with pytest.raises(maskc.MaskcError, match=message):
        maskc.Options(**options)


def test_the_driver_s_names_are_kept_free():
    source = outputs("trng", inputs="trng")
    assert build(source).report["rng_base"] is None
    with pytest.raises(maskc.SourceError, match="--rng sam4c keeps circuit_trng_"):
        build(source, rng="sam4c")
