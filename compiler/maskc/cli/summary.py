"""A build's report, for people."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TypedDict

from maskc.cli.table import table
from maskc.hardware.targets import describe_target, is_timed
from maskc.output.report import Place, RefreshSite, Report, duration
from maskc.security.claim import BOUNDED_MOMENT
from maskc.security.storage import MODELS
from maskc.support.errors import plural, printable

_SITES_SHOWN = 8
_CAVEATS = {
    "cycles": "Cycles are modelled, not measured on hardware.",
    "instructions": "Instructions are counted: this target has no timing model.",
}


class Pace(TypedDict):
    """The cycles of each export under `--rng-period`, with the waits for random words."""

    rng_period: int
    cycles: dict[str, int]


def summary(report: Report, exports: Collection[str], pace: Pace | None = None) -> str:
    target = describe_target(report["target"], report["extension"])
    sizes = f"{plural(report['shares'], 'share')}, {plural(report['blocks'], 'block')}"
    title = f"{report['name']}: {report['scheme']}, {sizes}, {target}"
    if report["scheme"] != "pool":
        title += f", refresh {report['refresh']}"
    if report["rng"] != "stream":
        title += f", rng {report['rng']}"
    if report["mode"] != "none":
        title += f", mode {report['mode']}"
    lines = [
        title,
        *_totals(report, exports),
        *_costs(report, exports),
        *_waits(report, pace),
        *_tables(report),
        *_savings(report),
        *_refreshes(report),
        *_reveals(report),
        *_security(report),
        *_pool(report),
        *(f"note: {note}" for note in report["notes"]),
    ]
    return "\n".join(map(printable, lines))


def cost_legend(unit: str, random_cost: int, polls: bool) -> str:
    if polls:
        return f"Cost is {unit} plus the waits for a word every {random_cost:,} (--random-cost)."
    return f"Cost is {unit} plus {random_cost:,} for each random word (--random-cost)."


def unit_of(report: Report) -> str:
    return "cycles" if is_timed(report["target"], report["extension"]) else "instructions"


def _totals(report: Report, exports: Collection[str]) -> Iterator[str]:
    unit = unit_of(report)
    rows = [["bytes to bytes", "cost", unit, "random bytes", "encodes", "decodes"]]
    for name in exports:
        total = report["exports"][name]["total"]
        figures = total["cost"], duration(total), total["random_bytes"]
        ports = (", ".join(each) or "-" for each in (total["encoded"], total["decoded"]))
        rows.append([name, *(f"{figure:,}" for figure in figures), *ports])
    yield from table(rows) if exports else ()
    yield from _modes(report)
    yield cost_legend(unit, report["random_cost"], polls=report["rng_base"] is not None)
    more = "" if report["mode"] == "none" else " The mode's own files come on top."
    yield f"The whole kernel takes {plural(report['flash_bytes'], 'byte')} of flash.{more}"


def _modes(report: Report) -> Iterator[str]:
    rows = [["mode, less its C", "cost", unit_of(report), "random bytes"]]
    for name, mode in report.get("modes", {}).items():
        for part, each in (("message", mode["per_message"]), ("KiB", mode["per_kib"])):
            figures = each["cost"], duration(each), each["random_bytes"]
            rows.append([f"{name}, each {part}", *(f"{figure:,}" for figure in figures)])
    yield from table(rows) if rows[1:] else ()


def _costs(report: Report, exports: Collection[str]) -> Iterator[str]:
    unit = unit_of(report)
    headings = unit, "random bytes", "stack bytes", "code bytes", "AND gadgets", "refreshes"
    keys = [heading.lower().replace(" ", "_") for heading in headings]
    rows = [["export alone", *headings]]
    for name in exports:
        figures = dict(report["exports"][name])
        rows.append([name, *(f"{figures[key]:,}" for key in keys)])
    yield from table(rows) if exports else ()
    yield f"Costs are for one call. {_CAVEATS[unit]}"


def _waits(report: Report, pace: Pace | None) -> Iterator[str]:
    if pace:
        figures = ", ".join(f"{name} {cycles:,}" for name, cycles in pace["cycles"].items())
        how = "" if report["rng_base"] else ", which a refill waits for,"
        yield f"cycles with a random word{how} every {pace['rng_period']:,}: {figures}"


def _pool(report: Report) -> Iterator[str]:
    pooled = {name: use for name, each in report["exports"].items() if (use := each["pool"])}
    if any(use["words"] for use in pooled.values()):
        name = max(pooled, key=lambda name: pooled[name]["mask_uses"])
        yield (
            f"a call of {name} draws {plural(pooled[name]['words'], 'mask word')} and uses one "
            f"mask up to {plural(pooled[name]['mask_uses'], 'time')}, so second-order attacks "
            "need fewer traces than against isw"
        )


def _place(at: Place) -> str:
    return f"{at['file']}:{at['line']}:{at['column']}"


def _tables(report: Report) -> Iterator[str]:
    for each in report["tables"]:
        yield (
            f"table at {_place(each)}: "
            f"{plural(each['input_bits'], 'bit')} to {each['output_bits']} "
            f"in {plural(each['ands'], 'AND')}, "
            + ("proved minimal" if each["minimal"] else "not proved minimal")
        )
    for proved in report["assertions"]:
        yield (
            f"assert at {proved['file']}:{proved['line']}: {proved['function']} equals its table, "
            f"proved on all {1 << proved['input_bits']:,} inputs"
        )


def _savings(report: Report) -> Iterator[str]:
    for name, export in report["exports"].items():
        if export["and_bits"] < export["source_and_bits"]:
            yield (
                f"simplified {name} from {export['source_and_bits']:,} ANDs of secret bits "
                f"to {export['and_bits']:,}"
            )


def refresh_place(site: RefreshSite) -> str:
    """The user's own line comes first."""
    place = _place(site)
    return f"{call['file']}:{call['line']}, in {place}" if (call := site["caller"]) else place


def _reveals(report: Report) -> Iterator[str]:
    for name, export in report["exports"].items():
        for each in export["reveals"]:
            yield f"{name} reveals {plural(each['bits'], 'bit')} at {_place(each)}"


def _refreshes(report: Report) -> Iterator[str]:
    sites = dict.fromkeys(
        f"refresh at {refresh_place(site)}: {site['reason']}"
        for export in report["exports"].values()
        for site in export["refresh_sites"]
    )
    yield from list(sites)[:_SITES_SHOWN]
    if len(sites) > _SITES_SHOWN:
        yield f"and {len(sites) - _SITES_SHOWN} more, which the JSON report lists"


def _security(report: Report) -> Iterator[str]:
    claim = report["security"]
    if not claim["order"]:
        yield f"security: none. {claim['assumptions'][0]}"
        return
    yield (
        f"security: order {claim['order']} in the {claim['model']} model ({claim['basis']}), "
        "under the assumptions in the JSON report"
    )
    if claim["transition_order"]:
        yield (
            f"against transitions, which real cores leak: order {claim['transition_order']} "
            f"({claim['transition_basis']}) in {', '.join(claim['transition_model'])}"
        )
        if core := MODELS[report["target"]].only_on:
            yield f"that model is of {core} alone; other cores may leak more"
    else:
        yield "against transitions, which real cores leak: none; use --harden transitions"
    if report["harden"] == "precharge":
        yield f"precharge does not clear the latches, where the order is {claim['order'] // 2}"
    if claim["model"] == BOUNDED_MOMENT:
        yield "this weaker claim holds only if the lanes of a register leak independently"
