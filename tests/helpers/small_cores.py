"""The models of the Cortex-M0+ and the secured Ibex, once more: on numbers, and by bit fields.

Each model is a generator that reads registers, yields while its instruction runs, and goes on.
"""

import unicorn
from unicorn import arm_const, riscv_const

_SHARED = ["registers", "memory", "result-latch", "load-bus", "store-bus"]
_SHARED += ["operand-a", "operand-b", "cross"]
MODELS = {
    "cortex-m0plus": [*_SHARED, "data-bus", "flags"],
    "rv32": [*_SHARED, "write-back", "shifter"],
}
BUILDS = {
    "cortex-m0plus": {"target": "cortex-m0plus"},
    "rv32": {"target": "rv32"},
    "rv32-zbb": {"target": "rv32", "extension": "zbb"},
}
PUBLIC = 0
"""Stands for an address, and for the carry of a sum. In a kernel, neither is secret."""
_A, _B, _SP, _LR, _PC = "operand-a", "operand-b", 13, 14, 15
_NUMBERS = {
    "cortex-m0plus": [getattr(arm_const, f"UC_ARM_REG_R{n}") for n in range(16)],
    "rv32": [getattr(riscv_const, f"UC_RISCV_REG_X{n}") for n in range(32)],
}


class Wires:
    """Follows a Unicorn core. For each instruction it lists (storage, old, new)."""

    def __init__(self, core, target):
        self._core, self._numbers = core, _NUMBERS[target]
        self._model = self._ibex if target == "rv32" else self._cortex_m0
        self._words = {}
        self.start()
        core.hook_add(unicorn.UC_HOOK_CODE, self._step)
        core.hook_add(unicorn.UC_HOOK_MEM_WRITE, self._written)
        core.ctl_flush_tb()

    def start(self):
        self.addresses, self._trace, self._held, self._running = [], [], {}, iter(())

    def finish(self):
        """The changes since `start`."""
        next(self._running, None)
        return self._trace

    def _step(self, core, at, size, _):
        self._next = at
        next(self._running, None)
        if at not in self._words:
            self._words[at] = int.from_bytes(core.mem_read(at, size), "little")
        self.addresses.append(at)
        self._trace.append([])
        self._running = self._model(self._words[at])
        next(self._running, None)

    def _written(self, core, _, address, size, value, __):
        old = int.from_bytes(core.mem_read(address, size), "little")
        self._note("memory", old, value % 256**size)

    def _read(self, number):
        return self._core.reg_read(self._numbers[number])

    def _note(self, storage, old, new):
        self._trace[-1].append((storage, old, new))

    def _latch(self, storage, value, which=0):
        self._note(storage, self._held.get((storage, which), 0), value)
        self._held[storage, which] = value

    def _meets(self, latch, value):
        self._note("cross", self._held.get((latch, 0), 0), value)

    def _operands(self, a, b=None, meet=False):
        self._meets(_B, a)
        if b is not None:
            self._meets(_A, b)
            if meet:
                self._note("cross", a, b)
            self._latch(_B, b)
        self._latch(_A, a)

    def _ports(self, word):
        opcode = word & 0x7F
        a = 0 if opcode in (0x37, 0x17, 0x6F) else self._read(word >> 15 & 31)
        return a, self._read(word >> 20 & 31) if opcode in (0x33, 0x23, 0x63) else 0

    def _ibex(self, word):
        assert word & 3 == 3, "compressed instructions have no row"
        opcode, rd, funct3 = word & 0x7F, word >> 7 & 31, word >> 12 & 7
        (a, b), old, following = self._ports(word), self._read(rd), self.addresses[-1] + 4
        self._operands(a, b, meet=(opcode, funct3) != (0x33, 4))
        yield
        new = self._read(rd)
        self._latch("result-latch", new if opcode in (0x13, 0x33, 0x37, 0x17) else PUBLIC)
        if (opcode, funct3, word >> 25) == (0x13, 5, 0x30):  # rori
            self._latch("shifter", a >> (word >> 20 & 31))
        if opcode == 0x63 and self._next != following:
            behind = int.from_bytes(self._core.mem_read(following, 4), "little")
            self._operands(*self._ports(behind), meet=True)
        if opcode == 0x23:
            self._latch("store-bus", b)
        if opcode == 0x03:
            self._latch("load-bus", new)
        if opcode in (0x23, 0x63) or (opcode in (0x6F, 0x67) and not rd):
            return
        self._latch("write-back", new)
        if rd:
            self._note("registers", old, new)

    def _cortex_m0(self, word):
        low, middle, upper, top = word & 7, word >> 3 & 7, word >> 8 & 7, word >> 11 & 31
        listed = [n for n in range(8) if word >> n & 1]
        if word >> 16 or top >= 0b11010 or word >> 8 in (0x47, 0xBF):  # branches and hints
            return iter(())
        if top < 3:
            distance = word >> 6 & 31 or (32 if top else 0)
            carry = self._dropped(top == 0, self._read(middle), distance)
            return self._computing(low, low, middle, carry=carry)
        if top == 3:
            second = None if word >> 10 & 1 else word >> 6 & 7
            return self._computing(low, middle, second, meet=True, carry=PUBLIC)
        if top == 5:
            return self._computing(None, upper, result=lambda a, _: a - word % 256, carry=PUBLIC)
        if top < 8:
            return self._computing(upper, upper, carry=None if top == 4 else PUBLIC)
        if word >> 10 == 0b010000:
            return self._on_two_registers(word >> 6 & 15, low, middle)
        if word >> 10 == 0b010001:
            first, second = low | word >> 4 & 8, word >> 3 & 15
            if upper == 5:
                return self._on_two_registers(10, first, second)
            return self._computing(first, first, second, meet=upper == 4, flags=False)
        if top in (0b01001, 0b10010, 0b10011):
            return self._transfer(top != 0b10010, upper)
        if top < 0b10010:
            return self._transfer(word >> 9 & 7 > 2 if top < 0b01100 else top & 1, low)
        if top == 0b10101 or word >> 8 == 0xB0:
            return self._computing(upper if top == 0b10101 else _SP, _SP, flags=False)
        if word >> 9 in (0b1011010, 0b1011110):
            return self._multiple(top & 1, listed + [_PC if top & 1 else _LR] * (upper & 1))
        assert top >> 1 == 0b1100, f"{word:#x} has no row"
        return self._multiple(top & 1, listed)

    def _on_two_registers(self, operation, first, second):
        compares = {8: int.__and__, 10: int.__sub__, 11: int.__add__}
        carry = PUBLIC if operation in (5, 6, 9, 10, 11) else None
        if operation in (2, 3, 4, 7):
            carry = self._dropped(operation == 2, self._read(first), self._read(second))
        target, meet = None if operation in compares else first, operation not in (1, 9, 15)
        return self._computing(target, first, second, meet, carry, result=compares.get(operation))

    @staticmethod
    def _dropped(is_left, value, distance):
        return value >> (32 - distance if is_left else distance - 1) & 1 if distance else None

    def _computing(
        self, target, first, second=None, meet=False, carry=None, flags=True, result=None
    ):
        """A move names its target as `first`, since it reads what it overwrites."""
        a, b = self._read(first), second if second is None else self._read(second)
        old = None if target is None else self._read(target)
        self._operands(a, 0 if second == _PC else b, meet)
        yield
        new = result(a, b) % 2**32 if target is None else self._read(target)
        self._latch("result-latch", new)
        if target is not None:
            self._note("registers", old, new)
        if flags:
            self._latch("flags", new, "N and Z")
        if carry is not None:
            self._latch("flags", carry, "C")

    def _transfer(self, loads, register):
        old = self._read(register)
        yield
        word = self._moved(loads, register, old)
        if loads:
            self._meets(_A, word)
            for latch, value in ((_A, PUBLIC), (_B, PUBLIC), (_B, old)):
                self._latch(latch, value)
        else:
            self._operands(PUBLIC, word)

    def _multiple(self, loads, registers):
        """Kernels move only public values so, and those are not taken to clear A or B."""
        before = [0 if each == _PC else self._read(each) for each in registers]
        yield
        for register, old in zip(registers, before, strict=True):
            word = self._moved(loads, register, old)
            if loads:
                self._meets(_A, word)

    def _moved(self, loads, register, old):
        word = self._read(register) | (register == _PC) if loads else old
        self._latch("load-bus" if loads else "store-bus", word)
        self._latch("data-bus", word)
        if loads:
            self._note("registers", old, word)
        return word
