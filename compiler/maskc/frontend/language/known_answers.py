"""From the `test` items of a file to the known answers of its circuit."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from maskc.frontend.syntax import tree as syntax
from maskc.ir.calls import check_export, plan_calls
from maskc.ir.circuit import Circuit, KnownAnswer
from maskc.ir.port_values import parse_hex, split_blocks
from maskc.support.errors import MaskcError, SourceError, suggest
from maskc.support.source import Span


def known_answer(test: syntax.Test, circuit: Circuit) -> KnownAnswer:
    """Check a `test` against the circuit's ports, so that it can be run later."""
    name = test.export
    with _located(name.span):
        check_export(circuit, name.text)
    if not test.expected:
        raise SourceError(name.span, "this test expects nothing", "give an output after `->`")
    readable = [port for export in circuit.exports.values() for port in export.inputs]
    inputs = _values(test.inputs, "an input", dict.fromkeys(readable), circuit)
    outputs = circuit.exports[name.text].outputs
    expected = _values(test.expected, f"an output of '{name.text}'", outputs, circuit)
    with _located(name.span):
        plan_calls(circuit, inputs, name.text)
    return KnownAnswer(name.text, inputs, expected, name.span)


def _values(
    pairs: tuple[tuple[syntax.Name, syntax.Text], ...],
    role: str,
    allowed: Collection[str],
    circuit: Circuit,
) -> dict[str, bytes]:
    values: dict[str, bytes] = {}
    for name, text in pairs:
        if name.text not in allowed:
            hint = suggest(name.text, allowed, f"use one of {', '.join(allowed)}")
            raise SourceError(name.span, f"'{name.text}' is not {role}", hint)
        if name.text in values:
            raise SourceError(name.span, f"'{name.text}' is given twice", "remove one")
        port = circuit.ports[name.text]
        with _located(text.span):
            value = values[name.text] = parse_hex(name.text, text.text)
            blocks, rest = divmod(len(value), port.bytes)
            split_blocks(port, value, 1 if rest or not blocks else blocks)
    return values


@contextmanager
def _located(span: Span) -> Iterator[None]:
    try:
        yield
    except MaskcError as error:
        raise SourceError(span, error.message, error.hint) from None
