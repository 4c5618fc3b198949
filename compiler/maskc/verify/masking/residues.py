"""Check that words of residues have only been moved about, which each share may do alone.

The function check compares XORs of bits. That says what arithmetic shares add up to only if no
Boolean share is among those bits, and all that is public lies in share 0.
"""

from __future__ import annotations

from collections.abc import Sequence

from maskc.machine.objections import MASKING, Objection, Where
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.graph import AND, XOR, Plane, PortWord, Value, nodes_in
from maskc.verify.unmasking import Unmasked


def check_residues(build: StoredBuild, unmasked: Unmasked) -> None:
    trace, checker = unmasked.trace, _Checker(build, unmasked)
    for use in trace.operations:
        if not use.operation.is_pini:
            message = f"it calls {use.operation.name}, which is only for clear values"
            raise Objection(MASKING, message, use.where)
        for plane in use.operands[: use.operation.residue_planes]:
            checker.check(plane, use.where)
    words: dict[tuple[str, int], list[Value]] = {}
    for word, value in trace.outputs.items():
        if build.circuit.ports[word.port].has_arithmetic_shares:
            words.setdefault(word[:2], []).append(value)
    for shares in words.values():
        checker.check(shares, trace.written_at)


class _Checker:
    def __init__(self, build: StoredBuild, unmasked: Unmasked) -> None:
        self._ports, self._unmasked = build.circuit.ports, unmasked
        self._checked: set[int] = set()

    def check(self, shares: Sequence[Value], where: Where) -> None:
        words = self._unmasked.words
        lanes = [self._unmasked.lanes_of(value)[0] for value in shares]
        for index, lane in enumerate(lanes[1:], 1):
            if lane.whole != lane.linear:
                message = f"a public value is added to the bits of share {index} of a residue"
                raise Objection(MASKING, message, where, shares=(index,))
        roots = nodes_in(lane.linear for lane in lanes)
        for node in words.in_order(roots, self._secret_reads, self._checked):
            if not (words.ops[node] in (XOR, AND) or self._is_residue(words.leaves.get(node))):
                message = "the bits of a residue are mixed with Boolean shares"
                raise Objection(MASKING, message, where)
            self._checked.add(node)

    def _secret_reads(self, node: int) -> list[int]:
        words = self._unmasked.words
        return [read for read in words.reads(node) if words.taints[read]]

    def _is_residue(self, leaf: object) -> bool:
        if isinstance(leaf, Plane):
            return self._unmasked.trace.operations[leaf.use].operation.gives_residues
        return isinstance(leaf, PortWord) and self._ports[leaf.port].has_arithmetic_shares
