"""Give additions their adders, and put independent ones side by side.

With m additions abreast, a word holds every m-th bit of each, so that carries ripple within groups
of bits. XORs on the results are done in the same rows, and rotations only rename and rotate those:
a cipher of additions, rotations and XORs stays in this form.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import chain, pairwise

from maskc.ir.circuit import ONE, ZERO, Bits, Gate, GateList, Node, index_of, nodes_of
from maskc.logic.adders import Adder, Rows
from maskc.passes.arithmetic.pricing import AdderPrices
from maskc.passes.gates.rebuild import Rebuilder
from maskc.passes.regions import Outline, Region
from maskc.support.source import Span

_ROWS_OF_A_ROUTINE = 16
"""An adder of so many rows does not fit in registers, so it loses little as a routine."""
_ROUTINES = 2
"""So many take turns. Each works in place, so with only one, all words would be moved for it."""


@dataclass(frozen=True)
class Choices:
    secret: AdderPrices
    public: AdderPrices
    processor_bits: int
    """Public words up to this width are left to the processor's addition."""

    def public_adder(self, width: int) -> Adder | None:
        return None if width <= self.processor_bits else self.public.best(width, 1)[1]


class _GateRows(Rows[Bits]):
    """Each row is a gate. A signal has one bit of each of the additions."""

    def __init__(self, gates: GateList, abreast: int, span: Span) -> None:
        self.zero = (ZERO,) * abreast
        self._gates = gates
        self._span = span

    def xor(self, a: Sequence[Bits], b: Sequence[Bits]) -> list[Bits]:
        return self._signals(self._gates.add(Gate.XOR, (_row(a), _row(b)), self._span))

    def and_(self, a: Sequence[Bits], b: Sequence[Bits]) -> list[Bits]:
        self._span = self._span._replace(part=self._span.part + 1)
        return self._signals(self._gates.and_(_row(a), _row(b), self._span))

    def _signals(self, row: Bits) -> list[Bits]:
        return [row[start : start + len(self.zero)] for start in range(0, len(row), len(self.zero))]


def _row(signals: Sequence[Bits]) -> Bits:
    return tuple(chain(*signals))


def with_adders(outline: Outline, choices: Choices) -> tuple[Outline, dict[int, Adder]]:
    """Also gives the adder of each secret sum, by its index in the source."""
    slicer = _Slicer(Outline(outline.export, list(_fused(outline, choices.secret))), choices)
    return slicer.rebuilder.run(slicer.region), slicer.adders


def _fused(outline: Outline, prices: AdderPrices) -> Iterator[Region]:
    """Join successive regions whose additions are independent, such as ChaCha's quarter rounds."""
    bunch: list[Region] = []
    width = 0

    def joined() -> Iterator[Region]:
        while bunch:
            taken = prices.abreast(width, len(bunch)) if width else 1
            yield Region(bunch[0].name, range(bunch[0].nodes.start, bunch[taken - 1].nodes.stop))
            del bunch[:taken]

    for region in outline.regions:
        gates = list(filter(None, map(outline.export.live_gates.get, region.nodes)))
        own = next((node.width for node in gates if node.gate is Gate.ADD and node.secret), 0)
        read = (n for node in gates for bits in node.operands for n in nodes_of(bits))
        is_alike = bunch and own and (region.name, own) == (bunch[0].name, width)
        if not is_alike or any(bunch[0].nodes.start <= n < region.nodes.start for n in read):
            yield from joined()
        bunch.append(region)
        width = own
    yield from joined()


class _Slicer:
    def __init__(self, outline: Outline, choices: Choices) -> None:
        self._nodes = outline.export.nodes
        self._last_readers = outline.export.last_readers
        self._next_ends = {
            gate: following.nodes.stop
            for region, following in pairwise(outline.regions)
            for gate in region.nodes
        }
        self._parted: set[Span] = set()
        self._choices = choices
        self.rebuilder = Rebuilder(outline)
        self.adders: dict[int, Adder] = {}
        self._routines: deque[Span] = deque(maxlen=_ROUTINES)
        """The places in the source that the routines of adders go by, the latest last."""
        self._in_row: dict[int, int] = {}
        """For a bit that has been put into a row for such a routine: where it is now."""
        self._abreast: dict[int, tuple[tuple[int, ...], int]] = {}
        """For each gate that was done beside others: all of them, and how many rows they take."""

    def region(self, gates: list[int]) -> None:
        """Additions wait until nothing else can be done, so that as many as possible are ready."""
        nodes, own = self._nodes, set(gates)
        self._missing = {g: set().union(*map(nodes_of, nodes[g].operands)) & own for g in gates}
        self._readers = defaultdict(list)
        for gate, operands in self._missing.items():
            for operand in operands:
                self._readers[operand].append(gate)
        self._ready = [gate for gate in gates if not self._missing[gate]]
        waiting: dict[int, list[int]] = defaultdict(list)
        while self._ready:
            while self._ready:
                if (gate := heappop(self._ready)) in self.rebuilder.new_bits:
                    continue
                if nodes[gate].gate is Gate.ADD and nodes[gate].secret:
                    waiting[nodes[gate].width].append(gate)
                else:
                    self._other(gate)
            for width, additions in waiting.items():
                while additions:
                    taken = self._choices.secret.abreast(width, len(additions))
                    adder = self._choices.secret.best(width, taken)[1]
                    self.adders.update((nodes[each].origin, adder) for each in additions[:taken])
                    self._together(additions[:taken], adder)
                    del additions[:taken]
        self._part(gates)

    def _part(self, gates: list[int]) -> None:
        """What outlasts the next region leaves its rows, as the older words of a recurrence do.

        The first turns read such words from elsewhere, and would else each need code of their own.
        """
        end = self._next_ends.get(gates[-1], 0) if gates else 0
        for gate in (gate for gate in gates if len(self._abreast.get(gate, ((),))[0]) == 2):
            span, last = self._nodes[gate].span, self._last_readers[gate]
            if end <= last < len(self._nodes) or (span in self._parted and last > gates[-1]):
                self._parted.add(span)  # so that the last turns do the same
                self.rebuilder.new_bits[gate] = self._pinned(self.rebuilder.new_bits[gate], span)
                del self._abreast[gate]

    def _pinned(self, bits: Bits, span: Span) -> Bits:
        secret = self.rebuilder.is_secret(bits)
        return self.rebuilder.append(
            Node(Gate.LINEAR, len(bits), (bits,), secret, span, pinned=True)
        )

    def _other(self, gate: int) -> None:
        node = self._nodes[gate]
        if node.gate is Gate.ADD and (adder := self._choices.public_adder(node.width)):
            self._together([gate], adder)
        elif node.gate is Gate.XOR and (found := self._like_xors(gate)):
            self._together(*found)
        else:
            self.rebuilder.copy(gate)
            self._done([gate])

    def _like_xors(self, gate: int) -> tuple[list[int], int] | None:
        """If an XOR reads one of several gates abreast: ready XORs that read the others alike."""
        for side, bits in enumerate(self._nodes[gate].operands):
            read, *others = nodes_of(bits) or [-1]
            if others or read not in self._abreast or len(bits) != self._nodes[read].width:
                continue
            (members, rows), wiring = self._abreast[read], list(map(index_of, bits))
            found = [
                next((r for r in self._readers[member] if self._reads(r, side, member, wiring)), -1)
                for member in members
            ]
            if -1 not in found and gate in found and len(set(found)) == len(found):
                return found, rows
        return None

    def _reads(self, gate: int, side: int, member: int, wiring: list[int]) -> bool:
        node = self._nodes[gate]
        if node.gate is not Gate.XOR or self._missing[gate] or gate in self.rebuilder.new_bits:
            return False
        bits = node.operands[side]
        is_alike = nodes_of(bits) == {member} and list(map(index_of, bits)) == wiring
        return is_alike and node.secret

    def _together(self, gates: list[int], how: Adder | int) -> None:
        """Do additions by an adder, or XORs in so many rows."""
        rebuilder, nodes = self.rebuilder, [self._nodes[gate] for gate in gates]
        rows = _GateRows(rebuilder, len(gates), nodes[0].span)
        a, b = (
            list(zip(*(self._operand(node.operands[side]) for node in nodes), strict=True))
            for side in (0, 1)
        )
        if isinstance(how, Adder) and how.group >= _ROWS_OF_A_ROUTINE and len(gates) > 1:
            a, b = (self._in_rows(side, how.group, nodes[0].span) for side in (a, b))
            span = self._routines[0] if len(self._routines) == _ROUTINES else nodes[0].span
            self._routines.append(span)
            rebuilder.begin_region("adder")
            made, count = how.add(_GateRows(rebuilder, len(gates), span), a, b), how.group
            rebuilder.begin_region("between_adders")
        elif isinstance(how, Adder):
            made, count = how.add(rows, a, b), how.group
        else:
            slices = [rows.xor(a[first::how], b[first::how]) for first in range(how)]
            made, count = [bit for group in zip(*slices, strict=True) for bit in group], how
        rebuilder.new_bits.update(zip(gates, zip(*made, strict=True), strict=True))
        if len(gates) > 1:
            self._abreast.update(dict.fromkeys(gates, (tuple(gates), count)))
        self._done(gates)

    def _operand(self, bits: Bits) -> Bits:
        return tuple(self._in_row.get(bit, bit) for bit in self.rebuilder.translate(bits))

    def _in_rows(self, signals: list[Bits], count: int, span: Span) -> list[Bits]:
        """The same signals, from a gate for each row that lies as all such gates do."""
        size, made = len(signals[0]), list(signals)
        for first in range(count):
            row = self._pinned(given := _row(signals[first::count]), span)
            self._in_row.update(pair for pair in zip(given, row, strict=True) if pair[0] > ONE)
            made[first::count] = [row[at : at + size] for at in range(0, len(row), size)]
        return made

    def _done(self, gates: list[int]) -> None:
        for gate in gates:
            for reader in self._readers[gate]:
                self._missing[reader].discard(gate)
                if not self._missing[reader]:
                    heappush(self._ready, reader)
