"""Check spilling, scheduling and register assignment together, on the final instructions.

The selected block names a term for every value. The final code is replayed on those terms, from
its registers and numeric addresses alone. It must compute no other term, so no sum was regrouped;
read no register or spill slot that it has not set; draw every random byte at most once, and each
that it needs; align every access; and leave memory as the block says, but for the spill area.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise

from maskc.backend.code import Op, Selected, Unit
from maskc.backend.frame import AFTER_REFILL, Frame
from maskc.backend.halves import LOW, PAIR, cells
from maskc.backend.target import Target
from maskc.ir.shares import RANDOM, Place, cursor_place, parameter
from maskc.support.errors import CheckError

_Term = int
_Value = tuple[_Term, ...]
"""A term for each cell: two for a Q register, and else one."""
_Address = tuple[_Term, int]
_STACK: _Term = 0
_HALF_BYTES = 8


def check_allocation(
    block: Selected, code: Sequence[Op], draws: Mapping[int, int], frame: Frame, target: Target
) -> None:
    """`draws` gives each load's offset in the random stream. It is checked, not trusted."""
    loads = [op for op in block.ops if op.result is not None and op.place]
    spans = sorted((draws.get(op.place.offset, -1), op.opcode.moved) for op in loads if op.place)
    if any(start + size != end for (start, size), (end, _) in pairwise([(0, 0), *spans])):
        raise CheckError("the random words are not drawn once each")
    _Replay(block, draws, frame, target).run(code)


class _Replay:
    def __init__(
        self, block: Selected, draws: Mapping[int, int], frame: Frame, target: Target
    ) -> None:
        self._block = block
        self._frame = frame
        self._target = target
        self._terms: dict[Hashable, _Term] = {"stack": _STACK}
        self._addresses: dict[_Term, _Address] = {_STACK: (_STACK, 0)}
        """For each term that is a pointer, its base and its offset from that."""
        self._memory: dict[_Address, _Term] = {}
        self._places: dict[_Address, Place] = {}
        self._expected: dict[_Address, _Term] = {}
        self._randoms: dict[_Address, tuple[Op, _Value]] = {}
        self._written: dict[tuple[str, int], _Address] = {}
        self._registers: dict[int, _Term] = {}
        self._name_inputs()
        self._name_results(draws)

    def _name_inputs(self) -> None:
        block = self._block
        for cursor, value in block.pointers.items():
            self._set(value, (self._base(cursor),))
        for value, place in block.in_memory.items():
            self._places[self._address(place)] = place
            if value not in block.pointers.values():
                terms = self._fresh_terms(value, place)
                self._set(value, terms[:1] * len(terms) if place.unaligned == 1 else terms)
                self._memory.update(self._by_cell(self._address(place), self._get(value)))

    def _name_results(self, draws: Mapping[int, int]) -> None:
        for op in (*self._block.constants.values(), *self._block.ops):
            if op.result is None:
                assert op.place is not None
                self._expect(op.place, self._get(op.sources[0]))
            elif op.place:
                self._set(op.result, self._fresh_terms(op.result, op.place))
                address = self._base(RANDOM), draws[op.place.offset]
                self._randoms[address] = op, self._get(op.result)
            else:
                self._set(op.result, self._compute(op, may_be_new=True))
        for cursor, distance in self._block.advances:
            self._expect(cursor_place(cursor), (self._offset(self._base(cursor), distance),))

    def _expect(self, place: Place, value: _Value) -> None:
        self._places[self._address(place)] = place
        for address, term in self._by_cell(self._address(place), value):
            self._expected[address], self._places[address] = term, place

    def _term(self, *parts: Hashable) -> _Term:
        return self._terms.setdefault(parts, len(self._terms))

    def _fresh_terms(self, operand: int, name: Hashable) -> _Value:
        return tuple(self._term(name, half) for half in range(len(cells(operand))))

    def _base(self, cursor: str) -> _Term:
        """Where a cursor points when the block begins."""
        term = self._term(cursor)
        if term not in self._addresses:
            self._addresses[term] = term, 0
            if (slot := cursor_place(cursor)).area in self._frame.starts:
                self._memory[_STACK, self._frame.offset(slot)] = term
        return term

    def _offset(self, pointer: _Term, distance: int) -> _Term:
        base, offset = self._addresses[pointer]
        term = self._term(base, offset + distance) if offset + distance else base
        self._addresses[term] = base, offset + distance
        return term

    def _address(self, place: Place) -> _Address:
        return self._base(place.cursor) if place.cursor else _STACK, self._frame.offset(place)

    def _by_cell(self, address: _Address, value: _Value) -> Iterator[tuple[_Address, _Term]]:
        if address in self._places and self._places[address].unaligned == 1:
            return ((address, value[0]) for _ in value)
        return (((address[0], address[1] + _HALF_BYTES * n), term) for n, term in enumerate(value))

    def _get(self, operand: int) -> _Value:
        return tuple(self._registers[cell] for cell in cells(operand))

    def _set(self, operand: int, value: _Value) -> None:
        if operand & PAIR == LOW and not self._target.writes_halves:
            self._registers.pop(operand ^ PAIR, None)
        self._registers.update(zip(cells(operand), value, strict=True))

    def _compute(self, op: Op, may_be_new: bool = False) -> _Value:
        assert op.result is not None
        sources = tuple(map(self._get, op.sources))
        if op.opcode.copies:
            return sum(sources, ())
        if op.opcode.adds:
            return (self._offset(sources[0][0], op.opcode.adds * op.immediate),)
        if op.label:
            return (self._terms[op.label,],)
        name = op.opcode, op.immediate, tuple(sorted(sources)) if op.opcode.commutes else sources
        if may_be_new and op.opcode.indexes:  # it is the cursor that the block names
            [self._terms[name, 0]] = self._get(op.result)
        if may_be_new:
            return self._fresh_terms(op.result, name)
        return tuple(self._terms[name, half] for half in range(len(cells(op.result))))

    def run(self, code: Sequence[Op]) -> None:
        target = self._target
        arguments = map(self._base, map(parameter, range(self._block.parameters)))
        self._registers = dict(zip(target.pointers, arguments, strict=False))
        self._registers[target.stack_pointer] = _STACK
        usable = {*target.registers, *target.pointers, *target.spill_registers, target.scratch}
        for number, op in enumerate(self._one_by_one(code)):
            changed = [] if op.result is None else list(cells(op.result))
            if op.writeback:
                changed += op.sources[-1:]
            if not usable.issuperset(changed):
                raise CheckError(f"instruction {number} writes a reserved register")
            try:
                self._step(op)
            except (KeyError, ValueError):
                where = f"instruction {number} ({op.opcode.syntax.split()[0]})"
                raise CheckError(f"{where} uses a value or place that is not the block's") from None
        if self._randoms:
            raise CheckError("a random word is never read")
        for address, wanted in self._expected.items():
            if self._memory.get(address) != wanted:
                raise CheckError(f"the wrong value ends up at {self._places[address]}")

    def _one_by_one(self, code: Sequence[Op]) -> Iterator[Op]:
        """A load of several registers fills the lowest first, whatever the order of its list."""
        for op in code:
            if op.result is None or not op.loads_sources:
                yield op
                continue
            for register in sorted(op.sources):
                yield Op(self._target.load(register, 0), register, (op.result,), writeback=True)

    def _step(self, op: Op) -> None:
        """Replay one instruction. A `KeyError` means that it does what the block does not."""
        if op.opcode.polls or op.opcode.takes_word:
            self._poll(op)
            return
        if op.clears:
            self._clear(op)
            return
        if op.opcode.unit is Unit.ALU:
            assert op.result is not None
            in_place = "{0}" not in op.opcode.syntax and op.sources
            if in_place and op.result != op.sources[0]:
                raise KeyError
            result = self._compute(op)
            if op.opcode.scratches and self._target.scratch is not None:
                self._registers.pop(self._target.scratch, None)
            self._set(op.result, result)
            return
        (pointer,) = self._get(op.sources[-1])
        address = self._addresses[self._offset(pointer, op.immediate)]
        if not 0 <= op.immediate < op.opcode.reach or address[1] % op.opcode.moved:
            raise KeyError
        if address in self._places and self._places[address].unaligned not in (0, op.opcode.moved):
            raise KeyError
        if op.result is None:
            self._store(address, self._get(op.sources[0]))
        else:
            self._set(op.result, self._load(op, address))
        if op.writeback:
            self._set(op.sources[-1], (self._offset(pointer, op.opcode.moved),))

    def _poll(self, op: Op) -> None:
        """Each word of a hardware generator may be taken at most once."""
        fresh = self._term("a word of the generator")
        if op.result is None:
            for register in self._target.draw_registers:
                self._registers.pop(register, None)
            self._registers[self._target.draw_registers[0]] = fresh
        elif self._registers.pop(op.sources[0]) == fresh:
            self._set(op.result, self._randoms.pop((self._base(RANDOM), op.immediate))[1])
        else:
            raise KeyError

    def _clear(self, op: Op) -> None:
        """A clear leaves useless terms. It may store where the block does, or to the idle slot."""
        if op.result is not None:
            self._set(op.result, self._fresh_terms(op.result, "cleared"))
        if op.opcode.unit is not Unit.ALU:
            pointer = self._offset(self._get(op.sources[-1])[0], op.immediate)
            address = self._addresses[pointer]
            is_idle = address == self._address(cursor_place(AFTER_REFILL))
            if op.result is None and not is_idle:
                self._store(address, self._fresh_terms(op.sources[0], "cleared"), is_clear=True)
            if op.writeback:
                self._set(op.sources[-1], (self._offset(pointer, op.opcode.moved),))

    def _store(self, start: _Address, value: _Value, is_clear: bool = False) -> None:
        for address, term in self._by_cell(start, value):
            if not (address[0] == _STACK and address[1] in self._frame.spills):
                if term != self._expected[address] and not is_clear:
                    raise KeyError
                self._written[self._places[address].cell] = start
            self._memory[address] = term

    def _load(self, op: Op, start: _Address) -> _Value:
        assert op.result is not None
        if start in self._randoms:
            selected, value = self._randoms.pop(start)
            if op.opcode is not selected.opcode:
                raise KeyError
            return value
        if op.opcode.meaning:
            raise KeyError  # only random bytes are loaded with repetition
        if start in self._places and self._written.get(self._places[start].cell, start) != start:
            raise KeyError  # an input, read after the output that may be the same object
        return tuple(self._memory[address] for address, _ in self._by_cell(start, cells(op.result)))
