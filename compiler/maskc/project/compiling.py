"""Compiling the listed builds, each as a job of its own. Nothing is written here."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from pathlib import Path
from typing import NamedTuple

from maskc import api
from maskc.frontend.load import load_circuit
from maskc.ir.source_tests import check_tests
from maskc.output.report import Report
from maskc.project.budgets import check_exports
from maskc.project.config import ListedBuild, blamed_on
from maskc.support import resources
from maskc.support.errors import CheckError, MaskcError, suggest
from maskc.verify.results import Verification


class Compiled(NamedTuple):
    """As much of a `Build` as needs to pass between processes."""

    files: dict[str, str]
    report: Report
    sources: list[Path]
    verifications: list[Verification]


def compile_all(
    builds: Sequence[ListedBuild], verify: bool, executor: Executor | None
) -> Iterator[Compiled]:
    """Yield results in the order of `builds`, so that the first error does not depend on timing."""
    for build in builds:
        _check_circuit_exists(build)
    if executor is None:
        yield from (compile_build(build, verify) for build in builds)
        return
    try:
        jobs = [executor.submit(compile_build, build, verify) for build in builds]
        yield from (job.result() for job in jobs)
    except BrokenExecutor:
        hint = "it may have run out of memory; try --jobs 1"
        raise MaskcError("a worker process died, and nothing was written", hint) from None


def compile_build(build: ListedBuild, verify: bool) -> Compiled:
    with blamed_on(build.settings, build.table, build.settings["circuit"]):
        circuit = load_circuit(*build.choice)
        check_tests(circuit)
    check_exports(build.budget, circuit.name, circuit.exports)
    try:
        with blamed_on(build.settings, build.table, build.table):
            built = api.compile(circuit, build.options)
    except CheckError as error:
        raise CheckError(f"in the build '{build.name}': {error}") from None
    sources = [Path(source.path) for source in circuit.sources]
    return Compiled(built.files, built.report, sources, api.verify_build(built) if verify else [])


def _check_circuit_exists(build: ListedBuild) -> None:
    path, setting = build.choice.circuit, build.settings["circuit"]
    if isinstance(path, Path) and not os.path.lexists(path):
        otherwise = "a path is taken from this file's folder; `maskc list` shows what is built in"
        hint = suggest(setting.value, resources.built_in_circuits(), otherwise)
        message = f"'{setting.value}' is neither a built-in circuit nor a file"
        raise setting.error(message, otherwise if path.suffix else hint)
