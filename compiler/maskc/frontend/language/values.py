"""The values of expressions while a circuit is built: integers, words, arrays and tuples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from math import prod
from typing import NamedTuple

from maskc.frontend.limits import MAX_DIMENSIONS
from maskc.ir.circuit import MAX_WIDTH, Bits, constant_bits, constant_value, is_constant
from maskc.logic.binary_fields import Field
from maskc.support.errors import SourceError
from maskc.support.source import Span

UNSET = -1
"""A bit of a variable that has been declared and not yet assigned."""


@dataclass(frozen=True, slots=True)
class Word:
    bits: Bits
    field: Field | None = None
    exact: int | None = None
    """Of a sum of constants: its value before it wrapped. That counts where only constants may
    stand: as an `int`, or beside a word of another width. Elsewhere, see `either_reading`."""
    modulus: int = 0
    """If set, it is a residue. The bits of a secret one may be moved about, and enter no gate."""


@dataclass(frozen=True, slots=True)
class Array:
    """One or more items of one type."""

    items: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Tuple:
    """The results of a function that has several."""

    items: tuple[Value, ...]


Value = int | Word | Array | Tuple
Located = tuple[Value, Span]


class Type(NamedTuple):
    width: int | None
    """None for integers, which exist at compile time only."""
    shape: tuple[int, ...] = ()
    field: Field | None = None
    modulus: int = 0

    @property
    def bits(self) -> int:
        return (self.width or 1) * prod(self.shape)

    def __str__(self) -> str:
        element = "int" if self.width is None else f"u{show(self.width)}"
        element = self.field.name if self.field else element
        element = f"mod<{self.modulus}>" if self.modulus else element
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
    if isinstance(value, int):
        return Type(None, tuple(shape))
    return Type(len(value.bits), tuple(shape), value.field, value.modulus)


def are_alike(a: Value, b: Value) -> bool:
    """Whether both are words of one type, and neither is a sum of constants.

    Most words that meet are such, and need no `convert`."""
    return (
        isinstance(a, Word)
        and isinstance(b, Word)
        and (len(a.bits), a.field, a.modulus) == (len(b.bits), b.field, b.modulus)
        and a.exact is None
        and b.exact is None
    )


def check_size(kind: Type, span: Span) -> Type:
    if (kind.width is not None and kind.width < 1) or any(size < 1 for size in kind.shape):
        raise SourceError(span, f"a {kind} would be empty", "widths and lengths start at 1")
    if len(kind.shape) > MAX_DIMENSIONS:
        raise SourceError(span, "this array nests too deeply", f"the limit is {MAX_DIMENSIONS}")
    if kind.bits > MAX_WIDTH:
        raise SourceError(span, f"a {kind} is too large", f"a value holds up to {MAX_WIDTH:,} bits")
    return kind


def convert(value: Value, wanted: Type, span: Span) -> Value:
    """Give `value` the type `wanted`. Integers become words, and words enter or leave a field."""
    found = type_of(value := unwrapped(value, wanted.width), span)
    if found == wanted:
        return _wrapped(value)
    if found.modulus or wanted.modulus:
        return _as_residues(value, found, wanted, span)
    if wanted.width is None and found.shape == wanted.shape and is_constant(flatten(value)):
        return _to_ints(value)
    if found.width is None and found.shape == wanted.shape and wanted.width is not None:
        value, found = _to_words(value, wanted.width, span), Type(wanted.width, wanted.shape)
    if found[:2] == wanted[:2] and not (found.field and wanted.field):
        return value if found == wanted else unflatten(flatten(value), wanted.shape, wanted.field)
    hint = "change a width with resize(), a slice or concat()"
    if found.shape != wanted.shape:
        hint = "regroup with split(), join() or transpose(), or write an array of that length"
    elif wanted.width is None:
        hint = "an int is a constant or a loop counter"
    elif found.field and wanted.field:
        hint = "map one field into another with linear()"
    raise SourceError(span, f"expected {wanted}, found {found}", hint)


def _as_residues(value: Value, found: Type, wanted: Type, span: Span) -> Value:
    """Only integers become residues silently."""
    if found.shape != wanted.shape or not wanted.modulus or not is_number(value):
        hint = "convert with to_word(x) and to_mod<Q>(word); arrays must have one length"
        raise SourceError(span, f"expected {wanted}, found {found}", hint)
    if isinstance(value, Array):
        item = wanted._replace(shape=wanted.shape[1:])
        return Array(tuple(convert(each, item, span) for each in value.items))
    number = unwrapped(value, None)
    assert isinstance(number, int) and wanted.width
    if abs(number) >= wanted.modulus:
        raise SourceError(span, f"{show(number)} does not fit a {wanted}", "reduce it with %")
    return Word(constant_bits(number % wanted.modulus, wanted.width), modulus=wanted.modulus)


def _wrapped(value: Value) -> Value:
    """A declared type ends a sum of constants: its carry is gone."""
    if isinstance(value, Word):
        return value if value.exact is None else Word(value.bits, value.field)
    if isinstance(value, Array) and any(word.exact is not None for word in words_in(value)):
        return Array(tuple(map(_wrapped, value.items)))
    return value


def unwrapped(value: Value, width: int | None) -> Value:
    """A sum of constants as an `int`, unless it has this width. Likewise an array of them."""
    if isinstance(value, Word) and value.exact is not None and len(value.bits) != width:
        return value.exact
    if isinstance(value, Array) and is_number(value):
        return Array(tuple(unwrapped(item, width) for item in value.items))
    return value


def is_number(value: Value) -> bool:
    """Whether it can stand as an `int`, or as an array of them."""
    if isinstance(value, Word):
        return value.exact is not None
    return isinstance(value, int) or all(map(is_number, value.items))


def common_width(numbers: Iterable[Value]) -> int | None:
    """The one width of the sums among `numbers`, if the plain integers fit it."""
    leaves = [leaf for number in numbers for leaf in _leaves(number)]
    widths = {len(leaf.bits) for leaf in leaves if isinstance(leaf, Word)}
    width = widths.pop() if len(widths) == 1 else None
    plain = (leaf for leaf in leaves if isinstance(leaf, int))
    return width if width and all(fits(number, width) for number in plain) else None


def as_sums(number: Value, width: int | None) -> Value:
    """Numbers as words that remember them, or with no width as `int`s."""
    if isinstance(number, Array):
        return Array(tuple(as_sums(item, width) for item in number.items))
    exact = unwrapped(number, None)
    assert isinstance(exact, int)
    return exact if width is None else Word(constant_bits(exact, width), exact=exact)


def either_reading(number: int, word: int, span: Span, hint: str | None = None) -> int:
    """Refuse an operation on constants whose result as words is not that as integers.

    The first release took the integers, and inputs are words: either choice would surprise
    someone. A source in a build folder has compiled once, and so means the integers."""
    if number == word or span.source.is_stored:
        return number
    message = f"this is {show(word)} on words, which wrap, but {show(number)} on integers"
    hint = hint or (
        "to wrap, declare the sum's type, as in `let s: u8 = K + 100;`; "
        "to keep its carry, add integers, as in `const N: int = K;`"
    )
    raise SourceError(span, message, hint)


def fits(number: int, width: int) -> bool:
    """A negative number is taken in two's complement."""
    return number >> width in (0, -1)


def _leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, Array):
        for item in value.items:
            yield from _leaves(item)
    else:
        yield value


def _to_ints(value: Value) -> Value:
    if isinstance(value, Array):
        return Array(tuple(map(_to_ints, value.items)))
    return constant_value(flatten(value))


def _to_words(value: Value, width: int, span: Span) -> Value:
    if isinstance(value, Array):
        return Array(tuple(_to_words(item, width, span) for item in value.items))
    assert isinstance(value, int)
    if not fits(value, width):
        needed = (value if value > 0 else ~value).bit_length()
        raise SourceError(span, f"{show(value)} does not fit a u{width}", f"it needs {needed} bits")
    return Word(constant_bits(value, width))


def make_array(items: list[Value], spans: list[Span], span: Span) -> Array:
    """Integers among words take the type of the words, and words that of a field."""
    if all(are_alike(items[0], item) for item in items):
        check_size(Type(len(flatten(items[0])), (len(items),)), span)
        return Array(tuple(items))
    types = [type_of(item, at) for item, at in zip(items, spans, strict=True)]
    typed = [kind for kind, item in zip(types, items, strict=True) if not is_number(item)]
    common = max(typed or types, key=lambda k: (k.modulus, bool(k.field), bool(k.width)))
    check_size(Type(common.width, (len(items), *common.shape)), span)
    if not typed and common.width and all(kind.shape == common.shape for kind in types):
        width = common_width(items)
        return Array(tuple(as_sums(item, width) for item in items))
    return Array(tuple(convert(item, common, at) for item, at in zip(items, spans, strict=True)))


def results_in(value: Value) -> tuple[Value, ...]:
    return value.items if isinstance(value, Tuple) else (value,)


def words_in(value: Value) -> Iterator[Word]:
    if isinstance(value, Word):
        yield value
    elif not isinstance(value, int):
        for item in value.items:
            yield from words_in(item)


def flatten(value: Value) -> Bits:
    if isinstance(value, Word):
        return value.bits
    return tuple(chain.from_iterable(word.bits for word in words_in(value)))


def unflatten(
    bits: Bits, shape: tuple[int, ...], field: Field | None = None, modulus: int = 0
) -> Value:
    if not shape:
        return Word(bits, field, modulus=modulus)
    size = len(bits) // shape[0]
    parts = (bits[start : start + size] for start in range(0, len(bits), size))
    return Array(tuple(unflatten(part, shape[1:], field, modulus) for part in parts))


def of_type(bits: Bits, kind: Type) -> Value:
    return unflatten(bits, kind.shape, kind.field, kind.modulus)
