"""Check the functions of a port of residues that compute: they must call the right operations on
the right bits. Those that only move shares are checked like any other port's."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from maskc.ir.modular import Kind
from maskc.machine.calls.execution import Trace
from maskc.machine.objections import PORTS, Objection
from maskc.machine.stored_build import DECODE, ENCODE, FROM_SHARES, PortFunction, StoredBuild
from maskc.machine.symbolic.graph import Plane
from maskc.verify.ports.bit_sums import RESULT, Bit, BitSums

_Item = list[Bit]
"""The bits of one share of one residue."""


def computes(build: StoredBuild, function: PortFunction) -> bool:
    port = build.circuit.ports[function.port]
    kinds = (ENCODE, DECODE) if port.secret else (FROM_SHARES,)
    return bool(port.modulus) and build.options.shares > 1 and function.kind in kinds


class ResidueLayout:
    def __init__(
        self, build: StoredBuild, function: PortFunction, trace: Trace, sums: BitSums
    ) -> None:
        self._build, self._kind, self._trace, self._sums = build, function.kind, trace, sums
        self._port = build.circuit.ports[function.port]
        self._shares = range(build.options.shares)
        self._masks: set[tuple[int, int]] = set()

    def check(self, written: list[Bit]) -> None:
        build, port = self._build, self._port
        size, fields = build.geometry.word_bits, build.registers(port.name)
        string_bits = 8 * port.bytes * build.options.blocks
        used: set[int] = set()
        for block in range(build.options.blocks):
            places = build.places(port.name, block)
            for first in range(0, port.bits, port.width):
                start = 8 * block * port.bytes + port.byte_position(first)
                in_string = range(start, start + port.width)
                own = places[first : first + port.width]
                in_port = [[(w * fields + n) * size + at for w, at in own] for n in range(fields)]
                outputs = [list(in_string)] if self._kind == DECODE else in_port
                used.update(position for each in outputs for position in each)
                found = [[written[position] for position in each] for each in outputs]
                strings = [[n * string_bits + at for at in in_string] for n in self._shares]
                given = in_port if self._kind == DECODE else strings
                items = [[frozenset({(n, at)}) for at in each] for n, each in enumerate(given)]
                if not self._is_right(found, items):
                    raise Objection(
                        PORTS, f"it does not compute with the residues of '{port.name}'"
                    )
        if not all(self._is_zero(written[at]) for at in self._empty(len(written), used)):
            raise Objection(PORTS, f"it does not zero the unused bits of '{port.name}'")

    def _empty(self, size: int, used: set[int]) -> set[int]:
        """The lanes of blocks that are not there may hold anything."""
        lanes = 1 if self._kind == DECODE else self._build.geometry.lanes
        pass_bits = size // (1 if self._kind == DECODE else self._build.passes)
        slots = {position % pass_bits // lanes for position in used}
        return {position for position in range(size) if position % pass_bits // lanes not in slots}

    def _is_zero(self, bit: Bit) -> bool:
        """An operation also runs on the unused slots, where it adds up zeros."""
        for source, position in bit:
            node, lane = divmod(position, self._trace.graph.bits)
            leaf = self._trace.graph.leaves[node] if source == RESULT else None
            if not isinstance(leaf, Plane):
                return False
            use = self._trace.operations[leaf.use]
            if use.operation.kind not in (Kind.ADD_PUBLIC, Kind.UNMASK) or any(
                self._sums.bit(value, lane) for plane in use.operands for value in plane
            ):
                return False
        return True

    def _is_right(self, found: Sequence[_Item], given: list[_Item]) -> bool:
        if self._kind != ENCODE:
            run = self._run_that_gives(found, Kind.UNMASK)
            return run is not None and self._operands(*run)[0] == given
        if (run := self._run_that_gives(found[:1], Kind.ADD_PUBLIC)) is None:
            return False
        masks, value = self._operands(*run)
        masking = self._run_that_gives(masks, Kind.MASK)
        if masking is None or masking in self._masks:
            return False
        self._masks.add(masking)
        return value == given[0] and masks[1:] == found[1:]

    def _run_that_gives(self, shares: Sequence[_Item], kind: Kind) -> tuple[int, int] | None:
        """The use and the lane whose results these are."""
        graph, runs = self._trace.graph, set()
        for share, number in product(range(len(shares)), range(self._port.width)):
            if len(terms := shares[share][number]) != 1:
                return None
            [(source, position)] = terms
            node, lane = divmod(position, graph.bits)
            leaf = graph.leaves[node] if source == RESULT else None
            if not isinstance(leaf, Plane) or (leaf.number, leaf.share) != (number, share):
                return None
            runs.add((leaf.use, lane))
        operation = self._trace.operations[min(runs)[0]].operation
        is_right = len(runs) == 1 and operation[:2] == (kind, self._port.modulus)
        return min(runs) if is_right else None

    def _operands(self, use: int, lane: int) -> tuple[list[_Item], _Item]:
        """The shares of its residue, and its public word."""
        planes = self._trace.operations[use].operands
        bits = [[self._sums.bit(value, lane) for value in plane] for plane in planes]
        secret, public = bits[: self._port.width], bits[self._port.width :]
        return [list(share) for share in zip(*secret, strict=True)], [bit for [bit] in public]
