"""Prove that a function equals a table, by running it on all inputs at once."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from maskc.frontend.language.elaborate import Elaborator
from maskc.frontend.language.graph import Graph
from maskc.frontend.language.modules import Module
from maskc.frontend.language.operations.tables import table_entries
from maskc.frontend.language.values import flatten, results_in, type_of
from maskc.frontend.limits import MAX_ASSERTED_INPUT_BITS, MAX_ASSERTED_WIRES, MAX_ASSERTED_WORK
from maskc.frontend.syntax import tree as syntax
from maskc.frontend.table_cache import DraftTableCache
from maskc.ir.circuit import Assertion, Bits, Gate, Node
from maskc.ir.evaluate import evaluate_gates, read
from maskc.logic.network import all_ones, input_columns
from maskc.support.errors import RefutationError, SourceError, plural


def prove(assertion: syntax.Assertion, module: Module) -> Assertion:
    graph, name = Graph(DraftTableCache()), assertion.function
    elaborator = Elaborator(graph)
    sizes = [
        graph.integer(elaborator.evaluate(s, module), "the size", s.span) for s in assertion.sizes
    ]
    result = elaborator.call_on_inputs(module.names[name.text], sizes, name.span)
    for part in results_in(result):
        if type_of(part, name.span).width is None:
            hint = "only words and arrays of words can be compared with a table"
            raise SourceError(name.span, f"'{name.text}' returns an int", hint)
    outputs = flatten(result)
    inputs = sum(node.width for node in graph.nodes if node.gate is Gate.INPUT)
    _check_size(name, inputs, len(outputs) + sum(node.width for node in graph.nodes))
    table = elaborator.evaluate(assertion.table, module)
    expected = table_entries(graph, table, inputs, len(outputs), assertion.table.span)
    found = _tabulate(graph.nodes, inputs, outputs)
    title = name.text + (f"<{', '.join(map(str, sizes))}>" if sizes else "")
    if found != expected:
        raise _refutation(assertion, title, expected, found, len(outputs))
    return Assertion(title, inputs, len(outputs), assertion.span)


def _check_size(name: syntax.Name, inputs: int, wires: int) -> None:
    if not 0 < inputs <= MAX_ASSERTED_INPUT_BITS:
        message = f"'{name.text}' has {plural(inputs, 'input bit')}"
        hint = f"an `assert` covers 1 to {MAX_ASSERTED_INPUT_BITS}; use a `test` for the others"
        raise SourceError(name.span, message, hint)
    if wires > (most := min(MAX_ASSERTED_WIRES, MAX_ASSERTED_WORK >> inputs)):
        message = f"'{name.text}' is too large to run on all of its inputs"
        raise SourceError(name.span, message, f"it may compute {most:,} bits; assert its parts")


def _tabulate(nodes: Sequence[Node], inputs: int, outputs: Bits) -> list[int]:
    unused, one = iter(input_columns(inputs)), all_ones(inputs)
    given = [list(islice(unused, node.width)) for node in nodes if node.gate is Gate.INPUT]
    columns = read(outputs, evaluate_gates(nodes, given, one), one)
    digits = [format(column, f"0{1 << inputs}b") for column in reversed(columns)]
    return [int("".join(entry), 2) for entry in zip(*digits, strict=True)][::-1]


def _refutation(
    assertion: syntax.Assertion, title: str, expected: list[int], found: list[int], bits: int
) -> RefutationError:
    wrong = [index for index, entry in enumerate(expected) if entry != found[index]]
    first = wrong[0]
    message = (
        f"'{title}' differs from the table: at the input {first:#x}, expected "
        f"{expected[first]:#x} but found {found[first]:#x}"
    )
    hint = f"they differ at {len(wrong):,} of {len(found):,} inputs"
    inputs = len(found).bit_length() - 1
    reordered = [found[_reverse(index, inputs)] for index in range(len(found))]
    for where, candidate in (
        ("the input", reordered),
        ("the output", [_reverse(entry, bits) for entry in found]),
        ("both input and output", [_reverse(entry, bits) for entry in reordered]),
    ):
        if candidate == expected:
            hint = f"they would match with the bits of {where} reversed; bit 0 is the lowest"
            break
    return RefutationError(assertion.span, message, hint)


def _reverse(value: int, bits: int) -> int:
    return int(format(value, f"0{bits}b")[::-1], 2)
