"""Check that an export refuses one object as two of its secret inputs."""

from __future__ import annotations

from itertools import combinations, islice, pairwise

from maskc.machine.calls.caller import RETURN
from maskc.machine.calls.execution import REFILL, Call, blaming
from maskc.machine.calls.program import Program
from maskc.machine.objections import SAFETY, Objection
from maskc.machine.stored_build import CFunction

_MOST_PAIRS = 45
"""All pairs of ten inputs. With more inputs, only neighbours are tried beyond these."""


def check_aliases(program: Program, function: CFunction) -> None:
    build = program.build
    if not (build.build_id and build.claim.order):
        return
    ports = [port for port in function.inputs if build.circuit.ports[port].secret]
    for pair in dict.fromkeys([*islice(combinations(ports, 2), _MOST_PAIRS), *pairwise(ports)]):
        for worst_case in (False, True):
            _AliasedCall(program, function, lambda _: None, {}, worst_case, watch=True).run(*pair)


class _AliasedCall(Call):
    def run(self, first: str, second: str) -> None:
        """No random word is at hand, so a function that fails to refuse soon calls `refill`."""
        core = self._core
        self._caller.pass_as_both(first, second)
        self._stream.open(core.memory, 0, core.code_pointer(REFILL))
        nodes = len(self._graph.ops)
        objection = Objection(SAFETY, f"it takes one object as both '{first}' and '{second}'")
        with blaming(self._graph):
            try:
                is_refused = self._run(core, self._entry()) == RETURN and core.r[0] != 0
            except Objection:
                raise objection from None
            if not is_refused:
                raise objection
            self._caller.check_failure(core, self._success)
        self._stream.check_unmoved(core.memory)
        if self._graph.ops[nodes:] or self._recorded({}).has_records():
            message = f"it handles shares before it refuses one object as '{first}' and '{second}'"
            raise Objection(SAFETY, message)
