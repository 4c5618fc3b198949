"""Arithmetic in binary fields. An operation on a whole array is one gate."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from math import prod

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.values import (
    Array,
    Type,
    Value,
    convert,
    flatten,
    show,
    type_of,
    unflatten,
    unwrapped,
)
from maskc.frontend.syntax.tree import Operator
from maskc.ir.circuit import ZERO, Bits, Gate, constant_value, is_constant
from maskc.logic.binary_fields import MAX_DEGREE, Field, is_irreducible
from maskc.support.errors import SourceError
from maskc.support.source import Span

SYMBOLS = ("+", "-", "^", "*", "**", "/")


def checked_field(name: str, modulus: int, span: Span) -> Field:
    if not 2 <= modulus.bit_length() - 1 <= MAX_DEGREE or modulus < 0:
        message = f"a modulus is a polynomial of degree 2 to {MAX_DEGREE}, not {show(modulus)}"
        raise SourceError(span, message, "a bit is a term: 0x11b is x^8 + x^4 + x^3 + x + 1")
    if not is_irreducible(modulus):
        message = f"the polynomial {modulus:#x} has factors, so it gives no field"
        raise SourceError(span, message, "include its leading term, as 0x11b does for AES")
    return Field(modulus, name)


def field_binary(graph: Graph, op: Operator, left: Value, right: Value, right_span: Span) -> Value:
    """Apply an operator of which at least one operand is in a field."""
    if op.symbol == "/":
        hint = "multiply by the inverse: in GF(2^n), the product of x ** 2, x ** 4 ... x ** 2^(n-1)"
        raise SourceError(op.span, "there is no division in a field", hint)
    if op.symbol == "**":
        return _power(graph, op, left, graph.integer(right, "the exponent", right_span), right_span)
    left, right = _beside(op, left, right), _beside(op, right, left)
    kind = _common_type(op, left, right)
    assert kind.field
    a, b = (_broadcast(value, kind, op.span) for value in (left, right))
    graph.spend(op.span, wires=kind.bits)
    if op.symbol != "*":
        return unflatten(graph.xor(a, b, op.span, kind.field), kind.shape, kind.field)
    if is_constant(a):
        a, b = b, a
    graph.spend(op.span, wires=kind.bits * kind.field.degree)
    if not is_constant(b):
        return unflatten(graph.add(Gate.FIELD, (a, b), op.span, kind.field), kind.shape, kind.field)
    degree = kind.field.degree
    factors = [constant_value(b[start : start + degree]) for start in range(0, len(b), degree)]
    images = {factor: kind.field.scaling(factor) for factor in set(factors)}
    return map_items(graph, a, [images[factor] for factor in factors], kind, op.span)


def map_items(
    graph: Graph, bits: Bits, maps: Sequence[Sequence[int]], result: Type, span: Span
) -> Value:
    """Put each item of an array through its own linear map, given as the image of each bit."""
    assert result.width
    size = len(bits) // len(maps)
    graph.spend(span, wires=len(bits) * result.width)
    sums = [
        [bits[number * size + n] for n, image in enumerate(images) if image >> row & 1] or [ZERO]
        for number, images in enumerate(maps)
        for row in range(result.width)
    ]
    terms = list(zip_longest(*sums, fillvalue=ZERO))
    total = terms[0] if len(terms) == 1 else graph.add(Gate.LINEAR, terms, span, result.field)
    return unflatten(total, result.shape, result.field)


def _power(graph: Graph, op: Operator, value: Value, exponent: int, at: Span) -> Value:
    kind = type_of(value, op.span)
    if kind.field is None:
        raise _not_in_field(op, kind)
    if exponent < 1 or exponent.bit_count() > 1:
        message = f"the exponent {show(exponent)} is no power of two"
        raise SourceError(at, message, "write the products out, as in `x ** 2 * x` for a cube")
    images = kind.field.squarings(exponent.bit_length() - 1)
    return map_items(graph, flatten(value), [images] * prod(kind.shape), kind, op.span)


def _beside(op: Operator, value: Value, other: Value) -> Value:
    """A sum of constants is an `int`, except under `^`, which takes a word of the field's width."""
    return unwrapped(value, type_of(other, op.span).width if op.symbol == "^" else None)


def _common_type(op: Operator, left: Value, right: Value) -> Type:
    """The type of the result. A single element is combined with every item of an array."""
    a, b = type_of(left, op.span), type_of(right, op.span)
    if not a.field:
        a, b = b, a
    if op.symbol != "^" and b.width is not None and b.field is None:
        raise _not_in_field(op, b)
    same_field = b.width is None or (b.width == a.width and b.field in (None, a.field))
    if not same_field or (a.shape and b.shape and a.shape != b.shape):
        types = " and ".join(str(type_of(value, op.span)) for value in (left, right))
        hint = "map one field into another with linear(); arrays must have one length"
        raise SourceError(op.span, f"the operands of '{op.symbol}' differ: {types}", hint)
    return a._replace(shape=a.shape or b.shape)


def _not_in_field(op: Operator, kind: Type) -> SourceError:
    message = f"'{op.symbol}' needs an element of a field, found {kind}"
    return SourceError(op.span, message, "give it the field's type, as in `let y: gf256 = x;`")


def _is_negative(value: Value) -> bool:
    if isinstance(value, Array):
        return any(map(_is_negative, value.items))
    return isinstance(value, int) and value < 0


def _broadcast(value: Value, kind: Type, span: Span) -> Bits:
    if _is_negative(value):
        hint = "every element is its own negative, so leave the sign out"
        raise SourceError(span, "a negative number is no element of a field", hint)
    own = kind._replace(shape=type_of(value, span).shape)
    return flatten(convert(value, own, span)) * (kind.bits // own.bits)
