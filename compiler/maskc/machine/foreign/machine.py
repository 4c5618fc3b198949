"""Call the functions of a firmware, one instruction at a time."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import count
from typing import cast

from maskc.machine.architectures import LR, RV32, SP
from maskc.machine.decoders import cortex_m
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.firmware import Firmware
from maskc.machine.foreign import instructions, riscv
from maskc.machine.foreign.core import ExactCore
from maskc.machine.foreign.memory import FirmwareMemory
from maskc.machine.objections import EXECUTION, NotModelled, Objection, Undecided
from maskc.machine.symbolic.core import Core, Step
from maskc.machine.symbolic.graph import RANDOM, Draw, Graph, Value
from maskc.machine.symbolic.memory import Held, MemoryRegion
from maskc.machine.targets import TARGETS
from maskc.security.storage import READ_PORTS

SCALAR_TARGETS = tuple(name for name, target in TARGETS.items() if target.watched)
_RETURN = 0xFFFF_FF00
_ARGUMENTS, _STACK_TOP = 0xC000_0000, 0xD000_0000
"""In the ARMv7-M's map these are for external devices, where no image lies."""
_STACK_BYTES, _GAP = 1 << 22, 1 << 16
_MOST_INSTRUCTIONS = 3_000_000


class Machine:
    def __init__(
        self, image: Firmware, sources: Collection[int] = (), zeroed: bool = False
    ) -> None:
        """`sources` are the functions that return a random word. What no argument gives, such as
        the caller's registers, is an unknown public value, or zero if the machine is `zeroed`."""
        self.image = image
        self.graph = graph = Graph(32, 32)
        self._sources = sources
        self.sources_called: set[int] = set()
        self._drawn = count(0, 4)
        unknown: Callable[[], Value] = int if zeroed else partial(graph.leaf, "unset", 0)
        self.memory = FirmwareMemory(graph, image, unknown)
        self._target = TARGETS[image.target]
        self.core = ExactCore(graph, self.memory, unknown, self._target.architecture)
        self._free = _ARGUMENTS
        self._steps: dict[tuple[int, bool], tuple[Step, Disassembled]] = {}

    def allocate(self, name: str, size: int, is_random: bool = False) -> int:
        start, read = self._free, self._random_word if is_random else None
        self._free += (size // _GAP + 2) * _GAP
        self.memory.map(MemoryRegion(start, start + size, f"'{name}'", True, read))
        return start

    def write(self, address: int, data: bytes) -> None:
        for at in range(0, len(data), 4):
            part = data[at : at + 4]
            self.memory.write(address + at, len(part), int.from_bytes(part, "little"))

    def _random_word(self, *_: int) -> Held:
        return self.graph.leaf(Draw(next(self._drawn), 4), RANDOM)

    def call(self, entry: int, arguments: Sequence[int]) -> Iterator[None]:
        """Yields after each instruction."""
        core, graph = self.core, self.graph
        in_registers = core.architecture.arguments
        passed, stacked = arguments[:in_registers], arguments[in_registers:]
        self.memory.map(
            MemoryRegion(
                _STACK_TOP - _STACK_BYTES, _STACK_TOP + 4 * len(stacked), "the stack", True
            )
        )
        for number, argument in enumerate(stacked):
            self.memory.write(_STACK_TOP + 4 * number, 4, argument)
        core.forget()
        core.r[: len(passed)], core.r[SP] = passed, _STACK_TOP
        core.r[LR] = core.code_pointer(_RETURN)
        if core.architecture is RV32 and (gp := self.image.symbols.get("__global_pointer$")):
            core.r[RV32.platform_register] = gp  # a linker's relaxation reaches data through it
        address = entry & ~1
        for _ in range(_MOST_INSTRUCTIONS):
            if address == _RETURN:
                return
            if address in self._sources:
                core.set(0, self._random_word())
                self.sources_called.add(address)
                address = core.number(core.r[LR], "the return address") & ~1
            else:
                address = self._execute(address)
            yield
        raise Undecided(
            EXECUTION, f"it has not returned after {_MOST_INSTRUCTIONS:,} instructions", graph.now
        )

    def _execute(self, address: int) -> int:
        core = self.core
        condition = core.conditions.pop(0) if core.conditions else None
        if (key := (address, bool(condition))) not in self._steps:
            self._steps[key] = self._decode(*key)
        step, found = self._steps[key]
        self.graph.now = address
        if condition and not core.holds(condition, "whether an instruction runs"):
            _skip(core, found)
            return address + found.size
        target = step(core)
        return address + found.size if target is None else target

    def _decode(self, address: int, in_block: bool) -> tuple[Step, Disassembled]:
        image = self.image
        if image.is_absent(address):
            message = f"it calls {image.name_of(address)}, which the object file does not have"
            hint = "give the linked file, or list it under `random` if it returns a random word"
            raise Undecided(EXECUTION, f"{message}: {hint}")
        if (found := image.disassemble(address)) is None:
            raise Objection(EXECUTION, f"it goes on at {address:#x}, where there is no instruction")
        try:
            is_riscv = self.core.architecture is RV32
            step = riscv.decode(found) if is_riscv else instructions.decode(found, in_block)
        except NotModelled:
            return _unmodelled, found
        assert self._target.watched
        self.graph.now = address
        following = image.disassemble(address + found.size)
        return self._target.watched(cast(Step, step), found, following), found


def _unmodelled(_: Core) -> None:
    raise NotModelled


def _skip(core: ExactCore, found: Disassembled) -> None:
    """An instruction whose condition fails may still read its operands. It clears nothing."""
    if watched := core.transitions:
        for latch, register, _ in cortex_m.paths(found, None).reads:
            value = core.get(register).value
            if latch[0] != READ_PORTS and core.graph.taint(value):
                watched.latch(*latch, (value,))
