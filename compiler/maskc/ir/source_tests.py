"""Run the `test` items of a source on the reference evaluator."""

from __future__ import annotations

from pathlib import Path

from maskc.ir.calls import plan_calls
from maskc.ir.circuit import Circuit, KnownAnswer
from maskc.ir.evaluate import evaluate_calls
from maskc.ir.port_values import split_blocks
from maskc.support import resources
from maskc.support.errors import MaskcError, RefutationError, SourceError


def check_tests(circuit: Circuit) -> None:
    """A built-in circuit is passed over: maskc's own tests cover it, and this takes time."""
    if Path(circuit.sources[0].path) not in resources.built_in_circuits().values():
        for test in circuit.tests:
            _check(circuit, test)


def _check(circuit: Circuit, test: KnownAnswer) -> None:
    ports, calls = circuit.ports, plan_calls(circuit, test.inputs, test.export)
    values = (*test.inputs.items(), *test.expected.items())
    blocks = max(len(value) // ports[port].bytes for port, value in values)
    try:
        inputs, expected = (
            {port: split_blocks(ports[port], value, blocks) for port, value in side.items()}
            for side in (test.inputs, test.expected)
        )
    except MaskcError as error:
        hint = "give each port of a test one block, or as many as the others"
        raise SourceError(test.span, error.message, hint) from None
    for block in range(blocks):
        found = evaluate_calls(circuit, calls, {port: each[block] for port, each in inputs.items()})
        for port, wanted in expected.items():
            if found[port] != wanted[block]:
                where = f" in block {block}" if blocks > 1 else ""
                message = (
                    f"the test of '{test.export}' fails{where}: "
                    f"expected {port}={wanted[block].hex()}, found {found[port].hex()}"
                )
                hint = "correct the circuit or the test; `maskc run` tries other orders of bytes"
                raise RefutationError(test.span, message, hint)
