"""The manual's example, and the reference builds, whose drift `.ci/run` checks."""

import re
import shutil
from pathlib import Path

import pytest

from helpers.projects import build, problems, tree
from maskc.project.config import read_project

ROOT = Path(__file__).parents[2]
PATH_OR_DATE = re.compile(
    rb"""(?:^|[\s"'(=])(?:/\w+/\w|[A-Za-z]:\\\\?\w\w)|\d{4}-\d\d-\d\d|\b\d\d:\d\d:\d\d\b"""
)


@pytest.mark.thorough
def test_the_example_of_the_manual():
    [example] = re.findall("```toml\n(.*?)```", (ROOT / "docs/build.md").read_text("utf-8"), re.S)
    Path("maskc.toml").write_text(example)
    Path("ciphers").mkdir()
    shutil.copy(ROOT / "examples/simon.mc", "ciphers")
    assert build().stdout.endswith("2 passed, 0 failed\n")
    assert problems("--check") == []


def test_the_reference_builds_are_small_and_tell_no_path_or_date():
    files = tree(ROOT / "generated")
    outputs = {each.output for each in read_project(ROOT / "maskc.toml").builds.values()}
    assert {f"generated/{name.split('/')[0]}" for name in files} == outputs
    assert sum(map(len, files.values())) < 4_000_000
    assert [name for name, data in files.items() if PATH_OR_DATE.search(data)] == []


def test_paths_and_dates_would_be_seen():
    for text in (b'"file": "/src/aes.mc"', b"from C:\\src", b"on 2020-01-31", b"at 12:00:00"):
        assert PATH_OR_DATE.search(text)
