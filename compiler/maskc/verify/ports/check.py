"""Run a port's function at every alignment of its string, and judge what it computes and leaks."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain

from maskc.machine.calls.caller import RETURN
from maskc.machine.calls.execution import Call, Tick, Trace, blaming
from maskc.machine.calls.program import Program
from maskc.machine.objections import PLACES, PORTS, VALUE, Objection, Undecided, Where, name_shares
from maskc.machine.stored_build import FROM_SHARES, TO_SHARES, WIPE, PortFunction
from maskc.machine.symbolic.core import Step
from maskc.machine.symbolic.graph import Graph, nodes_in
from maskc.machine.symbolic.transitions import Latch, Terms, Transitions
from maskc.security.storage import REGISTERS
from maskc.verify.modular.cutting import without_operations
from maskc.verify.ports.bit_sums import BitSums, Sum
from maskc.verify.ports.layout import PortLayout
from maskc.verify.ports.residues import ResidueLayout, computes
from maskc.verify.safety.refills import trace_with_stream


def check_port_function(program: Program, function: PortFunction, tick: Tick) -> list[Objection]:
    """Raise on a fault. Gives the first suspected leak in storage that is not `required`."""
    layout = PortLayout(program.build, function)
    leaks: list[Objection] = []
    paths = []
    program.trim()
    for misalignment in range(function.word_bits // 8):
        run = _Visited(program)
        try:
            leaks += _examine(run, replace(function, misalignment=misalignment), layout, tick)
        except Objection as objection:
            raise type(objection)(
                PORTS, objection.message, *objection.places, shares=objection.shares
            ) from None
        paths.append(list(run.steps))
        # Code that takes one path for an even and an odd address has no use for its alignment.
        if function.kind == WIPE or (misalignment == 1 and paths[0] == paths[1]):
            break
    return leaks[:1]


class _Visited(Program):
    """Its `steps` are only the instructions that have been reached through it."""

    def __init__(self, whole: Program) -> None:
        super().__init__(whole.build, whole.image)
        self._whole = whole

    def decode(self, address: int) -> tuple[Step, int]:
        self.steps[address] = self._whole.steps.get(address) or self._whole.decode(address)
        return self.steps[address]


def _examine(
    program: Program, function: PortFunction, layout: PortLayout, tick: Tick
) -> list[Objection]:
    build = program.build
    has_shares = build.circuit.ports[function.port].secret and build.design.order > 0
    keeps_shares_apart = has_shares and function.kind in (FROM_SHARES, TO_SHARES)
    watch = keeps_shares_apart or (has_shares and bool(build.left_clean))
    values: dict[Terms, Where] = {}
    if function.random_bytes:
        trace = trace_with_stream(program, function, watch, tick, None)
    else:
        trace = _PlainCall(program, function, tick, {}, True, watch).run(values)
        if computes(build, function):
            trace = without_operations(trace, build.options.shares)
    if trace.operations and not computes(build, function):
        raise Objection(PORTS, "it computes with residues, and should only move them")
    if trace.escaped_at:
        message = "it takes a secret into the flags or out of a vector"
        raise Objection(PORTS, message, trace.escaped_at)
    sums = BitSums(trace.graph, layout.share_at, _judged_nodes(trace, keeps_shares_apart))
    leaks = []
    if keeps_shares_apart:
        lane_bits = min(build.geometry.word_bits, function.word_bits)
        for kind, objection in _meetings(trace, values, sums, lane_bits):
            if kind == VALUE or kind in build.required:
                raise objection
            leaks.append(objection)
        trace.transitions.clear()  # to make room for the bits
    written = [bit for byte in trace.outputs.values() for bit in sums.byte(byte)]
    if computes(build, function):
        ResidueLayout(build, function, trace, sums).check(written)
    else:
        layout.check(written)
    return [Undecided(PORTS, each.message, *each.places, shares=each.shares) for each in leaks]


def _judged_nodes(trace: Trace, is_probed: bool) -> Container[int]:
    if is_probed:
        return range(len(trace.graph.ops))
    operands = (plane for use in trace.operations for plane in use.operands)
    return set(nodes_in(chain(trace.outputs.values(), *operands)))


class _WithValues(Transitions):
    """Also records what is written to registers, which need not be a node of its own."""

    def __init__(self, graph: Graph, kinds: Iterable[str], values: dict[Terms, Where]) -> None:
        super().__init__(graph, tuple(kinds))
        self._values = values

    def change(self, storage: str, old: Terms, new: Terms, latch: Latch | None = None) -> None:
        super().change(storage, old, new, latch)
        if storage == REGISTERS:
            self._values.setdefault(tuple(filter(self.graph.taint, new)), self.graph.now)


class _PlainCall(Call):
    """Runs a function that takes no random words, and so has one path."""

    def run(self, values: dict[Terms, Where]) -> Trace:
        core = self._core
        if core.transitions and core.transitions.recorded:
            core.transitions = _WithValues(self._graph, core.transitions.kinds, values)
        with blaming(self._graph):
            if self._run(core, self._entry()) != RETURN:
                raise Objection(PORTS, "it calls refill")
            return self._trace(self._caller.outputs(), 0)


def _meetings(
    trace: Trace, values: dict[Terms, Where], sums: BitSums, lane_bits: int
) -> Iterator[tuple[str, Objection]]:
    """The first probe on each kind of storage that sees two shares in one lane."""

    @lru_cache  # one instruction makes the same values meet in several kinds of storage
    def shares_in(terms: Terms) -> tuple[int, ...] | None:
        """The shares that meet in the sum of the terms, or None if one is an unknown secret."""
        symbols = [term for term in terms if isinstance(term, tuple)]
        return _met(sums.total(symbols), lane_bits) if len(symbols) == len(terms) else None

    identity = trace.graph.identity
    probes = chain(
        (((VALUE, terms), where) for terms, where in values.items()),
        (
            ((VALUE, ((low, identity), (high, identity))), where)
            for (low, high), where in trace.half_pairs.items()
            if lane_bits == trace.graph.bits
        ),
        trace.transitions.items(),
    )
    reported = set()
    for (kind, terms), where in probes:
        if kind not in reported and (shares := shares_in(terms)) != ():
            reported.add(kind)
            what = name_shares(shares) if shares else "a share and an earlier secret"
            message = f"{what} meet in {PLACES[kind]}"
            yield kind, Objection(PORTS, message, where, shares=shares or ())


def _met(total: Sum, lane_bits: int) -> tuple[int, ...]:
    """Two shares that have bits in one lane, or nothing."""
    bits_of: dict[int, int] = {}
    for (source, _), bits in total.items():
        if source >= 0:
            bits_of[source] = bits_of.get(source, 0) | bits
    taken = 0
    for share, bits in bits_of.items() if len(bits_of) > 1 else ():
        if taken & (lanes := _lanes(bits, lane_bits)):
            other = next(s for s, theirs in bits_of.items() if _lanes(theirs, lane_bits) & lanes)
            return other, share
        taken |= lanes
    return ()


@cache
def _lanes(bits: int, lane_bits: int) -> int:
    starts = range(0, bits.bit_length(), lane_bits)
    return sum(1 << start for start in starts if bits >> start & (1 << lane_bits) - 1)
