"""Memory by the byte: the image's sections, the arguments and the stack."""

from __future__ import annotations

from collections.abc import Callable

from maskc.logic.routing import mask, shift
from maskc.machine.firmware import Firmware
from maskc.machine.objections import EXECUTION, Objection, Undecided
from maskc.machine.symbolic.graph import Graph, Value
from maskc.machine.symbolic.memory import Held, Memory, MemoryRegion

_BYTE = mask(32, 0xFF)
_DOWN = [shift(32, 8 * n).then(_BYTE) for n in range(4)]
_UP = [_BYTE.then(shift(32, -8 * n)) for n in range(4)]
_NEAR = 1 << 12


class FirmwareMemory(Memory):
    """A word is kept whole until a part of it is written. Its bytes that are numbers stay so."""

    def __init__(self, graph: Graph, image: Firmware, unknown: Callable[[], Value]) -> None:
        super().__init__(0, 4)
        self.variables_read: dict[int, None] = {}
        """The addresses in the image's writable sections that were read before they were set."""
        self.unset: dict[int, str] = {}
        """The bytes of secret outputs that are not yet written, with their arguments' names."""
        self._graph = graph
        self._image = image
        self._unknown = unknown
        self._words: dict[int, Value] = {}
        self._bytes: dict[int, list[Value]] = {}

    def release(self, start: int, end: int) -> list[Held]:
        """What a function leaves on the stack stays there, for the next to overwrite."""
        return []

    def check(self, address: int, size: int, writes: bool) -> None:
        verb = "writes" if writes else "reads"
        if self._image.is_absent(address):
            message = (
                f"it {verb} {self._image.name_of(address)}, which the object file does not have"
            )
            raise Undecided(EXECUTION, message)
        for at in range(address, address + size) if self.unset else ():
            if (name := self.unset.pop(at, None)) is not None and not writes:
                message = f"it reads the output '{name}' before it has written it"
                raise Undecided(
                    EXECUTION, f"{message}: if that is an input too, set `input = true`"
                )
        if self._region_at(address, size):
            return
        for addresses, is_writable in self._image.sections:
            if address in addresses and address + size - 1 in addresses:
                if writes and not is_writable:
                    raise Objection(
                        EXECUTION, f"it writes to {self._image.name_of(address)}, which is constant"
                    )
                if is_writable and not writes and address & ~3 not in self._words:
                    self.variables_read[address] = None
                return
        for region in self._regions:
            if region.start - _NEAR < address < region.end + _NEAR:
                place = f"at offset {address - region.start} of {region.name}"
                size = region.end - region.start
                raise Objection(EXECUTION, f"it {verb} {place}, which has {size} bytes")
        raise Undecided(
            EXECUTION,
            f"it {verb} at {address:#x}, where there is no argument and nothing of the image",
        )

    def word(self, address: int) -> Value:
        """The aligned word that holds an address."""
        if (address := address & ~3) not in self._words:
            self._words[address] = self._initial(address)
        return self._words[address]

    def read(self, address: int, size: int) -> Value:
        if size == 4 and not address % 4:
            return self.word(address)
        return self._joined([self._byte(address + n) for n in range(size)])

    def write(self, address: int, size: int, value: Value) -> None:
        if size == 4 and not address % 4:
            self._words[address] = value
            self._bytes.pop(address, None)
            return
        for start in range(address & ~3, address + size, 4):
            self._bytes[start] = [
                self._graph.route(value, _DOWN[at - address])
                if 0 <= at - address < size
                else self._byte(at)
                for at in range(start, start + 4)
            ]
            self._words[start] = self._joined(self._bytes[start])

    def _byte(self, address: int) -> Value:
        if parts := self._bytes.get(address & ~3):
            return parts[address % 4]
        return self._graph.route(self.word(address), _DOWN[address % 4])

    def _joined(self, parts: list[Value]) -> Value:
        return self._graph.sum(map(self._graph.route, parts, _UP))

    def _region_at(self, address: int, size: int) -> MemoryRegion | None:
        return next((r for r in self._regions if r.start <= address <= r.end - size), None)

    def _initial(self, address: int) -> Value:
        if region := self._region_at(address, 1):
            value = region.read(address, 4) if region.read else self._unknown()
            assert not isinstance(value, str)
            return value
        data = (self._image.read(at, 1) or b"\0" for at in range(address, address + 4))
        return int.from_bytes(b"".join(data), "little")
