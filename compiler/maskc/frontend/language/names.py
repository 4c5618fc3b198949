"""Check every use of a name, including those in code that never runs."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable

from maskc.frontend.language.modules import Module
from maskc.frontend.language.operations.builtins import BUILTINS, EACH
from maskc.frontend.syntax import tree as syntax
from maskc.support.errors import SourceError, plural, suggest

_VARIABLE, _RESULT = "variable", "result"
_Locals = ChainMap[str, str]
"""The kind of each local name, in the words that diagnostics use."""


def check_names(module: Module) -> None:
    checker = _Checker(module)
    for item in module.file.definitions:
        if isinstance(item, syntax.Constant):
            checker.statement(item, ChainMap())
        elif isinstance(item, syntax.Field):
            checker.expression(item.modulus, ChainMap())
        else:
            checker.function(item)
    for assertion in module.file.assertions:
        checker.assertion(assertion)


class _Checker:
    def __init__(self, module: Module) -> None:
        self._module = module

    def function(self, function: syntax.Function) -> None:
        inputs = [*function.generics, *(parameter.name for parameter in function.parameters)]
        _check_distinct(inputs)
        _check_distinct([*function.generics, *(result.name for result in function.results)])
        names = ChainMap({name.text: "generic parameter" for name in function.generics})
        names.update((parameter.name.text, _VARIABLE) for parameter in function.parameters)
        for parameter in (*function.parameters, *function.results):
            self._type(parameter.type, names)
        self._type(function.result_type, names)
        names.update((result.name.text, _RESULT) for result in function.results)
        self._block(function.body, names)

    def assertion(self, assertion: syntax.Assertion) -> None:
        name = assertion.function
        definition = self._module.names.get(name.text)
        if definition is None:
            hint = suggest(name.text, self._module.names, "define it, or import it")
            raise SourceError(name.span, f"there is no function named '{name.text}'", hint)
        if not isinstance(definition.item, syntax.Function):
            hint = "the function comes first: `assert name == TABLE;`"
            raise SourceError(name.span, f"'{name.text}' is no function", hint)
        needed, given = len(definition.item.generics), len(assertion.sizes)
        if needed != given:
            message = f"'{name.text}' takes {plural(needed, 'size')} in < >, not {given}"
            sizes = f"<{', '.join('1' * needed)}>" if needed else ""
            raise SourceError(name.span, message, f"write `assert {name.text}{sizes} == ...;`")
        self.expression((assertion.sizes, assertion.table), ChainMap())

    def _block(self, block: syntax.Block, names: _Locals) -> None:
        inner = names.new_child()
        for statement in block:
            self.statement(statement, inner)

    def statement(self, statement: syntax.Statement, names: _Locals) -> None:
        match statement:
            case syntax.Constant(name, type_name, value):
                self._type(type_name, names)
                self.expression(value, names)
                _declare(name, "constant", names)
            case syntax.Declaration(declared, type_name, value):
                self._type(type_name, names)
                self.expression(value, names)
                _check_distinct(declared)
                if type_name is None and value is None:
                    hint = "give it a value, or a type such as `: u8[4]`"
                    raise SourceError(declared[0].span, "this variable has no type", hint)
                for name in declared:
                    _declare(name, _VARIABLE, names)
            case syntax.Assignment(target, _, value):
                self.expression((target, value), names)
                _check_target(target, names)
            case syntax.Loop(_, counter, start, stop, body):
                self.expression((start, stop), names)
                inner = names.new_child()
                _declare(counter, "loop counter", inner)
                self._block(body, inner)
            case syntax.Conditional(branches, otherwise):
                for condition, block in branches:
                    self.expression(condition, names)
                    self._block(block, names)
                self._block(otherwise, names)
            case syntax.Return(value):
                self.expression(value, names)

    def _type(self, type_name: syntax.TypeName | None, names: _Locals) -> None:
        if type_name is None:
            return
        self.expression((type_name.width, type_name.modulus, type_name.shape), names)
        if name := type_name.field:
            known = self._module.names.items()
            fields = [text for text, each in known if isinstance(each.item, syntax.Field)]
            if name.text not in fields:
                hint = suggest(name.text, fields, syntax.TYPE_HINT)
                raise SourceError(name.span, f"unknown type '{name.text}'", hint)

    def expression(self, node: object, names: _Locals) -> None:
        """Check the names in an expression, or in any tuple of expressions."""
        if isinstance(node, syntax.Name):
            self._value_name(node, names)
        elif isinstance(node, syntax.Call) and self._is_each(node):
            self._call(call := _applied(node, self._module))
            self.expression(call.arguments, names)
        elif isinstance(node, syntax.Call):
            self._call(node)
            self.expression((node.arguments, node.modulus), names)
        elif isinstance(node, tuple):  # as every node of the syntax tree is
            for part in node:
                self.expression(part, names)

    def _is_each(self, call: syntax.Call) -> bool:
        return call.function.text == EACH and EACH not in self._module.names

    def _value_name(self, name: syntax.Name, names: _Locals) -> None:
        if name.text in names:
            return
        definition = self._module.names.get(name.text)
        if definition is None:
            hint = suggest(name.text, [*names, *self._module.names], "declare it with `let`")
            if name.text == "to_mod":  # with other arguments, it reads as two comparisons
                hint = "write to_mod<Q>(word)"
            raise SourceError(name.span, f"'{name.text}' is not defined", hint)
        if isinstance(definition.item, syntax.Function):
            raise SourceError(name.span, f"'{name.text}' is a function", f"write {name.text}(...)")
        if isinstance(definition.item, syntax.Field):
            hint = f"use it as a type, as in `let y: {name.text} = x;`"
            raise SourceError(name.span, f"'{name.text}' is a field", hint)

    def _call(self, call: syntax.Call) -> None:
        name, given = call.function.text, len(call.arguments)
        if call.modulus:
            return
        if definition := self._module.names.get(name):
            if not isinstance(definition.item, syntax.Function):
                hint = f"index it as {name}[i]"
                if isinstance(definition.item, syntax.Field):
                    hint = f"use it as a type, as in `let y: {name} = x;`"
                raise SourceError(call.span, f"'{name}' is no function", hint)
            parameters = [parameter.name.text for parameter in definition.item.parameters]
            needed, usage = len(parameters), f"{name}({', '.join(parameters)})"
        elif name == "to_mod":
            raise SourceError(call.span, "to_mod needs a modulus", "write to_mod<Q>(word)")
        elif builtin := BUILTINS.get(name):
            needed, usage = builtin.arity or max(given, 1), builtin.usage
        else:
            hint = suggest(name, [*self._module.names, *BUILTINS, EACH], "define it, or import it")
            raise SourceError(call.function.span, f"there is no function named '{name}'", hint)
        if given != needed:
            least = "at least " if definition is None and BUILTINS[name].arity is None else ""
            message = f"'{name}' takes {least}{plural(needed, 'argument')}, not {given}"
            raise SourceError(call.span, message, f"write {usage}")


def _applied(each: syntax.Call, module: Module) -> syntax.Call:
    """The call that `each(f, ...)` makes for every item."""
    function, *arguments = each.arguments or (None,)
    if not isinstance(function, syntax.Name) or function.text not in module.names:
        message = "each() takes the name of a function that is defined or imported here"
        raise SourceError(each.span, message, "write each(function, array, ...)")
    return each._replace(function=function, arguments=tuple(arguments))


def _declare(name: syntax.Name, kind: str, names: _Locals) -> None:
    if names.get(name.text) == _RESULT:
        hint = f"to set the result, write `{name.text} = ...` without `let`"
        raise SourceError(name.span, f"this would hide the result '{name.text}'", hint)
    names[name.text] = kind


def _check_distinct(names: Iterable[syntax.Name]) -> None:
    seen = set()
    for name in names:
        if name.text in seen:
            raise SourceError(name.span, f"'{name.text}' is declared twice", "rename one of them")
        seen.add(name.text)


def _check_target(target: syntax.Expression, names: _Locals) -> None:
    if isinstance(target, syntax.TupleLiteral):
        for item in target.items:
            _check_target(item, names)
        return
    base = target.base if isinstance(target, syntax.Selection) else target
    if not isinstance(base, syntax.Name):
        hint = "assign to a variable, or to an item, bit or slice of one"
        raise SourceError(target.span, "this cannot be assigned to", hint)
    kind = names.get(base.text, "constant")
    if kind not in (_VARIABLE, _RESULT):
        hint = "copy it into a variable with `let`"
        raise SourceError(base.span, f"cannot assign to the {kind} '{base.text}'", hint)
