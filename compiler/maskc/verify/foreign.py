"""Judge functions that maskc did not write, from the file that describes them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from maskc.machine.calls.execution import blaming
from maskc.machine.foreign.arguments import Arguments
from maskc.machine.foreign.description import Description
from maskc.machine.foreign.machine import Machine
from maskc.machine.objections import (
    CONSTANT_TIME,
    EXECUTION,
    FAILED,
    MASKING,
    PASSED,
    SHARING,
    STATUSES,
    TRANSITIONS,
    UNFINISHED,
    Objection,
    Undecided,
    Where,
)
from maskc.machine.symbolic.graph import Graph, PortWord, Value
from maskc.machine.symbolic.transitions import Latch, Terms, Transitions
from maskc.security.storage import MEMORY, MODELS, REGISTERS, RESULT
from maskc.support.errors import MaskcError, suggest
from maskc.verify.proof.first_order import prove_first_order
from maskc.verify.proof.higher_orders import prove_order
from maskc.verify.proof.subject import (
    LEAKS,
    SECURE,
    Leak,
    Proof,
    Subject,
    transition_probes,
    value_probe,
)
from maskc.verify.proof.wording import describe, witness_data
from maskc.verify.results import VALUES, Finding

AGAINST = TRANSITIONS, VALUES
_STATUS_OF = {True: PASSED, None: UNFINISHED, False: FAILED}


@dataclass
class FunctionVerification:
    name: str
    against: str
    orders: dict[int, str]
    """Up to the required order: secure, leaks, may leak or unfinished."""
    constant_time: str = UNFINISHED
    sharing: str | None = None
    """Whether the outputs are a uniform sharing. None if there are none, or it was not asked."""
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        orders = (
            {SECURE: PASSED, LEAKS: FAILED}.get(each, UNFINISHED) for each in self.orders.values()
        )
        found = (each.status for each in self.findings)
        return max((self.constant_time, *orders, *found), key=STATUSES.index)

    @property
    def passed(self) -> bool:
        return self.status == PASSED


class _Watcher(Transitions):
    """The graph also has nodes that no storage holds, so values are noted as they are written."""

    def __init__(self, graph: Graph, kinds: Sequence[str]) -> None:
        super().__init__(graph, kinds)
        self.earlier = {}
        self.values: dict[Value, Where] = {}

    def change(self, storage: str, old: Terms, new: Terms, latch: Latch | None = None) -> None:
        super().change(storage, old, new, latch)
        for value in (each for each in new if isinstance(each, tuple) and self.graph.taint(each)):
            if storage in (REGISTERS, RESULT, MEMORY):
                self.values.setdefault(value, self.graph.now)
            else:  # a bus may carry more than goes to the register
                self.seen.setdefault((storage, (value,)), self.graph.now)
        if (
            storage == MEMORY
            and not any(map(self.graph.taint, new))
            and any(map(self.graph.taint, old))
        ):
            self.seen.setdefault((storage, old), self.graph.now)


def verify_functions(description: Description, against: str) -> Iterator[FunctionVerification]:
    if against not in AGAINST:
        hint = suggest(against, AGAINST, f"use {' or '.join(AGAINST)}")
        raise MaskcError(f"there is no model '{against}' to judge against", hint)
    return (_Verifier(description, name, against).run() for name in description.functions)


class _Verifier:
    def __init__(self, description: Description, name: str, against: str) -> None:
        self._description = description
        self._name = name
        self._sizes = {each.name: each.bytes for each in description.functions[name].arguments}
        orders = dict.fromkeys(range(1, description.order(name) + 1), UNFINISHED)
        self._result = FunctionVerification(name, against, orders)

    def run(self) -> FunctionVerification:
        result = self._result
        subject, stopped = self._execute()
        if stopped:
            self._object(stopped)
        result.constant_time = (
            PASSED if not stopped else FAILED if stopped.check == CONSTANT_TIME else UNFINISHED
        )
        for order in result.orders:
            proof = prove_first_order(subject) if order == 1 else prove_order(subject, order)
            if order == 1 and subject.outputs:
                self._check_sharing(proof)
            self._list(proof, order)
            # A leak on the way to where the run stopped is a leak all the same.
            verdict = UNFINISHED if stopped and proof.verdict() == SECURE else proof.verdict()
            if verdict != SECURE:
                result.orders.update((n, verdict) for n in result.orders if n >= order)
                break
            result.orders[order] = verdict
        return result

    def _execute(self) -> tuple[Subject, Objection | None]:
        description, name = self._description, self._name
        machine = Machine(description.image, description.sources)
        graph = machine.graph
        stopped: Objection | None = None
        arguments = Arguments(machine, description.functions[name], description.shares, {})
        kinds = MODELS[description.image.target].default
        machine.core.transitions = watcher = _Watcher(graph, kinds)
        try:
            with blaming(graph, EXECUTION):
                deque(machine.call(description.entries[name], arguments.values), maxlen=0)
        except Objection as objection:
            stopped = objection
        probes = [value_probe(graph, value, where) for value, where in watcher.values.items()]
        if self._result.against == TRANSITIONS:
            probes += transition_probes(watcher.seen, watcher.earlier or {}, kinds)
        if read := list(machine.memory.variables_read):
            first = description.image.name_of(read[0])
            self._result.notes.append(
                f"It reads writable memory, such as {first}, which is taken to be as in the file."
            )
        for address in sorted(description.sources - machine.sources_called) if not stopped else ():
            source = description.image.name_of(address)
            self._result.notes.append(
                f"It never calls {source}. If that was inlined, its words count as known."
            )
        outputs = [] if stopped else arguments.outputs()
        return Subject(graph, description.shares, probes, self._used, outputs), stopped

    def _used(self, leaf: PortWord) -> int:
        return (1 << 8 * min(4, self._sizes[leaf.port] - 4 * leaf.word)) - 1

    def _as_bytes(self, name: str, words: Sequence[int]) -> bytes:
        size = self._sizes[name]
        return b"".join(word.to_bytes(4, "little") for word in words).ljust(size, b"\0")[:size]

    def _check_sharing(self, proof: Proof) -> None:
        self._result.sharing = _STATUS_OF[proof.uniform]
        waiver = (
            "refresh them, or set `uniform = false` if the code that takes them allows for that"
        )
        if proof.uniform is False:
            self._object(Objection(SHARING, f"its outputs are no uniform sharing; {waiver}"))
        elif proof.uniform is None:
            self._object(Undecided(SHARING, f"its outputs may be no uniform sharing; {waiver}"))

    def _list(self, proof: Proof, order: int) -> None:
        self._result.findings += map(
            self._finding, sorted(proof.leaks, key=lambda leak: not leak.witness)
        )
        if not proof.is_finished:
            hint = "; set a lower `order`, or check a smaller function" if order > 1 else ""
            self._object(
                Undecided(MASKING, f"order {order} takes more than the limit on work{hint}")
            )

    def _finding(self, leak: Leak) -> Finding:
        return Finding(
            MASKING if leak.is_of_values else TRANSITIONS,
            FAILED if leak.witness else UNFINISHED,
            self._name,
            describe(leak, self._as_bytes),
            tuple(map(self._description.image.locate, leak.places)),
            witness=witness_data(leak, self._as_bytes),
        )

    def _object(self, objection: Objection) -> None:
        locations = tuple(map(self._description.image.locate, objection.places))
        finding = Finding(
            objection.check, objection.status, self._name, objection.message, locations
        )
        self._result.findings.append(finding)
