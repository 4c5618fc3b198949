"""The security claim, by exhaustion: all secrets, sharings and random words, on machine code.

Each lane of a word runs one case. A probe sees all slots of one value that a register holds, and
every value in memory passes through a register. Probes are independent of the secrets exactly if
every XOR of the bits that they see is equally biased for all secrets.
"""

import struct
from functools import reduce
from itertools import combinations, compress, islice
from operator import or_, xor

import pytest

from maskc.execute.emulator import LR, REGISTERS
from support.bench import Bench, build
from support.sources import outputs


class Experiment:
    def __init__(self, source, shares, refresh, scheme="isw"):
        self.bench = Bench(build(source, scheme=scheme, shares=shares, refresh=refresh))
        report = self.bench.report
        self.shares, self.lanes = shares, report["blocks_per_pass"]
        self.slots = 32 // self.lanes
        self.inputs = report["exports"]["f"]["inputs"]
        self.randoms = report["exports"]["f"]["random_bytes"] // 4
        self.secret = [name for name in self.inputs if report["ports"][name]["secret"]]
        self.free_words = self.randoms + len(self.secret) * (shares - 1)
        self.ports = {name: self.bench.port(name) for name in ("o", *self.inputs)}
        self.pool, self.rng = self.bench.words(self.randoms + 1), self.bench.rng(1)
        self.trace = []
        registers = [*REGISTERS, LR]
        self.bench.watch(
            "code", lambda *_: self.trace.extend(self.bench.core.reg_read_batch(registers))
        )

    def free_word(self, number, run):
        """Bit `slot` of this word is bit `number * slots + slot` of the lane's case."""
        return sum(
            ((run * self.lanes + lane) >> number * self.slots + slot & 1)
            << slot * self.lanes + lane
            for slot in range(self.slots)
            for lane in range(self.lanes)
        )

    def execute(self, words, randoms):
        """The value of each register before each instruction."""
        emulator = self.bench.emulator
        for name, shares in words.items():
            emulator.write(self.ports[name], struct.pack(f"<{len(shares)}I", *shares))
        emulator.write(self.pool[0], struct.pack(f"<{self.randoms}I", *randoms))
        emulator.write(self.rng, struct.pack("<2I", *self.pool))
        self.trace.clear()
        assert self.bench.call("f", *self.ports.values(), self.rng) == 0
        return tuple(self.trace)

    def data_positions(self):
        """Pointers and counts are no probes: their bits would pass for functions of the lane."""
        noise = iter(lambda: self.bench.random.getrandbits(32), None)
        first, second = (
            self.execute(
                {name: list(islice(noise, self.shares)) for name in self.secret},
                list(islice(noise, self.randoms)),
            )
            for _ in range(2)
        )
        return [a != b for a, b in zip(first, second, strict=True)]

    def observe(self, values):
        """For each register at each step, its value in every run."""
        traces, ones = [], (1 << self.lanes) - 1
        for run in range(max(1, 2 ** (self.free_words * self.slots) // self.lanes)):
            free, words = (self.free_word(number, run) for number in range(self.free_words)), {}
            for name, value in values.items():
                word = sum(ones << s * self.lanes for s in range(self.slots) if value >> s & 1)
                masks = list(islice(free, self.shares - 1 if name in self.secret else 0))
                words[name] = [reduce(xor, masks, word), *masks]
            traces.append(self.execute(words, list(free)))
        return list(zip(*traces, strict=True))

    def views(self, runs):
        """Every non-empty XOR of a value's slots, as one integer over all cases."""
        ones, sums = (1 << self.lanes) - 1, [0]
        for slot in range(self.slots):
            bits = sum(
                (w >> slot * self.lanes & ones) << self.lanes * n for n, w in enumerate(runs)
            )
            sums += [other ^ bits for other in sums]
        return sums[1:]

    def leaks(self, public, order=None):
        observed = []
        for secrets in range(2 ** (len(self.secret) * self.slots)):
            values = {name: secrets >> n * self.slots for n, name in enumerate(self.secret)}
            observed.append(self.observe(values | public))
        probes = set(compress(zip(*observed, strict=True), self.data_positions()))
        bits = {view for probe in probes for view in zip(*map(self.views, probe), strict=True)}
        assert self.shares == 2 or self.slots == 1  # else pairs of probes would need more sums
        return any(
            len({reduce(xor, case).bit_count() for case in zip(*chosen, strict=True)}) > 1
            for size in range(1, (order or self.shares - 1) + 1)
            for chosen in combinations(bits, size)
        )


@pytest.mark.parametrize(
    ("source", "shares", "public", "flawed"),
    [
        (outputs("x & y", inputs="x y", width=1), 3, {}, False),
        (outputs("(x & y ^ x) & y", inputs="x y", width=1), 2, {}, False),
        (outputs("x & (x <<< 1)", inputs="x", width=2), 2, {}, True),
        (outputs("(x & p) & x", inputs="x p", width=1), 2, {"p": 1}, True),
        (outputs("(x & p) & x", inputs="x p", width=1), 3, {"p": 1}, True),
        (outputs("x & y", "x & (x ^ y)", inputs="x y", width=1), 3, {}, True),
    ],
)
def test_no_attack_remains_and_those_without_refreshes_are_found(source, shares, public, flawed):
    assert not Experiment(source, shares, "auto").leaks(public)
    assert Experiment(source, shares, "none").leaks(public) == flawed


@pytest.mark.parametrize(("scheme", "shares"), [("pini", 2), ("pini", 3), ("bbp", 3), ("ti", 3)])
def test_other_schemes_have_their_order(scheme, shares):
    experiment = Experiment(outputs("x & ~x", inputs="x", width=1), shares, "auto", scheme)
    order = experiment.bench.report["security"]["order"]
    assert not experiment.leaks({}, order)
    assert experiment.leaks({}, order + 1)


@pytest.mark.parametrize("shares", [2, 4, 8, 16])
def test_packed_linear_code_keeps_each_share_in_its_lane(shares):
    """Changing one share of the inputs changes that lane of each register, and no other."""
    images = [(0x9E37 * bit + 5) % 65536 for bit in range(16)]
    expressions = (
        "(x <<< 3) ^ (y >> 5) ^ p",
        f"linear(x ^ y, {images}) & p",
        "~reverse(y) ^ (x << 1)",
    )
    bench = Bench(
        build(outputs(*expressions, inputs="x y p", width=16), scheme="bdf", shares=shares)
    )
    _, ports = bench.prepare("f")
    rng, trace = bench.rng(1), []
    bench.watch("code", lambda *_: trace.extend(bench.registers()))

    def run():
        trace.clear()
        assert bench.call("f", *ports, rng) == 0
        return trace.copy()

    run()  # so that what is left in the registers is the same from now on
    before, bits = run(), 32 // shares
    for share in range(shares):
        lane = ((1 << bits) - 1) << share * bits
        for name, port in zip("xy", ports[1:], strict=False):
            words = struct.iter_unpack("<I", bench.raw(name, port))
            changed = (word ^ bench.random.getrandbits(32) & lane for (word,) in words)
            bench.emulator.write(port, b"".join(word.to_bytes(4, "little") for word in changed))
        after = run()
        assert reduce(or_, map(xor, before, after)) == lane
        before = after
