"""`maskc verify`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from maskc.cli.outcome import CHECK_FAILED, Outcome
from maskc.cli.progress import progress_bar
from maskc.cli.table import table
from maskc.machine.firmware import read_firmware
from maskc.machine.folder.read import read_folder
from maskc.machine.foreign.description import is_description, read_description
from maskc.machine.objections import CHECKS, FAILED, IMAGE, PASSED, TRANSITIONS, UNFINISHED
from maskc.support.errors import MaskcError, plural, printable
from maskc.support.write_files import locked
from maskc.verify.foreign import FunctionVerification, verify_functions
from maskc.verify.proof.subject import VERDICTS as PROOF_VERDICTS
from maskc.verify.results import AS_CLAIMED, VALUES, Finding, Verification
from maskc.verify.transitions.verdicts import MAY_LEAK, SECURE, VERDICTS
from maskc.verify.verifier import verify

_LEAKS_SHOWN = 5


def verify_command(path: Path, image: Path | None = None, against: str | None = None) -> Outcome:
    if is_description(path):
        return _verify_functions(path, image, against or TRANSITIONS)
    if against:
        raise MaskcError("--against is for FILE.toml", "a build is checked for all that it claims")
    with locked(path, shared=True):  # a compile may be writing to it
        builds = read_folder(path)
    firmware = read_firmware(image, builds[0].options.target) if image else None
    results = []
    for build in builds:
        with progress_bar(build.name) as show:
            results.append(verify(build, show, firmware))
    passed = all(result.passed for result in results)
    data = {"passed": passed, "builds": list(map(verification_data, results))}
    lines = (line for result in results for line in verification_lines(result, path))
    return Outcome(data, "\n".join(map(printable, lines)), status=0 if passed else CHECK_FAILED)


def _verify_functions(path: Path, image: Path | None, against: str) -> Outcome:
    results = list(verify_functions(read_description(path, image), against))
    passed = all(result.passed for result in results)
    functions = [
        {"name": r.name, "status": r.status, **vars(r), "findings": _data(r.findings)}
        for r in results
    ]
    lines = [line for result in results for line in _function_lines(result)]
    text = "\n".join(map(printable, [*lines, "Leakage is modelled, not measured on hardware."]))
    return Outcome(
        {"passed": passed, "functions": functions}, text, status=0 if passed else CHECK_FAILED
    )


def _function_lines(result: FunctionVerification) -> Iterator[str]:
    for finding in result.findings[:_LEAKS_SHOWN]:
        yield from _finding(finding, Path(), f"{finding.check} {finding.status}", "at")
    if result.findings[_LEAKS_SHOWN:]:
        more = plural(len(result.findings) - _LEAKS_SHOWN, "more finding")
        yield f"and {more}, which --json lists"
    yield from (f"note: {note}" for note in result.notes)
    parts = [
        f"{_spans(result.orders)} against {result.against}",
        f"constant time {result.constant_time}",
    ]
    if result.sharing:
        parts.append(f"uniform outputs {result.sharing}")
    yield f"{result.name}: {'; '.join(parts)}"
    yield _conclusion(result.name, result.status)


def _data(findings: list[Finding]) -> list[dict[str, object]]:
    return [asdict(f) | {"locations": [at._asdict() for at in f.locations]} for f in findings]


def verification_data(result: Verification) -> dict[str, object]:
    listed = {"findings": _data(result.findings), "leaks": _data(result.leaks)}
    return {"name": result.name, "status": result.status, **vars(result), **listed}


def verification_lines(result: Verification, folder: Path) -> Iterator[str]:
    checks = [*CHECKS, IMAGE] if any(IMAGE in found for found in result.checks.values()) else CHECKS
    rows = [[name, *(found.get(c, "") for c in checks)] for name, found in result.checks.items()]
    yield f"{result.name}:"
    yield from table([["", *checks], *rows])
    for finding in result.findings:
        yield from _finding(finding, folder, f"{finding.check} {finding.status}")
    claim = result.security
    if claim["order"]:
        chains = f", for chains of {claim['chain_limit']} calls" if claim["chain_limit"] else ""
        yield "derived: order {order} in the {model} model ({basis})".format(**claim) + chains
    elif result.status == UNFINISHED:
        yield "derived: nothing, since a check is unfinished"
    else:
        yield "derived: no security"
    yield from _transitions(result, folder)
    if result.first_order:
        yield f"order 1 by the proof that knows no gadget: {_second_verdicts(result)}"
        if result.passed and (undecided := _undecided_by_second_proof(result)):
            yield f"  it decides nothing in {', '.join(undecided)}; no claim rests on it"
    yield from (f"note: {note}" for note in result.notes)
    caveat = ""
    if result.passed and result.in_todays_model:
        caveat = f" only in an older model (in today's: {result.in_todays_model}); compile it again"
    yield _conclusion(result.name, result.status) + caveat


def _undecided_by_second_proof(result: Verification) -> list[str]:
    verdicts = result.first_order.items()
    return [name for name, each in verdicts if {MAY_LEAK, UNFINISHED} & set(each.values())]


def _second_verdicts(result: Verification) -> str:
    proofs = list(result.first_order.values())
    is_partial = AS_CLAIMED in proofs[0]
    values, transitions = (
        max((each[key] for each in proofs), key=PROOF_VERDICTS.index)
        for key in (VALUES, AS_CLAIMED if is_partial else TRANSITIONS)
    )
    if is_partial:
        transitions = (
            f"{transitions} in the storage that the build claims, and unchecked in the rest"
        )
        return f"{values} against values; against transitions, {transitions}"
    return f"{values} against values, {transitions} against transitions"


def _conclusion(name: str, status: str) -> str:
    verdicts = {PASSED: "verified", FAILED: "FAILED"}
    return f"{name}: {verdicts.get(status, 'NOT VERIFIED: a fault was not ruled out')}"


def _spans(verdicts: Mapping[int, str]) -> str:
    spans = []
    for verdict, group in groupby(verdicts, verdicts.__getitem__):
        lowest, *higher = group
        spans.append(f"order {f'{lowest} to {higher[-1]}' if higher else lowest} {verdict}")
    return ", ".join(spans)


def _transitions(result: Verification, folder: Path) -> Iterator[str]:
    functions = result.transitions.values()
    orders = sorted({order for each in functions for order in each})
    worst = {
        n: max((each.get(n, SECURE) for each in functions), key=VERDICTS.index) for n in orders
    }
    if worst:
        yield f"against transitions, as modelled ({result.security['leakage']}): {_spans(worst)}"
    leaks = sorted(result.leaks, key=lambda leak: leak.status != FAILED)
    for leak in leaks[:_LEAKS_SHOWN]:
        yield from _finding(leak, folder, "leak" if leak.status == FAILED else "possible leak")
    if leaks[_LEAKS_SHOWN:]:
        yield f"and {plural(len(leaks) - _LEAKS_SHOWN, 'more transition')}, which --json lists"


def _finding(finding: Finding, folder: Path, kind: str, origin: str = "from") -> Iterator[str]:
    places = [f"{folder / at.file}{f':{at.line}' if at.line else ''}: " for at in finding.locations]
    first, *others = places or [""]
    yield f"{first}{kind} in {finding.function}: {finding.message}"
    for place, at in zip(["", *others], finding.locations, strict=False):
        yield f"    {place}{at.instruction}" + (f"    ({origin} {at.source})" if at.source else "")
