"""`--profile`: what each line of the source costs, and which lines cause refreshes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from maskc.cli.summary import refresh_place, unit_of
from maskc.cli.table import table
from maskc.output.report import LineCost, Report
from maskc.support.errors import plural, printable

_TEXT_WIDTH = 50


def profile_text(report: Report, profiles: Mapping[str, list[LineCost]]) -> str:
    lines = (line for name, rows in profiles.items() for line in _export(report, name, rows))
    return "\n".join(map(printable, lines))


def _export(report: Report, name: str, costs: list[LineCost]) -> Iterator[str]:
    rows, texts = [[f"profile of {name}", unit_of(report), "random words", "code bytes"]], [""]
    for cost in costs:
        place = f"{cost['file']}:{cost['line']}" if cost["file"] else "calls, loops and copies"
        figures = cost["duration"], cost["random_words"], cost["code_bytes"]
        rows.append([place, *(f"{figure:,}" for figure in figures)])
        text = cost["text"]
        texts.append(text if len(text) <= _TEXT_WIDTH else f"{text[: _TEXT_WIDTH - 3]}...")
    yield from (f"{row}  {text}".rstrip() for row, text in zip(table(rows), texts, strict=True))
    counts: Counter[str] = Counter()
    for site in report["exports"][name]["refresh_sites"]:
        counts[f"{refresh_place(site)}: {site['reason']}"] += site["count"]
    yield from (f"  {plural(count, 'word')} refreshed at {text}" for text, count in counts.items())
