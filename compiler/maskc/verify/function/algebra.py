"""Normal forms of single bits: sums of variables, where each distinct AND is a variable too.

A form is an integer with one bit for each variable, and bit 0 for the constant 1. Code that only
rewires and regroups sums has the very forms of its source, so most comparisons need no solver.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import xor

from maskc.hardware.multipliers import bit_products
from maskc.logic.adders import Rows, ripple
from maskc.logic.routing import NONE, by_slots
from maskc.machine.objections import FUNCTION, Undecided
from maskc.machine.symbolic.graph import ADD, AND, LEAF, MULTIPLIERS, XOR, Value
from maskc.verify.words import WordGraph

Forms = Sequence[int]
"""The forms of a word: one for each slot."""
MOST_BYTES = 2 << 30


class Algebra:
    def __init__(self, taken: int = 1, room: int = MOST_BYTES) -> None:
        """Variables below `taken` are the caller's."""
        self.size = taken
        self.products: dict[tuple[int, int], int] = {}
        """The number of the variable for each AND of two forms."""
        self._planes: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        """The first AND of any two of a, b and a + b, by their hash. The others follow from it."""
        self._room = room

    def variable(self) -> int:
        self.size += 1
        return 1 << self.size - 1

    def and_(self, a: int, b: int) -> int:
        a, b = (a, b) if a < b else (b, a)
        if a <= 1 or a ^ b <= 1:
            return b if a in (1, b) else 0
        if (a, b) not in self.products:
            plane = {a | 1, b | 1, a ^ b | 1}
            # Forms whose variables lie 61 apart have equal hashes, so one hash has many planes.
            alike = self._planes[hash(frozenset(plane)), b.bit_length()]
            for x, y in alike:
                if plane == {x | 1, y | 1, x ^ y | 1}:
                    return 1 << self.products[x, y] ^ _linear_part(a, b, x, y)
            alike.append((a, b))
            self.products[a, b] = self.variable().bit_length() - 1
            self._room -= (a.bit_length() + b.bit_length()) // 8
            self.hold(0)
        return 1 << self.products[a, b]

    def hold(self, forms: int) -> None:
        """Count this many more forms (if negative, fewer) against the limit on memory."""
        self._room -= forms * (self.size // 8)
        if self._room < 0:
            raise Undecided(FUNCTION, "the normal forms outgrow their limit of 2 GiB")


def _linear_part(a: int, b: int, x: int, y: int) -> int:
    """The form ab + xy, where a and b are sums of x, y and 1."""

    def at(form: int, value_x: int, value_y: int) -> int:
        sums = {x: value_x, y: value_y, x ^ y: value_x ^ value_y}
        return sums[form] if form in sums else sums[form ^ 1] ^ 1

    origin, at_x, at_y = (at(a, *point) & at(b, *point) for point in ((0, 0), (1, 0), (0, 1)))
    return origin ^ x * (at_x ^ origin) ^ y * (at_y ^ origin)


class Evaluator:
    """Computes the forms of words for one block. The code must treat all blocks of a word alike."""

    def __init__(
        self,
        words: WordGraph,
        blocks: int,
        algebra: Algebra,
        leaf: Callable[[int], Forms | None],
        first: int = 0,
    ) -> None:
        """Where `leaf` gives nothing, the node is a gadget that is to be looked through. It is
        also asked for all nodes before `first`."""
        self._first = first
        self._words = words
        self._blocks = blocks
        self._algebra = algebra
        self._leaf = leaf
        self.known: dict[int, Forms] = {}

    def forms(self, value: Value) -> Forms:
        if not isinstance(value, int) and value[0] not in self.known:
            for node in self._words.in_order([value[0]], self._needs, self.known):
                self.compute(node)
        return self._routed(value)

    def compute(self, node: int) -> Forms:
        """The forms of a node whose operands' forms are known."""
        words = self._words
        if node not in self.known and not self._is_given(node):
            a, *b = (self._routed(value, node) for value in words.operands_of(node))
            if words.ops[node] == ADD and self._blocks > 1:
                raise Undecided(FUNCTION, "its carries cross between blocks", words.made_at[node])
            op = words.patterns[node].product if node in words.patterns else words.ops[node]
            self.known[node] = self._combined(op, a, b[0]) if b else a
            self._algebra.hold(len(a))
        return self.known[node]

    def _combined(self, op: int, a: Forms, b: Forms) -> Forms:
        and_ = self._algebra.and_
        if op in (XOR, AND):
            return list(map(xor if op == XOR else and_, a, b))
        if op == ADD:
            return ripple(len(a)).add(Rows(0, xor, and_), a, b)
        sums = bit_products(MULTIPLIERS[op])
        return [reduce(xor, (and_(a[i], b[j]) for i, j in pairs), 0) for pairs in sums]

    def forget(self, node: int) -> None:
        self._algebra.hold(-len(self.known.pop(node)))

    def _is_given(self, node: int) -> bool:
        if self._words.ops[node] != LEAF and node >= self._first:
            return False
        if (given := self._leaf(node)) is not None:
            self.known[node] = given
        return given is not None

    def _needs(self, node: int) -> Iterable[int]:
        return () if self._is_given(node) else self._words.inputs_of(node)

    def _routed(self, value: Value, user: int | None = None) -> Forms:
        blocks, words = self._blocks, self._words
        if isinstance(value, int):
            slots = [value >> n & (1 << blocks) - 1 for n in range(0, words.bits, blocks)]
            if set(slots) <= {0, (1 << blocks) - 1}:
                return [slot & 1 for slot in slots]
        elif value[1] is words.identity:
            return self.known[value[0]]
        elif (sources := by_slots(value[1], blocks)) is not None:
            forms = self.known[value[0]]
            return [0 if source == NONE else forms[source] for source in sources]
        places = () if user is None else (words.made_at[user],)
        raise Undecided(FUNCTION, "it does not treat all blocks of a register alike", *places)
