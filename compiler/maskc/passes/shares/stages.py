"""Split a task into stages, and find a place for every word that passes from one to the next."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from heapq import heappop, heappush
from typing import NamedTuple

from maskc.ir.shares import PUBLIC_SCRATCH, SCRATCH, Routine
from maskc.ir.words import Side, Word, WordOp
from maskc.passes.shares.bilinear_code import is_inlined, random_words
from maskc.passes.shares.frame_slots import Location, Task
from maskc.passes.shares.gadget_code import GadgetCode, gadget_routine
from maskc.passes.shares.randomness import request_words
from maskc.passes.shares.tiles import FEWEST_SHARES, tiled_routine
from maskc.passes.shares.word_order import order_unmasked, order_words
from maskc.security.gadgets.catalogue import SECH
from maskc.security.gadgets.evidence import require_proof
from maskc.security.schemes import Design

_LONGEST_STAGE = 1024
"""The most words in a stage. The back end's work on a block grows faster than its length."""


class Style(NamedTuple):
    """How a function trades code size for speed."""

    design: Design
    registers: int
    small: bool = False
    call_gadgets: bool = False
    loop_over_shares: bool = False
    hardened: bool = False
    """Whether to favour orders that need few clears."""

    def code(self, word: Word, refreshed: tuple[Side, ...] = ()) -> GadgetCode:
        if word.op is WordOp.REFRESH:
            return GadgetCode(
                self.design, self.design.refresh, self.registers, hardened=self.hardened
            )
        gadget = self.design.product
        if word.op is WordOp.QUADRATIC:
            require_proof(gadget := SECH, self.design.shares)
        return GadgetCode(self.design, gadget, self.registers, refreshed, word.value, self.hardened)

    def is_tiled(self, code: GadgetCode) -> bool:
        return self.small and code.gadget.pairwise and self.design.shares >= FEWEST_SHARES

    def routine(self, code: GadgetCode) -> Routine:
        return tiled_routine(code) if self.is_tiled(code) else gadget_routine(code)


class StageKind(Enum):
    STRAIGHT = auto()
    SHARE_LOOP = auto()
    GADGET_CALL = auto()
    BILINEAR_CALL = auto()
    COMB_CALL = auto()


@dataclass
class Stage:
    """One block, one loop over shares or one call of a gadget. `groups` are its words, in order."""

    kind: StageKind
    groups: list[list[int]] = field(default_factory=list)
    copies: list[tuple[int, Location]] = field(default_factory=list)
    """Writes of words that this stage does not compute."""
    words: int = 0


class _Slots:
    """Hands out scratch slots, and reuses each after the last stage that reads it."""

    def __init__(self) -> None:
        self._free: list[int] = []
        self._in_use: list[tuple[int, int]] = []

    def take(self, first_stage: int, last_stage: int) -> int:
        while self._in_use and self._in_use[0][0] < first_stage:
            heappush(self._free, heappop(self._in_use)[1])
        slot = heappop(self._free) if self._free else len(self._in_use)
        heappush(self._in_use, (last_stage, slot))
        return slot


class Staging:
    def __init__(self, task: Task, style: Style) -> None:
        self._task = task
        self._style = style
        self._drawn = 0
        self.stages: list[Stage] = []
        self.read_from = dict(task.reads)
        """Where stages find the words that they do not compute."""
        self.write_to: dict[int, list[Location]] = {}
        """Where the stage that computes a word puts it."""
        if combs := [n for n, word in enumerate(task.words) if word.op is WordOp.COMB]:
            self._stage(StageKind.COMB_CALL).groups.append(combs)
        elif style.design.shares > 1 or any(word.operation for word in task.words):
            self._split()
        else:
            for index in order_unmasked(task.words, style.registers):
                self._add(StageKind.STRAIGHT, [index])
        self._made_in = {w: n for n, s in enumerate(self.stages) for g in s.groups for w in g}
        self._last_read = {o: n for w, n in self._made_in.items() for o in task.words[w].operands}
        self._place_writes()
        self._place_scratch()

    def _split(self) -> None:
        words, style = self._task.words, self._style
        # Otherwise no value outlasts a gadget in its registers.
        roomy = not style.call_gadgets and 3 * style.design.registers <= style.registers
        for group in order_words(words, style.registers, by_strands=roomy):
            if words[group[0]].operation:
                # Its call ends one block, and the next begins by loading the results.
                self._add(StageKind.STRAIGHT, group[:1])
                self.stages.append(Stage(StageKind.STRAIGHT))
                self._add(StageKind.STRAIGHT, group[1:])
            elif found := words[group[0]].map:
                if is_inlined(found, style.design):
                    self._draw(random_words(found, style.design))
                    self._add(StageKind.STRAIGHT, group)
                else:
                    self._stage(StageKind.BILINEAR_CALL).groups.append(group)
            elif words[group[0]].op.is_gadget and style.call_gadgets:
                # A packed gadget is short, so the call matters, and a second copy of it does not.
                for part in [group] if style.design.packed else [[word] for word in group]:
                    self._stage(StageKind.GADGET_CALL).groups.append(part)
            elif words[group[0]].op.is_gadget:
                for word in group:
                    if words[word].paired:
                        self.stages[-1].groups[-1].append(word)
                        continue
                    needed = gadget_routine(style.code(words[word])).random_words
                    if word + 1 in group and words[word + 1].paired:
                        needed *= 2
                    self._draw(needed)
                    self._add(StageKind.STRAIGHT, [word])
            else:
                # Public words go first: every share may need them.
                kind = StageKind.SHARE_LOOP if style.loop_over_shares else StageKind.STRAIGHT
                self._add(StageKind.STRAIGHT, [word for word in group if not words[word].secret])
                self._add(kind, [word for word in group if words[word].secret])

    def _draw(self, words: int) -> None:
        """Begin a new block if this one would need more random words than one refill gives."""
        if self._drawn and self._drawn + words > request_words(self._style.design.register):
            self.stages.append(Stage(StageKind.STRAIGHT))
            self._drawn = 0
        self._drawn += words

    def _add(self, kind: StageKind, group: list[int]) -> None:
        """Add words, in parts if there are many. A rotation stays with its lane's mask."""
        parts: dict[int, list[int]] = {}
        numbers: dict[int, int] = {}
        for position, index in enumerate(group):
            word, number = self._task.words[index], position // _LONGEST_STAGE
            if word.op is WordOp.ROTATE:
                number = numbers.get(word.operands[0], number)
            numbers[index] = number
            parts.setdefault(number, []).append(index)
        for part in parts.values():
            stage = self._stage(kind)
            stage.groups.append(part)
            stage.words += len(part)

    def _stage(self, kind: StageKind) -> Stage:
        """The stage to add to. Only straight code with room left is continued."""
        has_room = self.stages and self.stages[-1].words < _LONGEST_STAGE
        if not (has_room and self.stages[-1].kind is kind is StageKind.STRAIGHT):
            self.stages.append(Stage(kind))
        return self.stages[-1]

    def _place_writes(self) -> None:
        """Write a word when it is made, unless that would destroy an input that is still needed."""
        end = len(self.stages)
        needed_until = dict(self._last_read)
        needed_until.update((w, end) for w, _ in self._task.writes if w not in self._made_in)
        busy = {location.cell: needed_until.get(word, -1) for word, location in self._task.reads}
        late = []
        for word, location in self._task.writes:
            stage = self._made_in.get(word, end)
            in_time = stage < end and busy.get(location.cell, -1) <= stage
            if in_time and self.stages[stage].kind is StageKind.GADGET_CALL:
                # A gadget has one destination, apart from its operands. Ports are not read back.
                in_time = busy.get(location.cell, -1) < stage and word not in self.write_to
                in_time &= location.cursor is None or self._needed_only_at(word, location)
            if in_time:
                self.write_to.setdefault(word, []).append(location)
            else:
                late.append((word, location))
        # Shared places first: those copies may read public places, and never the other way round.
        for shared in (True, False):
            if copies := [(word, location) for word, location in late if location.shared is shared]:
                looped = shared and self._style.loop_over_shares
                self._stage(StageKind.SHARE_LOOP if looped else StageKind.STRAIGHT).copies += copies
                self._last_read.update((word, len(self.stages) - 1) for word, _ in copies)

    def _needed_only_at(self, word: int, location: Location) -> bool:
        others = (target for source, target in self._task.writes if source == word)
        return word not in self._last_read and all(target == location for target in others)

    def _place_scratch(self) -> None:
        slots = {True: _Slots(), False: _Slots()}
        for word, stage in self._made_in.items():
            if self._last_read.get(word, stage) == stage or self._task.words[word].operation:
                continue
            locations = self.write_to.setdefault(word, [])
            if not any(location.cursor is None for location in locations):
                secret = self._task.words[word].secret
                slot = slots[secret].take(stage, self._last_read[word])
                locations.append(Location(SCRATCH if secret else PUBLIC_SCRATCH, slot, secret))
            self.read_from[word] = next(
                location for location in locations if location.cursor is None
            )
