"""Make a `Target` from a `SmallCore`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from maskc.backend.frame import Frame, saved_slot
from maskc.backend.listing import Linkage
from maskc.backend.target import Target
from maskc.backend.targets.scalar.reorder import reorder
from maskc.backend.targets.scalar.schedule import with_few_clears
from maskc.backend.targets.scalar.select import select
from maskc.backend.targets.small.assign import assign
from maskc.backend.targets.small.core import SmallCore
from maskc.hardware.registers import RegisterFile
from maskc.ir.shares import Function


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
        assign=partial(assign, core),
        leakage=core.leakage,
        kept_by=lambda _: 0 if has_two_addresses else 1,
        clock=core,
        linkage=partial(linkage, core),
        template=template,
    )
