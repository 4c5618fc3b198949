"""The C files of a mode, and what it adds to the report."""

from __future__ import annotations

from typing import Any

from maskc.frontend.extend import PREFIX
from maskc.modes.costs import calls_per_refresh, hash_refresh_blocks, mode_costs
from maskc.modes.families import Primitive, state_port
from maskc.modes.table import MODES
from maskc.output.build import Build
from maskc.output.report import Report
from maskc.support.templating import template

_UNMASKED = (
    "A mode leaves unmasked what its caller gives or takes as clear bytes, and the keystream of "
    "such a text. Of a tag that it checks, it reveals only the verdict. Its C driver computes on "
    "no share; it is tested, and not verified."
)


def with_drivers(
    build: Build, modes: tuple[str, ...], primitive: Primitive
) -> tuple[Report, dict[str, str]]:
    facts = {name: _facts(build.report, name, primitive) for name in modes}
    report = build.report.copy()
    report["modes"] = {name: mode_costs(report, name, facts[name]) for name in modes}
    report["notes"] = [*report["notes"], _UNMASKED]
    common = {
        "name": build.name,
        "own": f"{build.name}_{PREFIX.rstrip('_')}",
        "state": f"{build.name}_{state_port(primitive)}",
        "builds": (build,),
        "report": report,
        "source": build.circuit.sources[0].label,
    }
    files = {}
    for name in modes:
        api = f"{build.name}_{name}"
        for end in "hc":
            text = template(f"modes/interfaces/{MODES[name].interface}.{end}.j2")
            files[f"{api}.{end}"] = text.render(common | facts[name], api=api, API=api.upper())
    return report, files


def limits_of(name: str, primitive: Primitive) -> dict[str, int]:
    return {**primitive.facts.get("limits", {}), **MODES[name].limits}


def _facts(report: Report, name: str, primitive: Primitive) -> dict[str, Any]:
    mode = MODES[name]
    facts = {"key_bytes": 0, "rate": mode.rate, "suffix": mode.suffix} | primitive.facts
    facts |= {
        "mode": mode,
        "limits": limits_of(name, primitive),
        "state_port": state_port(primitive),
    }
    if mode.exports[:1] in (("encrypt_all",), ("encrypt_first",)):
        blocks = facts["width"] if mode.exports[0] == "encrypt_all" else 1
        calls = calls_per_refresh(report, PREFIX + "keys", PREFIX + mode.exports[0])
        facts["refresh_blocks"] = max(calls * blocks, facts["width"])
    if name == "gcm":
        facts["hash_refresh_blocks"] = hash_refresh_blocks(report, facts["stride"])
    return facts
