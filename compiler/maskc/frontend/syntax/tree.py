"""The syntax tree of a `.mc` file."""

from __future__ import annotations

from typing import NamedTuple

from maskc.support.source import Source, Span

TYPE_HINT = "types look like `u8`, `u<W>`, `u32[4]`, `mod<3329>` or `int`"


class Name(NamedTuple):
    span: Span
    text: str


class Text(NamedTuple):
    """A string literal, without its quotes."""

    span: Span
    text: str


class Number(NamedTuple):
    span: Span
    value: int


class Operator(NamedTuple):
    span: Span
    symbol: str


class Chain(NamedTuple):
    """Operators of one precedence, applied from left to right."""

    span: Span
    first: Expression
    rest: tuple[tuple[Operator, Expression], ...]


class Unary(NamedTuple):
    span: Span
    operators: tuple[Operator, ...]
    operand: Expression


class Subscript(NamedTuple):
    """`[start]`, or the slice `[start..stop]`."""

    span: Span
    start: Expression
    stop: Expression | None


class Selection(NamedTuple):
    span: Span
    base: Expression
    subscripts: tuple[Subscript, ...]


class Call(NamedTuple):
    span: Span
    function: Name
    arguments: tuple[Expression, ...]
    modulus: Expression | None = None
    """Of `to_mod<Q>(w)`."""


class ArrayLiteral(NamedTuple):
    span: Span
    items: tuple[Expression, ...]
    repeat: Expression | None


class TupleLiteral(NamedTuple):
    span: Span
    items: tuple[Expression, ...]


Expression = Name | Number | Chain | Unary | Selection | Call | ArrayLiteral | TupleLiteral


class TypeName(NamedTuple):
    span: Span
    width: Expression | None
    """None for `int`, for a field and for a residue."""
    shape: tuple[Expression, ...]
    field: Name | None = None
    modulus: Expression | None = None


class Constant(NamedTuple):
    name: Name
    type: TypeName | None
    value: Expression


class Field(NamedTuple):
    name: Name
    modulus: Expression


class Declaration(NamedTuple):
    names: tuple[Name, ...]
    type: TypeName | None
    value: Expression | None


class Assignment(NamedTuple):
    target: Expression
    operator: Operator | None
    """The `^` of `^=`, or None for a plain `=`."""
    value: Expression


class Loop(NamedTuple):
    span: Span
    counter: Name
    start: Expression
    stop: Expression
    body: Block


class Conditional(NamedTuple):
    branches: tuple[tuple[Expression, Block], ...]
    otherwise: Block


class Return(NamedTuple):
    value: Expression


Statement = Constant | Declaration | Assignment | Loop | Conditional | Return
Block = tuple[Statement, ...]


class Parameter(NamedTuple):
    name: Name
    type: TypeName
    secrecy: Name | None


class Function(NamedTuple):
    name: Name
    exported: bool
    generics: tuple[Name, ...]
    parameters: tuple[Parameter, ...]
    result_type: TypeName | None
    """Set if the result has no name, and then `results` is empty."""
    results: tuple[Parameter, ...]
    body: Block


class Import(NamedTuple):
    names: tuple[tuple[Name, Name], ...]
    """Pairs of a name in the imported file and the name that it gets in this one."""
    origin: Text


class Test(NamedTuple):
    export: Name
    inputs: tuple[tuple[Name, Text], ...]
    expected: tuple[tuple[Name, Text], ...]


class Assertion(NamedTuple):
    span: Span
    function: Name
    sizes: tuple[Expression, ...]
    """The value of each generic parameter of the function."""
    table: Expression


class File(NamedTuple):
    source: Source
    imports: tuple[Import, ...]
    definitions: tuple[Constant | Field | Function, ...]
    tests: tuple[Test, ...]
    assertions: tuple[Assertion, ...] = ()
