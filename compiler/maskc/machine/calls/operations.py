"""Watch the subroutines that work on residues, and give each run its own symbols.

The operands in the frame become new leaves as it begins, and so do the results as it ends. The
nodes in between then stand alone, and can be compared with the operation's net.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from maskc.ir.modular import Operation, WorkArea
from maskc.logic.routing import NONE
from maskc.machine.calls.stream import is_stream_address
from maskc.machine.image import Image
from maskc.machine.objections import CALLER_SHIFT, MASKING, SAFETY, Objection, Undecided, Where
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import RANDOM, SHARE, Declassified, Plane, Symbol, Value
from maskc.machine.symbolic.memory import Held

_State = dict[int, Held]
"""Registers by their numbers, and memory by its addresses."""


@dataclass
class Use:
    """One run of an operation."""

    operation: Operation
    where: Where
    operands: list[list[Value]]
    """The shares of each plane as they were given. A public plane has one."""
    nodes: range = range(0)
    """All that it has made, from the leaves for its operands on."""
    outputs: list[Value] = field(default_factory=list)
    """What it has left as its results, in the order of the net's outputs."""
    zeros: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """For each flag that was tested, the bits that must have been zero for it to go on."""


def flags_of(is_zero: bool) -> list[bool | None]:
    """After a comparison with zero."""
    return [None, is_zero, None, None]


def check_revealed(core: Core, tested: Symbol) -> None:
    """The only symbol that a branch may test is a flag that has been revealed."""
    if not isinstance(core.graph.leaves.get(tested[0]), Declassified):
        core.number(tested, "a branch")


class OperationWatch:
    def __init__(self, build: StoredBuild, image: Image, core: Core, retrying: bool) -> None:
        """If `retrying`, each test of a flag finds it set, the first time that it is reached."""
        self.uses: list[Use] = []
        self._core, self._shares, self._retrying = core, build.options.shares, retrying
        # The names need no trust: each run is matched with the net of the operation that it claims.
        self._areas = {
            image.locals[symbol] & ~1: area
            for symbol, area in build.work_areas.items()
            if symbol in image.locals
        }
        self.stops = set(self._areas)
        """The addresses at which `reach` must be called."""
        self._open: WorkArea | None = None
        self._flags: set[int] = set()
        self._tested: set[int] = set()
        self._rejected: dict[int, tuple[int, _State]] = {}
        """For each branch that has just been taken: its flag, and the state at that time."""
        self._may_reveal = core.graph.may_reveal

    def reach(self, address: int) -> None:
        if not self._open:
            self._begin(self._areas[address])
        elif address in self._areas:
            raise Undecided(MASKING, "one operation on residues begins within another")
        else:
            self._end(self._open)
            self.stops.remove(address)

    def check_closed(self) -> None:
        if self._open:
            raise Undecided(MASKING, "an operation on residues does not return to its caller")

    def _begin(self, area: WorkArea) -> None:
        core, graph, operation = self._core, self._core.graph, area.operation
        planes = [
            self._places(area.secret, n, self._shares) for n in range(operation.secret_planes)
        ]
        planes += (self._places(area.public, n, 1) for n in range(operation.public_planes))
        operands = [[self._read(at, "operand") for at in plane] for plane in planes]
        start = len(graph.ops)
        for number, (places, values) in enumerate(zip(planes, operands, strict=True)):
            taint = SHARE if number < operation.secret_planes else graph.taint(values[0])
            for address in places:
                core.put(address, graph.leaf(None, taint))
        self.uses.append(Use(operation, graph.now, operands, range(start, start)))
        self.stops.add(core.return_address())
        self._open, core.decide, graph.may_reveal = area, self._decide, True

    def _end(self, area: WorkArea) -> None:
        core, graph, use = self._core, self._core.graph, self.uses[-1]
        first = use.operation.secret_planes
        numbers = range(use.operation.result_planes)
        planes = [self._places(area.secret, first + number, self._shares) for number in numbers]
        use.outputs = [self._read(at, "result") for plane in planes for at in plane]
        if self._rejected:
            raise Objection(SAFETY, "it goes on after a draw was rejected, with no new test")
        use.nodes = range(use.nodes.start, len(graph.ops))
        for number, places in enumerate(planes):
            for share, address in enumerate(places):
                core.put(address, graph.leaf(Plane(len(self.uses) - 1, number, share), SHARE))
        self._open, core.decide, graph.may_reveal = None, None, self._may_reveal

    def _places(self, offset: int, plane: int, shares: int) -> list[int]:
        size = self._core.graph.bits // 8
        return [self._core.sp + offset + size * (plane * shares + n) for n in range(shares)]

    def _read(self, address: int, role: str) -> Value:
        core = self._core
        is_in_frame = address < core.memory.stack_top
        if not is_in_frame or (value := core.value_at(address)) is None:
            raise Objection(SAFETY, f"a {role} of this operation on residues is not set")
        return value

    def _decide(self, tested: Symbol) -> list[bool | None]:
        graph = self._core.graph
        check_revealed(self._core, tested)
        self._flags.add(tested[0])
        branch = graph.now % (1 << CALLER_SHIFT)
        if self._retrying and branch not in self._tested:
            self._tested.add(branch)
            self._rejected[branch] = tested[0], self._state()
            return flags_of(is_zero=False)
        if branch in self._rejected:
            self._check_retry(tested[0], *self._rejected.pop(branch))
        self.uses[-1].zeros[tested[0]].update(bit for bit in tested[1].sources if bit != NONE)
        return flags_of(is_zero=True)

    def _state(self) -> _State:
        """Without what every attempt may change: random words, their address and their flag."""
        core, graph = self._core, self._core.graph

        def may_change(value: Held) -> bool:
            is_flag = isinstance(value, tuple) and value[0] in self._flags
            return is_flag or graph.taint(value) == RANDOM or is_stream_address(value)

        held = *enumerate((*core.r, *core.d)), *core.memory.cells.items()
        return {place: value for place, value in held if not may_change(value)}

    def _sources(self, flag: int) -> set[int]:
        graph = self._core.graph
        shown = graph.leaves[flag]
        assert isinstance(shown, Declassified)
        return set(graph.cone([shown.share[0]]))

    def _check_retry(self, flag: int, rejected: int, before: _State) -> None:
        """If an attempt changes nothing, one retry stands for any number of them."""
        if not self._sources(flag).isdisjoint(self._sources(rejected)):
            raise Objection(SAFETY, "it tries again with the random words that it has rejected")
        if self._state() != before:
            message = "a second attempt to draw a residue differs from the first, as by a count"
            raise Undecided(SAFETY, message)
