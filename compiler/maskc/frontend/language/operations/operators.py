"""The operators: gates on words, and arithmetic on constants."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from maskc.frontend.language.graph import Graph
from maskc.frontend.language.operations import arithmetic, residues
from maskc.frontend.language.operations.field_operators import SYMBOLS, field_binary
from maskc.frontend.language.values import (
    Array,
    Type,
    Value,
    Word,
    as_sums,
    convert,
    either_reading,
    fits,
    flatten,
    is_number,
    make_array,
    show,
    type_of,
    unwrapped,
)
from maskc.frontend.syntax.tree import Operator
from maskc.ir.circuit import (
    MAX_WIDTH,
    ZERO,
    Bits,
    ScopeKind,
    constant_bits,
    constant_value,
    is_constant,
)
from maskc.support.errors import SourceError
from maskc.support.source import Span

_GATES: dict[str, Callable[..., Bits]] = {"^": Graph.xor, "&": Graph.and_, "|": Graph.or_}
_ON_WORDS = _GATES | arithmetic.OPERATORS
_HINTS = {
    "*": "shift and add to multiply by a constant; elements of a field have * and **",
    "/": "shift by >> to divide by a power of two",
    "%": "for a power of two, take a slice; else subtract the modulus under select()",
    "!": "write ~c for a u1, or x == 0",
    "&&": "join conditions of type u1 with &",
    "||": "join conditions of type u1 with |",
}
_NEGATIVE = "write the number unsigned; or compare integers, as in `const N: int = K;`"
_LONG_ARRAY = 64
_SHIFTS = ("<<", ">>", "<<<", ">>>")
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "^": operator.xor,
    "&": operator.and_,
    "|": operator.or_,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "**": operator.pow,
    "/": operator.floordiv,
    "%": operator.mod,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def binary(graph: Graph, op: Operator, left: Value, right: Value, right_span: Span) -> Value:
    # Most operations are of the first two kinds, and so are spared the cases below.
    if isinstance(left, int) and isinstance(right, int) and op.symbol not in _SHIFTS:
        return _arithmetic(graph, op, left, right)
    if gate := _plain_gate(graph, op, left, right):
        return gate
    if residues.are_among((left, right), op.span):
        return residues.binary(graph, op, left, right)
    if op.symbol in SYMBOLS and any(type_of(each, op.span).field for each in (left, right)):
        return field_binary(graph, op, left, right, right_span)
    if op.symbol in _ON_WORDS:
        return _on_words(graph, op, left, right)
    if op.symbol in _SHIFTS:
        role = "the rotation amount" if len(op.symbol) == 3 else "the shift amount"
        return _shift(graph, op, left, graph.integer(right, role, right_span), right_span)
    return _arithmetic(graph, op, number(graph, op, left), number(graph, op, right))


def _plain_gate(graph: Graph, op: Operator, left: Value, right: Value) -> Word | None:
    """The result of a Boolean operator on two variable words of one width, if this is such."""
    a, b = _variable_bits(left), _variable_bits(right)
    if not (a and len(a) == len(b) and op.symbol in _GATES):
        return None
    graph.spend(op.span, wires=len(a))
    return Word(_GATES[op.symbol](graph, a, b, op.span))


def _variable_bits(value: Value) -> Bits:
    """Empty unless it is a word that is no constant, no element of a field and no residue."""
    if not isinstance(value, Word) or value.field or value.modulus or is_constant(value.bits):
        return ()
    return value.bits


def unary(graph: Graph, op: Operator, value: Value) -> Value:
    if residues.are_among([value], op.span):
        return residues.binary(graph, op, 0, value)
    if op.symbol == "-" and isinstance(value, Word) and value.field and is_constant(value.bits):
        hint = "an element of a field is its own negative: drop the sign, or convert it to an int"
        element = constant_value(value.bits)
        return either_reading(-element, element, op.span, hint)
    if op.symbol == "-" and (not isinstance(value, Array) or type_of(value, op.span).field):
        return binary(graph, op, 0, value, op.span)
    if op.symbol == "!":
        return int(not number(graph, op, value))
    graph.spend(op.span, wires=type_of(value, op.span).bits)
    if isinstance(value, int):
        return ~value
    if isinstance(value, Word):
        exact = None if value.exact is None else ~value.exact
        return Word(graph.not_(value.bits, op.span), exact=exact)
    return _item_by_item(graph, [partial(unary, graph, op, item) for item in value.items])


def _item_by_item(graph: Graph, steps: list[Callable[[], Value]]) -> Array:
    """Compute each item. A long array is marked as a loop, so that its code can be rolled up."""
    if len(steps) < _LONG_ARRAY:
        return Array(tuple(step() for step in steps))
    items = []
    with graph.scope(ScopeKind.LOOP, "item"):
        for step in steps:
            with graph.scope(ScopeKind.ITERATION, "item"):
                items.append(step())
    return Array(tuple(items))


def number(graph: Graph, op: Operator, value: Value) -> int:
    if isinstance(value, Word) and not is_constant(value.bits):
        raise SourceError(
            op.span,
            f"'{op.symbol}' works on constants, but this depends on {graph.origin(value.bits)}",
            _HINTS.get(op.symbol, _HINTS["*"]),
        )
    return graph.integer(value, f"an operand of '{op.symbol}'", op.span)


def _arithmetic(graph: Graph, op: Operator, left: int, right: int) -> int:
    if op.symbol in ("/", "%") and right == 0:
        raise SourceError(op.span, "division by zero", "check the divisor")
    if op.symbol == "**" and right < 0:
        raise SourceError(op.span, f"the exponent is negative: {show(right)}", "use 0 or more")
    growth = 0
    if op.symbol == "<<":
        growth = right
    elif op.symbol == "**":
        growth = right * max(left.bit_length() - 1, 1)
    if growth <= MAX_WIDTH:
        if op.symbol in ("*", "/", "%"):  # quadratic in the size of the numbers
            graph.spend(op.span, wires=left.bit_length() * right.bit_length() >> 14)
        result = int(_ARITHMETIC[op.symbol](left, right))
        graph.spend(op.span, wires=max(left.bit_length(), result.bit_length()))
        if result.bit_length() <= MAX_WIDTH:
            return result
    raise SourceError(op.span, "this constant is too large", f"the limit is {MAX_WIDTH:,} bits")


def _on_words(graph: Graph, op: Operator, left: Value, right: Value) -> Value:
    """Apply an operator to two words of one width, or to two arrays of such."""
    if gate := _plain_gate(graph, op, left, right):
        return gate
    numbers, are_numbers = list(map(_constant, (left, right))), is_number(left) and is_number(right)
    if _are_ints(op, left, right):
        return _arithmetic(graph, op, *(number(graph, op, each) for each in (left, right)))
    left, right = _beside(left, right, op.span), _beside(right, left, op.span)
    common = common_type(f"the operands of '{op.symbol}'", left, right, op.span)
    if common.shape and op.symbol in arithmetic.ORDERS:
        hint = "compare items, or join() an array into a word"
        raise SourceError(op.span, f"'{op.symbol}' compares words, but found {common}", hint)
    if op.symbol in arithmetic.ORDERS and any(isinstance(n, int) and n < 0 for n in (left, right)):
        message = "a word is never below a negative number"
        raise SourceError(
            op.span, message, "comparisons are unsigned; for a sign, take the top bit"
        )
    is_compared = op.symbol in ("==", "!=")
    if isinstance(left, Array) and isinstance(right, Array) and not is_compared:
        pairs = zip(left.items, right.items, strict=True)
        array = _item_by_item(graph, [partial(_on_words, graph, op, a, b) for a, b in pairs])
        if not any(map(is_number, array.items)):
            return array
        # Some items may have come out as integers, and others as words.
        return make_array(list(array.items), [op.span] * len(array.items), op.span)
    if common.width is None:
        return int((left == right) == (op.symbol == "=="))
    a, b = (flatten(convert(each, common._replace(field=None), op.span)) for each in (left, right))
    graph.spend(op.span, wires=common.bits)
    if numbers[0] is None or numbers[1] is None or (op.symbol in _GATES and not are_numbers):
        return Word(_ON_WORDS[op.symbol](graph, a, b, op.span))
    exact = _arithmetic(graph, op, numbers[0], numbers[1])
    if op.symbol in (*_GATES, "+", "-"):
        return as_sums(exact, common.width)
    wrapped = _arithmetic(graph, op, constant_value(a), constant_value(b))
    is_negative = any(isinstance(each, int) and each < 0 for each in (left, right))
    return as_sums(either_reading(exact, wrapped, op.span, _NEGATIVE if is_negative else None), 1)


def _constant(value: Value) -> int | None:
    if isinstance(value := unwrapped(value, None), int):
        return value
    is_known = isinstance(value, Word) and is_constant(value.bits)
    return constant_value(flatten(value)) if is_known else None


def _are_ints(op: Operator, left: Value, right: Value) -> bool:
    """Whether both are constants that have no width in common, and so count as `int`s."""
    if _constant(left) is None or _constant(right) is None:
        return False
    words = [each for each in (left, right) if isinstance(each, Word)]
    if op.symbol in _GATES and any(word.exact is None for word in words):
        return False
    widths = {len(word.bits) for word in words}
    if len(widths) != 1:
        return True
    plain = [each for each in (left, right) if isinstance(each, int)]
    # A negative number is below every word, and so is not taken in two's complement here.
    if op.symbol in arithmetic.ORDERS and any(each < 0 for each in plain):
        return True
    return not all(fits(each, min(widths)) for each in plain)


def _beside(value: Value, other: Value, span: Span) -> Value:
    width = type_of(other, span).width
    return value if width is None else unwrapped(value, width)


def common_type(what: str, left: Value, right: Value, span: Span) -> Type:
    a, b = type_of(left, span), type_of(right, span)
    if a.shape == b.shape and len({a.width, b.width} - {None}) < 2:
        return b if a.width is None or (b.field and not a.field) else a
    hint = "change a width with resize(), a slice or concat(); arrays must have one length"
    if Type(1) in (a, b) and "'&'" in what:
        hint = "to keep or clear all of x by the one bit c, write select(c, x, 0)"
    elif Type(1) in (a, b) and ("'^'" in what or "'|'" in what):
        hint = "join([c; N]) is the bit c in all N places, and resize(c, N) in the lowest only"
    elif Type(None) in (a, b):
        hint = "to apply a number to all N items, write [number; N]"
    raise SourceError(span, f"{what} differ: {a} and {b}", hint)


def _shift(graph: Graph, op: Operator, value: Value, amount: int, amount_span: Span) -> Value:
    rotates = len(op.symbol) == 3
    if amount < 0 and not rotates:
        hint = "shift the other way"
        raise SourceError(amount_span, f"the shift amount is negative: {show(amount)}", hint)
    if isinstance(value, int) and not rotates:
        return _arithmetic(graph, op, value, amount)
    if not isinstance(value, Word):
        raise SourceError(
            op.span,
            f"'{op.symbol}' needs a word, found {type_of(value, op.span)}",
            "give a number a width with resize(n, 32); for an array, use each() or permute()",
        )
    bits, width = value.bits, len(value.bits)
    graph.spend(op.span, wires=width)
    if rotates:
        down = (amount if op.symbol == ">>>" else -amount) % width
        return Word(bits[down:] + bits[:down])
    zeros = (ZERO,) * min(amount, width)
    bits = (bits + zeros)[-width:] if op.symbol == ">>" else (zeros + bits)[:width]
    if value.exact is None:
        return Word(bits)
    exact = _arithmetic(graph, op, value.exact, amount)
    if constant_bits(exact, width) != bits:
        return either_reading(exact, constant_value(bits), op.span)
    return Word(bits, exact=exact)
