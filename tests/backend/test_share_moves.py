"""from_shares and to_shares as they run: the old and new contents of all modelled storage.

This uses nothing of the verifier. A value depends on a share if it changes when that share does.
"""

import io
import json
import random

import pytest
from elftools.elf.elffile import ELFFile

from helpers import moves
from helpers.bench import Bench, assert_verified, build, xor_all
from helpers.edits import Edited
from helpers.moves import LEAKING_STORAGE, OPENING, edit, leaking, lines_of, objection
from helpers.power import SmallOscilloscope, oscilloscope
from helpers.targets import SMALL_CORES

SOURCE = "export fn f(secret x: u5[2], public p: u5) -> (y: u5) { y = (x[0] & x[1]) ^ p; }"
EARLIER = "what the destination held"


def is_packed(built):
    return built.report["scheme"] in ("bdf", "gpss")


class Recorder:
    def __init__(self, built, function, misalignment):
        report, bits = built.report, json.loads(built.files["circuit.hints.json"])["register_bits"]
        self.scope = oscilloscope(Bench(built).image, report["target"], bits)
        self.function, self.shares = function, report["shares"]
        self.lane_bits = bits // self.shares if is_packed(built) else 128
        self.size, self.object_bytes = (report["ports"]["x"][n] for n in ("bytes", "object_bytes"))
        self.port = self.scope.emulator.allocate(bytes(self.object_bytes))
        self.strings = self.scope.emulator.allocate(bytes(self.shares * self.size + 1))
        self.strings += misalignment

    def run(self, cause, choose):
        """All is zero but for one cause. Gives the changes of storage, and what is left behind."""
        emulator, size = self.scope.emulator, self.size
        given = (choose.randbytes(size) if n == cause else bytes(size) for n in range(self.shares))
        emulator.write(self.strings, b"".join(given))
        places = [(self.port, self.object_bytes), (self.strings, self.shares * size)]
        if self.function == "to_shares":
            self.scope.capture("circuit_x_from_shares", self.port, self.strings)
            places.reverse()
        (destination, room), (source, _) = places
        emulator.write(destination, choose.randbytes(room) if cause == EARLIER else bytes(room))
        emulator.write(stack := emulator.stack_top - 1024, bytes(1024))
        trace = self.scope.capture(f"circuit_x_{self.function}", destination, source)
        left = *self.latches_and_registers(), emulator.read(stack, 1024)
        return [change for instruction in trace for change in instruction], left

    def latches_and_registers(self):
        if not isinstance(scope := self.scope, SmallOscilloscope):
            return dict(scope.latches), scope.registers()
        machine, read = scope.emulator.architecture, scope.emulator.core.reg_read
        return dict(scope._wires._held), list(map(read, (*machine.general, machine.lr)))

    def lanes(self, bits):
        ones = (1 << self.lane_bits) - 1
        return {start for start in range(0, 128, self.lane_bits) if bits >> start & ones}


def faults(built, function, misalignment=1):
    """The kinds of storage in which one lane's change depends on two causes."""
    recorder, choose = Recorder(built, function, misalignment), random.Random(0)
    plain, left = recorder.run(None, choose)
    found, taken = set(), [set() for _ in plain]
    for cause in (EARLIER, *range(recorder.shares)):
        differences = [0] * len(plain)
        for _ in range(4):
            changes, behind = recorder.run(cause, choose)
            found |= {"left behind"} if behind != left else set()
            for n, ((_, *ours), (_, *theirs)) in enumerate(zip(changes, plain, strict=True)):
                differences[n] |= ours[0] ^ ours[1] ^ theirs[0] ^ theirs[1]
        assert any(differences)
        for (storage, *_), bits, others in zip(plain, differences, taken, strict=True):
            found |= {storage} if others & recorder.lanes(bits) else set()
            others |= recorder.lanes(bits)
    return found


@pytest.mark.parametrize("function", ["from_shares", "to_shares"])
@pytest.mark.parametrize("misalignment", [0, 1])
@pytest.mark.parametrize(
    "options", [{"shares": 3, "blocks": 2}, {"scheme": "bdf", "shares": 4}], ids=["isw", "bdf"]
)
@pytest.mark.sampled(quick=2, more=5)
def test_no_storage_goes_from_one_share_to_another(target, options, function, misalignment):
    assert faults(build(SOURCE, target=target, **options), function, misalignment) == set()


@pytest.mark.parametrize("storage", LEAKING_STORAGE)
@pytest.mark.sampled(quick=1, more=5)
def test_the_recorder_sees_a_leak(target, storage):
    is_a = storage == "operand-latches" and target in SMALL_CORES
    found = faults(leaking(target, storage).result(), "to_shares")
    assert ("operand-a" if is_a else storage) in found


@pytest.mark.sampled(quick=1, more=2)
def test_the_recorder_sees_a_missing_clear_of_memory(target):
    edited = Edited(moves.built(target=target))
    edited.set(lines_of(edited, r"^ +(v?st|sw).*clear", "inward")[0], "")
    assert "memory" in faults(edited.result(), "from_shares")


def test_the_recorder_sees_what_is_left_behind():
    edited = edit("x_to_shares", OPENING, "{}; ldr r4, [r1]; str r4, [sp, #-64]")
    assert "left behind" in faults(edited.result(), "to_shares")


@pytest.mark.parametrize(
    ("routine", "function"), [("inward", "from_shares"), ("outward", "to_shares")]
)
@pytest.mark.parametrize("options", [{}, {"scheme": "bdf", "shares": 2}], ids=["isw", "bdf"])
@pytest.mark.sampled(quick=0, more=0)
def test_verify_misses_no_clear_that_the_recorder_needs(target, options, routine, function):
    original, needed = build(SOURCE, target=target, **options), 0
    lines = Edited(original).lines
    start = next(n for n, line in enumerate(lines) if line.endswith(f".do_{routine}:"))
    for index in range(start, len(lines)):
        if lines[index].endswith("/* clear */"):
            edited = Edited(original).set(index, "")
            if not any(each in lines[index] for each in ("movi", "vmov")) and faults(
                edited.result(), function
            ):
                needed += 1
                assert objection(edited, f"x_{function}")[0] == "failed", lines[index]
    assert needed


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 1, "blocks": 9},
        {"scheme": "bdf", "shares": 32, "blocks": 3},
        {"scheme": "gpss", "shares": 4, "blocks": 5},
    ],
    ids=["unmasked", "narrow lanes", "a pass that is not full"],
)
@pytest.mark.sampled(quick=0, more=3)
def test_layouts_at_their_limits(target, options):
    assert_verified(build(SOURCE, target=target, **options))


@pytest.mark.parametrize(
    "options", [{"blocks": 128}, {"scheme": "bdf", "shares": 32, "blocks": 4}], ids=["isw", "bdf"]
)
@pytest.mark.sampled(quick=2, more=2)
def test_a_share_of_one_slot(target, options):
    assert_verified(build(SOURCE.replace("u5", "u1"), target=target, **options))


def laid_out(built, port, strings):
    """The object that holds these strings of 5-bit words, by the layout that the hints document."""
    hints, report = json.loads(built.files["circuit.hints.json"]), built.report
    layout, lanes = hints["ports"][port], hints["lanes"]
    share_bits = hints["register_bits"] // (len(strings) if is_packed(built) else 1)
    slots = share_bits // lanes
    words, total = max(layout) // slots + 1, 0
    for field, string in enumerate(strings):
        for index in range(5 * len(string)):
            block, bit = divmod(index, len(layout))
            word, slot = divmod(layout[bit], slots)
            start = ((block // lanes * words + word) * len(strings) + field) * share_bits
            total |= (string[index // 5] >> index % 5 & 1) << start + lanes * slot + block % lanes
    return total.to_bytes(report["ports"][port]["object_bytes"], "little")


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 1},
        {"shares": 3, "blocks": 2},
        {"shares": 2, "blocks": 128},
        {"shares": 32},
        {"scheme": "bdf", "shares": 2, "blocks": 7},
        {"scheme": "bdf", "shares": 32, "blocks": 9},
        {"scheme": "gpss", "shares": 8, "blocks": 33},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
@pytest.mark.sampled(quick=7, more=5)
def test_every_bit_goes_to_its_place_and_back(each_toolchain, target, options):
    built = build(SOURCE, target=target, **options)
    bench, shares = Bench(built, each_toolchain), options["shares"]
    for name in ("x", "p"):
        held = back = strings = [bench.random_value(name) for _ in range(shares)]
        if name == "p":
            held = [xor_all(strings)] * (shares if is_packed(built) else 1)
            back = [xor_all(strings), bytes(len(strings[0]) * (shares - 1))]
        given, port = b"".join(strings), bench.port(name)
        bench.call(f"{name}_from_shares", port, bench.unaligned(given))
        assert bench.raw(name, port) == laid_out(built, name, held)
        buffer = bench.unaligned(b"\xa5" * (len(given) + 1))
        bench.call(f"{name}_to_shares", buffer, port)
        assert bench.emulator.read(buffer, len(given) + 1) == b"".join(back) + b"\xa5"


@pytest.mark.parametrize("machine", ["cortex-m4", "neon64", *SMALL_CORES])
@pytest.mark.parametrize("words", [9, 2050], ids=["short", "long"])
@pytest.mark.sampled(quick=0, more=3)
def test_a_port_of_many_words(machine, words):
    source = f"export fn f(secret x: u32[{words}]) -> (y: u32) {{ y = x[0] & x[{words - 1}]; }}"
    bench, size = Bench(build(source, target=machine)), 4 * words
    strings, port = random.Random(0).randbytes(2 * size), bench.port("x")
    bench.call("x_from_shares", port, bench.unaligned(strings))
    assert bench.decode("x", port) == bytes(map(int.__xor__, strings[:size], strings[size:]))
    bench.call("x_to_shares", back := bench.unaligned(bytes(len(strings))), port)
    assert bench.emulator.read(back, len(strings)) == strings


def test_the_linker_keeps_only_what_is_called(each_toolchain, target, tmp_path):
    built = build(SOURCE, target=target)
    built.write(tmp_path)
    flags = ["-nostdlib", "-Wl,--gc-sections", "-Wl,-e,circuit_x_to_shares", "-o", "out.elf"]
    each_toolchain.run([*flags, *each_toolchain.link_flags, "circuit_kernel.S"], tmp_path)
    table = ELFFile(io.BytesIO((tmp_path / "out.elf").read_bytes())).get_section_by_name(".symtab")
    kept = {symbol.name for symbol in table.iter_symbols() if symbol["st_size"]}
    others = {name.partition(".")[2] for name in kept if name.startswith("circuit_")}
    assert {name for name in kept if "." not in name} == {"circuit_x_to_shares"}
    assert others == {"", "do_outward"}
