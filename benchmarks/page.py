"""The sections of the performance page, and the two files that they go into."""

import re
from pathlib import Path

import jinja2

from benchmarks import ciphers, modes, peers, pool, randomness, tool
from benchmarks.tables import Pieces

ROOT = Path(__file__).parents[1]
TEMPLATE = ROOT / "benchmarks" / "performance.md.j2"
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"
README_TABLE = re.compile(r"(?<=<!-- speed -->\n).*?(?=<!-- /speed -->)", re.S)

SECTIONS = {
    "modes": modes.all_modes,
    "aes": ciphers.aes,
    "tool": tool.times,
    "loss": pool.loss,
    "pool": pool.savings,
    "additions": ciphers.additions,
    "mlkem": ciphers.mlkem,
    "cores": ciphers.small_cores,
    "ciphers": ciphers.other_ciphers,
    "schemes": ciphers.schemes,
    "hardening": ciphers.hardening,
    "size": ciphers.small_code,
    "ghash": modes.ghash,
    "randomness": randomness.sources,
    "model": peers.model_error,
}
"""The slowest come first, so that the processes finish at about the same time."""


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
    readme = with_table(README.read_text(encoding="utf-8"), pieces["headline"])
    README.write_text(readme, encoding="utf-8")
