"""Secret words as GF(2) vectors, and what linear operations do to them.

A variable is one slot of an independent sharing. Blocks are alike and independent, so one stands
for all. Public values and constants drop out, since they do not change which shares a probe shows.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_, xor
from typing import NamedTuple

from maskc.ir.words import Word, WordOp
from maskc.logic.bits import NOWHERE

_NOTHING: frozenset[int] = frozenset()


class Form(NamedTuple):
    """A vector for each slot of a word, to which public values may add any `optional` ones."""

    vectors: tuple[int, ...]
    optional: tuple[frozenset[int], ...] = ()
    """A set of vectors for each slot, or empty if no slot has any."""

    def all_optional(self) -> list[int]:
        return sorted(_NOTHING.union(*self.optional))

    def generators(self) -> tuple[int, ...]:
        return tuple(filter(None, (*self.vectors, *self.all_optional())))

    def options(self) -> tuple[frozenset[int], ...]:
        return self.optional or (_NOTHING,) * len(self.vectors)


def side_by_side(forms: Sequence[Form]) -> Form:
    """What one probe sees of words that share a register."""
    if len(forms) == 1:
        return forms[0]
    vectors = tuple(vector for form in forms for vector in form.vectors)
    return Form(vectors, tuple(slot for form in forms for slot in form.options()))


def variables_in(forms: Iterable[Form]) -> int:
    return reduce(or_, (vector for form in forms for vector in form.generators()), 0)


def apply_linear(word: Word, a: Form, b: Form, lanes: int) -> Form:
    """The form of a linear word. A public operand is all zeros, and a lone one is given twice."""
    match word.op:
        case WordOp.XOR:
            optional = map(or_, a.options(), b.options()) if a.optional or b.optional else ()
            return Form(tuple(map(xor, a.vectors, b.vectors)), tuple(optional))
        case WordOp.ROTATE:
            turn = word.value // lanes
            return Form(a.vectors[turn:] + a.vectors[:turn], a.optional[turn:] + a.optional[:turn])
        case WordOp.SHUFFLE:
            table = word.value.to_bytes(len(a.vectors) * lanes // 8, "little")
            starts = (divmod(slot * lanes, 8) for slot in range(len(a.vectors)))
            taken = [
                None if table[byte] == NOWHERE else (8 * table[byte] + bit) // lanes
                for byte, bit in starts
            ]
            return Form(
                tuple(0 if slot is None else a.vectors[slot] for slot in taken),
                tuple(_NOTHING if s is None else a.optional[s] for s in taken if a.optional),
            )
        case WordOp.MASK:
            kept = [word.value >> slot * lanes & 1 for slot in range(len(a.vectors))]
            return Form(
                tuple(vector if keep else 0 for vector, keep in zip(a.vectors, kept, strict=True)),
                tuple(o if keep else _NOTHING for o, keep in zip(a.optional, kept, strict=False)),
            )
        case WordOp.AND:  # the public operand may keep or clear any bit, and cancels nothing
            secret = a if a.generators() else b
            slots = zip(secret.vectors, secret.options(), strict=True)
            return Form((0,) * len(a.vectors), tuple(o | {v} if v else o for v, o in slots))
    return a
