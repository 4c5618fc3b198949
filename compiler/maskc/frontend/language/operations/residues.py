"""Integers modulo Q. Work on secret ones becomes `Operation`s, and on public ones plain gates.

All of it is done on whole arrays at once, as bit planes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from math import prod

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.operations import arithmetic
from maskc.frontend.language.values import (
    Array,
    Type,
    Value,
    Word,
    check_size,
    convert,
    flatten,
    is_number,
    of_type,
    show,
    type_of,
    unwrapped,
)
from maskc.frontend.limits import MAX_SUM_BITS
from maskc.frontend.syntax.tree import Operator
from maskc.ir.circuit import ONE, ZERO, Bits, Gate, Node, constant_bits, constant_value, is_constant
from maskc.ir.modular import MAX_MODULUS_BITS, Kind, Operation
from maskc.logic.modular import Logic, scale_for, width_of
from maskc.support.errors import SourceError
from maskc.support.source import Span

Planes = Sequence[Bits]
_CONVERT = "convert with to_word(x) and to_mod<Q>(word)"


def checked_modulus(modulus: int, span: Span) -> int:
    if not 2 <= modulus <= 1 << MAX_MODULUS_BITS:
        message = f"{show(modulus)} is no modulus that maskc has"
        raise SourceError(span, message, f"Q runs from 2 to 2^{MAX_MODULUS_BITS}")
    return modulus


def residue_type(modulus: int, shape: tuple[int, ...]) -> Type:
    return Type(width_of(modulus), shape, modulus=modulus)


def are_among(values: Iterable[Value], span: Span) -> bool:
    return any(type_of(value, span).modulus for value in values)


class _Rows:
    """Arithmetic on the planes of arrays of one type."""

    def __init__(self, graph: Graph, kind: Type, span: Span) -> None:
        self._graph, self._span = graph, span
        self.kind = check_size(kind, span)
        self._modulus, self._width = kind.modulus, width_of(kind.modulus)
        self._count = prod(kind.shape)
        gates = partial(graph.xor, span=span), partial(graph.and_, span=span)
        self.logic: Logic[Bits] = Logic((ZERO,) * self._count, (ONE,) * self._count, *gates)

    def planes(self, value: Value) -> Planes:
        """One item stands for all, and a number for its residue."""
        value = self._without_numbers(value)
        width, bits = type_of(value, self._span).width, flatten(value)
        assert width
        self._graph.spend(self._span, wires=width * self._count)
        return [bits[plane::width] * (self._count * width // len(bits)) for plane in range(width)]

    def _without_numbers(self, value: Value) -> Value:
        if isinstance(value, Array) and is_number(value):
            return Array(tuple(map(self._without_numbers, value.items)))
        if isinstance(number := unwrapped(value, None), int):
            return Word(constant_bits(number % self._modulus, self._width))
        return value

    def words(self, planes: Planes) -> Value:
        return of_type(tuple(chain(*zip(*planes, strict=True))), Type(len(planes), self.kind.shape))

    def residues(self, planes: Planes) -> Value:
        return of_type(flatten(self.words(self.logic.resized(planes, self._width))), self.kind)

    def is_secret(self, planes: Planes) -> bool:
        return any(map(self._graph.is_secret, planes))

    def _apply(self, kind: Kind, operands: Planes, bits: int = 0) -> Planes:
        operation = Operation(kind, self._modulus, bits)
        node = Node(Gate.MODULAR, self._count, (*operands,), True, self._span, operation=operation)
        result = node._replace(gate=Gate.PLANE, operands=(self._graph.append(node),))
        planes = range(operation.result_planes)
        return [self._graph.append(result._replace(plane=plane)) for plane in planes]

    def _trimmed(self, planes: Planes) -> Planes:
        used = [number for number, plane in enumerate(planes) if plane != self.logic.zero]
        return planes[: max(used, default=0) + 1]

    def add(self, a: Planes, b: Planes) -> Planes:
        a, b = sorted((a, b), key=self.is_secret, reverse=True)
        if self.is_secret(b):
            return self._apply(Kind.ADD, [*a, *b])
        if self.is_secret(a):
            return self._apply(Kind.ADD_PUBLIC, [*a, *b], self._width)
        return self.logic.add_mod(a, b, self._modulus)

    def subtract(self, a: Planes, b: Planes) -> Planes:
        if self.is_secret(b):
            return self._apply(Kind.SUBTRACT, [*a, *b])
        if self.is_secret(a):
            return self.add(a, self.logic.subtract_mod((), b, self._modulus))
        return self.logic.subtract_mod(a, b, self._modulus)

    def multiply(self, a: Planes, factor: Planes) -> Planes:
        """`factor` is public."""
        factor = self._trimmed(factor)
        if self.is_secret(a):
            return self._apply(Kind.MULTIPLY, [*a, *factor], len(factor))
        total: Planes = ()
        for bit in reversed(factor):
            total = self.logic.double_and_add(total, a, bit, self._modulus)
        return total

    def to_word(self, a: Planes) -> Planes:
        return self._apply(Kind.TO_WORD, a) if self.is_secret(a) else a

    def compress(self, a: Planes, bits: int) -> Planes:
        if self.is_secret(a):
            return self._apply(Kind.COMPRESS, a, bits)
        return self.logic.scaled(a, scale_for(self._modulus, bits, 1), True)[-bits:]

    def to_mod(self, word: Planes) -> Planes:
        return self.of_reduced(self.logic.remainder(self._trimmed(word), self._modulus))

    def of_reduced(self, word: Planes) -> Planes:
        word = self._trimmed(word)
        return self._apply(Kind.TO_MOD, word, len(word)) if self.is_secret(word) else word


def _as_number(value: Value) -> Value:
    """Beside a residue, a constant word counts as an `int`."""
    if isinstance(value, Array):
        is_constant_array = is_constant(flatten(value))
        return Array(tuple(map(_as_number, value.items))) if is_constant_array else value
    if isinstance(value, Word) and not (value.modulus or value.field) and is_constant(value.bits):
        return constant_value(value.bits) if value.exact is None else value.exact
    return value


def _rows_for(graph: Graph, what: str, values: Sequence[Value], span: Span) -> _Rows:
    """Residues of one modulus or numbers, which are single or arrays of one shape."""
    types = [type_of(value, span) for value in values]
    moduli = {t.modulus for t, value in zip(types, values, strict=True) if not is_number(value)}
    if len(moduli) > 1 or len(shapes := {t.shape for t in types} - {()}) > 1:
        message = f"{what} differ: {types[0]} and {types[1]}"
        raise SourceError(span, message, f"{_CONVERT}; arrays must have one length")
    return _Rows(graph, residue_type(moduli.pop(), max(shapes, default=())), span)


def binary(graph: Graph, op: Operator, left: Value, right: Value) -> Value:
    if op.symbol not in ("+", "-", "*", "==", "!="):
        raise SourceError(op.span, f"'{op.symbol}' is not for a mod<Q>", "use to_word(x) first")
    left, right = map(_as_number, (left, right))
    rows = _rows_for(graph, f"the operands of '{op.symbol}'", (left, right), op.span)
    a, b = rows.planes(left), rows.planes(right)
    if op.symbol == "+":
        return rows.residues(rows.add(a, b))
    if op.symbol == "-":
        return rows.residues(rows.subtract(a, b))
    if op.symbol == "*":
        a, b = sorted((a, b), key=rows.is_secret, reverse=True)
        if rows.is_secret(b):
            raise SourceError(op.span, "both factors are secret", "one must be public or constant")
        return rows.residues(rows.multiply(a, b))
    if rows.is_secret(a) and rows.is_secret(b):  # one conversion is cheaper than two
        a, b = rows.subtract(a, b), rows.planes(0)
    x, y = (tuple(chain(*rows.to_word(each))) for each in (a, b))
    return Word(arithmetic.OPERATORS[op.symbol](graph, x, y, op.span))


def select(graph: Graph, condition: Bits, if_one: Value, if_zero: Value, span: Span) -> Value:
    if_one, if_zero = map(_as_number, (if_one, if_zero))
    rows = _rows_for(graph, "the two choices", (if_one, if_zero), span)
    a, b, bit = rows.planes(if_one), rows.planes(if_zero), condition * prod(rows.kind.shape)
    if not graph.is_secret(condition):
        return rows.residues(rows.add(b, rows.multiply(rows.subtract(a, b), [bit])))
    difference = rows.to_word(rows.subtract(a, b))
    chosen = [rows.logic.and_(plane, bit) for plane in difference]
    return rows.residues(rows.add(b, rows.logic.resized(rows.of_reduced(chosen), len(b))))


def to_word(graph: Graph, value: Value, span: Span) -> Value:
    rows = _Rows(graph, type_of(value, span), span)
    return rows.words(rows.to_word(rows.planes(value)))


def compress(graph: Graph, value: Value, bits: int, span: Span) -> Value:
    if bits > MAX_MODULUS_BITS:
        raise SourceError(
            span, f"it cannot give a u{bits}", f"the limit is {MAX_MODULUS_BITS} bits"
        )
    rows = _Rows(graph, type_of(value, span), span)
    check_size(Type(bits, rows.kind.shape), span)
    return rows.words(rows.compress(rows.planes(value), bits))


def to_mod(graph: Graph, value: Value, modulus: int, span: Span) -> Value:
    kind = type_of(value, span)
    if kind.modulus or (kind.width or 0) > MAX_SUM_BITS:
        message = f"expected words of up to {MAX_SUM_BITS} bits, found {kind}"
        raise SourceError(span, message, "to change a modulus, write to_mod<Q>(to_word(x))")
    rows = _Rows(graph, residue_type(modulus, kind.shape), span)
    if kind.width is None:
        return rows.residues(rows.planes(value))
    return rows.residues(rows.to_mod(rows.planes(convert(value, kind, span))))
