"""What an expression stands for while a circuit is built: integers, words, arrays and tuples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from maskc.errors import SourceError
from maskc.frontend.limits import MAX_DIMENSIONS
from maskc.ir.circuit import MAX_WIDTH, Bits, constant_bits
from maskc.ir.source import Span

UNSET = -1
"""A bit of a variable that has been declared and not yet assigned."""


@dataclass(frozen=True, slots=True)
class Word:
    bits: Bits


@dataclass(frozen=True, slots=True)
class Array:
    """One or more items of one type."""

    items: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Tuple:
    """The results of a function that has several."""

    items: tuple[Value, ...]


Value = int | Word | Array | Tuple


class Type(NamedTuple):
    width: int | None
    """None for integers, which exist at compile time only."""
    shape: tuple[int, ...] = ()

    @property
    def bits(self) -> int:
        return (self.width or 1) * prod(self.shape)

    def __str__(self) -> str:
        element = "int" if self.width is None else f"u{show(self.width)}"
        return element + "".join(f"[{show(size)}]" for size in self.shape)


def show(number: int) -> str:
    return str(number) if number.bit_length() <= 128 else f"(a {number.bit_length()}-bit number)"


def type_of(value: Value, span: Span) -> Type:
    shape = []
    while isinstance(value, Array):
        shape.append(len(value.items))
        value = value.items[0]
    if isinstance(value, Tuple):
        raise SourceError(span, "expected one value, found several", "unpack with `let (a, b) = `")
    return Type(len(value.bits) if isinstance(value, Word) else None, tuple(shape))


def check_size(kind: Type, span: Span) -> Type:
    if (kind.width is not None and kind.width < 1) or any(size < 1 for size in kind.shape):
        raise SourceError(span, f"a {kind} would be empty", "widths and lengths start at 1")
    if len(kind.shape) > MAX_DIMENSIONS:
        raise SourceError(span, "this array nests too deeply", f"the limit is {MAX_DIMENSIONS}")
    if kind.bits > MAX_WIDTH:
        raise SourceError(span, f"a {kind} is too large", f"a value holds up to {MAX_WIDTH:,} bits")
    return kind


def convert(value: Value, wanted: Type, span: Span) -> Value:
    """`value` as a `wanted`. Integers become words; nothing else changes type silently."""
    found = type_of(value, span)
    if found == wanted:
        return value
    if found.width is None and found.shape == wanted.shape and wanted.width is not None:
        return _to_words(value, wanted.width, span)
    hint = "change a width with resize(), a slice or concat()"
    if found.shape != wanted.shape:
        hint = "regroup with split(), join() or transpose(), or write an array of that length"
    elif wanted.width is None:
        hint = "an int is a constant or a loop counter"
    raise SourceError(span, f"expected {wanted}, found {found}", hint)


def _to_words(value: Value, width: int, span: Span) -> Value:
    if isinstance(value, Array):
        return Array(tuple(_to_words(item, width, span) for item in value.items))
    assert isinstance(value, int)
    if value >> width not in (0, -1):  # negative numbers come from `~`
        needed = (value if value > 0 else ~value).bit_length()
        raise SourceError(span, f"{show(value)} does not fit a u{width}", f"it needs {needed} bits")
    return Word(constant_bits(value, width))


def make_array(items: list[Value], spans: list[Span], span: Span) -> Array:
    """Integers among words take the type of the words."""
    types = [type_of(item, at) for item, at in zip(items, spans, strict=True)]
    common = next((kind for kind in types if kind.width is not None), types[0])
    check_size(Type(common.width, (len(items), *common.shape)), span)
    return Array(tuple(convert(item, common, at) for item, at in zip(items, spans, strict=True)))


def words_in(value: Value) -> Iterator[Word]:
    if isinstance(value, Word):
        yield value
    elif not isinstance(value, int):
        for item in value.items:
            yield from words_in(item)


def flatten(value: Value) -> Bits:
    return tuple(bit for word in words_in(value) for bit in word.bits)


def unflatten(bits: Bits, shape: tuple[int, ...]) -> Value:
    if not shape:
        return Word(bits)
    size = len(bits) // shape[0]
    return Array(tuple(unflatten(bits[i : i + size], shape[1:]) for i in range(0, len(bits), size)))
