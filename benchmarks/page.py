"""The sections of the performance page, and the three files that they go into."""

import re
from itertools import chain, compress
from pathlib import Path

import jinja2

from benchmarks import ciphers, jobs, peers, plot, pool, randomness, tool
from benchmarks.tables import Pieces

ROOT = Path(__file__).parents[1]
TEMPLATE = ROOT / "benchmarks" / "performance.md.j2"
PAGE = ROOT / "docs" / "performance.md"
PLOT = ROOT / "docs" / "performance.svg"
README = ROOT / "README.md"
README_TABLE = re.compile(r"(?<=<!-- speed -->\n).*?(?=<!-- /speed -->)", re.S)


def whole_jobs() -> Pieces:
    """The first section's tables, and from the same results the plot and the README's table."""
    results = {name: list(map(jobs.measure, each)) for name, each in jobs.TABLES.items()}
    every_job = chain(*jobs.TABLES.values())
    every_result = list(chain(*results.values()))
    headline = compress(every_result, (job.in_readme for job in every_job))
    results["blocks"] += map(jobs.refill, (8, 20))
    tables = {name: jobs.table_of(each) for name, each in results.items()}
    return tables | {"headline": jobs.headline(headline), "plot": plot.svg(every_result)}


SECTIONS = {
    "jobs": whole_jobs,
    "aes": ciphers.aes,
    "tool": tool.times,
    "loss": pool.loss,
    "pool": pool.kernels,
    "additions": ciphers.additions,
    "ciphers": ciphers.other_ciphers,
    "schemes": ciphers.schemes,
    "hardening": ciphers.hardening,
    "size": ciphers.small_code,
    "ghash": ciphers.ghash,
    "randomness": randomness.sources,
    "model": peers.model_error,
}
"""The slowest come first, so that the processes finish at about the same time."""
OFF_THE_PAGE = ("headline", "plot")
"""The pieces for the other two files."""


def render(pieces: Pieces) -> str:
    text = TEMPLATE.read_text(encoding="utf-8")
    template = jinja2.Template(text, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    return template.render(pieces)


def with_table(readme: str, table: str) -> str:
    """Blank lines keep the table apart from the markers, as some renderers of Markdown need."""
    text, count = README_TABLE.subn(lambda _: f"\n{table}\n\n", readme)
    if count != 1:
        raise SystemExit("README.md needs one line <!-- speed --> and, after it, <!-- /speed -->")
    return text


def write(pieces: Pieces) -> None:
    PAGE.write_text(render(pieces), encoding="utf-8")
    PLOT.write_text(pieces["plot"], encoding="utf-8")
    readme = with_table(README.read_text(encoding="utf-8"), pieces["headline"])
    README.write_text(readme, encoding="utf-8")
