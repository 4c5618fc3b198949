"""Probes on transitions, taken from the emulator and sharing no code with the verifier."""

import re

import unicorn

from helpers.bench import decoder
from helpers.cortex_m import pipeline
from helpers.probing import Experiment
from helpers.small_cores import MODELS, Wires


class Overwrites(Experiment):
    """Records each value and each change of storage, from the emulator's registers."""

    def __new__(cls, built, storage):
        return super().__new__(_SmallOverwrites if built.report["target"] in MODELS else cls)

    def __init__(self, built, storage):
        self._storage, self._held, self._pending = storage, {}, None
        self._decoder = decoder(built.report["target"])
        self._decoded, self._stored, self._latest = {}, 0, None
        super().__init__(built)
        self.bench.core.hook_add(unicorn.UC_HOOK_MEM_WRITE, self._written)

    def _written(self, core, _, address, size, value, __):
        """A Q register goes to memory in halves, which one probe sees together."""
        old = int.from_bytes(core.mem_read(address, size), "little")
        self._stored |= (old ^ value) % 256**size << 8 * (address % self.size)

    def execute(self, words, randoms):
        for register in self.bench.vector_registers:
            self.bench.core.reg_write(register, 0)
        self.bench.emulator.write(self.ports["o"], bytes(self.bench.object_bytes("o")))
        self._held, self._pending, self._stored, self._latest = {}, None, 0, None
        return super().execute(words, randoms)

    def observe(self, values):
        """Less what a run on zeros gives, or the bits of pointers would vary with the lane."""
        baseline = self.execute({name: [0] * self.shares for name in values}, [0] * self.randoms)
        pairs = zip(super().observe(values), baseline, strict=True)
        return [tuple(value ^ constant for value in runs) for runs, constant in pairs]

    def _registers(self):
        names = [*(f"r{n}" for n in range(9)), "sb", "sl", "fp", "ip", "lr"]
        if self.bench.vector_registers:
            return {f"q{n}": value for n, value in enumerate(self.bench.share_registers())}
        return dict(zip(names, self.bench.registers(), strict=True), sp=self.bench.stack_pointer())

    def _put(self, storage, which, value):
        change, self._held[storage, which] = self._held.get((storage, which), 0) ^ value, value
        self.trace.append(change if storage in self._storage else 0)

    def record(self, at, size):
        now = self._registers()
        self.trace.append(self._stored * ("memory" in self._storage))
        self._stored = 0
        if self._pending:
            name, storage, before = self._pending
            self.trace += [now[name], (now[name] ^ before) * ("registers" in self._storage)]
            self._put(storage, 0, now[name])
        if self._latest:
            for change in pipeline(*self._latest, now | {"pc": 0}):
                self._put(*change)
        if at not in self._decoded:
            [(*_, mnemonic, text)] = self._decoder.disasm_lite(
                self.bench.emulator.read(at, size), at, 1
            )
            text = re.sub(r"\{d(\d+), d\d+\}", lambda found: f"q{int(found[1]) // 2}", text)
            text = re.sub(r"\bv(\d+)\.(16b|8h|4s|2d)", r"q\1", text)
            self._decoded[at] = mnemonic.split(".")[0], re.split(r", (?![^[]*\])", text)
        mnemonic, (first, *rest) = self._decoded[at]
        self._pending = None
        if not self.bench.vector_registers:
            self._latest = mnemonic, [first, *rest], size, now | {"pc": 0}
        if mnemonic in ("str", "vst1") and first in now:
            self._put("store-bus", 0, now[first])
        elif mnemonic in ("ldr", "vld1") and first in now:
            self._pending = first, "load-bus", now[first]
        elif first in now and mnemonic not in ("stm", "blx", "bx"):
            given = (
                [first, *rest] if mnemonic in ("cmp", "teq") else [t for t in rest if " " not in t]
            )
            given = given[:1] if mnemonic == "ror" else given
            given = (
                [text for text in given if text in now] if self.bench.vector_registers else given
            )
            start = 0 if self.bench.vector_registers else 2 - len(given)
            for position, text in enumerate(given, start):
                self._put("operand-latches", position, now.get(text, 0))
            if mnemonic == "teq":
                self.trace.append(result := now[first] ^ now[rest[0]])
                self._put("result-latch", 0, result)
            else:
                self._pending = first, "result-latch", now[first]


class _SmallOverwrites(Overwrites):
    def __init__(self, built, storage):
        Experiment.__init__(self, built)
        self._storage, self._wires = storage, Wires(self.bench.core, built.report["target"])

    def record(self, at, size):
        pass

    def execute(self, words, randoms):
        for register in self.bench.architecture.general:
            self.bench.core.reg_write(register, 0)
        self._wires.start()
        super().execute(words, randoms)
        changes = [change for step in self._wires.finish() for change in step]
        values = (new for kind, _, new in changes if kind in ("registers", "result-latch"))
        return (*values, *(old ^ new for kind, old, new in changes if kind in self._storage))
