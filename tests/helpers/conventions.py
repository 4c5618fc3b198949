"""What the AAPCS, AAPCS64 and ilp32 ask of a callee, with no code of the compiler or verifier."""

from typing import NamedTuple

from unicorn import riscv_const


class Convention(NamedTuple):
    """Registers are numbered as in `Bench.registers`, and halves as in `Bench.vectors`."""

    kept: range
    kept_halves: range
    stack_alignment: int
    pushed: range
    """The kept registers that generated code saves. It leaves the others alone."""
    saved_if_changed: range = range(0)
    """Those that only some functions save, below the others."""
    untouched: tuple[str, ...] = ()
    """RISC-V's registers that no function may change, and that `Bench.registers` leaves out."""


CONVENTIONS = {
    "cortex-m4": Convention(range(4, 12), range(0), 8, range(4, 12)),
    "cortex-m0plus": Convention(range(4, 12), range(0), 8, range(4, 8), range(8, 12)),
    "rv32": Convention(range(15, 27), range(0), 16, range(0), range(15, 27), ("gp", "tp")),
    "neon": Convention(range(4, 12), range(8, 16), 8, range(4, 12)),
    "neon64": Convention(range(18, 30), range(16, 32, 2), 16, range(19, 20)),
}


def _riscv(name):
    return getattr(riscv_const, f"UC_RISCV_REG_{name.upper()}")


class Kept:
    """Puts random values in all vector registers, and in those of the core that a callee keeps."""

    def __init__(self, bench):
        self._bench, self._convention = bench, CONVENTIONS[bench.target]
        draw, machine = bench.random.getrandbits, bench.architecture
        self.registers = {n: draw(8 * machine.pointer_bytes) for n in self._convention.kept}
        for number, value in self.registers.items():
            bench.core.reg_write(machine.general[number], value)
        self.untouched = {name: draw(32) for name in self._convention.untouched}
        for name, value in self.untouched.items():
            bench.core.reg_write(_riscv(name), value)
        bench.set_vectors(halves := [draw(64) for _ in bench.vectors()])
        self.halves = {number: halves[number] for number in self._convention.kept_halves}

    def changed(self):
        """After a call: the names of those that it has not given back."""
        bench = self._bench
        prefix, halves_a_name = ("x", 2) if bench.target == "neon64" else ("r", 1)
        registers, halves = bench.registers(), bench.vectors()
        return [
            *(f"{prefix}{n}" for n, value in self.registers.items() if registers[n] != value),
            *(f"d{n // halves_a_name}" for n, value in self.halves.items() if halves[n] != value),
            *self.touched(),
            *["sp"] * (bench.stack_pointer() != bench.emulator.stack_top),
        ]

    def touched(self):
        """At any time: the names of those that it may never change, and has."""
        read = self._bench.core.reg_read
        return [name for name, value in self.untouched.items() if read(_riscv(name)) != value]

    def as_pushed(self, stack=()):
        """The bytes that saving them leaves on the stack, from the lowest address on. Those that
        need not be saved count if they are among the words of `stack`."""
        halves = b"".join(value.to_bytes(8, "little") for value in self.halves.values())
        optional = (self.registers[number] for number in self._convention.saved_if_changed)
        pushed = [value for value in optional if value in stack]
        pushed += (self.registers[number] for number in self._convention.pushed)
        return halves + self._bench.architecture.pointers(*pushed)


def destroy_scratch_registers(bench):
    """As any callee may."""
    convention, draw = CONVENTIONS[bench.target], bench.random.getrandbits
    for number, register in enumerate(bench.architecture.general):
        if number not in convention.kept:
            bench.core.reg_write(register, draw(8 * bench.architecture.pointer_bytes))
    halves = enumerate(bench.vectors())
    bench.set_vectors([half if n in convention.kept_halves else draw(64) for n, half in halves])


def watch_stack_alignment(bench):
    """A list that gathers each instruction that finds sp misaligned, which Unicorn lets pass."""
    found, alignment = [], CONVENTIONS[bench.target].stack_alignment
    bench.watch("code", lambda at, _: found.extend([at] * bool(bench.stack_pointer() % alignment)))
    return found
