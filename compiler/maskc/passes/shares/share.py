"""From the word program to the share program: one function for each export."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from maskc.hardware.registers import WORD_BYTES
from maskc.ir.shares import (
    BILINEAR_AREA,
    MAX_REQUEST_WORDS,
    PUBLIC,
    PUBLIC_SCRATCH,
    SCRATCH,
    STASH,
    STATE,
    TABLE,
    Argument,
    Block,
    Body,
    Call,
    Function,
    Loop,
    Randomness,
    Reserve,
    Routine,
    ShareProgram,
    Step,
    port_area,
    port_cursor,
    walk,
)
from maskc.ir.words import WordFunction, WordOp, WordProgram
from maskc.options import Options
from maskc.passes.shares.bilinear_code import called_gadget, is_inlined
from maskc.passes.shares.comb_code import area_sizes
from maskc.passes.shares.expand import expand_task
from maskc.passes.shares.frame_slots import Task, TaskRun, plan_tasks
from maskc.passes.shares.modular_code import work_areas
from maskc.passes.shares.pool.plan import PooledExport
from maskc.passes.shares.randomness import Reserver, request_words, stream_if_drawn
from maskc.passes.shares.reroll import advance, reroll
from maskc.passes.shares.stages import Staging, Style
from maskc.passes.shares.unrolling import choose_style, seldom_run
from maskc.passes.words.strips import in_strips
from maskc.security.schemes import applied_design

_Moves = tuple[tuple[str, int], ...]
"""Cursors, each with the bytes by which it moves."""


class _Made(NamedTuple):
    routine: Routine
    moves_on: bool


class _Expansion(NamedTuple):
    prologue: Body
    bodies: dict[Task, Body]
    areas: dict[str, int]


def share(program: WordProgram, options: Options, registers: int) -> ShareProgram:
    design = applied_design(options, program)
    passes, stream = program.geometry.passes(options.blocks), options.generator is None
    style = Style(
        design,
        registers,
        small=options.optimize == "size",
        hardened=options.hardens_by_rule,
    )
    sharer = _Sharer(program, style, passes, stream)
    functions = {name: sharer.export(function) for name, function in program.functions.items()}
    return ShareProgram(program, design.registers, functions, style.small)


class _Sharer:
    def __init__(self, program: WordProgram, style: Style, passes: int, stream: bool) -> None:
        self._program = program
        self._style = style
        self._design = design = style.design
        self._shares = design.registers
        self._passes = passes
        self._bytes = design.register.bytes
        self._reserver = Reserver(request_words(design.register)) if stream else None
        self._bodies: dict[tuple[Task, Style], tuple[Body, Staging]] = {}
        self._blocks: dict[tuple[Step, ...], Block] = {}
        self._tables: dict[Body, Routine] = {}
        self._routines: dict[tuple[Task, Body, _Moves], Routine] = {}
        self._names: Counter[str] = Counter()

    def export(self, function: WordFunction) -> Function:
        runs, table = plan_tasks(self._program, in_strips(function), self._style.small)
        tasks = list(dict.fromkeys(run.task for run in runs))
        is_pooled = self._design.pools(self._program.circuit.exports[function.name])
        expand = self._pooled if is_pooled else self._with_gadgets
        prologue, bodies, areas = expand(function, runs, tasks)
        opening, *after_each, closing = self._cursor_moves(function, runs)
        following: dict[Task, set[_Moves]] = {task: set() for task in tasks}
        for run, moves in zip(runs, after_each, strict=True):
            following[run.task].add(moves)
        routines = {task: self._routine(task, bodies[task], following[task]) for task in tasks}
        statements = list(advance(opening))
        for run, moves in zip(runs, after_each, strict=True):
            made = routines[run.task]
            statements += Call(made.routine), *advance(() if made.moves_on else moves)
        body = reroll((*statements, *advance(closing)))
        if self._passes > 1:
            lanes = self._program.geometry.lanes
            body = (Loop(self._passes, body, f"{self._passes} passes of {lanes} block(s)"),)
        arguments = (
            *(Argument(port_cursor(p, True), self._object_bytes(p)) for p in function.outputs),
            *(Argument(port_cursor(port, False)) for port in function.inputs),
        )
        span = self._program.circuit.exports[function.name].span
        purpose = f"export {function.name} of {span.label}"
        body = self._reserved((*prologue, *body))
        requests = (statement.words for statement in walk(body) if isinstance(statement, Reserve))
        if (largest := max(requests, default=0)) > MAX_REQUEST_WORDS:
            areas[STASH] = WORD_BYTES * largest
        constants = tuple(map(self._design.register.in_every_lane, table))
        ports = self._program.circuit.ports
        secrets = (port for port in function.inputs if ports[port].secret and self._design.order)
        independent = tuple(port_cursor(port, False) for port in secrets)
        randomness = stream_if_drawn(body) if self._reserver else Randomness.GENERATOR
        exported = Function(
            function.name, purpose, arguments, body, areas, constants, independent, randomness
        )
        return replace(exported, is_pooled=is_pooled)

    def _with_gadgets(
        self, function: WordFunction, runs: list[TaskRun], tasks: list[Task]
    ) -> _Expansion:
        style = choose_style(tasks, self._style)
        styles = dict.fromkeys(tasks, style)
        compact = style.small or function.name in self._program.circuit.compact
        looping = seldom_run(runs, style, compact)
        styles |= dict.fromkeys(looping, style._replace(loop_over_shares=True))
        for task, own in (each for each in styles.items() if each not in self._bodies):
            staging = Staging(task, own)
            self._bodies[task, own] = expand_task(task, staging, own), staging
        expanded = {task: self._bodies[task, own] for task, own in styles.items()}
        locations = [location for task in tasks for _, location in task.reads + task.writes]
        locations += (at for _, staging in expanded.values() for at in staging.read_from.values())
        maps = (word.map for task in tasks for word in task.words if word.map)
        called = (each for each in maps if not is_inlined(each, self._design))
        locations += (called_gadget(each, self._design, style.registers).last for each in called)
        bodies = {task: body for task, (body, _) in expanded.items()}
        areas = work_areas(tuple(chain(*bodies.values())), self._design)
        areas |= dict.fromkeys((BILINEAR_AREA, PUBLIC, PUBLIC_SCRATCH, STATE, SCRATCH), 0)
        for location in locations:
            if location.cursor is None:
                end = location.place(self._design, self._shares - 1).offset + self._bytes
                areas[location.area] = max(areas[location.area], end)
        combs = (word for task in tasks for word in task.words if word.op is WordOp.COMB)
        if widest := max((len(word.operands) for word in combs), default=0):
            areas |= area_sizes(widest)
        return _Expansion((), bodies, areas)

    def _pooled(self, function: WordFunction, runs: list[TaskRun], tasks: list[Task]) -> _Expansion:
        unmasked = self._style._replace(design=replace(self._design, shares=1))
        stagings = {task: Staging(task, unmasked) for task in tasks}
        in_turn = [run.task for run in runs]
        made = PooledExport(function, in_turn, stagings, self._design.register, self._passes)
        # Exports that have a block in common often come to the same masks for it.
        bodies: dict[Task, Body] = {
            task: tuple(self._blocks.setdefault(block.steps, block) for block in blocks)
            for task, blocks in made.bodies.items()
        }
        prologue = tuple(self._blocks.setdefault(block.steps, block) for block in made.opening)
        if prologue:
            routine = Routine(self._name("masks"), "draws the pool, and fills its table", prologue)
            return _Expansion(
                (Call(self._tables.setdefault(prologue, routine)),), bodies, made.areas
            )
        return _Expansion((), bodies, made.areas)

    def _name(self, stem: str) -> str:
        self._names[stem] += 1
        return f"{stem}.{self._names[stem]}"

    def _reserved(self, body: Body) -> Body:
        return self._reserver.reserve(body) if self._reserver else body

    def _stride(self, port: str) -> int:
        return self._shares if self._program.circuit.ports[port].secret else 1

    def _size(self, port: str) -> int:
        """The registers of a port that one pass works on."""
        layout = self._program.port_layouts[port]
        return self._program.geometry.words_in(layout) * self._stride(port)

    def _object_bytes(self, port: str) -> int:
        return self._design.register.aligned(self._passes * self._size(port) * self._bytes)

    def _routine(self, task: Task, body: Body, moves: set[_Moves]) -> _Made:
        """The routine of a task. If the same moves follow every call, it makes them itself."""
        own: _Moves = ()
        moving = body
        if len(moves) == 1 and body and isinstance(last := body[-1], Block) and not last.advances:
            [own] = moves
            moving = (*body[:-1], replace(last, advances=own) if own else last)
        if (key := (task, body, own)) not in self._routines:
            self._routines[key] = Routine(self._name(task.name), _describe(task), moving)
        return _Made(self._routines[key], bool(own))

    def _cursor_moves(self, function: WordFunction, runs: list[TaskRun]) -> list[_Moves]:
        """The cursors' moves to their next uses: at the start, after each run, and at the end."""
        moves: list[_Moves] = [()] * (len(runs) + 2)
        areas = {TABLE: ([TABLE], 1, 0)}
        for port in {**function.outputs, **function.inputs}:
            sides = [(True, function.outputs), (False, function.inputs)]
            cursors = [port_cursor(port, writes) for writes, ports in sides if port in ports]
            areas[port_area(port)] = cursors, self._stride(port), self._size(port)
        for area, (cursors, stride, size) in areas.items():
            uses = [(n + 1, stride * v.bases[area]) for n, v in enumerate(runs) if area in v.bases]
            steps, end = _cursor_steps(uses)
            if uses and self._passes > 1:
                steps.append((-1, size - end))
            for after, step in steps:
                moves[after] += tuple((cursor, self._bytes * step) for cursor in cursors if step)
        return moves


def _cursor_steps(uses: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], int]:
    """Turn (run, position) pairs into (run, step after it) pairs, and give the final position."""
    steps = []
    step_from: dict[int, int] = {}
    run = position = step = 0
    for next_run, next_position in uses:
        step = step_from[position] = next_position - position
        steps.append((run, step))
        run, position = next_run, next_position
    # The last step is free to choose. Repeating an earlier one keeps the last turn in its loop.
    step = step_from.get(position, step) if len(uses) > 1 else 0
    return [*steps, (run, step)], position + step


def _describe(task: Task) -> str:
    lines: dict[str, list[int]] = {}
    for word in task.words:
        if word.op is not WordOp.INPUT:
            lines.setdefault(word.span.source.label, []).append(word.span.line)
    places = [
        f"{label}:{'-'.join(map(str, sorted({min(found), max(found)})))}"
        for label, found in lines.items()
    ]
    return ", ".join(places) or "copies words to where they are needed"
