"""Reduced ordered binary decision diagrams (Bryant 1986): equal functions are equal numbers."""

from __future__ import annotations

FALSE, TRUE = 0, 1


class Diagrams:
    def __init__(self) -> None:
        self._nodes = [(-1, FALSE, FALSE), (-1, TRUE, TRUE)]
        """For each function: its highest variable, and what is left if that is 0 or 1."""
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._known: dict[tuple[bool, int, int], int] = {}

    def variable(self, number: int) -> int:
        return self._node(number, FALSE, TRUE)

    def xor(self, a: int, b: int) -> int:
        return self._apply(False, a, b)

    def and_(self, a: int, b: int) -> int:
        return self._apply(True, a, b)

    def _apply(self, is_and: bool, a: int, b: int) -> int:
        a, b = min(a, b), max(a, b)
        if a == b:
            return a if is_and else FALSE
        if a == FALSE or (a == TRUE and is_and):
            return FALSE if a == FALSE and is_and else b
        if (key := (is_and, a, b)) not in self._known:
            top = max(self._nodes[a][0], self._nodes[b][0])
            x, y = (self._nodes[f][1:] if self._nodes[f][0] == top else (f, f) for f in (a, b))
            low, high = self._apply(is_and, x[0], y[0]), self._apply(is_and, x[1], y[1])
            self._known[key] = self._node(top, low, high)
        return self._known[key]

    def _node(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        if (node := (variable, low, high)) not in self._numbers:
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
        return self._numbers[node]
