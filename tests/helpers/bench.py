"""A build in the emulator, with every part of its C interface in the test's hands."""

import random
from functools import cache, lru_cache

import capstone
import unicorn
from unicorn import arm64_const, arm_const

import maskc
from maskc.machine.emulator.emulator import Emulator
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.pipeline import passes

DOUBLES = [getattr(arm_const, f"UC_ARM_REG_D{number}") for number in range(32)]
QUADS64 = [getattr(arm64_const, f"UC_ARM64_REG_Q{number}") for number in range(32)]
VECTOR_REGISTERS = {"cortex-m4": [], "neon": DOUBLES, "neon64": QUADS64}
"""By Unicorn's numbers: the smallest that can be written without a change to another."""


@cache
def built_in(name):
    return maskc.load(name)


def build(source, **options):
    """`source` is the text of a circuit, or the name of a built-in one. Most tests are about
    refreshes and gadgets, and so do not leave the scheme to the compiler."""
    options.setdefault("scheme", "isw")
    circuit = maskc.parse(source) if " " in source else built_in(source)
    return maskc.compile(circuit, maskc.Options(**options))


def refreshes(source, **options):
    exports = build(source, **options).report["exports"]
    return sum(export["refreshes"] for export in exports.values())


def after(stage, source, **options):
    """What a pass makes of a source, with no checker run."""
    result = maskc.parse(source)
    for step in passes(maskc.Options(**{"scheme": "isw"} | options), "circuit"):
        result = step.run(result)
        if step.name == stage:
            return result
    raise KeyError(stage)


def duration(cost):
    """In cycles, or in instructions on a target with no timing model."""
    return cost["cycles"] or cost["instructions"]


def assert_verified(built):
    """And the claim that is derived from the machine code is the one that the compiler made."""
    [result] = maskc.verify_build(built)
    assert result.findings == [], result.findings[0]
    assert result.passed
    for key in ("order", "model", "basis"):
        assert result.security[key] == built.report["security"][key]
    assert result.security["transition_order"] >= built.report["security"]["transition_order"]


def xor_all(strings):
    total = 0
    for string in strings:
        total ^= int.from_bytes(string, "little")
    return total.to_bytes(len(strings[0]), "little")


def decoder(target):
    if target == "rv32":
        return capstone.Cs(capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32)
    if target == "neon64":
        return capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)
    return capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)


def joined(halves):
    return [low | high << 64 for low, high in zip(halves[::2], halves[1::2], strict=True)]


@lru_cache(maxsize=32)
def _linked(toolchain, entry, flags, *files):
    return toolchain.link(dict(files), entry, flags)


class Bench:
    def __init__(self, built, toolchain=None, extra=None, flags=(), seed=1):
        self.build, self.report = built, built.report
        entry = f"{built.name}_{next(iter(built.circuit.exports))}"
        target, files = self.report["target"], built.files | (extra or {})
        self.image = _linked(
            toolchain or find_toolchain(target), entry, tuple(flags), *files.items()
        )
        self.emulator = Emulator(self.image, target, self.report["extension"])
        self.target, self.vector_registers = target, VECTOR_REGISTERS.get(target, [])
        self.core, self.architecture = self.emulator.core, self.emulator.architecture
        self.random = random.Random(seed)

    def words(self, count):
        """The start and end of fresh random words."""
        start = self.emulator.allocate(self.random.randbytes(4 * count))
        return start, start + 4 * count

    def rng(self, words=None, refill=None):
        """By default, one that is refilled with just what is asked for."""
        if words is None and refill is None:
            refill = self.refill
        pointer = self.emulator.callback(refill) if refill else 0
        span = self.words(words) if words else (0, 0)
        return self.emulator.allocate(self.architecture.pointers(*span, pointer))

    def refill(self, rng, words):
        self.set_unread(rng, *self.words(words))
        return 0

    def unread(self, rng):
        """The fields `next` and `end`."""
        size = self.architecture.pointer_bytes
        fields = (self.emulator.read(at, size) for at in (rng, rng + size))
        return tuple(int.from_bytes(field, "little") for field in fields)

    def set_unread(self, rng, start, end):
        self.emulator.write(rng, self.architecture.pointers(start, end))

    def call(self, function, *arguments):
        return self.emulator.call(f"{self.build.name}_{function}", *arguments)

    def port(self, name):
        return self.emulator.allocate(self.random.randbytes(self.object_bytes(name)))

    def object_bytes(self, name):
        return self.report["ports"][name]["object_bytes"]

    def raw(self, name, port):
        return self.emulator.read(port, self.object_bytes(name))

    def unaligned(self, contents):
        return self.emulator.allocate(b"\0" + contents) + 1

    def encode(self, name, value):
        port = self.port(name)
        assert self.call(f"{name}_encode", port, self.unaligned(value), self.rng()) == 0
        return port

    def decode(self, name, port):
        size = self.report["ports"][name]["bytes"]
        buffer = self.unaligned(b"\xa5" * (size + 1))
        self.call(f"{name}_decode", buffer, port)
        assert self.emulator.read(buffer + size, 1) == b"\xa5"
        return self.emulator.read(buffer, size)

    def random_value(self, name):
        port = self.build.circuit.ports[name]
        count = self.report["blocks"] * port.bits // port.width
        words = (
            self.random.randrange(port.modulus)
            if port.modulus
            else self.random.getrandbits(port.width)
            for _ in range(count)
        )
        return b"".join(word.to_bytes(port.element_bytes, "little") for word in words)

    def prepare(self, export, values=None):
        """Random inputs unless given. Gives their values, and the ports in call order."""
        facts = self.report["exports"][export]
        values = values or {name: self.random_value(name) for name in facts["inputs"]}
        outputs = [self.port(name) for name in facts["outputs"]]
        return values, outputs + [self.encode(name, values[name]) for name in facts["inputs"]]

    def results(self, export, ports):
        names = self.report["exports"][export]["outputs"]
        return {name: self.decode(name, port) for name, port in zip(names, ports, strict=False)}

    def by_blocks(self, values, function):
        """Apply a function of one block's ports to every block."""
        blocks = self.report["blocks"]
        results = [
            function({n: v[b * len(v) // blocks :][: len(v) // blocks] for n, v in values.items()})
            for b in range(blocks)
        ]
        return {name: b"".join(result[name] for result in results) for name in results[0]}

    def expected(self, export, values):
        return self.by_blocks(values, lambda one: maskc.evaluate(self.build.circuit, one, export))

    def check(self, export):
        """One call on exactly the reported randomness, against the reference evaluator."""
        values, ports = self.prepare(export)
        rng = self.rng(self.report["exports"][export]["random_bytes"] // 4)
        assert self.call(export, *ports, rng) == 0
        assert len(set(self.unread(rng))) == 1
        assert self.results(export, ports) == self.expected(export, values)

    def registers(self):
        return list(map(self.core.reg_read, (*self.architecture.general, self.architecture.lr)))

    def vectors(self):
        """The halves of the vector registers, if there are any, each lower one first."""
        values = list(map(self.core.reg_read, self.vector_registers))
        if self.target == "neon64":
            return [half for value in values for half in divmod(value, 1 << 64)[::-1]]
        return values

    def set_vectors(self, halves):
        if self.target == "neon64":
            halves = joined(halves)
        for register, value in zip(self.vector_registers, halves, strict=True):
            self.core.reg_write(register, value)

    def share_registers(self):
        """Those that can hold shares, each as a whole."""
        if self.target == "neon64":
            return list(map(self.core.reg_read, self.vector_registers))
        return joined(self.vectors()) or self.registers()

    def stack_pointer(self):
        return self.core.reg_read(self.architecture.sp)

    def watch(self, kind, hook):
        """Calls `hook(address, size)` for each instruction, read or write."""
        if kind == "code":
            self.core.hook_add(unicorn.UC_HOOK_CODE, lambda _, at, size, __: hook(at, size))
        else:
            event = unicorn.UC_HOOK_MEM_READ if kind == "read" else unicorn.UC_HOOK_MEM_WRITE
            self.core.hook_add(event, lambda _, __, at, size, *___: hook(at, size))
        self.core.ctl_flush_tb()
