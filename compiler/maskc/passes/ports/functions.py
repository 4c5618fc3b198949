"""Add the functions of every port to a share program."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from maskc.ir.circuit import Port
from maskc.ir.shares import (
    STAGED,
    Argument,
    Block,
    Body,
    Call,
    Function,
    Loop,
    Place,
    Randomness,
    Reserve,
    Routine,
    ShareProgram,
    Statement,
)
from maskc.options import Options
from maskc.passes.ports import sharing
from maskc.passes.ports.chunks import Chunk, Shape, cut_into_chunks
from maskc.passes.ports.residues import ResiduePort
from maskc.passes.ports.sharing import PORT, Run
from maskc.passes.ports.transfers import Transfer
from maskc.passes.shares.modular_code import work_areas
from maskc.passes.shares.randomness import Reserver, request_words, stream_if_drawn
from maskc.passes.shares.reroll import advance, repeated, reroll
from maskc.security.schemes import applied_design

STRING = "bytes"
"""The area and the cursor of a byte string."""
_REGISTERS_A_ROUTINE = 32
"""Routines that mask, add up or zero are unrolled over about so many registers."""
_REFRESHED_A_TURN = 4
"""At two shares, a loop's control takes as long as the refresh of a word."""
_MOST_SPREAD_OUT = 64
"""Staged rows lie as in the port, so that one transfer serves both, up to so many registers."""
_MOST_ALIGNED_FORMS = 2
"""A port with more shapes, such as round keys, is seldom moved, and gets no form for words."""

_TRNG_STREAM_WORDS = 32
"""What `NAME_trng_stream` has room for."""

_OnChunk = Callable[[Shape, int], Body]
"""Gives the code for a chunk, from its shape and the words between its first and the pass's end."""


def add_port_functions(program: ShareProgram, options: Options, registers: int) -> ShareProgram:
    words, functions = program.words, dict(program.functions)
    alike: dict[object, list[Port]] = {}
    for port in words.circuit.ports.values():
        key = port.width, port.modulus, port.secret, words.port_layouts[port.name]
        alike.setdefault(key, []).append(port)
    reserver = Reserver(request_words(words.geometry.register))
    users: list[tuple[Function, list[str]]] = []
    for ports in alike.values():
        # `wipe` and `refresh` also serve ports that only have the same size.
        for function in _PortCode(program, options, registers, ports[0], reserver).functions():
            owners = next((owners for same, owners in users if same == function), [])
            if not owners:
                users.append((function, owners))
            owners += (port.name for port in ports)
    for function, owners in users:
        # An export of the same name was there before `wipe`, and keeps it.
        names = [f"{port}_{function.name}" for port in owners]
        if names := [name for name in names if name not in words.functions]:
            purpose = f"{function.name} of {', '.join(owners)}"
            functions[names[0]] = replace(
                function, name=names[0], purpose=purpose, aliases=tuple(names[1:])
            )
    return replace(program, functions=functions)


def _advance(port: int, string: int) -> Body:
    return advance(tuple(move for move in ((PORT, port), (STRING, string)) if move[1]))


def _in_groups(count: int, most: int, code: Callable[[int], Statement], unit: str) -> Body:
    """Cover `count` things with code that takes up to `most` and moves its cursor on."""
    turns, rest = divmod(count, most)
    whole = repeated(turns, (code(most),), f"times {most} {unit}") if turns else ()
    return (*whole, code(rest)) if rest else whole


def _reserved_by_call(body: Body) -> Body:
    """Ask for the words of one routine at a time: see `_TRNG_STREAM_WORDS`."""
    result: list[Statement] = []
    for statement in body:
        if isinstance(statement, Loop):
            statement = replace(statement, body=_reserved_by_call(statement.body))
        elif statement.random_words:
            result.append(Reserve(statement.random_words))
        result.append(statement)
    return tuple(result)


class _PortCode:
    def __init__(
        self,
        program: ShareProgram,
        options: Options,
        registers: int,
        port: Port,
        reserver: Reserver,
    ) -> None:
        self._options = options
        self._port = port
        self._registers = registers
        self._reserver = reserver
        self._design = design = applied_design(options, program.words)
        self._geometry = program.words.geometry
        self._layout = program.words.port_layouts[port.name]
        self._size = design.register.bytes
        self._fields = design.registers if port.secret else 1
        self._words_a_row = design.shares if design.packed else 1
        self._words_a_pass = self._geometry.words_in(self._layout)
        self._words = self._words_a_pass * self._geometry.passes(options.blocks)
        self._object_bytes = design.register.aligned(self._words * self._fields * self._size)
        self._string_bytes = port.bytes * options.blocks
        self._is_masked = port.secret and design.shares > 1
        self._residues = None
        if port.modulus and design.shares > 1:
            passes = self._geometry.passes(options.blocks)
            self._residues = ResiduePort(port, design, self._geometry, passes)
        public = (each.name for each in program.words.circuit.ports.values() if not each.secret)
        self._stages_as_public = options.optimize == "size" and any(
            program.words.port_layouts[name] == self._layout for name in public
        )
        """Whether encode and decode take the transfer of a public port."""
        self._chunks = cache(self._cut)
        self._is_regular = cache(self._has_few_shapes)
        self._staged = 0
        """The bytes of the frame that the function in hand needs."""

    def functions(self) -> Iterator[Function]:
        port, string = Argument(PORT), Argument(STRING)
        if self._is_masked:
            yield self._function(
                "encode", self._encode(), Argument(PORT, self._object_bytes), string
            )
        else:
            yield self._function("encode", self._encode(), port, string)
        yield self._function("decode", self._decode(), string, port)
        yield self._refresh()
        yield self._function("from_shares", self._from_shares(), port, string)
        yield self._function("to_shares", self._to_shares(), string, port)
        yield self._function("wipe", self._zero(), port)

    def _function(self, name: str, body: Body, *arguments: Argument) -> Function:
        """Encode takes its words from a stream even if the kernel reads a generator."""
        while body and isinstance(body[-1], Block) and not body[-1].steps:
            body = body[:-1]
        areas, self._staged = work_areas(body, self._design) | {STAGED: self._staged}, 0
        randomness = stream_if_drawn(body)
        if not self._options.generator:
            body = self._reserver.reserve(body)
        elif self._residues:
            body = Reserver(_TRNG_STREAM_WORDS).reserve(body)
        else:
            body = _reserved_by_call(body)
        return Function(name, name, arguments, body, areas, randomness=randomness)

    def _refresh(self) -> Function:
        """Whole words at a time, so that a failure at any point keeps the port's value."""
        body: Body = ()
        if self._is_masked and self._residues:
            body = self._residues.refreshed()
        elif self._is_masked:
            # Half registers go two at a time, so that no random word is skipped for alignment.
            most = 2 if self._design.register.half else 1
            is_long = self._words >= _REGISTERS_A_ROUTINE and self._options.optimize == "speed"
            if is_long and self._fields == 2 and not self._options.generator:
                most = _REFRESHED_A_TURN
            body = self._on_all_words(most, lambda run: sharing.refreshing(run, self._registers))
        arguments, areas = (Argument(PORT),), work_areas(body, self._design)
        if self._options.generator:
            return Function("refresh", "", arguments, body, areas, randomness=Randomness.GENERATOR)
        body = self._reserver.reserve(body)
        return Function("refresh", "", arguments, body, areas, randomness=stream_if_drawn(body))

    def _encode(self) -> Body:
        """All masks come first, so that neither the port nor a refill ever sees the clear value."""
        if not self._is_masked:
            if self._design.packed:
                return self._add_strings(1)
            moves = self._walk(True, lambda shape, _: (self._move_in_place(shape, True),))
            return self._zero_empty_words() + moves
        back = _advance(-self._words * self._fields * self._size, 0)
        if residues := self._residues:

            def on_chunk(shape: Shape, _: int) -> Body:
                move = self._move(shape, True, offsets := self._stage(shape), Place(STAGED, 0))
                return move, *residues.with_rows_added(offsets)

            masks = residues.masked(_TRNG_STREAM_WORDS if self._options.generator else 0)
            return _joined([*masks, *back, *self._walk(True, on_chunk)])
        most = max(1, _REGISTERS_A_ROUTINE // self._design.shares)
        most += most % 2 if self._design.register.half else 0
        adding = self._walk(True, partial(self._move_in, routine=sharing.sum_with_row))
        return _joined([*self._on_all_words(most, sharing.masking), *back, *adding])

    def _decode(self) -> Body:
        if not (self._design.packed or self._is_masked):
            return self._walk(False, lambda shape, _: (self._move_in_place(shape, False),))

        def on_chunk(shape: Shape, words: int) -> Body:
            offsets = self._stage(shape)
            sums: Iterable[Statement] = self._on_rows(shape, words, sharing.sum_of_shares, offsets)
            if self._residues:
                sums = self._residues.summed_into_rows(offsets)
            return *sums, self._move(shape, False, offsets, Place(STAGED, 0))

        return self._walk(False, on_chunk)

    def _from_shares(self) -> Body:
        if (residues := self._residues) and not self._port.secret:

            def added_up(shape: Shape, _: int) -> Body:
                offsets, shares = self._stage(shape), range(self._design.shares)
                size = offsets[-1] + self._size
                self._staged = max(self._staged, size * len(shares))
                moves = (
                    self._move(shape, True, offsets, Place(STAGED, size * n), n) for n in shares
                )
                return *moves, *residues.summed_from_rows(offsets, size)

            return self._walk(True, added_up)
        if not self._port.secret:
            return self._add_strings(self._design.shares)
        if not self._design.packed:
            body = self._walk(True, lambda shape, _: self._each_share_in_place(shape, True))
            return self._zero_empty_words() + body

        def on_chunk(shape: Shape, words: int) -> Body:
            return self._each_string(self._move_in(shape, words, sharing.next_share_in))

        return self._zero() + self._walk(True, on_chunk)

    def _to_shares(self) -> Body:
        if not self._port.secret:
            rest = (self._design.shares - 1) * self._string_bytes
            zeros = self._zero_places(Place(STRING, 0, STRING, 1), rest)
            return *self._decode(), *_advance(0, self._string_bytes), *zeros
        if not self._design.packed:
            return self._walk(False, lambda shape, _: self._each_share_in_place(shape, False))

        def on_chunk(shape: Shape, words: int) -> Body:
            offsets = self._stage(shape)
            copy, copying, taking = self._size * len(offsets), [], []
            for row, offset in zip(shape.rows, offsets, strict=True):
                run, place = self._run_of(row, words), Place(STAGED, copy)
                copying.append(Call(sharing.working_copy(run), (self._row_place(row), place)))
                taking.append(Call(sharing.next_share_out(run), (place, Place(STAGED, offset))))
                copy += self._size * run.words
            self._staged = max(self._staged, copy)
            move = self._move(shape, False, offsets, Place(STAGED, 0))
            return *copying, *self._each_string((*taking, move))

        return self._walk(False, on_chunk)

    def _add_strings(self, strings: int) -> Body:
        """Make a public port the sum of some strings."""

        def on_chunk(shape: Shape, words: int) -> Body:
            body = self._move_in(shape, words, sharing.sum_with_row)
            return self._each_string(body) if strings > 1 else body

        return self._zero() + self._walk(True, on_chunk)

    def _zero(self) -> Body:
        registers = self._object_bytes // self._size
        return self._zero_places(Place(PORT, 0, PORT), registers) + _advance(-self._object_bytes, 0)

    def _zero_empty_words(self) -> Body:
        """A word with no bit of the port belongs to no chunk."""
        return () if all(self._geometry.occupancy(self._layout)) else self._zero()

    def _zero_places(self, first: Place, count: int) -> Body:
        def code(places: int) -> Block:
            return sharing.zeroing(self._design, first, places)

        return _in_groups(count, _REGISTERS_A_ROUTINE // 2, code, "places")

    def _on_all_words(self, most: int, routine: Callable[[Run], Routine]) -> Body:
        def code(words: int) -> Call:
            return Call(routine(Run(self._design, True, words)))

        return _in_groups(self._words, most, code, "words")

    def _each_share_in_place(self, shape: Shape, inward: bool) -> Body:
        return self._each_string((self._move_in_place(shape, inward),), self._size)

    def _each_string(self, body: Body, port_step: int = 0) -> Body:
        """Repeat for the string of every share, and leave the cursors where they were."""
        if (shares := self._design.shares) == 1:
            return body
        turn = (*body, *_advance(port_step, self._string_bytes))
        back = _advance(-shares * port_step, -shares * self._string_bytes)
        return Loop(shares, turn, f"{shares} shares"), *back

    def _cut(self, blocks: int, inward: bool) -> list[Chunk]:
        return cut_into_chunks(self._port, self._layout, self._geometry, blocks, inward)

    def _has_few_shapes(self, inward: bool) -> bool:
        chunks = self._chunks(min(self._options.blocks, self._geometry.lanes), inward)
        return len({chunk.shape for chunk in chunks}) <= _MOST_ALIGNED_FORMS

    def _walk(self, inward: bool, on_chunk: _OnChunk) -> Body:
        """Take the cursors to every chunk of every pass, and then back."""
        lanes = self._geometry.lanes
        full, rest = divmod(self._options.blocks, lanes)
        word_bytes = self._fields * self._size
        pass_bytes = word_bytes * self._words_a_pass
        body: Body = ()
        for passes, blocks in ((full, lanes), (min(rest, 1), rest)):
            statements: list[Statement] = []
            at = 0, 0
            for byte, row, shape in self._chunks(blocks, inward) if passes else ():
                word = row * self._words_a_row
                statements += _advance(word_bytes * word - at[0], byte - at[1])
                statements += on_chunk(shape, self._words_a_pass - word)
                at = word_bytes * word, byte
            statements += _advance(pass_bytes - at[0], blocks * self._port.bytes - at[1])
            body += repeated(passes, reroll(_joined(statements)), "passes")
        return _joined([*body, *_advance(-word_bytes * self._words, -self._string_bytes)])

    def _move_in_place(self, shape: Shape, inward: bool) -> Call:
        offsets = tuple(self._row_place(row).offset for row in shape.rows)
        return self._move(shape, inward, offsets, Place(PORT, 0, PORT))

    def _move_in(self, shape: Shape, words: int, routine: Callable[[Run], Routine]) -> Body:
        """Move a string to the frame, from where a routine takes it to the port."""
        offsets = self._stage(shape)
        move = self._move(shape, True, offsets, Place(STAGED, 0))
        return move, *self._on_rows(shape, words, routine, offsets)

    def _move(
        self, shape: Shape, inward: bool, offsets: tuple[int, ...], rows: Place, string: int = 0
    ) -> Call:
        transfer = Transfer(shape, inward, offsets, self._geometry.register_bits, self._registers)
        routine = transfer.routine(self._options.optimize == "speed" and self._is_regular(inward))
        return Call(routine, (Place(STRING, string * self._string_bytes, STRING), rows))

    def _stage(self, shape: Shape) -> tuple[int, ...]:
        """Make room in the frame for a chunk's rows, and give their offsets."""
        offsets = tuple(self._row_place(row).offset for row in shape.rows)
        if (
            self._design.packed
            or self._stages_as_public
            or offsets[-1] >= self._size * _MOST_SPREAD_OUT
        ):
            offsets = tuple(range(0, self._size * len(offsets), self._size))
        self._staged = max(self._staged, offsets[-1] + self._size)
        return offsets

    def _row_place(self, row: int) -> Place:
        return Place(PORT, row * self._words_a_row * self._fields * self._size, PORT)

    def _run_of(self, row: int, words: int) -> Run:
        count = min(self._words_a_row, words - row * self._words_a_row)
        return Run(self._design, self._port.secret, count)

    def _on_rows(
        self, shape: Shape, words: int, routine: Callable[[Run], Routine], offsets: tuple[int, ...]
    ) -> Iterator[Call]:
        """Call a routine on all words of a chunk, and on their staged rows."""
        most = 1 if self._design.packed else max(1, _REGISTERS_A_ROUTINE // self._fields)
        rows = enumerate(shape.rows)
        for _, group in groupby(rows, lambda each: (each[1] - each[0], each[0] // most)):
            (first, row), *others = group
            run = self._run_of(row, words)
            if others:
                stride = (offsets[first + 1] - offsets[first]) // self._size
                run = run._replace(words=1 + len(others), stride=stride)
            yield Call(routine(run), (self._row_place(row), Place(STAGED, offsets[first])))


def _joined(statements: list[Statement]) -> Body:
    """Make neighbouring moves of the cursors one."""
    joined: list[Statement] = []
    for only_moves, group in groupby(statements, lambda s: isinstance(s, Block) and not s.steps):
        if only_moves:
            total: Counter[str] = Counter()
            for block in group:
                assert isinstance(block, Block)
                total.update(dict(block.advances))
            joined += _advance(total[PORT], total[STRING])
        else:
            joined += group
    return tuple(joined)
