"""from_shares and to_shares as they run: the old and new contents of all modelled storage.

This uses nothing of the verifier. A value depends on a share if it changes when that share does.
"""

import io
import random

import capstone
import pytest
from capstone import arm_const
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as unicorn_arm

from maskc.execute.cores import AARCH32
from support.bench import Bench, assert_verified, build
from support.edits import Edited

SOURCE = "export fn f(secret x: u5[2], public p: u5) -> (y: u5) { y = (x[0] & x[1]) ^ p; }"
CALLER = "caller"
NO_DATA = ("b", "beq", "bne", "bmi", "nop", "push", "pop", "ldr", "ldrb", "ldrh", "str", "strb")


class Recorder:
    def __init__(self, built):
        self.bench = bench = Bench(built)
        self.decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
        self.decoder.detail = True
        self.decoded = {}
        self.buffers = [bench.emulator.allocate(bytes(1024)) for _ in range(2)]
        bench.watch("code", self.step)
        bench.watch("read", lambda at, size: self.change("load bus", self.memory(at, size)))
        bench.watch("write", lambda at, size: self.stores.append((at, size, self.memory(at, size))))

    def memory(self, at, size):
        return int.from_bytes(self.bench.emulator.read(at, size), "little")

    def change(self, storage, new):
        self.changes.append((storage, self.held[storage], new))
        self.held[storage] = new

    def decode(self, at, size):
        """Of a data instruction: its operands by latch, and its destination, if it has one."""
        [found] = self.decoder.disasm(self.bench.emulator.read(at, size), at)
        name = found.mnemonic.removesuffix(".w")
        if name in NO_DATA:
            return None
        operands = [
            getattr(unicorn_arm, f"UC_ARM_REG_{found.reg_name(each.reg).upper()}")
            if each.type == arm_const.ARM_OP_REG
            else None
            for each in found.operands
        ]
        latches = dict(zip(("first latch", "second latch"), operands[-2:], strict=True))
        if name.rstrip("sw") == "mov":
            del latches["first latch"]
        elif name in ("lsl", "lsr") and operands[-1] is None:
            latches = {"second latch": operands[1]}
        return latches, None if name in ("cmp", "tst") else operands[0]

    def settle(self):
        """Record what the last instruction has done."""
        for number, value in enumerate(self.bench.registers()):
            self.change(number, value)
        for at, size, old in self.stores:
            self.changes.append(("memory", old, self.memory(at, size)))
            self.change("store bus", self.memory(at, size))
        if self.data:
            self.change("result latch", self.read(self.data[1]))
        self.stores = []

    def read(self, register):
        return 0 if register is None else self.bench.core.reg_read(register)

    def step(self, at, size):
        if not self.path:
            self.held |= enumerate(self.bench.registers())
        self.settle()
        self.path.append((at, self.read(unicorn_arm.UC_ARM_REG_APSR) >> 28))
        if at not in self.decoded:
            self.decoded[at] = self.decode(at, size)
        self.data = self.decoded[at]
        for latch, register in self.data[0].items() if self.data else ():
            self.change(latch, self.read(register))

    def run(self, function, source, dirt):
        """All storage starts as `dirt`. Gives the changes, and what is left behind."""
        bench, (destination, origin) = self.bench, self.buffers
        word, stack = 0x0101_0101 * dirt, bench.emulator.stack_top - 256
        names = ("first latch", "second latch", "result latch", "load bus", "store bus")
        self.held = dict.fromkeys(names, word)
        self.changes, self.stores, self.path, self.data = [], [], [], None
        for register in AARCH32.general:
            bench.core.reg_write(register, word)
        bench.core.reg_write(unicorn_arm.UC_ARM_REG_APSR_NZCV, 0)
        bench.emulator.write(stack, bytes([dirt]) * 256)
        bench.emulator.write(destination, bytes([dirt]) * 1024)
        bench.emulator.write(origin, source)
        bench.call(function, destination, origin)
        self.settle()
        assert bench.registers()[4:12] == [word] * 8
        assert bench.stack_pointer() == bench.emulator.stack_top
        return self.changes, (dict(self.held), bench.emulator.read(stack, 256), self.path)

    def result(self, size):
        return self.bench.emulator.read(self.buffers[0], size)


def faults(built, function):
    """The kinds of storage in which two things meet that may not."""
    recorder, report = Recorder(built), built.report
    shares, facts = report["shares"], report["ports"]["x"]
    packed = report["scheme"] in ("bdf", "gpss")

    def source(share):
        """That share is all ones, and the others are zeros."""
        strings = b"".join(bytes([255 * (n == share)]) * facts["bytes"] for n in range(shares))
        if function == "from_shares":
            return strings
        recorder.run("x_from_shares", strings, 0)
        return recorder.result(facts["object_bytes"])

    plain, left = recorder.run(f"x_{function}", source(None), 0)
    runs = {CALLER: recorder.run(f"x_{function}", source(None), 0xA5)[0]}
    found = set()
    for share in range(shares):
        runs[share], behind = recorder.run(f"x_{function}", source(share), 0)
        found |= {"left behind"} if behind != left else set()
    for (storage, *values), *others in zip(plain, *runs.values(), strict=True):
        old, new = (
            {cause for cause, other in zip(runs, others, strict=True) if other[1 + n] != values[n]}
            for n in (0, 1)
        )
        kept = isinstance(storage, int) and all(other[1] == other[2] for other in others)
        if old and new and old | new != {CALLER} and not kept:
            found.add("register" if isinstance(storage, int) else storage)
        if len(new - {CALLER}) > 1 and not packed:
            found.add("value")
    assert any(run != plain for share, run in runs.items() if share != CALLER)
    return found


@pytest.mark.parametrize("function", ["from_shares", "to_shares"])
@pytest.mark.parametrize(
    "options", [{"shares": 3, "blocks": 2}, {"scheme": "bdf", "shares": 4}], ids=["isw", "bdf"]
)
def test_no_storage_goes_from_one_share_to_another(target, options, function):
    assert faults(build(SOURCE, target=target, **options), function) == set()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("ldr.w three, [sp] ", "nop", {"load bus"}),
        ("str.w zero, [target]", "nop", {"memory", "store bus"}),
        ("and.w two, zero, zero", "mov.w two, #0", {"first latch"}),
        ("and.w one, zero, zero", "nop", {"register", "result latch"}),
        ("str.n zero, [sp]", "nop", {"left behind"}),
    ],
)
def test_the_recorder_sees_a_missing_clear(old, new, expected):
    edited = Edited(build(SOURCE))
    edited.lines = [line.replace(old, new) for line in edited.lines]
    assert faults(edited.result(), "from_shares") >= expected


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 1, "blocks": 9},
        {"scheme": "bdf", "shares": 32, "blocks": 3},
        {"scheme": "gpss", "shares": 4, "blocks": 5},
    ],
    ids=["unmasked", "narrow lanes", "a pass that is not full"],
)
def test_layouts_at_their_limits(target, options):
    assert_verified(build(SOURCE, target=target, **options))


def test_a_table_of_more_than_65535_bits():
    bench = Bench(build("export fn f(secret x: u32[2050]) -> (y: u32) { y = x[0] & x[2049]; }"))
    strings, port = random.Random(0).randbytes(2 * 8200), bench.port("x")
    bench.call("x_from_shares", port, bench.unaligned(strings))
    assert bench.decode("x", port) == bytes(map(int.__xor__, strings[:8200], strings[8200:]))
    bench.call("x_to_shares", back := bench.unaligned(bytes(len(strings))), port)
    assert bench.emulator.read(back, len(strings)) == strings


def test_the_linker_keeps_only_what_is_called(each_toolchain, target, tmp_path):
    build(SOURCE, target=target).write(tmp_path)
    flags = ["-nostdlib", "-Wl,--gc-sections", "-Wl,-e,circuit_x_to_shares", "-o", "out.elf"]
    each_toolchain.run([*flags, "circuit_kernel.S"], tmp_path)
    table = ELFFile(io.BytesIO((tmp_path / "out.elf").read_bytes())).get_section_by_name(".symtab")
    kept = {symbol.name for symbol in table.iter_symbols() if symbol["st_size"]}
    assert kept == {"circuit_x_to_shares", "circuit_secret.to_shares", "circuit_1_bits"}
