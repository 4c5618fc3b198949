"""Run a function that reads a hardware generator.

It runs twice, the second time with its outputs in place of its inputs and a NULL `rng`. The
generator is also made to fail: in the first run at its first word, and in the second the first two
times that each call for a word is reached.
"""

from __future__ import annotations

from collections import Counter
from functools import partial

from maskc.machine.calls.execution import Call, Tick, Trace, blaming
from maskc.machine.calls.peripheral import DrawRoutine, Peripheral
from maskc.machine.objections import CALLER_SHIFT
from maskc.machine.stored_build import CFunction
from maskc.machine.symbolic.graph import PortWord, Value
from maskc.verify.modular.cutting import without_operations
from maskc.verify.safety.summaries import Summaries

_FAILURES_AT_A_CALL = 2


def trace_with_generator(
    draw: DrawRoutine, function: CFunction, watch: bool, tick: Tick, summaries: Summaries | None
) -> Trace:
    """With `watch`, transitions are recorded."""
    # A refresh has to be seen failing within its gadgets, since it must keep the port's value.
    skipping = None if function.is_refresh else summaries

    def run(success: dict[PortWord, Value], worst_case: bool, retrying: bool = False) -> Trace:
        call = _PollingCall(draw.program, function, tick, success, worst_case, watch, retrying)
        if worst_case:
            call.pass_null_rng()
        return call.run(draw.peripheral(), skipping, failing=worst_case)

    trace = run({}, False)
    trace.absorb(run(trace.outputs, True))
    shares = draw.program.build.options.shares
    return without_operations(trace, shares, partial(run, {}, False, retrying=True))


class _PollingCall(Call):
    def run(self, peripheral: Peripheral, summaries: Summaries | None, failing: bool) -> Trace:
        core, graph = self._core, self._graph
        visits = Counter[int]()
        entered: set[int] = set()

        def called(entry: int) -> int:
            words = peripheral.words
            instructions = peripheral.take(core, entry)
            # The first call of a gadget runs in full, so that it is seen failing half done.
            if summaries and not instructions and entry in entered:
                instructions = summaries.take(core, peripheral, entry)
            entered.add(entry)
            if failing and peripheral.words != words:
                visits[site := graph.now % (1 << CALLER_SHIFT)] += 1
                if visits[site] <= _FAILURES_AT_A_CALL:
                    self._fail(peripheral)
            elif peripheral.words and not words and not self._function.is_refresh:
                self._fail(peripheral)  # a refresh is always in place
            return instructions

        core.replace_call = partial(self._skip, called)
        with blaming(graph):
            self._run(core, self._entry())
            outputs = self._caller.outputs()
            peripheral.close(core, outputs.values(), self._build.design.order)
            return self._trace(outputs, 4 * peripheral.words)

    def _fail(self, peripheral: Peripheral) -> None:
        core = self._core.fork()
        now = self._graph.now
        self._run(core, peripheral.fail(core))
        self._graph.now = now
        self._caller.check_failure(core, self._success)
