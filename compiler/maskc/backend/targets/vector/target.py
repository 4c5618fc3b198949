"""Make a target from the descriptions of a core and of its vector unit."""

from __future__ import annotations

from functools import partial

from maskc.backend.target import Clock, Target
from maskc.backend.targets.common.core import CoreSet
from maskc.backend.targets.vector import addressing, linkage, schedule, select
from maskc.backend.targets.vector.instructions import Q, VectorSet, width
from maskc.backend.targets.vector.leakage import VECTOR_UNIT
from maskc.backend.targets.vector.moves import Mover
from maskc.hardware.registers import VECTOR_BYTES, RegisterFile


def vector_target(
    core: CoreSet, vectors: VectorSet, mover: type[Mover], clock: Clock | None, template: str
) -> Target:
    names = {each: vectors.register_name(each) for each in (*vectors.quads, *vectors.doubles)}
    reverses_bits = vectors.reverse_bits is not None
    return Target(
        file=RegisterFile(Q, vectors.count, multiplies=True, reverses_bits=reverses_bits),
        registers=vectors.doubles,
        pointers=core.pointers,
        pointer_bytes=core.pointer_bytes,
        register_names={**core.register_names, **names},
        stack_pointer=core.sp,
        load=vectors.load_for,
        store=lambda operand: vectors.store[width(operand)],
        frame_remainder=0,
        select=partial(select.select, vectors, mover),
        schedule=schedule.schedule,
        assign=partial(addressing.assign, core, vectors),
        leakage=VECTOR_UNIT,
        kept_by=lambda _: 4,  # two Q registers
        clock=clock,
        linkage=partial(linkage.VectorLinkage, core, vectors),
        template=template,
        headrooms=(6,),  # three Q registers, in which the scheduler overlaps work
        writes_halves=vectors.writes_halves,
        control_words=(linkage.CALLER_STACK,) if core.stack_alignment < VECTOR_BYTES else (),
    )
