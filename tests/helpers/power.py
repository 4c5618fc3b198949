"""Leakage once more, from Unicorn's registers and memory, with no code of the simulator's."""

import re

import unicorn
from unicorn import arm_const

from helpers.bench import QUADS64, VECTOR_REGISTERS, decoder
from helpers.cortex_m import GENERIC, pipeline
from helpers.small_cores import MODELS, Wires
from maskc.machine.emulator.cores import AARCH32
from maskc.machine.emulator.emulator import Emulator

CORE = dict(
    zip([*(f"r{n}" for n in range(9)), "sb", "sl", "fp", "ip"], AARCH32.general, strict=True)
)
CORE |= {"sp": AARCH32.sp, "lr": AARCH32.lr, "pc": arm_const.UC_ARM_REG_PC}
IN_PLACE = ("vsli", "vsri", "vsra", "vbit")


class Oscilloscope:
    """For each instruction: every storage that it writes, with the old and the new contents."""

    def __init__(self, image, target, register_bits):
        self.emulator = Emulator(image, target)
        self._core, self._in_halves = self.emulator.core, register_bits == 64
        self._decoder = decoder(target)
        self._vectors = VECTOR_REGISTERS[target]
        self._core.hook_add(unicorn.UC_HOOK_CODE, lambda _, at, size, __: self._step(at, size))
        self._core.hook_add(unicorn.UC_HOOK_MEM_WRITE, self._written)

    def capture(self, symbol, *arguments):
        self.trace, self.latches, self._pending = [], {}, None
        for register in (*self.emulator.architecture.general, *self._vectors):
            self._core.reg_write(register, 0)
        assert self.emulator.call(symbol, *arguments) == 0
        self._step(None, 0)
        return self.trace

    def _written(self, core, _, address, size, value, __):
        old = int.from_bytes(core.mem_read(address, size), "little")
        self.trace[-1].append(("memory", old, value % 256**size))

    def registers(self):
        core = {name: self._core.reg_read(register) for name, register in CORE.items()}
        return core | {f"d{n}": self._core.reg_read(each) for n, each in enumerate(self._vectors)}

    def _step(self, at, size):
        now = self.registers()
        if self._pending:
            name, operands, before = self._pending
            self._account(name, operands, before, now)
            if not self._vectors:
                for change in pipeline(name, operands, self._size, before, now):
                    self._latch(*change)
        if at:
            [(*_, name, text)] = self._decoder.disasm_lite(self.emulator.read(at, size), at, 1)
            self._pending = name.split(".")[0], re.findall(r"\{.*?\}|\[.*?\]|[^, ][^,]*", text), now
            self.trace.append([])
            self._size = size

    def _latch(self, storage, which, value):
        self.trace[-1].append((storage, self.latches.get((storage, which), 0), value))
        self.latches[storage, which] = value

    def _account(self, name, operands, before, after):
        if name[0] == "v":
            self._vector(name, operands, before, after)
        elif name in ("str", "strb", "push", "stm", "ldr", "ldrb", "pop", "ldm"):
            for register in operands[name in ("stm", "ldm")].strip("{}").split(", "):
                loads = name in ("ldr", "ldrb", "pop", "ldm")
                value = (after if loads else before)[register] | (register == "pc")
                self._latch("load-bus" if loads else "store-bus", 0, value)
                if loads and register != "pc":
                    self.trace[-1].append(("registers", before[register], value))
        elif name in ("bl", "blx"):
            self.trace[-1].append(("registers", before["lr"], after["lr"]))
        elif not re.fullmatch("b(x|eq|ne|ge|lt|hs|lo)?|nop", name):
            self._data(name, operands, before, after)

    def _data(self, name, operands, before, after):
        given = [each for each in operands if " " not in each]
        given = given[:2] if name in ("ror", "lsl", "lsr") else given
        unary = name.removesuffix("w") in ("mov", "movt", "mvn", "ror", "lsl", "lsr")
        values = [before[each] if each in before else int(each[1:], 0) % 2**32 for each in given]
        for position, value in ((1, values[-1]),) if unary else enumerate(values[-2:]):
            self._latch("operand-latches", position, value)
        if name in ("cmp", "tst"):
            result = values[0] & values[1] if name == "tst" else (values[0] - values[1]) % 2**32
            self._latch("result-latch", 0, result)
        else:
            self._latch("result-latch", 0, after[given[0]])
            self.trace[-1].append(("registers", before[given[0]], after[given[0]]))

    def _latch_halves(self, storage, position, halves, state):
        values = [state[half] for half in halves]
        parts = values if self._in_halves else [sum(v << 64 * n for n, v in enumerate(values))]
        for part, value in enumerate(parts):
            self._latch(storage, ("neon", position, part), value)

    def _vector(self, name, operands, before, after):
        latch = self._latch_halves
        target, *sources = (halves_of(each) for each in operands if each[0] in "dq{")
        stores = name in ("vst1", "vpush")
        if name in ("vld1", "vpop") or stores:
            for start in range(0, len(target), 2):
                bus, state = ("store-bus", before) if stores else ("load-bus", after)
                latch(bus, 0, target[start : start + 2], state)
        else:
            for position, source in enumerate([target] * (name in IN_PLACE) + sources):
                latch("operand-latches", position, source, before)
            latch("result-latch", 0, target, after)
        if not stores:
            self.trace[-1] += [("registers", before[half], after[half]) for half in target]


def halves_of(operand):
    names = re.findall(r"([dq])(\d+)", operand)
    return [
        f"d{n}"
        for kind, number in names
        for n in ([number] if kind == "d" else (2 * int(number), 2 * int(number) + 1))
    ]


class Oscilloscope64(Oscilloscope):
    """Of AArch64's vector unit. The core has latches of its own, and only sees addresses."""

    def registers(self):
        values = enumerate(map(self._core.reg_read, QUADS64))
        return {(n, half): value >> 64 * half & 2**64 - 1 for n, value in values for half in (0, 1)}

    def _account(self, name, operands, before, after):
        vectors = [halves for each in operands if (halves := halves_of_a64(each))]
        if name[:2] == "st":
            for halves in vectors:
                self._latch_halves("store-bus", 0, halves, before)
            return
        if name[:2] == "ld":
            for halves in vectors:
                self._latch_halves("load-bus", 0, halves, after)
        elif vectors:
            reads_target = name in ("sli", "sri", "usra", "bit")
            for position, source in enumerate(vectors[not reads_target :]):
                self._latch_halves("operand-latches", position, source, before)
            self._latch_halves("result-latch", 0, vectors[0], after)
        for (number, _), *_ in vectors if name[:2] == "ld" else vectors[:1]:
            whole = (number, 0), (number, 1)  # a write of the lower half zeroes the upper
            self.trace[-1] += [("registers", before[half], after[half]) for half in whole]


def halves_of_a64(operand):
    found = re.fullmatch(r"([vqd])(\d+)(?:\.(\S+))?", operand.strip("{ }"))
    if not found:
        return []
    kind, number, form = found.groups()
    is_whole = kind == "q" or form in ("16b", "8h", "4s", "2d")
    return [(int(number), half) for half in ((0, 1) if is_whole else [int(form == "d[1]")])]


class SmallOscilloscope:
    def __init__(self, image, target, extension):
        self.emulator = Emulator(image, target, extension)
        self._wires = Wires(self.emulator.core, target)

    def capture(self, symbol, *arguments):
        for register in self.emulator.architecture.general:
            self.emulator.core.reg_write(register, 0)
        self._wires.start()
        assert self.emulator.call(symbol, *arguments) == 0
        return self._wires.finish()


def oscilloscope(image, target, register_bits, extension="none"):
    if target in MODELS:
        return SmallOscilloscope(image, target, extension)
    return (Oscilloscope64 if target == "neon64" else Oscilloscope)(image, target, register_bits)


def leakage(captures, storage):
    """By sample and capture. Only what differs between captures counts; no `storage` is weights."""
    samples = []
    for instruction in zip(*captures, strict=True):
        rows, counted = [], []
        for change in zip(*instruction, strict=True):
            kind = change[0][0]
            seen = [(old * bool(storage), new) for _, old, new in change]
            terms = [side for side in zip(*seen, strict=True) if any(side)]
            if kind not in GENERIC and (kind, terms) in counted:  # variants that agree
                continue
            counted.append((kind, terms))
            if kind in (storage or ("registers", "store-bus")) and len(set(seen)) > 1:
                rows.append([(old ^ new).bit_count() for old, new in seen])
        samples += [list(map(sum, zip(*rows, strict=True)))] * bool(rows)
    return samples
