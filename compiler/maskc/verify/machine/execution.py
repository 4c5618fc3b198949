"""Run a function on symbols.

Pointers and counts are numbers, so a path is followed and not explored. It may depend only on the
random source, and these runs cover that: just enough words at hand; a refill at every check; from
the first and the last time at each check, a refill that goes wrong; slightly too few words at each
check, and no `refill` at the last; and a misaligned buffer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from maskc.ir.shares import MAX_REQUEST_WORDS
from maskc.verify.machine import neon, operands, thumb
from maskc.verify.machine.caller import RETURN, Caller
from maskc.verify.machine.core import LR, ONES, Change, Core, Doubt, Exposure, Probe, Step, Terms
from maskc.verify.machine.findings import SAFETY, Objection, Undecided, Where
from maskc.verify.machine.folder import Routine, Subject
from maskc.verify.machine.graph import Graph, PortWord, Symbol, Value
from maskc.verify.machine.image import Image
from maskc.verify.machine.operands import NotModelled
from maskc.verify.machine.stream import RNG, Stream
from maskc.verify.machine.templates import Instance

_REFILL = RETURN + 16
_TICK = 1 << 14
"""Instructions between two reports of progress."""


@dataclass
class Trace:
    """What one call computes."""

    graph: Graph
    outputs: dict[PortWord, Value]
    written_at: Where
    beside: dict[tuple[int, int], Where]
    escaped_at: Where | None
    transitions: dict[Change, Where]
    gadgets: list[Instance] = field(default_factory=list)
    doubts: dict[Probe, Doubt] = field(default_factory=dict)
    """Both of subroutines that were skipped."""
    lent: list[Symbol] = field(default_factory=list)
    over_earlier: dict[tuple[int, Terms], Where] = field(default_factory=dict)
    exposure: Exposure = field(default_factory=Exposure)


Shortcut = Callable[[Core, Stream, int], int]
"""May do the call of a subroutine, and then gives the number of its instructions."""


class Program:
    """An image whose instructions are decoded when they are first reached."""

    def __init__(self, subject: Subject, image: Image) -> None:
        self.subject = subject
        self.image = image
        self.steps: dict[int, tuple[Step, int]] = {}
        self.mnemonics: dict[int, str] = {}

    def decode(self, address: int) -> tuple[Step, int]:
        if (decoded := self.image.decode(address)) is None:
            raise Objection(SAFETY, "execution reaches something that is no instruction")
        size, mnemonic, text = decoded
        name, _, datatype = mnemonic.partition(".")
        if name[0] == "v" and self.subject.geometry.register.vector:
            bits = self.subject.geometry.register_bits
            step = neon.decode(name, datatype, operands.split(text), bits)
        else:
            step = thumb.decode(name, operands.split(text), address, size)
        self.steps[address], self.mnemonics[address] = (step, size), name
        return step, size

    def trace(
        self, routine: Routine, watch: bool, tick: Callable[[int], None], shortcut: Shortcut | None
    ) -> Trace:
        """With `watch`, transitions are recorded. `tick` is told of instructions that have run."""
        trace = _Call(self, routine, tick, shortcut, {}, watch=watch).succeed(
            routine.random_bytes, 0
        )
        again = partial(_Call, self, routine, tick, shortcut, trace.outputs)
        if requests := self._compare_refilled(trace, again(awkward=True, watch=watch)):
            again().run_short(requests)
            for offset in range(4, self.subject.geometry.register.alignment, 4):
                again().run_misaligned(offset)
        return trace

    def _compare_refilled(self, first: Trace, call: _Call) -> list[int]:
        """Adds what only this run shows to the first, and gives its requests."""
        second = call.succeed(0, _REFILL | 1)
        ours, theirs = (
            (
                t.graph.ops,
                t.graph.operands,
                t.graph.leaves,
                [(g.template, g.operands, g.results) for g in t.gadgets],
                t.lent,
            )
            for t in (first, second)
        )
        if ours != theirs or first.outputs != second.outputs:
            nodes = zip(first.graph.operands, second.graph.operands, strict=False)
            node = next((n for n, (a, b) in enumerate(nodes) if a != b), None)
            where = second.written_at if node is None else second.graph.made_at[node]
            message = "its values differ after a refill, or if an output is an input's object"
            raise Objection(SAFETY, message, where)
        first.transitions = second.transitions | first.transitions
        first.doubts = second.doubts | first.doubts
        first.over_earlier = second.over_earlier | first.over_earlier
        first.exposure.add(second.exposure)
        first.beside = second.beside | first.beside
        first.escaped_at = first.escaped_at or second.escaped_at
        first.graph.crossing = first.graph.crossing or second.graph.crossing
        second.graph.discard()
        return call.requests


class _Call:
    def __init__(
        self,
        program: Program,
        routine: Routine,
        tick: Callable[[int], None],
        shortcut: Shortcut | None,
        success: dict[PortWord, Value],
        awkward: bool = False,
        watch: bool = False,
    ) -> None:
        """`success` has the outputs of the first run, whose nodes every run numbers alike."""
        self._success = success
        self._program = program
        self._subject = program.subject
        self._routine = routine
        self._tick = tick
        self._left = 4 * routine.cycles + 1_000_000
        self._caller = Caller(self._subject, program.image, routine, awkward, watch)
        self._core, self._graph = self._caller.core, self._caller.graph
        self._unit = self._subject.geometry.register.alignment
        self._stream = Stream(self._graph, self._unit)
        self.requests: list[int] = []
        """In bytes."""
        self._core.shortcut = partial(self._skip, shortcut) if shortcut else None

    def succeed(self, at_hand: int, refill: int) -> Trace:
        core, graph = self._core, self._graph
        latest: dict[int, tuple[Core, int, int]] = {}
        self._stream.open(core.memory, at_hand, refill)
        with self._blaming():
            address = self._run(core, self._entry())
            while address == _REFILL:
                back, size = self._enter_refill()
                if core.caller not in latest:
                    self._fail(core, back, size)
                latest[core.caller] = core.fork(), back, size
                address = self._leave_refill(back, size, refill)
            returned_at = graph.now
            for state in latest.values():
                self._fail(*state)
            graph.now = returned_at
            outputs = self._caller.outputs()
            if (used := self._stream.close(core)) != (reported := self._routine.random_bytes):
                raise Objection(SAFETY, f"it takes {used} random bytes, and reports {reported}")
        trace = Trace(graph, outputs, graph.now, core.beside, core.escaped_at, {}, core.gadgets)
        trace.lent = core.lent
        if watched := core.transitions:
            trace.transitions, trace.doubts = watched.seen, watched.doubts
            trace.over_earlier, trace.exposure = watched.over_earlier, watched.exposure
        return trace

    def run_short(self, requests: list[int]) -> None:
        """Each check finds almost enough. One that is content with that reads too far."""
        core, refills = self._core, [_REFILL | 1] * (len(requests) - 1) + [0]
        self._stream.open(core.memory, requests[0] - self._unit, refills[0])
        with self._blaming():
            address = self._run(core, self._entry())
            for following, refill in zip(requests[1:], refills[1:], strict=True):
                if address == _REFILL:
                    back, size = self._enter_refill()
                    address = self._leave_refill(back, size + following - self._unit, refill)
            self._caller.check_failure(core, self._success)
            self._stream.close(core)
        self._graph.discard()

    def run_misaligned(self, offset: int) -> None:
        self._stream.open(self._core.memory, self._routine.random_bytes + self._unit, 0, offset)
        with self._blaming():
            self._run(self._core, self._entry())
            self._caller.check_failure(self._core, self._success)

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        """The instruction in hand, for whatever goes wrong."""
        try:
            yield
        except NotModelled:
            raise Undecided(SAFETY, "this instruction has no model here", self._graph.now) from None
        except Objection as objection:
            objection.places = objection.places or (self._graph.now,) * bool(self._graph.now)
            raise

    def _skip(self, shortcut: Shortcut, entry: int) -> int | None:
        back = self._core.number(self._core.r[LR], "the return address") - 1
        if instructions := shortcut(self._core, self._stream, entry):
            self._tick(instructions)
        return back if instructions else None

    def _entry(self) -> int:
        symbol = f"{self._subject.name}_{self._routine.name}"
        if not (entry := self._program.image.symbols.get(symbol, 0)) & 1:
            raise Objection(SAFETY, f"the assembly has no global Thumb function {symbol}")
        return entry - 1

    def _run(self, core: Core, address: int) -> int:
        """Until it returns or calls `refill`."""
        graph, steps, decode = self._graph, self._program.steps, self._program.decode
        while self._left > 0:
            for count in range(_TICK):
                if address in (RETURN, _REFILL):
                    self._left -= count
                    self._tick(count)
                    return address
                graph.now = address | core.caller
                step, size = steps.get(address) or decode(address)
                address = step(core) or address + size
            self._left -= _TICK
            self._tick(_TICK)
        raise Undecided(SAFETY, "it runs far longer than its report says, and may never return")

    def _enter_refill(self) -> tuple[int, int]:
        """Where to return to, and the bytes asked for."""
        core = self._core
        words = core.number(core.r[1], "the number of words that it asks for")
        if core.r[0] != RNG or core.sp % 8:
            raise Objection(SAFETY, "it calls refill with another maskc_rng or a misaligned stack")
        if not 0 < words <= min(self._subject.max_request_words, MAX_REQUEST_WORDS):
            raise Objection(SAFETY, f"it asks refill for {words} words, beyond what it reports")
        back = core.number(core.r[LR], "the return address") - 1
        self._caller.lend_registers(core)
        self._stream.close(core)
        self.requests.append(4 * words)
        return back, 4 * words

    def _leave_refill(self, back: int, size: int, refill: int) -> int:
        self._core.r[0] = 0
        self._stream.open(self._core.memory, size, refill)
        return self._run(self._core, back)

    def _fail(self, before: Core, back: int, size: int) -> None:
        """`refill` returns an error, or gives a word too few, or a misaligned buffer."""
        misaligned = ((0, size, offset) for offset in range(4, self._unit, 4))
        for status, given, offset in ((1, size, 0), (ONES, size, 0), (0, size - 4, 0), *misaligned):
            core = before.fork()
            core.r[0] = status
            following = self._stream.offer(core.memory, given, offset)
            if self._run(core, back) == _REFILL:
                raise Objection(SAFETY, "it calls refill again after that has failed")
            self._caller.check_failure(core, self._success)
            if core.memory.peek(RNG, 4) != following:
                raise Objection(SAFETY, "it moves `next` after refill has failed")
