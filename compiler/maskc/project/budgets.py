"""What a build may cost and must guarantee, and whether its report keeps to that."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from maskc.frontend.extend import PREFIX
from maskc.hardware.targets import describe_target, is_timed
from maskc.options import Options
from maskc.output.report import Report
from maskc.project.document import Entry
from maskc.project.keys import EXPORT_KEYS, MODE_KEYS, TOTAL_KEYS
from maskc.project.results import BUDGET, Problem
from maskc.security.claim import MODELS
from maskc.security.gadgets.evidence import CONJECTURED
from maskc.security.storage import MODELS as LEAKAGE_MODELS
from maskc.support.errors import suggest


class Budget(NamedTuple):
    limits: dict[str, Entry]
    exports: list[Entry]
    """Tables of limits for single exports, which override `limits`. A later table wins."""
    modes: list[Entry]
    """Likewise for single modes."""


def read_budget(default: Entry | None, own: Entry | None, build: str, options: Options) -> Budget:
    """Merge a build's budget with the default one, and refuse limits that could never fail."""
    limits: dict[str, Entry] = {}
    exports: list[Entry] = []
    modes: list[Entry] = []
    for table in filter(None, (default, own)):
        limits |= table.entries()
        if "exports" in limits:
            exports += limits.pop("exports").entries().values()
        if "modes" in limits:
            modes += limits.pop("modes").entries().values()
    _check_modes(own, modes, build, options)
    if own and "transition_model" in own.value and "min_transition_order" not in limits:
        message = "'transition_model' checks nothing without 'min_transition_order'"
        raise limits["transition_model"].error(message, "add one, as in min_transition_order = 1")
    for each in (limits, *map(Entry.entries, exports + modes)):
        for key in (key for key in each if "_cycles" in key):
            if not is_timed(options.target, options.extension):
                target = describe_target(options.target, options.extension)
                message = f"in the build '{build}': {target} has no timing model for '{key}'"
                counted = key.replace("cycles", "instructions")
                hint = f"use {counted}, and keep {key} to the builds for other targets"
                raise each[key].error(message, hint)
    return Budget(limits, exports, modes)


def _check_modes(own: Entry | None, tables: list[Entry], build: str, options: Options) -> None:
    measured = [mode for mode in options.modes if mode != "encase"]
    hint = f"its modes are {', '.join(measured)}" if measured else 'add one, as in mode = "gcm"'
    for table in (table for table in tables if table.key not in measured):
        raise table.error(f"the build '{build}' has no mode '{table.key}' to limit", hint)
    for key, limit in own.entries().items() if own and not measured else ():
        if key in MODE_KEYS:
            raise limit.error(f"the build '{build}' has no mode for '{key}' to limit", hint)


def check_exports(budget: Budget, circuit: str, exports: Collection[str]) -> None:
    for table in budget.exports:
        if table.key not in exports:
            hint = suggest(table.key, exports, f"its exports are {', '.join(exports)}")
            raise table.error(f"{circuit} has no export named '{table.key}'", hint)


def find_breaches(budget: Budget, report: Report) -> list[Problem]:
    return [
        Problem(BUDGET, Path(limit.source.path), f"budget broken: {message}", limit.span.line)
        for limit, message in (*_too_weak(budget.limits, report), *_too_costly(budget, report))
    ]


def _too_costly(budget: Budget, report: Report) -> Iterator[tuple[Entry, str]]:
    flash = report["flash_bytes"]
    yield from _over(budget.limits.get("max_flash_bytes"), "the kernel", flash, "bytes of flash")
    exports: Mapping[str, Any] = report["exports"]
    modes: Mapping[str, Any] = report.get("modes", {})
    for mode, costs in modes.items():
        limits = _limits_for(mode, budget.limits, budget.modes)
        for key, (part, figure) in MODE_KEYS.items():
            subject = f"{mode}, for each {'KiB' if part == 'per_kib' else 'message'},"
            yield from _over(limits.get(key), subject, costs[part][figure], _unit(figure))
    for export, costs in exports.items():
        if modes and export.startswith(PREFIX):
            continue  # the mode's own limits hold these
        limits = _limits_for(export, budget.limits, budget.exports)
        for subject, figures, keys in (
            (f"{export}, from bytes to bytes,", costs["total"], TOTAL_KEYS),
            (export, costs, EXPORT_KEYS),
        ):
            for key, figure in keys.items():
                yield from _over(limits.get(key), subject, figures[figure], _unit(figure))


def _limits_for(name: str, common: dict[str, Entry], tables: list[Entry]) -> dict[str, Entry]:
    limits = dict(common)
    for table in tables:
        if table.key == name:
            limits |= table.entries()
    return limits


def _unit(figure: str) -> str:
    return "in cost" if figure == "cost" else figure.replace("_", " ")


def _over(limit: Entry | None, subject: str, taken: int, unit: str) -> Iterator[tuple[Entry, str]]:
    if limit and taken > limit.value:
        excess = f"{taken - limit.value:,} over {limit.key} = {limit.value}"
        yield limit, f"{subject} takes {taken:,} {unit}, {excess}"


def _too_weak(limits: Mapping[str, Entry], report: Report) -> Iterator[tuple[Entry, str]]:
    claim, given = report["security"], {key: limit.value for key, limit in limits.items()}
    model = given.get("model", MODELS[0])
    asked = [limits[key] for key in ("min_order", "min_transition_order") if given.get(key)]
    if (asked or "model" in given) and claim["model"] != model:
        wanted = f'model = "{model}"' if "model" in given else f'model = "{model}" by default'
        mismatch = f"the claim is in the {claim['model']} model, but {wanted}"
        mismatch += "; orders compare only within a model"
        why = "the build claims no security" if claim["model"] == "none" else mismatch
        yield limits.get("model") or asked[0], why
        return
    storage = given.get("transition_model", LEAKAGE_MODELS[report["target"]].default)
    unhardened = [kind for kind in storage if kind not in claim["transition_model"]]
    for limit in asked:
        if limit.key == "min_order":
            found, basis, against = claim["order"], claim["basis"], "values"
        elif not unhardened:
            found, basis = claim["transition_order"], claim["transition_basis"]
            against = "transitions"
        else:  # a transition is worth two probes (Balasch et al. 2014)
            found, basis, against = claim["order"] // 2, claim["basis"], "transitions"
            if claim["transition_model"]:
                against += f" in {', '.join(unhardened)}"
        order, wanted = f"the order against {against} is {found}", f"{limit.key} = {limit.value}"
        if found < limit.value:
            yield limit, f"{order}, below {wanted}"
        elif basis == CONJECTURED and not given.get("allow_conjectured"):
            yield limit, f"{order}, but only conjectured; {wanted} needs allow_conjectured = true"
