"""Choose the spills that wait in a register which can only be copied to and from."""

from __future__ import annotations

from maskc.backend.code import Op, Unit
from maskc.ir.shares import SHARE_SPILL, SPILL, Place

_FEWEST_TRANSFERS = 8
"""A block must save so many transfers for each register, which its function has to save."""


def spills_to_registers(ops: list[Op], registers: int) -> dict[Op, list[Op]]:
    """The reloads of each chosen spill. Those with the most transfers for their length go first."""
    spans: list[list[int]] = []
    latest: dict[Place, list[int]] = {}
    for index, op in enumerate(ops):
        if op.place and op.place.area in (SPILL, SHARE_SPILL):
            if op.opcode.unit is Unit.STORE:
                spans.append([])
                latest[op.place] = spans[-1]
            latest[op.place].append(index)
    most = min(registers, sum(map(len, spans)) // _FEWEST_TRANSFERS)
    taken, chosen = [0] * len(ops), {}
    for first, *reloads in sorted(spans, key=lambda span: (span[-1] - span[0]) / len(span)):
        if reloads and max(taken[first : reloads[-1]]) < most:
            for index in range(first, reloads[-1]):
                taken[index] += 1
            chosen[ops[first]] = [ops[index] for index in reloads]
    return chosen
