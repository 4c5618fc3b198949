"""A whole call of a mode: its C driver, its kernel, and the refills of the default generator.

The key is set first, unrecorded, since `init` takes it in the clear.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from maskc.hardware.registers import Register
from maskc.leakage.settings import Simulation, Window
from maskc.leakage.simulation.classes import string_values, varied_ports
from maskc.leakage.simulation.code import Classes, Code
from maskc.leakage.simulation.export import build_notes, build_setup
from maskc.leakage.simulation.recording import End, Recording, Watcher, record
from maskc.machine.calls.execution import blaming
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.machine.firmware import Firmware
from maskc.machine.folder.read import read_file
from maskc.machine.foreign.machine import SCALAR_TARGETS, Machine
from maskc.machine.objections import EXECUTION, Location, Objection, Where
from maskc.machine.script import BAD_TAG, RNG, Script
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import SHARE, PortWord
from maskc.support.errors import MaskcError
from maskc.support.templating import template

_KEY, _START = "key", "maskc_start_generator"
_LEAST_BUFFER_WORDS = 384
_SET_UP_BYTES = 1 << 26
"""The random bytes that setting the key may take."""


class ModeCall(Code):
    def __init__(self, folder: Path, build: StoredBuild, mode: str, script: Script) -> None:
        options = build.options
        if options.target not in SCALAR_TARGETS or options.generator or build.design.packed:
            hint = "test its exports one by one, with --entry"
            needs = "a core with no vectors, --rng stream and one share in a register"
            raise MaskcError(f"a whole call of a mode is simulated only for {needs}", hint)
        self._build, self._script = build, script
        self._function = script.calls[-1][0]
        self.name, self.claim = f"{build.name}_{self._function}", build.claim
        self.target, self.shares, self.register = options.target, options.shares, Register()
        own = f"{build.name}_{mode}.c", f"{build.name}_{mode}.h", "maskc_chacha8.h"
        words = max(build.max_request_words, _LEAST_BUFFER_WORDS)
        start = template("generator_start.c.j2").render(function=_START, words=words)
        files = {
            **build.files,
            **{name: read_file(folder / name) for name in own},
            "maskc-start.c": start,
        }
        linked = find_toolchain(self.target).link(files, _START, ["-g", "-Wl,--no-gc-sections"])
        self._image = Firmware(build.name, linked, self.target)

    def classes(self, simulation: Simulation) -> Classes:
        buffers = self._script.buffers
        varied = varied_ports(self._function, [_KEY] if _KEY in buffers else [], simulation)
        given = {name: buffers[name] for name in simulation.fixed if name in buffers}
        return Classes({_KEY: string_values(buffers[_KEY], True)}, varied, given)

    def record(self, storage: Collection[str] | None, window: Window | None) -> Recording:
        machine, window = Machine(self._image, zeroed=True), window or Window()
        machine.graph.may_reveal = True
        at = {name: self._place(machine, name, data) for name, data in self._script.buffers.items()}
        words = machine.allocate("random words", _SET_UP_BYTES, is_random=True)
        at[RNG] = machine.allocate(RNG, 12)
        for number, field in enumerate((words + 32, words + _SET_UP_BYTES, 0)):
            machine.memory.write(at[RNG] + 4 * number, 4, field)
        *set_up, last = self._script.calls
        with self._running(self._function), blaming(machine.graph):
            for call in set_up:
                deque(self._call(machine, at, *call), maxlen=0)
            deque(machine.call(self._image.symbols[_START], [words]), maxlen=0)
            at[RNG] = machine.core.number(machine.core.r[0], "the generator's address")
            machine.core.transitions = watcher = Watcher(machine.graph, storage)
            steps = self._call(machine, at, *last)
            recording = record(watcher, steps, window.start or 0, End(samples=window.stop))
        design = self._build.design
        return recording.revealing(design.is_pooled, design.sums_reveals)

    def _place(self, machine: Machine, name: str, data: bytes) -> int:
        start, graph = machine.allocate(name, len(data)), machine.graph
        machine.write(start, data)
        for at in range(0, len(data) if name == _KEY else 0, 4):
            shares = (graph.leaf(PortWord(_KEY, at // 4, n), SHARE) for n in range(self.shares))
            machine.memory.write(start + at, min(4, len(data) - at), graph.sum(shares))
        return start

    def _call(
        self, machine: Machine, at: dict[str, int], function: str, arguments: list[str | int]
    ) -> Iterator[None]:
        if (entry := self._image.symbols.get(f"{self._build.name}_{function}")) is None:
            raise Objection(EXECUTION, f"the driver has no function {function}")
        yield from machine.call(
            entry, [at[each] if isinstance(each, str) else each for each in arguments]
        )
        # The verdict on a tag is revealed, and so counts as zero.
        if (status := machine.core.number(machine.core.r[0], "its result")) not in (0, BAD_TAG):
            raise Objection(EXECUTION, f"{function} returns {status}")

    def setup(self) -> dict[str, object]:
        return build_setup(self._build, self._function)

    def notes(self) -> list[str]:
        made = "The driver is compiled with -O2, and the masks come from maskc_chacha8.h."
        return [*build_notes(self._build), made]

    def _locate(self, where: Where) -> Location:
        return self._image.locate(where)
