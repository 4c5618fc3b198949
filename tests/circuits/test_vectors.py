"""The `test`s in the built-in circuits, which guard the front end in every build."""

import pytest

import maskc
from helpers.bench import built_in
from maskc.support import resources

# One vector of these is up to 4 KiB. test_mlkem.py checks them against the formulas of FIPS 203.
TOO_LONG = {"mlkem": {"compare512", "compare768", "compare1024"}}


@pytest.mark.parametrize("name", resources.built_in_circuits())
def test_every_export_has_tests_and_the_evaluator_passes_them(name):
    circuit = built_in(name)
    untested = set(circuit.exports) - {test.export for test in circuit.tests}
    assert untested == TOO_LONG.get(name, set())
    for test in circuit.tests:
        assert maskc.evaluate(circuit, test.inputs, test.export) == test.expected
