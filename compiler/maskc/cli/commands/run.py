"""`maskc run`. Results go to standard output, and costs to standard error."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from maskc.cli.commands.reversals import Reversal, find_reversal
from maskc.cli.outcome import CHECK_FAILED, Outcome
from maskc.cli.parameters import port_texts
from maskc.cli.progress import progress_bar
from maskc.cli.summary import Pace, summary
from maskc.frontend.load import load_circuit
from maskc.ir.calls import check_export, plan_calls
from maskc.ir.circuit import Circuit, KnownAnswer
from maskc.ir.port_values import parse_hex, split_blocks
from maskc.machine.emulator.device import Device
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.modes.catalogue import compile_with_mode, plan_job
from maskc.options import CircuitChoice, Options, check_rng_period
from maskc.output.build import Build
from maskc.support.errors import MaskcError, SourceError, printable


def run_command(
    choice: CircuitChoice, options: Options, entry: str | None, ports: list[str], period: int | None
) -> Outcome:
    if period is not None:
        check_rng_period(period, options)
    circuit = load_circuit(*choice)
    if not ports and (entry not in circuit.exports or circuit.exports[entry].inputs):
        return _run_tests(circuit, options, entry, period)
    texts = port_texts(ports)
    inputs = {port: parse_hex(port, text, circuit.ports.get(port)) for port, text in texts.items()}
    if job := plan_job(options.modes, circuit, options.blocks, inputs, entry):
        device = _device(circuit, options)
        return _result(job.function, job.exports, job.run(device), device.build, period)
    calls = plan_calls(circuit, inputs, entry)
    for port, value in inputs.items():  # refuse a wrong length before the slow compile
        split_blocks(circuit.ports[port], value, options.blocks)
    device = _device(circuit, options)
    return _result(calls[-1], calls, device.run(inputs, calls[-1]), device.build, period)


def _result(
    entry: str, calls: list[str], values: dict[str, bytes], build: Build, period: int | None
) -> Outcome:
    outputs = _in_hex(values)
    pace = _pace(build, calls, period)
    cycles = instructions = None
    if calls[-1:] == [entry]:  # much of a mode is C, which is neither timed nor counted
        cost = build.report["exports"][entry]
        cycles = pace["cycles"][entry] if pace else cost["cycles"]
        instructions = cost["instructions"]
    costs = {"cycles": cycles, "instructions": instructions}
    data = {"entry": entry, "calls": calls, "outputs": outputs, **costs}
    text = "\n".join(f"{port}={value}" for port, value in outputs.items())
    remarks = "security: none, since no masked export ran"
    if calls or "modes" in build.report:
        remarks = summary(build.report, calls, pace)
    return Outcome(data | {"pace": pace, "report": build.report}, text, remarks)


def _pace(build: Build, exports: Iterable[str], period: int | None) -> Pace | None:
    if period is None:
        return None
    cycles = {name: build.paced_cycles(name, period) for name in exports}
    return Pace(rng_period=period, cycles=cycles)


def _device(circuit: Circuit, options: Options) -> Device:
    toolchain = find_toolchain(options.target)
    with progress_bar(circuit.sources[0].label) as progress:
        return Device(compile_with_mode(circuit, options, progress), toolchain)


def _run_tests(
    circuit: Circuit, options: Options, entry: str | None, period: int | None
) -> Outcome:
    if entry is not None:
        check_export(circuit, entry)
    tests = [
        _for_blocks(circuit, t, options.blocks) for t in circuit.tests if entry in (None, t.export)
    ]
    if circuit.define:
        raise MaskcError("the source's tests do not apply with --define", "give inputs as PORT=HEX")
    if not tests:
        where = f"'{entry}'" if entry else circuit.sources[0].label
        raise MaskcError(f"{where} has no test", "add one, or give inputs as PORT=HEX")
    device = _device(circuit, options)
    results, lines = [], []
    for test in tests:
        found = device.run(test.inputs, test.export)
        wrong = {port: value for port, value in test.expected.items() if found[port] != value}
        lines.append(f"{'FAILED' if wrong else 'ok'}: {test.export} at {test.span}")
        for port, value in wrong.items():
            lines += [f"  expected {port}={value.hex()}", f"  found    {port}={found[port].hex()}"]
        reversal = find_reversal(circuit, test, options.blocks) if wrong else None
        if reversal:
            lines.append(f"  {reversal}")
        results.append(
            {
                "export": test.export,
                "line": test.span.line,
                "passed": not wrong,
                "outputs": _in_hex(found),
                "reversal": _reversal_data(reversal) if reversal else None,
            }
        )
    failed = sum(not result["passed"] for result in results)
    lines.append(f"{len(tests) - failed} passed, {failed} failed")
    report, pace = device.build.report, _pace(device.build, circuit.exports, period)
    data = {"tests": results, "passed": not failed, "pace": pace, "report": report}
    text = "\n".join(map(printable, lines))
    status = CHECK_FAILED if failed else 0
    return Outcome(data, text, summary(report, circuit.exports, pace), status)


def _in_hex(values: Mapping[str, bytes]) -> dict[str, str]:
    return {port: value.hex() for port, value in values.items()}


def _reversal_data(reversal: Reversal) -> dict[str, object]:
    order, inputs, expected = reversal
    return {"order": order, "inputs": _in_hex(inputs), "expected": _in_hex(expected)}


def _for_blocks(circuit: Circuit, test: KnownAnswer, blocks: int) -> KnownAnswer:
    """Give each port of a test a value for every block, by repeating a single one."""
    try:
        inputs, expected = (
            {p: b"".join(split_blocks(circuit.ports[p], v, blocks)) for p, v in side.items()}
            for side in (test.inputs, test.expected)
        )
    except MaskcError as error:
        hint = "this test is written for another number of blocks; set --blocks to that"
        raise SourceError(test.span, error.message, hint) from None
    return replace(test, inputs=inputs, expected=expected)
