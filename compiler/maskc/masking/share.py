"""From the word program to the share program: one function for each export and each secret port."""

from __future__ import annotations

from collections import Counter
from functools import cache

from maskc.ir.registers import WORD_BYTES
from maskc.ir.shares import (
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
    Reserve,
    Routine,
    ShareOp,
    ShareProgram,
    Statement,
    port_area,
    port_cursor,
    walk,
)
from maskc.ir.words import WordFunction, WordOp, WordProgram
from maskc.masking.expand import expand_task
from maskc.masking.gadget_code import gadget_routine, refresh_in_place
from maskc.masking.homes import Task, Visit, assign_homes
from maskc.masking.randomness import Reserver
from maskc.masking.reroll import reroll
from maskc.masking.schemes import Design, applied_design
from maskc.masking.stages import Staging, Style
from maskc.options import Options

# Instructions that a function may spend on unrolling; and the instructions of a gadget, and the
# share count, up to which it unrolls regardless.
_INLINE_GADGETS, _ALWAYS_INLINE = 4000, 42
_UNROLLED_SHARES, _ALWAYS_UNROLLED = 7000, 3
_PORT = "port"
"""The area and the cursor of a port's refresh function."""


def share(program: WordProgram, options: Options, registers: int) -> ShareProgram:
    design = applied_design(options, program)
    passes, stream = program.geometry.passes(options.blocks), options.generator is None
    sharer = _Sharer(program, design, passes, registers, stream)
    functions = {name: sharer.export(function) for name, function in program.functions.items()}
    for name, port in program.circuit.ports.items():
        functions[f"{name}_refresh"] = sharer.port_refresh(name, port.secret)
    return ShareProgram(program, design.registers, functions, stream)


class _Sharer:
    def __init__(
        self, program: WordProgram, design: Design, passes: int, registers: int, stream: bool
    ) -> None:
        self._program = program
        self._design = design
        self._shares = design.registers
        self._registers = registers
        self._passes = passes
        self._bytes = design.register.bytes
        self._reserver = Reserver(design.register) if stream else None
        self._routines: dict[tuple[Task, Style], tuple[Routine, Staging]] = {}
        self._names: Counter[str] = Counter()

    def export(self, function: WordFunction) -> Function:
        visits, table = assign_homes(self._program, function)
        tasks = list(dict.fromkeys(visit.task for visit in visits))
        style = self._style(tasks)
        routines = {task: self._routine(task, style) for task in tasks}
        calls = [Call(routines[visit.task][0]) for visit in visits]
        body = reroll(self._with_cursors(function, visits, calls))
        if self._passes > 1:
            lanes = self._program.geometry.lanes
            body = (Loop(self._passes, body, f"{self._passes} passes of {lanes} block(s)"),)
        homes = [home for task in tasks for _, home in task.reads + task.writes]
        homes += [home for _, staging in routines.values() for home in staging.read_from.values()]
        areas = dict.fromkeys((PUBLIC, PUBLIC_SCRATCH, STATE, SCRATCH), 0)
        for home in homes:
            if home.cursor is None:
                end = home.place(self._design, self._shares - 1).offset + self._bytes
                areas[home.area] = max(areas[home.area], end)
        arguments = (
            *(Argument(port_cursor(p, True), self._object_bytes(p)) for p in function.outputs),
            *(Argument(port_cursor(port, False)) for port in function.inputs),
        )
        span = self._program.circuit.exports[function.name].span
        purpose = f"export {function.name} of {span.label}"
        body = self._reserved(body)
        requests = (statement.words for statement in walk(body) if isinstance(statement, Reserve))
        if (largest := max(requests, default=0)) > MAX_REQUEST_WORDS:
            areas[STASH] = WORD_BYTES * largest
        constants = tuple(map(self._design.register.in_every_lane, table))
        return Function(function.name, purpose, arguments, body, areas, constants)

    def port_refresh(self, port: str, secret: bool) -> Function:
        """Word by word and in place, so that a failure at any point keeps the port's value."""
        body: Body = ()
        if secret and self._design.shares > 1:
            words = self._passes * self._size(port) // self._shares
            # Half registers go two at a time, so that no random word is skipped for alignment.
            together = 2 if self._design.register.half else 1
            for turns, size in ((words // together, together), (words % together, 1)):
                if turns:
                    call = Call(refresh_in_place(self._design, self._registers, _PORT, size))
                    body += (Loop(turns, (call,), f"{turns * size} word(s)"),)
            body = self._reserved(body)
        return Function(f"{port}_refresh", f"refresh of {port}", (Argument(_PORT),), body, {})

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

    def _style(self, tasks: list[Task]) -> Style:
        style = Style(self._design, self._registers)
        words = [word for task in tasks for word in task.words if word.secret]
        ops = Counter(word.op for word in words if not word.op.is_gadget)
        gadgets = Counter(style.code(word) for word in words if word.op.is_gadget)
        sizes = {code: _instructions(gadget_routine(code)) for code in gadgets}
        gadget_code = sum(size * gadgets[code] for code, size in sizes.items())
        free_rotations = 0 if self._design.register.vector else ops[WordOp.ROTATE]
        linear_code = 3 * self._shares * (ops.total() - free_rotations) // 2
        too_long = gadget_code > _INLINE_GADGETS and max(sizes.values()) > _ALWAYS_INLINE
        return style._replace(
            call_gadgets=too_long and not any(word.paired for t in tasks for word in t.words),
            loop_over_shares=linear_code > _UNROLLED_SHARES and self._shares > _ALWAYS_UNROLLED,
        )

    def _routine(self, task: Task, style: Style) -> tuple[Routine, Staging]:
        if (task, style) not in self._routines:
            staging = Staging(task, style)
            self._names[task.name] += 1
            routine = Routine(
                f"{task.name}.{self._names[task.name]}",
                _describe(task),
                expand_task(task, staging, style),
            )
            self._routines[task, style] = routine, staging
        return self._routines[task, style]

    def _with_cursors(self, function: WordFunction, visits: list[Visit], calls: list[Call]) -> Body:
        """The calls, each followed by the moves that take its cursors to their next use."""
        moves: list[list[tuple[str, int]]] = [[] for _ in range(len(visits) + 1)]
        areas = {TABLE: ([TABLE], 1, 0)}
        for port in {**function.outputs, **function.inputs}:
            sides = [(True, function.outputs), (False, function.inputs)]
            cursors = [port_cursor(port, writes) for writes, ports in sides if port in ports]
            areas[port_area(port)] = cursors, self._stride(port), self._size(port)
        closing = []
        for area, (cursors, stride, size) in areas.items():
            uses = [
                (n + 1, stride * v.bases[area]) for n, v in enumerate(visits) if area in v.bases
            ]
            steps, end = _cursor_steps(uses)
            for after, step in steps:
                moves[after] += [(cursor, self._bytes * step) for cursor in cursors if step]
            if uses and size != end and self._passes > 1:
                closing += [(cursor, self._bytes * (size - end)) for cursor in cursors]
        body: list[Statement] = []
        for call, advances in zip([None, *calls, None], [*moves, closing], strict=True):
            body += [call] if call else []
            body += [_advance(tuple(advances))] if advances else []
        return tuple(body)


def _cursor_steps(uses: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], int]:
    """From (visit, position) pairs to (visit, step after it) pairs, and the final position."""
    steps = []
    step_from: dict[int, int] = {}
    visit = position = step = 0
    for next_visit, next_position in uses:
        step = step_from[position] = next_position - position
        steps.append((visit, step))
        visit, position = next_visit, next_position
    # The last step is free to choose. Repeating an earlier one keeps the last turn in its loop.
    step = step_from.get(position, step) if len(uses) > 1 else 0
    return [*steps, (visit, step)], position + step


@cache
def _advance(advances: tuple[tuple[str, int], ...]) -> Block:
    """Equal moves are one object, so that `reroll` sees them repeat."""
    return Block((), advances)


def _instructions(gadget: Routine) -> int:
    """Roughly: constants fold into their users, and so do rotations unless on vectors."""
    [block] = (statement for statement in gadget.body if isinstance(statement, Block))
    free = {ShareOp.CONSTANT} if block.register.vector else {ShareOp.CONSTANT, ShareOp.ROTATE}
    return sum(step.op not in free for step in block.steps)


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
