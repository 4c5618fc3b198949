"""Normal forms of single bits: sums of variables, where each distinct AND is a variable too.

A form is an integer with one bit for each variable, and bit 0 for the constant 1. Code that only
rewires and regroups sums has the very forms of its source, so most comparisons need no solver.
"""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import xor

from maskc.hardware.multipliers import bit_products
from maskc.logic.adders import Rows, ripple
from maskc.logic.routing import NONE, by_slots
from maskc.machine.objections import FUNCTION, Undecided
from maskc.machine.symbolic.graph import ADD, AND, LEAF, MULTIPLIERS, XOR, Value
from maskc.verify.function.storage import Room, Store, Stored
from maskc.verify.words import WordGraph

Forms = Sequence[int]
"""The forms of a word: one for each slot."""
Leader = Iterator[object]
"""The remaining steps of another computation, which is expected to make the same ANDs."""
_Key = tuple[int, int]
_RECENT_BITS = 100_000_000
"""Of the ANDs that have been matched with a leader's, as many are kept as forms fit in this."""


class Algebra:
    def __init__(self, taken: int = 1, room: Room | None = None) -> None:
        """Variables below `taken` are the caller's."""
        self.size = taken
        self.products: dict[int, tuple[Stored, Stored]] = {}
        """The factors of each variable that is an AND."""
        self._planes: dict[_Key, list[int]] = defaultdict(list)
        """The first AND of any two of a, b and a + b, by their hash. The others follow from it."""
        self._matched: OrderedDict[int, _Key] = OrderedDict()
        self._room = room or Room()
        self._store = Store(self._room)

    def variable(self) -> int:
        self.size += 1
        return 1 << self.size - 1

    def variables(self, count: int) -> Sequence[int]:
        """The numbers of new variables."""
        self.size += count
        return range(self.size - count, self.size)

    def and_(self, a: int, b: int) -> int:
        return self.and_after(None, a, b)

    def and_after(self, leader: Leader | None, a: int, b: int) -> int:
        """The leader is advanced until it has made this AND, which is forgotten some time later.

        Then one AND may come to have two variables. Equal forms still have equal values.
        """
        a, b = (a, b) if a < b else (b, a)
        if a <= 1 or a ^ b <= 1:
            return b if a in (1, b) else 0
        # Forms whose variables lie 61 apart have equal hashes, so one hash has many planes.
        key = hash(frozenset(_plane(a, b))), b.bit_length()
        alike = self._planes[key]
        for _ in chain([None], leader or ()):  # each step of the leader may add to `alike`
            for variable in alike:
                if (product := self._in_terms_of(variable, a, b)) is not None:
                    if leader:
                        self._matched[variable] = key
                        self._forget_oldest()
                    return product
        alike.append(self.size)
        self.products[self.size] = self._store.add(a), self._store.add(b)
        return self.variable()

    def _in_terms_of(self, variable: int, a: int, b: int) -> int | None:
        """The form of ab, if it follows from this AND."""
        x, y = self.factors(variable)
        if (x, y) == (a, b):
            return 1 << variable
        return 1 << variable ^ _linear_part(a, b, x, y) if _plane(x, y) == _plane(a, b) else None

    def _forget_oldest(self) -> None:
        while len(self._matched) * self.size > _RECENT_BITS:
            variable, key = self._matched.popitem(last=False)
            for factor in self.products.pop(variable):
                self._store.release(factor)
            self._planes[key].remove(variable)
            if not self._planes[key]:
                del self._planes[key]

    def factors(self, variable: int) -> tuple[int, int]:
        left, right = self.products[variable]
        return left.form(), right.form()

    def hold(self, forms: int) -> None:
        """Count this many more forms (if negative, fewer) against the limit on memory."""
        self._room.take(forms * (self.size // 8))


def _plane(a: int, b: int) -> set[int]:
    return {a | 1, b | 1, a ^ b | 1}


def _linear_part(a: int, b: int, x: int, y: int) -> int:
    """The form ab + xy, where a and b are sums of x, y and 1."""

    def at(form: int, value_x: int, value_y: int) -> int:
        sums = {x: value_x, y: value_y, x ^ y: value_x ^ value_y}
        return sums[form] if form in sums else sums[form ^ 1] ^ 1

    origin, at_x, at_y = (at(a, *point) & at(b, *point) for point in ((0, 0), (1, 0), (0, 1)))
    return origin ^ x * (at_x ^ origin) ^ y * (at_y ^ origin)


class Evaluator:
    """Computes the forms of words for one block. The code must treat all blocks of a word alike."""

    def __init__(self, words: WordGraph, blocks: int, algebra: Algebra, first: int = 0) -> None:
        """All nodes before `first` count as leaves."""
        self.first = first
        self.algebra = algebra
        self.and_: Callable[[int, int], int] = algebra.and_
        self.known: dict[int, Forms] = {}
        self._words = words
        self._blocks = blocks

    def leaf(self, node: int) -> Forms | None:
        """New variables. A subclass gives None for a gadget that is to be looked through."""
        return [self.algebra.variable() for _ in range(self._words.bits // self._blocks)]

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
            self.algebra.hold(len(a))
        return self.known[node]

    def _combined(self, op: int, a: Forms, b: Forms) -> Forms:
        and_ = self.and_
        if op in (XOR, AND):
            return list(map(xor if op == XOR else and_, a, b))
        if op == ADD:
            return ripple(len(a)).add(Rows(0, xor, and_), a, b)
        sums = bit_products(MULTIPLIERS[op])
        return [reduce(xor, (and_(a[i], b[j]) for i, j in pairs), 0) for pairs in sums]

    def forget(self, node: int) -> None:
        self.algebra.hold(-len(self.known.pop(node)))

    def _is_given(self, node: int) -> bool:
        if self._words.ops[node] != LEAF and node >= self.first:
            return False
        if (given := self.leaf(node)) is not None:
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
