"""The caller of a function that takes a port from or to bytes, or wipes it."""

from __future__ import annotations

from dataclasses import replace

from maskc.machine.calls.caller import PORTS, Caller
from maskc.machine.calls.program import SingleRunCore
from maskc.machine.image import Image
from maskc.machine.objections import SAFETY, Objection
from maskc.machine.stored_build import (
    DECODE,
    ENCODE,
    FROM_SHARES,
    TO_SHARES,
    WIPE,
    PortFunction,
    StoredBuild,
)
from maskc.machine.symbolic.byte_memory import ByteMemory
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import SHARE, Graph, PortWord, Value
from maskc.machine.symbolic.memory import Memory, MemoryRegion

_STRING = 0x4000_0000


class PortCaller(Caller):
    """Its outputs are the bytes of the object that the function writes, by their offsets."""

    _core_type = SingleRunCore

    def __init__(
        self,
        build: StoredBuild,
        image: Image,
        function: PortFunction,
        worst_case: bool,
        watch: bool,
    ) -> None:
        port, kind = function.port, function.kind
        strings = build.options.shares if kind in (FROM_SHARES, TO_SHARES) else 1
        size = strings * build.options.blocks * build.circuit.ports[port].bytes
        start = _STRING + function.misalignment
        objects = [
            MemoryRegion(PORTS, PORTS + build.object_bytes(port), f"the port '{port}'"),
            MemoryRegion(start, start + size, "the byte string"),
        ]
        written, self._read = objects[::-1] if kind in (DECODE, TO_SHARES) else objects
        self._region = written._replace(writable=True)
        self._port_function = function
        super().__init__(build, image, replace(function, outputs=(port,)), worst_case, watch)
        # The others handle the plain value, so it matters only what they leave in latches.
        if self.core.transitions and kind not in (FROM_SHARES, TO_SHARES):
            self.core.transitions.recorded = frozenset()

    def _new_memory(self) -> tuple[Graph, Memory]:
        """Values have no lanes here, since a word of a string is all of one share."""
        bits, port = self._port_function.word_bits, self._port_function.port
        memory = ByteMemory(graph := Graph(bits, bits), self._top)
        memory.add_output(self._region)
        if self._port_function.kind != WIPE:
            memory.add_input(self._read, SHARE if self._build.circuit.ports[port].secret else 0)
        return graph, memory

    def _lay_out_ports(self, in_place: bool) -> None:
        pass

    def _arguments(self) -> list[int]:
        if self._port_function.kind == WIPE:
            return [self._region.start]
        rng = [self._rng] if self._function.random_bytes else []
        return [self._region.start, self._read.start, *rng]

    def outputs(self) -> dict[PortWord, Value]:
        if self._port_function.kind == ENCODE:
            return super().outputs()
        self._check_return(self.core)
        return self._written(self.core)

    def _written(self, core: Core) -> dict[PortWord, Value]:
        build, (port, kind) = self._build, (self._port_function.port, self._port_function.kind)
        size = self._region.end - self._region.start
        if kind in (ENCODE, FROM_SHARES):  # they may leave the padding as it is
            registers = build.passes * build.words(port) * build.registers(port)
            size = registers * build.geometry.register.bytes
        values = {}
        for offset in range(size):
            held = core.memory.peek(self._region.start + offset, 1)
            if isinstance(held, str):
                message = f"it returns without having set byte {offset} of {self._region.name}"
                raise Objection(SAFETY, message)
            values[PortWord(port, offset)] = held
        return values

    def _is_zeroed(self, core: Core, port: str) -> bool:
        start, end = self._region.start, self._region.end
        words = (core.memory.peek(at, min(4, end - at)) for at in range(start, end, 4))
        return all(word == 0 for word in words)
