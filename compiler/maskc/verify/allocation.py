"""Check spilling, scheduling and register assignment together, on the final instructions.

The selected block names a term for every value. The final code is replayed on those terms, from
its registers and numeric addresses alone. It must compute no other term, so no sum was regrouped;
read no register or spill slot that it has not set; draw every random word exactly once; and leave
memory as the block says, but for the spill area.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from maskc.backend.code import Op, Selected, Unit
from maskc.backend.frame import Frame
from maskc.backend.target import Target
from maskc.errors import CheckError
from maskc.ir.shares import RANDOM, WORD_BYTES, Place

_Term = int
_Address = tuple[_Term, int]
_STACK: _Term = 0


def check_allocation(
    block: Selected, code: Sequence[Op], draws: Sequence[int], frame: Frame, target: Target
) -> None:
    """`draws` is a hint: for each word of the random stream, which draw of the block it is."""
    if sorted(draws) != list(range(sum(op.opcode.unit is Unit.LOAD for op in block.ops))):
        raise CheckError("the random words are not drawn once each")
    _Replay(block, draws, frame, target).run(code)


class _Replay:
    def __init__(self, block: Selected, draws: Sequence[int], frame: Frame, target: Target) -> None:
        self._block = block
        self._frame = frame
        self._target = target
        self._terms: dict[Hashable, _Term] = {"stack": _STACK}
        self._values = {value: self._term("argument", value) for value in block.arguments}
        self._values.update((v, self._term(place)) for v, place in block.homes.items())
        self._memory = {self._address(place): self._values[v] for v, place in block.homes.items()}
        self._cells = {self._address(place): place.cell for place in block.homes.values()}
        self._expected: dict[_Address, _Term] = {}
        self._randoms: dict[_Address, _Term] = {}
        position = {draw: WORD_BYTES * word for word, draw in enumerate(draws)}
        for op in (*block.constants.values(), *block.ops):
            sources = [self._values[source] for source in op.sources]
            if op.result is None:
                assert op.place is not None
                self._expected[self._address(op.place)] = sources[0]
                self._cells[self._address(op.place)] = op.place.cell
            elif op.place and op.place.area == RANDOM:
                self._values[op.result] = self._term(op.place)
                address = sources[0], position[op.place.offset // WORD_BYTES]
                self._randoms[address] = self._values[op.result]
            else:
                self._values[op.result] = self._term(op.opcode, op.immediate, *sources)

    def _term(self, *parts: Hashable) -> _Term:
        return self._terms.setdefault(parts, len(self._terms))

    def _address(self, place: Place) -> _Address:
        base = self._values[self._block.pointers[place.cursor]] if place.cursor else _STACK
        return base, self._frame.offset(place)

    def run(self, code: Sequence[Op]) -> None:
        arguments = (self._values[value] for value in self._block.arguments)
        terms = dict(zip(self._target.registers, arguments, strict=False))
        addresses = {register: (term, 0) for register, term in terms.items()}
        addresses[self._target.stack_pointer] = _STACK, 0
        written: dict[tuple[str, int], _Address] = {}
        for number, op in enumerate(code):
            try:
                term, address = self._step(op, terms, addresses, written)
            except KeyError:
                where = f"instruction {number} ({op.opcode.syntax.split()[0]})"
                raise CheckError(f"{where} uses a value or place that is not the block's") from None
            if op.result is not None:
                if op.result not in self._target.registers:
                    raise CheckError(f"instruction {number} writes a reserved register")
                terms.pop(op.result, None)
                if term is not None:
                    terms[op.result] = term
                addresses[op.result] = address
        if self._randoms:
            raise CheckError("a random word is never read")
        for address, wanted in self._expected.items():
            if self._memory.get(address) != wanted:
                raise CheckError(f"the wrong value ends up at {self._cells[address]}")

    def _step(
        self,
        op: Op,
        terms: dict[int, _Term],
        addresses: dict[int, _Address],
        written: dict[tuple[str, int], _Address],
    ) -> tuple[_Term | None, _Address]:
        """The result, as a value and as an address. Anything unknown is a `KeyError`."""
        if op.opcode.unit is Unit.ALU:
            key = (op.opcode, op.immediate, *(terms.get(source) for source in op.sources))
            if (term := self._terms.get(key)) is not None:
                if op.opcode is not self._target.far_add:
                    return term, (term, 0)
            elif op.opcode is not self._target.far_add:
                raise KeyError
            base, offset = addresses[op.sources[0]]
            return term, (base, offset + op.immediate)
        base, offset = addresses[op.sources[-1]]
        address = base, offset + op.immediate
        if not 0 <= op.immediate < self._target.reach:
            raise KeyError
        if op.opcode.unit is Unit.STORE:
            if not (base == _STACK and address[1] in self._frame.spills):
                if terms[op.sources[0]] != self._expected[address]:
                    raise KeyError
                written[self._cells[address]] = address
            self._memory[address] = terms[op.sources[0]]
            return None, address
        if address in self._randoms:
            term = self._randoms.pop(address)
        elif address in self._cells and written.get(self._cells[address], address) != address:
            raise KeyError  # an input, read after the output that may be the same object
        else:
            term = self._memory[address]
        return term, (term, 0)
