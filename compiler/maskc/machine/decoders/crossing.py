"""The operand latches of a core on which each operand also meets the other side's earlier one."""

from __future__ import annotations

from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.transitions import Transitions
from maskc.security.storage import CROSS, OPERAND_A, OPERAND_B

A, B = (OPERAND_A, 0), (OPERAND_B, 0)


def read_operands(transitions: Transitions, first: Held, second: Held | None, meet: bool) -> None:
    """With no `second`, B stays as it is. The two need not `meet` where their XOR is recorded
    anyway, as a result or as the change of a register."""
    transitions.change(CROSS, transitions.held(B), (first,))
    if second is not None:
        transitions.change(CROSS, transitions.held(A), (second,))
        if meet and first is not second:
            transitions.change(CROSS, (first,), (second,))
        transitions.latch(*B, (second,))
    transitions.latch(*A, (first,))
