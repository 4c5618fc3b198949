import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from helpers.bench import build, duration
from maskc.cli.main import app

SOURCE = """import sub_planes from "aes_sbox";
export fn f(secret x: u32[8], secret k: u32) -> (y: u32[8], zero: u1) {
    y = x;
    for i in 0..4 { y[0] += k <<< i; }
    y = sub_planes([y[0], y[0], y[0], y[0], x[4], x[4], x[4], x[4] <<< 1]);
    zero = reveal(y[0][0]);
}
"""


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"target": "neon"},
        {"target": "neon64"},
        {"optimize": "size", "shares": 4},
        {"rng": "sam4c"},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=2)
def test_lines_add_up_to_the_report(options):
    built = build(SOURCE, scheme="pini", **options)
    *lines, rest = rows = built.profile("f")
    costs = built.report["exports"]["f"]
    assert sum(row["duration"] for row in rows) == duration(costs)
    assert sum(row["random_words"] for row in rows) == costs["random_bytes"] // 4
    assert sum(row["code_bytes"] for row in rows) == costs["code_bytes"]
    assert rest["file"] is None and rest["duration"] >= 0
    words = {row["line"]: row["random_words"] for row in lines if row["file"] == "circuit.mc"}
    assert words[4] >= 7 * words[6] > 0


def test_a_refresh_in_an_imported_file_names_the_line_of_the_user(cli):
    Path("own.mc").write_text(SOURCE)
    text = cli("compile own.mc --scheme isw --profile").stdout
    assert "refreshed at own.mc:5, in aes_sbox.mc:" in text
    assert "for i in 0..4 { y[0] += k <<< i; }" in text
    assert "f reveals 1 bit at own.mc:6:12" in text


def test_json_and_the_scheme_that_was_taken(cli):
    Path("sum.mc").write_text(
        "export fn f(secret a: u32, secret b: u32) -> (y: u32) { y = a + b; }"
    )
    assert "pini is cheaper" in cli("compile sum.mc -o out").stdout
    data = json.loads(cli("compile sum.mc --profile --json").stdout)
    assert [row["random_words"] for row in data["profile"]["f"]] == [7, 0]
    assert cli("compile sum.mc --profile --emit words").exit_code == 2
