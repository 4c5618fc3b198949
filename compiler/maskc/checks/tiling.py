"""Check that a gadget that runs as loops over tiles has exactly the wires of the whole gadget.

Both are run symbolically. They must give the same expressions, up to a renaming of random words.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import count

from maskc.ir.shares import Block, Routine, ShareOp, blocks_in_turn, parameter
from maskc.support.errors import CheckError

_Address = tuple[int, int]
"""The number of a pointer argument, and an offset from it."""


def check_parts(parts: Routine, whole: Routine) -> None:
    ours, theirs = _Run(parts), _Run(whole)
    if ours.memory.keys() != theirs.memory.keys() or len(ours.wires) != len(theirs.wires):
        raise CheckError(f"the parts of '{whole.name}' do more or less than the whole")
    partners: dict[int, int] = {}
    pending = [(wire, theirs.memory[address]) for address, wire in ours.memory.items()]
    while pending:
        wire, partner = pending.pop()
        (label, operands), (wanted, others) = ours.wires[wire], theirs.wires[partner]
        if wire not in partners:
            pending += zip(operands, others, strict=False)
        if label != wanted or partners.setdefault(wire, partner) != partner:
            raise CheckError(f"the parts of '{whole.name}' have a wire that the whole has not")
    if len(set(partners.values())) != len(theirs.wires):
        raise CheckError(f"the parts of '{whole.name}' lack a wire of the whole")


class _Run:
    def __init__(self, routine: Routine) -> None:
        self.wires: list[tuple[Hashable, tuple[int, ...]]] = []
        self.memory: dict[_Address, int] = {}
        self._numbers: dict[Hashable, int] = {}
        self._draws = count()
        names = routine.cursors or [(parameter(number),) for number in range(routine.parameters)]
        self._cursors = {name: (number, 0) for number, each in enumerate(names) for name in each}
        for block in blocks_in_turn(routine.body):
            self._block(block)

    def _wire(self, label: Hashable, operands: tuple[int, ...] = (), draw: int = 0) -> int:
        number = self._numbers.setdefault((label, operands, draw), len(self.wires))
        if number == len(self.wires):
            self.wires.append((label, operands))
        return number

    def _block(self, block: Block) -> None:
        values: list[int] = []
        stored: dict[_Address, int] = {}
        for step in block.steps:
            operands = tuple(values[operand] for operand in step.operands)
            if step.place is None:
                draw = next(self._draws) if step.op is ShareOp.RANDOM else 0
                values.append(self._wire((step.op, step.value), operands, draw))
                continue
            argument, offset = self._cursors[step.place.cursor or ""]
            address = argument, offset + step.place.offset
            if operands:
                values.append(stored.setdefault(address, operands[0]))
            elif address in self.memory:
                values.append(self.memory[address])
            else:
                values.append(self._wire(address))
        self.memory |= stored
        for cursor, distance in block.advances:
            argument, offset = self._cursors[cursor]
            self._cursors[cursor] = argument, offset + distance
