"""The contract of the generated functions, on their machine code."""

import re
import struct
from collections import Counter
from functools import cache

import capstone
import pytest
from unicorn import arm_const

from helpers.bench import Bench, build, xor_all
from helpers.conventions import CONVENTIONS, Kept, destroy_scratch_registers, watch_stack_alignment
from helpers.sources import long_simon, outputs
from helpers.targets import SMALL_CORES
from maskc.options import CHOICES, schemes_of

MANY_PORTS = """
export fn f(secret a: u16, public p: u16, secret b: u16[3], secret c: u16, secret s: u16[2])
    -> (s: u16[2], q: u16, o: u16) {
    s = [s[1] & a ^ b[0], s[0] & c ^ p];
    q = ~p;
    o = b[1] & b[2];
}"""
BIG_FRAME = """
export fn f(secret x: u32[48], secret k: u32) -> (y: u32[48]) {
    let t: u32[48];
    for i in 0..48 { t[i] = x[i] ^ (x[47 - i] <<< 1); }
    let all = t[0];
    for i in 1..48 { all ^= t[i] <<< i; }
    all &= k;
    for i in 0..48 { y[i] = t[(i * 7) % 48] ^ all; }
}"""
STACK = 0x10000
CASES = {
    "loop": (long_simon(120), "encrypt", {"shares": 4}),
    "ports": (MANY_PORTS, "f", {"shares": 16, "blocks": 5}),
    "routines": ("aes_sbox", "sbox", {"shares": 12}),
    "packed": (MANY_PORTS, "f", {"scheme": "bdf", "shares": 16, "blocks": 20}),
    "bcpz": (outputs("x & y", "y & z"), "f", {"scheme": "bcpz", "shares": 32, "blocks": 32}),
    "halves": (MANY_PORTS, "f", {"scheme": "gpss", "shares": 4, "refresh": "every"}),
    "frame": (BIG_FRAME, "f", {"shares": 32}),
    "few": (MANY_PORTS, "f", {"shares": 3, "refresh": "every"}),
}
QUICK = "loop", "halves"
LARGEST = "bcpz", "frame"
SMALL_IN_CI = {"few": (), "loop": pytest.mark.thorough, "frame": pytest.mark.thorough}


@cache
def built(case, target):
    source, _, options = CASES[case]
    return build(source, target=target, **options)


def applies(case, target):
    if case == "few":
        return target in SMALL_CORES
    return CASES[case][2].get("scheme", "isw") in schemes_of(target)


def tier(case, target):
    if target in SMALL_CORES:
        return SMALL_IN_CI.get(case, pytest.mark.slow)
    if case in LARGEST and target != "cortex-m4":
        return pytest.mark.slow
    return () if case in QUICK else pytest.mark.thorough


@pytest.fixture(
    params=[
        pytest.param(f"{case}-{kind}-{target}", marks=tier(case, target))
        for case in CASES
        for kind in ("export", "refresh")
        for target in CHOICES["target"]
        if applies(case, target)
    ]
)
def called(request):
    case, kind, target = request.param.split("-", 2)
    return Called(Bench(built(case, target)), CASES[case][1], kind == "refresh")


class Called:
    """One function, with arguments ready for a call."""

    def __init__(self, bench, export, refresh):
        self.bench, self.export, self.is_refresh = bench, export, refresh
        facts = bench.report["exports"][export]
        self.values, self.ports = bench.prepare(export)
        self.names = facts["outputs"] + facts["inputs"]
        self.function, self.cost, self.written = export, facts, len(facts["outputs"])
        if refresh:
            name = facts["inputs"][0]
            self.names, self.ports = [name], [self.ports[self.written]]
            self.function, self.cost = f"{name}_refresh", bench.report["ports"][name]["refresh"]
            self.written = 1
        self.words = self.cost["random_bytes"] // 4
        self.unit = bench.report["alignment"] // 4

    def call(self, rng):
        if self.bench.target == "neon64":  # it leaves alone what encode has left in these
            for register in self.bench.architecture.general[:18]:
                self.bench.core.reg_write(register, 0)
        return self.bench.call(self.function, *self.ports, rng)

    def raw(self):
        return [self.bench.raw(*pair) for pair in zip(self.names, self.ports, strict=True)]

    def is_right(self):
        if self.is_refresh:
            return self.bench.decode(self.names[0], self.ports[0]) == self.values[self.names[0]]
        found = self.bench.results(self.export, self.ports)
        return found == self.bench.expected(self.export, self.values)

    def failing_rng(self):
        """Gives about half of the words."""
        given = []

        def refill(rng, words):
            given.append(words)
            return -1 if sum(given) > self.words // 2 else self.bench.refill(rng, words)

        return self.bench.rng(refill=refill)


def words_of(memory):
    return struct.unpack(f"<{len(memory) // 4}I", memory)


def harmless(bench, word):
    """A small count or an address. A share is one by chance about once in 500 times."""
    near = (bench.emulator.stack_top - STACK, 0x0700_0000, 0x0800_0000, 0x2000_0000, 0)
    return any(0 <= word - start < 1 << 20 for start in near)


@pytest.mark.parametrize("fails", [False, True])
def test_registers_and_stack_on_return(called, fails):
    bench, top = called.bench, called.bench.emulator.stack_top
    rng = called.failing_rng() if fails else bench.rng()
    kept = Kept(bench)
    bench.emulator.write(top - STACK, bytes(STACK))
    assert (called.call(rng) != 0) == fails
    assert kept.changed() == []
    scratch = [value for n, value in enumerate(bench.registers()) if n not in kept.registers][1:]
    if bench.target == "neon64":  # shares are never in the core's registers, so none is cleared
        assert all(harmless(bench, value) for value in scratch)
    elif bench.target == "cortex-m0plus":  # r2 has served to restore the high registers
        r1, r2, r3, r12, lr = scratch
        assert r1 == r3 == r12 == 0 and r2 in (0, *kept.registers.values()) and harmless(bench, lr)
    elif bench.target == "rv32":  # it clears only the registers that its blocks use
        assert all(harmless(bench, value) for value in scratch)
    else:
        assert scratch == [0] * 5
    assert not any(half for n, half in enumerate(bench.vectors()) if n not in kept.halves)
    dead = words_of(bench.emulator.read(top - STACK, STACK))
    saved = [word for word in words_of(kept.as_pushed(dead)) if not harmless(bench, word)]
    assert [word for word in dead if not harmless(bench, word)] == saved


def test_refill_sees_no_share_and_may_destroy_registers(called):
    bench, requests, ends = called.bench, [], [0]
    convention, left = CONVENTIONS[bench.target], set()

    def refill(rng, words):
        assert all(harmless(bench, word) or word in left for word in bench.registers())
        assert not any(bench.vectors())
        assert bench.stack_pointer() % convention.stack_alignment == words % called.unit == 0
        assert bench.unread(rng) == (ends[-1], ends[-1])
        requests.append(words)
        bench.refill(rng, words)
        ends.append(bench.unread(rng)[1])
        bench.emulator.write(bench.stack_pointer() - 256, bench.random.randbytes(256))
        destroy_scratch_registers(bench)
        if bench.target in ("neon64", *SMALL_CORES):  # it never touches some of them
            left.update(bench.registers())
        return 0

    assert called.call(bench.rng(refill=refill)) == 0
    assert sum(requests) == called.words
    assert max(requests) <= bench.report["max_request_words"] <= 4096
    assert called.is_right()


@pytest.mark.parametrize("kind", ["fails midway", "null", "lies", "missing"])
def test_without_randomness_outputs_are_zeroed_and_inputs_kept(called, kind):
    bench, before = called.bench, called.raw()
    rng = {
        "fails midway": called.failing_rng,
        "null": lambda: bench.rng(called.words - 1),
        "lies": lambda: bench.rng(refill=lambda rng, words: bench.refill(rng, words - 1)),
        "missing": lambda: 0,
    }[kind]()
    assert called.call(rng) != 0
    if called.is_refresh:
        assert called.is_right()
    else:
        cleared = [bytes(len(raw)) for raw in before[: called.written]]
        assert called.raw() == cleared + before[called.written :]
    if rng:
        following, end = bench.unread(rng)
        assert following <= end


def test_every_random_word_is_read_once_and_none_again_in_the_next_call(called):
    bench, reads = called.bench, Counter()
    rng = bench.rng(2 * called.words + 5)
    start, end = bench.unread(rng)
    bench.watch(
        "read", lambda at, size: reads.update(range(at, at + size)[: size * (start <= at < end)])
    )
    assert called.call(rng) == called.call(rng) == 0
    assert set(reads.values()) == {1}
    assert max(reads) < end - 20
    # Only the end of an aligned group may be skipped.
    skipped = set(range(start, end - 20)) - set(reads)
    assert all(at % (4 * called.unit) >= 2 for at in skipped)
    assert all(at + 1 in skipped or (at + 1) % 16 == 0 for at in skipped)
    assert not skipped or bench.report["scheme"] == "gpss"
    assert bench.unread(rng) == (end - 20, end)


def test_memory_use_and_the_reported_stack(called):
    bench, top = called.bench, called.bench.emulator.stack_top
    rng, lowest, pending = bench.rng(called.words), [top], []
    sizes = map(bench.object_bytes, called.names[: called.written])
    writable = [range(at, at + size) for at, size in zip(called.ports, sizes, strict=False)]
    writable.append(range(rng, rng + bench.architecture.pointer_bytes))

    def access(at, size, writes):
        assert at % min(size, bench.architecture.pointer_bytes) == 0
        if top - STACK < at < top:
            pending.append((at, bench.stack_pointer()))
        elif writes:
            assert any(at in area and at + size - 1 in area for area in writable)

    @cache
    def promise(at):
        """The emulator does not check the alignment that an instruction promises."""
        decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
        [(*_, operands)] = decoder.disasm_lite(bench.emulator.read(at, 4), at, 1)
        found = re.search(r"\[(\w+):(\w+)\]", operands)
        return found and (
            getattr(arm_const, f"UC_ARM_REG_{found[1].upper()}"),
            int(found[2], 0) // 8,
        )

    def step(at, _):  # a push moves the stack pointer after its writes, and a pop after its reads
        if bench.target == "neon" and promise(at):
            assert bench.core.reg_read(promise(at)[0]) % promise(at)[1] == 0
        now = bench.stack_pointer()
        assert all(at >= min(before, now) for at, before in pending)
        pending.clear()
        lowest[0] = min(lowest[0], now)

    bench.watch("read", lambda at, size: access(at, size, False))
    bench.watch("write", lambda at, size: access(at, size, True))
    bench.watch("code", step)
    misaligned = watch_stack_alignment(bench) if bench.target in ("neon64", "rv32") else []
    assert called.call(rng) == 0
    assert misaligned == []
    assert top - lowest[0] == called.cost["stack_bytes"]


def test_the_path_and_the_addresses_do_not_depend_on_data(called):
    bench, trace, traces = called.bench, [], []
    rng = bench.rng(called.words)
    pool = bench.unread(rng)
    for kind in ("code", "read", "write"):
        bench.watch(kind, lambda at, _: trace.append(at))
    for fill in (bytes, bench.random.randbytes):
        for name, port in zip(called.names, called.ports, strict=True):
            bench.emulator.write(port, fill(bench.object_bytes(name)))
        bench.emulator.write(pool[0], fill(4 * called.words))
        bench.set_unread(rng, *pool)
        assert called.call(rng) == 0
        traces.append(trace.copy())
        trace.clear()
    assert traces[0] == traces[1]


@pytest.mark.parametrize("words", [1, 2, 3])
@pytest.mark.parametrize("target", ["neon", "neon64"])
def test_a_misaligned_buffer_counts_as_empty(target, words):
    bench = Bench(built("halves", target))
    values, ports = bench.prepare("f")
    start, end = bench.words(1000)

    def misaligned(rng, _):
        bench.set_unread(rng, start + 4 * words, end)
        return 0

    for refill, status in ((None, 1), (misaligned, 1), (bench.refill, 0)):
        rng = bench.rng(1, refill)
        misaligned(rng, 0)
        assert bench.call("a_encode", bench.port("a"), bench.unaligned(values["a"]), rng) == status
        misaligned(rng, 0)
        assert bench.call("f", *ports, rng) == status
    assert bench.results("f", ports) == bench.expected("f", values)


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m0plus", "neon"])
def test_a_caller_s_stack_that_is_only_8_byte_aligned(target):
    bench = Bench(built("few" if target in SMALL_CORES else "halves", target))
    bench.emulator.stack_top -= 8
    bench.check("f")
    assert bench.stack_pointer() == bench.emulator.stack_top


@pytest.mark.sampled(quick=0, small=(0, 2))
def test_a_frame_over_4_kib(target):
    bench = Bench(built("frame", target))
    assert bench.report["exports"]["f"]["stack_bytes"] > 4096
    bench.check("f")


@pytest.mark.sampled(quick=0, more=1)
def test_spills_beyond_4_kib(target):
    source = """export fn f(secret x: u12000, secret k: u12000) -> (y: u12000) {
        let t = x ^ k;
        y = t ^ join([t[0..32] & k[0..32]; 375]);
    }"""
    bench = Bench(build(source, target=target, shares=3))
    assert "spill+4096" in bench.build.files["circuit_kernel.S"]
    bench.check("f")


@pytest.mark.sampled(small=(0, 2))
def test_a_call_from_within_refill_does_not_disturb_the_first(target):
    extra = """
        #include "circuit.h"
        static circuit_ciphertext_t spare;
        static circuit_key_t key;
        static circuit_plaintext_t block;
        maskc_rng *other;
        int reenter(maskc_rng *self, size_t words) {
            return circuit_encrypt(&spare, &key, &block, other) || other->refill(self, words);
        }"""
    bench = Bench(built("loop", target), extra={"extra.c": extra})
    pointers = bench.architecture.pointers
    bench.emulator.write(bench.emulator.symbols["other"], pointers(bench.rng()))
    rng = bench.emulator.allocate(pointers(0, 0, bench.emulator.symbols["reenter"]))
    values, ports = bench.prepare("encrypt")
    assert bench.call("encrypt", *ports, rng) == 0
    assert bench.results("encrypt", ports) == bench.expected("encrypt", values)


@cache
def with_many_ports(target, scheme):
    return build(MANY_PORTS, target=target, scheme=scheme, shares=16, blocks=5)


class TestPorts:
    @pytest.fixture(params=["isw", "bdf"])
    def bench(self, request, target):
        return Bench(with_many_ports(target, request.param))

    def shares(self, bench, name, port):
        size = bench.report["ports"][name]["bytes"]
        buffer = bench.unaligned(bench.random.randbytes(16 * size))
        bench.call(f"{name}_to_shares", buffer, port)
        return [bench.emulator.read(buffer + share * size, size) for share in range(16)]

    @pytest.mark.sampled(quick=0, more=3)
    def test_encode_and_refresh_really_mask(self, bench):
        value = bytes(30)
        port = bench.encode("b", value)
        first = self.shares(bench, "b", port)
        assert bench.call("b_refresh", port, bench.rng()) == 0
        second = self.shares(bench, "b", port)
        assert xor_all(first) == xor_all(second) == value
        assert len({value, *first, *second}) == 33

    @pytest.mark.sampled(quick=0, more=1)
    def test_shares_pass_through_unchanged(self, bench):
        shares, port = [bench.random_value("b") for _ in range(16)], bench.port("b")
        bench.call("b_from_shares", port, bench.unaligned(b"".join(shares)))
        assert bench.decode("b", port) == xor_all(shares)
        assert self.shares(bench, "b", port) == shares

    @pytest.mark.sampled(quick=0, more=3)
    def test_a_public_port_needs_no_randomness(self, bench):
        shares, port = [bench.random_value("p") for _ in range(16)], bench.port("p")
        empty = bench.emulator.allocate(bench.architecture.pointers(0, 0, 0))
        assert bench.call("p_encode", port, bench.unaligned(shares[0]), empty) == 0
        assert bench.call("p_refresh", port, empty) == 0
        assert self.shares(bench, "p", port) == [shares[0]] + [bytes(10)] * 15
        bench.call("p_from_shares", port, bench.unaligned(b"".join(shares)))
        assert bench.decode("p", port) == xor_all(shares)

    @pytest.mark.sampled(quick=0, more=3)
    def test_encode_uses_what_the_report_says_and_fails_closed(self, bench):
        words = bench.report["ports"]["b"]["encode_random_bytes"] // 4
        port, value = bench.port("b"), bench.unaligned(bench.random_value("b"))
        rng = bench.rng(words)
        assert bench.call("b_encode", port, value, rng) == 0
        assert len(set(bench.unread(rng))) == 1
        assert bench.call("b_encode", port, value, bench.rng(words - 1)) != 0
        assert not any(bench.raw("b", port))
