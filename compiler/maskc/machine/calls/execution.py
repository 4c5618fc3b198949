"""Run a function on symbols. Pointers and counts are numbers, so one path is followed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from maskc.machine.calls.caller import RETURN, Caller
from maskc.machine.calls.operations import OperationWatch, Use
from maskc.machine.calls.port_caller import PortCaller
from maskc.machine.calls.program import Program
from maskc.machine.calls.stream import Stream
from maskc.machine.image import check_second_name
from maskc.machine.objections import MASKING, SAFETY, NotModelled, Objection, Undecided, Where
from maskc.machine.stored_build import CFunction, PortFunction
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import Graph, PortWord, Value
from maskc.machine.symbolic.patterns import Instance
from maskc.machine.symbolic.transitions import Change, Probe, StorageUse, SuspectedLeak, Terms

Tick = Callable[[int], None]
"""A callback for progress, which is told how many more instructions have run."""
REFILL = RETURN + 16
_TICK = 1 << 14
"""Instructions between two reports of progress."""


@dataclass
class Trace:
    """What one call computes, and what `Core` and `Transitions` have recorded of it."""

    graph: Graph
    outputs: dict[PortWord, Value] = field(default_factory=dict)
    written_at: Where = 0
    half_pairs: dict[tuple[int, int], Where] = field(default_factory=dict)
    escaped_at: Where | None = None
    transitions: dict[Change, Where] = field(default_factory=dict)
    gadgets: list[Instance] = field(default_factory=list)
    suspects: dict[Probe, SuspectedLeak] = field(default_factory=dict)
    frame_randoms: list[int] = field(default_factory=list)
    output_overwrites: dict[tuple[int, Terms], Where] = field(default_factory=dict)
    storage_use: StorageUse = field(default_factory=StorageUse)
    earlier: dict[Change, Where] = field(default_factory=dict)
    operations: list[Use] = field(default_factory=list)

    def _computation(self) -> tuple[object, ...]:
        graph = self.graph
        gadgets = [(each.pattern, each.operands, each.results) for each in self.gadgets]
        uses = [(use.operation, use.operands, use.outputs, use.zeros) for use in self.operations]
        return (
            graph.ops,
            graph.operands,
            graph.leaves,
            gadgets,
            self.frame_randoms,
            self.outputs,
            uses,
        )

    def absorb(self, second: Trace) -> None:
        """Check that a second run has computed the same values, and add what only it recorded."""
        if self._computation() != second._computation():
            message = (
                "its values differ after a refill, with words to spare, with a NULL rng, "
                "or if an output is an input's object"
            )
            raise Objection(SAFETY, message, self._first_difference(second) or second.written_at)
        self._add_records(second)

    def absorb_failure(self, failed: Trace) -> None:
        """The same for a run that ends early, and so computes only the first of the values."""
        if where := self._first_difference(failed):
            raise Objection(SAFETY, "it computes other values if it lacks random words", where)
        self._add_records(failed)

    def _first_difference(self, second: Trace) -> Where | None:
        """The instruction that made the first node of `second` that is not the same here."""
        ours, theirs = self.graph, second.graph
        for node, made in enumerate(zip(theirs.ops, theirs.operands, strict=True)):
            if node == len(ours.ops) or made != (ours.ops[node], ours.operands[node]):
                return theirs.made_at[node]
        others = (node for node, leaf in theirs.leaves.items() if leaf != ours.leaves[node])
        return next((theirs.made_at[node] for node in others), None)

    def _add_records(self, second: Trace) -> None:
        if second.transitions is not self.transitions:
            self.transitions = second.transitions | self.transitions
            self.earlier = second.earlier | self.earlier
        self.suspects = second.suspects | self.suspects
        self.output_overwrites = second.output_overwrites | self.output_overwrites
        self.storage_use.add(second.storage_use)
        self.half_pairs = second.half_pairs | self.half_pairs
        self.escaped_at = self.escaped_at or second.escaped_at
        self.graph.crossing = self.graph.crossing or second.graph.crossing
        second.graph.discard()
        second.gadgets.clear()
        second.frame_randoms.clear()

    def has_records(self) -> bool:
        """Whether there is anything that `absorb` would add to another run's trace."""
        meetings = self.transitions or self.suspects or self.output_overwrites or self.half_pairs
        return bool(meetings or self.escaped_at or self.graph.crossing)

    def check_nothing_escaped(self) -> None:
        if self.escaped_at:
            message = "it takes a secret into the flags or out of a vector, which no gadget does"
            raise Objection(MASKING, message, self.escaped_at)

    def discard(self) -> None:
        self.graph.discard()
        self.transitions.clear()
        self.earlier.clear()


class Call:
    """One run of a function. Subclasses play its random source."""

    def __init__(
        self,
        program: Program,
        function: CFunction,
        tick: Tick,
        success: dict[PortWord, Value],
        worst_case: bool = False,
        watch: bool = False,
        retrying: bool = False,
    ) -> None:
        """`success` has the first run's outputs. Runs number their nodes alike, so they compare.

        If `retrying`, random residues are rejected once in each way, and more words are drawn.
        """
        self._retrying = retrying
        self._success = success
        self._program = program
        self._build = program.build
        self._function = function
        self._tick = tick
        self._left = 4 * function.instructions + 1_000_000
        self._caller = (
            PortCaller(self._build, program.image, function, worst_case, watch)
            if isinstance(function, PortFunction)
            else Caller(self._build, program.image, function, worst_case, watch)
        )
        self._core, self._graph = self._caller.core, self._caller.graph
        alignment = self._build.geometry.register.alignment
        self._stream = Stream(self._graph, alignment, self._core.architecture.pointer_bytes)
        self._operations = OperationWatch(self._build, program.image, self._core, retrying)
        self._operations.stops.update((RETURN, REFILL))

    def pass_null_rng(self) -> None:
        """Unless the build is of the first release, which promised nothing of that."""
        if self._build.build_id:
            self._caller.pass_null_rng()

    def add_to(self, first: Trace) -> None:
        """Record transitions with those of an earlier run, which has nearly all of them.

        A new one is located only by its own instruction, which spares noting all writers again.
        """
        if watched := self._core.transitions:
            watched.seen, watched.earlier = first.transitions, None

    def _trace(self, outputs: dict[PortWord, Value], random_bytes: int) -> Trace:
        """The trace of the call, once it has returned."""
        self._operations.check_closed()
        if random_bytes != (reported := self._function.random_bytes) and not self._retrying:
            raise Objection(SAFETY, f"it takes {random_bytes} random bytes, and reports {reported}")
        return self._recorded(outputs)

    def _recorded(self, outputs: dict[PortWord, Value]) -> Trace:
        core, graph = self._core, self._graph
        trace = Trace(graph, outputs, graph.now, core.half_pairs, graph.escaped_at)
        trace.gadgets, trace.frame_randoms = core.gadgets, core.frame_randoms
        trace.operations = self._operations.uses
        if watched := core.transitions:
            trace.transitions, trace.suspects = watched.seen, watched.suspects
            trace.output_overwrites = watched.output_overwrites
            trace.storage_use, trace.earlier = watched.storage_use, watched.earlier or {}
            watched.forget_writers()
        return trace

    def _skip(self, skipper: Callable[[int], int], entry: int) -> int | None:
        """Offer a call to `skipper`, which gives how many instructions it has replaced, or 0."""
        back = self._core.return_address()
        if not (instructions := skipper(entry)):
            return None
        self._tick(instructions)
        if self._core.transitions:
            self._core.transitions.overwritten = {}
        return back

    def _entry(self) -> int:
        symbol = f"{self._build.name}_{self._function.name}"
        entry = self._program.image.symbols.get(symbol)
        thumb_bit = self._core.architecture.thumb_bit
        if entry is None or entry & 1 != thumb_bit:
            kind = "Thumb function" if thumb_bit else "function"
            raise Objection(SAFETY, f"the assembly has no global {kind} {symbol}")
        check_second_name(self._build, self._program.image, symbol)
        return entry - thumb_bit

    def _run(self, core: Core, address: int, until: Iterable[int] = ()) -> int:
        """Execute up to `RETURN` or `REFILL`, or on a fork also up to `until`. Gives which."""
        graph, steps, decode = self._graph, self._program.steps, self._program.decode
        ends = {RETURN, REFILL, *until}
        stops = self._operations.stops if core is self._core else ends
        while self._left > 0:
            for count in range(_TICK):
                if address in stops:
                    if address in ends:
                        self._left -= count
                        self._tick(count)
                        return address
                    self._operations.reach(address)
                graph.now = address | core.caller
                step, size = steps.get(address) or decode(address)
                address = step(core) or address + size
            self._left -= _TICK
            self._tick(_TICK)
        raise Undecided(SAFETY, "it runs far longer than its report says, and may never return")


@contextmanager
def blaming(graph: Graph, check: str = SAFETY) -> Iterator[None]:
    """Blame the current instruction for any objection that names none.

    An instruction with no model leaves `check` unfinished.
    """
    try:
        yield
    except NotModelled:
        raise Undecided(check, "this instruction has no model here", graph.now) from None
    except Objection as objection:
        if graph.now and not objection.places:
            objection.places = (graph.now,)
        raise
