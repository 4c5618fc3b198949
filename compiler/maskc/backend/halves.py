"""Values and registers that come in pairs, as a Q register is two D registers.

An operand is a number. Two high bits say which halves of that pair it means, and are both clear
if it is no pair. The halves of a value may be written one at a time, and it is live as a whole.
"""

from __future__ import annotations

LOW, HIGH = 1 << 28, 1 << 29
PAIR = LOW | HIGH
NUMBER = LOW - 1


def is_pair(operand: int) -> bool:
    return operand & PAIR == PAIR


def cells(operand: int) -> tuple[int, ...]:
    """The halves of a pair, or else the operand itself. A cell is a register that has no parts."""
    return (operand ^ HIGH, operand ^ LOW) if is_pair(operand) else (operand,)


def room(operand: int) -> int:
    """How many cells its value takes, even if the operand is only a half of that."""
    return 2 if operand & PAIR else 1
