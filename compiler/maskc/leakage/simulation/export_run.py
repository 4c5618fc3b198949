"""Call an export one instruction at a time, so that it can be recorded."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from maskc.leakage.simulation.recording import End, Recording, Watcher, record
from maskc.leakage.simulation.residues import acceptances
from maskc.machine.calls.caller import RETURN
from maskc.machine.calls.execution import Call
from maskc.machine.calls.operations import check_revealed, flags_of
from maskc.machine.calls.peripheral import DrawRoutine
from maskc.machine.objections import SAFETY, Objection, Undecided
from maskc.machine.symbolic.graph import (
    Symbol,
)


class ExportRun(Call):
    def record(self, storage: Collection[str] | None, first: int, end: End) -> Recording:
        self._core.transitions = watcher = Watcher(self._graph, storage)
        if not self._build.circuit.has_residues:
            return record(watcher, self._steps(), first, end)
        self._graph.may_reveal, self._core.decide = True, self._accept
        recording = record(watcher, self._steps(), first, end)
        return replace(recording, tests=acceptances(self._graph))

    def _accept(self, tested: Symbol) -> list[bool | None]:
        """Only the attempt that succeeds is recorded. The others are independent of all else."""
        check_revealed(self._core, tested)
        return flags_of(is_zero=True)

    def _steps(self) -> Iterator[None]:
        core, program = self._core, self._program
        if self._build.options.generator:
            peripheral = DrawRoutine(program).peripheral()
            core.replace_call = partial(self._skip, partial(peripheral.take, core))
        else:
            self._stream.open(core.memory, self._function.random_bytes, 0)
        address = self._entry()
        for _ in range(self._left):
            if address == RETURN:
                if core.r[0] != 0:
                    raise Objection(
                        SAFETY, "it fails, though it has the random bytes that it reports"
                    )
                return
            self._graph.now = address | core.caller
            step, size = program.steps.get(address) or program.decode(address)
            address = step(core) or address + size
            if self._graph.escaped_at:
                raise Undecided(SAFETY, "it takes a secret into the flags, or out of a vector")
            yield
        raise Undecided(SAFETY, "it runs far longer than its report says")
