"""Run a function that takes its random words from a `maskc_rng`.

Its path may depend only on that source, and these runs cover it: words to spare, and just enough,
both at hand and from `refill`; from the first and the last time at each check, a refill that goes
wrong; slightly too few words at each check, and no `refill` at the last; no words and no `refill`
at all; a misaligned buffer; and a NULL `rng`. If it draws residues, one more run has them rejected.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial, reduce

from maskc.ir.shares import MAX_REQUEST_WORDS
from maskc.machine.calls.execution import REFILL, Call, Tick, Trace, blaming
from maskc.machine.calls.program import Program
from maskc.machine.calls.stream import RNG
from maskc.machine.objections import SAFETY, NotModelled, Objection
from maskc.machine.stored_build import CFunction
from maskc.machine.symbolic.core import ONES, Core
from maskc.machine.symbolic.graph import PortWord, Value
from maskc.machine.symbolic.merging import merged
from maskc.verify.modular.cutting import without_operations
from maskc.verify.safety.summaries import Summaries

_SPARE_BYTES = 1028
"""No multiple of a vector's size, since a buffer may end at any word."""
_ERRORS = 1, ONES, 0xFFFF_0000
"""Results of a `refill` that fails. They have both signs, and no bit is set in all of them."""


def trace_with_stream(
    program: Program, function: CFunction, watch: bool, tick: Tick, summaries: Summaries | None
) -> Trace:
    """With `watch`, transitions are recorded."""
    call = partial(_StreamCall, program, function, tick, summaries)
    trace = call({}, watch=watch).succeed(function.random_bytes + _SPARE_BYTES, 0)

    def again(worst_case: bool = False) -> _StreamCall:
        made = call(trace.outputs, worst_case, watch)
        made.add_to(trace)
        return made

    refilled = again(worst_case=True)
    if not function.random_bytes:
        refilled.pass_null_rng()
    trace.absorb(refilled.succeed(0, refill := REFILL | program.image.architecture.thumb_bit))

    if refilled.requests:
        unit = program.build.geometry.register.alignment
        trace.absorb(again().succeed(function.random_bytes, 0, offset=unit))
        if max(refilled.requests[1:], default=0) <= unit:  # or `run_short` has words to spare
            trace.absorb(again().succeed(0, refill, spare=_SPARE_BYTES))
        trace.absorb_failure(again().run_short(refilled.requests))
        misaligned = [(function.random_bytes + unit, offset) for offset in range(4, unit, 4)]
        for worst_case in (False, True):
            for at_hand, offset in ((0, 0), *misaligned):
                trace.absorb_failure(again(worst_case).run_without_refill(at_hand, offset))
            if program.build.build_id:  # the first release promised nothing of a NULL rng
                trace.absorb_failure(again(worst_case).run_without_rng())

    def retried() -> Trace:
        return call({}, watch=watch, retrying=True).succeed(0, refill)

    return without_operations(trace, program.build.options.shares, retried)


class _StreamCall(Call):
    def __init__(
        self,
        program: Program,
        function: CFunction,
        tick: Tick,
        summaries: Summaries | None,
        success: dict[PortWord, Value],
        worst_case: bool = False,
        watch: bool = False,
        retrying: bool = False,
    ) -> None:
        super().__init__(program, function, tick, success, worst_case, watch, retrying)
        self._unit = self._build.geometry.register.alignment
        self.requests: list[int] = []
        """The bytes that each call of `refill` has asked for."""
        if summaries:
            take = partial(summaries.take, self._core, self._stream)
            self._core.replace_call = partial(self._skip, take)

    def succeed(self, at_hand: int, refill: int, spare: int = 0, offset: int = 0) -> Trace:
        """Each refill gives `spare` bytes more than it is asked for.

        The words at hand lie `offset` bytes past a round address.
        """
        core, graph = self._core, self._graph
        latest: dict[int, tuple[Core, int, int]] = {}
        self._stream.open(core.memory, at_hand, refill, offset)
        with blaming(self._graph):
            address = self._run(core, self._entry())
            while address == REFILL:
                back, size = self._enter_refill()
                if not spare:
                    if core.caller not in latest and not self._retrying:
                        self._fail(core, back, size)
                    latest[core.caller] = core.fork(), back, size
                address = self._leave_refill(back, size + spare, refill)
            returned_at, outputs = graph.now, self._caller.outputs()
            if self._retrying:  # whose nodes have other numbers
                self._success = outputs
            for state in latest.values():
                self._fail(*state)
            graph.now = returned_at
            return self._trace(outputs, self._stream.close(core))

    def run_short(self, requests: list[int]) -> Trace:
        """Each check finds almost enough words. Code that accepts that reads beyond the buffer."""
        core = self._core
        refills = [core.code_pointer(REFILL)] * (len(requests) - 1) + [0]
        self._stream.open(core.memory, requests[0] - self._unit, refills[0])
        # Up to the last call of `refill`, the transitions are those of the run that succeeded.
        watched = core.transitions
        core.transitions = None if refills[0] else watched
        with blaming(self._graph):
            address = self._run(core, self._entry())
            for following, refill in zip(requests[1:], refills[1:], strict=True):
                if address == REFILL:
                    back, size = self._enter_refill()
                    core.transitions = None if refill else watched
                    address = self._leave_refill(back, size + following - self._unit, refill)
            self._caller.check_failure(core, self._success)
            if len(self.requests) < len(requests) - 1:
                raise Objection(SAFETY, "it fails, though refill gives the words that it asks for")
            self._stream.close(core)
        return self._recorded({})

    def run_without_refill(self, at_hand: int, misalignment: int) -> Trace:
        self._stream.open(self._core.memory, at_hand, 0, misalignment)
        trace = self._run_to_failure()
        self._stream.check_unmoved(self._core.memory)
        return trace

    def run_without_rng(self) -> Trace:
        self._caller.pass_null_rng()
        return self._run_to_failure()

    def _run_to_failure(self) -> Trace:
        with blaming(self._graph):
            self._run(self._core, self._entry())
            self._caller.check_failure(self._core, self._success)
        return self._recorded({})

    def _enter_refill(self) -> tuple[int, int]:
        """Check a call of `refill`. Gives the return address, and the bytes asked for."""
        core = self._core
        words = core.number(core.r[1], "the number of words that it asks for")
        if core.r[0] != RNG or core.sp % core.architecture.stack_alignment:
            raise Objection(SAFETY, "it calls refill with another maskc_rng or a misaligned stack")
        if not 0 < words <= min(self._build.max_request_words, MAX_REQUEST_WORDS):
            raise Objection(SAFETY, f"it asks refill for {words} words, beyond what it reports")
        back = core.return_address()
        self._caller.hand_to_refill(core)
        self._stream.close(core)
        self.requests.append(4 * words)
        return back, 4 * words

    def _leave_refill(self, back: int, size: int, refill: int) -> int:
        # `refill` returns 0 as an int, so the rest of a wider register is undefined.
        self._core.r[0] = self._core.architecture.ones ^ ONES
        self._stream.open(self._core.memory, size, refill)
        return self._run(self._core, back)

    def _fail(self, before: Core, back: int, size: int) -> None:
        """Run on from a `refill` that returns an error, a word too few, or a misaligned buffer."""
        try:
            self._fail_together(self._bad_refills(before, size), back)
        except (Objection, NotModelled):  # which may be due to merging alone
            for core in self._bad_refills(before, size):
                self._finish_failure(core, back)

    def _bad_refills(self, before: Core, size: int) -> Iterator[Core]:
        misaligned = ((0, size, offset) for offset in range(4, self._unit, 4))
        errors = ((status, size, 0) for status in _ERRORS)
        for status, given, offset in (*errors, (0, size - 4, 0), *misaligned):
            core = before.fork()
            core.r[0] = status
            self._stream.offer(core.memory, given, offset)
            yield core

    def _fail_together(self, cores: Iterable[Core], back: int) -> None:
        """All paths lead to the code that wipes the frame. That is long, so it runs only once."""
        arrived, wipes = defaultdict(list), self._program.image.failure_exits
        for core in cores:
            following = self._stream.following(core.memory)
            address = self._run(core, back, until=wipes)
            if address not in wipes or self._stream.following(core.memory) != following:
                raise Objection(SAFETY, "it fails in another way")
            self._stream.withdraw(core.memory)
            arrived[address].append(core)
        for address, together in arrived.items():
            self._finish_failure(reduce(merged, together), address)

    def _finish_failure(self, core: Core, address: int) -> None:
        following = self._stream.following(core.memory)
        if self._run(core, address) == REFILL:
            raise Objection(SAFETY, "it calls refill again after that has failed")
        self._caller.check_failure(core, self._success)
        if self._stream.following(core.memory) != following:
            raise Objection(SAFETY, "it moves `next` after refill has failed")
