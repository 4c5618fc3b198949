"""From ANTLR's untyped parse tree to the syntax tree. One method for each rule of the grammar."""

from __future__ import annotations

import re
from typing import Any

from maskc.frontend.generated.CircuitParser import CircuitParser
from maskc.frontend.syntax import tree as syntax
from maskc.ir.circuit import MAX_WIDTH
from maskc.support.errors import SourceError
from maskc.support.source import Source, Span


def token_span(source: Source, token: Any) -> Span:
    return Span(source, token.line, token.column + 1, token.stop - token.start + 1)


class TreeBuilder:
    def __init__(self, source: Source) -> None:
        self._source = source

    def file(self, tree: Any) -> syntax.File:
        definitions: list[syntax.Constant | syntax.Field | syntax.Function] = [
            *map(self._constant, tree.constant()),
            *map(self._field, tree.field()),
            *map(self._function, tree.function()),
        ]
        definitions.sort(key=lambda item: (item.name.span.line, item.name.span.column))
        return syntax.File(
            self._source,
            tuple(map(self._import, tree.importItem())),
            tuple(definitions),
            tuple(map(self._test, tree.testItem())),
            tuple(map(self._assertion, tree.assertion())),
        )

    def _span(self, tree: Any) -> Span:
        first = token_span(self._source, tree.start)
        return first._replace(length=tree.stop.stop - tree.start.start + 1)

    def _name(self, tree: Any) -> syntax.Name:
        return self._token_name(tree.start)

    def _token_name(self, token: Any) -> syntax.Name:
        return syntax.Name(token_span(self._source, token), token.text)

    def _text(self, leaf: Any) -> syntax.Text:
        return syntax.Text(token_span(self._source, leaf.symbol), leaf.symbol.text[1:-1])

    def _operator(self, leaf: Any) -> syntax.Operator:
        return syntax.Operator(token_span(self._source, leaf.symbol), leaf.symbol.text)

    def _import(self, tree: Any) -> syntax.Import:
        pairs = [item.name() for item in tree.importName()]
        names = tuple((self._name(pair[0]), self._name(pair[-1])) for pair in pairs)
        return syntax.Import(names, self._text(tree.STRING()))

    def _test(self, tree: Any) -> syntax.Test:
        inputs, expected = (
            tuple((self._name(item.name()), self._text(item.STRING())) for item in side.portValue())
            for side in tree.portValues()
        )
        return syntax.Test(self._name(tree.name()), inputs, expected)

    def _assertion(self, tree: Any) -> syntax.Assertion:
        sizes = tuple(map(self._expression, tree.additive()))
        table = self._expression(tree.expression())
        return syntax.Assertion(self._span(tree), self._name(tree.name()), sizes, table)

    def _constant(self, tree: Any) -> syntax.Constant:
        value = self._expression(tree.expression())
        return syntax.Constant(self._name(tree.name()), self._optional_type(tree), value)

    def _field(self, tree: Any) -> syntax.Field:
        name = self._token_name(tree.NAME().symbol)
        if re.fullmatch(r"u\d*|int", name.text):
            hint = "give the field a name of its own, such as gf256"
            raise SourceError(name.span, f"'{name.text}' is a type already", hint)
        return syntax.Field(name, self._expression(tree.expression()))

    def _function(self, tree: Any) -> syntax.Function:
        return syntax.Function(
            self._name(tree.name()),
            tree.EXPORT() is not None,
            tuple(map(self._name, tree.generics().name())) if tree.generics() else (),
            tuple(map(self._parameter, tree.parameter())),
            self._optional_type(tree.results()),
            tuple(map(self._parameter, tree.results().parameter())),
            self._block(tree.block()),
        )

    def _parameter(self, tree: Any) -> syntax.Parameter:
        secrecy = self._token_name(tree.secrecy) if tree.secrecy else None
        return syntax.Parameter(self._name(tree.name()), self._type(tree.typeName()), secrecy)

    def _optional_type(self, tree: Any) -> syntax.TypeName | None:
        return self._type(tree.typeName()) if tree.typeName() else None

    def _type(self, tree: Any) -> syntax.TypeName:
        name = self._token_name(tree.start)
        width: syntax.Expression | None = None
        shape = tuple(map(self._expression, tree.expression()))
        if name.text == "mod" and tree.additive():
            modulus = self._expression(tree.additive())
            return syntax.TypeName(self._span(tree), None, shape, modulus=modulus)
        if name.text == "u" and tree.additive():
            width = self._expression(tree.additive())
        elif re.fullmatch(r"u\d{1,40}", name.text) and not tree.additive():
            width = syntax.Number(name.span, int(name.text[1:]))
        elif tree.additive():
            raise SourceError(name.span, f"unknown type '{name.text}'", syntax.TYPE_HINT)
        field = None if width or name.text == "int" else name
        return syntax.TypeName(self._span(tree), width, shape, field)

    def _block(self, tree: Any) -> syntax.Block:
        return tuple(self._statement(item.children[0]) for item in tree.statement())

    def _statement(self, tree: Any) -> syntax.Statement:
        if isinstance(tree, CircuitParser.ConstantContext):
            return self._constant(tree)
        if isinstance(tree, CircuitParser.DeclarationContext):
            names = tree.unpacked().name() if tree.unpacked() else [tree.name()]
            value = self._expression(tree.expression()) if tree.expression() else None
            type_name = self._optional_type(tree)
            return syntax.Declaration(tuple(map(self._name, names)), type_name, value)
        if isinstance(tree, CircuitParser.LoopContext):
            start, stop = map(self._expression, tree.expression())
            body = self._block(tree.block())
            return syntax.Loop(self._span(tree), self._name(tree.name()), start, stop, body)
        if isinstance(tree, CircuitParser.ConditionalContext):
            conditions = list(map(self._expression, tree.expression()))
            blocks = list(map(self._block, tree.block()))
            otherwise = blocks.pop() if len(blocks) > len(conditions) else ()
            return syntax.Conditional(tuple(zip(conditions, blocks, strict=True)), otherwise)
        if isinstance(tree, CircuitParser.ReturnStatementContext):
            return syntax.Return(self._expression(tree.expression()))
        symbol = tree.operator.text[:-1]
        operator = syntax.Operator(token_span(self._source, tree.operator), symbol)
        target, value = self._expression(tree.postfix()), self._expression(tree.expression())
        return syntax.Assignment(target, operator if symbol else None, value)

    def _expression(self, tree: Any) -> syntax.Expression:
        while len(tree.children) == 1 and not isinstance(tree, CircuitParser.PostfixContext):
            tree = tree.children[0]
        span, children = self._span(tree), tree.children
        if isinstance(tree, CircuitParser.PostfixContext):
            base = self._primary(children[0])
            subscripts = tuple(map(self._subscript, children[1:]))
            return syntax.Selection(span, base, subscripts) if subscripts else base
        if isinstance(tree, CircuitParser.UnaryContext):
            operators = tuple(map(self._operator, children[:-1]))
            return syntax.Unary(span, operators, self._expression(children[-1]))
        first, *operands = [self._expression(child) for child in children[::2]]
        rest = zip(map(self._operator, children[1::2]), operands, strict=True)
        return syntax.Chain(span, first, tuple(rest))

    def _subscript(self, tree: Any) -> syntax.Subscript:
        start, *stop = [self._expression(child) for child in tree.expression()]
        return syntax.Subscript(self._span(tree), start, stop[0] if stop else None)

    def _primary(self, tree: Any) -> syntax.Expression:
        if isinstance(tree, CircuitParser.NameContext):
            return self._name(tree)
        if hasattr(tree, "symbol"):
            return self._number(tree.symbol)
        if isinstance(tree, CircuitParser.ConversionContext):
            word, modulus = self._expression(tree.expression()), self._expression(tree.additive())
            return syntax.Call(self._span(tree), self._token_name(tree.start), (word,), modulus)
        span, items = self._span(tree), tuple([self._expression(e) for e in tree.expression()])
        if isinstance(tree, CircuitParser.CallContext):
            return syntax.Call(span, self._name(tree.name()), items)
        if isinstance(tree, CircuitParser.GroupContext):
            return items[0] if len(items) == 1 else syntax.TupleLiteral(span, items)
        if tree.repeated:
            return syntax.ArrayLiteral(span, items[:1], items[1])
        return syntax.ArrayLiteral(span, items, None)

    def _number(self, token: Any) -> syntax.Number:
        span = token_span(self._source, token)
        try:
            value = int(token.text, 0)
        except ValueError:
            hint = "write 42 (no leading zero), 0x2a or 0b101010"
            raise SourceError(span, f"'{token.text[:40]}' is not a number", hint) from None
        if value.bit_length() > MAX_WIDTH:
            raise SourceError(span, "this number is too large", f"the limit is {MAX_WIDTH:,} bits")
        return syntax.Number(span, value)
