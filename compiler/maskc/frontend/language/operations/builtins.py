"""The built-in functions. Most only rearrange bits, at no cost."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.operations import residues
from maskc.frontend.language.operations.arithmetic import choose
from maskc.frontend.language.operations.field_operators import map_items
from maskc.frontend.language.operations.operators import common_type
from maskc.frontend.language.operations.subscripts import Subscript, select
from maskc.frontend.language.operations.tables import check_lookup_size, lookup, table_entries
from maskc.frontend.language.values import (
    Array,
    Type,
    Value,
    Word,
    check_size,
    convert,
    either_reading,
    fits,
    flatten,
    make_array,
    of_type,
    show,
    type_of,
    unflatten,
    unwrapped,
    words_in,
)
from maskc.ir.circuit import ZERO, Bits, Gate, constant_bits, constant_value, is_constant
from maskc.support.errors import SourceError
from maskc.support.source import Span


class Arguments(NamedTuple):
    """One call of a built-in function."""

    graph: Graph
    usage: str
    span: Span
    values: list[Value]
    spans: list[Span]

    def type(self, position: int) -> Type:
        return type_of(self.values[position], self.spans[position])

    def mismatch(self, position: int, wanted: str) -> SourceError:
        message = f"expected {wanted}, found {self.type(position)}"
        return SourceError(self.spans[position], message, f"write {self.usage}")

    def word(self, position: int) -> Bits:
        value = self.values[position]
        if not isinstance(value, Word) or value.modulus:
            raise self.mismatch(position, "a word")
        return value.bits

    def array(self, position: int) -> tuple[Value, ...]:
        value = self.values[position]
        if not isinstance(value, Array):
            raise self.mismatch(position, "an array")
        return value.items

    def words(self, position: int) -> list[Bits]:
        kind = self.type(position)
        if kind.width is None or kind.modulus or len(kind.shape) != 1:
            raise self.mismatch(position, "an array of words")
        return [flatten(item) for item in self.array(position)]

    def width(self, position: int) -> int:
        width = self.graph.integer(self.values[position], "the width", self.spans[position])
        check_size(Type(width), self.spans[position])
        return width


def _len(call: Arguments) -> Value:
    return len(call.array(0))


def _width(call: Arguments) -> Value:
    return len(call.word(0))


def _resize(call: Arguments) -> Value:
    value, width = call.values[0], call.width(1)
    if isinstance(value, int):
        return convert(value, Type(width), call.spans[0])
    bits = (call.word(0) + (ZERO,) * width)[:width]
    if isinstance(exact := unwrapped(value, None), int) and fits(exact, width):
        number = either_reading(exact % (1 << width), constant_value(bits), call.span)
        return Word(constant_bits(number, width))
    return Word(bits)


def _concat(call: Arguments) -> Value:
    positions = range(len(call.values))
    if isinstance(call.values[0], Array):
        items = [item for position in positions for item in call.array(position)]
        spans = [call.spans[position] for position in positions for _ in call.array(position)]
        return make_array(items, spans, call.span)
    check_size(Type(sum(len(call.word(position)) for position in positions)), call.span)
    return Word(tuple(bit for position in positions for bit in call.word(position)))


def _split(call: Arguments) -> Value:
    bits, width = call.word(0), call.width(1)
    if len(bits) % width:
        message = f"a u{len(bits)} does not split into words of {show(width)} bits"
        raise SourceError(call.spans[1], message, f"use a width that divides {len(bits)}")
    return unflatten(bits, (len(bits) // width,))


def _join(call: Arguments) -> Value:
    return Word(tuple(bit for word in call.words(0) for bit in word))


def _transpose(call: Arguments) -> Value:
    if len(call.type(0).shape) > 1:
        rows = [row.items for row in call.array(0) if isinstance(row, Array)]
        return Array(tuple(map(Array, zip(*rows, strict=True))))
    return Array(tuple(map(Word, zip(*call.words(0), strict=True))))


def _reverse(call: Arguments) -> Value:
    if isinstance(call.values[0], Array):
        return Array(call.array(0)[::-1])
    return Word(call.word(0)[::-1])


def _permute(call: Arguments) -> Value:
    source, at = call.values[0], call.spans[1]
    if isinstance(source, int):
        raise call.mismatch(0, "a word or an array")
    indices = [call.graph.integer(item, "an index", at) for item in call.array(1)]
    picked = [select(source, Subscript(index, None, at)) for index in indices]
    array = make_array(picked, [at] * len(picked), call.span)
    return Word(flatten(array)) if isinstance(source, Word) else array


def _linear(call: Arguments) -> Value:
    images, at = unwrapped(call.values[1], None), call.spans[1]
    given, typed = call.type(0), type_of(images, at)
    if given.width is None or given.modulus:
        raise call.mismatch(0, "a word")
    if typed.modulus:
        raise call.mismatch(1, "words")
    wanted = (typed if typed.width else given)._replace(shape=(given.width,))
    if typed.shape != wanted.shape:
        raise call.mismatch(1, f"one image for each of the {given.width} input bits")
    table = convert(images, check_size(wanted, at), at)
    if not is_constant(bits := flatten(table)):
        message = f"the images depend on {call.graph.origin(bits)}"
        raise SourceError(at, message, "a linear map is given by constants")
    maps = [[constant_value(word.bits) for word in words_in(table)]] * prod(given.shape)
    result = check_size(wanted._replace(shape=given.shape), call.span)
    return map_items(call.graph, flatten(call.values[0]), maps, result, call.span)


def _lookup(call: Arguments) -> Value:
    table = type_of(unwrapped(call.values[1], None), call.spans[1])
    if not table.shape:
        raise call.mismatch(1, "a table")
    if table.modulus:
        raise call.mismatch(1, "a table of words")
    index_bits = max(1, (table.shape[0] - 1).bit_length())
    indices = type_of(unwrapped(call.values[0], index_bits), call.spans[0])
    width = indices.width or index_bits
    output_bits = table.width or width
    check_lookup_size(width, output_bits, call.span)
    check_size(Type(output_bits, indices.shape), call.span)
    entries = table_entries(call.graph, call.values[1], width, output_bits, call.spans[1])
    bits = flatten(convert(call.values[0], Type(width, indices.shape), call.spans[0]))
    planes = [bits[bit::width] for bit in range(width)]
    found = lookup(call.graph, planes, entries, output_bits, call.span)
    return unflatten(tuple(bit for word in zip(*found, strict=True) for bit in word), indices.shape)


def _select(call: Arguments) -> Value:
    condition, a, b = call.values
    if (kind := call.type(0)).shape or kind.width not in (None, 1):
        message = f"the condition is a {kind}, not a u1"
        raise SourceError(call.spans[0], message, "compare it, as in `c != 0`, or take one bit")
    bit = flatten(convert(condition, Type(1), call.spans[0]))
    if residues.are_among((a, b), call.span):
        return residues.select(call.graph, bit, a, b, call.span)
    # One number stands for all items.
    types = call.type(1), call.type(2)
    a, b = (_filled(v, max(t.shape for t in types)) if isinstance(v, int) else v for v in (a, b))
    kind = common_type("the two choices", a, b, call.span)
    if kind.width is None:
        if is_constant(bit):
            return a if bit[0] else b
        hint = "give one of them a width, as in resize(5, 32)"
        raise SourceError(call.span, "both choices are ints, which have no width", hint)
    x, y = (flatten(convert(each, kind, call.span)) for each in (a, b))
    return unflatten(choose(call.graph, bit, x, y, call.span), kind.shape, kind.field)


def _filled(value: Value, shape: tuple[int, ...]) -> Value:
    return Array((_filled(value, shape[1:]),) * shape[0]) if shape else value


def _reveal(call: Arguments) -> Value:
    kind, bits = call.type(0), flatten(call.values[0])
    if kind.width is None or not call.graph.is_secret(bits):
        return call.values[0]
    if kind.modulus:
        bits = flatten(residues.to_word(call.graph, call.values[0], call.span))
    return of_type(call.graph.add(Gate.REVEAL, [bits], call.span), kind)


def _to_word(call: Arguments) -> Value:
    if not call.type(0).modulus:
        raise call.mismatch(0, "a mod<Q>, or an array of them")
    return residues.to_word(call.graph, call.values[0], call.span)


def _compress(call: Arguments) -> Value:
    if not call.type(0).modulus:
        raise call.mismatch(0, "a mod<Q>, or an array of them")
    return residues.compress(call.graph, call.values[0], call.width(1), call.span)


class Builtin(NamedTuple):
    usage: str
    arity: int | None
    """The number of arguments, or None for one or more."""
    apply: Callable[[Arguments], Value]


EACH = "each"
"""The built-in function whose first argument is a function, and which the elaborator applies."""
BUILTINS = {
    "compress": Builtin("compress(residues, bits)", 2, _compress),
    "concat": Builtin("concat(low, high, ...)", None, _concat),
    "join": Builtin("join(words)", 1, _join),
    "len": Builtin("len(array)", 1, _len),
    "linear": Builtin("linear(word_or_words, images)", 2, _linear),
    "lookup": Builtin("lookup(word_or_words, table)", 2, _lookup),
    "permute": Builtin("permute(word_or_array, indices)", 2, _permute),
    "resize": Builtin("resize(word_or_number, width)", 2, _resize),
    "reveal": Builtin("reveal(word_or_array)", 1, _reveal),
    "reverse": Builtin("reverse(word_or_array)", 1, _reverse),
    "select": Builtin("select(condition, if_one, if_zero)", 3, _select),
    "split": Builtin("split(word, width)", 2, _split),
    "to_word": Builtin("to_word(residues)", 1, _to_word),
    "transpose": Builtin("transpose(words)", 1, _transpose),
    "width": Builtin("width(word)", 1, _width),
}
