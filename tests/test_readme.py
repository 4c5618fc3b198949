"""Every command that the README shows is run: here, or by `.ci/run` if it needs the checkout."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)
COMMANDS = [shlex.split(line, comments=True) for block in BLOCKS for line in block.splitlines()]
IN_THE_CHECKOUT = [words for words in COMMANDS if words[0] != "maskc" or words[1] == "build"]


def test_ci_runs_those_that_need_the_checkout():
    script = (ROOT / ".ci/run").read_text(encoding="utf-8").replace(".venv/bin/", "")
    assert IN_THE_CHECKOUT
    for each in map(" ".join, IN_THE_CHECKOUT):
        assert re.search(rf"^(\w+=\w+ )?{each}($| \|)", script, re.M), each


@pytest.mark.thorough
def test_the_others_succeed_in_their_order(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    printed = {}
    for words in (words for words in COMMANDS if words not in IN_THE_CHECKOUT):
        command = [sys.executable, "-m", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, (words, done.stdout, done.stderr)
        printed.setdefault(words[1], done.stdout)
    assert printed["run"] == "ciphertext=69c4e0d86a7b0430d8cdb78070b4c55a\n"
    assert printed["verify"].endswith("aes128: verified\n")
