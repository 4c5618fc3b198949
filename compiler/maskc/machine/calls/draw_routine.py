"""Examine the subroutine that reads a hardware generator, so that each call can count as a word.

It runs alone against scripted generators: with every status, one that is too slow, and every run of
zero and repeated words. Words are symbols, each with a number that decides the branches. All
other storage holds leftover secrets, since it is called in the middle of gadgets.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from itertools import chain, product, repeat
from typing import NamedTuple

from maskc.hardware.generators import MAX_POLLS, MAX_REJECTS, READY, Generator
from maskc.logic.routing import Routing
from maskc.machine.calls.caller import RETURN, constants
from maskc.machine.calls.execution import blaming
from maskc.machine.calls.program import Program
from maskc.machine.decoders.cortex_m import LATCHES
from maskc.machine.objections import MASKING, SAFETY, Objection
from maskc.machine.symbolic.core import ONES, Core, describe
from maskc.machine.symbolic.graph import LEAF, LEFTOVER, RANDOM, XOR, Graph, Symbol, Value
from maskc.machine.symbolic.memory import Held, Memory
from maskc.machine.symbolic.transitions import Latch, Probe, Transitions
from maskc.security.storage import ALU_OUT, OPERAND_B, READ_PORTS, RESULT
from maskc.support.errors import plural

_FAILURE = RETURN + 32
_MOST_STEPS = 16 * MAX_POLLS
_FIRST, _SECOND = 0x9E37_79B9, 0x7F4A_7C15
_SIGN = 1 << 31
COMPARED_IN = RESULT, ALU_OUT, OPERAND_B, READ_PORTS
"""The storage in which the test for a repeated word may show the XOR of two successive words."""


class Effects(NamedTuple):
    """What a call of the subroutine does. Places in the frame are offsets from sp."""

    word: int
    """The register in which it returns the random word."""
    changed: Set[int]
    """The other registers that it changes. It leaves public values in them."""
    latest: int
    """The place where it keeps a copy of the word, to compare the next word with."""
    scratch: Set[int]
    exit: int
    """The place that holds the address to jump to on a failure."""
    dirty: Set[Latch]
    """The latches in which it may leave a secret. It clears the others."""
    leaks: Set[Probe]
    """Where a word meets another secret. Like `dirty`, never in the build's `required` storage."""


class _Board(Memory):
    """A frame, and a generator that follows a script."""

    def __init__(
        self, graph: Graph, generator: Generator, statuses: Iterator[int], words: Iterator[int]
    ) -> None:
        super().__init__(0x7000_0000, 4)
        self.numbers: dict[int, int] = {}
        """For each leaf, the concrete word that decides branches on it."""
        self.read: list[Symbol] = []
        self.caller_slots: set[int] = set()
        self._graph = graph
        self._generator = generator
        self._statuses = statuses
        self._words = words
        self._status = 0

    def word(self, number: int) -> Symbol:
        symbol = self._graph.leaf(len(self.numbers), RANDOM)
        self.numbers[symbol[0]] = number
        return symbol

    def old(self, address: int, size: int) -> Held:
        return self.cells.get(address, LEFTOVER)

    def load(self, address: int, size: int, sp: int) -> Held:
        generator = self._generator
        if address == generator.base + generator.status:
            if self._status & generator.judged == READY:  # on the SAM4C, that would lose it
                raise Objection(SAFETY, "it polls again, though the generator has a word")
            self._status = next(self._statuses)
            return self._status
        if address == generator.base + generator.data:
            if self._status & generator.judged != READY:
                raise Objection(SAFETY, "it reads a word that no poll has found ready and sound")
            self._status = 0
            self.read.append(self.word(next(self._words)))
            return self.read[-1]
        if sp <= address < self.stack_top and address not in self.cells:
            self.caller_slots.add(address - sp)
            return _FAILURE | 1
        return super().load(address, size, sp)


class _Run:
    def __init__(
        self,
        program: Program,
        entry: int,
        statuses: Sequence[int],
        words: Sequence[int],
        latest: tuple[int, Routing] | None = None,
    ) -> None:
        """Scripts repeat their last item. `latest` is the previous word's place and routing."""
        generator = program.build.options.generator
        assert generator is not None
        self.graph = graph = Graph(32, 32)
        scripts = (chain(each, repeat(each[-1])) for each in (statuses, words))
        self.board = board = _Board(graph, generator, *scripts)
        board.map(constants(program.image))
        self.transitions = Transitions(graph, program.build.storage, (LEFTOVER,))
        self.leaks: set[Probe] = set()
        self.core = core = Core(graph, board, self.transitions)
        self.sp = board.stack_top - 4096
        core.enter_subroutine(self.sp, RETURN | 1)
        core.reserved = program.build.reserved
        core.decide = self._flags
        self._has_latest = latest is not None
        self.before = list(core.r)
        if latest:
            board.poke(self.sp + latest[0], 4, graph.route(board.word(_FIRST), latest[1]))
        with blaming(graph):
            self.failed = self._run(program, entry) == _FAILURE
            self._check_storage(program.build.required)

    def _run(self, program: Program, address: int) -> int:
        core, graph = self.core, self.graph
        nodes = 0
        for _ in range(_MOST_STEPS):
            graph.now = address
            step, size = program.steps.get(address) or program.decode(address)
            address = step(core) or address + size
            if len(graph.ops) != nodes and graph.ops[-1] != LEAF:
                self._check_comparison()
            nodes = len(graph.ops)
            if address in (RETURN, _FAILURE):
                return address
        raise Objection(SAFETY, "it neither gives a word nor fails")

    def _check_comparison(self) -> None:
        """The subroutine may compute only the XOR of two words, and only for the zero flag."""
        graph, flags = self.graph, self.core.flags
        made = len(graph.ops) - 1, graph.identity
        if graph.ops[-1] != XOR or made in self.core.r or flags != made:
            raise Objection(MASKING, "it computes with a random word, other than to compare it")
        if graph.possible(made) & _SIGN:
            raise Objection(MASKING, "it puts the XOR of two random bits into the sign flag")

    def _flags(self, result: Symbol) -> list[bool | None]:
        """Only tests of whole words may decide a branch, so that a few numbers cover all words."""
        graph, (node, how) = self.graph, result
        ways = [way for _, way in graph.symbols(node)]
        compares = len(ways) == 2 and ways[0] is ways[1] and ways[0].used == ONES ^ _SIGN
        whole = how is graph.identity and (compares or graph.ops[node] == LEAF)
        if self._has_latest and not whole:
            raise Objection(SAFETY, "it tests only a part of a word, which would bias the masks")
        number = self._number(result)
        return [number >= _SIGN, not number, None, None]

    def _number(self, value: Value) -> int:
        if isinstance(value, int):
            return value
        node, how = value
        if self.graph.ops[node] == LEAF:
            return how.apply(self.board.numbers[node])
        first, second = map(self._number, self.graph.operands[node])
        return how.apply(first ^ second)

    def _check_storage(self, required: Sequence[str]) -> None:
        """A word may meet only itself, and in `COMPARED_IN` the word compared with or their XOR."""
        compared = [set(operands) for operands in self.graph.operands]
        for (storage, terms), where in self.transitions.seen.items():
            if storage in COMPARED_IN and set(terms) in compared:
                continue
            nodes = sorted({term[0] if isinstance(term, tuple) else -1 for term in terms})
            summed = self.graph.symbols(nodes[-1]) if storage in COMPARED_IN else ()
            if nodes[0] < 0 or (nodes[1:] and nodes[0] not in dict(summed)):
                if storage in required:
                    message = f"it lets a random word meet another secret in the {storage}"
                    raise Objection(MASKING, message, where)
                self.leaks.add(Probe(storage, where))
        if self.core.sp != self.sp or self.core.lowest_sp != self.sp:
            raise Objection(SAFETY, "it moves the stack pointer")

    def changed(self) -> dict[int, Held]:
        pairs = enumerate(zip(self.core.r, self.before, strict=True))
        return {number: new for number, (new, old) in pairs if new is not old}

    def frame(self) -> dict[int, Held]:
        return {address - self.sp: held for address, held in self.board.cells.items()}


class DrawExaminer:
    def __init__(self, program: Program, entry: int) -> None:
        self._program = program
        self._entry = entry
        first = _Run(program, entry, [READY], [_SECOND])
        kept = [(at, held) for at, held in first.frame().items() if isinstance(held, tuple)]
        given = [n for n, held in first.changed().items() if held in first.board.read]
        if first.failed or len(kept) != 1 or len(given) != 1:
            raise self._objection("it does not give a sound word in a register, and keep one copy")
        self._latest = kept[0][0], kept[0][1][1]
        [self._word] = given
        self._changed: set[int] = set()
        self._scratch: set[int] = set()
        self._exits: set[int] = set()
        self._dirty: set[Latch] = set()
        self._leaks: set[Probe] = set()

    def run(self) -> Effects:
        generator = self._program.build.options.generator
        assert generator is not None
        self._gives([0] * (MAX_POLLS - 1) + [READY], [_SECOND], "a slow generator")
        self._fails([0] * MAX_POLLS + [READY], [_SECOND], f"{MAX_POLLS:,} polls in vain")
        # Try each status at the first poll, at later ones, and after a word that was rejected.
        for before, unfit in ([], []), ([0], []), ([0, 0], []), ([READY], [0]), ([READY], [_FIRST]):
            for status in (*range(1, 128), ONES ^ generator.errors, ONES ^ generator.judged):
                expect = self._fails if status & generator.errors else self._gives
                expect([*before, status, READY], [*unfit, _SECOND], f"the status {status:#x}")
        for count in range(1, MAX_REJECTS + 2):
            for run in product((0, _FIRST), repeat=count):
                expect = self._fails if count > MAX_REJECTS else self._gives
                expect([READY], [*run, _SECOND], plural(count, "zero or repeated word"))
        if len(self._exits) != 1 or self._exits & self._scratch:
            raise self._objection("it reads more of the frame than the latest word and an address")
        place = self._latest[0]
        changed, scratch = self._changed - {self._word}, self._scratch - {place}
        [exit_] = self._exits
        return Effects(self._word, changed, place, scratch, exit_, self._dirty, self._leaks)

    def _try(self, statuses: list[int], words: list[int]) -> _Run:
        run = _Run(self._program, self._entry, statuses, words, self._latest)
        self._changed.update(run.changed())
        self._scratch.update(frame := run.frame())
        self._exits |= run.board.caller_slots
        self._leaks |= run.leaks
        if any(run.graph.taint(held) for at, held in frame.items() if at != self._latest[0]):
            raise self._objection("it leaves a second copy of a random word in the frame")
        return run

    def _fails(self, statuses: list[int], words: list[int], event: str) -> None:
        if not self._try(statuses, words).failed:
            raise self._objection(f"it gives a word in spite of {event}")

    def _gives(self, statuses: list[int], words: list[int], event: str) -> None:
        """Check that with this script the subroutine returns the last of `words`."""
        if (run := self._try(statuses, words)).failed:
            raise self._objection(f"it gives up on {event}")
        changed = run.changed()
        latest = run.frame()[self._latest[0]]
        word = run.board.read[-1] if len(run.board.read) == len(words) else None
        if word is None or changed.pop(self._word, None) != word:
            message = "it does not give the first word that is neither zero nor repeated"
            raise self._objection(message)
        if latest != run.graph.route(word, self._latest[1]):
            raise self._objection("it does not keep its word, for the next to be compared with")
        held, required = run.transitions.latches, self._program.build.required
        latches = [term for (kind, _), terms in held.items() if kind in required for term in terms]
        if taint := max(map(run.graph.taint, (*changed.values(), *latches, run.core.flags))):
            raise self._objection(f"it leaves {describe(taint)} in a register, a latch or a bus")
        if any(latch[0] in required and latch not in held for latch in LATCHES):
            raise self._objection("it does not clear every latch and bus")
        self._dirty.update(e for e in LATCHES if any(map(run.graph.taint, run.transitions.held(e))))

    def _objection(self, message: str) -> Objection:
        return Objection(SAFETY, f"of the generator's subroutine: {message}", self._entry)
