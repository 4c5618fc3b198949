"""Expand a task into code on shares: linear words share by share, and ANDs as gadgets.

Ensures that linear code never combines two share indices. A public value enters share 0 alone,
unless it is ANDed in. Where shares are packed, a public word holds its value in every lane.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from maskc.hardware.multipliers import Multiplier
from maskc.ir.modular import Operation
from maskc.ir.shares import FRAME, Block, Body, Call, Loop, Origin, Place, ShareOp, Statement
from maskc.ir.words import BilinearMap, Side, Word, WordOp
from maskc.passes.shares.bilinear_code import ROLE, called_gadget, expand_inline
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.comb_code import call_comb
from maskc.passes.shares.frame_slots import Location, Task
from maskc.passes.shares.modular_code import operand_slots, operation_routine, result_slots
from maskc.passes.shares.stages import Stage, StageKind, Staging, Style


def expand_task(task: Task, staging: Staging, style: Style) -> Body:
    return tuple(s for stage in staging.stages for s in _expand(task, staging, style, stage))


def _expand(task: Task, staging: Staging, style: Style, stage: Stage) -> Iterator[Statement]:
    shares = style.design.registers
    if stage.kind is StageKind.GADGET_CALL:
        yield _call(task, staging, style, stage.groups[0])
    elif stage.kind is StageKind.BILINEAR_CALL:
        yield from _call_bilinear(task, staging, style, stage.groups[0])
    elif stage.kind is StageKind.COMB_CALL:
        word = task.words[stage.groups[0][0]]
        operands = [staging.read_from[operand] for operand in word.operands]
        results = {task.words[n].value: staging.write_to.get(n, []) for n in stage.groups[0]}
        yield from call_comb(operands, results, style.design, word.span)
    elif stage.kind is StageKind.STRAIGHT:
        # Gadgets begin with the first share and end with the last, so what lies between turns back.
        is_linear = not any(word.op.is_gadget for word in task.words)
        order = range(shares)[:: -1 if style.hardened and is_linear else 1]
        yield _StageBuilder(task, staging, style).build(stage, order)
        if stage.groups and (last := task.words[stage.groups[-1][0]]).operation:
            routine = operation_routine(last.operation, style.design)
            yield Call(routine, origin=Origin(last.span, routine.name))
    else:
        first = 1 if _first_share_differs(task, stage) else 0
        if first:
            yield _StageBuilder(task, staging, style).build(stage, range(1))
        body = _StageBuilder(task, staging, style, looped=True).build(
            stage, range(first, first + 1)
        )
        turns = shares - first
        yield Loop(turns, (body,), f"shares {first} to {shares - 1}")
        yield Block((), tuple((cursor, -turns * step) for cursor, step in body.advances))


def _call(task: Task, staging: Staging, style: Style, group: list[int]) -> Call:
    """The call of one gadget, or of a product together with its refreshes."""
    words = {index: task.words[index] for index in group}
    main = next((w for w in words.values() if w.op is WordOp.PRODUCT), words[group[0]])
    code = style.code(main, tuple(Side(w.value) for w in words.values() if w is not main))
    operands = (words[o].operands[0] if o in words else o for o in main.operands)
    locations = [*staging.write_to[group[-1]], *(staging.read_from[o] for o in operands)]
    pointers = tuple(location.place(style.design) for location in locations)
    return Call(style.routine(code), pointers, Origin(main.span, code.role))


def _call_bilinear(task: Task, staging: Staging, style: Style, group: list[int]) -> Body:
    word, results, design = task.words[group[0]], group[1:], style.design
    assert word.map
    gadget = called_gadget(word.map, design, style.registers)

    def copying(moves: list[tuple[Location, Location]]) -> Block:
        builder = BlockBuilder(design.shares, design.register)
        for share in range(design.shares):
            builder.origin = Origin(word.span, f"copy share {share}")
            builder.copy((at.place(design, share), to.place(design, share)) for at, to in moves)
        return builder.finish()

    given = [staging.read_from[operand] for operand in word.operands]
    made = zip(gadget.results, results, strict=True)
    return (
        copying(list(zip(given, gadget.operands, strict=True))),
        Call(gadget.routine, origin=Origin(word.span, ROLE)),
        copying([(at, to) for at, index in made for to in staging.write_to.get(index, ())]),
    )


def _first_share_differs(task: Task, stage: Stage) -> bool:
    words = [task.words[index] for group in stage.groups for index in group]
    added = [o for word in words if word.op is WordOp.XOR for o in word.operands]
    added += [index for index, _ in stage.copies]
    flips = any(word.op is WordOp.FLIP and word.value for word in words)
    return flips or not all(task.words[index].secret for index in added)


class _StageBuilder:
    def __init__(self, task: Task, staging: Staging, style: Style, looped: bool = False) -> None:
        self._words = task.words
        self._staging = staging
        self._style = style
        self._looped = looped
        self._design = style.design
        self._shares = style.design.registers
        self._register = style.design.register
        self._builder = BlockBuilder(style.design.shares, self._register)
        self._values: dict[tuple[int, int], int] = {}
        self._cursors: dict[str, int] = {}

    def build(self, stage: Stage, shares: range) -> Block:
        """The block of a stage. In a loop over shares, `shares` has only the first turn's."""
        for group in stage.groups:
            word = self._words[group[0]]
            if word.map:
                self._bilinear(word.map, group)
            elif word.operation:
                self._pass_operands(word.operation, word)
            elif word.op.is_gadget:
                self._gadgets(group)
            else:
                for share in shares if word.secret else (0,):
                    for index in group:
                        self._linear(index, share)
        for share in shares:
            self._builder.origin = Origin(None, f"copy {self._share_name(share)}")
            for index, location in stage.copies:
                self._store(index, location, [share] if location.shared or share == 0 else [])
        return replace(self._builder.finish(tuple(self._cursors.items())), is_looped=self._looped)

    def _share_name(self, share: int) -> str:
        if self._design.packed:
            return "all shares"
        return "share i" if self._looped else f"share {share}"

    def _place(self, location: Location, share: int) -> Place:
        place = location.place(self._design, share)
        if not (self._looped and location.shared):
            return place
        self._cursors[place.cursor or FRAME] = self._register.bytes
        return place._replace(cursor=place.cursor or FRAME)

    def _value(self, index: int, share: int) -> int:
        """A share of a secret word, or all of a public one."""
        share = share if self._words[index].secret else 0
        if (index, share) in self._values:
            return self._values[index, share]
        return self._builder.load(self._place(self._staging.read_from[index], share))

    def _as_share(self, index: int, share: int) -> int:
        """A word as a share. A public word counts as a sharing whose other shares are zero."""
        value, builder = self._value(index, share), self._builder
        if self._design.packed and not self._words[index].secret:
            first_lane = (1 << self._register.lane_bits) - 1
            return builder.add(ShareOp.AND, value, builder.constant(first_lane))
        return value

    def _store(self, index: int, location: Location, shares: Iterable[int]) -> None:
        for share in shares:
            present = share == 0 or self._words[index].secret
            read = self._as_share if location.shared else self._value
            value = read(index, share) if present else self._builder.constant(0)
            place = self._place(location, share)
            if place.cursor or not self._builder.was_loaded(value, place):
                self._builder.add(ShareOp.STORE, value, place=place)

    def _gadgets(self, unit: list[int]) -> None:
        """Expand a gadget or a pair of them. A pair's operands are all loaded before it begins."""
        words, shares = [self._words[index] for index in unit], range(self._shares)
        code = self._style.code(words[0])
        role = code.role
        if words[-1].paired:
            role += f", paired with {words[-1].span.label}"
        self._builder.origin = Origin(words[0].span, role)
        given = [[[self._value(o, share) for share in shares] for o in w.operands] for w in words]
        for index, word, operands in zip(unit, words, given, strict=True):
            results = self._builder.gadget(
                code.gadget,
                operands,
                code.registers,
                word.paired,
                code.product,
                code.order(code.gadget),
            )
            self._values.update(((index, share), value) for share, value in enumerate(results))
        for index in unit:
            for location in self._staging.write_to.get(index, ()):
                self._store(index, location, shares)

    def _bilinear(self, found: BilinearMap, group: list[int]) -> None:
        word, shares = self._words[group[0]], range(self._shares)
        self._builder.origin = Origin(word.span, ROLE)
        given = [[self._value(operand, share) for share in shares] for operand in word.operands]
        for index, made in zip(group[1:], expand_inline(self._builder, found, given), strict=True):
            self._values.update(((index, share), value) for share, value in enumerate(made))
            for location in self._staging.write_to.get(index, ()):
                self._store(index, location, shares)

    def _pass_operands(self, operation: Operation, word: Word) -> None:
        for share in range(self._shares):
            self._builder.origin = Origin(word.span, f"copy {self._share_name(share)}")
            for index, slot in zip(word.operands, operand_slots(operation), strict=True):
                self._store(index, slot, [share] if slot.shared or share == 0 else [])

    def _linear(self, index: int, share: int) -> None:
        word = self._words[index]
        self._builder.origin = Origin(
            word.span, self._share_name(share) if word.secret else "public"
        )
        self._values[index, share] = self._compute(index, share)
        for location in self._staging.write_to.get(index, ()):
            spreads = location.shared and not word.secret
            self._store(index, location, range(self._shares) if spreads else [share])

    def _compute(self, index: int, share: int) -> int:
        word, builder = self._words[index], self._builder
        if word.op is WordOp.CONSTANT:
            return builder.constant(self._register.in_every_lane(word.value))
        if word.op is WordOp.RESULT and (operation := self._words[word.operands[0]].operation):
            return builder.load(result_slots(operation)[word.value].place(self._design, share))
        if word.op is WordOp.REVEAL:
            return builder.reveal([self._value(word.operands[0], n) for n in range(self._shares)])
        read = self._as_share if word.op is WordOp.XOR and word.secret else self._value
        multiplies = word.op in (WordOp.AND, WordOp.MULTIPLY)
        present = [
            read(operand, share)
            for operand in word.operands
            if share == 0 or self._words[operand].secret or multiplies
        ]
        match word.op:
            case WordOp.ROTATE:
                return builder.rotate_shares(present[0], word.value)
            case WordOp.SHUFFLE | WordOp.LOOKUP:
                if word.op is WordOp.SHUFFLE:
                    step = builder.shuffle_shares(present[0], word.value)
                else:
                    step = builder.add(ShareOp.LOOKUP, present[0], value=word.value)
                if not word.secret or self._design.shares == 1:
                    builder.unshared.add(step)
                return step
            case WordOp.ADD:
                return builder.add(ShareOp.ADD, *present)
            case WordOp.MASK:
                mask = builder.constant(self._register.in_every_lane(word.value))
                return builder.add(ShareOp.AND, *present, mask)
            case WordOp.AND | WordOp.MULTIPLY:
                return builder.multiply(Multiplier(word.value), *present)
            case WordOp.FLIP if share == 0 and word.value:
                flips = word.value if word.secret else self._register.in_every_lane(word.value)
                present.append(builder.constant(flips))
        return builder.add(ShareOp.XOR, *present) if len(present) == 2 else present[0]
