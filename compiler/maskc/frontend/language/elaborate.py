"""Run a function at compile time: constants are computed, and work on inputs becomes gates.

Assumes that `check_names` has passed, so every name is defined and every target assignable.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from maskc.frontend.language.abreast import Copies, each
from maskc.frontend.language.graph import Graph
from maskc.frontend.language.loop_counts import least_iterations
from maskc.frontend.language.loop_state import TURNS, LoopState
from maskc.frontend.language.modules import Definition, Module
from maskc.frontend.language.operations import operators, residues, subscripts
from maskc.frontend.language.operations.builtins import BUILTINS, EACH, Arguments
from maskc.frontend.language.operations.field_operators import checked_field
from maskc.frontend.language.values import (
    UNSET,
    Array,
    Located,
    Tuple,
    Type,
    Value,
    check_size,
    convert,
    flatten,
    is_number,
    make_array,
    of_type,
    results_in,
    type_of,
    unwrapped,
    words_in,
)
from maskc.frontend.limits import MAX_CALL_DEPTH
from maskc.frontend.syntax import tree as syntax
from maskc.ir.circuit import Export, ScopeKind, is_constant
from maskc.logic.binary_fields import Field
from maskc.support.errors import SourceError
from maskc.support.source import Span

_SELECT = "`if` chooses at compile time; at run time, write select(condition, a, b)"


@dataclass
class _Variable:
    value: Value
    maybe_unset: bool = False


@dataclass
class Environment:
    module: Module
    variables: dict[str, _Variable] = field(default_factory=dict)

    def nested(self) -> Environment:
        """It shares the variables that exist, and keeps new ones to itself."""
        return Environment(self.module, self.variables.copy())


class Elaborator:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._active: list[Definition] = []
        self._is_watching = False

    def constant(self, definition: Definition, span: Span) -> Value:
        assert isinstance(definition.item, syntax.Constant)
        if definition.value is None:
            self._enter(definition, span)
            definition.value = self._constant(definition.item, Environment(definition.module))
            self._active.pop()
        return definition.value

    def field(self, definition: Definition, span: Span) -> Field:
        item = definition.item
        assert isinstance(item, syntax.Field)
        self._enter(definition, span)
        modulus = self._integer(item.modulus, "the modulus", Environment(definition.module))
        self._active.pop()
        return checked_field(item.name.text, modulus, item.modulus.span)

    def call(self, definition: Definition, arguments: list[Located], span: Span) -> Value:
        function = definition.item
        assert isinstance(function, syntax.Function)
        self._enter(definition, span)
        definition.called = True
        env = self._bind(function, definition.module, arguments, span)
        outer, main = self._graph.caller, self._active[0].module
        if definition.module is main:
            self._graph.caller = None
        elif span.source is main.file.source:
            self._graph.caller = span
        try:
            if definition.export:
                return self._inline(definition.export, function, env)
            result = self._run(function, env)
        except SourceError as error:
            if len(self._active) > 1:
                error.notes.append((span, f"in this call of '{function.name.text}'"))
            raise
        finally:
            self._active.pop()
            self._graph.caller = outer
        return result

    def evaluate(self, expression: syntax.Expression, module: Module) -> Value:
        """Evaluate an expression at the top level of a module, outside any function."""
        return self._value(expression, Environment(module))

    def call_on_inputs(self, definition: Definition, sizes: list[int], span: Span) -> Value:
        """Call a function on a new input for each parameter, with `sizes` for its generics."""
        function, env = definition.item, Environment(definition.module)
        assert isinstance(function, syntax.Function)
        for name, size in zip(function.generics, sizes, strict=True):
            env.variables[name.text] = _Variable(size)
        arguments = []
        for parameter in function.parameters:
            name, kind = parameter.name, self.type(parameter.type, env)
            if kind.width is None:
                message = f"the parameter '{name.text}' is an int, which has no bits"
                raise SourceError(span, message, "wrap the call in a function that fixes it")
            if kind.modulus:
                message = f"the parameter '{name.text}' is a {kind}, which no table is indexed by"
                raise SourceError(span, message, "wrap the call in a function that takes a word")
            self._graph.spend(span, wires=kind.bits)
            bits = self._graph.input(name.text, kind.bits, True, name.span)
            value = of_type(bits, kind)
            env.variables[name.text] = _Variable(value)
            arguments.append((value, span))
        return self.call(definition, arguments, span)

    def type(self, name: syntax.TypeName, env: Environment) -> Type:
        width = None if name.width is None else self._integer(name.width, "the width", env)
        shape = tuple(self._integer(size, "the length", env) for size in name.shape)
        if name.modulus:
            return check_size(
                residues.residue_type(self._modulus(name.modulus, env), shape), name.span
            )
        found = self.field(env.module.names[name.field.text], name.span) if name.field else None
        return check_size(Type(found.degree if found else width, shape, found), name.span)

    def _modulus(self, written: syntax.Expression, env: Environment) -> int:
        return residues.checked_modulus(self._integer(written, "the modulus", env), written.span)

    def _enter(self, definition: Definition, span: Span) -> None:
        if definition in self._active:
            message = f"'{definition.item.name.text}' is defined in terms of itself"
            raise SourceError(span, message, "there is no recursion; use a `for` loop")
        if len(self._active) >= MAX_CALL_DEPTH:
            raise SourceError(span, "calls nest too deeply", f"the limit is {MAX_CALL_DEPTH}")
        self._active.append(definition)

    def _bind(
        self, function: syntax.Function, module: Module, arguments: list[Located], span: Span
    ) -> Environment:
        env = Environment(module)
        generics = [name.text for name in function.generics]
        pairs = list(zip(function.parameters, arguments, strict=True))
        # A sum of constants can stand for any width, so its own counts only where no other does.
        as_ints = ((parameter, (unwrapped(value, None), at)) for parameter, (value, at) in pairs)
        for parameter, (value, at) in (*as_ints, *pairs) if generics else pairs:
            env.variables[parameter.name.text] = _Variable(value)
            found, declared = type_of(value, at), parameter.type
            sizes = zip(
                (declared.width, declared.modulus, *declared.shape),
                (found.width, found.modulus, *found.shape),
                strict=False,
            )
            for written, size in sizes:
                if isinstance(written, syntax.Name) and written.text in generics and size:
                    env.variables.setdefault(written.text, _Variable(size))
        if unknown := [name for name in generics if name not in env.variables]:
            message = f"the arguments do not tell '{unknown[0]}' of '{function.name.text}'"
            hint = "it must be the width or length of an argument; resize() gives a number a width"
            raise SourceError(span, message, hint)
        for parameter, (value, at) in pairs:
            converted = convert(value, self.type(parameter.type, env), at)
            env.variables[parameter.name.text] = _Variable(converted)
        return env

    def _run(self, function: syntax.Function, env: Environment) -> Value:
        declared = [function.result_type, *(result.type for result in function.results)]
        types = [self.type(name, env) for name in declared if name is not None]
        for result, kind in zip(function.results, types, strict=False):
            if variable := env.variables.get(result.name.text):
                variable.value = convert(variable.value, kind, result.type.span)
            else:
                env.variables[result.name.text] = _unset(kind, result.type.span)
        returned = self._block(function.body, env)
        if returned is None and not function.results:
            message = f"'{function.name.text}' ends without a result"
            raise SourceError(function.name.span, message, "add a `return`")
        if returned is None:
            values = [self._result(result.name, env) for result in function.results]
        else:
            parts = _unpack(returned, len(types))
            values = [convert(v, kind, returned[1]) for v, kind in zip(parts, types, strict=True)]
        return values[0] if len(values) == 1 else Tuple(tuple(values))

    def _inline(self, export: Export, function: syntax.Function, env: Environment) -> Value:
        given = (env.variables[parameter.name.text].value for parameter in function.parameters)
        copy = Copies(self._graph, [list(map(flatten, given))])
        copy.add(export.nodes, export.scopes)
        values = [
            of_type(copy.of(bits)[0], self.type(result.type, env)._replace(field=None))
            for result, bits in zip(function.results, export.outputs.values(), strict=True)
        ]
        return values[0] if len(values) == 1 else Tuple(tuple(values))

    def _result(self, name: syntax.Name, env: Environment) -> Value:
        value = env.variables[name.text].value
        if UNSET in (bits := flatten(value)):
            how = "never assigned" if max(bits) == UNSET else "assigned only in part"
            hint = f"set all of it, as in `{name.text} = ...;`"
            raise SourceError(name.span, f"the result '{name.text}' is {how}", hint)
        return value

    def _block(
        self, block: syntax.Block, outer: Environment, state: LoopState | None = None
    ) -> Located | None:
        """Run a block. The result is the value of a `return` in it, if one is reached."""
        env = outer.nested()
        for statement in block:
            returned = self._statement(statement, env)
            if returned is not None:
                return returned
            if state:
                state.after_statement()
        if state:
            state.after_turn()
        return None

    def _statement(self, statement: syntax.Statement, env: Environment) -> Located | None:
        match statement:
            case syntax.Declaration():
                self._declare(statement, env)
            case syntax.Constant():
                env.variables[statement.name.text] = _Variable(self._constant(statement, env))
            case syntax.Assignment(target, operator, expression):
                value = self._value(expression, env)
                if operator is not None:
                    old = self._value(target, env)
                    value = operators.binary(self._graph, operator, old, value, expression.span)
                self._assign(target, (value, expression.span), env)
            case syntax.Loop():
                return self._loop(statement, env)
            case syntax.Conditional(branches, otherwise):
                for condition, block in branches:
                    value = self._value(condition, env)
                    if self._graph.integer(value, "the condition", condition.span, _SELECT):
                        return self._block(block, env)
                return self._block(otherwise, env)
            case syntax.Return(expression):
                return self._value(expression, env), expression.span
        return None

    def _constant(self, constant: syntax.Constant, env: Environment) -> Value:
        value = self._typed(constant.value, constant.type, env)
        for word in words_in(value):
            if not is_constant(word.bits):
                message = f"this constant depends on {self._graph.origin(word.bits)}"
                raise SourceError(constant.value.span, message, "declare it with `let`")
        return value

    def _declare(self, declaration: syntax.Declaration, env: Environment) -> None:
        names = declaration.names
        if declaration.value is None:
            assert declaration.type is not None
            kind = self.type(declaration.type, env)
            self._graph.spend(names[0].span, steps=1, wires=kind.bits)
            env.variables[names[0].text] = _unset(kind, declaration.type.span)
            return
        value = self._typed(declaration.value, declaration.type, env)
        if len(names) == 1 and not isinstance(value, Tuple):
            env.variables[names[0].text] = _Variable(value)
            return
        parts = _unpack((value, declaration.value.span), len(names))
        for name, part in zip(names, parts, strict=True):
            env.variables[name.text] = _Variable(part)

    def _typed(
        self, expression: syntax.Expression, name: syntax.TypeName | None, env: Environment
    ) -> Value:
        self._graph.spend(expression.span, steps=1)
        value = self._value(expression, env)
        if name is None:
            return value
        kind = self.type(name, env)
        self._graph.spend(expression.span, wires=kind.bits)
        return convert(value, kind, expression.span)

    def _assign(self, target: syntax.Expression, located: Located, env: Environment) -> None:
        value, span = located
        self._graph.spend(span, steps=1)
        if isinstance(target, syntax.TupleLiteral):
            for item, part in zip(target.items, _unpack(located, len(target.items)), strict=True):
                self._assign(item, (part, span), env)
            return
        name, parts = self._path(target, env)
        assert isinstance(name, syntax.Name)
        variable = env.variables[name.text]
        if isinstance(variable.value, int) and not is_number(value) and not parts:
            message = f"'{name.text}' holds an int, and cannot take a {type_of(value, span)}"
            hint = f"declare it with a type, as in `let {name.text}: u32 = 0;`"
            raise SourceError(span, message, hint)
        variable.value = subscripts.assign(variable.value, parts, value, span)

    def _loop(self, loop: syntax.Loop, env: Environment) -> Located | None:
        start = self._integer(loop.start, "the loop bound", env)
        stop = self._integer(loop.stop, "the loop bound", env)
        if stop < start:
            hint = f"loops count up; to go down, use `N - 1 - {loop.counter.text}` in the body"
            raise SourceError(loop.stop.span, "the loop ends below its start", hint)
        self._graph.spend(loop.stop.span, steps=stop - start)
        within = least_iterations(loop.body, partial(_literal, env=env), {loop.counter.text})
        self._graph.expect(loop.stop.span, steps=(stop - start) * within)
        inner, state = env.nested(), None
        if stop - start in TURNS and not self._is_watching:  # inner loops are not the rounds
            outer = dict(env.variables)
            state = LoopState(self._graph, lambda: {n: v.value for n, v in outer.items()})
        was_watching, self._is_watching = self._is_watching, self._is_watching or bool(state)
        returned = None
        with self._graph.scope(
            ScopeKind.LOOP, loop.counter.text, state.versions if state else tuple
        ):
            for counter in range(start, stop):
                inner.variables[loop.counter.text] = _Variable(counter)
                with self._graph.scope(ScopeKind.ITERATION, loop.counter.text):
                    if returned := self._block(loop.body, inner, state):
                        break
        self._is_watching = was_watching
        return returned

    def _integer(self, expression: syntax.Expression, role: str, env: Environment) -> int:
        return self._graph.integer(self._value(expression, env), role, expression.span)

    def _value(self, expression: syntax.Expression, env: Environment) -> Value:
        # Most expressions are variables that are surely set, and so are spared the cases below.
        if isinstance(expression, syntax.Name):
            local = env.variables.get(expression.text)
            return local.value if local and not local.maybe_unset else self._read(expression, env)
        match expression:
            case syntax.Chain():
                return self._chain(expression, env)
            case syntax.Number():
                return expression.value
            case syntax.Selection():
                return self._read(expression, env)
            case syntax.Unary(_, prefixes, operand):
                value = self._value(operand, env)
                for operator in reversed(prefixes):
                    value = operators.unary(self._graph, operator, value)
                return value
            case syntax.Call():
                return self._call(expression, env)
            case syntax.ArrayLiteral():
                return self._array(expression, env)
            case syntax.TupleLiteral(_, items):
                return Tuple(tuple([self._value(item, env) for item in items]))

    def _path(
        self, expression: syntax.Expression, env: Environment
    ) -> tuple[syntax.Expression, list[subscripts.Subscript]]:
        if not isinstance(expression, syntax.Selection):
            return expression, []
        parts = []
        for subscript in expression.subscripts:
            start = self._value(subscript.start, env)
            if not isinstance(start, int):
                hint = _lookup_hint(expression.base, env)
                start = self._graph.integer(start, "the index", subscript.start.span, hint)
            stop = self._integer(subscript.stop, "the index", env) if subscript.stop else None
            parts.append(subscripts.Subscript(start, stop, subscript.span))
        return expression.base, parts

    def _read(
        self, expression: syntax.Name | syntax.Selection, env: Environment, type_only: bool = False
    ) -> Value:
        base, parts = self._path(expression, env)
        maybe_unset = False
        if not isinstance(base, syntax.Name):
            value = self._value(base, env)
        elif (local := env.variables.get(base.text)) is not None:
            value, maybe_unset = local.value, local.maybe_unset
        elif (known := env.module.names.get(base.text)) and isinstance(known.item, syntax.Constant):
            value = self.constant(known, base.span)
        else:  # a port's type that names another port
            raise SourceError(base.span, f"'{base.text}' is not a constant", "use a `const` here")
        for part in parts:
            value = subscripts.select(value, part)
        if maybe_unset and not type_only and UNSET in flatten(value):
            raise SourceError(expression.span, "this is read before it is set", "assign it first")
        return value

    def _chain(self, chain: syntax.Chain, env: Environment) -> Value:
        value = self._value(chain.first, env)
        for operator, operand in chain.rest:
            if operator.symbol not in ("&&", "||"):
                right = self._value(operand, env)
                value = operators.binary(self._graph, operator, value, right, operand.span)
                continue
            truth = bool(operators.number(self._graph, operator, value))
            if truth == (operator.symbol == "&&"):
                truth = bool(operators.number(self._graph, operator, self._value(operand, env)))
            value = int(truth)
        return value

    def _array(self, array: syntax.ArrayLiteral, env: Environment) -> Value:
        items = [self._value(item, env) for item in array.items]
        if array.repeat is None:
            self._graph.spend(array.span, wires=len(items))
            return make_array(items, [item.span for item in array.items], array.span)
        count, kind = self._integer(array.repeat, "the length", env), type_of(items[0], array.span)
        check_size(Type(kind.width, (count, *kind.shape)), array.span)
        self._graph.spend(array.span, wires=count)
        return Array(tuple(items * count))

    def _call(self, call: syntax.Call, env: Environment) -> Value:
        name = call.function.text
        if call.modulus:
            word, modulus = self._value(call.arguments[0], env), self._modulus(call.modulus, env)
            return residues.to_mod(self._graph, word, modulus, call.span)
        if name == EACH and name not in env.module.names:
            return self._each(call, env)
        type_only = name in ("len", "width") and name not in env.module.names
        values = [
            self._read(argument, env, type_only)
            if isinstance(argument, syntax.Name | syntax.Selection)
            else self._value(argument, env)
            for argument in call.arguments
        ]
        spans = [argument.span for argument in call.arguments]
        self._graph.spend(call.span, steps=1)
        if definition := env.module.names.get(name):
            with self._graph.scope(ScopeKind.CALL, name):
                return self.call(definition, list(zip(values, spans, strict=True)), call.span)
        builtin = BUILTINS[name]
        result = builtin.apply(Arguments(self._graph, builtin.usage, call.span, values, spans))
        self._graph.spend(call.span, wires=type_of(result, call.span).bits)
        return result

    def _each(self, call: syntax.Call, env: Environment) -> Value:
        function, *rest = call.arguments
        assert isinstance(function, syntax.Name)
        arguments = [(self._value(argument, env), argument.span) for argument in rest]
        graph = self._graph

        def call_in(own: Graph, items: list[Located]) -> Value:
            self._graph = own
            try:
                return self.call(env.module.names[function.text], items, call.span)
            finally:
                self._graph = graph

        return each(graph, function.text, arguments, call.span, call_in)


def _literal(name: syntax.Name, env: Environment) -> int | None:
    """The value of a top-level constant that is written as a plain number."""
    known = None if name.text in env.variables else env.module.names.get(name.text)
    if known is None or not isinstance(known.item, syntax.Constant):
        return None
    return known.item.value.value if isinstance(known.item.value, syntax.Number) else None


def _lookup_hint(base: syntax.Expression, env: Environment) -> str | None:
    """Suggest `lookup` for an index that is no constant, if `base` looks like a table."""
    if not isinstance(base, syntax.Name):
        return None
    if (local := env.variables.get(base.text)) is not None:
        first = next(words_in(local.value), None)
        if not isinstance(local.value, Array) or (first and not is_constant(first.bits)):
            return None
    return f"to turn a table into gates, write lookup(index, {base.text})"


def _unset(kind: Type, span: Span) -> _Variable:
    if kind.width is None:
        raise SourceError(span, "an int needs a value from the start", "write `let n = 0;`")
    return _Variable(of_type((UNSET,) * kind.bits, kind), maybe_unset=True)


def _unpack(located: Located, count: int) -> tuple[Value, ...]:
    value, span = located
    parts = results_in(value)
    if len(parts) != count:
        hint = "several values are written `(a, b)`, and unpacked with `let (a, b) = ...`"
        raise SourceError(span, f"expected {count} value(s) here, found {len(parts)}", hint)
    return parts
