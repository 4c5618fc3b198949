"""A limit on work that is counted, not timed, so that every machine stops at the same point."""

from __future__ import annotations


class BudgetExhaustedError(Exception):
    pass


class Budget:
    def __init__(self, units: int) -> None:
        self._units = units
        self.spent = 0

    @property
    def exhausted(self) -> bool:
        return self.spent > self._units

    def add(self, units: int) -> None:
        self._units += units

    def spend(self, units: int) -> None:
        self.spent += units
        if self.spent > self._units:
            raise BudgetExhaustedError
