"""A `Target` for a core that has a scratch register, and whose timing is a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from maskc.backend.code import Op, Opcode, Selected, Spilled, Unit
from maskc.backend.frame import ZEROS, Frame, saved_slot
from maskc.backend.hardening.clearing import Clearer, clearing
from maskc.backend.hardening.guard import Guard
from maskc.backend.hardening.model import Table
from maskc.backend.listing import Linkage
from maskc.backend.target import Target
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.scalar.assign import Assigner
from maskc.backend.targets.scalar.instructions import ScalarSet
from maskc.backend.targets.scalar.reorder import reorder
from maskc.backend.targets.scalar.schedule import with_few_clears
from maskc.backend.targets.scalar.select import select
from maskc.hardware.registers import RegisterFile
from maskc.ir.shares import Function


@dataclass(frozen=True, kw_only=True)
class SmallCore:
    """It is its own `Clock`, with no state."""

    instructions: ScalarSet
    convention: CoreSet
    leakage: Table
    cycles: Callable[[Op, bool], int]
    """Of an instruction, given whether it jumps."""
    registers: tuple[int, ...]
    """For values, those that cost nothing to use first."""
    spill_registers: tuple[int, ...] = ()
    saved_if_changed: tuple[int, ...]
    """The caller's registers that `CoreSet.save` leaves to the frame."""
    scratch: int
    public: int
    """A register that never holds a secret, and that clears read."""
    flush: Op
    """Clears the ALU's latches, and no register."""
    zeroing: Callable[[int], Op]
    """Clears a register without reading it, and the ALU's latches too."""
    copy: Opcode
    from_sp: Mapping[Opcode, Opcode] = field(default_factory=dict)
    """The transfers that reach further from the stack pointer."""
    start = None

    def run(self, state: None, ops: Sequence[Op], taken: bool) -> tuple[int, None]:
        return sum(self.cycles(op, taken and op is ops[-1]) for op in ops), None


def small_target(
    core: SmallCore, linkage: Callable[[SmallCore, str, Function, Frame], Linkage], template: str
) -> Target:
    convention, rows = core.convention, core.instructions
    names = convention.register_names
    has_two_addresses = rows.logic["eor"].two_address
    return Target(
        file=RegisterFile(32, len(core.registers)),
        registers=core.registers,
        pointers=core.registers,
        scratch=core.scratch,
        spill_registers=core.spill_registers,
        copy=core.copy,
        pointer_bytes=convention.pointer_bytes,
        register_names=names,
        stack_pointer=convention.sp,
        stack_alignment=convention.stack_alignment,
        frame_remainder=-convention.saved_bytes % convention.stack_alignment,
        control_words=tuple(saved_slot(names[each]) for each in core.saved_if_changed),
        load=lambda _, unaligned: rows.load_byte if unaligned else rows.load,
        store=lambda _: rows.store,
        select=partial(select, rows),
        reorder=reorder,
        schedule=with_few_clears,
        assign=partial(_assign, core),
        leakage=core.leakage,
        kept_by=lambda _: 0 if has_two_addresses else 1,
        clock=core,
        linkage=partial(linkage, core),
        template=template,
    )


def _assign(
    core: SmallCore, _: Selected, block: Spilled, frame: Frame, guard: Guard | None
) -> list[Op]:
    # A contract would otherwise have a block clear, and so save, registers that it never uses.
    in_contracts = [each for each in core.registers if each not in core.saved_if_changed]
    clearer = Clearer(guard, _Clears(core, frame), in_contracts) if guard else None
    return _SmallAssigner(core, block, frame, clearer).run()


class _SmallAssigner(Assigner):
    def __init__(
        self, core: SmallCore, block: Spilled, frame: Frame, clearer: Clearer | None
    ) -> None:
        super().__init__(block, frame, core.registers, clearer, core.convention.sp, core.scratch)
        self._core = core
        self._taken = set(self._register.values())

    def _choices(self, op: Op) -> list[int]:
        """A register that has not been used yet must be cleared, and perhaps be saved."""
        self._taken.update(each.result for each in self._ops[-3:] if each.result is not None)
        choices = sorted(self._free & self._taken)
        read = {self._register[source] for source in op.sources}
        if len(set(choices) - read) < 2 or op.opcode.two_address:
            choices += sorted(self._free - self._taken)[:1]
        return choices

    def _page_steps(self, base: int, offset: int) -> list[Op]:
        return self._core.convention.add_offset(self._far, base, offset)

    def _reaches(self, op: Op, base: int) -> bool:
        further = self._core.from_sp.get(op.opcode) if base == self._sp else None
        if further and op.immediate < further.reach:
            op.opcode = further
        return super()._reaches(op, base)


class _Clears:
    def __init__(self, core: SmallCore, frame: Frame) -> None:
        self.zeros = core.public
        self._core = core
        self._frame = frame

    def opening(self) -> list[Op]:
        return []

    def ways(self, op: Op, spare: int | None, public: int | None) -> list[list[Op]]:
        core, convention = self._core, self._core.convention
        flush = clearing(replace(core.flush))
        ways = [[flush]] if spare is None else [[clearing(core.zeroing(spare))], [flush]]
        if op.opcode.unit is Unit.STORE:
            sources = self.zeros, op.sources[1]
            return [*ways, [clearing(Op(op.opcode, None, sources, op.immediate, op.place))]]
        if op.opcode.unit is Unit.LOAD:
            targets = (r for r in (spare, core.scratch) if r is not None and r not in op.sources)
            loads = [convention.load_control(self._frame, each, ZEROS) for each in targets]
            return ways + [[clearing(load)] for load in loads]
        return ways

    def zeroing(self, cell: int) -> Op:
        return self._core.zeroing(cell)

    def cost(self, previous: Op | None, ops: list[Op]) -> int:
        return self._core.run(None, ops, False)[0]
