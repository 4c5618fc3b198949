"""All functions of a port on machine code, for random types, options and layouts."""

import json
import random
from dataclasses import replace
from functools import partial

import pytest

from helpers.bench import Bench, build, xor_all
from helpers.moves import program_of, verdict
from helpers.targets import SMALL_CORES
from maskc import pipeline
from maskc.options import schemes_of

GUARD = 8


class Oracle:
    """The layout that the hints document, one bit at a time."""

    def __init__(self, built, name):
        hints, report = json.loads(built.files["circuit.hints.json"]), built.report
        port, layout, lanes = built.circuit.ports[name], hints["ports"][name], hints["lanes"]
        packed = report["shares"] if report["scheme"] in ("bdf", "gpss") else 1
        self.fields = report["shares"] if port.secret else packed
        self.share_bits = hints["register_bits"] // packed
        self.string_bytes = port.bytes * report["blocks"]
        slots = self.share_bits // lanes
        words = max(layout) // slots + 1
        self.object_bits = -(-report["blocks"] // lanes) * words * self.fields * self.share_bits
        self.places = {}
        for block in range(report["blocks"]):
            for bit, position in enumerate(layout):
                word, slot = divmod(position, slots)
                element, index = divmod(bit, port.width)
                start = (block // lanes * words + word) * self.fields * self.share_bits
                byte = block * port.bytes + element * -(-port.width // 8)
                self.places[8 * byte + index] = start + lanes * slot + block % lanes

    def without_spare_bits(self, string):
        used = sum(1 << bit for bit in self.places)
        return (int.from_bytes(string, "little") & used).to_bytes(len(string), "little")

    def laid_out(self, string):
        value = int.from_bytes(string, "little")
        return sum((value >> bit & 1) << place for bit, place in self.places.items())

    def fields_of(self, raw):
        """Each is moved to where field 0 lies."""
        starts = range(0, self.object_bits, self.fields * self.share_bits)
        first = sum((1 << self.share_bits) - 1 << start for start in starts)
        value = int.from_bytes(raw, "little")
        return [value >> field * self.share_bits & first for field in range(self.fields)]


class PortBench(Bench):
    """Each call may touch only its two objects, and the core's accesses must be aligned."""

    def __init__(self, built):
        super().__init__(built)
        self.accesses = []
        for kind in ("read", "write"):
            self.watch(kind, lambda at, size, kind=kind: self.accesses.append((kind, at, size)))

    def place(self, contents, offset):
        start = self.emulator.allocate(bytes(16 + offset) + contents + bytes(GUARD)) + 16 + offset
        return range(start, start + len(contents))

    def move(self, function, size, given, offsets, *rng):
        """Gives the `size` bytes that the function has written over random ones."""
        result = self.place(self.random.randbytes(size), offsets[0])
        source = self.place(given, offsets[1])
        self.accesses.clear()
        status = self.call(function, result.start, source.start, *rng)
        assert status == 0 or not rng
        for kind, at, length in self.accesses:
            assert at % length == 0 or self.target in ("neon", "neon64")
            if result.start - GUARD < at < source.stop + GUARD:
                allowed = (result,) if kind == "write" else (result, source)
                assert any(at in each and at + length - 1 in each for each in allowed)
        return self.emulator.read(result.start, size)


def check_port(bench, name, offset):
    facts, shares = bench.report["ports"][name], bench.report["shares"]
    oracle, size = Oracle(bench.build, name), facts["object_bytes"]
    inward, outward = (0, offset), (offset, 0)
    strings = [bench.random.randbytes(oracle.string_bytes) for _ in range(shares)]
    value = xor_all(strings)

    held = strings if facts["secret"] else [value] + [bytes(len(value))] * (shares - 1)
    raw = bench.move(f"{name}_from_shares", size, b"".join(strings), inward)
    expected = strings if facts["secret"] else [value] * oracle.fields
    assert oracle.fields_of(raw) == list(map(oracle.laid_out, expected))
    back = bench.move(f"{name}_to_shares", shares * len(value), raw, outward)
    assert back == b"".join(map(oracle.without_spare_bits, held))

    words = facts["encode_random_bytes"] // 4
    rng = bench.rng(words) if words else 0
    raw = bench.move(f"{name}_encode", size, value, inward, rng)
    assert not words or len(set(bench.unread(rng))) == 1
    assert bool(words) == (facts["secret"] and shares > 1)
    total = 0
    for field in oracle.fields_of(raw)[: shares if facts["secret"] else 1]:
        total ^= field
    assert total == oracle.laid_out(value)
    assert facts["secret"] or set(oracle.fields_of(raw)) == {total}
    value = oracle.without_spare_bits(value)
    assert bench.move(f"{name}_decode", len(value), raw, outward) == value
    # The empty slots now hold shares of zero, which must not reach the strings.
    back = bench.move(f"{name}_to_shares", shares * len(value), raw, outward)
    parts = [back[n * len(value) :][: len(value)] for n in range(shares)]
    assert xor_all(parts) == value and list(map(oracle.without_spare_bits, parts)) == parts
    assert bench.move(f"{name}_wipe", size, b"", (0, 0)) == bytes(size)


def random_options(choose, target):
    scheme = choose.choice([s for s in ("isw", "isw", "bdf", "gpss") if s in schemes_of(target)])
    counts = {"isw": [1, 2, 2, 3, 5], "bdf": [2, 4, 8, 32], "gpss": [4, 8]}[scheme]
    strictest = "strict" if target == "cortex-m4" else "transitions"
    return {
        "target": target,
        "scheme": scheme,
        "shares": choose.choice(counts),
        "blocks": choose.choice([1, 1, 2, 3, 5, 8, 17, 33]),
        "harden": choose.choice(["none", "transitions", "transitions", strictest]),
        "optimize": choose.choice(["speed", "speed", "size"]),
    }


def random_layout(choose, layout):
    """The compiler's own, or one with another structure, with none, or with holes."""
    size = len(layout)
    columns = choose.choice([n for n in range(1, size + 1) if size % n == 0])
    return choose.choice(
        [
            layout,
            layout[::-1],
            tuple(bit % columns * (size // columns) + bit // columns for bit in range(size)),
            tuple(choose.sample(range(size), size)),
            tuple(choose.sample(range(2 * size), size)),
        ]
    )


def build_with_layouts(monkeypatch, source, change, **options):
    """Its export does not suit the layouts of `x` and `p`, and is not to be called."""
    add = pipeline.add_port_functions

    def with_other_layouts(program, *arguments):
        own = program.words.port_layouts
        layouts = own | {name: change(own[name]) for name in "xp"}
        return add(replace(program, words=replace(program.words, port_layouts=layouts)), *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "add_port_functions", with_other_layouts)
        return build(source, **options)


def random_build(monkeypatch, target, seed, most_bits):
    choose = random.Random(f"{target} {seed}")
    while True:
        width, count = choose.choice([1, 3, 7, 8, 9, 16, 21, 32, 33, 64]), choose.randint(1, 5)
        options = random_options(choose, target)
        if width * count * options["blocks"] * options["shares"] <= most_bits:
            break
    kind = f"u{width}[{count}]"
    source = (
        f"export fn f(secret x: {kind}, public p: {kind}) -> (y: u1) {{ y = x[0][0] & p[0][0]; }}"
    )
    return build_with_layouts(monkeypatch, source, partial(random_layout, choose), **options)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.sampled(quick=3, more=8)
def test_a_random_port(monkeypatch, target, seed):
    bench = PortBench(random_build(monkeypatch, target, seed, 1500))
    for name in "xp":
        for offset in (0, 1 + seed % 3):
            check_port(bench, name, offset)


@pytest.mark.parametrize("seed", range(100, 120))
@pytest.mark.sampled(quick=1, more=5)
def test_verify_accepts_a_random_port(monkeypatch, target, seed):
    built = random_build(monkeypatch, target, seed, 300)
    program = program_of(built.name, built.files)
    allowed = ("passed", "listed") if built.report["harden"] == "none" else ("passed",)
    for function in program.build.port_functions:
        status, message = verdict(program, function.name)
        assert status in allowed, (function.name, message)


def test_a_word_may_hold_no_bit_of_its_port(monkeypatch, target):
    source = "export fn f(secret x: u2, public p: u2) -> (y: u2) { y = x & p; }"
    bench = PortBench(build_with_layouts(monkeypatch, source, lambda _: (0, 400), target=target))
    for name in "xp":
        check_port(bench, name, 1)


@pytest.mark.sampled(quick=1, more=2)
def test_an_export_keeps_the_name_of_a_wipe(each_toolchain, target):
    """The three ports are alike, and the first would give its name to their function."""
    source = "export fn a_wipe(secret a: u8, secret a_wipe: u8) -> (y: u8) { y = a & a_wipe; }"
    bench = Bench(build(source, target=target), each_toolchain, flags=["-Wall", "-Werror"])
    bench.check("a_wipe")
    assert bench.report["ports"]["a"]["wipe"] is None
    for name in ("a_wipe", "y"):
        bench.call(f"{name}_wipe", port := bench.port(name))
        assert not any(bench.raw(name, port))


def test_with_masks_of_zero_encode_leaves_the_value_in_share_0(target):
    """A control measurement with the masks off relies on it."""
    source = "export fn f(secret x: u8[8], secret k: u8[8]) -> (y: u8[8]) { y = x & k; }"
    scheme = "isw" if target in SMALL_CORES else "gpss"
    bench = Bench(build(source, target=target, scheme=scheme, shares=4))
    zeros, port, out = (
        bench.emulator.allocate(bytes(1024)),
        bench.port("x"),
        bench.unaligned(bytes(32)),
    )
    bench.set_unread(rng := bench.rng(), zeros, zeros + 1024)
    assert bench.call("x_encode", port, bench.unaligned(b"8 bytes!"), rng) == 0
    bench.call("x_to_shares", out, port)
    assert bench.emulator.read(out, 32) == b"8 bytes!" + bytes(24)
