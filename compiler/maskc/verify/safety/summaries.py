"""Summaries: check a subroutine that is nothing but gadgets once, and skip its calls.

It runs alone on fresh symbols, with pointers that can only be added to, and with unknown secrets in
all other storage. If that shows whole gadgets from operands to results, a call becomes those
gadgets. Any other subroutine, and any call that is not like the first, is executed as usual.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from maskc.machine.calls.caller import constants
from maskc.machine.calls.execution import Trace
from maskc.machine.calls.peripheral import LATEST, Peripheral
from maskc.machine.calls.program import Program
from maskc.machine.calls.stream import Stream
from maskc.machine.objections import CALLER_SHIFT, SAFETY, NotModelled, Objection
from maskc.machine.recognition.account import Recognition, recognise
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import (
    LEFTOVER,
    SHARE,
    XOR,
    Graph,
    PortWord,
    SkippedResult,
    Symbol,
)
from maskc.machine.symbolic.memory import Held, MemoryRegion
from maskc.machine.symbolic.patterns import Instance, PatternLibrary
from maskc.machine.symbolic.transitions import Probe, SuspectedLeak, Transitions
from maskc.security.storage import MEMORY, READ_PORTS
from maskc.verify.safety import sandbox
from maskc.verify.safety.sandbox import Callee, Pointer, Sandbox
from maskc.verify.transitions.classify import RuleCheck
from maskc.verify.unmasking import unmask

_POINTERS = 3
_UNSAFE_BRANCH = re.compile(r"(bl[xr]|cb|it).*")
"""Branches that could depend on a pointer. The others read flags, which a `Pointer` cannot set."""
_MOST_INSTRUCTIONS = 1 << 20
_SPENT = "what a gadget has left"
_Place = tuple[int, int, int]
"""Where a share of an argument lies: the argument's number, the offset and the address."""


class _Key(NamedTuple):
    """What calls must have in common to share a summary."""

    entry: int
    sp: int
    arguments: tuple[tuple[int, int] | None, ...]
    """For each argument that is a pointer: the first argument that equals it, and its alignment."""
    clean_ports: frozenset[tuple[str, object]]
    """The read ports that hold no secret. The callee may read what the call has overwritten."""


@dataclass
class _Summary:
    instructions: int
    required: dict[int, Held]
    """The numbers that the subroutine reads from the frame, by address."""
    cursor: int | None
    """Where in the frame the pointer to the random words is, if they come from a stream."""
    random_bytes: int
    cursor_moves: int
    operands: dict[int, tuple[int, int]]
    """For each leaf that a gadget takes: the argument's number, and the offset."""
    instances: list[Instance]
    results: dict[tuple[int, int], tuple[list[Held], bool]]
    """By argument and offset: the cells stored, and whether they meet the old contents."""
    frame: dict[int, Held]
    touched: range
    registers: tuple[dict[int, Held], dict[int, Held]]
    carry: Held
    latches: dict[tuple[str, object], tuple[Held, ...]]
    suspects: dict[Probe, SuspectedLeak]
    back_to_back: set[str]


class Summaries:
    def __init__(self, program: Program, library: PatternLibrary, watch: bool) -> None:
        self.were_used = False
        self._program = program
        self._library = library
        self._watch = watch
        self._register = program.build.geometry.register
        self._word_bytes = program.build.design.registers * self._register.bytes
        self._summaries: dict[_Key, _Summary] = {}
        self._refused: set[int] = set()

    def take(self, core: Core, source: Stream | Peripheral, entry: int) -> int:
        """Apply a summary in place of a call. Gives the instructions replaced, or else 0."""
        if entry in self._refused or (key := self._key(core, entry)) is None:
            return 0
        if key not in self._summaries:
            try:
                self._summaries[key] = self._summarise(key, core, source)
            except (Objection, NotModelled):
                self._refused.add(entry)
                return 0
        summary = self._summaries[key]
        operands = self._operands(summary, core)
        if operands is None or not self._take_randoms(summary, core, source):
            return 0
        self.were_used = True
        self._apply(summary, core, operands)
        return summary.instructions

    def _key(self, core: Core, entry: int) -> _Key | None:
        size = self._word_bytes
        if any(core.graph.taint(core.r[number]) for number in core.architecture.scratch):
            return None
        given = [
            r if isinstance(r, int) and core.memory.has(r, size, core.sp) else None
            for r in core.r[:_POINTERS]
        ]
        pointers = [pointer for pointer in given if pointer is not None]
        if any(0 < a - b < size for a in pointers for b in pointers):
            return None
        shapes = (
            None if p is None else (given.index(p), p % self._register.alignment) for p in given
        )
        latches = core.transitions.latches if core.transitions else {}
        ports = (latch for latch in latches if latch[0] == READ_PORTS)
        clean = frozenset(port for port in ports if not any(map(core.graph.taint, latches[port])))
        return _Key(entry, core.sp, tuple(shapes), clean)

    def _summarise(self, key: _Key, outer: Core, source: Stream | Peripheral) -> _Summary:
        graph = Graph(*self._register, outer.graph.bytewise)
        stream = Stream(graph, self._register.alignment, outer.architecture.pointer_bytes)
        peripheral = source.resumed() if isinstance(source, Peripheral) else None

        def is_random(address: int) -> bool:
            if isinstance(source, Peripheral):
                return False
            return address in source.buffer or outer.random_at(address) is not None

        memory = Sandbox(outer.memory, is_random, stream, self._register)
        memory.map(constants(self._program.image))
        transitions = Transitions(graph, self._program.build.storage, (LEFTOVER,))
        if self._watch:
            transitions.latches.update(dict.fromkeys(key.clean_ports, (0,)))
        core = Callee(graph, memory, transitions if self._watch else None, outer.architecture)
        core.has_veneers = bool(self._program.build.build_id)
        core.reserved = outer.reserved
        places = self._enter(core, key)
        before, before_d = list(core.r), list(core.d)
        instructions = self._run(core, key.entry, peripheral)
        if peripheral:
            peripheral.close(core, (), self._program.build.design.order)
        trace = Trace(graph, {}, 0, core.half_pairs, graph.escaped_at, transitions.seen)
        recognition = recognise(trace, self._library, self._watch)
        instances = sorted(recognition.instances, key=lambda each: each.results[0][0])
        made = {node for each in instances for node, _ in each.results}
        taken = {node for each in instances for operand in each.operands for node, _ in operand}
        loaded = {leaf for leaf, (*_, at) in places.items() if memory.has_loaded(at)}
        others = recognition.linear - made - places.keys()
        _require(all(_is_inverse(graph, node, places) for node in others))
        _require(loaded <= taken and not core.half_pairs)
        _require(peripheral is not None or memory.cursor is not None)
        results = dict(self._results(core, memory, trace, places, made))
        suspects = self._suspects(trace, recognition) if self._watch else {}
        frame, moved = memory.frame_left()
        general = {n: _left(graph, r) for n, r in enumerate(core.r) if r is not before[n]}
        vector = {n: _left(graph, d) for n, d in enumerate(core.d) if d is not before_d[n]}
        latches = transitions.latches.items()
        return _Summary(
            instructions=instructions,
            required=memory.required,
            cursor=memory.cursor,
            random_bytes=4 * peripheral.words if peripheral else stream.bytes_read,
            cursor_moves=moved,
            operands={leaf: places[leaf][:2] for leaf in taken - made},
            instances=[replace(each, wires={}) for each in instances],
            results=results,
            frame={address: _left(graph, held) for address, held in frame.items()},
            touched=memory.touched,
            registers=(general, vector),
            carry=_left(graph, core.carry),
            latches={latch: _left_in_latch(graph, terms) for latch, terms in latches},
            suspects=suspects,
            back_to_back=transitions.storage_use.back_to_back,
        )

    def _enter(self, core: Core, key: _Key) -> dict[int, _Place]:
        """Set up a call on fresh symbols. Gives the place of each, by its leaf."""
        core.enter_subroutine(key.sp, sandbox.RETURN_ADDRESS)
        places: dict[int, _Place] = {}
        for number, shape in enumerate(key.arguments):
            if shape:
                core.r[number] = start = Pointer(sandbox.ARGUMENTS * (shape[0] + 1) + shape[1])
                if shape[0] == number:
                    places.update(self._fill(core, number, start))
        return places

    def _results(
        self, core: Core, memory: Sandbox, trace: Trace, places: dict[int, _Place], made: set[int]
    ) -> Iterator[tuple[tuple[int, int], tuple[list[Held], bool]]]:
        for leaf, (number, offset, address) in places.items():
            if memory.has_stored(address):
                cells = memory.cells_of(address, self._register.bytes)
                nodes = {cell[0] if isinstance(cell, tuple) else -1 for cell in cells}
                _require(len(nodes) == 1 and nodes <= made)
                stored = {term for part in core.probed(cells) for term in part}
                meets = not memory.has_loaded(address) and _meets(trace, leaf, stored)
                yield (number, offset), (cells, meets)

    def _suspects(self, trace: Trace, recognition: Recognition) -> dict[Probe, SuspectedLeak]:
        build = self._program.build
        unmasked = unmask(build, trace, recognition)
        unresolved = RuleCheck(build.design, unmasked, build.geometry.lanes).unresolved
        return {probe: SuspectedLeak(shares=shares) for probe, shares, _ in unresolved.values()}

    def _fill(self, core: Core, number: int, start: int) -> Iterator[tuple[int, _Place]]:
        name = f"argument {number}"
        size = self._register.bytes
        core.memory.map(
            MemoryRegion(int(start), int(start) + self._word_bytes, name, writable=True)
        )
        for share, offset in enumerate(range(0, self._word_bytes, size)):
            value = core.graph.leaf(PortWord(name, 0, share), SHARE)
            core.put(int(start) + offset, value)
            yield value[0], (number, offset, int(start) + offset)

    def _run(self, core: Core, address: int, peripheral: Peripheral | None) -> int:
        program, sp = self._program, core.sp
        count = 0
        while address != sandbox.RETURNED:
            core.graph.now = address
            count += 1
            step, size = program.steps.get(address) or program.decode(address)
            mnemonic = program.mnemonics[address]
            _require(count < _MOST_INSTRUCTIONS and not _UNSAFE_BRANCH.fullmatch(mnemonic))
            _require(not isinstance(target := step(core), Pointer) and core.sp == sp)
            if peripheral and target == peripheral.entry:
                _require(mnemonic == "bl")
                peripheral.draw(core)
                target = None
            address = target or address + size
        return count

    def _operands(self, summary: _Summary, core: Core) -> dict[int, Symbol] | None:
        """The caller's value for each leaf. None unless the call is like the checked one."""
        cells, touched = core.memory.cells, summary.touched
        pointers = [r for r in core.r[:_POINTERS] if isinstance(r, int)]
        if any(touched.start - self._word_bytes < pointer < touched.stop for pointer in pointers):
            return None
        cursor = 0 if summary.cursor is None else cells.get(summary.cursor)
        if not isinstance(cursor, int) or cursor % self._register.alignment:
            return None
        if any(cells.get(address) != value for address, value in summary.required.items()):
            return None
        operands = {}
        for leaf, (number, offset) in summary.operands.items():
            if (value := core.symbol_at(core.number(core.r[number], "") + offset)) is None:
                return None
            operands[leaf] = value
        return operands

    def _take_randoms(self, summary: _Summary, core: Core, source: Stream | Peripheral) -> bool:
        """Use up the random words: from their source, or from the frame if gathered there."""
        if isinstance(source, Peripheral):
            return source.skip(core, summary.random_bytes // 4)
        assert summary.cursor is not None
        start = core.number(core.memory.cells[summary.cursor], "")
        if not core.sp <= start < core.memory.stack_top:
            source.spend(start, summary.random_bytes)
            return True
        end = start + summary.random_bytes
        touched = summary.touched
        pointers = [r for r in core.r[:_POINTERS] if isinstance(r, int)]
        used = [touched, *(range(pointer, pointer + self._word_bytes) for pointer in pointers)]
        if any(start < other.stop and other.start < end for other in used):
            return False
        randoms = list(map(core.random_at, range(start, end, self._register.bytes)))
        if not all(randoms):
            return False
        core.frame_randoms += (node for node, _ in filter(None, randoms))
        return True

    def _apply(self, summary: _Summary, core: Core, values: dict[int, Symbol]) -> None:
        graph, memory = core.graph, core.memory

        def outer(symbol: Symbol) -> Symbol:
            node, how = values[symbol[0]]
            return graph.routed(node, how.then(symbol[1]))

        for instance in summary.instances:
            operands = [list(map(outer, operand)) for operand in instance.operands]
            for share, (node, _) in enumerate(instance.results):
                values[node] = graph.leaf(SkippedResult(share), SHARE)
            results = [(values[node][0], how) for node, how in instance.results]
            core.gadgets.append(Instance(instance.pattern, operands, results, graph.now, {}))
        size = min(self._register.bytes, 8)
        for (number, offset), (cells, meets) in summary.results.items():
            address = core.number(core.r[number], "") + offset
            new = [(values[cell[0]][0], cell[1]) for cell in cells if isinstance(cell, tuple)]
            if meets:
                old = [memory.old(address + size * n, size) for n in range(len(new))]
                core.overwrite(MEMORY, old, core.probed(new))
            for half, value in enumerate(new):
                memory.store(address + size * half, size, value, core.sp)
        core.carry = summary.carry
        memory.cells.update(summary.frame)  # a double word that this cuts in two is unreadable
        if (cursor := summary.cursor) is not None:
            memory.poke(cursor, 4, core.number(memory.cells[cursor], "") + summary.cursor_moves)
        for file, changes in zip((core.r, core.d), summary.registers, strict=True):
            for number, held in changes.items():
                file[number] = held
        core.flags = LEFTOVER if core.architecture.is_v6m else _SPENT  # there, logic sets them
        if core.transitions:
            core.transitions.latches.update(summary.latches)
            core.transitions.storage_use.back_to_back |= summary.back_to_back
            call = graph.now % (1 << CALLER_SHIFT) << CALLER_SHIFT
            core.transitions.add_suspects(id(summary), summary.suspects, call)


def _require(condition: bool) -> None:
    if not condition:
        raise Objection(SAFETY, "the subroutine is more than gadgets")


def _is_inverse(graph: Graph, node: int, leaves: Container[int]) -> bool:
    """PINI inverts its operand's shares. One that comes after the first result seems linear."""
    match graph.operands[node]:
        case (int(leaf), _), int(constant):
            return graph.ops[node] == XOR and constant == graph.ones and leaf in leaves
    return False


def _meets(trace: Trace, leaf: int, stored: set[Held]) -> bool:
    """Whether a result overwrites `leaf`. That transition is taken out, to be judged at calls."""
    found = False
    for change in [change for change in trace.transitions if change[0] == MEMORY]:
        new = {term for term in change[1] if not isinstance(term, tuple) or term[0] != leaf}
        if new != set(change[1]):
            _require(new == stored)
            found = True
            del trace.transitions[change]
    return found


def _left_in_latch(graph: Graph, terms: Sequence[Held]) -> tuple[Held, ...]:
    """Secret halves become one leftover: that they may lie together has been judged already."""
    return tuple(dict.fromkeys(_left(graph, term) for term in terms))


def _left(graph: Graph, held: Held) -> Held:
    """What a caller may know of a value that the subroutine leaves behind."""
    if graph.taint(held):
        return held if held is LATEST else LEFTOVER
    keeps = type(held) is int or (isinstance(held, str) and held is not sandbox.RETURN_ADDRESS)
    return held if keeps else _SPENT
