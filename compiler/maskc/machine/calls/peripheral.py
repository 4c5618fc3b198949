"""A hardware generator, as a function under test sees it through the subroutine that reads it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain

from maskc.machine.calls.draw_routine import COMPARED_IN, DrawExaminer, Effects
from maskc.machine.calls.program import Program
from maskc.machine.decoders.cortex_m import LATCHES
from maskc.machine.objections import CALLER_SHIFT, SAFETY, Objection, Where
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import LEFTOVER, RANDOM, Draw, Leftover, Symbol, Value
from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.transitions import SuspectedLeak

LATEST = Leftover()
"""Marks the place in the frame where the subroutine keeps its copy of the latest word."""
_INSTRUCTIONS = 30
_SPENT = "what the generator's subroutine has left"


class Peripheral:
    def __init__(self, entry: int, effects: Callable[[], Effects], resumes: bool = False) -> None:
        """`effects` is called only once a word is drawn. A subroutine run alone `resumes`."""
        self.entry = entry
        self._effects = effects
        self.words = 0
        self._resumes = resumes
        self._previous: Held | None = LEFTOVER if resumes else None
        self._compared: list[tuple[Held | None, Symbol, Where]] = []

    def resumed(self) -> Peripheral:
        return Peripheral(self.entry, self._effects, resumes=True)

    def take(self, core: Core, entry: int) -> int:
        """Replace a call if it is one of the subroutine. Gives its rough length, or else 0."""
        if entry != self.entry:
            return 0
        core.caller = core.graph.now >> CALLER_SHIFT << CALLER_SHIFT
        self.draw(core)
        return _INSTRUCTIONS

    def draw(self, core: Core) -> None:
        effects = self._effects()
        memory = core.memory
        latest = memory.cells.get(core.sp + effects.latest, LATEST if self._resumes else None)
        if self._previous is None:
            core.number(memory.load(core.sp + effects.latest, 4, core.sp), "the first word's test")
        elif latest is not LATEST:
            raise Objection(SAFETY, "it has overwritten the word that the next is compared with")
        word = core.graph.leaf(Draw(4 * self.words, 4), RANDOM)
        self._leave(core, _SPENT)
        core.r[effects.word] = word
        self._compared.append((self._previous, word, core.graph.now))
        self._previous = word
        self.words += 1

    def skip(self, core: Core, words: int) -> bool:
        """Count the words that a skipped subroutine draws. False if it cannot be skipped."""
        if not words or core.memory.cells.get(core.sp + self._effects().latest) is not LATEST:
            return False
        self._previous = LEFTOVER
        self.words += words
        return True

    def fail(self, core: Core) -> int:
        """Fail, with a secret wherever one may be left. Gives the address that is jumped to."""
        self._leave(core, LEFTOVER)
        return core.jump_target(core.memory.load(core.sp + self._effects().exit, 4, core.sp))

    def _leave(self, core: Core, held: Held) -> None:
        effects = self._effects()
        for number in (*effects.changed, effects.word):
            core.r[number] = held
        for offset in effects.scratch:
            core.memory.store(core.sp + offset, 4, _SPENT, core.sp)
        core.memory.store(core.sp + effects.latest, 4, LATEST, core.sp)
        core.flags = _SPENT
        if watched := core.transitions:
            for latch in (latch for latch in LATCHES if latch[0] in watched.kinds):
                watched.latches[latch] = (LEFTOVER if latch in effects.dirty else held,)
            watched.overwritten = {}
            watched.suspects.update(dict.fromkeys(effects.leaks, SuspectedLeak()))

    def close(self, core: Core, outputs: Iterable[Value], order: int) -> None:
        """Record which words the test for repeats has compared. An unused one is as if public.

        Below order 2 none matters: a lone probe on random words tells nothing.
        """
        graph, watched = core.graph, core.transitions
        changes = (term for _, terms in watched.seen for term in terms) if watched else ()
        in_frame = ((node, graph.identity) for node in core.frame_randoms)
        values = chain(outputs, in_frame, chain.from_iterable(graph.operands), changes)
        used = {value[0] for value in values if isinstance(value, tuple)}
        for previous, word, where in self._compared:
            if word[0] not in used:
                continue
            if previous is None:
                message = "it uses the generator's first word, which was compared with none"
                raise Objection(SAFETY, message, where)
            if watched and order > 1 and (not isinstance(previous, tuple) or previous[0] in used):
                for storage in filter(watched.kinds.__contains__, COMPARED_IN):
                    watched.seen.setdefault((storage, (previous, word)), where)
                    watched.storage_use.back_to_back.add(storage)


class DrawRoutine:
    """The subroutine that reads the generator. It is examined once, when it is first called."""

    def __init__(self, program: Program) -> None:
        self.program = program
        # The name needs no trust: any other code that touches the generator is a fault.
        self._entry = program.image.locals.get(f"{program.build.name}.draw", 1) - 1
        self._examined: Effects | Objection | None = None

    def peripheral(self) -> Peripheral:
        return Peripheral(self._entry, self._effects)

    def _effects(self) -> Effects:
        if self._examined is None:
            try:
                self._examined = DrawExaminer(self.program, self._entry).run()
            except Objection as objection:
                self._examined = objection
        if isinstance(self._examined, Objection):
            raise self._examined
        return self._examined
