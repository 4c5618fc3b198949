"""The caller of a function under test: what it passes, and what it may expect of the call."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from maskc.hardware.registers import Register
from maskc.machine.architectures import LR, SP
from maskc.machine.calls.stream import RNG
from maskc.machine.image import Image
from maskc.machine.objections import MASKING, SAFETY, Objection
from maskc.machine.stored_build import CFunction, StoredBuild
from maskc.machine.symbolic.core import ONES, Core, describe
from maskc.machine.symbolic.graph import SHARE, Graph, PortWord, Value
from maskc.machine.symbolic.memory import EarlierShare, Held, Memory, MemoryRegion
from maskc.machine.symbolic.transitions import Transitions

RETURN = 0x0700_0000
_CODE, PORTS, _STACK_TOP = 0x0800_0000, 0x1000_0000, 0x7000_0000
_GAP = 0x1_0000


def constants(image: Image) -> MemoryRegion:
    def read(address: int, size: int) -> Held:
        if len(data := image.read(address, size)) < size:
            raise Objection(SAFETY, "it reads outside the build's constants")
        return int.from_bytes(data, "little")

    return MemoryRegion(_CODE, PORTS, "constants", read=read)


class Caller:
    _core_type = Core

    def __init__(
        self, build: StoredBuild, image: Image, function: CFunction, worst_case: bool, watch: bool
    ) -> None:
        """The worst case has outputs in place of inputs, a barely aligned stack, and veneers."""
        self._build = build
        self._function = function
        self._architecture = image.architecture
        self._top = _STACK_TOP - image.architecture.stack_alignment if worst_case else _STACK_TOP
        self.graph, memory = self._new_memory()
        memory.map(constants(image))
        transitions = Transitions(self.graph, build.storage) if watch else None
        if transitions and build.options.shares == 2:
            transitions.earlier = {}
        self.core = self._core_type(self.graph, memory, transitions, image.architecture)
        self.core.has_veneers = worst_case and bool(build.build_id)
        self.core.reserved = build.reserved
        self._objects: dict[tuple[str, bool], int] = {}
        """The address of each port's object, by the port and whether it is an output."""
        self._rng = RNG
        self._lay_out_ports(in_place=worst_case or function.is_refresh)
        self._pass_arguments()
        self._entry = self.core.fork()

    def _new_memory(self) -> tuple[Graph, Memory]:
        geometry = self._build.geometry
        graph = Graph(*geometry.register, geometry.bytewise)
        graph.may_reveal, graph.adds = self._build.circuit.reveals, geometry.register == Register()
        return graph, Memory(self._top, min(geometry.register.bytes, 8))

    def _lay_out_ports(self, in_place: bool) -> None:
        function = self._function
        address = PORTS
        for ports, output in ((function.outputs, True), (function.inputs, False)):
            for port in ports:
                if in_place and (port, True) in self._objects:
                    self._objects[port, output] = self._objects[port, True]
                    continue
                self._objects[port, output] = address
                end = address + self._build.object_bytes(port)
                name = f"the {'output' if output else 'input'} '{port}'"
                self.core.memory.map(MemoryRegion(address, end, name, output))
                address = end + _GAP
        for port in function.outputs:
            is_input_too = in_place and port in function.inputs
            if self._build.circuit.ports[port].secret and not is_input_too:
                for word, at in self._words(port, True):
                    cells = range(at, at + self.graph.bits // 8, 4)
                    self.core.memory.cells.update(dict.fromkeys(cells, EarlierShare(word.share)))
        for port in function.inputs:
            taint = SHARE if self._build.circuit.ports[port].secret else 0
            for word, at in self._words(port, False):
                self.core.put(at, self.graph.leaf(word, taint))

    def _words(self, port: str, output: bool) -> Iterator[tuple[PortWord, int]]:
        build = self._build
        registers = self._build.registers(port)
        for index in range(build.passes * build.words(port) * registers):
            address = self._objects[port, output] + index * build.geometry.register.bytes
            yield PortWord(port, *divmod(index, registers)), address

    def pass_as_both(self, first: str, second: str) -> None:
        """Pass the object of the input `first` for the input `second` too."""
        self._objects[second, False] = self._objects[first, False]
        self._pass_arguments()
        self._entry = self.core.fork()

    def pass_null_rng(self) -> None:
        self._rng = 0
        self._pass_arguments()
        self._entry = self.core.fork()

    def _arguments(self) -> list[int]:
        function = self._function
        arguments = [self._objects[port, True] for port in function.outputs]
        if not function.is_refresh:
            arguments += [self._objects[port, False] for port in function.inputs]
        return [*arguments, self._rng]

    def _pass_arguments(self) -> None:
        core, arguments = self.core, self._arguments()
        count, size = self._architecture.arguments, self._architecture.pointer_bytes
        passed, stacked = arguments[:count], arguments[count:]
        core.r[: len(passed)] = passed
        for number, argument in enumerate(stacked):
            core.memory.poke(self._top + size * number, size, argument)
        core.memory.map(
            MemoryRegion(self._top, self._top + size * len(stacked), "the caller's stack")
        )
        core.set(SP, self._top)
        core.set(LR, core.code_pointer(RETURN))

    def hand_to_refill(self, core: Core) -> None:
        """`refill` may see all registers, and change those that a callee need not preserve."""
        self._check_registers(core, "it calls refill with")
        platform = self._architecture.platform_register
        if self._build.build_id and core.r[platform] != self._entry.r[platform]:
            name = self._architecture.names[platform]
            raise Objection(SAFETY, f"it calls refill with another {name} than its caller's")
        for file, names, kept in self._files(core):
            for number, name in enumerate(names):
                if number not in kept:
                    file[number] = f"what refill has left in {name}"
        core.flags = "the flags that refill has left"

    def _files(self, core: Core) -> list[tuple[list[Held], Sequence[str], Sequence[int]]]:
        """Each register file, with the names of its registers and those that a callee keeps."""
        known = self._architecture
        general = core.r, known.names, (*known.callee_saved, SP)
        return [general, (core.d, known.halves, known.callee_saved_halves)]

    def outputs(self) -> dict[PortWord, Value]:
        """Check the return of a call that had enough random words, and give its outputs."""
        self._check_return(self.core)
        if self.core.r[0] != 0:
            raise Objection(SAFETY, "it fails, though it has the random bytes that it reports")
        return self._written(self.core)

    def _written(self, core: Core) -> dict[PortWord, Value]:
        values = {}
        for word, address in (
            w for port in self._function.outputs for w in self._words(port, True)
        ):
            if (value := core.value_at(address)) is None:
                message = f"it returns without having set word {word.word} of '{word.port}'"
                raise Objection(SAFETY, message)
            values[word] = value
        return values

    def check_failure(self, core: Core, success: dict[PortWord, Value]) -> None:
        """Check the return of a call that lacked random words. `success` is from a good call."""
        self._check_return(core)
        if not core.number(core.r[0], "the result") & ONES:
            raise Objection(SAFETY, "it returns 0 though it did not get its random words")
        if self._function.is_refresh:
            self._check_value_kept(self._written(core), success)
            return
        for port in self._function.outputs:
            if not self._is_zeroed(core, port):
                raise Objection(SAFETY, f"without random words, it does not zero '{port}'")

    def _is_zeroed(self, core: Core, port: str) -> bool:
        start = self._objects[port, True]
        addresses = range(start, start + self._build.object_bytes(port), 4)
        return all(core.memory.cells.get(address) == 0 for address in addresses)

    def _check_value_kept(
        self, left: dict[PortWord, Value], success: dict[PortWord, Value]
    ) -> None:
        """A refresh that fails must leave each word as it was, or as it would have become."""
        before = self._written(self._entry)
        for (port, _), group in groupby(left, lambda word: word[:2]):
            shares = list(group)
            if not any(all(left[s] == state[s] for s in shares) for state in (before, success)):
                raise Objection(SAFETY, f"without random words, it changes the value of '{port}'")

    def _check_registers(self, core: Core, what: str) -> None:
        for file, names, _ in self._files(core):
            for name, held in zip(names, file, strict=True):
                if taint := self.graph.taint(held):
                    raise Objection(SAFETY, f"{what} {describe(taint)} in {name}")
        if self.graph.taint(core.flags) or self.graph.taint(core.carry):
            raise Objection(MASKING, f"{what} flags that depend on a share")
        if core.transitions is None:
            return
        for (storage, _), terms in core.transitions.latches.items():
            if taint := max(map(self.graph.taint, terms)):
                core.transitions.storage_use.left_dirty.add(storage)
                if storage in self._build.left_clean:
                    raise Objection(SAFETY, f"{what} {describe(taint)} in the {storage}")

    def _check_return(self, core: Core) -> None:
        entry, known = self._entry, self._architecture
        lost = [known.names[n] for n in known.callee_saved if core.r[n] != entry.r[n]]
        lost += [known.halves[n] for n in known.callee_saved_halves if core.d[n] != entry.d[n]]
        if core.sp != self._top:
            lost.append("sp")
        if lost:
            raise Objection(SAFETY, f"it does not give {', '.join(lost)} back to its caller")
        self._check_registers(core, "it returns with")
        if (used := self._top - core.lowest_sp) > (reported := self._function.stack_bytes):
            raise Objection(SAFETY, f"it takes {used} bytes of stack, and reports {reported}")
