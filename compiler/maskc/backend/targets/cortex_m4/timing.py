"""A timing model of the Cortex-M4, with memory that has no wait states.

The rules are those of the Cortex-M4 Technical Reference Manual (ARM DDI 0439, section 3.3), with
the wait of a load behind a store from published measurements (github.com/jnk0le/random). Nothing
here was measured on hardware by this project. Fetch stalls are left out, since `shorten` keeps
code aligned well enough to have none.
"""

from __future__ import annotations

from maskc.backend.code import Op, Unit
from maskc.backend.targets.cortex_m4.instructions import BX_LR, PC, POP, PUSH, SP, STM_R0

_ALU, _LOAD, _STORE, _MULTIPLE = Unit.ALU, Unit.LOAD, Unit.STORE, Unit.MULTIPLE
_LOADED_TARGET = 3
"""Refilling the pipeline from an address that comes from memory."""
_CYCLES = {_LOAD: 2, _STORE: 1, Unit.BRANCH: 2, Unit.RETURN: 2 + _LOADED_TARGET}


def cycles(op: Op) -> int:
    """For an instruction on its own. A branch is priced as taken; one not taken costs a cycle."""
    if op.opcode is BX_LR:  # its target is known later than that of other branches
        return 3
    if op.opcode.unit is _MULTIPLE:
        return 1 + len(op.sources) + _LOADED_TARGET * (PC in op.sources)
    return _CYCLES.get(op.opcode.unit, op.opcode.instructions)


def overlap(first: Op, second: Op) -> int:
    unit, before = second.opcode.unit, first.opcode.unit
    if unit is _ALU or unit is Unit.BRANCH:
        return 0
    if before is _STORE:  # a load waits for the store buffer
        return int(unit is _LOAD or unit is Unit.RETURN or second.opcode is POP)
    if unit is _MULTIPLE:
        base = {STM_R0: 0, PUSH: SP, POP: SP}[second.opcode]
        return int(before is _ALU and first.result == base)
    dependent = first.result in second.sources[unit is _STORE :]
    if before is _LOAD:  # single transfers overlap a load, unless it gives their address
        return 0 if dependent else -1
    return int(dependent)  # a result is not forwarded to the address generator
