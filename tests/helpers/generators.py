"""Emulated random number generators, after their manuals, with faults to inject."""

import random

from helpers.bench import Bench

CLOCK_ERROR, SEED_ERROR, CLOCK_LATCH, SEED_LATCH = 2, 4, 0x20, 0x40


class Generator:
    """It needs `polls` polls for a word. `faults` has what happens before a word, by number."""

    def __init__(self, emulator, base=None):
        self.base = base or self.usual_base
        self.random = random.Random(7)
        self.enabled, self.stopped, self.flags, self.polls = True, False, 0, 2
        self.gates = {}
        self.restart()
        emulator.peripheral(self.base, self._read, self._write)
        for address in self.gate_addresses:
            emulator.peripheral(address, lambda at: self.gates.get(at, 0), self.gates.__setitem__)

    def restart(self, faults=None, script=()):
        """`script` has the first words. The rest are random."""
        self.faults, self.script = dict(faults or {}), list(script)
        self.stopped, self.flags = False, 0
        self.given, self.violations, self.status_reads = [], [], 0
        self._wait, self._allowed = 0, False

    def has_word(self):
        self._wait += 1
        return self._wait >= self.polls

    def _read(self, address):
        if fault := self.faults.pop(len(self.given), None):
            fault(self)
        if address == self.base + self.status_offset:
            self.status_reads += 1
            ready = self.enabled and not self.stopped and self.has_word()
            self._allowed = ready and not self.flags
            if ready and self.status_clears:
                self._wait = 0
            return ready | self.flags
        if address != self.base + self.data_offset:
            return self.control()
        if not self._allowed:
            self.violations.append("a word is read with no good poll")
            return 0
        self._wait, self._allowed = 0, False
        self.given.append(self.script.pop(0) if self.script else self.random.getrandbits(32))
        return self.given[-1]


class Stm32f4(Generator):
    usual_base, status_offset, data_offset, status_clears = 0x50060800, 4, 8, False
    gate_addresses = (0x40023800,)

    def control(self):
        return 4 * self.enabled

    def _write(self, address, value):
        if address == self.base + self.status_offset:
            self.flags &= value | CLOCK_ERROR | SEED_ERROR
        elif address == self.base:
            if value & 4 and not self.enabled and not self.flags & SEED_LATCH:
                self.stopped, self.flags = False, self.flags & ~SEED_ERROR
            self.enabled = bool(value & 4)


class Sam4c(Generator):
    usual_base, status_offset, data_offset, status_clears = 0x40048000, 0x1C, 0x50, True
    gate_addresses = (0x400E0500,)

    def control(self):
        self.violations.append("a register is read that cannot be")
        return 0

    def _write(self, address, value):
        if address == self.base and value >> 8 == 0x524E47:
            self.stopped &= self.enabled
            self.enabled = bool(value & 1)


KINDS = {"stm32f4": Stm32f4, "sam4c": Sam4c}


class Board(Bench):
    def __init__(self, built, *arguments, **keywords):
        super().__init__(built, *arguments, **keywords)
        self.generator = KINDS[self.report["rng"]](self.emulator, self.report["rng_base"])

    def check(self, export):
        """With no maskc_rng at all, against the reference evaluator."""
        values, ports = self.prepare(export)
        self.generator.restart()
        assert self.call(export, *ports, 0) == 0
        assert self.generator.violations == []
        assert 4 * len(self.generator.given) == self.report["exports"][export]["random_bytes"]
        assert self.results(export, ports) == self.expected(export, values)


def stop(generator):
    generator.stopped = True


def seed_error(generator):
    generator.stopped, generator.flags = True, SEED_ERROR | SEED_LATCH


def flag(bit):
    """With words that keep coming."""
    return lambda generator: setattr(generator, "flags", bit)


def stick(word=None):
    def fault(generator):
        generator.script = [(generator.given or [5])[-1] if word is None else word] * 100

    return fault
