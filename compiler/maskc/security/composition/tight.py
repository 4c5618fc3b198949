"""The tight composition rule in the register probing model (tightPROVE+, Belaïd et al. 2020).

A probe in an AND gadget gives one share of each operand, at two share indices. To attack a vector
w, start from the space O = {0}; every AND with an operand A such that w lies in A + O adds its
other operand to O. An attack exists, at some share count, exactly if w enters O.

An attack needs only one of the independent `parts`, so each is searched alone.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from maskc.logic.gf2 import Space
from maskc.security.composition.parts import And, Basis, Gates, Part
from maskc.support.budget import Budget

_Operand = tuple[int, int]
"""The number of an AND, and 0 for its left operand or 1 for its right one."""

Attack = tuple[And, ...]
"""The ANDs that one attack probes. None of them can be left out."""


class TightRule:
    def __init__(self, parts: Iterable[Part], budget: Budget) -> None:
        self._budget = budget
        self._parts = list(dict.fromkeys(parts))
        self._known: dict[Gates, list[tuple[int, ...]]] = {}

    def attacks(self, refreshed: Collection[And] = ()) -> list[Attack]:
        """Some attacks, if any remain. An AND with a refreshed operand takes part in none."""
        found = []
        for all_sites, all_gates in self._parts:
            self._budget.spend(len(all_sites))
            kept = [index for index, site in enumerate(all_sites) if site not in refreshed]
            gates = tuple(all_gates[index] for index in kept)
            if gates not in self._known:
                self._known[gates] = _Search(gates, self._budget).attacks()
            found += [tuple(all_sites[kept[g]] for g in attack) for attack in self._known[gates]]
        return found


class _Search:
    """Tries all w of an operand at once, as a space of candidates that narrows when it must."""

    def __init__(self, gates: Gates, budget: Budget) -> None:
        self._gates = gates
        self._budget = budget
        self._operands_by_pivot: dict[int, list[_Operand]] = defaultdict(list)
        self._spaces = [(Space(left), Space(right)) for left, right in gates]
        for gate, spaces in enumerate(self._spaces):
            for side, space in enumerate(spaces):
                for lead in space.rows:
                    self._operands_by_pivot[lead].append((gate, side))

    def attacks(self) -> list[tuple[int, ...]]:
        """Some attacks, if there are any. Those on a single gate are far cheaper to find."""
        if alone := [n for n, (_, b) in enumerate(self._gates) if self._spaces[n][0].meet(b)]:
            return [(gate,) for gate in alone]
        found: dict[tuple[int, ...], None] = {}
        cleared: set[Basis] = set()
        for start in dict.fromkeys(side.canonical() for gate in self._spaces for side in gate):
            pending, visited = [start], {start}
            while pending:
                exposed, gates, narrower = self._close(pending.pop(), range(len(self._gates)))
                if exposed:
                    found[self._needed(exposed[:1], gates)] = None
                    break
                pending += [s for s in narrower if s not in visited and s not in cleared]
                visited.update(narrower)
            else:
                cleared |= visited
        return list(found)

    def _close(
        self, candidates: Basis, allowed: Collection[int]
    ) -> tuple[Basis, set[int], list[Basis]]:
        """Grow O, using the `allowed` ANDs whose operand matches all the candidates for w.

        Return the candidates that enter O and the ANDs used; or, if none enters, the subspaces of
        candidates for which more ANDs would match.
        """
        known, within_reach = Space(), Space(candidates)
        absorbed: set[_Operand] = set()
        while True:
            narrower, before = [], len(absorbed)
            # A matching operand has a vector in span(w, O), and so one of its leading bits.
            near = {each for lead in within_reach.rows for each in self._operands_by_pivot[lead]}
            for gate, side in sorted(near - absorbed):
                if gate not in allowed:
                    continue
                operand = self._gates[gate][side]
                self._budget.spend(8 * (len(operand) + len(candidates)))
                matching = known.meet(candidates, operand)
                if len(matching) == len(candidates):
                    absorbed.add((gate, side))
                    known.extend(other := self._gates[gate][1 - side])
                    within_reach.extend(other)
                    if exposed := known.meet(candidates):
                        return exposed, {gate for gate, _ in absorbed}, []
                elif matching:
                    narrower.append(matching)
            if len(absorbed) == before:
                return (), set(), list(dict.fromkeys(narrower))

    def _needed(self, target: Basis, gates: set[int]) -> tuple[int, ...]:
        """Drop each AND without which `target` still enters O."""
        for gate in sorted(gates):
            if self._close(target, gates - {gate})[0]:
                gates = gates - {gate}
        return tuple(sorted(gates))
