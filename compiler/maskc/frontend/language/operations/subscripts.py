"""Items and slices of arrays and words."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from maskc.frontend.language.values import (
    Array,
    Value,
    Word,
    are_alike,
    as_sums,
    common_width,
    convert,
    is_number,
    show,
    type_of,
    unwrapped,
)
from maskc.support.errors import SourceError
from maskc.support.source import Span


class Subscript(NamedTuple):
    """The value of `[start]` or `[start..stop]`."""

    start: int
    stop: int | None
    span: Span


def select(value: Value, part: Subscript) -> Value:
    """An item or slice of an array, or a bit or slice of a word."""
    if isinstance(value, Array) and part.stop is None and 0 <= part.start < len(value.items):
        return value.items[part.start]
    chosen = _checked_slice(value, part)
    if isinstance(value, Word):
        return Word(value.bits[chosen])
    assert isinstance(value, Array)
    return Array(value.items[chosen])


def assign(whole: Value, parts: list[Subscript], new: Value, span: Span) -> Value:
    """`whole` with the part that the subscripts select set to `new`."""
    if is_number(new) and type_of(whole, span).width:
        old = reduce(select, parts, whole)
        # No type was declared for a sum of constants, so its variable takes any number.
        if is_number(old) and not common_width((old, new)):
            whole = unwrapped(whole, None)
    return _replace(whole, parts, new, span)


def _replace(whole: Value, parts: list[Subscript], new: Value, span: Span) -> Value:
    if not parts:
        if are_alike(whole, new):
            return new
        kind = type_of(whole, span)
        converted = convert(new, kind, span)
        return as_sums(new, kind.width) if is_number(whole) and is_number(new) else converted
    part = parts[0]
    inner = _replace(select(whole, part), parts[1:], new, span)
    chosen = _checked_slice(whole, part)
    if isinstance(whole, Word):
        assert isinstance(inner, Word)
        bits = whole.bits[: chosen.start] + inner.bits + whole.bits[chosen.stop :]
        return Word(bits, whole.field)
    assert isinstance(whole, Array)
    middle = inner.items if part.stop is not None and isinstance(inner, Array) else (inner,)
    return Array(whole.items[: chosen.start] + middle + whole.items[chosen.stop :])


def _checked_slice(value: Value, part: Subscript) -> slice:
    if isinstance(value, Array):
        size = len(value.items)
    elif isinstance(value, Word) and not value.modulus:
        size = len(value.bits)
    elif (kind := type_of(value, part.span)).modulus:
        raise SourceError(part.span, f"a {kind} has no bits to select", "use to_word(x) first")
    else:
        raise SourceError(part.span, "an int has no bits to select", "use resize(n, width) first")
    stop = part.start + 1 if part.stop is None else part.stop
    if 0 <= part.start < stop <= size:
        return slice(part.start, stop)
    kind = type_of(value, part.span)
    if part.stop is None:
        message = f"index {show(part.start)} is out of range for a {kind}"
        raise SourceError(part.span, message, f"indices run from 0 to {size - 1}")
    message = f"the slice {show(part.start)}..{show(stop)} is empty or out of range for a {kind}"
    raise SourceError(part.span, message, f"the whole is 0..{size}; the end is not included")
